#include "engine/dump_reading.h"

#include "backend/dumps/assemble_dump.h"
#include "backend/dumps/pass_log.h"
#include "target/gpu.h"
#include "target/target_id.h"
#include "text/strings.h"

namespace wavelens {
namespace {

/// One for each encoding that drivers write. A tie goes to the earlier.
const std::initializer_list<std::string_view> GraphicsGpus = {
    "gfx1030", "gfx1100", "gfx1201", "gfx900", "gfx803", "gfx1010", "gfx1151", "gfx906", "gfx700", "gfx600"};
const std::initializer_list<std::string_view> CompilerGpus = {"gfx942", "gfx1100", "gfx1201", "gfx1030",
                                                              "gfx900"};

/// The targets to try, best first. What the dump states ranks as the file's own word: below the user's choice
/// and above a default.
std::vector<Target> targetsFor(const Configuration& configuration, const std::string& triple,
                               std::vector<std::string> stated,
                               std::initializer_list<std::string_view> usual) {
  const Options& options = configuration.options;
  const bool isByDefault = isOneOf(configuration.origin, {"settings", ".wavelens.json"});
  const auto target = [&](const std::string& cpu, std::string origin) {
    const bool isGuess = origin == "guess";
    return Target{options.triple.empty() || isByDefault ? triple : options.triple, cpu, options.features,
                  std::move(origin), isGuess};
  };
  const auto generationOf = [&](const std::string& cpu) { return Gpu::of({triple, cpu}).generation; };
  const auto fits = [&](const std::string& cpu) {
    return !cpu.empty() && (stated.empty() || generationOf(cpu) == generationOf(stated.front()));
  };
  if (!options.cpu.empty() && (!isByDefault || (fits(options.cpu) && stated.size() != 1)))
    return {target(options.cpu, configuration.origin)};
  // RGA states only a generation, and names its files after the GPU.
  if (stated.size() > 1 && fits(configuration.gpuInPath))
    stated = {configuration.gpuInPath};
  if (stated.size() == 1)
    return {target(stated.front(), "the dump")};
  if (stated.empty()) {
    stated.assign(usual.begin(), usual.end());
    if (!configuration.gpuInPath.empty())
      stated.insert(stated.begin(), configuration.gpuInPath);
  }
  std::vector<Target> targets;
  targets.reserve(stated.size());
  for (const std::string& cpu : stated)
    targets.push_back(target(cpu, "guess"));
  return targets;
}

Target inWave64(Target target, bool isWave64) {
  if (isWave64 && Gpu::of(target).waveSize == 32 && Gpu::of(target).hasWave64 &&
      !contains(target.features, "wavefrontsize"))
    target.features += concat(target.features.empty() ? "" : ",", "+wavefrontsize64");
  return target;
}

Reading refusal(Range place, std::string message) {
  return {.refusal = Diagnostic{"incomplete", Severity::Warning, place, std::move(message)}};
}

Reading readShaders(Job& job, const Configuration& configuration, const Dump& dump) {
  if (dump.sp3Heading)
    return refusal(*dump.sp3Heading,
                   "this is SP3, AMD's own assembly language, which LLVM does not assemble, so it is not "
                   "checked; check its code object, or a listing with encodings");
  Reading best;
  std::optional<std::uint64_t> mostMisfits;
  for (const Target& target : targetsFor(configuration, dump.triple, dump.cpus, GraphicsGpus)) {
    job.target = inWave64(target, dump.shaders.front().waveSize == 64);
    Attempt attempt = tryAssemblingDump(job, dump, mostMisfits);
    if (!attempt.program || attempt.misfits > mostMisfits.value_or(attempt.misfits))
      continue;
    best = {job.target, std::move(attempt.program)};
    if (attempt.misfits == 0 || attempt.wasStopped)
      break;
    mostMisfits = attempt.misfits - 1;
  }
  return best;
}

Reading readLog(Job& job, const Configuration& configuration, const PassLog& log) {
  const TargetId id = parseTriple(log.triple);
  if (!id.otherArchitecture.empty())
    return {};
  if (log.machineCode.text.empty() && !log.module)
    return refusal(job.file->lineRange(0),
                   "this log of LLVM's passes holds no whole module and no machine code with its registers "
                   "allocated, so it is not checked; add -print-module-scope");
  std::vector<std::string> stated;
  if (const std::string& cpu = log.cpu.empty() ? id.cpu : log.cpu;
      cpu.starts_with("gfx") && Gpu::isKnown(cpu))
    stated = {cpu};
  Reading best;
  const std::string triple = id.triple.empty() ? "amdgcn-amd-amdhsa" : normalTriple(id.triple);
  const auto failures = [](const Program& program) {
    return program.diagnostics.size() +
           std::ranges::count(program.instructions, Opcode::Opaque, &Instruction::opcode);
  };
  for (const Target& target : targetsFor(configuration, triple, stated, CompilerGpus)) {
    job.target = inWave64(target, log.isWave64);
    Program program = compilePassLog(job, log);
    if (!best.program || failures(program) < failures(*best.program))
      best = {job.target, std::move(program)};
    if (failures(*best.program) <= log.unfinished.size())
      break;
  }
  best.program->diagnostics.push_back(
      {"incomplete", Severity::Information, job.file->lineRange(0),
       log.machineCode.text.empty() ? concat("of this log only the last whole module is checked, from line ",
                                             job.file->lineOf(log.module->begin) + 1)
                                    : "of this log only the last machine code of each function is checked"});
  return best;
}

/// A source file may have been cut from a log, with a heading left in as a comment.
bool isLogDespiteItsName(std::string_view text) {
  constexpr std::string_view Heading = "*** IR Dump ";
  const std::size_t first = text.find_first_not_of("#; \t\r\n");
  if (first == std::string_view::npos || !text.substr(first).starts_with(Heading) ||
      contains(text, "\nbody:"))
    return false;
  return trimmed(text).starts_with(Heading) || text.rfind(Heading) != first ||
         contains(text, "# End machine code");
}

} // namespace

std::optional<Reading> readAsDump(Job job, const Configuration& configuration) {
  const std::string& text = job.file->text();
  if (job.language == Language::Assembly)
    if (const std::optional<Dump> dump = readDump(text))
      return readShaders(job, configuration, *dump);
  if (languageOfPath(job.file->path()) && !isLogDespiteItsName(text))
    return std::nullopt;
  if (const std::optional<PassLog> log = readPassLog(text))
    return readLog(job, configuration, *log);
  return std::nullopt;
}

} // namespace wavelens
