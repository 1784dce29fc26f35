// `check --fix`. All rounds work in memory, and the files are written at the end, so an interruption leaves
// either the old texts or the new.
#include "cli/fix.h"

#include "cli/replace_file.h"
#include "text/strings.h"

namespace wavelens::cli {
namespace {

struct Rewrite {
  SourceRef before;
  SourceRef after;
};

/// With no file if the disk has another text by now.
ReadResult readAgain(const SourceFile& file, const Limits& limits) {
  ReadResult now = FileSystem().read(file.path(), limits.fileBytes());
  return now.file && now.file->text() == file.text() ? now : ReadResult{};
}

Unreadable cannotWrite(const std::string& path, std::string_view reason) {
  return {concat("cannot write the fixes to ", path, ": ", reason)};
}

void write(const std::map<std::string, Rewrite>& rewrites, const Limits& limits) {
  std::map<std::string, std::string_view> marks;
  for (const auto& [path, rewrite] : rewrites) {
    const ReadResult now = readAgain(*rewrite.before, limits);
    if (!now.file)
      throw cannotWrite(path, "it changed while it was being checked");
    marks[path] = now.byteOrderMark ? ByteOrderMark : "";
  }
  const DeferredSignals untilAllAreWritten;
  for (const auto& [path, rewrite] : rewrites)
    if (const std::error_code error = replaceFile(path, concat(marks[path], rewrite.before->text()),
                                                  concat(marks[path], rewrite.after->text())))
      throw cannotWrite(path, error.message());
}

} // namespace

std::size_t fixFiles(Analysed& analysed, Fixing fixing, Engine& engine) {
  // A fix may bring another fault to light, or collide with another fix.
  constexpr int MostRounds = 16;
  Request& request = analysed.request;
  std::map<std::string, Rewrite> rewrites;
  std::size_t count = 0;
  for (int round = 0; round < MostRounds; ++round) {
    const FixSet fixes = fixing == Fixing::All ? compatibleFixes(analysed.snapshot->diagnostics)
                                               : engine.safeFixes(request, *analysed.snapshot);
    if (fixes.edits.empty())
      break;
    for (const auto& [id, edits] : fixes.edits) {
      const SourceRef& before =
          id == CheckedFile ? analysed.snapshot->file : analysed.snapshot->program().files[id];
      const auto after = std::make_shared<const SourceFile>(before->path(), applyEdits(*before, edits));
      rewrites.try_emplace(before->path(), Rewrite{before}).first->second.after = after;
      request.files.open(after);
      if (id == CheckedFile)
        request.file = after;
    }
    count += fixes.count;
    analysed.snapshot = engine.analyse(request);
  }
  write(rewrites, request.limits);
  return count;
}

bool isStale(const Analysed& analysed) {
  return std::ranges::any_of(analysed.snapshot->program().files, [&](const SourceRef& file) {
    return !readAgain(*file, analysed.request.limits).file;
  });
}

} // namespace wavelens::cli
