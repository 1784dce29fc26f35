#include "text/strings.h"

#include <llvm/ADT/StringExtras.h>

namespace wavelens {

std::string join(const std::vector<std::string>& items, std::string_view separator) {
  return llvm::join(items, separator);
}

std::string listed(const std::vector<std::string>& items) {
  if (items.size() < 2)
    return join(items, "");
  return llvm::join(items.begin(), items.end() - 1, ", ") + " and " + items.back();
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return concat(count, ' ', noun, count == 1 ? "" : "s");
}

std::string hex(std::uint64_t value) { return "0x" + llvm::utohexstr(value, /*LowerCase=*/true); }

std::string lowerCase(std::string_view text) { return llvm::StringRef(text).lower(); }

std::string_view trimmed(std::string_view text) { return llvm::StringRef(text).trim(); }

std::optional<std::int64_t> parseInteger(std::string_view text) {
  std::int64_t value = 0;
  if (llvm::StringRef(text).getAsInteger(0, value))
    return std::nullopt;
  return value;
}

} // namespace wavelens
