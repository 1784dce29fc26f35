// Options that name a function or an argument, held against what the file turns out to have.
#pragma once

#include "analysis/analysis.h"
#include "target/option_source.h"

#include <span>

namespace wavelens {

/// The stretches of the checked file that are about a function: its code, its descriptor and its metadata.
std::vector<Range> textOf(const Function& function);

/// Drops the diagnostics that lie in the text of a function that the patterns do not pick.
void dropOtherFunctions(const Analysis& analysis, std::span<const std::string> patterns,
                        std::vector<Diagnostic>& diagnostics);

/// By its name or its offset. An offset may always be right where the size of the arguments is not stated.
bool hasArgument(const Function& kernel, const std::string& argument);
std::string explainMissingArgument(const std::string& argument);

/// A warning for each name that matches nothing.
std::vector<Diagnostic> unmatchedNames(const Analysis& analysis, std::span<const LaunchName> names);

} // namespace wavelens
