// A write under a partial EXEC leaves the other lanes as they were, so it ends a life only if nothing reads
// the register once those lanes are back. We therefore keep two sets: the live registers, and those of them
// that are live across a point where EXEC may widen.
#include "analysis/liveness.h"

#include "analysis/reaching_writes.h"
#include "flow/solver.h"
#include "text/strings.h"

namespace wavelens {
namespace {

/// How many times EXEC has been narrowed and not yet restored.
using Depth = std::uint8_t;
constexpr Depth Deepest = 8;

enum class ExecChange : std::uint8_t { None, Narrows, Restores, Switches, Replaces };

ExecChange execChangeOf(const Function& function, InstructionId id) {
  using enum Operation;
  bool writesExec = false;
  function.forEachAccess(
      id, [&](const Access& a) { writesExec |= a.usage.written && a.registers.overlaps(Exec); });
  if (!writesExec)
    return ExecChange::None;
  const Program& program = function.program();
  const Instruction& instruction = program.instructions[id];
  const OpcodeInfo& info = instruction.info();
  const bool readsExec = program.registers(instruction, Role::Src0).first == Reg::ExecLo ||
                         program.registers(instruction, Role::Src1).first == Reg::ExecLo;
  if ((info.is(Compare) && info.writes(Reg::ExecLo)) || (info.is(SaveExec) && info.semantics.first == And) ||
      (readsExec && (info.is(And) || info.is(AndNot))))
    return ExecChange::Narrows;
  if (readsExec && info.is(Or))
    return ExecChange::Restores;
  return info.is(SaveExec) || (readsExec && info.is(Xor)) ? ExecChange::Switches : ExecChange::Replaces;
}

bool mayFillPart(const OpcodeInfo& info) {
  return info.semantics.bits < 32 || info.shufflesSources() || info.is(Operation::Permute) ||
         info.memory.dataHalf != Half::Whole || (info.has(Role::OpSel) && !info.is(Trait::Vop3p));
}

struct Lives {
  RegSet live;
  RegSet acrossWidening;

  bool join(const Lives& other) {
    const bool grew = live.join(other.live);
    return acrossWidening.join(other.acrossWidening) || grew;
  }
};

class Solver {
public:
  /// With `keepsHalves`, a 16-bit result ends no life, since the other half may stay on this GPU.
  explicit Solver(const Function& function, bool keepsHalves = false)
      : keepsHalves_(keepsHalves), program_(function.program()), function_(function),
        graph_(graphOf(function)), firstSteps_(graph_.blocks.size() + 1) {
    for (BlockIndex id = 0; id < graph_.blocks.size(); ++id)
      firstSteps_[id + 1] = firstSteps_[id] + graph_.blocks[id].end - graph_.blocks[id].first;
    steps_.resize(firstSteps_.back());
  }

  /// Calls `visit(InstructionId, const RegSet& live, const RegSet& defined)` for each of the function's
  /// instructions. A register holds a live value if it is in both sets.
  template <typename Visitor>
  void solve(Visitor visit) {
    const std::vector<Lives> atEnd = livesAtEnds();
    for (BlockIndex id = 0; id < graph_.blocks.size(); ++id)
      visitBlock(id, atEnd[id], visit);
  }

  /// Calls `visit(InstructionId, const RegSet& live)` with what is live just after each instruction of each
  /// block.
  template <typename Visitor>
  void solveAfter(Visitor visit) {
    const std::vector<Lives> atEnd = livesAtEnds();
    for (BlockIndex block = 0; block < graph_.blocks.size(); ++block) {
      RegSet after = atEnd[block].live;
      runBackward(block, atEnd[block],
                  [&](InstructionId id, const RegSet& before) { visit(id, std::exchange(after, before)); });
    }
  }

private:
  std::vector<Lives> livesAtEnds() {
    followExec();
    std::vector<Lives> atEnd(graph_.blocks.size());
    flow::solve<Lives, flow::Direction::Backward>(graph_, [&](BlockIndex id, Lives& lives) {
      atEnd[id] = lives;
      lives = runBackward(id, lives, [](InstructionId, const RegSet&) {});
    });
    return atEnd;
  }

  struct Step {
    ExecChange change = ExecChange::None;
    bool allLanesActive = true;
  };

  Step& stepOf(BlockIndex block, InstructionId id) {
    return steps_[firstSteps_[block] + id - graph_.blocks[block].first];
  }

  /// Finds where all lanes are active.
  void followExec() {
    const ValueFacts& facts = valuesOf(function_);
    ValueStore sets = facts.store.onlySets();
    const Transfer transfer(program_, facts.conventions, sets);
    std::vector<Depth> depths(graph_.blocks.size());
    // A loop that narrows EXEC on each trip is one level, restored after it.
    std::vector<bool> narrows(graph_.blocks.size());
    State state;
    for (BlockIndex n = 0; n < graph_.blocks.size(); ++n) {
      state.thaw(facts.states[n], facts.store);
      Depth depth = depths[n];
      for (InstructionId id = graph_.blocks[n].first; id < graph_.blocks[n].end; ++id) {
        stepOf(n, id) = {execChangeOf(function_, id), depth == 0};
        transfer.apply(id, state);
        depth = depthAfter(depth, stepOf(n, id).change, state);
      }
      for (const BlockIndex next : graph_.successors[n])
        if (next > n)
          depths[next] = std::max(depths[next], depth);
        else if (depths[next] == 0 && depth > 0)
          narrows[next] = true;
    }
    // On later trips of such a loop, even its first instructions run with fewer lanes.
    const flow::Loops loops(graph_);
    for (BlockIndex n = 0; n < graph_.blocks.size(); ++n) {
      const BlockIndex around = loops.loopOf(n) == n ? loops.outerLoopOf(n) : loops.loopOf(n);
      narrows[n] = narrows[n] || (around != NoBlock && narrows[around]);
      for (std::size_t step = firstSteps_[n]; narrows[n] && step < firstSteps_[n + 1]; ++step)
        steps_[step].allLanesActive = false;
    }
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

  /// What a block writes last and does not read is taken for the arguments or results that it hands over.
  RegSet handedOver(const Block& block) const {
    RegSet unread;
    for (InstructionId id = block.first; block.leavesFunction() && id + 1 < block.end; ++id) {
      for (const bool writes : {false, true})
        function_.forEachAccess(id, [&](const Access& access) {
          if (writes ? access.usage.written : access.usage.read)
            writes ? unread.add(access.registers) : unread.remove(access.registers);
        });
    }
    return unread;
  }

  template <typename Visitor>
  Lives runBackward(BlockIndex n, Lives lives, Visitor visit) {
    const Block& block = graph_.blocks[n];
    lives.live.join(handedOver(block));
    for (InstructionId id = block.end; id-- > block.first;) {
      const Instruction& instruction = program_.instructions[id];
      const Step step = stepOf(n, id);
      if (step.change != ExecChange::None && step.change != ExecChange::Narrows)
        lives.acrossWidening = lives.live;
      function_.forEachAccess(id, [&](const Access& access) {
        if (!access.usage.written || access.usage.partial || access.registers.half != Half::Whole ||
            program_.keepsUnusedBytes(instruction) || (keepsHalves_ && mayFillPart(instruction.info())))
          return;
        for (unsigned i = 0; i < access.registers.count; ++i)
          if (const Reg reg = access.registers[i];
              isScalar(reg) || step.allLanesActive || !lives.acrossWidening.has(reg)) {
            lives.live.remove({reg, 1});
            lives.acrossWidening.remove({reg, 1});
          }
      });
      function_.forEachAccess(id, [&](const Access& access) {
        if (access.usage.read)
          lives.live.add(access.registers);
      });
      visit(id, lives.live);
    }
    return lives;
  }

  /// A life starts no earlier than the first write that may have given the register a value.
  template <typename Visitor>
  void visitBlock(BlockIndex n, const Lives& atEnd, Visitor& visit) {
    const Block& block = graph_.blocks[n];
    std::vector<std::pair<InstructionId, RegSet>> births;
    RegSet defined = graph_.isComplete ? writtenBefore(function_)[n] : RegSet::between(Reg::Sgpr0);
    for (InstructionId id = block.first; id < block.end; ++id) {
      RegSet written;
      addWrites(function_, id, written);
      if (const RegSet before = defined; defined.join(written))
        births.emplace_back(id, before);
    }
    runBackward(n, atEnd, [&](InstructionId id, const RegSet& live) {
      if (!births.empty() && births.back().first == id) {
        defined = births.back().second;
        births.pop_back();
      }
      if (function_.first <= id && id < function_.end)
        visit(id, live, defined);
    });
  }

  bool keepsHalves_;
  const Program& program_;
  const Function& function_;
  const FlowGraph& graph_;
  /// Each block's steps start here in `steps_`.
  std::vector<std::size_t> firstSteps_;
  std::vector<Step> steps_;
};

Liveness countLives(const Function& function) {
  Liveness result{std::vector<LiveCounts>(function.end - function.first)};
  Solver(function).solve([&](InstructionId id, const RegSet& live, const RegSet& defined) {
    const auto held = [&](Reg first, unsigned count) {
      return live.countCommon(defined, first, first + (count - 1));
    };
    LiveCounts& counts = result.before[id - function.first];
    counts = {std::max<std::uint16_t>(counts.vgprs, held(Reg::Vgpr0, VgprCount)),
              std::max<std::uint16_t>(counts.agprs, held(Reg::Agpr0, AgprCount)),
              std::max<std::uint16_t>(counts.sgprs, held(Reg::Sgpr0, SgprCount))};
    if (counts.vgprs > result.peak.vgprs || (counts.vgprs == result.peak.vgprs && id < result.vgprPeakAt))
      result.vgprPeakAt = id;
    result.peak = {std::max(result.peak.vgprs, counts.vgprs), std::max(result.peak.agprs, counts.agprs),
                   std::max(result.peak.sgprs, counts.sgprs)};
  });
  return result;
}

} // namespace

const Liveness& livenessOf(const Function& function) {
  return function.results.get("liveness", [&] { return countLives(function); });
}

std::vector<InstructionId> unreadWritesOf(const Function& function) {
  const Program& program = function.program();
  const auto isIndexed = [](const Instruction& instruction) { return instruction.info().indexesRegisters; };
  if (function.kind != FunctionKind::Kernel ||
      std::ranges::any_of(graphOf(function).blocks, &Block::leavesFunction) ||
      std::ranges::any_of(
          std::span(program.instructions).subspan(function.first, function.end - function.first), isIndexed))
    return {};
  // A subroutine's instruction is in several blocks.
  std::map<InstructionId, bool> isUnread;
  Solver(function, /*keepsHalves=*/true).solveAfter([&](InstructionId id, const RegSet& live) {
    const OpcodeInfo& info = program.instructions[id].info();
    bool unread = (info.is(Trait::Valu) || info.is(Trait::Salu)) && info.hasResult() && !info.memory.queue &&
                  info.control == Control::Next && !info.is(Operation::Compare) &&
                  info.matrix.unit == Matrix::Unit::None &&
                  !program.operandsOf(program.instructions[id])[0].registers().empty();
    function.forEachAccess(id, [&](const Access& access) {
      const Reg reg = access.registers.first;
      const bool isPlain = isSgpr(reg) || !isScalar(reg) || reg == Reg::Scc || reg == Reg::VccLo;
      unread &= !access.usage.written || (isPlain && !live.hasAny(access.registers));
    });
    isUnread.try_emplace(id, true).first->second &= unread;
  });
  std::vector<InstructionId> found;
  for (const auto& [id, unread] : isUnread)
    if (unread)
      found.push_back(id);
  return found;
}

std::string describe(LiveCounts live) {
  return concat(live.vgprs, "v ", live.agprs > 0 ? concat(live.agprs, "a ") : "", live.sgprs, 's');
}

RegSet liveBefore(const Function& function, InstructionId id) {
  RegSet found;
  Solver(function).solve([&](InstructionId at, const RegSet& live, const RegSet& defined) {
    for (Reg reg = Reg::Sgpr0; at == id && indexOf(reg) < RegCount; reg = reg + 1)
      if (live.has(reg) && defined.has(reg))
        found.add({reg, 1});
  });
  return found;
}

} // namespace wavelens
