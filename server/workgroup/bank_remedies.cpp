#include "workgroup/bank_remedies.h"

#include "support/time_limit.h"
#include "workgroup/memory_costs.h"
#include "workgroup/term.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/Support/MathExtras.h>

namespace wavelens::workgroup {
namespace {

/// A shorter step between lanes is the size of an element, and no row.
constexpr unsigned ShortestRow = 32;
/// Of the accesses that share bytes with one, those that are tried under its remedies.
constexpr std::size_t MostNeighbours = 48;

struct Known {
  InstructionId id;
  const Patterns& patterns;
  BankUse use;
};

Bytes extentOf(const Patterns& patterns) {
  Bytes extent{std::numeric_limits<std::int64_t>::max(), std::numeric_limits<std::int64_t>::min()};
  for (const Pattern& pattern : patterns.all) {
    const auto [low, high] = std::ranges::minmax(pattern.shape->offsets);
    extent.begin = std::min(extent.begin, std::int64_t{pattern.origins.front()} + low);
    extent.end = std::max(extent.end, std::int64_t{pattern.origins.back()} + high + patterns.size);
  }
  return extent;
}

bool isRelative(const Patterns& patterns) { return std::ranges::any_of(patterns.all, &Pattern::isRelative); }

/// The likeliest first: the first step between lanes that leaves the run of bytes that lower lanes fill.
std::vector<unsigned> rowsOf(const Known& access) {
  const Pattern& pattern = *access.use.worst;
  const unsigned first = std::countr_zero(pattern.shape->lanes), allBanks = access.use.rule.banks * BankBytes;
  std::vector<unsigned> rows;
  std::int64_t filled = access.patterns.size;
  for (unsigned distance = 1; first + distance < pattern.shape->offsets.size(); distance *= 2) {
    const std::int64_t step = std::abs(std::int64_t{pattern.shape->offsets[first + distance]});
    if (step == filled)
      filled *= 2;
    else if (step > filled)
      rows.push_back(step < ShortestRow ? allBanks : step);
  }
  rows.push_back(allBanks);
  return rows;
}

std::int64_t moved(const Remedy& remedy, std::int64_t base, std::int64_t address) {
  const std::int64_t row = llvm::divideFloorSigned(address - base, std::int64_t{remedy.row});
  const std::int64_t column = address - base - row * remedy.row;
  return base + row * (remedy.row + remedy.padding) +
         (column ^ (row / remedy.rowsPerPhase & (remedy.phases - 1)) * remedy.piece);
}

class Search {
public:
  Search(const Function& kernel, const Findings& findings, const Known& access)
      : access_(access), base_(extentOf(access.patterns).begin),
        widest_(std::bit_ceil(access.patterns.size)) {
    const Bytes own = extentOf(access.patterns);
    // Writes first: they are few, and are what a layout for the reads is likely to hurt.
    for (const bool writes : {true, false})
      for (const auto& [id, other] : findings.ldsAccesses) {
        const Bytes extent = extentOf(other.patterns);
        const Memory& memory = kernel.program().instructions[id].info().memory;
        if (id == access.id || (memory.readsData || memory.loadsToLds) != writes ||
            neighbours_.size() == MostNeighbours || extent.end <= own.begin || own.end <= extent.begin ||
            isRelative(other.patterns) || isRelative(access.patterns))
          continue;
        if (std::optional<BankUse> use = bankUseOf(kernel, id)) {
          neighbours_.push_back({id, other.patterns, std::move(*use)});
          base_ = std::min(base_, extent.begin);
          widest_ = std::max(widest_, std::bit_ceil(other.patterns.size));
        }
      }
  }

  /// What a layout may move bytes by: so much that every access stays aligned and in one piece, or else that
  /// this one does.
  std::array<unsigned, 2> pieces() const {
    return {std::max(widest_, BankBytes), std::max(std::bit_ceil(access_.patterns.size), BankBytes)};
  }

  std::vector<Remedy> paddingsOf(unsigned row, unsigned step) const {
    std::vector<Remedy> all;
    for (unsigned bytes = step; bytes <= std::min(row, access_.use.rule.banks * BankBytes / 2); bytes += step)
      all.push_back({.row = row, .padding = bytes});
    return all;
  }

  std::vector<Remedy> swizzlesOf(unsigned row, unsigned piece) const {
    constexpr unsigned MostRowsPerPhase = 8;
    std::vector<Remedy> all;
    for (unsigned rows = 1; rows <= MostRowsPerPhase; rows *= 2)
      for (unsigned phases = 2; row % (phases * piece) == 0 && phases <= access_.use.rule.banks; phases *= 2)
        all.push_back({.row = row, .piece = piece, .rowsPerPhase = rows, .phases = phases});
    return all;
  }

  std::optional<Remedy> bestOf(const std::vector<Remedy>& candidates) const {
    std::optional<Remedy> best;
    for (Remedy remedy : candidates) {
      checkpoint();
      if (waysUnder(remedy, access_) > 1)
        continue;
      for (const Known& other : neighbours_)
        if ((remedy.padding | remedy.piece) % std::bit_ceil(other.patterns.size) != 0)
          remedy.split = std::min(remedy.split, other.id);
        else if (const unsigned ways = waysUnder(remedy, other);
                 ways > std::max(other.use.ways, remedy.worsenedWays))
          std::tie(remedy.worsened, remedy.worsenedWays) = std::pair(other.id, ways);
      if (!best || remedy.worsenedWays < best->worsenedWays)
        best = remedy;
      if (best->worsened == NoInstruction)
        break;
    }
    return best;
  }

private:
  unsigned waysUnder(const Remedy& remedy, const Known& access) const {
    return waysAfter(access.patterns, access.use.rule,
                     [&](std::int64_t address) { return moved(remedy, base_, address); });
  }

  const Known& access_;
  std::vector<Known> neighbours_;
  /// Where the first row is taken to start.
  std::int64_t base_;
  unsigned widest_;
};

/// A bit for each byte of LDS that is touched; nothing if some address is not known.
std::optional<llvm::BitVector> touchedBy(const Findings& findings) {
  llvm::BitVector touched;
  for (const auto& [id, access] : findings.ldsAccesses) {
    const Patterns& patterns = access.patterns;
    if (!access.isDecided || patterns.areUnknown || patterns.lackOrigins || isRelative(patterns))
      return std::nullopt;
    touched.resize(std::max<std::int64_t>(touched.size(), extentOf(patterns).end));
    for (const Pattern& pattern : patterns.all)
      for (const std::int32_t origin : pattern.origins)
        forEachLane(pattern.shape->lanes, [&](unsigned lane) {
          touched.set(origin + pattern.shape->offsets[lane],
                      origin + pattern.shape->offsets[lane] + patterns.size);
        });
  }
  return touched;
}

} // namespace

std::vector<Remedy> remediesFor(const Function& kernel, InstructionId id) {
  std::optional<BankUse> use = bankUseOf(kernel, id);
  if (!use || use->ways == 1)
    return {};
  const Findings& findings = *findingsOf(kernel);
  const Known access{id, findings.ldsAccesses.at(id).patterns, std::move(*use)};
  const Search search(kernel, findings, access);
  std::vector<Remedy> remedies;
  for (const unsigned row : rowsOf(access))
    for (const unsigned piece : search.pieces()) {
      if (!remedies.empty())
        break;
      for (const std::vector<Remedy>& candidates :
           {search.paddingsOf(row, piece), search.swizzlesOf(row, piece)})
        if (const std::optional<Remedy> best = search.bestOf(candidates))
          remedies.push_back(*best);
    }
  std::ranges::stable_sort(remedies, {}, &Remedy::worsenedWays);
  return remedies;
}

std::optional<Padding> usefulPaddingOf(const Function& kernel) {
  constexpr int LongestPadding = 128;
  const Findings* findings = findingsOf(kernel);
  const std::optional<llvm::BitVector> touched = findings ? touchedBy(*findings) : std::nullopt;
  if (!touched)
    return std::nullopt;
  Padding padding;
  // For each byte, the padding before it.
  std::vector<std::uint32_t> before(touched->size());
  int last = -1;
  for (const int byte : touched->set_bits()) {
    const int gap = byte - std::exchange(last, byte) - 1;
    padding.bytes += gap <= LongestPadding ? gap : 0;
    before[byte] = padding.bytes;
  }
  padding.used = touched->count() + padding.bytes;
  for (const auto& [id, access] : findings->ldsAccesses) {
    checkpoint();
    const std::optional<BankUse> use = padding.bytes > 0 ? bankUseOf(kernel, id) : std::nullopt;
    if (!use)
      continue;
    const unsigned ways = waysAfter(access.patterns, use->rule,
                                    [&](std::int64_t address) { return address - before[address]; });
    if (ways > std::max(use->ways, padding.ways))
      std::tie(padding.access, padding.ways) = std::pair(id, ways);
  }
  return padding.access != NoInstruction ? std::optional(padding) : std::nullopt;
}

} // namespace wavelens::workgroup
