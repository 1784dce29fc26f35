#include "timing/hazard_rules.h"

#include <bit>
#include <limits>
#include <map>
#include <stdexcept>

namespace wavelens::timing {
namespace {

bool mayRead(Part part) { return part != Part::Results && part != Part::NamedResults; }
bool mayWrite(Part part) { return !mayRead(part) || part == Part::Uses || part == Part::SourcesAndKept; }

} // namespace

Families familyOf(const Gpu& gpu) {
  using namespace family;
  switch (gpu.generation) {
  case Generation::Gfx6:
    return Gfx6;
  case Generation::Gfx7:
    return Gfx7;
  case Generation::Gfx8:
    return Gfx8;
  case Generation::Gfx9:
    return Gfx900 << static_cast<unsigned>(gpu.cdna);
  case Generation::Gfx10:
    return Gfx10;
  case Generation::Gfx11:
    return Gfx11;
  case Generation::Gfx12:
    return Gfx1200;
  case Generation::Gfx125:
    return gpu.name == "gfx1251" ? Gfx1251 : Gfx1250;
  case Generation::Unknown:
    break;
  }
  return 0;
}

Pattern Pattern::anything() {
  Pattern pattern;
  pattern.terms_.emplace_back();
  return pattern;
}

bool Pattern::matches(KindSet kinds) const {
  return std::ranges::any_of(terms_,
                             [&](Term t) { return (kinds & t.all) == t.all && (kinds & t.none) == 0; });
}

bool Pattern::needsOneOf(KindSet kinds) const {
  return std::ranges::all_of(terms_, [&](Term t) { return (t.all & kinds) != 0; });
}

Pattern Pattern::either(const Pattern& other) const {
  Pattern result = *this;
  result.terms_.insert(result.terms_.end(), other.terms_.begin(), other.terms_.end());
  return result;
}

Pattern Pattern::with(Kind kind) const {
  Pattern result = *this;
  for (Term& term : result.terms_)
    term.all |= bitOf(kind);
  return result;
}

Pattern Pattern::without(Kind kind) const {
  Pattern result = *this;
  for (Term& term : result.terms_)
    term.none |= bitOf(kind);
  return result;
}

unsigned Distance::after(KindSet first) const { return byPasses[std::countr_zero(passesOf(first)) - 1]; }

const std::vector<HazardRule>& allHazardRules() {
  static const auto& all = *new std::vector<HazardRule>([] {
    std::vector<HazardRule> rules = generalHazardRules();
    std::ranges::move(matrixHazardRules(), std::back_inserter(rules));
    return rules;
  }());
  return all;
}

HazardRules& HazardRules::of(const Gpu& gpu, unsigned waveSize) {
  thread_local std::map<std::pair<const Gpu*, unsigned>, HazardRules> known;
  return known.try_emplace({&gpu, waveSize}, gpu, waveSize).first->second;
}

HazardRules::HazardRules(const Gpu& gpu, unsigned waveSize) {
  const Families family = familyOf(gpu);
  for (const HazardRule& rule : allHazardRules()) {
    const Scope& scope = rule.scope;
    if ((scope.families & family) == 0 || (scope.waveSize != 0 && scope.waveSize != waveSize) ||
        (!scope.feature.empty() && !gpu.has(scope.feature)))
      continue;
    if (rules_.size() == std::numeric_limits<RuleSet>::digits)
      throw std::length_error("a GPU has more hazard rules than a RuleSet has bits");
    const RuleSet bit = RuleSet{1} << rules_.size();
    byUnit_[static_cast<std::size_t>(rule.distance.unit)] |= bit;
    unlinked_ |= rule.link == Link::None ? bit : 0;
    readAfterWrite_ |= mayWrite(rule.first.part) && mayRead(rule.second.part) ? bit : 0;
    writeAfterWrite_ |= mayWrite(rule.first.part) && mayWrite(rule.second.part) ? bit : 0;
    writeAfterRead_ |= mayRead(rule.first.part) && mayWrite(rule.second.part) ? bit : 0;
    rules_.push_back(&rule);
  }
}

HazardRules::Roles HazardRules::rolesOf(KindSet kinds) {
  constexpr std::uint64_t Scatter = 0x9E3779B97F4A7C15;
  Roles& roles = remembered_[static_cast<std::uint64_t>(kinds ^ kinds >> 64) * Scatter >> 56];
  if (roles.kinds == kinds)
    return roles;
  roles = {kinds};
  for (std::size_t i = 0; i < rules_.size(); ++i) {
    const HazardRule& rule = *rules_[i];
    const RuleSet bit = RuleSet{1} << i;
    roles.asSecond |= rule.second.pattern.matches(kinds) ? bit : 0;
    roles.resolves |= rule.resolvedBy.matches(kinds) ? bit : 0;
    if (!rule.first.pattern.matches(kinds))
      continue;
    roles.asFirst |= bit;
    std::uint8_t& most = rule.distance.unit == Distance::Unit::Valus ? roles.mostValus : roles.mostWaitStates;
    most = std::max<unsigned>(most, rule.distance.after(kinds));
  }
  return roles;
}

RuleSet HazardRules::endingIn(KindSet kinds) const {
  RuleSet found = 0;
  for (std::size_t i = 0; i < rules_.size(); ++i)
    found |= rules_[i]->second.pattern.needsOneOf(kinds) ? RuleSet{1} << i : 0;
  return found;
}

RuleSet HazardRules::remediedBy(Remedy remedy) const {
  RuleSet found = 0;
  for (std::size_t i = 0; i < rules_.size(); ++i)
    found |= rules_[i]->remedy == remedy ? RuleSet{1} << i : 0;
  return found;
}

} // namespace wavelens::timing
