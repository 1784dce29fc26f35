// A word is tainted if it was computed from a register that nothing had written. A loop's first trip is
// kept apart from the later ones, since a register that only the loop writes is undefined on that trip alone.
#include "analysis/undefined_values.h"

#include "analysis/reaching_writes.h"
#include "analysis/taints.h"
#include "analysis/word_reach.h"
#include "flow/solver.h"

#include <llvm/ADT/SmallVector.h>

#include <set>

namespace wavelens {
namespace {

using namespace taints;
using Effect = UndefinedRead::Effect;
constexpr RegSet All = RegSet::between(Reg::Sgpr0);

/// Of the innermost loop; code outside loops has only `later`.
struct Trips {
  Taints first;
  Taints later;
};

struct Event {
  Origin origin;
  Effect effect = Effect::PartOfResult;
  InstructionId at = NoInstruction;
  /// It is the read itself, and on the first trip only.
  bool isRead = false;
  bool isOnFirstTrip = false;
};

/// Takes taints through the instructions of a block.
class Sweep {
public:
  Sweep(const Function& function, const Surplus& surplus, OriginLists& lists, Taints& state,
        std::vector<Event>& events)
      : function_(function), program_(function.program()), surplus_(surplus), lists_(lists), state_(state),
        events_(events) {}

  void run(const Block& block) {
    for (id_ = block.first; id_ < block.end; ++id_) {
      const Instruction& instruction = program_.instructions[id_];
      const bool isLost = instruction.opcode == Opcode::Opaque || instruction.info().indexesRegisters;
      if (isLost)
        state_.clear();
      else if (touchesUndefined() && !copies(instruction))
        compute(instruction);
      addWrites(function_, id_, state_.written);
      if (const auto loaded = surplus_.find(id_); loaded != surplus_.end())
        state_.written.remove(loaded->second);
    }
    if (block.ending == Block::Ending::Call || block.ending == Block::Ending::Unknown)
      state_ = Taints(All);
  }

private:
  bool touchesUndefined() const {
    // Words of the frame come after all registers.
    bool touches = program_.instructions[id_].info().memory.mayBeScratch() && !state_.isClean();
    function_.forEachAccess(id_, [&](const Access& access) {
      touches |=
          (access.usage.read && !state_.written.hasAll(access.registers)) || state_.hasAny(access.registers);
    });
    return touches;
  }

  Taint read(Reg reg) {
    if (state_.written.has(reg))
      return state_.at(placeOf(reg));
    events_.push_back({{id_, reg}, Effect::PartOfResult, id_, true});
    return {lists_.only({id_, reg}), true};
  }
  void note(Taint taint, Effect effect) {
    for (const Origin& origin : lists_[taint.origins])
      events_.push_back({origin, taint.isCertain ? effect : Effect::Uncertain, id_});
  }

  void copy(Container from, Container to) {
    const auto moved = llvm::to_vector<4>(state_.contentsOf(from));
    state_.clear(to);
    for (const auto& [place, taint] : moved)
      state_.set({to, place.second}, taint);
    if (!state_.hasValue(from))
      state_.set({to, LaneValue::AllLanes}, read(static_cast<Reg>(from)));
  }

  /// Spills and reloads, through lanes and through the frame. They only keep a value for later.
  bool copies(const Instruction& instruction) {
    const OpcodeInfo& info = instruction.info();
    const std::optional<std::int64_t> lane = program_.immediate(instruction, Role::Src1);
    const RegRange source = program_.registers(instruction, Role::Src0);
    const Reg result =
        instruction.operandCount > 0 ? program_.operandsOf(instruction)[0].registers().first : Reg::Other;
    if (info.is(Operation::WriteLane)) {
      state_.set(placeOf(result), {});
      if (lane)
        state_.set({containerOf(result), *lane % function_.waveSize},
                   source.empty() ? Taint{} : read(source.first));
      return true;
    }
    if (info.is(Operation::ReadLane) && lane && state_.written.has(source.first) &&
        read(source.first).isClean()) {
      state_.set(placeOf(result), state_.at({containerOf(source.first), *lane % function_.waveSize}));
      return true;
    }
    if (info.is(Operation::Swap)) {
      state_.clear(containerOf(result));
      state_.clear(containerOf(source.first));
      return true;
    }
    return spills(instruction);
  }

  bool spills(const Instruction& instruction) {
    const OpcodeInfo& info = instruction.info();
    const auto accesses =
        std::ranges::equal_range(valuesOf(function_).accesses, id_, {}, &ScratchAccess::instruction);
    const RegRange data = program_.registers(instruction, info.has(Role::Vdata) ? Role::Vdata : Role::Vdst);
    if (accesses.empty() || !accesses.front().use.position || info.mayLoad == info.mayStore ||
        accesses.front().use.size != data.count * 4U)
      return false;
    const FramePosition position = *accesses.front().use.position;
    for (unsigned word = 0; word < data.count; ++word) {
      const Container slot = frameWord(static_cast<unsigned>(position.base), position.offset / 4 + word);
      info.mayStore ? copy(containerOf(data[word]), slot) : copy(slot, containerOf(data[word]));
    }
    return true;
  }

  /// What a source that leads to no result goes into; nothing for any other.
  std::optional<Effect> effectOf(const OpcodeInfo& info, const Access& source) const {
    if (info.control != Control::Next)
      return Effect::Branch;
    if (info.memory.space == Space::None && !info.memory.isVector)
      return info.hasResult() || info.is(Trait::Sopc) || info.is(Trait::Valu)
                 ? std::nullopt
                 : std::optional(Effect::Uncertain);
    const auto is = [&](Role role) { return source.operand == info.operandOf(role); };
    const bool isData = info.memory.readsData && !is(Role::Vaddr) && !is(Role::Addr) &&
                        (!isScalar(source.registers.first) || source.operand == 0);
    // An image or a tensor operation reads only as many words as it has dimensions.
    if (source.operand < 0 || (info.memory.space == Space::Image && !isData) ||
        info.memory.space == Space::None || !info.memory.queue)
      return Effect::Uncertain;
    return isData ? Effect::Memory : Effect::Address;
  }

  void compute(const Instruction& instruction) {
    const OpcodeInfo& info = instruction.info();
    llvm::SmallVector<std::pair<Access, llvm::SmallVector<Taint, 16>>, 3> results;
    function_.forEachAccess(id_, [&](const Access& access) {
      if (access.usage.written)
        results.emplace_back(access, access.registers.count);
    });
    function_.forEachAccess(id_, [&](const Access& source) {
      // Of what instructions read without naming it, only VCC and SCC can be undefined.
      const bool isFlag = source.registers.first == Reg::VccLo || source.registers.first == Reg::Scc;
      const bool isOldResult = source.usage.tied && info.mayLoad && !info.mayStore;
      if (!source.usage.read || isOldResult || (source.operand < 0 && !isFlag && !info.memory.addressesByM0))
        return;
      for (unsigned word = 0; word < source.registers.count; ++word) {
        const Taint taint = read(source.registers[word]);
        if (taint.isClean())
          continue;
        if (const std::optional<Effect> effect = effectOf(info, source)) {
          note(taint, *effect);
          continue;
        }
        for (auto& [result, words] : results) {
          const Reach reach = reachOf(program_, instruction, source, word, result);
          for (unsigned i = 0; i < words.size(); ++i)
            if (((reach.surely | reach.perhaps) >> i & 1) != 0)
              words[i].add({taint.origins, taint.isCertain && (reach.surely >> i & 1) != 0}, lists_);
        }
      }
    });
    const RegRange moved =
        info.is(Operation::Move) ? program_.registers(instruction, Role::Src0) : RegRange{};
    for (auto& [result, words] : results) {
      const bool isWhole = &words == &results.front().second && std::ranges::all_of(words, &Taint::isCertain);
      for (unsigned i = 0; i < words.size(); ++i) {
        const Reg reg = result.registers[i];
        if (isWhole || Exec.contains(reg))
          note(words[i], Exec.contains(reg) ? Effect::Exec : Effect::Result);
        // A copy of a VGPR takes what was spilled to its lanes along.
        if (i < moved.count && !isScalar(moved.first) && words[i].isClean()) {
          copy(containerOf(moved[i]), containerOf(reg));
          continue;
        }
        state_.clear(containerOf(reg));
        if (!Exec.contains(reg))
          state_.set(placeOf(reg), words[i]);
      }
    }
  }

  const Function& function_;
  const Program& program_;
  const Surplus& surplus_;
  OriginLists& lists_;
  Taints& state_;
  std::vector<Event>& events_;
  InstructionId id_ = 0;
};

/// Whether any read comes before all writes of its register, if no loop is gone round. Most functions have
/// none.
bool readsEarly(const Function& function) {
  const FlowGraph& graph = graphOf(function);
  std::vector<RegSet> after(graph.blocks.size());
  bool found = false;
  for (BlockIndex index = 0; index < graph.blocks.size() && !found; ++index) {
    RegSet& written = after[index] = index == 0 ? writtenOnEntry(function) : RegSet{};
    for (const BlockIndex before : graph.predecessors[index])
      written.join(after[before]);
    for (InstructionId id = graph.blocks[index].first; id < graph.blocks[index].end; ++id) {
      function.forEachAccess(id,
                             [&](const Access& a) { found |= a.usage.read && !written.hasAll(a.registers); });
      addWrites(function, id, written);
    }
  }
  return found;
}

/// For the head of each loop, the last block that is on the way to all its back edges; NoBlock if none is.
std::vector<BlockIndex> lastOnEveryTrip(const FlowGraph& graph, const flow::Dominators& dominators) {
  std::vector<BlockIndex> last(graph.blocks.size(), NoBlock);
  for (BlockIndex head = 0; head < last.size(); ++head) {
    const std::span<const BlockIndex> before = graph.predecessors[head];
    const std::span latches(std::ranges::lower_bound(before, head), before.end());
    BlockIndex& common = last[head] = latches.empty() ? NoBlock : latches.front();
    for (const BlockIndex latch : latches)
      while (common != NoBlock && !dominators.dominates(common, latch))
        common = common > head ? dominators.parentOf(common) : NoBlock;
  }
  return last;
}

/// For each block, what happens in it.
std::vector<std::vector<Event>> eventsOf(const Function& function, const Surplus& surplus) {
  const FlowGraph& graph = graphOf(function);
  const flow::Loops loops(graph);
  const flow::Dominators dominators(graph);
  const std::vector<BlockIndex> lastOfTrips = lastOnEveryTrip(graph, dominators);
  const auto isOnEveryTrip = [&](BlockIndex index) {
    const BlockIndex last = lastOfTrips[loops.loopOf(index)];
    return last != NoBlock && dominators.dominates(index, last);
  };
  OriginLists lists;
  std::vector<std::vector<Event>> events(graph.blocks.size());
  const auto visit = [&](BlockIndex index, Trips& trips) {
    const Block& block = graph.blocks[index];
    if (index == 0 || block.hasUnknownPredecessor)
      (loops.loopOf(index) == index ? trips.first : trips.later)
          .join(Taints(index == 0 ? writtenOnEntry(function) : All), lists);
    Taints any = trips.later;
    any.join(trips.first, lists);
    std::vector<Event> onFirst, ignored;
    events[index].clear();
    for (const auto& [state, found] : {std::pair(&any, &events[index]), {&trips.first, &onFirst}})
      if (state->isReached)
        Sweep(function, surplus, lists, *state, *found).run(block);
    if (!trips.first.isReached)
      trips.later = std::move(any);
    else if (trips.later.isReached)
      Sweep(function, surplus, lists, trips.later, ignored).run(block);
    // A block that the first trip may skip proves nothing about that trip.
    const bool isProof = !onFirst.empty() && isOnEveryTrip(index);
    for (Event& event : onFirst)
      if (event.isOnFirstTrip = true; isProof || event.isRead)
        events[index].push_back(event);
  };
  flow::solve<Trips>(graph, visit, [&](BlockIndex from, BlockIndex to, const Trips& trips, Trips& into) {
    const bool staysInTrip = to > from && loops.loopOf(to) == loops.loopOf(from);
    const bool entersLoop = to > from && !staysInTrip && loops.loopOf(to) == to;
    const bool grew = (staysInTrip || entersLoop ? into.first : into.later).join(trips.first, lists);
    return (entersLoop ? into.first : into.later).join(trips.later, lists) || grew;
  });
  return events;
}

} // namespace

std::vector<UndefinedRead> findUndefinedReads(const Function& function, const Surplus& surplus) {
  if (!entryStateOf(function).isComplete || (surplus.empty() && !readsEarly(function)))
    return {};
  const std::vector<Block>& blocks = graphOf(function).blocks;
  const std::vector<std::vector<Event>> events = eventsOf(function, surplus);
  std::map<InstructionId, unsigned> copies;
  for (const Block& block : blocks)
    ++copies[block.first];
  // A subroutine's first call may skip, by a flag that we cannot follow, a read that only later calls make.
  // So a read must be undefined in each copy of its block.
  std::map<Origin, std::set<BlockIndex>> seenIn;
  std::map<Origin, UndefinedRead> reads;
  for (BlockIndex index = 0; index < blocks.size(); ++index)
    for (const Event& event : events[index])
      if (event.isRead && seenIn[event.origin].insert(index).second &&
          seenIn[event.origin].size() == copies[blocks[index].first])
        reads[event.origin] = {event.origin.first, event.origin.second, event.isOnFirstTrip};
  for (const std::vector<Event>& ofBlock : events)
    for (const Event& event : ofBlock)
      if (const auto read = reads.find(event.origin);
          read != reads.end() && !read->second.isHarmful() && event.effect > read->second.effect)
        std::tie(read->second.effect, read->second.affected) = std::pair(event.effect, event.at);
  std::vector<UndefinedRead> all;
  all.reserve(reads.size());
  for (const auto& [origin, read] : reads)
    all.push_back(read);
  return all;
}

} // namespace wavelens
