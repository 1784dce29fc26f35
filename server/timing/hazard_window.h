// The instructions that may still be the first of a hazard at one point of the code, and the time since each.
#pragma once

#include "timing/hazard_rules.h"

namespace wavelens::timing {

struct Window {
  std::vector<Recent> recents;
  /// The SGPR pairs of which the VALU may keep a copy, as in Footprint::scalar.
  std::uint64_t heldPairs = 0;
  /// A bound on work and memory, which only hazards that no distance ends and very many paths reach.
  std::size_t capacity = 0;
  /// Something found no room, so a hazard may be missed.
  bool hasOverflowed = false;

  /// Paths stay apart unless one is worse in every way, so that no hazard is pieced together from two.
  bool join(const Window& other);
  /// Makes room by dropping the oldest.
  void add(const Recent& recent);
};

/// Moves a window along the code. Where the hardware is known to hold a wave back, that time counts as wait
/// states, as it does for those who tune kernels.
class Clock {
public:
  Clock(const FunctionBody& body, const HazardRules& rules) : body_(body), rules_(rules), times_(body.gpu) {}

  /// What an instruction adds to the distance between those around it, once it issues.
  unsigned waitStatesOf(const Classified& instruction) const;
  /// The fewest wait states between an MFMA and the issue of a later instruction.
  unsigned heldBackBy(const Recent& mfma, const Classified& later) const;
  /// How many wait states pass before an instruction can issue.
  unsigned stallOf(const Window& window, InstructionId id, const Classified& instruction,
                   InstructionId except = NoInstruction) const;

  void enter(Window& window, const Block& block) const;
  /// Takes the window past an instruction, which ends the hazards in `resolved`.
  void advance(Window& window, InstructionId id, const Classified& instruction, RuleSet resolved) const;
  void leave(Window& window, const Block& block) const;

private:
  bool readsResultOf(InstructionId id, const Recent& writer) const;

  const FunctionBody& body_;
  const HazardRules& rules_;
  const IssueTimes times_;
};

} // namespace wavelens::timing
