#include "cycles/pipeline.h"

#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/STLExtras.h>

namespace wavelens::cycles {
namespace {

bool isValu(Kind kind) { return kind == Kind::Valu || kind == Kind::Transcendental; }

template <typename Recent>
void remember(Recent& recent, const typename Recent::value_type& newest) {
  std::shift_right(recent.begin(), recent.end(), 1);
  recent[0] = newest;
}

} // namespace

Span Pipeline::spanUntil(InstructionId id, Unit unit, Cycles end) {
  const Span span{id, unit, now_, end, std::clamp(matrixEnd_, now_, end)};
  now_ = end;
  return span;
}

void Pipeline::stallUntil(Cycles time, InstructionId id, Unit unit, Cause cause, InstructionId waitsFor,
                          Listener& listener) {
  if (time > now_)
    listener.onStall(spanUntil(id, unit, time), cause, waitsFor);
}

void Pipeline::awaitCounter(InstructionId id, Counter counter, unsigned left, bool isFull,
                            Listener& listener) {
  std::vector<Flight>& flights = flights_[static_cast<std::size_t>(counter)];
  if (flights.size() <= left)
    return;
  const std::span<const Flight> landed(flights.data(), flights.size() - left);
  const Flight& last = landed.back();
  stallUntil(last.done, id, last.unit, isFull ? Cause::FullCounter : last.cause, last.instruction, listener);
  for (const Flight& flight : landed)
    if (!flight.isEcho)
      listener.onLanding(flight, isFull ? NoInstruction : id, isFull ? flight.done : now_);
  flights.erase(flights.begin(), flights.end() - left);
}

Cycles Pipeline::readyFor(const Result& result, Kind reader) const {
  const IssueTimes& times = costs_->times;
  if (result.isOfValu && (reader == Kind::Salu || reader == Kind::Branch || reader == Kind::ScalarMemory))
    return std::max(result.ready, result.issued + times.untilScalarRead());
  return reader == Kind::Branch ? result.issued + times.slot() + times.freshCondition() : result.ready;
}

void Pipeline::awaitOperands(InstructionId id, const Cost& cost, Listener& listener) {
  llvm::erase_if(results_, [&](const Result& result) {
    return (isScalar(result.registers.first) ? std::max(result.ready, readyFor(result, Kind::Branch))
                                             : result.ready) <= now_;
  });
  if (results_.empty())
    return;
  const Result* last = nullptr;
  const auto need = [&](const Result& result) {
    if (!last || readyFor(result, cost.kind) > readyFor(*last, cost.kind))
      last = &result;
  };
  costs_->function.forEachAccess(id, [&](const Access& access) {
    for (const Result& result : results_)
      if (access.usage.read && collide(access.registers, result.registers))
        need(result);
  });
  for (const Result& result : results_)
    if (cost.drainsValu && result.isOfValu)
      need(result);
  if (last)
    stallUntil(readyFor(*last, cost.kind), id, last->isOfValu ? Unit::Valu : Unit::Salu, Cause::Result,
               last->writer, listener);
}

void Pipeline::awaitDelays(InstructionId id, const Cost& cost, Listener& listener) {
  if (cost.isAluDelay) {
    delays_ = decodeAluDelay(cost.operand);
    return;
  }
  for (AluDelay& delay : delays_) {
    if (delay.on == AluDelay::On::Nothing)
      continue;
    if (delay.skip > 0) {
      --delay.skip;
      continue;
    }
    if (delay.on == AluDelay::On::Salu) {
      stallUntil(saluIssued_ + 1 + delay.back, id, Unit::Salu, Cause::Result, NoInstruction, listener);
    } else {
      const Result& result =
          delay.on == AluDelay::On::Valu ? valus_[delay.back - 1] : transcendentals_[delay.back - 1];
      stallUntil(result.ready, id, Unit::Valu, Cause::Result, result.writer, listener);
    }
    delay = {};
  }
}

void Pipeline::awaitAlus(InstructionId id, const Cost& cost, Listener& listener) {
  if (cost.kind == Kind::Transcendental && transcendentalEnd_ > now_)
    listener.onBusy(spanUntil(id, Unit::Valu, transcendentalEnd_));
  if (!matrix_)
    return;
  const Cycles free =
      matrixEnd_ - matrix_->busy +
      costs_->times.afterMfma(matrix_->issueClass, matrix_->busy / CyclesPerSlot, cost.issueClass);
  if (std::min(free, matrixEnd_) > now_)
    listener.onBusy(spanUntil(id, Unit::Matrix, std::min(free, matrixEnd_)));
  stallUntil(free, id, Unit::Valu, Cause::MatrixDrain, matrixId_, listener);
}

Cycles Pipeline::serve(InstructionId id, const Cost& cost, Listener& listener) {
  const bool isLds = cost.kind == Kind::Lds;
  Server& server = isLds ? lds_ : cache_;
  if (server.starts.size() == (isLds ? costs_->shared.ldsQueue : costs_->shared.memoryQueue)) {
    stallUntil(server.starts.front(), id, cost.unit(), isLds ? Cause::BusyLds : Cause::BusyMemory,
               NoInstruction, listener);
    server.starts.erase(server.starts.begin());
  }
  Cycles start = std::max(now_, server.freeAt);
  if (cost.bytes != 0) {
    // A load needs room in the cache, and gets it as earlier ones complete.
    auto oldest = cached_.begin();
    for (cachedBytes_ += cost.bytes;
         oldest != cached_.end() && (oldest->first <= start || cachedBytes_ > costs_->shared.bytesInFlight);
         ++oldest) {
      start = std::max(start, oldest->first);
      cachedBytes_ -= oldest->second;
    }
    cached_.erase(cached_.begin(), oldest);
    cached_.emplace_back(start + cost.busy + cost.latency, cost.bytes);
  }
  server.starts.push_back(start);
  server.freeAt = start + cost.busy;
  listener.onWork(id, cost.unit(), start, server.freeAt);
  return server.freeAt + cost.latency;
}

void Pipeline::count(InstructionId id, const Cost& cost, Cycles done) {
  for (const timing::QueueEntry& entry : cost.entries) {
    Flight flight{id,   Unit::Memory, Cause::ScalarLoad, entry.queue, &entry != cost.entries.begin(),
                  now_, done};
    if (cost.kind == Kind::Lds) {
      flight.unit = Unit::Lds;
      flight.cause = Cause::LdsAccess;
    } else if (cost.kind == Kind::Memory) {
      flight.cause = Cause::Load;
      // The half of a flat access that would go to LDS finds nothing to do.
      if (flight.isEcho)
        flight.done = std::min(done, now_ + costs_->latencies.lds);
    }
    std::vector<Flight>& flights =
        flights_[static_cast<std::size_t>(costs_->counters.counterOf(entry.queue))];
    const auto before = std::ranges::find(flights.rbegin(), flights.rend(), entry.queue, &Flight::queue);
    if (isOrdered(entry.queue) && before != flights.rend())
      flight.done = std::max(flight.done, before->done);
    flights.insert(std::ranges::upper_bound(flights, flight.done, {}, &Flight::done), flight);
  }
}

void Pipeline::noteResults(InstructionId id, const Cost& cost) {
  Result result{id, {}, isValu(cost.kind), now_, now_ + cost.latency};
  if (cost.kind == Kind::Salu)
    saluIssued_ = now_;
  else if (cost.kind == Kind::Transcendental)
    remember(transcendentals_, result);
  else
    remember(valus_, result);
  costs_->function.forEachAccess(id, [&](const Access& access) {
    result.registers = access.registers;
    if (access.usage.written && (cost.latency > cost.issue || isScalar(access.registers.first)))
      results_.push_back(result);
  });
}

void Pipeline::run(InstructionId id, const Cost& cost, Listener& listener) {
  if (cost.wait)
    for (const Counter counter : AllCounters)
      awaitCounter(id, counter, (*cost.wait)[counter], false, listener);
  for (const timing::QueueEntry& entry : cost.entries) {
    const Counter counter = costs_->counters.counterOf(entry.queue);
    awaitCounter(id, counter, costs_->counters.largest(counter) - 1, true, listener);
  }
  awaitAlus(id, cost, listener);
  awaitOperands(id, cost, listener);
  awaitDelays(id, cost, listener);

  const bool isServed = cost.busy != 0 && (cost.kind == Kind::Lds || cost.kind == Kind::Memory);
  count(id, cost, isServed ? serve(id, cost, listener) : now_ + cost.latency);
  if (isValu(cost.kind) || cost.kind == Kind::Salu)
    noteResults(id, cost);
  if (cost.kind == Kind::Matrix) {
    matrix_ = &cost;
    matrixId_ = id;
    matrixEnd_ = now_ + cost.busy;
    remember(valus_, {id, {}, true, now_, matrixEnd_});
  } else if (cost.kind == Kind::Transcendental) {
    transcendentalEnd_ = now_ + cost.busy;
  }
  if (cost.busy != 0 && !isServed)
    listener.onWork(id, cost.unit(), now_, now_ + cost.busy);
  listener.onIssue(spanUntil(id, cost.unit(), now_ + cost.issue), cost);
  stallUntil(now_ + cost.idle, id, cost.unit(), cost.kind == Kind::Barrier ? Cause::Barrier : Cause::Idle,
             NoInstruction, listener);
}

void Pipeline::takeBranch(InstructionId id, Listener& listener) {
  stallUntil(now_ + costs_->times.takenBranch(), id, Unit::Salu, Cause::TakenBranch, NoInstruction, listener);
}

void Pipeline::waitForAll(InstructionId id, Listener& listener) {
  for (const Counter counter : AllCounters)
    awaitCounter(id, counter, 0, false, listener);
}

void Pipeline::repeat(Cycles since, Cycles cycles) {
  for (std::vector<Flight>& flights : flights_) {
    for (Flight& flight : flights)
      if (flight.start >= since) {
        flight.start += cycles;
        flight.done += cycles;
      }
    std::ranges::stable_sort(flights, {}, &Flight::done);
  }
  if (matrix_ && matrixEnd_ - matrix_->busy >= since)
    matrixEnd_ += cycles;
  now_ += cycles;
}

std::size_t Pipeline::hash() const {
  llvm::SmallVector<Cycles, 64> ahead;
  // What is past makes no difference. The mark keeps the lists apart.
  constexpr Cycles Mark = -1;
  const auto add = [&](Cycles time) { ahead.push_back(std::max<Cycles>(time - now_, 0)); };
  const auto addIfAhead = [&](Cycles time) {
    if (time > now_)
      add(time);
  };
  for (const std::vector<Flight>& flights : flights_) {
    for (const Flight& flight : flights)
      addIfAhead(flight.done);
    ahead.push_back(Mark);
  }
  for (const Server* server : {&lds_, &cache_}) {
    llvm::for_each(server->starts, addIfAhead);
    add(server->freeAt);
    ahead.push_back(Mark);
  }
  for (const auto& [done, bytes] : cached_)
    addIfAhead(done);
  ahead.push_back(Mark);
  for (const Result& result : results_)
    addIfAhead(result.ready);
  add(matrixEnd_);
  add(transcendentalEnd_);
  return llvm::hash_combine_range(ahead.begin(), ahead.end());
}

std::vector<Flight> Pipeline::inFlight() const {
  std::vector<Flight> all;
  for (const std::vector<Flight>& flights : flights_)
    std::ranges::copy_if(flights, std::back_inserter(all),
                         [](const Flight& flight) { return !flight.isEcho; });
  return all;
}

} // namespace wavelens::cycles
