// Sets the solver up for a function, then walks the solved graph once to note what the checks ask about.
#include "analysis/values.h"

#include "analysis/navigator.h"
#include "analysis/value_solver.h"

#include <algorithm>

namespace wavelens {
namespace {

using Ending = Node::Ending;
using Kind = Value::Kind;

constexpr RegRange CalleeSrsrc{sgpr(0), 4};
constexpr RegRange ChainSrsrc{sgpr(48), 4};

Conventions conventionsOf(const Analysis& analysis, const CodeMap& code, const Function& function) {
  const Gpu& gpu = *analysis.gpu;
  Conventions conventions{
      .waveSize = function.waveSize, .isEntryPoint = function.isEntryPoint(), .abi = analysis.target.abi()};
  conventions.ownsScratch = function.kind != FunctionKind::Function;
  bool usesBuffers = false;
  bool usesScratch = false;
  for (InstructionId id = function.first; id < function.end; ++id) {
    const OpcodeInfo& info = analysis.program->instructions[id].info();
    usesBuffers |= info.is(Trait::Mubuf);
    usesScratch |= info.is(Trait::FlatScratch);
    conventions.indexesVgprs |= info.indexesRegisters && info.is(Trait::Sopc);
  }
  // The assembler takes scratch_* whether or not the file says +enable-flat-scratch.
  const bool isFlat = gpu.architectedScratch || usesScratch ||
                      (code.hasScratchInstructions() && !usesBuffers) ||
                      (gpu.major >= 9 && gpu.has("enable-flat-scratch"));
  conventions.stackScale = isFlat ? 1 : function.waveSize;
  if (const EntryRegister* git = function.entry.find(Input::GitPointer))
    conventions.gitPointers = {git->registers.first};
  else if (function.isEntryPoint() && conventions.abi == Abi::Pal)
    conventions.gitPointers = {sgpr(0), sgpr(8)};
  const EntryRegister* waveOffset = function.entry.find(Input::WaveOffset);
  if (waveOffset && waveOffset->isCertain)
    conventions.waveOffset = waveOffset->registers.first;
  conventions.waveOffsetIsAbsent = function.entry.isComplete && !waveOffset;
  return conventions;
}

State stateOnEntry(const Function& function, const Conventions& conventions) {
  State state;
  for (const EntryRegister& entry : function.entry.registers) {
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
  Observer(const Analysis& analysis, const CodeMap& code, Function& function, ValueFacts& facts)
      : program_(*analysis.program), function_(function), facts_(facts), conventions_(facts.conventions),
        transfer_(program_, conventions_, facts.store),
        navigator_{program_, code, function, transfer_, facts.store},
        setsUpFlatScratch_(function.isEntryPoint() && !analysis.gpu->architectedScratch),
        watchesInputs_(function.isEntryPoint() &&
                       (conventions_.waveOffset || !conventions_.gitPointers.empty())) {}

  void observe(const Cancellation& cancellation) {
    const FlowGraph& graph = function_.graph;
    makesCalls_ = std::ranges::count(graph.nodes, Ending::Call, &Node::ending) > 0;
    const std::vector<NodeId> loopEnds = furthestBackEdges();
    for (NodeId id = 0; id < graph.nodes.size(); ++id) {
      cancellation.check();
      const Node& node = graph.nodes[id];
      inLoop_ = loopEnds[id] > id;
      state_.thaw(facts_.states[id], facts_.store);
      for (InstructionId i = node.first; i < node.end; ++i) {
        if (i + 1 == node.end &&
            (node.ending == Ending::Call || node.ending == Ending::Jump || node.ending == Ending::Return))
          noteDeparture(i, node.ending);
        step(i);
      }
    }
    const auto byInstruction = [](auto& list) {
      std::ranges::stable_sort(list, {}, [](const auto& e) { return e.instruction; });
    };
    byInstruction(facts_.accesses);
    byInstruction(facts_.departures);
    byInstruction(facts_.gitLoads);
    byInstruction(facts_.waveOffsetUses);
    byInstruction(function_.inputLoads);
    std::ranges::sort(facts_.losses);
  }

private:
  /// For each node, one past the last node with an edge back to it or to an earlier one.
  std::vector<NodeId> furthestBackEdges() const {
    std::vector<NodeId> ends(function_.graph.nodes.size());
    NodeId furthest = 0;
    for (NodeId id = 0; id < ends.size(); ++id) {
      for (const NodeId from : function_.graph.predecessors[id])
        furthest = from >= id ? std::max(furthest, from + 1) : furthest;
      ends[id] = furthest;
    }
    return ends;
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
    const Operation operation = operationOf(instruction.opcode).operation;
    bool isKnownUse = operation == Operation::Move && instruction.info().is(Trait::Salu);
    if (operation == Operation::BufferAccess || operation == Operation::ScratchAccess)
      isKnownUse = noteAccess(id);
    else if (operation == Operation::ScalarLoad)
      isKnownUse = noteLoad(id);
    else if (instruction.info().is(Trait::FlatGlobal) && instruction.info().has(Role::Vdst) &&
             !instruction.info().mayStore)
      noteGlobalLoad(id);
    else if (operation == Operation::Add)
      isKnownUse = noteAddition(id);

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
        pointer.is(Kind::Entry) ? function_.entry.holding(static_cast<Reg>(pointer.id)) : nullptr;
    if (!input || indexOf(input->registers.first) != pointer.id ||
        (input->input != Input::KernargPointer && input->input != Input::DispatchPointer))
      return;
    const unsigned bytes = operationOf(program_.instructions[id].opcode).bytes;
    function_.inputLoads.push_back(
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
    const bool grows = value.has(Value::Variable) || inLoop_;
    if (value.is(Kind::Derived) && value.isStackAddress() && grows && hasStack())
      facts_.dynamicAllocation = std::min(facts_.dynamicAllocation, id);
  }

  void noteDeparture(InstructionId id, Ending ending) {
    const bool chains = ending == Ending::Jump && conventions_.ownsScratch;
    Departure departure{id, ending, state_.get(StackPointer)};
    departure.stackPosition = transfer_.positionOf(departure.stackPointer, conventions_.stackScale);
    if (conventions_.stackScale > 1) {
      departure.descriptor = chains ? ChainSrsrc : CalleeSrsrc;
      departure.damagedWords = Transfer::damagedWords(departure.descriptor, state_);
    }
    const Value base =
        state_.get(departure.descriptor.empty() ? Reg::FlatScratchLo : departure.descriptor.first);
    departure.lacksWaveOffset = base.isScratchBase() && base.has(Value::NoWaveOffset) &&
                                !transfer_.isWaveOffset(departure.stackPointer);
    departure.flatScratchIsUnset = flatScratchIsUnset();
    Destinations destinations = navigator_.destinationsOf(id, state_);
    if (!destinations.isOpen)
      departure.callees = std::move(destinations.functions);
    if (ending == Ending::Return)
      departure.isConventional =
          !destinations.address.is(Kind::Entry) || destinations.address.isEntryOf(ReturnAddress);
    facts_.departures.push_back(std::move(departure));
  }

  const Program& program_;
  Function& function_;
  ValueFacts& facts_;
  const Conventions& conventions_;
  Transfer transfer_;
  Navigator navigator_;
  bool setsUpFlatScratch_;
  bool watchesInputs_;
  bool makesCalls_ = false;
  bool inLoop_ = false;
  State state_;
  /// What the current instruction may destroy, with the `id` of its value.
  std::vector<std::pair<Loss, std::uint32_t>> endangered_;
};

} // namespace

void analyseValues(const Analysis& analysis, const CodeMap& code, Function& function,
                   const Cancellation& cancellation) {
  auto facts = std::make_shared<ValueFacts>(ValueFacts{conventionsOf(analysis, code, function)});
  function.inputLoads.clear();
  if (function.first < function.end) {
    function.graph = solveValues(analysis, code, function, stateOnEntry(function, facts->conventions), *facts,
                                 cancellation);
    Observer(analysis, code, function, *facts).observe(cancellation);
  }
  function.values = std::move(facts);
}

std::vector<Value> valuesAt(const Program& program, const Function& function, InstructionId id,
                            RegRange registers, bool after) {
  // The snapshot's store is shared between threads, and joining may add sets of addresses to one.
  ValueStore sets = function.values->store.onlySets();
  const Transfer transfer(program, function.values->conventions, sets);
  std::vector<Value> values;
  State state;
  for (NodeId n = 0; n < function.graph.nodes.size(); ++n) {
    const Node& node = function.graph.nodes[n];
    if (id < node.first || id >= node.end)
      continue;
    state.thaw(function.values->states[n], function.values->store);
    for (InstructionId i = node.first; i < id + (after ? 1 : 0); ++i)
      transfer.apply(i, state);
    const bool isFirst = values.empty();
    values.resize(registers.count);
    for (unsigned i = 0; i < registers.count; ++i)
      values[i] = isFirst ? state.get(registers[i]) : sets.join(values[i], state.get(registers[i]));
  }
  return values;
}

} // namespace wavelens
