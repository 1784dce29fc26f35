#include "fixes/statement_edits.h"

#include "text/strings.h"

#include <llvm/ADT/StringExtras.h>

namespace wavelens {
namespace {

std::optional<Edit> lineBeside(const Program& program, Site statement, std::string_view line, bool isAfter) {
  const SourceFile& file = *program.files[program.spelling(statement).file];
  const Range whole = file.lineRange(file.lineOf(statement.range.begin));
  const std::string_view before = file.slice({whole.begin, statement.range.begin});
  const std::string_view indentation = before.substr(0, before.find_first_not_of(" \t"));
  const Offset at = isAfter ? whole.end : statement.range.begin;
  // A block comment may go on past the line.
  if (isAfter ? contains(file.slice(whole), "/*") : indentation.size() < before.size())
    return std::nullopt;
  return replacement(program, {{at, at}, statement.context},
                     isAfter ? concat(file.lineEnding(), indentation, line)
                             : concat(line, file.lineEnding(), indentation));
}

} // namespace

std::optional<Edit> replacement(const Program& program, Site site, std::string text) {
  const Context::Kind kind = program.contexts[site.context].kind;
  if ((kind != Context::Kind::File && kind != Context::Kind::Include) || program.countsAreRounded ||
      program.compilation)
    return std::nullopt;
  return Edit{program.spelling(site), std::move(text)};
}

std::optional<Edit> lineBefore(const Program& program, Site statement, std::string_view line) {
  return lineBeside(program, statement, line, false);
}

std::optional<Edit> lineAfter(const Program& program, Site statement, std::string_view line) {
  return lineBeside(program, statement, line, true);
}

std::optional<Edit> operandReplacement(const Program& program, Site statement, std::string_view operand,
                                       std::string text) {
  const std::string_view written = program.textAt(statement);
  std::vector<Range> places;
  for (const std::string_view item :
       llvm::split(written.substr(std::min(written.find_first_of(" \t"), written.size())), ',')) {
    const std::string_view value = trimmed(item);
    const std::string_view rest = trimmed(value.substr(std::min(operand.size(), value.size())));
    // Only modifiers may follow, such as `offen`.
    if (value.starts_with(operand) &&
        (rest.empty() || (llvm::isSpace(value[operand.size()]) && llvm::isAlpha(rest[0])))) {
      const auto begin = static_cast<Offset>(statement.range.begin + (value.data() - written.data()));
      places.push_back({begin, static_cast<Offset>(begin + operand.size())});
    }
  }
  return places.size() == 1 ? replacement(program, {places[0], statement.context}, std::move(text))
                            : std::nullopt;
}

void offerEdit(Diagnostic& diagnostic, std::string title, std::optional<Edit> edit, bool mayBeSafe) {
  if (edit)
    diagnostic.fixes.push_back({std::move(title), {std::move(*edit)}, true, mayBeSafe});
}

} // namespace wavelens
