#include "backend/codegen/facts.h"

#include "backend/codegen/function_info.h"
#include "backend/codegen/machine.h"
#include "backend/codegen/places.h"
#include "text/strings.h"

#include <llvm/CodeGen/Analysis.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetLowering.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/GlobalAlias.h>
#include <llvm/IR/Mangler.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/AMDGPUAddrSpace.h>
#include <llvm/Target/TargetMachine.h>

#include <set>

namespace wavelens::codegen {
namespace {

/// A pixel shader's first arguments are the interpolants, which arrive only if they are enabled.
constexpr unsigned PixelInputCount = 16;
constexpr unsigned MostWorkItems = 1024;

std::pair<FunctionKind, Stage> kindOf(llvm::CallingConv::ID convention) {
  switch (convention) {
  case llvm::CallingConv::AMDGPU_KERNEL:
  case llvm::CallingConv::SPIR_KERNEL:
    return {FunctionKind::Kernel, Stage::Cs};
  case llvm::CallingConv::AMDGPU_CS:
    return {FunctionKind::Shader, Stage::Cs};
  case llvm::CallingConv::AMDGPU_PS:
    return {FunctionKind::Shader, Stage::Ps};
  case llvm::CallingConv::AMDGPU_VS:
    return {FunctionKind::Shader, Stage::Vs};
  case llvm::CallingConv::AMDGPU_GS:
    return {FunctionKind::Shader, Stage::Gs};
  case llvm::CallingConv::AMDGPU_HS:
    return {FunctionKind::Shader, Stage::Hs};
  case llvm::CallingConv::AMDGPU_ES:
    return {FunctionKind::Shader, Stage::Es};
  case llvm::CallingConv::AMDGPU_LS:
    return {FunctionKind::Shader, Stage::Ls};
  case llvm::CallingConv::AMDGPU_CS_Chain:
  case llvm::CallingConv::AMDGPU_CS_ChainPreserve:
    return {FunctionKind::Chain, Stage::Cs};
  default:
    return {FunctionKind::Function, Stage::Cs};
  }
}

CallingConvention conventionOf(const llvm::Function& function) {
  switch (function.getCallingConv()) {
  case llvm::CallingConv::C:
  case llvm::CallingConv::Fast:
  case llvm::CallingConv::Cold:
    return CallingConvention::C;
  case llvm::CallingConv::AMDGPU_Gfx:
  case llvm::CallingConv::AMDGPU_Gfx_WholeWave:
    return CallingConvention::Gfx;
  case llvm::CallingConv::AMDGPU_CS_ChainPreserve:
    return CallingConvention::ChainPreserve;
  default:
    return CallingConvention::KeepsNothing;
  }
}

std::optional<std::array<unsigned, 3>> requiredWorkgroupOf(const llvm::Function& function) {
  const llvm::MDNode* node = function.getMetadata("reqd_work_group_size");
  std::array<unsigned, 3> size{};
  if (!node || node->getNumOperands() != size.size())
    return std::nullopt;
  for (unsigned i = 0; i < size.size(); ++i)
    if (const auto* side = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(node->getOperand(i)))
      size[i] = side->getLimitedValue(MostWorkItems + 1);
  const unsigned workItems = size[0] * size[1] * size[2];
  return workItems >= 1 && workItems <= MostWorkItems ? std::optional(size) : std::nullopt;
}

std::optional<unsigned> mostWorkItemsOf(const llvm::Function& function) {
  const llvm::StringRef range = function.getFnAttribute("amdgpu-flat-work-group-size").getValueAsString();
  const std::int64_t most = parseInteger(range.split(',').second.trim()).value_or(0);
  return most >= 1 && most <= MostWorkItems ? std::optional<unsigned>(most) : std::nullopt;
}

std::string calleeOf(const llvm::MachineInstr& call) {
  for (const llvm::MachineOperand& operand : call.explicit_operands()) {
    if (operand.isSymbol())
      return operand.getSymbolName();
    if (operand.isGlobal()) {
      const llvm::GlobalObject* object = operand.getGlobal()->getAliaseeObject();
      return symbolOf(object ? *object : *operand.getGlobal());
    }
  }
  return {};
}

std::vector<CompiledCall> callsOf(const llvm::MachineFunction& function, const CompiledFunction& facts) {
  std::vector<CompiledCall> calls;
  for (const llvm::MachineBasicBlock& block : function)
    for (const llvm::MachineInstr& instruction : block.instrs()) {
      if (!instruction.isCall(llvm::MachineInstr::IgnoreBundle))
        continue;
      const llvm::StringRef name = function.getSubtarget().getInstrInfo()->getName(instruction.getOpcode());
      const bool jumps = instruction.isReturn(llvm::MachineInstr::IgnoreBundle);
      const bool chains = name.contains("CHAIN") || (jumps && facts.kind != FunctionKind::Function);
      calls.push_back({chains  ? CallKind::Chain
                       : jumps ? CallKind::Tail
                               : CallKind::Call,
                       calleeOf(instruction), placeOf(instruction.getDebugLoc()).value_or(facts.range)});
    }
  return calls;
}

unsigned registerCountOf(const llvm::Argument& argument, const llvm::MachineFunction& function) {
  const llvm::TargetLowering& lowering = *function.getSubtarget().getTargetLowering();
  llvm::SmallVector<llvm::EVT> types;
  llvm::ComputeValueVTs(lowering, function.getDataLayout(), argument.getType(), types);
  unsigned count = 0;
  for (const llvm::EVT type : types)
    count += lowering.getNumRegistersForCallingConv(argument.getContext(),
                                                    function.getFunction().getCallingConv(), type);
  return count;
}

class InputFinder {
public:
  InputFinder(const llvm::MachineFunction& function, const FunctionInfo& info, CompiledFunction& facts)
      : function_(function), info_(info), facts_(facts) {
    for (const auto& liveIn : function.getRegInfo().liveins())
      addLiveIn(registersOf(liveIn.first.id()));
    if (!function.empty())
      for (const auto& liveIn : function.front().liveins_dbg())
        addLiveIn(registersOf(liveIn.PhysReg.id()));
  }

  /// In IR, live-ins that are no inputs are the compiler's own business, such as the registers that it saves.
  void find(bool withLiveIns) {
    facts_.inputs.clear();
    for (const auto& entry : info_.entries())
      if (llvm::StringRef key = entry.first;
          key.consume_front("argumentInfo.") && key.consume_back(".reg") && key != "firstKernArgPreloadReg")
        add(info_.registers(entry.first), key.str());
    // LLVM gives callable functions an SRSRC even where scratch needs none.
    const llvm::TargetSubtargetInfo& gpu = function_.getSubtarget();
    const bool isEntryPoint = facts_.kind == FunctionKind::Kernel || facts_.kind == FunctionKind::Shader;
    if (!isEntryPoint &&
        (gpu.checkFeatures("+architected-flat-scratch") || gpu.checkFeatures("+enable-flat-scratch")))
      std::erase_if(facts_.inputs, [](const auto& input) { return input.second == "privateSegmentBuffer"; });
    addArguments();
    while (withLiveIns && !unnamed_.empty())
      add({*unnamed_.begin(), 1}, "live-in");
    std::ranges::stable_sort(facts_.inputs, {}, [](const auto& input) { return input.first.first; });
  }

private:
  void addLiveIn(RegRange range) {
    for (unsigned i = 0; i < range.count; ++i)
      if (isSgpr(range[i]) || !isScalar(range[i]))
        unnamed_.insert(range[i]);
  }

  void add(RegRange range, std::string name) {
    for (unsigned i = 0; i < range.count; ++i)
      unnamed_.erase(range[i]);
    if (!range.empty())
      facts_.inputs.emplace_back(range, std::move(name));
  }

  /// Arguments take consecutive registers of their file, as far as those last.
  void addArguments() {
    if (facts_.kind == FunctionKind::Kernel)
      return addPreloadedArguments();
    const llvm::CallingConv::ID convention = function_.getFunction().getCallingConv();
    Reg nextSgpr = firstArgumentSgpr(convention);
    Reg nextVgpr = vgpr(facts_.kind == FunctionKind::Chain ? 8 : 0);
    unsigned pixelInput = 0;
    unsigned unnamedArguments = 0;
    for (const llvm::Argument& argument : function_.getFunction().args()) {
      const std::string name =
          argument.hasName() ? concat("%", argument.getName()) : concat("%", unnamedArguments++);
      const bool isPixelInput =
          facts_.stage == Stage::Ps && !argument.hasInRegAttr() && pixelInput < PixelInputCount;
      if (isPixelInput && (info_.number("psInputAddr") >> pixelInput++ & 1) == 0)
        continue;
      // The first argument of a whole-wave function is its mask of active lanes, which is not passed.
      if (argument.hasByValAttr() ||
          (convention == llvm::CallingConv::AMDGPU_Gfx_WholeWave && argument.getArgNo() == 0))
        continue;
      Reg& next = argument.hasInRegAttr() ? nextSgpr : nextVgpr;
      // Without an SRSRC, arguments fill s[0:3] and go on after the kernel's own inputs.
      if (convention != llvm::CallingConv::AMDGPU_Gfx &&
          convention != llvm::CallingConv::AMDGPU_Gfx_WholeWave && facts_.kind == FunctionKind::Function &&
          next == sgpr(4))
        next = sgpr(16);
      const unsigned count = registerCountOf(argument, function_);
      if (count > lastArgumentRegister(next) + 1 - numberOf(next))
        return;
      add({next, static_cast<std::uint8_t>(count)}, name);
      next = next + count;
    }
  }

  /// Callable functions get the SRSRC and the kernel's own inputs below their arguments.
  Reg firstArgumentSgpr(llvm::CallingConv::ID convention) const {
    if (convention == llvm::CallingConv::AMDGPU_Gfx || convention == llvm::CallingConv::AMDGPU_Gfx_WholeWave)
      return sgpr(4);
    if (facts_.kind == FunctionKind::Function)
      return sgpr(info_.registers("scratchRSrcReg").empty() ? 0 : 16);
    const RegRange buffer = info_.registers("argumentInfo.implicitBufferPtr.reg");
    return buffer.empty() ? sgpr(0) : buffer.last() + 1;
  }

  unsigned lastArgumentRegister(Reg reg) const {
    if (facts_.kind == FunctionKind::Function)
      return isSgpr(reg) ? 29 : 31;
    return isSgpr(reg) ? SgprCount - 2 : 254;
  }

  void addPreloadedArguments() {
    const RegRange first = info_.registers("argumentInfo.firstKernArgPreloadReg.reg");
    if (!first.empty())
      add({first.first, static_cast<std::uint8_t>(info_.number("numKernargPreloadSGPRs"))}, "kernargPreload");
  }

  const llvm::MachineFunction& function_;
  const FunctionInfo& info_;
  CompiledFunction& facts_;
  std::set<Reg> unnamed_;
};

} // namespace

std::string symbolOf(const llvm::GlobalValue& value) {
  llvm::SmallString<64> name;
  llvm::Mangler().getNameWithPrefix(name, &value, /*CannotUsePrivateLabel=*/false);
  return name.str().str();
}

CompiledFunction headOf(const llvm::Function& function, Range name, const Machine& machine) {
  CompiledFunction facts{.name = symbolOf(function), .range = name, .hasCode = false};
  std::tie(facts.kind, facts.stage) = kindOf(function.getCallingConv());
  facts.convention = conventionOf(function);
  facts.cpu = function.getFnAttribute("target-cpu").getValueAsString();
  facts.features = function.getFnAttribute("target-features").getValueAsString();
  facts.waveSize = machine.get().getSubtargetImpl(function)->checkFeatures("+wavefrontsize64") ? 64 : 32;
  facts.workgroupSize = requiredWorkgroupOf(function);
  facts.mostWorkItems = mostWorkItemsOf(function);
  return facts;
}

bool declaresDynamicLds(const llvm::Module& module) {
  return llvm::any_of(module.globals(), [&](const llvm::GlobalVariable& variable) {
    llvm::Type* type = variable.getValueType();
    return variable.getAddressSpace() == llvm::AMDGPUAS::LOCAL_ADDRESS &&
           (!type->isSized() || module.getDataLayout().getTypeAllocSize(type).isZero());
  });
}

bool takesDynamicLds(const llvm::Function& function) {
  return kindOf(function.getCallingConv()).first == FunctionKind::Kernel &&
         llvm::any_of(function.args(), [](const llvm::Argument& argument) {
           const llvm::Type* type = argument.getType();
           return type->isPointerTy() && type->getPointerAddressSpace() == llvm::AMDGPUAS::LOCAL_ADDRESS;
         });
}

void addBodyFacts(const llvm::MachineFunction& function, const FunctionInfo& info, bool isMir,
                  CompiledFunction& facts) {
  // MIR without IR has no calling convention to go by.
  if (facts.kind == FunctionKind::Function && info.text("isEntryFunction") == "true")
    facts.kind = function.getTarget().getTargetTriple().getOS() == llvm::Triple::AMDPAL
                     ? FunctionKind::Shader
                     : FunctionKind::Kernel;
  facts.calls = callsOf(function, facts);
  InputFinder(function, info, facts).find(isMir);
  facts.dynamicVgprBlock = info.number("dynamicVGPRBlockSize");
  if (facts.kind == FunctionKind::Kernel || facts.kind == FunctionKind::Shader)
    facts.ldsSize = info.number("ldsSize");
}

} // namespace wavelens::codegen
