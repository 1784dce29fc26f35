#include "cli/matches.h"

#include "engine/named_functions.h"
#include "text/name_pattern.h"
#include "text/strings.h"

namespace wavelens::cli {

Matches Matches::in(const Checked& checked, const Options& asked) {
  Matches matches;
  for (const Function& function : checked.functions()) {
    matches.addFunction(function.name, asked);
    for (const auto& [argument, value] : asked.launches.all.arguments)
      if (hasArgument(function, argument))
        matches.arguments.insert(argument);
  }
  return matches;
}

void Matches::addFunction(std::string_view symbol, const Options& asked) {
  for (const std::string& pattern : asked.functionPatterns)
    if (matchesFunction(pattern, symbol))
      patterns.insert(pattern);
}

void Matches::add(const Matches& other) {
  patterns.insert(other.patterns.begin(), other.patterns.end());
  arguments.insert(other.arguments.begin(), other.arguments.end());
}

std::vector<std::string> Matches::missingFunctions(const Options& asked) const {
  std::vector<std::string> messages;
  for (const std::string& pattern : asked.functionPatterns)
    if (!patterns.contains(pattern))
      messages.push_back(
          concat("no function matches '", pattern, '\'',
                 contains(pattern, "*") ? "" : concat("; for a part of a name, write '*", pattern, "*'")));
  return messages;
}

std::vector<std::string> Matches::missingArguments(const Options& asked) const {
  std::vector<std::string> messages;
  for (const auto& [argument, value] : asked.launches.all.arguments)
    if (!arguments.contains(argument))
      messages.push_back(explainMissingArgument(argument));
  return messages;
}

} // namespace wavelens::cli
