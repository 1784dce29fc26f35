// One line of LLVM IR. Types and values share the `%` sigil, so their neighbours tell them apart.
#include "syntax/scanner.h"

#include "text/strings.h"

#include <utility>

namespace wavelens::syntax {
namespace {

using Part = LexState::Part;

bool isBuiltinType(std::string_view word) {
  return (word.starts_with('i') && isNumber(word.substr(1))) ||
         isOneOf(word,
                 {"void", "ptr", "float", "double", "half", "bfloat", "label", "metadata", "token", "fp128"});
}

class IrLine {
public:
  explicit IrLine(Scanner& scanner) : scanner_(scanner), state_(scanner.state) {}

  void lex() {
    while (scanner_.skipTrivia(";")) {
      const std::size_t count = scanner_.tokens.size();
      next();
      if (scanner_.tokens.size() > count)
        previous_ = scanner_.slice(scanner_.tokens.back().whole());
    }
  }

private:
  void next() {
    const char c = scanner_.peek();
    if (c == '%')
      local();
    else if (c == '@')
      global();
    else if (c == '!' && isIrNameChar(scanner_.peek(1)))
      metadata();
    else if (c == '#' && isDigit(scanner_.peek(1)))
      sigil(TokenKind::AttributeGroup);
    else if (c == '$')
      sigil(TokenKind::Comdat);
    else if (c == '"')
      string();
    else if (isIrNameChar(c) || c == '#')
      word();
    else
      punctuation();
  }

  Token* sigil(TokenKind kind) {
    Token* token = lexIrName(scanner_, 1, kind);
    if (token && scanner_.upcoming() == '=')
      token->use = Use::Definition;
    return token;
  }

  void metadata() {
    const bool isAttachment = !previous_.empty() && !isDigit(scanner_.peek(1));
    Token* token = sigil(TokenKind::Metadata);
    if (isAttachment && !token->defines())
      token->kind = TokenKind::Keyword;
  }

  void global() {
    Token* token = sigil(TokenKind::Global);
    if (!token)
      return;
    if (state_.part == Part::Result || isDeclare_) {
      token->use = isDeclare_ ? Use::Declaration : Use::Definition;
      token->marks |= IsFunction;
      state_.part = isDeclare_ ? Part::Outside : Part::Parameters;
      state_.depth = 0;
      isPrototype_ = std::exchange(isDeclare_, false);
    } else if (scanner_.upcoming() == '(' || std::exchange(isChain_, false)) {
      token->marks |= IsCalled;
      // These intrinsics take their callee as the first argument.
      isChain_ = startsWithAny(scanner_.slice(token->range),
                               {"llvm.amdgcn.cs.chain", "llvm.amdgcn.call.whole.wave"});
    }
  }

  void local() {
    isChain_ = false;
    Token* token = sigil(TokenKind::Value);
    if (!token)
      return;
    const char next = scanner_.upcoming();
    const bool isInBody = state_.part == Part::Body;
    const bool endsParameter = (next == ',' || next == ')' || next == '\0') && !previous_.empty() &&
                               !isOneOf(previous_, {"(", ",", "{", "x"});
    if (state_.part == Part::Parameters && state_.depth == 1 && endsParameter) {
      token->use = Use::Definition;
      token->marks |= IsArgument;
    } else if (isPrototype_ && endsParameter) {
      token->kind = TokenKind::Keyword;
    } else if (isInBody && token->defines()) {
      expectsOpcode_ = true;
    } else if (previous_ == "label" || (isPhi_ && previous_ == "," && next == ']')) {
      token->kind = TokenKind::Block;
    } else if (!isInBody || standsForType(next)) {
      token->kind = TokenKind::Type;
    }
  }

  bool standsForType(char next) const {
    if (next == '%' || next == '@' || next == '*' || next == '{' || next == '[')
      return true;
    const std::string_view word =
        scanner_.slice({scanner_.endOfRun(scanner_.at, isSpace),
                        scanner_.endOfRun(scanner_.endOfRun(scanner_.at, isSpace), isWordChar)});
    return isOneOf(word, {"poison", "undef", "zeroinitializer", "addrspace"}) || inTypeArgument_ ||
           isOneOf(previous_,
                   {"alloca", "load", "volatile", "getelementptr", "inbounds", "nuw", "nusw", "x", "to"});
  }

  void string() {
    Token& token = scanner_.quoted(TokenKind::String, false);
    if (state_.part == Part::Body && previous_.empty() && scanner_.peek() == ':') {
      token.kind = TokenKind::Block;
      token.use = Use::Definition;
    } else if (previous_ != "=" &&
               (isAttributes_ || state_.part == Part::Attributes || isPrototype_ ||
                (state_.part == Part::Body && (previous_ == ")" || scanner_.peek() == '=')))) {
      token.kind = TokenKind::Attribute;
    }
  }

  void word() {
    const Offset begin = scanner_.at++;
    const Range range{begin, scanner_.takeWhile(isIrNameChar).end};
    const std::string_view text = scanner_.slice(range);
    if (state_.part == Part::Body && expectsOpcode_ && scanner_.peek() == ':') {
      scanner_.emit(range, TokenKind::Block, Use::Definition);
    } else if (isDigit(text.front()) || text.front() == '-') {
      scanner_.emit(range, TokenKind::Number);
    } else if (isBuiltinType(text)) {
      scanner_.emit(range, TokenKind::BuiltinType);
      expectsOpcode_ = false;
    } else if (previous_.empty() && isOneOf(text, {"define", "declare", "attributes"})) {
      topLevel(range, text);
    } else if (state_.part == Part::Body && expectsOpcode_ &&
               !isOneOf(text, {"tail", "musttail", "notail"})) {
      scanner_.emit(range, TokenKind::Opcode);
      expectsOpcode_ = false;
      isPhi_ = text == "phi";
    } else {
      scanner_.emit(range, TokenKind::Keyword);
    }
  }

  /// These words start afresh, so a function that lacks its `}` spoils nothing after it.
  void topLevel(Range range, std::string_view text) {
    const bool isDefine = text == "define";
    scanner_.emit(range, isDefine ? TokenKind::FunctionStart : TokenKind::Keyword);
    state_.part = isDefine ? Part::Result : Part::Outside;
    state_.depth = 0;
    isDeclare_ = text == "declare";
    isAttributes_ = text == "attributes";
  }

  void punctuation() {
    const char c = scanner_.peek();
    const auto isWide = [](char byte) { return static_cast<unsigned char>(byte) >= 0x80; };
    Token& token =
        scanner_.emit(isWide(c) ? scanner_.takeWhile(isWide) : scanner_.take(1), TokenKind::Punctuation);
    inTypeArgument_ = c == '(' && isOneOf(previous_, {"byval", "byref", "sret", "elementtype", "inalloca"});
    if (state_.part == Part::Parameters) {
      const bool closes = (c == ')' || c == '}') && state_.depth > 0;
      state_.depth += (c == '(' || c == '{') - closes;
      if (closes && state_.depth == 0)
        state_.part = Part::Attributes;
    } else if (c == '{' && state_.part >= Part::Attributes) {
      expectsOpcode_ |= state_.part == Part::Attributes;
      state_.part = Part::Body;
      ++state_.depth;
    } else if (c == '}' && state_.part == Part::Body) {
      state_.depth = previous_.empty() ? 0 : state_.depth - 1;
      if (state_.depth == 0) {
        token.kind = TokenKind::FunctionEnd;
        state_.part = Part::Outside;
      }
    }
  }

  Scanner& scanner_;
  LexState& state_;
  std::string_view previous_;
  bool expectsOpcode_ = true;
  bool isDeclare_ = false;
  /// After the name of a `declare`.
  bool isPrototype_ = false;
  bool isAttributes_ = false;
  bool isPhi_ = false;
  bool isChain_ = false;
  bool inTypeArgument_ = false;
};

} // namespace

Token* lexIrName(Scanner& scanner, std::uint8_t lead, TokenKind kind) {
  const Range sigil = scanner.take(lead);
  if (scanner.peek() != '"' && !isIrNameChar(scanner.peek())) {
    scanner.emit(sigil, TokenKind::Punctuation);
    return nullptr;
  }
  Token& token = scanner.peek() == '"' ? scanner.quoted(kind, false)
                                       : scanner.emit(scanner.takeWhile(isIrNameChar), kind);
  token.lead += lead;
  return &token;
}

void lexIr(Scanner& scanner) { IrLine(scanner).lex(); }

} // namespace wavelens::syntax
