// The lines that an edit replaced, and what they were in the last program.
#pragma once

#include "engine/edits/macros.h"

#include <llvm/ADT/StringMap.h>

namespace wavelens::edits {

class EditedLines {
public:
  /// Nothing unless the old lines are plain, and were assembled once, in code, at the top level.
  static std::optional<EditedLines> find(const Program& previous, const SourceFile& now);

  /// Where the statement at the top level starts that led to a site of the last program.
  Offset offsetOf(Site site) const {
    return site.context == TopLevel ? site.range.begin : tops_[site.context];
  }
  /// A symbol from the command line has no site, and comes before all.
  bool isBefore(Site site) const { return site == Site{} || offsetOf(site) < change.removed.begin; }
  bool isAfter(Site site) const { return offsetOf(site) > change.removed.end; }
  bool holds(Site site) const { return !isBefore(site) && !isAfter(site); }
  /// The symbol of the last program, or null.
  const Symbol* symbolNamed(std::string_view name) const;
  /// The last assignment before the lines, or null.
  const Assignment* assignmentBefore(const Symbol& symbol) const;
  std::span<const Instruction> instructions() const {
    return std::span(previous.instructions).subspan(first, end - first);
  }
  std::span<const Context> contexts() const {
    return std::span(previous.contexts).subspan(firstContext, endContext - firstContext);
  }

  const Program& previous;
  Macros macros;
  /// Whole lines, without their last line end. A repetition is taken whole.
  TextChange change;
  std::uint32_t section = 0;
  std::uint32_t address = 0;
  InstructionId first = 0;
  InstructionId end = 0;
  ContextId firstContext = 0;
  ContextId endContext = 0;

private:
  EditedLines(const Program& program, TextChange changed);
  /// Gives the offset from which the text must be plain for the place to be right.
  std::optional<Offset> findPlace();
  bool wasPlainFrom(Offset begin) const;

  /// For each context, in ascending order.
  std::vector<Offset> tops_;
  llvm::StringMap<SymbolId> symbolIds_;
};

inline bool isLabel(const Symbol& symbol) { return symbol.assignments.empty() && symbol.site != Site{}; }

/// Whether the assembler took the statement at an offset for no directive at all.
bool isUnknownDirective(const Program& program, Offset offset);

} // namespace wavelens::edits
