// Triton's cache keeps a kernel in several forms, NAME.llir, NAME.amdgcn and NAME.hsaco, beside NAME.json,
// which says how it is launched.
#pragma once

#include "target/option_source.h"
#include "text/file_system.h"

namespace wavelens {

/// The extensions of the forms, the best to check first: the assembly is what runs, and has lines that a user
/// can open.
inline constexpr std::string_view TritonForms[] = {".amdgcn", ".hsaco", ".llir"};

/// The GPU and the launch. Nothing unless `path` is such a form, beside Triton's JSON.
std::optional<OptionSource> tritonOptions(const std::string& path, const FileSystem& files,
                                          std::vector<std::string>& consulted);

} // namespace wavelens
