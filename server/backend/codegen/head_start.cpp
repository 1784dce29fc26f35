#include "backend/codegen/head_start.h"

#include "backend/codegen/compiler.h"

namespace wavelens::codegen {
namespace {

std::optional<Generated> generateOnlyFunction(const Job& job, bool withAllData) {
  Compiler compiler(job);
  const Outline& outline = compiler.read();
  if (!outline.canCompile || outline.functions.size() != 1 || !outline.functions[0].isSound)
    return std::nullopt;
  return compiler.generate({.owned = {0}, .compiled = {0}, .withAllData = withAllData, .isLast = true});
}

} // namespace

HeadStart::HeadStart(const Job& job, const Program* previous) {
  if (job.language != Language::Ir || !previous || !previous->compilation ||
      previous->compilation->parts.size() < 2)
    return;
  const std::vector<PartRef>& parts = previous->compilation->parts;
  std::string text = job.file->text();
  const TextChange change = TextChange::between(previous->files[CheckedFile]->text(), text);
  const auto edited = std::ranges::find_if(parts, [&](const PartRef& part) {
    return part->extents.size() == 1 && part->extents[0].begin < change.removed.begin &&
           change.removed.end < part->extents[0].end;
  });
  if (edited == parts.end())
    return;
  const Offset growth = change.inserted.end - change.removed.end;
  extent_ = {(*edited)->extents[0].begin, (*edited)->extents[0].end + growth};
  withAllData_ = edited == parts.begin();
  for (const PartRef& part : parts)
    for (const Range other : part->extents)
      if (const Offset begin = other.begin + (other.begin > extent_.begin ? growth : 0);
          begin != extent_.begin && begin < text.size())
        leftOut_.insert({begin, begin + other.size()});
  for (const Range other : leftOut_)
    text.replace(other.begin, other.size(), other.size(), ' ');
  Job alone = job;
  alone.file = std::make_shared<const SourceFile>(job.file->path(), std::move(text));
  code_ = std::async(std::launch::async, generateOnlyFunction, std::move(alone), withAllData_);
}

std::optional<Generated> HeadStart::codeFor(const PlannedPart& planned, const Outline& outline) {
  if (planned.extents != std::vector{extent_} || !code_.valid() || planned.task.withAllData != withAllData_)
    return std::nullopt;
  const OutlinedFunction& function = outline.functions[planned.task.compiled[0]];
  const bool standsAlone =
      function.facts.kind == FunctionKind::Kernel && function.needs.empty() && !function.needsAllCallable;
  // Parts that were kept while the file did not parse have the places of an older text.
  std::set<Range> others;
  for (const OutlinedFunction& other : outline.functions)
    if (other.extent != extent_)
      others.insert(other.extent);
  return standsAlone && others == leftOut_ ? code_.get() : std::nullopt;
}

} // namespace wavelens::codegen
