#include "backend/preprocessor/observer.h"

namespace wavelens {
namespace {

constexpr std::size_t LongestExpansion = 1024;

} // namespace

PreprocessorObserver::File* PreprocessorObserver::fileOf(clang::FileID buffer) {
  const std::optional<FileId> id = places_.fileOf(buffer);
  return id ? &byFile_[*id] : nullptr;
}

Offset PreprocessorObserver::endOfToken(clang::SourceLocation token) const {
  return sources_.getFileOffset(token) + clang::Lexer::MeasureTokenLength(token, sources_, language_);
}

void PreprocessorObserver::LexedFileChanged(clang::FileID buffer, LexedFileChangeReason reason,
                                            clang::SrcMgr::CharacteristicKind /*kind*/,
                                            clang::FileID previous, clang::SourceLocation /*where*/) {
  if (reason == LexedFileChangeReason::ExitFile) {
    depth_ -= places_.fileOf(previous) ? 1 : 0;
  } else if (File* file = fileOf(buffer)) {
    ++file->inclusions;
    if (buffer != sources_.getMainFileID())
      onInclude_(places_.ofText(sources_.getLocForStartOfFile(buffer), 0), ++depth_);
  }
}

void PreprocessorObserver::SourceRangeSkipped(clang::SourceRange range, clang::SourceLocation endif) {
  const auto [buffer, opening] = sources_.getDecomposedLoc(range.getBegin());
  File* file = fileOf(buffer);
  if (!file || endif.isInvalid())
    return;
  // The directives at both ends are in force, so only the lines between them count.
  const std::string_view text = sources_.getBufferData(buffer);
  std::size_t begin = opening;
  for (bool continues = true; continues && begin < text.size();) {
    const std::size_t end = std::min(text.find_first_of("\r\n", begin), text.size());
    continues = end > begin && text[end - 1] == '\\';
    begin = end + (text.substr(end).starts_with("\r\n") ? 2 : 1);
  }
  const std::size_t lastBreak = text.find_last_of("\r\n", sources_.getFileOffset(endif));
  const std::size_t end = text.find_last_not_of("\r\n", lastBreak) + 1;
  if (begin < end) {
    ++file->skips[begin];
    --file->skips[end];
  }
}

std::uint32_t PreprocessorObserver::definitionOf(const clang::Token& name, const clang::MacroInfo& macro) {
  const auto [known, isNew] = definitionIds_.try_emplace(&macro, definitions_.size());
  if (!isNew)
    return known->second;
  MacroDefinition& definition = definitions_.emplace_back(name.getIdentifierInfo()->getName().str());
  const auto [buffer, begin] = sources_.getDecomposedLoc(macro.getDefinitionLoc());
  if (const std::optional<FileId> file = buffer.isValid() ? places_.fileOf(buffer) : std::nullopt) {
    definition.path = files_.pathOf(*file);
    definition.range = {begin, endOfToken(macro.getDefinitionEndLoc())};
    byFile_[*file].definitions.insert(definition.range);
  }
  return known->second;
}

void PreprocessorObserver::MacroDefined(const clang::Token& name, const clang::MacroDirective* directive) {
  definitionOf(name, *directive->getMacroInfo());
}

void PreprocessorObserver::MacroExpands(const clang::Token& name, const clang::MacroDefinition& definition,
                                        clang::SourceRange range, const clang::MacroArgs* /*arguments*/) {
  const auto [buffer, begin] = sources_.getDecomposedExpansionLoc(range.getBegin());
  File* file = fileOf(buffer);
  if (!file)
    return;
  const Offset end = endOfToken(sources_.getExpansionRange(range.getEnd()).getEnd());
  const auto next = file->uses.upper_bound(begin);
  // A macro may end in the name of another, which then takes its arguments from the file.
  if (Range* outer = next == file->uses.begin() ? nullptr : &std::prev(next)->second.first.range;
      outer && begin < outer->end)
    outer->end = std::max(outer->end, end);
  else
    file->uses[begin] = {{{begin, end}, "", definitionOf(name, *definition.getMacroInfo())}, buffer};
}

void PreprocessorObserver::noteExpanded(clang::SourceLocation use, std::string_view text, bool hasSpace) {
  const auto [buffer, begin] = sources_.getDecomposedLoc(use);
  File* file = fileOf(buffer);
  if (!file || !file->uses.contains(begin))
    return;
  auto& [found, firstBuffer] = file->uses[begin];
  if (firstBuffer == buffer && found.expansion.size() < LongestExpansion)
    found.expansion.append(hasSpace && !found.expansion.empty() ? " " : "").append(text);
}

Preprocessing PreprocessorObserver::finish() {
  Preprocessing facts{.definitions = std::move(definitions_)};
  for (auto& [id, file] : byFile_) {
    PreprocessedFile& result = facts.files[files_.pathOf(id)];
    int skipped = 0;
    for (const auto& [offset, change] : file.skips) {
      const bool wasInactive = std::cmp_equal(skipped, file.inclusions);
      skipped += change;
      if (wasInactive)
        result.inactive.back().end = offset;
      else if (std::cmp_equal(skipped, file.inclusions))
        result.inactive.push_back({offset, offset});
    }
    for (auto& [begin, use] : file.uses)
      result.uses.push_back(std::move(use.first));
    result.definitions.assign(file.definitions.begin(), file.definitions.end());
  }
  return facts;
}

} // namespace wavelens
