#include "cycles/words.h"

#include "text/strings.h"

#include <cmath>
#include <numeric>

namespace wavelens::cycles {
namespace {

struct UnitWords {
  std::string_view name;
  std::string_view label;
  std::string_view phrase;
};

constexpr PerUnit<UnitWords> Units{{{{"valu", "VALU", "the VALU"},
                                     {"matrix", "matrix", "the matrix unit"},
                                     {"salu", "SALU", "the SALU and branches"},
                                     {"lds", "LDS", "LDS"},
                                     {"memory", "memory", "memory"},
                                     {"barrier", "barrier", "barriers"}}}};

struct KindWords {
  std::string_view name;
  std::string_view label;
};

constexpr PerKind<KindWords> Kinds{{{{"matrix", "matrix"},
                                     {"valu", "VALU"},
                                     {"transcendental", "transcendental"},
                                     {"lds", "LDS"},
                                     {"memory", "memory"},
                                     {"scalarMemory", "scalar memory"},
                                     {"salu", "SALU"},
                                     {"wait", "wait"},
                                     {"barrier", "barrier"},
                                     {"branch", "branch"}}}};

std::string describeShares(const TripTime& time) {
  std::array units = AllUnits;
  std::ranges::stable_sort(units, std::greater(), [&](Unit unit) { return time.byUnit[unit]; });
  std::vector<std::string> parts;
  for (const Unit unit : units)
    if (200 * time.byUnit[unit] > time.cycles)
      parts.push_back(concat(percent(time.byUnit[unit] / time.cycles), ' ', Units[unit].label));
  return join(parts, ", ");
}

std::string describeShared(const SharedTime& shared) {
  return concat("with ", counted(shared.waves, "wave"), " on a SIMD, at best ",
                counted(rounded(shared.cycles), "cycle"), " for each trip, ",
                shared.isSaturated ? "bound by " : "still waiting for ", describe(shared.bound),
                shared.matrixShare > 0 ? concat(", matrix unit ", percent(shared.matrixShare), " busy") : "");
}

std::string describeLatencies(const Latencies& latencies) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : LatencyNames)
    parts.push_back(concat(name, '=', latencies.*value));
  return join(parts, ", ");
}

} // namespace

std::string_view nameOf(Unit unit) { return Units[unit].name; }
std::string_view nameOf(Kind kind) { return Kinds[kind].name; }
std::string_view describe(Unit unit) { return Units[unit].phrase; }

std::int64_t rounded(double cycles) { return std::llround(cycles); }
std::string percent(double share) { return concat(rounded(100 * share), '%'); }

std::string placeOf(const Program& program, Site site) {
  const std::string own = program.describe(site), outermost = program.describe(Site{program.anchor(site)});
  return own == outermost ? own : concat(own, " (from ", outermost, ')');
}

std::string describe(const Program& program, Cause cause, InstructionId waitsFor) {
  const Instruction* other = waitsFor == NoInstruction ? nullptr : &program.instructions[waitsFor];
  const std::string place = other ? concat(" on ", placeOf(program, other->site)) : "";
  const std::string_view access = other && other->info().memory.isAtomic    ? "atomic"
                                  : other && other->info().memory.readsData ? "store"
                                                                            : "load";
  switch (cause) {
  case Cause::Load:
    return concat("the ", access, place);
  case Cause::LdsAccess:
    return concat("the LDS ", access, place);
  case Cause::ScalarLoad:
    return concat("the scalar ", access, place);
  case Cause::FullCounter:
    return concat("the ", access, place, ", as the counter is full");
  case Cause::BusyLds:
    return "the LDS to serve earlier accesses";
  case Cause::BusyMemory:
    return "the vector cache to serve earlier accesses";
  case Cause::Result:
    return other ? concat("the result of ", other->info().mnemonic, place) : "the SALU";
  case Cause::MatrixDrain:
    return concat("the matrix instruction", place, " to drain");
  case Cause::Idle:
    return "its own count";
  case Cause::Barrier:
    return "the other waves";
  case Cause::TakenBranch:
    return "the code at its target";
  }
  return {};
}

std::string describe(const PerKind<std::uint64_t>& mix) {
  std::vector<std::string> parts;
  for (const Kind kind : AllKinds)
    if (mix[kind] != 0)
      parts.push_back(concat(mix[kind], ' ', Kinds[kind].label));
  return join(parts, ", ");
}

std::vector<std::string> describe(const Caveats& caveats) {
  std::vector<std::string> phrases;
  for (const auto& [holds, phrase] :
       {std::pair(caveats.hasOpenLoop, "an inner loop has no constant number of trips, and counts once"),
        {caveats.hasCalls, "the time in calls is left out"},
        {caveats.hasUnreadCode, "lines that did not assemble are left out"},
        {caveats.hasOtherWays, "the costliest way through its branches counts"},
        {caveats.hasUnknownBanks, "LDS accesses with unknown addresses count as free of conflicts"}})
    if (holds)
      phrases.emplace_back(phrase);
  return phrases;
}

std::string summaryOf(const Loop& loop) {
  const std::string_view least = loop.caveats.leavesOutTime() ? " or more" : "";
  if (!loop.time)
    return concat(counted(std::accumulate(loop.mix.values.begin(), loop.mix.values.end(), std::uint64_t{0}),
                          "instruction"),
                  least, " a trip");
  return concat("an estimated ", counted(rounded(loop.time->cycles), "cycle"), least, " a trip, bound by ",
                describe(loop.time->bound));
}

std::vector<std::pair<std::string_view, std::string>> detailsOf(const Function& function, const Loop& loop) {
  std::vector<std::pair<std::string_view, std::string>> details;
  if (loop.time)
    details.emplace_back("Time", concat(describeShares(*loop.time), "; stalled for ",
                                        counted(rounded(loop.time->stallCycles), "cycle")));
  if (loop.time && loop.time->shared && loop.time->shared->waves > 1)
    details.emplace_back("Shared", describeShared(*loop.time->shared));
  details.emplace_back("Mix", describe(loop.mix));
  if (loop.trips)
    details.emplace_back("Trips", concat(*loop.trips));
  if (loop.time)
    details.emplace_back("Assumes", concat("one wave on each SIMD, and the latencies ",
                                           describeLatencies(latenciesOf(function))));
  std::vector<std::string> notes = describe(loop.caveats);
  if (!loop.time)
    notes.push_back(concat("there is no model of the cycles of ", function.gpu->name));
  if (!notes.empty())
    details.emplace_back("Note", join(notes, "; "));
  return details;
}

std::vector<InstructionStall> longestStallsOf(const Function& function, LoopIndex loop) {
  constexpr std::size_t Most = 5;
  const Loop& place = loopsOf(function)[loop];
  const std::vector<InstructionStall>& all = profileOf(function).stalls;
  std::vector<InstructionStall> stalls;
  std::copy_if(std::ranges::lower_bound(all, place.first, {}, &InstructionStall::instruction),
               std::ranges::upper_bound(all, place.last, {}, &InstructionStall::instruction),
               std::back_inserter(stalls), [&](const InstructionStall& stall) {
                 return stall.loop == loop && rounded(stall.cycles) > 0;
               });
  std::ranges::stable_sort(stalls, std::greater(), &InstructionStall::cycles);
  stalls.resize(std::min(stalls.size(), Most));
  return stalls;
}

std::vector<LoopIndex> listingOrderOf(std::span<const Loop> loops) {
  std::vector<LoopIndex> order;
  for (LoopIndex loop = 0; loop < loops.size(); ++loop)
    if (!loops[loop].isCopy)
      order.push_back(loop);
  std::ranges::stable_sort(order, {}, [&](LoopIndex loop) { return loops[loop].first; });
  return order;
}

} // namespace wavelens::cycles
