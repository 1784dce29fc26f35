#include "analysis/entry_state.h"

#include "text/strings.h"

#include <algorithm>

namespace wavelens {
namespace {

/// One input, by its name in each notation.
struct Preload {
  Input input;
  std::uint8_t count;
  std::string_view name;
  std::string_view directive;
  std::string_view kernelCodeKey;
  std::string_view mirKey;
};

/// In the order in which the hardware loads them.
constexpr std::array UserPreloads{
    Preload{Input::Srsrc, 4, "SRSRC", ".amdhsa_user_sgpr_private_segment_buffer",
            "enable_sgpr_private_segment_buffer", "privateSegmentBuffer"},
    Preload{Input::DispatchPointer, 2, "dispatch pointer", ".amdhsa_user_sgpr_dispatch_ptr",
            "enable_sgpr_dispatch_ptr", "dispatchPtr"},
    Preload{Input::QueuePointer, 2, "queue pointer", ".amdhsa_user_sgpr_queue_ptr", "enable_sgpr_queue_ptr",
            "queuePtr"},
    Preload{Input::KernargPointer, 2, "kernarg pointer", ".amdhsa_user_sgpr_kernarg_segment_ptr",
            "enable_sgpr_kernarg_segment_ptr", "kernargSegmentPtr"},
    Preload{Input::DispatchId, 2, "dispatch id", ".amdhsa_user_sgpr_dispatch_id", "enable_sgpr_dispatch_id",
            "dispatchID"},
    Preload{Input::FlatScratchInit, 2, "flat scratch base", ".amdhsa_user_sgpr_flat_scratch_init",
            "enable_sgpr_flat_scratch_init", "flatScratchInit"},
    Preload{Input::PrivateSegmentSize, 1, "private segment size", ".amdhsa_user_sgpr_private_segment_size",
            "enable_sgpr_private_segment_size", "privateSegmentSize"},
    Preload{Input::Other, 1, "workgroup count X", "", "enable_sgpr_grid_workgroup_count_x", ""},
    Preload{Input::Other, 1, "workgroup count Y", "", "enable_sgpr_grid_workgroup_count_y", ""},
    Preload{Input::Other, 1, "workgroup count Z", "", "enable_sgpr_grid_workgroup_count_z", ""},
};

constexpr std::array SystemPreloads{
    Preload{Input::WorkgroupId, 1, "workgroup id X", ".amdhsa_system_sgpr_workgroup_id_x",
            "enable_sgpr_workgroup_id_x", "workGroupIDX"},
    Preload{Input::WorkgroupId, 1, "workgroup id Y", ".amdhsa_system_sgpr_workgroup_id_y",
            "enable_sgpr_workgroup_id_y", "workGroupIDY"},
    Preload{Input::WorkgroupId, 1, "workgroup id Z", ".amdhsa_system_sgpr_workgroup_id_z",
            "enable_sgpr_workgroup_id_z", "workGroupIDZ"},
    Preload{Input::WorkgroupInfo, 1, "workgroup info", ".amdhsa_system_sgpr_workgroup_info",
            "enable_sgpr_workgroup_info", "workGroupInfo"},
};
/// The same four, as amd_kernel_code_t may also spell them, and as PAL's `.compute_registers` do.
constexpr std::array<std::string_view, 4> ResourceFields{"tgid_x_en", "tgid_y_en", "tgid_z_en", "tg_size_en"};
constexpr unsigned FirstSystemBit = 7;

constexpr std::array CompilerInputs{
    Preload{Input::WaveOffset, 1, "wave offset", "", "", "privateSegmentWaveByteOffset"},
    Preload{Input::WorkItemId, 1, "work-item id X", "", "", "workItemIDX"},
    Preload{Input::WorkItemId, 1, "work-item id Y", "", "", "workItemIDY"},
    Preload{Input::WorkItemId, 1, "work-item id Z", "", "", "workItemIDZ"},
    Preload{Input::Other, 2, "implicit argument pointer", "", "", "implicitArgPtr"},
    Preload{Input::Other, 2, "implicit buffer pointer", "", "", "implicitBufferPtr"},
    Preload{Input::Other, 1, "LDS kernel id", "", "", "LDSKernelId"},
};

constexpr unsigned MostUserSgprs = 32;

class Builder {
public:
  explicit Builder(const Function& function)
      : gpu_(*function.gpu), abi_(gpu_.target.abi()), function_(function), declared_(function.declared) {}

  EntryState build() {
    const bool hasDescriptor =
        declared_.descriptor && declared_.descriptor->kind != Declaration::Kind::Config;
    if (function_.compiled)
      fromCompiler(*function_.compiled);
    if (!function_.isEntryPoint())
      fromCallingConvention();
    else if (hasDescriptor && !declared_.descriptorIsBroken && state_.registers.empty())
      fromDescriptor(*declared_.descriptor);
    else if (abi_ != Abi::Hsa && !hasDescriptor)
      fromStage();
    std::ranges::stable_sort(state_.registers, {},
                             [](const EntryRegister& entry) { return entry.registers.first; });
    return std::move(state_);
  }

private:
  /// An earlier, better source wins.
  void add(RegRange registers, Input input, std::string_view name, bool isCertain = true) {
    const auto overlaps = [&](const EntryRegister& entry) { return entry.registers.overlaps(registers); };
    if (!registers.empty() && std::ranges::none_of(state_.registers, overlaps))
      state_.registers.push_back({registers, input, std::string(name), isCertain});
  }

  void addNext(std::uint64_t count, Input input, std::string_view name, bool isCertain = true) {
    count = std::min<std::uint64_t>(count, MostUserSgprs);
    add({sgpr(next_), static_cast<std::uint8_t>(count)}, input, name, isCertain);
    next_ += count;
  }

  void fromCompiler(const CompiledFunction& compiled) {
    if (function_.isEntryPoint() && abi_ == Abi::Pal)
      add({gitPointer(), 1}, Input::GitPointer, "GIT pointer");
    for (const auto& [registers, key] : compiled.inputs) {
      Preload found{Input::Other, 0, key};
      for (const std::span<const Preload> table :
           {std::span<const Preload>(UserPreloads), std::span<const Preload>(SystemPreloads),
            std::span<const Preload>(CompilerInputs)})
        if (const auto preload = std::ranges::find(table, key, &Preload::mirKey); preload != table.end())
          found = *preload;
      if (found.input == Input::Srsrc && gpu_.architectedScratch)
        continue;
      const auto packed = std::ranges::find(state_.registers, registers, &EntryRegister::registers);
      if (found.input == Input::WorkItemId && packed != state_.registers.end())
        packed->name = packed->name.ends_with("id X") ? concat("work-item ids X and ", found.name.back())
                                                      : "work-item ids X, Y and Z";
      add(registers, found.input, found.name);
    }
    if (compiled.waveOffset)
      add({*compiled.waveOffset, 1}, Input::WaveOffset, "wave offset");
    state_.isComplete = function_.kind == FunctionKind::Kernel && !state_.registers.empty();
  }

  void fromCallingConvention() {
    const bool isChain = function_.kind == FunctionKind::Chain;
    if (!gpu_.usesFlatScratch)
      add({sgpr(isChain ? 48 : 0), 4}, Input::Srsrc, "SRSRC");
    if (isChain)
      return;
    add({ReturnAddress, 2}, Input::ReturnAddress, "return address");
    add({StackPointer, 1}, Input::StackPointer, "stack pointer");
    add({FramePointer, 1}, Input::FramePointer, "caller's frame pointer");
  }

  void fromDescriptor(const Declaration& descriptor) {
    const bool isKernelCode = descriptor.kind == Declaration::Kind::KernelCode;
    state_.isComplete = !descriptor.root.find("compute_pgm_resource_registers");
    const auto valueOf = [&](std::string_view key, std::int64_t otherwise = 0) {
      const Setting* setting = descriptor.root.find(key);
      state_.isComplete &= !setting || setting->number;
      return setting ? setting->number.value_or(otherwise) : otherwise;
    };
    for (const Preload& preload : UserPreloads)
      if (valueOf(isKernelCode ? preload.kernelCodeKey : preload.directive) != 0)
        addNext(preload.count, preload.input, preload.name);
    const std::int64_t skipped = valueOf(".amdhsa_user_sgpr_kernarg_preload_offset");
    addNext(valueOf(".amdhsa_user_sgpr_kernarg_preload_length"), Input::PreloadedKernarg,
            concat("kernel arguments from byte ", skipped * 4));
    if (declared_.userSgprs)
      next_ = std::min<std::uint64_t>(declared_.userSgprs.value, MostUserSgprs);

    std::array<bool, 4> enabled{};
    for (std::size_t i = 0; i < enabled.size(); ++i)
      enabled[i] = 0 != (isKernelCode ? valueOf(SystemPreloads[i].kernelCodeKey,
                                                valueOf(concat("compute_pgm_rsrc2_", ResourceFields[i])))
                                      : valueOf(SystemPreloads[i].directive, i == 0 ? 1 : 0));
    addSystemSgprs(enabled, declared_.scratchEnabled.value != 0, true);
    addWorkItemIds(isKernelCode
                       ? valueOf("enable_vgpr_workitem_id", valueOf("compute_pgm_rsrc2_tidig_comp_cnt"))
                       : valueOf(".amdhsa_system_vgpr_workitem_id"));
  }

  void addSystemSgprs(const std::array<bool, 4>& enabled, bool scratch, bool isCertain) {
    if (gpu_.architectedSgprs) {
      add({Reg::Ttmp0 + 9, 1}, Input::WorkgroupId, "workgroup id X");
      add({Reg::Ttmp0 + 7, 1}, Input::WorkgroupId, "workgroup ids Y and Z");
    }
    for (std::size_t i = 0; i < enabled.size(); ++i)
      if (enabled[i] && !(gpu_.isAtLeast(Generation::Gfx12) && SystemPreloads[i].input == Input::WorkgroupId))
        addNext(1, SystemPreloads[i].input, SystemPreloads[i].name, isCertain);
    if (scratch && !gpu_.architectedScratch)
      addNext(1, Input::WaveOffset, "wave offset", isCertain);
  }

  void addWorkItemIds(std::int64_t last) {
    if (gpu_.packedWorkItemIds)
      return add({vgpr(0), 1}, Input::WorkItemId,
                 last == 0   ? "work-item id X"
                 : last == 1 ? "work-item ids X and Y"
                             : "work-item ids X, Y and Z");
    for (unsigned axis = 0; axis <= std::clamp<std::int64_t>(last, 0, 2); ++axis)
      add({vgpr(axis), 1}, Input::WorkItemId, CompilerInputs[axis + 1].name);
  }

  bool isMerged() const {
    return gpu_.mergesStages && (function_.stage == Stage::Hs || function_.stage == Stage::Gs);
  }
  Reg gitPointer() const { return sgpr(isMerged() ? 8 : 0); }

  void fromStage() {
    if (!declared_.statesStage && !function_.compiled)
      return;
    if (abi_ == Abi::Pal)
      add({gitPointer(), 1}, Input::GitPointer, "GIT pointer");
    if (isMerged() && !gpu_.architectedScratch)
      add({sgpr(5), 1}, Input::WaveOffset, "wave offset");
    if (function_.compiled || declared_.userSgprs.value == 0)
      return;
    // llc leaves a shader's own arguments out of the user SGPR count, so what follows them is only likely.
    next_ = isMerged() ? 8 : 0;
    for (std::uint64_t i = 0; i < std::min<std::uint64_t>(declared_.userSgprs.value, MostUserSgprs); ++i)
      addNext(1, Input::UserData, concat("user data ", i));
    if (function_.stage != Stage::Cs)
      return;
    const Setting* registers = declared_.pipeline ? declared_.pipeline->find(".compute_registers") : nullptr;
    const auto valueOf = [&](std::string_view name, std::uint64_t bits) {
      const Setting* setting = registers ? registers->find(concat('.', name)) : nullptr;
      return setting ? setting->number.value_or(0) : static_cast<std::int64_t>(bits);
    };
    std::array<bool, 4> enabled{};
    for (std::size_t i = 0; i < enabled.size(); ++i)
      enabled[i] = valueOf(ResourceFields[i], declared_.resources2.value >> (FirstSystemBit + i) & 1) != 0;
    addSystemSgprs(enabled, declared_.scratchEnabled.value != 0, false);
    addWorkItemIds(valueOf("tidig_comp_cnt", declared_.resources2.value >> 11 & 3));
  }

  const Gpu& gpu_;
  Abi abi_;
  const Function& function_;
  const Declared& declared_;
  EntryState state_;
  unsigned next_ = 0;
};

} // namespace

const EntryState& entryStateOf(const Function& function) {
  return function.results.get("entry state", [&] { return Builder(function).build(); });
}

} // namespace wavelens
