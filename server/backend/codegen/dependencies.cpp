#include "backend/codegen/dependencies.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

#include <set>

namespace wavelens::codegen {
namespace {

/// What a function costs before its first instruction.
constexpr std::uint32_t BaseWeight = 8;

bool isLds(const llvm::GlobalValue& value) {
  return value.getAddressSpace() == llvm::AMDGPUAS::LOCAL_ADDRESS;
}

/// The globals that a constant names itself, not those in their initialisers.
void collectGlobals(const llvm::Constant& root, llvm::SetVector<const llvm::GlobalValue*>& globals) {
  llvm::SmallSetVector<const llvm::Constant*, 8> constants;
  constants.insert(&root);
  for (std::size_t i = 0; i < constants.size(); ++i) {
    if (const auto* global = llvm::dyn_cast<llvm::GlobalValue>(constants[i])) {
      globals.insert(global);
      continue;
    }
    for (const llvm::Value* operand : constants[i]->operand_values())
      if (const auto* inner = llvm::dyn_cast<llvm::Constant>(operand);
          inner && !llvm::isa<llvm::ConstantData>(inner))
        constants.insert(inner);
  }
}

/// Passes gather these from all over the module, or number them in its order.
bool hasModuleWideParts(const llvm::Module& module) {
  if (!module.alias_empty() || !module.ifunc_empty() || !module.getModuleInlineAsm().empty() ||
      module.getNamedValue("llvm.global_ctors") || module.getNamedValue("llvm.global_dtors") ||
      module.getNamedValue("printf"))
    return true;
  std::set<std::string> targetIds;
  for (const llvm::Function& function : module) {
    if (function.isDeclaration())
      continue;
    if (function.isVarArg() || function.hasFnAttribute(llvm::Attribute::SanitizeAddress) ||
        llvm::any_of(function, [](const llvm::BasicBlock& block) { return block.hasAddressTaken(); }))
      return true;
    std::string id;
    for (const llvm::StringRef feature :
         llvm::split(function.getFnAttribute("target-features").getValueAsString(), ','))
      if (feature.ends_with("xnack") || feature.ends_with("sramecc"))
        id += feature;
    targetIds.insert(id);
  }
  return targetIds.size() > 1;
}

class DependencyFinder {
public:
  DependencyFinder(const Input& input, Outline& outline) : input_(input), outline_(outline) {
    for (FunctionIndex index = 0; index < input.definitions.size(); ++index)
      if (input.definitions[index].function)
        indices_[input.definitions[index].function] = index;
  }

  void find() {
    outline_.isIndivisible = hasModuleWideParts(*input_.module);
    for (const llvm::GlobalVariable& variable : input_.module->globals())
      if (variable.hasInitializer())
        collectGlobals(*variable.getInitializer(), initialisers_[&variable]);
    for (FunctionIndex index = 0; index < input_.definitions.size(); ++index)
      if (outline_.functions[index].isSound)
        scan(index);
    findCallers();
  }

private:
  bool isCompiled(const llvm::Value* value) const {
    const auto found = indices_.find(value);
    return found != indices_.end() && outline_.functions[found->second].isSound;
  }

  void scan(FunctionIndex index) {
    const llvm::Function& function = *input_.definitions[index].function;
    OutlinedFunction& outlined = outline_.functions[index];
    llvm::SetVector<const llvm::GlobalValue*> globals;
    outlined.weight = BaseWeight;
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      ++outlined.weight;
      for (const llvm::Value* operand : instruction.operand_values())
        if (llvm::isa<llvm::Constant>(operand) && !llvm::isa<llvm::ConstantData>(operand))
          collectGlobals(*llvm::cast<llvm::Constant>(operand), globals);
      if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction))
        scanCall(*call, outlined);
    }
    if (const llvm::MachineFunction* code = input_.machineModule->getMMI().getMachineFunction(function))
      scanMachineCode(*code, outlined, globals);

    for (std::size_t i = 0; i < globals.size(); ++i)
      if (const auto inner = initialisers_.find(globals[i]); inner != initialisers_.end())
        globals.insert_range(inner->second);
    for (const llvm::GlobalValue* global : globals)
      addReference(index, *global);
  }

  void scanCall(const llvm::CallBase& call, OutlinedFunction& outlined) {
    const llvm::Value* callee = call.getCalledOperand();
    if (const auto* assembly = llvm::dyn_cast<llvm::InlineAsm>(callee)) {
      outline_.isIndivisible |= llvm::StringRef(assembly->getAsmString()).contains(".macro");
      return;
    }
    const llvm::StringRef name = callee->getName();
    if (name.starts_with("llvm.amdgcn.cs.chain") || name.starts_with("llvm.amdgcn.call.whole.wave"))
      callee = call.arg_empty() ? callee : call.getArgOperand(0);
    else if (call.getIntrinsicID() != llvm::Intrinsic::not_intrinsic)
      return;
    outlined.needsAllCallable |= !isCompiled(callee);
  }

  void scanMachineCode(const llvm::MachineFunction& code, OutlinedFunction& outlined,
                       llvm::SetVector<const llvm::GlobalValue*>& globals) const {
    for (const llvm::MachineBasicBlock& block : code)
      for (const llvm::MachineInstr& instruction : block.instrs()) {
        ++outlined.weight;
        bool namesDefinition = false;
        for (const llvm::MachineOperand& operand : instruction.operands())
          if (operand.isGlobal()) {
            globals.insert(operand.getGlobal());
            namesDefinition |= isCompiled(operand.getGlobal());
          }
        outlined.needsAllCallable |= instruction.isCall() && !namesDefinition;
      }
  }

  void addReference(FunctionIndex user, const llvm::GlobalValue& global) {
    // Outside kernels, LDS and named barriers are laid out by a look at all kernels.
    const bool isKernel = outline_.functions[user].facts.kind == FunctionKind::Kernel;
    outline_.isIndivisible |= isLds(global) && (!isKernel || holdsBarrier(*global.getValueType()));
    const auto found = indices_.find(&global);
    if (found == indices_.end())
      return;
    outline_.functions[user].needs.push_back(found->second);
    if (dependsOnUsers(llvm::cast<llvm::Function>(global)))
      outline_.functions[found->second].needs.push_back(user);
  }

  static bool holdsBarrier(const llvm::Type& outer) {
    const llvm::Type* type = &outer;
    while (type->getNumContainedTypes() > 0)
      type = type->getContainedType(0);
    return type->isTargetExtTy();
  }

  /// An internal function saves no registers unless someone takes its address or makes a tail call to it.
  bool dependsOnUsers(const llvm::Function& function) {
    const auto [known, isNew] = dependsOnUsers_.try_emplace(&function);
    if (isNew)
      known->second =
          function.hasLocalLinkage() &&
          (function.hasAddressTaken() ||
           (function.doesNotRecurse() && llvm::any_of(function.users(), [](const llvm::User* user) {
              return llvm::isa<llvm::CallInst>(user) && llvm::cast<llvm::CallInst>(user)->isTailCall();
            })));
    return known->second;
  }

  void findCallers() {
    llvm::SetVector<FunctionIndex> reached;
    for (FunctionIndex index = 0; index < input_.definitions.size(); ++index)
      if (const llvm::Function* function = input_.definitions[index].function;
          isCompiled(function) && (!function->hasLocalLinkage() || function->hasAddressTaken()))
        reached.insert(index);
    for (std::size_t i = 0; i < reached.size(); ++i)
      for (const FunctionIndex callee : outline_.functions[reached[i]].needs)
        if (reached.insert(callee))
          outline_.functions[callee].caller = reached[i];
  }

  const Input& input_;
  Outline& outline_;
  llvm::DenseMap<const llvm::Value*, FunctionIndex> indices_;
  llvm::DenseMap<const llvm::Value*, llvm::SetVector<const llvm::GlobalValue*>> initialisers_;
  llvm::DenseMap<const llvm::Function*, bool> dependsOnUsers_;
};

void makeExternal(llvm::Function& function) {
  const bool wasLocal = function.isDSOLocal();
  const std::string name = function.hasPrivateLinkage() ? (".L" + function.getName()).str() : "";
  function.setLinkage(llvm::GlobalValue::ExternalLinkage);
  function.setDSOLocal(wasLocal);
  if (!name.empty())
    function.setName(name);
}

void dropUnusedData(llvm::Module& module) {
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(module.globals())) {
    llvm::SetVector<const llvm::GlobalValue*> named;
    variable.removeDeadConstantUsers();
    if (variable.use_empty() && variable.hasInitializer())
      collectGlobals(*variable.getInitializer(), named);
    // One that names a function stays, since taking its address changes the function's code.
    if (variable.use_empty() && named.empty())
      variable.eraseFromParent();
  }
}

} // namespace

void addDependencies(const Input& input, Outline& outline) { DependencyFinder(input, outline).find(); }

void narrowModule(const Input& input, const Task& task) {
  llvm::SmallPtrSet<const llvm::Function*, 16> kept;
  llvm::SmallVector<llvm::Function*> called;
  for (const FunctionIndex index : task.compiled) {
    llvm::Function* function = input.definitions[index].function;
    kept.insert(function);
    if (function->hasLocalLinkage() && !function->use_empty())
      called.push_back(function);
  }
  for (llvm::Function& function : *input.module) {
    if (function.isDeclaration() || kept.contains(&function))
      continue;
    // Its MIR stays, since no pass looks at a declaration. To free it, this process would have to copy the
    // memory that it shares with the worker, for each part again.
    makeExternal(function);
    function.deleteBody();
    function.setComdat(nullptr);
  }
  // LLVM skips an internal function that nothing calls, as happens when its caller did not compile.
  for (llvm::Function* function : called)
    if (function->use_empty() && !function->hasFnAttribute(llvm::Attribute::AlwaysInline))
      makeExternal(*function);
  const bool isIr = input.definitions.empty() || !input.definitions.front().document;
  if (isIr && !task.withAllData)
    dropUnusedData(*input.module);
}

} // namespace wavelens::codegen
