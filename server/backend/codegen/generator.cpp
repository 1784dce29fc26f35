#include "backend/codegen/generator.h"

#include "backend/codegen/backend_errors.h"
#include "backend/codegen/dependencies.h"
#include "backend/codegen/facts.h"
#include "backend/codegen/function_info.h"
#include "backend/codegen/places.h"
#include "backend/codegen/scanning.h"
#include "backend/codegen/transcript.h"
#include "backend/worker/worker.h"
#include "text/strings.h"

#include <llvm/Analysis/RuntimeLibcallInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetLoweringObjectFile.h>
#include <llvm/Target/TargetMachine.h>

#include <unistd.h>

#include <set>

namespace wavelens::codegen {
namespace {

/// Looks at each function between two passes, and changes no code.
class Probe : public llvm::MachineFunctionPass {
public:
  explicit Probe(std::function<void(llvm::MachineFunction&)> look)
      : MachineFunctionPass(identity), look_(std::move(look)) {}

  llvm::StringRef getPassName() const override { return "wavelens probe"; }
  void getAnalysisUsage(llvm::AnalysisUsage& usage) const override {
    usage.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(usage);
  }
  bool runOnMachineFunction(llvm::MachineFunction& function) override {
    look_(function);
    return false;
  }

private:
  static inline char identity = 0;
  std::function<void(llvm::MachineFunction&)> look_;
};

std::string occupancyIn(std::string_view assembly) {
  constexpr std::string_view Comment = "\n; Occupancy: ";
  const std::size_t at = assembly.rfind(Comment);
  if (at == std::string_view::npos)
    return {};
  assembly.remove_prefix(at + Comment.size());
  return std::string(assembly.substr(0, assembly.find('\n')));
}

class Generator {
public:
  Generator(const LoadedFile& file, const Task& task, Channel& channel)
      : file_(file), task_(task), channel_(channel), module_(*file.input.module),
        machineModule_(*file.input.machineModule), transcript_([this] { return printed_.str(); }, output_) {}

  [[noreturn]] void run() {
    narrowModule(file_.input, task_);
    for (const FunctionIndex index : task_.compiled)
      indices_[file_.input.definitions[index].function->getName()] = index;
    listenForErrors();
    llvm::legacy::PassManager manager;
    addPasses(manager);
    manager.run(module_);
    transcript_.endModule();
    output_.moduleAssembly = module_.getModuleInlineAsm();
    finish();
  }

private:
  [[noreturn]] void finish() {
    channel_.send(output_, processorTime());
    _exit(0);
  }

  void listenForErrors() {
    module_.getContext().setDiagnosticHandlerCallBack(
        [](const llvm::DiagnosticInfo* info, void* self) {
          static_cast<Generator*>(self)->onDiagnostic(*info);
        },
        this);
    llvm::remove_fatal_error_handler();
    llvm::install_fatal_error_handler(
        [](void* self, const char* reason, bool) { static_cast<Generator*>(self)->onFatalError(reason); },
        this);
  }

  void addPasses(llvm::legacy::PassManager& manager) {
    llvm::TargetMachine& machine = file_.machine.get();
    manager.add(new llvm::TargetLibraryInfoWrapperPass(module_.getTargetTriple()));
    manager.add(new llvm::RuntimeLibraryInfoWrapper(module_.getTargetTriple()));
    const Entrance entrance = task_.compiled.empty() ? Entrance{} : file_.entrances[task_.compiled.front()];
    const std::vector<llvm::Pass*> passes = passesFrom(entrance, file_.machine, machineModule_, stream_);
    machine.getObjFileLowering()->Initialize(machineModule_.getMMI().getContext(), machine);

    const bool lowersFrames =
        llvm::any_of(passes, [](auto* pass) { return nameOf(*pass) == FrameLoweringPass; });
    bool framesAreProbed = lowersFrames;
    for (llvm::Pass* pass : passes) {
      if (!framesAreProbed && dynamic_cast<llvm::MachineFunctionPass*>(pass)) {
        manager.add(new Probe([this](auto& function) { noteLoweredInput(function); }));
        framesAreProbed = true;
      }
      if (nameOf(*pass) == FrameLoweringPass) {
        manager.add(new Probe([this](auto& function) { noteBody(function); }));
        manager.add(pass);
        manager.add(new Probe([this](auto& function) {
          placePrologue(function);
          noteFrame(function);
        }));
      } else if (transcript_.listenTo(*pass)) {
        manager.add(new Probe([this](auto&) { transcript_.beginFunction(facts_.range); }));
        manager.add(pass);
        manager.add(new Probe([this](auto& function) { notePrinted(function); }));
      } else {
        manager.add(pass);
      }
    }
  }

  /// Null for a function that a pass made. Passes also replace functions, so they are found by name.
  const Definition* definitionOf(const llvm::Function* function) const {
    const auto found = function ? indices_.find(function->getName()) : indices_.end();
    return found == indices_.end() ? nullptr : &file_.input.definitions[found->second];
  }

  void noteBody(const llvm::MachineFunction& function) {
    const Definition* definition = definitionOf(&function.getFunction());
    const FunctionInfo info(function);
    facts_ = headOf(function.getFunction(), definition ? definition->name : Range{}, file_.machine);
    addBodyFacts(function, info, definition && definition->document, facts_);
    before_ = registerUseOf(function, info);
  }

  /// Scheduling may yet move it in among the instructions that have places of their own.
  void placePrologue(llvm::MachineFunction& function) const {
    if (function.empty())
      return;
    llvm::DILocation* name = PlaceTags(module_).tag(facts_.range, function.getFunction());
    for (auto code = function.front().instr_begin();
         code != function.front().instr_end() && !code->getDebugLoc(); ++code)
      code->setDebugLoc(name);
  }

  void noteFrame(const llvm::MachineFunction& function) {
    const Definition* definition = definitionOf(&function.getFunction());
    const MirDocument* document = definition && definition->document ? &*definition->document : nullptr;
    const FunctionInfo info(function);
    addFrame(function, info, document, /*isLowered=*/true, facts_);
    addPlacement(function, info, document, before_, facts_);
  }

  void noteLoweredInput(const llvm::MachineFunction& function) {
    noteBody(function);
    before_.reset();
    noteFrame(function);
  }

  void notePrinted(const llvm::MachineFunction& function) {
    const auto index = indices_.find(function.getName());
    const bool isOwned =
        index == indices_.end() ? task_.withAllData : std::ranges::binary_search(task_.owned, index->second);
    facts_.hasCode = isOwned && !spoilt_.contains(function.getName());
    const std::string_view text = transcript_.endFunction(facts_.hasCode);
    if (facts_.hasCode)
      output_.functions.push_back({std::move(facts_), occupancyIn(text), transcript_.takeStatements()});
  }

  /// An error about data starts with the variable's name, or ends with the expression at fault.
  Range placeOfData(std::string_view message) const {
    const std::size_t colon = message.find(": ");
    if (colon == std::string_view::npos)
      return {};
    if (const std::optional<Range> name = findGlobal(file_.text, concat("@", message.substr(0, colon))))
      return *name;
    const std::string_view expression = message.substr(colon + 2);
    const std::size_t at = file_.text.rfind(expression);
    return at == std::string_view::npos ? Range{}
                                        : rangeOf(file_.text, file_.text.substr(at, expression.size()));
  }

  void onDiagnostic(const llvm::DiagnosticInfo& info) {
    std::optional<BackendError> error = errorOf(info, module_);
    if (!error)
      return;
    Diagnostic& diagnostic = error->diagnostic;
    const Definition* definition = definitionOf(error->function);
    if (diagnostic.range.size() == 0)
      diagnostic.range = transcript_.placeInProgress().value_or(definition ? definition->name
                                                                           : placeOfData(diagnostic.message));
    if (error->spoilsCode && error->function)
      spoilt_.insert(error->function->getName().str());
    output_.diagnostics.push_back(std::move(diagnostic));
  }

  [[noreturn]] void onFatalError(std::string_view reason) {
    const llvm::Function* function = functionInProgress(module_);
    const llvm::MachineFunction* code =
        function ? machineModule_.getMMI().getMachineFunction(*function) : nullptr;
    output_ = {.diagnostics = {fatalErrorOf(reason, function, code)},
               .gaveUpOn = function ? function->getName().str() : ""};
    finish();
  }

  const LoadedFile& file_;
  const Task& task_;
  Channel& channel_;
  llvm::Module& module_;
  llvm::MachineModuleInfoWrapperPass& machineModule_;
  llvm::StringMap<FunctionIndex> indices_;
  llvm::SmallString<0> printed_;
  llvm::raw_svector_ostream stream_{printed_};
  Generated output_;
  Transcript transcript_;
  std::set<std::string, std::less<>> spoilt_;
  /// Of the function that is between frame lowering and the printer.
  CompiledFunction facts_;
  std::optional<RegisterUse> before_;
};

} // namespace

void generate(const LoadedFile& file, const Task& task, Channel& channel) {
  Generator(file, task, channel).run();
}

} // namespace wavelens::codegen
