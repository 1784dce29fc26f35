// One line of assembly: its labels, its operation and its operands.
#include "syntax/scanner.h"

#include "isa/registers.h"
#include "text/strings.h"

namespace wavelens::syntax {
namespace {

using Mode = LexState::Mode;

constexpr std::string_view Comments = ";/";
constexpr std::string_view CommentsAtStart = ";/#";

/// What the words after an operation are.
enum class Operands : std::uint8_t { Instruction, Expressions, Words, Parameters, Repeated, Path, Macro };

struct Shape {
  Operands operands = Operands::Expressions;
  /// Of the first operand.
  Use use = Use::Reference;
  std::uint16_t marks = 0;
};

Shape shapeOfDirective(std::string_view name, std::string_view rest) {
  if (isOneOf(name, {".set", ".equ", ".equiv", ".comm", ".lcomm", ".amdgpu_lds"}))
    return {Operands::Expressions, Use::Definition};
  if (isOneOf(name, {".amdhsa_kernel", ".amdgpu_hsa_kernel"}))
    return {Operands::Expressions, Use::Declaration, IsFunction};
  if (name == ".type" && (contains(rest, "function") || contains(rest, "STT_FUNC")))
    return {Operands::Expressions, Use::Reference, IsFunction};
  if (isOneOf(name, {".globl", ".global", ".weak", ".protected"}))
    return {Operands::Expressions, Use::Reference, IsExported};
  if (name == ".macro")
    return {Operands::Parameters};
  if (name == ".purgem")
    return {Operands::Macro};
  if (name == ".irp" || name == ".irpc")
    return {Operands::Repeated};
  if (name == ".include" || name == ".incbin")
    return {Operands::Path};
  if (isOneOf(name, {".section", ".pushsection", ".loc", ".file", ".cfi_sections"}))
    return {Operands::Words};
  return {};
}

Mode modeAfter(std::string_view directive, Mode mode) {
  if (directive == ".amdgpu_metadata" || directive == ".amd_amdgpu_hsa_metadata")
    return Mode::HsaMetadata;
  if (directive == ".amdgpu_pal_metadata")
    return Mode::PalMetadata;
  if (directive == ".amdhsa_kernel")
    return Mode::Descriptor;
  if (directive == ".amd_kernel_code_t")
    return Mode::KernelCode;
  return directive.starts_with(".end_amd") ? Mode::Code : mode;
}

/// After a macro's name, a word such as `done` is more likely a label than a modifier.
bool looksLikeMnemonic(std::string_view word) {
  return startsWithAny(lowerCase(word), {"v_", "s_", "ds_", "buffer_", "tbuffer_", "global_", "flat_",
                                         "scratch_", "image_", "exp"});
}

class AssemblyLine {
public:
  explicit AssemblyLine(Scanner& scanner) : scanner_(scanner) {}

  void lex() {
    if (!preprocessorDirective()) {
      while (scanner_.skipTrivia(CommentsAtStart) && label()) {
      }
      if (scanner_.done() || listingHeading())
        return;
      head();
    }
    while (scanner_.skipTrivia(Comments))
      operand();
  }

private:
  /// Takes a directive of the C preprocessor up to its operands. `# if so` is a remark, so after a space it
  /// needs a name in capitals or a path.
  bool preprocessorDirective() {
    const Offset hash = scanner_.endOfRun(scanner_.at, isSpace);
    if (scanner_.state.inComment || scanner_.charAt(hash) != '#')
      return false;
    const Offset begin = scanner_.endOfRun(hash + 1, isSpace), end = scanner_.endOfRun(begin, isWordChar);
    const std::string_view name = scanner_.slice({begin, end});
    const Offset next = scanner_.endOfRun(end, isSpace);
    const char first = scanner_.charAt(next);
    const bool isPlausible =
        begin == hash + 1 || isUpper(first) || first == '_' || first == '"' || first == '<';
    if (!isPlausible || !isOneOf(name, {"define", "undef", "include", "if", "ifdef", "ifndef", "elif"}))
      return false;
    scanner_.emit({hash, end}, TokenKind::Keyword);
    scanner_.at = next;
    if (name == "define" && isWordChar(first)) {
      emitSymbol(scanner_, scanner_.takeWhile(isWordChar), Use::Definition, 0);
    } else if (name == "include" && first == '<') {
      scanner_.take(1);
      scanner_.emit(scanner_.takeWhile([](char c) { return c != '>'; }), TokenKind::IncludePath);
    } else if (name == "include") {
      shape_.operands = Operands::Path;
    }
    if (name == "define")
      shape_.operands = Operands::Instruction;
    return true;
  }

  Range wordAhead() const {
    if (scanner_.peek() != '"')
      return {scanner_.at, endOfWord(scanner_, scanner_.at)};
    const Offset close = scanner_.endOfRun(scanner_.at + 1, [](char c) { return c != '"'; });
    return {scanner_.at, std::min(close + 1, scanner_.line().end)};
  }
  bool isBuilt(Range word) const { return contains(scanner_.slice(word), "\\"); }

  void name(Range word, Use use, std::uint16_t marks) {
    const std::size_t first = scanner_.tokens.size();
    if (scanner_.peek() == '"') {
      Token& token = scanner_.quoted(TokenKind::Symbol, false);
      token.use = use;
      token.marks |= marks;
    } else if (isBuilt(word)) {
      lexBuiltWord(scanner_);
      // A macro that defines its argument is where the argument's symbol comes from.
      if (use == Use::Definition && scanner_.tokens[first].kind == TokenKind::Parameter)
        scanner_.tokens[first].use = Use::Declaration;
    } else {
      emitSymbol(scanner_, scanner_.take(word.size()), use, marks);
    }
  }

  bool label() {
    const Range word = wordAhead();
    const Offset colon = scanner_.endOfRun(word.end, isSpace);
    if (word.size() == 0 || scanner_.charAt(colon) != ':')
      return false;
    if (isNumber(scanner_.slice(word)))
      scanner_.emit(word, TokenKind::NumericLabel, Use::Definition, IsLabel);
    else
      name(word, Use::Definition, IsLabel);
    scanner_.at = colon;
    scanner_.emit(scanner_.take(1), TokenKind::Punctuation);
    return true;
  }

  /// llvm-objdump's `0000000000001000 <name>:`.
  bool listingHeading() {
    const std::string_view rest = scanner_.rest();
    if (!isDigit(rest.front()) && rest.front() != '<')
      return false;
    const std::size_t open = rest.find('<');
    const std::size_t close = rest.rfind(">:");
    if (open == std::string_view::npos || close == std::string_view::npos || close <= open + 1)
      return false;
    scanner_.take(open + 1);
    const Range heading = scanner_.take(close - open - 1);
    const std::string_view text = scanner_.slice(heading);
    const bool isLocal = text.starts_with('L') && isNumber(text.substr(1));
    scanner_.emit(heading, TokenKind::Symbol, Use::Definition, isLocal ? IsLabel : IsLabel | IsFunction);
    return true;
  }

  void head() {
    const Range word = wordAhead();
    if (word.size() == 0)
      return;
    const Offset next = scanner_.endOfRun(word.end, isSpace);
    const bool isAssignment = scanner_.charAt(next) == '=' && scanner_.charAt(next + 1) != '=';
    const bool isField = scanner_.state.mode == Mode::KernelCode && scanner_.peek() != '.';
    if (isField && !isBuilt(word)) {
      scanner_.emit(scanner_.take(word.size()), TokenKind::Key);
    } else if (isAssignment) {
      name(word, Use::Definition, 0);
    } else if (isBuilt(word)) {
      lexBuiltWord(scanner_);
      shape_.operands = Operands::Instruction;
    } else if (scanner_.peek() == '.') {
      scanner_.emit(scanner_.take(word.size()), TokenKind::Operation, Use::Reference, IsDotted);
      const std::string directive = lowerCase(scanner_.slice(word));
      shape_ = shapeOfDirective(directive, scanner_.rest());
      if (const Mode mode = modeAfter(directive, scanner_.state.mode); mode != scanner_.state.mode)
        scanner_.state = {mode};
    } else if (scanner_.peek() != '"') {
      scanner_.emit(scanner_.take(word.size()), TokenKind::Operation);
      operation_ = scanner_.slice(word);
      shape_.operands = Operands::Instruction;
    }
  }

  void operand() {
    const char c = scanner_.peek();
    if (!isBuiltChar(c) && c != '"') {
      punctuation();
      return;
    }
    const Range word = wordAhead();
    if (c == '"')
      string(word);
    else if (isBuilt(word))
      name(word, count_ == 0 ? shape_.use : Use::Reference, 0);
    else if (isDigit(c))
      number(word);
    else
      plainWord(word);
    ++count_;
    previous_ = ' ';
  }

  void punctuation() {
    const char c = scanner_.peek();
    if (c == '@' && isLetter(scanner_.peek(1))) {
      const Offset begin = scanner_.at++;
      scanner_.emit({begin, scanner_.takeWhile(isWordChar).end}, TokenKind::Keyword);
      return;
    }
    if (c == '\'' && scanner_.peek(2) == '\'') {
      scanner_.emit(scanner_.take(3), TokenKind::Number);
      return;
    }
    if (c == ':' && scanner_.peek(1) == ':') {
      secondOfPair();
      return;
    }
    if (c == '[') {
      ++brackets_;
      indices_ += previous_ == ' ' || indices_ > 0;
    } else if (c == ']') {
      brackets_ -= brackets_ > 0;
      indices_ -= indices_ > 0;
    }
    // All the bytes of a character outside ASCII go into one token.
    const auto isWide = [](char byte) { return static_cast<unsigned char>(byte) >= 0x80; };
    scanner_.emit(isWide(c) ? scanner_.takeWhile(isWide) : scanner_.take(1), TokenKind::Punctuation);
    previous_ = c == ']' || c == ')' ? ')' : c;
  }

  /// The `:: v_dual_mov_b32` of VOPD.
  void secondOfPair() {
    scanner_.emit(scanner_.take(2), TokenKind::Punctuation);
    scanner_.takeWhile(isSpace);
    if (const Range word = wordAhead(); isLetter(scanner_.peek()) && !isBuilt(word))
      scanner_.emit(scanner_.take(word.size()), TokenKind::Operation);
    previous_ = ',';
  }

  void string(Range word) {
    const bool isName = shape_.operands == Operands::Instruction ||
                        (count_ == 0 && (shape_.use != Use::Reference || shape_.marks != 0)) ||
                        isAfter(".size");
    if (isBuilt(word))
      stringWithParameters();
    else if (shape_.operands == Operands::Path)
      scanner_.quoted(TokenKind::IncludePath, true);
    else if (isName)
      name(word, shape_.use, shape_.marks);
    else
      scanner_.quoted(TokenKind::String, true);
  }

  bool isAfter(std::string_view text) const {
    return !scanner_.tokens.empty() && scanner_.slice(scanner_.tokens.back().range) == text;
  }

  /// A macro's arguments are put in inside strings too.
  void stringWithParameters() {
    const Range whole = scanner_.quoted(TokenKind::String, true).whole();
    scanner_.tokens.pop_back();
    Offset plain = whole.begin;
    for (Offset at = whole.begin; at + 1 < whole.end; ++at) {
      if (scanner_.charAt(at) != '\\')
        continue;
      const Range parameter{at + 1, scanner_.endOfRun(at + 1, isSymbolChar)};
      if (parameter.size() == 0) {
        ++at;
        continue;
      }
      if (plain < at)
        scanner_.emit({plain, at}, TokenKind::String);
      scanner_.emit(parameter, TokenKind::Parameter, Use::Reference, IsQuoted).lead = 1;
      plain = parameter.end;
    }
    if (plain < whole.end)
      scanner_.emit({plain, whole.end}, TokenKind::String);
  }

  void number(Range word) {
    const std::string_view text = scanner_.slice(scanner_.take(word.size()));
    if ((text.back() == 'b' || text.back() == 'f') && isNumber(text.substr(0, text.size() - 1)))
      scanner_.emit({word.begin, word.end - 1}, TokenKind::NumericLabel).trail = 1;
    else
      scanner_.emit(word, TokenKind::Number);
  }

  void plainWord(Range word) {
    const bool isFirst = count_ == 0;
    const Operands operands = shape_.operands;
    scanner_.take(word.size());
    const bool isQualifier = operands == Operands::Parameters && previous_ == ':';
    // `.section NAME,"axG",@progbits,SYMBOL,comdat` names the symbol of a group.
    const bool isPlain = operands == Operands::Words && !scanner_.rest().starts_with(",comdat");
    if (isPlain || isQualifier || scanner_.slice(word) == ".")
      scanner_.emit(word, TokenKind::Keyword);
    else if (isFirst && operands == Operands::Macro)
      scanner_.emit(word, TokenKind::Macro);
    else if (isFirst && operands == Operands::Parameters)
      scanner_.emit(word, TokenKind::Macro, Use::Definition);
    else if (operands == Operands::Parameters ? previous_ == ' ' || previous_ == ',' || previous_ == ')'
                                              : isFirst && operands == Operands::Repeated)
      scanner_.emit(word, TokenKind::Parameter, Use::Definition);
    else if (isFirst && shape_.use != Use::Reference)
      emitSymbol(scanner_, word, shape_.use, shape_.marks);
    else if (const TokenKind kind = kindOfWord(word); kind != TokenKind::Symbol)
      scanner_.emit(word, kind);
    else
      emitSymbol(scanner_, word, Use::Reference,
                 operands == Operands::Instruction ? +IsCalled : shape_.marks);
  }

  TokenKind kindOfWord(Range word) const {
    const std::string_view text = scanner_.slice(word);
    const Offset after = scanner_.endOfRun(word.end, isSpace);
    const char next = scanner_.charAt(after);
    if (indices_ > 0)
      return TokenKind::Symbol;
    if (next == '=' && scanner_.charAt(after + 1) != '=')
      return TokenKind::NamedArgument;
    if (next == '[' && isRegisterFile(text))
      return TokenKind::Register;
    if (scanner_.charAt(word.end) == '(')
      return TokenKind::Modifier;
    if (shape_.operands != Operands::Instruction)
      return TokenKind::Symbol;
    const bool followsOperand = count_ > 0 && (previous_ == ' ' || previous_ == ')');
    if ((next == ':' && brackets_ == 0 && scanner_.charAt(after + 1) != ':') ||
        (followsOperand && isFlag(text) && looksLikeMnemonic(operation_)))
      return TokenKind::Modifier;
    return registersSpelt(text) ? TokenKind::Register : TokenKind::Symbol;
  }

  Scanner& scanner_;
  Shape shape_;
  std::string_view operation_;
  /// Words after the operation so far.
  unsigned count_ = 0;
  unsigned brackets_ = 0;
  /// Those of `brackets_` that hold a register's index.
  unsigned indices_ = 0;
  /// The last punctuation; a blank after a word, and `)` after any closing bracket.
  char previous_ = ',';
};

} // namespace

void lexAssembly(Scanner& scanner) {
  const Mode mode = scanner.state.mode;
  const bool isYaml = mode == Mode::HsaMetadata || mode == Mode::PalMetadata;
  // A macro's end also ends metadata that is being typed in it.
  if (isYaml && !startsWithAny(trimmed(scanner.rest()), {".end_amd", ".endm"})) {
    lexMetadata(scanner);
    return;
  }
  if (isYaml)
    scanner.state = {};
  AssemblyLine(scanner).lex();
}

} // namespace wavelens::syntax
