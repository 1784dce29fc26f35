#include "backend/container/finder.h"

#include "backend/worker/worker.h"

namespace wavelens::container {

Part Part::slice(std::string_view inner) const {
  const auto offset = static_cast<std::uint64_t>(inner.data() - bytes.data());
  return {inner, memberAt({Step::Kind::Slice, offset, inner.size()}, "")};
}

Member Part::memberAt(Step step, std::string gpu) const {
  Member member{
      .archiveMember = place.archiveMember, .gpu = std::move(gpu), .route = place.route, .size = step.size};
  member.route.push_back(step);
  return member;
}

void Finder::add(Member member) {
  member.number = ++counts_[{member.archiveMember, member.gpu}];
  members_.push_back(std::move(member));
}

void Finder::fail(const Part& part, std::string_view reason) {
  Member& member = members_.emplace_back(part.place);
  const std::uint64_t offset = member.offset().value_or(0);
  member.error = offset > 0 ? concat("at byte ", hex(offset), ", ", reason) : reason;
}

bool Finder::attempt(const Part& part, llvm::function_ref<void()> read) {
  const std::uint64_t outer = workerProgress();
  workerProgress() = ++attempts_;
  bool isRead = false;
  try {
    if (const auto crash = crashes_.find(attempts_); crash != crashes_.end())
      throw Damaged{crash->second};
    read();
    isRead = true;
  } catch (const Damaged& damaged) {
    fail(part, damaged.reason);
  }
  workerProgress() = outer;
  return isRead;
}

} // namespace wavelens::container
