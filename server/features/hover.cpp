#include "features/hover.h"

#include "features/defines.h"
#include "features/figures_hover.h"
#include "features/hover_parts.h"
#include "features/hover_source.h"
#include "text/markdown.h"
#include "text/strings.h"

namespace wavelens {
namespace hover {
namespace {

constexpr std::size_t MostLines = 40;
constexpr std::size_t MostBytesOfLine = 400;
constexpr std::uint32_t MostCommentLines = 12;

std::string joined(std::initializer_list<std::string> parts, std::string_view separator) {
  std::vector<std::string> present;
  for (const std::string& part : parts)
    if (!trimmed(part).empty())
      present.emplace_back(trimmed(part));
  return join(present, separator);
}

std::string shortened(std::string_view line) {
  if (line.size() <= MostBytesOfLine)
    return std::string(line);
  std::size_t size = MostBytesOfLine;
  while (size > 0 && (static_cast<unsigned char>(line[size]) & 0xC0) == 0x80)
    --size;
  return concat(line.substr(0, size), "…");
}

/// A rule of stars or dashes ends a comment, as what stands above it is about a whole section.
bool isComment(std::string_view line) {
  constexpr std::size_t LongestPlainOpener = 3;
  line = trimmed(line);
  if (line.find_first_not_of(";/*-=# ") == std::string_view::npos && line.size() > LongestPlainOpener)
    return false;
  // Tests of LLVM keep their expected output in comments.
  return (startsWithAny(line, {";", "//"}) || (line.starts_with("/*") && line.ends_with("*/"))) &&
         !contains(line, "-LABEL:") && !contains(line, "-NEXT:") && !contains(line, "RUN:");
}

} // namespace

std::string paragraphs(std::initializer_list<std::string> parts) { return joined(parts, "\n\n"); }

std::string sections(std::initializer_list<std::string> parts) { return joined(parts, "\n\n---\n\n"); }

std::string heading(std::string_view word, std::string_view kind) {
  return concat("**", markdown::code(shortened(word)), "**", kind.empty() ? "" : " · ", markdown::text(kind));
}

std::string entry(std::string_view word, std::string_view kind, std::string_view meaning) {
  return meaning.empty() ? "" : paragraphs({heading(word, kind), markdown::text(meaning)});
}

std::string excerpt(std::string_view text, Language language) {
  std::vector<std::string> lines;
  std::size_t indent = std::string_view::npos;
  while (!text.empty() && lines.size() < MostLines) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    // The assembler keeps a macro's body from its first word on, so that line has lost its indent.
    if (const std::size_t own = line.find_first_not_of(" \t"); own > 0 || !lines.empty())
      indent = std::min(indent, own);
    if (!trimmed(line).empty())
      lines.push_back(shortened(line));
  }
  for (std::string& line : lines)
    line.erase(0, std::min(indent, line.find_first_not_of(" \t")));
  if (!trimmed(text).empty())
    lines.emplace_back("…");
  return lines.empty() ? ""
                       : markdown::block(join(lines, "\n"), language == Language::Assembly ? "amdgpu-asm"
                                                            : language == Language::Mir    ? "llvm-mir"
                                                                                           : "llvm");
}

std::string quoteDefinition(const Subject& subject, const Occurrence& definition) {
  const SourceFile& file = definition.index->file();
  const std::uint32_t line = file.lineOf(definition.token.range.begin);
  const syntax::Line read = definition.index->lineAt(definition.token.range.begin);
  const bool isIr =
      file.path() == subject.file().path() && read.state.mode == syntax::LexState::Mode::EmbeddedIr;
  const Language language = isIr ? Language::Ir : definition.index->language();
  std::uint32_t first = line;
  while (language == Language::Assembly && first > 0 && line - first < MostCommentLines &&
         isComment(file.slice(file.lineRange(first - 1))))
    --first;
  const std::string where =
      file.path() == subject.file().path()
          ? ""
          : concat("In ", markdown::code(concat(fileNameOf(file.path()), ':', line + 1)));
  return paragraphs({excerpt(file.slice({file.lineRange(first).begin, read.range.end}), language), where});
}

std::string figures(const Subject& subject, const std::function<std::string(const Snapshot&)>& describe) {
  if (subject.isUpdating())
    return "*The figures are being updated.*";
  return subject.current() ? describe(*subject.current()) : "";
}

std::string figuresOfFunction(const Subject& subject, std::string_view name, bool isFunction) {
  if (!isFunction && subject.isUpdating())
    return {};
  return figures(subject, [&](const Snapshot& snapshot) { return functionFigures(snapshot, name); });
}

} // namespace hover

std::optional<Hover> getHover(const Subject& subject, Offset offset) {
  const syntax::Line line = subject.index().lineAt(offset);
  const syntax::Token* token = line.tokenAt(offset);
  if (!token || token->kind == syntax::TokenKind::Comment)
    return std::nullopt;
  if (std::string define = describeDefine(subject, token->range); !define.empty())
    return Hover{token->range, std::move(define)};
  const hover::Spot spot{subject, line, *token};
  std::string markdown = hover::withSource(
      spot, subject.language() == Language::Assembly ? hover::inAssembly(spot) : hover::inIrOrMir(spot));
  if (markdown.empty())
    return std::nullopt;
  return Hover{token->whole(), std::move(markdown)};
}

} // namespace wavelens
