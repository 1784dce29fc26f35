#include "backend/codegen/compiler_worker.h"

#include "backend/codegen/dependencies.h"
#include "backend/codegen/facts.h"
#include "backend/codegen/function_info.h"
#include "backend/codegen/generator.h"
#include "backend/worker/worker.h"

#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/IR/Function.h>
#include <llvm/Target/TargetMachine.h>

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace wavelens::codegen {
namespace {

/// The figures that MIR gives by itself, in case it cannot be carried on to assembly.
void addMirFacts(const llvm::MachineFunction& code, const MirDocument& document, bool isLowered,
                 CompiledFunction& facts) {
  const FunctionInfo info(code);
  addBodyFacts(code, info, /*isMir=*/true, facts);
  if (document.hasArgumentInfo)
    facts.statedReads = statedReadsOf(code);
  addFrame(code, info, &document, isLowered, facts);
  addPlacement(code, info, &document, std::nullopt, facts);
  if (const unsigned occupancy = info.number("occupancy"); occupancy > 0 && facts.ldsSize)
    facts.occupancy = occupancy;
}

OutlinedFunction outlineOf(const Definition& definition, LoadedFile& file, Pipeline& pipeline,
                           bool hasDynamicLds) {
  OutlinedFunction outlined{.extent = definition.extent,
                            .isSound = definition.isSound && definition.function};
  Entrance& entrance = file.entrances.emplace_back();
  if (!definition.function) {
    outlined.facts = {.name = std::string(file.text.substr(definition.name.begin, definition.name.size())),
                      .range = definition.name,
                      .hasCode = false};
    return outlined;
  }
  outlined.irName = definition.function->getName();
  outlined.facts = headOf(*definition.function, definition.name, file.machine);
  // For MIR without IR, LLVM makes up a plain function, which shows nothing.
  outlined.facts.mayHaveDynamicLds = hasDynamicLds || takesDynamicLds(*definition.function) ||
                                     (definition.document && outlined.facts.kind == FunctionKind::Function);
  if (!definition.document) {
    entrance = pipeline.entranceOfIr();
  } else if (definition.isSound) {
    const llvm::MachineFunction& code =
        *file.input.machineModule->getMMI().getMachineFunction(*definition.function);
    entrance = pipeline.entranceOf(code);
    addMirFacts(code, *definition.document, !pipeline.runs(entrance, FrameLoweringPass), outlined.facts);
  }
  outlined.entrance = entrance.number();
  return outlined;
}

Outline outlineOf(LoadedFile& file, Language language) {
  Outline outline{.diagnostics = file.input.diagnostics, .canCompile = file.input.module != nullptr};
  outline.sourceLines = std::move(file.input.sourceLines);
  Pipeline pipeline(file.machine);
  if (!file.input.machineModule)
    file.input.machineModule = new llvm::MachineModuleInfoWrapperPass(&file.machine.get());
  const bool hasDynamicLds = !file.input.module || declaresDynamicLds(*file.input.module);
  for (const Definition& definition : file.input.definitions)
    outline.functions.push_back(outlineOf(definition, file, pipeline, hasDynamicLds));
  if (outline.canCompile)
    addDependencies(file.input, outline);
  outline.waitsAreWritten = language == Language::Mir && pipeline.isStatedAfter("si-insert-waitcnts");
  outline.hazardsAreWritten = language == Language::Mir && pipeline.isStatedAfter("post-RA-hazard-rec");
  return outline;
}

/// False if the copy died. It shares the worker's last words, which the server reads once the worker is gone.
bool generateInCopy(const LoadedFile& file, const Task& task, unsigned seconds, Channel& channel) {
  const pid_t worker = getpid();
  const pid_t copy = fork();
  if (copy == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != worker)
      _exit(1);
    limitProcessorTime(seconds);
    generate(file, task, channel);
  }
  int status = 1;
  return copy > 0 && waitpid(copy, &status, 0) == copy && status == 0;
}

} // namespace

void compilerMain(Channel& channel) {
  const auto source = channel.receive<Source>();
  const bool isMir = source.language == Language::Mir;
  const Machine machine(source.target, source.flags, isMir);
  LoadedFile file{source.text, machine, isMir ? readMir(source, machine) : readIr(source.text, machine)};
  channel.send(outlineOf(file, source.language));
  // The first call builds a table, which each copy would otherwise build again.
  registersOf(0);
  // From here on each task has a time of its own.
  limitProcessorTime(0);
  for (;;) {
    const auto task = channel.receive<Task>();
    const auto seconds = channel.receive<unsigned>();
    if (task.isLast) {
      limitProcessorTime(seconds);
      generate(file, task, channel);
    }
    if (!generateInCopy(file, task, seconds, channel))
      _exit(1);
  }
}

} // namespace wavelens::codegen
