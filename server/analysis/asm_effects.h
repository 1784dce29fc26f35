// What the text of each `asm` statement does to the registers that it finds. Registers here are those of the
// code with stand-ins; see program/inline_assembly.h.
#pragma once

#include "analysis/analysis.h"
#include "program/inline_assembly.h"

namespace wavelens {

/// Null if none of the function's statements has an instruction.
const AsmStatements* asmStatementsOf(const Function& function);
/// Null for an instruction that is not inline assembly.
const AsmStatement* asmStatementAt(const Function& function, InstructionId id);

/// Whether inline assembly writes a register that its statement does not list. Then that is the fault, and
/// `asm-clobber` reports it.
bool isUndeclaredWrite(const Function& function, InstructionId id, Reg reg);

struct AsmEffects {
  /// A read of registers that the statement has written on no path.
  struct Read {
    InstructionId at = NoInstruction;
    RegRange registers;
  };
  /// On some path an output is written, and then an input is read.
  struct EarlyWrite {
    const AsmOperand* output = nullptr;
    InstructionId written = NoInstruction;
    const AsmOperand* input = nullptr;
    InstructionId read = NoInstruction;
  };
  /// A register that some path leaves with another value than it had.
  struct Change {
    /// The first write.
    InstructionId at = NoInstruction;
    /// It was changed, and in the end set to all ones.
    bool isRefilled = false;
    /// The register whose value on entry it holds, if any.
    std::optional<Reg> copyOf;
  };

  /// In the order of the code. A read that only saves a register is left out.
  std::vector<Read> reads;
  std::vector<EarlyWrite> earlyWrites;
  std::map<Reg, Change> changes;
  /// Anywhere in the text.
  RegSet written;
};

/// For each of AsmStatements::withCode. The function has some.
const std::vector<AsmEffects>& asmEffectsOf(const Function& function);

} // namespace wavelens
