#include "reference/mnemonics.h"

#include "text/strings.h"

#include <llvm/ADT/StringRef.h>

#include <map>

namespace wavelens {
namespace {

/// Takes the suffix off `name`.
std::size_t takeSuffix(std::string_view& name) {
  // Backwards, since `_e64_dpp` ends as `_dpp` does.
  std::size_t suffix = table::Suffixes.size() - 1;
  while (!name.ends_with(table::Suffixes[suffix]))
    --suffix;
  name.remove_suffix(table::Suffixes[suffix].size());
  return suffix;
}

/// The 9 of gfx90a and the 11 of gfx1100; 0 for a generic GPU.
int generationOf(std::string_view gpu) {
  constexpr std::string_view Prefix = "gfx";
  if (contains(gpu, "generic"))
    return 0;
  return parseInteger(gpu.substr(Prefix.size(), gpu.size() - Prefix.size() - 2)).value_or(0);
}

bool swapsNeighbours(std::string_view a, std::string_view b) {
  if (a.size() != b.size())
    return false;
  const auto at = static_cast<std::size_t>(std::mismatch(a.begin(), a.end(), b.begin()).first - a.begin());
  return at + 1 < a.size() && a[at] == b[at + 1] && a[at + 1] == b[at] &&
         a.substr(at + 2) == b.substr(at + 2);
}

} // namespace

table::Spelt table::lookUp(std::string_view mnemonic) {
  const std::string lower = lowerCase(mnemonic);
  std::string_view name = lower;
  const std::size_t suffix = takeSuffix(name);
  const auto found = std::partition_point(Mnemonics.begin(), Mnemonics.end(),
                                          [&](const Mnemonic& entry) { return entry.name < name; });
  if (found == Mnemonics.end() || found->name != name)
    return {};
  // The assembler lets `_e32` follow what has only that one encoding.
  const bool isPlain = Suffixes[suffix] == "_e32" && !name.starts_with("v_");
  return {&*found, isPlain ? 0 : suffix};
}

table::GpuSet table::setOf(const Gpu* gpu) {
  const auto found = gpu ? std::find(Gpus.begin(), Gpus.end(), gpu->name) : Gpus.end();
  return found == Gpus.end() ? ~GpuSet{0} : GpuSet{1} << (found - Gpus.begin());
}

std::vector<std::string> gpusWithMnemonic(std::string_view mnemonic) {
  const table::GpuSet set = table::lookUp(mnemonic).gpus();
  std::vector<std::string> gpus;
  for (std::size_t gpu = 0; gpu < table::Gpus.size(); ++gpu)
    if ((set >> gpu & 1) != 0)
      gpus.emplace_back(table::Gpus[gpu]);
  return gpus;
}

std::vector<std::string> similarMnemonics(std::string_view misspelt, const Gpu& gpu) {
  constexpr unsigned MostSlips = 2;
  constexpr std::size_t MostSuggestions = 3;
  const std::string lower = lowerCase(misspelt);
  std::string_view stem = lower;
  const std::size_t suffix = takeSuffix(stem);
  const table::GpuSet here = table::setOf(&gpu);
  // The fewest slips come first, then what starts alike for longest.
  std::vector<std::tuple<unsigned, std::ptrdiff_t, std::string>> ranked;
  for (const table::Mnemonic& entry : table::Mnemonics) {
    if ((entry.gpus[0] & here) == 0)
      continue;
    const std::string_view name = entry.name;
    const unsigned slips =
        swapsNeighbours(stem, name) ? 1 : llvm::StringRef(stem).edit_distance(name, true, MostSlips);
    if (slips > MostSlips || slips * 2 >= stem.size())
      continue;
    std::string spelt = concat(name, table::Suffixes[(entry.gpus[suffix] & here) != 0 ? suffix : 0]);
    const auto alike = std::mismatch(stem.begin(), stem.end(), name.begin(), name.end()).first;
    if (spelt != lower)
      ranked.emplace_back(slips, stem.begin() - alike, std::move(spelt));
  }
  std::sort(ranked.begin(), ranked.end());
  std::vector<std::string> similar;
  for (std::size_t i = 0; i < std::min(ranked.size(), MostSuggestions); ++i)
    similar.push_back(std::get<std::string>(ranked[i]));
  return similar;
}

std::string summariseGpus(const std::vector<std::string>& gpus) {
  std::map<int, std::vector<std::string>> having;
  std::map<int, std::vector<std::string>> lacking;
  for (const char* gpu : table::Gpus)
    if (const int generation = generationOf(gpu))
      (std::find(gpus.begin(), gpus.end(), gpu) != gpus.end() ? having : lacking)[generation].emplace_back(
          gpu);
  if (lacking.empty())
    return "all";
  const auto isWhole = [&](int generation) {
    return having.contains(generation) && !lacking.contains(generation);
  };
  std::vector<std::string> parts;
  for (const auto& [generation, members] : having) {
    int last = generation;
    while (isWhole(last + 1))
      ++last;
    if (!isWhole(generation))
      parts.insert(parts.end(), members.begin(), members.end());
    else if (!isWhole(generation - 1))
      parts.push_back(last == generation ? concat("GFX", last) : concat("GFX", generation, " to GFX", last));
  }
  return listed(parts);
}

} // namespace wavelens
