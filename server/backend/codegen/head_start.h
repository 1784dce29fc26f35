// An edit of a kernel that needs no other function is compiled at once, from a text without the others, while
// a second worker reads the whole module. The code counts only if the plan then asks for just that kernel.
#pragma once

#include "backend/codegen/compiled_part.h"

#include <future>
#include <set>

namespace wavelens::codegen {

class HeadStart {
public:
  HeadStart(const Job& job, const Program* previous);

  /// Waits for the code, if it is that of this part. Call it at most once for each part.
  std::optional<Generated> codeFor(const PlannedPart& planned, const Outline& outline);

private:
  Range extent_;
  std::set<Range> leftOut_;
  bool withAllData_ = false;
  std::future<std::optional<Generated>> code_;
};

} // namespace wavelens::codegen
