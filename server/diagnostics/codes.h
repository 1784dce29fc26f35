// What the registry says of each diagnostic code, for the layers that run no check.
#pragma once

#include <algorithm>
#include <string_view>

namespace wavelens {

/// Which diagnostics of one code on one place are the same finding.
enum class Repeats : bool { OncePerPlace, OncePerMessage };

struct DiagnosticCode {
  std::string_view name;
  Repeats repeats;
  std::string_view summary;
  std::string_view help;
};

inline constexpr DiagnosticCode DiagnosticCodes[] = {
#define CODE(code, repeats, summary, help) {code, Repeats::repeats, summary, help},
#define CHECK(code, repeats, summary, help, languages, function) CODE(code, repeats, summary, help)
#include "diagnostics/registry.def"
};

/// Null if there is none of that name.
inline const DiagnosticCode* findCode(std::string_view name) {
  const auto* found = std::ranges::find(DiagnosticCodes, name, &DiagnosticCode::name);
  return found == std::end(DiagnosticCodes) ? nullptr : found;
}

} // namespace wavelens
