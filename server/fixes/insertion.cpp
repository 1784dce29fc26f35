#include "fixes/insertion.h"

#include "program/preprocessing.h"
#include "text/strings.h"

namespace wavelens {
namespace {

constexpr InstructionId LongestClause = 64;

/// Whether new code between an instruction and its target would make it miss.
bool hasNumericTarget(const Program& program, const Instruction& instruction) {
  const Control control = instruction.info().control;
  const bool isRelative =
      control == Control::Branch || control == Control::ConditionalBranch || control == Control::DirectCall;
  return isRelative && instruction.operandCount > 0 &&
         program.immediate(program.operandsOf(instruction).back());
}

} // namespace

Insertions::Insertions(const timing::FunctionBody& body) : body_(body) {
  const Function& function = body.function;
  std::vector<int> changes(function.end - function.first + 1);
  for (InstructionId id = function.first; id < function.end && !isMir(); ++id) {
    if (!hasNumericTarget(body.program, body[id]))
      continue;
    const std::int64_t address =
        body[id].address + 4 + 4 * std::int64_t{static_cast<std::int16_t>(body.lastImmediate(body[id]))};
    const InstructionId target = body.program.instructionAt(body.program.sectionOf(id), address);
    const InstructionId inside = std::clamp(target, function.first, function.end);
    // Code put before the target of a forward branch is reached by it, and before that of a backward one is
    // not.
    ++changes[(inside > id ? id + 1 : inside) - function.first];
    --changes[(inside > id ? inside : id + 1) - function.first];
  }
  int open = 0;
  for (const int change : changes)
    isJumpedOver_.push_back((open += change) > 0);
}

bool Insertions::wouldBreakSequence(InstructionId id) const {
  const auto isSymbolic = [](Operand o) { return o.kind() == Operand::Kind::Symbolic; };
  // Offsets from s_getpc_b64 are counted by hand up to the additions that use them.
  constexpr InstructionId LongestAddressSequence = 4;
  bool addsOffset = false;
  for (InstructionId next = id; next < std::min(id + 2, body_.function.end); ++next)
    addsOffset |= body_[next].info().is(Trait::Salu) &&
                  (body_[next].info().is(Operation::Add) || body_[next].info().is(Operation::AddWithCarry)) &&
                  std::ranges::any_of(body_.program.operandsOf(body_[next]), isSymbolic);
  const InstructionId farthest = body_.gpu.hasClauses ? LongestClause : LongestAddressSequence;
  for (InstructionId back = 1; back <= std::min(farthest, id - body_.function.first); ++back) {
    const Instruction& earlier = body_[id - back];
    if (earlier.info().is(Operation::Clause) && back <= body_.lastImmediate(earlier) % LongestClause + 1)
      return true;
    if (addsOffset && back <= LongestAddressSequence && earlier.info().is(Operation::GetPc))
      return true;
  }
  return false;
}

std::optional<Location> Insertions::placeBefore(InstructionId id) const {
  const Program& program = body_.program;
  // A #define holds one statement, so there is no room in it for another.
  const Site site = outsideDefines(program, body_[id].site);
  if (program.isListing || site.range.size() == 0 || id < body_.function.first || id >= body_.function.end ||
      isJumpedOver_[id - body_.function.first] || wouldBreakSequence(id))
    return std::nullopt;
  const Instruction* previous = id > body_.function.first ? &body_[id - 1] : nullptr;
  const bool followsBranch = previous && previous->info().control == Control::ConditionalBranch;
  if ((previous && outsideDefines(program, previous->site) == site &&
       program.contexts[site.context].kind != Context::Kind::Repetition) ||
      (isMir() && followsBranch && body_[id].info().control != Control::Next))
    return std::nullopt;
  const Context& context = program.contexts[site.context];
  const Location own = program.spelling(site);
  if (context.kind != Context::Kind::Macro || (previous && previous->site.context >= site.context))
    return own;
  // A label on the way from the macro's start would let branches pass the call by.
  const SourceFile& body = *program.files[own.file];
  const std::size_t start = body.text().rfind(".macro", site.range.begin);
  const bool mayHaveLabel =
      start == std::string::npos || contains(body.slice({static_cast<Offset>(start), site.range.begin}), ":");
  return mayHaveLabel ? own : program.spelling(context.entry);
}

Edit Insertions::remove(Location statement) const {
  const SourceFile& file = *body_.program.files[statement.file];
  const std::uint32_t line = file.lineOf(statement.range.begin);
  const Range whole = file.lineRange(line);
  if (trimmed(file.slice(whole)) == trimmed(file.slice(statement.range)) && line + 1 < file.lineCount())
    statement.range = {whole.begin, file.lineRange(line + 1).begin};
  return {statement, ""};
}

Edit Insertions::insert(Location statement, const std::vector<std::string>& instructions) const {
  const SourceFile& file = *body_.program.files[statement.file];
  const Offset at = statement.range.begin;
  // A label on the line keeps its place before the new code.
  std::string indentation(file.slice({file.lineRange(file.lineOf(at)).begin, at}));
  std::ranges::replace_if(indentation, [](char c) { return c != '\t'; }, ' ');
  std::string text;
  for (const std::string& instruction : instructions)
    text += concat(instruction, file.lineEnding(), indentation);
  return {{statement.file, {at, at}}, std::move(text)};
}

} // namespace wavelens
