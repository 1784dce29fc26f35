// Where frame lowering put the SRSRC and the wave offset, and why.
#include "backend/codegen/facts.h"
#include "backend/codegen/function_info.h"
#include "text/strings.h"

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/Target/TargetMachine.h>

namespace wavelens::codegen {
namespace {

constexpr unsigned SrsrcWords = 4;

RegRange physicalRegistersOf(const llvm::MachineOperand& operand) {
  return operand.isReg() && operand.getReg().isPhysical() ? registersOf(operand.getReg().id()) : RegRange{};
}

RegSet usedRegisters(const llvm::MachineFunction& function) {
  RegSet used;
  for (const llvm::MachineBasicBlock& block : function)
    for (const llvm::MachineInstr& instruction : block.instrs())
      for (const llvm::MachineOperand& operand : instruction.operands())
        used.add(physicalRegistersOf(operand));
  return used;
}

std::optional<Reg> gitPointerOf(const llvm::MachineFunction& function, const CompiledFunction& facts) {
  if (function.getTarget().getTargetTriple().getOS() != llvm::Triple::AMDPAL)
    return std::nullopt;
  const bool isMerged = (facts.stage == Stage::Hs || facts.stage == Stage::Gs) &&
                        function.getSubtarget().checkFeatures("+gfx9-insts");
  return sgpr(isMerged ? 8 : 0);
}

/// Frame lowering takes the first aligned four that none of these reasons rules out.
void noteSkipped(RegRange chosen, std::optional<Reg> gitPointer, const RegSet& used,
                 CompiledFunction& facts) {
  std::vector<std::pair<RegRange, std::string_view>> skipped;
  for (RegRange four{sgpr(0), SrsrcWords}; four.first < chosen.first; four.first = four.first + SrsrcWords) {
    const bool holdsInput =
        std::ranges::any_of(facts.inputs, [&](const auto& input) { return input.first.overlaps(four); });
    const std::string_view reason = gitPointer && four.contains(*gitPointer) ? "holds the GIT pointer"
                                    : holdsInput || !used.hasAny(four)       ? "kept for preloaded SGPRs"
                                                                             : "in use";
    if (!skipped.empty() && skipped.back().second == reason)
      skipped.back().first.count += SrsrcWords;
    else
      skipped.emplace_back(four, reason);
  }
  for (const auto& [range, reason] : skipped)
    facts.placementNotes.push_back(concat(nameOf(range), " skipped: ", reason));
}

/// The prologue's first instruction moves the wave offset out of the SRSRC's way.
void noteWaveOffsetCopy(const llvm::MachineFunction& function, RegRange srsrc, CompiledFunction& facts) {
  if (!facts.waveOffset || !srsrc.contains(*facts.waveOffset))
    return;
  for (const llvm::MachineInstr& instruction : function.front())
    if (instruction.isCopy() &&
        physicalRegistersOf(instruction.getOperand(1)) == RegRange{*facts.waveOffset, 1}) {
      facts.placementNotes.push_back(concat("wave offset copied from ", nameOf(*facts.waveOffset), " to ",
                                            nameOf(physicalRegistersOf(instruction.getOperand(0)))));
      return;
    }
}

std::string whyUnmoved(const llvm::MachineFunction& function, const FunctionInfo& info, RegRange srsrc,
                       bool isStated) {
  if (srsrc == info.registers("argumentInfo.privateSegmentBuffer.reg"))
    return concat(nameOf(srsrc), " kept: the SRSRC is preloaded there");
  if (function.getSubtarget().checkFeatures("+sgpr-init-bug"))
    return concat(nameOf(srsrc), " kept: this GPU has the SGPR-init bug");
  return concat(nameOf(srsrc),
                isStated ? " kept: scratchRSrcReg states it" : " kept: no lower four are free");
}

} // namespace

std::vector<Reg> statedReadsOf(const llvm::MachineFunction& function) {
  RegSet read, undefined;
  for (const llvm::MachineBasicBlock& block : function)
    for (const llvm::MachineInstr& instruction : block.instrs()) {
      // These define registers and leave no code.
      if (instruction.isImplicitDef() || instruction.isKill())
        return {};
      for (const llvm::MachineOperand& operand : instruction.all_uses())
        (operand.isUndef() ? undefined : read).add(physicalRegistersOf(operand));
    }
  std::vector<Reg> stated;
  for (Reg reg = Reg::Sgpr0; indexOf(reg) < RegCount; reg = reg + 1)
    if (read.has(reg) && !undefined.has(reg) && (isSgpr(reg) || !isScalar(reg)))
      stated.push_back(reg);
  return stated;
}

RegisterUse registerUseOf(const llvm::MachineFunction& function, const FunctionInfo& info) {
  return {info.registers("scratchRSrcReg"), usedRegisters(function)};
}

void addPlacement(const llvm::MachineFunction& function, const FunctionInfo& info,
                  const MirDocument* document, const std::optional<RegisterUse>& before,
                  CompiledFunction& facts) {
  const bool isEntryPoint = facts.kind == FunctionKind::Kernel || facts.kind == FunctionKind::Shader;
  if (const RegRange offset = info.registers("argumentInfo.privateSegmentWaveByteOffset.reg");
      isEntryPoint && !offset.empty())
    facts.waveOffset = offset.first;
  const auto [srsrc, used] = registerUseOf(function, info);
  if (!used.hasAny(srsrc))
    return;
  facts.srsrc = srsrc.first;
  if (!isEntryPoint || !before)
    return;
  if (before->srsrc == srsrc) {
    facts.statedSrsrc = document ? document->srsrc : std::nullopt;
    facts.placementNotes.push_back(whyUnmoved(function, info, srsrc, facts.statedSrsrc.has_value()));
  } else {
    noteSkipped(srsrc, gitPointerOf(function, facts), before->used, facts);
  }
  noteWaveOffsetCopy(function, srsrc, facts);
}

} // namespace wavelens::codegen
