#include "engine/edits/macros.h"

#include "backend/assembly/statement_edges.h"
#include "engine/edits/statements.h"
#include "text/strings.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>

namespace wavelens::edits {
namespace {

struct Scan {
  /// Nothing for a definition inside another.
  std::multimap<std::string_view, std::optional<MacroDefinition>> definitions;
  /// The assembler's hooks do not see `.MACRO`.
  std::vector<std::string_view> unseen;
  /// A directive changes what macros mean from there on, or a macro's name comes from an argument.
  bool isUnsettled = false;

  void read(FileId file, std::string_view text) {
    std::vector<std::pair<Offset, std::string_view>> open;
    for (std::size_t at = text.find('.'); at != std::string_view::npos; at = text.find('.', at + 1)) {
      if (at + 1 == text.size() || !contains("mMeEaApP", text.substr(at + 1, 1)))
        continue;
      const llvm::StringRef word = identifierAt(text.substr(at));
      const auto is = [&](llvm::StringRef directive) { return word.equals_insensitive(directive); };
      const bool opens = is(".macro"), closes = is(".endm") || is(".endmacro");
      if (!opens && !closes && !is(".altmacro") && !is(".purgem") && !is(".macros_off"))
        continue;
      const Statement statement = Statement::at(text.substr(lineStartAt(text, at)));
      if (statement.name.data() != word.data())
        continue;
      if (opens) {
        const std::string_view name = identifierAt(statement.operands);
        isUnsettled |= name.empty() || statement.operands.substr(name.size()).starts_with('\\');
        if (word != ".macro")
          unseen.push_back(name);
        open.emplace_back(at, name);
      } else if (closes && !open.empty()) {
        const auto [begin, name] = open.back();
        open.pop_back();
        const MacroDefinition definition{{file, {begin, static_cast<Offset>(at + word.size())}},
                                         afterStatement(text.substr(begin, at - begin))};
        definitions.emplace(name, open.empty() ? std::optional(definition) : std::nullopt);
      } else {
        isUnsettled = true;
      }
    }
  }
};

} // namespace

Macros::Macros(const Program& program) {
  Scan scan;
  for (FileId file = 0; file < program.files.size(); ++file)
    scan.read(file, program.files[file]->text());
  for (const auto& [name, definition] : scan.definitions) {
    if (!definition)
      continue;
    written.push_back(*definition);
    countsCalls |= wavelens::contains(definition->body, "\\@");
    scan.isUnsettled |= wavelens::contains(definition->body, "\\+");
  }
  for (const std::string& name : program.macroNames) {
    const auto [entry, isFirst] = byName.try_emplace(name);
    const bool isClear = isFirst && !scan.isUnsettled && scan.definitions.count(name) == 1;
    entry->second = isClear ? scan.definitions.find(name)->second : std::nullopt;
  }
  for (const std::string_view name : scan.unseen)
    byName[name].reset();
  for (auto& [name, definition] : byName)
    if (definition && (wavelens::contains(definition->body, "\\@") ||
                       !isPlain(definition->body, [&](std::string_view called) { return contains(called); })))
      definition.reset();
}

const MacroDefinition* Macros::around(Location location) const {
  const auto found = std::ranges::find_if(written, [&](const MacroDefinition& macro) {
    return macro.location.file == location.file && macro.location.range.touches(location.range.begin);
  });
  return found == written.end() ? nullptr : &*found;
}

} // namespace wavelens::edits
