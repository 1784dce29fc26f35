#include "isa/errata.h"

#include "isa/opcodes.h"
#include "target/gpu.h"

#include <llvm/MC/MCInstrInfo.h>

namespace wavelens {

Erratum erratumOf(const OpcodeInfo& info) {
  static constexpr std::pair<std::string_view, Erratum> Named[]{
      {"s_set_vgpr_msb", Erratum::SetVgprMsb},
      {"s_setprio", Erratum::SetPriority},
      {"s_sethalt", Erratum::SetHalt},
      {"ds_atomic_async_barrier_arrive_b64", Erratum::AsyncBarrierArrive}};
  for (const auto& [mnemonic, erratum] : Named)
    if (mnemonic == info.mnemonic)
      return erratum;
  return Erratum::None;
}

bool writesResultEarly(const OpcodeInfo& info, const Gpu& gpu) {
  if (info.matrix.unit == Matrix::Unit::Wmma)
    return true;
  // LLVM is stricter with MFMA than the hardware is, and GFX11.5 shares its v_mad_u64_u32 with the GPUs that
  // have the fault.
  if (!info.is(Trait::Valu) || info.is(Trait::Mai) ||
      (info.name.starts_with("V_MAD_") && !gpu.has("mad-intra-fwd-bug")))
    return false;
  return llvmInstructions()
             .get(static_cast<unsigned>(info.opcode))
             .getOperandConstraint(0, llvm::MCOI::EARLY_CLOBBER) != -1;
}

unsigned scratchBaseWordsIn(const OpcodeInfo& info, std::span<const std::uint32_t> encoding) {
  constexpr unsigned Low = 230, High = 231;
  // The source fields lie side by side, from bit 0 of one word.
  const bool isLong = info.is(Trait::Vop3) || info.is(Trait::Vop3p);
  const unsigned width = info.is(Trait::Salu) ? 8 : 9, word = isLong ? 1 : 0;
  const unsigned fields =
      isLong                                                                                         ? 3
      : info.is(Trait::Sop2) || info.is(Trait::Sopc)                                                 ? 2
      : info.is(Trait::Sop1) || info.is(Trait::Vop1) || info.is(Trait::Vop2) || info.is(Trait::Vopc) ? 1
                                                                                                     : 0;
  unsigned words = 0;
  for (unsigned i = 0; i < fields && word < encoding.size(); ++i) {
    const unsigned source = encoding[word] >> (i * width) & ((1U << width) - 1);
    words |= source == High ? 2 : source != Low ? 0 : info.semantics.isWide() ? 3 : 1;
  }
  return words;
}

} // namespace wavelens
