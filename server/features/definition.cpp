#include "features/definition.h"

#include "analysis/reaching_writes.h"
#include "features/anchors.h"
#include "features/defines.h"
#include "features/names.h"
#include "features/register_operands.h"
#include "features/source_places.h"

namespace wavelens {
namespace {

using syntax::TokenKind;

/// Each walks the function's graph, and a line of a macro may have been assembled thousands of times.
constexpr std::size_t MostWalks = 64;
constexpr std::size_t MostFiles = 16;

/// The statement that led to each write, and the function's name if the value may come from its entry.
std::vector<Place> writesReaching(const Subject& subject, const AssembledLines& lines,
                                  const syntax::Line& line, const RegisterOperand& operand) {
  std::set<Location> found;
  std::size_t walks = 0;
  for (const InstructionId id : lines.instructionsOn(line.range)) {
    const Program& program = subject.latest()->program();
    const Function* function = subject.latest()->analysis.functionOf(id);
    std::set<Reg> registers;
    program.forEachAccess(
        program.instructions[id], function ? function->waveSize : 64, [&](const Access& access) {
          for (unsigned i = 0; i < access.registers.count; ++i)
            if ((access.usage.read || access.usage.partial) && operand.overlaps({access.registers[i], 1}))
              registers.insert(access.registers[i]);
        });
    for (const Reg reg : registers) {
      if (!function || ++walks > MostWalks)
        break;
      const ReachingWrites reaching = writesReaching(*function, id, reg);
      const bool isInMacro = subject.index().structure().macroAt(line.range.begin) != nullptr;
      for (const InstructionId write : reaching.writes) {
        const Site site = program.instructions[write].site;
        found.insert(isInMacro ? program.spelling(site) : anchorOf(program, site));
      }
      if (reaching.fromEntry)
        found.insert(program.spelling(function->site));
    }
  }
  // No earlier write reaches a register that is only written.
  if (walks == 0 && lines.isWritten(line, operand))
    return {{subject.index().source(), operand.range}};
  std::vector<Place> places;
  for (const Location location : found)
    if (const std::optional<Place> place = subject.placeOf(location))
      places.push_back(*place);
  return places;
}

/// Only the assembler knows where a name that a macro builds comes from.
std::vector<Place> asAssembled(const Subject& subject, const Name& name) {
  const Symbol* symbol = subject.latest() ? subject.latest()->program().findSymbol(name.text) : nullptr;
  if (!symbol || symbol->site.range.size() == 0)
    return {};
  const Program& program = subject.latest()->program();
  Site site = symbol->site;
  for (ContextId id = site.context; id != TopLevel; id = program.contexts[id].entry.context)
    if (program.contexts[id].kind == Context::Kind::Macro)
      site = program.contexts[id].entry;
  const std::optional<Place> place = subject.placeOf(program.spelling(site));
  return place ? std::vector{*place} : std::vector<Place>();
}

/// A function or a variable that other files of the workspace define.
std::vector<Place> findInWorkspace(const Subject& subject, std::string_view name) {
  std::vector<Place> places;
  for (const std::string& path : subject.workspace().filesDefining(name)) {
    if (path == subject.file().path() || places.size() >= MostFiles)
      continue;
    const syntax::IndexRef index =
        subject.workspace().indexAt(path, languageOfPath(path).value_or(Language::Assembly), subject.files());
    const std::vector<syntax::Token> tokens = index ? index->find(name) : std::vector<syntax::Token>();
    // A label of assembly is another file's business only if its own file exports it.
    const bool isVisible = std::any_of(tokens.begin(), tokens.end(), [](const syntax::Token& t) {
      return t.kind == TokenKind::Global || t.has(syntax::IsExported);
    });
    const auto definition = std::find_if(tokens.begin(), tokens.end(), [](const syntax::Token& t) {
      return t.defines() && (t.kind == TokenKind::Global || t.kind == TokenKind::Symbol);
    });
    if (isVisible && definition != tokens.end())
      places.push_back({index->source(), definition->range});
  }
  return places;
}

std::vector<Place> definitionsOfName(const Subject& subject, const Name& name) {
  const std::vector<Occurrence> definitions = definitionsOf(subject, name);
  std::vector<Place> places(definitions.size());
  std::transform(definitions.begin(), definitions.end(), places.begin(),
                 [](const Occurrence& o) { return o.place(); });
  if (places.empty() && name.space == TokenKind::Symbol)
    places = asAssembled(subject, name);
  const bool isOnlyDeclared =
      name.space == TokenKind::Global && !definitions.empty() && !definitions.front().token.defines();
  if (isOnlyDeclared || (places.empty() && name.space == TokenKind::Symbol && !name.text.starts_with(".L")))
    if (std::vector<Place> elsewhere = findInWorkspace(subject, name.text); !elsewhere.empty())
      return elsewhere;
  return places;
}

} // namespace

std::vector<Place> findDefinitions(const Subject& subject, Offset offset) {
  if (const std::optional<Place> source = sourceAt(subject, offset))
    return {*source};
  const syntax::Line line = subject.index().lineAt(offset);
  const syntax::Token* token = line.tokenAt(offset);
  if (!token)
    return {};
  if (const std::optional<Place> define = findDefine(subject, token->range))
    return {*define};
  if (const std::optional<Name> name = nameOf(subject, line, *token))
    return definitionsOfName(subject, *name);
  if (token->kind == TokenKind::IncludePath) {
    const std::string path = subject.pathOfInclude(subject.index(), subject.index().text(*token));
    return path.empty() ? std::vector<Place>()
                        : std::vector{Place{std::make_shared<SourceFile>(path, ""), {}}};
  }
  const AssembledLines lines(subject, line.range);
  const std::vector<RegisterOperand> operands = lines.registersOn(line);
  const RegisterOperand* operand = operandAt(operands, offset);
  return operand ? writesReaching(subject, lines, line, *operand) : std::vector<Place>();
}

} // namespace wavelens
