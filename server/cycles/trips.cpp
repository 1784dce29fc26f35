// Runs the loop's first trips on the constants that it is entered with. A counter that goes up or down in
// even steps is then moved straight to where the exit's comparison should turn, and the loop is run there to
// see that it does.
#include "cycles/trips.h"

#include "analysis/values.h"

#include <llvm/ADT/STLExtras.h>

namespace wavelens::cycles {
namespace {

/// Enough for a counter that is shifted by one in each trip.
constexpr unsigned MostTripsRun = 34;

/// The scalar registers that hold a constant.
using Constants = std::array<std::optional<std::uint32_t>, ScalarRegCount>;

std::optional<std::uint32_t> constantIn(Value value) {
  return value.is(Value::Kind::Constant) ? std::optional(value.offset) : std::nullopt;
}

Constants constantsIn(const State& state) {
  Constants constants;
  for (unsigned i = 0; i < ScalarRegCount; ++i)
    constants[i] = constantIn(state.get(sgpr(i)));
  return constants;
}

class Counting {
public:
  Counting(const Function& function, const Region& loop, const RegSet& uncertain,
           llvm::function_ref<bool(BlockIndex)> isInside)
      : function_(function), facts_(valuesOf(function)), loop_(loop), uncertain_(uncertain),
        isInside_(isInside), sets_(facts_.store.onlySets()),
        transfer_(function.program(), facts_.conventions, sets_) {}

  std::optional<std::uint64_t> count() {
    std::vector<Trip> trips;
    for (Constants start = onEntry(); trips.size() < MostTripsRun; start = trips.back().end) {
      trips.push_back(run(start));
      if (!trips.back().isDecided)
        return std::nullopt;
      if (trips.back().exit)
        return counted(trips.size() - 1, trips.back());
      if (const std::optional<std::uint64_t> far = trips.size() == 3 ? leap(trips) : std::nullopt)
        return far;
    }
    return std::nullopt;
  }

private:
  struct Trip {
    /// Constants decided every exit that it came to, and there is no other.
    bool isDecided = false;
    /// Where it left the loop.
    const Node* exit = nullptr;
    Constants end;
    /// For each exit, the difference and the sum of what was last compared or added before it. One of them
    /// passes zero when the exit is taken.
    std::vector<std::uint32_t> gaps;
  };

  std::uint64_t counted(std::uint64_t wholeTrips, const Trip& last) const {
    const bool isMostlyDone = 2 * last.exit->weight >= loop_.nodes[loop_.way.back()].weight;
    return std::max<std::uint64_t>(wholeTrips + (isMostlyDone ? 1 : 0), 1);
  }

  Constants onEntry() {
    std::optional<Constants> common;
    for (const BlockIndex from : facts_.graph.predecessors[loop_.head]) {
      const Block& block = facts_.graph.blocks[from];
      if (isInside_(from))
        continue;
      if (block.ending == Block::Ending::Call)
        return {};
      State state;
      state.thaw(facts_.states[from], facts_.store);
      for (InstructionId id = block.first; id < block.end; ++id)
        transfer_.apply(id, state);
      const Constants constants = constantsIn(state);
      common = common.value_or(constants);
      for (unsigned i = 0; i < ScalarRegCount; ++i)
        if ((*common)[i] != constants[i])
          (*common)[i].reset();
    }
    return loop_.head == 0 ? Constants{} : common.value_or(Constants{});
  }

  std::array<std::uint32_t, 2> gapsOf(InstructionId id, const State& state) const {
    const Program& program = function_.program();
    const Instruction& instruction = program.instructions[id];
    const bool hasImmediate = instruction.info().is(Trait::Sopk);
    const std::uint32_t a = transfer_.read(id, hasImmediate ? Role::Sdst : Role::Src0, state).offset;
    std::uint32_t b = transfer_.read(id, hasImmediate ? Role::Simm16 : Role::Src1, state).offset;
    if (hasImmediate)
      b = instruction.info().semantics.type == Type::Signed ? static_cast<std::int16_t>(b) : b & 0xFFFF;
    return {a - b, a + b};
  }

  Trip run(const Constants& start) {
    State state;
    for (unsigned i = 0; i < ScalarRegCount; ++i)
      state.set(sgpr(i), start[i] ? Value::constant(*start[i]) : Value{});
    Trip trip;
    std::array<std::uint32_t, 2> gaps{};
    std::size_t exits = 0;
    bool hasForgotten = false;
    for (const std::uint32_t index : loop_.way) {
      const Node& node = loop_.nodes[index];
      const Block& block = facts_.graph.blocks[node.block];
      if (node.inner != NoLoop || !node.isCertain || block.ending == Block::Ending::Call) {
        if (!std::exchange(hasForgotten, true))
          forgetUncertain(state);
        continue;
      }
      // A way that is not this one may have led here.
      if (!hasForgotten && index != 0 && facts_.graph.predecessors[node.block].size() > 1)
        forgetUncertain(state);
      hasForgotten = false;
      for (InstructionId id = block.first; id < block.end; ++id) {
        const OpcodeInfo& info = function_.program().instructions[id].info();
        if (info.is(Trait::Salu) &&
            (info.is(Operation::Compare) || info.is(Operation::Add) || info.is(Operation::Subtract)))
          gaps = gapsOf(id, state);
        transfer_.apply(id, state);
      }
      if (!std::ranges::binary_search(loop_.exits, node.block))
        continue;
      const std::optional<bool> isTaken = transfer_.isTaken(block.end - 1, state);
      const BlockIndex next = !isTaken ? NoBlock : *isTaken ? block.taken : block.next;
      if (next == NoBlock)
        return trip;
      ++exits;
      llvm::append_range(trip.gaps, gaps);
      if (!trip.exit && !isInside_(next))
        trip.exit = &node;
    }
    if (!loop_.nodes[loop_.way.back()].isCertain)
      forgetUncertain(state);
    trip.isDecided = exits == loop_.exits.size();
    trip.end = constantsIn(state);
    return trip;
  }

  void forgetUncertain(State& state) const {
    state.forgetVectorRegisters();
    for (unsigned i = 0; i < ScalarRegCount; ++i)
      if (uncertain_.has(sgpr(i)))
        state.set(sgpr(i), {});
  }

  /// From the first three trips, none of which left the loop.
  std::optional<std::uint64_t> leap(const std::vector<Trip>& first) {
    const auto runTrip = [&](std::uint64_t number) {
      Constants start;
      for (unsigned i = 0; i < ScalarRegCount; ++i) {
        const auto a = first[0].end[i], b = first[1].end[i], c = first[2].end[i];
        if (a && b && c && *c - *b == *b - *a)
          start[i] = *a + (*b - *a) * (number - 1);
      }
      return run(start);
    };
    std::vector<std::uint64_t> likely;
    for (std::size_t i = 0; i < first[1].gaps.size(); ++i) {
      const std::int64_t gap = static_cast<std::int32_t>(first[1].gaps[i]);
      const std::int64_t step = static_cast<std::int32_t>(first[2].gaps[i] - first[1].gaps[i]);
      if (step != 0 && -gap / step > 0)
        likely.push_back(1 - gap / step);
    }
    std::ranges::sort(likely);
    constexpr std::size_t MostTried = 4;
    likely.resize(std::min(likely.size(), MostTried));
    for (const std::uint64_t near : likely)
      for (std::uint64_t number = near - 1; number <= near + 1; ++number) {
        const Trip trip = runTrip(number);
        if (!trip.isDecided || (trip.exit && number == near - 1))
          return std::nullopt;
        if (trip.exit)
          return counted(number, trip);
      }
    return std::nullopt;
  }

  const Function& function_;
  const ValueFacts& facts_;
  const Region& loop_;
  const RegSet& uncertain_;
  llvm::function_ref<bool(BlockIndex)> isInside_;
  ValueStore sets_;
  const Transfer transfer_;
};

} // namespace

std::optional<std::uint64_t> constantTripsOf(const Function& function, const Region& loop,
                                             const RegSet& uncertain,
                                             llvm::function_ref<bool(BlockIndex)> isInside) {
  return loop.exits.empty() ? std::nullopt : Counting(function, loop, uncertain, isInside).count();
}

} // namespace wavelens::cycles
