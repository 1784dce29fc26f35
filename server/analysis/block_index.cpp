#include "analysis/block_index.h"

#include "analysis/values.h"

#include <numeric>

namespace wavelens {

// A jump may land in the middle of another block, but all that hold an instruction end at the same place.
llvm::SmallVector<BlockIndex, 4> blocksHolding(const Function& function, InstructionId id) {
  const std::vector<Block>& blocks = graphOf(function).blocks;
  const auto endOf = [&](BlockIndex block) { return blocks[block].end; };
  const std::vector<BlockIndex>& byEnd = function.results.get("blocks by end", [&] {
    std::vector<BlockIndex> all(blocks.size());
    std::iota(all.begin(), all.end(), 0);
    std::ranges::stable_sort(all, {}, endOf);
    return all;
  });
  llvm::SmallVector<BlockIndex, 4> found;
  const auto first = std::ranges::upper_bound(byEnd, id, {}, endOf);
  for (auto block = first; block != byEnd.end() && endOf(*block) == endOf(*first); ++block)
    if (blocks[*block].holds(id))
      found.push_back(*block);
  return found;
}

} // namespace wavelens
