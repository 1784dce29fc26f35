// A user who names a GPU seldom names its wave size or its XNACK mode, and code that is written for one does
// not assemble under the other. This finds the one that the text is written for.
#pragma once

#include "engine/reading.h"
#include "target/gpu.h"

namespace wavelens {

/// For assembly whose GPU is known. LLVM's default stands unless fewer lines fail without it.
Reading readWithUnstatedFeatures(Job job);

bool hasBothWaveSizes(const Gpu& gpu);

} // namespace wavelens
