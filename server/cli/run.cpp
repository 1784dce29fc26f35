// Analyses the inputs on all cores, and prints each result as soon as those before it are printed.
#include "cli/run.h"

#include "cli/baseline.h"
#include "cli/cores.h"
#include "cli/diff.h"
#include "cli/find_inputs.h"
#include "cli/fix.h"
#include "cli/inputs.h"
#include "cli/matches.h"
#include "cli/memory_budget.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "engine/analysis_time.h"
#include "program/fix_set.h"
#include "support/trace.h"
#include "text/strings.h"

#include <condition_variable>
#include <cstdio>
#include <unistd.h>
#include <utility>

namespace wavelens::cli {
namespace {

struct Tally {
  std::size_t files = 0;
  /// Of the files, those that are members of another.
  std::size_t members = 0;
  std::size_t fixed = 0;
  /// Warnings and errors that are left, and have a fix.
  std::size_t fixable = 0;
  std::map<std::string, std::map<Severity, std::size_t>> byCode;

  void add(const Tally& other) {
    files += other.files;
    members += other.members;
    fixed += other.fixed;
    fixable += other.fixable;
    for (const auto& [code, counts] : other.byCode)
      for (const auto& [severity, count] : counts)
        byCode[code][severity] += count;
  }

  std::size_t countOf(Severity severity) const {
    std::size_t count = 0;
    for (const auto& [code, counts] : byCode)
      count += counts.contains(severity) ? counts.at(severity) : 0;
    return count;
  }

  bool hasFindings() const { return countOf(Severity::Error) + countOf(Severity::Warning) > 0; }

  /// "1 error and 40 warnings in 3 files:", then a line for each code.
  std::string summary() const {
    std::string text = concat(counted(countOf(Severity::Error), "error"), " and ",
                              counted(countOf(Severity::Warning), "warning"), " in ",
                              counted(files, members == 0       ? "file"
                                             : members == files ? "code object"
                                                                : "input"),
                              byCode.empty() ? ".\n" : ":\n");
    for (const auto& [code, counts] : byCode) {
      std::vector<std::string> parts;
      for (const auto& [severity, count] : counts)
        parts.push_back(severity == Severity::Information ? concat(count, " for information")
                                                          : counted(count, nameOf(severity)));
      text += concat("  ", code, ": ", join(parts, ", "), '\n');
    }
    return text;
  }
};

struct Result {
  std::string piece;
  std::optional<Trouble> trouble;
  Tally tally;
  Matches matches;
};

std::unique_ptr<Output> outputFor(const Invocation& invocation, std::size_t inputs) {
  if (invocation.command == Command::List)
    return listOutput(/*withHeadings=*/inputs > 1);
  if (invocation.graph)
    return graphOutput();
  if (invocation.format != Format::Text)
    return invocation.format == Format::Json ? jsonOutput(invocation.command == Command::Report)
                                             : sarifOutput();
  return invocation.command == Command::Report ? reportOutput(invocation) : diagnosticsOutput(invocation);
}

void print(std::FILE* stream, std::string_view text) {
  if (!text.empty())
    std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

class Run {
public:
  explicit Run(const Invocation& invocation)
      : invocation_(invocation), inputs_(findInputs(invocation, engine_.workers())),
        output_(outputFor(invocation, inputs_.size())),
        showsProgress_(inputs_.size() > 1 && isSmartTerminal(STDERR_FILENO)), results_(inputs_.size()) {}

  ExitStatus run() {
    if (!invocation_.baseline.empty() &&
        !withBaseline([&] { baseline_.emplace(invocation_.baseline, invocation_.writesBaseline); }))
      return ExitStatus::Trouble;
    print(stdout, output_->opening());
    showProgress();
    onAllCores(inputs_.size(), invocation_.jobs, [this](std::size_t index) { work(index); });
    clearProgress();
    reportMissingNames();
    if (baseline_ && (!invocation_.writesBaseline || withBaseline([&] { baseline_->write(); })))
      print(stderr, harmless(baseline_->summary()) + '\n');
    print(stdout, output_->closing(troubles_));
    summarise();
    if (const std::string problem = trace::finish(); !problem.empty())
      emit({.trouble = Trouble{"--trace", problem}});
    if (std::ferror(stdout))
      print(stderr, "wavelens: the output could not be written\n");
    if (!troubles_.empty() || std::ferror(stdout))
      return ExitStatus::Trouble;
    return total_.hasFindings() ? ExitStatus::Findings : ExitStatus::Clean;
  }

private:
  /// Says whether it went well.
  bool withBaseline(const auto& work) {
    try {
      work();
      return true;
    } catch (const Unreadable& unreadable) {
      emit({.trouble = Trouble{invocation_.baseline, unreadable.reason}});
      return false;
    }
  }

  void work(std::size_t index) {
    // Behind a slow input, results would pile up.
    constexpr std::size_t MostWaitingBytes = 64 << 20;
    std::unique_lock lock(printing_);
    hasPrintedMore_.wait(lock, [&] { return waitingBytes_ < MostWaitingBytes || printed_ == index; });
    lock.unlock();
    Result result = resultOf(index);
    lock.lock();
    waitingBytes_ += result.piece.size();
    results_[index] = std::move(result);
    ++finished_;
    clearProgress();
    for (; printed_ < results_.size() && results_[printed_]; ++printed_) {
      const Result ready = std::move(*results_[printed_]);
      waitingBytes_ -= ready.piece.size();
      emit(ready);
    }
    hasPrintedMore_.notify_all();
    showProgress();
  }

  Result resultOf(std::size_t index) {
    const Input& input = inputs_[index];
    const trace::Span span("file", input.name());
    Result result;
    try {
      if (invocation_.namesOnly)
        return nameOnly(input);
      std::shared_ptr<void> share;
      Analysed analysed = analyseInput(input, invocation_, engine_,
                                       [&](std::uint64_t bytes) { share = memory_.reserve(bytes); });
      if (!analysed.snapshot)
        return result;
      if (invocation_.fixing != Fixing::None && !input.member)
        result.tally.fixed = fix(index, analysed);
      Checked checked{input, *analysed.snapshot};
      const std::vector<Diagnostic> fresh = baseline_ ? baseline_->sift(checked) : std::vector<Diagnostic>();
      if (baseline_)
        checked.diagnostics = fresh;
      const TimeLimit time(timeToAnalyse(analysed.snapshot->program(), invocation_.limits));
      result.piece = output_->piece(checked);
      result.matches = Matches::in(checked, invocation_.options);
      result.tally.files = 1;
      result.tally.members = input.memberName().empty() ? 0 : 1;
      for (const Diagnostic& diagnostic : checked.diagnostics) {
        if (invocation_.command == Command::List)
          throw Unreadable{diagnostic.message};
        ++result.tally.byCode[diagnostic.code][diagnostic.severity];
        result.tally.fixable += isFixable(diagnostic) && checked.canBeFixed ? 1 : 0;
      }
      if (&input == &inputs_.back())
        last_ = analysed.snapshot;
    } catch (const Unreadable& unreadable) {
      result.trouble = {input.name(), unreadable.reason};
    } catch (const OutOfTime& late) {
      result.trouble = {input.name(), late.what()};
    } catch (const std::bad_alloc&) {
      result.trouble = {input.name(), "out of memory"};
    }
    return result;
  }

  Result nameOnly(const Input& input) {
    Result result{.tally = {.files = 1}};
    for (const std::string& symbol : symbolsOf(input, invocation_, engine_))
      result.matches.addFunction(symbol, invocation_.options);
    if (input.member && (invocation_.options.functionPatterns.empty() || !result.matches.patterns.empty()))
      result.piece = harmless(input.name()) + '\n';
    return result;
  }

  /// Files may share what they include. So each waits for those before it, and the result is that of one job.
  std::size_t fix(std::size_t index, Analysed& analysed) {
    std::unique_lock lock(printing_);
    hasPrintedMore_.wait(lock, [&] { return printed_ == index; });
    const bool mayBeStale = total_.fixed > 0 || !troubles_.empty();
    lock.unlock();
    if (mayBeStale && isStale(analysed))
      if (Analysed fresh = analyseInput(inputs_[index], invocation_, engine_); fresh.snapshot)
        analysed = std::move(fresh);
    return fixFiles(analysed, invocation_.fixing, engine_);
  }

  void emit(const Result& result) {
    if (result.trouble) {
      print(stderr,
            harmless(concat("wavelens: ", result.trouble->path, ": ", result.trouble->message)) + '\n');
      troubles_.push_back(*result.trouble);
    }
    if (!result.piece.empty() && std::exchange(hasPrinted_, true) && !invocation_.namesOnly)
      print(stdout, output_->separator());
    print(stdout, result.piece);
    total_.add(result.tally);
    matches_.add(result.matches);
  }

  void reportMissingNames() {
    for (const std::string& message : matches_.missingFunctions(invocation_.options))
      emit({.trouble = Trouble{"--function", message}});
    for (const std::string& message : matches_.missingArguments(invocation_.options))
      if (total_.files > 0)
        print(stderr, harmless("wavelens: warning: --arg: " + message) + '\n');
  }

  void showProgress() const {
    if (showsProgress_)
      print(stderr, concat("checked ", finished_, " of ", inputs_.size()));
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
    if (invocation_.fixing == Fixing::Safe && total_.fixable > 0)
      print(stderr,
            concat("Left ", counted(total_.fixable, "problem"),
                   " whose fix may change what the code computes; --unsafe-fixes applies such fixes.\n"));
    if (invocation_.format == Format::Text && invocation_.command != Command::List &&
        (total_.hasFindings() || (total_.files > 1 && isatty(STDERR_FILENO))))
      print(stderr, total_.summary());
  }

  /// First, so that the workers' process starts while the files are found and read.
  Engine engine_;
  const Invocation& invocation_;
  const std::vector<Input> inputs_;
  const std::unique_ptr<Output> output_;
  const bool showsProgress_;
  MemoryBudget memory_;
  std::optional<Baseline> baseline_;
  SnapshotRef last_;

  std::mutex printing_;
  std::condition_variable hasPrintedMore_;
  std::vector<std::optional<Result>> results_;
  std::size_t finished_ = 0;
  std::size_t printed_ = 0;
  std::size_t waitingBytes_ = 0;
  bool hasPrinted_ = false;
  std::vector<Trouble> troubles_;
  Tally total_;
  Matches matches_;
};

} // namespace

void runAndExit(const Invocation& invocation) {
  if (invocation.command == Command::Diff)
    std::_Exit(static_cast<int>(runDiff(invocation)));
  Run run(invocation);
  std::_Exit(static_cast<int>(run.run()));
}

} // namespace wavelens::cli
