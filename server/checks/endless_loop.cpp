// Loops whose every way out tests something that is the same on each trip. Such a loop ends at once or never.
#include "checks/checks.h"

#include "analysis/code_map.h"
#include "analysis/provenance.h"
#include "analysis/reaching_writes.h"
#include "analysis/values.h"
#include "flow/search.h"
#include "isa/stops.h"
#include "text/strings.h"

#include <map>
#include <set>

namespace wavelens {
namespace {

/// All of a function's loops together may cost this many steps for each of its instructions.
constexpr std::int64_t StepsPerInstruction = 16;
constexpr std::int64_t FreeSteps = 4000;
/// A condition is followed back through this many instructions.
constexpr unsigned LongestChain = 16;

struct Place {
  BlockIndex block = 0;
  InstructionId instruction = NoInstruction;
};

/// Its result follows from its operands alone, lane by lane.
bool isPure(const OpcodeInfo& info) {
  const Operation operation = info.semantics.operation;
  return operation > Operation::Other && operation <= Operation::PackFloats && !info.shufflesSources() &&
         !info.indexesRegisters;
}

class LoopCheck {
public:
  explicit LoopCheck(const Checker& checker)
      : checker_(checker), function_(checker.function), program_(checker.program), graph_(graphOf(function_)),
        loops_(graph_), steps_(StepsPerInstruction * (function_.end - function_.first) + FreeSteps) {}

  void run() {
    for (BlockIndex block = 0; block < graph_.blocks.size(); ++block)
      noteExits(block);
    for (const auto& [head, exits] : exits_) {
      head_ = head;
      inputs_.clear();
      sawCompare_ = false;
      if (std::ranges::all_of(exits, [&](BlockIndex exit) { return isFixed(exit); }) && steps_ > 0)
        report(exits);
    }
  }

private:
  const Instruction& at(InstructionId id) const { return program_.instructions[id]; }

  bool isIn(BlockIndex block, BlockIndex head) {
    BlockIndex loop = loops_.loopOf(block);
    for (; loop != NoBlock && loop > head && steps_ > 0; --steps_)
      loop = loops_.outerLoopOf(loop);
    return loop == head;
  }

  /// A way that constants rule out is not in the graph, and is a way out unless its code is in the loop.
  void noteExits(BlockIndex index) {
    const Block& block = graph_.blocks[index];
    const bool branches = at(block.end - 1).info().control == Control::ConditionalBranch;
    for (BlockIndex head = loops_.loopOf(index); head != NoBlock && steps_ > 0;
         head = loops_.outerLoopOf(head)) {
      --steps_;
      const auto leaves = [&](BlockIndex to) { return !isIn(to, head); };
      if (!std::ranges::any_of(graph_.successors[index], leaves) && !(branches && isCutOff(block, head)) &&
          block.ending == Block::Ending::Successors)
        break;
      exits_[head].push_back(index);
    }
  }

  bool isCutOff(const Block& block, BlockIndex head) {
    if (block.taken != NoBlock && block.next != NoBlock)
      return false;
    if (starts_.empty())
      for (BlockIndex index = 0; index < graph_.blocks.size(); ++index)
        starts_.emplace(graph_.blocks[index].first, index);
    const auto other = starts_.find(
        block.taken == NoBlock ? codeMapOf(*function_.analysis).targetOf(block.end - 1) : block.end);
    return other == starts_.end() || !isIn(other->second, head);
  }

  bool isFixed(BlockIndex exit) {
    const Place branch{exit, graph_.blocks[exit].end - 1};
    const std::optional<BranchCondition>& condition = at(branch.instruction).info().condition;
    if (!condition)
      return false;
    const bool isPair = condition->tested != Reg::Scc && function_.waveSize == 64;
    if (condition->tested == Reg::ExecLo && onlyNarrowsAlike(branch))
      return true;
    return isFixed(branch, {condition->tested, static_cast<std::uint8_t>(isPair ? 2 : 1)}, 0, false);
  }

  struct Writes {
    /// Two are enough to tell that a value may vary.
    std::vector<Place> inLoop;
    bool fromOutside = false;
  };

  Writes writesBefore(Place place, Reg reg) {
    Writes writes;
    std::set<BlockIndex> seen;
    const auto walk = [&](flow::Trail<bool>& trail) {
      for (InstructionId id = trail.from; id-- > graph_.blocks[trail.block].first; --steps_) {
        if (!at(id).info().indexesRegisters && !writeOf(function_, id, reg))
          continue;
        if (writes.inLoop.empty() || writes.inLoop[0].instruction != id)
          writes.inLoop.push_back({trail.block, id});
        return writes.inLoop.size() > 1 ? flow::Step::EndSearch : flow::Step::DropPath;
      }
      writes.fromOutside |= trail.block == 0;
      return steps_ > 0 ? flow::Step::GoOn : flow::Step::EndSearch;
    };
    flow::searchBack<bool>(graph_, {{place.block, place.instruction}}, walk,
                           [&](flow::Trail<bool>& trail, BlockIndex) {
                             const bool isInside = isIn(trail.block, head_);
                             writes.fromOutside |= !isInside;
                             return isInside && seen.insert(trail.block).second;
                           });
    return writes;
  }

  /// `perLane`: only what each lane holds counts, and not which lanes are active.
  bool isFixed(Place reader, RegRange registers, unsigned depth, bool perLane) {
    if (registers.first >= Reg::Vccz && registers.first <= Reg::Other)
      return false;
    for (unsigned i = 0; i < registers.count; ++i) {
      const Writes writes = writesBefore(reader, registers[i]);
      if (writes.inLoop.empty() && i == 0 && registers.first != Reg::ExecLo)
        inputs_.insert(registers);
      if (steps_ <= 0 || (!writes.inLoop.empty() && (writes.inLoop.size() > 1 || writes.fromOutside ||
                                                     !givesFixed(writes.inLoop[0], depth + 1, perLane))))
        return false;
    }
    return true;
  }

  bool givesFixed(Place write, unsigned depth, bool perLane) {
    const OpcodeInfo& info = at(write.instruction).info();
    // A mask shows which lanes are active.
    const bool isMask = info.is(Trait::Valu) && info.is(Operation::Compare);
    bool isSame = depth <= LongestChain && isPure(info) && !(perLane && isMask && depth > 0);
    sawCompare_ |= info.is(Operation::Compare) || info.is(Operation::TestBit);
    function_.forEachAccess(write.instruction, [&](const Access& access) {
      const bool picksLanes = access.operand < 0 && access.registers.first == Reg::ExecLo;
      if (access.usage.partial)
        isSame = false;
      else if (isSame && access.usage.read && !(perLane && picksLanes))
        isSame = isFixed(write, access.registers, depth, perLane);
    });
    return isSame;
  }

  /// The loop drops the lanes that fail a comparison, and the same ones fail on each trip.
  bool onlyNarrowsAlike(Place branch) {
    const Writes writes = writesBefore(branch, Reg::ExecLo);
    if (writes.inLoop.size() != 1)
      return false;
    const Place write = writes.inLoop[0];
    const Writes earlier = writesBefore(write, Reg::ExecLo);
    if (earlier.inLoop.size() != 1 || earlier.inLoop[0].instruction != write.instruction)
      return false;
    const Instruction& narrowing = at(write.instruction);
    const OpcodeInfo& info = narrowing.info();
    if (info.is(Operation::Compare))
      return givesFixed(write, 0, true);
    RegRange kept = program_.registers(narrowing, Role::Src0),
             mask = program_.registers(narrowing, Role::Src1);
    if (info.is(Operation::And) && mask.first == Reg::ExecLo)
      std::swap(kept, mask);
    if (info.is(Operation::SaveExec) && info.semantics.first == Operation::And)
      mask = std::exchange(kept, Exec);
    else if (!info.is(Operation::And) && !info.is(Operation::AndNot))
      return false;
    if (kept.first != Reg::ExecLo || mask.empty())
      return false;
    const Writes masks = writesBefore(write, mask.first);
    return masks.inLoop.size() == 1 && !masks.fromOutside &&
           at(masks.inLoop[0].instruction).info().is(Operation::Compare) &&
           givesFixed(masks.inLoop[0], 0, true);
  }

  /// A trap handler or a callee may change anything, and may end the wave.
  bool isSelfContained() {
    for (BlockIndex index = head_; index < graph_.blocks.size(); ++index) {
      const Block& block = graph_.blocks[index];
      for (InstructionId id = isIn(index, head_) ? block.first : block.end; id < block.end; ++id, --steps_)
        if (mayStopWave(at(id).info()))
          return false;
      if (--steps_ <= 0)
        return false;
    }
    return true;
  }

  void report(const std::vector<BlockIndex>& exits) {
    // A compiler writes `for (;;)` with a conditional branch, and tests a fixed condition once before the
    // loop. A snippet may leave out all but the branch.
    const bool mayBeCompiled = looksCompiled(function_) || program_.countsAreRounded;
    if (((mayBeCompiled || !declaresCode(program_)) && !sawCompare_) || !isSelfContained())
      return;
    std::vector<std::string> names;
    names.reserve(inputs_.size());
    for (const RegRange input : inputs_)
      names.push_back(nameOf(input));
    Diagnostic& found =
        checker_.warn(checker_.siteOf(graph_.blocks[exits.back()].end - 1),
                      concat(names.empty() ? "this branch goes the same way on every trip"
                                           : concat("nothing in the loop changes ", listed(names),
                                                    ", on which its end depends"),
                             ", so the loop ends on its first trip or never"));
    found.dependsOnGpu = false;
    if (mayBeCompiled)
      found.severity = Severity::Information;
    checker_.relate(found, checker_.siteOf(graph_.blocks[head_].first), "the loop starts here");
  }

  const Checker& checker_;
  const Function& function_;
  const Program& program_;
  const FlowGraph& graph_;
  flow::Loops loops_;
  std::int64_t steps_;
  /// For each loop, the blocks through which it may be left.
  std::map<BlockIndex, std::vector<BlockIndex>> exits_;
  std::map<InstructionId, BlockIndex> starts_;
  /// The loop that is being judged, and the registers from before it that its conditions rest on.
  BlockIndex head_ = NoBlock;
  std::set<RegRange> inputs_;
  bool sawCompare_ = false;
};

} // namespace

void checkLoops(const Checker& checker) {
  if (const FlowGraph& graph = graphOf(checker.function); graph.isComplete && !graph.blocks.empty())
    LoopCheck(checker).run();
}

} // namespace wavelens
