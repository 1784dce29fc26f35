// Text on its way to a terminal.
#include "cli/terminal.h"

#include "text/strings.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Unicode.h"

#include <cstdlib>
#include <unistd.h>

namespace wavelens::cli {
namespace {

/// The bytes of the first character, or 0 if it is not fit to show.
std::size_t printableLength(std::string_view text) {
  if (llvm::isPrint(text.front()) || text.front() == '\t')
    return 1;
  const auto* begin = reinterpret_cast<const llvm::UTF8*>(text.data());
  const llvm::UTF8* next = begin;
  llvm::UTF32 character = 0;
  const bool isValid = llvm::convertUTF8Sequence(&next, begin + text.size(), &character,
                                                 llvm::strictConversion) == llvm::conversionOK;
  return isValid && llvm::sys::unicode::isPrintable(static_cast<int>(character)) ? next - begin : 0;
}

} // namespace

std::string harmless(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = printableLength(text);
    if (length > 0)
      result += text.substr(0, length);
    else
      result += "\\x" + llvm::toHex(llvm::StringRef(text).take_front(), /*LowerCase=*/true);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::size_t widthOf(std::string_view text) {
  const int width = llvm::sys::unicode::columnWidthUTF8(text);
  return width < 0 ? text.size() : width;
}

bool isSmartTerminal(int descriptor) {
  const char* kind = std::getenv("TERM");
  return isatty(descriptor) && !(kind && std::string_view(kind) == "dumb");
}

bool wantsColour(int descriptor) {
  const char* refusal = std::getenv("NO_COLOR");
  return isSmartTerminal(descriptor) && !(refusal && *refusal);
}

std::string Painter::operator()(Style style, std::string_view text) const {
  constexpr std::string_view Codes[] = {"1", "2", "1;31", "1;35", "1;36", "1;32"};
  return colour ? concat("\x1b[", Codes[static_cast<int>(style)], 'm', text, "\x1b[0m") : std::string(text);
}

} // namespace wavelens::cli
