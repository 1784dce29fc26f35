// Finds VGPRs that are used after MSG_DEALLOC_VGPRS has given them to another wave.
#include "checks/checks.h"

#include "flow/solver.h"
#include "text/strings.h"
#include "timing/wave_states.h"

namespace wavelens {
namespace {

using namespace timing;
using Verdict = flow::PathFinder::Verdict;

struct Released {
  InstructionId message = NoInstruction;

  bool join(Released other) {
    const bool grows = other.message < message;
    message = std::min(message, other.message);
    return grows;
  }
};

RegRange vgprsOf(const FunctionBody& body, InstructionId id) {
  RegRange found;
  body.forEachAccess(id, [&](const Access& access) {
    if (found.empty() && isVgpr(access.registers.first))
      found = access.registers;
  });
  return found;
}

} // namespace

void checkUseAfterDealloc(const Checker& checker) {
  const Function& function = checker.function;
  if (!function.gpu->isAtLeast(Generation::Gfx11))
    return;
  const FunctionBody body(function);
  bool goesOn = false;
  for (InstructionId id = function.first; id + 1 < function.end; ++id)
    goesOn |= deallocates(body, body[id]) && body[id + 1].info().control != Control::End;
  if (!goesOn)
    return;
  flow::PathFinder paths = body.pathFinder();
  const auto judge = [&](InstructionId id, unsigned&) {
    return deallocates(body, body[id]) ? Verdict::Origin : Verdict::Continue;
  };
  std::set<InstructionId> reported;
  flow::solve<Released>(body.graph, [&](BlockIndex block, Released& state) {
    for (InstructionId id = body.graph.blocks[block].first; id < body.graph.blocks[block].end; ++id) {
      if (deallocates(body, body[id]))
        state.message = id;
      if (state.message == NoInstruction || vgprsOf(body, id).empty())
        continue;
      const std::optional<InstructionId> message =
          paths.findOrigin({block, id, std::exchange(state, {}).message, 1}, judge);
      if (!message || !reported.insert(*message).second)
        continue;
      Diagnostic& diagnostic =
          checker.warn(body[id].site,
                       concat(nameOf(vgprsOf(body, id)), " is used after ", checker.mention(*message),
                              " has given up the wave's VGPRs; send MSG_DEALLOC_VGPRS just before s_endpgm"));
      checker.relate(diagnostic, body[*message].site, "the VGPRs are given up here");
    }
  });
  if (!paths.undecided().empty())
    checker.giveUp(*paths.undecided().begin(),
                   "the VGPRs may have been given up, but it is not known whether the branches allow that");
}

} // namespace wavelens
