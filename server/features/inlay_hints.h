// Figures in the text: real registers, kernel arguments, needs, live counts, wasteful accesses and stalls.
#pragma once

#include "features/subject.h"

namespace wavelens {

struct HintKinds {
  bool registers = true;
  bool kernelArguments = true;
  bool declaredSizes = true;
  bool liveRegisters = false;
  bool memoryCosts = true;
  bool stalls = false;
};

struct InlayHint {
  Offset offset = 0;
  /// Plain text.
  std::string label;

  auto operator<=>(const InlayHint&) const = default;
};

/// In the order of the text. None while the analysis is behind the text.
std::vector<InlayHint> getInlayHints(const Subject& subject, Range range, HintKinds kinds);

} // namespace wavelens
