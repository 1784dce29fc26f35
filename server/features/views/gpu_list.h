// The GPUs from which a user may pick.
#pragma once

#include <string>
#include <vector>

namespace wavelens {

struct GpuChoice {
  std::string name;
  /// The name that people know the architecture by, such as "RDNA 3".
  std::string family;
};

/// Every GPU that LLVM knows, oldest first.
std::vector<GpuChoice> gpuChoices();

} // namespace wavelens
