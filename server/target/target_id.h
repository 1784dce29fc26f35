// The spellings of a target: triples old and new, target ids, GPUs' names and lists of features.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wavelens {

/// What one spelling states. The rest is empty, and nothing is checked against LLVM's tables yet.
struct TargetId {
  /// With the `amdgcn` architecture and otherwise as written, since LLVM compares target ids as strings.
  std::string triple;
  /// In place of `triple`: "x86_64", or "r600".
  std::string otherArchitecture;
  std::string cpu;
  /// For a triple such as `amdgpu9.4`: how the names of its GPUs start, and the one that stands for them all.
  std::string familyPrefix;
  std::string familyCpu;
  /// "+xnack" for `:xnack+`.
  std::vector<std::string> features;
};

/// "amdgcn--amdpal", "amdgpu11.00--amdpal" or "amdgcn-amd-amdhsa--gfx90a:xnack+". An architecture that LLVM
/// has never heard of states nothing.
TargetId parseTriple(std::string_view spelling);
/// "gfx90a" or "gfx90a:xnack+", in either case. "generic" states nothing.
TargetId parseCpu(std::string_view spelling);
/// As llc and llvm-mc take the triple of their command lines: "amdgcn-unknown-amdpal" for "amdgcn-amdpal".
std::string normalTriple(const std::string& triple);
/// Each with its sign.
std::vector<std::string> splitFeatures(std::string_view list);

/// gfx942 for gfx940 and gfx941, which LLVM has dropped; else empty.
std::string_view successorOf(std::string_view cpu);
/// For a GPU that LLVM does not know.
std::string explainUnknownGpu(std::string_view cpu);
/// The last GPU that a path names, or its successor; else empty.
std::string gpuNamedIn(std::string_view path);

} // namespace wavelens
