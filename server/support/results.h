// Results that are worked out when they are first asked for, and then kept.
#pragma once

#include "support/trace.h"

#include <atomic>
#include <utility>

namespace wavelens {

/// Any thread may ask. Two that ask at once both do the work, so no thread ever waits for another, and a
/// computation that is cancelled leaves nothing behind.
class Results {
public:
  Results() = default;
  Results(Results&& other) noexcept : newest_(other.newest_.exchange(nullptr)) {}
  ~Results() { clear(); }

  /// The result is known by the type of `compute`, so each call in the source has one of its own.
  template <typename Compute>
  const auto& get(std::string_view name, Compute compute) const {
    using Result = decltype(compute());
    static char key;
    for (const Entry* entry = newest_.load(std::memory_order_acquire); entry; entry = entry->older)
      if (entry->key == &key)
        return static_cast<const Holder<Result>*>(entry)->result;
    const trace::Span span(name);
    auto* fresh = new Holder<Result>(compute);
    fresh->key = &key;
    while (!newest_.compare_exchange_weak(fresh->older, fresh)) {
    }
    return std::as_const(fresh->result);
  }

  /// Only while no other thread can ask.
  void clear() {
    for (const Entry* entry = newest_.exchange(nullptr); entry;)
      delete std::exchange(entry, entry->older);
  }

private:
  struct Entry {
    virtual ~Entry() = default;
    const char* key = nullptr;
    const Entry* older = nullptr;
  };
  template <typename Result>
  struct Holder : Entry {
    explicit Holder(auto& compute) : result(compute()) {}
    Result result;
  };

  mutable std::atomic<const Entry*> newest_ = nullptr;
};

} // namespace wavelens
