// What passes between the server, the worker host and a worker besides the job itself.
#pragma once

#include "backend/worker/worker.h"

#include <array>

namespace wavelens {

constexpr std::string_view HostArgument = "--worker-host";

/// Asks the host for a worker.
struct Order {
  /// From serveWorkersIfAsked, since the two processes may be loaded at different addresses.
  std::intptr_t mainOffset = 0;
  std::uint64_t memoryMiB = 0;
  unsigned seconds = 0;
};

/// The descriptors that go with an order.
struct OrderFiles {
  int socket = -1;
  /// The worker dies when the other end of this pipe closes.
  int lifeline = -1;
  int lastWords = -1;
};

/// Memory that a worker shares with the server, and so outlives it.
struct LastWords {
  volatile std::uint64_t progress;
  bool spoken;
  Death::Cause cause;
  std::chrono::milliseconds time;
  std::array<char, 1024> message;
  std::array<char, 3000> trace;
};

/// Turns this process into the host, which takes its orders from a socket.
[[noreturn]] void serveWorkers(int orders);

/// Turns a freshly forked process into the worker of an order.
[[noreturn]] void becomeWorker(const Order& order, const OrderFiles& files);

} // namespace wavelens
