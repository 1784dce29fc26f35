// Most instructions have one encoding for both wave sizes, so the assembler lets code for one stand under a
// descriptor for the other.
#include "checks/checks.h"

#include "analysis/call_graph.h"
#include "fixes/setting_edits.h"
#include "isa/wave_state.h"
#include "text/strings.h"

namespace wavelens {
namespace {

/// The wave size for which an instruction is written; 0 if it suits both.
unsigned writtenFor(const Function& function, const Instruction& instruction) {
  const Program& program = function.program();
  const OpcodeInfo& info = instruction.info();
  if (const unsigned size = waveSizeOf(info))
    return size;
  if (info.is(Operation::ReadLane) || info.is(Operation::WriteLane))
    return program.immediate(instruction, Role::Src1) >= 32 ? 64 : 0;
  const bool writesMask = info.is(Trait::Valu) && (info.is(Operation::Compare) || info.has(Role::Vdst));
  if (const RegRange mask = program.registers(instruction, Role::Sdst); writesMask && !mask.empty())
    return mask.count * 32;
  // The assembler takes `vcc` here only in wave64, and `vcc_lo` only in wave32. A listing shows either.
  if (!writesMask || !info.writes(Reg::VccLo) || function.gpu->waveSize == function.waveSize)
    return 0;
  const bool takesBoth = function.gpu->has("wavefrontsize32") && function.gpu->has("wavefrontsize64");
  return takesBoth || program.isListing || program.isData(instruction) ? 0 : function.gpu->waveSize;
}

/// The first instruction that is written for another size than this.
InstructionId firstMisfit(const Function& function, unsigned waveSize) {
  const auto& [of32, of64] = function.results.get("wave sizes", [&] {
    std::pair first(NoInstruction, NoInstruction);
    for (InstructionId id = function.end; id-- > function.first;)
      if (const unsigned size = writtenFor(function, function.program().instructions[id]))
        (size == 32 ? first.first : first.second) = id;
    return first;
  });
  return waveSize == 32 ? of64 : of32;
}

} // namespace

void checkWaveSize(const Checker& checker) {
  const Function& function = checker.function;
  const Twins& stated = function.declared.waveSize;
  if (!function.isEntryPoint() || !function.gpu->hasWave32 || !function.gpu->hasWave64 ||
      (!stated.primary && stated.metadata.value != function.waveSize))
    return;
  for (const Function* reached : reachableFrom(function)) {
    const InstructionId misfit = firstMisfit(*reached, function.waveSize);
    if (misfit == NoInstruction)
      continue;
    const unsigned other = function.waveSize == 64 ? 32 : 64;
    Diagnostic& found = checker.warn(
        (stated.primary ? stated.primary : stated.metadata).setting->valueSite,
        concat(function.name, " is launched in wave", function.waveSize, ", but ", checker.mention(misfit),
               " is written for wave", other, "; ",
               other == 32 ? "its masks leave out lanes 32 to 63" : "the wave has no lanes 32 to 63"));
    checker.relate(found, checker.siteOf(misfit), concat("code for wave", other));
    if (!stated.primary || !function.declared.descriptor ||
        function.declared.descriptor->kind != Declaration::Kind::Descriptor)
      return;
    SettingEdits edits(checker.program);
    edits.set(stated.primary, other == 32 ? 1 : 0);
    edits.set(stated.metadata, other);
    edits.markUnsafe();
    edits.distrust();
    return edits.offer(found, concat("Launch ", function.name, " in wave", other));
  }
}

} // namespace wavelens
