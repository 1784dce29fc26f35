// gfx90a misreads the amount of a 64-bit shift in the last VGPR that a wave is given. This hazard has only
// one instruction, so it is no row of the table.
#include "timing/hazards.h"

#include "analysis/register_counts.h"

namespace wavelens::timing {
namespace {

constexpr unsigned VgprBlock = 8, HighestVgpr = 255;

/// Without a declared count, by what the function and its callees use. AGPRs lie above the VGPRs.
bool hasVgprAbove(const FunctionBody& body, unsigned number) {
  const Function& function = body.function;
  if (const Stated& declared = function.declared.vgprs.primary; declared && function.isEntryPoint())
    return declared.value > number + 1;
  const RegisterCounts& counts = countsOf(function);
  return counts.isLowerBound || counts.llvmVgprs.value_or(counts.vgprs.value_or(0)) > number + 1 ||
         counts.llvmAgprs.value_or(counts.agprs.value_or(0)) > 0;
}

} // namespace

std::vector<InstructionId> findMisreadShifts(const FunctionBody& body) {
  std::vector<InstructionId> found;
  if (body.gpu.cdna != Cdna::Cdna2)
    return found;
  for (InstructionId id = body.function.first; id < body.function.end; ++id) {
    const OpcodeInfo& info = body[id].info();
    if (!(info.is(Operation::ShiftLeft) || info.is(Operation::ShiftRight)) || !info.semantics.isWide() ||
        !info.semantics.isReversed)
      continue;
    const Reg amount = body.program.registers(body[id], Role::Src0).first;
    if (isVgpr(amount) && numberOf(amount) % VgprBlock == VgprBlock - 1 &&
        (numberOf(amount) == HighestVgpr || !hasVgprAbove(body, numberOf(amount))))
      found.push_back(id);
  }
  return found;
}

} // namespace wavelens::timing
