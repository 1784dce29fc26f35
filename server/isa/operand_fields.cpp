#include "isa/operand_fields.h"

#include "isa/opcodes.h"
#include "target/gpu.h"
#include "target/llvm_private.h"
#include "text/strings.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/MC/MCInstrInfo.h>

namespace wavelens {
namespace {

const llvm::MCInstrDesc& descriptionOf(const OpcodeInfo& info) {
  return llvmInstructions().get(static_cast<unsigned>(info.opcode));
}

/// The last float type in a mnemonic is that of its sources: v_cvt_f32_f16.
unsigned lastFloatBitsIn(std::string_view mnemonic) {
  const std::size_t at = mnemonic.rfind('f');
  const std::string_view digits = at == std::string_view::npos ? "" : mnemonic.substr(at + 1, 2);
  return digits == "16" ? 16 : digits == "32" ? 32 : digits == "64" ? 64 : 0;
}

} // namespace

bool isNumberField(const OpcodeInfo& info, unsigned operand) {
  const llvm::ArrayRef<llvm::MCOperandInfo> operands = descriptionOf(info).operands();
  // The cache policy is a set of flags, of which some are part of the opcode.
  return operand < operands.size() && operands[operand].RegClass < 0 &&
         operands[operand].OperandType < llvm::MCOI::OPERAND_FIRST_TARGET &&
         static_cast<int>(operand) != info.operandOf(Role::Cpol) && info.control == Control::Next;
}

unsigned floatBitsOf(const OpcodeInfo& info, unsigned operand) {
  const llvm::MCInstrDesc& description = descriptionOf(info);
  if (operand >= description.getNumOperands() || !(llvm::AMDGPU::isSISrcFPOperand(description, operand) ||
                                                   llvm::AMDGPU::isKImmOperand(description, operand)))
    return 0;
  if (!info.is(Operation::Dual))
    return lastFloatBitsIn(info.mnemonic);
  // "V_DUAL_ADD_F32_e32_X_MOV_B32_e32_gfx11".
  const std::string name = lowerCase(info.name.substr(0, info.name.rfind("_gfx")));
  const std::size_t between = name.find("_x_");
  const bool isFirst = static_cast<int>(operand) < info.operandOf(Role::Src0Y);
  return lastFloatBitsIn(isFirst ? name.substr(0, between) : name.substr(between + 1));
}

bool extendsSign(const OpcodeInfo& info) { return info.is(Trait::Sopk) && info.mnemonic.ends_with("_i32"); }

bool extendsWithZeros(const OpcodeInfo& info, unsigned operand) {
  using enum Operation;
  const Semantics& semantics = info.semantics;
  const auto index = static_cast<int>(operand);
  if (!info.isSource(index) || !semantics.isWide() ||
      (semantics.type != Type::Bits && semantics.type != Type::Unsigned))
    return false;
  if (info.is(ShiftLeft) || info.is(ShiftRight) || info.is(ExtractField))
    return index == info.operandOf(semantics.isReversed ? Role::Src1 : Role::Src0);
  return llvm::is_contained({Move, Add, Subtract, Multiply, And, Or, Xor, AndNot, OrNot, Nand, Nor, Xnor, Not,
                             Select, ConditionalMove, Compare, SaveExec},
                            semantics.operation);
}

std::optional<unsigned> heededBitsOf(const OpcodeInfo& info, const Gpu& gpu) {
  if (info.is(Operation::Nop) && info.is(Trait::Sopp))
    return gpu.isAtLeast(Generation::Gfx125) ? 7 : gpu.isAtLeast(Generation::Gfx8) ? 4 : 3;
  // From GFX12 the top bit of s_sleep says "for ever".
  if (info.mnemonic == "s_sleep")
    return gpu.isAtLeast(Generation::Gfx8) && !gpu.isAtLeast(Generation::Gfx12) ? std::optional(7U)
                                                                                : std::nullopt;
  constexpr std::pair<std::string_view, unsigned> Widths[]{
      {"s_setprio", 2},       {"s_wait_expcnt", 3},   {"s_waitcnt_expcnt", 3}, {"s_wait_bvhcnt", 3},
      {"s_wait_kmcnt", 5},    {"s_wait_loadcnt", 6},  {"s_wait_storecnt", 6},  {"s_wait_samplecnt", 6},
      {"s_wait_dscnt", 6},    {"s_wait_asynccnt", 6}, {"s_wait_tensorcnt", 6}, {"s_wait_xcnt", 6},
      {"s_waitcnt_vmcnt", 6}, {"s_waitcnt_vscnt", 6}, {"s_waitcnt_lgkmcnt", 6}};
  for (const auto& [mnemonic, bits] : Widths)
    if (info.mnemonic == mnemonic)
      return bits;
  return std::nullopt;
}

} // namespace wavelens
