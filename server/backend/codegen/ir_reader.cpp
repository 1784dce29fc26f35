// Reads IR with LLVM's parser, and finds the place of each function and instruction.
#include "backend/codegen/debug_lines.h"
#include "backend/codegen/ir_verifier.h"
#include "backend/codegen/machine.h"
#include "backend/codegen/newer_ir.h"
#include "backend/codegen/places.h"
#include "backend/codegen/scanning.h"
#include "text/odd_characters.h"
#include "text/strings.h"

#include <llvm/AsmParser/AsmParserContext.h>
#include <llvm/AsmParser/LLParser.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Target/TargetMachine.h>

namespace wavelens::codegen {
namespace {

class IrReader {
public:
  /// If there is a `respelt` text, LLVM parses that one. All places are in `text`.
  IrReader(const std::string& text, const Translation* respelt, const Machine& machine)
      : text_(text), respelt_(respelt), parsedText_(respelt ? respelt->text : text), lines_(parsedText_),
        machine_(machine), module_(*new llvm::Module("<stdin>", *new llvm::LLVMContext)) {}

  bool isParsed() const { return isParsed_; }

  Input read() {
    isParsed_ = parse();
    if (!isParsed_)
      return std::move(input_);
    module_.setTargetTriple(machine_.get().getTargetTriple());
    findDefinitions();
    const bool isSound = verifyIr(text_, module_, places_, input_);
    warnOfUnknownIntrinsics();
    for (llvm::Function& function : module_)
      machine_.applyTarget(function);
    if (isSound) {
      tagInstructions();
      input_.module = &module_;
    }
    return std::move(input_);
  }

private:
  bool parse() {
    if (text_.starts_with("BC\xC0\xDE")) {
      input_.diagnostics.push_back(llvmDiagnostic({}, "this is LLVM bitcode; llvm-dis turns it into text"));
      return false;
    }
    llvm::SourceMgr sources;
    sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(parsedText_), {});
    llvm::SMDiagnostic error;
    // Upgrading debug information would run the verifier, and abort where it fails.
    if (!llvm::LLParser(parsedText_, sources, error, &module_, nullptr, module_.getContext(), nullptr,
                        &parsed_)
             .Run(/*UpgradeDebugInfo=*/false,
                  [&](llvm::StringRef, llvm::StringRef) { return machine_.dataLayout(); }))
      return true;
    const char* at = error.getLoc().getPointer();
    const bool isInText = at >= parsedText_.data() && at <= parsedText_.data() + parsedText_.size();
    const auto offset = static_cast<Offset>(at - parsedText_.data());
    const Range token = isInText ? errorRangeAt(text_, asWritten({offset, offset}).begin) : Range{};
    const std::string_view spelling = std::string_view(text_).substr(token.begin, token.size());
    input_.diagnostics.push_back(
        llvmDiagnostic(token, withIntrinsicCause(error.getMessage(), spelling, module_) +
                                  oddCharacterCause(std::string_view(text_).substr(token.begin))));
    return false;
  }

  Range asWritten(Range parsed) const { return respelt_ ? respelt_->siteOf(parsed).range : parsed; }

  Range rangeOf(const llvm::FileLocRange& range) const {
    return asWritten(
        {lines_.offset(range.Start.Line, range.Start.Col), lines_.offset(range.End.Line, range.End.Col)});
  }

  void findDefinitions() {
    // The assembly printer would number these as it meets them, which differs from part to part.
    unsigned unnamed = 0;
    for (llvm::GlobalValue& value : module_.global_values())
      if (!value.hasName())
        value.setName(concat("__unnamed_", ++unnamed));
    for (llvm::Function& function : module_) {
      const std::optional<llvm::FileLocRange> location = parsed_.getFunctionLocation(&function);
      if (function.isDeclaration() || !location)
        continue;
      const Range extent = rangeOf(*location);
      input_.definitions.push_back({&function, tokenAt(text_, text_.find('@', extent.begin)), extent});
      for (const llvm::BasicBlock& block : function)
        findInstructions(block, extent);
    }
    std::ranges::sort(input_.definitions, {}, &Definition::extent);
  }

  /// The parser replaces calls of old intrinsics, and keeps the places of those it has freed. A new
  /// instruction gets the text between its neighbours.
  void findInstructions(const llvm::BasicBlock& block, Range function) {
    const std::optional<llvm::FileLocRange> location = parsed_.getBlockLocation(&block);
    Range rest = location ? rangeOf(*location) : function;
    std::vector<const llvm::Instruction*> unplaced;
    for (const llvm::Instruction& instruction : block) {
      const std::optional<llvm::FileLocRange> found = parsed_.getInstructionLocation(&instruction);
      const Range place = found ? rangeOf(*found) : Range{};
      if (!found || place.begin < rest.begin || place.end > rest.end) {
        unplaced.push_back(&instruction);
        continue;
      }
      for (const llvm::Instruction* upgraded : std::exchange(unplaced, {}))
        places_[upgraded] = lastLineOfCode({rest.begin, place.begin}).value_or(place);
      places_[&instruction] = place;
      rest.begin = place.end;
    }
  }

  std::optional<Range> lastLineOfCode(Range gap) const {
    const Range code = trimmedCode(text_, gap);
    if (code.size() == 0)
      return std::nullopt;
    const auto lineStart = static_cast<Offset>(text_.rfind('\n', code.end - 1) + 1);
    return trimmedCode(text_, {std::max(code.begin, lineStart), code.end});
  }

  /// llc compiles these without a word, into calls that can never be linked.
  void warnOfUnknownIntrinsics() {
    for (const llvm::Function& function : module_) {
      if (!function.isIntrinsic() || function.getIntrinsicID() != llvm::Intrinsic::not_intrinsic ||
          function.use_empty())
        continue;
      const std::string name = "@" + function.getName().str();
      input_.diagnostics.push_back(llvmDiagnostic(
          findGlobal(text_, name).value_or(Range{}),
          concat("LLVM 22 has no intrinsic ", name,
                 ", and takes it for an external function; the file may be written for another version"),
          Severity::Warning));
    }
  }

  void readSourceLines() {
    DebugLines lines;
    for (const Definition& definition : input_.definitions) {
      if (!definition.function || !definition.isSound)
        continue;
      lines.addFunction(*definition.function, definition.extent);
      for (const llvm::Instruction& instruction : llvm::instructions(*definition.function))
        if (const auto found = places_.find(&instruction); found != places_.end())
          lines.addInstruction(instruction, found->second);
    }
    input_.sourceLines = lines.finish();
  }

  void tagInstructions() {
    muteDebugInfo(module_);
    readSourceLines();
    const PlaceTags tags(module_);
    for (llvm::Function& function : module_)
      for (llvm::Instruction& instruction : llvm::instructions(function))
        if (const auto found = places_.find(&instruction); found != places_.end())
          instruction.setDebugLoc(tags.tag(found->second, function, instruction.getDebugLoc()));
  }

  const std::string& text_;
  const Translation* respelt_;
  const std::string& parsedText_;
  LineTable lines_;
  bool isParsed_ = false;
  const Machine& machine_;
  llvm::Module& module_;
  llvm::AsmParserContext parsed_;
  InstructionPlaces places_;
  Input input_;
};

} // namespace

Input readIr(const std::string& text, const Machine& machine) {
  IrReader reader(text, nullptr, machine);
  Input input = reader.read();
  const std::optional<Translation> respelt = reader.isParsed() ? std::nullopt : inOlderSpelling(text);
  if (respelt)
    return IrReader(text, &*respelt, machine).read();
  return input;
}

} // namespace wavelens::codegen
