// A write under a partial EXEC leaves the other lanes as they were, so it ends a life only if nothing reads
// the register once those lanes are back. We therefore keep two sets: the live registers, and those of them
// that are live across a point where EXEC may widen.
#include "analysis/liveness.h"

#include "analysis/values.h"
#include "text/strings.h"

#include <algorithm>
#include <set>
#include <utility>

namespace wavelens {
namespace {

/// How many times EXEC has been narrowed and not yet restored.
using Depth = std::uint8_t;
constexpr Depth Deepest = 8;

enum class ExecChange : std::uint8_t { None, Narrows, Restores, Switches, Replaces };

ExecChange execChangeOf(const Program& program, const Instruction& instruction, unsigned waveSize) {
  bool writesExec = false;
  program.forEachAccess(instruction, waveSize, [&](const Access& a) {
    writesExec |= a.usage.written && a.registers.overlaps({Reg::ExecLo, 2});
  });
  if (!writesExec)
    return ExecChange::None;
  const std::string& mnemonic = instruction.info().mnemonic;
  const bool readsExec = program.registers(instruction, Role::Src0).first == Reg::ExecLo ||
                         program.registers(instruction, Role::Src1).first == Reg::ExecLo;
  if (startsWithAny(mnemonic, {"v_cmpx", "s_and_saveexec"}) ||
      (readsExec && startsWithAny(mnemonic, {"s_and_b", "s_andn2_b", "s_and_not1_b"})))
    return ExecChange::Narrows;
  if (readsExec && mnemonic.starts_with("s_or_b"))
    return ExecChange::Restores;
  return contains(mnemonic, "saveexec") || (readsExec && mnemonic.starts_with("s_xor"))
             ? ExecChange::Switches
             : ExecChange::Replaces;
}

void setAll(RegSet& set, RegRange registers, bool value) {
  for (unsigned i = 0; i < registers.count; ++i)
    set[indexOf(registers[i])] = value;
}

RegSet fileOf(Reg first, unsigned count) { return ~RegSet{} >> (RegCount - count) << indexOf(first); }

struct Lives {
  RegSet live;
  RegSet acrossWidening;
};

class Solver {
public:
  Solver(const Program& program, const Function& function)
      : program_(program), function_(function), graph_(function.graph), firstSteps_(graph_.nodes.size() + 1) {
    for (NodeId id = 0; id < graph_.nodes.size(); ++id)
      firstSteps_[id + 1] = firstSteps_[id] + graph_.nodes[id].end - graph_.nodes[id].first;
    steps_.resize(firstSteps_.back());
  }

  Liveness solve() {
    runForward();
    std::vector<Lives> atStart(graph_.nodes.size());
    const auto atEnd = [&](NodeId id) {
      Lives lives;
      for (const NodeId next : graph_.successors[id]) {
        lives.live |= atStart[next].live;
        lives.acrossWidening |= atStart[next].acrossWidening;
      }
      return lives;
    };
    for (bool changed = true; std::exchange(changed, false);) {
      for (NodeId id = graph_.nodes.size(); id-- > 0;) {
        const Lives lives = runBackward(id, atEnd(id), [](InstructionId, const RegSet&) {});
        changed |= lives.live != atStart[id].live || lives.acrossWidening != atStart[id].acrossWidening;
        atStart[id] = lives;
      }
    }
    Liveness result{std::vector<LiveCounts>(function_.end - function_.first)};
    for (NodeId id = 0; id < graph_.nodes.size(); ++id)
      count(id, atEnd(id), result);
    return result;
  }

private:
  struct Step {
    ExecChange change = ExecChange::None;
    bool allLanesActive = true;
  };

  Step& stepOf(NodeId node, InstructionId id) {
    return steps_[firstSteps_[node] + id - graph_.nodes[node].first];
  }

  /// Finds where all lanes are active, and which registers may have a value at each node.
  void runForward() {
    ValueStore sets = function_.values->store.onlySets();
    const Transfer transfer(program_, function_.values->conventions, sets);
    std::vector<Depth> depths(graph_.nodes.size());
    defined_.resize(graph_.nodes.size());
    defined_[0] = function_.entry.isComplete && graph_.isComplete ? RegSet{} : ~RegSet{};
    for (const EntryRegister& entry : function_.entry.registers)
      setAll(defined_[0], entry.registers, true);
    State state;
    for (bool changed = true; std::exchange(changed, false);) {
      for (NodeId n = 0; n < graph_.nodes.size(); ++n) {
        const Node& node = graph_.nodes[n];
        state.thaw(function_.values->states[n], function_.values->store);
        Depth depth = depths[n];
        RegSet defined =
            node.hasUnknownPredecessor || node.ending == Node::Ending::Call ? ~RegSet{} : defined_[n];
        for (InstructionId id = node.first; id < node.end; ++id) {
          const ExecChange change = execChangeOf(program_, program_.instructions[id], function_.waveSize);
          stepOf(n, id) = {change, depth == 0};
          transfer.apply(id, state);
          depth = depthAfter(depth, change, state);
          define(id, defined);
        }
        for (const NodeId next : graph_.successors[n]) {
          // A loop that narrows EXEC on each trip is one level, restored after it.
          if (next > n)
            depths[next] = std::max(depths[next], depth);
          else if (depths[next] == 0 && depth > 0)
            partialLoops_.insert(next);
          changed |= next <= n && (defined & ~defined_[next]).any();
          defined_[next] |= defined;
        }
      }
    }
    for (const NodeId head : partialLoops_)
      markLoop(head);
  }

  /// On later trips of such a loop, even its first instructions run with fewer lanes.
  void markLoop(NodeId head) {
    const NodeId last = std::ranges::max(graph_.predecessors[head]);
    for (std::size_t step = firstSteps_[head]; step < firstSteps_[last + 1] && steps_[step].allLanesActive;
         ++step)
      steps_[step].allLanesActive = false;
  }

  Depth depthAfter(Depth depth, ExecChange change, const State& state) const {
    const auto isFull = [&](Reg reg) {
      return state.get(reg).isEntryOf(reg) || state.get(reg).isConstant(~0U);
    };
    if (change == ExecChange::None || change == ExecChange::Switches)
      return depth;
    if (isFull(Reg::ExecLo) && (function_.waveSize == 32 || isFull(Reg::ExecHi)))
      return 0;
    return change == ExecChange::Restores ? std::max(depth, Depth{1}) - 1
                                          : std::min<Depth>(depth + 1, Deepest);
  }

  void define(InstructionId id, RegSet& defined) const {
    program_.forEachAccess(program_.instructions[id], function_.waveSize, [&](const Access& access) {
      if (access.usage.written)
        setAll(defined, access.registers, true);
    });
  }

  /// What a block writes last and does not read is taken for the arguments or results that it hands over.
  RegSet handedOver(const Node& node) const {
    RegSet unread;
    if (node.ending != Node::Ending::Call && node.ending != Node::Ending::Jump &&
        node.ending != Node::Ending::Return)
      return unread;
    for (InstructionId id = node.first; id + 1 < node.end; ++id) {
      program_.forEachAccess(program_.instructions[id], function_.waveSize, [&](const Access& access) {
        if (access.usage.read)
          setAll(unread, access.registers, false);
      });
      define(id, unread);
    }
    return unread;
  }

  template <typename Visitor>
  Lives runBackward(NodeId n, Lives lives, Visitor visit) {
    const Node& node = graph_.nodes[n];
    lives.live |= handedOver(node);
    for (InstructionId id = node.end; id-- > node.first;) {
      const Instruction& instruction = program_.instructions[id];
      const Step step = stepOf(n, id);
      if (step.change != ExecChange::None && step.change != ExecChange::Narrows)
        lives.acrossWidening = lives.live;
      const bool keepsBytes = instruction.info().is(Trait::Sdwa) &&
                              program_.immediate(instruction, Role::DstUnused) == PreserveUnused &&
                              program_.immediate(instruction, Role::DstSel) != WholeWord;
      program_.forEachAccess(instruction, function_.waveSize, [&](const Access& access) {
        if (!access.usage.written || access.usage.partial || access.registers.half != Half::Whole ||
            keepsBytes)
          return;
        for (unsigned i = 0; i < access.registers.count; ++i)
          if (const Reg reg = access.registers[i];
              isScalar(reg) || step.allLanesActive || !lives.acrossWidening[indexOf(reg)])
            lives.live[indexOf(reg)] = lives.acrossWidening[indexOf(reg)] = false;
      });
      program_.forEachAccess(instruction, function_.waveSize, [&](const Access& access) {
        if (access.usage.read)
          setAll(lives.live, access.registers, true);
      });
      visit(id, lives.live);
    }
    return lives;
  }

  /// A life starts no earlier than the first write that may have given the register a value.
  void count(NodeId n, const Lives& atEnd, Liveness& result) {
    static const RegSet Vgprs = fileOf(Reg::Vgpr0, VgprCount);
    static const RegSet Agprs = fileOf(Reg::Agpr0, AgprCount);
    static const RegSet Sgprs = fileOf(Reg::Sgpr0, SgprCount);
    const Node& node = graph_.nodes[n];
    std::vector<std::pair<InstructionId, RegSet>> births;
    RegSet defined = defined_[n];
    for (InstructionId id = node.first; id < node.end; ++id) {
      const RegSet before = defined;
      define(id, defined);
      if (defined != before)
        births.emplace_back(id, before);
    }
    runBackward(n, atEnd, [&](InstructionId id, const RegSet& live) {
      if (!births.empty() && births.back().first == id) {
        defined = births.back().second;
        births.pop_back();
      }
      if (id < function_.first || id >= function_.end)
        return;
      const RegSet held = live & defined;
      LiveCounts& counts = result.before[id - function_.first];
      counts = {std::max<std::uint16_t>(counts.vgprs, (held & Vgprs).count()),
                std::max<std::uint16_t>(counts.agprs, (held & Agprs).count()),
                std::max<std::uint16_t>(counts.sgprs, (held & Sgprs).count())};
      if (counts.vgprs > result.peak.vgprs || (counts.vgprs == result.peak.vgprs && id < result.vgprPeakAt))
        result.vgprPeakAt = id;
      result.peak = {std::max(result.peak.vgprs, counts.vgprs), std::max(result.peak.agprs, counts.agprs),
                     std::max(result.peak.sgprs, counts.sgprs)};
    });
  }

  /// SDWA's dst_unused:UNUSED_PRESERVE and dst_sel:DWORD.
  static constexpr std::int64_t PreserveUnused = 2;
  static constexpr std::int64_t WholeWord = 6;

  const Program& program_;
  const Function& function_;
  const FlowGraph& graph_;
  /// Each node's steps start here in `steps_`.
  std::vector<std::size_t> firstSteps_;
  std::vector<Step> steps_;
  std::vector<RegSet> defined_;
  std::set<NodeId> partialLoops_;
};

} // namespace

Liveness livenessOf(const Analysis& analysis, const Function& function) {
  if (function.graph.nodes.empty())
    return {};
  return Solver(*analysis.program, function).solve();
}

} // namespace wavelens
