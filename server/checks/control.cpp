// Paths that leave the code: past its last instruction, or by a branch to something that is no instruction.
#include "checks/checks.h"

#include "analysis/code_map.h"
#include "analysis/provenance.h"
#include "analysis/values.h"
#include "fixes/statement_edits.h"
#include "isa/stops.h"
#include "text/strings.h"

#include <set>

namespace wavelens {
namespace {

/// Where a branch names a symbol, and adds nothing to it.
const Symbol* labelOf(const Program& program, const Instruction& branch) {
  const Operand target = program.operand(branch, Role::Simm16);
  if (branch.info().control == Control::Next || target.kind() != Operand::Kind::Symbolic)
    return nullptr;
  const Reference& reference = program.references[target.index()];
  return reference.symbol == NoSymbol || reference.addend != 0 ? nullptr : &program.symbols[reference.symbol];
}

bool isDataLabel(const Symbol& symbol) {
  return !symbol.isCode() && symbol.assignments.empty() && symbol.site.range.size() > 0;
}

/// Words in the code are data where a directive says so, or where the code takes their label's address.
const std::set<InstructionId>& tablesOf(const Analysis& analysis) {
  return analysis.results.get("tables in code", [&] {
    const Program& program = *analysis.program;
    std::set<InstructionId> starts;
    for (const Reference& reference : program.references) {
      const Symbol* label = reference.symbol == NoSymbol ? nullptr : &program.symbols[reference.symbol];
      if (label && label->isCode() && !label->isFunction && reference.kind != Reference::Kind::Plain &&
          label->instruction < program.sections[label->section].end &&
          program.isData(program.instructions[label->instruction]))
        starts.insert(label->instruction);
    }
    return starts;
  });
}

bool startsData(const Function& function, InstructionId id) {
  const Program& program = function.program();
  return program.isPlainlyData(program.instructions[id]) || tablesOf(*function.analysis).contains(id);
}

class EndCheck {
public:
  explicit EndCheck(const Checker& checker)
      : checker_(checker), function_(checker.function), program_(checker.program),
        graph_(graphOf(function_)) {}

  /// One finding is enough for a function, since a path that has left its code may lead anywhere.
  void run() {
    for (const Block& block : graph_.blocks)
      if (block.hasUnknownPredecessor || check(block))
        return;
  }

private:
  const Instruction& at(InstructionId id) const { return program_.instructions[id]; }

  bool check(const Block& block) {
    const InstructionId last = block.end - 1;
    for (InstructionId id = block.first; id < block.end; ++id) {
      const Instruction& instruction = at(id);
      if (instruction.info().is(Operation::CodeEnd))
        return fallsInto(id, block) && report(id, "the padding after the code");
      if (program_.isData(instruction) && startsData(function_, id))
        return fallsInto(id, block) &&
               report(id, concat("the data at ", program_.describe(instruction.site)));
    }
    if (const Symbol* label = labelOf(program_, at(last)); label && isPastEnd(*label) && mayGo(block, true)) {
      Diagnostic& found =
          warn(last, concat("no instruction of ", function_.name, " follows '", label->name,
                            "', so this branch leaves the code; follow the label with ", ending()));
      checker_.relate(found, label->site, "the label");
      offerEnd(found, label->site);
      return true;
    }
    const Function* next = function_.analysis->functionOf(block.end);
    const bool endsSection = block.end == program_.sectionOf(last).end;
    const bool meetsFunction = !endsSection && next && next != &function_ && next->first == block.end;
    const Control control = at(last).info().control;
    if ((!endsSection && !meetsFunction) ||
        (control != Control::Next && (control != Control::ConditionalBranch || !mayGo(block, false))))
      return false;
    // A function may have a second entry.
    if (meetsFunction && !function_.isEntryPoint() && !next->isEntryPoint())
      return false;
    return report(block.end,
                  endsSection ? "whatever follows its section" : concat("the code of ", next->name));
  }

  bool fallsInto(InstructionId id, const Block& block) const {
    return id > block.first || (id > function_.first && at(id - 1).info().control == Control::Next) ||
           std::ranges::any_of(graph_.predecessors[&block - graph_.blocks.data()], [&](BlockIndex before) {
             const Block& from = graph_.blocks[before];
             return from.end == id && at(id - 1).info().control == Control::ConditionalBranch &&
                    mayGo(from, false);
           });
  }

  bool isPastEnd(const Symbol& label) const {
    if (!label.isCode() || label.isFunction || label.instruction < function_.end ||
        &program_.sections[label.section] != &program_.sectionOf(function_.first))
      return false;
    const Function* next = function_.analysis->functionOf(label.instruction);
    return label.instruction == program_.sections[label.section].end ||
           (label.instruction == function_.end && (!next || next->name != label.name));
  }

  /// Whether the branch that ends a block can be taken, or can be passed.
  bool mayGo(const Block& block, bool isTaken) const {
    const InstructionId last = block.end - 1;
    const std::optional<BranchCondition>& condition = at(last).info().condition;
    if (!condition)
      return isTaken;
    // Two branches in a row may test one thing both ways.
    if (last > function_.first && !codeMapOf(*function_.analysis).isBranchTarget(last))
      if (const std::optional<BranchCondition>& before = at(last - 1).info().condition;
          before && before->tested == condition->tested)
        return (before->isTakenIfZero != condition->isTakenIfZero) == isTaken;
    const bool isPair = condition->tested != Reg::Scc && function_.waveSize == 64;
    const std::vector<Value> values =
        valuesAt(function_, last, {condition->tested, static_cast<std::uint8_t>(isPair ? 2 : 1)}, false);
    const Value isSet = isNonZero(values[0], isPair ? values[1] : Value::constant(0));
    return !isSet.isKnown() || (isSet.isConstant(0) == condition->isTakenIfZero) == isTaken;
  }

  std::string_view ending() const { return function_.isEntryPoint() ? "s_endpgm" : "a return"; }

  Diagnostic& warn(InstructionId id, std::string message) const {
    Diagnostic& found = checker_.warn(at(id).site, std::move(message));
    found.dependsOnGpu = false;
    // A compiler ends a path with nothing where its source says that the path is never taken.
    const auto code =
        std::span(program_.instructions).subspan(function_.first, function_.end - function_.first);
    const auto ends = [](const Instruction& i) {
      return i.info().control == Control::End && !i.info().is(Operation::CodeEnd);
    };
    if (looksCompiled(function_) ||
        (program_.countsAreRounded && (!function_.isEntryPoint() || std::ranges::any_of(code, ends))))
      found.severity = Severity::Information;
    return found;
  }

  void offerEnd(Diagnostic& found, Site after) const {
    if (function_.isEntryPoint() && found.severity == Severity::Warning)
      offerEdit(found, "Add s_endpgm", lineAfter(program_, after, "s_endpgm"));
  }

  /// `end` is the first thing that is no longer the function's code.
  bool report(InstructionId end, std::string_view beyond) const {
    InstructionId last = end - 1;
    const auto isWord = [&](InstructionId id) {
      return program_.isData(at(id)) && at(id).info().control == Control::Next;
    };
    // What does not decode may be an instruction that LLVM lacks, and may end the wave.
    for (; last > function_.first && isWord(last); --last)
      if (at(last).opcode == Opcode::Opaque && !program_.isPlainlyData(at(last)))
        return true;
    const OpcodeInfo& info = at(last).info();
    if (at(last).opcode == Opcode::Opaque || mayStopWave(info) ||
        (info.control != Control::Next && info.control != Control::ConditionalBranch))
      return true;
    Diagnostic& found = warn(
        last, concat(function_.name, " runs on from here into ", beyond, "; end this path with ", ending()));
    offerEnd(found, at(last).site);
    return true;
  }

  const Checker& checker_;
  const Function& function_;
  const Program& program_;
  const FlowGraph& graph_;
};

/// What is wrong with the place that a branch or a call goes to; empty if nothing is.
std::string faultOfTarget(const Function& function, InstructionId id) {
  const Program& program = function.program();
  const Instruction& branch = program.instructions[id];
  const Control control = branch.info().control;
  if (control == Control::IndirectJump || control == Control::IndirectCall) {
    const RegRange address = program.registers(branch, Role::Src0);
    const std::vector<Value> values =
        address.empty() ? std::vector<Value>() : valuesAt(function, id, {address.first, 1}, false);
    const Symbol* symbol =
        !values.empty() && values[0].is(Value::Kind::External) ? &program.symbols[values[0].id] : nullptr;
    return symbol && isDataLabel(*symbol) ? concat('\'', symbol->name, "', a label in a section of data")
                                          : "";
  }
  const InstructionId target = codeMapOf(*function.analysis).targetOf(id);
  if (const Symbol* label = labelOf(program, branch)) {
    if (isDataLabel(*label))
      return concat('\'', label->name, "', a label in a section of data");
    return target != NoInstruction && startsData(function, target)
               ? concat('\'', label->name, "', a label of data")
               : "";
  }
  // In a snippet, a number may lead to code that is not shown.
  if (!declaresCode(program))
    return {};
  for (const OperandNote& note : program.notesOn(branch))
    if (note.kind == OperandNote::Kind::Named)
      return concat('\'', program.symbols[note.symbol].name, "', which is no label but the number ",
                    program.immediate(branch, Role::Simm16).value_or(0));
  const bool isCounted =
      program.immediate(branch, Role::Simm16) && !program.isData(branch) && !program.countsAreRounded;
  return isCounted && target == NoInstruction && assemblesWhole(*function.analysis)
             ? "an address at which no instruction starts"
             : "";
}

} // namespace

void checkEnds(const Checker& checker) {
  const Function& function = checker.function;
  // A shader may run on into an epilogue that is linked later, and a snippet need not end at all.
  const Symbol* label = function.kind == FunctionKind::Function && declaresCode(checker.program)
                            ? symbolNamed(*function.analysis, function.name)
                            : nullptr;
  const bool isDeclaredKernel =
      function.kind == FunctionKind::Kernel && (function.declared.descriptor || function.declared.metadata);
  if (function.first < function.end &&
      (isDeclaredKernel || (label && label->isFunction && function.analysis->target.abi() == Abi::Hsa)))
    EndCheck(checker).run();
}

void checkBranchTargets(const Checker& checker) {
  const bool hasDataLabels = checker.function.analysis->results.get("data labels", [&] {
    return std::ranges::any_of(checker.program.references, [&](const Reference& reference) {
      return reference.symbol != NoSymbol && isDataLabel(checker.program.symbols[reference.symbol]);
    });
  });
  for (const Block& block : graphOf(checker.function).blocks) {
    const InstructionId last = block.end - 1;
    const Control control = checker.program.instructions[last].info().control;
    const bool isIndirect = control == Control::IndirectJump || control == Control::IndirectCall;
    if (control == Control::Next || control == Control::End || (isIndirect && !hasDataLabels))
      continue;
    if (const std::string fault = faultOfTarget(checker.function, last); !fault.empty())
      checker.warn(checker.siteOf(last), concat("this goes to ", fault)).dependsOnGpu = false;
  }
}

} // namespace wavelens
