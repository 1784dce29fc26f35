// Keeps an analysis within its processor time. LLVM has the limit of its worker instead.
#pragma once

#include "support/cancellation.h"

#include <chrono>
#include <stdexcept>

namespace wavelens {

/// Its text says so to a user.
struct OutOfTime : std::runtime_error {
  explicit OutOfTime(std::chrono::seconds limit);
};

/// While it lives, checkpoint() on this thread throws OutOfTime once the thread has run for so long. The time
/// under an inner limit does not count towards an outer one.
class TimeLimit {
public:
  explicit TimeLimit(std::chrono::seconds limit) : TimeLimit(limit, limit) {}
  /// For a thread that helps another, with what that one has left.
  TimeLimit(std::chrono::seconds limit, std::chrono::nanoseconds left);
  TimeLimit(const TimeLimit&) = delete;
  ~TimeLimit();

  std::chrono::seconds limit() const { return limit_; }
  /// Only on its own thread, as is check().
  std::chrono::nanoseconds left() const;
  void check();

  static inline thread_local TimeLimit* current = nullptr;

private:
  TimeLimit* outer_;
  std::chrono::seconds limit_;
  /// In the thread's processor time.
  std::chrono::nanoseconds start_;
  std::chrono::nanoseconds end_;
  /// On the wall clock, which is far cheaper to read: the limit cannot be passed before this.
  std::chrono::nanoseconds safeUntil_{};
};

/// Each loop of an analysis that may run long calls this. Throws Cancelled or OutOfTime.
inline void checkpoint() {
  checkCancelled();
  if (TimeLimit::current)
    TimeLimit::current->check();
}

} // namespace wavelens
