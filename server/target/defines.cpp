#include "target/defines.h"

#include "text/strings.h"

#include <llvm/ADT/StringExtras.h>

namespace wavelens {

std::string addDefine(Options& options, std::string_view definition) {
  const auto isWordCharacter = [](char c) { return llvm::isAlnum(c) || c == '_'; };
  const std::size_t equals = std::min(definition.find('='), definition.size());
  const std::string_view head = trimmed(definition.substr(0, equals));
  const std::string_view name = head.substr(0, head.find('('));
  const bool isName = !name.empty() && !llvm::isDigit(name[0]) && std::ranges::all_of(name, isWordCharacter);
  const bool hasParameters = head.ends_with(')') && std::ranges::all_of(head, [&](char c) {
                               return isWordCharacter(c) || contains("(),. ", {&c, 1});
                             });
  if (!isName || (name.size() < head.size() && !hasParameters) ||
      definition.find_first_of("\r\n") != std::string_view::npos)
    return concat("'", definition, "' does not define a macro; write NAME or NAME=TEXT, on one line");
  options.defines[std::string(head)] = equals < definition.size() ? definition.substr(equals + 1) : "1";
  return {};
}

} // namespace wavelens
