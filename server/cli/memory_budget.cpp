#include "cli/memory_budget.h"

#include <malloc.h>

namespace wavelens::cli {
namespace {

constexpr std::uint64_t Budget = 1280 << 20;
/// At its peak, in this process and its workers, with room to spare: rocSPARSE's largest object, with its
/// line tables, takes 200.
constexpr std::uint64_t BytesPerCodeByte = 240;
constexpr std::uint64_t BytesPerObject = 16 << 20;

} // namespace

std::shared_ptr<void> MemoryBudget::reserve(std::uint64_t codeBytes) {
  const std::uint64_t share = BytesPerObject + codeBytes * BytesPerCodeByte;
  std::unique_lock lock(mutex_);
  const std::uint64_t ticket = tickets_++;
  changed_.wait(lock, [&] { return served_ == ticket && (used_ == 0 || used_ + share <= Budget); });
  ++served_;
  used_ += share;
  changed_.notify_all();
  return {nullptr, [this, share](void*) {
            // Each thread has a heap of its own, which would stay as large as its largest object made it.
            if (share > 2 * BytesPerObject)
              malloc_trim(0);
            const std::scoped_lock held(mutex_);
            used_ -= share;
            changed_.notify_all();
          }};
}

} // namespace wavelens::cli
