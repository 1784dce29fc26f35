#include "target/launch.h"

#include "target/latencies.h"
#include "target/launch_options.h"
#include "text/strings.h"

#include "llvm/ADT/StringExtras.h"

namespace wavelens {
namespace {

LaunchOptions filledFrom(LaunchOptions launch, const LaunchOptions& weaker) {
  if (!launch.workgroupSize)
    launch.workgroupSize = weaker.workgroupSize;
  if (!launch.dynamicLds)
    launch.dynamicLds = weaker.dynamicLds;
  launch.arguments.insert(weaker.arguments.begin(), weaker.arguments.end());
  launch.latencies.insert(weaker.latencies.begin(), weaker.latencies.end());
  return launch;
}

} // namespace

LaunchOptions Launches::of(std::string_view kernel) const {
  const auto own = byKernel.find(std::string(kernel));
  return own == byKernel.end() ? all : filledFrom(own->second, all);
}

void inheritLaunches(Launches& launches, const Launches& weaker) {
  for (const auto& [kernel, launch] : weaker.byKernel)
    launches.byKernel[kernel] = filledFrom(launches.of(kernel), launch);
  launches.all = filledFrom(launches.all, weaker.all);
}

std::string setWorkgroupSize(LaunchOptions& launch, std::string_view size) {
  constexpr std::int64_t MostWorkItems = 1024;
  std::array<unsigned, 3> sides{1, 1, 1};
  std::size_t count = 0;
  for (const std::string_view written : llvm::split(size, ',')) {
    const std::int64_t side = parseInteger(trimmed(written)).value_or(0);
    if (side < 1 || count == sides.size())
      return concat("'", size,
                    "' is not a workgroup size; write X, X,Y or X,Y,Z, each at least 1, such as 16,16");
    sides[count++] = std::min(side, MostWorkItems + 1);
  }
  if (sides[0] * sides[1] * sides[2] > MostWorkItems)
    return concat("the workgroup size '", size, "' is too large; a workgroup has at most ", MostWorkItems,
                  " work-items");
  launch.workgroupSize = sides;
  return {};
}

std::string setDynamicLds(LaunchOptions& launch, std::string_view bytes) {
  constexpr std::int64_t MostBytes = 1 << 20;
  const std::int64_t number = parseInteger(trimmed(bytes)).value_or(-1);
  if (number < 0 || number > MostBytes)
    return concat("'", bytes, "' is not a size of dynamic LDS; write a number of bytes from 0 to ",
                  MostBytes);
  launch.dynamicLds = number;
  return {};
}

std::string addKernelArgument(LaunchOptions& launch, std::string_view definition) {
  const auto [left, right] = llvm::StringRef(definition).split('=');
  const std::string_view name = trimmed(left);
  const std::optional<std::int64_t> offset = parseInteger(name);
  const std::optional<std::int64_t> value = parseInteger(trimmed(right));
  if (name.empty() || !value || offset.value_or(0) < 0)
    return concat(
        "'", definition,
        "' does not give a kernel argument; write NAME=VALUE or OFFSET=VALUE, with an integer value");
  launch.arguments[offset ? concat(*offset) : std::string(name)] = *value;
  return {};
}

std::string addLatency(LaunchOptions& launch, std::string_view definition) {
  constexpr std::int64_t MostCycles = 100'000;
  const auto [left, right] = llvm::StringRef(definition).split('=');
  const std::string name = lowerCase(trimmed(left));
  const std::int64_t cycles = parseInteger(trimmed(right)).value_or(-1);
  if (std::ranges::count(LatencyNames, name, &LatencyName::name) == 0 || cycles < 0 || cycles > MostCycles)
    return concat("'", definition,
                  "' does not give a latency; write memory, lds, scalar or barrier, then = and ",
                  "a number of cycles from 0 to ", MostCycles, ", such as memory=800");
  launch.latencies[name] = cycles;
  return {};
}

} // namespace wavelens
