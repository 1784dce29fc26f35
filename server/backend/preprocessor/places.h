// Clang's source locations as our sites.
#pragma once

#include "program/site.h"

#include <clang/Basic/SourceManager.h>

namespace wavelens {

class ClangPlaces {
public:
  /// A context is added to `contexts` for each include and each macro that a site is asked for in.
  ClangPlaces(const clang::SourceManager& sources, const clang::LangOptions& language,
              std::vector<Context>& contexts)
      : sources_(sources), language_(language), contexts_(contexts) {}

  /// Nothing for a buffer that Clang made itself, such as that of the definitions of `-D`.
  std::optional<FileId> fileOf(clang::FileID buffer) const;
  /// A macro's argument stands at its parameter, and a token that is written in no file at the macro's use.
  Site ofToken(clang::SourceLocation token);
  Site ofTokens(clang::SourceRange tokens);
  /// For a place in a file.
  Site ofText(clang::SourceLocation begin, unsigned size);

private:
  ContextId contextOfFile(clang::FileID buffer);

  const clang::SourceManager& sources_;
  const clang::LangOptions& language_;
  std::vector<Context>& contexts_;
  llvm::DenseMap<clang::FileID, ContextId> known_;
};

} // namespace wavelens
