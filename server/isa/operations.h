// What an opcode computes. Generations spell one operation in several ways; here each has one name.
#pragma once

#include "isa/registers.h"

namespace wavelens {

enum class Operation : std::uint8_t {
  /// Nothing that an analysis follows, as most floating-point arithmetic.
  Other,

  // Arithmetic on integers and bits, scalar or vector.
  Move,
  Add,
  AddWithCarry,
  Subtract,
  SubtractWithBorrow,
  Multiply,
  MultiplyHigh,
  Min,
  Max,
  Median,
  Abs,
  ShiftLeft,
  ShiftRight,
  And,
  Or,
  Xor,
  AndNot,
  OrNot,
  /// The first source is the inverted one.
  NotAnd,
  NotOr,
  Nand,
  Nor,
  Xnor,
  Not,
  TruthTable,
  Reverse,
  SignExtend,
  ClearBit,
  SetBit,
  ExtractField,
  InsertField,
  FieldMask,
  CountBits,
  /// v_mbcnt: the bits that belong to lower lanes, in the low or the high half of a mask.
  CountLowLanes,
  CountHighLanes,
  FindLowestBit,
  CountLeadingZeros,
  PermuteBytes,
  AlignBits,
  AlignBytes,
  PackHalves,
  Select,
  ConditionalMove,
  /// Also of floats.
  Compare,
  TestBit,
  /// `first` on two sources, and then `second` on that and a third: v_lshl_add_u32, v_mad_u32_u24.
  Chain,
  /// Narrow floats, each converted from a source of its own.
  PackFloats,

  // Moves between lanes and registers.
  ReadLane,
  ReadFirstLane,
  WriteLane,
  /// v_permlane and its kin; see Permutation.
  Permute,
  /// ds_swizzle_b32, ds_bpermute_b32 and ds_permute_b32, which touch no memory.
  Swizzle,
  PullFromLane,
  PushToLane,
  Swap,
  PackedMove,
  RelativeMove,
  /// Two operations at once; see OpcodeInfo::halves.
  Dual,

  // The state of the wave.
  SaveExec,
  /// Like `SaveExec`, but its result is the new EXEC.
  WriteExec,
  GetPc,
  AddPc,
  GetHardwareRegister,
  SetHardwareRegister,
  SetVskip,
  SetDenormMode,
  IndexingOn,
  IndexingOff,
  /// Jumps whose target no operand gives.
  ReturnFromTrap,
  Fork,
  TraceData,
  Nop,
  Clause,
  CodeEnd,
  /// s_barrier, which signals and waits; and the parts of a split or named barrier.
  Barrier,
  SignalBarrier,
  AwaitBarrier,
  InitBarrier,
  JoinBarrier,
  LeaveBarrier,

  // Floating point that has hazards of its own.
  DivFmas,
  FusedMultiplyAdd,
};

/// One bit for each outcome under which a comparison holds.
enum class Comparison : std::uint8_t {
  Never,
  Less,
  Equal,
  LessOrEqual,
  Greater,
  NotEqual,
  GreaterOrEqual,
  Always
};

enum class Type : std::uint8_t { Bits, Unsigned, Signed, Float };

/// What an instruction that writes SCC leaves there.
enum class SccEffect : std::uint8_t { Other, IsNonZero, Carry, Comparison };

/// What decides whether a VALU result goes to another part of its register than the low one.
enum class ResultSelect : std::uint8_t { OpSel, Never, Always, OpSelOrThirdSource };

enum class Permutation : std::uint8_t {
  Other,
  WithinRows,
  AcrossRows,
  SwapHalves,
  SwapRowsOfTwo,
  SwapHalvesOfTwo
};

struct Semantics {
  Operation operation = Operation::Other;
  /// Of the sources.
  Type type = Type::Bits;
  /// The width of the result, or of what is compared; and that of the sources.
  std::uint8_t bits = 32;
  std::uint8_t sourceBits = 32;
  /// For `Compare`; for `TestBit`, how the bit compares with 0.
  Comparison comparison = Comparison::Never;
  /// For `Chain`; `first` is also how `SaveExec` and `WriteExec` make the new EXEC of their source and the
  /// old one.
  Operation first = Operation::Other;
  Operation second = Operation::Other;
  /// The 2 of s_lshl2_add_u32. For `PackHalves`, a bit for each source whose high half is taken.
  std::uint8_t variant = 0;
  Permutation permutation = Permutation::Other;
  bool isScalar = false;
  SccEffect scc = SccEffect::Other;
  ResultSelect resultSelect = ResultSelect::OpSel;
  /// Its first two sources change places, as in v_lshlrev_b32.
  bool isReversed = false;
  /// Each source holds two elements, which its modifiers pick.
  bool isPacked = false;
  /// It moves to or from an AGPR: v_accvgpr_write_b32 and v_accvgpr_read_b32.
  bool writesAgpr = false;
  bool readsAgpr = false;

  bool isWide() const { return bits == 64; }
  bool isIntegerCompare() const { return operation == Operation::Compare && type != Type::Float; }
};

/// The register that a conditional branch tests.
struct BranchCondition {
  Reg tested = Reg::Scc;
  bool isTakenIfZero = false;
};

Semantics describeSemantics(std::string_view mnemonic);
std::optional<BranchCondition> describeBranch(std::string_view mnemonic);

} // namespace wavelens
