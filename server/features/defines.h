// The macros of the C preprocessor, for hover, navigation and rename.
#pragma once

#include "features/subject.h"

namespace wavelens {

/// The definition of the macro that a word names, and what this use of it became. Empty if it names none.
std::string describeDefine(const Subject& subject, Range word);

/// The name in the `#define` that was in force at a word.
std::optional<Place> findDefine(const Subject& subject, Range word);

/// Why the preprocessor stands in the way of renaming a symbol; empty if it does not.
std::string objectionOfDefines(const Subject& subject, std::string_view name);

} // namespace wavelens
