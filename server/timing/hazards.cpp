#include "timing/hazards.h"

#include "flow/solver.h"
#include "timing/hazard_window.h"

#include <bit>
#include <map>

namespace wavelens::timing {
namespace {

using Unit = Distance::Unit;
using Verdict = flow::PathFinder::Verdict;

/// Each block where paths meet keeps a window, so a function with very many blocks gets smaller ones.
std::size_t windowCapacity(const FlowGraph& graph) {
  constexpr std::size_t InAllWindows = 1 << 20, Least = 96, Most = 1024;
  return std::clamp(InAllWindows / (graph.blocks.size() + 1), Least, Most);
}

/// A caller's hazards are followed through this many calls, and through this many instructions of them for
/// each function that is checked.
constexpr unsigned DeepestCall = 4;
constexpr std::size_t InstructionsInCallees = 1'000'000;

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

/// At a call, another Finder takes the window through the callee. The hazards that the callee itself starts
/// are the same at each return, so those are worked out once.
class Finder {
public:
  enum class Calls : bool { Ignore, Follow };

  Finder(const FunctionBody& body, Calls calls, Finder* caller = nullptr)
      : body_(body), calls_(calls), caller_(caller),
        rules_(HazardRules::of(body.gpu, body.function.waveSize)), clock_(body, rules_),
        followed_(caller ? 0 : ~rules_.endingIn(kindsAbsentFrom(body))), paths_(body.pathFinder()) {}

  HazardFindings run() {
    solve();
    const std::set<InstructionId>& undecided = paths_.undecided();
    return {collect(), crowdedAt_, undecided.empty() ? NoInstruction : *undecided.begin()};
  }

private:
  void solve() {
    for (const Block& block : body_.graph.blocks)
      if (block.ending == Block::Ending::Call)
        afterCalls_.try_emplace(block.end - 1);
    flow::solve<Window>(body_.graph, [&](BlockIndex block, Window& window) { visit(block, window); });
  }

  void visit(BlockIndex index, Window& window) {
    const Block& block = body_.graph.blocks[index];
    block_ = index;
    results_.erase(index);
    window.capacity = windowCapacity(body_.graph);
    if (caller_ && index == 0)
      window.join(inherited_);
    clock_.enter(window, block);
    for (InstructionId id = block.first; id < block.end && !(caller_ && window.recents.empty()); ++id) {
      if (body_[id].opcode == Opcode::Opaque)
        window = {.capacity = window.capacity};
      else
        step(window, id);
      if (std::exchange(window.hasOverflowed, false))
        crowdedAt_ = std::min(crowdedAt_, id);
    }
    clock_.leave(window, block);
    if (block.ending == Block::Ending::Call || block.ending == Block::Ending::Jump)
      passCall(window, block.end - 1);
    if (block.ending == Block::Ending::Return || block.ending == Block::Ending::Jump) {
      onReturn_.capacity = window.capacity;
      onReturn_.join(window);
    }
  }

  /// A callee that is not in the file is taken to end all hazards, and to start none.
  void passCall(Window& window, InstructionId id) {
    Window before = std::exchange(window, {.capacity = window.capacity});
    Window& after = afterCalls_[id];
    const Function* callee = calls_ == Calls::Follow ? body_.calleeAt(id) : nullptr;
    if (!callee || callee->gpu != body_.function.gpu || callee->waveSize != body_.function.waveSize)
      return;
    // The return address is written by the time that the jump is made.
    std::erase_if(before.recents, [&](const Recent& recent) { return recent.id == id; });
    if (!before.recents.empty())
      window.join(followInto(*callee, id, std::move(before)));
    if (!caller_)
      window.join(startedBy(*callee));
    after.join(window);
  }

  Finder& top() { return caller_ ? caller_->top() : *this; }

  Window followInto(const Function& callee, InstructionId call, Window handed) {
    const FunctionBody body(callee);
    Finder inner(body, depth_ + 1 < DeepestCall ? Calls::Follow : Calls::Ignore, this);
    inner.depth_ = depth_ + 1;
    inner.inherited_ = std::move(handed);
    // Most hazards are over within a few instructions.
    Window window;
    inner.visit(0, window);
    if (!window.recents.empty()) {
      top().visitedInCallees_ += callee.end - callee.first;
      if (top().visitedInCallees_ <= InstructionsInCallees)
        inner.solve();
      else
        top().crowdedAt_ = std::min(top().crowdedAt_, call);
    }
    for (auto& [block, result] : inner.results_) {
      std::ranges::move(result.hazards, std::back_inserter(results_[block_].hazards));
      std::ranges::move(result.lengthenings, std::back_inserter(results_[block_].lengthenings));
    }
    inner.onReturn_.heldPairs = 0;
    return std::move(inner.onReturn_);
  }

  static const Window& startedBy(const Function& function) {
    return function.results.get("hazards on return", [&] {
      const FunctionBody body(function);
      Finder finder(body, Calls::Ignore);
      finder.solve();
      return std::move(finder.onReturn_);
    });
  }

  void step(Window& window, InstructionId id) {
    Classified current = classify(body_, id);
    if (body_.gpu.isAtLeast(Generation::Gfx11))
      followHeldPairs(window, id, current);
    if (has(current.kinds, Kind::WaitsForLgkm) &&
        std::ranges::any_of(window.recents, [](const Recent& r) { return has(r.kinds, Kind::Smem); }))
      current.kinds |= bitOf(Kind::EndsScalarLoad);
    const HazardRules::Roles roles = rules_.rolesOf(current.kinds);
    check(window, id, current, roles.asSecond);
    clock_.advance(window, id, current, roles.resolves);
    if ((roles.asFirst & followed_) != 0)
      window.add({.id = id,
                  .kinds = current.kinds,
                  .rules = roles.asFirst & followed_,
                  .reads = current.reads,
                  .writes = current.writes,
                  .mostWaitStates = roles.mostWaitStates,
                  .mostValus = roles.mostValus,
                  .issue = current.issue});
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
        const std::optional<Violation> violation = violationOf(rules_[index], window, first, id, current);
        if (!violation)
          continue;
        if (const Path path = findPath(index, first, *violation, id); path != Path::Found) {
          // The other registers of the first are still at risk.
          if (path == Path::Impossible || violation->rule->distance.unit == Unit::Unlimited)
            first.rules &= ~(RuleSet{1} << index);
        } else if (first.reportedAt != NoInstruction && violation->rule->padsDistance()) {
          results_[block_].lengthenings.push_back(
              {first.reportedAt, violation->rule->remedy, violation->padding + first.stalledSinceReport});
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
        if (violation.rule->padsDistance() && (recent.rules & violated & remedied) != 0) {
          recent.reportedAt = hazard.second;
          recent.stalledSinceReport = 0;
        }
        recent.rules &= ~ended;
      }
    }
    results_[block_].hazards.push_back(std::move(hazard));
  }

  std::optional<Violation> violationOf(const HazardRule& rule, const Window& window, const Recent& first,
                                       InstructionId second, const Classified& current) const {
    Violation violation{&rule, first.id};
    if (rule.distance.unit != Unit::Unlimited) {
      violation.needed = rule.distance.after(first.kinds);
      violation.found = first.elapsed.in(rule.distance.unit);
      // The distance in the table already allows for any wait that the first itself causes.
      if (violation.found >= violation.needed ||
          violation.found + clock_.stallOf(window, second, current, first.id) >= violation.needed)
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
            !isPartOf(body_[second], current.kinds, b, rule.second.part) || !holds(a.registers, b.registers))
          return;
        violation.registers = common(a.registers, b.registers);
        violation.firstWrites = a.usage.written;
        violation.secondWrites = b.usage.written && rule.second.part != Part::SourcesAndKept;
      });
    });
    return violation.registers.empty() ? std::nullopt : std::optional(violation);
  }

  /// Whether the straight code after an instruction writes these registers.
  bool isReplacedAtOnce(InstructionId id, RegRange registers) const {
    for (++id; id < body_.program.instructions.size(); ++id) {
      if (body_.writes(id, registers))
        return true;
      if (body_[id].info().control != Control::Next)
        break;
    }
    return false;
  }

  enum class Path : std::uint8_t { Found, Impossible, RegistersReplaced };

  /// Looks for a path that branches allow, on which the two are this close and nothing between them writes
  /// the registers that they share.
  Path findPath(unsigned index, const Recent& first, const Violation& violation, InstructionId second) {
    const Unit unit = violation.rule->distance.unit;
    Path failure = Path::Impossible;
    const InstructionId entry = body_.graph.blocks[0].first;
    // Where the first is in another function, the window that came from there stands for the rest of the
    // path.
    const auto comesFrom = [&](const Window& window, unsigned left) {
      const auto isClose = [&](const Recent& recent) {
        return recent.id == first.id && (unit == Unit::Unlimited || recent.elapsed.in(unit) < left);
      };
      if (std::ranges::none_of(window.recents, isClose))
        return Verdict::Safe;
      if (!isReplacedAtOnce(first.id, violation.registers))
        return Verdict::Origin;
      failure = Path::RegistersReplaced;
      return Verdict::Safe;
    };
    const auto judge = [&](InstructionId id, unsigned& left) {
      if (id == first.id)
        return Verdict::Origin;
      if (const auto call = afterCalls_.find(id); call != afterCalls_.end())
        return comesFrom(call->second, left);
      const Classified between = classify(body_, id);
      if (unit == Unit::WaitStates)
        left -= std::min(left, clock_.waitStatesOf(between));
      else if (unit == Unit::Valus && has(between.kinds, Kind::Valu))
        --left;
      const unsigned heldBack = has(first.kinds, Kind::Mfma) ? clock_.heldBackBy(first, between) : 0;
      if (left <= heldBack || (rules_.rolesOf(between.kinds).resolves >> index & 1) != 0)
        return Verdict::Safe;
      if (!body_.writes(id, violation.registers))
        return caller_ && id == entry ? comesFrom(inherited_, left) : Verdict::Continue;
      failure = Path::RegistersReplaced;
      return Verdict::Safe;
    };
    const unsigned distance = std::max(violation.needed, 1U);
    const bool found =
        caller_ && second == entry
            ? comesFrom(inherited_, distance) == Verdict::Origin
            : paths_.findOrigin({block_, second, first.id, distance, false, true}, judge).has_value();
    return found ? Path::Found : failure;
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
  const Calls calls_;
  /// In a callee: the search that came here with `inherited_`. No other hazards are followed.
  Finder* const caller_;
  HazardRules& rules_;
  const Clock clock_;
  const RuleSet followed_;
  flow::PathFinder paths_;
  unsigned depth_ = 0;
  Window inherited_;
  Window onReturn_;
  std::map<InstructionId, Window> afterCalls_;
  std::size_t visitedInCallees_ = 0;
  BlockIndex block_ = 0;
  InstructionId crowdedAt_ = NoInstruction;
  std::map<BlockIndex, BlockResult> results_;
};

} // namespace

HazardFindings findHazards(const FunctionBody& body) { return Finder(body, Finder::Calls::Follow).run(); }

} // namespace wavelens::timing
