#include "workgroup/races.h"

#include "analysis/occupancy.h"
#include "support/time_limit.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include <set>

namespace wavelens::workgroup {
namespace {

using Span = Footprint::Span;

/// For one span. Only bytes that one wave writes again and again have more.
constexpr std::size_t MostOverlaps = 64;

struct Party {
  const MemoryAccess* access;
  /// Null unless it comes from before the barrier.
  const InFlight* carried;

  /// Those from before the barrier are earliest.
  auto order() const { return std::pair(carried == nullptr, access->sequence); }
};

struct Written {
  /// Whether it is in LDS, and what its bytes are counted from.
  std::pair<bool, std::uint64_t> space;
  std::int64_t begin;
  const Span* span;
  Party party;
};

Race raceOf(const MemoryAccess& earlier, const MemoryAccess& later, Bytes a, Bytes b) {
  constexpr std::int64_t Word = 4;
  const std::int64_t begin = std::max(a.begin, b.begin);
  return {{earlier.instruction, earlier.wave, earlier.writes},
          {later.instruction, later.wave, later.writes},
          {begin, std::min({a.end, b.end, begin + Word})},
          later.isLds,
          later.base != 0};
}

bool storeTheSame(const MemoryAccess& a, const Span& ofA, const MemoryAccess& b, const Span& ofB) {
  const std::vector<Term>&ours = a.data[ofA.part], &theirs = b.data[ofB.part];
  const auto isSame = [&](const Term& x, const Term& y) {
    // One instruction may store the same in both waves, where the run has told their values apart only by
    // losing track.
    if (a.instruction == b.instruction &&
        (x.isPerWave || y.isPerWave || a.facts != b.facts ||
         (a.isTransfer && (x.is(Term::Kind::Lost) || y.is(Term::Kind::Lost)))))
      return true;
    return (x.known() >> ofA.lane & y.known() >> ofB.lane & 1) != 0 &&
           x.identityAt(ofA.lane) == y.identityAt(ofB.lane);
  };
  if (a.isAtomic || b.isAtomic || ours.empty() || theirs.empty() || a.isTransfer != b.isTransfer)
    return false;
  if (ofA.bytes == ofB.bytes)
    return std::ranges::equal(ours, theirs, isSame);
  const std::int64_t shift = ofB.bytes.begin - ofA.bytes.begin;
  if (!a.isTransfer &&
      (shift | (ofA.bytes.end - ofA.bytes.begin) | (ofB.bytes.end - ofB.bytes.begin)) % 4 == 0) {
    const auto from = [](const std::vector<Term>& words, std::int64_t byte) {
      return std::span(words).subspan(std::clamp<std::int64_t>(byte / 4, 0, words.size()));
    };
    return llvm::all_of(llvm::zip(from(ours, shift), from(theirs, -shift)),
                        [&](const auto& pair) { return std::apply(isSame, pair); });
  }
  // Narrower stores, as when several waves clear an array.
  const auto isZero = [](unsigned lane) {
    return [=](const Term& term) { return term.lane(lane) == Term::constant(0); };
  };
  return std::ranges::all_of(ours, isZero(ofA.lane)) && std::ranges::all_of(theirs, isZero(ofB.lane));
}

/// In LDS, an access under a doubtful condition needs one that is sure to meet it. In global memory such a
/// condition is mostly the bound that keeps the two apart, so both must be sure.
bool canMeet(const MemoryAccess& a, const MemoryAccess& b) {
  const int doubts = a.facts.areDoubtful() + b.facts.areDoubtful();
  return !(a.isAtomic && b.isAtomic) && doubts <= (a.isLds ? 1 : 0) && a.facts.allow(b.facts);
}

/// A bound on work-items differs from wave to wave. One that does not is on lanes, and is mostly far below
/// the size of a wave.
bool isUnderBoundOnLanes(const MemoryAccess& access, const std::vector<AccessRef>& accesses) {
  return access.facts.areDoubtful() && std::ranges::any_of(accesses, [&](const AccessRef& other) {
           return other->wave != access.wave && llvm::any_of(access.facts, [&](const Fact& fact) {
                    return fact.isDoubtful && fact.low != fact.high && !fact.isOutside &&
                           llvm::is_contained(other->facts, fact);
                  });
         });
}

/// Leaves out the accesses that lie clear of all that other waves do, or of all that they write.
void dropLoners(std::vector<Party>& parties) {
  // For each base and wave: from the lowest to the highest byte that it reads, and that it writes.
  struct Reach {
    const MemoryAccess* first;
    std::array<Bytes, 2> bytes;
  };
  constexpr Bytes Nothing{Fact::Most, Fact::Least};
  constexpr std::size_t MostReaches = 64;
  std::vector<Reach> reaches;
  const auto sharesBase = [](const MemoryAccess& a, const MemoryAccess& b) {
    return a.isLds == b.isLds && a.base == b.base;
  };
  for (const auto [access, carried] : parties) {
    auto own = std::ranges::find_if(reaches, [&](const Reach& r) {
      return r.first->wave == access->wave && sharesBase(*r.first, *access);
    });
    if (own == reaches.end() && reaches.size() == MostReaches)
      return;
    if (own == reaches.end())
      own = reaches.insert(own, {access, {Nothing, Nothing}});
    Bytes& bytes = own->bytes[access->writes];
    bytes = {std::min(bytes.begin, access->footprint->extent.begin),
             std::max(bytes.end, access->footprint->extent.end)};
  }
  std::erase_if(parties, [&](const Party party) {
    const MemoryAccess& access = *party.access;
    const auto meets = [&](Bytes bytes) {
      return bytes.begin < access.footprint->extent.end && access.footprint->extent.begin < bytes.end;
    };
    return std::ranges::none_of(reaches, [&](const Reach& other) {
      return other.first->wave != access.wave && sharesBase(*other.first, access) &&
             (meets(other.bytes[1]) || (access.writes && meets(other.bytes[0])));
    });
  });
}

struct Found {
  Party earlier;
  Party later;
  Race race;
};

/// Goes on as if each race that it keeps were mended: by a wait before the barrier, or by a barrier before
/// the later access.
std::vector<Race> causesOf(std::vector<Found> found) {
  std::ranges::stable_sort(found, {},
                           [](const Found& f) { return std::tuple(f.later.order(), f.race.later.wave); });
  std::vector<Race> races;
  std::optional<std::uint64_t> mendedAt;
  for (Found& one : found) {
    const InFlight* carried = one.earlier.carried;
    if (carried && carried->passed != NoInstruction) {
      auto same = std::ranges::find(races, carried->passed, &Race::waitBefore);
      if (same == races.end())
        same = races.insert(same, one.race);
      same->waitBefore = carried->passed;
      same->wait.tighten(carried->counter, carried->younger);
    } else if (!mendedAt || (!carried && one.earlier.access->sequence >= *mendedAt)) {
      mendedAt = one.later.access->sequence;
      races.push_back(one.race);
    }
  }
  return races;
}

} // namespace

Conflicts conflictsOf(const std::vector<AccessRef>& accesses, const std::vector<InFlight>& unordered,
                      bool hasData, Apart& apart) {
  std::vector<Party> parties;
  parties.reserve(unordered.size() + accesses.size());
  for (const InFlight& entry : unordered)
    parties.push_back({entry.access.get(), &entry});
  for (const AccessRef& access : accesses)
    parties.push_back({access.get(), nullptr});
  std::uint64_t hash = 0;
  for (const auto [access, carried] : parties)
    hash += mix(mix(access->footprint->identity, access->base),
                access->wave << 2 | access->writes << 1 | (carried != nullptr));
  if (apart.contains(asKey(hash)))
    return {};
  dropLoners(parties);
  std::vector<Written> writes;
  for (const Party party : parties)
    for (const Span& span :
         party.access->writes ? std::span(party.access->footprint->spans) : std::span<const Span>{})
      writes.push_back({{party.access->isLds, party.access->base}, span.bytes.begin, &span, party});
  std::ranges::stable_sort(writes, [](const Written& a, const Written& b) {
    return a.space == b.space ? a.begin < b.begin : a.space < b.space;
  });
  // The highest end so far behind each base, which tells a search backwards when to stop.
  std::vector<std::int64_t> reach(writes.size());
  for (std::size_t i = 0; i < writes.size(); ++i) {
    const bool goesOn = i > 0 && writes[i - 1].space == writes[i].space;
    reach[i] = std::max(writes[i].span->bytes.end, goesOn ? reach[i - 1] : Fact::Least);
  }

  Conflicts conflicts;
  bool isApart = true;
  std::vector<Found> found;
  std::set<std::pair<InstructionId, InstructionId>> seen;
  // For the access at hand: those with which no further span can change anything.
  llvm::DenseSet<const MemoryAccess*> settled;
  const auto meet = [&](Party party, const Span& span, const Written& write) {
    const MemoryAccess &access = *party.access, &other = *write.party.access;
    if (access.wave == other.wave || (party.carried && write.party.carried) || settled.contains(&other))
      return;
    isApart = false;
    const auto [earlier, later] =
        party.order() < write.party.order() ? std::pair(party, write.party) : std::pair(write.party, party);
    const std::pair pair(earlier.access->instruction, later.access->instruction);
    if (seen.contains(pair) || !canMeet(access, other)) {
      settled.insert(&other);
      return;
    }
    if (access.writes && hasData && storeTheSame(access, span, other, *write.span))
      return;
    seen.insert(pair);
    conflicts.needsData |= access.writes && !hasData;
    found.push_back({earlier, later, raceOf(*earlier.access, *later.access, span.bytes, write.span->bytes)});
    found.back().race.needsAllLanes =
        isUnderBoundOnLanes(access, accesses) || isUnderBoundOnLanes(other, accesses);
  };
  for (const Party party : writes.empty() ? std::span<const Party>{} : parties) {
    checkpoint();
    const MemoryAccess& access = *party.access;
    settled.clear();
    const auto space =
        std::ranges::equal_range(writes, std::pair(access.isLds, access.base), {}, &Written::space);
    const auto from = [&](auto range, std::int64_t byte) {
      return std::ranges::lower_bound(range, byte, {}, &Written::begin);
    };
    const std::ranges::subrange within(from(space, access.footprint->extent.begin),
                                       from(space, access.footprint->extent.end));
    const std::size_t first = space.begin() - writes.begin();
    for (const Span& span : access.footprint->spans) {
      const std::size_t past = from(within, span.bytes.end) - writes.begin();
      for (const std::size_t i :
           llvm::reverse(llvm::seq(past - std::min(past - first, MostOverlaps), past))) {
        if (reach[i] <= span.bytes.begin)
          break;
        if (writes[i].span->bytes.end > span.bytes.begin)
          meet(party, span, writes[i]);
      }
    }
  }
  if (isApart)
    apart.insert(asKey(hash));
  conflicts.races = causesOf(std::move(found));
  return conflicts;
}

std::optional<Race> ownRaceOf(const InFlight& entry, const MemoryAccess& later) {
  const MemoryAccess& earlier = *entry.access;
  if (earlier.isTransfer == later.isTransfer || !earlier.isLds || !later.isLds ||
      earlier.base != later.base || !(earlier.writes || later.writes) ||
      earlier.footprint->extent.end <= later.footprint->extent.begin ||
      later.footprint->extent.end <= earlier.footprint->extent.begin || !canMeet(earlier, later))
    return std::nullopt;
  for (auto a = earlier.footprint->spans.begin(), b = later.footprint->spans.begin();
       a != earlier.footprint->spans.end() && b != later.footprint->spans.end();
       ++(a->bytes.end <= b->bytes.end ? a : b)) {
    if (a->bytes.begin >= b->bytes.end || b->bytes.begin >= a->bytes.end)
      continue;
    Race race = raceOf(earlier, later, a->bytes, b->bytes);
    race.waitBefore = later.instruction;
    race.wait.tighten(entry.counter, entry.younger);
    return race;
  }
  return std::nullopt;
}

bool spansComputeUnits(const Function& kernel) {
  return kernel.results.get("compute units", [&] {
    const Setting* split =
        kernel.declared.descriptor ? kernel.declared.descriptor->root.find(".amdhsa_tg_split") : nullptr;
    return (kernel.gpu->hasWorkgroupProcessors && !isInCuMode(kernel)) || (split && split->number == 1);
  });
}

} // namespace wavelens::workgroup
