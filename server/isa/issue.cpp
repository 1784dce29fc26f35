#include "isa/issue.h"

#include "isa/opcodes.h"
#include "target/gpu.h"

namespace wavelens {

IssueClass issueClassOf(const OpcodeInfo& info) {
  switch (info.matrix.unit) {
  case Matrix::Unit::Xdl:
    return info.mnemonic.starts_with("v_smfmac") ? IssueClass::SparseXdl : IssueClass::Xdl;
  case Matrix::Unit::Sgemm:
    return IssueClass::Sgemm;
  case Matrix::Unit::Dgemm:
    return IssueClass::Dgemm;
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

/// The measurements are of gfx942. gfx950 is taken to be the same, but where AMD says that it differs.
bool IssueTimes::isMeasured() const { return gpu_.cdna >= Cdna::Cdna3; }

unsigned IssueTimes::cyclesOf(IssueClass instruction) const {
  if (isMeasured() && instruction == IssueClass::Transcendental)
    return gpu_.cdna == Cdna::Cdna3 ? 16 : 8;
  // A barrier has no fixed time. This is what AMD's own kernels count on, and well below the usual.
  return isMeasured() && instruction == IssueClass::Barrier ? 24 : CyclesPerSlot;
}

unsigned IssueTimes::afterMfma(IssueClass mfma, unsigned passes, IssueClass later) const {
  using enum IssueClass;
  const unsigned whole = passes * CyclesPerSlot;
  switch (later) {
  case Other:
  case Barrier:
    return CyclesPerSlot;
  case PackedFloat:
    // It waits for the matrix pipeline to drain, and that of gfx950 is one stage longer.
    if (isMeasured())
      return whole + (gpu_.cdna == Cdna::Cdna3 ? 8 : 12);
    [[fallthrough]];
  case Valu:
  case Transcendental:
    // These two use the VALU's own multipliers.
    if (mfma == Dgemm || (mfma == Sgemm && isMeasured()))
      return whole;
    return mfma == SparseXdl || gpu_.cdna == Cdna::Cdna1 ? 8 : CyclesPerSlot;
  default:
    return whole;
  }
}

unsigned IssueTimes::untilScalarRead() const { return isMeasured() ? 20 : CyclesPerSlot; }
unsigned IssueTimes::takenBranch() const { return isMeasured() ? 16 : 0; }
unsigned IssueTimes::freshCondition() const { return isMeasured() ? 4 : 0; }

} // namespace wavelens
