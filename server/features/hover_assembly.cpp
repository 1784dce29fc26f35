// Hovers on the symbols, macros, directives and metadata of assembly.
#include "features/anchors.h"
#include "features/figures_cycles.h"
#include "features/figures_hover.h"
#include "features/hover_parts.h"
#include "features/macros.h"
#include "features/wait_hover.h"
#include "reference/glossary.h"
#include "reference/settings.h"
#include "syntax/statement.h"
#include "text/markdown.h"
#include "text/strings.h"

namespace wavelens::hover {
namespace {

using syntax::Token;
using syntax::TokenKind;
using Mode = syntax::LexState::Mode;

std::string numberText(std::int64_t value) {
  return value > 9 ? concat(markdown::code(concat(value)), " (", hex(value), ')')
                   : markdown::code(concat(value));
}

std::string ofSetting(const std::optional<reference::SettingFacts>& facts, const Subject& subject) {
  if (!facts)
    return {};
  const std::string on = concat(" on ", subject.gpuOrDefault().name);
  if (!facts->onlyOn.empty())
    return paragraphs(
        {entry(facts->name, "", facts->meaning), concat("**Not", on, "**, only on ", facts->onlyOn, '.')});
  return paragraphs(
      {entry(facts->name, "", facts->meaning),
       concat("- Range: ", markdown::text(facts->range), "\n- ",
              facts->byDefault.empty() ? "Required" + on
                                       : concat("Default", on, ": ", markdown::text(facts->byDefault)))});
}

std::string ofDeclared(const Spot& spot) {
  return spot.subject.current() ? declaredFigures(*spot.subject.current(), spot.token.range.begin) : "";
}

std::string ofKey(const Spot& spot, const Token& key) {
  const std::string_view name = spot.index().text(key);
  if (spot.line.state.mode == Mode::KernelCode)
    return entry(name, "", reference::KernelCodeKeys.meaningOf(name));
  const auto kind =
      spot.line.state.mode == Mode::PalMetadata ? reference::MetadataKind::Pal : reference::MetadataKind::Hsa;
  const bool isArgument =
      spot.line.state.list == syntax::LexState::List::Arguments && spot.line.state.depth > 0;
  const std::string_view parent =
      isArgument ? ".args" : syntax::parentKeyAt(spot.index(), spot.line, key.whole().begin);
  return ofSetting(reference::metadataKey(kind, parent, name, spot.subject.gpuOrDefault()), spot.subject);
}

std::string ofDirective(const Spot& spot, const Token& directive) {
  const std::string name = lowerCase(spot.index().text(directive));
  if (const std::string_view meaning = reference::Directives.meaningOf(name); !meaning.empty())
    return entry(name, "directive", meaning);
  return ofSetting(reference::descriptorDirective(name, spot.subject.gpuOrDefault()), spot.subject);
}

std::string expansionAt(const Spot& spot, const Snapshot& snapshot) {
  const Program& program = snapshot.program();
  const Expansion* first = nullptr;
  std::size_t count = 0;
  for (const Expansion& expansion : program.expansions)
    if (const Location call = program.spelling(program.contexts[expansion.context].entry);
        call.file == CheckedFile && call.range.begin == spot.token.range.begin && count++ == 0)
      first = &expansion;
  if (!first)
    return {};
  const std::vector<InstructionId> ids = program.instructionsAt(spot.token.range.begin);
  const std::size_t instructions = ids.size();
  return paragraphs({concat(count > 1 ? concat("The first of its ", count, " expansions") : "Its expansion",
                            instructions > 0 ? concat(" (", counted(instructions, "instruction"),
                                                      count > 1 ? " in all" : "", ')')
                                             : "",
                            ':'),
                     excerpt(first->text, Language::Assembly), figuresOfWaits(snapshot.analysis, ids)});
}

std::string ofMacro(const Spot& spot, const Macro& macro) {
  const bool isCall = spot.token.kind == TokenKind::Operation;
  const std::string expansion =
      isCall && spot.subject.current() ? expansionAt(spot, *spot.subject.current()) : "";
  const SourceFile& file = macro.index->file();
  const Range body{file.lineRange(file.lineOf(macro.range.begin)).end, macro.range.end};
  return sections(
      {paragraphs(
           {heading(spot.text(), "macro"), quoteDefinition(spot.subject, {macro.index, Token{macro.name}})}),
       !isCall || !expansion.empty() ? expansion : excerpt(file.slice(body), Language::Assembly)});
}

/// The values of the assignments that are written on this line, or else of the one in force here.
std::vector<const Assignment*> assignmentsAt(const Spot& spot, const Program& program, const Symbol& symbol) {
  std::vector<const Assignment*> found;
  for (const Assignment& assignment :
       spot.token.defines() ? std::span(symbol.assignments) : std::span<const Assignment>())
    if (program.spelling(assignment.site).file == CheckedFile &&
        spot.line.range.touches(assignment.site.range.begin))
      found.push_back(&assignment);
  if (!found.empty() || symbol.assignments.empty())
    return found;
  // The line of a macro or a repetition is passed many times, perhaps with other values.
  const syntax::Structure& structure = spot.index().structure();
  Range passed;
  for (const syntax::Region* nest = structure.nestAt(spot.token.range.begin); nest;
       nest = structure.parentOf(*nest))
    if (nest->kind == syntax::Region::Kind::Macro || nest->kind == syntax::Region::Kind::Repetition)
      passed = nest->kind == syntax::Region::Kind::Macro ? Range{0, ~0U} : nest->range;
  if (passed.end != ~0U) {
    const Offset start = passed.size() > 0 ? passed.begin : spot.line.range.begin;
    found.push_back(program.assignmentAt(symbol, start - (start > 0)));
  }
  for (const Assignment& assignment :
       passed.size() > 0 ? std::span(symbol.assignments) : std::span<const Assignment>())
    if (const Location place = anchorOf(program, assignment.site);
        place.file == CheckedFile && passed.touches(place.range.begin))
      found.push_back(&assignment);
  return found;
}

std::string valueOfSymbol(const Spot& spot, const Snapshot& snapshot) {
  constexpr std::size_t MostValues = 6;
  const Symbol* symbol = snapshot.program().findSymbol(spot.text());
  std::vector<std::string> values;
  if (const auto given = snapshot.options.defsyms.find(std::string(spot.text()));
      given != snapshot.options.defsyms.end() && (!symbol || symbol->assignments.empty()))
    return concat("Value: ", numberText(given->second), ", from the `defsyms` setting or `--defsym`");
  if (!symbol)
    return {};
  if (symbol->isCode())
    return symbol->isFunction ? "" : concat("At byte ", numberText(symbol->address), " of its section");
  for (const Assignment* assignment : assignmentsAt(spot, snapshot.program(), *symbol))
    if (assignment->value && values.size() <= MostValues &&
        std::find(values.begin(), values.end(), numberText(*assignment->value)) == values.end())
      values.push_back(numberText(*assignment->value));
  if (values.size() > MostValues)
    values.back() = "…";
  return values.empty() ? ""
                        : concat(values.size() > 1 ? "Values as the assembler passes: " : "Value here: ",
                                 join(values, ", "));
}

/// The register that a symbol names where it is the whole index of an operand: `v[acc]`.
std::string registerOfSymbol(const Spot& spot, const Name& name) {
  const syntax::Index& index = spot.index();
  const std::string_view text = index.file().text();
  for (const Token& use : spot.subject.current() ? index.find(name.text) : std::vector<Token>()) {
    const Offset at = use.range.begin;
    if (at < 2 || text[at - 1] != '[' || !contains("vsa", text.substr(at - 2, 1)))
      continue;
    const Snapshot& snapshot = *spot.subject.current();
    const Symbol* symbol = snapshot.program().findSymbol(name.text);
    const std::vector<const Assignment*> assignments =
        symbol ? assignmentsAt(spot, snapshot.program(), *symbol) : std::vector<const Assignment*>();
    if (assignments.size() != 1 || assignments.front()->value.value_or(-1) < 0)
      return {};
    // `v[i + acc]` and `v[acc + i]` look alike, so only a symbol that stands alone or before a number counts.
    const std::string_view after = trimmed(text.substr(use.range.end, 8));
    if (!after.empty() &&
        (contains("]:", after.substr(0, 1)) ||
         (after.front() == '+' && contains("0123456789", trimmed(after.substr(1)).substr(0, 1)))))
      return concat("Names ", markdown::code(concat(text[at - 2], *assignments.front()->value)));
  }
  return {};
}

std::string ofSymbol(const Spot& spot, const Name& name, const std::string& operand) {
  const Subject& subject = spot.subject;
  const std::vector<Occurrence> definitions = definitionsOf(subject, name);
  const bool isLabel = !definitions.empty() && definitions.front().token.has(syntax::IsLabel);
  const syntax::Region* function =
      isLabel ? definitions.front().index->structure().functionAt(definitions.front().token.range.begin)
              : nullptr;
  const bool isFunction = function && function->name == definitions.front().token.range;
  if (std::string figures = figuresOfFunction(subject, name.text, isFunction); !figures.empty())
    return subject.isUpdating() ? paragraphs({heading(name.text, "function"), figures}) : figures;
  const std::string_view predefined = reference::PredefinedSymbols.meaningOf(name.text);
  const std::string value = subject.current() ? valueOfSymbol(spot, *subject.current())
                            : definitions.empty() || isLabel || !operand.empty()
                                ? ""
                                : figures(subject, [](const Snapshot&) { return ""; });
  if (definitions.empty() && value.empty() && predefined.empty())
    return sections({entry(name.text, "modifier", reference::Modifiers.meaningOf(name.text)), operand,
                     ofPackedValue(spot)});
  const bool isOwnLine =
      definitions.empty() || (definitions.front().index == name.home &&
                              spot.line.range.touches(definitions.front().token.range.begin));
  return sections(
      {paragraphs({heading(name.text, isLabel ? "label" : "symbol"), markdown::text(predefined), value,
                   operand.empty() && !isLabel ? registerOfSymbol(spot, name) : "",
                   isOwnLine ? "" : quoteDefinition(subject, definitions.front())}),
       isLabel && subject.current() ? loopFiguresOfLabel(subject.current()->analysis, name.text) : "",
       operand, operand.empty() ? ofPackedValue(spot) : "", ofDeclared(spot)});
}

std::string ofName(const Spot& spot, const std::string& operand) {
  const std::optional<Name> name = nameOf(spot.subject, spot.line, spot.token);
  if (!name)
    return operand;
  if (name->space == TokenKind::Symbol)
    return ofSymbol(spot, *name, operand);
  const std::vector<Occurrence> definitions = definitionsOf(spot.subject, *name);
  if (definitions.empty())
    return operand;
  return sections(
      {paragraphs({heading(name->text, name->space == TokenKind::Parameter ? "parameter" : "numeric label"),
                   quoteDefinition(spot.subject, definitions.front())}),
       operand});
}

/// A value takes the meaning of the key or the directive before it.
std::string ofValue(const Spot& spot) {
  const Token* key = nullptr;
  for (const Token& token : spot.line.tokens)
    if (token.range.begin < spot.token.range.begin &&
        (token.kind == TokenKind::Key ||
         (token.has(syntax::IsDotted) && spot.line.state.mode == Mode::Descriptor)))
      key = &token;
  const std::string meaning = !key                          ? ""
                              : key->kind == TokenKind::Key ? ofKey(spot, *key)
                                                            : ofDirective(spot, *key);
  std::string decoded = ofDecodedWords(spot);
  return decoded.empty() ? sections({meaning, ofDeclared(spot), ofPackedValue(spot)}) : decoded;
}

} // namespace

std::string inAssembly(const Spot& spot) {
  const Token& token = spot.token;
  if (token.kind == TokenKind::Operation || token.kind == TokenKind::Macro) {
    if (const std::optional<Macro> macro = findMacro(spot.subject.unit(), spot.text()))
      return ofMacro(spot, *macro);
    return token.has(syntax::IsDotted)
               ? sections({ofDirective(spot, token), ofDeclared(spot), ofDecodedWords(spot),
                           spot.subject.current() ? expansionAt(spot, *spot.subject.current()) : ""})
               : ofMnemonic(spot);
  }
  const AssembledLines lines(spot.subject, spot.line.range);
  const std::vector<RegisterOperand> operands = lines.registersOn(spot.line);
  const RegisterOperand* operand = operandAt(operands, token.range.end - (token.range.size() > 0));
  std::string ofOperand =
      operand && token.range.begin < operand->range.end ? ofRegister(spot, lines, *operand) : "";
  switch (token.kind) {
  case TokenKind::Symbol:
  case TokenKind::NumericLabel:
  case TokenKind::Parameter:
  case TokenKind::NamedArgument:
    return ofName(spot, ofOperand);
  case TokenKind::Modifier:
    return sections(
        {entry(spot.text(), "modifier", reference::Modifiers.meaningOf(spot.text())), ofPackedOperand(spot)});
  case TokenKind::Key:
    return sections({ofKey(spot, token), ofDeclared(spot), ofPackedValue(spot)});
  case TokenKind::IncludePath: {
    const std::string path = spot.subject.pathOfInclude(spot.index(), spot.text());
    return path.empty() ? "" : markdown::code(path);
  }
  case TokenKind::Number:
  case TokenKind::String:
    return operand ? ofOperand : ofValue(spot);
  default:
    return ofOperand;
  }
}

} // namespace wavelens::hover
