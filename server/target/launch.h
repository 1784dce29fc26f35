// What the user says about a kernel's launch, since the kernel's text does not say all of it.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace wavelens {

struct LaunchOptions {
  std::optional<std::array<unsigned, 3>> workgroupSize;
  /// The bytes of LDS that the launch adds to what the kernel declares.
  std::optional<std::uint64_t> dynamicLds;
  /// By name, or by offset in decimal.
  std::map<std::string, std::int64_t> arguments;
  /// What the estimate of cycles is to assume, by the names in target/latencies.h.
  std::map<std::string, unsigned> latencies;

  bool operator==(const LaunchOptions&) const = default;
};

struct Launches {
  LaunchOptions all;
  std::map<std::string, LaunchOptions> byKernel;

  /// The kernel's own values, and those of `all` where it has none.
  LaunchOptions of(std::string_view kernel) const;
  bool operator==(const Launches&) const = default;
};

} // namespace wavelens
