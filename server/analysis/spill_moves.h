// The searches behind spillsOf(). Each gives its moves in no order, and without their loops.
#pragma once

#include "analysis/spills.h"

namespace wavelens {

struct ScratchSpills {
  std::vector<SpillMove> moves;
  bool isEstimate = false;
};

/// With the registers that are saved for the caller.
ScratchSpills findScratchSpills(const Function& function);
/// Those to lanes and to AGPRs, also with saved registers. A VGPR that holds SGPRs may itself be spilled, by
/// one of `toScratch`.
std::vector<SpillMove> findRegisterSpills(const Function& function, const std::vector<SpillMove>& toScratch);

/// What a plain move between registers copies to each word of its destination; else nothing.
struct RegisterCopy {
  RegRange to;
  std::array<Reg, 2> from{};
};
std::optional<RegisterCopy> copyOf(const Program& program, InstructionId id);

} // namespace wavelens
