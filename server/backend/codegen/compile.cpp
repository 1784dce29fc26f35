// IR and MIR to a program: read the file in a worker, cut it into parts, compile and assemble those that the
// last compile does not already have, on all cores, and link.
#include "backend/codegen/compiler.h"
#include "backend/codegen/head_start.h"
#include "backend/codegen/linking.h"

#include <algorithm>
#include <future>
#include <thread>
#include <unordered_map>

namespace wavelens {
namespace {

using namespace codegen;

/// LLVM counts only LF as the end of a line. All offsets stay as they are.
SourceRef withoutLoneReturns(const SourceRef& file) {
  if (file->text().find('\r') == std::string::npos)
    return file;
  std::string text = file->text();
  for (std::size_t i = 0; i < text.size(); ++i)
    if (text[i] == '\r' && text[i + 1] != '\n')
      text[i] = '\n';
  return std::make_shared<const SourceFile>(file->path(), std::move(text));
}

/// Null for each part that has to be compiled.
std::vector<PartRef> reusedParts(const std::vector<PlannedPart>& plan, const std::vector<PartRef>& earlier) {
  std::unordered_map<std::uint64_t, PartRef> byKey;
  for (const PartRef& part : earlier)
    byKey[part->key] = part;
  std::vector<PartRef> parts;
  for (const PlannedPart& planned : plan) {
    const auto found = byKey.find(planned.key);
    parts.push_back(found == byKey.end() ? nullptr : movedTo(found->second, planned.extents));
  }
  return parts;
}

void compileMissing(const Job& job, Compiler& compiler, const std::vector<PlannedPart>& plan,
                    std::vector<PartRef>& parts) {
  std::vector<std::size_t> missing;
  for (std::size_t i = 0; i < parts.size(); ++i)
    if (!parts[i])
      missing.push_back(i);
  // The heaviest go first, so that the threads end together.
  std::ranges::stable_sort(missing, std::greater(), [&](std::size_t i) { return plan[i].weight; });
  std::atomic<std::size_t> next = 0;
  const auto work = [&](Compiler& own) {
    for (std::size_t taken = next++; taken < missing.size(); taken = next++) {
      const PlannedPart& planned = plan[missing[taken]];
      Task task = planned.task;
      task.isLast = next >= missing.size();
      parts[missing[taken]] = assemblePart(job, planned, own.generate(std::move(task)));
    }
  };
  const std::size_t threads = std::min<std::size_t>(std::thread::hardware_concurrency(), missing.size());
  std::vector<std::future<void>> helpers;
  for (std::size_t i = 1; i < threads; ++i)
    helpers.push_back(
        std::async(std::launch::async, [&work, own = compiler.sibling()]() mutable { work(own); }));
  work(compiler);
  for (std::future<void>& helper : helpers)
    helper.get();
}

} // namespace

Program compile(const Job& original, const Program* previous) {
  Job job = original;
  job.file = withoutLoneReturns(original.file);
  const std::vector<PartRef> earlier =
      previous && previous->compilation ? previous->compilation->parts : std::vector<PartRef>();
  HeadStart headStart(job, previous);
  Compiler compiler(job);
  const Outline& outline = compiler.read();
  const std::vector<PlannedPart> plan =
      planParts(job.file->text(), job.language, outline, job.expectsEdits, job.options.functionPatterns);
  std::vector<PartRef> parts = reusedParts(plan, earlier);
  for (std::size_t i = 0; i < parts.size(); ++i)
    if (std::optional<Generated> code = parts[i] ? std::nullopt : headStart.codeFor(plan[i], outline))
      parts[i] = assemblePart(job, plan[i], std::move(*code));
  compileMissing(job, compiler, plan, parts);
  // While a line is half typed the file does not parse, and the parts from before are still worth keeping.
  Program program = link(original.file, outline, parts, outline.canCompile ? parts : earlier);
  program.sourceLines = outline.sourceLines;
  return program;
}

} // namespace wavelens
