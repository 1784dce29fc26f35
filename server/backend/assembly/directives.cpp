#include "backend/assembly/directives.h"

#include "backend/assembly/session.h"
#include "backend/assembly/statement_edges.h"
#include "text/strings.h"

#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCExpr.h>
#include <llvm/MC/MCParser/MCAsmParser.h>
#include <llvm/Support/Casting.h>

namespace wavelens {
namespace {

using Kind = Declaration::Kind;

/// Reads ahead, then puts the lexer back just after the directive.
class Preview {
public:
  Preview(Session& session, std::string_view directive)
      : session_(session), parser_(session.parser()), directive_(directive) {}
  ~Preview() {
    parser_.clearPendingErrors();
    parser_.getLexer().setBuffer(session_.sources.bufferOf(directive_.data()), directive_.data());
    parser_.getLexer().Lex();
    do
      parser_.getLexer().Lex();
    while (token().is(llvm::AsmToken::Comment));
  }
  Preview(const Preview&) = delete;
  Preview& operator=(const Preview&) = delete;

  const llvm::AsmToken& token() const { return parser_.getTok(); }
  const char* position() const { return token().getLoc().getPointer(); }
  bool atLineEnd() const {
    return token().is(llvm::AsmToken::EndOfStatement) || token().is(llvm::AsmToken::Eof);
  }
  void advance() {
    do
      parser_.getLexer().Lex();
    while (token().is(llvm::AsmToken::Comment));
  }
  void skipLine() {
    while (!atLineEnd())
      advance();
    advance();
  }

  const llvm::MCExpr* expression() {
    const llvm::MCExpr* value = nullptr;
    return atLineEnd() || parser_.parseExpression(value) ? nullptr : value;
  }
  std::optional<std::int64_t> number() {
    const auto* constant = llvm::dyn_cast_or_null<llvm::MCConstantExpr>(expression());
    return constant ? std::optional(constant->getValue()) : std::nullopt;
  }

  /// Reads an expression as the value of the newest declaration's new setting.
  void addSetting(std::string key, Site keySite) {
    const char* begin = position();
    const llvm::MCExpr* value = expression();
    const std::string_view text = statementAt({begin, std::max(begin, position())});
    std::vector<Setting>& settings = session_.program.declarations.back().root.children;
    if (value)
      session_.lateSettings.emplace_back(session_.program.declarations.size() - 1, settings.size(), value);
    settings.push_back(
        {Setting::Shape::Scalar, std::move(key), keySite, std::string(text), session_.sources.siteOf(text)});
  }

private:
  Session& session_;
  llvm::MCAsmParser& parser_;
  std::string_view directive_;
};

/// Finds the directive's twin in the same buffer, and gives the lines in between.
std::optional<std::string_view> openBlock(Session& session, std::string_view directive) {
  const std::string twin = concat(".end_", directive.substr(1));
  const std::string_view text = session.sources.textFrom(directive.data());
  const std::string_view lines = afterStatement(text);
  for (std::string_view rest = lines; !rest.empty(); rest = afterStatement(rest)) {
    const std::string_view name = identifierAt(skipBlanks(rest));
    if (name == directive)
      break;
    if (name == twin) {
      session.block = {directive, {text.data(), name.data() + name.size()}};
      return std::string_view(lines.data(), rest.data());
    }
  }
  return std::nullopt;
}

Declaration& declare(Session& session, Kind kind) {
  session.block.declaration = session.program.declarations.size();
  return session.program.declarations.emplace_back(
      Declaration{kind, session.site(), NoSymbol, {Setting::Shape::Map}});
}

void readDescriptor(Session& session, std::string_view directive, Kind kind) {
  const std::optional<std::string_view> lines = openBlock(session, directive);
  if (!lines)
    return;
  Preview preview(session, directive);
  Declaration& declaration = declare(session, kind);
  if (kind == Kind::KernelCode)
    declaration.function = session.recorder.labelHere();
  else if (preview.token().is(llvm::AsmToken::Identifier) || preview.token().is(llvm::AsmToken::String))
    declaration.function = session.recorder.symbolNamed(preview.token().getIdentifier());
  for (preview.skipLine(); preview.position() < lines->data() + lines->size(); preview.skipLine()) {
    if (!preview.token().is(llvm::AsmToken::Identifier))
      continue;
    const std::string_view key = preview.token().getString();
    preview.advance();
    if (preview.token().is(llvm::AsmToken::Equal))
      preview.advance();
    preview.addSetting(std::string(key), session.sources.siteOf(key));
  }
}

void readYaml(Session& session, std::string_view directive, Kind kind) {
  const std::optional<std::string_view> lines = openBlock(session, directive);
  if (!lines)
    return;
  Metadata metadata = readMetadata(*lines, session.sources);
  declare(session, kind).root = std::move(metadata.root);
  session.block.syntaxError = std::move(metadata.syntaxError);
}

void readPalRegisters(Session& session, std::string_view directive) {
  Preview preview(session, directive);
  session.block = {directive, statementAt(session.sources.textFrom(directive.data()))};
  declare(session, Kind::PalMetadata);
  while (!preview.atLineEnd()) {
    const Site keySite = session.sources.siteOf(preview.token().getString());
    const std::optional<std::int64_t> key = preview.number();
    if (!key || !preview.token().is(llvm::AsmToken::Comma))
      return;
    preview.advance();
    preview.addSetting(std::to_string(*key), keySite);
    if (!preview.token().is(llvm::AsmToken::Comma))
      return;
    preview.advance();
  }
}

} // namespace

void previewDirective(Session& session, std::string_view directive) {
  const llvm::AsmToken& operand = session.parser().getTok();
  if (directive == ".rept" || directive == ".rep") {
    // LLVM writes out all the repetitions before it assembles the first.
    if (Preview(session, directive).number().value_or(0) >
        static_cast<std::int64_t>(session.order.limits.instructions))
      session.passInstructionLimit();
  } else if (directive == ".macro" && operand.is(llvm::AsmToken::Identifier)) {
    session.program.macroNames.push_back(operand.getString().str());
  } else if (isOneOf(directive, {".extern", ".comm", ".lcomm", ".amdgpu_lds"}) &&
             operand.is(llvm::AsmToken::Identifier)) {
    const SymbolId declared = session.recorder.symbolNamed(operand.getString());
    session.program.symbols[declared].isDeclared = true;
  } else if (directive == ".end") {
    session.noteEnd();
  } else if (!directive.starts_with(".amd")) {
    return;
  } else if (directive == ".amdhsa_kernel") {
    readDescriptor(session, directive, Kind::Descriptor);
  } else if (directive == ".amd_kernel_code_t") {
    readDescriptor(session, directive, Kind::KernelCode);
  } else if (directive == ".amdgpu_metadata") {
    readYaml(session, directive, Kind::HsaMetadata);
  } else if (directive == ".amdgpu_pal_metadata") {
    readYaml(session, directive, Kind::PalMetadata);
  } else if (directive == ".amd_amdgpu_hsa_metadata") {
    openBlock(session, directive);
  } else if (directive == ".amd_amdgpu_pal_metadata") {
    readPalRegisters(session, directive);
  } else if (directive == ".amdgpu_hsa_kernel" && operand.is(llvm::AsmToken::Identifier)) {
    const SymbolId kernel = session.recorder.symbolNamed(operand.getString());
    session.program.symbols[kernel].isFunction = true;
  } else if (directive == ".amdgcn_target" && operand.is(llvm::AsmToken::String)) {
    session.program.statedTarget = operand.getStringContents();
  } else if (directive == ".amdhsa_code_object_version") {
    session.program.codeObjectVersion = Preview(session, directive).number().value_or(0);
  }
}

} // namespace wavelens
