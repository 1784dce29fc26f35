#include "backend/codegen/transcript.h"

#include "backend/codegen/asm_statements.h"
#include "backend/codegen/places.h"
#include "backend/codegen/scanning.h"
#include "text/strings.h"

#include <llvm/CodeGen/AsmPrinter.h>
#include <llvm/CodeGen/AsmPrinterHandler.h>
#include <llvm/CodeGen/MachineInstr.h>

namespace wavelens::codegen {
namespace {

class Listener : public llvm::AsmPrinterHandler {
public:
  explicit Listener(Transcript& transcript) : transcript_(transcript) {}

  void endModule() override {}
  void beginFunction(const llvm::MachineFunction* /*function*/) override {}
  void endFunction(const llvm::MachineFunction* /*function*/) override {}
  void beginInstruction(const llvm::MachineInstr* instruction) override {
    transcript_.beginInstruction(*instruction);
  }
  void endInstruction() override { transcript_.endInstruction(); }

private:
  Transcript& transcript_;
};

bool isInstruction(std::string_view line) {
  return line.starts_with('\t') && !startsWithAny(trimmed(line), {";", "."});
}

/// Resource symbols, the module's head, and the sections that the printer believes it is in.
bool outlastsFunction(std::string_view line) {
  return startsWithAny(line, {"\t.set ", "\t.amdgcn_target", "\t.amdhsa_code_object_version", "\t.text",
                              "\t.section"}) &&
         !contains(line, ".AMDGPU.config");
}

} // namespace

bool Transcript::listenTo(llvm::Pass& pass) {
  auto* printer = dynamic_cast<llvm::AsmPrinter*>(&pass);
  if (!printer)
    return false;
  printer_ = printer;
  printer->addAsmPrinterHandler(std::make_unique<Listener>(*this));
  return true;
}

std::string_view Transcript::takePrinted() {
  const std::string_view text = printed_().substr(taken_);
  taken_ += text.size();
  return text;
}

void Transcript::beginFunction(Range name) {
  output_.assembly += takePrinted();
  name_ = lastPlace_ = name;
  marks_ = {{taken_, name}};
  statements_.clear();
}

std::string_view Transcript::endFunction(bool isKept) {
  const Offset begin = taken_;
  const std::string_view text = takePrinted();
  if (!isKept) {
    for (const std::string_view line : linesOf(text))
      if (outlastsFunction(line))
        output_.assembly += concat(line, '\n');
    return text;
  }
  const Offset shift = output_.assembly.size() - begin;
  for (auto& [statement, pieces] : statements_)
    statement.printed = {statement.printed.begin + shift, statement.printed.end + shift};
  for (Mark mark : marks_) {
    mark.at += shift;
    output_.marks.push_back(mark);
  }
  output_.assembly += text;
  return text;
}

void Transcript::endModule() { output_.assembly += takePrinted(); }

/// What the code generator adds belongs to the instruction before it, or else to the function.
void Transcript::mark(Offset at, const llvm::MachineInstr& instruction) {
  const Range place = placeOf(instruction.getDebugLoc()).value_or(lastPlace_);
  marks_.push_back({at, place, instruction.isInlineAsm()});
  lastPlace_ = place;
}

void Transcript::beginInstruction(const llvm::MachineInstr& instruction) {
  instruction_ = &instruction;
  mark(printed_().size(), instruction);
}

void Transcript::endInstruction() {
  if (instruction_->isBundle())
    markBundle(*instruction_);
  if (instruction_->isInlineAsm()) {
    statements_.push_back(readStatement(*instruction_, *printer_, lastPlace_));
    statements_.back().statement.printed = {marks_.back().at, static_cast<Offset>(printed_().size())};
  }
  instruction_ = nullptr;
  marks_.push_back({static_cast<Offset>(printed_().size()), name_});
}

/// The printer announces a bundle as one instruction.
void Transcript::markBundle(const llvm::MachineInstr& header) {
  const std::string_view text = printed_();
  const llvm::MachineInstr* member = &header;
  for (const std::string_view line : linesOf(text.substr(marks_.back().at))) {
    if (!isInstruction(line))
      continue;
    do {
      if (!member->isBundledWithSucc())
        return;
      member = member->getNextNode();
    } while (member->isMetaInstruction());
    mark(rangeOf(text, line).begin, *member);
  }
}

std::optional<Range> Transcript::placeInProgress() const {
  return instruction_ ? placeOf(instruction_->getDebugLoc()) : std::nullopt;
}

} // namespace wavelens::codegen
