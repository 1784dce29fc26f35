#include "engine/edits/statements.h"

#include "backend/assembly/statement_edges.h"
#include "text/strings.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>

namespace wavelens::edits {
namespace {

constexpr std::string_view Separator = "\\()";

/// An identifier that may hold parameters.
std::string_view wordAt(std::string_view text) {
  std::size_t size = 0;
  while (size < text.size() && (isIdentifierCharacter(text[size]) || text[size] == '\\'))
    size += text.substr(size).starts_with(Separator) ? Separator.size() : 1;
  return text.substr(0, size);
}

bool mayCompose(std::string_view text, std::string_view name) {
  for (std::size_t at = text.find('\\'); at != std::string_view::npos; at = text.find('\\', at)) {
    std::size_t begin = at;
    while (begin > 0 && isIdentifierCharacter(text[begin - 1]))
      --begin;
    const std::string_view head = text.substr(begin, at - begin), rest = wordAt(text.substr(at));
    at += rest.size();
    const std::string_view last = rest.substr(rest.rfind('\\'));
    const std::string_view tail = last.starts_with(Separator) ? last.substr(Separator.size()) : "";
    // A parameter alone is an argument, which is written out somewhere else.
    const bool isAlone = head.empty() && (last == rest || rest.substr(rest.find('\\', 1)) == Separator);
    if (!isAlone && name.starts_with(head) && name.ends_with(tail))
      return true;
  }
  return false;
}

} // namespace

Statement Statement::at(std::string_view line) {
  for (std::string_view rest = statementAt(skipBlanks(line));;) {
    const std::string_view name = wordAt(rest);
    rest = skipBlanks(rest.substr(name.size()));
    if (name.empty() || !rest.starts_with(':'))
      return {name, rest};
    rest = skipBlanks(rest.substr(1));
  }
}

std::string_view Statement::assigned() const {
  if (operands.starts_with('='))
    return name == "." ? "" : name;
  return name.starts_with('.') && isOneOf(lowerCase(name), {".set", ".equ"}) ? wordAt(operands) : "";
}

std::vector<Statement> statementsOf(std::string_view lines) {
  std::vector<Statement> statements;
  for (; !lines.empty(); lines = afterStatement(lines))
    if (const Statement statement = Statement::at(lines);
        !statement.name.empty() || !statement.operands.empty())
      statements.push_back(statement);
  return statements;
}

std::vector<std::string_view> identifiersIn(std::string_view text) {
  std::vector<std::string_view> names;
  while (!text.empty()) {
    const std::string_view name = identifierAt(text);
    if (!name.empty())
      names.push_back(name);
    text.remove_prefix(std::max<std::size_t>(name.size(), 1));
  }
  return names;
}

Offset lineStartAt(std::string_view text, std::size_t offset) {
  const std::size_t lineBreak = text.substr(0, offset).find_last_of("\r\n");
  return lineBreak == std::string_view::npos ? 0 : lineBreak + 1;
}

bool isPlain(std::string_view lines, llvm::function_ref<bool(std::string_view)> isHarmless) {
  std::vector<std::string_view> closers;
  for (const Statement& statement : statementsOf(lines)) {
    if (statement.name.empty())
      return false;
    if (!statement.isDirective())
      continue;
    const std::string name = lowerCase(statement.name);
    const std::string_view expected = closers.empty() ? "" : closers.back();
    if (isOneOf(name, {".if", ".ifb", ".ifnb", ".ifc", ".ifnc", ".ifdef", ".ifndef", ".ifeq", ".ifne",
                       ".ifge", ".ifgt", ".ifle", ".iflt", ".ifeqs", ".ifnes"}))
      closers.emplace_back(".endif");
    else if (isOneOf(name, {".rept", ".rep", ".irp", ".irpc"}))
      closers.emplace_back(".endr");
    else if (name == expected)
      closers.pop_back();
    else if (!(expected == ".endif" && isOneOf(name, {".else", ".elseif"})) &&
             !isOneOf(name, {".exitm", ".error", ".warning"}) && !isHarmless(statement.name))
      return false;
  }
  return closers.empty();
}

bool readsRegisterCount(std::string_view text) {
  return llvm::StringRef(text).contains(".amdgcn.next_free_") ||
         llvm::StringRef(text).contains(".kernel.vgpr_count") ||
         llvm::StringRef(text).contains(".kernel.sgpr_count");
}

std::optional<std::vector<Location>> mentionsOf(const Program& program, std::string_view name) {
  std::vector<Location> mentions;
  for (FileId file = 0; file < program.files.size(); ++file) {
    const std::string_view text = program.files[file]->text();
    if (mayCompose(text, name))
      return std::nullopt;
    const auto next = [&](std::size_t from) { return llvm::StringRef(text).find(name, from); };
    for (std::size_t at = next(0); at != std::string_view::npos; at = next(at + 1)) {
      if ((at > 0 && isIdentifierCharacter(text[at - 1])) || identifierAt(text.substr(at)) != name)
        continue;
      const Offset line = lineStartAt(text, at);
      if (at < line + statementAt(text.substr(line)).size())
        mentions.push_back({file, {static_cast<Offset>(at), static_cast<Offset>(at + name.size())}});
    }
  }
  return mentions;
}

} // namespace wavelens::edits
