// The symbols in which LLVM states each function's resources, such as `F.private_seg_size`.
#pragma once

#include "analysis/analysis.h"
#include "text/strings.h"

#include <unordered_map>

namespace wavelens {

inline const Symbol* resourceSymbol(const Function& function, std::string_view resource) {
  const auto& symbols = function.analysis->results.get("resource symbols", [&] {
    std::unordered_map<std::string_view, const Symbol*> byName;
    for (const Symbol& symbol : function.program().symbols)
      if (!symbol.assignments.empty() && symbol.name.find('.', 1) != std::string::npos)
        byName.emplace(symbol.name, &symbol);
    return byName;
  });
  for (const std::string_view prefix : {"", ".L"})
    if (const auto found =
            symbols.empty() ? symbols.end() : symbols.find(concat(prefix, function.name, '.', resource));
        found != symbols.end())
      return found->second;
  return nullptr;
}

/// With the callees' share.
inline std::optional<std::uint64_t> statedResource(const Function& function, std::string_view resource) {
  const Symbol* symbol = resourceSymbol(function, resource);
  return symbol ? symbol->assignments.back().value : std::nullopt;
}

} // namespace wavelens
