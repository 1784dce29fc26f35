#include "fixes/clobber_fixes.h"

#include "analysis/call_graph.h"
#include "analysis/placement.h"
#include "analysis/register_counts.h"
#include "fixes/setting_edits.h"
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
    std::size_t end = std::min(text.find_first_of(" \t,[]()+-*|:", at), text.size());
    if (text.substr(at).starts_with("s["))
      end = std::min(text.find(']', at), text.size() - 1) + 1;
    if (const RegRange named = registersSpelt(text.substr(at, end - at)).value_or(RegRange{});
        !named.empty() && isSgpr(named.first))
      found.push_back({named, {static_cast<Offset>(base + at), static_cast<Offset>(base + end)}});
    at = std::max(end, at + 1);
  }
  return found;
}

class Rewrite {
public:
  explicit Rewrite(const Function& function)
      : program_(function.program()), function_(function), edits_(program_) {
    edits_.distrust();
  }

  /// The lowest aligned registers that nothing in the function or its callees can be using.
  std::optional<RegRange> freeSgprs(std::uint8_t count) {
    RegSet used;
    for (InstructionId id = function_.first; id < function_.end; ++id)
      function_.forEachAccess(id, [&](const Access& access) { used.add(access.registers); });
    const bool hasOthers = !callsOf(function_).empty() || !function_.isEntryPoint();
    if (!graphOf(function_).isComplete || countsOf(function_).needed.isLowerBound ||
        !function_.isEntryPoint())
      return std::nullopt;
    for (unsigned first =
             hasOthers ? (countsOf(function_).needed[RegisterFile::Sgprs].count + count - 1) / count * count
                       : 0;
         first + count <= addressableSgprs(*function_.gpu); first += count) {
      const RegRange range{sgpr(first), count};
      if (!range.contains(placementOf(function_).gitPointer.value_or(Reg::Other)) && !used.hasAny(range)) {
        raiseSgprCount(function_, first + count, edits_);
        return range;
      }
    }
    return std::nullopt;
  }

  void insertBefore(InstructionId id, const std::vector<std::string>& statements) {
    const Site site = program_.instructions[id].site;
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
  const Program& program_;
  const Function& function_;
  SettingEdits edits_;
};

/// Code that runs once, on every path, before all else.
bool isInPrologue(const Function& function, InstructionId id) {
  const Block& entry = graphOf(function).blocks[0];
  return id >= entry.first && id < entry.end && graphOf(function).predecessors[0].empty();
}

void offerCopy(const Function& function, const Clobber& clobber, std::string_view input,
               Diagnostic& diagnostic) {
  Rewrite rewrite(function);
  const std::optional<RegRange> free = rewrite.freeSgprs(1);
  const bool isOnEntry =
      entryStateOf(function).holding(clobber.reg) && isInPrologue(function, function.first);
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
void offerMove(const Function& function, const Clobber& clobber, Diagnostic& diagnostic) {
  const RegRange from{placementOf(function).srsrc.value_or(Reg::Other), 4};
  Rewrite rewrite(function);
  const std::optional<RegRange> to = rewrite.freeSgprs(4);
  const bool isForCallees = from.first == sgpr(0) && !callsOf(function).empty();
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
    function.forEachAccess(id, [&](const Access& access) {
      readsEarlier |= access.usage.read && access.registers.overlaps(from) &&
                      !before.hasAll(common(access.registers, from));
      if (access.usage.written && isInPrologue(function, id))
        written.add(access.registers);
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

void offerMoveInMir(const Function& function, Diagnostic& diagnostic) {
  Rewrite rewrite(function);
  const std::optional<RegRange> to = rewrite.freeSgprs(4);
  if (!to || !function.compiled->statedSrsrc || !placementOf(function).srsrc)
    return;
  const std::string& text = function.program().files[CheckedFile]->text();
  const std::string old = mirName({*placementOf(function).srsrc, 4});
  const std::size_t end =
      std::min(text.find("\n---", function.site.range.begin), text.find("\n...", function.site.range.begin));
  for (std::size_t at = text.find(old, function.site.range.begin); at < end; at = text.find(old, at + 1))
    rewrite.edits().append(
        {{CheckedFile, {static_cast<Offset>(at), static_cast<Offset>(at + old.size())}}, mirName(*to)});
  rewrite.edits().offer(diagnostic, concat("Move the SRSRC to ", nameOf(*to)));
}

} // namespace

void offerInputFixes(const Function& function, const Clobber& clobber, std::string_view input,
                     Diagnostic& diagnostic) {
  if (function.compiled)
    return offerMoveInMir(function, diagnostic);
  offerCopy(function, clobber, input, diagnostic);
  offerMove(function, clobber, diagnostic);
}

// The finished SRSRC is copied just before its first use or loss in the prologue, and the accesses use the
// copy.
void offerSrsrcFix(const Function& function, const Clobber& clobber, Diagnostic& diagnostic) {
  const ValueFacts& facts = valuesOf(function);
  const RegRange from{placementOf(function).srsrc.value_or(Reg::Other), 4};
  if (function.compiled || !from.contains(clobber.reg) || facts.accesses.empty())
    return;
  const InstructionId at =
      std::min({clobber.write, facts.accesses.front().instruction, graphOf(function).blocks[0].end - 1});
  Rewrite rewrite(function);
  const std::optional<RegRange> to = rewrite.freeSgprs(4);
  const auto isWhole = [](Value word) {
    return word.is(Value::Kind::Srsrc) || word.is(Value::Kind::Constant);
  };
  if (!to || !isInPrologue(function, at) ||
      !std::ranges::all_of(valuesAt(function, at, from, false), isWhole))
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
