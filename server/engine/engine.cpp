#include "engine/engine.h"

#include "checks/checks.h"
#include "engine/analysis_time.h"
#include "engine/edits/carried_findings.h"
#include "engine/edits/confirmation.h"
#include "engine/edits/neighbourhood.h"
#include "engine/fragment.h"
#include "engine/line_markers.h"
#include "engine/named_functions.h"
#include "engine/newer_errors.h"
#include "engine/reading.h"
#include "engine/safe_fixes.h"
#include "engine/silencing.h"
#include "engine/source_files.h"
#include "engine/source_terms.h"
#include "engine/thinning.h"
#include "engine/trials.h"
#include "text/strings.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace wavelens {
namespace {

Diagnostic onFirstLine(const SourceFile& file, std::string_view code, Severity severity,
                       std::string message) {
  const std::string_view text = file.slice({0, 200});
  return {std::string(code),
          severity,
          {0, static_cast<Offset>(std::min(text.find_first_of("\r\n"), text.size()))},
          std::move(message)};
}

/// For a file that LLVM does not get to see.
std::shared_ptr<Snapshot> unread(const Request& request, Diagnostic reason) {
  auto snapshot = std::make_shared<Snapshot>(request.file, request.language);
  snapshot->analysis.program = std::make_shared<Program>(Program{{request.file}});
  snapshot->diagnostics.push_back(std::move(reason));
  return snapshot;
}

std::string describeGuess(const Target& target, const Configuration& configuration, Language language) {
  const std::string_view comment = language == Language::Mir ? "#" : ";";
  const std::string_view basis = target.cpu == configuration.gpuInPath ? "from its path"
                                 : language == Language::Assembly      ? "on which most of it assembles"
                                                                       : "a guess";
  return concat("the file does not state its GPU, so it is read for ", target.cpu,
                target.features.empty() ? "" : " with ", target.features, ", ", basis,
                "; checks that depend on the GPU give only information until you add a comment such as '",
                comment, " wavelens: --mcpu=", target.cpu,
                target.features.empty() ? "" : " --mattr=", target.features, "'");
}

/// The rule of an `incomplete` is the check that gave up.
bool needsWorkgroup(const Diagnostic& d) {
  return roundOf(d.code == "incomplete" ? d.rule : d.code) == Round::Workgroup;
}

constexpr std::size_t RunsInAnInstant = 300;

bool mayRunLong(const Program& program) {
  return program.instructions.size() > RunsInAnInstant &&
         std::ranges::any_of(program.instructions,
                             [](const Instruction& i) { return i.info().memory.touchesLds(); });
}

/// Fewer instructions are analysed within a frame, so a preview would gain nothing.
constexpr std::size_t WorthAPreview = 2000;

using OnEarlyResult = std::function<void(const std::shared_ptr<Snapshot>&)>;

class Pass {
public:
  Pass(const Request& request, WorkerHost& workers)
      : request_(request), workers_(workers), root_(request.includer ? request.includer : request.file),
        files_(withBuffer(request.files, request.file)),
        configuration_(configure(*root_, request.language, request.chosen, request.fallback, files_)),
        job_{root_,
             request.language,
             {},
             configuration_.options,
             request.limits,
             files_,
             workers,
             request.cancellation,
             request.onQuickResult != nullptr} {}

  /// False if the edit calls for a full pass.
  bool quick(const OnEarlyResult& onResult) {
    const Snapshot* previous = reusable();
    if (!previous || request_.language != Language::Assembly || request_.includer ||
        previous->file->text() == request_.file->text())
      return false;
    Job job = job_;
    job.target = previous->analysis.target;
    std::optional<edits::Patched> patch = edits::patched(previous->program(), job);
    if (!patch)
      return false;
    previewErrors(patch->program);
    const trace::Span span("analyse");
    const TimeLimit time(timeToAnalyse(patch->program, request_.limits));
    previewNeighbourhood(*patch);
    explainNewerErrors(patch->program);
    const auto program = std::make_shared<const Program>(std::move(patch->program));
    const std::shared_ptr<Snapshot> snapshot = snapshotOf(program, job.target);
    previewFunction(snapshot->analysis, patch->first);
    std::vector<Diagnostic> found = check(snapshot->analysis, Round::Quick);
    onResult(beforeWorkgroupsRun(snapshot, found));
    if (!mayRunLong(*program))
      return true;
    // Advice takes longer than the run, and is in no hurry.
    Options faults = configuration_.options;
    faults.givesAdvice = false;
    llvm::append_range(found, check(snapshot->analysis, Round::Workgroup, faults));
    const std::shared_ptr<Snapshot> whole = snapshotOf(program, job.target);
    whole->diagnostics = diagnosticsOf(snapshot->analysis, std::move(found));
    edits::carryOver(*previous, *whole,
                     [](const Diagnostic& d) { return d.severity == Severity::Hint && needsWorkgroup(d); });
    onResult(whole);
    splice_ = {program, job.target, check(snapshot->analysis, Round::Workgroup)};
    return true;
  }

  std::shared_ptr<Snapshot> full(const OnEarlyResult& onEarlyResult = {}) {
    const Snapshot* previous = reusable();
    Reading reading = read(job_, configuration_, previous ? &previous->program() : nullptr,
                           previous ? previous->analysis.target : Target{});
    if (request_.includer &&
        !(reading.program && viewFromFragment(*reading.program, request_.file->path()))) {
      Request alone = request_;
      alone.includer = nullptr;
      return Pass(alone, workers_).full(onEarlyResult);
    }
    if (!reading.program)
      return reading.refusal ? refused(std::move(*reading.refusal)) : foreign();
    explainNewerErrors(*reading.program);
    if (!request_.includer)
      explainLoneFragment(*reading.program);
    resolveSourceOffsets(*reading.program, files_);
    reading.program->countsAreRounded |= request_.isDisassembly;
    if (onEarlyResult)
      previewErrors(*reading.program);
    return conclude(std::move(*reading.program), reading.target, onEarlyResult);
  }

private:
  static FileSystem withBuffer(FileSystem files, const SourceRef& buffer) {
    files.open(buffer);
    return files;
  }

  const Snapshot* reusable() const {
    const Snapshot* previous = request_.previous.get();
    const bool fits = previous && previous->analysis.gpu && previous->language == request_.language &&
                      previous->options == configuration_.options;
    return fits ? previous : nullptr;
  }

  std::shared_ptr<Snapshot> foreign() const {
    const std::string& other = configuration_.otherArchitecture;
    const std::shared_ptr<Snapshot> snapshot =
        refused(onFirstLine(*request_.file, "target-unknown", Severity::Information,
                            other.empty() ? "nothing here looks like AMDGPU code, so it is not checked; if "
                                            "it is, state its GPU with --mcpu"
                                          : concat("this file is for ", other, ", so it is not checked")));
    snapshot->isAmdgpu = false;
    return snapshot;
  }

  std::shared_ptr<Snapshot> refused(Diagnostic reason) const {
    const std::shared_ptr<Snapshot> snapshot = unread(request_, std::move(reason));
    snapshot->options = configuration_.options;
    snapshot->dependencies = configuration_.consulted;
    std::erase_if(snapshot->diagnostics, [&](const Diagnostic& d) {
      return configuration_.options.disabledChecks.contains(d.code);
    });
    return snapshot;
  }

  bool wantsPreview(const Program& program) const {
    return request_.onPreview && reusable() && !request_.includer && !program.compilation &&
           configuration_.options.functionPatterns.empty() && program.instructions.size() > WorthAPreview;
  }

  void preview(const Program& program, std::vector<Diagnostic> known,
               llvm::function_ref<bool(const Diagnostic&)> isAwaited) const {
    const auto snapshot = std::make_shared<Snapshot>(request_.file, request_.language);
    snapshot->analysis.program =
        std::make_shared<Program>(Program{.files = program.files, .preprocessing = program.preprocessing});
    snapshot->diagnostics = std::move(known);
    edits::carryOver(*reusable(), *snapshot, isAwaited);
    request_.onPreview(snapshot);
  }

  /// What the assembler says needs no analysis.
  void previewErrors(const Program& program) const {
    if (!wantsPreview(program) || !edits::hasNewErrors(*reusable(), program))
      return;
    previewWithErrors(program, {});
  }

  void previewWithErrors(const Program& program, std::vector<Diagnostic> found) const {
    llvm::append_range(found, program.diagnostics);
    removeRepeats(*request_.file, found, configuration_.diagnostics);
    keepWanted(program, found);
    preview(program, std::move(found), [](const Diagnostic& d) { return d.code != "llvm"; });
  }

  void previewNeighbourhood(const edits::Patched& patch) {
    std::vector<Diagnostic> found;
    if (wantsPreview(patch.program))
      found = edits::findingsNear(patch, *reusable());
    std::ranges::copy_if(found, std::back_inserter(racesNear_), needsWorkgroup);
    if (!found.empty())
      previewWithErrors(patch.program, std::move(found));
  }

  /// The function that is typed in is checked ahead of the others.
  void previewFunction(const Analysis& analysis, InstructionId edited) const {
    const Program& program = *analysis.program;
    const Function* function = analysis.functionOf(edited);
    if (!wantsPreview(program) || !function ||
        function->end - function->first > program.instructions.size() / 2 ||
        analysis.functions.size() != reusable()->analysis.functions.size())
      return;
    Options only = configuration_.options;
    only.functionPatterns = {function->name};
    std::vector<Diagnostic> found = check(analysis, Round::Quick, only);
    llvm::append_range(found, racesNear_);
    preview(program, diagnosticsOf(analysis, std::move(found)), [&](const Diagnostic& d) {
      return d.code != "llvm" && (d.function != function->id || needsWorkgroup(d));
    });
  }

  std::vector<Diagnostic> check(const Analysis& analysis, Round round) const {
    return check(analysis, round, configuration_.options);
  }

  std::vector<Diagnostic> check(const Analysis& analysis, Round round, const Options& options) const {
    // A log of LLVM's passes is read as IR or as a listing, whatever its name.
    const Program& program = *analysis.program;
    const bool holdsIr = program.compilation && request_.language == Language::Assembly;
    const Language language = program.isListing ? Language::Assembly
                              : holdsIr         ? Language::Ir
                                                : request_.language;
    return runChecks(analysis, language, options, round);
  }

  std::shared_ptr<Snapshot> conclude(Program read, const Target& target,
                                     const OnEarlyResult& onEarlyResult) const {
    const trace::Span span("analyse");
    const TimeLimit time(timeToAnalyse(read, request_.limits));
    const auto program = std::make_shared<const Program>(std::move(read));
    std::shared_ptr<Snapshot> snapshot = snapshotOf(program, target);
    std::vector<Diagnostic> found = check(snapshot->analysis, Round::Quick);
    const bool advisesLong =
        configuration_.options.givesAdvice && program->instructions.size() > RunsInAnInstant;
    if (onEarlyResult && (advisesLong || mayRunLong(*program))) {
      onEarlyResult(beforeWorkgroupsRun(snapshot, found));
      snapshot = snapshotOf(program, target);
    }
    const bool hasRun =
        splice_.program && splice_.target == target && edits::confirms(*program, *splice_.program);
    llvm::append_range(found, hasRun ? splice_.ofWorkgroups : check(snapshot->analysis, Round::Workgroup));
    snapshot->diagnostics = diagnosticsOf(snapshot->analysis, std::move(found));
    return snapshot;
  }

  std::shared_ptr<Snapshot> beforeWorkgroupsRun(std::shared_ptr<Snapshot> snapshot,
                                                std::vector<Diagnostic> found) const {
    llvm::append_range(found, racesNear_);
    snapshot->diagnostics = diagnosticsOf(snapshot->analysis, std::move(found));
    if (const Snapshot* previous = reusable())
      edits::carryOver(*previous, *snapshot, needsWorkgroup);
    return snapshot;
  }

  std::shared_ptr<Snapshot> snapshotOf(std::shared_ptr<const Program> program, const Target& target) const {
    std::shared_ptr<Snapshot> snapshot(
        new Snapshot{request_.file, request_.language, true, configuration_.options,
                     Analysis(std::move(program), target, configuration_.options.launches)});
    std::vector<std::string>& dependencies = snapshot->dependencies = configuration_.consulted;
    dependencies.insert(dependencies.end(), snapshot->program().missingFiles.begin(),
                        snapshot->program().missingFiles.end());
    for (const SourceRef& file : std::span(snapshot->program().files).subspan(1))
      dependencies.push_back(file->path());
    return snapshot;
  }

  /// Also puts them in order.
  void keepWanted(const Program& program, std::vector<Diagnostic>& all) const {
    std::erase_if(
        all, [&](const Diagnostic& d) { return configuration_.options.disabledChecks.contains(d.code); });
    removeSilenced(program, all);
    std::ranges::stable_sort(all, {},
                             [](const Diagnostic& d) { return std::pair(d.range.begin, d.code == "limit"); });
    // An editor is sent all diagnostics again after each keystroke.
    constexpr std::uint64_t MostInEditor = 100;
    const std::uint64_t most = request_.limits.diagnostics;
    limitHints(all, job_.expectsEdits ? std::min(most, MostInEditor) : most);
    applyLimit(all, most);
  }

  std::vector<Diagnostic> diagnosticsOf(const Analysis& analysis, std::vector<Diagnostic> findings) const {
    const Program& program = *analysis.program;
    std::vector<Diagnostic> all = program.diagnostics;
    dropOtherFunctions(analysis, configuration_.options.functionPatterns, all);
    for (Diagnostic& found : findings) {
      if (analysis.target.guessed && found.dependsOnGpu && found.severity == Severity::Warning) {
        found.severity = Severity::Information;
        found.message = concat("if this is for ", analysis.gpu->name, ": ", found.message);
      }
      all.push_back(std::move(found));
    }
    const std::vector<Diagnostic> none;
    const std::vector<Diagnostic>& ofTarget = request_.includer ? none : configuration_.diagnostics;
    if (request_.includer)
      moveIntoFragment(program, all);
    removeRepeats(*request_.file, all, ofTarget);
    all.insert(all.end(), ofTarget.begin(), ofTarget.end());
    if (!request_.includer)
      llvm::append_range(all, unmatchedNames(analysis, configuration_.launchNames));
    if (analysis.target.guessed)
      all.push_back(onFirstLine(*request_.file, "target-unknown", Severity::Information,
                                describeGuess(analysis.target, configuration_, request_.language)));
    keepWanted(program, all);
    demangleMessages(analysis, all);
    addSourceLocations(analysis, files_, all);
    addMarkedLocations(program, all);
    return all;
  }

  const Request& request_;
  WorkerHost& workers_;
  SourceRef root_;
  FileSystem files_;
  Configuration configuration_;
  Job job_;
  /// They are shown until the workgroups have run.
  std::vector<Diagnostic> racesNear_;
  /// Kept once the workgroups have run on a splice, since the full pass mostly reads the same program.
  struct {
    std::shared_ptr<const Program> program;
    Target target;
    std::vector<Diagnostic> ofWorkgroups;
  } splice_;
};

} // namespace

SnapshotRef Engine::analyse(const Request& request) {
  if (request.file->text().size() > std::min<std::uint64_t>(request.limits.fileBytes(), INT32_MAX))
    return unread(request, onFirstLine(*request.file, "limit", Severity::Error,
                                       concat("the file is larger than the limit of ", request.limits.fileMiB,
                                              " MiB")));
  const trace::Span span("snapshot");
  const CancellationScope scope(&request.cancellation);
  try {
    Pass pass(request, workers_);
    const OnEarlyResult publish = [&](const std::shared_ptr<Snapshot>& early) {
      dropUntriedFixes(*early);
      request.onQuickResult(early);
    };
    const bool isSpliced = request.onQuickResult && pass.quick(publish);
    const std::shared_ptr<Snapshot> snapshot =
        pass.full(request.onQuickResult && !isSpliced ? publish : nullptr);
    const trace::Span trials("try fixes");
    tryFixes(request, *snapshot, [&](const Request& changed) { return Pass(changed, workers_).full(); });
    return snapshot;
  } catch (const OutOfTime& late) {
    return unread(request, onFirstLine(*request.file, "limit", Severity::Error,
                                       concat(late.what(), ", so the file is not checked")));
  } catch (const std::bad_alloc&) {
    return unread(request, onFirstLine(*request.file, "limit", Severity::Error,
                                       "there is not enough memory to analyse this file"));
  }
}

FixSet Engine::safeFixes(const Request& request, const Snapshot& snapshot) {
  const trace::Span span("prove fixes");
  const CancellationScope scope(&request.cancellation);
  try {
    return proveFixes(request, snapshot,
                      [&](const Request& changed) { return Pass(changed, workers_).full(); });
  } catch (const OutOfTime&) {
    return {};
  }
}

} // namespace wavelens
