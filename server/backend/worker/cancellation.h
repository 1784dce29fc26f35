// How one thread tells another that its work is no longer wanted.
#pragma once

#include <atomic>
#include <memory>

namespace wavelens {

/// Thrown out of the engine, and caught by whoever cancelled.
struct Cancelled {};

/// Copies share one flag.
class Cancellation {
public:
  void cancel() const { flag_->store(true); }
  bool isCancelled() const { return flag_->load(std::memory_order_relaxed); }
  void check() const {
    if (isCancelled())
      throw Cancelled{};
  }

private:
  std::shared_ptr<std::atomic<bool>> flag_ = std::make_shared<std::atomic<bool>>(false);
};

} // namespace wavelens
