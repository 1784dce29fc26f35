// The runs of lines that an editor can fold away.
#pragma once

#include "syntax/index.h"

namespace wavelens {

struct Fold {
  /// The first stays in view.
  std::uint32_t firstLine = 0;
  std::uint32_t lastLine = 0;
  bool isComment = false;

  bool operator==(const Fold&) const = default;
};

/// By their first lines. They nest, and no two start on one line.
std::vector<Fold> findFolds(const syntax::Index& index);

} // namespace wavelens
