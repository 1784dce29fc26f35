// Where the pieces of a MIR file are. LLVM's parser keeps no places, and stops at the first error.
#pragma once

#include "text/source_file.h"

namespace wavelens::codegen {

/// The YAML document of one machine function.
struct MirDocument {
  Range extent;
  /// The value of `name:`, without quotes; else the document's first token.
  Range name;
  /// From after `body:` to the next key.
  Range body;
  /// The first line of each item of `stack:`.
  std::vector<Range> stackObjects;
  /// The value of `scratchRSrcReg:`.
  std::optional<Range> srsrc;
  bool hasArgumentInfo = false;
};

struct MirLayout {
  /// The first document, if it holds IR, and the IR in it.
  std::optional<Range> irDocument;
  Range ir;
  std::vector<MirDocument> functions;
};

MirLayout layoutOfMir(std::string_view text);

/// Some documents of a file put together, with the way back.
class Excerpt {
public:
  explicit Excerpt(std::string_view whole) : whole_(whole) {}

  void append(Range piece);
  const std::string& text() const { return text_; }
  Offset original(Offset offset) const;

private:
  std::string_view whole_;
  std::string text_;
  /// Where each piece starts here, and in the whole.
  std::vector<std::pair<Offset, Offset>> starts_;
};

} // namespace wavelens::codegen
