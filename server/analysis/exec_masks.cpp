// The lanes of a mask are seldom known, so this follows where a mask comes from: a save of EXEC, a zero, or
// arithmetic on numbers. Whatever else is put into EXEC is taken to be what the author meant.
#include "analysis/exec_masks.h"

#include "analysis/reaching_writes.h"
#include "flow/path_finder.h"
#include "flow/solver.h"
#include "isa/wave_state.h"

#include <bitset>
#include <map>
#include <set>

namespace wavelens {
namespace {

using enum Operation;
using Kind = ExecFault::Kind;
/// The SGPRs, VCC, the TTMPs, M0, SCC and EXEC.
using Scalars = std::bitset<128>;

Scalars setOf(RegRange range) {
  return indexOf(range.first) < Scalars().size()
             ? Scalars((std::uint64_t{1} << range.count) - 1) << indexOf(range.first)
             : Scalars();
}
bool holdsAll(const Scalars& set, RegRange range) {
  return setOf(range).any() && (setOf(range) & ~set).none();
}
bool holdsAny(const Scalars& set, RegRange range) { return (setOf(range) & set).any(); }

struct Masks {
  bool isReached = false;
  /// On every path, these hold: what was loaded, preloaded or computed from such values alone; a save of EXEC
  /// that nothing has read; and what has overwritten such a save, or a second save that has.
  Scalars numbers;
  Scalars unreadSaves;
  Scalars overSaves;
  Scalars secondSaves;
  /// On every path, these hold a compare's result; and a mask of which EXEC has been made a part.
  Scalars compares;
  Scalars widerSaves;
  /// On every path, these hold a copy of EXEC as it was on entry or after a restore; and one made while it
  /// was changed.
  Scalars wholeCopies;
  Scalars changedCopies;
  /// On every path, EXEC's last write restored it from these.
  Scalars justRestored;
  /// On every path no lane is active, since this instruction.
  InstructionId emptiedBy = NoInstruction;
  /// A branch that is taken when no lane is active leads straight here.
  InstructionId skippedBy = NoInstruction;
  /// On some path, nothing has undone this change of EXEC.
  InstructionId changedBy = NoInstruction;
  /// In the current block, EXEC's last write turned lanes off.
  bool isJustNarrowed = false;

  bool join(const Masks& other) {
    if (!isReached || !other.isReached)
      return other.isReached && (*this = other).isReached;
    const Masks before = *this;
    for (Scalars Masks::* set :
         {&Masks::numbers, &Masks::unreadSaves, &Masks::overSaves, &Masks::secondSaves, &Masks::compares,
          &Masks::widerSaves, &Masks::wholeCopies, &Masks::changedCopies, &Masks::justRestored})
      this->*set &= other.*set;
    emptiedBy = std::max(emptiedBy, other.emptiedBy);
    skippedBy = std::min(skippedBy, other.skippedBy);
    changedBy = std::min(changedBy, other.changedBy);
    return *this != before;
  }
  bool operator==(const Masks&) const = default;
};

/// A write of EXEC as `operation` on its old value and one more operand. That of a `Move` replaces it.
struct ExecWrite {
  Operation operation = Other;
  Operand operand;
};

class Finder {
public:
  explicit Finder(const Function& function)
      : function_(function), program_(function.program()), facts_(valuesOf(function)), graph_(facts_.graph),
        words_(function.waveSize / 32) {}

  std::vector<ExecFault> find() {
    if (!writesExec())
      return {};
    flow::solve<Masks>(
        graph_, [&](BlockIndex index, Masks& masks) { visit(index, masks); },
        [&](BlockIndex from, BlockIndex to, const Masks& masks, Masks& into) {
          return into.join(along(graph_.blocks[from], to, masks));
        });
    std::vector<ExecFault> all;
    std::set<std::pair<Kind, InstructionId>> causes;
    for (const auto& [index, faults] : byBlock_)
      for (const ExecFault& fault : faults)
        if (isConfirmed(index, fault) &&
            causes.emplace(fault.kind, fault.cause == NoInstruction ? fault.at : fault.cause).second)
          all.push_back(fault);
    std::ranges::stable_sort(all, {}, &ExecFault::at);
    return all;
  }

private:
  bool writesExec() const {
    for (InstructionId id = function_.first; id < function_.end; ++id)
      if (const Instruction& instruction = program_.instructions[id];
          instruction.info().writes(Reg::ExecLo) ||
          program_.registers(instruction, Role::Sdst).overlaps(Exec))
        return true;
    return false;
  }

  /// Whether EXEC is saved to a register that the function never reads.
  bool hasUnusedSave() {
    if (hasUnusedSave_)
      return *hasUnusedSave_;
    Scalars saved, read;
    for (InstructionId id = function_.first; id < function_.end; ++id) {
      if (savesExec(program_.instructions[id]))
        saved |= setOf(program_.registers(program_.instructions[id], Role::Sdst));
      function_.forEachAccess(id, [&](const Access& access) {
        if (access.usage.read)
          read |= setOf(access.registers);
      });
    }
    return hasUnusedSave_.emplace((saved & ~read).any());
  }

  bool savesExec(const Instruction& instruction) const {
    const OpcodeInfo& info = instruction.info();
    return info.is(SaveExec) || (info.is(Move) && info.is(Trait::Salu) &&
                                 program_.registers(instruction, Role::Src0).overlaps(Exec));
  }

  void visit(BlockIndex index, Masks& masks) {
    block_ = index;
    byBlock_.erase(index);
    const Block& block = graph_.blocks[index];
    if (index == 0 || block.hasUnknownPredecessor)
      masks.join(index == 0 ? onEntry() : Masks{true});
    for (InstructionId id = block.first; id < block.end; ++id)
      step(id, masks);
    if (masks.changedBy != NoInstruction && handsBack(block))
      byBlock_[index].push_back({Kind::NotRestored, block.end - 1, masks.changedBy});
    if (block.ending == Block::Ending::Unknown)
      masks = {true};
    else if (block.ending == Block::Ending::Call)
      masks = {.isReached = true, .changedCopies = masks.changedCopies, .changedBy = masks.changedBy};
  }

  Masks onEntry() const {
    Masks masks{true};
    if (function_.kind == FunctionKind::Kernel)
      for (const EntryRegister& entry : entryStateOf(function_).registers)
        masks.numbers |= setOf(entry.registers);
    return masks;
  }

  /// A return by the calling convention, or a tail call.
  bool handsBack(const Block& block) const {
    if (function_.kind != FunctionKind::Function || !block.leavesFunction() ||
        block.ending == Block::Ending::Call)
      return false;
    const CallOrReturn& exit =
        *std::ranges::lower_bound(facts_.callsAndReturns, block.end - 1, {}, &CallOrReturn::instruction);
    return block.ending == Block::Ending::Return ? exit.isConventional : !exit.callees.empty();
  }

  Masks along(const Block& from, BlockIndex to, Masks masks) const {
    const std::optional<BranchCondition>& test = program_.instructions[from.end - 1].info().condition;
    masks.skippedBy = NoInstruction;
    if (test && test->tested == Reg::ExecLo && from.taken != from.next) {
      // Compilers also use such a branch as one that is always taken, or never. Only just after lanes were
      // turned off does it ask a question.
      if ((from.taken == to) != test->isTakenIfZero)
        masks.emptiedBy = NoInstruction;
      else if (masks.isJustNarrowed)
        masks.emptiedBy = masks.skippedBy = from.end - 1;
    }
    masks.isJustNarrowed = false;
    return masks;
  }

  void step(InstructionId id, Masks& masks) {
    const Instruction& instruction = program_.instructions[id];
    const OpcodeInfo& info = instruction.info();
    if (instruction.opcode == Opcode::Opaque || (info.indexesRegisters && info.is(Trait::Salu))) {
      masks = {true};
      return;
    }
    if (masks.emptiedBy != NoInstruction && needsActiveLanes(info))
      byBlock_[block_].push_back({Kind::Empty, id, masks.emptiedBy});
    else if (masks.skippedBy != NoInstruction &&
             (info.memory.mayBeScratch() || (info.is(Move) && info.is(Trait::Valu))))
      byBlock_[block_].push_back({Kind::SpillBeforeRestore, id, masks.skippedBy});

    // Most instructions write no scalar, and cannot be a save's first reader.
    const bool writesScalars =
        info.is(Trait::Salu) || info.has(Role::Sdst) || info.is(Compare) ||
        (info.hasResult() && isScalar(program_.operandsOf(instruction)[0].registers().first)) ||
        info.writes(Reg::VccLo);
    if (!writesScalars && masks.unreadSaves.none())
      return;
    Scalars read, written;
    function_.forEachAccess(id, [&](const Access& access) {
      if (isScalar(access.registers.first))
        (access.usage.written ? written : read) |= setOf(access.registers);
    });
    masks.unreadSaves &= ~read;
    if (written.none())
      return;
    const bool wasChanged = masks.changedBy != NoInstruction;
    const bool isNumber = makesNumber(instruction, read, masks);
    if (holdsAny(written, {Reg::ExecLo, words_}))
      writeExec(id, masks);
    written &= ~(setOf(Exec) | setOf({Reg::Scc, 1}));
    const bool isSave = savesExec(instruction);
    const Scalars overwritten = masks.unreadSaves & written;
    const auto assign = [&](Scalars& set, const Scalars& holds) {
      set = (set & ~written) | (holds & written);
    };
    assign(masks.numbers, isNumber ? written : Scalars());
    assign(masks.unreadSaves, isSave ? written : Scalars());
    assign(masks.overSaves,
           isSave || (info.is(Trait::Salu) && holdsAny(read, Exec)) ? Scalars() : overwritten);
    assign(masks.secondSaves, isSave ? overwritten : Scalars());
    const bool savesAndNarrows = info.is(SaveExec) && info.semantics.first == And;
    assign(masks.compares, info.is(Compare) ? written : Scalars());
    assign(masks.widerSaves, savesAndNarrows ? written : Scalars());
    assign(masks.wholeCopies, isSave && !wasChanged ? written : Scalars());
    assign(masks.changedCopies,
           isSave && wasChanged && (savesAndNarrows || info.is(Move)) ? written : Scalars());
    masks.justRestored &= ~written;
  }

  /// A mask of n lanes is made by shifting a constant, so that is no number.
  bool makesNumber(const Instruction& instruction, const Scalars& read, const Masks& masks) const {
    const OpcodeInfo& info = instruction.info();
    if (info.is(Trait::Smem) || info.is(GetPc))
      return true;
    if (!info.is(Trait::Salu))
      return false;
    if (info.is(ShiftLeft) || info.is(ShiftRight))
      return holdsAll(masks.numbers, program_.registers(instruction, Role::Src0));
    const Scalars sources = read & ~setOf({Reg::Scc, 1});
    return (info.is(Move) || info.is(Multiply) || info.is(Add) || info.is(AddWithCarry) ||
            info.is(Subtract) || info.is(Min) || info.is(Max) || info.is(And)) &&
           sources.any() && (sources & ~masks.numbers).none();
  }

  ExecWrite execWriteOf(const Instruction& instruction) const {
    const OpcodeInfo& info = instruction.info();
    const Operand first = program_.operand(instruction, Role::Src0);
    const Operand second = program_.operand(instruction, Role::Src1);
    if (info.is(Compare))
      return {And};
    if (info.is(SaveExec) || info.is(WriteExec))
      return {info.semantics.first == NotAnd   ? AndNot
              : info.semantics.first == AndNot ? Other
                                               : info.semantics.first,
              first};
    if (!info.is(Trait::Salu) || info.is(Trait::Sopk))
      return {};
    if (info.is(Move))
      return {Move, first};
    if (first.registers().overlaps(Exec))
      return {info.semantics.operation, second};
    if (second.registers().overlaps(Exec) && !info.is(AndNot))
      return {info.semantics.operation, first};
    return {};
  }

  void writeExec(InstructionId id, Masks& masks) {
    const Instruction& instruction = program_.instructions[id];
    const auto [operation, operand] = execWriteOf(instruction);
    const RegRange source = operand.registers();
    const std::optional<std::int64_t> constant = program_.immediate(operand);
    const bool isWhole =
        !instruction.info().is(Trait::Salu) || instruction.info().semantics.bits >= function_.waveSize;
    const bool restores = (operation == Move || operation == Or) && !source.empty();
    if (restores)
      noteRestore(id, operation, source, masks);
    else if (operation == And && instruction.info().is(And) && holdsAll(masks.widerSaves, source))
      byBlock_[block_].push_back({Kind::NarrowsBySave, id, NoInstruction, source});
    if (masks.skippedBy != NoInstruction && (restores || instruction.info().is(SaveExec)) && !constant &&
        operation != And)
      restoredAfterSkip_.insert(block_);

    const bool narrows = (operation == And && !holdsAll(masks.wholeCopies, source) && constant != -1) ||
                         (operation == AndNot && constant != 0);
    const bool clears = isWhole && (((operation == Move || operation == And) && constant == 0) ||
                                    ((operation == Xor || operation == AndNot) && source.overlaps(Exec)));
    // An exclusive or may as well put back the lanes that an earlier one took away.
    const bool changes = narrows || clears || ((operation == Move || operation == Or) && constant) ||
                         (operation == Xor && !constant && masks.changedBy == NoInstruction) ||
                         (restores && holdsAll(masks.changedCopies, source));
    if (changes)
      changers_.insert(id);
    else
      changers_.erase(id);
    masks.changedBy = changes ? id : NoInstruction;
    // A shader that discards all its pixels goes on to its export with no lane.
    const bool isDiscard = function_.kind == FunctionKind::Shader &&
                           !(function_.stage == Stage::Cs && function_.declared.statesStage);
    if (!narrows)
      masks.widerSaves.reset();
    masks.emptiedBy = clears && !isDiscard ? id : narrows ? masks.emptiedBy : NoInstruction;
    masks.skippedBy = NoInstruction;
    masks.isJustNarrowed = narrows || (operation == Xor && !constant);
    masks.justRestored = restores ? setOf(source) : Scalars();
  }

  /// A mask may be passed as an argument, and moved into EXEC. But a number is not added to the active lanes,
  /// nor put in place of a mask that was saved and is never used.
  void noteRestore(InstructionId id, Operation operation, RegRange source, const Masks& masks) {
    const bool isNumber = holdsAny(masks.numbers, source);
    const bool isRestoredTwice = holdsAll(masks.secondSaves & masks.justRestored, source);
    if ((holdsAny(masks.overSaves, source) && (operation == Or || isNumber)) || isRestoredTwice)
      byBlock_[block_].push_back({Kind::SaveOverwritten, id, NoInstruction, source});
    else if (masks.changedBy != NoInstruction &&
             (isNumber ? operation == Or || hasUnusedSave()
                       : operation == Or && holdsAll(masks.compares, source) && hasUnusedSave()))
      byBlock_[block_].push_back({Kind::NoMask, id, NoInstruction, source});
  }

  bool isConfirmed(BlockIndex index, const ExecFault& fault) {
    // A subroutine is rightly called with no lane active, or with any mask.
    if (graph_.blocks[index].caller != NoBlock)
      return false;
    if (fault.kind == Kind::SpillBeforeRestore)
      return restoredAfterSkip_.contains(index) &&
             (program_.instructions[fault.at].info().is(Move) ? isFirstCopy(index, fault.at)
                                                              : isSpill(fault.at));
    if (fault.kind != Kind::NotRestored)
      return true;
    if (!paths_)
      paths_.emplace(program_, graph_, function_.waveSize, function_.end - function_.first);
    const auto judge = [&](InstructionId id, unsigned&) {
      using Verdict = flow::PathFinder::Verdict;
      // A search ends at a call, which keeps EXEC.
      if (changers_.contains(id) || (id > function_.first && isCall(id - 1)))
        return Verdict::Origin;
      return writeOf(function_, id, Reg::ExecLo) ? Verdict::Safe : Verdict::Continue;
    };
    return paths_->findOrigin({index, fault.at + 1, fault.cause}, judge).has_value();
  }

  bool isCall(InstructionId id) const {
    const Control control = program_.instructions[id].info().control;
    return control == Control::DirectCall || control == Control::IndirectCall;
  }

  /// A copy of a vector register into one that has no value yet, for the lanes that are off to keep.
  bool isFirstCopy(BlockIndex index, InstructionId id) const {
    const RegRange from = program_.registers(program_.instructions[id], Role::Src0);
    const RegRange to = program_.registers(program_.instructions[id], Role::Vdst);
    return !from.empty() && !isScalar(from.first) && !to.empty() &&
           !writtenBefore(function_)[index].hasAny(to);
  }

  /// Its place in the frame is stored to once, and loaded from.
  bool isSpill(InstructionId id) {
    const auto keyOf = [](const FramePosition& at) { return std::pair(at.base, at.offset); };
    if (slots_.empty())
      for (const ScratchAccess& access : facts_.accesses)
        if (access.use.position)
          ++slots_[keyOf(*access.use.position)]
                  [program_.instructions[access.instruction].info().mayStore ? 1 : 0];
    const auto found = std::ranges::equal_range(facts_.accesses, id, {}, &ScratchAccess::instruction);
    if (found.empty() || !found.front().use.position)
      return false;
    const auto [loads, stores] = slots_[keyOf(*found.front().use.position)];
    return loads > 0 && stores == 1;
  }

  const Function& function_;
  const Program& program_;
  const ValueFacts& facts_;
  const FlowGraph& graph_;
  /// Of a mask.
  std::uint8_t words_;
  std::optional<bool> hasUnusedSave_;
  BlockIndex block_ = 0;
  /// From each block's latest visit.
  std::map<BlockIndex, std::vector<ExecFault>> byBlock_;
  /// The writes after which EXEC is not what it was on entry.
  std::set<InstructionId> changers_;
  std::set<BlockIndex> restoredAfterSkip_;
  /// How many loads and how many stores each place of the frame has.
  std::map<std::pair<FramePosition::Base, std::int64_t>, std::array<unsigned, 2>> slots_;
  std::optional<flow::PathFinder> paths_;
};

} // namespace

std::vector<ExecFault> findExecFaults(const Function& function) { return Finder(function).find(); }

} // namespace wavelens
