// The wrappers that compilers put around GPU code: Clang's offload bundles, plain and compressed, and LLVM's
// offload binaries. A linker sets one after another, with zeros between them.
#pragma once

#include "backend/container/finder.h"

namespace wavelens::container {

inline constexpr std::string_view BundleMagic = "__CLANG_OFFLOAD_BUNDLE__";

bool startsWithWrapper(std::string_view bytes);

/// Reads only their tables, and goes on at the next wrapper after a damaged one.
void findInWrappers(const Part& part, Finder& finder);

bool isAmdgpuTriple(std::string_view triple);
/// "gfx90a:xnack-" for "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-". Nothing for an entry that is not AMDGPU
/// code.
std::optional<std::string> gpuOfEntry(std::string_view id);

} // namespace wavelens::container
