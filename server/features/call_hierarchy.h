// Who calls a function and whom it calls. In assembly, a macro counts as a function.
#pragma once

#include "features/subject.h"

namespace wavelens {

struct Callable {
  std::string name;
  bool isMacro = false;
  SourceRef file;
  Range range;
  /// The name, within `range`.
  Range selection;
};

struct CallSites {
  Callable other;
  /// In the caller's file.
  std::vector<Range> ranges;
};

/// The one that is named at the cursor.
std::optional<Callable> callableAt(const Subject& subject, Offset offset);
std::vector<CallSites> incomingCalls(const Subject& subject, Offset offset);
std::vector<CallSites> outgoingCalls(const Subject& subject, Offset offset);

} // namespace wavelens
