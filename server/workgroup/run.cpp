// The waves go from barrier to barrier together. Each runs alone to its next barrier, the accesses of that
// stretch are held against each other, and then the ways that the waves went are put together where they
// assume the same.
#include "workgroup/explorer.h"

#include "analysis/call_graph.h"
#include "analysis/occupancy.h"
#include "workgroup/launch.h"
#include "workgroup/lone_accesses.h"
#include "workgroup/races.h"

namespace wavelens::workgroup {
namespace {

/// How often the waves go on from the same barriers, beyond the first way that each stretch took.
constexpr unsigned MostVisits = 6;
/// And on that first way, unless it is the only one left.
constexpr unsigned MostVisitsOfFirstWay = 20;
constexpr std::size_t MostWaysOn = 3;
constexpr std::size_t MostRaces = 100;

/// Two waves that met at different barriers.
struct Split {
  Mismatch mismatch;
  /// `otherWave` has since come to the barrier that `wave` was at, so it is one barrier ahead.
  bool isSkewed = false;
  /// They have gone on in different code, each with barriers of its own.
  bool isOnPurpose = false;
};

/// All waves, just past a barrier.
struct Meeting {
  std::vector<Stop> stops;
  std::optional<Split> split;
  /// The accesses of the stretch before, where the barrier is the probed one.
  std::vector<AccessRef> before;
};

struct Request {
  Wanted wanted;
  bool drawsMap = false;
  std::function<void(Machine&, const Wave&, bool after)> onProbe;
  /// The run may end once this holds.
  std::function<bool()> hasEnough;
};

class Run {
public:
  Run(const Function& kernel, const Launch& launch, const Request& request)
      : findings{launch, (launch.workItems() + kernel.waveSize - 1) / kernel.waveSize},
        machine(kernel, request.wanted, findings), request_(request),
        explorer_(kernel, machine, findings, request.wanted.probe) {
    if (request.onProbe)
      explorer_.onProbe = [&](const Wave& wave, bool after) { request.onProbe(machine, wave, after); };
    Meeting start;
    for (unsigned number = 0; number < findings.waves; ++number)
      start.stops.push_back({machine.launch(number)});
    for (open_.emplace(0, std::move(start));
         !open_.empty() && explorer_.hasBudget() && !ordered && !(request.hasEnough && request.hasEnough());)
      goOn(std::move(open_.extract(open_.begin()).mapped()));
    explorer_.finish();
  }

  Findings findings;
  Machine machine;
  bool needsData = false;
  std::optional<Race> ordered;
  std::map<InstructionId, Stretch> stretches;

private:
  void goOn(Meeting meeting) {
    ++machine.phase;
    const bool isInStep = std::ranges::all_of(meeting.stops, [&](const Stop& s) {
      return s.wave.stack.empty() || s.barrier == meeting.stops[0].barrier;
    });
    // Waves in different code may have skipped different numbers of trips.
    const bool isExact =
        isInStep || std::ranges::all_of(meeting.stops, [](const Stop& s) { return s.wave.widenings == 0; });
    const InstructionId after = std::ranges::min(meeting.stops, {}, &Stop::barrier).barrier;
    std::vector<InFlight> unordered;
    std::vector<std::vector<Stop>> ways;
    for (Stop& stop : meeting.stops) {
      std::ranges::move(std::exchange(stop.wave.unordered, {}), std::back_inserter(unordered));
      ways.push_back(stop.wave.stack.empty() ? std::vector{Stop{std::move(stop.wave)}}
                                             : explorer_.advance(std::move(stop.wave)));
    }
    const std::vector<AccessRef> accesses = std::exchange(machine.accesses, {});
    Conflicts conflicts = conflictsOf(accesses, unordered, request_.wanted.storedData, apart_);
    const InstructionId poll = std::exchange(explorer_.poll, NoInstruction);
    if (poll != NoInstruction && !conflicts.races.empty())
      explorer_.fallShort(poll, "the waves may wait for each other through memory");
    needsData |= conflicts.needsData && isExact;
    if (!isExact || poll != NoInstruction)
      conflicts.races.clear();
    for (const std::vector<Race>& races : {conflicts.races, std::exchange(machine.ownRaces, {})})
      std::ranges::for_each(races, [&](const Race& race) { keep(race); });
    for (const Race& race : conflicts.races)
      if (race.waitBefore != NoInstruction)
        mend(race, unordered, ways);
    if (!meeting.before.empty() && !ordered)
      findOrdered(meeting.before, accesses);
    if (request_.drawsMap)
      draw(stretches[after], after, accesses);
    gather(ways, meeting.split, accesses);
  }

  /// What the missing wait would have completed is no longer in flight at the next barrier.
  void mend(const Race& race, const std::vector<InFlight>& unordered, std::vector<std::vector<Stop>>& ways) {
    machine.mend(race);
    std::set<AccessRef> completed;
    for (const InFlight& entry : unordered)
      if (entry.passed == race.waitBefore && entry.younger >= race.wait[entry.counter])
        completed.insert(entry.access);
    for (std::vector<Stop>& stops : ways)
      for (Stop& stop : stops)
        for (std::vector<InFlight>* entries : {&stop.wave.inFlight, &stop.wave.unordered})
          std::erase_if(*entries, [&](const InFlight& entry) { return completed.contains(entry.access); });
  }

  void keep(const Race& race) {
    const auto isSameCause = [&](const Race& other) {
      if (race.waitBefore != NoInstruction && race.waitBefore == other.waitBefore)
        return true;
      return race.later.instruction == other.later.instruction ||
             (race.waitBefore != NoInstruction && other.waitBefore != NoInstruction &&
              race.earlier.instruction == other.earlier.instruction);
    };
    const auto same = std::ranges::find_if(findings.races, isSameCause);
    if (same == findings.races.end() && findings.races.size() == MostRaces)
      explorer_.fallShort(race.later.instruction, "there are more races than are listed");
    else if (same == findings.races.end())
      findings.races.push_back(race);
    else if (same->waitBefore == race.waitBefore)
      same->wait.tighten(race.wait);
  }

  void findOrdered(const std::vector<AccessRef>& before, const std::vector<AccessRef>& accesses) {
    std::vector<InFlight> earlier;
    earlier.reserve(before.size());
    for (const AccessRef& access : before)
      earlier.push_back({.access = access, .passed = request_.wanted.probe});
    for (const Race& race : conflictsOf(accesses, earlier, false, apart_).races)
      if (race.waitBefore != NoInstruction)
        ordered = race;
  }

  static void draw(Stretch& stretch, InstructionId after, const std::vector<AccessRef>& accesses) {
    stretch.after = after;
    for (const AccessRef& access : accesses)
      for (const Footprint::Span& span : access->isLds && access->base == 0
                                             ? std::span(access->footprint->spans)
                                             : std::span<const Footprint::Span>{})
        (access->writes ? stretch.written : stretch.read).push_back(span.bytes);
    for (std::vector<Bytes>* ranges : {&stretch.written, &stretch.read}) {
      std::ranges::sort(*ranges);
      for (const Bytes bytes : std::exchange(*ranges, {}))
        if (ranges->empty() || ranges->back().end < bytes.begin)
          ranges->push_back(bytes);
        else
          ranges->back().end = std::max(ranges->back().end, bytes.end);
    }
  }

  /// One way for each wave that agrees with `seed`, at its barrier if possible. Empty if some wave has none.
  static std::vector<const Stop*> agreeingWith(const Stop& seed, const std::vector<std::vector<Stop>>& ways,
                                               Facts& facts) {
    std::vector<const Stop*> picked;
    facts = seed.wave.facts;
    for (const std::vector<Stop>& ofWave : ways) {
      const Stop* best = nullptr;
      const auto rank = [&](const Stop& s) {
        return std::tuple(&s == &seed, s.barrier == seed.barrier, s.wave.facts == seed.wave.facts,
                          s.barrier != NoInstruction, s.wave.exec != 0);
      };
      for (const Stop& stop : ofWave)
        if (facts.allow(stop.wave.facts) && (!best || rank(*best) < rank(stop)))
          best = &stop;
      if (!best)
        return {};
      picked.push_back(best);
      for (const Fact& fact : best->wave.facts)
        facts.add(fact);
    }
    return picked;
  }

  void gather(const std::vector<std::vector<Stop>>& ways, const std::optional<Split>& split,
              const std::vector<AccessRef>& accesses) {
    std::set<const Stop*> used;
    std::size_t count = 0;
    for (const std::vector<Stop>& ofWave : ways)
      for (const Stop& seed : ofWave) {
        Facts facts;
        const std::vector<const Stop*> picked = used.contains(&seed) || seed.barrier == NoInstruction
                                                    ? std::vector<const Stop*>()
                                                    : agreeingWith(seed, ways, facts);
        used.insert(picked.begin(), picked.end());
        const bool isInStep =
            std::ranges::all_of(picked, [&](const Stop* s) { return s->barrier == seed.barrier; });
        // Data that sends waves different ways, or turns all of a wave's lanes off, may be no input that the
        // kernel ever gets.
        const bool hasIdleWave = std::ranges::any_of(picked, [](const Stop* s) { return s->wave.exec == 0; });
        if (picked.empty() || (facts.areDoubtful() && (!isInStep || hasIdleWave)))
          continue;
        std::vector<InstructionId> barriers;
        std::ranges::transform(picked, std::back_inserter(barriers), &Stop::barrier);
        unsigned& visits = visits_[barriers];
        const bool isWellTrodden = visits >= MostVisitsOfFirstWay && !open_.empty();
        if (isWellTrodden || (count > 0 && visits > 0 && (visits >= MostVisits || count >= MostWaysOn)))
          continue;
        ++count;
        Meeting meeting{.split = follow(split, picked)};
        for (const Stop* stop : picked) {
          Wave& wave = meeting.stops.emplace_back(*stop).wave;
          wave.mayBeOrdered = false;
          // That all waves are here settles the doubts.
          wave.facts = {};
          for (const Fact& fact : facts)
            if (!fact.isDoubtful)
              wave.facts.add(fact);
        }
        if (std::ranges::count(barriers, request_.wanted.probe) > 0)
          meeting.before = accesses;
        // Barriers that were met least often go first, so that the budget does not end before the kernel
        // does.
        open_.emplace(visits++, std::move(meeting));
      }
  }

  // A wave that ends early counts at no barrier, and waves that are staggered on purpose are brought back in
  // step before they end. So it is a fault if a wave got ahead by skipping a barrier, and ends while the
  // other still has one to meet.
  std::optional<Split> follow(std::optional<Split> split, const std::vector<const Stop*>& picked) {
    if (std::ranges::any_of(picked, [](const Stop* s) { return s->wave.widenings > 0; }))
      return std::nullopt;
    if (!split) {
      for (const Stop* a : picked)
        for (const Stop* b : picked)
          if (!split && a->barrier < b->barrier && b->barrier != NoInstruction)
            split =
                Split{{Mismatch::Kind::OutOfStep, a->barrier, a->wave.number, b->barrier, b->wave.number}};
      return split;
    }
    Mismatch& mismatch = split->mismatch;
    if (!split->isSkewed && picked[mismatch.otherWave]->barrier == mismatch.barrier)
      mismatch = {mismatch.kind, mismatch.other, mismatch.otherWave, mismatch.barrier, mismatch.wave};
    const InstructionId behind = picked[mismatch.wave]->barrier, ahead = picked[mismatch.otherWave]->barrier;
    split->isOnPurpose |= !split->isSkewed && behind != mismatch.other;
    if (split->isOnPurpose)
      return behind == ahead ? follow(std::nullopt, picked) : split;
    split->isSkewed = true;
    if (ahead == NoInstruction && behind != NoInstruction &&
        std::ranges::count(findings.mismatches, mismatch.barrier, &Mismatch::barrier) == 0)
      findings.mismatches.push_back(mismatch);
    return ahead == NoInstruction || behind == NoInstruction ? std::nullopt : split;
  }

  const Request& request_;
  Explorer explorer_;
  Apart apart_;
  std::multimap<unsigned, Meeting> open_;
  std::map<std::vector<InstructionId>, unsigned> visits_;
};

struct Contents {
  std::vector<InstructionId> ldsAccesses;
  bool hasBarriers = false;
  bool storesGlobally = false;
};

Contents contentsOf(const Function& kernel) {
  Contents contents;
  const Program& program = kernel.program();
  for (const Function* function : reachableFrom(kernel))
    for (InstructionId id = function->first; id < function->end; ++id) {
      const OpcodeInfo& info = program.instructions[id].info();
      if (info.memory.queue && isLdsAccess(program, program.instructions[id]))
        contents.ldsAccesses.push_back(id);
      contents.hasBarriers |= isBarrier(info);
      contents.storesGlobally |=
          info.memory.readsData && isGlobalAccess(info) && !isLoneAccess(*function, id);
    }
  return contents;
}

bool isCompute(const Function& function) {
  return function.isEntryPoint() && function.stage == Stage::Cs && function.first < function.end;
}

/// Stores matter to each other only by what they store, which takes more work to follow.
Findings runOn(const Function& kernel, const Launch& launch, bool watchesGlobal, bool& readsOtherIds) {
  Request request{{.globalAddresses = watchesGlobal && !launch.isGuess}};
  Run run(kernel, launch, request);
  readsOtherIds |= run.machine.readsOtherIds;
  if (!run.needsData)
    return std::move(run.findings);
  request.wanted.storedData = true;
  const Run exact(kernel, launch, request);
  run.findings.races = exact.findings.races;
  run.findings.shortfall = exact.findings.shortfall;
  return std::move(run.findings);
}

std::optional<Findings> findFaults(const Function& kernel) {
  const Contents contents = isCompute(kernel) ? contentsOf(kernel) : Contents{};
  std::vector<Launch> launches = launchesOf(kernel, false);
  const bool watchesGlobal =
      contents.storesGlobally && !launches[0].isGuess && launches[0].workItems() > kernel.waveSize;
  if (contents.ldsAccesses.empty() && !contents.hasBarriers && !watchesGlobal)
    return std::nullopt;
  bool readsOtherIds = false;
  Findings findings = runOn(kernel, launches[0], watchesGlobal, readsOtherIds);
  launches = launchesOf(kernel, readsOtherIds);
  const auto needOf = [](const Findings& found) {
    std::int64_t need = 0;
    for (const auto& [id, access] : found.ldsAccesses)
      need = std::max(need, access.furthest);
    return static_cast<std::uint64_t>(need);
  };
  // The best guess is one under which the kernel is right.
  const auto faultsOf = [&](const Findings& found) {
    return std::pair(!found.races.empty() || !found.mismatches.empty(),
                     needOf(found) > ldsSizeOf(kernel) && ldsSizeOf(kernel) > 0U);
  };
  if (launches[0].isShapeGuess) {
    // Libraries work out a flat id from all three, and are launched in one row. Such a kernel is right in one
    // row, and then uses all of its LDS.
    std::erase_if(findings.races, [](const Race& race) { return !race.isLds; });
    if (faultsOf(findings) == std::pair(false, false) &&
        (contents.ldsAccesses.empty() ||
         (ldsSizeOf(kernel) > 0U && 2 * needOf(findings) > ldsSizeOf(kernel))))
      findings.launch.isGuess = findings.launch.isShapeGuess = true;
    else
      findings = runOn(kernel, launches[0], false, readsOtherIds);
  }
  // Without a barrier, a race is likely under any size, and each further guess costs a whole run.
  constexpr std::size_t GuessesWithoutBarriers = 3;
  launches.resize(contents.hasBarriers ? launches.size() : std::min(launches.size(), GuessesWithoutBarriers));
  for (std::size_t i = 1; i < launches.size() && faultsOf(findings) != std::pair(false, false); ++i)
    if (Findings other = runOn(kernel, launches[i], false, readsOtherIds);
        faultsOf(other) < faultsOf(findings))
      findings = std::move(other);
  // Nothing here says that there is a second wave, and no wave reads what another wrote.
  if (findings.launch.isGuess && !contents.hasBarriers)
    std::erase_if(findings.races, [](const Race& race) { return race.earlier.writes && race.later.writes; });
  findings.neededLds = findings.launch.isGuess ? 0 : needOf(findings);
  for (const InstructionId id : contents.ldsAccesses)
    findings.ldsAccesses.try_emplace(id);
  return findings;
}

} // namespace

const Findings* findingsOf(const Function& function) {
  const std::optional<Findings>& findings =
      function.results.get("workgroup", [&] { return findFaults(function); });
  return findings ? &*findings : nullptr;
}

const Findings* globalPatternsOf(const Function& function) {
  if (!isCompute(function))
    return nullptr;
  return &function.results.get("global patterns", [&] {
    const Request request{{.globalPatterns = true}};
    Run run(function, launchesOf(function, false)[0], request);
    run.findings.launch.isShapeGuess = launchesOf(function, run.machine.readsOtherIds)[0].isShapeGuess;
    return std::move(run.findings);
  });
}

LaneValues laneValuesAt(const Function& function, InstructionId id, Reg reg, bool after) {
  if (!isCompute(function))
    return {};
  Launch launch = launchesOf(function, false)[0];
  if (const Findings* findings = enabledIds(function) > 1 || launch.isGuess ? findingsOf(function) : nullptr)
    launch = findings->launch;
  LaneValues found{launch, std::vector<std::optional<std::uint32_t>>(launch.workItems())};
  std::set<unsigned> seen;
  std::optional<std::uint64_t> symbol;
  const auto onProbe = [&](Machine& machine, const Wave& wave, bool isAfter) {
    if (isAfter != after || wave.exec == 0 || !seen.insert(wave.number).second)
      return;
    const Term term = machine.read(wave, reg);
    if (!term.is(Term::Kind::Sum) || symbol.value_or(term.symbol) != term.symbol)
      return;
    symbol = term.symbol;
    forEachLane(term.known() & wave.exec & wave.launched,
                [&](unsigned lane) { found.values[wave.number * function.waveSize + lane] = term.at(lane); });
  };
  const Run run(function, launch, {{.probe = id, .probed = reg}, false, onProbe, [&] {
                                     return seen.size() * function.waveSize >= launch.workItems();
                                   }});
  found.isRelative = symbol.value_or(0) != 0;
  return found;
}

std::optional<Race> orderedBy(const Function& function, InstructionId barrier) {
  const Findings* findings = findingsOf(function);
  return findings ? Run(function, findings->launch, {{.globalAddresses = true, .probe = barrier}}).ordered
                  : std::nullopt;
}

std::vector<Stretch> ldsMapOf(const Function& function) {
  std::vector<Stretch> map;
  if (const Findings* findings = findingsOf(function))
    for (auto& [after, stretch] : Run(function, findings->launch, {.drawsMap = true}).stretches)
      map.insert(after == NoInstruction ? map.begin() : map.end(), std::move(stretch));
  return map;
}

} // namespace wavelens::workgroup
