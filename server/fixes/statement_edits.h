// Small edits of one statement: a line before or after it, or one of its operands.
#pragma once

#include "program/program.h"

namespace wavelens {

/// Each gives nothing for the body of a macro or a repetition, and for the listing of a code object.
std::optional<Edit> lineBefore(const Program& program, Site statement, std::string_view line);
std::optional<Edit> lineAfter(const Program& program, Site statement, std::string_view line);
std::optional<Edit> replacement(const Program& program, Site site, std::string text);
/// Replaces the one operand that is written just so.
std::optional<Edit> operandReplacement(const Program& program, Site statement, std::string_view operand,
                                       std::string text);

/// Adds a fix that the engine tries before it is shown.
void offerEdit(Diagnostic& diagnostic, std::string title, std::optional<Edit> edit, bool mayBeSafe = false);

} // namespace wavelens
