#include "analysis/value_solver.h"

#include "analysis/navigator.h"
#include "support/time_limit.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

#include <numeric>
#include <queue>
#include <utility>

namespace wavelens {
namespace {

using Ending = Block::Ending;
using Kind = Value::Kind;

/// A subroutine is copied for each caller, up to this many times the function's size, and nested this deep.
constexpr std::uint64_t CopiesPerInstruction = 32;
constexpr std::uint64_t FreeCopies = 2000;
constexpr unsigned DeepestSubroutine = 8;
/// A callee up to this size is searched for the registers that it writes.
constexpr InstructionId LargestLeaf = 200;

/// One call of a subroutine; the first stands for the function itself.
struct Activation {
  std::uint32_t caller = 0;
  InstructionId call = NoInstruction;
  InstructionId outermostCall = NoInstruction;
  unsigned depth = 0;
  BlockIndex callingBlock = NoBlock;
};

struct Visit {
  Block block;
  std::uint32_t activation = 0;
  bool isQueued = false;
  FrozenState state;
  llvm::SmallVector<BlockIndex, 2> successors;
};

class Solver {
public:
  Solver(const Function& function, ValueFacts& facts)
      : analysis_(*function.analysis), program_(function.program()), code_(codeMapOf(analysis_)),
        function_(function), facts_(facts), transfer_(program_, facts.conventions, facts.store),
        navigator_{program_, code_, function, transfer_, facts.store},
        budget_(CopiesPerInstruction * (function.end - function.first) + FreeCopies) {}

  FlowGraph solve(const State& onEntry) {
    state_ = onEntry;
    reach(function_.first, 0);
    for (bool seeded = false; !queue_.empty();) {
      checkpoint();
      const BlockIndex id = std::get<2>(queue_.top());
      queue_.pop();
      process(id);
      if (queue_.empty() && lostTrack_ && !std::exchange(seeded, true))
        seedLabels();
    }
    return ordered();
  }

private:
  /// Passes the current state on to an instruction.
  BlockIndex reach(InstructionId first, std::uint32_t activation) {
    const FrozenState state = state_.freeze(facts_.store);
    const auto [entry, isNew] = ids_.try_emplace({first, activation}, visits_.size());
    const BlockIndex id = entry->second;
    if (isNew) {
      InstructionId end = first + 1;
      while (!code_.startsBlock(end))
        ++end;
      size_ += end - first;
      visits_.push_back({{.first = first, .end = end, .caller = activations_[activation].callingBlock},
                         activation,
                         false,
                         state});
    }
    Visit& visit = visits_[id];
    // Code is mostly laid out in the order in which it runs, so a loop settles before what follows it starts.
    if ((isNew || facts_.store.join(visit.state, state)) && !std::exchange(visit.isQueued, true))
      queue_.emplace(activation == 0 ? first : activations_[activation].outermostCall, first, id);
    return id;
  }

  BlockIndex follow(BlockIndex from, InstructionId to, std::uint32_t activation) {
    if (size_ > budget_ && !ids_.contains({to, activation})) {
      loseTrack(from);
      return NoBlock;
    }
    const BlockIndex id = reach(to, activation);
    if (!llvm::is_contained(visits_[from].successors, id))
      visits_[from].successors.push_back(id);
    return id;
  }

  void fallThrough(BlockIndex id) {
    const InstructionId next = visits_[id].block.end;
    if (next == program_.sectionOf(next - 1).end || ((next <= function_.first || next >= function_.end) &&
                                                     analysis_.functionStartingAt(next) != NoFunction))
      return;
    const BlockIndex reached = follow(id, next, visits_[id].activation);
    visits_[id].block.next = reached;
  }

  void loseTrack(BlockIndex id) {
    visits_[id].block.ending = Ending::Unknown;
    lostTrack_ = true;
  }

  void process(BlockIndex id) {
    visits_[id].isQueued = false;
    const Block block = visits_[id].block;
    state_.thaw(visits_[id].state, facts_.store);
    const InstructionId last = block.end - 1;
    for (InstructionId i = block.first; i < last; ++i)
      step(i);
    Control control = program_.instructions[last].info().control;
    if (branchesToEnd(last))
      control = control == Control::Branch ? Control::End : Control::Next;
    if (control == Control::Next || control == Control::End || control == Control::ConditionalBranch) {
      const std::optional<bool> taken =
          control == Control::ConditionalBranch ? transfer_.isTaken(last, state_) : false;
      step(last);
      if (taken != false)
        branch(id, last);
      if (taken != true && control != Control::End)
        fallThrough(id);
      return;
    }
    const Destinations destinations = navigator_.destinationsOf(last, state_);
    step(last);
    if (control == Control::DirectCall || control == Control::IndirectCall)
      call(id, last, destinations);
    else
      jump(id, last, destinations);
  }

  /// A shader that goes on into a separately compiled epilogue ends with a label that has no code of its own.
  bool branchesToEnd(InstructionId id) const {
    const Instruction& instruction = program_.instructions[id];
    const Control control = instruction.info().control;
    const Operand target = program_.operand(instruction, Role::Simm16);
    if ((control != Control::Branch && control != Control::ConditionalBranch) ||
        target.kind() != Operand::Kind::Symbolic)
      return false;
    const SymbolId label = program_.references[target.index()].symbol;
    return label != NoSymbol && program_.symbols[label].instruction == function_.end &&
           program_.symbols[label].isTemporary && !program_.symbols[label].isFunction;
  }

  void step(InstructionId id) {
    sawOpaque_ |= program_.instructions[id].opcode == Opcode::Opaque;
    transfer_.apply(id, state_);
  }

  void branch(BlockIndex id, InstructionId last) {
    const InstructionId target = code_.targetOf(last);
    if (target == NoInstruction)
      return loseTrack(id);
    const BlockIndex reached = follow(id, target, visits_[id].activation);
    visits_[id].block.taken = reached;
  }

  /// The activation that a jump lands in: the caller's if it returns from a subroutine.
  std::uint32_t activationAt(InstructionId target, std::uint32_t current) const {
    for (std::uint32_t a = current; a != 0; a = activations_[a].caller)
      if (activations_[a].call + 1 == target)
        return activations_[a].caller;
    return current;
  }

  void jump(BlockIndex id, InstructionId last, const Destinations& to) {
    for (const InstructionId target : to.local)
      follow(id, target, activationAt(target, visits_[id].activation));
    if (!to.functions.empty())
      visits_[id].block.ending = Ending::Jump;
    if (!to.isOpen)
      return;
    const Instruction& instruction = program_.instructions[last];
    const bool staysInCode = to.address.isCodeAddress() || to.address.is(Kind::SomeCode) ||
                             instruction.info().control == Control::Branch;
    const bool isLink = to.address.is(Kind::Entry) && to.address.offset == 0 &&
                        code_.isLinkRegister(static_cast<Reg>(to.address.id));
    const bool isReturnRegister = program_.registers(instruction, Role::Src0).first == ReturnAddress;
    // HSA has no chain calls, so a kernel's jump can only be to one of its own labels.
    if (staysInCode || visits_[id].activation != 0 ||
        (function_.isEntryPoint() && facts_.conventions.abi == Abi::Hsa))
      loseTrack(id);
    else if (function_.kind == FunctionKind::Function &&
             (isLink || (isReturnRegister && !to.address.is(Kind::Entry))))
      visits_[id].block.ending = Ending::Return;
    else
      visits_[id].block.ending = Ending::Jump;
  }

  std::optional<std::uint32_t> activate(InstructionId call, BlockIndex from) {
    const std::uint32_t caller = visits_[from].activation;
    const Activation outer = activations_[caller];
    if (outer.depth == DeepestSubroutine || activationAt(call + 1, caller) != caller)
      return std::nullopt;
    const auto [entry, isNew] = activationIds_.try_emplace({call, caller}, activations_.size());
    if (isNew)
      activations_.push_back({caller, call, caller == 0 ? call : outer.outermostCall, outer.depth + 1, from});
    return entry->second;
  }

  void call(BlockIndex id, InstructionId last, const Destinations& to) {
    const std::optional<std::uint32_t> activation = to.local.empty() ? std::nullopt : activate(last, id);
    if (activation)
      for (const InstructionId target : to.local)
        follow(id, target, *activation);
    // An unknown callee is a function only if it is called like one.
    const bool isConventional =
        program_.registers(program_.instructions[last], Role::Sdst).first == ReturnAddress;
    const bool mayBeSubroutine =
        to.address.isCodeAddress() || to.address.is(Kind::SomeCode) || !isConventional;
    if ((to.isOpen && mayBeSubroutine) || (!to.local.empty() && !activation)) {
      loseTrack(id);
      state_.forgetAll();
      fallThrough(id);
    } else if (to.isOpen || !to.functions.empty()) {
      if (visits_[id].block.ending != Ending::Unknown)
        visits_[id].block.ending = Ending::Call;
      forgetAcrossCall(to);
      state_.forget(program_.registers(program_.instructions[last], Role::Sdst));
      fallThrough(id);
    }
  }

  /// The scalars that a callee may leave changed, if it is small and calls nothing.
  std::optional<RegSet> writesOfLeaf(const Destinations& to) const {
    if (to.isOpen || to.functions.size() != 1 || to.functions[0].first == NoFunction)
      return std::nullopt;
    const Function& callee = analysis_.functions[to.functions[0].first];
    if (callee.end - callee.first > LargestLeaf)
      return std::nullopt;
    RegSet written;
    for (InstructionId id = callee.first; id < callee.end; ++id) {
      const Instruction& instruction = program_.instructions[id];
      const OpcodeInfo& info = instruction.info();
      const bool returns = info.control == Control::IndirectJump && id + 1 == callee.end &&
                           code_.isLinkRegister(program_.registers(instruction, Role::Src0).first);
      if (instruction.opcode == Opcode::Opaque || info.indexesRegisters ||
          (info.control != Control::Next && !returns))
        return std::nullopt;
      program_.forEachAccess(instruction, callee.waveSize, [&](const Access& access) {
        if (access.usage.written)
          written.add(access.registers);
      });
    }
    return written;
  }

  /// Which registers a callee keeps differs between conventions and releases. Addresses of code, the stack
  /// and the SRSRC are taken to survive, since no callee hands those back; plain numbers are not.
  void forgetAcrossCall(const Destinations& to) {
    const std::optional<RegSet> written = writesOfLeaf(to);
    state_.forgetVectorRegisters();
    for (unsigned index = 0; index < ScalarRegCount; ++index) {
      const auto reg = static_cast<Reg>(index);
      const Value value = state_.get(reg);
      const bool isKept = (reg >= StackPointer && reg <= BasePointer) ||
                          (reg >= Reg::FlatScratchLo && reg <= Reg::XnackMaskHi);
      const bool isAddress = value.isCodeAddress() || value.is(Kind::CodeHigh) || value.is(Kind::Srsrc) ||
                             (value.isStackAddress() && !value.is(Kind::Constant)) ||
                             value.isEntryOf(ReturnAddress) || value.isEntryOf(FramePointer);
      const bool isDescriptor = reg < sgpr(4) && state_.get(sgpr(0)).is(Kind::Srsrc);
      if (value.isKnown() && !isKept && !isAddress && !isDescriptor && (!written || written->has(reg)))
        state_.set(reg, {});
    }
  }

  /// A jump that we could not follow may land on any label.
  void seedLabels() {
    state_.forgetAll();
    for (InstructionId id = function_.first + 1; id < function_.end; ++id) {
      const Control before = program_.instructions[id - 1].info().control;
      if (!code_.isLabelled(id) && before != Control::Branch && before != Control::IndirectJump &&
          before != Control::End)
        continue;
      const BlockIndex seeded = reach(id, 0);
      visits_[seeded].block.hasUnknownPredecessor = true;
    }
  }

  std::vector<BlockIndex> reversePostOrder() const {
    std::vector<BlockIndex> order;
    std::vector<bool> seen(visits_.size());
    std::vector<std::pair<BlockIndex, unsigned>> path;
    for (BlockIndex root = 0; root < visits_.size(); ++root) {
      if (seen[root])
        continue;
      const std::size_t before = order.size();
      seen[root] = true;
      for (path.emplace_back(root, 0); !path.empty();) {
        auto& [id, next] = path.back();
        if (next == visits_[id].successors.size()) {
          order.push_back(id);
          path.pop_back();
        } else if (const BlockIndex successor = byDescendingAddress(id, next++); !seen[successor]) {
          seen[successor] = true;
          path.emplace_back(successor, 0);
        }
      }
      std::reverse(order.begin() + before, order.end());
    }
    return order;
  }

  /// Visiting the later successor first keeps the order close to the code's, with a loop's body before its
  /// exit.
  BlockIndex byDescendingAddress(BlockIndex id, unsigned n) const {
    const auto& all = visits_[id].successors;
    const bool swaps = all.size() == 2 && visits_[all[0]].block.first < visits_[all[1]].block.first;
    return all[swaps ? 1 - n : n];
  }

  FlowGraph ordered() {
    const std::vector<BlockIndex> order = reversePostOrder();
    std::vector<BlockIndex> rank(order.size());
    for (BlockIndex i = 0; i < order.size(); ++i)
      rank[order[i]] = i;
    FlowGraph graph{.isComplete = !lostTrack_ && !sawOpaque_};
    graph.blocks.reserve(order.size());
    facts_.states.reserve(order.size());
    for (const BlockIndex id : order) {
      Block& block = graph.blocks.emplace_back(visits_[id].block);
      for (BlockIndex* edge : {&block.taken, &block.next, &block.caller})
        *edge = *edge == NoBlock ? NoBlock : rank[*edge];
      if (block.ending == Ending::Successors && visits_[id].successors.empty())
        block.ending = Ending::End;
      for (const BlockIndex successor : visits_[id].successors)
        graph.successors.targets.push_back(rank[successor]);
      graph.successors.starts.push_back(graph.successors.targets.size());
      facts_.states.push_back(visits_[id].state);
    }
    graph.predecessors = reversed(graph.successors);
    return graph;
  }

  static Adjacency reversed(const Adjacency& forward) {
    Adjacency backward{std::vector<std::uint32_t>(forward.starts.size()),
                       std::vector<BlockIndex>(forward.targets.size())};
    for (const BlockIndex target : forward.targets)
      ++backward.starts[target];
    std::partial_sum(backward.starts.begin(), backward.starts.end(), backward.starts.begin());
    for (BlockIndex block = forward.starts.size() - 1; block-- > 0;)
      for (const BlockIndex target : forward[block])
        backward.targets[--backward.starts[target]] = block;
    return backward;
  }

  using Work = std::tuple<InstructionId, InstructionId, BlockIndex>;

  const Analysis& analysis_;
  const Program& program_;
  const CodeMap& code_;
  const Function& function_;
  ValueFacts& facts_;
  Transfer transfer_;
  Navigator navigator_;
  std::uint64_t budget_;
  std::uint64_t size_ = 0;
  State state_;
  std::vector<Visit> visits_;
  llvm::DenseMap<std::pair<InstructionId, std::uint32_t>, BlockIndex> ids_;
  std::vector<Activation> activations_{Activation{}};
  llvm::DenseMap<std::pair<InstructionId, std::uint32_t>, std::uint32_t> activationIds_;
  std::priority_queue<Work, std::vector<Work>, std::greater<>> queue_;
  bool lostTrack_ = false;
  bool sawOpaque_ = false;
};

} // namespace

void solveValues(const Function& function, const State& onEntry, ValueFacts& facts) {
  facts.graph = Solver(function, facts).solve(onEntry);
}

} // namespace wavelens
