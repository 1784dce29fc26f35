// A word is tainted if it was computed from a register that nothing had written. Where paths meet, the taint
// stays certain only if each of them brings one, or has not written the word at all. A loop's first trip is
// kept apart from the later ones, since a register that only the loop writes is undefined on that trip alone.
#include "analysis/undefined_values.h"

#include "analysis/reaching_writes.h"
#include "analysis/word_reach.h"
#include "flow/solver.h"

#include <set>

namespace wavelens {
namespace {

using Effect = UndefinedRead::Effect;
/// An instruction, and the unwritten register that it reads.
using Origin = std::pair<InstructionId, Reg>;

/// A value that comes from more reads than this is blamed on the earliest.
constexpr std::size_t MostOrigins = 16;

struct Taint {
  /// Sorted. None for a word that is defined.
  std::vector<Origin> origins;
  bool isCertain = false;

  /// For a word that both are computed into.
  void add(const Taint& other) {
    if (other.isCertain && !isCertain)
      *this = other;
    else if (other.isCertain == isCertain)
      addOrigins(other);
  }
  void addOrigins(const Taint& other) {
    std::vector<Origin> both;
    std::ranges::set_union(origins, other.origins, std::back_inserter(both));
    both.resize(std::min(both.size(), MostOrigins));
    origins = std::move(both);
  }
  bool operator==(const Taint&) const = default;
};

/// A register or a word of the frame, and one of its lanes or all.
using Place = std::pair<Container, std::uint32_t>;
Place placeOf(Reg reg) { return {containerOf(reg), LaneValue::AllLanes}; }

struct Taints {
  bool isReached = false;
  RegSet written;
  std::map<Place, Taint> tainted;

  bool hasValue(Place place) const {
    const auto index = static_cast<std::uint64_t>(place.first);
    return index >= RegCount || written.has(static_cast<Reg>(index));
  }
  auto contentsOf(Container container) const {
    return std::pair(tainted.lower_bound({container, 0}),
                     tainted.upper_bound({container, LaneValue::AllLanes}));
  }
  void clear(Container container) {
    tainted.erase(contentsOf(container).first, contentsOf(container).second);
  }

  bool join(const Taints& other) {
    if (!isReached || !other.isReached)
      return other.isReached && (*this = other).isReached;
    bool grew = false;
    for (auto& [place, taint] : tainted)
      if (!other.tainted.contains(place) && other.hasValue(place))
        grew |= std::exchange(taint.isCertain, false);
    for (const auto& [place, theirs] : other.tainted) {
      Taint& ours = tainted[place];
      const Taint before = ours;
      ours.isCertain = theirs.isCertain && (ours.origins.empty() ? !hasValue(place) : ours.isCertain);
      ours.addOrigins(theirs);
      grew |= ours != before;
    }
    return written.join(other.written) || grew;
  }
};

/// Of the innermost loop; code outside loops has only `later`.
struct Trips {
  Taints first;
  Taints later;

  bool join(const Trips& other) {
    const bool grew = first.join(other.first);
    return later.join(other.later) || grew;
  }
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
  Sweep(const Function& function, const Surplus& surplus, Taints& state, std::vector<Event>& events)
      : function_(function), program_(function.program()), surplus_(surplus), state_(state), events_(events) {
  }

  void run(const Block& block) {
    for (id_ = block.first; id_ < block.end; ++id_) {
      const Instruction& instruction = program_.instructions[id_];
      const bool isLost = instruction.opcode == Opcode::Opaque || instruction.info().indexesRegisters;
      if (isLost)
        state_.tainted.clear();
      else if (touchesUndefined() && !copies(instruction))
        compute(instruction);
      addWrites(function_, id_, state_.written);
      if (const auto loaded = surplus_.find(id_); loaded != surplus_.end())
        state_.written.remove(loaded->second);
    }
    if (block.ending == Block::Ending::Call || block.ending == Block::Ending::Unknown)
      state_ = {true, RegSet::between(Reg::Sgpr0)};
  }

private:
  bool touchesUndefined() const {
    // Words of the frame come after all registers.
    bool touches = program_.instructions[id_].info().memory.mayBeScratch() && !state_.tainted.empty();
    function_.forEachAccess(id_, [&](const Access& access) {
      const auto next = state_.tainted.lower_bound({containerOf(access.registers.first), 0});
      touches |= (access.usage.read && !state_.written.hasAll(access.registers)) ||
                 (next != state_.tainted.end() && next->first.first <= containerOf(access.registers.last()));
    });
    return touches;
  }

  Taint read(Reg reg) {
    if (state_.written.has(reg))
      return read(placeOf(reg));
    events_.push_back({{id_, reg}, Effect::PartOfResult, id_, true});
    return {{{id_, reg}}, true};
  }
  Taint read(Place place) const {
    const auto found = state_.tainted.find(place);
    return found == state_.tainted.end() ? Taint{} : found->second;
  }
  void write(Place place, Taint taint) {
    if (taint.origins.empty())
      state_.tainted.erase(place);
    else
      state_.tainted[place] = std::move(taint);
  }
  void note(const Taint& taint, Effect effect) {
    for (const Origin& origin : taint.origins)
      events_.push_back({origin, taint.isCertain ? effect : Effect::Uncertain, id_});
  }

  void copy(Container from, Container to) {
    std::map<Place, Taint> moved;
    for (auto [entry, end] = state_.contentsOf(from); entry != end; ++entry)
      moved[{to, entry->first.second}] = entry->second;
    if (!state_.hasValue({from, 0}))
      moved[{to, LaneValue::AllLanes}] = read(static_cast<Reg>(from));
    state_.clear(to);
    state_.tainted.merge(moved);
  }

  /// Spills and reloads, through lanes and through the frame. They only keep a value for later.
  bool copies(const Instruction& instruction) {
    const OpcodeInfo& info = instruction.info();
    const std::optional<std::int64_t> lane = program_.immediate(instruction, Role::Src1);
    const RegRange source = program_.registers(instruction, Role::Src0);
    const Reg result =
        instruction.operandCount > 0 ? program_.operandsOf(instruction)[0].registers().first : Reg::Other;
    if (info.is(Operation::WriteLane)) {
      state_.tainted.erase(placeOf(result));
      if (lane)
        write({containerOf(result), *lane % function_.waveSize},
              source.empty() ? Taint{} : read(source.first));
      return true;
    }
    if (info.is(Operation::ReadLane) && lane && state_.written.has(source.first) &&
        read(source.first).origins.empty()) {
      write(placeOf(result), read(Place(containerOf(source.first), *lane % function_.waveSize)));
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
    std::vector<std::pair<Access, std::vector<Taint>>> results;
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
        if (taint.origins.empty())
          continue;
        if (const std::optional<Effect> effect = effectOf(info, source)) {
          note(taint, *effect);
          continue;
        }
        for (auto& [result, words] : results) {
          const Reach reach = reachOf(program_, instruction, source, word, result);
          for (unsigned i = 0; i < words.size(); ++i)
            if (((reach.surely | reach.perhaps) >> i & 1) != 0)
              words[i].add({taint.origins, taint.isCertain && (reach.surely >> i & 1) != 0});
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
        if (i < moved.count && !isScalar(moved.first) && words[i].origins.empty()) {
          copy(containerOf(moved[i]), containerOf(reg));
          continue;
        }
        state_.clear(containerOf(reg));
        if (!Exec.contains(reg))
          write(placeOf(reg), std::move(words[i]));
      }
    }
  }

  const Function& function_;
  const Program& program_;
  const Surplus& surplus_;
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

/// For each block, what happens in it.
std::vector<std::vector<Event>> eventsOf(const Function& function, const Surplus& surplus) {
  const FlowGraph& graph = graphOf(function);
  const flow::Loops loops(graph);
  const flow::Dominators dominators(graph);
  const auto isOnEveryTrip = [&](BlockIndex index) {
    const BlockIndex head = loops.loopOf(index);
    return std::ranges::all_of(graph.predecessors[head], [&](BlockIndex from) {
      return from < head || dominators.dominates(index, from);
    });
  };
  std::vector<std::vector<Event>> events(graph.blocks.size());
  const auto visit = [&](BlockIndex index, Trips& trips) {
    const Block& block = graph.blocks[index];
    if (index == 0 || block.hasUnknownPredecessor)
      (loops.loopOf(index) == index ? trips.first : trips.later)
          .join({true, index == 0 ? writtenOnEntry(function) : RegSet::between(Reg::Sgpr0)});
    Taints any = trips.later;
    any.join(trips.first);
    std::vector<Event> onFirst, ignored;
    events[index].clear();
    for (const auto& [state, found] : {std::pair(&any, &events[index]), {&trips.first, &onFirst}})
      if (state->isReached)
        Sweep(function, surplus, *state, *found).run(block);
    if (!trips.first.isReached)
      trips.later = std::move(any);
    else if (trips.later.isReached)
      Sweep(function, surplus, trips.later, ignored).run(block);
    // A block that the first trip may skip proves nothing about that trip.
    const bool isProof = !onFirst.empty() && isOnEveryTrip(index);
    for (Event& event : onFirst)
      if (event.isOnFirstTrip = true; isProof || event.isRead)
        events[index].push_back(event);
  };
  flow::solve<Trips>(graph, visit, [&](BlockIndex from, BlockIndex to, const Trips& trips, Trips& into) {
    if (to > from && loops.loopOf(to) == loops.loopOf(from))
      return into.join(trips);
    Taints& joined = to > from && loops.loopOf(to) == to ? into.first : into.later;
    const bool grew = joined.join(trips.first);
    return joined.join(trips.later) || grew;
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
