// Reads just enough of assembly text to tell what an edit of it can reach.
#pragma once

#include "program/program.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace wavelens::edits {

/// Without its labels and its comment. In a macro's body a name may hold parameters, as `v_\op` does.
struct Statement {
  std::string_view name;
  std::string_view operands;

  static Statement at(std::string_view line);
  /// The symbol that it sets; empty if it is no assignment.
  std::string_view assigned() const;
  bool isDirective() const { return name.starts_with('.') && assigned().empty(); }
};

/// Blank lines are left out.
std::vector<Statement> statementsOf(std::string_view lines);
std::vector<std::string_view> identifiersIn(std::string_view text);
Offset lineStartAt(std::string_view text, std::size_t offset);

/// Plain lines hold only instructions, labels, assignments, macro calls, and whole conditionals and
/// repetitions, so they change nothing of the assembler's state but symbols. `isHarmless` is asked about each
/// other name that starts with a dot.
bool isPlain(std::string_view lines, llvm::function_ref<bool(std::string_view)> isHarmless);

/// LLVM keeps symbols such as `.amdgcn.next_free_vgpr` above the highest register so far.
bool readsRegisterCount(std::string_view text);

/// Where the program's files name a symbol, outside line comments. Nothing if a macro or a repetition may
/// also put that name together from its arguments.
std::optional<std::vector<Location>> mentionsOf(const Program& program, std::string_view name);

} // namespace wavelens::edits
