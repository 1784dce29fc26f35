#include "flow/path_finder.h"

#include "flow/search.h"

namespace wavelens::flow {
namespace {

/// In instructions visited.
constexpr std::size_t BudgetForEachInstruction = 2;
constexpr std::size_t BudgetForEachFunction = 300'000;
constexpr std::size_t ShortSearch = 256;
/// The direct search may go this far, and this much further for each instruction between the use and its
/// suspect.
constexpr std::size_t DirectSearch = 1024;
constexpr std::size_t DirectForEachInstruction = 16;
/// How many times the thorough searches' budget the direct ones have.
constexpr std::size_t DirectShare = 16;

constexpr std::size_t CostOfEdge = 4;
constexpr std::size_t SearchesPerBudget = 8;
constexpr unsigned MostLongSearches = 3;

/// Past this many paths into a block, we keep only what their conditions have in common.
constexpr std::size_t MostAlternatives = 8;
/// The distance of a path that has passed its origin, and goes on only to see whether it can be reached.
constexpr unsigned PastOrigin = ~0U;

/// Which path a search goes on with. The direct order takes the one that is furthest back, and so finds most
/// real faults at once. The thorough one takes the latest, so that paths arrive together where they meet.
enum class Order : std::uint8_t { Direct, Thorough };

std::uint64_t keyOf(std::uint32_t a, std::uint32_t b) { return std::uint64_t{a} << 32 | b; }

} // namespace

class PathFinder::Search {
public:
  Search(PathFinder& finder, const Judge& judge, Order order)
      : finder_(finder), program_(finder.program_), graph_(finder.graph_), expressions_(finder.expressions_),
        judge_(judge), order_(order) {}

  std::optional<InstructionId> run(const Query& query, Effort allowed) {
    judgesCalls_ = query.judgesCalls;
    Path start{query.block, query.from, {query.distance}};
    if (query.needsActiveLanes)
      start.state.conditions.require(expressions_, expressions_.read(Reg::ExecLo), NonZero);
    std::optional<InstructionId> origin;
    const auto step = [&](Path& path) {
      const bool isFirst = seen_.empty(), seeksOrigin = !path.state.isPastOrigin();
      isOutOfBudget_ = !isFirst && (spent_.pastOrigin >= allowed.pastOrigin ||
                                    (seeksOrigin && spent_.toOrigin >= allowed.toOrigin));
      if (isOutOfBudget_)
        return Step::EndSearch;
      if (!walk(path))
        return Step::DropPath;
      if (path.state.isPastOrigin() && seeksOrigin)
        atOrigin_ = {path.block, path.state.conditions};
      if (!path.state.isPastOrigin() || !(isFirst || canBeReached(path)))
        return Step::GoOn;
      if (!isFirst)
        finder_.reachable_.insert_or_assign(atOrigin_.first, atOrigin_.second);
      origin = path.state.origin;
      return Step::EndSearch;
    };
    searchBack(graph_, std::vector{std::move(start)}, step,
               [&](Path& path, BlockIndex successor) { return extend(path, successor); });
    return origin;
  }

  Effort spent() const { return spent_; }
  /// It dropped a path that it could neither confirm nor rule out.
  bool hasDoubt() const { return hasDoubt_; }
  bool isOutOfBudget() const { return isOutOfBudget_; }

private:
  struct Progress {
    unsigned distance = 0;
    InstructionId origin = NoInstruction;
    Conditions conditions;

    bool isPastOrigin() const { return distance == PastOrigin; }
  };
  using Path = Trail<Progress>;

  bool canBeReached(const Path& path) const {
    const auto known = finder_.reachable_.find(path.block);
    return path.state.conditions.empty() || path.block == 0 ||
           graph_.blocks[path.block].hasUnknownPredecessor ||
           (known != finder_.reachable_.end() && known->second.implies(path.state.conditions));
  }

  void spend(const Path& path, std::size_t cost) {
    (path.state.isPastOrigin() ? spent_.pastOrigin : spent_.toOrigin) += cost;
  }

  /// Takes a path to the start of its block, unless it is safe or impossible.
  bool walk(Path& path) {
    for (InstructionId id = path.from; id-- > graph_.blocks[path.block].first;) {
      spend(path, 1);
      if (!path.state.isPastOrigin()) {
        const Verdict verdict = program_.instructions[id].opcode == Opcode::Opaque
                                    ? Verdict::Safe
                                    : judge_(id, path.state.distance);
        if (verdict == Verdict::Safe)
          return false;
        if (verdict == Verdict::Origin && path.state.conditions.tieParityToCount(expressions_)) {
          hasDoubt_ = true;
          return false;
        }
        if (verdict == Verdict::Origin) {
          path.state.distance = PastOrigin;
          path.state.origin = id;
          path.state.conditions.settle();
        }
      }
      if (program_.instructions[id].opcode == Opcode::Opaque)
        path.state.conditions = {};
      // In the first block no branch has been passed, so there is nothing to contradict.
      if (path.state.isPastOrigin() && (path.state.conditions.empty() || seen_.empty()))
        return true;
      if (!path.state.conditions.stepBack(expressions_, id))
        return false;
    }
    if (path.state.isPastOrigin())
      path.state.conditions.dropUnrelated(expressions_);
    return true;
  }

  /// Whether a path goes on from `successor` into its new block.
  bool extend(Path& path, BlockIndex successor) {
    spend(path, CostOfEdge);
    const bool isCall = graph_.blocks[path.block].ending == Block::Ending::Call;
    if (!path.state.isPastOrigin() && (isCall ? !judgesCalls_ : isComputedJump(path.block)))
      return false;
    if (isCall)
      path.state.conditions = {};
    // A path past its origin goes before any other, and makes straight for the start.
    const std::int64_t place = path.block;
    path.priority = path.state.isPastOrigin() ? 2 * std::ssize(graph_.blocks) - place
                    : order_ == Order::Direct ? -place
                                              : place;
    return enter(path, successor) && isNew(path);
  }

  /// Takes a path back over the edge to `successor`. Past its origin, most blocks matter only by their
  /// branch, whose condition is worked out once.
  bool enter(Path& path, BlockIndex successor) {
    const Block& block = graph_.blocks[path.block];
    if (!path.state.isPastOrigin() || path.state.conditions.dependsOn(finder_.writtenIn(path.block)))
      return requireEdge(path.state.conditions, block, successor);
    const auto [known, isNew] = finder_.edges_.try_emplace(keyOf(path.block, successor), Conditions());
    std::optional<Conditions>& edge = known->second;
    if (isNew) {
      bool canHold = requireEdge(*edge, block, successor);
      for (InstructionId id = block.end; canHold && id-- > block.first;)
        canHold = edge->stepBack(expressions_, id);
      if (!canHold)
        edge.reset();
    }
    path.from = block.first;
    if (!edge || !path.state.conditions.require(expressions_, *edge))
      return false;
    path.state.conditions.dropUnrelated(expressions_);
    return true;
  }

  /// Whether the block ends in a jump through a register that may go elsewhere on this path than the graph
  /// says, or in a call that the graph steps over.
  bool isComputedJump(BlockIndex id) const {
    const Block& block = graph_.blocks[id];
    const Control control = program_.instructions[block.end - 1].info().control;
    if (control != Control::IndirectJump && control != Control::IndirectCall)
      return false;
    const std::span<const BlockIndex> targets = graph_.successors[id];
    return !graph_.isComplete || targets.size() > 1 ||
           (control == Control::IndirectCall && graph_.blocks[targets[0]].first == block.end);
  }

  bool requireEdge(Conditions& conditions, const Block& from, BlockIndex to) {
    if (from.first == from.end || from.taken == from.next)
      return true;
    const std::optional<BranchCondition>& test = program_.instructions[from.end - 1].info().condition;
    return !test || conditions.require(expressions_, expressions_.read(test->tested),
                                       (from.taken == to) == test->isTakenIfZero ? Zero : NonZero);
  }

  /// Whether no path before it has covered this one. It may weaken the path, so that loops come to an end.
  bool isNew(Path& path) {
    std::vector<Conditions>& earlier = seen_[keyOf(path.block, path.state.distance)];
    if (std::ranges::any_of(earlier, [&](const Conditions& c) { return path.state.conditions.implies(c); }))
      return false;
    if (earlier.size() > MostAlternatives) {
      earlier.back().weakenTo(path.state.conditions);
      path.state.conditions = earlier.back();
      return true;
    }
    if (earlier.size() == MostAlternatives)
      for (const Conditions& other : earlier)
        path.state.conditions.weakenTo(other);
    earlier.push_back(path.state.conditions);
    return true;
  }

  PathFinder& finder_;
  const Program& program_;
  const FlowGraph& graph_;
  Expressions& expressions_;
  const Judge& judge_;
  Order order_;
  /// By block and distance.
  std::unordered_map<std::uint64_t, std::vector<Conditions>> seen_;
  Effort spent_;
  bool isOutOfBudget_ = false;
  bool hasDoubt_ = false;
  bool judgesCalls_ = false;
  /// The latest path to have passed its origin, at the start of that block.
  std::pair<BlockIndex, Conditions> atOrigin_;
};

PathFinder::PathFinder(const Program& program, const FlowGraph& graph, unsigned waveSize,
                       std::size_t instructionCount)
    : program_(program), graph_(graph), expressions_(program, waveSize) {
  const std::size_t budget = BudgetForEachFunction + BudgetForEachInstruction * instructionCount;
  left_ = {budget, budget};
  leftForDirect_ = DirectShare * budget;
}

std::uint64_t PathFinder::writtenIn(BlockIndex id) {
  written_.resize(graph_.blocks.size());
  if (!written_[id]) {
    const Block& block = graph_.blocks[id];
    std::uint64_t written = 0;
    for (InstructionId at = block.first; at < block.end; ++at)
      written |=
          program_.instructions[at].opcode == Opcode::Opaque ? ~std::uint64_t{0} : expressions_.writtenBy(at);
    written_[id] = written;
  }
  return *written_[id];
}

std::optional<InstructionId> PathFinder::findOrigin(const Query& query, const Judge& judge) {
  // A suspect that has outlasted the search several times, in one epilogue after another, gets only a short
  // one.
  unsigned& outlasted = timesOutlasted_[query.suspect];
  const bool isWorthIt = outlasted < MostLongSearches;
  const std::size_t distance = std::max(query.from, query.suspect) - std::min(query.from, query.suspect);
  for (const Order order : {Order::Direct, Order::Thorough}) {
    // No search takes more than a share of what is left, so that later ones get theirs.
    const auto share = [](std::size_t left) { return left / SearchesPerBudget; };
    const std::size_t direct =
        DirectSearch + std::min(DirectForEachInstruction * distance, share(leftForDirect_));
    const std::size_t toOrigin = !isWorthIt               ? ShortSearch
                                 : order == Order::Direct ? direct
                                                          : share(left_.toOrigin);
    Search search(*this, judge, order);
    const std::optional<InstructionId> origin =
        search.run(query, {toOrigin, std::max(share(left_.pastOrigin), direct)});
    const auto charge = [](std::size_t& left, std::size_t cost) { left -= std::min(left, cost); };
    charge(order == Order::Direct ? leftForDirect_ : left_.toOrigin, search.spent().toOrigin);
    charge(left_.pastOrigin > 0 ? left_.pastOrigin : leftForDirect_, search.spent().pastOrigin);
    if (!search.isOutOfBudget()) {
      if (!origin && search.hasDoubt())
        undecided_.insert(query.from);
      outlasted += !origin && order == Order::Thorough ? 1 : 0;
      return origin;
    }
    if (!isWorthIt)
      break;
  }
  undecided_.insert(query.from);
  ++outlasted;
  return std::nullopt;
}

} // namespace wavelens::flow
