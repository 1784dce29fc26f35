#include "analysis/functions.h"

#include "analysis/code_map.h"
#include "analysis/declaration_index.h"
#include "target/target_id.h"
#include "text/strings.h"

#include <algorithm>
#include <unordered_map>

namespace wavelens {
namespace {

/// For code that no label comes before.
constexpr std::string_view Unnamed = "(no label)";

bool returnsConventionally(const Program& program, const Instruction& instruction) {
  return instruction.info().control == Control::IndirectJump &&
         program.registers(instruction, Role::Src0).first == ReturnAddress;
}

/// Hand-written files often leave `.type` out, and listings never have it.
class UntypedLabels {
public:
  UntypedLabels(const Program& program, const CodeMap& code)
      : program_(program), code_(code), isUsed_(program.symbols.size()),
        isRelocated_(program.symbols.size()) {
    for (const Reference& reference : program.references)
      if (reference.symbol != NoSymbol)
        (reference.kind == Reference::Kind::Plain ? isUsed_ : isRelocated_)[reference.symbol] = true;
  }

  /// `isInsideDeclared`: the label would otherwise be part of a function that the file declares.
  bool startsFunction(SymbolId id, bool isInsideDeclared) const {
    const Symbol& label = program_.symbols[id];
    const Section& section = program_.sections[label.section];
    if (label.isTemporary || label.instruction == section.end)
      return false;
    if (label.instruction == section.first)
      return true;
    if (!followsAnEnd(label.instruction, section) || code_.isBranchTarget(label.instruction) ||
        program_.isData(program_.instructions[label.instruction]))
      return false;
    if (label.isGlobal || program_.isListing)
      return true;
    if (isUsed_[id] || isRelocated_[id])
      return isRelocated_[id] && isConventional(label.instruction, section);
    return !isInsideDeclared;
  }

private:
  bool followsAnEnd(InstructionId id, const Section& section) const {
    // A listing shows the padding between functions as instructions.
    while (program_.isListing && id > section.first + 1 &&
           program_.instructions[id - 1].info().is(Operation::Nop))
      --id;
    const Control before = program_.instructions[id - 1].info().control;
    return before == Control::End || before == Control::IndirectJump;
  }

  bool isConventional(InstructionId id, const Section& section) const {
    for (; id < section.end; ++id)
      if (const Control control = program_.instructions[id].info().control;
          control == Control::End || control == Control::IndirectJump)
        return returnsConventionally(program_, program_.instructions[id]);
    return false;
  }

  const Program& program_;
  const CodeMap& code_;
  std::vector<bool> isUsed_;
  std::vector<bool> isRelocated_;
};

struct Exits {
  bool ends = false;
  bool returns = false;
  bool jumps = false;
  /// It sets EXEC and jumps, as only a chain call does.
  bool chains = false;
  /// It starts by waiting for its caller's memory operations.
  bool hasCalleePrologue = false;
};

/// A tail call may also set EXEC last, to undo the whole-wave mode in which it restored registers.
bool setsExecForChain(const Program& program, InstructionId jump, InstructionId first) {
  constexpr InstructionId Reach = 4;
  for (InstructionId id = jump; id > first && jump - id < Reach;) {
    const Instruction& instruction = program.instructions[--id];
    if (program.registers(instruction, Role::Sdst).first != Reg::ExecLo)
      continue;
    const RegRange source = program.registers(instruction, Role::Src0);
    while (id > first && !source.empty() && program.instructions[id - 1].info().control == Control::Next)
      if (const Instruction& earlier = program.instructions[--id];
          program.registers(earlier, Role::Sdst).overlaps(source))
        return !earlier.info().is(Operation::SaveExec);
    return true;
  }
  return false;
}

Exits exitsOf(const Program& program, const Function& function) {
  Exits exits;
  for (InstructionId id = function.first; id < function.end; ++id) {
    const Instruction& instruction = program.instructions[id];
    const OpcodeInfo& info = instruction.info();
    exits.ends |= info.control == Control::End && !info.is(Operation::CodeEnd);
    if (info.control != Control::IndirectJump)
      continue;
    exits.jumps = true;
    exits.returns |= returnsConventionally(program, instruction);
    exits.chains |= setsExecForChain(program, id, function.first);
  }
  exits.hasCalleePrologue =
      function.first < function.end && program.instructions[function.first].info().isWait();
  return exits;
}

FunctionKind kindByCode(const Analysis& analysis, const Function& function, bool isListedAsFunction) {
  const Exits exits = exitsOf(*analysis.program, function);
  const Abi abi = analysis.target.abi();
  const bool isConfigured = function.declared.descriptor != nullptr;
  if (exits.returns && !(exits.ends && !isListedAsFunction && !exits.hasCalleePrologue))
    return FunctionKind::Function;
  if (isListedAsFunction || exits.hasCalleePrologue) {
    const bool mayChain = abi == Abi::Pal && function.gpu->hasChainCalls;
    const bool isChain = mayChain && (exits.ends || exits.chains);
    // A shader may begin with a wait too, but only a callee has nothing declared for a stage.
    if (isChain || isListedAsFunction || !exits.ends || !isConfigured)
      return isChain ? FunctionKind::Chain : FunctionKind::Function;
  }
  // A shader may run on into an epilogue that is compiled separately.
  const bool runsOn = !exits.jumps && (isConfigured || (abi == Abi::Pal && function.name != Unnamed));
  if (!exits.ends && !exits.chains && !runsOn)
    return FunctionKind::Function;
  return abi == Abi::Hsa ? FunctionKind::Kernel : FunctionKind::Shader;
}

std::vector<SymbolId> labelsInOrder(const Program& program, const std::vector<bool>& isDeclared) {
  std::vector<SymbolId> labels;
  for (SymbolId id = 0; id < program.symbols.size(); ++id)
    if (program.symbols[id].isCode() && (isDeclared[id] || !program.symbols[id].isTemporary))
      labels.push_back(id);
  std::ranges::stable_sort(labels, {}, [&](SymbolId id) {
    const Symbol& label = program.symbols[id];
    return std::tuple(label.section, label.instruction, !isDeclared[id], label.address);
  });
  return labels;
}

std::vector<Function> functionsWithCode(const Program& program, const CodeMap& code,
                                        const std::vector<bool>& isDeclared) {
  const UntypedLabels untyped(program, code);
  const std::vector<SymbolId> labels = labelsInOrder(program, isDeclared);
  std::vector<Function> functions;
  auto label = labels.begin();
  for (std::uint32_t index = 0; index < program.sections.size(); ++index) {
    const Section& section = program.sections[index];
    const std::size_t before = functions.size();
    const auto start = [&](std::string_view name, Site site, InstructionId first) {
      if (functions.size() > before)
        functions.back().end = first;
      functions.push_back({.name = std::string(name), .site = site, .first = first, .end = section.end});
    };
    const bool isLabelled = label != labels.end() && program.symbols[*label].section == index &&
                            program.symbols[*label].instruction == section.first;
    if (!isLabelled && section.first < section.end && !program.compilation &&
        !program.isData(program.instructions[section.first]) &&
        program.instructions[section.first].opcode != Opcode::Opaque)
      start(Unnamed, program.instructions[section.first].site, section.first);
    for (bool inDeclared = false; label != labels.end() && program.symbols[*label].section == index;
         ++label) {
      const Symbol& symbol = program.symbols[*label];
      const bool isTaken = functions.size() > before && functions.back().first == symbol.instruction;
      const bool isFirst = functions.size() == before && symbol.instruction < section.end &&
                           !program.isData(program.instructions[symbol.instruction]);
      if (!isDeclared[*label] &&
          (isTaken || program.compilation || !(isFirst || untyped.startsFunction(*label, inDeclared))))
        continue;
      inDeclared = isDeclared[*label];
      start(symbol.name, symbol.site, symbol.instruction);
    }
  }
  return functions;
}

/// As llc does, it goes on without what LLVM does not know.
const Gpu& gpuOf(const CompiledFunction& compiled, const Target& file) {
  std::vector<std::string> features = splitFeatures(compiled.features);
  std::erase_if(features, [](const std::string& feature) { return !Gpu::isKnownFeature(feature.substr(1)); });
  return Gpu::of({file.triple, Gpu::isKnown(compiled.cpu) ? compiled.cpu : file.cpu, join(features, ",")});
}

void attachCompiled(const Program& program, std::vector<Function>& functions) {
  const auto nowhere = static_cast<InstructionId>(program.instructions.size());
  std::unordered_map<std::string, std::size_t> byName;
  for (std::size_t i = 0; i < functions.size(); ++i)
    byName.emplace(functions[i].name, i);
  for (const CompiledFunction& compiled : program.compilation->functions) {
    const auto found = byName.find(compiled.name);
    Function& function =
        found != byName.end()
            ? functions[found->second]
            : functions.emplace_back(Function{.name = compiled.name, .first = nowhere, .end = nowhere});
    function.site = {compiled.range};
    function.compiled = &compiled;
  }
}

} // namespace

std::vector<Function> findFunctions(const Analysis& analysis) {
  const Program& program = *analysis.program;
  const DeclarationIndex declarations(program);
  std::vector<bool> isDeclared(program.symbols.size());
  for (SymbolId id = 0; id < program.symbols.size(); ++id)
    isDeclared[id] = program.symbols[id].isCode() &&
                     (program.symbols[id].isFunction || declarations.names(program.symbols[id].name));
  std::vector<Function> functions = functionsWithCode(program, codeMapOf(analysis), isDeclared);
  if (program.compilation)
    attachCompiled(program, functions);

  std::optional<unsigned> commonWaveSize;
  for (FunctionId id = 0; id < functions.size(); ++id) {
    Function& function = functions[id];
    while (function.first + 1 < function.end &&
           program.instructions[function.end - 1].info().is(Operation::CodeEnd))
      --function.end;
    function.analysis = &analysis;
    function.id = id;
    function.gpu = function.compiled ? &gpuOf(*function.compiled, analysis.target) : analysis.gpu;
    const Listing listing = declarations.attach(function);
    if (function.compiled) {
      function.kind = function.compiled->kind;
      function.stage = function.compiled->stage;
    } else {
      function.kind = listing.kind.value_or(FunctionKind::Function);
      if (!listing.kind)
        function.kind = kindByCode(analysis, function, listing.isShaderFunction);
    }
  }
  declarations.attachUnnamedStage(functions);
  for (Function& function : functions) {
    readDeclared(function, declarations);
    if (function.isEntryPoint())
      commonWaveSize = commonWaveSize.value_or(function.waveSize) == function.waveSize
                           ? function.waveSize
                           : analysis.gpu->waveSize;
  }
  // Callees run in their callers' waves.
  for (Function& function : functions)
    if (!function.isEntryPoint() && !function.compiled)
      function.waveSize = commonWaveSize.value_or(analysis.gpu->waveSize);
  return functions;
}

} // namespace wavelens
