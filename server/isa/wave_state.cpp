#include "isa/wave_state.h"

#include "target/gpu.h"
#include "text/strings.h"

namespace wavelens {
namespace {

M0Use m0UseOfDataShare(const Gpu& gpu, const OpcodeInfo& info, bool isGds) {
  if (info.memory.addressesByM0)
    return M0Use::LdsAddress;
  if (isGds || info.memory.queue == Queue::Gds)
    return contains(info.mnemonic, "_gs_reg") ? M0Use::None : M0Use::GdsRange;
  return info.memory.space == Space::Lds && !gpu.isAtLeast(Generation::Gfx9) ? M0Use::LdsLimit : M0Use::None;
}

} // namespace

M0Use m0UseOf(const Gpu& gpu, const OpcodeInfo& info, bool isGds) {
  if (info.is(Trait::Ds))
    return m0UseOfDataShare(gpu, info, isGds);
  const auto readsM0 = [](const ImplicitOperand& o) { return o.usage.read && o.registers.first == Reg::M0; };
  if (std::ranges::none_of(info.implicit, readsM0) || info.writes(Reg::M0) || info.is(Trait::Sopp) ||
      info.memory.queue == Queue::AsyncLoad || info.memory.queue == Queue::AsyncStore)
    return M0Use::None;
  if (info.indexesRegisters)
    return M0Use::RegisterIndex;
  return info.memory.loadsToLds || info.is(Trait::Vintrp) || info.is(Trait::LdsDirect) ? M0Use::LdsAddress
                                                                                       : M0Use::Operand;
}

bool needsActiveLanes(const OpcodeInfo& info) {
  using enum Operation;
  if (info.memory.space != Space::None)
    return info.memory.space != Space::Scalar && info.memory.queue;
  return (info.is(Trait::Valu) || info.is(Trait::Ds)) && info.hasResult() && !info.is(Compare) &&
         !info.is(ReadLane) && !info.is(ReadFirstLane) && !info.is(WriteLane) &&
         info.matrix.unit == Matrix::Unit::None && info.memory.queue != Queue::Gds &&
         !info.name.starts_with("V_S_");
}

unsigned waveSizeOf(const OpcodeInfo& info) {
  if (info.is(Operation::Dual))
    return 32;
  // The 64-bit forms also work in wave32, which ignores the high half of EXEC.
  if (info.is(Operation::SaveExec) || info.is(Operation::WriteExec))
    return info.semantics.isWide() ? 0 : 32;
  if (info.matrix.unit != Matrix::Unit::Wmma)
    return 0;
  return contains(info.name, "_w32") ? 32 : contains(info.name, "_w64") ? 64 : 0;
}

} // namespace wavelens
