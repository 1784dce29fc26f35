#include "checks/checks.h"

#include "analysis/values.h"
#include "support/time_limit.h"
#include "text/name_pattern.h"
#include "text/strings.h"
#include "workgroup/workgroup.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <future>
#include <mutex>

namespace wavelens {
namespace {

/// Below this many instructions, starting a thread costs more than it saves.
constexpr std::size_t WorthAThread = 5000;

constexpr unsigned bitOf(Language language) { return 1U << static_cast<unsigned>(language); }
constexpr unsigned Assembly = bitOf(Language::Assembly), Mir = bitOf(Language::Mir), Ir = bitOf(Language::Ir);
/// Such checks share one run of each kernel, which may take long.
constexpr unsigned RunsWorkgroup = 1 << 8;
/// It is run only on request, and needs the workgroup for its estimates.
constexpr unsigned OnRequest = 1 << 9, Advice = OnRequest | RunsWorkgroup;

struct Check {
  std::string_view code;
  unsigned languages;
  void (*run)(const Checker&);
};

constexpr Check Checks[]{
#define CODE(...)
#define CHECK(code, repeats, summary, help, languages, function) {code, languages, function},
#include "diagnostics/registry.def"
};

/// Does the jobs on two threads. The last checks take longest, so it starts from the last job.
void share(const Analysis& analysis, std::size_t jobs, llvm::function_ref<void(std::size_t)> doJob) {
  std::atomic<std::ptrdiff_t> left = jobs;
  const auto work = [&] {
    for (std::ptrdiff_t index = 0; (index = --left) >= 0;)
      doJob(index);
  };
  if (jobs <= 1 || analysis.program->instructions.size() < WorthAThread)
    return work();
  const TimeLimit* time = TimeLimit::current;
  std::future<void> helper =
      std::async(std::launch::async, [&, cancellation = CancellationScope::current,
                                      timeLeft = time ? time->left() : std::chrono::nanoseconds()] {
        const CancellationScope scope(cancellation);
        std::optional<TimeLimit> limit;
        if (time)
          limit.emplace(time->limit(), timeLeft);
        work();
      });
  work();
  helper.get();
}

Diagnostic lateOn(const Function& function, const OutOfTime& late) {
  Diagnostic limit = function.program().diagnose(
      function.site, "limit", Severity::Error,
      concat(late.what(), " in ", function.name, ", so the file is not fully checked"));
  limit.rule = "time";
  return limit;
}

} // namespace

Diagnostic& Checker::warn(Site site, std::string message) const {
  Diagnostic& added = found.emplace_back(program.diagnose(site, code, Severity::Warning, std::move(message)));
  added.dependsOnGpu = true;
  added.function = function.id;
  return added;
}

void Checker::giveUp(InstructionId at, std::string_view reason) const {
  Diagnostic& note = found.emplace_back(program.diagnose(
      function.site, "incomplete", Severity::Information,
      concat(function.name, " is not fully checked", code == "incomplete" ? "" : concat(" for ", code),
             ": at ", mention(at), ", ", reason)));
  note.rule = code;
  relate(note, siteOf(at), "the check stops short here");
}

void Checker::relate(Diagnostic& diagnostic, Site site, std::string message) const {
  diagnostic.related.push_back({program.spelling(site), std::move(message)});
  const Location caller{program.contexts[TopLevel].file, program.anchor(site)};
  if (caller != program.spelling(site) && caller.range != diagnostic.range)
    diagnostic.related.push_back({caller, "reached from here"});
}

std::string Checker::mention(InstructionId id) const {
  const std::string_view mnemonic = program.instructions[id].info().mnemonic;
  const std::string place = program.describe(siteOf(id));
  return program.instructions[id].opcode == Opcode::Opaque ? place : concat(mnemonic, " (", place, ')');
}

Round roundOf(std::string_view code) {
  const Check* check = std::ranges::find(Checks, code, &Check::code);
  return check != std::end(Checks) && (check->languages & RunsWorkgroup) != 0 ? Round::Workgroup
                                                                              : Round::Quick;
}

std::vector<Diagnostic> runChecks(const Analysis& analysis, Language language, const Options& options,
                                  Round round) {
  std::vector<const Check*> checks;
  for (const Check& check : Checks)
    if ((check.languages & bitOf(language)) != 0 && roundOf(check.code) == round &&
        ((check.languages & OnRequest) == 0 || options.givesAdvice) &&
        !options.disabledChecks.contains(std::string(check.code)))
      checks.push_back(&check);
  std::vector<const Function*> functions;
  for (const Function& function : analysis.functions)
    if (isPicked(options.functionPatterns, function.name))
      functions.push_back(&function);
  std::mutex stopping;
  std::optional<Diagnostic> stopped;
  const auto stopIfLate = [&](const Function& function, llvm::function_ref<void()> job) {
    try {
      checkpoint();
      job();
    } catch (const OutOfTime& late) {
      const std::scoped_lock lock(stopping);
      if (!stopped)
        stopped = lateOn(function, late);
      return true;
    }
    return false;
  };
  // All checks need these, and two that ask at once would both compute them.
  share(analysis, functions.size(), [&](std::size_t index) { valuesOf(*functions[index]); });
  // Budgets ask for the run themselves, if they need it.
  if (round == Round::Workgroup &&
      std::ranges::any_of(checks, [](const Check* check) { return check->run != checkBudgets; }))
    share(analysis, functions.size(), [&](std::size_t index) {
      stopIfLate(*functions[index], [&] { workgroup::findingsOf(*functions[index]); });
    });
  if (stopped)
    return {*stopped};
  std::vector<std::vector<Diagnostic>> byCheck(checks.size());
  share(analysis, checks.size(), [&](std::size_t index) {
    const trace::Span span(checks[index]->code);
    for (const Function* function : functions) {
      const Checker checker{*function, *analysis.program, checks[index]->code, byCheck[index], options};
      if (stopIfLate(*function, [&] { checks[index]->run(checker); }))
        return;
    }
  });
  std::vector<Diagnostic> all;
  for (std::vector<Diagnostic>& found : byCheck)
    std::ranges::move(found, std::back_inserter(all));
  if (stopped)
    all.push_back(std::move(*stopped));
  return all;
}

} // namespace wavelens
