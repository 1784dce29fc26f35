#include "analysis/reaching_writes.h"

#include "analysis/block_index.h"
#include "flow/search.h"
#include "flow/solver.h"

namespace wavelens {

std::optional<Usage> writeOf(const Function& function, InstructionId id, Reg reg) {
  std::optional<Usage> found;
  function.forEachAccess(id, [&](const Access& access) {
    if (!access.usage.written || !access.registers.contains(reg))
      return;
    found = access.usage;
    found->partial |= access.registers.half != Half::Whole;
  });
  return found;
}

ReachingWrites writesReaching(const Function& function, InstructionId at, Reg reg) {
  std::set<InstructionId> writes;
  const bool fromEntry = flow::walkBack(graphOf(function), blocksHolding(function, at), at, reg,
                                        [&](InstructionId id, Reg, const Block&) {
                                          const std::optional<Usage> write = writeOf(function, id, reg);
                                          if (write)
                                            writes.insert(id);
                                          return !write || write->partial;
                                        });
  return {{writes.begin(), writes.end()}, fromEntry};
}

void addWrites(const Function& function, InstructionId id, RegSet& written) {
  static constexpr RegSet All = RegSet::between(Reg::Sgpr0), Vectors = RegSet::between(Reg::Vgpr0);
  const OpcodeInfo& info = function.program().instructions[id].info();
  if (info.opcode == Opcode::Opaque || info.indexesRegisters)
    written.join(info.is(Trait::Valu) || info.is(Operation::IndexingOn) ? Vectors : All);
  function.forEachAccess(id, [&](const Access& access) {
    if (access.usage.written)
      written.add(access.registers);
  });
}

RegSet writtenOnEntry(const Function& function) {
  static constexpr RegSet All = RegSet::between(Reg::Sgpr0),
                          Special = RegSet::between(Reg::VccHi, Reg::Vgpr0);
  RegSet written = entryStateOf(function).isComplete ? Special : All;
  written.remove({Reg::Scc, 1});
  for (const EntryRegister& entry : entryStateOf(function).registers)
    written.add(entry.registers);
  return written;
}

const std::vector<RegSet>& writtenBefore(const Function& function) {
  return function.results.get("written registers", [&] {
    static constexpr RegSet All = RegSet::between(Reg::Sgpr0);
    const FlowGraph& graph = graphOf(function);
    std::vector<RegSet> before(graph.blocks.size());
    flow::solve<RegSet>(graph, [&](BlockIndex index, RegSet& written) {
      const Block& block = graph.blocks[index];
      if (index == 0 || block.hasUnknownPredecessor)
        written.join(block.hasUnknownPredecessor ? All : writtenOnEntry(function));
      before[index] = written;
      for (InstructionId id = block.first; id < block.end; ++id)
        addWrites(function, id, written);
      if (block.ending == Block::Ending::Call || block.ending == Block::Ending::Unknown)
        written = All;
    });
    return before;
  });
}

} // namespace wavelens
