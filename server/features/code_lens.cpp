#include "features/code_lens.h"

#include "analysis/function_names.h"
#include "analysis/launch_faults.h"
#include "analysis/register_counts.h"
#include "analysis/spills.h"
#include "analysis/stack.h"
#include "features/anchors.h"
#include "text/strings.h"
#include "workgroup/figures.h"

namespace wavelens {
namespace {

std::string titleOf(const Function& function) {
  std::vector<std::string> parts;
  const std::string_view stackBound = stackOf(function).unbounded.empty() ? "" : "at least ";
  if (stackOf(function).backendStackSize)
    parts.push_back(concat("stack ", stackBound, *stackOf(function).backendStackSize, " B"));
  if (stackOf(function).scratchSize)
    parts.push_back(concat("scratch ", stackBound, *stackOf(function).scratchSize, " B"));
  const RegisterCounts& counts = countsOf(function);
  for (const auto& [count, file] : {std::pair(counts.vgprs, "VGPR"),
                                    {counts.agprs == 0U ? std::nullopt : counts.agprs, "AGPR"},
                                    {counts.sgprs, "SGPR"}})
    if (count)
      parts.push_back(concat(counts.isLowerBound ? "at least " : "", counted(*count, file)));
  if (const Spills& spills = spillsOf(function); spills.total.spills > 0)
    parts.push_back(concat(spills.isEstimate ? "about " : "", counted(spills.total.spills, "spill")));
  if (occupancyOf(function))
    parts.push_back(concat("occupancy ", occupancyOf(function)->isUpperBound ? "at most " : "",
                           occupancyOf(function)->waves, " of ", occupancyOf(function)->mostWaves));
  else if (whyNoLaunch(function))
    parts.emplace_back("cannot launch");
  return parts.empty() ? "no figures: it did not compile" : join(parts, " · ");
}

} // namespace

std::vector<CodeLens> getCodeLenses(const Subject& subject) {
  constexpr std::string_view Updating = "updating…";
  std::vector<CodeLens> lenses;
  if (const Snapshot* snapshot = subject.current()) {
    for (const Function& function : snapshot->analysis.functions) {
      const auto [file, range] = anchorOf(snapshot->program(), function.site);
      // A macro call or an include may bring in several functions.
      const bool isNamedThere =
          range == function.site.range &&
          snapshot->program().contexts[function.site.context].kind != Context::Kind::Macro;
      const std::string& name = shortNameOf(function);
      if (file == CheckedFile && range.size() > 0)
        lenses.push_back({range,
                          concat(isNamedThere && name == function.name ? "" : name + ": ", titleOf(function)),
                          function.name});
    }
  } else if (subject.isUpdating()) {
    const std::vector<syntax::Region>& functions = subject.index().structure().functions;
    const bool hasMachineCode = subject.language() == Language::Mir;
    for (const syntax::Region& function : functions)
      if (hasMachineCode == (function.kind == syntax::Region::Kind::MachineFunction))
        lenses.push_back(
            {function.name, std::string(Updating), std::string(subject.index().slice(function.name))});
  }
  std::sort(lenses.begin(), lenses.end(), [](const CodeLens& a, const CodeLens& b) {
    return std::tie(a.range, a.function) < std::tie(b.range, b.function);
  });
  return lenses;
}

} // namespace wavelens
