#include "cycles/runner.h"

#include "support/time_limit.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>
#include <numeric>
#include <unordered_map>

namespace wavelens::cycles {

std::optional<std::uint64_t> countedTripsOf(const Loop& loop) {
  // A minute of the GPU's time. Past it, loops inside loops would overflow the clock.
  constexpr double Most = 1e11;
  const double size = std::accumulate(loop.mix.values.begin(), loop.mix.values.end(), 0.0);
  const double each = std::max(size, loop.time ? loop.time->cycles : 0);
  return loop.trips && static_cast<double>(*loop.trips) * each <= Most ? loop.trips : std::nullopt;
}

Runner::Runner(const Function& function, LoopIndex region, std::span<const Loop> loops)
    : graph_(graphOf(function)), costs_(costsOf(function)), regions_(regionsOf(function)),
      region_(regions_[region]), loops_(loops), pipeline_(costs_) {}

void Runner::runBlock(Pipeline& pipeline, BlockIndex index, BlockIndex next, bool isInner,
                      Listener& listener) const {
  checkpoint();
  const Block& block = graph_.blocks[index];
  listener.onBlock(index, isInner);
  for (InstructionId id = block.first; id < block.end; ++id) {
    const auto other = replaced_.find(id);
    pipeline.run(id, other == replaced_.end() ? costs_[id] : other->second, listener);
  }
  if (block.first == block.end)
    return;
  const InstructionId last = block.end - 1;
  const Control control = costs_.function.program().instructions[last].info().control;
  if (control == Control::ConditionalBranch ? next != NoBlock && graph_.blocks[next].first != block.end
                                            : control != Control::Next && control != Control::End)
    pipeline.takeBranch(last, listener);
  if (block.ending == Block::Ending::Call)
    pipeline.waitForAll(last, listener);
}

void Runner::skip(Pipeline& pipeline, LoopIndex loop, std::uint64_t trips, Cycles since,
                  Listener& listener) const {
  const Cycles start = pipeline.now();
  if (loops_[loop].time)
    pipeline.repeat(since, std::llround(static_cast<double>(trips) * loops_[loop].time->cycles));
  listener.onTrips(loop, trips, start, pipeline.now());
}

void Runner::runNode(Pipeline& pipeline, const Node& node, BlockIndex next, Listener& listener) const {
  if (node.inner == NoLoop)
    return runBlock(pipeline, node.block, next, false, listener);
  const Region& inner = regions_[node.inner];
  const Cycles start = pipeline.now();
  for (std::size_t i = 0; i < inner.way.size(); ++i) {
    const Node& part = inner.nodes[inner.way[i]];
    if (part.inner != NoLoop)
      skip(pipeline, part.inner, countedTripsOf(loops_[part.inner]).value_or(1), pipeline.now(), listener);
    else
      runBlock(pipeline, part.block, i + 1 < inner.way.size() ? inner.nodes[inner.way[i + 1]].block : next,
               true, listener);
  }
  skip(pipeline, node.inner, countedTripsOf(loops_[node.inner]).value_or(1) - 1, start, listener);
}

void Runner::runWay(Listener& listener) {
  const std::vector<std::uint32_t>& way = region_.way;
  for (std::size_t i = 0; i < way.size(); ++i)
    runNode(pipeline_, region_.nodes[way[i]],
            i + 1 < way.size() ? region_.nodes[way[i + 1]].block : region_.head, listener);
}

Caveats Runner::caveats() const {
  Caveats caveats;
  for (const Node& node : region_.nodes) {
    const Block& block = graph_.blocks[node.block];
    caveats.hasOtherWays |= !node.isCertain;
    if (!node.isOnWay)
      continue;
    if (node.inner != NoLoop) {
      caveats.add(loops_[node.inner].caveats);
      caveats.hasOpenLoop |= !countedTripsOf(loops_[node.inner]);
      continue;
    }
    caveats.hasCalls |= block.ending == Block::Ending::Call || block.ending == Block::Ending::Jump;
    for (InstructionId id = block.first; id < block.end; ++id) {
      caveats.hasUnreadCode |= costs_[id].isUnread;
      caveats.hasUnknownBanks |= costs_[id].hasUnknownBanks;
    }
  }
  return caveats;
}

std::size_t Runner::instructionsOnWay(const Region& region, bool withInner) const {
  std::size_t count = 0;
  for (const std::uint32_t index : region.way) {
    const Node& node = region.nodes[index];
    const Block& block = graph_.blocks[node.block];
    count += 1 + (node.inner == NoLoop ? block.end - block.first
                  : withInner          ? instructionsOnWay(regions_[node.inner], false)
                                       : 0);
  }
  return count;
}

unsigned Runner::settle() {
  if (region_.head == NoBlock || !costs_.times.isModelled())
    return 1;
  // A short loop may take a hundred trips to fill a counter, and as many again to repeat itself.
  const std::size_t most = std::clamp<std::size_t>(8192 / instructionsOnWay(region_, true), 8, 256);
  Listener nobody;
  std::unordered_map<std::size_t, unsigned> seen;
  for (unsigned trip = 0; trip < most; ++trip) {
    runWay(nobody);
    if (const auto [earlier, isNew] = seen.try_emplace(pipeline_.hash(), trip); !isNew)
      return trip - earlier->second;
  }
  return most;
}

void Runner::runOtherBlocks(Listener& listener) const {
  const std::vector<Node>& nodes = region_.nodes;
  if (region_.way.size() == nodes.size())
    return;
  // A node's pipeline is kept only until the last node that goes on from it.
  std::vector<unsigned> followers(nodes.size());
  for (const Node& node : nodes)
    if (node.before != Node::None)
      ++followers[node.before];
  std::unordered_map<std::uint32_t, Pipeline> after;
  Listener nobody;
  for (std::uint32_t i = 0; i < nodes.size(); ++i) {
    const Node& node = nodes[i];
    Pipeline pipeline = node.before == Node::None ? pipeline_ : after.at(node.before);
    if (node.before != Node::None) {
      --followers[node.before];
      if (followers[node.before] == 0)
        after.erase(node.before);
    }
    runNode(pipeline, node, NoBlock, node.isOnWay || node.inner != NoLoop ? nobody : listener);
    if (followers[i] != 0)
      after.emplace(i, std::move(pipeline));
  }
}

} // namespace wavelens::cycles
