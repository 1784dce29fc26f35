// One line of MIR: the embedded IR, a machine function's YAML, or its body.
#include "syntax/scanner.h"

#include "text/strings.h"

namespace wavelens::syntax {
namespace {

using List = LexState::List;
using Mode = LexState::Mode;

bool isRegisterChar(char c) { return isWordChar(c) || c == '-' || c == '$'; }

class MirLine {
public:
  explicit MirLine(Scanner& scanner) : scanner_(scanner), state_(scanner.state) {}

  void body() {
    scanner_.takeWhile(isSpace);
    if (scanner_.rest().starts_with("bb.") && isDigit(scanner_.peek(3))) {
      numbered(3, TokenKind::MachineBlock, Use::Definition, TokenKind::Block);
      beforeOpcode_ = false;
    } else {
      beforeOpcode_ = !startsWithAny(scanner_.rest(), {"liveins:", "successors:"});
    }
    while (scanner_.skipTrivia(";"))
      if (!operand())
        bodyWord();
  }

  void yaml() {
    while (scanner_.skipTrivia("#"))
      if (!operand())
        yamlWord();
  }

private:
  /// `%bb.3.entry` or `%stack.0.buffer`: a number, and perhaps the name of what it stands for in the IR.
  void numbered(std::uint8_t lead, TokenKind kind, Use use, TokenKind inIr) {
    const Range prefix = scanner_.take(lead);
    if (!isDigit(scanner_.peek())) {
      scanner_.emit(prefix, TokenKind::Keyword);
      return;
    }
    scanner_.emit(scanner_.takeWhile(isDigit), kind, use, NeedsNumber).lead = lead;
    if (scanner_.peek() == '.')
      lexIrName(scanner_, 1, inIr);
  }

  Use useOfRegister() const {
    const bool isWritten = beforeOpcode_ || isAfterDef_;
    return isWritten ? Use::Definition : Use::Reference;
  }

  void percent() {
    const std::string_view rest = scanner_.rest();
    if (rest.starts_with("%bb."))
      numbered(4, TokenKind::MachineBlock, Use::Reference, TokenKind::Block);
    else if (rest.starts_with("%stack."))
      numbered(7, TokenKind::StackObject, Use::Reference, TokenKind::Value);
    else if (rest.starts_with("%fixed-stack."))
      numbered(13, TokenKind::FixedStackObject, Use::Reference, TokenKind::Value);
    else if (rest.starts_with("%ir."))
      lexIrName(scanner_, 4, TokenKind::Value);
    else if (rest.starts_with("%ir-block."))
      lexIrName(scanner_, 10, TokenKind::Block);
    else if (rest.starts_with("%subreg."))
      lexIrName(scanner_, 8, TokenKind::SubRegister);
    else if (startsWithAny(rest, {"%const.", "%jump-table."}))
      lexIrName(scanner_, 1, TokenKind::Keyword);
    else
      virtualRegister();
  }

  bool part(char sigil, TokenKind kind) {
    if (scanner_.peek() != sigil || !isWordChar(scanner_.peek(1)))
      return false;
    scanner_.take(1);
    scanner_.emit(scanner_.takeWhile(kind == TokenKind::VirtualRegister ? isRegisterChar : isWordChar), kind)
        .lead = 1;
    return true;
  }

  void virtualRegister() {
    if (!part('%', TokenKind::VirtualRegister)) {
      scanner_.emit(scanner_.take(1), TokenKind::Punctuation);
      return;
    }
    scanner_.tokens.back().use = useOfRegister();
    part('.', TokenKind::SubRegister);
    part(':', TokenKind::RegisterClass);
  }

  /// What starts with a sigil, in the body or in a quoted YAML value.
  bool operand() {
    const char c = scanner_.peek();
    if (c == '%') {
      percent();
    } else if (part('$', TokenKind::Register)) {
      scanner_.tokens.back().use = useOfRegister();
    } else if (c == '@') {
      Token* token = lexIrName(scanner_, 1, TokenKind::Global);
      if (token && isCall_)
        token->marks |= IsCalled;
    } else if (c == '!' && isDigit(scanner_.peek(1))) {
      Token* token = lexIrName(scanner_, 1, TokenKind::Metadata);
      token->use = scanner_.upcoming() == '=' ? Use::Definition : Use::Reference;
    } else {
      return false;
    }
    isAfterDef_ = false;
    return true;
  }

  void punctuation() {
    const auto isWide = [](char byte) { return static_cast<unsigned char>(byte) >= 0x80; };
    scanner_.emit(isWide(scanner_.peek()) ? scanner_.takeWhile(isWide) : scanner_.take(1),
                  TokenKind::Punctuation);
  }

  void bodyWord() {
    const char c = scanner_.peek();
    if (c == '"') {
      scanner_.quoted(TokenKind::String, false);
    } else if (!isIrNameChar(c)) {
      punctuation();
    } else {
      const Range word = scanner_.takeWhile(isIrNameChar);
      const std::string_view text = scanner_.slice(word);
      const bool isOpcode = beforeOpcode_ && isUpper(c);
      scanner_.emit(word, isOpcode                 ? TokenKind::Opcode
                          : isDigit(c) || c == '-' ? TokenKind::Number
                                                   : TokenKind::Keyword);
      isAfterDef_ |= text == "def" || text == "implicit-def";
      if (isOpcode) {
        beforeOpcode_ = false;
        isCall_ = contains(text, "CALL") || contains(text, "TCRETURN") || contains(text, "CHAIN");
      }
    }
  }

  void yamlWord() {
    const char c = scanner_.peek();
    const bool isQuote = c == '\'' || c == '"';
    if (isQuote && scanner_.peek(1) == c) {
      scanner_.emit(scanner_.take(2), TokenKind::Punctuation);
      key_ = {};
    } else if (isQuote && key_ == "name") {
      value(scanner_.quoted(TokenKind::String, false));
    } else if (!isIrNameChar(c) || (c == '-' && !isDigit(scanner_.peek(1)))) {
      punctuation();
      if (c != ':' && c != '\'')
        key_ = {};
    } else {
      Token& token = scanner_.emit(scanner_.takeWhile(isIrNameChar), TokenKind::String);
      if (scanner_.upcoming() == ':')
        key(token);
      else
        value(token);
    }
  }

  void key(Token& token) {
    token.kind = TokenKind::Key;
    key_ = scanner_.slice(token.range);
    isTopKey_ = token.range.begin == scanner_.line().begin;
    if (!isTopKey_)
      return;
    state_.mode = key_ == "body" ? Mode::MachineBody : Mode::Code;
    state_.list = key_ == "registers"    ? List::Registers
                  : key_ == "stack"      ? List::Stack
                  : key_ == "fixedStack" ? List::FixedStack
                                         : List::Other;
  }

  void value(Token& token) {
    const List list = state_.list;
    const auto name = [&](TokenKind kind, Use use, std::uint16_t marks) {
      token.kind = kind;
      token.use = use;
      token.marks |= marks | IsInYaml;
    };
    if (key_ == "name" && isTopKey_)
      name(TokenKind::Global, Use::Definition, IsFunction);
    else if (key_ == "name" && list == List::Stack)
      name(TokenKind::Value, Use::Reference, 0);
    else if (key_ == "id" && list == List::Registers)
      name(TokenKind::VirtualRegister, Use::Declaration, NeedsNumber);
    else if (key_ == "id" && list != List::Other)
      name(list == List::Stack ? TokenKind::StackObject : TokenKind::FixedStackObject, Use::Definition,
           NeedsNumber);
    else if (key_ == "class" && list == List::Registers)
      token.kind = TokenKind::RegisterClass;
    else if (isDigit(scanner_.charAt(token.range.begin)))
      token.kind = TokenKind::Number;
    key_ = {};
  }

  Scanner& scanner_;
  LexState& state_;
  std::string_view key_;
  bool isTopKey_ = false;
  /// The registers before an opcode are its results.
  bool beforeOpcode_ = false;
  bool isAfterDef_ = false;
  bool isCall_ = false;
};

} // namespace

void lexMir(Scanner& scanner) {
  LexState& state = scanner.state;
  const std::string_view line = scanner.rest();
  if (line.starts_with("---") || line.starts_with("...")) {
    const bool opensIr = line.front() == '-' && trimmed(line.substr(3)).starts_with('|');
    state = {opensIr ? Mode::EmbeddedIr : Mode::Code};
    scanner.emit(scanner.take(3), opensIr               ? TokenKind::Keyword
                                  : line.front() == '-' ? TokenKind::FunctionStart
                                                        : TokenKind::FunctionEnd);
  } else if (line.starts_with('#')) {
    scanner.emit(scanner.takeRest(), TokenKind::Comment);
  } else if (state.mode == Mode::EmbeddedIr) {
    lexIr(scanner);
  } else if (state.mode == Mode::MachineBody && !isLetter(scanner.peek())) {
    MirLine(scanner).body();
  } else {
    MirLine(scanner).yaml();
  }
}

} // namespace wavelens::syntax
