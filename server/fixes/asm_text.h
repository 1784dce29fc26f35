// Places and edits inside the two strings of an `asm` statement: its text and its constraints. Each gives
// nothing where the statement is written in a way that we do not follow.
#pragma once

#include "program/inline_assembly.h"

namespace wavelens {

/// Where the text spells one of the statement's instructions, else the whole statement.
Site siteInText(const Program& program, const AsmStatement& statement, InstructionId id);

std::optional<Edit> insertionBefore(const Program& program, const AsmStatement& statement, InstructionId id,
                                    const std::vector<std::string>& instructions);
std::optional<Edit> insertionAtEnd(const Program& program, const AsmStatement& statement,
                                   const std::vector<std::string>& instructions);

/// These three are for IR. MIR has its constraints in flag words.
std::optional<Edit> markEarlyClobber(const Program& program, const AsmStatement& statement, unsigned output);
/// `clobbers` is as in "~{scc},~{v3}".
std::optional<Edit> addClobbers(const Program& program, const AsmStatement& statement,
                                std::string_view clobbers);
std::optional<Edit> markSideEffect(const Program& program, const AsmStatement& statement);

} // namespace wavelens
