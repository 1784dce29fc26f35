#include "program/program.h"

#include "text/file_system.h"
#include "text/strings.h"

namespace wavelens {

const Section& Program::sectionOf(InstructionId id) const {
  return *std::partition_point(sections.begin(), sections.end(),
                               [&](const Section& s) { return s.end <= id; });
}

InstructionId Program::instructionAt(const Section& section, std::int64_t address) const {
  const auto end = instructions.begin() + section.end;
  const auto found = std::partition_point(instructions.begin() + section.first, end,
                                          [&](const Instruction& i) { return i.address < address; });
  return found != end && found->address == address ? found - instructions.begin() : NoInstruction;
}

bool Program::isPlainlyData(const Instruction& instruction) const {
  // One long line may hold all of the code.
  constexpr std::size_t LongestName = 8;
  return isData(instruction) &&
         startsWithAny(lowerCase(textAt(instruction.site).substr(0, LongestName)),
                       {".float", ".single", ".double", ".asci", ".string", ".zero", ".space", ".skip"});
}

std::span<const OperandNote> Program::notesOn(const Instruction& instruction) const {
  const auto from = [&](std::uint32_t operand) {
    return std::ranges::lower_bound(operandNotes, operand, {}, &OperandNote::operand);
  };
  return {from(instruction.firstOperand), from(instruction.firstOperand + instruction.operandCount)};
}

Range Program::anchor(Site site) const {
  Range range = site.range;
  for (ContextId id = site.context; id != TopLevel; id = contexts[id].entry.context)
    if (contexts[id].kind != Context::Kind::Repetition)
      range = contexts[id].entry.range;
  return range;
}

Diagnostic Program::diagnose(Site site, std::string_view code, Severity severity, std::string message) const {
  constexpr std::size_t LongestChain = 24;
  Diagnostic diagnostic{std::string(code), severity, anchor(site), std::move(message)};
  for (ContextId id = site.context; id != TopLevel; id = contexts[id].entry.context) {
    const Context& context = contexts[id];
    if (context.kind == Context::Kind::Repetition)
      continue;
    if (diagnostic.related.size() < LongestChain)
      diagnostic.related.push_back(
          {spelling(site),
           context.kind == Context::Kind::Macro ? "here in the macro" : "here in the included file", true});
    site = context.entry;
  }
  std::reverse(diagnostic.related.begin(), diagnostic.related.end());
  return diagnostic;
}

std::string Program::describe(Site site) const {
  const Location location = spelling(site);
  const SourceFile& file = *files[location.file];
  const std::uint32_t line = file.lineOf(location.range.begin) + 1;
  return location.file == CheckedFile ? concat("line ", line) : concat(fileNameOf(file.path()), ':', line);
}

std::vector<InstructionId> Program::instructionsAt(Offset offset) const {
  std::vector<bool> entered(contexts.size());
  for (ContextId id = 1; id < contexts.size(); ++id) {
    const Context& context = contexts[id];
    const Location entry = spelling(context.entry);
    entered[id] =
        entered[context.entry.context] ||
        (context.kind == Context::Kind::Macro && entry.file == CheckedFile && entry.range.touches(offset));
  }
  std::vector<InstructionId> found;
  for (InstructionId id = 0; id < instructions.size(); ++id) {
    const Site site = instructions[id].site;
    if ((site.range.touches(offset) && contexts[site.context].file == CheckedFile) ||
        (site.context != TopLevel && entered[site.context]))
      found.push_back(id);
  }
  return found;
}

const Symbol* Program::findSymbol(std::string_view name) const {
  const auto found =
      std::find_if(symbols.begin(), symbols.end(), [&](const Symbol& s) { return s.name == name; });
  return found == symbols.end() ? nullptr : &*found;
}

const Assignment* Program::assignmentAt(const Symbol& symbol, Offset offset) const {
  const std::vector<Assignment>& all = symbol.assignments;
  // Seen from an included file, anchors are in the includer, so only the file's own assignments have a place.
  if (contexts[TopLevel].file != CheckedFile && !all.empty()) {
    const auto isBefore = [&](const Assignment& a) {
      return spelling(a.site).file == CheckedFile && a.site.range.begin <= offset;
    };
    const auto last = std::find_if(all.rbegin(), all.rend(), isBefore);
    return last == all.rend() ? &all.front() : &*last;
  }
  const auto later = std::partition_point(
      all.begin(), all.end(), [&](const Assignment& a) { return anchor(a.site).begin <= offset; });
  if (all.empty())
    return nullptr;
  return later == all.begin() ? &all.front() : &*std::prev(later);
}

} // namespace wavelens
