// How long the analysis of a program may take.
#pragma once

#include "program/program.h"
#include "support/time_limit.h"
#include "target/options.h"

namespace wavelens {

/// Many times what the slowest real kernels need.
inline std::chrono::seconds timeToAnalyse(const Program& program, const Limits& limits) {
  constexpr std::uint64_t InstructionsPerShare = 20'000;
  constexpr std::uint64_t Longest = std::chrono::seconds(std::chrono::years(1)).count();
  const std::uint64_t shares = 1 + program.instructions.size() / InstructionsPerShare;
  return std::chrono::seconds(std::min(std::min(limits.assemblySeconds, Longest) * shares, Longest));
}

} // namespace wavelens
