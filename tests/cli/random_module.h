// Random LLVM IR, for holding wavelens against what llc says of its own output.
#pragma once

#include <string>
#include <string_view>

namespace wavelens::testing {

/// Ends each line of inline assembly that is the first to read the result of the load just before it.
constexpr std::string_view FirstUseMark = "; first use";

/// HSA kernels and the functions that they call, with frames, LDS, loops, branches and loads of each kind.
/// A seed gives the same text on every machine.
std::string randomModule(unsigned seed);

} // namespace wavelens::testing
