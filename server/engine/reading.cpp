#include "engine/reading.h"

#include "backend/assembly/assemble.h"
#include "backend/assembly/statement_edges.h"
#include "backend/preprocessor/preprocess.h"
#include "engine/dump_reading.h"
#include "engine/unstated_features.h"
#include "program/compiled.h"
#include "support/trace.h"
#include "target/gpu.h"
#include "target/target_id.h"
#include "text/strings.h"

#include <algorithm>

namespace wavelens {
namespace {

struct Candidate {
  std::string_view cpu;
  std::string_view feature;
};

/// One for each instruction set, those that most kernels are written for first, since a tie goes to the
/// earlier.
constexpr auto AssemblyCandidates = std::to_array<Candidate>({
    {"gfx942"},
    {"gfx950"},
    {"gfx90a"},
    {"gfx908"},
    {"gfx906"},
    {"gfx900"},
    {"gfx1100"},
    {"gfx1030"},
    {"gfx1201"},
    {"gfx803"},
    {"gfx1010"},
    {"gfx1151"},
    {"gfx1250"},
    {"gfx700"},
    {"gfx600"},
    {"gfx1100", "+wavefrontsize64"},
    {"gfx1030", "+wavefrontsize64"},
    {"gfx1201", "+wavefrontsize64"},
    {"gfx1010", "+wavefrontsize64"},
    {"gfx942", "-xnack"},
    {"gfx950", "-xnack"},
    {"gfx90a", "-xnack"},
    {"gfx908", "-xnack"},
    {"gfx906", "-xnack"},
});
constexpr auto ComputeCandidates =
    std::to_array<Candidate>({{"gfx942"}, {"gfx950"}, {"gfx1201"}, {"gfx1100"}, {"gfx900"}});
constexpr auto GraphicsCandidates =
    std::to_array<Candidate>({{"gfx1100"}, {"gfx1201"}, {"gfx1030"}, {"gfx900"}});

bool containsAny(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

bool looksLikeAmdgpuAssembly(std::string_view text) {
  for (; !text.empty(); text = afterStatement(text)) {
    std::string_view statement = statementAt(skipBlanks(text));
    if (const std::size_t label = identifierAt(statement).size(); statement.substr(label).starts_with(':'))
      statement = skipBlanks(statement.substr(label + 1));
    const std::string word = lowerCase(identifierAt(statement));
    const bool isAssignment = skipBlanks(statement.substr(word.size())).starts_with('=');
    if ((!isAssignment && startsWithAny(word, {"v_", "s_", "ds_", "buffer_", "tbuffer_", "global_", "flat_",
                                               "scratch_", "image_", ".amd", ".hsa_code_object"})) ||
        statement.ends_with("elf64-amdgpu"))
      return true;
  }
  return false;
}

bool looksLikeAmdgpu(const Job& job) {
  const std::string& text = job.file->text();
  if (job.language == Language::Assembly)
    return looksLikeAmdgpuAssembly(text);
  return containsAny(text, {"amdgpu", "amdgcn", "addrspace(5)", "vgpr", "sgpr", "S_ENDPGM", "SI_RETURN"});
}

std::string likelyTriple(const Job& job) {
  const std::string& text = job.file->text();
  const bool isAssembly = job.language == Language::Assembly;
  if (isAssembly ? containsAny(text, {"amdgpu_pal_metadata", "_amdgpu_cs_main"})
                 : containsAny(text, {" amdgpu_cs", " amdgpu_ps", " amdgpu_vs", " amdgpu_gs", " amdgpu_hs",
                                      " amdgpu_es", " amdgpu_ls"}))
    return "amdgcn-unknown-amdpal";
  // Mesa still uses amd_kernel_code_t; with `.hsa_code_object_version` it is HSA's code object v2.
  const bool isMesa = containsAny(text, {".AMDGPU.config", "SCRATCH_RSRC_DWORD", ".amd_kernel_code_t",
                                         ".amdgpu_hsa_kernel"}) &&
                      !containsAny(text, {".hsa_code_object", ".amdhsa_kernel"});
  return isAssembly && isMesa ? "amdgcn-mesa-mesa3d" : "amdgcn-amd-amdhsa";
}

std::string withFeature(std::string_view feature, const std::string& stated) {
  return concat(feature, feature.empty() || stated.empty() ? "" : ",", stated);
}

std::vector<Target> candidatesFor(const Target& known, const Configuration& configuration,
                                  std::span<const Candidate> usual) {
  std::vector<Target> targets;
  const auto add = [&](std::string_view cpu, std::string_view feature, std::string origin) {
    // What is stated about a feature stands, and GFX9 and before have no wave32.
    const Target target{known.triple, std::string(cpu), withFeature(feature, known.features),
                        std::move(origin), true};
    const bool isStated = !feature.empty() && contains(known.features, feature.substr(1, 5));
    const bool isImpossible =
        contains(known.features, "+wavefrontsize32") && !Gpu::of({known.triple, target.cpu}).hasWave32;
    if (!isStated && !isImpossible)
      targets.push_back(target);
  };
  if (!configuration.gpuInPath.empty()) {
    add(configuration.gpuInPath, "", "guess");
    add(configuration.gpuInPath,
        Gpu::of({known.triple, configuration.gpuInPath}).hasWave32 ? "+wavefrontsize64" : "-xnack", "guess");
  }
  for (const Candidate& candidate : usual)
    add(candidate.cpu, candidate.feature, "guess");
  return targets;
}

/// A macro or an included file may state the target where no search of the text finds it.
std::optional<Target> targetStatedBy(std::string_view targetId, const Job& job) {
  const TargetId id = parseTriple(targetId);
  if (id.triple.empty() || !Gpu::isKnown(id.cpu))
    return std::nullopt;
  return Target{job.options.triple.empty() ? id.triple : job.options.triple, id.cpu,
                withFeature(join(id.features, ","), job.options.features), ".amdgcn_target"};
}

/// A default GPU yields to one that the file turns out to state.
Reading readForKnownGpu(Job& job, bool isByDefault) {
  Reading reading = readWithUnstatedFeatures(job);
  const std::optional<Target> stated = targetStatedBy(reading.program->statedTarget, job);
  if (!isByDefault || !stated || stated->cpu == job.target.cpu)
    return reading;
  job.target = *stated;
  return readWithUnstatedFeatures(job);
}

Reading guessForAssembly(Job& job, const Configuration& configuration) {
  const std::vector<Target> targets = candidatesFor(job.target, configuration, AssemblyCandidates);
  // A wrong GPU usually fails within a few lines, so looking for one that fits exactly is cheap.
  for (const Target& target : targets) {
    job.target = target;
    Attempt attempt = tryAssembling(job, 0);
    if (const std::optional<Target> stated = targetStatedBy(attempt.statedTarget, job)) {
      job.target = *stated;
      return readWithUnstatedFeatures(job);
    }
    // After a limit or a crash, other GPUs would only take as long again.
    if (attempt.program && (attempt.misfits == 0 || attempt.wasStopped))
      return {target, std::move(attempt.program)};
  }
  Reading best;
  std::optional<std::uint64_t> mostMisfits;
  for (const Target& target : targets) {
    job.target = target;
    Attempt attempt = tryAssembling(job, mostMisfits);
    if (attempt.program && attempt.misfits <= mostMisfits.value_or(attempt.misfits)) {
      best = {target, std::move(attempt.program)};
      mostMisfits = attempt.misfits - 1;
      if (attempt.misfits <= 1 || attempt.wasStopped)
        break;
    }
  }
  return best;
}

Reading guessForCompiler(Job& job, const Configuration& configuration, const Program* previous,
                         const Target& previousTarget) {
  const trace::Span span("read");
  const std::span<const Candidate> usual =
      job.target.abi() == Abi::Pal ? std::span<const Candidate>(GraphicsCandidates) : ComputeCandidates;
  Reading best;
  std::size_t fewest = SIZE_MAX;
  for (const Target& target : candidatesFor(job.target, configuration, usual)) {
    job.target = target;
    Program program = compile(job, target == previousTarget ? previous : nullptr);
    const std::size_t errors =
        std::ranges::count(program.diagnostics, Severity::Error, &Diagnostic::severity);
    // IR that does not parse or verify is wrong on every GPU.
    const bool isParsed = program.compilation && !program.compilation->functions.empty();
    const bool isFinal = errors == 0 || (job.language == Language::Ir && !isParsed) ||
                         std::ranges::count(program.diagnostics, "limit", &Diagnostic::code) > 0;
    if (errors < fewest)
      std::tie(best, fewest) = std::pair(Reading{target, std::move(program)}, errors);
    if (isFinal)
      break;
  }
  return best;
}

/// A file of nothing but includes and macro calls shows what it is only once it is assembled.
bool includesAmdgpu(Job job) {
  if (job.language != Language::Assembly ||
      !(contains(job.file->text(), ".include") || needsPreprocessor(job)))
    return false;
  job.target.cpu = AssemblyCandidates[0].cpu;
  job.target.features.clear();
  const Program program = assemble(job);
  const auto isRead = [](const Instruction& instruction) { return instruction.opcode != Opcode::Opaque; };
  // The only mnemonics may be in a #define.
  if (program.preprocessing && program.diagnostics.empty() &&
      std::ranges::any_of(program.instructions,
                          [&](const Instruction& i) { return isRead(i) && !program.isData(i); }))
    return true;
  return std::ranges::any_of(program.files,
                             [](const SourceRef& file) { return looksLikeAmdgpuAssembly(file->text()); });
}

} // namespace

Reading read(Job job, const Configuration& configuration, const Program* previous,
             const Target& previousTarget) {
  const trace::Span span("read");
  if (configuration.otherArchitecture.empty())
    if (std::optional<Reading> dump = readAsDump(job, configuration))
      return std::move(*dump);
  if (configuration.newerGpu)
    return {.refusal = configuration.newerGpu};
  const Options& options = configuration.options;
  job.target = {options.triple.empty() ? likelyTriple(job) : options.triple, options.cpu, options.features,
                configuration.origin};
  // A folder's or an editor's default GPU says nothing about whether one file is for a GPU at all.
  const bool isByDefault = isOneOf(configuration.origin, {"settings", ".wavelens.json"});
  const bool isVouchedFor = !isByDefault && (!options.cpu.empty() || !options.triple.empty());
  const bool isBlank = isByDefault && trimmed(job.file->text()).empty();
  if (!configuration.otherArchitecture.empty() ||
      (!isVouchedFor && !isBlank && !looksLikeAmdgpu(job) && !includesAmdgpu(job)))
    return {};
  if (job.language == Language::Assembly && options.cpu.empty())
    return guessForAssembly(job, configuration);
  // A RUN line is a whole command, so what it leaves out is LLVM's default.
  if (job.language == Language::Assembly)
    return configuration.origin == "RUN line" ? Reading{job.target, assemble(job)}
                                              : readForKnownGpu(job, isByDefault);
  if (options.cpu.empty())
    return guessForCompiler(job, configuration, previous, previousTarget);
  return {job.target, compile(job, job.target == previousTarget ? previous : nullptr)};
}

} // namespace wavelens
