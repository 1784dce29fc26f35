#include "analysis/function_names.h"

#include "program/source_map.h"
#include "text/demangle.h"
#include "text/strings.h"

#include <llvm/ADT/StringMap.h>

#include <set>
#include <unordered_map>

namespace wavelens {
namespace {

struct Names {
  /// For each function.
  std::vector<std::string> shortNames;
  std::unordered_map<std::string_view, FunctionId> bySymbol;
};

/// The functions that share a name, for each such name.
std::vector<std::vector<FunctionId>> namesakesIn(const std::vector<std::string>& names) {
  std::unordered_map<std::string_view, std::vector<FunctionId>> bearers;
  for (FunctionId id = 0; id < names.size(); ++id)
    bearers[names[id]].push_back(id);
  std::vector<std::vector<FunctionId>> groups;
  for (auto& [name, ids] : bearers)
    if (ids.size() > 1)
      groups.push_back(std::move(ids));
  return groups;
}

bool isInWord(unsigned char c) { return std::isalnum(c) || c == '_' || c >= 0x80; }

/// The identifier or number at `at`, or else the next one.
std::string_view wordAt(std::string_view text, std::size_t at) {
  while (at > 0 && isInWord(text[at - 1]))
    --at;
  const auto* begin = std::find_if(text.begin() + at, text.end(), isInWord);
  return {begin, std::find_if_not(begin, text.end(), isInWord)};
}

std::vector<std::string_view> wordsOf(std::string_view text) {
  std::vector<std::string_view> words;
  for (std::string_view word = wordAt(text, 0); !word.empty(); word = wordAt(text, 0)) {
    words.push_back(word);
    text.remove_prefix(word.end() - text.begin());
  }
  return words;
}

/// Each gets the word of its signature that the fewest others have, else the first in which they differ.
void tellApart(const std::vector<Function>& functions, const std::vector<FunctionId>& namesakes,
               std::vector<std::string>& names) {
  constexpr std::size_t LongestWord = 28;
  const std::string first = demangled(functions[namesakes.front()].name);
  std::size_t shared = first.size(), longest = 0;
  llvm::StringMap<std::size_t> bearers;
  for (const FunctionId id : namesakes) {
    const std::string signature = demangled(functions[id].name);
    shared = std::min<std::size_t>(shared, std::ranges::mismatch(first, signature).in1 - first.begin());
    longest = std::max(longest, signature.size());
    const std::vector<std::string_view> words = wordsOf(signature);
    for (const std::string_view word : std::set(words.begin(), words.end()))
      ++bearers[word];
  }
  for (const FunctionId id : namesakes) {
    const std::string signature = demangled(functions[id].name);
    // A type says more than its namespace.
    const auto rank = [&](std::string_view word) {
      return std::pair(bearers.lookup(word), signature[word.end() - signature.data()] == ':');
    };
    std::string_view word = wordAt(signature, shared);
    for (const std::string_view other : wordsOf(signature))
      if (other.size() <= LongestWord && rank(other) < rank(word))
        word = other;
    if (longest <= ShortNameWidth)
      names[id] = signature;
    else if (signature != functions[id].name && !word.empty() && word.size() <= LongestWord)
      names[id] = concat(shortName(functions[id].name, ShortNameWidth - word.size() - 3), " [", word, ']');
  }
}

const Names& namesOf(const Analysis& analysis) {
  return analysis.results.get("function names", [&] {
    const std::vector<Function>& functions = analysis.functions;
    Names names;
    for (const Function& function : functions) {
      names.shortNames.push_back(shortName(function.name));
      names.bySymbol.emplace(function.name, function.id);
    }
    for (const std::vector<FunctionId>& namesakes : namesakesIn(names.shortNames))
      tellApart(functions, namesakes, names.shortNames);
    for (const std::vector<FunctionId>& namesakes : namesakesIn(names.shortNames))
      for (std::size_t i = 0; i < namesakes.size(); ++i)
        if (std::string& name = names.shortNames[namesakes[i]]; name != functions[namesakes[i]].name)
          name += concat(" #", i + 1);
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
