// The GPU and the ABI that a file is read for.
#pragma once

#include <string>

namespace wavelens {

enum class Abi { Hsa, Pal, Mesa };

struct Target {
  /// In LLVM 22's spelling, with the `amdgcn` architecture.
  std::string triple;
  std::string cpu;
  /// As for -mattr.
  std::string features;
  /// Where `cpu` came from, such as "command line", "RUN line", ".amdgcn_target" or "guess".
  std::string origin;
  /// Nothing states the GPU, so a finding that holds only on this one is not a warning.
  bool guessed = false;

  /// Triples without an OS use Mesa's conventions.
  Abi abi() const {
    if (triple.find("amdhsa") != std::string::npos)
      return Abi::Hsa;
    return triple.find("amdpal") != std::string::npos ? Abi::Pal : Abi::Mesa;
  }
  bool operator==(const Target&) const = default;
};

} // namespace wavelens
