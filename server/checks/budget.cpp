// A register past the declared count belongs to another wave, or to none.
#include "checks/checks.h"

#include "analysis/register_counts.h"
#include "fixes/setting_edits.h"
#include "target/resources.h"
#include "text/strings.h"

namespace wavelens {
namespace {

using enum RegisterFile;

constexpr unsigned AccumOffsetGranule = 4;

std::string keyOf(const Stated& stated) {
  return parseInteger(stated.setting->key.substr(0, stated.setting->key.find(' '))) ? "the resource register"
                                                                                    : stated.setting->key;
}

Diagnostic& report(const Checker& checker, const Function& function, const Stated& stated, RegisterFile file,
                   std::string_view allows, std::uint64_t need) {
  const HighestRegisters::Use use = countsOf(function).needed[file];
  const Reg reg = (file == Sgprs ? Reg::Sgpr0 : file == Vgprs ? Reg::Vgpr0 : Reg::Agpr0) + (use.count - 1);
  const Function* user = function.analysis->functionOf(use.instruction);
  const std::string where = user && user != &function ? concat(" in ", user->name) : "";
  Diagnostic& found =
      checker.warn(stated.setting->valueSite, concat(function.name, " uses ", nameOf(reg), where, ", but ",
                                                     keyOf(stated), " allows ", allows, "; declare ", need));
  checker.relate(found, checker.siteOf(use.instruction), concat(nameOf(reg), " is used here"));
  return found;
}

/// A binary is held to what the hardware allocates, since its count is not the author's. Shared VGPRs follow
/// a wave's own.
std::uint64_t availableVgprs(const Function& function) {
  constexpr unsigned SharedBlock = 8;
  const Declared& declared = function.declared;
  const Setting* shared = declared.descriptor ? declared.descriptor->root.find(".amdhsa_shared_vgpr_count")
                          : declared.metadata ? declared.metadata->find(".shared_vgpr_cnt")
                                              : nullptr;
  const std::uint64_t blocks = shared && function.waveSize == 64
                                   ? std::clamp<std::int64_t>(shared->number.value_or(0), 0, VgprCount)
                                   : 0;
  const unsigned stated = std::min<std::uint64_t>(declared.vgprs.primary.value, RegCount);
  return blocks > 0 || function.program().countsAreRounded
             ? allocatedVgprs(*function.gpu, function.waveSize, stated) + blocks * SharedBlock
             : stated;
}

/// Before GFX10, with VCC and the other special registers that lie at their top.
unsigned allocatedSgprsOf(const Function& function) {
  return allocatedSgprs(*function.gpu,
                        std::min<std::uint64_t>(function.declared.sgprs.primary.value, RegCount) +
                            reservedSgprs(function));
}

void checkRoomForSpecials(const Checker& checker, const Function& function) {
  const HighestRegisters& needed = countsOf(function).needed;
  const bool usesFlatScratch = needed.flatScratch && !function.gpu->architectedScratch;
  const unsigned specials = usesFlatScratch ? extraSgprs(*function.gpu, true, true, false)
                            : needed.vcc    ? Vcc.count
                                            : 0;
  const unsigned allocated = allocatedSgprsOf(function), need = needed[Sgprs].count + specials;
  if (need <= allocated || function.gpu->has("sgpr-init-bug"))
    return;
  const Stated stated = function.declared.sgprs.primary;
  const Reg highest = sgpr(needed[Sgprs].count - 1);
  Diagnostic& found =
      checker.warn(stated.setting->valueSite,
                   concat(function.name, " uses ", nameOf(highest), " and ",
                          usesFlatScratch ? "FLAT_SCRATCH" : "VCC", ", which lies in the top ", specials,
                          " of the ", allocated, " SGPRs that it is given; reserve it, or declare ", need));
  checker.relate(found, checker.siteOf(needed[Sgprs].instruction), concat(nameOf(highest), " is used here"));
  SettingEdits edits(checker.program);
  edits.raise(stated, need);
  edits.raise(function.declared.sgprs.metadata, need);
  if (need > addressableSgprs(*function.gpu))
    edits.distrust();
  edits.offer(found, concat("Declare ", counted(need, "SGPR")));
}

void checkVectorRegisters(const Checker& checker, const Function& function) {
  const Declared& declared = function.declared;
  const Stated total = declared.vgprs.primary;
  const Stated split = declared.accumOffset;
  const unsigned vgprs = countsOf(function).needed[Vgprs].count;
  const unsigned agprs = countsOf(function).needed[Agprs].count;
  const std::uint64_t newSplit = std::max<std::uint64_t>(
      split.value, (vgprs + AccumOffsetGranule - 1) / AccumOffsetGranule * AccumOffsetGranule);
  const std::uint64_t need = split && agprs > 0 ? newSplit + agprs : totalVgprs(*function.gpu, vgprs, agprs);
  // VGPRs above the split are the AGPRs by another name, which production kernels rely on. That is a fault
  // only in a kernel that uses AGPRs too.
  const bool crossesSplit = split && vgprs > split.value && agprs > 0;
  if (!total || (need <= availableVgprs(function) && !crossesSplit) || dynamicVgprBlock(function) != 0)
    return;
  Diagnostic* found = nullptr;
  if (vgprs > total.value)
    found = &report(checker, function, total, Vgprs, counted(total.value, "VGPR"), need);
  else if (crossesSplit)
    found = &report(checker, function, split, Vgprs, concat(counted(split.value, "VGPR"), " below the AGPRs"),
                    newSplit);
  else if (split)
    found = &report(checker, function, total, Agprs,
                    concat(counted(total.value - std::min(total.value, split.value), "AGPR"),
                           " above .amdhsa_accum_offset ", split.value),
                    need);
  else
    found = &report(checker, function, total, Agprs, counted(total.value, "register"), need);
  found->dependsOnGpu = total.width != 0 || vgprs <= total.value;
  SettingEdits edits(checker.program);
  edits.raise(total, need);
  if (agprs > 0 || vgprs > total.value)
    edits.raise(split, newSplit);
  edits.raise(declared.vgprs.metadata, need);
  if (const Setting* count = declared.metadata ? declared.metadata->find(".agpr_count") : nullptr;
      count && count->number >= 0)
    edits.raise({count, static_cast<std::uint64_t>(*count->number)}, agprs);
  edits.offer(*found, concat("Declare ", counted(std::max(need, total.value), "vector register"),
                             crossesSplit ? concat(", with AGPRs from ", newSplit) : ""));
}

void checkScalarRegisters(const Checker& checker, const Function& function) {
  const Stated stated = function.declared.sgprs.primary;
  const unsigned need = countsOf(function).needed[Sgprs].count;
  // From GFX10 every wave gets all SGPRs, so a binary has no count and sources often say 0.
  const bool isIgnored = !function.gpu->allocatesSgprs;
  if (!stated ||
      (isIgnored && (need <= stated.value || stated.value == 0 || checker.program.countsAreRounded)))
    return;
  if (need <= stated.value || (checker.program.countsAreRounded && need <= allocatedSgprsOf(function)))
    return checkRoomForSpecials(checker, function);
  Diagnostic& found = report(checker, function, stated, Sgprs, counted(stated.value, "SGPR"), need);
  if (isIgnored) {
    found.severity = Severity::Information;
    found.message +=
        concat(" (", function.gpu->name, " gives every wave all SGPRs, so only tools read this count)");
  }
  SettingEdits edits(checker.program);
  raiseSgprCount(function, need, edits);
  edits.offer(found, concat("Declare ", counted(need, "SGPR")));
}

} // namespace

void checkBudget(const Checker& checker) {
  const Function& function = checker.function;
  if (function.first == function.end || (function.declared.descriptor ? function.declared.descriptorIsBroken
                                                                      : function.declared.metadataIsBroken))
    return;
  checkVectorRegisters(checker, function);
  checkScalarRegisters(checker, function);
}

} // namespace wavelens
