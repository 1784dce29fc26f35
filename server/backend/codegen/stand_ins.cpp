#include "backend/codegen/stand_ins.h"

#include "text/strings.h"

namespace wavelens::codegen {
namespace {

/// Finds the instructions that a stretch of a program's text became.
class InstructionIndex {
public:
  explicit InstructionIndex(const Program& program) {
    for (InstructionId id = 0; id < program.instructions.size(); ++id)
      starts_.emplace_back(program.anchor(program.instructions[id].site).begin, id);
    std::ranges::sort(starts_);
  }

  /// In the order of the code. It ends where the text moves to another section.
  std::vector<InstructionId> in(Range text) const {
    std::vector<InstructionId> ids;
    for (auto next = std::ranges::lower_bound(starts_, std::pair(text.begin, InstructionId{0}));
         next != starts_.end() && next->first < text.end; ++next)
      ids.push_back(next->second);
    std::ranges::sort(ids);
    const auto gap =
        std::ranges::adjacent_find(ids, [](InstructionId a, InstructionId b) { return a + 1 != b; });
    ids.erase(gap == ids.end() ? gap : std::next(gap), ids.end());
    return ids;
  }

private:
  std::vector<std::pair<Offset, InstructionId>> starts_;
};

/// Steps of four keep an operand's alignment and its bank. Some encodings reach only the first 128 VGPRs.
std::optional<RegRange> freeRegistersLike(RegRange allocated, const RegSet& taken) {
  constexpr unsigned Step = 4, SgprsOfEveryGpu = 96, NamedVgprs = 256;
  const Reg file = isScalar(allocated.first) ? Reg::Sgpr0 : isAgpr(allocated.first) ? Reg::Agpr0 : Reg::Vgpr0;
  const unsigned size = file == Reg::Sgpr0 ? SgprsOfEveryGpu : NamedVgprs;
  for (unsigned number = numberOf(allocated.first) % Step; number + allocated.count <= size; number += Step)
    if (const RegRange range{file + number, allocated.count, allocated.half}; !taken.hasAny(range))
      return range;
  return std::nullopt;
}

/// False if there are too few registers.
bool chooseStandIns(const Program& program, AsmStatement& statement) {
  // Which of the registers in the code the text names itself is not known yet, so all are avoided.
  RegSet taken;
  for (InstructionId id = statement.first; id < statement.end; ++id)
    for (const Operand operand : program.operandsOf(program.instructions[id]))
      taken.add(operand.registers());
  RegSet chosen;
  for (const AsmOperand& operand : statement.operands) {
    taken.add(operand.allocated);
    chosen.add(operand.isFixed ? operand.allocated : RegRange{});
  }
  for (AsmOperand& operand : statement.operands) {
    if (operand.isFixed) {
      operand.standIn = operand.allocated;
    } else if (operand.isTied && operand.kind == AsmOperand::Kind::Input) {
      operand.standIn =
          std::ranges::find(statement.operands, operand.allocated, &AsmOperand::allocated)->standIn;
    } else {
      // In a statement that takes most of a register file, an operand may keep its own.
      operand.standIn = freeRegistersLike(operand.allocated, taken).value_or(operand.allocated);
      if (chosen.hasAny(operand.standIn))
        return false;
      taken.add(operand.standIn);
      chosen.add(operand.standIn);
    }
  }
  return true;
}

std::string textWithStandIns(const std::vector<AsmPiece>& pieces, const AsmStatement& statement) {
  std::string text;
  for (const AsmPiece& piece : pieces) {
    text += piece.text;
    if (const auto operand = std::ranges::find(statement.operands, piece.operand, &AsmOperand::number);
        operand != statement.operands.end())
      text += nameOf(operand->standIn);
  }
  return text;
}

/// The two texts lie at different addresses, so alignment pads them differently.
bool isPadding(const Program& program, InstructionId id) {
  return program.instructions[id].info().is(Operation::Nop) && program.isData(program.instructions[id]);
}

std::vector<InstructionId> twinsOf(const Program& program, const AsmStatement& statement,
                                   const Program& other, std::vector<InstructionId> candidates) {
  std::erase_if(candidates, [&](InstructionId id) { return isPadding(other, id); });
  std::vector<InstructionId> twins;
  auto next = candidates.begin();
  for (InstructionId id = statement.first; id < statement.end; ++id) {
    if (isPadding(program, id))
      twins.push_back(NoInstruction);
    else if (next == candidates.end() || other.instructions[*next].opcode == Opcode::Opaque ||
             program.instructions[id].opcode == Opcode::Opaque)
      return {};
    else
      twins.push_back(*next++);
  }
  return next == candidates.end() ? twins : std::vector<InstructionId>{};
}

} // namespace

InlineAssembly inlineAssemblyOf(Job job, const Program& program, const Generated& generated) {
  if (std::ranges::all_of(generated.functions,
                          [](const GeneratedFunction& f) { return f.statements.empty(); }))
    return {};
  const InstructionIndex index(program);
  InlineAssembly result;
  // A statement may use the macros and symbols of the module's assembly and of earlier statements.
  std::string text = generated.moduleAssembly + "\n.text\n";
  /// By a statement's first instruction.
  std::map<InstructionId, Range> texts;
  for (const GeneratedFunction& function : generated.functions) {
    AsmStatements statements;
    for (auto [statement, pieces] : function.statements) {
      const std::vector<InstructionId> ids = index.in(statement.printed);
      statement.first = ids.empty() ? 0 : ids.front();
      statement.end = statement.first + ids.size();
      const auto begin = static_cast<Offset>(text.size());
      if (chooseStandIns(program, statement))
        text += concat(textWithStandIns(pieces, statement), '\n');
      if (ids.empty()) {
        for (const AsmOperand& operand : statement.operands)
          statements.claimed.add(operand.kind == AsmOperand::Kind::Clobber ? operand.allocated : RegRange{});
        continue;
      }
      texts[statement.first] = {begin, static_cast<Offset>(text.size())};
      statements.withCode.push_back(std::move(statement));
    }
    std::ranges::sort(statements.withCode, {}, &AsmStatement::first);
    if (!statements.withCode.empty())
      result.byFunction[function.facts.name] = std::move(statements);
  }
  if (texts.empty())
    return {};

  job.file = std::make_shared<const SourceFile>(job.file->path(), std::move(text));
  const auto other = std::make_shared<const Program>(assemble(job));
  const InstructionIndex otherIndex(*other);
  for (auto& [name, statements] : result.byFunction) {
    statements.withStandIns = other;
    for (AsmStatement& statement : statements.withCode)
      statement.twins = twinsOf(program, statement, *other, otherIndex.in(texts[statement.first]));
  }
  return result;
}

} // namespace wavelens::codegen
