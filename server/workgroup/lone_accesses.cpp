#include "workgroup/lone_accesses.h"

#include "analysis/declaration_index.h"
#include "analysis/values.h"
#include "flow/solver.h"
#include "workgroup/slice.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include <map>

namespace wavelens::workgroup {
namespace {

/// A bit for each pointer among the arguments. With none set, an address may be anything.
using Pointers = std::uint64_t;

/// For each register, the pointers that it may be computed from.
struct Sources {
  Sources() = default;

  llvm::SmallDenseMap<unsigned, Pointers, 32> byRegister;

  Pointers of(RegRange registers) const {
    Pointers all = 0;
    for (unsigned i = 0; i < registers.count; ++i)
      all |= byRegister.lookup(indexOf(registers[i]));
    return all;
  }
  void set(Reg reg, Pointers pointers) {
    if (pointers != 0)
      byRegister[indexOf(reg)] = pointers;
    else
      byRegister.erase(indexOf(reg));
  }
  bool join(const Sources& other) {
    bool grew = false;
    for (const auto& [reg, pointers] : other.byRegister) {
      Pointers& own = byRegister[reg];
      grew |= (pointers & ~own) != 0;
      own |= pointers;
    }
    return grew;
  }
};

/// It has two values for each that it stores. It checks what a load has read, so the two do not race.
bool comparesAndSwaps(const Program& program, const Instruction& instruction) {
  const Memory& memory = instruction.info().memory;
  return memory.isAtomic && program.registers(instruction, Role::Vdata).count * 4 == 2 * memory.bytes;
}

class Finder {
public:
  explicit Finder(const Function& kernel)
      : kernel_(kernel), program_(kernel.program()), facts_(valuesOf(kernel)) {
    const Setting* list = kernel.declared.metadata ? kernel.declared.metadata->find(".args") : nullptr;
    for (const Setting& argument : list ? std::span(list->children) : std::span<const Setting>{})
      if (const Setting* kind = argument.find(".value_kind"); kind && kind->text == "global_buffer")
        byOffset_.emplace(numberOf(&argument, ".offset").value_or(0),
                          std::rotl(Pointers{1}, static_cast<int>(byOffset_.size())));
  }

  llvm::DenseSet<InstructionId> run() {
    if (byOffset_.empty() || !facts_.graph.isComplete || !facts_.accesses.empty() ||
        !facts_.callsAndReturns.empty() || facts_.conventions.indexesVgprs)
      return {};
    flow::solve<Sources>(facts_.graph, [&](BlockIndex index, Sources& sources) {
      for (InstructionId id = facts_.graph.blocks[index].first; id < facts_.graph.blocks[index].end; ++id)
        step(id, sources);
    });
    Pointers loaded = 0, stored = 0, updated = 0;
    for (auto& [id, pointers] : addresses_) {
      const Memory& memory = program_.instructions[id].info().memory;
      pointers = pointers != 0 ? pointers : ~Pointers{0};
      if (!comparesAndSwaps(program_, program_.instructions[id]))
        (memory.isAtomic ? updated : memory.readsData ? stored : loaded) |= pointers;
    }
    llvm::DenseSet<InstructionId> lone;
    for (const auto& [id, pointers] : addresses_) {
      const Instruction& instruction = program_.instructions[id];
      const Pointers others = comparesAndSwaps(program_, instruction) ? 0
                              : instruction.info().memory.isAtomic    ? loaded
                                                                      : updated;
      if ((pointers & (stored | others)) == 0)
        lone.insert(id);
    }
    return lone;
  }

private:
  void step(InstructionId id, Sources& sources) {
    const Instruction& instruction = program_.instructions[id];
    const OpcodeInfo& info = instruction.info();
    if (isGlobalAccess(info))
      for (const Role role : {Role::Srsrc, Role::Saddr, Role::Soffset, Role::Vaddr})
        addresses_[id] |= sources.of(program_.registers(instruction, role));
    Pointers computed = 0;
    kernel_.forEachAccess(id, [&](const Access& access) {
      if (!info.mayLoad && (access.usage.read || access.usage.partial) && access.operand >= 0)
        computed |= sources.of(access.registers);
    });
    const auto loads = std::ranges::equal_range(facts_.inputLoads, id, {}, &InputLoad::instruction);
    const bool loadsArguments = !loads.empty() && loads.front().pointer == Input::KernargPointer;
    kernel_.forEachAccess(id, [&](const Access& access) {
      // Lane masks and carries take nothing of a pointer along.
      const bool isMask = info.is(Trait::Valu) && isScalar(access.registers.first) &&
                          !info.is(Operation::ReadLane) && !info.is(Operation::ReadFirstLane);
      for (unsigned word = 0; access.usage.written && word < access.registers.count; ++word)
        sources.set(access.registers[word], loadsArguments
                                                ? byOffset_[loads.front().offset + 4 * std::int64_t{word}]
                                            : isMask ? 0
                                                     : computed);
    });
  }

  const Function& kernel_;
  const Program& program_;
  const ValueFacts& facts_;
  /// Only the low word of a pointer counts, as in the run.
  std::map<std::int64_t, Pointers> byOffset_;
  llvm::DenseMap<InstructionId, Pointers> addresses_;
};

} // namespace

bool isLoneAccess(const Function& function, InstructionId id) {
  return function.results.get("lone accesses", [&] { return Finder(function).run(); }).contains(id);
}

} // namespace wavelens::workgroup
