// Work that is shared out among the cores.
#pragma once

#include <llvm/Support/Threading.h>

#include <atomic>
#include <thread>
#include <vector>

namespace wavelens::cli {

/// Calls `work` with each index below `count`, starting them in rising order. `jobs` is 0 for one on each
/// core.
void onAllCores(std::size_t count, unsigned jobs, const auto& work) {
  const std::size_t threads = count > 1 ? llvm::hardware_concurrency(jobs).compute_thread_count() : 1;
  std::atomic<std::size_t> taken = 0;
  const auto loop = [&] {
    for (std::size_t index = 0; (index = taken++) < count;)
      work(index);
  };
  std::vector<std::jthread> helpers;
  while (helpers.size() + 1 < std::min(threads, count))
    helpers.emplace_back(loop);
  loop();
}

} // namespace wavelens::cli
