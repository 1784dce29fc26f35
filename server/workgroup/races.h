// Which accesses between two barriers touch the same bytes.
#pragma once

#include "workgroup/wave.h"

#include <llvm/ADT/DenseSet.h>

namespace wavelens::workgroup {

struct Conflicts {
  std::vector<Race> races;
  /// Some are between two writes, and the run has not followed what they store.
  bool needsData = false;
};

/// The sets of accesses in which no two waves have been seen to share a byte that one writes, by their
/// hashes.
using Apart = llvm::DenseSet<std::uint64_t>;

/// Among the `accesses`, and between them and those that the last barrier left `unordered`. One missing
/// barrier or wait gives one race.
Conflicts conflictsOf(const std::vector<AccessRef>& accesses, const std::vector<InFlight>& unordered,
                      bool hasData, Apart& apart);

/// A transfer to or from LDS keeps no order with its own wave's other accesses.
std::optional<Race> ownRaceOf(const InFlight& earlier, const MemoryAccess& later);

/// The waves of a workgroup may run on different compute units, with a cache each.
bool spansComputeUnits(const Function& kernel);

} // namespace wavelens::workgroup
