#include "analysis/provenance.h"

#include "analysis/resource_symbols.h"

#include <algorithm>

namespace wavelens {

bool looksCompiled(const Function& function) {
  const auto hasBlockLabels = [&] {
    return std::ranges::any_of(function.program().symbols, [](const Symbol& symbol) {
      return symbol.isCode() && startsWithAny(symbol.name, {".LBB0_", "BB0_", ".LBB1_", "BB1_"});
    });
  };
  return function.compiled || resourceSymbol(function, "num_vgpr") ||
         function.analysis->results.get("block labels", hasBlockLabels);
}

bool assemblesWhole(const Analysis& analysis) {
  return analysis.results.get("assembles whole", [&] {
    return std::ranges::count(analysis.program->diagnostics, Severity::Error, &Diagnostic::severity) == 0;
  });
}

const Symbol* symbolNamed(const Analysis& analysis, std::string_view name) {
  const auto& symbols = analysis.results.get("symbols by name", [&] {
    std::unordered_map<std::string_view, const Symbol*> byName;
    for (const Symbol& symbol : analysis.program->symbols)
      if (!symbol.isTemporary)
        byName.emplace(symbol.name, &symbol);
    return byName;
  });
  const auto found = symbols.find(name);
  return found == symbols.end() ? nullptr : found->second;
}

} // namespace wavelens
