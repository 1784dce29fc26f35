// How one thread tells another that its work is no longer wanted.
#pragma once

#include <atomic>
#include <memory>
#include <utility>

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

/// While it lives, checkCancelled() on this thread throws once the work is cancelled. An analysis runs for
/// whoever asks first, so it is that thread's cancellation that counts, and none is stored with the results.
class CancellationScope {
public:
  explicit CancellationScope(const Cancellation* work) : outer_(std::exchange(current, work)) {}
  CancellationScope(const CancellationScope&) = delete;
  ~CancellationScope() { current = outer_; }

  static inline thread_local const Cancellation* current = nullptr;

private:
  const Cancellation* outer_;
};

inline void checkCancelled() {
  if (CancellationScope::current)
    CancellationScope::current->check();
}

} // namespace wavelens
