#include "features/semantic_tokens.h"

#include "text/strings.h"

#include <unordered_map>
#include <unordered_set>

namespace wavelens {
namespace {

using Kind = SemanticToken::Kind;
using syntax::Token;
using syntax::TokenKind;

class Classifier {
public:
  explicit Classifier(const Subject& subject) : index_(subject.index()) {
    for (const syntax::IndexRef& index : subject.unit()) {
      for (const syntax::Region& function : index->structure().functions)
        symbols_.emplace(index->slice(function.name), Kind::Function);
      for (const Token& token : index->names())
        if (token.use != syntax::Use::Reference)
          learn(*index, token);
    }
    // Those that macros define are known only to the assembler.
    if (subject.latest() && subject.language() == Language::Assembly)
      for (const Symbol& symbol : subject.latest()->program().symbols)
        if (symbol.isCode() || !symbol.assignments.empty())
          symbols_.emplace(symbol.name, symbol.isCode() ? Kind::Label : Kind::Variable);
  }

  std::optional<Kind> kindOf(const Token& token) const {
    const std::string_view text = index_.text(token);
    switch (token.kind) {
    case TokenKind::Symbol:
    case TokenKind::Global:
      if (const auto found = symbols_.find(text); found != symbols_.end())
        return found->second;
      return token.kind == TokenKind::Global && token.has(syntax::IsCalled) ? std::optional(Kind::Function)
                                                                            : std::nullopt;
    case TokenKind::Operation:
    case TokenKind::Macro:
      return macros_.contains(text) ? std::optional(Kind::Macro) : std::nullopt;
    case TokenKind::Parameter:
    case TokenKind::NamedArgument:
      return token.has(syntax::IsQuoted) ? std::nullopt : std::optional(Kind::Parameter);
    case TokenKind::Value:
      return arguments_.contains({index_.structure().functionAt(token.range.begin), text}) ? Kind::Parameter
                                                                                           : Kind::Variable;
    case TokenKind::NumericLabel:
    case TokenKind::Block:
    case TokenKind::MachineBlock:
      return Kind::Label;
    case TokenKind::VirtualRegister:
    case TokenKind::StackObject:
    case TokenKind::FixedStackObject:
      return Kind::Variable;
    case TokenKind::Type:
      return Kind::Type;
    case TokenKind::AttributeGroup:
    case TokenKind::Metadata:
      return Kind::Annotation;
    default:
      return std::nullopt;
    }
  }

private:
  void learn(const syntax::Index& index, const Token& token) {
    const std::vector<Offset>& data = index.structure().dataLabels;
    const bool isCode =
        token.has(syntax::IsLabel) && !std::binary_search(data.begin(), data.end(), token.range.begin);
    if (token.kind == TokenKind::Macro)
      macros_.insert(index.text(token));
    else if (token.has(syntax::IsArgument))
      arguments_.emplace(index.structure().functionAt(token.range.begin), index.text(token));
    else if (token.kind == TokenKind::Symbol || token.kind == TokenKind::Global)
      symbols_.emplace(index.text(token), token.has(syntax::IsFunction) ? Kind::Function
                                          : isCode                      ? Kind::Label
                                                                        : Kind::Variable);
  }

  const syntax::Index& index_;
  std::unordered_map<std::string_view, Kind> symbols_;
  std::unordered_set<std::string_view> macros_;
  std::set<std::pair<const syntax::Region*, std::string_view>> arguments_;
};

} // namespace

std::vector<SemanticToken> getSemanticTokens(const Subject& subject, Range range) {
  const Classifier classifier(subject);
  std::vector<SemanticToken> tokens;
  for (const Token& token : subject.index().namesIn(range))
    if (const std::optional<Kind> kind = classifier.kindOf(token))
      tokens.push_back({token.whole(), *kind, token.defines(),
                        startsWithAny(subject.index().text(token), {"llvm.", ".amdgcn.", ".option."})});
  return tokens;
}

} // namespace wavelens
