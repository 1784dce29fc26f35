#include "backend/codegen/linking.h"

#include "support/trace.h"
#include "text/strings.h"

#include <functional>
#include <map>
#include <set>
#include <unordered_map>

namespace wavelens::codegen {
namespace {

template <typename Item>
void append(std::vector<Item>& to, const std::vector<Item>& items) {
  to.insert(to.end(), items.begin(), items.end());
}

/// As the assembly printer does within a module: kernels and functions add up, and a later value wins.
void merge(Setting& into, const Setting& other) {
  if (into.key == "amdhsa.kernels" || into.key == ".shader_functions") {
    append(into.children, other.children);
    return;
  }
  if (into.shape == Setting::Shape::Scalar || into.shape != other.shape) {
    into = other;
    return;
  }
  for (std::size_t i = 0; i < other.children.size(); ++i) {
    const Setting& child = other.children[i];
    const auto same = into.shape == Setting::Shape::List
                          ? into.children.begin() + std::min(i, into.children.size())
                          : std::ranges::find(into.children, child.key, &Setting::key);
    if (same == into.children.end())
      into.children.push_back(child);
    else
      merge(*same, child);
  }
}

/// A part also describes the callees that it compiled for another, which that one describes too.
void dropRepeatedFunctions(Setting& setting, const std::map<std::string_view, Range>& names) {
  if (setting.key != ".shader_functions") {
    for (Setting& child : setting.children)
      dropRepeatedFunctions(child, names);
    return;
  }
  std::erase_if(setting.children, [&](const Setting& entry) {
    const auto found = names.find(entry.key);
    return found == names.end() || found->second != entry.keySite.range;
  });
}

class Linker {
public:
  Linker(Program& program, Compilation& compilation) : program_(program), compilation_(compilation) {}

  /// Growing the large tables part by part takes as long as all the rest.
  void reserve(const std::vector<PartRef>& parts) {
    const auto total = [&](auto tableOf) {
      std::size_t size = 0;
      for (const PartRef& part : parts)
        size += tableOf(*part).size();
      return size;
    };
    const auto fit = [&](auto table) {
      (program_.*table).reserve(total([&](const CompiledPart& part) -> auto& {
        return part.program.*table;
      }));
    };
    fit(&Program::instructions);
    fit(&Program::operands);
    fit(&Program::words);
    fit(&Program::symbols);
    constexpr std::size_t LongestHeading = 64;
    compilation_.assemblyRanges.reserve(program_.instructions.capacity());
    assembly.reserve(total(std::mem_fn(&CompiledPart::assembly)) + parts.size() * LongestHeading);
  }

  void add(const CompiledPart& part) {
    const Program& other = part.program;
    addStatements(part.inlineAssembly);
    const std::vector<SymbolId> symbols = addSymbols(other);
    addCode(other, symbols);
    for (const Declaration& declaration : other.declarations)
      addDeclaration(declaration, symbols);
    append(program_.diagnostics, other.diagnostics);
    append(program_.files, other.files);
    append(program_.missingFiles, other.missingFiles);
    if (program_.statedTarget.empty())
      program_.statedTarget = other.statedTarget;
    program_.codeObjectVersion = std::max(program_.codeObjectVersion, other.codeObjectVersion);

    const auto shift = static_cast<Offset>(assembly.size());
    for (const Range range : part.assemblyRanges)
      compilation_.assemblyRanges.push_back({range.begin + shift, range.end + shift});
    append(compilation_.isInlineAssembly, part.isInlineAssembly);
    assembly += part.assembly;
  }

  std::string assembly;
  InlineAssembly inlineAssembly;

private:
  /// Before the part's code and text are added.
  void addStatements(InlineAssembly added) {
    const auto shift = static_cast<Offset>(assembly.size());
    for (auto& [name, statements] : added.byFunction)
      for (AsmStatement& statement : statements.withCode) {
        statement.first += program_.instructions.size();
        statement.end += program_.instructions.size();
        statement.printed = {statement.printed.begin + shift, statement.printed.end + shift};
      }
    inlineAssembly.byFunction.merge(added.byFunction);
  }

  /// Labels inside functions stay apart, though their names repeat. Other symbols are one for each name.
  std::vector<SymbolId> addSymbols(const Program& other) {
    std::vector<SymbolId> ids;
    for (const Symbol& original : other.symbols) {
      Symbol symbol = original;
      if (symbol.isCode()) {
        symbol.section += program_.sections.size();
        symbol.instruction += program_.instructions.size();
      }
      SymbolId id = program_.symbols.size();
      if (symbol.isFunction || !symbol.isCode())
        id = shared_.try_emplace(original.name, id).first->second;
      if (id == program_.symbols.size())
        program_.symbols.push_back(std::move(symbol));
      else if (Symbol& known = program_.symbols[id];
               !known.isCode() && (symbol.isCode() || known.assignments.empty()))
        known = std::move(symbol);
      ids.push_back(id);
    }
    return ids;
  }

  void addCode(const Program& other, const std::vector<SymbolId>& symbols) {
    const auto first = static_cast<InstructionId>(program_.instructions.size());
    for (const Section& section : other.sections)
      program_.sections.push_back({section.first + first, section.end + first});
    for (Instruction instruction : other.instructions) {
      instruction.firstOperand += program_.operands.size();
      instruction.firstWord += program_.words.size();
      program_.instructions.push_back(instruction);
    }
    for (OperandNote note : other.operandNotes) {
      note.operand += program_.operands.size();
      if (note.symbol != NoSymbol)
        note.symbol = symbols[note.symbol];
      program_.operandNotes.push_back(note);
    }
    for (Operand operand : other.operands) {
      if (operand.kind() == Operand::Kind::Wide)
        operand = Operand::of(operand.kind(), operand.index() + program_.wideImmediates.size());
      else if (operand.kind() == Operand::Kind::Symbolic)
        operand = Operand::of(operand.kind(), operand.index() + program_.references.size());
      program_.operands.push_back(operand);
    }
    for (Reference reference : other.references) {
      if (reference.symbol != NoSymbol)
        reference.symbol = symbols[reference.symbol];
      program_.references.push_back(reference);
    }
    append(program_.words, other.words);
    append(program_.wideImmediates, other.wideImmediates);
  }

  void addDeclaration(const Declaration& declaration, const std::vector<SymbolId>& symbols) {
    if (declaration.kind == Declaration::Kind::HsaMetadata ||
        declaration.kind == Declaration::Kind::PalMetadata) {
      const auto [known, isNew] = metadata_.try_emplace(declaration.kind, program_.declarations.size());
      if (!isNew)
        return merge(program_.declarations[known->second].root, declaration.root);
    }
    program_.declarations.push_back(declaration);
    if (declaration.function != NoSymbol)
      program_.declarations.back().function = symbols[declaration.function];
  }

  Program& program_;
  Compilation& compilation_;
  std::unordered_map<std::string_view, SymbolId> shared_;
  std::map<Declaration::Kind, std::size_t> metadata_;
};

/// What the code generator found, else what the file says. Functions that a pass made come last.
std::vector<CompiledFunction> functionsOf(const Outline& outline, const std::vector<PartRef>& parts) {
  std::vector<CompiledFunction> functions;
  std::map<Range, std::size_t> byPlace;
  for (const OutlinedFunction& function : outline.functions) {
    byPlace[function.facts.range] = functions.size();
    functions.push_back(function.facts);
  }
  for (const PartRef& part : parts)
    for (const CompiledFunction& function : part->functions)
      if (const auto found = byPlace.find(function.range); found != byPlace.end()) {
        const CompiledFunction& outlined = outline.functions[found->second].facts;
        CompiledFunction& linked = functions[found->second] = function;
        linked.statedReads = outlined.statedReads;
        linked.mayHaveDynamicLds = outlined.mayHaveDynamicLds;
      } else {
        functions.push_back(function);
      }
  return functions;
}

/// Each part that compiles a function meets its errors, and one instruction can draw the same one many times.
void dropRepeats(std::vector<Diagnostic>& diagnostics) {
  std::set<std::pair<Range, std::string>> seen;
  std::erase_if(diagnostics,
                [&](const Diagnostic& one) { return !seen.emplace(one.range, one.message).second; });
}

} // namespace

Program link(const SourceRef& file, const Outline& outline, const std::vector<PartRef>& parts,
             std::vector<PartRef> reusable) {
  const trace::Span span("link");
  Program program{.files = {file}, .diagnostics = outline.diagnostics};
  auto compilation = std::make_shared<Compilation>(Compilation{.functions = functionsOf(outline, parts),
                                                               .waitsAreWritten = outline.waitsAreWritten,
                                                               .hazardsAreWritten = outline.hazardsAreWritten,
                                                               .parts = std::move(reusable)});
  Linker linker(program, *compilation);
  linker.reserve(parts);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (parts.size() > 1)
      linker.assembly += concat("; Part ", i + 1, " of ", parts.size(), ", compiled by itself\n");
    linker.add(*parts[i]);
  }
  std::map<std::string_view, Range> names;
  for (const CompiledFunction& function : compilation->functions)
    names[function.name] = function.range;
  for (Declaration& declaration : program.declarations)
    if (declaration.kind == Declaration::Kind::PalMetadata)
      dropRepeatedFunctions(declaration.root, names);
  dropRepeats(program.diagnostics);
  compilation->assembly = std::make_shared<const SourceFile>(file->path() + ".s", std::move(linker.assembly));
  compilation->inlineAssembly = std::make_shared<const InlineAssembly>(std::move(linker.inlineAssembly));
  program.compilation = std::move(compilation);
  return program;
}

} // namespace wavelens::codegen
