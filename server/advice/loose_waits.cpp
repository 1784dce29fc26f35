// Each wait in turn is asked what it completes, and each such operation is followed on to see whether
// anything needs it before a later wait would complete it. Later turns see the earlier waits in their weaker
// forms.
#include "advice/advice.h"

#include "flow/search.h"
#include "isa/caches.h"
#include "timing/wait_rules.h"
#include "workgroup/races.h"

namespace wavelens::advice {
namespace {

using timing::Wait;

/// The other counters stand for what no register shows.
constexpr std::array LoosenedCounters{Counter::Load, Counter::Sample, Counter::Bvh, Counter::Ds, Counter::Km};
constexpr std::array TheirQueues{Queue::Vector,  Queue::Sample, Queue::Bvh,        Queue::Lds,    Queue::Gds,
                                 Queue::Message, Queue::Scalar, Queue::FlatVector, Queue::FlatLds};
/// In instructions visited, for one wait and for all of a function's. What lies further is taken to be
/// needed.
constexpr std::int64_t StepsForAWait = 100'000, StepsForAFunction = 10'000'000;

class Loosener {
public:
  explicit Loosener(const Function& function)
      : function_(function), program_(function.program()), rules_(timing::WaitRules::of(function)),
        counters_(rules_.counters), graph_(rules_.body.graph) {}

  std::vector<Trim> run() {
    std::map<InstructionId, std::vector<BlockIndex>> waits;
    for (BlockIndex block = 0; block < graph_.blocks.size(); ++block)
      for (InstructionId id = graph_.blocks[block].first; id < graph_.blocks[block].end; ++id)
        if (canBeLoosened(id))
          waits[id].push_back(block);
    std::vector<Trim> trims;
    std::int64_t budget = StepsForAFunction;
    for (const auto& [id, blocks] : waits) {
      steps_ = std::min(budget, StepsForAWait);
      budget -= steps_;
      if (std::optional<Trim> trim = loosen(id, blocks)) {
        loosened_[id] = trim->wait.value_or(Wait());
        trims.push_back(*trim);
      }
      budget += std::max<std::int64_t>(steps_, 0);
    }
    return trims;
  }

private:
  /// How many later operations of its queue may have been issued when an operation has to be complete.
  struct Need {
    unsigned count = Wait::Any;
    InstructionId by = NoInstruction;
    bool completesAny = false;
  };

  /// On gfx1250, and in the expert mode, a wait also frees the sources of what it completes.
  bool canBeLoosened(InstructionId id) const {
    using enum WaitInfo::Form;
    const OpcodeInfo& info = program_.instructions[id].info();
    const bool hasCounts = info.wait.form == Single || info.wait.form == WithDs ||
                           (info.wait.form == Waitcnt && !function_.gpu->hasSplitCounters);
    return hasCounts && info.is(Trait::Sopp) && id >= function_.first && id < function_.end &&
           !function_.gpu->isAtLeast(Generation::Gfx125) && !rules_.stateAt(id).isExpert();
  }

  unsigned leftBy(InstructionId id, Queue queue) const {
    const auto weaker = loosened_.find(id);
    const std::optional<Wait> wait =
        weaker != loosened_.end() ? weaker->second : counters_.waitOf(program_.instructions[id]);
    return wait ? counters_.leftBy(*wait, queue) : Wait::Any;
  }

  bool joins(InstructionId id, Queue queue) const {
    const Instruction& instruction = program_.instructions[id];
    return instruction.info().memory.queue && counters_.entriesOf(instruction).find(queue);
  }

  std::optional<Trim> loosen(InstructionId id, const std::vector<BlockIndex>& blocks) {
    const Wait old = counters_.waitOf(program_.instructions[id]).value_or(Wait());
    Trim trim{Trim::Kind::Wait, id};
    Wait weakest;
    bool gains = false;
    for (const Counter counter : AllCounters) {
      if (!old.covers(counter))
        continue;
      Need need{std::ranges::count(LoosenedCounters, counter) > 0 ? Wait::Any : old[counter]};
      for (const Queue queue : TheirQueues)
        for (const BlockIndex block : blocks)
          if (counters_.counterOf(queue) == counter && need.count > old[counter])
            findNeeds(block, id, queue, need);
      // A wait that has nothing to complete costs nothing, and may come to serve once an earlier one is
      // weaker.
      if (!need.completesAny)
        need.count = old[counter];
      if (need.count > old[counter]) {
        gains = true;
        trim.neededBy = need.by;
      }
      if (need.count < counters_.largest(counter))
        weakest.tighten(counter, std::max(need.count, old[counter]));
    }
    if (std::ranges::any_of(AllCounters, [&](Counter counter) { return weakest.covers(counter); }))
      trim.wait = weakest;
    return gains && steps_ > 0 ? std::optional(trim) : std::nullopt;
  }

  /// Goes back from a wait to each operation of a queue that it completes.
  void findNeeds(BlockIndex start, InstructionId wait, Queue queue, Need& need) {
    // The later operations so far, and their number from which an earlier wait has completed one.
    using State = std::pair<unsigned, unsigned>;
    const unsigned left = leftBy(wait, queue);
    if (left == Wait::Any)
      return;
    std::set<std::pair<BlockIndex, State>> seen;
    const auto require = [&](unsigned count, InstructionId by) {
      if (const unsigned bound = isOrdered(queue) ? count : 0; bound < need.count)
        std::tie(need.count, need.by) = std::pair(bound, by);
    };
    const auto walk = [&](flow::Trail<State>& trail) {
      auto& [younger, room] = trail.state;
      const Block& block = graph_.blocks[trail.block];
      // What a callee or a caller has left in flight is not known.
      if (trail.from == block.end && block.ending == Block::Ending::Call)
        require(younger, NoInstruction);
      for (InstructionId id = trail.from; id-- > block.first && younger < std::min(room, need.count);) {
        if (--steps_ <= 0)
          return flow::Step::EndSearch;
        if (joins(id, queue)) {
          need.completesAny |= younger >= left;
          if (younger >= left)
            if (const Need own = follow(id, queue, younger, start, wait); own.count != Wait::Any)
              require(own.count, own.by);
          younger += isOrdered(queue) ? 1 : 0;
        }
        room = std::min(room, younger + leftBy(id, queue));
      }
      if (younger >= std::min(room, need.count))
        return flow::Step::DropPath;
      if (trail.block == 0 && !function_.isEntryPoint())
        require(younger, NoInstruction);
      return flow::Step::GoOn;
    };
    flow::searchBack<State>(graph_, {{start, wait, {0, counters_.largest(counters_.counterOf(queue))}}}, walk,
                            [&](const flow::Trail<State>& trail, BlockIndex) {
                              return seen.emplace(trail.block, trail.state).second;
                            });
  }

  /// Takes an operation on from a wait as if that did not complete it.
  Need follow(InstructionId operation, Queue queue, unsigned youngerAtWait, BlockIndex start,
              InstructionId wait) {
    struct Path {
      BlockIndex block;
      InstructionId from;
      unsigned younger;
    };
    const Instruction& instruction = program_.instructions[operation];
    if (isSpecial(instruction))
      return {youngerAtWait, operation};
    RegSet held;
    function_.forEachAccess(operation, [&](const Access& access) {
      if (access.operand >= 0 &&
          (access.usage.written || counters_.entriesOf(instruction).find(Queue::StoreData)))
        held.add(access.registers);
    });
    Need need;
    std::map<BlockIndex, unsigned> fewest;
    for (std::vector<Path> open{{start, wait + 1, youngerAtWait}}; !open.empty();) {
      auto [index, id, younger] = open.back();
      open.pop_back();
      const Block& block = graph_.blocks[index];
      for (; id < block.end && id != wait && younger < leftBy(id, queue); ++id) {
        if (--steps_ <= 0 || needs(id, instruction, held))
          return {youngerAtWait, id};
        younger += isOrdered(queue) && joins(id, queue) ? 1 : 0;
      }
      // On the loop's next trip, this wait is the one that has to complete it.
      if (id == wait && id < block.end)
        need.count = std::min(need.count, younger);
      if (id < block.end)
        continue;
      if (block.leavesFunction() || (block.ending == Block::Ending::End && !instruction.info().hasResult()))
        return {youngerAtWait, block.end - 1};
      for (const BlockIndex next : graph_.successors[index])
        if (const auto [known, isNew] = fewest.try_emplace(next, younger); isNew || younger < known->second) {
          known->second = younger;
          open.push_back({next, graph_.blocks[next].first, younger});
        }
    }
    return need;
  }

  /// Its order against other accesses may matter to other waves, or it may tell the time.
  bool isSpecial(const Instruction& instruction) const {
    const OpcodeInfo& info = instruction.info();
    const Memory& memory = info.memory;
    return memory.isAtomic || info.is(Operation::GetHardwareRegister) ||
           info.is(Operation::SetHardwareRegister) ||
           (memory.queue && memory.space == Space::None && !info.is(Trait::Ds)) ||
           ((memory.queue || info.is(Trait::Smem) || memory.isVector) &&
            (instruction.operandCount <= 2 ||
             isForOtherWaves(program_.immediate(instruction, Role::Cpol).value_or(0))));
  }

  /// Whether the operation has to be complete before an instruction.
  bool needs(InstructionId id, const Instruction& operation, const RegSet& held) const {
    const Instruction& later = program_.instructions[id];
    const Memory &theirs = later.info().memory, &ours = operation.info().memory;
    bool touches = later.info().indexesRegisters || isSpecial(later);
    function_.forEachAccess(id, [&](const Access& access) { touches |= held.hasAny(access.registers); });
    const bool onlyLoads = operation.info().hasResult();
    const bool mayReachLds = ours.touchesLds() || ours.space == Space::Flat;
    if (touches || workgroup::isBarrier(later.info()))
      return touches || mayReachLds || !onlyLoads;
    if (!theirs.queue)
      return false;
    if (!onlyLoads)
      return theirs.space != ours.space || theirs.loadsToLds != ours.loadsToLds || theirs.queue != ours.queue;
    // A store may replace what the load has yet to read, unless the two keep their order in LDS or in one
    // cache.
    const bool keepOrder = theirs.space == Space::Lds
                               ? ours.space != Space::Flat
                               : ours.isVector && theirs.isVector && theirs.space != Space::Flat &&
                                     ours.space != Space::Flat && !workgroup::spansComputeUnits(function_);
    return (theirs.readsData && !keepOrder) || (theirs.loadsToLds && mayReachLds);
  }

  const Function& function_;
  const Program& program_;
  const timing::WaitRules& rules_;
  const timing::Counters& counters_;
  const FlowGraph& graph_;
  std::map<InstructionId, Wait> loosened_;
  std::int64_t steps_ = 0;
};

} // namespace

std::vector<Trim> looseWaitsOf(const Function& function) { return Loosener(function).run(); }

} // namespace wavelens::advice
