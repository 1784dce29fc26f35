#include "analysis/asm_effects.h"

#include "analysis/values.h"
#include "flow/solver.h"
#include "isa/errata.h"

#include <llvm/ADT/SmallVector.h>

namespace wavelens {
namespace {

/// What a register holds, as far as that tells whether it is put back.
struct Content {
  /// Where paths meet, the later kind wins.
  enum class Kind : std::uint8_t {
    /// What `of` held on entry.
    Copy,
    /// It was changed and changed back, in a way that may be exact.
    Undone,
    /// What `of` held on entry, after additions, subtractions or an exclusive or.
    Raised,
    Lowered,
    Flipped,
    AllOnes,
    Other,
  };

  Kind kind = Kind::Other;
  Reg of = Reg::Other;
  InstructionId firstWrite = NoInstruction;

  bool isCopyOf(Reg reg) const { return kind == Kind::Copy && of == reg; }
  bool isIntact(Reg reg) const { return kind <= Kind::Undone && of == reg; }
  bool operator==(const Content&) const = default;
};
using Kind = Content::Kind;

Content joined(Content a, Content b) {
  const bool agree = a.of == b.of;
  return {agree ? std::max(a.kind, b.kind) : Kind::Other, agree ? a.of : Reg::Other,
          std::min(a.firstWrite, b.firstWrite)};
}

/// Empty outside the statements.
struct State {
  bool isReached = false;
  /// Those that some path has written.
  std::map<Reg, Content> written;

  Content operator[](Reg reg) const {
    const auto found = written.find(reg);
    return found == written.end() ? Content{Kind::Copy, reg} : found->second;
  }
  bool join(const State& other) {
    State both{true, other.written};
    if (isReached) {
      for (auto& [reg, content] : both.written)
        content = joined(content, (*this)[reg]);
      for (const auto& [reg, content] : written)
        both.written.try_emplace(reg, joined(content, other[reg]));
    }
    const bool grew = !isReached || both.written != written;
    *this = std::move(both);
    return grew;
  }
};

/// One instruction of a statement, with stand-ins.
class Step {
public:
  Step(const Program& program, InstructionId twin, unsigned waveSize)
      : program_(program), instruction_(program.instructions[twin]), info(instruction_.info()) {
    program.forEachAccess(instruction_, waveSize, [&](const Access& access) {
      // A load names its destination again only because it may leave part of it alone.
      if (access.usage.read && !(access.usage.tied && info.mayLoad && !info.mayStore))
        reads.push_back(access.registers);
      if (access.usage.written)
        writes.push_back(access.registers);
    });
  }

  /// It gives the same result whatever its two sources hold, as `v_xor_b32 v0, v0, v0` does.
  bool cancelsSources() const {
    return (info.is(Operation::Xor) || info.is(Operation::Subtract) ||
            info.is(Operation::SubtractWithBorrow)) &&
           !info.shufflesSources() && source(0) == source(1);
  }
  /// It keeps a value in memory or in a lane.
  bool stashes() const { return info.memory.readsData || info.is(Operation::WriteLane); }
  bool copies() const {
    const bool moves =
        info.is(Operation::Move) || info.is(Operation::ReadFirstLane) || info.is(Operation::Swap);
    return (moves && !info.shufflesSources() && info.semantics.bits >= 32) || copiesScc();
  }
  RegRange stashed() const {
    const Role role = info.is(Operation::WriteLane) ? Role::Src0
                      : info.has(Role::Data0)       ? Role::Data0
                                                    : Role::Vdata;
    return stashes() ? program_.registers(instruction_, role) : RegRange{};
  }

  /// What one word of one of `writes` holds afterwards.
  Content resultOf(const State& state, RegRange destination, unsigned word) const {
    const Reg reg = destination[word];
    if (reg == Reg::Scc) {
      const auto holdsScc = [&](RegRange r) {
        return r.first != Reg::Scc && state[r.first].isCopyOf(Reg::Scc);
      };
      return std::ranges::any_of(reads, holdsScc) ? Content{Kind::Copy, Reg::Scc} : Content{};
    }
    if (info.is(Operation::SaveExec))
      return destination.overlaps(Exec) ? Content{} : state[Reg::ExecLo + word];
    if (info.is(Operation::Swap))
      return state[(destination == writes.front() ? writes.back() : writes.front()).first];
    if (destination != writes.front() || info.shufflesSources())
      return {};
    if (copiesScc())
      return state[Reg::Scc];
    if (copies())
      return contentOf(state, source(0), word);
    // Lanes that were turned off are turned on again.
    if (info.is(Operation::Or) && destination.overlaps(Exec) && !state[reg].isCopyOf(reg) && !constant(0) &&
        !constant(1))
      return {Kind::Undone, reg};
    return adjusted(state, reg, word);
  }

private:
  Operand source(unsigned index) const {
    const Role role = index == 0 ? Role::Src0 : Role::Src1;
    return program_.operand(instruction_, info.has(role) ? role : Role::Simm16);
  }
  std::optional<std::int64_t> constant(unsigned index) const {
    const std::optional<std::int64_t> value = program_.immediate(source(index));
    if (!value)
      return std::nullopt;
    return info.is(Trait::Sopk) ? static_cast<std::int16_t>(*value) : static_cast<std::int32_t>(*value);
  }
  bool copiesScc() const {
    return info.is(Operation::Select) && info.is(Trait::Salu) && constant(0) && constant(1);
  }

  Content contentOf(const State& state, Operand operand, unsigned word) const {
    if (const RegRange registers = operand.registers(); word < registers.count)
      return state[registers[word]];
    return {program_.immediate(operand) == -1 ? Kind::AllOnes : Kind::Other};
  }

  /// For arithmetic in place, which later arithmetic may undo.
  Content adjusted(const State& state, Reg reg, unsigned word) const {
    const bool adds = info.is(Operation::Add) || info.is(Operation::AddWithCarry);
    const bool subtracts = info.is(Operation::Subtract) || info.is(Operation::SubtractWithBorrow);
    const bool flips = info.is(Operation::Xor) || info.is(Operation::Not);
    const Content old = state[reg];
    const auto isSelf = [&](unsigned index) {
      const RegRange registers = source(index).registers();
      return word < registers.count && registers[word] == reg;
    };
    if (!(adds || subtracts || flips) || old.of != reg || isSelf(0) == isSelf(1))
      return {};
    const bool isNegative = constant(isSelf(0) ? 1 : 0).value_or(0) < 0;
    const Kind way = flips ? Kind::Flipped : adds != isNegative ? Kind::Raised : Kind::Lowered;
    if (old.kind == Kind::Copy)
      return {way, reg};
    if (old.kind == Kind::Undone)
      return old;
    if (flips != (old.kind == Kind::Flipped) || old.kind > Kind::Flipped)
      return {};
    return {flips || way != old.kind ? Kind::Undone : way, reg};
  }

  const Program& program_;
  const Instruction& instruction_;

public:
  const OpcodeInfo& info;
  llvm::SmallVector<RegRange> reads;
  llvm::SmallVector<RegRange> writes;
};

class Finder {
public:
  explicit Finder(const Function& function)
      : function_(function), statements_(*asmStatementsOf(function)), graph_(graphOf(function)),
        effects_(statements_.withCode.size()), stashed_(effects_.size()) {}

  std::vector<AsmEffects> run() {
    for (const AsmStatement& statement : statements_.withCode)
      for (InstructionId id = statement.first; id < statement.end; ++id)
        if (const std::optional<Step> step = stepAt(statement, id)) {
          stashed_[indexOf(statement)].add(step->stashed());
          for (const RegRange registers : step->writes)
            effects_[indexOf(statement)].written.add(registers);
        }
    flow::solve<State>(
        graph_, [&](BlockIndex block, State& state) { visit(block, state); },
        [&](BlockIndex from, BlockIndex to, const State& state, State& into) {
          const bool stays = staysInside(graph_.blocks[from].end - 1, graph_.blocks[to].first, state);
          return into.join(stays ? state : State{});
        });
    for (auto& [id, found] : byInstruction_) {
      AsmEffects& effects = effects_[indexOf(*statements_.holding(id))];
      std::ranges::copy(found.reads, std::back_inserter(effects.reads));
      std::ranges::copy(found.earlyWrites, std::back_inserter(effects.earlyWrites));
    }
    for (const auto& [edge, state] : exits_)
      addChanges(state, effects_[indexOf(*statements_.holding(edge.first))]);
    return std::move(effects_);
  }

private:
  std::size_t indexOf(const AsmStatement& statement) const {
    return &statement - statements_.withCode.data();
  }

  std::optional<Step> stepAt(const AsmStatement& statement, InstructionId id) const {
    if (statement.twins.empty() || statement.twins[id - statement.first] == NoInstruction)
      return std::nullopt;
    return Step(*statements_.withStandIns, statement.twins[id - statement.first], function_.waveSize);
  }

  /// Keeps the state with which a statement is left.
  bool staysInside(InstructionId from, InstructionId to, const State& state) {
    const AsmStatement* statement = statements_.holding(from);
    if (statement && !statement->holds(to))
      exits_[{from, to}] = state;
    return statement && statement->holds(to);
  }

  void visit(BlockIndex index, State& state) {
    if (index == 0)
      state.join({});
    const Block& block = graph_.blocks[index];
    for (InstructionId id = block.first; id < block.end; ++id) {
      const AsmStatement* statement = statements_.holding(id);
      if (!statement)
        continue;
      if (const std::optional<Step> step = stepAt(*statement, id))
        advance(*statement, id, *step, state);
      if (id + 1 < block.end && !staysInside(id, id + 1, state))
        state.written.clear();
    }
  }

  void advance(const AsmStatement& statement, InstructionId id, const Step& step, State& state) {
    AsmEffects& found = byInstruction_[id] = {};
    for (const RegRange registers : step.reads) {
      if (step.cancelsSources() && registers.first != Reg::Scc && !registers.overlaps(Vcc))
        continue;
      const auto next = state.written.lower_bound(registers.first);
      const bool saves = (step.copies() || registers == step.stashed()) &&
                         effects_[indexOf(statement)].written.hasAll(registers);
      if ((next == state.written.end() || !registers.contains(next->first)) && !saves)
        found.reads.push_back({id, registers});
      for (const AsmOperand& input : statement.operands)
        if (input.kind == AsmOperand::Kind::Input && input.standIn.overlaps(registers))
          addEarlyWrites(statement, id, step, state, input, found);
    }
    llvm::SmallVector<std::pair<Reg, Content>> results;
    for (const RegRange registers : step.writes)
      for (unsigned word = 0; word < registers.count; ++word) {
        const Reg reg = registers[word];
        const bool fetchesBack = (step.info.mayLoad || step.info.is(Operation::ReadLane)) &&
                                 stashed_[indexOf(statement)].has(reg) && !state[reg].isCopyOf(reg);
        Content content = fetchesBack ? Content{Kind::Undone, reg} : step.resultOf(state, registers, word);
        content.firstWrite = state[reg].isCopyOf(reg) ? id : state[reg].firstWrite;
        results.emplace_back(reg, content);
      }
    for (const auto& [reg, content] : results)
      state.written[reg] = content;
  }

  void addEarlyWrites(const AsmStatement& statement, InstructionId id, const Step& step, const State& state,
                      const AsmOperand& input, AsmEffects& found) const {
    for (const AsmOperand& output : statement.operands) {
      if (output.kind != AsmOperand::Kind::Output)
        continue;
      InstructionId written = NoInstruction;
      for (unsigned word = 0; word < output.standIn.count; ++word) {
        // If the two share a register, a copy of the one to the other changes nothing.
        const Content content = state[output.standIn[word]];
        if (!content.isCopyOf(output.standIn[word]) &&
            !(output.standIn.count == input.standIn.count && content.isCopyOf(input.standIn[word])))
          written = std::min(written, content.firstWrite);
      }
      if (written == NoInstruction && !step.writes.empty() && step.writes.front().overlaps(output.standIn) &&
          mustStayApart(statement, id, input))
        written = id;
      if (written != NoInstruction)
        found.earlyWrites.push_back({&output, written, &input, id});
    }
  }

  /// An accumulator may be the very registers of the result.
  bool mustStayApart(const AsmStatement& statement, InstructionId id, const AsmOperand& input) const {
    const Program& program = *statements_.withStandIns;
    const Instruction& twin = program.instructions[statement.twins[id - statement.first]];
    const Matrix& matrix = twin.info().matrix;
    const bool accumulates = matrix.unit != Matrix::Unit::None && !matrix.isSparse;
    return writesResultEarly(twin.info(), *function_.gpu) &&
           !(accumulates && program.registers(twin, Role::Src2) == input.standIn &&
             program.registers(twin, Role::Src0) != input.standIn &&
             program.registers(twin, Role::Src1) != input.standIn);
  }

  void addChanges(const State& state, AsmEffects& effects) const {
    for (const auto& [reg, content] : state.written) {
      if (content.isIntact(reg))
        continue;
      AsmEffects::Change change{content.firstWrite};
      change.isRefilled = content.kind == Kind::AllOnes && !setsAllOnes(content.firstWrite);
      if (content.kind == Kind::Copy)
        change.copyOf = content.of;
      effects.changes.try_emplace(reg, change);
    }
  }

  bool setsAllOnes(InstructionId id) const {
    const Instruction& instruction = function_.program().instructions[id];
    return instruction.info().is(Operation::Move) &&
           function_.program().immediate(instruction, Role::Src0) == -1;
  }

  const Function& function_;
  const AsmStatements& statements_;
  const FlowGraph& graph_;
  /// For each statement.
  std::vector<AsmEffects> effects_;
  std::vector<RegSet> stashed_;
  /// The solver's last visit of an instruction or an edge replaces the earlier ones.
  std::map<InstructionId, AsmEffects> byInstruction_;
  std::map<std::pair<InstructionId, InstructionId>, State> exits_;
};

} // namespace

const AsmStatements* asmStatementsOf(const Function& function) {
  const Compilation* compilation = function.program().compilation.get();
  if (!compilation || !compilation->inlineAssembly)
    return nullptr;
  const auto found = compilation->inlineAssembly->byFunction.find(function.name);
  return found == compilation->inlineAssembly->byFunction.end() ? nullptr : &found->second;
}

const AsmStatement* asmStatementAt(const Function& function, InstructionId id) {
  const Function* owner = function.analysis->functionOf(id);
  const AsmStatements* statements = owner ? asmStatementsOf(*owner) : nullptr;
  return statements ? statements->holding(id) : nullptr;
}

bool isUndeclaredWrite(const Function& function, InstructionId id, Reg reg) {
  const AsmStatement* statement = asmStatementAt(function, id);
  return statement && !statement->twins.empty() &&
         std::ranges::none_of(statement->operands, [&](const AsmOperand& operand) {
           return operand.kind != AsmOperand::Kind::Input && operand.allocated.contains(reg);
         });
}

const std::vector<AsmEffects>& asmEffectsOf(const Function& function) {
  return function.results.get("inline assembly", [&] { return Finder(function).run(); });
}

} // namespace wavelens
