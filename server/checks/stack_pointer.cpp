// s32 must be set before a callee uses it, and be back where it was when a function leaves.
#include "checks/checks.h"

#include "analysis/reaching_writes.h"
#include "analysis/values.h"
#include "text/strings.h"

namespace wavelens {
namespace {

using Kind = Value::Kind;

/// Each search for writes walks the whole function.
constexpr std::size_t MostSearches = 16;

void checkUnset(const Checker& checker, const Function& function, const std::vector<Needs>& needs) {
  if (const EntryRegister* preloaded = function.entry.holding(StackPointer);
      preloaded && preloaded->input == Input::UserData)
    return;
  std::size_t searches = 0;
  for (const Departure& departure : function.values->departures) {
    if (departure.ending != Node::Ending::Call)
      continue;
    const bool isNeverSet = departure.stackPointer.isEntryOf(StackPointer);
    const bool mayDiffer =
        departure.stackPointer.is(Kind::Derived) && function.graph.isComplete && searches++ < MostSearches;
    if (!isNeverSet &&
        !(mayDiffer &&
          writesReaching(checker.program, function, departure.instruction, StackPointer).fromEntry))
      continue;
    for (const auto& [id, symbol] : departure.callees) {
      if (id == NoFunction || !needs[id].stackPointer)
        continue;
      const Function& callee = checker.analysis.functions[id];
      const std::uint64_t frame = function.stack.frameSize.value_or(0);
      Diagnostic& found = checker.warn(
          checker.siteOf(departure.instruction), "stack-pointer-unset",
          concat(callee.name, " uses the stack pointer, and ", isNeverSet ? "" : "on some path ",
                 "nothing has set s32; set it to ", frame * function.values->conventions.stackScale,
                 ", the end of ", function.name, "'s frame, before the call"));
      found.dependsOnGpu = false;
      return checker.relate(found, callee.site, "the callee");
    }
  }
}

std::string describeImbalance(const Function& function, Value value) {
  if (value.is(Kind::Entry) && value.comesFrom(StackPointer) && value.offset != 0) {
    const std::int64_t distance = value.signedOffset();
    const unsigned scale = function.values->conventions.stackScale;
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

void checkBalance(const Checker& checker, const Function& function) {
  std::size_t explained = 0;
  for (const Departure& departure : function.values->departures) {
    if (departure.ending == Node::Ending::Call || !departure.isConventional)
      continue;
    // An indirect jump may be a chain call, after which the stack starts afresh.
    if (departure.ending == Node::Ending::Jump && departure.callees.empty())
      continue;
    const std::string imbalance = describeImbalance(function, departure.stackPointer);
    if (imbalance.empty())
      continue;
    Diagnostic& found =
        checker.warn(checker.siteOf(departure.instruction), "stack-pointer-unbalanced",
                     concat(imbalance, " when ", function.name,
                            departure.ending == Node::Ending::Return ? " returns" : " makes its tail call",
                            "; restore it first"));
    found.dependsOnGpu = false;
    if (explained++ < MostSearches)
      for (const InstructionId write :
           writesReaching(checker.program, function, departure.instruction, StackPointer).writes)
        checker.relate(found, checker.siteOf(write), "s32 was last written here");
  }
}

} // namespace

void checkStackPointer(const Checker& checker, const Function& function, const std::vector<Needs>& needs) {
  if (function.isEntryPoint())
    checkUnset(checker, function, needs);
  else if (function.kind == FunctionKind::Function)
    checkBalance(checker, function);
}

} // namespace wavelens
