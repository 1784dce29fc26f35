#include "engine/edits/containment.h"

#include "backend/assembly/statement_edges.h"
#include "engine/edits/excerpt.h"
#include "engine/edits/statements.h"
#include "text/strings.h"

#include <algorithm>
#include <set>

namespace wavelens::edits {
namespace {

/// Each costs a search of the text.
constexpr unsigned MostChangedSymbols = 32;

/// LLVM makes these for `1:` and `.`, and numbers them through the file.
bool isNameless(const Symbol& symbol) { return symbol.name.empty() || symbol.name.starts_with(".Ltmp"); }

bool setsWithoutReading(const Statement& statement, std::string_view name) {
  return statement.assigned() == name &&
         std::ranges::count(identifiersIn(statement.operands), name) == (statement.name == name ? 0 : 1);
}

/// As a macro does with the counter of its repetition.
bool setsFirst(const MacroDefinition& macro, std::string_view name) {
  for (const Statement& statement : statementsOf(macro.body))
    if (statement.isDirective() || statement.name == name || contains(statement.operands, name))
      return setsWithoutReading(statement, name);
  return false;
}

/// The highest SGPR, VGPR and AGPR.
std::array<unsigned, 3> highestRegisters(const Program& program, std::span<const Instruction> code) {
  std::array<unsigned, 3> highest{};
  for (const Instruction& instruction : code) {
    for (const Operand operand : program.operandsOf(instruction)) {
      const RegRange range = operand.registers();
      if (range.empty() || !(isSgpr(range.first) || isVgpr(range.first) || isAgpr(range.first)))
        continue;
      unsigned& most = highest[isSgpr(range.first) ? 0 : isVgpr(range.first) ? 1 : 2];
      most = std::max<unsigned>(most, numberOf(range.first) + range.count);
    }
  }
  return highest;
}

class Containment {
public:
  Containment(const EditedLines& lines, const Program& fresh)
      : lines_(lines), previous_(lines.previous), fresh_(fresh) {
    for (const Symbol& symbol : fresh.symbols)
      freshSymbols_.try_emplace(symbol.name, &symbol);
  }

  bool holdsOn(const Gpu& gpu) {
    const Section& section = previous_.sections[lines_.section];
    const bool emptiesSection =
        fresh_.instructions.empty() && lines_.instructions().size() == section.end - section.first;
    return !emptiesSection && (growthOf(lines_, fresh_) == 0 || !previous_.hasLabelDistances) &&
           (!gpu.hasVgprBanks || keepsBanks()) && keepsCallCount() && keepsRegisterCounts() &&
           keepsRegisterNumbers() &&
           std::ranges::none_of(previous_.sourceLines.marks,
                                [&](const SourceMark& mark) { return lines_.holds(mark.site); }) &&
           std::ranges::all_of(fresh_.references, [&](const Reference& r) { return isFollowed(r); }) &&
           keepsSymbols();
  }

private:
  bool keepsBanks() const {
    const std::int64_t before = vgprBanksBefore(lines_);
    return vgprBanksAfter(previous_, lines_.instructions()).value_or(before) ==
           vgprBanksAfter(fresh_, fresh_.instructions).value_or(before);
  }

  bool keepsCallCount() const {
    return !lines_.macros.countsCalls ||
           std::ranges::count(lines_.contexts(), Context::Kind::Macro, &Context::kind) ==
               std::ranges::count(fresh_.contexts, Context::Kind::Macro, &Context::kind);
  }

  bool keepsRegisterCounts() const {
    return highestRegisters(previous_, lines_.instructions()) ==
               highestRegisters(fresh_, fresh_.instructions) ||
           std::ranges::none_of(previous_.files,
                                [](const SourceRef& file) { return readsRegisterCount(file->text()); });
  }

  /// The old lines may have been the last to use a symbol as a register's number, which matters where it also
  /// stands as a constant.
  bool keepsRegisterNumbers() const {
    std::set<std::string_view> lost;
    const auto note = [&](Site site) {
      for (const std::string_view name : identifiersIn(previous_.textAt(site))) {
        const Symbol *old = lines_.symbolNamed(name), *now = freshSymbols_.lookup(name);
        if (old && old->registerFile != 0 && !(now && now->registerFile != 0))
          lost.insert(name);
      }
    };
    for (const Instruction& instruction : lines_.instructions())
      if (contains(previous_.textAt(instruction.site), "["))
        note(instruction.site);
    for (const Context& context : lines_.contexts())
      note(context.entry);
    const auto namesOne = [&](const Program& program) {
      return std::ranges::any_of(program.operandNotes, [&](const OperandNote& n) {
        return n.symbol != NoSymbol && lost.contains(program.symbols[n.symbol].name);
      });
    };
    return lost.empty() || !(namesOne(previous_) || namesOne(fresh_));
  }

  /// A symbol that is set further on is a number in the whole file.
  bool isFollowed(const Reference& reference) const {
    if (reference.symbol == NoSymbol || isNameless(fresh_.symbols[reference.symbol]))
      return false;
    const Symbol* old = lines_.symbolNamed(fresh_.symbols[reference.symbol].name);
    return !old || old->assignments.empty();
  }

  bool keepsSymbols() {
    const Symbol none;
    for (const Symbol& old : previous_.symbols) {
      const Symbol* now = freshSymbols_.lookup(old.name);
      if (!keeps(old, now ? *now : none))
        return false;
    }
    return std::ranges::all_of(fresh_.symbols, [&](const Symbol& now) {
      return lines_.symbolNamed(now.name) || keeps(Symbol{now.name}, now);
    });
  }

  /// `old` is of the whole file, and `now` of the new lines alone.
  bool keeps(const Symbol& old, const Symbol& now) {
    const bool wasLabel = isLabel(old) && lines_.holds(old.site);
    if (!wasLabel && !isLabel(now))
      return keepsValue(old, now);
    if (isNameless(old) || !old.assignments.empty() || !now.assignments.empty() || isLabel(old) != wasLabel)
      return false;
    if (wasLabel && isLabel(now))
      return old.address == lines_.address + now.address || !previous_.hasLabelDistances;
    return mayComeAndGo(old);
  }

  bool mayComeAndGo(const Symbol& label) {
    // These declarations belong to the label next to them.
    const auto isByPlace = [](const Declaration& d) {
      return d.kind == Declaration::Kind::Config || d.kind == Declaration::Kind::KernelCode;
    };
    const auto isDuplicate = [](const Diagnostic& d) { return contains(d.message, "already defined"); };
    if (std::ranges::any_of(previous_.declarations, isByPlace) ||
        std::ranges::any_of(previous_.diagnostics, isDuplicate))
      return false;
    return allMentions(label.name, [&](Location mention) {
      const std::string_view text = previous_.files[mention.file]->text();
      const Statement statement = Statement::at(text.substr(lineStartAt(text, mention.range.begin)));
      return startsWithAny(lowerCase(statement.name), {"s_branch", "s_cbranch_"}) &&
             statement.operands == label.name;
    });
  }

  bool keepsValue(const Symbol& old, const Symbol& now) {
    const auto later = std::ranges::partition_point(
        old.assignments, [&](const Assignment& a) { return !lines_.isAfter(a.site); });
    const Assignment* before = lines_.assignmentBefore(old);
    const Assignment* was = later == old.assignments.begin() ? nullptr : &*std::prev(later);
    const Assignment* is = now.assignments.empty() ? before : &now.assignments.back();
    if (was == is)
      return true;
    const auto isNumber = [](const Assignment* a) { return !a || a->value; };
    if (isLabel(old) || old.name.ends_with(".private_seg_size") || !isNumber(before) || !isNumber(was) ||
        !std::ranges::all_of(now.assignments, [](const Assignment& a) { return a.value.has_value(); }))
      return false;
    // A use ahead of all assignments takes the first one's value.
    const bool keepsFirst = before || (was && is && old.assignments[0].value == now.assignments[0].value);
    if (was && is && was->value == is->value && keepsFirst)
      return true;
    const bool isReset = later != old.assignments.end() && later->site.context == TopLevel &&
                         setsWithoutReading(Statement::at(previous_.textAt(later->site)), old.name);
    return allMentions(old.name, [&](Location mention) {
      if (const MacroDefinition* macro = lines_.macros.around(mention))
        return setsFirst(*macro, old.name);
      return mention.file == CheckedFile && (mention.range.begin < lines_.change.removed.begin
                                                 ? keepsFirst
                                                 : isReset && mention.range.begin >= later->site.range.begin);
    });
  }

  /// Those outside the old lines.
  bool allMentions(std::string_view name, llvm::function_ref<bool(Location)> isHarmless) {
    ++changedSymbols_;
    const auto mentions = changedSymbols_ <= MostChangedSymbols ? mentionsOf(previous_, name) : std::nullopt;
    return mentions && std::ranges::all_of(*mentions, [&](Location mention) {
             return (mention.file == CheckedFile && lines_.change.removed.touches(mention.range.begin)) ||
                    isHarmless(mention);
           });
  }

  const EditedLines& lines_;
  const Program& previous_;
  const Program& fresh_;
  llvm::StringMap<const Symbol*> freshSymbols_;
  unsigned changedSymbols_ = 0;
};

} // namespace

bool isContained(const EditedLines& lines, const Program& fresh, const Gpu& gpu) {
  return Containment(lines, fresh).holdsOn(gpu);
}

std::uint32_t growthOf(const EditedLines& lines, const Program& fresh) {
  std::uint32_t growth = 0;
  for (const Instruction& instruction : fresh.instructions)
    growth += instruction.size;
  for (const Instruction& instruction : lines.instructions())
    growth -= instruction.size;
  return growth;
}

} // namespace wavelens::edits
