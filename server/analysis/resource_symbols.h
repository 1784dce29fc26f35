// The symbols in which LLVM states each function's resources, such as `F.private_seg_size`.
#pragma once

#include "program/program.h"
#include "text/strings.h"

#include <unordered_map>

namespace wavelens {

class ResourceSymbols {
public:
  explicit ResourceSymbols(const Program& program) {
    for (const Symbol& symbol : program.symbols)
      if (!symbol.assignments.empty() && symbol.name.find('.', 1) != std::string::npos)
        symbols_.emplace(symbol.name, &symbol);
  }

  const Symbol* find(std::string_view function, std::string_view resource) const {
    if (symbols_.empty())
      return nullptr;
    for (const std::string_view prefix : {"", ".L"})
      if (const auto found = symbols_.find(concat(prefix, function, '.', resource)); found != symbols_.end())
        return found->second;
    return nullptr;
  }

  /// With the callees' share.
  std::optional<std::uint64_t> total(std::string_view function, std::string_view resource) const {
    const Symbol* symbol = find(function, resource);
    return symbol ? symbol->assignments.back().value : std::nullopt;
  }

private:
  std::unordered_map<std::string_view, const Symbol*> symbols_;
};

} // namespace wavelens
