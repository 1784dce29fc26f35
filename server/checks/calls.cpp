// A function must go back to where it came from, with the registers that its convention keeps; and a caller
// must not count on those that its callee does not keep.
#include "checks/checks.h"

#include "analysis/asm_effects.h"
#include "analysis/call_effects.h"
#include "analysis/lost_stack_pointer.h"
#include "analysis/reaching_writes.h"
#include "text/strings.h"

namespace wavelens {
namespace {

std::string namesOf(const Registers& registers) {
  constexpr std::size_t MostNames = 6;
  std::vector<std::string> names;
  for (const RegRange range : rangesOf(registers))
    names.push_back(range.first == Reg::Scc ? "SCC" : range.first == Reg::M0 ? "M0" : nameOf(range));
  if (names.size() > MostNames) {
    names.resize(MostNames);
    names.back() = "more";
  }
  return listed(names);
}

/// Warns on the write that spoiled a register before an exit. If only restores reach it, one of those is
/// wrong, and the warning is on the exit.
void warnOfSpoilt(const Checker& checker, InstructionId exit, Reg reg, std::string message) {
  const std::vector<InstructionId> writes = writesReaching(checker.function, exit, reg).writes;
  const auto computes = std::ranges::find_if(
      writes, [&](InstructionId id) { return !movesValues(checker.program.instructions[id].info()); });
  InstructionId blamed = computes != writes.end() ? *computes : writes.size() == 1 ? writes[0] : exit;
  // An address is built in three steps, of which the first is the one to change.
  for (InstructionId id = blamed; id > checker.function.first && blamed - id < 3 && blamed != exit; --id)
    if (checker.program.instructions[id - 1].info().is(Operation::GetPc) &&
        writeOf(checker.function, id - 1, reg)) {
      blamed = id - 1;
      break;
    }
  if (isUndeclaredWrite(checker.function, blamed, reg))
    return;
  Diagnostic& found = checker.warn(checker.siteOf(blamed), std::move(message));
  found.dependsOnGpu = isAgpr(reg);
  if (blamed != exit)
    return checker.relate(found, checker.siteOf(exit), concat(checker.function.name, " leaves here"));
  for (const InstructionId write : writes)
    checker.relate(found, checker.siteOf(write), concat(nameOf(reg), " was last written here"));
}

} // namespace

void checkReturnAddress(const Checker& checker) {
  const CallEffects& effects = callEffectsOf(checker.function);
  if (effects.lostReturn == NoInstruction)
    return;
  const bool isLowWritten =
      !writesReaching(checker.function, effects.lostReturn, ReturnAddress).writes.empty();
  warnOfSpoilt(checker, effects.lostReturn, ReturnAddress + (isLowWritten ? 0 : 1),
               concat("s[30:31] is no longer the return address of ", checker.function.name, " at ",
                      checker.mention(effects.lostReturn), "; save and restore it, or use another pair"));
}

void checkCalleeSaved(const Checker& checker) {
  const std::optional<Unrestored>& unrestored = callEffectsOf(checker.function).unrestored;
  if (!unrestored)
    return;
  const std::string_view pronoun = unrestored->registers.count() == 1 ? "it" : "them";
  warnOfSpoilt(checker, unrestored->exit, rangesOf(unrestored->registers).front().first,
               concat(checker.function.name, " must keep ", namesOf(unrestored->registers),
                      " for its caller, but has not restored ", pronoun, " at ",
                      checker.mention(unrestored->exit), "; save and restore ", pronoun,
                      ", or use other registers"));
}

void checkClobberedByCall(const Checker& checker) {
  const std::vector<StaleRead>& reads = callEffectsOf(checker.function).staleReads;
  std::set<InstructionId> reported;
  for (const StaleRead& first : reads) {
    if (!reported.insert(first.call).second)
      continue;
    Registers registers;
    for (const StaleRead& other : reads)
      registers[indexOf(other.reg)] = registers[indexOf(other.reg)] || other.call == first.call;
    const Function* callee =
        first.callee == NoFunction ? nullptr : &checker.function.analysis->functions[first.callee];
    const bool isOne = registers.count() == 1;
    Diagnostic& found = checker.warn(
        checker.siteOf(first.read),
        concat(namesOf(registers), isOne ? " is" : " are", " still needed after ",
               checker.mention(first.call), ", but ",
               callee ? concat(callee->name, " overwrites ") : "the callee need not keep ",
               isOne ? "it; set it" : "them; set them", " again, or use registers that the callee keeps"));
    found.dependsOnGpu = first.reg == Reg::M0;
    // Up to GFX8 the convention keeps M0, though LLVM's callees do not restore it.
    if (!callee && isOne && first.reg == Reg::M0 && !checker.function.gpu->isAtLeast(Generation::Gfx9))
      found.severity = Severity::Information;
    // A wrong stack pointer on the way out harms only a caller, and the text has to show one.
    const Instruction& read = checker.program.instructions[first.read];
    if (isOne && checker.program.registers(read, Role::Sdst).first == StackPointer &&
        read.info().is(Operation::Move) && !mayUseStackPointerAfter(checker.function, first.read)) {
      found.severity = Severity::Information;
      found.message += "; it returns a wrong s32, which no caller in this file goes on to use";
    }
    checker.relate(found, checker.siteOf(first.call), "the call");
    for (InstructionId id = callee ? callee->end : 0; callee && id-- > callee->first;)
      if (writeOf(*callee, id, first.reg)) {
        checker.relate(found, checker.siteOf(id),
                       concat(callee->name, " writes ", nameOf(first.reg), " here"));
        break;
      }
  }
}

} // namespace wavelens
