#include "backend/object/unnamed_functions.h"

#include "text/strings.h"

#include <set>

namespace wavelens::object {
namespace {

/// From one offset up to another.
using Gap = std::pair<std::uint64_t, std::uint64_t>;

/// A function without a size reaches up to the next one.
std::vector<Gap> gapsOf(const CodeSection& section) {
  std::vector<Gap> gaps;
  std::optional<std::uint64_t> covered = 0;
  bool hasSizes = false;
  for (const auto& [offset, label] : section.labels) {
    if (!label.isFunction)
      continue;
    if (covered && *covered < offset)
      gaps.emplace_back(*covered, offset);
    hasSizes |= label.size > 0;
    const std::uint64_t end = offset + std::min(label.size, section.bytes.size() - offset);
    covered = label.size > 0 ? std::optional(std::max(covered.value_or(0), end)) : std::nullopt;
  }
  if (covered && *covered < section.bytes.size())
    gaps.emplace_back(*covered, section.bytes.size());
  return hasSizes ? gaps : std::vector<Gap>();
}

} // namespace

void nameUnnamedFunctions(const CodeObject& object, CodeSection& section, const Decoder& decoder) {
  std::map<std::uint64_t, std::uint64_t> unnamed;
  for (const auto& [begin, end] : gapsOf(section)) {
    const std::vector<Statement> statements = statementsOf(object, section, begin, end, decoder);
    const auto first =
        std::ranges::find_if(statements, [&](const Statement& one) { return !isPadding(section, one); });
    if (first != statements.end() && !first->decoded.text.empty() && !section.labels.contains(first->offset))
      unnamed[first->offset] = end;
  }
  if (unnamed.empty())
    return;

  // A gap may hold several. An address that the code works out is a function's, unless it is a long branch's.
  std::set<std::uint64_t> starts;
  const std::vector<Statement> all = statementsOf(object, section, 0, section.bytes.size(), decoder);
  for (std::size_t i = 0; i < all.size(); ++i) {
    const auto gap = all[i].address ? unnamed.upper_bound(*all[i].address) : unnamed.begin();
    if (gap == unnamed.begin() || *all[i].address >= std::prev(gap)->second)
      continue;
    const bool jumpsAtOnce = i + 2 < all.size() && (endsFlow(all[i + 1]) || endsFlow(all[i + 2]));
    if (!jumpsAtOnce || all[i].offset < std::prev(gap)->first || all[i].offset >= std::prev(gap)->second)
      starts.insert(*all[i].address);
  }
  for (const auto& gap : unnamed)
    starts.insert(gap.first);
  const std::string suffix = object.sections.size() > 1 ? concat("_", &section - object.sections.data()) : "";
  for (const std::uint64_t start : starts)
    section.labels.emplace(start, Label{concat("function_", hex(section.address + start), suffix), true});
}

} // namespace wavelens::object
