#include "features/source_places.h"

#include "program/source_map.h"
#include "text/strings.h"

#include <llvm/ADT/StringRef.h>

namespace wavelens {
namespace {

using syntax::TokenKind;

bool isLocDirective(const Subject& subject, const syntax::Line& line) {
  const auto operation = std::ranges::find(line.tokens, TokenKind::Operation, &syntax::Token::kind);
  return operation != line.tokens.end() && subject.index().slice(operation->whole()) == ".loc";
}

} // namespace

bool pointsToSource(const Subject& subject, const syntax::Line& line, const syntax::Token& token) {
  return isLocDirective(subject, line) ||
         isOneOf(subject.index().slice(token.whole()), {"!dbg", "!srcloc", "debug-location"});
}

std::vector<SourcePlace> sourceChainOf(const Subject& subject, const syntax::Line& line) {
  const Snapshot* snapshot = subject.latest();
  if (!snapshot || snapshot->program().contexts[TopLevel].file != CheckedFile || line.tokens.empty())
    return {};
  // A line of IR may be an instruction's second, and one of assembly may have a label in front.
  const auto operation = std::ranges::find(line.tokens, TokenKind::Operation, &syntax::Token::kind);
  const std::optional<Range> range =
      subject.toLatest((operation == line.tokens.end() ? line.tokens.front() : *operation).whole());
  if (!range || subject.index().structure().macroAt(line.range.begin))
    return {};
  return inlineChainOf(snapshot->program(), sourcePlaceOf(snapshot->program(), {{range->end, range->end}}));
}

std::optional<Place> sourceAt(const Subject& subject, Offset offset) {
  const syntax::Line line = subject.index().lineAt(offset);
  const syntax::Token* token = line.tokenAt(offset);
  if (token ? !pointsToSource(subject, line, *token) : !isLocDirective(subject, line))
    return std::nullopt;
  const std::vector<SourcePlace> chain = sourceChainOf(subject, line);
  if (chain.empty())
    return std::nullopt;
  const auto callsIn = [&](Range range) { return llvm::StringRef(subject.index().slice(range)).count("@["); };
  const std::size_t outerCalls = std::min(callsIn({offset, line.range.end}), chain.size() - 1);
  const SourcePlace& place =
      callsIn({line.range.begin, offset}) == 0 ? chain.front() : chain[chain.size() - 1 - outerCalls];
  const SourceRef file = SourceFiles(subject.latest()->program(), subject.files()).find(place.file).file;
  if (!file)
    return std::nullopt;
  const Offset at = file->offset({place.line - 1, std::max(place.column, 1U) - 1}, ColumnUnit::Byte);
  return Place{file, {at, at}};
}

std::string lineOf(SourceFiles& sources, const SourcePlace& place) {
  constexpr std::uint32_t MostCharacters = 100;
  const FoundSource& found = sources.find(place.file);
  if (!found.file || found.state == FoundSource::State::Changed || place.line > found.file->lineCount())
    return {};
  const SourceFile line({}, std::string(trimmed(found.file->slice(found.file->lineRange(place.line - 1)))));
  const Offset end = line.offset({0, MostCharacters}, ColumnUnit::CodePoint);
  return concat(line.slice({0, end}), end < line.text().size() ? "…" : "");
}

} // namespace wavelens
