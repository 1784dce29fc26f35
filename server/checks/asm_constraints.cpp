// Compares what the text of each `asm` statement reads and writes with what its constraints declare.
#include "checks/checks.h"

#include "analysis/asm_effects.h"
#include "analysis/reaching_writes.h"
#include "fixes/asm_text.h"
#include "text/strings.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace wavelens {
namespace {

using Kind = AsmOperand::Kind;

bool isGeneral(Reg reg) { return isSgpr(reg) || !isScalar(reg); }
bool inOneFile(Reg a, Reg b) {
  return isGeneral(a) && isGeneral(b) && isSgpr(a) == isSgpr(b) && isAgpr(a) == isAgpr(b);
}

/// Sorted registers as "v[0:3]", "vcc" and "scc". A constraint can name only a range that is an operand, so
/// for those the numbered registers stay single.
std::vector<std::string> namesOf(const std::vector<Reg>& registers, bool asConstraints = false) {
  std::vector<RegRange> ranges;
  for (const Reg reg : registers) {
    const bool continues =
        !ranges.empty() && ranges.back().last() + 1 == reg && ranges.back().count < UINT8_MAX &&
        (reg == Reg::VccHi || reg == Reg::ExecHi || (!asConstraints && inOneFile(ranges.back().first, reg)));
    if (continues)
      ++ranges.back().count;
    else
      ranges.push_back({reg, 1});
  }
  std::vector<std::string> names;
  names.reserve(ranges.size());
  for (const RegRange range : ranges)
    names.push_back(asConstraints ? concat("~{", nameOf(range), '}') : nameOf(range));
  return names;
}

/// One use of a statement whose text could be read.
struct Statement {
  const Checker& checker;
  const AsmStatement& declared;
  const AsmEffects& effects;

  const AsmOperand* operandIn(RegRange registers, Kind kind) const {
    const auto found = std::ranges::find_if(declared.operands, [&](const AsmOperand& operand) {
      return operand.kind == kind && operand.standIn.overlaps(registers);
    });
    return found == declared.operands.end() ? nullptr : &*found;
  }
  const OpcodeInfo& infoAt(InstructionId id) const { return checker.program.instructions[id].info(); }
  Site siteOf(InstructionId id) const { return siteInText(checker.program, declared, id); }

  Diagnostic& warn(Site site, std::string message) const {
    Diagnostic& diagnostic = checker.warn(site, std::move(message));
    diagnostic.dependsOnGpu = false;
    return diagnostic;
  }
};

void offer(Diagnostic& diagnostic, std::string title, const std::optional<Edit>& edit) {
  if (edit)
    diagnostic.fixes.push_back({.title = std::move(title), .edits = {*edit}, .mayBeSafe = true});
}

void forEachStatement(const Checker& checker, llvm::function_ref<void(const Statement&)> visit) {
  const AsmStatements* statements = asmStatementsOf(checker.function);
  for (std::size_t i = 0; statements && i < statements->withCode.size(); ++i)
    if (!statements->withCode[i].twins.empty())
      visit({checker, statements->withCode[i], asmEffectsOf(checker.function)[i]});
}

/// The registers that an empty statement claims, and that the compiler's own code leaves alone.
const RegSet& pinnedIn(const Function& function) {
  return function.results.get("pinned registers", [&] {
    const AsmStatements& statements = *asmStatementsOf(function);
    RegSet pinned = statements.claimed;
    for (Reg reg = Reg::VccLo; reg < Reg::Vgpr0; reg = reg + 1)
      pinned.remove({reg, 1});
    for (InstructionId id = function.first; id < function.end; ++id)
      if (!statements.holding(id))
        function.forEachAccess(id, [&](const Access& access) { pinned.remove(access.registers); });
    return pinned;
  });
}

/// Whether the compiler may give an output the register of an input.
bool mayShare(const AsmOperand& output, const AsmOperand& input) {
  if (output.isEarlyClobber || input.isTied || input.isUndefined || (output.isFixed && input.isFixed) ||
      !inOneFile(output.standIn.first, input.standIn.first))
    return false;
  // A tied output arrives with a value, so it shares only with an input of that same value.
  return !output.isTied || output.isUndefined || output.allocated.overlaps(input.allocated);
}

/// Whether a register may hold a copy of EXEC before an instruction, as after `__builtin_amdgcn_read_exec`.
bool mayHoldExec(const Function& function, InstructionId at, Reg reg, unsigned copies = 0) {
  constexpr unsigned MostCopies = 4;
  const Program& program = function.program();
  return std::ranges::any_of(writesReaching(function, at, reg).writes, [&](InstructionId id) {
    const Instruction& write = program.instructions[id];
    const RegRange source = program.registers(write, Role::Src0);
    const bool isReload = write.info().is(Operation::ReadLane) || write.info().is(Operation::ReadFirstLane);
    if (isReload || write.info().is(Operation::SaveExec) || source.overlaps(Exec))
      return true;
    // A comparison that always holds is how older code reads EXEC.
    if (write.info().is(Operation::Compare))
      return program.operand(write, Role::Src0) == program.operand(write, Role::Src1) ||
             (source.empty() && program.registers(write, Role::Src1).empty());
    return write.info().is(Operation::Move) && !source.empty() &&
           (copies == MostCopies || mayHoldExec(function, id, source.first, copies + 1));
  });
}

/// Whether the compiler's own code may have turned lanes off before an instruction.
bool mayBeDivergent(const Function& function, InstructionId at) {
  return !function.isEntryPoint() ||
         std::ranges::any_of(writesReaching(function, at, Reg::ExecLo).writes, [&](InstructionId id) {
           const OpcodeInfo& info = function.program().instructions[id].info();
           return !asmStatementAt(function, id) && !info.is(Operation::Or) && !info.is(Operation::Move);
         });
}

class ClobberReporter {
public:
  explicit ClobberReporter(const Statement& statement)
      : statement_(statement), function_(statement.checker.function) {}

  /// Adds to `pinned` the first write of a register that the author manages.
  void report(std::optional<Site>& pinned) {
    std::set<const AsmOperand*> inputs;
    for (const auto& [reg, change] : statement_.effects.changes) {
      if (statement_.operandIn({reg, 1}, Kind::Output) || statement_.operandIn({reg, 1}, Kind::Clobber))
        continue;
      if (const AsmOperand* input = statement_.operandIn({reg, 1}, Kind::Input);
          input && !Exec.contains(reg)) {
        if (inputs.insert(input).second)
          reportInput(*input, change.at);
      } else if (pinnedIn(function_).has(reg)) {
        pinned = pinned ? pinned : statement_.siteOf(change.at);
      } else if (Exec.contains(reg)) {
        addExec(reg, change);
      } else if (isGeneral(reg) || Vcc.contains(reg) || reg == Reg::Scc || reg == Reg::M0) {
        unlisted_.push_back(reg);
        firstWrite_ = std::min(firstWrite_, change.at);
      }
    }
    if (!unlisted_.empty())
      reportUnlisted();
  }

private:
  void reportInput(const AsmOperand& input, InstructionId at) const {
    statement_.warn(statement_.siteOf(at),
                    concat(statement_.infoAt(at).mnemonic, " writes the input $", input.number,
                           ", which the compiler takes to keep its value; make it an output that is tied to "
                           "the input ('+' in C)"));
  }

  /// A clobber cannot make the compiler put EXEC back, so none is offered.
  void addExec(Reg reg, const AsmEffects::Change& change) {
    const AsmOperand* from = change.copyOf ? statement_.operandIn({*change.copyOf, 1}, Kind::Input) : nullptr;
    if (hasReportedExec_ ||
        (from && mayHoldExec(function_, statement_.declared.first, from->allocated.first)))
      return;
    hasReportedExec_ = true;
    const std::string changes = concat(statement_.infoAt(change.at).mnemonic, " changes ",
                                       function_.waveSize == 32 ? nameOf(reg) : nameOf(Exec));
    Diagnostic& diagnostic = statement_.warn(
        statement_.siteOf(change.at),
        change.isRefilled
            ? concat(
                  changes,
                  ", and the statement ends with all lanes on, whichever were on before; save and restore it")
            : concat(changes, ", and the statement neither restores it nor lists it as clobbered; the code "
                              "after it runs on other lanes than the compiler thinks"));
    if (change.isRefilled && !mayBeDivergent(function_, statement_.declared.first))
      diagnostic.severity = Severity::Information;
  }

  void reportUnlisted() const {
    const bool isOne = namesOf(unlisted_).size() == 1;
    Diagnostic& diagnostic = statement_.warn(
        statement_.siteOf(firstWrite_),
        concat("the statement changes ", listed(namesOf(unlisted_)), " and does not list ",
               isOne ? "it" : "them", " as clobbered, so the compiler may keep a value of its own there"));
    // The wave size decides how much of VCC is written.
    diagnostic.dependsOnGpu = unlisted_ == std::vector{Reg::VccHi};
    const std::vector<std::string> clobbers = namesOf(unlisted_, /*asConstraints=*/true);
    offer(diagnostic, concat("List ", listed(namesOf(unlisted_)), " as clobbered"),
          addClobbers(function_.program(), statement_.declared, join(clobbers, ",")));
  }

  const Statement& statement_;
  const Function& function_;
  std::vector<Reg> unlisted_;
  InstructionId firstWrite_ = NoInstruction;
  bool hasReportedExec_ = false;
};

/// The calling convention keeps these in place, so text may read them.
bool isStackRegister(Reg reg) { return reg == StackPointer || reg == FramePointer || reg == BasePointer; }

void reportUndefinedReads(const Statement& statement) {
  RegSet reported;
  for (const auto& [at, registers] : statement.effects.reads) {
    const Reg first = registers.first;
    if (statement.operandIn(registers, Kind::Input) || reported.hasAny(registers) || isStackRegister(first) ||
        !(isGeneral(first) || first == Reg::Scc || Vcc.contains(first)) ||
        pinnedIn(statement.checker.function).hasAny(registers))
      continue;
    reported.add(registers);
    const std::string& reader = statement.infoAt(at).mnemonic;
    if (const AsmOperand* output = statement.operandIn(registers, Kind::Output)) {
      statement.warn(statement.siteOf(at),
                     concat(reader, " reads the output $", output->number,
                            " before anything writes it; tie an input to it ('+' in C) to give it a value"));
      continue;
    }
    statement.warn(statement.siteOf(at),
                   concat(reader, " reads ", nameOf(registers),
                          ", which is no input and which the statement has not written; the compiler may "
                          "have put anything there"));
    // A text that counts on many registers has one fault.
    reported.join(isGeneral(first) ? RegSet::between(Reg::Vgpr0) : RegSet{});
    reported.join(isGeneral(first) ? RegSet::between(Reg::Sgpr0, Reg::VccLo) : RegSet{});
  }
}

void reportUnwrittenOutputs(const Statement& statement) {
  const AsmStatement& declared = statement.declared;
  for (InstructionId id = declared.first; id < declared.end; ++id)
    if (const Control control = statement.infoAt(id).control;
        statement.infoAt(id).indexesRegisters || control > Control::ConditionalBranch)
      return;
  // An output in a fixed register is a way to read that register.
  for (const AsmOperand& output : declared.operands)
    if (output.kind == Kind::Output && !output.isTied && !output.isFixed && !output.isUnused &&
        !statement.effects.written.hasAny(output.standIn) &&
        std::ranges::none_of(statement.effects.reads, [&](const AsmEffects::Read& read) {
          return read.registers.overlaps(output.standIn);
        }))
      statement.warn({declared.place}, concat("the output $", output.number,
                                              " is used, but the statement never writes it; to pass a value "
                                              "through, tie an input to it ('+' in C)"));
}

} // namespace

void checkEarlyClobbers(const Checker& checker) {
  forEachStatement(checker, [&](const Statement& statement) {
    std::set<const AsmOperand*> reported;
    for (const auto& [output, written, input, read] : statement.effects.earlyWrites) {
      if (!mayShare(*output, *input) || !reported.insert(output).second)
        continue;
      const std::string order = written == read
                                    ? " while it still reads"
                                    : concat(" before ", statement.infoAt(read).mnemonic, " reads");
      const std::string_view reason = !output->isTied ? ""
                                      : output->isUndefined
                                          ? ", since the value tied to the output is undefined"
                                          : ", since both arrive with the same value";
      Diagnostic& diagnostic =
          statement.warn(statement.siteOf(written),
                         concat(statement.infoAt(written).mnemonic, " writes the output $", output->number,
                                order, " the input $", input->number, ", and the two may share a register",
                                reason, "; mark $", output->number, " as early-clobber with '&'"));
      diagnostic.dependsOnGpu = written == read;
      if (written != read)
        checker.relate(diagnostic, statement.siteOf(read), concat("$", input->number, " is read here"));
      offer(diagnostic, concat("Mark $", output->number, " as early-clobber"),
            markEarlyClobber(checker.program, statement.declared, output->number));
    }
  });
}

void checkClobbers(const Checker& checker) {
  std::optional<Site> pinned;
  forEachStatement(checker, [&](const Statement& statement) { ClobberReporter(statement).report(pinned); });
  if (pinned)
    checker
        .warn(*pinned,
              "statements write registers that only an empty statement lists as clobbered; the compiler "
              "keeps out of them in this function, but only a limit on its registers makes it")
        .severity = Severity::Information;
  const AsmStatements* statements = asmStatementsOf(checker.function);
  if (!statements)
    return;
  const auto unread = std::ranges::find_if(statements->withCode, [&](const AsmStatement& statement) {
    // The assembler has said what is wrong with an opaque line.
    const auto code =
        std::span(checker.program.instructions).subspan(statement.first, statement.end - statement.first);
    return statement.twins.empty() && std::ranges::count(code, Opcode::Opaque, &Instruction::opcode) == 0;
  });
  if (unread != statements->withCode.end())
    checker.giveUp(unread->first,
                   "the statement does not assemble when each operand has a register of its own");
}

void checkAsmValues(const Checker& checker) {
  forEachStatement(checker, [](const Statement& statement) {
    reportUndefinedReads(statement);
    reportUnwrittenOutputs(statement);
  });
}

void checkAsmMemory(const Checker& checker) {
  forEachStatement(checker, [&](const Statement& statement) {
    if (statement.declared.isOrdered)
      return;
    // A load from elsewhere may be of memory that never changes.
    std::optional<InstructionId> store, ldsLoad;
    for (InstructionId id = statement.declared.end; id-- > statement.declared.first;) {
      const OpcodeInfo& info = statement.infoAt(id);
      if (info.memory.space != Space::None && (info.memory.readsData || info.memory.loadsToLds) &&
          info.mayStore)
        store = id;
      else if (info.memory.touchesLds() && info.mayLoad)
        ldsLoad = id;
    }
    if (!store && !ldsLoad)
      return;
    const InstructionId at = store ? *store : *ldsLoad;
    Diagnostic& diagnostic = statement.warn(
        statement.siteOf(at),
        concat(
            statement.infoAt(at).mnemonic, store ? " writes memory" : " reads LDS",
            ", but the statement is not 'sideeffect' ('volatile' in C) and does not clobber memory, so the "
            "compiler may move it past ",
            store ? "loads and stores" : "the stores that it should see"));
    diagnostic.severity = store ? Severity::Warning : Severity::Information;
    offer(diagnostic, "Mark the statement as sideeffect",
          markSideEffect(checker.program, statement.declared));
  });
}

} // namespace wavelens
