// Callees are worked out before their callers. A register counts as changed from a write up to a restore,
// which is a copy back from where its first value was saved. Where the value analysis knows better, that
// counts.
#include "analysis/call_effects.h"

#include "analysis/call_graph.h"
#include "analysis/reaching_writes.h"
#include "flow/search.h"
#include "flow/solver.h"

#include <map>

namespace wavelens {
namespace {

using Ending = Block::Ending;

/// Each search for a call walks the whole function.
constexpr std::size_t MostSearches = 32;
/// A register that is stored to more places than this may come back from anywhere.
constexpr std::ptrdiff_t MostSlots = 8;

const Registers Vectors = registersBetween(Reg::Vgpr0, agpr(AgprCount - 1));
const Registers Link = registersBetween(ReturnAddress, ReturnAddress + 1);
const Registers Conditions = registersBetween(Reg::VccLo, Reg::VccHi) | registersBetween(Reg::Scc, Reg::Scc);
const Registers ArgumentSgprs = registersBetween(sgpr(4), sgpr(29));
const Registers ResultVgprs = registersBetween(vgpr(0), vgpr(31));
/// The stack pointer, EXEC and the scratch registers have checks of their own.
const Registers Followed =
    (registersBetween(Reg::Sgpr0, Reg::VccHi) | registersBetween(Reg::M0, Reg::Scc) | Vectors) &
    ~registersBetween(StackPointer, StackPointer);

/// Each set has the registers for which it is so on some path.
struct Lives {
  /// Not yet written as a whole.
  Registers untouched;
  /// By this function or a callee that no convention binds; and by any callee.
  Registers changed;
  Registers changedByCallees;
  /// Its first value has been copied; and it holds such a copy, of any register.
  Registers saved;
  Registers holdsSave;
  /// This function has given it a value; which nothing has read yet.
  Registers hasValue;
  Registers unread;
  /// A callee has overwritten such a value, and not with a result.
  Registers stale;

  bool join(const Lives& other) {
    bool grew = false;
    for (Registers Lives::* set :
         {&Lives::untouched, &Lives::changed, &Lives::changedByCallees, &Lives::saved, &Lives::holdsSave,
          &Lives::hasValue, &Lives::unread, &Lives::stale}) {
      grew |= (other.*set & ~(this->*set)).any();
      this->*set |= other.*set;
    }
    return grew;
  }
};

/// What all functions of a file share.
struct Known {
  std::vector<CallEffects> effects;
  /// Its effects are worked out, and no jump or line in it was beyond us.
  std::vector<bool> isUnderstood;
  /// It may have callers that we cannot see.
  std::vector<bool> isExposed;
};

class Finder {
public:
  Finder(const Function& function, const Known& known)
      : function_(function), program_(function.program()), facts_(valuesOf(function)), graph_(facts_.graph),
        known_(known), keptByC_(keptBy(CallingConvention::C, *function.gpu)) {}

  CallEffects find() {
    std::map<BlockIndex, Lives> exits;
    flow::solve<Lives>(graph_, [&](BlockIndex index, Lives& lives) {
      const Block& block = graph_.blocks[index];
      if (index == 0)
        lives.join(onEntry());
      for (InstructionId id = block.first; id < block.end; ++id)
        step(id, lives);
      if (block.ending == Ending::Call ||
          (block.ending == Ending::Jump && function_.kind == FunctionKind::Function))
        call(block.end - 1, lives);
      if (block.ending == Ending::Return || block.ending == Ending::Jump || jumpsByLink(block))
        exits[index] = lives;
    });
    for (const auto& [index, lives] : exits)
      noteExit(index, lives);
    effects_.temporaries = effects_.changed & ~mayBeResults_;
    confirmStaleReads();
    return std::move(effects_);
  }

private:
  Lives onEntry() const {
    Lives lives{.untouched = ~Registers()};
    for (const EntryRegister& entry : entryStateOf(function_).registers)
      if (isScalar(entry.registers.first))
        lives.hasValue |= registersBetween(entry.registers.first, entry.registers.last());
    return lives;
  }

  const CallOrReturn& callAt(InstructionId id) const {
    return *std::ranges::lower_bound(facts_.callsAndReturns, id, {}, &CallOrReturn::instruction);
  }
  /// NoFunction unless there is one callee, and its effects are known.
  FunctionId calleeAt(InstructionId id) const {
    const auto& callees = callAt(id).callees;
    const bool isKnown =
        callees.size() == 1 && callees[0].first != NoFunction && known_.isUnderstood[callees[0].first];
    return isKnown ? callees[0].first : NoFunction;
  }

  /// A return whose address is a label of the function itself looks like a long branch, but does not build
  /// that address.
  bool jumpsByLink(const Block& block) const {
    const Instruction& last = program_.instructions[block.end - 1];
    if (last.info().control != Control::IndirectJump || block.caller != NoBlock ||
        program_.registers(last, Role::Src0).first != ReturnAddress)
      return false;
    for (InstructionId id = block.first; id < block.end; ++id)
      if (writeOf(function_, id, ReturnAddress))
        return false;
    return true;
  }

  std::optional<FramePosition> slotOf(InstructionId id, unsigned word) const {
    const auto found = std::ranges::equal_range(facts_.accesses, id, {}, &ScratchAccess::instruction);
    std::optional<FramePosition> slot = found.empty() ? std::nullopt : found.front().use.position;
    if (slot)
      slot->offset += word * 4;
    return slot;
  }

  /// Whether a load may bring a register's first value back, by where that was stored.
  bool mayReload(InstructionId id, Reg reg, unsigned word) const {
    const std::optional<FramePosition> slot = slotOf(id, word);
    const auto [first, end] = saves_.equal_range(reg);
    const Space space = program_.instructions[id].info().memory.space;
    const bool missesFrame = space == Space::Global || space == Space::Lds || space == Space::Image;
    return std::any_of(first, end, [&](const auto& save) {
      if (!save.second || !slot)
        return !save.second || !missesFrame;
      return save.second->base != slot->base || save.second->offset == slot->offset;
    });
  }

  void noteSave(InstructionId id, Reg reg, unsigned word, Lives& lives) {
    lives.saved.set(indexOf(reg));
    const auto [first, end] = saves_.equal_range(reg);
    const std::optional<FramePosition> slot =
        std::distance(first, end) < MostSlots ? slotOf(id, word) : std::nullopt;
    if (std::none_of(first, end, [&](const auto& save) { return save.second == slot; }))
      saves_.emplace(reg, slot);
  }

  void read(InstructionId id, Reg reg, Lives& lives) {
    const unsigned index = indexOf(reg);
    lives.unread.reset(index);
    if (lives.stale[index])
      suspects_.emplace(id, reg);
    lives.stale.reset(index);
  }

  void needM0(InstructionId id, InstructionId by, Lives& lives) {
    read(id, Reg::M0, lives);
    if (lives.untouched[indexOf(Reg::M0)] && !lives.changedByCallees[indexOf(Reg::M0)])
      effects_.needsM0 = std::min(effects_.needsM0, by);
  }

  void step(InstructionId id, Lives& lives) {
    const Instruction& instruction = program_.instructions[id];
    const OpcodeInfo& info = instruction.info();
    if (m0UseAt(function_, id) != M0Use::None)
      needM0(id, id, lives);
    const bool moves = movesValues(info);
    const bool loads = info.memory.space != Space::None;
    bool movesSave = loads;
    function_.forEachAccess(id, [&](const Access& access) {
      const bool isOldResult = access.usage.tied && loads;
      if (!access.usage.read || isOldResult || access.registers.first == Reg::M0)
        return;
      for (unsigned word = 0; word < access.registers.count; ++word) {
        const Reg reg = access.registers[word];
        const bool isFirstValue = lives.untouched[indexOf(reg)] || !lives.changed[indexOf(reg)];
        read(id, reg, lives);
        effects_.inputs[indexOf(reg)] = effects_.inputs[indexOf(reg)] || lives.untouched[indexOf(reg)];
        if (!moves || access.operand < 0 || (loads && !info.memory.readsData))
          continue;
        if (isFirstValue)
          noteSave(id, reg, word, lives);
        movesSave |= isFirstValue || lives.holdsSave[indexOf(reg)];
      }
    });
    // M0 is saved like any other register, though most reads of it are not its uses.
    if (moves && program_.registers(instruction, Role::Src0).first == Reg::M0) {
      noteSave(id, Reg::M0, 0, lives);
      movesSave = true;
    }
    function_.forEachAccess(id, [&](const Access& access) {
      if (access.usage.written)
        write(id, access, moves && movesSave, lives);
    });
  }

  void write(InstructionId id, const Access& access, bool movesSave, Lives& lives) {
    const Instruction& instruction = program_.instructions[id];
    const OpcodeInfo& info = instruction.info();
    // A callee keeps the lanes that are off, and those may now be the ones that are read.
    if (access.registers.overlaps(Exec))
      lives.stale &= ~Vectors | keptByC_;
    const bool isWhole =
        !access.usage.partial && access.registers.half == Half::Whole && info.memory.dataHalf == Half::Whole;
    for (unsigned word = 0; word < access.registers.count; ++word) {
      const Reg reg = access.registers[word];
      const unsigned index = indexOf(reg);
      const bool restores = movesSave && isWhole && lives.saved[index] && mayReload(id, reg, word);
      lives.changed[index] = !restores;
      lives.changedByCallees.reset(index);
      lives.untouched[index] = lives.untouched[index] && !isWhole;
      lives.holdsSave[index] = movesSave || (!isWhole && lives.holdsSave[index]);
      // Most writes of SCC are by-products, that nobody means to read.
      lives.hasValue[index] = lives.unread[index] =
          reg != Reg::Scc || info.semantics.scc == SccEffect::Comparison;
      lives.stale.reset(index);
    }
    if (access.registers.contains(Reg::M0))
      effects_.narrowsM0 |= !info.is(Operation::Move) || program_.immediate(instruction, Role::Src0) != -1;
  }

  /// A callee that we cannot see may change what no convention keeps. A kernel calls by the C convention.
  CallEffects unknownEffects(InstructionId id) const {
    CallEffects callee{.changed = Conditions | (registersBetween(vgpr(0), vgpr(255)) & ~keptByC_),
                       .inputs = ResultVgprs | registersBetween(sgpr(0), sgpr(29))};
    callee.changed.set(indexOf(Reg::M0));
    const auto& callees = callAt(id).callees;
    if (callees.size() != 1 || callees[0].first != NoFunction)
      return callees.empty() ? callee : CallEffects{.inputs = ~Registers()};
    if (function_.kind == FunctionKind::Kernel) {
      callee.changed |= callee.temporaries = ArgumentSgprs;
      callee.inputs &= ~ArgumentSgprs;
    }
    return callee;
  }

  /// What a callee changes may be its results. It is not where the convention says so, or where there are
  /// signs that it is not: the callee has used the value up, or the caller's own value was still to be read.
  Registers overwrittenBy(const CallEffects& callee, bool isKnown, const Lives& lives) const {
    Registers afterGap;
    bool hasGap = false;
    for (unsigned index = indexOf(vgpr(0)); index <= indexOf(vgpr(31)); ++index) {
      afterGap[index] = hasGap;
      hasGap |= !callee.changed[index] && !callee.inputs[index];
    }
    const Registers &used = callee.temporaries, &pending = lives.unread;
    Registers spoilt = (used | pending) & ~ResultVgprs;
    spoilt |= ((used & pending) | (afterGap & (used | pending))) & ResultVgprs;
    spoilt &= ~callee.inputs;
    spoilt[indexOf(Reg::M0)] = !isKnown || callee.narrowsM0 || function_.gpu->isAtLeast(Generation::Gfx9);
    if (isKnown)
      spoilt = (spoilt | keptByC_) & ~resultsOfGfx(callee.changed, callee.temporaries);
    // The callee's own fault is reported there.
    if (callee.unrestored)
      spoilt &= ~callee.unrestored->registers;
    return spoilt & callee.changed & lives.hasValue & Followed & ~Link;
  }

  void call(InstructionId id, Lives& lives) {
    const FunctionId known = calleeAt(id);
    const CallEffects unknown = known == NoFunction ? unknownEffects(id) : CallEffects{};
    const CallEffects& callee = known == NoFunction ? unknown : known_.effects[known];
    if (callee.needsM0 != NoInstruction)
      needM0(id, callee.needsM0, lives);
    effects_.inputs |= callee.inputs & lives.untouched;
    effects_.narrowsM0 |= callee.narrowsM0;
    lives.stale = (lives.stale & ~callee.changed) | overwrittenBy(callee, known != NoFunction, lives);
    lives.changedByCallees |= callee.changed;
    if (known != NoFunction && !known_.isExposed[known] && callAt(id).ending == Ending::Call)
      lives.changed |= callee.changed;
    // Its results are this function's, if nothing reads them here.
    lives.unread = (lives.unread & ~callee.inputs & ~callee.changed) | (callee.changed & ~callee.temporaries);
    lives.hasValue &= ~callee.changed | lives.stale;
  }

  /// amdgpu_gfx returns up to 136 VGPRs, among them those that it otherwise keeps.
  static Registers resultsOfGfx(const Registers& changed, const Registers& temporaries) {
    if ((registersBetween(vgpr(32), vgpr(32)) & ~changed).any())
      return {};
    for (unsigned last = 135; last >= 32; --last)
      if (changed[indexOf(vgpr(last))] && !temporaries[indexOf(vgpr(last))])
        return (registersBetween(vgpr(32), vgpr(std::min(last, 39U))) & ~changed).any()
                   ? Registers()
                   : registersBetween(vgpr(32), vgpr(last));
    return {};
  }

  /// The value analysis follows scalars through arithmetic and single lanes.
  void refineScalars(BlockIndex index, Registers& changed, Registers& changedByCallees) const {
    ValueStore sets = facts_.store.onlySets();
    const Transfer transfer(program_, facts_.conventions, sets);
    State state;
    state.thaw(facts_.states[index], facts_.store);
    for (InstructionId id = graph_.blocks[index].first; id < graph_.blocks[index].end; ++id)
      transfer.apply(id, state);
    for (unsigned number = 0; number < SgprCount; ++number) {
      const Value value = state.get(sgpr(number));
      if (value.isEntryOf(sgpr(number)))
        changed[number] = changed[number] && changedByCallees[number];
      else if (value.is(Value::Kind::Entry) || value.is(Value::Kind::Constant))
        changed.set(number);
    }
  }

  void noteExit(BlockIndex index, Lives lives) {
    const Block& block = graph_.blocks[index];
    const InstructionId exit = block.end - 1;
    refineScalars(index, lives.changed, lives.changedByCallees);
    const bool isByLink = program_.registers(program_.instructions[exit], Role::Src0).first == ReturnAddress;
    const bool isTailCall = block.ending == Ending::Jump && !callAt(exit).callees.empty();
    const FunctionId callee = isTailCall ? calleeAt(exit) : NoFunction;
    const bool goesBack = isTailCall ? callee == NoFunction || known_.effects[callee].returns
                                     : isByLink || block.ending == Ending::Return;
    if (function_.kind == FunctionKind::Chain && function_.compiled && block.ending == Ending::Jump)
      noteUnrestored(exit, lives.changed & ~lives.unread & keptBeyondChainArguments(lives));
    if (function_.kind != FunctionKind::Function || !goesBack)
      return;
    const bool isConventional = isByLink ||
                                (isTailCall && callee != NoFunction && followsConvention(callee)) ||
                                (isTailCall && callee == NoFunction);
    if (isConventional && (lives.changed & Link).any())
      effects_.lostReturn = std::min(effects_.lostReturn, exit);
    effects_.returns = true;
    effects_.changed |= (lives.changed | lives.changedByCallees) & Followed;
    mayBeResults_ |= lives.unread;
    if (known_.isExposed[function_.id] && (isConventional || function_.compiled))
      noteUnrestored(exit,
                     breachOfConvention(isTailCall ? lives.changed & ~ArgumentSgprs : lives.changed, lives));
  }

  bool followsConvention(FunctionId id) const {
    return std::ranges::all_of(valuesOf(function_.analysis->functions[id]).callsAndReturns,
                               &CallOrReturn::isConventional);
  }

  void noteUnrestored(InstructionId exit, const Registers& registers) {
    if (registers.any() && !effects_.unrestored)
      effects_.unrestored = {exit, registers};
  }

  /// Assembly does not state its convention, so it is at fault only if it keeps to none.
  Registers breachOfConvention(const Registers& changed, const Lives& lives) const {
    const Registers ofC = changed & keptByC_;
    const Registers ofGfx = changed & keptBy(CallingConvention::Gfx, *function_.gpu) &
                            ~resultsOfGfx(lives.changed, ~lives.unread);
    if (const CompiledFunction* compiled = function_.compiled)
      return compiled->convention == CallingConvention::C     ? ofC
             : compiled->convention == CallingConvention::Gfx ? ofGfx
                                                              : Registers();
    if (ofC.none() || ofGfx.none())
      return {};
    return function_.gpu->target.abi() == Abi::Pal ? ofGfx : ofC;
  }

  /// The arguments of a chain call follow each other from v8, and may be those that came in.
  Registers keptBeyondChainArguments(const Lives& lives) const {
    Reg next = vgpr(8);
    for (const auto& [registers, name] : function_.compiled->inputs)
      next = isVgpr(registers.first) ? std::max(next, registers.last() + 1) : next;
    for (unsigned index = indexOf(next); index <= indexOf(vgpr(255)); ++index)
      if (lives.unread[index] && lives.changed[index])
        next = static_cast<Reg>(index + 1);
    return keptBy(function_.compiled->convention, *function_.gpu) &
           registersBetween(next, vgpr(VgprCount - 1));
  }

  /// Branches may depend on each other, so that no path has both the call and the read. A read counts only if
  /// nothing but the call can have replaced the value.
  void confirmStaleReads() {
    if (suspects_.empty())
      return;
    const flow::Dominators dominators(graph_);
    std::size_t searches = 0;
    for (const auto& [read, reg] : suspects_) {
      if (searches++ == MostSearches)
        return;
      std::vector<BlockIndex> writes;
      BlockIndex calling = NoBlock;
      flow::walkBack(graph_, read, reg, [&](InstructionId id, Reg followed, const Block& block) {
        const auto index = static_cast<BlockIndex>(&block - graph_.blocks.data());
        if (block.ending == Ending::Call && id + 1 == block.end &&
            (calleeAt(id) == NoFunction ? unknownEffects(id).changed
                                        : known_.effects[calleeAt(id)].changed)[indexOf(followed)]) {
          calling = std::min(calling, index);
          return false;
        }
        if (!writeOf(function_, id, followed))
          return true;
        writes.push_back(index);
        return false;
      });
      if (calling != NoBlock &&
          std::ranges::all_of(writes, [&](BlockIndex write) { return dominators.dominates(write, calling); }))
        effects_.staleReads.push_back(
            {read, graph_.blocks[calling].end - 1, calleeAt(graph_.blocks[calling].end - 1), reg});
    }
  }

  const Function& function_;
  const Program& program_;
  const ValueFacts& facts_;
  const FlowGraph& graph_;
  const Known& known_;
  Registers keptByC_;
  CallEffects effects_;
  /// Their last value is unread at some exit.
  Registers mayBeResults_;
  /// Where in the frame each register's first value is stored; nothing for a save that goes elsewhere.
  std::multimap<Reg, std::optional<FramePosition>> saves_;
  std::set<std::pair<InstructionId, Reg>> suspects_;
};

/// A function that is not global has callers out of sight only if it has none in the file, and then only if
/// every call of the file is understood.
std::vector<bool> findExposed(const Analysis& analysis) {
  std::vector<bool> isExposed(analysis.functions.size(), !analysis.program->isListing);
  bool hasUnknownCall = false;
  for (const Function& function : analysis.functions)
    for (const Call& call : callsOf(function)) {
      hasUnknownCall |= call.name.empty();
      if (call.callee != NoFunction)
        isExposed[call.callee] = false;
    }
  if (hasUnknownCall)
    isExposed.assign(isExposed.size(), false);
  for (const Symbol& symbol : analysis.program->symbols)
    if (symbol.isCode() && symbol.isGlobal)
      if (const FunctionId id = analysis.functionStartingAt(symbol.instruction); id != NoFunction)
        isExposed[id] = true;
  return isExposed;
}

bool isUnderstood(const Function& function) {
  const auto code =
      std::span(function.program().instructions).subspan(function.first, function.end - function.first);
  return !code.empty() && graphOf(function).isComplete &&
         std::ranges::none_of(code, [&](const Instruction& i) {
           return i.info().indexesRegisters && !function.isEntryPoint();
         });
}

std::vector<CallEffects> findCallEffects(const Analysis& analysis) {
  const std::size_t count = analysis.functions.size();
  Known known{std::vector<CallEffects>(count), std::vector<bool>(count), findExposed(analysis)};
  for (const std::vector<FunctionId>& component : componentsOf(analysis, /*followChainCalls=*/false))
    for (const FunctionId id : component) {
      const Function& function = analysis.functions[id];
      if ((function.isEntryPoint() && callsOf(function).empty()) || !isUnderstood(function))
        continue;
      known.effects[id] = Finder(function, known).find();
      known.isUnderstood[id] = true;
    }
  return std::move(known.effects);
}

} // namespace

const CallEffects& callEffectsOf(const Function& function) {
  static const CallEffects None;
  if (function.isEntryPoint() && valuesOf(function).callsAndReturns.empty())
    return None;
  return function.analysis->results.get("call effects",
                                        [&] { return findCallEffects(*function.analysis); })[function.id];
}

bool movesValues(const OpcodeInfo& info) {
  using enum Operation;
  return info.memory.space != Space::None || info.is(Move) || info.is(PackedMove) || info.is(Swap) ||
         info.is(ReadLane) || info.is(ReadFirstLane) || info.is(WriteLane) ||
         (info.is(Dual) && (info.halves[0].operation == Move || info.halves[1].operation == Move));
}

M0Use m0UseAt(const Function& function, InstructionId id) {
  const Program& program = function.program();
  const Instruction& instruction = program.instructions[id];
  const OpcodeInfo& info = instruction.info();
  const bool isGds = info.is(Trait::Ds) && program.immediate(instruction, Role::Gds).value_or(0) != 0;
  if (const M0Use use = m0UseOf(*function.gpu, info, isGds); use != M0Use::None)
    return use;
  if (info.is(Trait::Valu) && program.registers(instruction, Role::Src0).first == Reg::LdsDirect)
    return M0Use::LdsAddress;
  const bool picksLane = info.is(Operation::ReadLane) || info.is(Operation::WriteLane);
  return program.registers(instruction, picksLane ? Role::Src1 : Role::Soffset).first == Reg::M0
             ? M0Use::Operand
             : M0Use::None;
}

} // namespace wavelens
