// What each instruction does to the values of registers.
#pragma once

#include "analysis/value_state.h"
#include "program/program.h"
#include "target/target.h"

namespace wavelens {

/// How one function addresses scratch.
struct Conventions {
  unsigned waveSize = 64;
  /// What s32 counts for each byte of a lane: the wave size with buffer instructions, else 1.
  unsigned stackScale = 1;
  /// Its frame starts at 0 rather than at s32: an entry point or a chain function.
  bool ownsScratch = false;
  bool isEntryPoint = false;
  Abi abi = Abi::Hsa;
  /// Where the GIT pointer may arrive; both places for a shader whose stage is not stated.
  std::vector<Reg> gitPointers;
  /// Where the wave offset arrives, if that is certain. Otherwise any preloaded SGPR may be it.
  std::optional<Reg> waveOffset;
  bool waveOffsetIsAbsent = false;
  /// The function turns on VGPR indexing, after which we cannot tell which VGPRs are written.
  bool indexesVgprs = false;
};

/// A place in a lane's scratch, in bytes.
struct FramePosition {
  enum class Base : std::uint8_t { Start, StackPointer, Realigned };

  Base base = Base::Start;
  /// For `Realigned`, from the stack pointer when the padding is at its largest.
  std::int64_t offset = 0;
  /// For `Realigned`: that padding.
  std::uint32_t padding = 0;

  bool operator==(const FramePosition&) const = default;
};

struct ScratchUse {
  /// Empty for scratch_* instructions.
  RegRange descriptor;
  /// For each word of the descriptor, a bit that is set if it is not the SRSRC's on some path.
  std::uint8_t damagedWords = 0;
  /// Nothing shows that the wave offset went into the address.
  bool lacksWaveOffset = false;
  bool viaStackPointer = false;
  std::optional<FramePosition> position;
  std::uint32_t size = 0;
};

class Transfer {
public:
  Transfer(const Program& program, const Conventions& conventions, ValueStore& store)
      : program_(program), conventions_(conventions), store_(store) {}

  /// For a call, this only sets the return address.
  void apply(InstructionId id, State& state) const;

  /// Word `word` of an operand of `words` words.
  Value read(InstructionId id, Operand operand, const State& state, unsigned word = 0,
             unsigned words = 1) const;
  Value read(InstructionId id, Role role, const State& state) const {
    return read(id, program_.operand(program_.instructions[id], role), state);
  }
  Value addressAfter(InstructionId id) const;
  Value add(Value a, Value b) const;
  /// Whether a conditional branch is taken, if values decide it.
  std::optional<bool> isTaken(InstructionId branch, const State& state) const;

  /// Nothing for an instruction that does not touch scratch.
  std::optional<ScratchUse> scratchUse(InstructionId id, const State& state) const;
  /// The words of the SRSRC that are not in `descriptor` on some path, a bit for each.
  static std::uint8_t damagedWords(RegRange descriptor, const State& state);
  /// `scale` is what the value counts for each byte.
  std::optional<FramePosition> positionOf(Value value, unsigned scale) const;
  /// The offset in bytes that a scalar load adds to its base, if it is known.
  std::optional<std::int64_t> loadOffset(InstructionId id, const State& state) const;
  /// A load of the scratch descriptor from the GIT, by all but the pointer's low half.
  bool looksLikeGitLoad(InstructionId id, const State& state) const;
  bool isGitPointer(Value value) const;
  bool isWaveOffset(Value value) const;

private:
  struct Result {
    Value value;
    Value scc;
  };

  void forgetWrites(const Instruction& instruction, State& state) const;
  void write(Reg reg, Value value, State& state) const;
  Value valueOfReference(InstructionId id, const Reference& reference, unsigned word) const;
  Value addressOf(SymbolId symbol, std::uint32_t offset) const;
  Value select(Value condition, Value ifTrue, Value ifFalse) const;
  Value shiftRight(Value value, Value amount) const;
  Result compute(const Semantics& operation, Value a, Value b, Value scc) const;
  void applyScalar(InstructionId id, State& state) const;
  void applyVector(InstructionId id, State& state) const;
  void applyScalarLoad(InstructionId id, State& state) const;
  void applyScratchAccess(InstructionId id, State& state) const;
  std::optional<ScratchUse> bufferUse(InstructionId id, const State& state) const;

  const Program& program_;
  const Conventions& conventions_;
  ValueStore& store_;
};

} // namespace wavelens
