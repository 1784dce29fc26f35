#include "program/preprocessing.h"

#include <algorithm>

namespace wavelens {
namespace {

bool isInDefine(const Program& program, Location place) {
  const PreprocessedFile* file = preprocessedFile(program, place.file);
  if (!file)
    return false;
  const auto found = std::ranges::lower_bound(file->definitions, place.range.begin, {}, &Range::end);
  return found != file->definitions.end() && found->begin <= place.range.end;
}

/// The first that ends after an offset.
const MacroUse* useFrom(const Program& program, FileId id, Offset offset) {
  const PreprocessedFile* file = preprocessedFile(program, id);
  if (!file)
    return nullptr;
  const auto found =
      std::ranges::upper_bound(file->uses, offset, {}, [](const MacroUse& use) { return use.range.end; });
  return found == file->uses.end() ? nullptr : &*found;
}

bool startsWithLabel(std::string_view statement) {
  const std::size_t end = statement.find_first_of(" \t:");
  const std::size_t next = statement.find_first_not_of(" \t", end);
  return next != std::string_view::npos && statement[next] == ':';
}

} // namespace

const PreprocessedFile* preprocessedFile(const Program& program, FileId file) {
  if (!program.preprocessing)
    return nullptr;
  const auto found = program.preprocessing->files.find(program.files[file]->path());
  return found == program.preprocessing->files.end() ? nullptr : &found->second;
}

const MacroUse* macroUseAt(const Program& program, FileId file, Offset offset) {
  const MacroUse* use = useFrom(program, file, offset);
  return use && use->range.begin <= offset ? use : nullptr;
}

Site outsideDefines(const Program& program, Site site) {
  while (program.contexts[site.context].kind == Context::Kind::Macro &&
         isInDefine(program, program.spelling(site)))
    site = program.contexts[site.context].entry;
  return site;
}

bool wouldDamageMacro(const Program& program, Location place) {
  if (isInDefine(program, place))
    return true;
  const MacroUse* use = useFrom(program, place.file, place.range.begin);
  return use && (use->range.begin < place.range.end ||
                 (use->range.begin == place.range.begin && startsWithLabel(use->expansion)));
}

} // namespace wavelens
