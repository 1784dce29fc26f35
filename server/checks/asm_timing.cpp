#include "checks/asm_timing.h"

#include "analysis/asm_effects.h"
#include "analysis/call_graph.h"
#include "fixes/asm_text.h"
#include "text/strings.h"

namespace wavelens {
namespace {

/// Its text counts instructions or bytes, in a clause, an address or a branch, which new code could upset.
bool countsInstructions(const Program& program, const AsmStatement& statement) {
  const auto code = std::span(program.instructions).subspan(statement.first, statement.end - statement.first);
  return std::ranges::any_of(code, [&](const Instruction& instruction) {
    const OpcodeInfo& info = instruction.info();
    const bool isBranch = info.control == Control::Branch || info.control == Control::ConditionalBranch;
    return info.is(Operation::Clause) || info.is(Operation::GetPc) ||
           (isBranch && program.immediate(instruction, Role::Simm16));
  });
}

/// The statement with the wait on which the compiler's first read of a load's result relies, if no statement
/// up to that read has the result as an operand.
const AsmStatement* untiedWaitFor(const Function& function, const AsmStatement& loading, InstructionId load,
                                  RegRange result) {
  constexpr InstructionId Reach = 256;
  const AsmStatement* waiting = nullptr;
  for (InstructionId id = load + 1; id < std::min(function.end, load + Reach); ++id) {
    const OpcodeInfo& info = function.program().instructions[id].info();
    const AsmStatement* statement = asmStatementAt(function, id);
    if (info.control != Control::Next || (statement == &loading && info.isWait()))
      break;
    if (!statement) {
      bool isRead = false;
      function.forEachAccess(
          id, [&](const Access& a) { isRead |= a.usage.read && a.registers.overlaps(result); });
      if (isRead)
        return waiting;
    } else if (statement != &loading) {
      if (std::ranges::any_of(statement->operands,
                              [&](const AsmOperand& o) { return o.allocated.overlaps(result); }))
        break;
      waiting = info.isWait() ? statement : waiting;
    }
  }
  return nullptr;
}

} // namespace

bool runsInlineAssembly(const Function& function) {
  return asmStatementsOf(function) || std::ranges::any_of(callsOf(function), [&](const Call& call) {
           return call.callee != NoFunction && asmStatementsOf(function.analysis->functions[call.callee]);
         });
}

bool involvesInlineAssembly(const Function& function, InstructionId first, InstructionId second) {
  return asmStatementAt(function, first) || asmStatementAt(function, second);
}

void blameStatement(const Checker& checker, Diagnostic& diagnostic, InstructionId first,
                    InstructionId second) {
  const AsmStatement* ofFirst = asmStatementAt(checker.function, first);
  const AsmStatement* ofSecond = asmStatementAt(checker.function, second);
  if (ofSecond) {
    diagnostic.range = siteInText(checker.program, *ofSecond, second).range;
    if (!ofFirst)
      diagnostic.message += "; the compiler does not see what the statement holds";
  } else if (ofFirst) {
    diagnostic.range = siteInText(checker.program, *ofFirst, first).range;
    diagnostic.message += concat("; ", checker.mention(second),
                                 " is the compiler's, which takes the statement to be complete when it ends");
    std::erase_if(diagnostic.related, [&](const Related& related) {
      return related.location == checker.program.spelling(checker.siteOf(first));
    });
    checker.relate(
        diagnostic, checker.siteOf(second),
        concat("the compiler's ", checker.program.instructions[second].info().mnemonic, " comes from here"));
  }
}

void noteUntiedWait(const Checker& checker) {
  const AsmStatements* statements = asmStatementsOf(checker.function);
  if (!statements)
    return;
  for (const AsmStatement& statement : statements->withCode)
    for (InstructionId id = statement.first; id < statement.end; ++id) {
      const Instruction& load = checker.program.instructions[id];
      if (!load.info().mayLoad || !load.info().hasResult())
        continue;
      const RegRange result = checker.program.operandsOf(load).front().registers();
      const auto output = std::ranges::find(statement.operands, result, &AsmOperand::allocated);
      if (output == statement.operands.end() || output->kind != AsmOperand::Kind::Output || output->isUnused)
        continue;
      if (const AsmStatement* waiting = untiedWaitFor(checker.function, statement, id, result)) {
        Diagnostic& note =
            checker.warn(siteInText(checker.program, statement, id),
                         concat("the compiler reads $", output->number, " only after the wait on ",
                                checker.program.describe({waiting->place}),
                                ", but no operand makes it; wait in this statement, or pass the result "
                                "through that one ('+' in C)"));
        note.severity = Severity::Information;
        checker.relate(note, {waiting->place}, "this statement waits");
        return;
      }
    }
}

timing::Wait drained(const timing::Wait& needed) {
  timing::Wait wait;
  for (const Counter counter : AllCounters)
    if (needed.covers(counter))
      wait.tighten(counter, 0);
  return wait;
}

std::optional<Fix> fixInStatement(const Function& function, InstructionId first, InstructionId second,
                                  const std::vector<std::string>& before,
                                  const std::vector<std::string>& atEnd) {
  const AsmStatement* ofFirst = asmStatementAt(function, first);
  const AsmStatement* ofSecond = asmStatementAt(function, second);
  std::optional<Edit> edit;
  if (ofSecond)
    edit = insertionBefore(function.program(), *ofSecond, second, before);
  else if (ofFirst)
    edit = insertionAtEnd(function.program(), *ofFirst, atEnd);
  if (!edit || countsInstructions(function.program(), ofSecond ? *ofSecond : *ofFirst))
    return std::nullopt;
  return Fix{.title = ofSecond ? concat("Insert ", listed(before))
                               : concat("End the statement with ", listed(atEnd)),
             .edits = {*edit},
             .mayBeSafe = true};
}

} // namespace wavelens
