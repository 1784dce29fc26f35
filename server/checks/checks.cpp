#include "checks/checks.h"

#include "support/cancellation.h"
#include "text/strings.h"

#include <future>

namespace wavelens {
namespace {

/// Below this many instructions, starting a thread costs more than it saves.
constexpr std::size_t WorthAThread = 5000;

constexpr unsigned bitOf(Language language) { return 1U << static_cast<unsigned>(language); }
constexpr unsigned Assembly = bitOf(Language::Assembly), Mir = bitOf(Language::Mir), Ir = bitOf(Language::Ir);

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
  relate(note, siteOf(at), "the check stops short here");
}

void Checker::relate(Diagnostic& diagnostic, Site site, std::string message) const {
  diagnostic.related.push_back({program.spelling(site), std::move(message)});
  const Location caller{program.contexts[TopLevel].file, program.anchor(site)};
  if (caller != program.spelling(site) && caller.range != diagnostic.range)
    diagnostic.related.push_back({caller, "reached from here"});
}

std::string Checker::mention(InstructionId id) const {
  return concat(program.instructions[id].info().mnemonic, " (", program.describe(siteOf(id)), ')');
}

std::vector<Diagnostic> runChecks(const Analysis& analysis, Language language, const Options& options) {
  std::array<std::vector<Diagnostic>, std::size(Checks)> byCheck;
  // The last checks take longest, so they start first.
  std::atomic<int> left = std::size(Checks);
  const auto work = [&, cancellation = CancellationScope::current] {
    const CancellationScope scope(cancellation);
    for (int index = 0; (index = --left) >= 0;) {
      const Check& check = Checks[index];
      if ((check.languages & bitOf(language)) == 0 ||
          options.disabledChecks.contains(std::string(check.code)))
        continue;
      const trace::Span span(check.code);
      for (const Function& function : analysis.functions) {
        checkCancelled();
        check.run({function, *analysis.program, check.code, byCheck[index]});
      }
    }
  };
  const bool isLarge = analysis.program->instructions.size() >= WorthAThread;
  std::future<void> helper = std::async(isLarge ? std::launch::async : std::launch::deferred, work);
  work();
  helper.get();
  std::vector<Diagnostic> all;
  for (std::vector<Diagnostic>& found : byCheck)
    std::ranges::move(found, std::back_inserter(all));
  return all;
}

} // namespace wavelens
