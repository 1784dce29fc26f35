// How soon a wave can issue one instruction after another, on GFX6 to GFX9. The figures are for a wave alone
// on its SIMD with all its code in the cache; docs/timing.md gives the sources. Where nothing is published
// for a GPU, an instruction takes one issue slot.
#pragma once

#include <cstdint>

namespace wavelens {

class Gpu;
struct OpcodeInfo;

/// A wave gets a turn to issue this often. It is also the length of a wait state, and of an MFMA's pass.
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
};

IssueClass issueClassOf(const OpcodeInfo& info);

/// All in cycles.
class IssueTimes {
public:
  explicit IssueTimes(const Gpu& gpu) : gpu_(gpu) {}

  /// From the issue of an instruction to that of the next. An MFMA runs on after that.
  unsigned cyclesOf(IssueClass instruction) const;
  /// From the issue of an MFMA to that of a later instruction, whether or not they share a register.
  unsigned afterMfma(IssueClass mfma, unsigned passes, IssueClass later) const;
  /// From the issue of a VALU instruction that writes an SGPR to that of a scalar one that reads it.
  unsigned untilScalarRead() const;
  /// What a branch takes beyond its slot: if it is taken, and if the instruction just before it sets SCC.
  unsigned takenBranch() const;
  unsigned freshCondition() const;

private:
  bool isMeasured() const;

  const Gpu& gpu_;
};

} // namespace wavelens
