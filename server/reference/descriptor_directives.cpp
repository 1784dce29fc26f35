// The directives between `.amdhsa_kernel` and its end. A test holds their GPUs and defaults against the
// assembler.
#include "reference/settings.h"

#include "reference/glossary.h"
#include "target/llvm_private.h"
#include "target/resources.h"
#include "text/strings.h"

namespace wavelens::reference {
namespace {

struct Availability {
  std::string_view gpus;
  bool (*holds)(const Gpu&) = [](const Gpu&) { return true; };
};

constexpr Availability ManualScratch{"GFX6 to GFX10 except gfx942 and gfx950",
                                     [](const Gpu& g) { return !g.architectedScratch; }};
constexpr Availability ManualFlatScratch{"GFX7 to GFX10 except gfx942 and gfx950", [](const Gpu& g) {
                                           return g.hasFlatInstructions && !g.architectedScratch;
                                         }};
constexpr Availability ArchitectedScratch{"gfx942, gfx950, and GFX11 and later",
                                          [](const Gpu& g) { return g.architectedScratch; }};
constexpr Availability Preloading{"gfx90a, gfx942, gfx950, gfx1250 and gfx1251",
                                  [](const Gpu& g) { return g.has("kernarg-preload"); }};
constexpr Availability Unified{"gfx90a, gfx942 and gfx950", [](const Gpu& g) { return g.unifiedVgprFile; }};
constexpr Availability From8{"GFX8 and later", [](const Gpu& g) { return g.isAtLeast(Generation::Gfx8); }};
constexpr Availability From9{"GFX9 and later", [](const Gpu& g) { return g.isAtLeast(Generation::Gfx9); }};
constexpr Availability From10{"GFX10 and later", [](const Gpu& g) { return g.isAtLeast(Generation::Gfx10); }};
constexpr Availability From11{"GFX11 and later", [](const Gpu& g) { return g.isAtLeast(Generation::Gfx11); }};
constexpr Availability From12{"GFX12 and later", [](const Gpu& g) { return g.isAtLeast(Generation::Gfx12); }};
constexpr Availability Before12{"GFX6 to GFX11",
                                [](const Gpu& g) { return !g.isAtLeast(Generation::Gfx12); }};
constexpr Availability Only10And11{"GFX10 and GFX11", [](const Gpu& g) {
                                     return g.generation == Generation::Gfx10 ||
                                            g.generation == Generation::Gfx11;
                                   }};
constexpr Availability Gfx125{"gfx1250 and gfx1251",
                              [](const Gpu& g) { return g.generation == Generation::Gfx125; }};
constexpr Availability WorkgroupProcessors{"GFX10 to GFX12 except gfx1250 and gfx1251",
                                           [](const Gpu& g) { return g.hasWorkgroupProcessors; }};

constexpr std::string_view Bit = "0 or 1";
constexpr std::string_view Required;

struct Directive {
  std::string_view names;
  std::string_view meaning;
  std::string_view range = Bit;
  std::string_view byDefault = "0";
  Availability availability;
  /// In place of `meaning`, on a GPU that puts workgroup ids in TTMP registers.
  std::string_view meaningWithTtmps;
};

constexpr Directive All[]{
    {".amdhsa_group_segment_fixed_size", "LDS for each workgroup, in bytes, without what the launch adds.",
     "0 to {lds}"},
    {".amdhsa_private_segment_fixed_size",
     "Scratch for each lane, in bytes: the kernel's frame and those of its deepest chain of calls.",
     "0 or more"},
    {".amdhsa_kernarg_size", "The size of the kernel arguments in bytes. 0 leaves it to the metadata.",
     "0 or more"},
    {".amdhsa_user_sgpr_count", "The SGPRs that are preloaded before the system SGPRs.",
     "the enabled user SGPRs to {user}", "the enabled user SGPRs"},
    {".amdhsa_user_sgpr_private_segment_buffer",
     "Preloads the scratch buffer descriptor (SRSRC) into s[0:3].", Bit, "0", ManualScratch},
    {".amdhsa_user_sgpr_dispatch_ptr", "Preloads the address of the dispatch packet, which holds the sizes "
                                       "of the grid and the workgroup, into two SGPRs."},
    {".amdhsa_user_sgpr_queue_ptr", "Preloads the address of the queue into two SGPRs."},
    {".amdhsa_user_sgpr_kernarg_segment_ptr", "Preloads the address of the kernel arguments into two SGPRs."},
    {".amdhsa_user_sgpr_dispatch_id", "Preloads the number of the dispatch into two SGPRs."},
    {".amdhsa_user_sgpr_flat_scratch_init",
     "Preloads what the kernel sets FLAT_SCRATCH up from into two SGPRs.", Bit, "0", ManualScratch},
    {".amdhsa_user_sgpr_private_segment_size", "Preloads the size of each lane's scratch into one SGPR."},
    {".amdhsa_user_sgpr_kernarg_preload_length",
     "How many words of the kernel arguments arrive in SGPRs, after the other user SGPRs.", "0 to {user}",
     "0", Preloading},
    {".amdhsa_user_sgpr_kernarg_preload_offset", "The first word of the kernel arguments that is preloaded.",
     "0 to 511", "0", Preloading},
    {".amdhsa_wavefront_size32", "Waves have 32 lanes, not 64.", Bit, "{wave32}", From10},
    {".amdhsa_uses_dynamic_stack",
     "The stack has no known bound, because of recursion, an indirect or external call, or a dynamic alloca. "
     "The runtime then adds to the fixed scratch size. From code object v5."},
    {".amdhsa_system_sgpr_private_segment_wavefront_offset",
     "Enables scratch, and preloads this wave's offset into it as the last system SGPR.", Bit, "0",
     ManualScratch},
    {".amdhsa_enable_private_segment", "Enables scratch, which the hardware then sets up.", Bit, "0",
     ArchitectedScratch},
    {".amdhsa_system_sgpr_workgroup_id_x",
     "Preloads the workgroup's id in X, after the user SGPRs.",
     Bit,
     "1",
     {},
     "Asks for the workgroup's id in X. On this GPU it arrives in ttmp9, and takes no SGPR."},
    {".amdhsa_system_sgpr_workgroup_id_y .amdhsa_system_sgpr_workgroup_id_z",
     "Preloads the workgroup's id in this dimension into the next SGPR.",
     Bit,
     "0",
     {},
     "Asks for the workgroup's id in this dimension. On this GPU it takes no SGPR: Y arrives in the low half "
     "of ttmp7, and Z in the high half."},
    {".amdhsa_system_sgpr_workgroup_info", "Preloads the wave's place in its workgroup into the next SGPR."},
    {".amdhsa_system_vgpr_workitem_id",
     "The work-item ids that are preloaded: 0 for X, 1 for X and Y, 2 for all three.", "0 to 2"},
    {".amdhsa_next_free_vgpr",
     "One more than the highest VGPR in use; where VGPRs and AGPRs share a file, both together. It is "
     "rounded up to the granule, and limits occupancy.",
     "0 to {vgprs}", Required},
    {".amdhsa_next_free_sgpr",
     "One more than the highest SGPR in use, without VCC, FLAT_SCRATCH and XNACK_MASK.", "0 to {sgprs}",
     Required},
    {".amdhsa_accum_offset", "Where the AGPRs start in the file that they share with the VGPRs.",
     "4 to 256, in steps of 4", Required, Unified},
    {".amdhsa_named_barrier_count", "The named barriers of each workgroup, in fours: 1 gives 4 barriers.",
     "0 to 4", "0", Gfx125},
    {".amdhsa_reserve_vcc", "Allocates SGPRs for VCC.", Bit, "1"},
    {".amdhsa_reserve_flat_scratch", "Allocates SGPRs for FLAT_SCRATCH.", Bit, "1", ManualFlatScratch},
    {".amdhsa_reserve_xnack_mask",
     "Allocates SGPRs for XNACK_MASK. It must agree with the target's xnack setting.", Bit,
     "1 if xnack is on or left open, else 0", From8},
    {".amdhsa_float_round_mode_32 .amdhsa_float_round_mode_16_64",
     "How floats of this width are rounded at first: 0 to nearest even, 1 up, 2 down, 3 toward zero.",
     "0 to 3"},
    {".amdhsa_float_denorm_mode_32",
     "What becomes of 32-bit denormals at first: 0 flushes all, 1 flushes results, 2 flushes sources, 3 "
     "keeps all.",
     "0 to 3"},
    {".amdhsa_float_denorm_mode_16_64",
     "What becomes of 16-bit and 64-bit denormals at first: 0 flushes all, 1 flushes results, 2 flushes "
     "sources, 3 keeps all.",
     "0 to 3", "3"},
    {".amdhsa_dx10_clamp", "Clamping turns a NaN into 0.", Bit, "1", Before12},
    {".amdhsa_ieee_mode", "Signalling NaNs are quieted, as IEEE 754 says; output modifiers are then ignored.",
     Bit, "1", Before12},
    {".amdhsa_fp16_overflow", "A 16-bit float that overflows becomes the largest finite one, not infinity.",
     Bit, "0", From9},
    {".amdhsa_tg_split", "The waves of a workgroup may run on different compute units, and so have no LDS.",
     Bit, "{tgsplit}", Unified},
    {".amdhsa_workgroup_processor_mode",
     "A workgroup may spread over both compute units of a workgroup processor.", Bit, "{wgp}",
     WorkgroupProcessors},
    {".amdhsa_memory_ordered", "Loads and samples report their completion in the order of their issue.", Bit,
     "1", From10},
    {".amdhsa_forward_progress", "Waves are scheduled so that each makes progress, not oldest first.", Bit,
     "1", From10},
    {".amdhsa_shared_vgpr_count", "Blocks of 8 VGPRs that the two halves of a wave of 64 share.", "0 to 15",
     "0", Only10And11},
    {".amdhsa_inst_pref_size", "How much code is fetched before the wave starts, in units of 128 bytes.",
     "0 to {prefetch}", "0", From11},
    {".amdhsa_round_robin_scheduling", "Workgroups take turns on a SIMD.", Bit, "0", From12},
    {".amdhsa_exception_fp_ieee_invalid_op", "Traps on an invalid floating-point operation."},
    {".amdhsa_exception_fp_denorm_src", "Traps on a denormal source."},
    {".amdhsa_exception_fp_ieee_div_zero", "Traps on a floating-point division by zero."},
    {".amdhsa_exception_fp_ieee_overflow", "Traps on floating-point overflow."},
    {".amdhsa_exception_fp_ieee_underflow", "Traps on floating-point underflow."},
    {".amdhsa_exception_fp_ieee_inexact", "Traps on a floating-point result that had to be rounded."},
    {".amdhsa_exception_int_div_zero", "Traps on an integer division by zero."},
};

} // namespace

std::string withLimitsOf(const Gpu& gpu, std::string_view text) {
  namespace isa = llvm::AMDGPU::IsaInfo;
  std::string result(text);
  if (!contains(text, "{"))
    return result;
  const std::pair<std::string_view, unsigned> limits[]{
      {"{lds}", mostLds(gpu)},
      {"{vgprs}", isa::getAddressableNumVGPRs(&gpu.subtarget(), 0)},
      {"{sgprs}", isa::getAddressableNumSGPRs(&gpu.subtarget())},
      {"{user}", llvm::AMDGPU::getMaxNumUserSGPRs(gpu.subtarget())},
      {"{wave}", gpu.waveSize},
      {"{wave32}", gpu.waveSize == 32},
      {"{tgsplit}", gpu.has("tgsplit")},
      {"{wgp}", !gpu.has("cumode")},
      {"{prefetch}", gpu.isAtLeast(Generation::Gfx12) ? 255 : 63}};
  for (const auto& [name, value] : limits)
    if (const std::size_t at = result.find(name); at != std::string::npos)
      result.replace(at, name.size(), std::to_string(value));
  return result;
}

std::vector<SettingFacts> descriptorDirectives(const Gpu& gpu) {
  std::vector<SettingFacts> all;
  for (const Directive& directive : All)
    for (const std::string_view name : wordsOf(directive.names))
      all.push_back({name,
                     gpu.architectedSgprs && !directive.meaningWithTtmps.empty() ? directive.meaningWithTtmps
                                                                                 : directive.meaning,
                     withLimitsOf(gpu, directive.range), withLimitsOf(gpu, directive.byDefault),
                     directive.availability.holds(gpu) ? "" : directive.availability.gpus});
  return all;
}

std::optional<SettingFacts> descriptorDirective(std::string_view name, const Gpu& gpu) {
  for (SettingFacts& facts : descriptorDirectives(gpu))
    if (facts.name == name)
      return std::move(facts);
  return std::nullopt;
}

} // namespace wavelens::reference
