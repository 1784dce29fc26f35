// The registers that the text of a line names, and the assembled instructions that say which they really are.
#pragma once

#include "features/subject.h"

#include <unordered_map>

namespace wavelens {

struct RegisterOperand {
  /// All of `v[acc+4]`.
  Range range;
  /// In the order in which the assembler met them: a line in a macro or a repetition may name several. Empty
  /// if they are not known.
  std::vector<RegRange> values;
  /// The text does not spell the numbers out.
  bool isSymbolic = false;
  /// Nothing where no instruction tells.
  std::optional<Usage> usage;

  bool overlaps(RegRange registers) const;
};

/// Over the subject's latest analysis, for the lines of one range of the current text.
class AssembledLines {
public:
  AssembledLines(const Subject& subject, Range range);

  /// Those that are written on the line, in the order of the code; none if it was edited since.
  std::vector<InstructionId> instructionsOn(Range line) const;
  std::vector<RegisterOperand> registersOn(const syntax::Line& line) const;
  /// Whether an operand of `line` is written, by the instruction or else by the mnemonic's plainest form.
  bool isWritten(const syntax::Line& line, const RegisterOperand& operand) const;

private:
  void align(std::vector<RegisterOperand>& operands, const std::vector<char>& files,
             const Instruction& instruction) const;
  std::optional<std::int64_t> valueOf(std::string_view symbol, Offset inLatest) const;
  RegRange evaluate(const syntax::Line& line, std::span<const syntax::Token> tokens, bool withSymbols) const;

  const Subject& subject_;
  /// By where they start in the latest analysis's text.
  std::vector<std::pair<Offset, InstructionId>> starts_;
  mutable std::unordered_map<std::string_view, const Symbol*> symbols_;
};

/// For code that is written as numbers: the mnemonic and the operands, with no modifier but an offset.
std::string spellDecoded(const Program& program, const Instruction& instruction, const Gpu& gpu);

const RegisterOperand* operandAt(const std::vector<RegisterOperand>& operands, Offset offset);
/// "v4", or "v4, v8, v12, ..." for many.
std::string describeValues(const RegisterOperand& operand);

} // namespace wavelens
