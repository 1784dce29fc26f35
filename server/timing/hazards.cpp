#include "timing/hazards.h"

#include "flow/solver.h"

#include <bit>
#include <map>

namespace wavelens::timing {
namespace {

using Unit = Distance::Unit;
using Verdict = flow::PathFinder::Verdict;

/// More than any distance in the table, and a bound on the work for hazards that no distance ends.
constexpr std::size_t MostRecents = 48;
constexpr unsigned LongestElapsed = 63;

struct Window {
  std::vector<Recent> recents;
  /// The SGPR pairs of which the VALU may keep a copy, as in Footprint::scalar.
  std::uint64_t heldPairs = 0;

  /// Paths stay apart unless one is worse in every way, so that no hazard is pieced together from two.
  bool join(const Window& other) {
    bool grew = (other.heldPairs & ~heldPairs) != 0;
    heldPairs |= other.heldPairs;
    for (const Recent& theirs : other.recents) {
      const auto covers = [&](const Recent& ours) {
        return ours.id == theirs.id && (theirs.rules & ~ours.rules) == 0 &&
               ours.elapsed.waitStates <= theirs.elapsed.waitStates &&
               ours.elapsed.valus <= theirs.elapsed.valus &&
               (ours.reportedAt == theirs.reportedAt || ours.reportedAt == NoInstruction);
      };
      if (recents.size() < 2 * MostRecents && std::ranges::none_of(recents, covers)) {
        recents.push_back(theirs);
        grew = true;
      }
    }
    return grew;
  }
};

/// A later instruction needs more of the padding that was found missing at `reportedAt`.
struct Lengthening {
  InstructionId reportedAt = NoInstruction;
  Remedy remedy = Remedy::Nop;
  unsigned padding = 0;
};

struct BlockResult {
  std::vector<Hazard> hazards;
  std::vector<Lengthening> lengthenings;
};

void keepWorst(std::vector<Violation>& violations, const Violation& violation) {
  const auto same = std::ranges::find_if(
      violations, [&](const Violation& v) { return v.rule->remedy == violation.rule->remedy; });
  if (same == violations.end())
    violations.push_back(violation);
  else if (violation.padding >= same->padding)
    *same = violation;
}

/// An MFMA cannot start until the one before it has made its passes, and tuned kernels count on that time.
unsigned stallOfMfma(const Window& window, InstructionId except = NoInstruction) {
  int stall = 0;
  for (const Recent& recent : window.recents)
    if (has(recent.kinds, Kind::Mfma) && recent.id != except)
      stall = std::max(stall, static_cast<int>(passesOf(recent.kinds)) - 1 - recent.elapsed.waitStates);
  return stall;
}

class Finder {
public:
  explicit Finder(const FunctionBody& body)
      : body_(body), rules_(HazardRules::of(body.gpu, body.function.waveSize)), paths_(body.pathFinder()) {}

  std::vector<Hazard> run() {
    flow::solve<Window>(body_.graph, [&](BlockIndex block, Window& window) { visit(block, window); });
    return collect();
  }

private:
  void visit(BlockIndex index, Window& window) {
    const Block& block = body_.graph.blocks[index];
    block_ = index;
    results_.erase(index);
    for (InstructionId id = block.first; id < block.end; ++id) {
      if (body_[id].opcode == Opcode::Opaque) {
        window = {};
        continue;
      }
      Classified current = classify(body_, id);
      if (body_.gpu.isAtLeast(Generation::Gfx11))
        followHeldPairs(window, id, current);
      const HazardRules::Roles roles = rules_.rolesOf(current.kinds);
      check(window, id, current, roles.asSecond);
      advance(window, current, roles.resolves);
      if (roles.asFirst != 0)
        window.recents.push_back({id,
                                  NoInstruction,
                                  current.kinds,
                                  roles.asFirst,
                                  current.reads,
                                  current.writes,
                                  {},
                                  roles.mostWaitStates,
                                  roles.mostValus});
    }
    if (block.ending == Block::Ending::Call)
      window = {};
  }

  /// On GFX12 the VALU keeps any SGPR that it reads. On GFX11 it keeps a lane mask, until it reads another
  /// scalar.
  void followHeldPairs(Window& window, InstructionId id, Classified& current) const {
    const bool keepsOnlyMasks = body_.gpu.generation == Generation::Gfx11;
    Footprint sgprs;
    if (has(current.kinds, Kind::Valu)) {
      const Part kept = keepsOnlyMasks ? Part::Mask : Part::AllSources;
      body_.forEachAccess(id, [&](const Access& access) {
        if (isLinkedBy(access.registers.first, Link::Sgpr) &&
            isPartOf(body_[id], current.kinds, access, kept))
          sgprs.add({access.registers.first, 1});
      });
    }
    const bool readsScalar = has(current.kinds, Kind::ReadsSgpr) || has(current.kinds, Kind::ReadsVcc);
    const bool replacesMask = (has(current.kinds, Kind::Valu) && (readsScalar || hasLiteral(id))) ||
                              has(current.kinds, Kind::WaitsSaSdst);
    if (keepsOnlyMasks ? replacesMask : has(current.kinds, Kind::DsNop))
      window.heldPairs = 0;
    window.heldPairs |= sgprs.scalar;
    if ((current.writes.scalar & window.heldPairs) != 0)
      current.kinds |= bitOf(Kind::WritesHeldSgpr);
    if (keepsOnlyMasks)
      window.heldPairs &= ~current.writes.scalar;
  }

  bool hasLiteral(InstructionId id) const {
    const OpcodeInfo& info = body_[id].info();
    const bool isShort =
        (info.is(Trait::Vop1) || info.is(Trait::Vop2) || info.is(Trait::Vopc)) && !info.is(Trait::Vop3);
    return body_[id].size > (isShort ? 4 : 8);
  }

  void advance(Window& window, const Classified& current, RuleSet resolved) const {
    const auto add = [](std::uint8_t& count, unsigned more) {
      count = std::min(count + more, LongestElapsed);
    };
    const bool isValu = has(current.kinds, Kind::Valu) || has(current.kinds, Kind::LdsDma);
    const bool writesExec = has(current.kinds, Kind::Salu) && has(current.kinds, Kind::WritesExec);
    const RuleSet byWaitStates = rules_.countedIn(Unit::WaitStates), byValus = rules_.countedIn(Unit::Valus);
    const unsigned waitStates =
        current.waitStates + (has(current.kinds, Kind::Mfma) ? stallOfMfma(window) : 0);
    if (window.recents.size() >= MostRecents)
      window.recents.front().rules = 0;
    auto kept = window.recents.begin();
    for (Recent& recent : window.recents) {
      Elapsed& elapsed = recent.elapsed;
      add(elapsed.waitStates, waitStates);
      recent.rules &= ~(resolved | (elapsed.waitStates >= recent.mostWaitStates ? byWaitStates : 0));
      if ((recent.rules & byValus) != 0) {
        add(elapsed.valus, isValu ? 1 : 0);
        add(elapsed.transcendentals, has(current.kinds, Kind::Transcendental) ? 1 : 0);
        add(elapsed.scalarExecWrites, writesExec ? 1 : 0);
        recent.rules &= elapsed.valus >= recent.mostValus ? ~byValus : ~RuleSet{0};
      }
      if (recent.rules != 0 && &*kept++ != &recent)
        *std::prev(kept) = recent;
    }
    window.recents.erase(kept, window.recents.end());
  }

  void check(Window& window, InstructionId id, const Classified& current, RuleSet asSecond) {
    Hazard hazard{id};
    RuleSet violated = 0;
    for (Recent& first : window.recents) {
      RuleSet candidates = first.rules & asSecond;
      if (candidates == 0)
        continue;
      candidates &= rules_.linking(first, current);
      for (; candidates != 0; candidates &= candidates - 1) {
        const unsigned index = std::countr_zero(candidates);
        const std::optional<Violation> violation =
            violationOf(rules_[index], window, first, id, current.kinds);
        if (!violation)
          continue;
        if (!isPossible(index, *violation, id)) {
          first.rules &= ~(RuleSet{1} << index);
        } else if (first.reportedAt != NoInstruction && violation->rule->padsDistance()) {
          results_[block_].lengthenings.push_back(
              {first.reportedAt, violation->rule->remedy, violation->padding});
        } else {
          keepWorst(hazard.violations, *violation);
          violated |= RuleSet{1} << index;
        }
      }
    }
    if (violated != 0)
      report(window, std::move(hazard), violated);
  }

  /// The window goes on as if the remedy were there, so that one cause draws one finding.
  void report(Window& window, Hazard hazard, RuleSet violated) {
    for (const Violation& violation : hazard.violations) {
      const RuleSet remedied = rules_.remediedBy(violation.rule->remedy);
      const RuleSet ended = violation.rule->padsDistance()          ? 0
                            : violation.rule->remedy == Remedy::Nop ? violated
                                                                    : remedied;
      for (Recent& recent : window.recents) {
        if (violation.rule->padsDistance() && (recent.rules & violated & remedied) != 0)
          recent.reportedAt = hazard.second;
        recent.rules &= ~ended;
      }
    }
    results_[block_].hazards.push_back(std::move(hazard));
  }

  std::optional<Violation> violationOf(const HazardRule& rule, const Window& window, const Recent& first,
                                       InstructionId second, KindSet secondKinds) const {
    Violation violation{&rule, first.id};
    if (rule.distance.unit != Unit::Unlimited) {
      violation.needed = rule.distance.after(first.kinds);
      violation.found = first.elapsed.in(rule.distance.unit);
      if (violation.found >= violation.needed ||
          (has(secondKinds, Kind::Mfma) &&
           violation.found + stallOfMfma(window, first.id) >= violation.needed))
        return std::nullopt;
      violation.padding = rule.padsDistance() ? violation.needed - violation.found : 1;
    }
    const auto holds = [&](RegRange a, RegRange b) {
      return !rule.condition || rule.condition({body_, first, second, a, b, window.recents});
    };
    if (rule.link == Link::None)
      return holds({}, {}) ? std::optional(violation) : std::nullopt;
    body_.forEachAccess(first.id, [&](const Access& a) {
      if (!isLinkedBy(a.registers.first, rule.link) ||
          !isPartOf(body_[first.id], first.kinds, a, rule.first.part))
        return;
      body_.forEachAccess(second, [&](const Access& b) {
        if (!collide(a.registers, b.registers) ||
            !isPartOf(body_[second], secondKinds, b, rule.second.part) || !holds(a.registers, b.registers))
          return;
        violation.registers = common(a.registers, b.registers);
        violation.firstWrites = a.usage.written;
        violation.secondWrites = b.usage.written;
      });
    });
    return violation.registers.empty() ? std::nullopt : std::optional(violation);
  }

  /// Whether some path that branches allow has the two this close, with the first's result not yet replaced.
  bool isPossible(unsigned index, const Violation& violation, InstructionId second) {
    const Unit unit = violation.rule->distance.unit;
    const auto step = [&](InstructionId id, unsigned& left) {
      if (id == violation.first)
        return Verdict::Origin;
      const Classified between = classify(body_, id);
      if (unit != Unit::Unlimited)
        left -= std::min(left, unit == Unit::WaitStates         ? between.waitStates
                               : has(between.kinds, Kind::Valu) ? 1
                                                                : 0);
      const bool isResolved = (rules_.rolesOf(between.kinds).resolves >> index & 1) != 0;
      const bool isReplaced = violation.firstWrites && body_.writes(id, violation.registers);
      return left == 0 || isResolved || isReplaced ? Verdict::Safe : Verdict::Continue;
    };
    return paths_.findOrigin({block_, second, violation.first, std::max(violation.needed, 1U)}, step)
        .has_value();
  }

  /// A subroutine has a block for each call of it, and all share one finding.
  std::vector<Hazard> collect() {
    std::map<InstructionId, Hazard> bySecond;
    for (const auto& [block, result] : results_)
      for (const Hazard& hazard : result.hazards)
        for (const Violation& violation : hazard.violations)
          keepWorst(bySecond.try_emplace(hazard.second, Hazard{hazard.second}).first->second.violations,
                    violation);
    for (const auto& [block, result] : results_) {
      for (const Lengthening& later : result.lengthenings) {
        const auto found = bySecond.find(later.reportedAt);
        if (found == bySecond.end())
          continue;
        for (Violation& violation : found->second.violations)
          if (violation.rule->remedy == later.remedy)
            violation.padding = std::max(violation.padding, later.padding);
      }
    }
    std::vector<Hazard> all;
    all.reserve(bySecond.size());
    for (auto& [second, hazard] : bySecond)
      all.push_back(std::move(hazard));
    return all;
  }

  const FunctionBody& body_;
  HazardRules& rules_;
  flow::PathFinder paths_;
  BlockIndex block_ = 0;
  std::map<BlockIndex, BlockResult> results_;
};

} // namespace

std::vector<Hazard> findHazards(const FunctionBody& body) { return Finder(body).run(); }

} // namespace wavelens::timing
