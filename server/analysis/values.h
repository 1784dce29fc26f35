// The one value analysis. It finds a function's flow graph and what each register holds along it; stack
// sizes, call targets, clobbers and hovers all read its results.
#pragma once

#include "analysis/entry_state.h"
#include "analysis/transfer.h"
#include "flow/structure.h"

namespace wavelens {

struct ScratchAccess {
  InstructionId instruction = NoInstruction;
  ScratchUse use;
  /// FLAT_SCRATCH has not been written on any path.
  bool flatScratchIsUnset = false;
};

/// The state at a call, a tail or chain call, or a return.
struct CallOrReturn {
  InstructionId instruction = NoInstruction;
  Block::Ending ending = Block::Ending::Call;
  Value stackPointer;
  std::optional<FramePosition> stackPosition;
  /// Of the registers in which a callee, or after a return the caller, expects the SRSRC.
  RegRange descriptor;
  std::uint8_t damagedWords = 0;
  bool lacksWaveOffset = false;
  bool flatScratchIsUnset = false;
  /// For a call: the functions that it may reach, by name where they are not in the file. None if indirect.
  std::vector<std::pair<FunctionId, SymbolId>> callees;
  /// For a return: it goes through s[30:31], so the function follows the calling convention.
  bool isConventional = true;
};

/// A write over a value that scratch depends on.
struct Loss {
  enum class Of : std::uint8_t { GitPointer, WaveOffset, Srsrc };

  InstructionId instruction = NoInstruction;
  Reg reg = Reg::Sgpr0;
  Of what = Of::Srsrc;

  auto operator<=>(const Loss&) const = default;
};

/// A read where the GIT pointer or the wave offset belongs, and what it found there.
struct InputUse {
  InstructionId instruction = NoInstruction;
  Reg reg = Reg::Sgpr0;
  Value value;
};

/// A load through the kernarg pointer or the dispatch pointer, at a known offset.
struct InputLoad {
  InstructionId instruction = NoInstruction;
  Input pointer = Input::KernargPointer;
  std::int64_t offset = 0;
  std::uint32_t size = 0;
};

/// A buffer access whose descriptor has a constant size or last word.
struct BufferUse {
  InstructionId instruction = NoInstruction;
  std::array<Value, 4> descriptor;
};

/// Eight bytes of the kernel arguments that are used as one number.
struct WideArgumentUse {
  InstructionId instruction = NoInstruction;
  std::int64_t offset = 0;
  /// They are an address as they are. Otherwise the instruction adds to them.
  bool isAddress = false;
};

struct ValueFacts {
  Conventions conventions;
  ValueStore store;
  FlowGraph graph;
  /// At the start of each block of the graph.
  std::vector<FrozenState> states;

  /// Each of these is in the order of the code. An instruction of a subroutine is there once for each caller.
  std::vector<ScratchAccess> accesses;
  std::vector<CallOrReturn> callsAndReturns;
  std::vector<InputLoad> inputLoads;
  std::vector<BufferUse> bufferUses;
  std::vector<WideArgumentUse> wideArgumentUses;
  std::vector<Loss> losses;
  std::vector<InputUse> gitLoads;
  /// What is added to the scratch base, or passed as `soffset` while the base lacks the wave offset.
  std::vector<InputUse> waveOffsetUses;
  /// Buffer accesses whose `soffset` is the wave offset or a stack address, and whose descriptor is no SRSRC.
  std::vector<InstructionId> strayAccesses;
  /// The input was read in a way that we do not follow, so it may come back as an unknown value.
  bool gitPointerEscapes = false;
  bool waveOffsetEscapes = false;

  /// The furthest that s32 is moved, in a function for which it is the stack pointer.
  std::optional<FramePosition> highestStackPointer;
  InstructionId highestStackPointerAt = NoInstruction;
  /// Where the prologue puts it. What lies above that is allocated as the function runs.
  std::optional<FramePosition> firstStackPointer;
  bool stackPointerRises = false;
  /// The write that moves s32 by an amount that is not fixed.
  InstructionId dynamicAllocation = NoInstruction;
  /// Some instruction uses the value that s32 had on entry.
  bool readsStackPointer = false;
};

const ValueFacts& valuesOf(const Function& function);
inline const FlowGraph& graphOf(const Function& function) { return valuesOf(function).graph; }
/// For each block, a number that is the same after an edit that leaves the block's label, and the branches
/// between that label and the block, where they were.
std::vector<std::uint64_t> blockIdsOf(const Function& function);
/// What an input load reads: "out (float*)", "n, stride", "grid_size_x". Empty if the file does not say.
std::string describeInputLoad(const Function& function, const InputLoad& load);

/// What registers hold just before or just after an instruction, over all paths; none if it cannot be
/// reached.
std::vector<Value> valuesAt(const Function& function, InstructionId id, RegRange registers, bool after);

} // namespace wavelens
