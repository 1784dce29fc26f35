#include "backend/codegen/compiler.h"

#include "backend/codegen/compiler_worker.h"
#include "backend/codegen/mir_layout.h"
#include "backend/codegen/scanning.h"
#include "support/trace.h"
#include "text/strings.h"

namespace wavelens::codegen {
namespace {

using std::chrono::seconds;

/// How often a job is tried whose worker something else kills.
constexpr int MaxKills = 4;
constexpr seconds LongestTime = std::chrono::years(1);

/// A snapshot that the pipeline cannot take may send a pass into an endless loop. Nothing is wrong with such
/// a file, so its wait is kept in proportion: many times what sound MIR of its size needs.
seconds timeToCarryOn(const Outline& outline) {
  constexpr seconds Least{5};
  constexpr std::uint64_t InstructionsPerSecond = 200;
  std::uint64_t weight = 0;
  for (const OutlinedFunction& function : outline.functions)
    weight += function.weight;
  return Least + seconds(weight / InstructionsPerSecond);
}

} // namespace

Compiler::Compiler(const Job& job) : job_(job) {
  limitTime(seconds(std::min<std::uint64_t>(job.limits.compileSeconds, LongestTime.count())));
}

/// One function may use up its time and leave as much again to the others.
void Compiler::limitTime(seconds limit) {
  timeLimit_ = limit;
  timeForAll_ = 2 * limit;
}

Compiler Compiler::sibling() const {
  Compiler other(job_);
  other.timeLimit_ = timeLimit_;
  other.timeForAll_ = timeForAll_;
  other.skipped_ = skipped_;
  other.outline_ = outline_;
  return other;
}

seconds Compiler::timeLeft() const { return std::min(timeLimit_, std::chrono::ceil<seconds>(timeForAll_)); }

Outline Compiler::start() {
  worker_ = std::make_unique<Worker>(job_.workers, compilerMain, job_.limits.memoryMiB,
                                     std::max(timeLeft(), seconds(1)), job_.cancellation);
  worker_->channel().send(
      Source{job_.file->text(), job_.language, job_.target, job_.options.llvmFlags, skipped_});
  return worker_->channel().receive<Outline>();
}

Death Compiler::buryWorker() {
  Death death = worker_->death();
  worker_.reset();
  timeForAll_ -= death.time;
  return death;
}

Compiler::Failure Compiler::failureOf(const Death& death) const {
  const Activity activity = activityOf(death.trace);
  const std::string where = !activity.pass.empty() ? concat(" in the pass '", activity.pass, "'")
                            : outline_             ? ""
                                                   : " while reading this";
  const auto failure = [&](std::string code, std::string message) {
    return Failure{{.code = std::move(code), .severity = Severity::Error, .message = std::move(message)},
                   activity.function};
  };
  switch (death.cause) {
  case Death::Cause::OutOfMemory:
    return failure("limit", concat("LLVM passed the memory limit of ", job_.limits.memoryMiB, " MiB", where));
  case Death::Cause::OutOfTime:
    return failure("limit", concat("LLVM passed the time limit of ", timeLimit_.count(), " s", where));
  case Death::Cause::StackOverflow:
    return failure("compiler-crash",
                   concat("LLVM ran out of stack", where, "; something is nested too deeply"));
  case Death::Cause::Killed:
    return failure("compiler-crash", "the process that runs LLVM was killed, again and again");
  case Death::Cause::Crash:
    break;
  }
  // These are the first passes to need an instruction's encoding.
  const bool needsEncoding = isOneOf(activity.pass, {"Branch relaxation pass", "AMDGPU Assembly Printer"});
  return failure(
      "compiler-crash",
      concat("LLVM crashed", where, ": ", trimmed(death.message),
             needsEncoding ? "; it does so where a function uses an instruction that its GPU lacks" : ""));
}

const Outline& Compiler::read() {
  const trace::Span span("parse module");
  std::vector<Diagnostic> failures;
  Outline outline;
  for (int kills = 0;;) {
    try {
      outline = start();
      break;
    } catch (const ChannelClosed&) {
      const Death death = buryWorker();
      if (death.cause == Death::Cause::Killed && ++kills < MaxKills)
        continue;
      failures.push_back(failureOf(death).diagnostic);
      if (death.progress == 0 || death.cause == Death::Cause::Killed)
        break;
      skipped_.push_back(death.progress - 1);
      for (const MirDocument& document : layoutOfMir(job_.file->text()).functions)
        if (document.extent.begin == skipped_.back())
          failures.back().range = document.name;
      if (timeLeft() <= seconds(0))
        break;
    }
  }
  outline.diagnostics.insert(outline.diagnostics.end(), failures.begin(), failures.end());
  if (job_.language == Language::Mir)
    limitTime(std::min(timeLimit_, timeToCarryOn(outline)));
  outline_ = std::make_shared<const Outline>(std::move(outline));
  return *outline_;
}

Compiler::Attempt Compiler::attempt(const Task& task) {
  for (int kills = 0;;) {
    if (timeLeft() <= seconds(0))
      return {.failure = failureOf({Death::Cause::OutOfTime})};
    try {
      if (!worker_)
        start();
      const seconds time = std::max(timeLeft(), seconds(1));
      worker_->channel().send(task, static_cast<unsigned>(time.count()));
      auto generated = worker_->channel().receive<Generated>();
      timeForAll_ -= worker_->channel().receive<std::chrono::milliseconds>();
      if (task.isLast)
        worker_.reset();
      if (generated.gaveUpOn)
        return {.failure = Failure{generated.diagnostics.front(), *generated.gaveUpOn}};
      return {std::move(generated)};
    } catch (const ChannelClosed&) {
      const Death death = buryWorker();
      if (death.cause != Death::Cause::Killed || ++kills == MaxKills)
        return {.failure = failureOf(death)};
    }
  }
}

std::optional<FunctionIndex> Compiler::culpritOf(const Failure& failure, const Task& task) {
  for (const FunctionIndex index : task.compiled)
    if (outline_->functions[index].irName == failure.function)
      return index;
  if (failure.diagnostic.code == "limit")
    return std::nullopt;
  // A pass over the whole module names no function, so find the first one that it cannot take.
  const auto failsWithFirst = [&](std::size_t count) {
    Task trial = task;
    trial.compiled.resize(count);
    const std::optional<Failure> again = attempt(trial).failure;
    return again && again->function == failure.function;
  };
  if (task.compiled.empty() || failsWithFirst(0))
    return std::nullopt;
  std::size_t sound = 0;
  for (std::size_t failing = task.compiled.size(); failing - sound > 1;) {
    const std::size_t middle = sound + (failing - sound) / 2;
    (failsWithFirst(middle) ? failing : sound) = middle;
  }
  return task.compiled[sound];
}

Generated Compiler::generate(Task task) {
  const trace::Span span("generate code");
  std::vector<Diagnostic> failures;
  Attempt last = attempt(task);
  for (task.isLast = false; last.failure; last = attempt(task)) {
    const std::optional<FunctionIndex> culprit = culpritOf(*last.failure, task);
    failures.push_back(last.failure->diagnostic);
    if (!culprit)
      break;
    if (failures.back().range.size() == 0)
      failures.back().range = outline_->functions[*culprit].facts.range;
    std::erase(task.compiled, *culprit);
  }
  last.generated.diagnostics.insert(last.generated.diagnostics.end(), failures.begin(), failures.end());
  return std::move(last.generated);
}

} // namespace wavelens::codegen
