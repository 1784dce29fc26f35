#include "target/triton.h"

#include "target/launch_options.h"
#include "text/strings.h"

#include <nlohmann/json.hpp>

namespace wavelens {

std::optional<OptionSource> tritonOptions(const std::string& path, const FileSystem& files,
                                          std::vector<std::string>& consulted) {
  using Json = nlohmann::json;
  constexpr std::uint64_t MostBytes = 1 << 20;
  const auto* form =
      std::ranges::find_if(TritonForms, [&](std::string_view end) { return path.ends_with(end); });
  if (form == std::end(TritonForms) || !path.starts_with('/'))
    return std::nullopt;
  consulted.push_back(path.substr(0, path.size() - form->size()) + ".json");
  const SourceRef file = files.read(consulted.back(), MostBytes).file;
  Json root = file ? Json::parse(file->text(), nullptr, /*allow_exceptions=*/false) : Json();
  if (!root.is_object() || !root["num_warps"].is_number_unsigned() || !root["shared"].is_number_unsigned())
    return std::nullopt;
  const auto valueOf = [&](const char* key) -> const Json& {
    return root["target"].contains(key) ? root["target"][key] : root[key];
  };

  OptionSource source{.origin = "Triton's JSON"};
  if (const Json& gpu = valueOf("arch"); gpu.is_string() && gpu.get<std::string>().starts_with("gfx"))
    source.options.cpu = gpu;
  // Its launcher always has one dimension, and adds all the LDS.
  LaunchOptions& launch = source.options.launches.all;
  std::vector<std::string> problems{setDynamicLds(launch, root["shared"].dump())};
  if (const Json& waveSize = valueOf("warp_size"); waveSize.is_number_unsigned())
    problems.push_back(setWorkgroupSize(launch, concat(std::uint64_t{root["num_warps"].get<std::uint32_t>()} *
                                                       waveSize.get<std::uint32_t>())));
  for (const std::string& problem : problems)
    if (!problem.empty())
      source.problems.push_back({{}, problem});
  return source;
}

} // namespace wavelens
