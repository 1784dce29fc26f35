#include "backend/assembly/assemble.h"

#include "backend/assembly/listing.h"
#include "backend/assembly/protocol.h"
#include "backend/assembly/statement_edges.h"
#include "backend/preprocessor/preprocess.h"
#include "backend/worker/worker.h"
#include "text/strings.h"

namespace wavelens {
namespace {

/// Workers that one file may cost. Each later one leaves out the statements that ended the earlier ones.
constexpr unsigned MostWorkers = 4;
/// This long after one worker's time is up we no longer start over, so that a refusal stays quick.
constexpr std::chrono::seconds Patience{1};

unsigned codeObjectVersionIn(const Options& options) {
  constexpr std::string_view Flag = "-amdhsa-code-object-version=";
  for (const std::string& flag : options.llvmFlags)
    if (flag.starts_with(Flag))
      return parseInteger(flag.substr(Flag.size())).value_or(0);
  return 0;
}

class Assembly {
public:
  Assembly(const Job& job, std::optional<std::uint64_t> mostMisfits, bool isExcerpt)
      : job_(job), files_{job.file},
        order_{job.target,  job.options.defsyms,         job.limits, codeObjectVersionIn(job.options), {},
               mostMisfits, isListing(job.file->text()), isExcerpt,  job.options.isTargetChosen},
        time_(assemblyTime(job)) {}

  Attempt run() {
    for (unsigned workers = 1; runWorker() == Outcome::TryAgain; ++workers) {
      if (workers < MostWorkers && timeSpent_ < time_ + Patience)
        continue;
      if (stops_.empty())
        stops_.push_back({"compiler-crash",
                          Severity::Error,
                          {},
                          "the assembler was killed each time that it was started"});
      attempt_.program.emplace();
      break;
    }
    if (attempt_.program)
      complete(*attempt_.program);
    attempt_.wasStopped = !stops_.empty();
    return std::move(attempt_);
  }

private:
  enum class Outcome { Done, TryAgain };

  Outcome runWorker() {
    attempt_ = {};
    Worker worker(job_.workers, runAssembler, job_.limits.memoryMiB, time_, job_.cancellation);
    try {
      worker.channel().send(order_, job_.file->text());
      // Describing a first opcode builds LLVM's tables, which costs nothing while the worker reads.
      infoOf(*opcodeNamed("S_ENDPGM_vi"));
      return converse(worker.channel());
    } catch (const ChannelClosed&) {
      const Death death = worker.death();
      timeSpent_ += death.time;
      if (death.cause == Death::Cause::Killed)
        return Outcome::TryAgain;
      const std::optional<Range> statement = statementOf(death.progress);
      if (const std::optional<Diagnostic> error = errorOfWriter(death))
        return stop(*error, std::nullopt);
      return stop(diagnosticOf(death, statement.value_or(Range{}).begin), statement);
    }
  }

  Outcome converse(Channel& channel) {
    while (true) {
      switch (channel.receive<AssemblyMessage>()) {
      case AssemblyMessage::Include:
        include(channel);
        break;
      case AssemblyMessage::Parsed:
        attempt_.program = channel.receive<Program>();
        attempt_.misfits = channel.receive<std::uint64_t>();
        attempt_.statedTarget = attempt_.program->statedTarget;
        break;
      case AssemblyMessage::InlinedCalls:
        attempt_.program->sourceLines = channel.receive<SourceLines>();
        break;
      case AssemblyMessage::Finished:
        for (Diagnostic& late : channel.receive<std::vector<Diagnostic>>())
          attempt_.program->diagnostics.push_back(std::move(late));
        return Outcome::Done;
      case AssemblyMessage::LimitPassed: {
        auto diagnostic = channel.receive<Diagnostic>();
        return stop(std::move(diagnostic), channel.receive<std::optional<Range>>());
      }
      case AssemblyMessage::GaveUp:
        attempt_.statedTarget = channel.receive<std::string>();
        return Outcome::Done;
      }
    }
  }

  Range statementFrom(Offset begin) const {
    return {begin, begin + static_cast<Offset>(
                               statementAt(std::string_view(job_.file->text()).substr(begin)).size())};
  }

  Outcome stop(Diagnostic diagnostic, std::optional<Range> statement) {
    stops_.push_back(std::move(diagnostic));
    if (!statement) {
      if (!attempt_.program)
        attempt_.program.emplace();
      return Outcome::Done;
    }
    order_.skipped.push_back(statement->size() > 0 ? *statement : wholeConstruct(statement->begin));
    std::sort(order_.skipped.begin(), order_.skipped.end());
    return Outcome::TryAgain;
  }

  /// A statement, or all of the repetition or the conditional that it opens.
  Range wholeConstruct(Offset begin) const {
    const std::string_view text = job_.file->text();
    int depth = 0;
    for (std::string_view rest = text.substr(begin); !rest.empty(); rest = afterStatement(rest)) {
      const std::string name = lowerCase(identifierAt(skipBlanks(rest)));
      depth += isOneOf(name, {".rept", ".rep", ".irp", ".irpc"}) || name.starts_with(".if");
      depth -= isOneOf(name, {".endr", ".endif"});
      if (depth <= 0)
        return {begin, statementFrom(rest.data() - text.data()).end};
    }
    return statementFrom(begin);
  }

  /// The object writer aborts on this fault of the text, in place of reporting it.
  std::optional<Diagnostic> errorOfWriter(const Death& death) const {
    constexpr std::string_view Equated = "cannot evaluate equated symbol '";
    if (!attempt_.program)
      return std::nullopt;
    const std::string message(trimmed(death.message));
    const Symbol* symbol = message.starts_with(Equated)
                               ? attempt_.program->findSymbol(
                                     message.substr(Equated.size(), message.size() - Equated.size() - 1))
                               : nullptr;
    if (!symbol)
      return std::nullopt;
    return attempt_.program->diagnose(symbol->site, "llvm", Severity::Error,
                                      message + ": it depends on a symbol that is not defined");
  }

  Diagnostic diagnosticOf(const Death& death, Offset at) const {
    Diagnostic diagnostic{"limit", Severity::Error, statementFrom(at)};
    if (death.cause == Death::Cause::OutOfTime) {
      diagnostic.message =
          concat("the assembler passed its limit of ", counted(time_.count(), "second"), " here");
    } else if (death.cause == Death::Cause::OutOfMemory) {
      diagnostic.message =
          concat("the assembler passed its limit of ", job_.limits.memoryMiB, " MiB of memory here");
    } else if (death.cause == Death::Cause::StackOverflow) {
      diagnostic.message = "this is nested too deeply for the assembler, which ran out of stack";
    } else {
      diagnostic.code = "compiler-crash";
      diagnostic.message = concat("LLVM's assembler crashed: ", trimmed(death.message));
    }
    return diagnostic;
  }

  /// The folders of -I come first, so that a build's command line finds the files that the build finds.
  void include(Channel& channel) {
    const auto name = channel.receive<std::string>();
    std::vector<std::string> folders = job_.options.includeDirs;
    for (const FileId near : {channel.receive<FileId>(), CheckedFile})
      folders.push_back(folderOf(files_[near]->path()));
    folders.emplace_back();
    for (const std::string& folder : folders) {
      const std::string path = normalPath(name, folder);
      auto known = std::find_if(files_.begin(), files_.end(),
                                [&](const SourceRef& file) { return file->path() == path; });
      if (known == files_.end()) {
        const ReadResult read = job_.files.read(path, job_.limits.fileBytes());
        if (!read.file)
          missing_.insert(path);
        if (read.failure == ReadResult::Failure::Missing)
          continue;
        if (!read.file)
          return channel.send(IncludedFile{std::nullopt, read.reason});
        known = files_.insert(known, read.file);
      }
      return channel.send(IncludedFile{static_cast<FileId>(known - files_.begin())}, (*known)->text());
    }
    channel.send(IncludedFile{});
  }

  void complete(Program& program) {
    program.files = files_;
    program.missingFiles.assign(missing_.begin(), missing_.end());
    if (program.codeObjectVersion == 0)
      program.codeObjectVersion = order_.codeObjectVersion;
    // What a skipped statement would have defined is missing, so later errors may be of our making.
    if (!order_.skipped.empty())
      std::erase_if(program.diagnostics,
                    [&](const Diagnostic& d) { return d.range.begin > order_.skipped.front().begin; });
    program.diagnostics.insert(program.diagnostics.end(), stops_.begin(), stops_.end());
  }

  const Job& job_;
  std::vector<SourceRef> files_;
  std::set<std::string> missing_;
  AssemblyOrder order_;
  std::chrono::seconds time_;
  /// By the workers that died.
  std::chrono::milliseconds timeSpent_{};
  std::vector<Diagnostic> stops_;
  Attempt attempt_;
};

} // namespace

std::chrono::seconds assemblyTime(const Job& job) {
  return std::chrono::seconds(job.limits.assemblySeconds + (job.file->text().size() >> 20));
}

Attempt tryAssembling(const Job& job, std::optional<std::uint64_t> mostMisfits) {
  const bool isGenerated = job.options.language.value_or(Language::Assembly) != Language::Assembly;
  if (!isGenerated && needsPreprocessor(job))
    return tryPreprocessed(job, mostMisfits);
  return tryAssemblingAsItIs(job, mostMisfits);
}

Attempt tryAssemblingAsItIs(const Job& job, std::optional<std::uint64_t> mostMisfits) {
  return Assembly(job, mostMisfits, false).run();
}

Program assemble(const Job& job) { return *tryAssembling(job, std::nullopt).program; }

Program assembleExcerpt(const Job& job) { return *Assembly(job, std::nullopt, true).run().program; }

} // namespace wavelens
