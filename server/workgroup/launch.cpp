#include "workgroup/launch.h"

#include "analysis/declaration_index.h"
#include "text/strings.h"

namespace wavelens::workgroup {
namespace {

using Size = std::array<unsigned, 3>;

constexpr unsigned LargestWorkgroup = 1024;
/// COMPUTE_NUM_THREAD_X, as PAL counts registers; Y and Z follow it.
constexpr std::uint32_t ThreadCountRegister = 0x2E07;

const Setting* find(const Setting* map, std::string_view key) { return map ? map->find(key) : nullptr; }

std::optional<Size> requiredSize(const Function& kernel) {
  const Declared& declared = kernel.declared;
  const Setting* list =
      find(declared.metadata, declared.pipeline ? ".threadgroup_dimensions" : ".reqd_workgroup_size");
  Size size{};
  std::uint64_t items = 1;
  for (unsigned axis = 0; axis < size.size(); ++axis) {
    const std::int64_t count =
        list && list->children.size() == size.size()
            ? list->children[axis].number.value_or(0)
            : registerValue(find(declared.pipeline, ".registers"), ThreadCountRegister + axis).value & 0xFFFF;
    items *= size[axis] = std::clamp<std::int64_t>(count, 0, LargestWorkgroup + 1);
  }
  return items >= 1 && items <= LargestWorkgroup ? size
         : kernel.compiled                       ? kernel.compiled->workgroupSize
                                                 : std::nullopt;
}

} // namespace

unsigned enabledIds(const Function& kernel) {
  unsigned count = 0;
  for (const EntryRegister& entry : entryStateOf(kernel).registers)
    if (entry.input == Input::WorkItemId)
      count = std::max(count, entry.name.back() - 'X' + 1U);
  // A compiled shader takes its ids as its first arguments in VGPRs.
  return count == 0 && kernel.kind == FunctionKind::Shader ? 3 : std::max(count, 1U);
}

std::vector<Launch> launchesOf(const Function& kernel, bool readsOtherIds) {
  const LaunchOptions options = kernel.analysis->launches.of(kernel.name);
  Launch launch{.dynamicLds = options.dynamicLds};
  if (!launch.dynamicLds && kernel.compiled && !kernel.compiled->mayHaveDynamicLds)
    launch.dynamicLds = 0;
  const std::int64_t stated =
      numberOf(kernel.declared.metadata, ".max_flat_workgroup_size")
          .value_or(kernel.compiled ? kernel.compiled->mostWorkItems.value_or(LargestWorkgroup)
                                    : LargestWorkgroup);
  const unsigned most = std::clamp<std::int64_t>(stated, 1, LargestWorkgroup);
  const std::optional<Size> known = options.workgroupSize ? options.workgroupSize : requiredSize(kernel);
  if (known || (most < LargestWorkgroup && !readsOtherIds)) {
    launch.size = known.value_or(Size{most, 1, 1});
    return {launch};
  }
  std::vector<Launch> guesses;
  launch.isGuess = true;
  launch.isShapeGuess = readsOtherIds;
  for (const unsigned items :
       most < LargestWorkgroup ? std::vector{most} : std::vector{256U, 128U, 512U, 1024U})
    for (const unsigned width :
         readsOtherIds ? std::vector{16U, 32U, 64U, items, 8U, 4U, 128U} : std::vector{items})
      if (launch.size = {width, items / width, 1}; items % width == 0)
        guesses.push_back(launch);
  launch.size = {most, 1, 1};
  return guesses.empty() ? std::vector{launch} : guesses;
}

std::map<std::int64_t, std::uint8_t> knownBytesBehind(const Function& kernel, Input pointer,
                                                      const Launch& launch) {
  std::map<std::int64_t, std::uint8_t> bytes;
  const auto set = [&](std::int64_t offset, std::int64_t size, std::int64_t value) {
    for (int i = 0; i < std::min<std::int64_t>(size, sizeof value); ++i)
      bytes[offset + i] = value >> 8 * i;
  };
  // The packet has the three sizes from byte 4, and then two bytes of zeros.
  for (unsigned axis = 0; pointer == Input::DispatchPointer && axis < launch.size.size(); ++axis)
    set(4 + 2 * axis, 4, launch.size[axis]);
  if (pointer != Input::KernargPointer)
    return bytes;
  const std::map<std::string, std::int64_t> given = kernel.analysis->launches.of(kernel.name).arguments;
  for (const auto& [name, value] : given)
    if (const std::optional<std::int64_t> offset = parseInteger(name))
      set(*offset, 4, value);
  const Setting* arguments = find(kernel.declared.metadata, ".args");
  for (const Setting& argument : arguments ? std::span(arguments->children) : std::span<const Setting>{}) {
    const std::optional<std::int64_t> offset = numberOf(&argument, ".offset"),
                                      size = numberOf(&argument, ".size");
    const std::string kind = argument.find(".value_kind") ? argument.find(".value_kind")->text : "";
    if (!offset || !size)
      continue;
    for (const std::string& name :
         {argument.find(".name") ? argument.find(".name")->text : kind, std::to_string(*offset)})
      if (given.contains(name))
        set(*offset, *size, given.at(name));
    if (const unsigned axis = kind.empty() ? 3 : kind.back() - 'x';
        axis < launch.size.size() && startsWithAny(kind, {"hidden_group_size_", "hidden_remainder_"}))
      set(*offset, *size, contains(kind, "size") ? launch.size[axis] : 0);
  }
  return bytes;
}

std::optional<std::uint32_t> preloadedArgument(const Function& kernel, const Launch& launch, unsigned word) {
  const Declaration* descriptor = kernel.declared.descriptor;
  const std::int64_t first =
      numberOf(descriptor ? &descriptor->root : nullptr, ".amdhsa_user_sgpr_kernarg_preload_offset")
          .value_or(0);
  const std::map<std::int64_t, std::uint8_t> bytes = knownBytesBehind(kernel, Input::KernargPointer, launch);
  std::uint32_t value = 0;
  for (unsigned i = 0; i < 4; ++i) {
    const auto byte = bytes.find((first + word) * 4 + i);
    if (byte == bytes.end())
      return std::nullopt;
    value |= std::uint32_t{byte->second} << 8 * i;
  }
  return value;
}

} // namespace wavelens::workgroup
