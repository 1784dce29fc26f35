#include "text/odd_characters.h"

#include "text/strings.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

namespace wavelens {
namespace {

std::string_view likenessOf(llvm::UTF32 c) {
  if (c == 0xA0 || c == 0x202F || c == 0x3000 || (c >= 0x2000 && c <= 0x200A))
    return ", which only looks like a space";
  if (c == 0x2212 || (c >= 0x2010 && c <= 0x2015))
    return ", which only looks like a minus";
  if (c >= 0x2018 && c <= 0x201F)
    return ", a typographic quote";
  if (c == 0xFEFF || (c >= 0x200B && c <= 0x200F))
    return ", which is invisible";
  return ", which is not ASCII";
}

} // namespace

std::string oddCharacterCause(std::string_view code) {
  bool isInString = false;
  for (std::size_t at = 0; at < code.size() && code[at] != '\n' && (isInString || code[at] != ';'); ++at) {
    isInString ^= code[at] == '"';
    if (isInString || llvm::isASCII(code[at]))
      continue;
    const llvm::ArrayRef bytes = llvm::arrayRefFromStringRef(code.substr(at));
    const llvm::UTF8* next = bytes.begin();
    llvm::UTF32 character = 0;
    if (llvm::convertUTF8Sequence(&next, bytes.end(), &character, llvm::strictConversion) !=
        llvm::conversionOK)
      return concat(": the line has the byte ", hex(bytes.front()), ", which is not ASCII");
    const std::string digits = llvm::utohexstr(character);
    return concat(": the line has U+", std::string(digits.size() < 4 ? 4 - digits.size() : 0, '0'), digits,
                  likenessOf(character));
  }
  return {};
}

} // namespace wavelens
