// LLVM's intrinsics, with the signatures that its tables give them.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace wavelens::reference {

struct Intrinsic {
  /// Without the suffixes that name overloaded types.
  std::string_view name;
  /// An overloaded type is called T0, T1 and so on.
  std::string result;
  std::vector<std::string> parameters;
  /// "T0 is any float type".
  std::vector<std::string> overloads;
};

/// By its full name, such as "llvm.amdgcn.readlane.i32".
std::optional<Intrinsic> intrinsicNamed(std::string_view name);
/// Those of `llvm.amdgcn.`, then those of every target.
const std::vector<Intrinsic>& intrinsics();
/// Plain text; empty where we have none.
std::string describeIntrinsic(std::string_view name);

} // namespace wavelens::reference
