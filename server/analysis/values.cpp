// Sets the solver up for a function, then walks the solved graph once to note what the checks ask about.
#include "analysis/values.h"

#include "analysis/arguments.h"
#include "analysis/block_index.h"
#include "analysis/navigator.h"
#include "analysis/value_solver.h"
#include "support/time_limit.h"

#include <llvm/ADT/Hashing.h>

#include <map>

namespace wavelens {
namespace {

using Ending = Block::Ending;
using Kind = Value::Kind;

constexpr RegRange CalleeSrsrc{sgpr(0), 4};
constexpr RegRange ChainSrsrc{sgpr(48), 4};

Conventions conventionsOf(const Function& function) {
  const Analysis& analysis = *function.analysis;
  Conventions conventions{
      .waveSize = function.waveSize, .isEntryPoint = function.isEntryPoint(), .abi = analysis.target.abi()};
  conventions.ownsScratch = function.kind != FunctionKind::Function;
  bool usesBuffers = false;
  bool usesScratch = false;
  for (InstructionId id = function.first; id < function.end; ++id) {
    const OpcodeInfo& info = analysis.program->instructions[id].info();
    usesBuffers |= info.is(Trait::Mubuf);
    usesScratch |= info.is(Trait::FlatScratch);
    conventions.indexesVgprs |= info.is(Operation::IndexingOn);
  }
  // The assembler takes scratch_* whether or not the file says +enable-flat-scratch.
  const bool isFlat = function.gpu->usesFlatScratch || usesScratch ||
                      (codeMapOf(analysis).hasScratchInstructions() && !usesBuffers);
  conventions.stackScale = isFlat ? 1 : function.waveSize;
  if (const EntryRegister* git = entryStateOf(function).find(Input::GitPointer))
    conventions.gitPointers = {git->registers.first};
  else if (function.isEntryPoint() && conventions.abi == Abi::Pal)
    conventions.gitPointers = {sgpr(0), sgpr(8)};
  const EntryRegister* waveOffset = entryStateOf(function).find(Input::WaveOffset);
  if (waveOffset && waveOffset->isCertain)
    conventions.waveOffset = waveOffset->registers.first;
  conventions.waveOffsetIsAbsent = entryStateOf(function).isComplete && !waveOffset;
  return conventions;
}

State stateOnEntry(const Function& function, const Conventions& conventions) {
  State state;
  for (const EntryRegister& entry : entryStateOf(function).registers) {
    const bool isSrsrc =
        entry.input == Input::Srsrc && (conventions.stackScale > 1 || conventions.isEntryPoint);
    if (!isSrsrc && entry.input != Input::FlatScratchInit)
      continue;
    for (unsigned word = 0; word < entry.registers.count; ++word)
      state.set(entry.registers[word],
                Value::of(Kind::Srsrc, word + (isSrsrc ? Value::BaseLow : Value::FlatLow), 0,
                          word == 0 && conventions.isEntryPoint ? Value::NoWaveOffset : 0));
  }
  return state;
}

class Observer {
public:
  Observer(const Function& function, ValueFacts& facts)
      : program_(function.program()), function_(function), facts_(facts), conventions_(facts.conventions),
        transfer_(program_, conventions_, facts.store),
        navigator_{program_, codeMapOf(*function.analysis), function, transfer_, facts.store},
        setsUpFlatScratch_(function.isEntryPoint() && !function.gpu->architectedScratch),
        watchesInputs_(function.isEntryPoint() &&
                       (conventions_.waveOffset || !conventions_.gitPointers.empty())) {}

  void observe() {
    const FlowGraph& graph = facts_.graph;
    makesCalls_ = std::ranges::count(graph.blocks, Ending::Call, &Block::ending) > 0;
    for (BlockIndex id = 0; id < graph.blocks.size(); ++id) {
      checkpoint();
      const Block& block = graph.blocks[id];
      block_ = id;
      state_.thaw(facts_.states[id], facts_.store);
      for (InstructionId i = block.first; i < block.end; ++i) {
        if (i + 1 == block.end && block.leavesFunction())
          noteCallOrReturn(i, block.ending);
        step(i);
      }
    }
    const auto byInstruction = [](auto& list) {
      std::ranges::stable_sort(list, {}, [](const auto& e) { return e.instruction; });
    };
    byInstruction(facts_.accesses);
    byInstruction(facts_.callsAndReturns);
    byInstruction(facts_.gitLoads);
    byInstruction(facts_.waveOffsetUses);
    byInstruction(facts_.inputLoads);
    std::ranges::sort(facts_.losses);
  }

private:
  bool isInLoop() {
    if (!loops_)
      loops_.emplace(facts_.graph);
    return loops_->loopOf(block_) != NoBlock;
  }

  std::optional<Loss::Of> importanceOf(Value value) const {
    if (value.is(Kind::Srsrc))
      return Loss::Of::Srsrc;
    if (conventions_.waveOffset && value.comesFrom(*conventions_.waveOffset))
      return Loss::Of::WaveOffset;
    return transfer_.isGitPointer(value) ? std::optional(Loss::Of::GitPointer) : std::nullopt;
  }

  void step(InstructionId id) {
    const Instruction& instruction = program_.instructions[id];
    const OpcodeInfo& info = instruction.info();
    bool isKnownUse = info.is(Operation::Move) && info.is(Trait::Salu);
    if (info.memory.mayBeScratch())
      isKnownUse = noteAccess(id);
    else if (info.memory.isScalarLoad())
      isKnownUse = noteLoad(id);
    else if (info.memory.space == Space::Global && info.has(Role::Vdst) && !info.mayStore)
      noteGlobalLoad(id);
    else if (info.is(Operation::Add) && !info.shufflesSources())
      isKnownUse = noteAddition(id);
    if (info.memory.space == Space::Buffer)
      noteBufferUse(id);
    if (function_.kind == FunctionKind::Kernel)
      noteWideArgumentUse(id);

    endangered_.clear();
    bool writesStackPointer = false;
    program_.forEachAccess(instruction, conventions_.waveSize, [&](const Access& access) {
      for (unsigned i = 0; i < access.registers.count && isSgpr(access.registers[i]); ++i) {
        const Reg reg = access.registers[i];
        const std::optional<Loss::Of> importance = importanceOf(state_.get(reg));
        if (access.usage.written && importance && !instruction.info().indexesRegisters)
          endangered_.emplace_back(Loss{id, reg, *importance}, state_.get(reg).id);
        if (access.usage.read && importance && !isKnownUse && watchesInputs_) {
          facts_.gitPointerEscapes |= importance == Loss::Of::GitPointer;
          facts_.waveOffsetEscapes |= importance == Loss::Of::WaveOffset;
        }
        facts_.readsStackPointer |= access.usage.read && state_.get(reg).comesFrom(StackPointer);
        writesStackPointer |= access.usage.written && reg == StackPointer;
      }
    });
    transfer_.apply(id, state_);
    for (const auto& [loss, word] : endangered_) {
      const Value now = state_.get(loss.reg);
      if (importanceOf(now) != loss.what || now.id != word)
        facts_.losses.push_back(loss);
    }
    if (writesStackPointer)
      noteStackPointer(id);
  }

  bool flatScratchIsUnset() const {
    const auto isUnset = [&](Reg half) {
      return state_.get(half).isEntryOf(half) || state_.get(half).has(Value::Damaged);
    };
    return setsUpFlatScratch_ && (isUnset(Reg::FlatScratchLo) || isUnset(Reg::FlatScratchHi));
  }

  bool noteAccess(InstructionId id) {
    const RegRange soffset = program_.registers(program_.instructions[id], Role::Soffset);
    const Value value = soffset.empty() ? Value{} : state_.get(soffset.first);
    const std::optional<ScratchUse> use = transfer_.scratchUse(id, state_);
    if (!use) {
      const bool isInStack =
          !conventions_.ownsScratch && conventions_.stackScale > 1 && value.isStackAddress();
      if (isInStack || importanceOf(value) == Loss::Of::WaveOffset)
        facts_.strayAccesses.push_back(id);
      return false;
    }
    facts_.accesses.push_back({id, *use, use->descriptor.empty() && flatScratchIsUnset()});
    if (!soffset.empty() && state_.get(use->descriptor.first).has(Value::NoWaveOffset))
      facts_.waveOffsetUses.push_back({id, soffset.first, value});
    return true;
  }

  void noteInputLoad(InstructionId id, Value pointer, std::int64_t offset, RegRange loaded) {
    const EntryRegister* input =
        pointer.is(Kind::Entry) ? entryStateOf(function_).holding(static_cast<Reg>(pointer.id)) : nullptr;
    if (!input || indexOf(input->registers.first) != pointer.id ||
        (input->input != Input::KernargPointer && input->input != Input::DispatchPointer))
      return;
    const unsigned bytes = program_.instructions[id].info().memory.bytes;
    facts_.inputLoads.push_back(
        {id, input->input, pointer.signedOffset() + offset, bytes != 0 ? bytes : loaded.count * 4U});
  }

  bool noteLoad(InstructionId id) {
    const Instruction& instruction = program_.instructions[id];
    const Value pointer = transfer_.read(id, Role::Sbase, state_);
    if (const std::optional<std::int64_t> offset = transfer_.loadOffset(id, state_))
      noteInputLoad(id, pointer, *offset, program_.registers(instruction, Role::Sdst));
    if (transfer_.looksLikeGitLoad(id, state_))
      facts_.gitLoads.push_back({id, program_.registers(instruction, Role::Sbase).first, pointer});
    return true;
  }

  /// Arguments narrower than a word are loaded by vector instructions.
  void noteGlobalLoad(InstructionId id) {
    const Value lane = transfer_.read(id, Role::Vaddr, state_);
    if (lane.is(Kind::Constant))
      noteInputLoad(id, transfer_.read(id, Role::Saddr, state_),
                    std::int64_t{lane.offset} + transfer_.read(id, Role::Offset, state_).signedOffset(),
                    program_.registers(program_.instructions[id], Role::Vdst));
  }

  void noteBufferUse(InstructionId id) {
    const RegRange descriptor = program_.registers(program_.instructions[id], Role::Srsrc);
    if (descriptor.count == 4 && (state_.get(descriptor[Value::Records]).is(Kind::Constant) ||
                                  state_.get(descriptor[Value::Format]).is(Kind::Constant)))
      facts_.bufferUses.push_back({id,
                                   {state_.get(descriptor[0]), state_.get(descriptor[1]),
                                    state_.get(descriptor[2]), state_.get(descriptor[3])}});
  }

  void noteWideArgumentUse(InstructionId id) {
    const Instruction& instruction = program_.instructions[id];
    const OpcodeInfo& info = instruction.info();
    const auto note = [&](Role role, bool isAddress) {
      const RegRange registers = program_.registers(instruction, role);
      // An addition with carry has the high word. A 32-bit address has a constant there.
      const bool isHigh = !isAddress && info.is(Operation::AddWithCarry);
      if (registers.count < (isHigh ? 1 : 2) || (!isHigh && state_.get(registers[1]).is(Kind::Constant)))
        return;
      const std::optional<std::int64_t> offset = argumentOffsetOf(function_, state_.get(registers.first));
      // Only a buffer's descriptor has more than the next four bytes in its high word.
      if (offset && (!isAddress || role == Role::Srsrc ||
                     argumentOffsetOf(function_, state_.get(registers[1])) == *offset + 4))
        facts_.wideArgumentUses.push_back({id, *offset - (isHigh ? 4 : 0), isAddress});
    };
    const Space space = info.memory.space;
    if (space == Space::Scalar || space == Space::Buffer)
      note(space == Space::Scalar ? Role::Sbase : Role::Srsrc, true);
    else if (space == Space::Global || space == Space::Flat)
      for (const Role role : {Role::Saddr, Role::Vaddr})
        note(role, true);
    else if (info.is(Operation::AddWithCarry) ||
             (info.semantics.isWide() &&
              (info.is(Operation::Add) || info.semantics.second == Operation::Add)))
      for (const Role role : {Role::Src0, Role::Src1, Role::Src2})
        note(role, false);
  }

  bool noteAddition(InstructionId id) {
    const Instruction& instruction = program_.instructions[id];
    for (const auto& [base, addend] :
         {std::pair(Role::Src0, Role::Src1), std::pair(Role::Src1, Role::Src0)}) {
      const Value value = transfer_.read(id, base, state_);
      const RegRange reg = program_.registers(instruction, addend);
      if (value.isScratchBase() && value.has(Value::NoWaveOffset) && !reg.empty()) {
        facts_.waveOffsetUses.push_back({id, reg.first, state_.get(reg.first)});
        return true;
      }
    }
    return false;
  }

  /// A kernel without calls may use s32 for anything. One with a dynamic alloca also has a frame pointer.
  bool hasStack() const {
    const Value frame = state_.get(FramePointer);
    return !conventions_.ownsScratch || makesCalls_ ||
           (touchesScratch() && (frame.isConstant(0) || frame.is(Kind::FrameBase)));
  }

  bool touchesScratch() const {
    return function_.declared.scratchSize.primary.value > 0 || !facts_.accesses.empty();
  }

  void noteStackPointer(InstructionId id) {
    const Value value = state_.get(StackPointer);
    const std::optional<FramePosition> position = transfer_.positionOf(value, conventions_.stackScale);
    if (position && !facts_.firstStackPointer)
      facts_.firstStackPointer = position;
    facts_.stackPointerRises |= position && position->offset > facts_.firstStackPointer->offset;
    if (position && (position->base != FramePosition::Base::Start || makesCalls_) &&
        (!facts_.highestStackPointer || position->offset > facts_.highestStackPointer->offset)) {
      facts_.highestStackPointer = position;
      facts_.highestStackPointerAt = id;
    }
    // A fixed step in a loop is an alloca that runs any number of times.
    if (value.is(Kind::Derived) && value.isStackAddress() && (value.has(Value::Variable) || isInLoop()) &&
        hasStack())
      facts_.dynamicAllocation = std::min(facts_.dynamicAllocation, id);
  }

  void noteCallOrReturn(InstructionId id, Ending ending) {
    const bool chains = ending == Ending::Jump && conventions_.ownsScratch;
    CallOrReturn call{id, ending, state_.get(StackPointer)};
    call.stackPosition = transfer_.positionOf(call.stackPointer, conventions_.stackScale);
    if (conventions_.stackScale > 1) {
      call.descriptor = chains ? ChainSrsrc : CalleeSrsrc;
      call.damagedWords = Transfer::damagedWords(call.descriptor, state_);
    }
    const Value base = state_.get(call.descriptor.empty() ? Reg::FlatScratchLo : call.descriptor.first);
    call.lacksWaveOffset =
        base.isScratchBase() && base.has(Value::NoWaveOffset) && !transfer_.isWaveOffset(call.stackPointer);
    call.flatScratchIsUnset = flatScratchIsUnset();
    Destinations destinations = navigator_.destinationsOf(id, state_);
    if (!destinations.isOpen)
      call.callees = std::move(destinations.functions);
    if (ending == Ending::Return)
      call.isConventional =
          !destinations.address.is(Kind::Entry) || destinations.address.isEntryOf(ReturnAddress);
    facts_.callsAndReturns.push_back(std::move(call));
  }

  const Program& program_;
  const Function& function_;
  ValueFacts& facts_;
  const Conventions& conventions_;
  Transfer transfer_;
  Navigator navigator_;
  bool setsUpFlatScratch_;
  bool watchesInputs_;
  bool makesCalls_ = false;
  BlockIndex block_ = 0;
  std::optional<flow::Loops> loops_;
  State state_;
  /// What the current instruction may destroy, with the `id` of its value.
  std::vector<std::pair<Loss, std::uint32_t>> endangered_;
};

} // namespace

const ValueFacts& valuesOf(const Function& function) {
  return function.results.get("values", [&] {
    ValueFacts facts{conventionsOf(function)};
    if (function.first < function.end) {
      solveValues(function, stateOnEntry(function, facts.conventions), facts);
      Observer(function, facts).observe();
    }
    return facts;
  });
}

std::vector<std::uint64_t> blockIdsOf(const Function& function) {
  const Program& program = function.program();
  const CodeMap& code = codeMapOf(*function.analysis);
  std::map<InstructionId, llvm::hash_code> starts;
  for (const Symbol& label : program.symbols)
    if (label.isCode())
      starts.emplace(label.instruction, llvm::hash_value(label.name));
  llvm::hash_code last(0);
  for (InstructionId id = 0; id < program.instructions.size(); ++id)
    if (code.startsBlock(id))
      last = starts.try_emplace(id, llvm::hash_combine(last)).first->second;
  std::vector<std::uint64_t> ids;
  for (const Block& block : graphOf(function).blocks)
    ids.push_back(llvm::hash_combine(starts[block.first], block.caller < ids.size() ? ids[block.caller] : 0));
  return ids;
}

std::vector<Value> valuesAt(const Function& function, InstructionId id, RegRange registers, bool after) {
  // The snapshot's store is shared between threads, and joining may add sets of addresses to one.
  const ValueFacts& facts = valuesOf(function);
  ValueStore sets = facts.store.onlySets();
  const Transfer transfer(function.program(), facts.conventions, sets);
  std::vector<Value> values;
  State state;
  for (const BlockIndex n : blocksHolding(function, id)) {
    checkpoint();
    const Block& block = facts.graph.blocks[n];
    state.thaw(facts.states[n], facts.store);
    for (InstructionId i = block.first; i < id + (after ? 1 : 0); ++i)
      transfer.apply(i, state);
    const bool isFirst = values.empty();
    values.resize(registers.count);
    for (unsigned i = 0; i < registers.count; ++i)
      values[i] = isFirst ? state.get(registers[i]) : sets.join(values[i], state.get(registers[i]));
  }
  return values;
}

} // namespace wavelens
