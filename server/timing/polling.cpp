#include "timing/polling.h"

#include "flow/search.h"
#include "timing/wait_rules.h"

namespace wavelens::timing {
namespace {

/// A loop that only waits is short. In instructions: all of it, and those that its exits depend on.
constexpr std::size_t LongestLoop = 128, LongestCondition = 48;

bool isGlobalLoad(const OpcodeInfo& info) {
  const Space space = info.memory.space;
  const bool isScalar = info.is(Trait::Smem) && info.has(Role::Sbase);
  return info.hasResult() && !info.memory.readsData &&
         (isScalar || space == Space::Global || space == Space::Flat || space == Space::Buffer);
}

/// Repeating it on its own result changes nothing more, as when lanes leave a loop.
bool settles(const OpcodeInfo& info) {
  using enum Operation;
  return info.is(And) || info.is(Or) || info.is(AndNot) || info.is(Move) || info.is(SaveExec) ||
         info.is(WriteExec);
}

class Loop {
public:
  Loop(const FunctionBody& body, std::vector<BlockIndex> blocks)
      : body_(body), graph_(body.graph), blocks_(std::move(blocks)) {}

  std::optional<Poll> cachedPoll() {
    std::vector<Place> exits, branches;
    if (!onlyReads(exits, branches) || exits.empty() || !trace(exits))
      return std::nullopt;
    // The other branches matter if they decide whether a part of the condition runs.
    if (!branches.empty() && !runsOnEveryTrip() && !trace(branches))
      return std::nullopt;
    std::optional<Poll> poll;
    for (const auto& [place, inputs] : inputs_) {
      const OpcodeInfo& info = body_[place.id].info();
      if (!settles(info) && dependsOnItself(place))
        return std::nullopt;
      if (!isGlobalLoad(info))
        continue;
      const unsigned policy = policyOf(body_.program, body_[place.id]);
      const Coherence coherence = std::max(coherenceOf(body_.gpu, info, policy),
                                           info.memory.isVector ? vectorInvalidation_ : scalarInvalidation_);
      if (coherence == Coherence::Device || isNonTemporal(body_.gpu, policy) ||
          (info.memory.space == Space::Flat && WaitRules::of(body_.function).counters.flatReachesLds()))
        return std::nullopt;
      poll = Poll{place.id, exits.front().id, coherence, acquiresAfter(exits.front())};
    }
    return poll;
  }

private:
  struct Place {
    InstructionId id = NoInstruction;
    BlockIndex block = 0;

    auto operator<=>(const Place&) const = default;
  };

  bool holds(BlockIndex block) const { return std::ranges::binary_search(blocks_, block); }

  bool acquiresAfter(Place exit) const {
    constexpr InstructionId Reach = 16;
    const Block& last = graph_.blocks[exit.block];
    const InstructionId first = graph_.blocks[holds(last.taken) ? last.next : last.taken].first;
    for (InstructionId id = first;
         id < std::min(first + Reach, body_.function.end) && body_[id].info().control == Control::Next; ++id)
      if (const OpcodeInfo& info = body_[id].info(); info.memory.isVector)
        return cacheControlOf(info).invalidates &&
               coherenceOf(body_.gpu, info, policyOf(body_.program, body_[id])) == Coherence::Device;
    return false;
  }

  /// Also notes the loop's invalidations and conditional branches.
  bool onlyReads(std::vector<Place>& exits, std::vector<Place>& branches) {
    bool loads = false;
    for (const BlockIndex index : blocks_) {
      const Block& block = graph_.blocks[index];
      for (InstructionId id = block.first; id < block.end; ++id) {
        const OpcodeInfo& info = body_[id].info();
        if (body_[id].opcode == Opcode::Opaque || info.memory.readsData || info.indexesRegisters)
          return false;
        loads |= isGlobalLoad(info);
        if (cacheControlOf(info).invalidates) {
          Coherence& reach = info.memory.isVector ? vectorInvalidation_ : scalarInvalidation_;
          reach = std::max(reach, coherenceOf(body_.gpu, info, policyOf(body_.program, body_[id])));
        }
      }
      const std::span<const BlockIndex> next = graph_.successors[index];
      if (block.ending != Block::Ending::Successors ||
          (next.size() > 1 && !body_[block.end - 1].info().condition))
        return false;
      if (next.size() > 1)
        (std::ranges::all_of(next, [&](BlockIndex n) { return holds(n); }) ? branches : exits)
            .push_back({block.end - 1, index});
    }
    return loads;
  }

  /// The writes in the loop that a read may get its value from.
  void addWriters(Place reader, Reg reg, std::set<Place>& writers) const {
    std::set<BlockIndex> seen;
    const auto walk = [&](flow::Trail<bool>& trail) {
      for (InstructionId id = trail.from; id-- > graph_.blocks[trail.block].first;) {
        if (body_.writes(id, {reg, 1})) {
          writers.insert({id, trail.block});
          return flow::Step::DropPath;
        }
      }
      return flow::Step::GoOn;
    };
    flow::searchBack(graph_, std::vector{flow::Trail<bool>{reader.block, reader.id, false}}, walk,
                     [&](const flow::Trail<bool>& trail, BlockIndex) {
                       return holds(trail.block) && seen.insert(trail.block).second;
                     });
  }

  /// Adds all that these depend on to `inputs_`. False if some of it may change by itself, as a counter or a
  /// clock does.
  bool trace(std::vector<Place> open) {
    while (!open.empty()) {
      const Place place = open.back();
      open.pop_back();
      const auto [entry, isNew] = inputs_.try_emplace(place);
      if (!isNew)
        continue;
      const OpcodeInfo& info = body_[place.id].info();
      if (inputs_.size() > LongestCondition || info.is(Operation::GetHardwareRegister) ||
          (info.memory.queue && !isGlobalLoad(info)))
        return false;
      std::set<Place>& writers = entry->second;
      body_.forEachAccess(place.id, [&](const Access& access) {
        // EXEC only picks the lanes that a vector instruction works on.
        const bool picksLanes =
            access.operand < 0 && access.registers.overlaps(Exec) && !info.is(Trait::Salu);
        const bool keepsOld = access.usage.tied && isGlobalLoad(info);
        for (unsigned i = 0; i < access.registers.count && (access.usage.read || access.usage.partial) &&
                             !picksLanes && !keepsOld;
             ++i)
          addWriters(place, access.registers[i], writers);
      });
      if (writers.contains(place) && !settles(info))
        return false;
      open.insert(open.end(), writers.begin(), writers.end());
    }
    return true;
  }

  bool dependsOnItself(Place place) const {
    std::set<Place> seen;
    for (std::vector open{place}; !open.empty();) {
      const std::set<Place>& inputs = inputs_.at(open.back());
      open.pop_back();
      for (const Place input : inputs)
        if (seen.insert(input).second)
          open.push_back(input);
    }
    return seen.contains(place);
  }

  /// Whether no branch within the loop jumps over anything in `inputs_`, or goes back to it but through the
  /// head.
  bool runsOnEveryTrip() const {
    return std::ranges::all_of(inputs_, [&](const auto& input) {
      const BlockIndex block = input.first.block;
      return std::ranges::all_of(blocks_, [&](BlockIndex from) {
        return std::ranges::all_of(graph_.successors[from], [&](BlockIndex to) {
          return !holds(to) || (to == blocks_.front() ? from >= block : (from < block) == (to <= block));
        });
      });
    });
  }

  const FunctionBody& body_;
  const FlowGraph& graph_;
  /// In ascending order, so the head is the first.
  const std::vector<BlockIndex> blocks_;
  std::map<Place, std::set<Place>> inputs_;
  Coherence vectorInvalidation_ = Coherence::ComputeUnit;
  Coherence scalarInvalidation_ = Coherence::ComputeUnit;
};

/// The blocks on the way from a head to its back edges; none if it is no head, or its loop is long.
std::vector<BlockIndex> shortLoopAt(const FlowGraph& graph, BlockIndex head) {
  const std::span<const BlockIndex> entries = graph.predecessors[head];
  if (entries.empty() || entries.back() < head)
    return {};
  std::set<BlockIndex> blocks{head};
  std::size_t length = graph.blocks[head].end - graph.blocks[head].first;
  for (std::vector open(std::ranges::lower_bound(entries, head), entries.end());
       !open.empty() && length <= LongestLoop;) {
    const BlockIndex block = open.back();
    open.pop_back();
    if (block < head || !blocks.insert(block).second)
      continue;
    length += graph.blocks[block].end - graph.blocks[block].first;
    open.insert(open.end(), graph.predecessors[block].begin(), graph.predecessors[block].end());
  }
  return length <= LongestLoop ? std::vector(blocks.begin(), blocks.end()) : std::vector<BlockIndex>{};
}

} // namespace

std::vector<Poll> findCachedPolls(const FunctionBody& body) {
  std::vector<Poll> polls;
  for (BlockIndex head = 0; head < body.graph.blocks.size(); ++head)
    if (std::vector<BlockIndex> blocks = shortLoopAt(body.graph, head); !blocks.empty())
      if (const std::optional<Poll> poll = Loop(body, std::move(blocks)).cachedPoll())
        polls.push_back(*poll);
  return polls;
}

} // namespace wavelens::timing
