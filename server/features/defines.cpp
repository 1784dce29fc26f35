#include "features/defines.h"

#include "features/hover_parts.h"
#include "program/preprocessing.h"
#include "text/markdown.h"
#include "text/strings.h"

#include <llvm/ADT/STLExtras.h>

namespace wavelens {
namespace {

const Program* preprocessedProgram(const Subject& subject) {
  return subject.latest() && subject.latest()->program().preprocessing ? &subject.latest()->program()
                                                                       : nullptr;
}

/// Null unless the word is the name that starts a use.
const MacroUse* useAt(const Subject& subject, const Program& program, Range word) {
  const std::optional<Range> then = subject.toLatest(word);
  const MacroUse* use = then ? macroUseAt(program, CheckedFile, then->begin) : nullptr;
  return use && use->range.begin == then->begin ? use : nullptr;
}

const MacroDefinition* lastNamed(const Program& program, std::string_view name) {
  const auto all = llvm::reverse(program.preprocessing->definitions);
  const auto found = std::find_if(all.begin(), all.end(), [&](const auto& one) { return one.name == name; });
  return found == all.end() ? nullptr : &*found;
}

/// Uses are not kept inside other macros and their arguments, so there the name has to do.
const MacroDefinition* definitionAt(const Subject& subject, const Program& program, Range word) {
  const std::vector<MacroDefinition>& all = program.preprocessing->definitions;
  if (const MacroUse* use = useAt(subject, program, word))
    return &all[use->definition];
  const std::optional<Range> then = subject.toLatest(word);
  for (const MacroDefinition& definition : all)
    if (then && definition.range.begin == then->begin && definition.path == subject.file().path())
      return &definition;
  return lastNamed(program, subject.file().slice(word));
}

std::optional<FileId> fileOf(const Program& program, const MacroDefinition& definition) {
  const auto found = std::ranges::find(program.files, definition.path, &SourceFile::path);
  return found == program.files.end() ? std::nullopt : std::optional<FileId>(found - program.files.begin());
}

bool isGiven(const Options& options, std::string_view name) {
  return std::ranges::any_of(options.defines, [&](const auto& define) {
    return std::string_view(define.first).substr(0, define.first.find('(')) == name;
  });
}

} // namespace

std::string describeDefine(const Subject& subject, Range word) {
  using namespace hover;
  const Program* program = preprocessedProgram(subject);
  const MacroDefinition* definition = program ? definitionAt(subject, *program, word) : nullptr;
  if (!definition)
    return {};
  std::string origin = isGiven(subject.options(), definition->name)
                           ? "From `-D` or the `defines` setting."
                           : "The preprocessor defines it for this GPU.";
  if (const std::optional<FileId> id = fileOf(*program, *definition)) {
    const SourceFile& file = *program->files[*id];
    const std::string where = concat(fileNameOf(file.path()), ':', file.lineOf(definition->range.begin) + 1);
    origin = paragraphs({excerpt(concat("#define ", file.slice(definition->range)), Language::Assembly),
                         *id == CheckedFile ? "" : concat("In ", markdown::code(where))});
  }
  const MacroUse* use = subject.current() ? useAt(subject, *program, word) : nullptr;
  const bool hasText = use && !use->expansion.empty();
  return paragraphs({heading(definition->name, "macro of the C preprocessor"), origin,
                     hasText ? "Here it becomes:" : "",
                     hasText ? excerpt(use->expansion, Language::Assembly) : ""});
}

std::optional<Place> findDefine(const Subject& subject, Range word) {
  const Program* program = preprocessedProgram(subject);
  const MacroDefinition* definition = program ? definitionAt(subject, *program, word) : nullptr;
  const std::optional<FileId> file = definition ? fileOf(*program, *definition) : std::nullopt;
  if (!file)
    return std::nullopt;
  const Offset begin = definition->range.begin;
  return subject.placeOf({*file, {begin, begin + static_cast<Offset>(definition->name.size())}});
}

std::string objectionOfDefines(const Subject& subject, std::string_view name) {
  const Program* program = preprocessedProgram(subject);
  if (!program)
    return {};
  if (lastNamed(*program, name))
    return concat("'", name, "' is a macro of the C preprocessor, whose uses a rename cannot follow.");
  bool pastes = false, passesThroughMacro = false;
  for (FileId id = 0; id < program->files.size(); ++id) {
    const PreprocessedFile* file = preprocessedFile(*program, id);
    if (!file)
      continue;
    for (const Range definition : file->definitions)
      pastes |= contains(program->files[id]->slice(definition), "##");
    for (const MacroUse& use : file->uses)
      passesThroughMacro |= contains(use.expansion, name);
  }
  return pastes && passesThroughMacro
             ? concat("A #define may build names with '", name, "' through ##, which a rename cannot follow.")
             : "";
}

} // namespace wavelens
