// A test of the estimate is a loop's body, and the figures that follow from the manual.
#pragma once

#include "cycles/cycles.h"
#include "text/strings.h"
#include "unit/support/check.h"

namespace wavelens::testing {

inline std::string times(unsigned count, std::string_view lines) {
  return concat(".rept ", count, '\n', lines, "\n.endr\n");
}

/// A function `k` and its figures.
class Estimated {
public:
  Estimated(std::string_view cpu, std::string_view code, std::string_view features = "")
      : snapshot_(snapshotOf(concat("k:\n", code, "\ns_endpgm\n"), on(cpu, "amdgcn-amd-amdhsa", features))) {}
  explicit Estimated(SnapshotRef snapshot) : snapshot_(std::move(snapshot)) {}

  const Function& function() const { return functionNamed(*snapshot_, "k"); }
  const std::vector<cycles::Loop>& loops() const { return cycles::loopsOf(function()); }
  const cycles::TripTime& time(cycles::LoopIndex loop = 0) const { return loops().at(loop).time.value(); }
  /// The instruction with this mnemonic, after `skipped` others.
  InstructionId find(std::string_view mnemonic, unsigned skipped = 0) const {
    for (InstructionId id = function().first; id < function().end; ++id)
      if (snapshot_->program().instructions[id].info().mnemonic == mnemonic && skipped-- == 0)
        return id;
    throw std::runtime_error("no such instruction");
  }

private:
  SnapshotRef snapshot_;
};

/// The branch back takes 20 cycles on CDNA and 27 on RDNA.
inline std::string looped(std::string_view body) {
  return concat(".Ltrip:\n", body, "\ns_cbranch_scc1 .Ltrip");
}

} // namespace wavelens::testing
