// How a GPU's LDS serves the lanes of one access, and how long its cache lines are. docs/banks.md gives the
// sources.
#pragma once

#include <cstdint>
#include <vector>

namespace wavelens {

class Gpu;
struct OpcodeInfo;

constexpr unsigned BankBytes = 4;

/// An access is served in groups of lanes, and only lanes of one group can conflict.
struct BankRule {
  enum class Evidence : std::uint8_t { Measured, Stated, Disputed, Assumed };

  unsigned banks = 32;
  /// A bit for each lane.
  std::vector<std::uint64_t> groups;
  Evidence evidence = Evidence::Assumed;

  bool isAssumed() const { return evidence >= Evidence::Disputed; }
};

/// For an access of this many bytes in each lane. ds_read2 and its kin are two such accesses.
BankRule bankRuleOf(const Gpu& gpu, unsigned waveSize, const OpcodeInfo& info, unsigned bytes);

/// In bytes, in the first cache that a vector access meets.
unsigned cacheLineOf(const Gpu& gpu);

} // namespace wavelens
