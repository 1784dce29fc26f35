#include "backend/assembly/expansion_texts.h"

namespace wavelens {
namespace {

constexpr std::size_t LongestText = 4 << 10;
constexpr std::size_t MostBytes = 16 << 20;

} // namespace

void ExpansionTexts::enterMacro(const char* call, std::string_view text) {
  leaveUntil(call);
  const bool isNested = !open_.empty() && open_.back().isInMacro;
  open_.push_back({text, isNested ? std::nullopt : startExpansion(), true});
}

void ExpansionTexts::enterRepetition(std::string_view written, std::string_view text) {
  leaveUntil(written.data());
  if (open_.empty())
    return open_.push_back({text, startExpansion()});
  Open& outer = open_.back();
  const std::size_t begin = written.data() - outer.rest.data();
  append(outer, outer.rest.substr(0, begin));
  outer.rest.remove_prefix(std::min(begin + written.size(), outer.rest.size()));
  open_.push_back({text, outer.expansion, outer.isInMacro});
}

void ExpansionTexts::leaveUntil(const char* statement) {
  for (; !open_.empty(); open_.pop_back()) {
    const std::string_view rest = open_.back().rest;
    if (std::less_equal()(rest.data(), statement) && std::less()(statement, rest.data() + rest.size()))
      return;
    append(open_.back(), rest);
  }
}

std::optional<std::size_t> ExpansionTexts::startExpansion() {
  if (bytes_ >= MostBytes)
    return std::nullopt;
  bytes_ += sizeof(Expansion);
  program_.expansions.push_back({static_cast<ContextId>(program_.contexts.size() - 1)});
  return program_.expansions.size() - 1;
}

void ExpansionTexts::append(const Open& open, std::string_view text) {
  if (!open.expansion)
    return;
  std::string& kept = program_.expansions[*open.expansion].text;
  text = text.substr(0, LongestText - kept.size());
  kept += text;
  bytes_ += text.size();
}

} // namespace wavelens
