#include "timing/code.h"

namespace wavelens::timing {
namespace {

enum class ModeSwitch : std::uint8_t { None, On, Off, ByOperand };

ModeSwitch modeSwitchOf(Opcode opcode) {
  const std::string& mnemonic = infoOf(opcode).mnemonic;
  if (mnemonic == "s_set_gpr_idx_on")
    return ModeSwitch::On;
  if (mnemonic == "s_set_gpr_idx_off")
    return ModeSwitch::Off;
  return mnemonic == "s_set_vgpr_msb" ? ModeSwitch::ByOperand : ModeSwitch::None;
}

} // namespace

Code::Code(const Analysis& analysis, const Function& function)
    : program(*analysis.program), gpu(*analysis.gpu), function(function) {
  static constinit PerOpcode<ModeSwitch, modeSwitchOf> switches;
  constexpr unsigned HighBitFields = 0xFF;
  for (InstructionId id = function.first; id < function.end; ++id) {
    const ModeSwitch change = switches[(*this)[id].opcode];
    if (change == ModeSwitch::None)
      continue;
    const bool on = change == ModeSwitch::ByOperand ? (lastImmediate((*this)[id]) & HighBitFields) != 0
                                                    : change == ModeSwitch::On;
    if (on != (modeSwitches_.size() % 2 == 1))
      modeSwitches_.push_back(id);
  }
}

unsigned Code::lastImmediate(const Instruction& instruction) const {
  const std::span<const Operand> operands = program.operandsOf(instruction);
  return operands.empty() ? 0 : program.immediate(operands.back()).value_or(0) & 0xFFFF;
}

bool Code::writes(InstructionId id, RegRange registers) const {
  bool found = false;
  forEachAccess(id, [&](const Access& a) { found |= a.usage.written && a.registers.overlaps(registers); });
  return found;
}

bool Code::isVgprModeOn(InstructionId id) const {
  return (std::ranges::upper_bound(modeSwitches_, id) - modeSwitches_.begin()) % 2 == 1;
}

} // namespace wavelens::timing
