// One backward pass knows, at each point, what becomes of the values that registers hold there.
#include "analysis/lost_results.h"

#include "analysis/reaching_writes.h"
#include "flow/solver.h"

#include <map>

namespace wavelens {
namespace {

constexpr RegSet AllRegisters = RegSet::between(Reg::Sgpr0), Vectors = RegSet::between(Reg::Vgpr0);
constexpr std::array Flags{Reg::Scc, Reg::VccLo};
/// What overwrites a load is looked for this many instructions after it.
constexpr unsigned FarthestOverwrite = 256;

/// A later write of a flag, whose value is read.
struct Replacement {
  bool isDeliberate = true;
  InstructionId write = NoInstruction;
  InstructionId reader = NoInstruction;

  auto operator<=>(const Replacement&) const = default;
};

/// What becomes of SCC or VCC, on some path.
struct FlagFuture {
  /// Also true where we cannot tell.
  bool mayBeRead = false;
  InstructionId reader = NoInstruction;
  Replacement replacement;

  bool join(const FlagFuture& other) {
    const FlagFuture before = *this;
    *this = {mayBeRead || other.mayBeRead, std::min(reader, other.reader),
             std::min(replacement, other.replacement)};
    return *this != before;
  }
  bool operator==(const FlagFuture&) const = default;
};

struct Future {
  std::array<FlagFuture, Flags.size()> flags;
  /// All but those that every path overwrites, in the lanes that are active now, before it reads them.
  RegSet surviving;
  /// The low words of the pairs that some path uses, as they are now, for an address.
  RegSet pointers;

  bool join(const Future& other) {
    bool grew = surviving.join(other.surviving);
    grew |= pointers.join(other.pointers);
    for (std::size_t i = 0; i < flags.size(); ++i)
      grew |= flags[i].join(other.flags[i]);
    return grew;
  }
};

class Finder {
public:
  explicit Finder(const Function& function)
      : function_(function), program_(function.program()), graph_(graphOf(function)),
        accesses_(valuesOf(function).accesses), indexesVgprs_(valuesOf(function).conventions.indexesVgprs) {}

  LostResults find() {
    flow::solve<Future, flow::Direction::Backward>(graph_, [&](BlockIndex index, Future& future) {
      block_ = index;
      byBlock_.erase(index);
      const Block& block = graph_.blocks[index];
      if (block.ending == Block::Ending::End)
        future.surviving = AllRegisters;
      else if (block.ending != Block::Ending::Successors)
        loseTrack(future);
      for (InstructionId id = block.end; id-- > block.first;)
        stepBack(id, future);
    });
    return {gather(&LostResults::compares, &LostCompare::compare),
            gather(&LostResults::loads, &LostLoad::load), gather(&LostResults::carries, &WrongCarry::high),
            gather(&LostResults::halfAdvances, &HalfAdvance::add)};
  }

private:
  /// A subroutine may compute for one caller what another has no use for, so all its copies must agree.
  template <typename Item>
  std::vector<Item> gather(std::vector<Item> LostResults::* list, InstructionId Item::* key) const {
    std::map<InstructionId, unsigned> copies;
    for (const Block& block : graph_.blocks)
      if (block.caller != NoBlock && !byBlock_.empty())
        ++copies[block.first];
    std::map<InstructionId, unsigned> seen;
    std::vector<Item> all;
    for (const auto& [index, found] : byBlock_)
      for (const Item& item : found.*list)
        if (++seen[item.*key] == std::max(copies[graph_.blocks[index].first], 1U))
          all.push_back(item);
    std::ranges::sort(all, {}, key);
    return all;
  }

  static void loseTrack(Future& future) { future = {{{{true}, {true}}}, AllRegisters}; }

  void stepBack(InstructionId id, Future& future) {
    const Instruction& instruction = program_.instructions[id];
    const OpcodeInfo& info = instruction.info();
    if (instruction.opcode == Opcode::Opaque || info.indexesRegisters)
      return loseTrack(future);
    if (info.memory.space != Space::None)
      noteLoad(id, future);
    else if (addsWords(info))
      noteSum(id, future);

    // An instruction reads before it writes, and we go backwards.
    function_.forEachAccess(id, [&](const Access& access) {
      if (access.usage.written)
        write(id, access, future);
    });
    function_.forEachAccess(id, [&](const Access& access) {
      if (access.usage.read)
        read(id, access.registers, future);
    });
    if (const RegRange pointer = pointerOf(instruction); pointer.count >= 2 && !isScratch(id))
      future.pointers.add({pointer.first, 1});
  }

  /// The base of scratch has checks of its own.
  bool isScratch(InstructionId id) const {
    return std::ranges::binary_search(accesses_, id, {}, &ScratchAccess::instruction);
  }

  RegRange pointerOf(const Instruction& instruction) const {
    switch (instruction.info().memory.space) {
    case Space::Scalar:
      return program_.registers(instruction, Role::Sbase);
    case Space::Buffer:
      return program_.registers(instruction, Role::Srsrc);
    case Space::Global:
    case Space::Flat: {
      const RegRange base = program_.registers(instruction, Role::Saddr);
      return base.empty() ? program_.registers(instruction, Role::Vaddr) : base;
    }
    default:
      return {};
    }
  }

  void write(InstructionId id, const Access& access, Future& future) {
    const Instruction& instruction = program_.instructions[id];
    const RegRange registers = access.registers;
    const bool isWhole = !access.usage.partial && registers.half == Half::Whole &&
                         instruction.info().memory.dataHalf == Half::Whole &&
                         !(instruction.info().is(Trait::Sdwa) && program_.keepsUnusedBytes(instruction));
    if (isWhole)
      future.surviving.remove(registers);
    future.pointers.remove(registers);
    if (registers.first != Reg::Sgpr0)
      future.pointers.remove({static_cast<Reg>(indexOf(registers.first) - 1), 1});
    if (!isScalar(registers.first))
      return;
    if (registers.overlaps(Exec))
      future.surviving.join(Vectors);
    for (std::size_t i = 0; i < Flags.size(); ++i) {
      if (!registers.contains(Flags[i]))
        continue;
      if (isWhole && (Flags[i] == Reg::Scc || registers.count * 32U >= function_.waveSize))
        writeFlag(id, Flags[i], future.flags[i]);
      else
        future.flags[i] = {true};
    }
  }

  void writeFlag(InstructionId id, Reg flag, FlagFuture& future) {
    const OpcodeInfo& info = program_.instructions[id].info();
    const bool isCompare = info.is(Operation::Compare) || info.is(Operation::TestBit);
    Replacement replacement = future.replacement;
    if (isCompare && !info.writes(Reg::ExecLo)) {
      // One reader may get the compare on one path and a by-product on another.
      const bool isLostOnOnePath = future.reader == replacement.reader && !replacement.isDeliberate;
      if (replacement.write != NoInstruction && (!future.mayBeRead || isLostOnOnePath))
        byBlock_[block_].compares.push_back(
            {id, flag, replacement.write, replacement.reader, !replacement.isDeliberate});
      else if (!future.mayBeRead && id + 1 < graph_.blocks[block_].end &&
               program_.instructions[id + 1].info().condition)
        byBlock_[block_].compares.push_back({id, flag, NoInstruction, id + 1});
      replacement = {};
    }
    // The carry between two halves of a sum is their own affair, and what reads the flag after both counts.
    if (future.reader != NoInstruction &&
        !(addsWords(info) && takesCarry(program_.instructions[future.reader].info())))
      replacement = {isCompare || (flag != Reg::Scc && !info.has(Role::Vdst)) ||
                         info.is(Operation::ReadLane) || info.is(Operation::ReadFirstLane),
                     id, future.reader};
    future = {.replacement = replacement};
  }

  void read(InstructionId id, RegRange registers, Future& future) const {
    future.surviving.add(registers);
    if (!isScalar(registers.first))
      return;
    const bool readsVcc = registers.overlaps(Vcc) || registers.first == Reg::Vccz;
    if (readsVcc || registers.first == Reg::Scc) {
      FlagFuture& flag = future.flags[readsVcc ? 1 : 0];
      flag = {true, id, takesCarry(program_.instructions[id].info()) ? flag.replacement : Replacement{}};
    }
  }

  void noteLoad(InstructionId id, const Future& future) {
    const Instruction& instruction = program_.instructions[id];
    const OpcodeInfo& info = instruction.info();
    if (!info.hasResult() || info.memory.readsData || instruction.operandCount == 0)
      return;
    const RegRange loaded = program_.operandsOf(instruction)[0].registers();
    if (loaded.empty() || future.surviving.hasAny(loaded) || (indexesVgprs_ && !isScalar(loaded.first)))
      return;
    BlockIndex block = block_;
    InstructionId next = id + 1;
    for (unsigned steps = 0; steps < FarthestOverwrite; ++steps, ++next) {
      if (next == graph_.blocks[block].end) {
        if (graph_.successors[block].empty())
          return;
        block = graph_.successors[block].back();
        next = graph_.blocks[block].first;
      }
      if (next == id)
        return;
      if (writeOf(function_, next, loaded.first))
        return byBlock_[block_].loads.push_back({id, loaded, next, block == block_ && next > id});
    }
  }

  void noteSum(InstructionId id, const Future& future) {
    const Instruction& instruction = program_.instructions[id];
    const RegRange sum =
        instruction.operandCount > 0 ? program_.operandsOf(instruction)[0].registers() : RegRange{};
    if (sum.empty())
      return;
    if (takesCarry(instruction.info())) {
      const bool isPointer =
          sum.first != Reg::Sgpr0 && future.pointers.has(static_cast<Reg>(indexOf(sum.first) - 1));
      if (const std::optional<WrongCarry> wrong =
              findWrongCarry(function_, graph_.blocks[block_], id, isPointer))
        byBlock_[block_].carries.push_back(*wrong);
    } else if (future.pointers.has(sum.first) && (program_.registers(instruction, Role::Src0) == sum ||
                                                  program_.registers(instruction, Role::Src1) == sum)) {
      byBlock_[block_].halfAdvances.push_back({id, sum.first});
    }
  }

  const Function& function_;
  const Program& program_;
  const FlowGraph& graph_;
  const std::vector<ScratchAccess>& accesses_;
  bool indexesVgprs_;
  BlockIndex block_ = 0;
  /// From each block's latest visit.
  std::map<BlockIndex, LostResults> byBlock_;
};

} // namespace

LostResults findLostResults(const Function& function) { return Finder(function).find(); }

} // namespace wavelens
