#include "backend/container/member.h"

#include "target/target_id.h"
#include "text/strings.h"

namespace wavelens::container {

std::string Member::name() const {
  if (route.empty() || number == 0)
    return archiveMember;
  return concat(archiveMember, archiveMember.empty() ? "" : ":", gpu.empty() ? "amdgcn" : gpu, '#', number);
}

std::optional<std::uint64_t> Member::offset() const {
  std::uint64_t sum = 0;
  for (const Step& step : route) {
    if (step.kind != Step::Kind::Slice)
      return std::nullopt;
    sum += step.offset;
  }
  return sum;
}

bool Member::isFor(std::string_view targetId) const {
  const TargetId wanted = parseCpu(targetId), own = parseCpu(gpu);
  const auto isContradicted = [&](const std::string& feature) {
    return std::ranges::count(own.features, concat(feature[0] == '+' ? '-' : '+', feature.substr(1))) > 0;
  };
  return wanted.cpu.empty() || own.cpu.empty() ||
         ((wanted.cpu == own.cpu || wanted.cpu == successorOf(own.cpu)) &&
          std::ranges::none_of(wanted.features, isContradicted));
}

} // namespace wavelens::container
