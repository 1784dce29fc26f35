// For snippets that are about one check, and are no whole programs in other ways.
#pragma once

#include "diagnostics/codes.h"
#include "text/strings.h"
#include "unit/support/check.h"

#include <gtest/gtest.h>

namespace wavelens::testing {

/// As check(), with all other checks off. `!` at the end of a line asks for a warning there, and `?` for
/// information.
inline SnapshotRef checkOnly(std::string_view code, std::string_view marked, Options options = {},
                             std::string_view name = "test.s") {
  std::string text;
  for (const char c : marked)
    text += c == '!' || c == '?' ? concat("; expect: ", code, c == '?' ? " (information)" : "")
                                 : std::string(1, c);
  SCOPED_TRACE(text);
  for (const DiagnosticCode& other : DiagnosticCodes)
    if (other.name != code && other.name != "llvm")
      options.disabledChecks.emplace(other.name);
  return check(text, options, name);
}

} // namespace wavelens::testing
