#include "fixes/asm_text.h"

#include "program/compiled.h"
#include "text/strings.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>

namespace wavelens {
namespace {

using llvm::StringRef;

/// Views of the checked file, without the quotes.
struct Strings {
  StringRef text;
  /// In IR: all between the word `asm` and the text, and the constraints.
  std::optional<StringRef> keywords;
  std::optional<StringRef> constraints;
};

StringRef sourceOf(const Program& program) { return program.files[CheckedFile]->text(); }

Offset offsetOf(const Program& program, const char* at) { return at - sourceOf(program).data(); }

Edit insertion(const Program& program, const char* at, std::string text) {
  return {{CheckedFile, {offsetOf(program, at), offsetOf(program, at)}}, std::move(text)};
}

/// A quote inside a string is written `\22`, so each quote opens or closes one.
std::optional<Strings> stringsOf(const Program& program, const AsmStatement& statement) {
  StringRef rest = sourceOf(program).substr(statement.place.begin);
  while (rest.contains('"') && offsetOf(program, rest.data()) + rest.find('"') < statement.place.end) {
    const auto [before, opened] = rest.split('"');
    const auto [text, after] = opened.split('"');
    if (before.ends_with("&"))
      return Strings{text};
    const std::size_t keyword = before.rfind("asm");
    if (keyword != StringRef::npos && !before.ends_with("%") && after.ltrim().starts_with(","))
      return Strings{text, before.substr(keyword + std::size("asm") - 1),
                     after.split('"').second.split('"').first};
    rest = after;
  }
  return std::nullopt;
}

/// Takes one character off the front of a string of IR, where `\0A` is one.
char takeCharacter(StringRef& text) {
  const bool isCode =
      text.size() >= 3 && text[0] == '\\' && llvm::isHexDigit(text[1]) && llvm::isHexDigit(text[2]);
  const char character = isCode ? static_cast<char>(llvm::hexFromNibbles(text[1], text[2])) : text[0];
  text = text.drop_front(isCode ? 3 : text.starts_with("\\\\") ? 2 : 1);
  return character;
}

/// One line of the text, as the assembler sees it, and where each character and the line's end are spelt.
struct Line {
  std::string characters;
  std::vector<const char*> spellings;
};

Line lineOf(StringRef text, std::size_t index) {
  Line line;
  while (!text.empty()) {
    const char* at = text.data();
    const char character = takeCharacter(text);
    if (character == '\n' && index == 0) {
      text = {at, 0};
    } else if (character == '\n') {
      --index;
    } else if (index == 0) {
      line.characters += character;
      line.spellings.push_back(at);
    }
  }
  line.spellings.push_back(text.data());
  return line;
}

/// The printer keeps the lines of a statement, after a line of its own.
std::optional<Range> spellingOf(const Program& program, const AsmStatement& statement, InstructionId id) {
  const std::optional<Strings> strings = stringsOf(program, statement);
  const StringRef printed = program.compilation->assembly->slice(
      {statement.printed.begin, program.compilation->assemblyRanges[id].begin});
  const StringRef before = printed.split("#ASMSTART\n").second;
  const StringRef labels = before.substr(before.rfind('\n') + 1).trim();
  if (!strings || strings->text.contains("$(") || !(labels.empty() || labels.ends_with(":")))
    return std::nullopt;
  const Line line = lineOf(strings->text, before.count('\n'));
  StringRef code = line.characters;
  for (std::size_t colons = labels.count(':'); colons > 0 && !code.empty();) {
    colons -= code.starts_with(":") ? 1 : 0;
    code = code.substr(code.starts_with("${") ? code.find('}') : 1);
  }
  code = code.split(';').first.split("//").first.trim();
  if (code.empty())
    return std::nullopt;
  const std::size_t begin = code.data() - line.characters.data();
  return Range{offsetOf(program, line.spellings[begin]),
               offsetOf(program, line.spellings[begin + code.size()])};
}

} // namespace

Site siteInText(const Program& program, const AsmStatement& statement, InstructionId id) {
  return {spellingOf(program, statement, id).value_or(statement.place)};
}

std::optional<Edit> insertionBefore(const Program& program, const AsmStatement& statement, InstructionId id,
                                    const std::vector<std::string>& instructions) {
  const std::optional<Range> spelling = spellingOf(program, statement, id);
  // It is in the middle of a macro.
  const std::vector<Range>& ranges = program.compilation->assemblyRanges;
  if (!spelling || (id > statement.first && ranges[id - 1] == ranges[id]))
    return std::nullopt;
  return insertion(program, sourceOf(program).data() + spelling->begin, join(instructions, "\\0A") + "\\0A");
}

std::optional<Edit> insertionAtEnd(const Program& program, const AsmStatement& statement,
                                   const std::vector<std::string>& instructions) {
  const std::optional<Strings> strings = stringsOf(program, statement);
  if (!strings)
    return std::nullopt;
  const bool endsLine = strings->text.ends_with("\\0A") || strings->text.ends_with("\\0A\\09");
  return insertion(program, strings->text.end(), concat(endsLine ? "" : "\\0A", join(instructions, "\\0A")));
}

std::optional<Edit> markEarlyClobber(const Program& program, const AsmStatement& statement, unsigned output) {
  const std::optional<Strings> strings = stringsOf(program, statement);
  if (!strings || !strings->constraints)
    return std::nullopt;
  llvm::SmallVector<StringRef> constraints;
  strings->constraints->split(constraints, ',');
  if (output >= constraints.size() || !constraints[output].starts_with("="))
    return std::nullopt;
  return insertion(program, constraints[output].data() + (constraints[output].starts_with("=*") ? 2 : 1),
                   "&");
}

std::optional<Edit> addClobbers(const Program& program, const AsmStatement& statement,
                                std::string_view clobbers) {
  const std::optional<Strings> strings = stringsOf(program, statement);
  if (!strings || !strings->constraints)
    return std::nullopt;
  return insertion(program, strings->constraints->end(),
                   concat(strings->constraints->empty() ? "" : ",", clobbers));
}

std::optional<Edit> markSideEffect(const Program& program, const AsmStatement& statement) {
  const std::optional<Strings> strings = stringsOf(program, statement);
  if (!strings || !strings->keywords)
    return std::nullopt;
  return insertion(program, strings->keywords->data(), " sideeffect");
}

} // namespace wavelens
