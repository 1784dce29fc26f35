// The GPUs from which a user may pick.
#pragma once

#include <string>
#include <vector>

namespace wavelens {

struct GpuChoice {
  std::string name;
  /// The name that people know the architecture by, such as "RDNA 3".
  std::string family;
  /// What a user may choose besides the GPU.
  std::vector<unsigned> waveSizes;
  bool hasXnack = false;
};

/// Every GPU that LLVM knows, oldest first.
std::vector<GpuChoice> gpuChoices();

} // namespace wavelens
