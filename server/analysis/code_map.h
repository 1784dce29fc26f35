// Facts about all of a program's code that each function's analysis needs, found in one pass.
#pragma once

#include "analysis/analysis.h"

namespace wavelens {

/// Where a branch or an s_call_b64 goes; NoInstruction if that is not in the code.
InstructionId branchTargetOf(const Program& program, InstructionId branch);

class CodeMap {
public:
  explicit CodeMap(const Program& program);

  InstructionId targetOf(InstructionId branch) const { return branchTargetOf(program_, branch); }
  /// A label, a branch target, or what follows a jump.
  bool startsBlock(InstructionId id) const { return startsBlock_[id]; }
  bool isLabelled(InstructionId id) const { return isLabelled_[id]; }
  bool isBranchTarget(InstructionId id) const { return isBranchTarget_[id]; }
  /// Some call of the program leaves its return address here.
  bool isLinkRegister(Reg reg) const { return linkRegisters_.has(reg); }
  bool hasScratchInstructions() const { return hasScratchInstructions_; }

private:
  const Program& program_;
  std::vector<bool> startsBlock_;
  std::vector<bool> isLabelled_;
  std::vector<bool> isBranchTarget_;
  RegSet linkRegisters_;
  bool hasScratchInstructions_ = false;
};

const CodeMap& codeMapOf(const Analysis& analysis);

} // namespace wavelens
