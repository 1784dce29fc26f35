#include "backend/preprocessor/preprocess.h"

#include "backend/preprocessor/protocol.h"
#include "backend/worker/worker.h"
#include "support/trace.h"
#include "text/preprocessor_lines.h"
#include "text/strings.h"

#include <llvm/ADT/STLExtras.h>

#include <filesystem>

namespace wavelens {
namespace {

/// A worker that is killed from outside is started again, up to this many in all.
constexpr unsigned MostWorkers = 4;

/// The server's side of the preprocessor.
class Preprocessor {
public:
  explicit Preprocessor(const Job& job) : job_(job), time_(assemblyTime(job)) {}

  Preprocessed run() {
    const trace::Span span("preprocess");
    for (unsigned workers = 1;; ++workers) {
      files = {job_.file};
      Worker worker(job_.workers, runPreprocessor, job_.limits.memoryMiB, time_, job_.cancellation);
      try {
        Channel& channel = worker.channel();
        channel.send(PreprocessorOrder{job_.file->path(), job_.target, job_.options.includeDirs,
                                       job_.options.defines, job_.limits},
                     job_.file->text());
        while (channel.receive<PreprocessorMessage>() == PreprocessorMessage::Read)
          serve(channel);
        return channel.receive<Preprocessed>();
      } catch (const ChannelClosed&) {
        const Death death = worker.death();
        if (death.cause != Death::Cause::Killed || workers == MostWorkers)
          return {.diagnostics = {diagnosticOf(death)}, .firstGap = 0};
      }
    }
  }

  std::vector<SourceRef> files;
  std::set<std::string> missing;

private:
  void serve(Channel& channel) {
    const std::string path = normalPath(channel.receive<std::string>());
    if (const auto known = std::ranges::find(files, path, &SourceFile::path); known != files.end())
      return channel.send(ServedFile{static_cast<FileId>(known - files.begin()), path});
    // Clang asks after the folder of each file too.
    if (std::error_code ignored; std::filesystem::is_directory(path, ignored))
      return channel.send(ServedFile{});
    const ReadResult read = job_.files.read(path, job_.limits.fileBytes());
    if (!read.file) {
      missing.insert(path);
      return channel.send(
          ServedFile{std::nullopt, path, read.failure == ReadResult::Failure::Missing ? "" : read.reason});
    }
    files.push_back(read.file);
    channel.send(ServedFile{static_cast<FileId>(files.size() - 1), path}, read.file->text());
  }

  Diagnostic diagnosticOf(const Death& death) const {
    const Range line = job_.file->lineRange(job_.file->lineOf(death.progress));
    const auto limit = [&](const std::string& what) {
      return Diagnostic{
          "limit", Severity::Error, line,
          concat("the preprocessor passed its limit of ", what, " here, so nothing is checked")};
    };
    if (death.cause == Death::Cause::OutOfTime)
      return limit(counted(time_.count(), "second"));
    if (death.cause == Death::Cause::OutOfMemory)
      return limit(concat(job_.limits.memoryMiB, " MiB of memory"));
    if (death.cause == Death::Cause::StackOverflow)
      return limit("nesting");
    return {"compiler-crash", Severity::Error, line,
            death.cause == Death::Cause::Killed
                ? "the preprocessor was killed each time that it was started"
                : concat("Clang's preprocessor crashed: ", trimmed(death.message))};
  }

  const Job& job_;
  std::chrono::seconds time_;
};

/// One that `-D` gives, or one of the preprocessor's own that has a use outside conditionals.
bool namesMacro(const Job& job) {
  const std::string& text = job.file->text();
  for (std::size_t at = text.find("__"); at != std::string::npos; at = text.find("__", at + 2))
    if (startsWithAny(std::string_view(text).substr(at + 2),
                      {"amdgcn_", "AMDGCN_", "LINE__", "FILE__", "COUNTER__"}))
      return true;
  return std::ranges::any_of(job.options.defines, [&](const auto& define) {
    return contains(text, std::string_view(define.first).substr(0, define.first.find('(')));
  });
}

} // namespace

bool needsPreprocessor(const Job& job) {
  return hasDirectives(*job.file) || (hasPreprocessedExtension(job.file->path()) && namesMacro(job));
}

Attempt tryPreprocessed(const Job& job, std::optional<std::uint64_t> mostMisfits) {
  Preprocessor preprocessor(job);
  Preprocessed done = preprocessor.run();
  if (done.misfits > mostMisfits.value_or(done.misfits))
    return {};
  Job made = job;
  made.file = std::make_shared<const SourceFile>(job.file->path(), std::move(done.output.text));
  Attempt attempt =
      tryAssemblingAsItIs(made, mostMisfits ? std::optional(*mostMisfits - done.misfits) : std::nullopt);
  if (!attempt.program)
    return attempt;

  Program& program = *attempt.program;
  std::erase_if(program.diagnostics, [&](const Diagnostic& d) {
    return d.code == "llvm" && done.firstGap && d.range.begin >= *done.firstGap;
  });
  mapBack(program, done.output, std::move(preprocessor.files));
  llvm::append_range(program.diagnostics, done.diagnostics);
  llvm::append_range(program.missingFiles, preprocessor.missing);
  // All the code may be under a condition that names another GPU.
  const bool leftAllOut =
      program.instructions.empty() &&
      std::ranges::any_of(done.facts.files, [](const auto& file) { return !file.second.inactive.empty(); });
  attempt.misfits += done.misfits + (leftAllOut ? 1 : 0);
  attempt.wasStopped |=
      std::ranges::any_of(done.diagnostics, [](const Diagnostic& d) { return d.code != "llvm"; });
  program.preprocessing = std::make_shared<const Preprocessing>(std::move(done.facts));
  return attempt;
}

} // namespace wavelens
