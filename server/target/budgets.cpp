#include "target/budgets.h"

#include "text/name_pattern.h"
#include "text/strings.h"

namespace wavelens {

std::string addBudget(Options& options, const BudgetName& name, std::string_view bound,
                      std::string functions) {
  const std::optional<std::int64_t> number = parseInteger(bound);
  if (bound != "none" && number.value_or(-1) < 0)
    return concat("the budget ", name.option, " takes a whole number or 'none', not '", bound, '\'');
  options.budgets.insert(options.budgets.begin(), {name.figure, number, std::move(functions)});
  return {};
}

std::optional<std::uint64_t> boundOf(std::span<const BuildBudget> budgets, BuildBudget::Figure figure,
                                     std::string_view symbol) {
  for (const BuildBudget& budget : budgets)
    if (budget.figure == figure && (budget.functions.empty() || matchesFunction(budget.functions, symbol)))
      return budget.bound;
  return std::nullopt;
}

} // namespace wavelens
