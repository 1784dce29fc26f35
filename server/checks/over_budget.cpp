// Holds each function to the budgets that the user has set.
#include "checks/checks.h"

#include "analysis/register_counts.h"
#include "analysis/spills.h"
#include "analysis/stack.h"
#include "target/budgets.h"
#include "target/resources.h"
#include "text/strings.h"
#include "workgroup/figures.h"

namespace wavelens {
namespace {

using Figure = BuildBudget::Figure;

struct Measure {
  /// Nothing if it is not known at all.
  std::optional<std::uint64_t> value;
  /// "needs 48 bytes of scratch".
  std::string words;
  /// The truth may be worse.
  bool isOpen = false;
  /// Why the code itself sets no bound on it, if it sets none.
  std::string unbounded;
};

Measure scratchOf(const Function& function) {
  const StackFigures& stack = stackOf(function);
  const std::optional<std::uint64_t> bytes =
      function.isEntryPoint() ? stack.scratchSize : stack.backendStackSize;
  const auto dynamic = std::ranges::find_if(stack.unbounded, &Unbounded::isDynamic);
  return {bytes, concat("needs ", counted(bytes.value_or(0), "byte"), " of scratch"),
          !stack.unbounded.empty(),
          dynamic != stack.unbounded.end() ? describeCause(*function.analysis, *dynamic) : ""};
}

/// Nothing for a figure that such a function does not have.
std::optional<Measure> measure(const Function& function, Figure figure) {
  switch (figure) {
  case Figure::Scratch:
    return scratchOf(function);
  case Figure::Spills: {
    // As the compiler counts: a move to an AGPR may be a mere copy.
    const Spills& spills = spillsOf(function);
    const unsigned count = spills.of(SpillKind::Vgpr).spills + spills.of(SpillKind::Sgpr).spills;
    return Measure{function.first < function.end ? std::optional(count) : std::nullopt,
                   concat("spills ", spills.isEstimate ? "an estimated " : "", counted(count, "register")),
                   stackOf(function).has(Unbounded::Reason::UnreadCode)};
  }
  case Figure::Vgprs: {
    const RegisterCounts& counts = countsOf(function);
    const unsigned agprs = counts.agprs.value_or(0),
                   total = totalVgprs(*function.gpu, counts.vgprs.value_or(0), agprs);
    return Measure{counts.vgprs ? std::optional(total) : std::nullopt,
                   concat("uses ", counted(total, "VGPR"), agprs > 0 ? ", with its AGPRs" : ""),
                   counts.isLowerBound};
  }
  case Figure::Lds: {
    const LdsFigures lds = ldsFiguresOf(function);
    return Measure{lds.total(), concat("takes ", counted(lds.total(), "byte"), " of LDS"), lds.isOpen};
  }
  case Figure::Occupancy:
    break;
  }
  if (!function.isEntryPoint())
    return std::nullopt;
  const std::optional<Occupancy>& occupancy = occupancyOf(function);
  return occupancy ? Measure{occupancy->waves,
                             concat("has room for ", counted(occupancy->waves, "wave"), " on a SIMD"),
                             occupancy->isUpperBound}
                   : Measure{};
}

} // namespace

void checkBudgets(const Checker& checker) {
  const Function& function = checker.function;
  for (const BudgetName& name : BudgetNames) {
    const std::optional<std::uint64_t> bound = boundOf(checker.options.budgets, name.figure, function.name);
    const std::optional<Measure> found = bound ? measure(function, name.figure) : std::nullopt;
    if (!bound || !found)
      continue;
    const bool isLeast = name.figure == Figure::Occupancy;
    const std::string budget = concat("its budget of --", name.option, '=', *bound);
    if (found->value && (isLeast ? *found->value < *bound : *found->value > *bound)) {
      const std::string advice = isLeast ? occupancyOf(function).value_or(Occupancy{}).nextStep : "";
      checker
          .warn(function.site, concat(function.name, ' ', found->words, ", against ", budget,
                                      advice.empty() ? "" : "; ", advice))
          .dependsOnGpu = isLeast || function.compiled;
    } else if (!found->unbounded.empty()) {
      checker
          .warn(function.site, concat(function.name, " cannot be held to ", budget, ": ", found->unbounded,
                                      " leaves its stack without a bound"))
          .dependsOnGpu = false;
    } else if (!found->value || found->isOpen) {
      checker.found.push_back(checker.program.diagnose(
          function.site, "incomplete", Severity::Information,
          concat("whether ", function.name, " keeps ", budget, " is not known",
                 found->value ? concat(": as far as the text shows, it ", found->words) : "")));
    }
  }
}

} // namespace wavelens
