// The figures that rest on a kernel's launch and on the run of its workgroup: its LDS, and so its occupancy.
#pragma once

#include "analysis/occupancy.h"
#include "workgroup/workgroup.h"

namespace wavelens {

/// In bytes for a workgroup.
struct LdsFigures {
  std::optional<std::uint64_t> declared;
  /// What the launch adds, if that is known.
  std::optional<std::uint64_t> added;
  /// What the code provably needs.
  std::uint64_t needed = 0;
  /// There are signs that the launch adds some, and nothing says how much.
  bool isOpen = false;
  /// The instructions that reach LDS, and those of them whose addresses the run could work out.
  unsigned accesses = 0;
  unsigned decided = 0;

  /// What a workgroup is given, or the least that it can be given if `isOpen`.
  std::uint64_t total() const {
    return added ? declared.value_or(0) + *added : std::max(declared.value_or(0), needed);
  }
};

LdsFigures ldsFiguresOf(const Function& function);
/// For an entry point whose registers are counted.
const std::optional<Occupancy>& occupancyOf(const Function& function);

} // namespace wavelens
