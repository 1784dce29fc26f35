// The bars of one trip: a listener that writes down each event.
#include "cycles/runner.h"

#include <cmath>

namespace wavelens::cycles {
namespace {

class Recorder : public Listener {
public:
  Recorder(std::span<const Loop> loops, Cycles start) : loops_(loops), start_(start) {}

  /// From now on, only the ends of the trip's accesses are of interest.
  void endTrip(Cycles end) { end_ = end; }

  void onIssue(const Span& span, const Cost& cost) override {
    if (cost.busy == 0 && span.end > span.start)
      onWork(span.instruction, span.unit, span.start, span.end);
  }

  void onWork(InstructionId id, Unit unit, Cycles start, Cycles end) override {
    if (!end_)
      events.push_back({Event::Type::Work, unit, id, start - start_, end - start_});
  }

  void onStall(const Span& span, Cause cause, InstructionId waitsFor) override {
    if (!end_ && span.exposed() > 0)
      events.push_back({Event::Type::Stall, span.unit, span.instruction, span.hiddenUntil - start_,
                        span.end - start_, 0, waitsFor, cause});
  }

  void onLanding(const Flight& flight, InstructionId wait, Cycles at) override {
    if ((!end_ || flight.start < *end_) && at >= start_)
      events.push_back({Event::Type::Flight, flight.unit, flight.instruction, flight.start - start_,
                        at - start_, flight.done - start_, wait});
  }

  void onTrips(LoopIndex loop, std::uint64_t trips, Cycles start, Cycles end) override {
    if (!end_ && trips > 0)
      events.push_back({.type = Event::Type::InnerLoop,
                        .unit = loops_[loop].time->bound,
                        .instruction = loops_[loop].first,
                        .start = start - start_,
                        .end = end - start_,
                        .loop = loop});
  }

  std::vector<Event> events;

private:
  std::span<const Loop> loops_;
  Cycles start_;
  std::optional<Cycles> end_;
};

/// How many trips come before the one that is nearest to the mean.
unsigned tripsBeforeTypical(Runner runner, unsigned period, double mean) {
  Listener nobody;
  std::vector<double> distances;
  for (unsigned trip = 0; trip < period; ++trip) {
    const Cycles start = runner.pipeline().now();
    runner.runWay(nobody);
    distances.push_back(std::abs(static_cast<double>(runner.pipeline().now() - start) - mean));
  }
  return std::ranges::min_element(distances) - distances.begin();
}

} // namespace

Timeline timelineOf(const Function& function, LoopIndex loop) {
  const std::vector<Loop>& loops = loopsOf(function);
  if (loop >= loops.size() || !loops[loop].time)
    return {};
  Runner runner(function, loop, loops);
  const unsigned period = runner.settle();
  Listener nobody;
  for (unsigned trips = tripsBeforeTypical(runner, period, loops[loop].time->cycles); trips > 0; --trips)
    runner.runWay(nobody);

  const Cycles start = runner.pipeline().now();
  Recorder recorder(loops, start);
  runner.runWay(recorder);
  const Cycles end = runner.pipeline().now();
  recorder.endTrip(end);
  constexpr unsigned TripsAhead = 8;
  const auto isOurs = [&](const Flight& flight) { return flight.start < end; };
  for (unsigned trip = 0; trip < TripsAhead && std::ranges::any_of(runner.pipeline().inFlight(), isOurs);
       ++trip)
    runner.runWay(recorder);
  for (const Flight& flight : runner.pipeline().inFlight())
    recorder.onLanding(flight, NoInstruction, flight.done);
  std::ranges::stable_sort(recorder.events, {}, &Event::start);
  return {end - start, std::move(recorder.events)};
}

} // namespace wavelens::cycles
