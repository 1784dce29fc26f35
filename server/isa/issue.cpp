#include "isa/issue.h"

#include "isa/opcodes.h"
#include "target/gpu.h"
#include "text/strings.h"

#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>

namespace wavelens {

IssueClass issueClassOf(const OpcodeInfo& info) {
  switch (info.matrix.unit) {
  case Matrix::Unit::Xdl:
    return info.mnemonic.starts_with("v_smfmac") ? IssueClass::SparseXdl : IssueClass::Xdl;
  case Matrix::Unit::Sgemm:
    return IssueClass::Sgemm;
  case Matrix::Unit::Dgemm:
    return IssueClass::Dgemm;
  case Matrix::Unit::Wmma:
    return IssueClass::Wmma;
  default:
    break;
  }
  if (!info.is(Trait::Valu) || info.memory.isVector)
    return info.is(Operation::Barrier) ? IssueClass::Barrier : IssueClass::Other;
  if (info.is(Trait::Transcendental))
    return IssueClass::Transcendental;
  return info.semantics.isPacked && info.mnemonic.ends_with("_f32") ? IssueClass::PackedFloat
                                                                    : IssueClass::Valu;
}

std::optional<unsigned> scheduledLatencyOf(const Gpu& gpu, const OpcodeInfo& info) {
  const llvm::MCSchedModel& model = gpu.subtarget().getSchedModel();
  if (!model.hasInstrSchedModel())
    return std::nullopt;
  const llvm::MCSchedClassDesc& schedule =
      *model.getSchedClassDesc(llvmInstructions().get(static_cast<unsigned>(info.opcode)).getSchedClass());
  if (!schedule.isValid() || schedule.isVariant())
    return std::nullopt;
  return llvm::MCSchedModel::computeInstrLatency(gpu.subtarget(), schedule);
}

bool isAluDelay(const OpcodeInfo& info) { return info.mnemonic == "s_delay_alu"; }

std::array<AluDelay, 2> decodeAluDelay(unsigned operand) {
  const auto decode = [](unsigned code, std::uint8_t skip) -> AluDelay {
    constexpr unsigned LastValu = 4, LastTranscendental = 7, Reserved = 8, LastSalu = 11;
    if (code == 0 || code == Reserved || code > LastSalu)
      return {};
    if (code <= LastValu)
      return {AluDelay::On::Valu, static_cast<std::uint8_t>(code), skip};
    if (code <= LastTranscendental)
      return {AluDelay::On::Transcendental, static_cast<std::uint8_t>(code - LastValu), skip};
    return {AluDelay::On::Salu, static_cast<std::uint8_t>(code - Reserved), skip};
  };
  return {decode(operand & 15, 0), decode(operand >> 7 & 15, operand >> 4 & 7)};
}

unsigned cyclesAsleep(const OpcodeInfo& info, unsigned operand) {
  return info.mnemonic == "s_sleep" ? 64 * (operand & 127) : 0;
}

/// The measurements are of gfx942. gfx950 is taken to be the same, but where AMD says that it differs.
bool IssueTimes::isMeasured() const { return gpu_.cdna >= (aim_ == Aim::Least ? Cdna::Cdna3 : Cdna::Cdna2); }
/// Its measurements are of gfx1100 and gfx1201, and no hazard counts on them.
bool IssueTimes::isRdna() const {
  return aim_ == Aim::Likely &&
         (gpu_.generation == Generation::Gfx11 || gpu_.generation == Generation::Gfx12);
}

bool IssueTimes::isModelled() const { return isMeasured() || isRdna(); }
unsigned IssueTimes::slot() const { return isRdna() ? 1 : CyclesPerSlot; }

unsigned IssueTimes::cyclesOf(IssueClass instruction) const {
  if (isMeasured() && instruction == IssueClass::Transcendental)
    return gpu_.cdna == Cdna::Cdna4 ? 8 : 16;
  // A barrier has no fixed time. This is what AMD's own kernels count on, and well below the usual.
  return isModelled() && instruction == IssueClass::Barrier ? 24 : slot();
}

unsigned IssueTimes::afterMfma(IssueClass mfma, unsigned passes, IssueClass later) const {
  using enum IssueClass;
  const unsigned whole = passes * CyclesPerSlot;
  switch (later) {
  case Other:
  case Barrier:
    return slot();
  case PackedFloat:
    // It waits for the matrix pipeline to drain, and that of gfx950 is one stage longer.
    if (isMeasured())
      return whole + (gpu_.cdna == Cdna::Cdna4 ? 12 : 8);
    [[fallthrough]];
  case Valu:
  case Transcendental:
    // These use the VALU's own multipliers.
    if (mfma == Dgemm || mfma == Wmma || (mfma == Sgemm && gpu_.cdna >= Cdna::Cdna3))
      return whole;
    return mfma == SparseXdl || gpu_.cdna == Cdna::Cdna1 ? 8 : CyclesPerSlot;
  default:
    return whole;
  }
}

unsigned IssueTimes::untilScalarRead() const { return isRdna() ? 18 : isMeasured() ? 20 : CyclesPerSlot; }
unsigned IssueTimes::takenBranch() const { return isRdna() ? 26 : isMeasured() ? 16 : 0; }
unsigned IssueTimes::freshCondition() const { return isRdna() ? 5 : isMeasured() ? 4 : 0; }

IssueTimes::Alu IssueTimes::aluOf(const OpcodeInfo& info, unsigned waveSize) const {
  const IssueClass issue = issueClassOf(info);
  if (!isRdna()) {
    const bool isWide = issue == IssueClass::Transcendental && info.mnemonic.ends_with("_f64");
    const unsigned cycles = isWide ? 16 : cyclesOf(issue);
    return {cycles, 0, cycles};
  }
  // LLVM's latency for RDNA is the cycles between two such instructions, and four for the pipeline.
  constexpr unsigned Pipeline = 4, QuarterRate = 4;
  const unsigned latency = scheduledLatencyOf(gpu_, info).value_or(0);
  if (!info.is(Trait::Valu))
    return {1, 0, std::clamp(latency, 2U, 4U)};
  const unsigned halves = waveSize / 32, whole = std::max(latency, Pipeline + 1) + halves - 1;
  if (issue == IssueClass::Transcendental && !info.mnemonic.ends_with("_f64"))
    return {halves, QuarterRate * halves, whole};
  const unsigned cycles = (std::max(latency, Pipeline + 1) - Pipeline) * halves;
  return {cycles, 0, std::max(whole, cycles)};
}

unsigned IssueTimes::matrixCyclesOf(const OpcodeInfo& info, RegRange a, RegRange b) const {
  if (!isRdna())
    return passesOf(gpu_, info, a, b) * CyclesPerSlot;
  if (gpu_.generation == Generation::Gfx11)
    return contains(info.mnemonic, "iu4") ? 16 : 32;
  return info.mnemonic.ends_with("f16") ? 16 : 8;
}

SharedUnits IssueTimes::sharedUnits() const {
  const unsigned simds = isRdna() ? 2 : 4, cacheBytes = gpu_.cdna == Cdna::Cdna2 ? 16 << 10 : 32 << 10;
  return {.simds = simds, .ldsQueue = 4, .memoryQueue = 3, .bytesInFlight = cacheBytes / simds};
}

unsigned IssueTimes::ldsIssueOf(unsigned bytesSent) const { return slot() * (1 + (bytesSent + 3) / 4); }

unsigned IssueTimes::cacheCyclesOf(unsigned bytes, unsigned waveSize, unsigned moved) const {
  constexpr unsigned BytesPerCycle = 64;
  // For 64 lanes with a word each, and with more. gfx942 was measured to be slower than gfx950.
  const bool isOlder = gpu_.cdna == Cdna::Cdna2 || gpu_.cdna == Cdna::Cdna3;
  const unsigned narrow = isOlder ? 11 : 4, wide = isOlder ? 32 : 16;
  return std::max((bytes <= 4 ? narrow : wide) * waveSize / 64, moved / BytesPerCycle);
}

Latencies IssueTimes::latencies() const {
  return {.memory = isRdna() ? 320U : 650U,
          .lds = isRdna() ? 30U : 48U,
          .scalar = 20,
          .barrier = cyclesOf(IssueClass::Barrier)};
}

} // namespace wavelens
