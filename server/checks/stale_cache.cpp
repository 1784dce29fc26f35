// Finds where workgroups talk through global memory, and a cache may keep the message from them.
#include "checks/checks.h"

#include "text/strings.h"
#include "timing/polling.h"
#include "timing/wait_rules.h"
#include "workgroup/launch.h"
#include "workgroup/races.h"

namespace wavelens {
namespace {

using namespace timing;

bool isOneWave(const Function& function) {
  if (!function.isEntryPoint())
    return false;
  const workgroup::Launch launch = workgroup::launchesOf(function, false).front();
  return !launch.isGuess && launch.workItems() <= function.waveSize;
}

/// Whether the load is written as the memory model has it for a flag of the workgroup.
bool seesWorkgroup(const FunctionBody& body, const Poll& poll) {
  if (!body[poll.load].info().memory.isVector)
    return false;
  return poll.coherence == Coherence::Workgroup ||
         (body.gpu.cdna < Cdna::Cdna3 && !workgroup::spansComputeUnits(body.function));
}

void reportPoll(const Checker& checker, const FunctionBody& body, const Poll& poll) {
  const Instruction& load = body[poll.load];
  const bool mayBeMeant = seesWorkgroup(body, poll) && !isOneWave(body.function) &&
                          !(poll.acquiresForDevice && poll.coherence == Coherence::ComputeUnit);
  // Its bits say that it waits for its own workgroup, or the IR does.
  if (mayBeMeant && (poll.coherence == Coherence::Workgroup || body.program.compilation))
    return;
  const char* modifiers = deviceCoherentModifiers(body.gpu, load.info());
  Diagnostic& diagnostic = checker.warn(
      load.site,
      concat("only a new value from this ", load.info().mnemonic, " can end the loop, but it may hit in ",
             load.info().memory.isVector ? "a cache" : "the scalar cache", " for ever",
             mayBeMeant ? ", unless the writer is in the same workgroup" : "", "; ",
             modifiers ? concat("load with ", modifiers, ", or invalidate") : "invalidate",
             " the cache on each trip"));
  if (mayBeMeant)
    diagnostic.severity = Severity::Information;
  checker.relate(diagnostic, body[poll.exit].site, "the loop ends here");
  const Program& program = body.program;
  if (modifiers && policyOf(program, load) == 0 && !program.compilation && !program.isListing &&
      !program.isData(load)) {
    const Location place = program.spelling(load.site);
    diagnostic.fixes.push_back({concat("Add ", modifiers),
                                {{{place.file, {place.range.end, place.range.end}}, concat(' ', modifiers)}},
                                true});
  }
}

/// From gfx942 each die has an L2 of its own. Memory that is mapped uncached needs no write-back, and the
/// text does not show how it is mapped.
void checkWriteBacks(const Checker& checker, const WaitRules& rules) {
  const FunctionBody& body = rules.body;
  for (InstructionId id = body.function.first; id < body.function.end; ++id) {
    const InstructionId wait =
        rules.stateAt(id).has(WaveState::Dirty) ? rules.releasingWaitBefore(id) : NoInstruction;
    if (wait == NoInstruction || !rules.stateAt(wait).has(WaveState::bitOf(Counter::Load)))
      continue;
    Diagnostic& diagnostic =
        checker.warn(body[id].site, concat("if this ", body[id].info().mnemonic,
                                           " raises a flag for the stores that ", checker.mention(wait),
                                           " waits for, those may still lie in this die's L2; unless their "
                                           "memory is uncached, put buffer_wbl2 sc1 before that wait"));
    diagnostic.severity = Severity::Information;
    checker.relate(diagnostic, body[wait].site, "the stores are complete here, but not written back");
    return;
  }
}

} // namespace

void checkStaleCaches(const Checker& checker) {
  const FunctionBody body(checker.function);
  for (const Poll& poll : findCachedPolls(body))
    reportPoll(checker, body, poll);
  if (body.gpu.cdna >= Cdna::Cdna3 && !checker.program.compilation)
    checkWriteBacks(checker, WaitRules::of(checker.function));
}

} // namespace wavelens
