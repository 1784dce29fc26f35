// What the readers of a file's layers share, in a worker: where they are, and the members found so far. A
// layer is read through attempt(), so that damage in one part costs only that part.
#pragma once

#include "backend/container/member.h"
#include "text/strings.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/Error.h>

#include <map>

namespace wavelens::container {

/// `what` is as in "the archive".
template <typename Value>
Value take(llvm::Expected<Value> value, std::string_view what) {
  if (!value)
    throw Damaged{concat(what, " is cut off or damaged: ", llvm::toString(value.takeError()))};
  return std::move(*value);
}

/// Some bytes of a file, and how they were reached.
struct Part {
  std::string_view bytes;
  Member place;

  /// `inner` lies in `bytes`.
  Part slice(std::string_view inner) const;
  /// The member that one more step leads to.
  Member memberAt(Step step, std::string gpu) const;
};

/// For each attempt that ended an earlier worker, by its number: why it did.
using Crashes = std::map<std::uint64_t, std::string>;

class Finder {
public:
  explicit Finder(std::uint64_t mostBytes, Crashes crashes = {})
      : mostBytes_(mostBytes), crashes_(std::move(crashes)) {}

  /// The limit on one member's size.
  std::uint64_t mostBytes() const { return mostBytes_; }
  void add(Member member);
  /// Records that `part` cannot be read.
  void fail(const Part& part, std::string_view reason);
  /// Gives false, and records why, if `read` throws Damaged or has crashed before. While it runs, its number
  /// is in workerProgress().
  bool attempt(const Part& part, llvm::function_ref<void()> read);

  const std::vector<Member>& members() const { return members_; }

private:
  std::uint64_t mostBytes_;
  Crashes crashes_;
  std::uint64_t attempts_ = 0;
  std::vector<Member> members_;
  std::map<std::pair<std::string, std::string>, unsigned> counts_;
};

} // namespace wavelens::container
