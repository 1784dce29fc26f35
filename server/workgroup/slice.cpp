#include "workgroup/slice.h"

#include "flow/solver.h"
#include "workgroup/lone_accesses.h"

namespace wavelens::workgroup {
namespace {

struct Needed {
  RegSet now;
  /// Those that are needed past a later write of EXEC. A write under fewer lanes leaves part of their value
  /// as it was.
  RegSet pastExecWrite;

  bool join(const Needed& other) {
    const bool grew = now.join(other.now);
    return pastExecWrite.join(other.pastExecWrite) || grew;
  }

  /// Goes back over an instruction, and says whether its results are needed. `isRoot` picks sources that are
  /// needed anyway.
  template <typename IsRoot>
  bool stepBack(const Function& function, InstructionId id, bool needsAll, IsRoot isRoot) {
    const Instruction& instruction = function.program().instructions[id];
    const OpcodeInfo& info = instruction.info();
    bool computes = needsAll, writesExec = false;
    function.forEachAccess(id, [&](const Access& access) {
      computes |= access.usage.written && now.hasAny(access.registers);
      writesExec |= access.usage.written && access.registers.overlaps(Exec);
    });
    if (writesExec)
      pastExecWrite = now;
    if (computes) {
      const bool fillsPart = info.semantics.bits < 32 || info.shufflesSources() ||
                             info.is(Operation::Permute) || info.memory.dataHalf != Half::Whole;
      function.forEachAccess(id, [&](const Access& access) {
        for (unsigned i = 0; access.usage.written && !access.usage.partial && i < access.registers.count; ++i)
          if (const Reg reg = access.registers[i]; isScalar(reg) || !(fillsPart || pastExecWrite.has(reg))) {
            now.remove({reg, 1});
            pastExecWrite.remove({reg, 1});
          }
      });
    }
    // What a matrix instruction computes is never an address.
    const bool needsSources = computes && info.matrix.unit == Matrix::Unit::None;
    function.forEachAccess(id, [&](const Access& access) {
      if (access.usage.read && (needsSources || isRoot(access)))
        now.add(access.registers);
    });
    return computes;
  }
};

struct Needs {
  Needed forAnything;
  Needed forLds;

  bool join(const Needs& other) {
    const bool grew = forAnything.join(other.forAnything);
    return forLds.join(other.forLds) || grew;
  }
};

bool isStoredData(const OpcodeInfo& info, const Access& access) {
  return !info.memory.loadsToLds &&
         (access.operand == info.operandOf(Role::Vdata) || access.operand == info.operandOf(Role::Data0) ||
          access.operand == info.operandOf(Role::Data1) || access.usage.tied) &&
         access.operand >= 0;
}

} // namespace

bool isBarrier(const OpcodeInfo& info) {
  return info.semantics.operation >= Operation::Barrier &&
         info.semantics.operation <= Operation::LeaveBarrier;
}

bool isGlobalAccess(const OpcodeInfo& info) {
  const Space space = info.memory.space;
  return (space == Space::Global || space == Space::Flat || space == Space::Buffer) && info.memory.queue &&
         info.has(Role::Offset) && !info.memory.loadsToLds;
}

bool isLdsAccess(const Program& program, const Instruction& instruction) {
  const Memory& memory = instruction.info().memory;
  return (memory.touchesLds() || memory.queue == Queue::Tensor) &&
         program.immediate(instruction, Role::Gds).value_or(0) == 0;
}

Slice::Slice(const Function& function, const Wanted& wanted)
    : body(function), counters(body), loops(body.graph), blocks(body.graph.blocks.size()) {
  static constexpr RegSet All = RegSet::between(Reg::Sgpr0);
  const ValueFacts& facts = valuesOf(function);
  flow::solve<Needs, flow::Direction::Backward>(body.graph, [&](BlockIndex index, Needs& needs) {
    const Block& block = body.graph.blocks[index];
    std::vector<Step>& steps = blocks[index].steps;
    steps.clear();
    if (block.ending == Block::Ending::Call || block.ending == Block::Ending::Jump ||
        (block.ending == Block::Ending::Return && wanted.results))
      needs.forAnything = {All, All};
    for (InstructionId id = block.end; id-- > block.first;) {
      const Instruction& instruction = body[id];
      const OpcodeInfo& info = instruction.info();
      const bool reachesLds = isLdsAccess(body.program, instruction) ||
                              (info.memory.space == Space::Flat && counters.flatReachesLds());
      const bool isScratch = info.memory.mayBeScratch() &&
                             std::ranges::binary_search(facts.accesses, id, {}, &ScratchAccess::instruction);
      const bool isWatched =
          reachesLds || (isGlobalAccess(info) && !isScratch &&
                         (wanted.globalPatterns || (wanted.globalAddresses && !isLoneAccess(function, id))));
      if (id == wanted.probe)
        needs.forAnything.now.add({wanted.probed, 1});
      needs.forAnything.now.add(Exec);
      const bool computes = needs.forAnything.stepBack(
          function, id, info.control != Control::Next || isBarrier(info), [&](const Access& access) {
            return isStoredData(info, access) ? isScratch || (isWatched && wanted.storedData) : isWatched;
          });
      const bool feedsLds =
          (computes || reachesLds) && needs.forLds.stepBack(function, id, false, [&](const Access& access) {
            return reachesLds && !isStoredData(info, access);
          });
      if (id == wanted.probe)
        needs.forAnything.now.add({wanted.probed, 1});
      // These take M0 without saying so.
      if (info.memory.addressesByM0 || info.memory.loadsToLds || isBarrier(info))
        for (Needed* needed : {&needs.forAnything, &needs.forLds})
          needed->now.add({Reg::M0, 1});
      if (computes || info.memory.queue || info.wait.form != WaitInfo::Form::None || info.indexesRegisters ||
          facts.conventions.indexesVgprs || instruction.opcode == Opcode::Opaque || id == wanted.probe)
        steps.push_back({id, computes, feedsLds, isWatched});
    }
    std::ranges::reverse(steps);
    blocks[index].needed = needs.forAnything.now;
    blocks[index].neededForLds = needs.forLds.now;
  });
  for (BlockIndex index = blocks.size(); index-- > 0;) {
    blocks[index].loopEnd = std::max(blocks[index].loopEnd, index);
    if (const BlockIndex head = loops.loopOf(index) == index ? loops.outerLoopOf(index) : loops.loopOf(index);
        head != NoBlock)
      blocks[head].loopEnd = std::max(blocks[head].loopEnd, blocks[index].loopEnd);
    if (const BlockIndex outer = loops.outerLoopOf(index); loops.loopOf(index) == index && outer != NoBlock)
      blocks[outer].isPlainLoop = false;
    if (const BlockIndex head = loops.loopOf(index); head != NoBlock)
      blocks[head].isPlainLoop &= isPlain(index);
  }
}

bool Slice::isPlain(BlockIndex block) const {
  const auto staysInLoop = [&](BlockIndex next) { return loops.loopOf(next) == loops.loopOf(block); };
  return !body.graph.blocks[block].leavesFunction() &&
         std::ranges::count_if(body.graph.successors[block], staysInLoop) <= 1 &&
         std::ranges::none_of(blocks[block].steps, [&](const Step& step) {
           const OpcodeInfo& info = body[step.instruction].info();
           return (info.memory.readsData && isGlobalAccess(info)) ||
                  (step.computes && body.writes(step.instruction, Exec));
         });
}

bool Slice::turnsOnMemory(BlockIndex head) const {
  const auto [known, isNew] = turnsOnMemory_.try_emplace(head, false);
  if (!isNew)
    return known->second;
  bool loads = false;
  for (BlockIndex block = head; block <= blocks[head].loopEnd; ++block)
    for (const Step& step :
         loops.isIn(block, head) ? std::span(blocks[block].steps) : std::span<const Step>{}) {
      const OpcodeInfo& info = body[step.instruction].info();
      if (isBarrier(info))
        return false;
      loads |= step.computes && info.mayLoad;
    }
  return known->second = loads;
}

} // namespace wavelens::workgroup
