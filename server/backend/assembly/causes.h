// Where the assembler's words are obscure, or point at the wrong line, this names the real cause.
#pragma once

#include "backend/assembly/session.h"

namespace wavelens {

struct Cause {
  std::string message;
  Site site;
  /// The expanded text from where LLVM points.
  std::string_view from;
  std::vector<Fix> fixes;
};

/// `inBlock`: the statement is in the session's open block.
Cause causeOf(Session& session, Cause said, bool inBlock);

} // namespace wavelens
