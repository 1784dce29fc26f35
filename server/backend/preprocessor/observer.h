// Notes what the preprocessor leaves out, defines and expands.
#pragma once

#include "backend/preprocessor/places.h"
#include "backend/preprocessor/served_files.h"

#include <clang/Lex/Preprocessor.h>

namespace wavelens {

class PreprocessorObserver : public clang::PPCallbacks {
public:
  /// `onInclude` gets the `#include` of each file that is entered, and how deep that is.
  PreprocessorObserver(const clang::Preprocessor& preprocessor, ClangPlaces& places, const ServedFiles& files,
                       std::function<void(Site, unsigned)> onInclude)
      : sources_(preprocessor.getSourceManager()), language_(preprocessor.getLangOpts()), places_(places),
        files_(files), onInclude_(std::move(onInclude)) {}

  void LexedFileChanged(clang::FileID buffer, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind kind, clang::FileID previous,
                        clang::SourceLocation where) override;
  void SourceRangeSkipped(clang::SourceRange range, clang::SourceLocation endif) override;
  void MacroDefined(const clang::Token& name, const clang::MacroDirective* directive) override;
  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& definition,
                    clang::SourceRange range, const clang::MacroArgs* arguments) override;

  /// Text of the output that a macro gave, with the place in a file where that macro's use starts.
  void noteExpanded(clang::SourceLocation use, std::string_view text, bool hasSpace);
  Preprocessing finish();

private:
  struct File {
    unsigned inclusions = 0;
    /// At each offset: how many more skipped ranges start than end there.
    std::map<Offset, int> skips;
    /// By where they start, each with the inclusion that it was first met in.
    std::map<Offset, std::pair<MacroUse, clang::FileID>> uses;
    std::set<Range> definitions;
  };

  /// Null for a buffer that Clang made itself.
  File* fileOf(clang::FileID buffer);
  Offset endOfToken(clang::SourceLocation token) const;
  std::uint32_t definitionOf(const clang::Token& name, const clang::MacroInfo& macro);

  const clang::SourceManager& sources_;
  const clang::LangOptions& language_;
  ClangPlaces& places_;
  const ServedFiles& files_;
  std::function<void(Site, unsigned)> onInclude_;
  unsigned depth_ = 0;
  std::map<FileId, File> byFile_;
  std::vector<MacroDefinition> definitions_;
  llvm::DenseMap<const clang::MacroInfo*, std::uint32_t> definitionIds_;
};

} // namespace wavelens
