// A result that nothing reads is only waste. It is a fault where something else is read in its place.
#include "checks/checks.h"

#include "analysis/lost_results.h"
#include "analysis/reaching_writes.h"
#include "text/strings.h"

namespace wavelens {
namespace {

/// For a function. Judging one may walk all its code.
constexpr std::size_t MostLoads = 32;

Diagnostic& report(const Checker& checker, InstructionId at, std::string_view rule, bool isFault,
                   std::string message) {
  Diagnostic& found = checker.warn(checker.siteOf(at), std::move(message));
  found.severity = isFault ? Severity::Warning : Severity::Information;
  found.dependsOnGpu = false;
  found.rule = rule;
  return found;
}

void reportCompare(const Checker& checker, const LostCompare& lost) {
  const std::string_view flag = lost.flag == Reg::Scc ? "SCC" : "VCC";
  if (lost.replacer == NoInstruction) {
    Diagnostic& found =
        report(checker, lost.reader, "compare", true,
               concat("this does not test the ", flag, " that ", checker.mention(lost.compare),
                      " has just set, and nothing else reads it; branch on ", flag));
    return checker.relate(found, checker.siteOf(lost.compare), "the compare whose result is lost");
  }
  Diagnostic& found =
      lost.isByProduct
          ? report(checker, lost.replacer, "compare", true,
                   concat("this replaces the ", flag, " of ", checker.mention(lost.compare), " before ",
                          checker.mention(lost.reader), " reads it; move the compare after this instruction"))
          : report(checker, lost.compare, "compare", false,
                   concat("nothing reads this compare: ", checker.mention(lost.replacer), " replaces its ",
                          flag, " first"));
  checker.relate(found, checker.siteOf(lost.isByProduct ? lost.compare : lost.replacer),
                 lost.isByProduct ? "the compare whose result is lost" : concat(flag, " is replaced here"));
  checker.relate(found, checker.siteOf(lost.reader), concat(flag, " is read here"));
}

std::string describe(const Checker& checker, const WrongCarry& wrong) {
  const std::string carry = wrong.carry.first == Reg::Scc ? "SCC" : nameOf(wrong.carry);
  switch (wrong.cause) {
  case WrongCarry::Cause::Replaced:
    return concat("this replaces the carry in ", carry, " between ", checker.mention(wrong.low), " and ",
                  checker.mention(wrong.high), "; move it out from between the two halves");
  case WrongCarry::Cause::NotPassed:
    return concat("this takes its carry from ", carry, ", but ", checker.mention(wrong.low),
                  " leaves none there; add the low half with a carry out to ", carry);
  case WrongCarry::Cause::Overflow:
    return concat("this takes SCC for a carry, but ", checker.mention(wrong.low),
                  " sets it on a signed overflow; use the unsigned form for the low half");
  case WrongCarry::Cause::Direction:
    return concat("this takes its carry from ", checker.mention(wrong.low),
                  ", but one half adds and the other subtracts; make the two agree");
  case WrongCarry::Cause::NoAdd:
    break;
  }
  return concat("this takes its carry from ", checker.mention(wrong.source),
                ", which is no add; add the low half just before it");
}

void reportCarry(const Checker& checker, const WrongCarry& wrong) {
  const bool isReplaced = wrong.cause == WrongCarry::Cause::Replaced;
  Diagnostic& found =
      report(checker, isReplaced ? wrong.source : wrong.high, "carry", true, describe(checker, wrong));
  if (wrong.low == NoInstruction)
    checker.relate(found, checker.siteOf(wrong.source), "SCC comes from here");
  else
    checker.relate(found, checker.siteOf(wrong.low), "the low half");
  if (isReplaced)
    checker.relate(found, checker.siteOf(wrong.high), "the high half");
}

/// A load that is only wasted is common: a prefetch, one ahead of a loop that has ended, an argument that is
/// not used, a reload, or a volatile one. Only a prefetch of code is awaited and then soon computed over.
bool isFault(const Function& function, const LostLoad& lost) {
  constexpr InstructionId Soon = 32;
  const Program& program = function.program();
  const Instruction& load = program.instructions[lost.load];
  const bool isReload =
      std::ranges::binary_search(valuesOf(function).accesses, lost.load, {}, &ScratchAccess::instruction);
  if (!lost.isStraight || lost.overwrite - lost.load > Soon || !load.info().memory.isVector || isReload ||
      program.immediate(load, Role::Cpol).value_or(0) != 0 ||
      program.instructions[lost.overwrite].info().memory.space != Space::None)
    return false;
  const RegRange base = program.registers(load, load.info().has(Role::Srsrc) ? Role::Srsrc : Role::Saddr);
  return base.empty() || !valuesAt(function, lost.load, base, /*after=*/false).front().isCodeAddress();
}

/// The finding of `missing-wait` on the overwrite says that the load is lost.
bool lacksWait(const Program& program, const LostLoad& lost) {
  const auto isWait = [](const Instruction& i) { return i.info().isWait(); };
  const auto code = program.instructions.begin();
  return lost.isStraight && code[lost.overwrite].info().memory.space == Space::None &&
         std::none_of(code + lost.load, code + lost.overwrite, isWait);
}

void reportLoad(const Checker& checker, const LostLoad& lost) {
  Diagnostic& found = report(checker, lost.load, "load", isFault(checker.function, lost),
                             concat("nothing reads what this loads: ", checker.mention(lost.overwrite),
                                    " overwrites ", nameOf(lost.registers), " first"));
  checker.relate(found, checker.siteOf(lost.overwrite), "it is overwritten here");
}

} // namespace

void checkLostResults(const Checker& checker) {
  const LostResults lost = findLostResults(checker.function);
  for (const LostCompare& compare : lost.compares)
    reportCompare(checker, compare);
  for (const WrongCarry& carry : lost.carries)
    reportCarry(checker, carry);
  // Which loads and adds the code generator wastes is not the author's choice.
  if (checker.function.compiled)
    return;
  std::size_t loads = 0;
  for (const LostLoad& load : lost.loads)
    if (loads < MostLoads && !lacksWait(checker.program, load)) {
      reportLoad(checker, load);
      ++loads;
    }
  RegSet reported;
  for (const auto& [add, low] : lost.halfAdvances) {
    if (!reported.has(low))
      report(checker, add, "low-half", false,
             concat("only the low half of the pointer ", nameOf({low, 2}),
                    " is advanced, so it wraps at a multiple of 4 GiB; add the carry to ", nameOf(low + 1)));
    reported.add({low, 1});
  }
}

} // namespace wavelens
