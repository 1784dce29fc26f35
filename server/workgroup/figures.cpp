#include "workgroup/figures.h"

#include "text/strings.h"
#include "workgroup/bank_remedies.h"

namespace wavelens {
namespace {

bool hasDynamicLdsArgument(const Function& function) {
  const Setting* arguments = function.declared.metadata ? function.declared.metadata->find(".args") : nullptr;
  return arguments && std::ranges::any_of(arguments->children, [](const Setting& argument) {
           const Setting* kind = argument.find(".value_kind");
           return kind && isOneOf(kind->text, {"dynamic_shared_pointer", "hidden_dynamic_lds_size"});
         });
}

/// Where the workgroup is a guess, only its first wave is sure to exist, and perhaps not all of its lanes. So
/// each access then counts with the lowest byte that this wave touches.
std::uint64_t neededLdsOf(const workgroup::Findings& findings) {
  auto needed = static_cast<std::int64_t>(findings.neededLds);
  for (const auto& [id, access] : findings.ldsAccesses)
    if (findings.launch.isGuess && !access.firstBytes.empty() && access.firstBytes[0].wave == 0)
      needed = std::max(needed, std::min(access.firstBytes[0].extent.begin + 1, access.furthest));
  return needed;
}

LaunchDemand launchDemandOf(const Function& function) {
  const LdsFigures lds = ldsFiguresOf(function);
  LaunchDemand demand{lds.total(), lds.isOpen};
  const auto size = function.analysis->launches.of(function.name).workgroupSize;
  if (size && function.stage == Stage::Cs)
    demand.workItems = (*size)[0] * (*size)[1] * (*size)[2];
  return demand;
}

/// Where the bytes to be saved are not simply unused, the padding is what the author would reach for.
std::string priceOf(const Function& function, std::uint64_t ldsLeft) {
  const std::optional<workgroup::Padding> padding = workgroup::usefulPaddingOf(function);
  if (!padding || padding->used <= ldsLeft)
    return {};
  const Program& program = function.program();
  const Instruction& access = program.instructions[padding->access];
  const bool suffices = padding->used - padding->bytes <= ldsLeft;
  return concat(suffices ? ", but without its " : "; that is more than its ", padding->bytes,
                suffices ? " bytes of padding " : " bytes of padding, without which ", access.info().mnemonic,
                " (", program.describe(access.site), ") has a bank conflict of ", padding->ways, " ways");
}

} // namespace

LdsFigures ldsFiguresOf(const Function& function) {
  LdsFigures lds{.declared = ldsSizeOf(function)};
  if (!function.isEntryPoint() || function.stage != Stage::Cs)
    return lds;
  lds.added = function.analysis->launches.of(function.name).dynamicLds;
  if (const workgroup::Findings* findings = workgroup::findingsOf(function)) {
    lds.added = findings->launch.dynamicLds;
    lds.needed = neededLdsOf(*findings);
    lds.accesses = findings->ldsAccesses.size();
    lds.decided = std::ranges::count_if(findings->ldsAccesses,
                                        [](const auto& entry) { return entry.second.isDecided; });
  }
  // Any launch may add LDS. A kernel that declares what it is seen to use is taken at its word.
  const bool declaresTooLittle = lds.declared.value_or(0) < std::max<std::uint64_t>(lds.needed, 1);
  lds.isOpen = !lds.added && (hasDynamicLdsArgument(function) ||
                              (lds.accesses > 0 && (declaresTooLittle || function.compiled)));
  return lds;
}

const std::optional<Occupancy>& occupancyOf(const Function& function) {
  return function.results.get("occupancy", [&] {
    std::optional<Occupancy> occupancy = occupancyUnder(function, launchDemandOf(function));
    if (occupancy && occupancy->ldsOfNextStep)
      occupancy->nextStep += priceOf(function, *occupancy->ldsOfNextStep);
    return occupancy;
  });
}

} // namespace wavelens
