// What an instruction does to the caches, and which of them an access passes by.
#pragma once

#include <cstdint>

namespace wavelens {

class Gpu;
struct OpcodeInfo;

/// Whose writes a load is sure to see, or who is sure to see a store.
enum class Coherence : std::uint8_t {
  /// It may end in the first cache.
  ComputeUnit,
  Workgroup,
  /// Or more.
  Device,
};

struct CacheControl {
  bool writesBack = false;
  /// The scalar cache for a scalar instruction, else the vector caches.
  bool invalidates = false;
  /// For an instruction without cache policy bits.
  Coherence coherence = Coherence::Device;
};

const CacheControl& cacheControlOf(const OpcodeInfo& info);
/// Of a load, a store or an invalidation with these cache policy bits.
Coherence coherenceOf(const Gpu& gpu, const OpcodeInfo& info, unsigned policy);
/// The bits, as glc, sc0, sc1 or a scope, show that other waves are meant to see the access while they run.
constexpr bool isForOtherWaves(unsigned policy) { return (policy & (1 | 8 | 16)) != 0; }
/// The bits ask the caches not to keep the line.
bool isNonTemporal(const Gpu& gpu, unsigned policy);
/// The modifiers that make a load coherent across the device; null where the GPU has none.
const char* deviceCoherentModifiers(const Gpu& gpu, const OpcodeInfo& info);

} // namespace wavelens
