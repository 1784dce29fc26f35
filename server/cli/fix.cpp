// `check --fix`. All rounds work in memory, and each file is then replaced in one step, so an interruption
// leaves either the old text or the new.
#include "cli/fix.h"

#include "program/fix_set.h"
#include "text/strings.h"

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <sys/stat.h>
#include <unistd.h>

namespace wavelens::cli {
namespace {

struct Rewrite {
  SourceRef before;
  SourceRef after;
};

Unreadable cannotWrite(const std::string& path, std::string_view reason) {
  return {concat("cannot write the fixes to ", path, ": ", reason)};
}

bool writeAndClose(int descriptor, std::string_view text, const struct stat& like) {
  // Only a privileged user can give a file away, so that may fail.
  [[maybe_unused]] const int gaveAway = fchown(descriptor, like.st_uid, like.st_gid);
  std::FILE* stream = fdopen(descriptor, "wb");
  if (!stream)
    return false;
  const bool written = fchmod(descriptor, like.st_mode & ALLPERMS) == 0 &&
                       std::fwrite(text.data(), 1, text.size(), stream) == text.size() &&
                       std::fflush(stream) == 0 && fsync(descriptor) == 0;
  return std::fclose(stream) == 0 && written;
}

void replaceFile(const std::string& path, std::string_view text) {
  std::error_code error;
  // A link stays a link.
  const std::string real = std::filesystem::canonical(path, error).string();
  struct stat status{};
  if (error || stat(real.c_str(), &status) != 0 || access(real.c_str(), W_OK) != 0)
    throw cannotWrite(path, std::generic_category().message(errno));
  std::string temporary = normalPath(".wavelens-XXXXXX", folderOf(real));
  const int descriptor = mkstemp(temporary.data());
  if (descriptor < 0 || !writeAndClose(descriptor, text, status) ||
      std::rename(temporary.c_str(), real.c_str()) != 0) {
    const std::string reason = std::generic_category().message(errno);
    if (descriptor >= 0)
      unlink(temporary.c_str());
    throw cannotWrite(path, reason);
  }
}

void write(const std::map<std::string, Rewrite>& rewrites, const Limits& limits) {
  std::map<std::string, std::string> texts;
  for (const auto& [path, rewrite] : rewrites) {
    const ReadResult now = FileSystem().read(path, limits.fileBytes());
    if (!now.file || now.file->text() != rewrite.before->text())
      throw cannotWrite(path, "it changed while it was being checked");
    texts[path] = concat(now.byteOrderMark ? "\xEF\xBB\xBF" : "", rewrite.after->text());
  }
  for (const auto& [path, text] : texts)
    replaceFile(path, text);
}

} // namespace

std::size_t fixFiles(Analysed& analysed, Engine& engine) {
  // A fix may bring another fault to light, or collide with another fix.
  constexpr int MostRounds = 16;
  Request& request = analysed.request;
  std::map<std::string, Rewrite> rewrites;
  std::size_t count = 0;
  for (int round = 0; round < MostRounds; ++round) {
    const FixSet fixes = compatibleFixes(analysed.snapshot->diagnostics);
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

} // namespace wavelens::cli
