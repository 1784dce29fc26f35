#include "text/name_pattern.h"

#include "text/demangle.h"

#include <llvm/Support/GlobPattern.h>

#include <algorithm>
#include <vector>

namespace wavelens {
namespace {

/// The name with and without its scopes, and each of those without its last template arguments.
std::vector<std::string_view> formsOf(std::string_view qualified) {
  std::size_t begin = 0, end = qualified.size();
  int depth = 0;
  for (std::size_t i = 0; i < qualified.size(); ++i) {
    if (depth == 0 && qualified.substr(i).starts_with("::")) {
      begin = i + 2;
      end = qualified.size();
    } else if (depth == 0 && qualified[i] == '<') {
      end = i;
    }
    depth += qualified[i] == '<' ? 1 : qualified[i] == '>' ? -1 : 0;
  }
  return {qualified, qualified.substr(0, end), qualified.substr(begin), qualified.substr(begin, end - begin)};
}

} // namespace

bool matchesFunction(std::string_view pattern, std::string_view symbol) {
  // Brackets and braces are part of C++ names.
  std::string escaped;
  for (const char c : pattern)
    escaped += c == '[' || c == '{' || c == '\\' ? std::string{'\\', c} : std::string{c};
  const llvm::GlobPattern glob = llvm::cantFail(llvm::GlobPattern::create(escaped));
  const std::string qualified = qualifiedName(symbol);
  return glob.match(symbol) || glob.match(demangled(symbol)) ||
         std::ranges::any_of(formsOf(qualified), [&](std::string_view form) { return glob.match(form); });
}

bool isPicked(std::span<const std::string> patterns, std::string_view symbol) {
  return patterns.empty() || std::ranges::any_of(patterns, [&](const std::string& pattern) {
           return matchesFunction(pattern, symbol);
         });
}

} // namespace wavelens
