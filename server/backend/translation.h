// A text that we make for LLVM out of the user's, such as the preprocessor's output, and the way back from
// it. LLVM reads the made text as the checked file; mapBack then moves every place to where it was written.
#pragma once

#include "program/program.h"

namespace wavelens {

struct Translation {
  /// Where its size is that of its site, offsets inside it carry over. Else any part of it stands for the
  /// whole site.
  struct Piece {
    Range made;
    Site site;
  };

  std::string text;
  /// In the order of the text. What lies between them stands for nothing.
  std::vector<Piece> pieces;
  /// The includes and macros that the pieces' sites are in.
  std::vector<Context> contexts{Context{}};

  void append(std::string_view made, Site site);
  /// Where a range of `text` was written: inside the innermost macro or include that holds all of it.
  Site siteOf(Range made) const;
};

/// The least site that holds two others, each taken out through `contexts` as far as that needs.
Site joinSites(std::span<const Context> contexts, Site first, Site last);

/// `program` was read from the translation's text, and has no Compilation. `files` are those of the
/// translation's contexts, with the checked file first.
void mapBack(Program& program, const Translation& translation, std::vector<SourceRef> files);

} // namespace wavelens
