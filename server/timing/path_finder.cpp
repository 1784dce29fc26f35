#include "timing/path_finder.h"

#include <map>
#include <queue>

namespace wavelens::timing {
namespace {

/// In instructions visited.
constexpr std::size_t BudgetForEachInstruction = 2;
constexpr std::size_t BudgetForEachFunction = 300'000;
constexpr std::size_t Glance = 256;
constexpr std::size_t DirectSearch = 1024;

constexpr std::size_t CostOfEdge = 4;
constexpr std::size_t Shares = 8;
constexpr unsigned MostLongSearches = 3;

/// Past this many paths into a node, we keep only what their conditions have in common.
constexpr std::size_t MostAlternatives = 8;
/// The distance of a path that has passed its origin, and goes on only to see whether it can be reached.
constexpr unsigned PastOrigin = ~0U;

/// Which path a search goes on with. The direct order takes the one that is furthest back, and so finds most
/// real faults at once. The thorough one takes the latest, so that paths arrive together where they meet.
enum class Order : std::uint8_t { Direct, Thorough };

std::uint64_t keyOf(std::uint32_t a, std::uint32_t b) { return std::uint64_t{a} << 32 | b; }

struct BranchTest {
  Reg tested;
  bool isTakenIfZero;
};

std::optional<BranchTest> branchTestOf(Opcode opcode) {
  static const std::map<std::string_view, BranchTest> Tests{
      {"s_cbranch_scc0", {Reg::Scc, true}},     {"s_cbranch_scc1", {Reg::Scc, false}},
      {"s_cbranch_vccz", {Reg::VccLo, true}},   {"s_cbranch_vccnz", {Reg::VccLo, false}},
      {"s_cbranch_execz", {Reg::ExecLo, true}}, {"s_cbranch_execnz", {Reg::ExecLo, false}}};
  const auto found = Tests.find(infoOf(opcode).mnemonic);
  return found == Tests.end() ? std::nullopt : std::optional(found->second);
}

} // namespace

class PathFinder::Search {
public:
  Search(PathFinder& finder, const Step& step, Order order)
      : finder_(finder), code_(finder.code_), expressions_(finder.expressions_), step_(step), order_(order) {}

  std::optional<InstructionId> run(const Query& query, Effort allowed) {
    Path start{query.node, query.from, query.distance};
    if (query.needsActiveLanes)
      start.conditions.require(expressions_, expressions_.read(Reg::ExecLo), NonZero);
    if (!walk(start))
      return std::nullopt;
    if (start.distance == PastOrigin)
      return start.origin;
    branchOut(start);
    while (!open_.empty()) {
      Path path = open_.top();
      open_.pop();
      if (spent_.pastOrigin >= allowed.pastOrigin ||
          (path.distance != PastOrigin && spent_.toOrigin >= allowed.toOrigin))
        return std::nullopt;
      const bool passesOrigin = path.distance != PastOrigin;
      if (!walk(path))
        continue;
      if (path.distance == PastOrigin && passesOrigin)
        atOrigin_ = {path.node, path.conditions};
      if (path.distance == PastOrigin && canBeReached(path)) {
        finder_.reachable_.insert_or_assign(atOrigin_.first, atOrigin_.second);
        return path.origin;
      }
      branchOut(path);
    }
    return std::nullopt;
  }

  Effort spent() const { return spent_; }

private:
  struct Path {
    NodeId node = 0;
    InstructionId from = 0;
    unsigned distance = 0;
    InstructionId origin = NoInstruction;
    Conditions conditions;

    /// The highest goes first.
    std::int64_t priority = 0;

    bool operator<(const Path& other) const { return priority < other.priority; }
  };

  bool canBeReached(const Path& path) const {
    const auto known = finder_.reachable_.find(path.node);
    return path.conditions.empty() || path.node == 0 ||
           code_.function.graph.nodes[path.node].hasUnknownPredecessor ||
           (known != finder_.reachable_.end() && known->second.implies(path.conditions));
  }

  void spend(const Path& path, std::size_t cost) {
    (path.distance == PastOrigin ? spent_.pastOrigin : spent_.toOrigin) += cost;
  }

  /// Takes a path to the start of its node, unless it is safe or impossible.
  bool walk(Path& path) {

    for (InstructionId id = path.from; id-- > code_.function.graph.nodes[path.node].first;) {
      spend(path, 1);
      if (path.distance != PastOrigin) {
        const Verdict verdict = code_[id].opcode == Opcode::Opaque ? Verdict::Safe : step_(id, path.distance);
        if (verdict == Verdict::Safe)
          return false;
        if (verdict == Verdict::Origin) {
          path.distance = PastOrigin;
          path.origin = id;
          path.conditions.settle();
        }
      }
      if (code_[id].opcode == Opcode::Opaque)
        path.conditions = {};
      // In the first node no branch has been passed, so there is nothing to contradict.
      if (path.distance == PastOrigin && (path.conditions.empty() || seen_.empty()))
        return true;
      if (!path.conditions.stepBack(expressions_, id))
        return false;
    }
    if (path.distance == PastOrigin)
      path.conditions.dropUnrelated(expressions_);
    return true;
  }

  void branchOut(const Path& path) {
    const FlowGraph& graph = code_.function.graph;
    for (const NodeId predecessor : graph.predecessors[path.node]) {
      spend(path, CostOfEdge);
      const Node& node = graph.nodes[predecessor];
      Path longer{predecessor, node.end, path.distance, path.origin, path.conditions};
      if (path.distance != PastOrigin && isComputedJump(predecessor))
        continue;
      if (node.ending == Node::Ending::Call) {
        if (path.distance != PastOrigin)
          continue;
        longer.conditions = {};
      }
      // A path past its origin goes before any other, and makes straight for the start.
      const std::int64_t place = predecessor;
      longer.priority = path.distance == PastOrigin ? 2 * std::ssize(graph.nodes) - place
                        : order_ == Order::Direct   ? -place
                                                    : place;
      if (enter(longer, path.node) && isNew(longer))
        open_.push(std::move(longer));
    }
  }

  /// Takes a path back over the edge to `successor`. Past its origin, most nodes matter only by their branch,
  /// whose condition is worked out once.
  bool enter(Path& path, NodeId successor) {
    const Node& node = code_.function.graph.nodes[path.node];
    if (path.distance != PastOrigin || path.conditions.dependsOn(finder_.writtenIn(path.node)))
      return requireEdge(path.conditions, node, successor);
    const auto [known, isNew] = finder_.edges_.try_emplace(keyOf(path.node, successor), Conditions());
    std::optional<Conditions>& edge = known->second;
    if (isNew) {
      bool canHold = requireEdge(*edge, node, successor);
      for (InstructionId id = node.end; canHold && id-- > node.first;)
        canHold = edge->stepBack(expressions_, id);
      if (!canHold)
        edge.reset();
    }
    path.from = node.first;
    if (!edge || !path.conditions.require(expressions_, *edge))
      return false;
    path.conditions.dropUnrelated(expressions_);
    return true;
  }

  /// Whether the node ends in a jump through a register that may go elsewhere on this path than the graph
  /// says, or in a call that the graph steps over.
  bool isComputedJump(NodeId id) const {
    const FlowGraph& graph = code_.function.graph;
    const Node& node = graph.nodes[id];
    const Control control = code_[node.end - 1].info().control;
    if (control != Control::IndirectJump && control != Control::IndirectCall)
      return false;
    const std::span<const NodeId> targets = graph.successors[id];
    return !graph.isComplete || targets.size() > 1 ||
           (control == Control::IndirectCall && graph.nodes[targets[0]].first == node.end);
  }

  bool requireEdge(Conditions& conditions, const Node& from, NodeId to) {
    static constinit PerOpcode<std::optional<BranchTest>, branchTestOf> tests;
    if (from.first == from.end || from.taken == from.next)
      return true;
    const std::optional<BranchTest>& test = tests[code_[from.end - 1].opcode];
    return !test || conditions.require(expressions_, expressions_.read(test->tested),
                                       (from.taken == to) == test->isTakenIfZero ? Zero : NonZero);
  }

  /// Whether no path before it has covered this one. It may weaken the path, so that loops come to an end.
  bool isNew(Path& path) {
    std::vector<Conditions>& earlier = seen_[keyOf(path.node, path.distance)];
    if (std::ranges::any_of(earlier, [&](const Conditions& c) { return path.conditions.implies(c); }))
      return false;
    if (earlier.size() > MostAlternatives) {
      earlier.back().weakenTo(path.conditions);
      path.conditions = earlier.back();
      return true;
    }
    if (earlier.size() == MostAlternatives)
      for (const Conditions& other : earlier)
        path.conditions.weakenTo(other);
    earlier.push_back(path.conditions);
    return true;
  }

  PathFinder& finder_;
  const Code& code_;
  Expressions& expressions_;
  const Step& step_;
  Order order_;
  std::priority_queue<Path> open_;
  /// By node and distance.
  std::unordered_map<std::uint64_t, std::vector<Conditions>> seen_;
  Effort spent_;
  /// The latest path to have passed its origin, at the start of that node.
  std::pair<NodeId, Conditions> atOrigin_;
};

PathFinder::PathFinder(const Code& code) : code_(code), expressions_(code) {
  const std::size_t budget =
      BudgetForEachFunction + BudgetForEachInstruction * (code.function.end - code.function.first);
  left_ = {budget, budget};
}

std::uint64_t PathFinder::writtenIn(NodeId id) {
  written_.resize(code_.function.graph.nodes.size());
  if (!written_[id]) {
    const Node& node = code_.function.graph.nodes[id];
    std::uint64_t written = 0;
    for (InstructionId at = node.first; at < node.end; ++at)
      written |= code_[at].opcode == Opcode::Opaque ? ~std::uint64_t{0} : expressions_.writtenBy(at);
    written_[id] = written;
  }
  return *written_[id];
}

std::optional<InstructionId> PathFinder::findOrigin(const Query& query, const Step& step) {
  // A suspect that has outlasted the search several times, in one epilogue after another, gets only a glance.
  unsigned& outlasted = timesOutlasted_[query.suspect];
  const bool isWorthIt = outlasted < MostLongSearches;
  for (const Order order : {Order::Direct, Order::Thorough}) {
    // No search takes more than a share of what is left, so that later ones get theirs.
    const std::size_t toOrigin = !isWorthIt               ? Glance
                                 : order == Order::Direct ? DirectSearch
                                                          : left_.toOrigin / Shares;
    Search search(*this, step, order);
    const std::optional<InstructionId> origin =
        search.run(query, {toOrigin, std::max(left_.pastOrigin / Shares, DirectSearch)});
    const Effort spent = search.spent();
    left_.toOrigin -= std::min(left_.toOrigin, spent.toOrigin);
    left_.pastOrigin -= std::min(left_.pastOrigin, spent.pastOrigin);
    if (origin || spent.toOrigin < toOrigin || !isWorthIt) {
      outlasted += !origin && order == Order::Thorough ? 1 : 0;
      return origin;
    }
  }
  ++outlasted;
  return std::nullopt;
}

} // namespace wavelens::timing
