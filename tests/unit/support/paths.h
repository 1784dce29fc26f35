// Where tests find the project's files and the built product.
#pragma once

#include <string>
#include <string_view>

namespace wavelens::testing {

/// `relative` is from the project's root.
std::string projectPath(std::string_view relative);
std::string productBinary();
/// One of LLVM 22's tools, such as "llvm-mc".
std::string llvmTool(std::string_view name);

} // namespace wavelens::testing
