// What an opcode computes, for the few operations that the analyses follow. Generations spell the same
// operation in different ways; this is the one place that knows them.
#pragma once

#include "isa/opcodes.h"

namespace wavelens {

enum class Operation : std::uint8_t {
  Other,
  // Scalar, or vector where the opcode is.
  Move,
  Add,
  AddWithCarry,
  Subtract,
  SubtractWithBorrow,
  Multiply,
  ShiftLeft,
  ShiftRight,
  ShiftRightSigned,
  And,
  Or,
  Xor,
  AndNot,
  OrNot,
  Not,
  Reverse,
  SignExtend16,
  ClearBit,
  SetBit,
  Select,
  ConditionalMove,
  Compare,
  /// s_and_saveexec_b64 and its kin.
  SaveExec,
  GetPc,
  GetHardwareRegister,
  SetHardwareRegister,
  ScalarLoad,
  // Vector only.
  DualMove,
  ReadLane,
  ReadFirstLane,
  WriteLane,
  /// Other arithmetic that stack addresses go through.
  AddressArithmetic,
  BufferAccess,
  ScratchAccess,
};

enum class Comparison : std::uint8_t { Equal, NotEqual, Greater, GreaterOrEqual, Less, LessOrEqual };

struct OperationInfo {
  Operation operation = Operation::Other;
  /// For `Compare`.
  Comparison comparison = Comparison::Equal;
  bool isSigned = false;
  /// It works on 64 bits.
  bool isWide = false;
  /// For a memory access: its bytes, or 0 where the data operand's width gives them.
  std::uint8_t bytes = 0;
};

OperationInfo describeOperation(Opcode opcode);

inline const OperationInfo& operationOf(Opcode opcode) {
  static constinit PerOpcode<OperationInfo, describeOperation> table;
  return table[opcode];
}

} // namespace wavelens
