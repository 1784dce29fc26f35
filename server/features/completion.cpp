#include "features/completion.h"

#include "features/completion_list.h"
#include "syntax/scanner.h"

#include <algorithm>

namespace wavelens {
namespace {

/// Of each quality of match. An editor shows a dozen, and asks again as the word grows.
constexpr std::size_t MostItems = 400;

/// The cursor is in a name that this line defines, so no name that exists can stand there.
bool isMakingName(const Subject& subject, const syntax::Line& line, Offset offset) {
  // Machine code may define a register again.
  return std::ranges::any_of(line.tokens, [&](const syntax::Token& token) {
    return token.defines() && token.whole().touches(offset) && syntax::isIndexed(token.kind) &&
           (subject.language() != Language::Mir || token.kind != syntax::TokenKind::VirtualRegister);
  });
}

} // namespace

CompletionList::CompletionList(const Subject& subject, Offset offset)
    : subject(subject), line(subject.index().lineAt(offset)),
      word_{std::min(offset, line.range.end), std::min(offset, line.range.end)} {}

void CompletionList::startWord(bool (*isWordChar)(char)) {
  while (word_.begin > line.range.begin && isWordChar(subject.file().text()[word_.begin - 1]))
    --word_.begin;
}

CompletionItem* CompletionList::add(std::string_view label, Kind kind, std::string_view documentation) {
  const Match match = matchOf(typed(), label);
  if (match == Match::None || label.empty())
    return nullptr;
  std::deque<CompletionItem>& items = ranks_[match];
  isIncomplete_ |= items.size() == MostItems;
  if (items.size() == MostItems || !labels_.emplace(label).second)
    return nullptr;
  CompletionItem& item =
      items.emplace_back(CompletionItem{std::string(label), kind, "", std::string(documentation)});
  // A bracket comes with its partner, with the cursor between them, or not at all.
  if (label.ends_with('(')) {
    item.insertion = label.substr(0, label.size() - 1);
    if (subject.file().slice({word_.end, word_.end + 1}) != "(")
      item.snippet = item.label + "$1)$0";
  }
  return &item;
}

void CompletionList::add(const reference::Glossary& glossary, Kind kind) {
  for (const reference::Term& term : glossary.terms())
    add(term.names, kind, term.meaning);
}

void CompletionList::addNames(const syntax::Index& index, Range within, syntax::TokenKind tokenKind,
                              std::string_view sigil, Kind kind) {
  for (const syntax::Token& token : index.namesIn(within)) {
    const bool isBeingTyped = &index == &subject.index() && token.whole().touches(word_.end);
    if (token.kind != tokenKind || token.use == syntax::Use::Reference || isBeingTyped)
      continue;
    const std::string_view quote = token.has(syntax::IsQuoted) && !token.has(syntax::IsInYaml) ? "\"" : "";
    add(std::string(sigil).append(quote).append(index.text(token)).append(quote),
        token.has(syntax::IsFunction) ? Kind::Function
        : token.has(syntax::IsLabel)  ? Kind::Label
                                      : kind);
  }
}

Completions CompletionList::finish() {
  Completions completions{word_, {}, isIncomplete_};
  for (auto& [match, items] : ranks_)
    std::move(items.begin(), items.end(), std::back_inserter(completions.items));
  return completions;
}

Completions complete(const Subject& subject, Offset offset) {
  CompletionList list(subject, offset);
  const bool isInComment =
      (list.line.tokens.empty() && list.line.state.inComment) ||
      std::any_of(list.line.tokens.begin(), list.line.tokens.end(), [&](const syntax::Token& token) {
        const bool isClosed = offset == token.range.end && subject.index().text(token).ends_with("*/");
        return token.kind == syntax::TokenKind::Comment && token.range.begin < offset &&
               offset <= token.range.end && !isClosed;
      });
  if (isInComment || isMakingName(subject, list.line, offset))
    return list.finish();
  if (subject.language() == Language::Assembly)
    completeAssembly(list);
  else if (subject.language() == Language::Ir || list.line.state.mode == syntax::LexState::Mode::EmbeddedIr)
    completeIr(list);
  else
    completeMir(list);
  return list.finish();
}

} // namespace wavelens
