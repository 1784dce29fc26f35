// The checks are quiet about what they cannot follow, and that must not pass for clean.
#include "checks/checks.h"

#include "analysis/values.h"

namespace wavelens {

void checkCoverage(const Checker& checker) {
  const std::vector<Block>& blocks = graphOf(checker.function).blocks;
  const auto lost = std::ranges::find_if(blocks, [&](const Block& block) {
    return block.ending == Block::Ending::Unknown &&
           !checker.program.instructions[block.end - 1].info().is(Operation::ReturnFromTrap);
  });
  // A branch to a label that is missing has its error.
  const auto isError = [](const Diagnostic& d) { return d.severity == Severity::Error; };
  if (lost != blocks.end() && std::ranges::none_of(checker.program.diagnostics, isError))
    checker.giveUp(lost->end - 1, "where it jumps to is not known, so no fault is followed across it");
}

} // namespace wavelens
