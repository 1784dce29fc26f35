// Keeps the memory of a run in bounds however many cores it has: large code objects wait for each other.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>

namespace wavelens::cli {

class MemoryBudget {
public:
  /// Waits until a code object with so much machine code fits beside those in work, or is alone. Its share is
  /// given back when the result is destroyed.
  std::shared_ptr<void> reserve(std::uint64_t codeBytes);

private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::uint64_t used_ = 0;
  /// Callers are served in turn, so that small objects cannot starve a large one.
  std::uint64_t tickets_ = 0;
  std::uint64_t served_ = 0;
};

} // namespace wavelens::cli
