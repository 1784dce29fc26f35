// `list`: the text whose lines the diagnostics cite.
#include "cli/output.h"
#include "cli/terminal.h"
#include "engine/named_functions.h"
#include "text/strings.h"

namespace wavelens::cli {
namespace {

class ListOutput final : public Output {
public:
  explicit ListOutput(bool withHeadings) : withHeadings_(withHeadings) {}

  std::string piece(const Checked& checked) const override {
    const SourceFile& file = *checked.snapshot.file;
    const std::string heading = withHeadings_ ? concat("; ", harmless(checked.path), '\n') : "";
    if (!checked.hasAllFunctions())
      return heading + numberedFunctions(checked);
    std::string text = heading;
    for (std::uint32_t line = 0; line < file.lineCount() && file.lineRange(line).begin < file.text().size();
         ++line)
      text += harmless(file.slice(file.lineRange(line))) + '\n';
    return text;
  }

  std::string_view separator() const override { return "\n"; }

private:
  /// A part no longer shows its lines' numbers by their order, so they are printed.
  static std::string numberedFunctions(const Checked& checked) {
    const SourceFile& file = *checked.snapshot.file;
    std::set<std::uint32_t> lines;
    for (const Function& function : checked.functions())
      for (const Range range : textOf(function))
        for (std::uint32_t line = file.lineOf(range.begin); line <= file.lineOf(range.end - 1); ++line)
          lines.insert(line);
    std::string text;
    for (const std::uint32_t line : lines) {
      const std::string number = concat(line + 1);
      text += concat(text.empty() || lines.contains(line - 1) ? "" : "\n",
                     std::string(concat(*lines.rbegin() + 1).size() - number.size(), ' '), number, "  ",
                     harmless(file.slice(file.lineRange(line))), '\n');
    }
    return text;
  }

  bool withHeadings_;
};

} // namespace

std::unique_ptr<Output> listOutput(bool withHeadings) { return std::make_unique<ListOutput>(withHeadings); }

} // namespace wavelens::cli
