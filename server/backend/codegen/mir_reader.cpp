// Reads MIR with LLVM's parser. That stops at its first error, so it is given the file without the documents
// that have one, and each function stands or falls by itself.
#include "backend/codegen/debug_lines.h"
#include "backend/codegen/machine.h"
#include "backend/codegen/mir_verifier.h"
#include "backend/codegen/places.h"
#include "backend/codegen/scanning.h"
#include "backend/worker/worker.h"
#include "text/odd_characters.h"
#include "text/strings.h"

#include <llvm/CodeGen/MIRParser/MIRParser.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Target/TargetLoweringObjectFile.h>
#include <llvm/Target/TargetMachine.h>

#include <span>

namespace wavelens::codegen {
namespace {

/// Each error costs another run of the parser.
constexpr std::size_t MostParserErrors = 100;

/// One run of the parser over the IR and some of the documents.
class Parse {
public:
  Parse(std::string_view text, const MirLayout& layout, std::span<Definition* const> wanted)
      : text_(text), wanted_(wanted), excerpt_(text) {
    if (layout.irDocument)
      excerpt_.append(*layout.irDocument);
    for (const Definition* definition : wanted)
      excerpt_.append(definition->extent);
    context_.setDiagnosticHandlerCallBack(
        [](const llvm::DiagnosticInfo* info, void* self) { static_cast<Parse*>(self)->onDiagnostic(*info); },
        this);
  }

  /// False if there was an error.
  bool run(const Machine& machine) {
    const auto parser =
        llvm::createMIRParser(llvm::MemoryBuffer::getMemBuffer(excerpt_.text(), "<stdin>"), context_,
                              [&](llvm::Function& standIn) { machine.applyTarget(standIn); });
    workerProgress() = 0;
    module = parser->parseIRModule([&](llvm::StringRef, llvm::StringRef) { return machine.dataLayout(); });
    if (!module)
      return false;
    module->setTargetTriple(machine.get().getTargetTriple());
    for (llvm::Function& function : *module)
      machine.applyTarget(function);
    machineModule = std::make_unique<llvm::MachineModuleInfoWrapperPass>(&machine.get());
    machine.get().getObjFileLowering()->Initialize(machineModule->getMMI().getContext(), machine.get());
    running = this;
    noteProgress();
    const bool failed = parser->parseMachineFunctions(*module, machineModule->getMMI());
    running = nullptr;
    return !failed && !error;
  }

  void onFunction(const llvm::MachineFunction& function) {
    if (!error && parsed < wanted_.size())
      wanted_[parsed++]->function = const_cast<llvm::Function*>(&function.getFunction());
    noteProgress();
  }

private:
  void noteProgress() const {
    workerProgress() = parsed < wanted_.size() ? wanted_[parsed]->extent.begin + 1 : 0;
  }

  void onDiagnostic(const llvm::DiagnosticInfo& info) {
    const auto* parserInfo = llvm::dyn_cast<llvm::DiagnosticInfoMIRParser>(&info);
    if (!parserInfo || info.getSeverity() != llvm::DS_Error || error)
      return;
    const llvm::SMDiagnostic& said = parserInfo->getDiagnostic();
    const Range place = said.getLineNo() > 0 ? placeAt(said) : placeNamedIn(said.getMessage());
    error = llvmDiagnostic(place, withMirCause(said.getMessage(), text_.substr(place.begin, place.size())) +
                                      oddCharacterCause(text_.substr(place.begin)));
  }

  Range placeAt(const llvm::SMDiagnostic& said) const {
    const LineTable lines(excerpt_.text());
    return errorRangeAt(
        text_, excerpt_.original(lines.offset(said.getLineNo() - 1, std::max(said.getColumnNo(), 0))));
  }

  /// For an error that has no place: the virtual register that it names, else the function's name.
  Range placeNamedIn(std::string_view message) const {
    if (parsed >= wanted_.size())
      return {};
    const Definition& definition = *wanted_[parsed];
    constexpr std::string_view Register = "virtual register ";
    const std::size_t at = message.find(Register);
    if (at == std::string_view::npos)
      return definition.name;
    const Range name = tokenAt(message, at + Register.size());
    const std::string_view number = message.substr(name.begin, name.size());
    return findToken(text_, definition.document->body,
                     (number.starts_with('%') ? "" : "%") + std::string(number))
        .value_or(definition.name);
  }

  std::string_view text_;
  std::span<Definition* const> wanted_;
  Excerpt excerpt_;
  llvm::LLVMContext context_;

public:
  static inline Parse* running = nullptr;
  std::unique_ptr<llvm::Module> module;
  std::unique_ptr<llvm::MachineModuleInfoWrapperPass> machineModule;
  /// How many of the documents came before the error.
  std::size_t parsed = 0;
  std::optional<Diagnostic> error;
};

/// The embedded IR is read by itself first, which gives its errors the same places and words as in a .ll
/// file.
bool checkEmbeddedIr(const std::string& text, Range ir, const Machine& machine, Input& input) {
  std::string alone = text.substr(0, ir.end);
  std::replace_if(alone.begin(), alone.begin() + ir.begin, [](char c) { return c != '\n'; }, ' ');
  input.diagnostics = readIr(alone, machine).diagnostics;
  return std::ranges::none_of(input.diagnostics,
                              [](auto& found) { return found.severity == Severity::Error; });
}

/// Marks the documents that have errors, and gives a parse of all others; null if the fault is in none.
std::unique_ptr<Parse> parseSoundDocuments(std::string_view text, const MirLayout& layout,
                                           const Machine& machine, Input& input) {
  std::vector<Definition*> sound;
  for (Definition& definition : input.definitions)
    if (definition.isSound)
      sound.push_back(&definition);
  for (std::size_t first = 0, errors = 0;;) {
    auto parse = std::make_unique<Parse>(text, layout, std::span(sound).subspan(first));
    if (parse->run(machine)) {
      if (first == 0)
        return parse;
      first = 0;
      continue;
    }
    input.diagnostics.push_back(parse->error.value_or(llvmDiagnostic({}, "this is not a MIR file")));
    first += parse->parsed;
    if (first >= sound.size() || (layout.irDocument && !parse->module))
      return nullptr;
    const std::size_t end = ++errors < MostParserErrors ? first + 1 : sound.size();
    if (end > first + 1)
      input.diagnostics.push_back(
          llvmDiagnostic(sound[first + 1]->name,
                         concat("after ", errors, " functions with errors, those from here on were not read"),
                         Severity::Information));
    for (std::size_t i = first; i < end; ++i)
      sound[i]->isSound = false;
    sound.erase(sound.begin() + first, sound.begin() + end);
    first = first < sound.size() ? first : 0;
  }
}

/// Instructions are in the order of the text, so each is on the next line that has its opcode.
void tagInstructions(std::string_view text, Range body, llvm::MachineFunction& function,
                     const PlaceTags& tags, DebugLines& lines) {
  const llvm::TargetInstrInfo& opcodes = *function.getSubtarget().getInstrInfo();
  for (llvm::MachineBasicBlock& block : function)
    for (llvm::MachineInstr& instruction : block.instrs()) {
      const std::optional<Range> opcode = findToken(text, body, opcodes.getName(instruction.getOpcode()));
      if (!opcode)
        return;
      const Offset begin = std::max<Offset>(body.begin, text.rfind('\n', opcode->begin) + 1);
      const Offset end = std::min<std::size_t>(body.end, text.find('\n', opcode->end));
      if (!instruction.isDebugInstr()) {
        const Range place = trimmedCode(text, {begin, end});
        lines.addMachineInstruction(instruction.getDebugLoc(), place);
        instruction.setDebugLoc(tags.tag(place, function.getFunction(), instruction.getDebugLoc()));
      }
      body.begin = opcode->end;
    }
}

/// They make sense only beside the function's debug information.
void dropDebugInstructions(llvm::MachineFunction& function) {
  for (llvm::MachineBasicBlock& block : function)
    for (llvm::MachineInstr& instruction : llvm::make_early_inc_range(block.instrs()))
      if (instruction.isDebugInstr())
        instruction.eraseFromBundle();
  function.getVariableDbgInfo().clear();
}

} // namespace

Input readMir(const Source& source, const Machine& machine) {
  const MirLayout layout = layoutOfMir(source.text);
  Input input;
  for (const MirDocument& document : layout.functions)
    input.definitions.push_back({.name = document.name,
                                 .extent = document.extent,
                                 .isSound = !llvm::is_contained(source.skipped, document.extent.begin),
                                 .document = document});
  if (layout.irDocument && !checkEmbeddedIr(source.text, layout.ir, machine, input))
    return input;
  Parse* parse = parseSoundDocuments(source.text, layout, machine, input).release();
  for (Definition& definition : input.definitions)
    if (!parse || !definition.isSound)
      definition.function = nullptr;
  if (!parse)
    return input;

  input.module = parse->module.get();
  input.machineModule = parse->machineModule.get();
  muteDebugInfo(*input.module);
  const PlaceTags tags(*input.module);
  DebugLines lines;
  for (Definition& definition : input.definitions) {
    if (!definition.function)
      continue;
    workerProgress() = definition.extent.begin + 1;
    llvm::MachineFunction& function = *input.machineModule->getMMI().getMachineFunction(*definition.function);
    lines.addFunction(*definition.function, definition.extent);
    tagInstructions(source.text, definition.document->body, function, tags, lines);
    const std::vector<Diagnostic> errors = verifyMir(source.text, *definition.document, function);
    definition.isSound = errors.empty();
    llvm::append_range(input.diagnostics, errors);
    if (!function.getFunction().getSubprogram())
      dropDebugInstructions(function);
  }
  input.sourceLines = lines.finish();
  workerProgress() = 0;
  return input;
}

} // namespace wavelens::codegen

/// The parser calls MachineFunction::verify after each function, to abort the process on an error. The linker
/// sends that call here (see cmake/llvm.cmake), and the verifier runs later, when instructions have places.
extern "C" bool __wrap__ZNK4llvm15MachineFunction6verifyEPNS_4PassEPKcPNS_11raw_ostreamEb(
    const llvm::MachineFunction* function, llvm::Pass* /*pass*/, const char* /*banner*/,
    llvm::raw_ostream* /*stream*/, bool /*abortOnError*/) {
  if (auto* parse = wavelens::codegen::Parse::running)
    parse->onFunction(*function);
  return true;
}
