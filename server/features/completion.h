// What may be typed at the cursor.
#pragma once

#include "features/subject.h"

namespace wavelens {

struct CompletionItem {
  enum class Kind : std::uint8_t {
    Instruction,
    Keyword,
    Register,
    Variable,
    Label,
    Function,
    Macro,
    Key,
    Type,
    Value,
    File,
    Folder,
    Snippet
  };

  std::string label;
  Kind kind = Kind::Keyword;
  /// Both are plain text.
  std::string detail;
  std::string documentation;
  /// Empty for the label itself.
  std::string insertion;
  /// Takes the place of `insertion` in an editor that knows LSP's snippets, unless it is empty.
  std::string snippet;
};

struct Completions {
  /// What has been typed of the word.
  Range replaced;
  /// The likeliest first.
  std::vector<CompletionItem> items;
  /// More would match, so the editor should ask again as the word grows.
  bool isIncomplete = false;
};

Completions complete(const Subject& subject, Offset offset);
/// A whole kernel for the subject's language and GPU.
CompletionItem kernelSnippet(const Subject& subject);

} // namespace wavelens
