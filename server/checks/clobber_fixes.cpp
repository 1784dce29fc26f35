// Fixes that move a value out of a write's way. They rewrite code, so the engine tries each before offering
// it.
#include "checks/budget.h"
#include "checks/clobber.h"

#include "backend/assembly/statements.h"
#include "target/resources.h"
#include "text/strings.h"

#include <algorithm>

namespace wavelens {
namespace {

struct Spelt {
  RegRange registers;
  Range range;
};

/// The SGPRs that a statement names in plain numbers: `s5` and `s[4:7]`.
std::vector<Spelt> spelledSgprs(std::string_view text, Offset base) {
  std::vector<Spelt> found;
  for (std::size_t at = 0; at < text.size();) {
    std::string_view token = identifierAt(text.substr(at));
    if (token == "s" && text.substr(at).starts_with("s["))
      token = text.substr(at, text.find(']', at) - at + 1);
    const std::string_view numbers = token.starts_with("s[")
                                         ? token.substr(2, token.size() - 3)
                                         : token.substr(std::min<std::size_t>(token.size(), 1));
    const std::optional<std::int64_t> first = parseInteger(trimmed(numbers.substr(0, numbers.find(':'))));
    const std::optional<std::int64_t> last = parseInteger(trimmed(numbers.substr(numbers.find(':') + 1)));
    if (token.starts_with('s') && first >= 0 && last >= first && last < SgprCount)
      found.push_back({{sgpr(*first), static_cast<std::uint8_t>(*last - *first + 1)},
                       {static_cast<Offset>(base + at), static_cast<Offset>(base + at + token.size())}});
    at += std::max<std::size_t>(token.size(), 1);
  }
  return found;
}

class Rewrite {
public:
  Rewrite(const Checker& checker, const Function& function)
      : checker_(checker), program_(checker.program), function_(function), edits_(program_) {
    edits_.distrust();
  }

  /// The lowest aligned registers that nothing in the function or its callees can be using.
  std::optional<RegRange> freeSgprs(std::uint8_t count) {
    RegSet used;
    for (InstructionId id = function_.first; id < function_.end; ++id)
      program_.forEachAccess(program_.instructions[id], function_.waveSize, [&](const Access& access) {
        for (unsigned i = 0; i < access.registers.count; ++i)
          used[indexOf(access.registers[i])] = true;
      });
    const bool hasOthers = !function_.calls.empty() || !function_.isEntryPoint();
    if (!function_.graph.isComplete || function_.counts.needed.isLowerBound || !function_.isEntryPoint())
      return std::nullopt;
    for (unsigned first =
             hasOthers ? (function_.counts.needed[RegisterFile::Sgprs].count + count - 1) / count * count : 0;
         first + count <= addressableSgprs(*checker_.analysis.gpu); first += count) {
      const RegRange range{sgpr(first), count};
      bool isFree = !range.contains(function_.placement.gitPointer.value_or(Reg::Other));
      for (unsigned i = 0; i < count; ++i)
        isFree &= !used[first + i];
      if (isFree) {
        raiseSgprCount(checker_, function_, first + count, edits_);
        return range;
      }
    }
    return std::nullopt;
  }

  void insertBefore(InstructionId id, const std::vector<std::string>& statements) {
    const Site site = checker_.siteOf(id);
    const SourceFile& file = *program_.files[CheckedFile];
    const std::string_view lead =
        file.slice({file.lineRange(file.lineOf(site.range.begin)).begin, site.range.begin});
    const std::string separator = concat(file.lineEnding(), trimmed(lead).empty() ? lead : "  ");
    if (site.context != TopLevel)
      edits_.giveUp();
    edits_.append(
        {{CheckedFile, {site.range.begin, site.range.begin}}, join(statements, separator) + separator});
  }

  /// The operands of an instruction that overlap `registers`, in the order of its text. None, and no fix, if
  /// symbols or a macro name any of them.
  std::vector<Spelt> operandsIn(InstructionId id, RegRange registers) {
    const Instruction& instruction = program_.instructions[id];
    std::size_t expected = 0;
    program_.forEachAccess(instruction, function_.waveSize, [&](const Access& a) {
      expected += a.operand >= 0 && !a.usage.tied && a.registers.overlaps(registers);
    });
    if (expected == 0)
      return {};
    std::vector<Spelt> spelt = spelledSgprs(program_.textAt(instruction.site), instruction.site.range.begin);
    std::erase_if(spelt, [&](const Spelt& s) { return !s.registers.overlaps(registers); });
    if (spelt.size() == expected && instruction.site.context == TopLevel)
      return spelt;
    edits_.giveUp();
    return {};
  }

  void move(const Spelt& operand, RegRange from, RegRange to) {
    if (!from.contains(operand.registers.first) || !from.contains(operand.registers.last()))
      return edits_.giveUp();
    const Reg first = to[indexOf(operand.registers.first) - indexOf(from.first)];
    edits_.append({{CheckedFile, operand.range}, nameOf(RegRange{first, operand.registers.count})});
  }

  SettingEdits& edits() { return edits_; }

private:
  const Checker& checker_;
  const Program& program_;
  const Function& function_;
  SettingEdits edits_;
};

/// Code that runs once, on every path, before all else.
bool isInPrologue(const Function& function, InstructionId id) {
  const Node& entry = function.graph.nodes[0];
  return id >= entry.first && id < entry.end && function.graph.predecessors[0].empty();
}

void offerCopy(const Checker& checker, const Function& function, const Clobber& clobber,
               std::string_view input, Diagnostic& diagnostic) {
  Rewrite rewrite(checker, function);
  const std::optional<RegRange> free = rewrite.freeSgprs(1);
  const bool isOnEntry = function.entry.holding(clobber.reg) && isInPrologue(function, function.first);
  if (!free || !(isInPrologue(function, clobber.write) || isOnEntry))
    return;
  rewrite.insertBefore(isInPrologue(function, clobber.write) ? clobber.write : function.first,
                       {concat("s_mov_b32 ", nameOf(*free), ", ", nameOf(clobber.reg))});
  for (const InstructionId reader : clobber.readers) {
    const std::vector<Spelt> operands = rewrite.operandsIn(reader, {clobber.reg, 1});
    if (operands.empty())
      return;
    rewrite.move(operands.back(), {clobber.reg, 1}, *free);
  }
  rewrite.edits().offer(diagnostic, concat("Copy the ", input, " to ", nameOf(*free), " first"));
}

/// Renames the four from the write on. That is sound if the prologue writes each before anything reads it,
/// other than to get an input.
void offerMove(const Checker& checker, const Function& function, const Clobber& clobber,
               Diagnostic& diagnostic) {
  const RegRange from{function.placement.srsrc.value_or(Reg::Other), 4};
  Rewrite rewrite(checker, function);
  const std::optional<RegRange> to = rewrite.freeSgprs(4);
  const bool isForCallees = from.first == sgpr(0) && !function.calls.empty();
  if (!to || !from.contains(clobber.reg) || !isInPrologue(function, clobber.write) || isForCallees)
    return;
  RegSet written;
  for (InstructionId id = clobber.write; id < function.end; ++id) {
    std::vector<Spelt> operands = rewrite.operandsIn(id, from);
    if (!operands.empty() && std::ranges::count(clobber.readers, id) > 0)
      operands.pop_back();
    for (const Spelt& operand : operands)
      rewrite.move(operand, from, *to);
    const RegSet before = written;
    bool readsEarlier = false;
    checker.program.forEachAccess(
        checker.program.instructions[id], function.waveSize, [&](const Access& access) {
          for (unsigned i = 0; i < access.registers.count; ++i) {
            readsEarlier |= access.usage.read && from.contains(access.registers[i]) &&
                            !before[indexOf(access.registers[i])];
            written[indexOf(access.registers[i])] =
                written[indexOf(access.registers[i])] || (access.usage.written && isInPrologue(function, id));
          }
        });
    if (readsEarlier)
      return;
  }
  rewrite.edits().offer(diagnostic, concat("Move the SRSRC to ", nameOf(*to)));
}

std::string mirName(RegRange four) {
  const unsigned n = numberOf(four.first);
  return concat("$sgpr", n, "_sgpr", n + 1, "_sgpr", n + 2, "_sgpr", n + 3);
}

void offerMoveInMir(const Checker& checker, const Function& function, Diagnostic& diagnostic) {
  Rewrite rewrite(checker, function);
  const std::optional<RegRange> to = rewrite.freeSgprs(4);
  if (!to || !function.compiled->statedSrsrc || !function.placement.srsrc)
    return;
  const std::string& text = checker.program.files[CheckedFile]->text();
  const std::string old = mirName({*function.placement.srsrc, 4});
  const std::size_t end =
      std::min(text.find("\n---", function.site.range.begin), text.find("\n...", function.site.range.begin));
  for (std::size_t at = text.find(old, function.site.range.begin); at < end; at = text.find(old, at + 1))
    rewrite.edits().append(
        {{CheckedFile, {static_cast<Offset>(at), static_cast<Offset>(at + old.size())}}, mirName(*to)});
  rewrite.edits().offer(diagnostic, concat("Move the SRSRC to ", nameOf(*to)));
}

} // namespace

void offerInputFixes(const Checker& checker, const Function& function, const Clobber& clobber,
                     std::string_view input, Diagnostic& diagnostic) {
  if (function.compiled)
    return offerMoveInMir(checker, function, diagnostic);
  offerCopy(checker, function, clobber, input, diagnostic);
  offerMove(checker, function, clobber, diagnostic);
}

// The finished SRSRC is copied just before its first use or loss in the prologue, and the accesses use the
// copy.
void offerSrsrcFix(const Checker& checker, const Function& function, const Clobber& clobber,
                   Diagnostic& diagnostic) {
  const ValueFacts& facts = *function.values;
  const RegRange from{function.placement.srsrc.value_or(Reg::Other), 4};
  if (function.compiled || !from.contains(clobber.reg) || facts.accesses.empty())
    return;
  const InstructionId at =
      std::min({clobber.write, facts.accesses.front().instruction, function.graph.nodes[0].end - 1});
  Rewrite rewrite(checker, function);
  const std::optional<RegRange> to = rewrite.freeSgprs(4);
  const auto isWhole = [](Value word) {
    return word.is(Value::Kind::Srsrc) || word.is(Value::Kind::Constant);
  };
  if (!to || !isInPrologue(function, at) ||
      !std::ranges::all_of(valuesAt(checker.program, function, at, from, false), isWhole))
    return;
  rewrite.insertBefore(
      at, {concat("s_mov_b64 ", nameOf(RegRange{(*to)[0], 2}), ", ", nameOf(RegRange{from[0], 2})),
           concat("s_mov_b64 ", nameOf(RegRange{(*to)[2], 2}), ", ", nameOf(RegRange{from[2], 2}))});
  for (const ScratchAccess& access : facts.accesses) {
    if (access.use.descriptor != from)
      continue;
    for (const Spelt& operand : rewrite.operandsIn(access.instruction, from))
      if (operand.registers == from)
        rewrite.move(operand, from, *to);
  }
  rewrite.edits().offer(diagnostic, concat("Move the SRSRC to ", nameOf(*to)));
}

} // namespace wavelens
