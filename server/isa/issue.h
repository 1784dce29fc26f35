// How soon a wave can issue one instruction after another, and how long each keeps a unit busy. The figures
// are for a wave alone on its SIMD with all its code in the cache; docs/timing.md and docs/speed.md give the
// sources.
#pragma once

#include "isa/registers.h"
#include "target/latencies.h"

namespace wavelens {

class Gpu;
struct OpcodeInfo;

/// Up to GFX9 a wave gets a turn to issue this often. It is also the length of a wait state, and of an MFMA's
/// pass.
constexpr unsigned CyclesPerSlot = 4;

/// The instructions that differ in their timing.
enum class IssueClass : std::uint8_t {
  Other,
  Barrier,
  Valu,
  Transcendental,
  /// v_pk_fma_f32 and its kin, which cannot run beside an MFMA.
  PackedFloat,
  Xdl,
  SparseXdl,
  Sgemm,
  Dgemm,
  Wmma,
};

IssueClass issueClassOf(const OpcodeInfo& info);
/// By LLVM's schedule for the GPU, where that does not depend on the operands.
std::optional<unsigned> scheduledLatencyOf(const Gpu& gpu, const OpcodeInfo& info);

/// The operand of s_delay_alu: two later instructions, each of which waits for an earlier one.
struct AluDelay {
  enum class On : std::uint8_t { Nothing, Valu, Transcendental, Salu };

  On on = On::Nothing;
  /// How many such instructions back the earlier one is; for `Salu`, how many cycles to wait.
  std::uint8_t back = 0;
  /// How many instructions come between s_delay_alu and the one that waits.
  std::uint8_t skip = 0;
};

bool isAluDelay(const OpcodeInfo& info);
std::array<AluDelay, 2> decodeAluDelay(unsigned operand);
/// How long s_sleep sleeps with this operand; 0 for any other instruction.
unsigned cyclesAsleep(const OpcodeInfo& info, unsigned operand);

/// The LDS and the vector cache of a compute unit, which its SIMDs share.
struct SharedUnits {
  unsigned simds = 0;
  /// For each SIMD: how many accesses may queue for each unit before the next holds its wave back, and how
  /// many bytes the cache may be waiting for.
  unsigned ldsQueue = 0;
  unsigned memoryQueue = 0;
  unsigned bytesInFlight = 0;
};

/// All in cycles.
class IssueTimes {
public:
  enum class Aim : bool {
    /// What a hazard may count on, up to GFX9. Where nothing is published, an instruction takes one slot.
    Least,
    /// For an estimate. Where nothing is published, a GPU is like its nearest kin.
    Likely,
  };

  explicit IssueTimes(const Gpu& gpu, Aim aim = Aim::Least) : gpu_(gpu), aim_(aim) {}

  /// Enough is published for an estimate: gfx90a, gfx942, gfx950, RDNA3 and RDNA4.
  bool isModelled() const;
  /// From one turn to issue to the next.
  unsigned slot() const;

  /// From the issue of an instruction to that of the next. An MFMA runs on after that.
  unsigned cyclesOf(IssueClass instruction) const;
  /// From the issue of an MFMA to that of a later instruction, whether or not they share a register.
  unsigned afterMfma(IssueClass mfma, unsigned passes, IssueClass later) const;
  /// From the issue of a VALU instruction that writes an SGPR to that of a scalar one that reads it.
  unsigned untilScalarRead() const;
  /// What a branch takes beyond its slot: if it is taken, and if the instruction just before it sets SCC.
  unsigned takenBranch() const;
  unsigned freshCondition() const;

  /// What an instruction of the VALU or the SALU takes.
  struct Alu {
    /// Until the wave's next instruction.
    unsigned issue = 0;
    /// Until the next transcendental, where those have a unit of their own.
    unsigned aside = 0;
    /// Until its result can be read.
    unsigned latency = 0;
  };
  Alu aluOf(const OpcodeInfo& info, unsigned waveSize) const;
  /// How long a matrix instruction keeps its unit, with A and B in these registers.
  unsigned matrixCyclesOf(const OpcodeInfo& info, RegRange a, RegRange b) const;

  SharedUnits sharedUnits() const;
  /// From the issue of an LDS access that sends this much data in each lane to that of the next instruction.
  unsigned ldsIssueOf(unsigned bytesSent) const;
  /// How long the vector cache takes over an access of this many bytes in each lane, which moves `moved`
  /// bytes.
  unsigned cacheCyclesOf(unsigned bytes, unsigned waveSize, unsigned moved) const;
  /// Where the user states none.
  Latencies latencies() const;

private:
  bool isMeasured() const;
  bool isRdna() const;

  const Gpu& gpu_;
  Aim aim_;
};

} // namespace wavelens
