// A function's registers for a view.
#include "features/views/register_use.h"

#include "analysis/placement.h"
#include "features/views/function_lines.h"

#include <algorithm>

namespace wavelens {
namespace {

constexpr std::uint8_t SrsrcSize = 4;

void placeOnFirstUse(const Program& program, const Function& function, std::vector<MappedRegister>& map) {
  std::vector<MappedRegister*> waiting;
  waiting.reserve(map.size());
  for (MappedRegister& entry : map)
    waiting.push_back(&entry);
  for (InstructionId id = function.first; id < function.end && !waiting.empty(); ++id) {
    const Instruction& instruction = program.instructions[id];
    program.forEachAccess(instruction, function.waveSize, [&](const Access& access) {
      for (MappedRegister* entry : waiting)
        if (entry->registers.overlaps(access.registers))
          entry->site = instruction.site;
      std::erase_if(waiting, [&](auto* entry) { return entry->registers.overlaps(access.registers); });
    });
  }
}

} // namespace

std::vector<MappedRegister> registerMapOf(const Program& program, const Function& function) {
  std::vector<MappedRegister> map;
  for (const EntryRegister& entry : entryStateOf(function).registers)
    if (isSgpr(entry.registers.first) || isVgpr(entry.registers.first))
      map.push_back({entry.registers, entry.input, entry.name, function.site});

  const auto add = [&](std::optional<Reg> first, std::uint8_t count, Input input, const char* label) {
    const auto isListed = [&](const MappedRegister& entry) {
      return entry.input == input && entry.registers.first == first;
    };
    if (first && isSgpr(*first) && std::none_of(map.begin(), map.end(), isListed))
      map.push_back({{*first, count}, input, label, function.site});
  };
  add(placementOf(function).gitPointer, 1, Input::GitPointer, "GIT pointer");
  add(placementOf(function).waveOffset, 1, Input::WaveOffset, "wave offset");
  add(placementOf(function).srsrc, SrsrcSize, Input::Srsrc, "SRSRC, once built");

  std::sort(map.begin(), map.end(), [](const auto& a, const auto& b) {
    return std::pair(a.registers, a.input) < std::pair(b.registers, b.input);
  });
  placeOnFirstUse(program, function, map);
  return map;
}

std::vector<LivePoint> livePointsOf(const Analysis& analysis, const Function& function,
                                    std::size_t mostPoints) {
  if (function.first == function.end)
    return {};
  std::vector<LiveCounts> before = livenessOf(function).before;
  before.resize(std::min<std::size_t>(before.size(), codeEndOf(function) - function.first));
  const std::size_t stretch = (before.size() + mostPoints - 1) / mostPoints;
  std::vector<LivePoint> points;
  for (std::size_t i = 0; i < before.size(); ++i) {
    const InstructionId id = function.first + i;
    if (i % stretch == 0)
      points.push_back({id});
    auto& [peakAt, peak, unified] = points.back();
    const unsigned sum = before[i].vgprs + before[i].agprs;
    const bool isUnified = analysis.gpu->unifiedVgprFile;
    if (isUnified ? sum > unified
                  : std::max(before[i].vgprs, before[i].agprs) > std::max(peak.vgprs, peak.agprs))
      peakAt = id;
    if (isUnified)
      unified = std::max(unified.value_or(0), sum);
    peak = {std::max(peak.vgprs, before[i].vgprs), std::max(peak.agprs, before[i].agprs),
            std::max(peak.sgprs, before[i].sgprs)};
  }
  return points;
}

} // namespace wavelens
