// .wavelens.json: options for the files below it, by glob.
#pragma once

#include "target/option_source.h"
#include "text/file_system.h"

namespace wavelens {

constexpr std::string_view ProjectFileName = ".wavelens.json";

/// What the nearest project file above `path` says about it. Each place looked at is added to `consulted`.
OptionSource projectOptions(const std::string& path, const FileSystem& files,
                            std::vector<std::string>& consulted);

/// Reads a JSON object with a project file's keys for options, which the editor's settings share.
Options optionsFromJson(std::string_view object, const std::string& folder,
                        std::vector<std::string>& problems);

/// `*`, `?`, `[a-z]` and `{a,b}` stay inside a name, and `**` spans folders. A glob without a slash matches a
/// name at any depth, and one that matches a folder matches all in it.
bool matchesGlob(std::string_view glob, std::string_view relativePath);

} // namespace wavelens
