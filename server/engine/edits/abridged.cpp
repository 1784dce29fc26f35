#include "engine/edits/abridged.h"

#include "analysis/code_map.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

namespace wavelens::edits {
namespace {

class Copy {
public:
  Copy(const Program& whole, Abridgement kept) : whole_(whole), kept_(kept) {}

  Program run(const std::string& function, InstructionId exit) {
    program_.files = whole_.files;
    for (const Declaration& declaration : whole_.declarations)
      if (declaration.function == NoSymbol)
        program_.declarations.push_back(declaration);
      else if (whole_.symbols[declaration.function].name == function)
        program_.declarations.emplace_back(declaration).function = 0;
    program_.statedTarget = whole_.statedTarget;
    program_.codeObjectVersion = whole_.codeObjectVersion;
    program_.sections = {{0, kept_.size() + 1}};
    program_.symbols = {{.name = function, .section = 0, .instruction = 0, .isFunction = true}};
    for (const InstructionId id : llvm::seq(kept_.first, kept_.gap))
      add(id);
    for (const InstructionId id : llvm::seq(kept_.resume, kept_.end))
      add(id);
    add(exit);
    const Instruction& last = whole_.instructions[kept_.end - 1];
    program_.instructions.back().address = last.address + last.size;
    program_.forEachSite([&](Site& site) { site.context = adopt(site.context); });
    program_.contexts = std::move(contexts_);
    return std::move(program_);
  }

private:
  void add(InstructionId id) {
    const Instruction& old = whole_.instructions[id];
    Instruction& copy = program_.instructions.emplace_back(old);
    copy.firstOperand = program_.operands.size();
    copy.firstWord = program_.words.size();
    llvm::append_range(program_.words, whole_.encodingOf(old));
    for (const Operand operand : whole_.operandsOf(old))
      program_.operands.push_back(adopt(operand));
    if (const InstructionId target = branchTargetOf(whole_, id); target != NoInstruction)
      program_.operands[copy.firstOperand + old.info().operandOf(Role::Simm16)] = labelAt(target);
  }

  Operand adopt(Operand operand) {
    if (operand.kind() == Operand::Kind::Wide) {
      program_.wideImmediates.push_back(whole_.wideImmediates[operand.index()]);
      return Operand::of(operand.kind(), program_.wideImmediates.size() - 1);
    }
    return operand.kind() == Operand::Kind::Symbolic ? referenceTo(NoSymbol) : operand;
  }

  Operand referenceTo(SymbolId symbol) {
    program_.references.push_back({symbol});
    return Operand::of(Operand::Kind::Symbolic, program_.references.size() - 1);
  }

  Operand labelAt(InstructionId target) {
    const InstructionId id = kept_.first <= target && target <= kept_.gap ? target - kept_.first
                             : kept_.resume <= target && target < kept_.end
                                 ? target - kept_.resume + kept_.seam()
                                 : kept_.size();
    program_.symbols.push_back({.section = 0,
                                .address = whole_.instructions[target].address,
                                .instruction = id,
                                .isTemporary = true});
    return referenceTo(program_.symbols.size() - 1);
  }

  /// Outer contexts come first, as in any program.
  ContextId adopt(ContextId context) {
    std::vector<ContextId> missing;
    for (ContextId id = context; !ids_.contains(id); id = whole_.contexts[id].entry.context)
      missing.push_back(id);
    for (const ContextId id : llvm::reverse(missing)) {
      Site& entry = contexts_.emplace_back(whole_.contexts[id]).entry;
      entry.context = ids_.at(entry.context);
      ids_[id] = contexts_.size() - 1;
    }
    return ids_.at(context);
  }

  const Program& whole_;
  Abridgement kept_;
  Program program_;
  std::vector<Context> contexts_{whole_.contexts[TopLevel]};
  llvm::DenseMap<ContextId, ContextId> ids_{{TopLevel, TopLevel}};
};

} // namespace

std::shared_ptr<const Program> abridged(const Program& whole, const std::string& function, Abridgement kept,
                                        InstructionId exit) {
  return std::make_shared<const Program>(Copy(whole, kept).run(function, exit));
}

} // namespace wavelens::edits
