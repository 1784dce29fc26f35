#include "backend/codegen/pipeline.h"

#include "backend/codegen/function_info.h"
#include "backend/codegen/machine.h"
#include "text/strings.h"

#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/PassInfo.h>
#include <llvm/PassRegistry.h>
#include <llvm/Target/TargetMachine.h>

namespace wavelens::codegen {
namespace {

using Names = std::vector<std::string>;

/// The pass configuration and the machine module come first, wherever the pipeline starts.
constexpr std::size_t StatePasses = 2;

struct PassCollector : llvm::legacy::PassManagerBase {
  void add(llvm::Pass* pass) override { passes.push_back(pass); }

  std::vector<llvm::Pass*> passes;
};

/// The first of the passes that is in the pipeline, or the pipeline's size.
std::uint32_t indexOf(const Names& names, std::initializer_list<std::string_view> passes) {
  for (const std::string_view pass : passes)
    if (const auto found = std::ranges::find(names, pass); found != names.end())
      return found - names.begin();
  return names.size();
}

/// The target hangs these on the pass before them, and llc's `-start-after` skips them with it.
bool isAttached(const Names& names, std::size_t index) {
  return isOneOf(names[index], {"si-opt-vgpr-liverange", "si-lower-control-flow", "rewrite-partial-reg-uses",
                                "amdgpu-pre-ra-optimizations", "si-wqm", "si-optimize-exec-masking-pre-ra",
                                "si-form-memory-clauses"}) ||
         names[index - 1] == "detect-dead-lanes";
}

/// The passes at which a function can enter, both included, and the likeliest.
struct Window {
  std::uint32_t earliest = 0;
  std::uint32_t latest = std::numeric_limits<std::uint32_t>::max();
  std::uint32_t likeliest = 0;
};

std::optional<std::uint32_t> statedIndex(const Names& names, const StatedStart& stated,
                                         const Window& window) {
  for (const std::string& pass : stated.passes)
    for (std::uint32_t i = 0, instance = 0; i < names.size(); ++i) {
      if (pass.empty() || names[i] != pass || (stated.instance && instance++ != *stated.instance))
        continue;
      std::uint32_t first = stated.isAfter ? i + 1 : i;
      while (stated.isAfter && first < names.size() && isAttached(names, first))
        ++first;
      if (window.earliest <= first && first <= window.latest)
        return first;
    }
  return std::nullopt;
}

/// What a function's instructions show of the passes that have run.
struct Evidence {
  bool isGeneric = false;
  bool hasVirtualRegisters = false;
  bool hasPhis = false;
  bool hasControlFlowPseudos = false;
  bool hasSgprSpills = false;
  bool hasAbstractFrame = false;
  bool hasPrologue = false;
};

void addOperandEvidence(const llvm::MachineOperand& operand, Evidence& evidence) {
  evidence.hasAbstractFrame |= operand.isFI();
  if (operand.isReg() && operand.getReg().isVirtual()) {
    evidence.hasVirtualRegisters = true;
    evidence.isGeneric |= !operand.getParent()->getMF()->getRegInfo().getRegClassOrNull(operand.getReg());
  }
}

/// It sets up the SRSRC or moves the stack pointer, as only a prologue and a dynamic alloca do.
bool belongsToPrologue(const llvm::MachineInstr& instruction, std::string_view name, RegRange srsrc) {
  if (instruction.getFlag(llvm::MachineInstr::FrameSetup))
    return true;
  if (instruction.getNumExplicitDefs() == 0 || !instruction.getOperand(0).getReg().isPhysical())
    return false;
  const RegRange written = registersOf(instruction.getOperand(0).getReg().id());
  if (written == RegRange{StackPointer, 1})
    return !instruction.getMF()->getFrameInfo().hasVarSizedObjects();
  return !srsrc.empty() && !written.empty() && written.first == srsrc.first &&
         startsWithAny(name, {"S_GETPC_B64", "S_LOAD_DWORDX4", "S_ADD_U32"});
}

Evidence evidenceOf(const llvm::MachineFunction& function, const FunctionInfo& info) {
  const llvm::MachineFrameInfo& frame = function.getFrameInfo();
  const RegRange srsrc = info.registers("scratchRSrcReg");
  Evidence evidence{.hasPrologue = frame.isCalleeSavedInfoValid() || frame.getStackSize() > 0};
  for (const llvm::MachineBasicBlock& block : function)
    for (const llvm::MachineInstr& instruction : block.instrs()) {
      const llvm::StringRef name = function.getSubtarget().getInstrInfo()->getName(instruction.getOpcode());
      evidence.isGeneric |= instruction.isPreISelOpcode();
      evidence.hasPhis |= instruction.isPHI();
      evidence.hasControlFlowPseudos |= isOneOf(name, {"SI_IF", "SI_ELSE", "SI_LOOP", "SI_END_CF"});
      evidence.hasSgprSpills |= name.starts_with("SI_SPILL_S") && name.ends_with("_SAVE");
      evidence.hasAbstractFrame |= name.starts_with("ADJCALLSTACK");
      evidence.hasPrologue |= belongsToPrologue(instruction, name, srsrc);
      for (const llvm::MachineOperand& operand : instruction.operands())
        addOperandEvidence(operand, evidence);
    }
  return evidence;
}

Window windowOfGeneric(const Names& names, const llvm::MachineFunctionProperties& properties) {
  const std::uint32_t next = indexOf(names, {!properties.hasLegalized()         ? "legalizer"
                                             : !properties.hasRegBankSelected() ? "regbankselect"
                                                                                : "instruction-select"});
  return {indexOf(names, {"irtranslator"}) + 1, next, next};
}

Window windowOfSelected(const Names& names, const llvm::MachineFunction& function, const FunctionInfo& info,
                        const Evidence& evidence) {
  const std::uint32_t selected = indexOf(names, {"si-fix-sgpr-copies", "finalize-isel"});
  const std::uint32_t phis = indexOf(names, {"phi-node-elimination"});
  const std::uint32_t frameLowering = indexOf(names, {FrameLoweringPass});
  const bool isSsa = function.getProperties().hasIsSSA();
  Window window{.earliest = isSsa ? selected : phis};
  if (!evidence.hasVirtualRegisters) {
    if (evidence.hasAbstractFrame)
      window.latest = frameLowering;
    if (evidence.hasSgprSpills)
      window.likeliest = indexOf(names, {"si-lower-sgpr-spills"});
    else if (evidence.hasPrologue && !evidence.hasAbstractFrame)
      window.likeliest = indexOf(names, {"postrapseudos"});
    else
      window.likeliest = frameLowering;
    return window;
  }
  const auto isAllocator = [](const std::string& name) { return isOneOf(name, {"greedy", "regallocfast"}); };
  window.latest =
      evidence.hasPhis ? phis : names.rend() - std::find_if(names.rbegin(), names.rend(), isAllocator) - 1;
  // Finishing instruction selection gives the stack pointer its register.
  if (isSsa)
    window.likeliest =
        info.text("stackPtrOffsetReg") == "$sp_reg" ? selected : indexOf(names, {"finalize-isel"}) + 1;
  else if (evidence.hasPhis || evidence.hasControlFlowPseudos)
    window.likeliest = phis;
  else
    window.likeliest = indexOf(names, {"twoaddressinstruction"});
  return window;
}

} // namespace

std::string_view nameOf(const llvm::Pass& pass) {
  // The printer goes by the identity of its base class.
  if (pass.getPassName() == "AMDGPU Assembly Printer")
    return "amdgpu-asm-printer";
  const llvm::PassInfo* info = llvm::PassRegistry::getPassRegistry()->getPassInfo(pass.getPassID());
  return info ? std::string_view(info->getPassArgument()) : std::string_view();
}

std::vector<llvm::Pass*> passesFrom(Entrance entrance, const Machine& machine,
                                    llvm::MachineModuleInfoWrapperPass& machineModule,
                                    llvm::raw_pwrite_stream& assembly) {
  PassCollector collector;
  machine.get().setGlobalISel(entrance.globalIsel);
  machine.get().addPassesToEmitFile(collector, assembly, nullptr, llvm::CodeGenFileType::AssemblyFile,
                                    /*DisableVerify=*/true, &machineModule);
  std::vector<llvm::Pass*>& passes = collector.passes;
  passes.erase(passes.begin() + StatePasses,
               passes.begin() + std::clamp<std::size_t>(entrance.pass, StatePasses, passes.size()));
  return std::move(passes);
}

const std::vector<std::string>& Pipeline::names(bool globalIsel) {
  Names& names = names_[globalIsel ? 1 : 0];
  if (names.empty()) {
    // These passes are never run or freed, so their stream and their module outlive them too.
    auto& machineModule = *new llvm::MachineModuleInfoWrapperPass(&machine_.get());
    for (const llvm::Pass* pass :
         passesFrom({globalIsel}, machine_, machineModule, *new llvm::raw_null_ostream))
      names.emplace_back(nameOf(*pass));
  }
  return names;
}

Entrance Pipeline::entranceOfIr() {
  if (machine_.statedStart().passes.empty())
    return {};
  const Window window{.latest = indexOf(names(false), {"irtranslator", "amdgpu-isel"})};
  return {false, statedIndex(names(false), machine_.statedStart(), window).value_or(0)};
}

Entrance Pipeline::entranceOf(const llvm::MachineFunction& function) {
  const FunctionInfo info(function);
  const Evidence evidence = evidenceOf(function, info);
  const bool isGeneric = evidence.isGeneric && !function.getProperties().hasSelected();
  const Names& passes = names(isGeneric);
  const Window window = isGeneric ? windowOfGeneric(passes, function.getProperties())
                                  : windowOfSelected(passes, function, info, evidence);
  return {isGeneric, statedIndex(passes, machine_.statedStart(), window).value_or(window.likeliest)};
}

bool Pipeline::isStatedAfter(std::string_view pass) {
  const std::optional<std::uint32_t> first = statedIndex(names(false), machine_.statedStart(), {});
  return first && !runs({false, *first}, pass);
}

bool Pipeline::runs(Entrance entrance, std::string_view pass) {
  return entrance.pass <= indexOf(names(entrance.globalIsel), {pass});
}

} // namespace wavelens::codegen
