// Reads the values of a launch as users write them, and merges the launches of several sources.
#pragma once

#include "target/launch.h"

namespace wavelens {

/// From "X[,Y[,Z]]". Gives what is wrong with it, or an empty string.
std::string setWorkgroupSize(LaunchOptions& launch, std::string_view size);
/// From a number of bytes, likewise.
std::string setDynamicLds(LaunchOptions& launch, std::string_view bytes);
/// From "NAME=VALUE" or "OFFSET=VALUE", likewise.
std::string addKernelArgument(LaunchOptions& launch, std::string_view definition);
/// From "NAME=CYCLES", likewise.
std::string addLatency(LaunchOptions& launch, std::string_view definition);

/// Adds what a weaker source says and `launches` do not. What they say for all kernels beats what it says for
/// one.
void inheritLaunches(Launches& launches, const Launches& weaker);

} // namespace wavelens
