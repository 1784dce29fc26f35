// The `.amdhsa_*` directives of a kernel descriptor and the keys of HSA and PAL metadata, in plain text.
#pragma once

#include "target/gpu.h"

#include <optional>

namespace wavelens::reference {

struct SettingFacts {
  std::string_view name;
  std::string_view meaning;
  /// "0 or 1", "0 to 256".
  std::string range;
  /// What holds if it is left out; empty if it is required.
  std::string byDefault;
  /// The GPUs that have it, if this one does not; else empty.
  std::string_view onlyOn;
};

/// All of them, with their ranges and defaults on this GPU. Those that it lacks have `onlyOn` set.
std::vector<SettingFacts> descriptorDirectives(const Gpu& gpu);
std::optional<SettingFacts> descriptorDirective(std::string_view name, const Gpu& gpu);

enum class MetadataKind { Hsa, Pal };

/// The keys of the map under the key `parent`, which is empty at the top. The entries of
/// `.shader_functions` and of `.shaders` count as being directly under those keys.
std::vector<SettingFacts> metadataKeysUnder(MetadataKind kind, std::string_view parent, const Gpu& gpu);
/// Where `parent` does not have the key, any map of this kind that does.
std::optional<SettingFacts> metadataKey(MetadataKind kind, std::string_view parent, std::string_view key,
                                        const Gpu& gpu);

/// Replaces the names in braces, such as {vgprs}, with this GPU's limits.
std::string withLimitsOf(const Gpu& gpu, std::string_view text);

} // namespace wavelens::reference
