// LLVM's names for operands. The AMDGPU library has these functions, and does not install the header that
// declares them.
#pragma once

#include <cstdint>
#include <utility>

namespace llvm {
class MCInstrDesc;
} // namespace llvm

namespace llvm::AMDGPU {

enum class OpName : std::uint8_t;

OpName getOperandIdxName(std::uint16_t opcode, std::int16_t index);
std::int16_t getNamedOperandIdx(std::uint16_t opcode, OpName name);
/// For each of the four fields of s_set_vgpr_msb, the operand that it applies to; twice for a dual
/// instruction.
std::pair<const OpName*, const OpName*> getVGPRLoweringOperandTables(const MCInstrDesc& description);

} // namespace llvm::AMDGPU
