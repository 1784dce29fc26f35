#include "backend/preprocessor/places.h"

#include "backend/assembly/statement_edges.h"
#include "backend/translation.h"

#include <clang/Lex/Lexer.h>

namespace wavelens {

std::optional<FileId> ClangPlaces::fileOf(clang::FileID buffer) const {
  const clang::OptionalFileEntryRef file = sources_.getFileEntryRefForID(buffer);
  return file ? std::optional<FileId>(file->getUniqueID().getFile()) : std::nullopt;
}

ContextId ClangPlaces::contextOfFile(clang::FileID buffer) {
  if (buffer == sources_.getMainFileID())
    return TopLevel;
  if (const auto known = known_.find(buffer); known != known_.end())
    return known->second;
  // Clang points at the file's name, or at the end of the macro that gives it.
  const auto [includer, name] = sources_.getDecomposedExpansionLoc(sources_.getIncludeLoc(buffer));
  const std::string_view text = sources_.getBufferData(includer);
  const std::size_t hash = std::min<std::size_t>(text.rfind('#', name), name);
  const Site entry = ofText(sources_.getComposedLoc(includer, hash), statementAt(text.substr(hash)).size());
  contexts_.push_back({Context::Kind::Include, *fileOf(buffer), entry});
  return known_[buffer] = contexts_.size() - 1;
}

Site ClangPlaces::ofText(clang::SourceLocation begin, unsigned size) {
  const auto [buffer, offset] = sources_.getDecomposedLoc(begin);
  if (buffer != sources_.getMainFileID() && !fileOf(buffer))
    return {};
  return {{offset, offset + size}, contextOfFile(buffer)};
}

Site ClangPlaces::ofTokens(clang::SourceRange tokens) {
  const Site first = ofToken(tokens.getBegin());
  const Site last = ofToken(tokens.getEnd());
  return joinSites(contexts_, first, last);
}

Site ClangPlaces::ofToken(clang::SourceLocation token) {
  if (token.isInvalid())
    return {};
  const auto sizeAt = [&](clang::SourceLocation at) {
    return clang::Lexer::MeasureTokenLength(at, sources_, language_);
  };
  if (token.isFileID())
    return ofText(token, sizeAt(token));
  const clang::SourceRange use = sources_.getImmediateExpansionRange(token).getAsRange();
  if (sources_.isMacroArgExpansion(token))
    return ofToken(use.getBegin());
  const clang::SourceLocation spelling = sources_.getSpellingLoc(token);
  const auto [buffer, offset] = sources_.getDecomposedLoc(spelling);
  const std::optional<FileId> file = fileOf(buffer);
  if (!file)
    return ofTokens(use);
  const clang::FileID expansion = sources_.getFileID(token);
  if (!known_.contains(expansion)) {
    const Site entry = ofTokens(use);
    contexts_.push_back({Context::Kind::Macro, *file, entry});
    known_[expansion] = contexts_.size() - 1;
  }
  return {{offset, offset + sizeAt(spelling)}, known_[expansion]};
}

} // namespace wavelens
