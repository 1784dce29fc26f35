// `check` and `report`: analyses the files on all cores and prints their results in the order of their paths.
#include "cli/run.h"

#include "cli/fix.h"
#include "cli/inputs.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "program/fix_set.h"
#include "text/strings.h"

#include "support/trace.h"
#include "llvm/Support/Threading.h"

#include <cstdio>
#include <thread>
#include <unistd.h>
#include <utility>

namespace wavelens::cli {
namespace {

struct Tally {
  std::size_t files = 0;
  std::size_t errors = 0;
  std::size_t warnings = 0;
  std::size_t fixed = 0;
};

struct Result {
  std::string piece;
  std::optional<Trouble> trouble;
  Tally tally;
};

std::unique_ptr<Output> outputFor(const Invocation& invocation) {
  if (invocation.format != Format::Text)
    return invocation.format == Format::Json ? jsonOutput() : sarifOutput();
  return invocation.command == Command::Report ? reportOutput(invocation.colour, invocation.tree)
                                               : diagnosticsOutput(invocation.colour);
}

void print(std::FILE* stream, std::string_view text) {
  if (!text.empty())
    std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

class Run {
public:
  explicit Run(const Invocation& invocation)
      : invocation_(invocation), inputs_(findInputs(invocation.paths)), output_(outputFor(invocation)),
        showsProgress_(inputs_.size() > 1 && isSmartTerminal(STDERR_FILENO)), results_(inputs_.size()) {}

  ExitStatus run() {
    print(stdout, output_->opening());
    const std::size_t jobs =
        inputs_.size() > 1 ? llvm::hardware_concurrency(invocation_.jobs).compute_thread_count() : 1;
    {
      std::vector<std::jthread> helpers;
      while (helpers.size() + 1 < std::min(jobs, inputs_.size()))
        helpers.emplace_back([this] { work(); });
      work();
    }
    clearProgress();
    print(stdout, output_->closing(troubles_));
    summarise();
    if (const std::string problem = trace::finish(); !problem.empty())
      emit({.trouble = Trouble{"--trace", problem}});
    if (std::ferror(stdout))
      print(stderr, "wavelens: the output could not be written\n");
    if (!troubles_.empty() || std::ferror(stdout))
      return ExitStatus::Trouble;
    return total_.errors + total_.warnings > 0 ? ExitStatus::Findings : ExitStatus::Clean;
  }

private:
  void work() {
    for (std::size_t index = 0; (index = taken_++) < inputs_.size();) {
      Result result = resultOf(inputs_[index]);
      const std::scoped_lock lock(printing_);
      results_[index] = std::move(result);
      ++finished_;
      clearProgress();
      for (; printed_ < results_.size() && results_[printed_]; ++printed_)
        emit(std::exchange(*results_[printed_], {}));
      if (showsProgress_)
        print(stderr, concat("checked ", finished_, " of ", inputs_.size(), " files"));
    }
  }

  Result resultOf(const Input& input) {
    const std::string path = input.path == "-" ? "<stdin>" : input.path;
    const trace::Span span("file", path);
    Result result;
    try {
      Analysed analysed = analyseInput(input, invocation_, engine_);
      if (input.wasFound && !analysed.snapshot->isAmdgpu)
        return result;
      if (invocation_.fix && !analysed.request.isDisassembly)
        result.tally.fixed = fix(input, analysed);
      result.piece = output_->piece({path, *analysed.snapshot, !analysed.request.isDisassembly});
      result.tally.files = 1;
      for (const Diagnostic& diagnostic : analysed.snapshot->diagnostics) {
        result.tally.errors += diagnostic.severity == Severity::Error;
        result.tally.warnings += diagnostic.severity == Severity::Warning;
      }
      if (&input == &inputs_.back())
        last_ = analysed.snapshot;
    } catch (const Unreadable& unreadable) {
      result.trouble = {path, unreadable.reason};
    } catch (const std::bad_alloc&) {
      result.trouble = {path, "out of memory"};
    }
    return result;
  }

  /// One file at a time, and afresh if need be, since files may share what they include.
  std::size_t fix(const Input& input, Analysed& analysed) {
    if (compatibleFixes(analysed.snapshot->diagnostics).edits.empty())
      return 0;
    const std::scoped_lock lock(fixing_);
    if (std::exchange(hasFixed_, true))
      analysed = analyseInput(input, invocation_, engine_);
    return fixFiles(analysed, engine_);
  }

  void emit(const Result& result) {
    if (result.trouble) {
      print(stderr,
            harmless(concat("wavelens: ", result.trouble->path, ": ", result.trouble->message)) + '\n');
      troubles_.push_back(*result.trouble);
    }
    if (!result.piece.empty() && std::exchange(hasPrinted_, true))
      print(stdout, output_->separator());
    print(stdout, result.piece);
    total_.files += result.tally.files;
    total_.errors += result.tally.errors;
    total_.warnings += result.tally.warnings;
    total_.fixed += result.tally.fixed;
  }

  void clearProgress() const {
    if (showsProgress_)
      print(stderr, "\r\x1b[K");
  }

  void summarise() const {
    if (total_.files == 0 && troubles_.empty())
      print(stderr, "wavelens: found no AMDGPU files\n");
    if (total_.fixed > 0)
      print(stderr, concat("Fixed ", counted(total_.fixed, "problem"), ".\n"));
    if (invocation_.format == Format::Text && total_.files > 1 && isatty(STDERR_FILENO))
      print(stderr, concat(counted(total_.errors, "error"), " and ", counted(total_.warnings, "warning"),
                           " in ", counted(total_.files, "file"), ".\n"));
  }

  /// First, so that the workers' process starts while the files are found and read.
  Engine engine_;
  const Invocation& invocation_;
  const std::vector<Input> inputs_;
  const std::unique_ptr<Output> output_;
  const bool showsProgress_;
  std::atomic<std::size_t> taken_ = 0;
  SnapshotRef last_;

  std::mutex fixing_;
  bool hasFixed_ = false;

  std::mutex printing_;
  std::vector<std::optional<Result>> results_;
  std::size_t finished_ = 0;
  std::size_t printed_ = 0;
  bool hasPrinted_ = false;
  std::vector<Trouble> troubles_;
  Tally total_;
};

} // namespace

void runAndExit(const Invocation& invocation) {
  Run run(invocation);
  std::_Exit(static_cast<int>(run.run()));
}

} // namespace wavelens::cli
