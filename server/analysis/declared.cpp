// Reads each notation's keys into the one form of Declared.
#include "analysis/declaration_index.h"

#include "target/resources.h"
#include "text/strings.h"

#include <bit>

namespace wavelens {
namespace {

constexpr std::uint32_t ComputeTmpringSize = 0xB860;
constexpr std::uint32_t SpiTmpringSize = 0x286E8;
/// In the pairs of `.amd_amdgpu_pal_metadata`, each of these is followed by the other stages' keys.
constexpr std::uint32_t LsVgprsKey = 0x10000021;
constexpr std::uint32_t LsSgprsKey = 0x10000028;
constexpr std::uint32_t LsScratchKey = 0x10000044;

Stated whole(const Setting* setting) {
  if (!setting || !setting->number || *setting->number < 0)
    return {};
  return {setting, static_cast<std::uint64_t>(*setting->number)};
}

Stated whole(const Setting* map, std::string_view key) { return whole(map ? map->find(key) : nullptr); }

Stated field(Stated word, std::uint8_t shift, std::uint8_t width, std::uint8_t bias = 0,
             std::uint32_t unit = 1) {
  if (!word)
    return {};
  return {word.setting, ((word.value >> shift & ((1U << width) - 1)) + bias) * unit, shift, width, bias,
          unit};
}

Stated either(Stated first, Stated second) { return first ? first : second; }

class Reader {
public:
  explicit Reader(Function& function)
      : function_(function), declared_(function.declared), gpu_(*function.gpu) {
    function.waveSize = function.compiled ? function.compiled->waveSize : gpu_.waveSize;
  }

  void descriptor(const Setting* keys) {
    const Stated wave32 = whole(keys, ".amdhsa_wavefront_size32");
    if (wave32)
      setWaveSize(declared_.waveSize.primary = {wave32.setting, wave32.value != 0 ? 32U : 64U});
    declared_.scratchSize.primary = whole(keys, ".amdhsa_private_segment_fixed_size");
    declared_.scratchEnabled = either(whole(keys, ".amdhsa_enable_private_segment"),
                                      whole(keys, ".amdhsa_system_sgpr_private_segment_wavefront_offset"));
    declared_.dynamicStack.primary = whole(keys, ".amdhsa_uses_dynamic_stack");
    declared_.kernargSize.primary = whole(keys, ".amdhsa_kernarg_size");
    declared_.ldsSize.primary = whole(keys, ".amdhsa_group_segment_fixed_size");
    declared_.vgprs.primary = whole(keys, ".amdhsa_next_free_vgpr");
    declared_.sgprs.primary = whole(keys, ".amdhsa_next_free_sgpr");
    declared_.accumOffset = whole(keys, ".amdhsa_accum_offset");
    declared_.userSgprs = whole(keys, ".amdhsa_user_sgpr_count");
  }

  void hsaMetadata(const Setting* keys) {
    declared_.scratchSize.metadata = whole(keys, ".private_segment_fixed_size");
    declared_.dynamicStack.metadata = whole(keys, ".uses_dynamic_stack");
    declared_.kernargSize.metadata = whole(keys, ".kernarg_segment_size");
    declared_.ldsSize.metadata = whole(keys, ".group_segment_fixed_size");
    declared_.waveSize.metadata = whole(keys, ".wavefront_size");
    declared_.vgprs.metadata = whole(keys, ".vgpr_count");
    declared_.sgprs.metadata = whole(keys, ".sgpr_count");
  }

  void kernelCode(const Setting* keys) {
    if (const Stated wave32 = whole(keys, "enable_wavefront_size32"))
      setWaveSize(declared_.waveSize.primary = {wave32.setting, wave32.value != 0 ? 32U : 64U});
    declared_.scratchSize.primary = whole(keys, "workitem_private_segment_byte_size");
    declared_.scratchEnabled = either(whole(keys, "enable_sgpr_private_segment_wave_byte_offset"),
                                      whole(keys, "compute_pgm_rsrc2_scratch_en"));
    declared_.dynamicStack.primary = whole(keys, "is_dynamic_callstack");
    declared_.kernargSize.primary = whole(keys, "kernarg_segment_byte_size");
    declared_.ldsSize.primary = whole(keys, "workgroup_group_segment_byte_size");
    declared_.userSgprs = either(whole(keys, "user_sgpr_count"), whole(keys, "compute_pgm_rsrc2_user_sgpr"));
    declared_.vgprs = {vgprField(either(whole(keys, "granulated_workitem_vgpr_count"),
                                        whole(keys, "compute_pgm_rsrc1_vgprs"))),
                       whole(keys, "workitem_vgpr_count")};
    declared_.sgprs = {sgprField(either(whole(keys, "granulated_wavefront_sgpr_count"),
                                        whole(keys, "compute_pgm_rsrc1_sgprs")),
                                 0),
                       whole(keys, "wavefront_sgpr_count")};
  }

  void config(const Setting* pairs) {
    if (!function_.isEntryPoint())
      return;
    const Stated ring =
        either(registerValue(pairs, ComputeTmpringSize), registerValue(pairs, SpiTmpringSize));
    const unsigned granule = scratchGranule(gpu_);
    declared_.scratchSize.primary =
        field(ring, 12, std::bit_width(mostScratchPerWave(gpu_) / granule), 0, granule / function_.waveSize);
    const std::uint32_t first = resourceRegisterOf(function_.stage) * 4;
    // For the graphics stages, llc leaves the second register's bits to the driver.
    resourceRegisters(registerValue(pairs, first),
                      function_.stage == Stage::Cs ? registerValue(pairs, first + 4) : Stated{});
  }

  void palFunction(const Setting* keys) {
    declared_.backendStackSize = whole(keys, ".backend_stack_size");
    declared_.frameSize = whole(keys, ".stack_frame_size_in_bytes");
    declared_.ldsSize.primary = either(whole(keys, ".lds_size"), declared_.ldsSize.primary);
    declared_.vgprs.primary = either(whole(keys, ".vgpr_count"), declared_.vgprs.primary);
    declared_.sgprs.primary = either(whole(keys, ".sgpr_count"), declared_.sgprs.primary);
  }

  void palStage(const Setting* keys, const Setting* registers) {
    palWaveSize(registers);
    setWaveSize(declared_.waveSize.primary = whole(keys, ".wavefront_size"));
    const std::uint32_t first = resourceRegisterOf(function_.stage);
    resourceRegisters(registerValue(registers, first), registerValue(registers, first + 1));
    // Where both are stated, the driver may go by either, so the granulated ones are the twins.
    const Twins granulated{declared_.vgprs.primary, declared_.sgprs.primary};
    palFunction(keys);
    if (declared_.vgprs.primary.width == 0)
      declared_.vgprs.metadata = granulated.primary;
    if (declared_.sgprs.primary.width == 0)
      declared_.sgprs.metadata = granulated.metadata;
    declared_.scratchSize.primary = whole(keys, ".scratch_memory_size");
    declared_.scratchEnabled = either(whole(keys, ".scratch_en"), declared_.scratchEnabled);
    declared_.userSgprs = either(whole(keys, ".user_sgprs"), declared_.userSgprs);
  }

  void palPairs(const Setting* pairs) {
    palStage(nullptr, pairs);
    // By Stage; PAL counts from LS to CS.
    constexpr std::array<std::uint32_t, 7> Positions{6, 5, 4, 3, 1, 2, 0};
    const std::uint32_t position = Positions[static_cast<std::size_t>(function_.stage)];
    declared_.scratchSize.primary = registerValue(pairs, LsScratchKey + position);
    declared_.vgprs.metadata = registerValue(pairs, LsVgprsKey + position);
    declared_.sgprs.metadata = registerValue(pairs, LsSgprsKey + position);
  }

private:
  void setWaveSize(Stated size) {
    if (size && !function_.compiled && gpu_.hasWave32 && (size.value == 32 || size.value == 64))
      function_.waveSize = size.value;
  }

  void palWaveSize(const Setting* registers) {
    struct Wave32Bit {
      Stage stage;
      std::uint32_t number;
      std::uint8_t bit;
    };
    constexpr std::array<Wave32Bit, 5> Bits{{{Stage::Cs, 0x2E00, 15},
                                             {Stage::Ps, 0xA1B6, 15},
                                             {Stage::Hs, 0xA2D5, 21},
                                             {Stage::Gs, 0xA2D5, 22},
                                             {Stage::Vs, 0xA2D5, 23}}};
    for (const Wave32Bit& where : Bits)
      if (const Stated flag = field(registerValue(registers, where.number), where.bit, 1);
          flag && where.stage == function_.stage)
        setWaveSize({flag.setting, flag.value != 0 ? 32U : 64U});
  }

  Stated vgprField(Stated word) const {
    return field(word, 0, 6, 1, vgprEncodingGranule(gpu_, function_.waveSize));
  }
  Stated sgprField(Stated word, std::uint8_t shift) const {
    return gpu_.allocatesSgprs ? field(word, shift, 4, 1, SgprEncodingGranule) : Stated{};
  }

  void resourceRegisters(Stated first, Stated second) {
    declared_.vgprs.primary = vgprField(first);
    declared_.sgprs.primary = sgprField(first, 6);
    declared_.resources2 = second;
    declared_.scratchEnabled = field(second, 0, 1);
    declared_.userSgprs = field(second, 1, 5);
    if (function_.stage == Stage::Cs)
      declared_.ldsSize.primary = field(second, 15, 9, 0, ldsGranule(gpu_));
  }

  Function& function_;
  Declared& declared_;
  const Gpu& gpu_;
};

} // namespace

std::optional<std::int64_t> numberOf(const Setting* map, std::string_view key) {
  const Setting* setting = map ? map->find(key) : nullptr;
  return setting ? setting->number : std::nullopt;
}

/// Keys are numbers, which PAL may follow with the register's name: '0x2e13 (COMPUTE_PGM_RSRC2)'.
Stated registerValue(const Setting* map, std::uint32_t number) {
  for (const Setting& pair : map ? std::span(map->children) : std::span<const Setting>{}) {
    if (parseInteger(std::string_view(pair.key).substr(0, pair.key.find(' '))) != number || !pair.number)
      continue;
    return {&pair, static_cast<std::uint32_t>(*pair.number)};
  }
  return {};
}

void readDeclared(Function& function, const DeclarationIndex& index) {
  Reader reader(function);
  const Declared& declared = function.declared;
  if (declared.pipeline && declared.statesStage)
    return reader.palStage(declared.metadata, declared.pipeline->find(".registers"));
  if (declared.pipeline)
    return reader.palFunction(declared.metadata);
  if (index.palPairs() && declared.statesStage && !declared.descriptor)
    return reader.palPairs(index.palPairs());
  reader.hsaMetadata(declared.metadata);
  if (!declared.descriptor)
    return;
  if (declared.descriptor->kind == Declaration::Kind::Descriptor)
    reader.descriptor(&declared.descriptor->root);
  else if (declared.descriptor->kind == Declaration::Kind::KernelCode)
    reader.kernelCode(&declared.descriptor->root);
  else
    reader.config(&declared.descriptor->root);
}

} // namespace wavelens
