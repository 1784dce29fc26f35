// Single words of assembly: flags, symbols that are named after a function, and names that macros build.
#include "syntax/scanner.h"

#include "text/strings.h"

namespace wavelens::syntax {

Offset endOfWord(const Scanner& scanner, Offset from) {
  for (Offset end = from;;) {
    end = scanner.endOfRun(end, isBuiltChar);
    if (end == from || scanner.charAt(end - 1) != '\\')
      return end;
    const char c = scanner.charAt(end);
    if (c == '(' && scanner.charAt(end + 1) == ')')
      end += 2;
    else if (c == '@' || c == '+')
      ++end;
    else
      return end;
  }
}

bool isFlag(std::string_view word) {
  return isOneOf(word, {"offen", "idxen", "addr64", "glc",  "slc",    "dlc",        "scc",
                        "sc0",   "sc1",   "nt",     "nv",   "lds",    "gds",        "tfe",
                        "lwe",   "clamp", "unorm",  "da",   "r128",   "a16",        "d16",
                        "done",  "compr", "vm",     "high", "row_en", "row_mirror", "row_half_mirror"});
}

std::string_view stemOfDerived(std::string_view name) {
  const std::size_t dot = name.find_last_of(".$");
  if (dot == std::string_view::npos ||
      !isOneOf(name.substr(dot), {".num_vgpr", ".num_agpr", ".numbered_sgpr", ".num_named_barrier",
                                  ".private_seg_size", ".uses_vcc", ".uses_flat_scratch", ".has_recursion",
                                  ".has_dyn_sized_stack", ".has_indirect_call", "$local"}))
    return {};
  name = name.substr(0, dot);
  return name.starts_with(".L") ? name.substr(2) : name;
}

void emitSymbol(Scanner& scanner, Range range, Use use, std::uint16_t marks) {
  constexpr std::string_view Descriptor = ".kd";
  const std::string_view text = scanner.slice(range);
  Token& token = scanner.emit(range, TokenKind::Symbol, use, marks);
  if (text.size() > Descriptor.size() && text.ends_with(Descriptor)) {
    token.trail = Descriptor.size();
    token.range.end -= token.trail;
    token.use = use == Use::Definition ? Use::Declaration : use;
    token.marks &= ~(IsLabel | IsCalled);
  } else if (!stemOfDerived(text).empty()) {
    token.marks |= IsDerived;
  }
}

void lexBuiltWord(Scanner& scanner) {
  const Offset end = endOfWord(scanner, scanner.at);
  const std::size_t first = scanner.tokens.size();
  unsigned pieces = 0;
  while (scanner.at < end) {
    if (scanner.peek() != '\\') {
      const Range fragment = scanner.takeWhile(isSymbolChar);
      scanner.emit(fragment, TokenKind::Fragment);
      // `\name\().kd` is the kernel itself, which a rename of the argument keeps right.
      pieces += scanner.slice(fragment) != ".kd";
    } else if (isSymbolChar(scanner.peek(1))) {
      ++scanner.at;
      scanner.emit(scanner.takeWhile(isSymbolChar), TokenKind::Parameter).lead = 1;
      ++pieces;
    } else {
      const bool isSeparator = scanner.peek(1) == '(';
      const Offset size = isSeparator ? 3 : scanner.peek(1) == '\\' ? 1 : 2;
      const Range counter = scanner.take(std::min(size, end - scanner.at));
      scanner.emit(counter, isSeparator ? TokenKind::Fragment : TokenKind::Parameter);
      pieces += !isSeparator;
    }
  }
  for (std::size_t i = first; pieces > 1 && i < scanner.tokens.size(); ++i)
    scanner.tokens[i].marks |= IsPasted;
}

} // namespace wavelens::syntax
