// The `asm` statements of IR and MIR: what each declares, and which instructions it became.
//
// In the generated code an operand cannot be told from a register that the text names, or from another
// operand that got the same register. So each statement is assembled a second time, with a register for each
// operand that nothing else in the statement uses. We call that its stand-in. Constraints are judged on that
// code, and so hold for every allocation.
#pragma once

#include "program/program.h"

#include <map>

namespace wavelens {

struct AsmOperand {
  enum class Kind : std::uint8_t { Input, Output, Clobber };

  Kind kind = Kind::Input;
  /// The 1 of `$1`.
  unsigned number = 0;
  RegRange allocated;
  /// An input that is tied to an output has the output's.
  RegRange standIn;
  /// The constraint names a register, as `{v5}` does, and is its own stand-in.
  bool isFixed = false;
  bool isEarlyClobber = false;
  /// An input and an output that are one register, as `+v` gives in C.
  bool isTied = false;
  /// An input, or the input that is tied to an output, is `undef` or `poison`.
  bool isUndefined = false;
  /// An output that nothing reads.
  bool isUnused = false;
};

/// One use of a statement. Inlining makes several with one place.
struct AsmStatement {
  Range place;
  /// What it became in Compilation::assembly.
  Range printed;
  /// Those in registers.
  std::vector<AsmOperand> operands;
  /// It is `sideeffect` or clobbers memory, so it keeps its place among memory accesses.
  bool isOrdered = false;

  InstructionId first = 0;
  InstructionId end = 0;
  /// For each of those, its twin in AsmStatements::withStandIns, or NoInstruction for padding. Empty if
  /// either text did not assemble.
  std::vector<InstructionId> twins;

  bool holds(InstructionId id) const { return first <= id && id < end; }
};

/// Those of one function.
struct AsmStatements {
  /// Those with instructions, in the order of the code.
  std::vector<AsmStatement> withCode;
  /// The registers that the others list. That is how authors claim registers which they manage themselves.
  RegSet claimed;
  std::shared_ptr<const Program> withStandIns;

  /// Null for an instruction of the compiler's.
  const AsmStatement* holding(InstructionId id) const {
    const auto next = std::ranges::upper_bound(withCode, id, {}, &AsmStatement::first);
    return next != withCode.begin() && std::prev(next)->holds(id) ? &*std::prev(next) : nullptr;
  }
};

struct InlineAssembly {
  /// Only functions whose statements have instructions.
  std::map<std::string, AsmStatements, std::less<>> byFunction;
};

} // namespace wavelens
