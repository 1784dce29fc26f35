// Diagnostics as a compiler prints them: the place, the message, the line and a caret.
#include "analysis/function_names.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "text/strings.h"

#include <set>
#include <span>
#include <utility>

namespace wavelens::cli {
namespace {

/// Back to the start of a UTF-8 sequence, but not past `least`.
Offset characterStart(const SourceFile& file, Offset offset, Offset least) {
  while (offset > least && (static_cast<unsigned char>(file.text()[offset]) & 0xC0) == 0x80)
    --offset;
  return offset;
}

void appendShown(std::string& line, std::string_view text) {
  constexpr std::size_t TabStop = 8;
  for (const char c : harmless(text)) {
    if (c == '\t')
      line.append(TabStop - widthOf(line) % TabStop, ' ');
    else
      line += c;
  }
}

/// Messages of LLVM's may have several lines. The later ones are indented, so none can pass for a diagnostic.
std::string shownMessage(std::string_view message) {
  std::vector<std::string> lines;
  for (message = trimmed(message); !message.empty();) {
    const std::size_t end = std::min(message.find('\n'), message.size());
    lines.push_back(harmless(message.substr(0, end)));
    message.remove_prefix(std::min(end + 1, message.size()));
  }
  return join(lines, "\n    ");
}

constexpr std::size_t RepeatsShown = 3;

/// What the findings that break one rule in one function share.
auto kindOf(const Diagnostic& d) { return std::tie(d.function, d.code, d.rule, d.severity); }

class DiagnosticsOutput final : public Output {
public:
  explicit DiagnosticsOutput(const Invocation& invocation)
      : paint_{invocation.colour}, folds_(invocation.folds) {}

  std::string piece(const Checked& checked) const override {
    const std::span<const Diagnostic> all = checked.diagnostics;
    std::map<decltype(kindOf(all.front())), std::vector<const Diagnostic*>> repeats;
    for (const Diagnostic& diagnostic : all)
      if (folds_ && diagnostic.function)
        repeats[kindOf(diagnostic)].push_back(&diagnostic);
    std::string text;
    for (const Diagnostic& diagnostic : all) {
      const std::vector<const Diagnostic*>& alike = repeats[kindOf(diagnostic)];
      if (alike.size() <= RepeatsShown || &diagnostic < alike[RepeatsShown])
        text += inFull(checked, diagnostic);
      else if (&diagnostic == alike[RepeatsShown])
        text += folded(checked, std::span(alike).subspan(RepeatsShown));
    }
    if (text.empty() || !checked.input.runLine)
      return text;
    const Offset runLine = checked.input.runLine->offset;
    const std::string& cpu = checked.snapshot.analysis.target.cpu;
    return concat(heading(checked, {CheckedFile, {runLine, runLine}}), paint_(Style::Cyan, "note:"),
                  " with this RUN line", cpu.empty() ? "" : ", for ", cpu, ":\n", text);
  }

private:
  std::string inFull(const Checked& checked, const Diagnostic& diagnostic) const {
    constexpr Style Styles[] = {Style::Red, Style::Magenta, Style::Cyan, Style::Cyan};
    const Location location{CheckedFile, diagnostic.range};
    std::string text = concat(
        heading(checked, location),
        paint_(Styles[static_cast<int>(diagnostic.severity)], concat(nameOf(diagnostic.severity), ':')), ' ',
        paint_(Style::Bold, shownMessage(diagnostic.message)), " [", diagnostic.code, "]\n");
    // It is about the whole file, not about its first line.
    if (diagnostic.code != "target-unknown")
      text += excerpt(checked, location);
    Location shown = location;
    std::set<std::pair<std::string, std::uint32_t>> quoted;
    for (const Related& related : diagnostic.related) {
      if (related.source) {
        text += sourceNote(checked, *related.source, related.message, quoted);
        continue;
      }
      text += concat(heading(checked, related.location), paint_(Style::Cyan, "note:"), ' ',
                     shownMessage(related.message), '\n');
      if (std::exchange(shown, related.location) != related.location)
        text += excerpt(checked, related.location);
    }
    return text;
  }

  /// A line that is already in `quoted` is only named.
  std::string sourceNote(const Checked& checked, const SourceLocation& source, std::string_view message,
                         std::set<std::pair<std::string, std::uint32_t>>& quoted) const {
    std::string text = concat(heading(checked.shownPath(source.path), {source.line, source.column}),
                              paint_(Style::Cyan, "note:"), ' ', shownMessage(message), '\n');
    if (!source.text || !quoted.emplace(source.path, source.line).second)
      return text;
    const SourceFile line({}, *source.text);
    const Offset caret = line.offset({0, source.column - 1}, ColumnUnit::CodePoint);
    return text + excerpt(line, {caret, caret});
  }

  std::string folded(const Checked& checked, std::span<const Diagnostic* const> rest) const {
    const Diagnostic& first = *rest.front();
    const auto lineOf = [&](const Diagnostic& d) { return checked.place(CheckedFile, d.range.begin).line; };
    return concat(heading(checked, {CheckedFile, first.range}), paint_(Style::Cyan, "note:"), ' ',
                  rest.size(), " more", first.rule.empty() ? "" : concat(" of '", first.rule, '\''), " in ",
                  harmless(shortNameOf(checked.snapshot.analysis.functions[*first.function])),
                  rest.size() > 1 ? concat(", up to line ", lineOf(*rest.back())) : "",
                  "; --no-fold prints all [", first.code, "]\n");
  }

  std::string heading(const Checked& checked, Location location) const {
    return heading(checked.pathOf(location.file), checked.place(location.file, location.range.begin));
  }

  std::string heading(std::string_view path, Position place) const {
    return paint_(Style::Bold, concat(harmless(path), ':', place.line, ':', place.column, ':')) + ' ';
  }

  std::string excerpt(const Checked& checked, Location location) const {
    return excerpt(checked.file(location.file), location.range);
  }

  std::string excerpt(const SourceFile& file, Range range) const {
    constexpr Offset Reach = 160;
    const Range line = file.lineRange(file.lineOf(range.begin));
    if (line.size() == 0)
      return {};
    const Offset caret = std::clamp(range.begin, line.begin, line.end);
    const Offset begin = characterStart(file, caret - std::min(caret - line.begin, Reach), line.begin);
    const Offset end = line.end - caret > Reach ? characterStart(file, caret + Reach, caret) : line.end;
    const Offset markEnd = std::clamp(range.end, caret, end);

    std::string shown = begin > line.begin ? "..." : "";
    appendShown(shown, file.slice({begin, caret}));
    const std::size_t indent = widthOf(shown);
    appendShown(shown, file.slice({caret, markEnd}));
    const std::size_t marked = std::max<std::size_t>(widthOf(shown) - indent, 1);
    appendShown(shown, file.slice({markEnd, end}));
    return concat(shown, end < line.end ? "...\n" : "\n", std::string(indent, ' '),
                  paint_(Style::Green, '^' + std::string(marked - 1, '~')), '\n');
  }

  Painter paint_;
  bool folds_;
};

} // namespace

std::unique_ptr<Output> diagnosticsOutput(const Invocation& invocation) {
  return std::make_unique<DiagnosticsOutput>(invocation);
}

} // namespace wavelens::cli
