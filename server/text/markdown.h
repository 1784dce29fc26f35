// Text from a file stays text in a hover: every name and message goes through one of these.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wavelens::markdown {

/// Prose, with all that Markdown or HTML would act on escaped, on one line.
std::string text(std::string_view raw);
/// An inline code span, on one line.
std::string code(std::string_view raw);
/// A fenced block that the content cannot close.
std::string block(std::string_view raw, std::string_view language);
/// The first row is the heading. Cells are Markdown already.
std::string table(const std::vector<std::vector<std::string>>& rows);

/// For an editor that shows no Markdown. It knows what the functions above write, and `*` for emphasis.
std::string toPlainText(std::string_view markdown);

} // namespace wavelens::markdown
