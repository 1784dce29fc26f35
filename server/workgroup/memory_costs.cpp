#include "workgroup/memory_costs.h"

#include "workgroup/term.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/MathExtras.h>

#include <bitset>

namespace wavelens::workgroup {
namespace {

using Moved = llvm::function_ref<std::int64_t(std::int64_t)>;
using Units = llvm::SmallVector<std::int64_t, 128>;

std::int64_t inPlace(std::int64_t address) { return address; }

/// The words, lines or bytes that these lanes touch, each once.
Units unitsOf(const Pattern& pattern, std::int64_t origin, LaneMask lanes, unsigned size, unsigned unit,
              Moved moved) {
  const int shift = std::countr_zero(unit);
  Units units;
  forEachLane(pattern.shape->lanes & lanes, [&](unsigned lane) {
    const std::int64_t begin = moved(origin + pattern.shape->offsets[lane]);
    for (std::int64_t one = begin >> shift; one <= (begin + size - 1) >> shift; ++one)
      units.push_back(one);
  });
  std::ranges::sort(units);
  units.erase(llvm::unique(units), units.end());
  return units;
}

unsigned waysOf(const Pattern& pattern, std::int64_t origin, LaneMask group, unsigned size, unsigned banks,
                Moved moved) {
  std::array<unsigned, 64> words{};
  for (const std::int64_t word : unitsOf(pattern, origin, group, size, BankBytes, moved))
    ++words[word & (banks - 1)];
  return std::ranges::max(words);
}

/// One origin for each remainder: the others only turn the banks or lines round.
std::vector<std::int32_t> originsModulo(const Pattern& pattern, unsigned unit) {
  std::bitset<128> seen;
  std::vector<std::int32_t> origins;
  for (const std::int32_t origin : pattern.origins)
    if (const unsigned rest = origin & (unit - 1); !seen[rest]) {
      seen[rest] = true;
      origins.push_back(origin);
    }
  return origins;
}

/// A guessed workgroup may have only its first wave.
bool counts(const Launch& launch, const Pattern& pattern) { return !launch.isGuess || pattern.wave == 0; }

bool areKnown(const Launch& launch, const Patterns& patterns) {
  return !patterns.areUnknown && !launch.isShapeGuess &&
         std::ranges::any_of(patterns.all, [&](const Pattern& pattern) { return counts(launch, pattern); });
}

bool isMisaligned(const Pattern& pattern, unsigned alignment) {
  const auto isOff = [&](std::int32_t address) { return (address & (alignment - 1)) != 0; };
  return std::ranges::any_of(pattern.shape->offsets, isOff) ||
         (std::uint64_t{1} << pattern.zeros >= alignment && std::ranges::any_of(pattern.origins, isOff));
}

} // namespace

std::optional<BankUse> bankUseOf(const Function& kernel, InstructionId id) {
  const Findings* findings = findingsOf(kernel);
  if (!findings || !findings->ldsAccesses.contains(id))
    return std::nullopt;
  const Patterns& patterns = findings->ldsAccesses.at(id).patterns;
  if (!areKnown(findings->launch, patterns))
    return std::nullopt;
  const OpcodeInfo& info = kernel.program().instructions[id].info();
  const unsigned parts = info.memory.pairStride != 0 ? 2 : 1, alignment = std::bit_ceil(patterns.size);
  BankUse use{bankRuleOf(*kernel.gpu, kernel.waveSize, info, patterns.size), 0};
  for (const Pattern& pattern : patterns.all) {
    if (!counts(findings->launch, pattern))
      continue;
    const bool isOff = alignment > BankBytes && !info.memory.loadsToLds && isMisaligned(pattern, alignment);
    if (isOff)
      use.missedAlignment = alignment;
    for (const std::int32_t origin : originsModulo(pattern, BankBytes)) {
      unsigned passes = 0, groups = 0;
      for (const LaneMask group : use.rule.groups) {
        const unsigned ways = waysOf(pattern, origin, group, patterns.size, use.rule.banks, inPlace);
        passes += ways * parts;
        groups += ways > 0 ? parts : 0;
        if (ways > use.ways)
          std::tie(use.ways, use.worst, use.worstGroup) = std::tuple(ways, &pattern, group);
      }
      if (isOff)
        passes = std::max(passes, std::popcount(pattern.shape->lanes) * parts);
      if (passes > use.passes)
        std::tie(use.passes, use.fewestPasses) = std::pair(passes, groups);
    }
  }
  return use;
}

unsigned waysAfter(const Patterns& patterns, const BankRule& rule, Moved moved) {
  // Origins that are spread over the whole range stand for the rest.
  constexpr std::size_t OriginsTried = 8;
  unsigned most = 0;
  for (const Pattern& pattern : patterns.all)
    for (std::size_t i = 0; i < pattern.origins.size();
         i += llvm::divideCeil(pattern.origins.size(), OriginsTried))
      for (const LaneMask group : rule.groups)
        most = std::max(most, waysOf(pattern, pattern.origins[i], group, patterns.size, rule.banks, moved));
  return most;
}

std::optional<LineUse> lineUseOf(const Function& kernel, InstructionId id) {
  const Findings* findings = globalPatternsOf(kernel);
  if (!findings || !findings->globalAccesses.contains(id))
    return std::nullopt;
  const Patterns& patterns = findings->globalAccesses.at(id);
  if (!areKnown(findings->launch, patterns))
    return std::nullopt;
  const unsigned line = cacheLineOf(*kernel.gpu);
  LineUse use{.lineBytes = line};
  for (const Pattern& pattern : patterns.all) {
    if (!counts(findings->launch, pattern))
      continue;
    const unsigned fewest =
        llvm::divideCeil(unitsOf(pattern, 0, AllLanes, patterns.size, 1, inPlace).size(), line);
    for (const std::int32_t origin : originsModulo(pattern, line))
      if (const unsigned lines = unitsOf(pattern, origin, AllLanes, patterns.size, line, inPlace).size();
          lines > use.lines)
        std::tie(use.lines, use.fewest) = std::pair(lines, fewest);
  }
  return use;
}

} // namespace wavelens::workgroup
