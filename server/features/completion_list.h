// Gathers the candidates that match what has been typed, for the completions of all three languages.
#pragma once

#include "features/completion.h"
#include "reference/glossary.h"

#include <deque>
#include <unordered_set>

namespace wavelens {

class CompletionList {
public:
  using Kind = CompletionItem::Kind;

  CompletionList(const Subject& subject, Offset offset);

  /// The word is the run of such characters before the cursor.
  void startWord(bool (*isWordChar)(char));
  void startWordAt(Offset begin) { word_.begin = begin; }
  Range word() const { return word_; }
  std::string_view typed() const { return subject.file().slice(word_); }
  /// The line up to the word.
  std::string_view before() const { return subject.file().slice({line.range.begin, word_.begin}); }

  /// Null if the label does not match or is already there, so that details are worked out only for the rest.
  CompletionItem* add(std::string_view label, Kind kind, std::string_view documentation = {});
  void add(const reference::Glossary& glossary, Kind kind);
  /// The definitions of this kind within a range, each with `sigil` before it.
  void addNames(const syntax::Index& index, Range within, syntax::TokenKind tokenKind, std::string_view sigil,
                Kind kind);
  Completions finish();

  const Subject& subject;
  const syntax::Line line;

private:
  Range word_;
  std::map<Match, std::deque<CompletionItem>> ranks_;
  std::unordered_set<std::string> labels_;
  bool isIncomplete_ = false;
};

void completeAssembly(CompletionList& list);
void completeIr(CompletionList& list);
void completeMir(CompletionList& list);
/// Whole kernels for the subject's language and GPU.
void addSnippets(CompletionList& list);

} // namespace wavelens
