#include "advice/advice.h"

#include "analysis/liveness.h"
#include "analysis/values.h"

namespace wavelens::advice {

const std::vector<Trim>& trimsOf(const Function& function) {
  return function.results.get("trims", [&] {
    if (function.first == function.end || !graphOf(function).isComplete ||
        valuesOf(function).conventions.indexesVgprs)
      return std::vector<Trim>();
    std::vector<Trim> trims = looseWaitsOf(function);
    for (const InstructionId id : unreadWritesOf(function))
      trims.push_back({Trim::Kind::Write, id});
    return withCaution(function, withoutHazards(function, trims));
  });
}

} // namespace wavelens::advice
