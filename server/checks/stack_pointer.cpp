// s32 must be set before a callee uses it, and be back where it was when a function leaves.
#include "checks/checks.h"

#include "analysis/clobbers.h"
#include "analysis/reaching_writes.h"
#include "analysis/stack.h"
#include "text/strings.h"

namespace wavelens {
namespace {

using Kind = Value::Kind;

/// Each search for writes walks the whole function.
constexpr std::size_t MostSearches = 16;

std::string describeImbalance(const Function& function, Value value) {
  if (value.is(Kind::Entry) && value.comesFrom(StackPointer) && value.offset != 0) {
    const std::int64_t distance = value.signedOffset();
    const unsigned scale = valuesOf(function).conventions.stackScale;
    return concat("s32 is ", std::abs(distance),
                  scale > 1 ? concat(" (", counted(std::abs(distance) / scale, "byte"), " per lane)") : "",
                  distance > 0 ? " above" : " below", " its value on entry");
  }
  if (value.is(Kind::Derived) && value.isStackAddress() && value.has(Value::Merged))
    return "on some path s32 is not back at its value on entry";
  if (value.is(Kind::Aligned))
    return "s32 is still realigned, and not back at its value on entry";
  if (value.is(Kind::Constant))
    return concat("s32 holds the constant ", value.signedOffset(), ", not its value on entry");
  return {};
}

} // namespace

void checkStackPointerSet(const Checker& checker) {
  const Function& function = checker.function;
  if (const EntryRegister* preloaded = entryStateOf(function).holding(StackPointer);
      !function.isEntryPoint() || (preloaded && preloaded->input == Input::UserData))
    return;
  std::size_t searches = 0;
  for (const CallOrReturn& call : valuesOf(function).callsAndReturns) {
    if (call.ending != Block::Ending::Call)
      continue;
    const bool isNeverSet = call.stackPointer.isEntryOf(StackPointer);
    const bool mayDiffer =
        call.stackPointer.is(Kind::Derived) && graphOf(function).isComplete && searches++ < MostSearches;
    if (!isNeverSet && !(mayDiffer && writesReaching(function, call.instruction, StackPointer).fromEntry))
      continue;
    for (const auto& [id, symbol] : call.callees) {
      if (id == NoFunction || !scratchNeedsOf(function.analysis->functions[id]).stackPointer)
        continue;
      const Function& callee = function.analysis->functions[id];
      const std::uint64_t frame = stackOf(function).frameSize.value_or(0);
      Diagnostic& found = checker.warn(
          checker.siteOf(call.instruction),
          concat(callee.name, " uses the stack pointer, and ", isNeverSet ? "" : "on some path ",
                 "nothing has set s32; set it to ", frame * valuesOf(function).conventions.stackScale,
                 ", the end of ", function.name, "'s frame, before the call"));
      found.dependsOnGpu = false;
      return checker.relate(found, callee.site, "the callee");
    }
  }
}

void checkStackPointerBalance(const Checker& checker) {
  const Function& function = checker.function;
  if (function.kind != FunctionKind::Function)
    return;
  std::size_t explained = 0;
  for (const CallOrReturn& call : valuesOf(function).callsAndReturns) {
    if (call.ending == Block::Ending::Call || !call.isConventional)
      continue;
    // An indirect jump may be a chain call, after which the stack starts afresh.
    if (call.ending == Block::Ending::Jump && call.callees.empty())
      continue;
    const std::string imbalance = describeImbalance(function, call.stackPointer);
    if (imbalance.empty())
      continue;
    Diagnostic& found =
        checker.warn(checker.siteOf(call.instruction),
                     concat(imbalance, " when ", function.name,
                            call.ending == Block::Ending::Return ? " returns" : " makes its tail call",
                            "; restore it first"));
    found.dependsOnGpu = false;
    if (explained++ < MostSearches)
      for (const InstructionId write : writesReaching(function, call.instruction, StackPointer).writes)
        checker.relate(found, checker.siteOf(write), "s32 was last written here");
  }
}

} // namespace wavelens
