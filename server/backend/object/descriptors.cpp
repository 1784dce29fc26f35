#include "backend/object/descriptors.h"

#include "target/gpu.h"
#include "text/strings.h"

#include <llvm/Support/AMDHSAKernelDescriptor.h>

#include <bit>
#include <cstring>

namespace wavelens::object {
namespace {

using namespace llvm::amdhsa;

constexpr std::uint32_t Whole = 0xFFFFFFFF;
constexpr unsigned SgprGranule = 8;
constexpr unsigned AddressableSgprs = 102;
constexpr unsigned AddressableSgprsFromGfx10 = 106;

/// Some bits of the 32 at an offset.
struct Field {
  std::string_view name;
  std::uint32_t offset = 0;
  std::int64_t mask = Whole;
  bool isPresent = true;
};

std::uint32_t bitsOf(std::string_view bytes, std::uint32_t offset, std::int64_t mask = Whole) {
  std::uint32_t word = 0;
  std::memcpy(&word, &bytes[offset], sizeof word);
  const auto bits = static_cast<std::uint32_t>(mask);
  return (word & bits) >> std::countr_zero(bits);
}

std::vector<Field> descriptorFields(const Gpu& gpu, unsigned version) {
  constexpr std::uint32_t Rsrc1 = COMPUTE_PGM_RSRC1_OFFSET;
  constexpr std::uint32_t Rsrc2 = COMPUTE_PGM_RSRC2_OFFSET;
  constexpr std::uint32_t Rsrc3 = COMPUTE_PGM_RSRC3_OFFSET;
  constexpr std::uint32_t Properties = KERNEL_CODE_PROPERTIES_OFFSET;
  const bool setsUpScratch = !gpu.architectedScratch;
  const bool preloads = gpu.has("kernarg-preload");
  return {
      {"group_segment_fixed_size", GROUP_SEGMENT_FIXED_SIZE_OFFSET},
      {"private_segment_fixed_size", PRIVATE_SEGMENT_FIXED_SIZE_OFFSET},
      {"kernarg_size", KERNARG_SIZE_OFFSET},
      {"user_sgpr_count", Rsrc2,
       gpu.generation == Generation::Gfx125 ? COMPUTE_PGM_RSRC2_GFX125_USER_SGPR_COUNT
                                            : COMPUTE_PGM_RSRC2_GFX6_GFX120_USER_SGPR_COUNT},
      {"user_sgpr_private_segment_buffer", Properties,
       KERNEL_CODE_PROPERTY_ENABLE_SGPR_PRIVATE_SEGMENT_BUFFER, setsUpScratch},
      {"user_sgpr_dispatch_ptr", Properties, KERNEL_CODE_PROPERTY_ENABLE_SGPR_DISPATCH_PTR},
      {"user_sgpr_queue_ptr", Properties, KERNEL_CODE_PROPERTY_ENABLE_SGPR_QUEUE_PTR},
      {"user_sgpr_kernarg_segment_ptr", Properties, KERNEL_CODE_PROPERTY_ENABLE_SGPR_KERNARG_SEGMENT_PTR},
      {"user_sgpr_dispatch_id", Properties, KERNEL_CODE_PROPERTY_ENABLE_SGPR_DISPATCH_ID},
      {"user_sgpr_flat_scratch_init", Properties, KERNEL_CODE_PROPERTY_ENABLE_SGPR_FLAT_SCRATCH_INIT,
       setsUpScratch},
      {"user_sgpr_kernarg_preload_length", KERNARG_PRELOAD_OFFSET, KERNARG_PRELOAD_SPEC_LENGTH, preloads},
      {"user_sgpr_kernarg_preload_offset", KERNARG_PRELOAD_OFFSET, KERNARG_PRELOAD_SPEC_OFFSET, preloads},
      {"user_sgpr_private_segment_size", Properties, KERNEL_CODE_PROPERTY_ENABLE_SGPR_PRIVATE_SEGMENT_SIZE},
      {"wavefront_size32", Properties, KERNEL_CODE_PROPERTY_ENABLE_WAVEFRONT_SIZE32, gpu.hasWave32},
      {"uses_dynamic_stack", Properties, KERNEL_CODE_PROPERTY_USES_DYNAMIC_STACK, version >= 5},
      {setsUpScratch ? "system_sgpr_private_segment_wavefront_offset" : "enable_private_segment", Rsrc2,
       COMPUTE_PGM_RSRC2_ENABLE_PRIVATE_SEGMENT},
      {"system_sgpr_workgroup_id_x", Rsrc2, COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_X},
      {"system_sgpr_workgroup_id_y", Rsrc2, COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_Y},
      {"system_sgpr_workgroup_id_z", Rsrc2, COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_Z},
      {"system_sgpr_workgroup_info", Rsrc2, COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_INFO},
      {"system_vgpr_workitem_id", Rsrc2, COMPUTE_PGM_RSRC2_ENABLE_VGPR_WORKITEM_ID},
      {"float_round_mode_32", Rsrc1, COMPUTE_PGM_RSRC1_FLOAT_ROUND_MODE_32},
      {"float_round_mode_16_64", Rsrc1, COMPUTE_PGM_RSRC1_FLOAT_ROUND_MODE_16_64},
      {"float_denorm_mode_32", Rsrc1, COMPUTE_PGM_RSRC1_FLOAT_DENORM_MODE_32},
      {"float_denorm_mode_16_64", Rsrc1, COMPUTE_PGM_RSRC1_FLOAT_DENORM_MODE_16_64},
      {"dx10_clamp", Rsrc1, COMPUTE_PGM_RSRC1_GFX6_GFX11_ENABLE_DX10_CLAMP,
       !gpu.isAtLeast(Generation::Gfx12)},
      {"ieee_mode", Rsrc1, COMPUTE_PGM_RSRC1_GFX6_GFX11_ENABLE_IEEE_MODE, !gpu.isAtLeast(Generation::Gfx12)},
      {"fp16_overflow", Rsrc1, COMPUTE_PGM_RSRC1_GFX9_PLUS_FP16_OVFL, gpu.isAtLeast(Generation::Gfx9)},
      {"tg_split", Rsrc3, COMPUTE_PGM_RSRC3_GFX90A_TG_SPLIT, gpu.cdna >= Cdna::Cdna2},
      {"workgroup_processor_mode", Rsrc1, COMPUTE_PGM_RSRC1_GFX10_PLUS_WGP_MODE, gpu.hasWorkgroupProcessors},
      {"memory_ordered", Rsrc1, COMPUTE_PGM_RSRC1_GFX10_PLUS_MEM_ORDERED, gpu.isAtLeast(Generation::Gfx10)},
      {"forward_progress", Rsrc1, COMPUTE_PGM_RSRC1_GFX10_PLUS_FWD_PROGRESS,
       gpu.isAtLeast(Generation::Gfx10)},
      {"shared_vgpr_count", Rsrc3, COMPUTE_PGM_RSRC3_GFX10_GFX11_SHARED_VGPR_COUNT,
       gpu.generation == Generation::Gfx10 || gpu.generation == Generation::Gfx11},
      {"inst_pref_size", Rsrc3,
       gpu.generation == Generation::Gfx11 ? COMPUTE_PGM_RSRC3_GFX11_INST_PREF_SIZE
                                           : COMPUTE_PGM_RSRC3_GFX12_PLUS_INST_PREF_SIZE,
       gpu.isAtLeast(Generation::Gfx11)},
      {"named_barrier_count", Rsrc3, COMPUTE_PGM_RSRC3_GFX125_NAMED_BAR_CNT,
       gpu.generation == Generation::Gfx125},
      {"round_robin_scheduling", Rsrc1, COMPUTE_PGM_RSRC1_GFX12_PLUS_ENABLE_WG_RR_EN,
       gpu.isAtLeast(Generation::Gfx12)},
      {"exception_fp_ieee_invalid_op", Rsrc2,
       COMPUTE_PGM_RSRC2_ENABLE_EXCEPTION_IEEE_754_FP_INVALID_OPERATION},
      {"exception_fp_denorm_src", Rsrc2, COMPUTE_PGM_RSRC2_ENABLE_EXCEPTION_FP_DENORMAL_SOURCE},
      {"exception_fp_ieee_div_zero", Rsrc2, COMPUTE_PGM_RSRC2_ENABLE_EXCEPTION_IEEE_754_FP_DIVISION_BY_ZERO},
      {"exception_fp_ieee_overflow", Rsrc2, COMPUTE_PGM_RSRC2_ENABLE_EXCEPTION_IEEE_754_FP_OVERFLOW},
      {"exception_fp_ieee_underflow", Rsrc2, COMPUTE_PGM_RSRC2_ENABLE_EXCEPTION_IEEE_754_FP_UNDERFLOW},
      {"exception_fp_ieee_inexact", Rsrc2, COMPUTE_PGM_RSRC2_ENABLE_EXCEPTION_IEEE_754_FP_INEXACT},
      {"exception_int_div_zero", Rsrc2, COMPUTE_PGM_RSRC2_ENABLE_EXCEPTION_INT_DIVIDE_BY_ZERO},
  };
}

std::string directive(std::string_view name, std::uint32_t value) {
  return concat("  .amdhsa_", name, " ", value, "\n");
}

std::string vgprDirectives(std::string_view bytes, const Gpu& gpu) {
  const bool isWave32 = gpu.hasWave32 && bitsOf(bytes, KERNEL_CODE_PROPERTIES_OFFSET,
                                                KERNEL_CODE_PROPERTY_ENABLE_WAVEFRONT_SIZE32) != 0;
  const bool isUnified = gpu.cdna >= Cdna::Cdna2;
  const unsigned granule = (isUnified || isWave32 ? 8 : 4) * (gpu.hasVgprBanks ? 2 : 1);
  const unsigned blocks =
      bitsOf(bytes, COMPUTE_PGM_RSRC1_OFFSET, COMPUTE_PGM_RSRC1_GRANULATED_WORKITEM_VGPR_COUNT) + 1;
  std::string text = directive("next_free_vgpr", blocks * granule);
  if (isUnified)
    text +=
        directive("accum_offset",
                  (bitsOf(bytes, COMPUTE_PGM_RSRC3_OFFSET, COMPUTE_PGM_RSRC3_GFX90A_ACCUM_OFFSET) + 1) * 4);
  return text;
}

/// The descriptor's count includes VCC and the like, and does not say whether the code needs them. From GFX10
/// there is no count, and a wave has all SGPRs.
std::string sgprDirectives(std::string_view bytes, const Gpu& gpu) {
  if (!gpu.allocatesSgprs)
    return directive("next_free_sgpr", AddressableSgprsFromGfx10);
  const unsigned allocated =
      (bitsOf(bytes, COMPUTE_PGM_RSRC1_OFFSET, COMPUTE_PGM_RSRC1_GRANULATED_WAVEFRONT_SGPR_COUNT) + 1) *
      SgprGranule;
  const bool hasXnackMask = gpu.mayUseXnack;
  const unsigned alwaysReserved = gpu.architectedScratch ? 6 : hasXnackMask ? 4 : 0;
  if (allocated >= AddressableSgprs + SgprGranule)
    return directive("next_free_sgpr", AddressableSgprs);
  return directive("next_free_sgpr", std::min(allocated - alwaysReserved, AddressableSgprs)) +
         directive("reserve_vcc", 0) + (gpu.architectedScratch ? "" : directive("reserve_flat_scratch", 0));
}

/// Offsets in amd_kernel_code_t.
constexpr std::uint32_t MachineKindOffset = 8;
constexpr std::uint32_t EntryOffset = 16;
constexpr std::uint32_t CodePropertiesOffset = 56;
constexpr std::uint32_t Wave32Property = 1U << 10;

std::vector<Field> kernelCodeFields(const Gpu& gpu, bool statesWaveSize) {
  constexpr std::uint32_t Rsrc1 = 48;
  constexpr std::uint32_t Rsrc2 = 52;
  constexpr std::uint32_t Properties = CodePropertiesOffset;
  return {
      {"granulated_workitem_vgpr_count", Rsrc1, COMPUTE_PGM_RSRC1_GRANULATED_WORKITEM_VGPR_COUNT},
      {"granulated_wavefront_sgpr_count", Rsrc1, COMPUTE_PGM_RSRC1_GRANULATED_WAVEFRONT_SGPR_COUNT},
      {"float_mode", Rsrc1, 0xFF << COMPUTE_PGM_RSRC1_FLOAT_ROUND_MODE_32_SHIFT},
      {"enable_dx10_clamp", Rsrc1, COMPUTE_PGM_RSRC1_GFX6_GFX11_ENABLE_DX10_CLAMP,
       !gpu.isAtLeast(Generation::Gfx12)},
      {"enable_ieee_mode", Rsrc1, COMPUTE_PGM_RSRC1_GFX6_GFX11_ENABLE_IEEE_MODE,
       !gpu.isAtLeast(Generation::Gfx12)},
      {"enable_wgp_mode", Rsrc1, COMPUTE_PGM_RSRC1_GFX10_PLUS_WGP_MODE, gpu.isAtLeast(Generation::Gfx10)},
      {"enable_sgpr_private_segment_wave_byte_offset", Rsrc2, COMPUTE_PGM_RSRC2_ENABLE_PRIVATE_SEGMENT},
      {"user_sgpr_count", Rsrc2, COMPUTE_PGM_RSRC2_GFX6_GFX120_USER_SGPR_COUNT},
      {"enable_sgpr_workgroup_id_x", Rsrc2, COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_X},
      {"enable_sgpr_workgroup_id_y", Rsrc2, COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_Y},
      {"enable_sgpr_workgroup_id_z", Rsrc2, COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_Z},
      {"enable_sgpr_workgroup_info", Rsrc2, COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_INFO},
      {"enable_vgpr_workitem_id", Rsrc2, COMPUTE_PGM_RSRC2_ENABLE_VGPR_WORKITEM_ID},
      {"granulated_lds_size", Rsrc2, COMPUTE_PGM_RSRC2_GRANULATED_LDS_SIZE},
      {"enable_sgpr_private_segment_buffer", Properties, 1 << 0},
      {"enable_sgpr_dispatch_ptr", Properties, 1 << 1},
      {"enable_sgpr_queue_ptr", Properties, 1 << 2},
      {"enable_sgpr_kernarg_segment_ptr", Properties, 1 << 3},
      {"enable_sgpr_dispatch_id", Properties, 1 << 4},
      {"enable_sgpr_flat_scratch_init", Properties, 1 << 5},
      {"enable_sgpr_private_segment_size", Properties, 1 << 6},
      {"enable_sgpr_grid_workgroup_count_x", Properties, 1 << 7},
      {"enable_sgpr_grid_workgroup_count_y", Properties, 1 << 8},
      {"enable_sgpr_grid_workgroup_count_z", Properties, 1 << 9},
      {"enable_wavefront_size32", Properties, Wave32Property, statesWaveSize},
      {"private_element_size", Properties, 3 << 17},
      {"is_ptr64", Properties, 1 << 19},
      {"is_dynamic_callstack", Properties, 1 << 20},
      {"is_xnack_enabled", Properties, 1 << 22},
      {"workitem_private_segment_byte_size", 60},
      {"workgroup_group_segment_byte_size", 64},
      {"gds_segment_byte_size", 68},
      {"kernarg_segment_byte_size", 72},
      {"wavefront_sgpr_count", 84, 0xFFFF},
      {"workitem_vgpr_count", 86, 0xFFFF},
  };
}

} // namespace

std::string descriptorBlock(const KernelDescriptor& descriptor, const CodeObject& object, const Gpu& gpu) {
  std::string text = concat(".amdhsa_kernel ", descriptor.kernel, "\n", vgprDirectives(descriptor.bytes, gpu),
                            sgprDirectives(descriptor.bytes, gpu));
  for (const Field& field : descriptorFields(gpu, object.version))
    if (field.isPresent)
      text += directive(field.name, bitsOf(descriptor.bytes, field.offset, field.mask));
  return text + ".end_amdhsa_kernel\n";
}

bool startsWithKernelCode(std::string_view bytes) {
  return bytes.size() >= KernelCodeSize && bitsOf(bytes, 0) == 1 &&
         bitsOf(bytes, MachineKindOffset, 0xFFFF) == 1 && bitsOf(bytes, EntryOffset) == KernelCodeSize;
}

unsigned waveSizeOfKernelCode(std::string_view bytes) {
  return bitsOf(bytes, CodePropertiesOffset, Wave32Property) != 0 ? 32 : 64;
}

std::string kernelCodeBlock(std::string_view bytes, const Gpu& gpu) {
  std::string text = "  .amd_kernel_code_t\n";
  for (const Field& field : kernelCodeFields(gpu, waveSizeOfKernelCode(bytes) == gpu.waveSize))
    if (field.isPresent)
      text += concat("    ", field.name, " = ", bitsOf(bytes, field.offset, field.mask), "\n");
  return text + "  .end_amd_kernel_code_t\n";
}

} // namespace wavelens::object
