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
  ShiftLeft,
  ShiftRight,
  And,
  Or,
  Xor,
  AndNot,
  OrNot,
  Not,
  Reverse,
  SignExtend,
  ClearBit,
  SetBit,
  ExtractField,
  Select,
  ConditionalMove,
  /// Also of floats.
  Compare,
  TestBit,
  /// A sum of three, of which one may be shifted or a product.
  ShiftAdd,
  Add3,
  MultiplyAdd,

  // Moves between lanes and registers.
  ReadLane,
  ReadFirstLane,
  WriteLane,
  Permute,
  Swap,
  PackedMove,
  RelativeMove,
  /// Two operations at once; see OpcodeInfo::halves.
  Dual,

  // The state of the wave.
  SaveExec,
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

struct Semantics {
  Operation operation = Operation::Other;
  /// Of the sources.
  Type type = Type::Bits;
  /// The width of the result, or of what is compared; and that of the sources.
  std::uint8_t bits = 32;
  std::uint8_t sourceBits = 32;
  /// For `Compare`; for `TestBit`, how the bit compares with 0.
  Comparison comparison = Comparison::Never;
  /// For `SaveExec`: how its source and EXEC make the new EXEC.
  Operation combination = Operation::Other;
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

struct Outcome {
  std::uint32_t value = 0;
  /// The carry, the borrow or signed overflow; for a comparison, whether it holds.
  bool flag = false;
};

/// An operation of one or two sources on 32 bits. `flag` is the carry, the borrow or the condition that it
/// takes. Nothing for any other operation.
std::optional<Outcome> evaluate(const Semantics& semantics, std::uint32_t a, std::uint32_t b,
                                bool flag = false);

} // namespace wavelens
