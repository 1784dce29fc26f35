#include "backend/codegen/compiled_part.h"

#include "backend/codegen/scanning.h"
#include "backend/codegen/stand_ins.h"
#include "text/strings.h"

#include <map>
#include <utility>

namespace wavelens::codegen {
namespace {

using NamePlaces = std::map<std::string_view, Range>;

constexpr std::string_view OccupancySymbol = ".Lwavelens.occupancy.";

template <typename Visitor>
void forEachPlace(CompiledPart& part, Visitor visit) {
  part.program.forEachSite([&](Site& site) { visit(site.range); });
  for (Diagnostic& diagnostic : part.program.diagnostics)
    visit(diagnostic.range);
  for (auto& [name, statements] : part.inlineAssembly.byFunction)
    for (AsmStatement& statement : statements.withCode)
      visit(statement.place);
  for (CompiledFunction& function : part.functions) {
    visit(function.range);
    for (FramePart& framePart : function.frameParts)
      visit(framePart.range);
    for (CompiledCall& call : function.calls)
      visit(call.range);
    for (std::optional<Range>* place : {&function.dynamicAlloca, &function.statedSrsrc})
      if (*place)
        visit(**place);
  }
}

Mark markAt(const std::vector<Mark>& marks, Offset offset) {
  const auto next = std::ranges::upper_bound(marks, offset, {}, &Mark::at);
  return next == marks.begin() ? Mark{} : *std::prev(next);
}

/// The function that an entry of the metadata is about, by its key or by a value of its own.
std::optional<Range> functionOf(const Setting& entry, const NamePlaces& names) {
  std::string_view name = entry.key;
  for (const std::string_view key : {".entry_point", ".entry_point_symbol", ".name"})
    if (const Setting* value = entry.find(key); value && names.contains(value->text))
      name = value->text;
  const auto found = names.find(name);
  return found == names.end() ? std::nullopt : std::optional(found->second);
}

/// The metadata is printed after the last function, but each entry belongs on its own function's name.
void placeMetadata(Setting& setting, const NamePlaces& names) {
  if (setting.key == "amdhsa.kernels")
    std::erase_if(setting.children, [&](const Setting& kernel) { return !functionOf(kernel, names); });
  for (Setting& child : setting.children) {
    if (const std::optional<Range> place = functionOf(child, names)) {
      const auto move = [&](Site& site) { site.range = *place; };
      child.forEachSite(move);
    } else {
      placeMetadata(child, names);
    }
  }
}

/// llc does not assemble what it prints. It does when it writes an object, so what the assembler says of
/// inline assembly is a warning. What it says of other code is no fault of the file.
std::vector<Diagnostic> keptDiagnostics(const Program& program, const std::vector<Mark>& marks) {
  std::vector<Diagnostic> kept;
  for (const Diagnostic& said : program.diagnostics) {
    const Mark mark = markAt(marks, said.range.begin);
    if (said.code == "limit" || said.code == "compiler-crash")
      kept.push_back({said.code, said.severity, mark.place, said.message});
    else if (mark.isInlineAssembly && said.severity <= Severity::Warning)
      kept.push_back({.code = said.code,
                      .severity = Severity::Warning,
                      .range = mark.place,
                      .message = concat("in inline assembly: ", said.message),
                      .dependsOnGpu = true});
  }
  return kept;
}

/// The target is the module's, which a function may override, and the padding after the code is no
/// function's.
std::string withoutTargetAndPadding(const Generated& generated) {
  std::string text = generated.assembly;
  for (const std::string_view line : linesOf(generated.assembly)) {
    const Offset begin = rangeOf(generated.assembly, line).begin;
    if (startsWithAny(line, {"\t.amdgcn_target", "\t.amd_amdgpu_isa", "\t.p2alignl", "\t.fill"}) &&
        !markAt(generated.marks, begin).isInlineAssembly)
      text[begin] = ';';
  }
  return text;
}

Job assemblyJobOf(const Job& job, const Generated& generated) {
  Job assembly = job;
  assembly.language = Language::Assembly;
  assembly.options.defsyms.clear();
  assembly.target.cpu = generated.functions.front().facts.cpu;
  assembly.target.features = generated.functions.front().facts.features;
  return assembly;
}

/// Where occupancy depends on functions that come later, llc prints an expression, which the assembler works
/// out.
Program assembleGenerated(Job job, Generated& generated) {
  std::string text = withoutTargetAndPadding(generated);
  for (std::size_t i = 0; i < generated.functions.size(); ++i)
    if (const std::string& waves = generated.functions[i].occupancy; !waves.empty() && !parseInteger(waves))
      text += concat("\n.set ", OccupancySymbol, i, ", ", waves, "\n");
  job.file = std::make_shared<const SourceFile>(job.file->path(), std::move(text));
  Program program = assemble(job);

  for (GeneratedFunction& function : generated.functions)
    function.facts.occupancy = parseInteger(function.occupancy);
  for (const Symbol& symbol : program.symbols)
    if (symbol.name.starts_with(OccupancySymbol) && !symbol.assignments.empty())
      if (const auto index = parseInteger(symbol.name.substr(OccupancySymbol.size()));
          index && std::cmp_less(*index, generated.functions.size()))
        generated.functions[*index].facts.occupancy = symbol.assignments.back().value;
  return program;
}

void mapBack(CompiledPart& part, const std::vector<Mark>& marks) {
  Program& program = part.program;
  for (const Instruction& instruction : program.instructions) {
    part.assemblyRanges.push_back(program.anchor(instruction.site));
    part.isInlineAssembly.push_back(markAt(marks, part.assemblyRanges.back().begin).isInlineAssembly);
  }
  program.diagnostics = keptDiagnostics(program, marks);
  program.forEachSite([&](Site& site) {
    if (site != Site{})
      site = {markAt(marks, program.anchor(site).begin).place};
  });
  NamePlaces names;
  for (const CompiledFunction& function : part.functions)
    names[function.name] = function.range;
  for (Declaration& declaration : program.declarations)
    if (declaration.function == NoSymbol)
      placeMetadata(declaration.root, names);
  if (!program.files.empty())
    program.files.erase(program.files.begin());
}

/// MIR may be a snapshot that the rest of the pipeline cannot take, which is no fault of the file.
void soften(Diagnostic& diagnostic) {
  if (diagnostic.severity == Severity::Error)
    diagnostic.message =
        concat("this function could not be carried on to assembly, so its figures are the MIR's own: ",
               diagnostic.message);
  diagnostic.severity = Severity::Information;
}

} // namespace

PartRef assemblePart(const Job& job, const PlannedPart& planned, Generated generated) {
  auto part = std::make_shared<CompiledPart>(CompiledPart{planned.key, planned.extents});
  if (!generated.functions.empty()) {
    const Job assembly = assemblyJobOf(job, generated);
    part->program = assembleGenerated(assembly, generated);
    part->inlineAssembly = inlineAssemblyOf(assembly, part->program, generated);
  }
  for (GeneratedFunction& function : generated.functions)
    part->functions.push_back(std::move(function.facts));
  mapBack(*part, generated.marks);
  part->assembly = std::move(generated.assembly);
  for (Diagnostic& diagnostic : generated.diagnostics) {
    if (job.language == Language::Mir)
      soften(diagnostic);
    part->program.diagnostics.push_back(std::move(diagnostic));
  }
  return part;
}

PartRef movedTo(const PartRef& part, const std::vector<Range>& extents) {
  // A limit may have been met only because other parts took the time, and a failure outside functions has no
  // key.
  const auto isFleeting = [&](const Diagnostic& diagnostic) {
    return diagnostic.code == "limit" || std::ranges::none_of(part->extents, [&](Range extent) {
             return extent.touches(diagnostic.range.begin) && diagnostic.range.size() > 0;
           });
  };
  if (std::ranges::any_of(part->program.diagnostics, isFleeting))
    return nullptr;
  if (extents == part->extents)
    return part;
  auto moved = std::make_shared<CompiledPart>(*part);
  moved->extents = extents;
  forEachPlace(*moved, [&](Range& place) {
    const auto next = std::ranges::upper_bound(part->extents, place.begin, {}, &Range::begin);
    if (place == Range{} || next == part->extents.begin())
      return;
    const std::size_t index = next - part->extents.begin() - 1;
    const Offset distance = extents[index].begin - part->extents[index].begin;
    place = {place.begin + distance, place.end + distance};
  });
  return moved;
}

} // namespace wavelens::codegen
