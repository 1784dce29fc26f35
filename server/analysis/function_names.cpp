#include "analysis/function_names.h"

#include "program/source_map.h"
#include "text/demangle.h"
#include "text/strings.h"

#include <unordered_map>

namespace wavelens {
namespace {

struct Names {
  /// For each function.
  std::vector<std::string> shortNames;
  std::unordered_map<std::string_view, FunctionId> bySymbol;
};

/// Calls `rename(std::string&, FunctionId, unsigned ordinal)` for each name that several functions have.
void tellApart(std::vector<std::string>& names, auto rename) {
  std::unordered_map<std::string, std::vector<FunctionId>> bearers;
  for (FunctionId id = 0; id < names.size(); ++id)
    bearers[names[id]].push_back(id);
  for (const auto& [name, ids] : bearers)
    for (unsigned i = 0; ids.size() > 1 && i < ids.size(); ++i)
      rename(names[ids[i]], ids[i], i + 1);
}

const Names& namesOf(const Analysis& analysis) {
  return analysis.results.get("function names", [&] {
    const std::vector<Function>& functions = analysis.functions;
    Names names;
    for (const Function& function : functions) {
      names.shortNames.push_back(shortName(function.name));
      names.bySymbol.emplace(function.name, function.id);
    }
    tellApart(names.shortNames, [&](std::string& name, FunctionId id, unsigned) {
      if (std::string signature = demangled(functions[id].name); signature.size() <= ShortNameWidth)
        name = std::move(signature);
    });
    tellApart(names.shortNames, [&](std::string& name, FunctionId id, unsigned ordinal) {
      if (name != functions[id].name)
        name += concat(" #", ordinal);
    });
    return names;
  });
}

} // namespace

const std::string& shortNameOf(const Function& function) {
  return namesOf(*function.analysis).shortNames[function.id];
}

std::string shortNameOf(const Analysis& analysis, std::string_view symbol) {
  const Names& names = namesOf(analysis);
  const auto found = names.bySymbol.find(symbol);
  return found == names.bySymbol.end() ? shortName(symbol) : names.shortNames[found->second];
}

std::string withShortNames(const Analysis& analysis, std::string_view text) {
  const auto isInSymbol = [](unsigned char c) { return std::isalnum(c) || c == '_' || c == '$' || c == '.'; };
  std::string result;
  for (std::size_t at = text.find("_Z"); at != std::string_view::npos; at = text.find("_Z")) {
    std::string_view word(text.begin() + at, std::find_if_not(text.begin() + at, text.end(), isInSymbol));
    word = word.substr(0, word.find_last_not_of('.') + 1);
    const bool isName = (at == 0 || !isInSymbol(text[at - 1])) &&
                        (!contains(word, ".") || namesOf(analysis).bySymbol.contains(word));
    result += concat(text.substr(0, at), isName ? shortNameOf(analysis, word) : std::string(word));
    text.remove_prefix(at + word.size());
  }
  return result += text;
}

std::optional<SourcePlace> sourceOf(const Function& function) {
  const Program& program = function.program();
  SourcePlaceId place = sourcePlaceOf(program, function.site);
  if (place == NoSourcePlace && function.first < function.end)
    place = sourcePlaceOf(program, program.instructions[function.first].site);
  return place == NoSourcePlace ? std::nullopt : std::optional(inlineChainOf(program, place).back());
}

} // namespace wavelens
