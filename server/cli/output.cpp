// What the output formats share.
#include "cli/output.h"

#include "text/name_pattern.h"

#include <filesystem>

namespace wavelens::cli {

std::vector<std::reference_wrapper<const Function>> Checked::functions() const {
  std::vector<std::reference_wrapper<const Function>> picked;
  for (const Function& function : snapshot.analysis.functions)
    if (isPicked(snapshot.options.functionPatterns, function.name))
      picked.emplace_back(function);
  return picked;
}

std::string Checked::shownPath(const std::string& absolute) const {
  std::error_code ignored;
  const std::string here = (std::filesystem::current_path(ignored) / "").string();
  return !path.starts_with('/') && absolute.starts_with(here) ? absolute.substr(here.size()) : absolute;
}

Position Checked::place(FileId id, Offset offset) const {
  const Position position = file(id).position(offset, ColumnUnit::CodePoint);
  return {position.line + 1, position.column + 1};
}

std::string_view nameOf(Severity severity) {
  constexpr std::string_view Names[] = {"error", "warning", "information", "hint"};
  return Names[static_cast<int>(severity)];
}

std::string_view nameOf(FramePart::Kind kind) {
  constexpr std::string_view Names[] = {"local", "spill", "saved-register", "padding"};
  return Names[static_cast<int>(kind)];
}

} // namespace wavelens::cli
