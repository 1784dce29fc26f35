#include "isa/caches.h"

#include "isa/opcodes.h"
#include "target/gpu.h"
#include "text/strings.h"

namespace wavelens {
namespace {

/// From gfx942, the bit of glc is sc0 and that of slc is nt.
constexpr unsigned Glc = 1, Slc = 2, Dlc = 4, Sc1 = 16;
/// From GFX12.
constexpr unsigned TemporalHint = 7, ScopeShift = 3, ScopeMask = 3, ShaderEngineScope = 1;

CacheControl describeCacheControl(Opcode opcode) {
  const std::string& name = infoOf(opcode).mnemonic;
  return {.writesBack = startsWithAny(name, {"buffer_wbl2", "global_wb"}),
          .invalidates =
              startsWithAny(name, {"buffer_wbinvl1", "buffer_inv", "buffer_gl", "global_inv", "global_wbinv",
                                   "s_dcache_inv", "s_dcache_discard", "s_gl1_inv"}),
          .coherence = name == "buffer_gl0_inv" ? Coherence::Workgroup : Coherence::Device};
}

} // namespace

const CacheControl& cacheControlOf(const OpcodeInfo& info) {
  static constinit PerOpcode<CacheControl, describeCacheControl> table;
  return table[info.opcode];
}

Coherence coherenceOf(const Gpu& gpu, const OpcodeInfo& info, unsigned policy) {
  using enum Coherence;
  if (const CacheControl& control = cacheControlOf(info); control.invalidates && !info.has(Role::Cpol))
    return control.coherence;
  if (gpu.isAtLeast(Generation::Gfx12)) {
    const unsigned scope = policy >> ScopeShift & ScopeMask;
    // On gfx125x a shader engine is the scope of a cluster of workgroups.
    return scope == 0                                                 ? ComputeUnit
           : scope == ShaderEngineScope && gpu.hasWorkgroupProcessors ? Workgroup
                                                                      : Device;
  }
  if (gpu.cdna >= Cdna::Cdna3 && info.memory.isVector)
    return (policy & Sc1) != 0 ? Device : (policy & Glc) != 0 ? Workgroup : ComputeUnit;
  if ((policy & Glc) == 0)
    return ComputeUnit;
  return gpu.generation == Generation::Gfx10 && (policy & Dlc) == 0 ? Workgroup : Device;
}

bool isNonTemporal(const Gpu& gpu, unsigned policy) {
  // On GFX11 slc leaves the first cache as it is.
  return gpu.generation != Generation::Gfx11 &&
         (policy & (gpu.isAtLeast(Generation::Gfx12) ? TemporalHint : Slc)) != 0;
}

const char* deviceCoherentModifiers(const Gpu& gpu, const OpcodeInfo& info) {
  if (gpu.isAtLeast(Generation::Gfx12))
    return "scope:SCOPE_DEV";
  if (gpu.generation == Generation::Gfx10)
    return "glc dlc";
  if (info.memory.isVector)
    return gpu.cdna >= Cdna::Cdna3 ? "sc1" : "glc";
  return gpu.isAtLeast(Generation::Gfx8) ? "glc" : nullptr;
}

} // namespace wavelens
