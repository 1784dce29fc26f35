// Notes what is lost between an operand's text and its encoding: the bits that do not fit its field, that it
// was an integer, and the symbol that it was written as.
#pragma once

#include "backend/assembly/recorder.h"

namespace llvm {
class MCCodeEmitter;
class MCContext;
class MCSubtargetInfo;
} // namespace llvm

namespace wavelens {

class OperandNoter {
public:
  OperandNoter(Program& program, Recorder& recorder, llvm::MCContext& context,
               const llvm::MCCodeEmitter& emitter)
      : program_(program), recorder_(recorder), context_(context), emitter_(emitter) {}

  /// For the instruction that was recorded last. `text` starts with its statement, as macros left it.
  void note(const llvm::MCInst& instruction, std::string_view text, const llvm::MCSubtargetInfo& gpu);

private:
  /// An operand that is written as a number, or as a symbol with perhaps a number added.
  struct Written {
    std::int64_t value = 0;
    std::string_view symbol;
    bool isHex = false;
  };
  /// What is the same for one operand of all instructions with one opcode.
  struct Field {
    /// The bits that reach the encoding; 0 unless it is a field for a number.
    std::uint8_t bits = 0;
    std::uint8_t floatBits = 0;
    bool isSigned = false;
    bool isZeroExtended = false;
    /// A register or a label could have stood in its place.
    bool takesNames = false;
  };

  const Field& fieldOf(const llvm::MCInst& instruction, unsigned operand, const llvm::MCSubtargetInfo& gpu);
  unsigned encodedBits(llvm::MCInst instruction, unsigned operand, const llvm::MCSubtargetInfo& gpu) const;
  std::optional<Written> read(std::string_view operand) const;
  /// The operand of the statement whose low `bits` are those of `value`.
  std::optional<Written> find(std::string_view statement, std::int64_t value, unsigned bits) const;
  void noteRegisterNumbers(std::string_view statement);

  Program& program_;
  Recorder& recorder_;
  llvm::MCContext& context_;
  const llvm::MCCodeEmitter& emitter_;
  /// By opcode and operand.
  llvm::DenseMap<std::uint32_t, Field> fields_;
};

} // namespace wavelens
