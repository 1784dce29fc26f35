// Finds the pairs of instructions that are closer than a row of the hazard table allows.
#pragma once

#include "timing/hazard_rules.h"

namespace wavelens::timing {

struct Violation {
  const HazardRule* rule = nullptr;
  InstructionId first = NoInstruction;
  /// Empty if the rule is about no register.
  RegRange registers;
  bool firstWrites = false;
  bool secondWrites = false;
  /// In the unit of the rule's distance.
  unsigned needed = 0;
  unsigned found = 0;
  /// How much of the remedy it takes, also for the instructions after the second that the same remedy serves.
  unsigned padding = 1;
};

struct Hazard {
  InstructionId second = NoInstruction;
  /// The worst for each remedy.
  std::vector<Violation> violations;
};

struct HazardFindings {
  /// In the order of the code. Either instruction may be in a function that this one calls.
  std::vector<Hazard> hazards;
  /// The first place where more instructions could start a hazard than we can follow.
  InstructionId crowdedAt = NoInstruction;
  /// The first that may be a hazard, but whose paths were too many to search.
  InstructionId undecidedAt = NoInstruction;
};

HazardFindings findHazards(const FunctionBody& body);

/// The 64-bit shifts that take their amount from the last VGPR that the wave is given, on gfx90a.
std::vector<InstructionId> findMisreadShifts(const FunctionBody& body);

} // namespace wavelens::timing
