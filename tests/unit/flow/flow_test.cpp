// The toolkit on random graphs, against definitions that try every path.
#include "analysis/values.h"
#include "flow/search.h"
#include "flow/solver.h"
#include "unit/timing/snippets.h"

#include <rapidcheck.h>

namespace wavelens::testing {
namespace {

using Blocks = std::set<BlockIndex>;

SnapshotRef randomFunction() {
  const int count = *rc::gen::inRange(1, 24);
  std::string body;
  for (int i = 0; i < count; ++i)
    body += concat(".L", i, ":\n",
                   *rc::gen::element("s_cbranch_scc0", "s_cbranch_scc1", "s_cbranch_vccz", "s_branch"), " .L",
                   *rc::gen::inRange(0, count), '\n');
  return snapshotOf(inFunction(body), on("gfx900"));
}

/// Those that a path of at least one edge leads to from `start`, through blocks that `allows` takes.
template <typename Test>
Blocks reachedFrom(const Adjacency& edges, BlockIndex start, Test allows) {
  Blocks reached;
  for (std::vector pending{start}; !pending.empty();) {
    const BlockIndex block = pending.back();
    pending.pop_back();
    for (const BlockIndex next : edges[block])
      if (allows(next) && reached.insert(next).second)
        pending.push_back(next);
  }
  return reached;
}

constexpr auto Any = [](BlockIndex) { return true; };

struct Passed {
  Blocks blocks;

  bool join(const Passed& other) {
    const std::size_t before = blocks.size();
    blocks.insert(other.blocks.begin(), other.blocks.end());
    return blocks.size() > before;
  }
};

template <flow::Direction Way>
void requireSolved(const FlowGraph& graph, const Adjacency& against) {
  std::vector<Blocks> found(graph.blocks.size());
  flow::solve<Passed, Way>(graph, [&](BlockIndex block, Passed& passed) {
    found[block] = passed.blocks;
    passed.blocks.insert(block);
  });
  for (BlockIndex block = 0; block < found.size(); ++block)
    RC_ASSERT(found[block] == reachedFrom(against, block, Any));
}

TEST(Flow, SolvesAndSearchesEveryPath) {
  EXPECT_TRUE(rc::check([] {
    const SnapshotRef snapshot = randomFunction();
    const FlowGraph& graph = graphOf(snapshot->analysis.functions[0]);
    requireSolved<flow::Direction::Forward>(graph, graph.predecessors);
    requireSolved<flow::Direction::Backward>(graph, graph.successors);
    Blocks visited;
    RC_ASSERT(
        flow::walkBack(graph, graph.blocks.back().first, 0, [&](InstructionId, int, const Block& block) {
          visited.insert(&block - graph.blocks.data());
          return true;
        }));
    RC_ASSERT(visited == reachedFrom(graph.predecessors, graph.blocks.size() - 1, Any));
  }));
}

TEST(Flow, FindsDominatorsAndLoops) {
  EXPECT_TRUE(rc::check([] {
    const SnapshotRef snapshot = randomFunction();
    const FlowGraph& graph = graphOf(snapshot->analysis.functions[0]);
    const flow::Dominators dominators(graph);
    const flow::Loops loops(graph);
    for (BlockIndex a = 0; a < graph.blocks.size(); ++a) {
      const Blocks around = reachedFrom(graph.successors, 0, [&](BlockIndex b) { return b != a; });
      // A head's loop is the blocks that are on a cycle with it, and come no earlier.
      const auto isLater = [&](BlockIndex b) { return b >= a; };
      const Blocks after = reachedFrom(graph.successors, a, isLater),
                   before = reachedFrom(graph.predecessors, a, isLater);
      for (BlockIndex b = 0; b < graph.blocks.size(); ++b) {
        RC_ASSERT(dominators.dominates(a, b) == (a == 0 || (b != 0 && !around.contains(b))));
        BlockIndex head = loops.loopOf(b);
        while (head != NoBlock && head != a)
          head = loops.outerLoopOf(head);
        RC_ASSERT((head == a) == (after.contains(b) && before.contains(b)));
        RC_ASSERT(loops.loopOf(a) != a || loops.isIn(b, a) == (head == a));
      }
    }
  }));
}

TEST(Flow, BlocksKeepTheirIdsAcrossAnEdit) {
  const auto idsOf = [](std::string_view start) {
    const SnapshotRef snapshot = snapshotOf(concat("k:\n", start, R"(
.Lloop: s_call_b64 s[4:5], .Lsub
  s_call_b64 s[4:5], .Lsub
  s_cbranch_scc0 .Lloop
  s_endpgm
.Lsub: s_setpc_b64 s[4:5])"),
                                            on("gfx900"));
    const std::vector<std::uint64_t> ids = blockIdsOf(snapshot->analysis.functions[0]);
    EXPECT_EQ(std::set(ids.begin(), ids.end()).size(), ids.size());
    return ids;
  };
  EXPECT_THAT(idsOf("s_nop 0"), ::testing::SizeIs(7));
  EXPECT_THAT(idsOf("s_nop 0\ns_cbranch_vccz .Lnew\ns_nop 1\n.Lnew: s_nop 2"),
              ::testing::IsSupersetOf(idsOf("s_nop 0")));
}

} // namespace
} // namespace wavelens::testing
