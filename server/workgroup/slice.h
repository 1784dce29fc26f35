// The part of a function that the run has to look at: what can reach an address, EXEC or a branch, and what
// counts or waits.
#pragma once

#include "flow/structure.h"
#include "timing/counters.h"

#include <llvm/ADT/DenseMap.h>

namespace wavelens::workgroup {

/// What else the slice must hold.
struct Wanted {
  bool globalAddresses = false;
  /// The addresses of global accesses, for their cost and not for their order.
  bool globalPatterns = false;
  bool storedData = false;
  /// The function is a callee, and its caller may need any result.
  bool results = false;
  /// A register at one instruction.
  InstructionId probe = NoInstruction;
  Reg probed = Reg::Vgpr0;
};

class Slice {
public:
  struct Step {
    InstructionId instruction = NoInstruction;
    /// Its results are needed; and for an address in LDS.
    bool computes = false;
    bool feedsLds = false;
    /// It is an access whose address is needed.
    bool isWatched = false;
  };

  struct BlockFacts {
    std::vector<Step> steps;
    /// At its start.
    RegSet needed;
    RegSet neededForLds;
    /// For the head of a loop: the loop's last block.
    BlockIndex loopEnd = 0;
    /// And whether its trips differ only by their addresses in LDS: each runs the same code on the same
    /// lanes, and stores nothing to global memory.
    bool isPlainLoop = true;
  };

  Slice(const Function& function, const Wanted& wanted);

  /// The loop has no barrier, and loads something that is needed.
  bool turnsOnMemory(BlockIndex head) const;

  const timing::FunctionBody body;
  const timing::Counters counters;
  const flow::Loops loops;
  std::vector<BlockFacts> blocks;

private:
  mutable llvm::DenseMap<BlockIndex, bool> turnsOnMemory_;

private:
  bool isPlain(BlockIndex block) const;
};

/// It takes part in a barrier.
bool isBarrier(const OpcodeInfo& info);
/// It reaches memory that other waves may write, other than LDS.
bool isGlobalAccess(const OpcodeInfo& info);
/// It is an access to LDS, and not to GDS.
bool isLdsAccess(const Program& program, const Instruction& instruction);

} // namespace wavelens::workgroup
