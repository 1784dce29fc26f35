#include "support/time_limit.h"

#include <ctime>
#include <string>

namespace wavelens {
namespace {

std::chrono::nanoseconds timeOn(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

} // namespace

OutOfTime::OutOfTime(std::chrono::seconds limit)
    : runtime_error("the analysis passed the time limit of " + std::to_string(limit.count()) + " s") {}

TimeLimit::TimeLimit(std::chrono::seconds limit, std::chrono::nanoseconds left)
    : outer_(std::exchange(current, this)), limit_(limit), start_(timeOn(CLOCK_THREAD_CPUTIME_ID)),
      end_(start_ + left) {}

TimeLimit::~TimeLimit() {
  current = outer_;
  if (outer_)
    outer_->end_ += timeOn(CLOCK_THREAD_CPUTIME_ID) - start_;
}

std::chrono::nanoseconds TimeLimit::left() const { return end_ - timeOn(CLOCK_THREAD_CPUTIME_ID); }

void TimeLimit::check() {
  const std::chrono::nanoseconds now = timeOn(CLOCK_MONOTONIC_COARSE);
  if (now < safeUntil_)
    return;
  safeUntil_ = now + left();
  if (safeUntil_ <= now)
    throw OutOfTime(limit_);
}

} // namespace wavelens
