#include "timing/code.h"

namespace wavelens::timing {
namespace {

enum class Indexing : std::uint8_t { Unchanged, On, Off };

Indexing indexingAfter(Opcode opcode) {
  const std::string& mnemonic = infoOf(opcode).mnemonic;
  if (mnemonic == "s_set_gpr_idx_on")
    return Indexing::On;
  return mnemonic == "s_set_gpr_idx_off" ? Indexing::Off : Indexing::Unchanged;
}

} // namespace

Code::Code(const Analysis& analysis, const Function& function)
    : program(*analysis.program), gpu(*analysis.gpu), function(function) {
  static constinit PerOpcode<Indexing, indexingAfter> indexing;
  if (gpu.major != 8 && gpu.major != 9)
    return;
  for (InstructionId id = function.first; id < function.end; ++id)
    if (indexing[(*this)[id].opcode] == (indexingSwitches_.size() % 2 == 0 ? Indexing::On : Indexing::Off))
      indexingSwitches_.push_back(id);
}

unsigned Code::lastImmediate(const Instruction& instruction) const {
  const std::span<const Operand> operands = program.operandsOf(instruction);
  return operands.empty() ? 0 : program.immediate(operands.back()).value_or(0) & 0xFFFF;
}

bool Code::writes(InstructionId id, RegRange registers) const {
  bool found = false;
  forEachAccess(id, [&](const Access& a) { found |= a.usage.written && collide(a.registers, registers); });
  return found;
}

bool Code::isIndexingOn(InstructionId id) const {
  return (std::ranges::upper_bound(indexingSwitches_, id) - indexingSwitches_.begin()) % 2 == 1;
}

} // namespace wavelens::timing
