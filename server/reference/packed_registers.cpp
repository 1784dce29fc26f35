// The registers that set a wave up, and the last word of a buffer descriptor.
#include "reference/packed.h"

#include "reference/glossary.h"
#include "target/llvm_private.h"
#include "target/resources.h"
#include "text/strings.h"

#include <llvm/ADT/StringRef.h>

namespace wavelens::reference {
namespace {

namespace amdgpu = llvm::AMDGPU;

struct Layout {
  std::string_view name;
  unsigned shift;
  unsigned width;
  /// What the field is for, or with bars between them, what each value means.
  std::string_view meaning;
  /// The first and the last level that has it.
  unsigned from = 0;
  unsigned to = ~0U;
};

constexpr std::string_view Rounding = "to nearest even|up|down|toward zero";
constexpr std::string_view Denormals = "all flushed|results flushed|sources flushed|kept";
constexpr std::string_view Channel =
    "constant 0|constant 1|reserved|reserved|channel X|channel Y|channel Z|channel W";

constexpr Layout Resource1[]{
    {"VGPRS", 0, 6, ""},
    {"SGPRS", 6, 4, "", 0, 90},
    {"PRIORITY", 10, 2, "the wave's first priority"},
    {"FLOAT_ROUND_MODE_32", 12, 2, Rounding},
    {"FLOAT_ROUND_MODE_16_64", 14, 2, Rounding},
    {"FLOAT_DENORM_MODE_32", 16, 2, Denormals},
    {"FLOAT_DENORM_MODE_16_64", 18, 2, Denormals},
    {"PRIV", 20, 1, "not privileged|starts as a trap handler"},
    {"DX10_CLAMP", 21, 1, "clamping keeps a NaN|clamping turns a NaN into 0", 0, 110},
    {"WG_RR_EN", 21, 1, "oldest first|workgroups take turns", 120},
    {"DEBUG_MODE", 22, 1, "off|single steps"},
    {"IEEE_MODE", 23, 1, "signalling NaNs pass|signalling NaNs are quieted", 0, 110}};

constexpr Layout ComputeResource1[]{
    {"FP16_OVFL", 26, 1, "overflow gives infinity|overflow gives the largest finite value", 90},
    {"WGP_MODE", 29, 1, "one compute unit|a whole workgroup processor", 100, 120},
    {"MEM_ORDERED", 30, 1, "loads and samples finish in any order|loads and samples finish in order", 100},
    {"FWD_PROGRESS", 31, 1, "oldest first|every wave makes progress", 100}};

constexpr Layout Resource2[]{{"SCRATCH_EN", 0, 1, "no scratch|scratch is enabled"},
                             {"USER_SGPR", 1, 5, "preloaded user SGPRs", 0, 120},
                             {"USER_SGPR", 1, 6, "preloaded user SGPRs", 125},
                             {"TRAP_PRESENT", 6, 1, "no trap handler|a trap handler is installed", 0, 110}};

constexpr Layout ComputeResource2[]{
    {"DYNAMIC_VGPR", 6, 1, "fixed VGPRs|dynamic VGPRs", 120, 120},
    {"TGID_X_EN", 7, 1, "off|workgroup id X is preloaded"},
    {"TGID_Y_EN", 8, 1, "off|workgroup id Y is preloaded"},
    {"TGID_Z_EN", 9, 1, "off|workgroup id Z is preloaded"},
    {"TG_SIZE_EN", 10, 1, "off|workgroup info is preloaded"},
    {"TIDIG_COMP_CNT", 11, 2, "work-item id X|work-item ids X and Y|work-item ids X, Y and Z|undefined"},
    {"EXCP_EN_MSB", 13, 2, "traps on watched addresses and memory faults"},
    {"LDS_SIZE", 15, 9, ""},
    {"EXCP_EN", 24, 7, "the arithmetic exceptions that trap"}};

constexpr Layout PixelResource2[]{{"EXTRA_LDS_SIZE", 8, 8, "granules of LDS besides the attributes"}};

constexpr Layout Resource3[]{
    {"ACCUM_OFFSET", 0, 6, "", 90, 90},
    {"TG_SPLIT", 16, 1, "a workgroup stays on one compute unit|a workgroup may be split", 90, 90},
    {"SHARED_VGPR_COUNT", 0, 4, "blocks of 8 VGPRs that the halves of a wave share", 100, 110},
    {"INST_PREF_SIZE", 4, 6, "code to prefetch, in units of 128 bytes", 110, 110},
    {"INST_PREF_SIZE", 4, 8, "code to prefetch, in units of 128 bytes", 120},
    {"NAMED_BAR_CNT", 14, 3, "named barriers, in fours", 125},
    {"DYNAMIC_VGPR", 17, 1, "fixed VGPRs|dynamic VGPRs", 125},
    {"IMAGE_OP", 31, 1, "no image instructions|has image instructions", 110}};

constexpr Layout ScratchRing[]{{"WAVES", 0, 12, "the waves that scratch has room for; the driver sets it"},
                               {"WAVESIZE", 12, 13, "", 0, 100},
                               {"WAVESIZE", 12, 15, "", 110, 110},
                               {"WAVESIZE", 12, 18, "", 120}};

constexpr std::string_view TwoVgprs = "off|2 VGPRs";
constexpr std::string_view OneVgpr = "off|1 VGPR";
constexpr Layout PixelInputs[]{{"PERSP_SAMPLE", 0, 1, TwoVgprs},    {"PERSP_CENTER", 1, 1, TwoVgprs},
                               {"PERSP_CENTROID", 2, 1, TwoVgprs},  {"PERSP_PULL_MODEL", 3, 1, "off|3 VGPRs"},
                               {"LINEAR_SAMPLE", 4, 1, TwoVgprs},   {"LINEAR_CENTER", 5, 1, TwoVgprs},
                               {"LINEAR_CENTROID", 6, 1, TwoVgprs}, {"LINE_STIPPLE_TEX", 7, 1, OneVgpr},
                               {"POS_X_FLOAT", 8, 1, OneVgpr},      {"POS_Y_FLOAT", 9, 1, OneVgpr},
                               {"POS_Z_FLOAT", 10, 1, OneVgpr},     {"POS_W_FLOAT", 11, 1, OneVgpr},
                               {"FRONT_FACE", 12, 1, OneVgpr},      {"ANCILLARY", 13, 1, OneVgpr},
                               {"SAMPLE_COVERAGE", 14, 1, OneVgpr}, {"POS_FIXED_PT", 15, 1, OneVgpr}};

constexpr std::string_view StrideScale = "stride times 1|stride times 4|stride times 8|stride times 32";
constexpr Layout LastWordOfBuffer[]{
    {"DST_SEL_X", 0, 3, Channel, 0, 120},
    {"DST_SEL_Y", 3, 3, Channel, 0, 120},
    {"DST_SEL_Z", 6, 3, Channel, 0, 120},
    {"DST_SEL_W", 9, 3, Channel, 0, 120},
    {"NUM_FORMAT", 12, 3, "", 0, 90},
    {"DATA_FORMAT", 15, 4, "", 0, 90},
    {"FORMAT", 12, 7, "", 100, 100},
    {"FORMAT", 12, 6, "", 110, 120},
    {"STRIDE_SCALE", 18, 2, StrideScale, 120, 120},
    {"ELEMENT_SIZE", 19, 2, "2 bytes|4 bytes|8 bytes|16 bytes", 0, 80},
    {"INDEX_STRIDE", 21, 2, "8 lanes|16 lanes|32 lanes|64 lanes", 0, 120},
    {"ADD_TID_ENABLE", 23, 1, "off|the lane's number is added to the index", 0, 120},
    {"ATC", 24, 1, "GPU addresses|addresses are translated by the host", 70, 80},
    {"MTYPE", 27, 3, "the cache policy", 70, 80},
    {"RESOURCE_LEVEL", 24, 1, "must be 1", 100, 100},
    {"OOB_SELECT", 28, 2,
     "checks the index and the offset|checks the index|checks only for an empty buffer|checks the raw offset",
     100, 120},
    {"NUM_RECORDS_HI", 0, 6, "the top bits of the size", 125},
    {"STRIDE", 12, 14, "bytes for each record", 125},
    {"STRIDE_SCALE", 26, 2, StrideScale, 125},
    {"SWIZZLE_ENABLE", 28, 1, "linear|swizzled", 125},
    {"OOB_SELECT", 29, 1, "the rule for accesses out of bounds", 125},
    {"TYPE", 30, 2, "a buffer|not a buffer|not a buffer|not a buffer"}};

struct Register {
  std::string_view name;
  std::uint32_t number;
  std::span<const Layout> fields;
  std::span<const Layout> moreFields;
};

constexpr Register Registers[]{{"COMPUTE_PGM_RSRC1", 0x2E12, Resource1, ComputeResource1},
                               {"COMPUTE_PGM_RSRC2", 0x2E13, Resource2, ComputeResource2},
                               {"COMPUTE_PGM_RSRC3", 0x2E28, Resource3},
                               {"COMPUTE_TMPRING_SIZE", 0x2E18, ScratchRing},
                               {"SPI_SHADER_PGM_RSRC1_PS", 0x2C0A, Resource1},
                               {"SPI_SHADER_PGM_RSRC2_PS", 0x2C0B, Resource2, PixelResource2},
                               {"SPI_SHADER_PGM_RSRC1_VS", 0x2C4A, Resource1},
                               {"SPI_SHADER_PGM_RSRC2_VS", 0x2C4B, Resource2},
                               {"SPI_SHADER_PGM_RSRC1_GS", 0x2C8A, Resource1},
                               {"SPI_SHADER_PGM_RSRC2_GS", 0x2C8B, Resource2},
                               {"SPI_SHADER_PGM_RSRC1_ES", 0x2CCA, Resource1},
                               {"SPI_SHADER_PGM_RSRC2_ES", 0x2CCB, Resource2},
                               {"SPI_SHADER_PGM_RSRC1_HS", 0x2D0A, Resource1},
                               {"SPI_SHADER_PGM_RSRC2_HS", 0x2D0B, Resource2},
                               {"SPI_SHADER_PGM_RSRC1_LS", 0x2D4A, Resource1},
                               {"SPI_SHADER_PGM_RSRC2_LS", 0x2D4B, Resource2},
                               {"SPI_PS_INPUT_ENA", 0xA1B3, PixelInputs},
                               {"SPI_PS_INPUT_ADDR", 0xA1B4, PixelInputs},
                               {"SPI_TMPRING_SIZE", 0xA1BA, ScratchRing}};

/// For the fields whose unit or names depend on the GPU.
std::string meaningOf(const Field& field, const Gpu& gpu) {
  const auto value = static_cast<unsigned>(field.value);
  const auto vgprs = [&](bool isWave32) {
    return (value + 1) * vgprEncodingGranule(gpu, isWave32 ? 32 : 64);
  };
  if (field.name == "VGPRS")
    return !gpu.hasWave32 ? concat(vgprs(false), " VGPRs")
                          : concat(vgprs(true), " VGPRs in wave32, ", vgprs(false), " in wave64");
  if (field.name == "SGPRS")
    return concat((value + 1) * 8, " SGPRs");
  if (field.name == "LDS_SIZE")
    return concat(value * ldsGranule(gpu), " bytes of LDS");
  if (field.name == "ACCUM_OFFSET")
    return concat("AGPRs start at ", (value + 1) * 4);
  if (field.name == "WAVESIZE")
    return concat(value * scratchGranule(gpu), " bytes of scratch for each wave");
  if (field.name == "NUM_FORMAT")
    return amdgpu::MTBUFFormat::getNfmtName(value, gpu.subtarget()).str();
  if (field.name == "DATA_FORMAT")
    return amdgpu::MTBUFFormat::getDfmtName(value).str();
  return amdgpu::MTBUFFormat::getUnifiedFormatName(value, gpu.subtarget()).str();
}

void appendFields(Decoded& decoded, std::span<const Layout> layouts, std::uint32_t value, const Gpu& gpu) {
  for (const Layout& layout : layouts) {
    if (static_cast<unsigned>(gpu.generation) < layout.from ||
        static_cast<unsigned>(gpu.generation) > layout.to)
      continue;
    Field& field =
        decoded.fields.emplace_back(fieldOf(layout.name, value, layout.shift, layout.width, layout.meaning));
    if (layout.meaning.empty())
      field.meaning = meaningOf(field, gpu);
  }
}

} // namespace

Field fieldOf(std::string_view name, std::uint64_t word, unsigned shift, unsigned width,
              std::string_view meaning) {
  const std::uint64_t value = word >> shift & ((1U << width) - 1);
  if (const std::vector<std::string_view> choices = wordsOf(meaning, '|'); choices.size() > 1)
    meaning = value < choices.size() ? choices[value] : "";
  return {std::string(name), width == 1 ? concat(shift) : concat(shift + width - 1, ':', shift), value,
          std::string(meaning)};
}

std::optional<Decoded> decodeRegister(std::uint32_t number, std::uint32_t value, const Gpu& gpu) {
  for (const Register& candidate : Registers)
    if (number == candidate.number || number == candidate.number * 4) {
      Decoded decoded{std::string(candidate.name)};
      appendFields(decoded, candidate.fields, value, gpu);
      appendFields(decoded, candidate.moreFields, value, gpu);
      return decoded;
    }
  return std::nullopt;
}

std::optional<std::uint32_t> registerNumbered(std::string_view name) {
  for (const Register& candidate : Registers)
    if (llvm::StringRef(name).equals_insensitive(candidate.name))
      return candidate.number;
  return std::nullopt;
}

Decoded decodeLastWordOfBuffer(std::uint32_t value, const Gpu& gpu) {
  Decoded decoded{"last word of a buffer descriptor"};
  appendFields(decoded, LastWordOfBuffer, value, gpu);
  const auto named = [&](std::string_view name) {
    return std::ranges::find(decoded.fields, name, &Field::name);
  };
  if (static_cast<unsigned>(gpu.generation) >= 80 && static_cast<unsigned>(gpu.generation) <= 90 &&
      named("ADD_TID_ENABLE")->value != 0) {
    Field& format = *named("DATA_FORMAT");
    format.name = "STRIDE_HI";
    format.meaning = concat("with ADD_TID_ENABLE, bits 17:14 of the stride, adding ", format.value << 14,
                            " bytes; only format instructions take it for ", format.meaning);
  }
  return decoded;
}

} // namespace wavelens::reference
