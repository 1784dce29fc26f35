// Assembles the new lines of an edit alone, after a prelude that restores the assembler's state there: the
// values of symbols, the macros, and the VGPR banks.
#pragma once

#include "backend/backend.h"
#include "engine/edits/edited_lines.h"

namespace wavelens::edits {

/// What the new lines became, without the prelude. Its sites are in the job's file, which is the new text,
/// and in the last program's other files. Its addresses start at 0. Nothing if the lines are not plain, or
/// may come out otherwise in their place.
std::optional<Program> assembleLines(const EditedLines& lines, const Job& job);

/// What the last s_set_vgpr_msb of some code selects.
std::optional<std::int64_t> vgprBanksAfter(const Program& program, std::span<const Instruction> code);
std::int64_t vgprBanksBefore(const EditedLines& lines);

/// Calls `visit(Location&)` for each place of a diagnostic.
template <typename Visitor>
void forEachLocation(Diagnostic& diagnostic, Visitor visit) {
  Location place{CheckedFile, diagnostic.range};
  visit(place);
  diagnostic.range = place.range;
  for (Related& related : diagnostic.related)
    visit(related.location);
  for (Fix& fix : diagnostic.fixes)
    for (Edit& edit : fix.edits)
      visit(edit.location);
}

} // namespace wavelens::edits
