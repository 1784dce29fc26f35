#include "backend/codegen/asm_statements.h"

#include "backend/codegen/places.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/CodeGen/AsmPrinter.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/MC/MCSymbol.h>

namespace wavelens::codegen {
namespace {

using Flag = llvm::InlineAsm::Flag;
using Kind = AsmOperand::Kind;

const char* textOf(const llvm::MachineInstr& instruction) {
  return instruction.getOperand(llvm::InlineAsm::MIOp_AsmString).getSymbolName();
}

/// The statement itself, also where it was inlined.
std::optional<Range> ownPlaceOf(const llvm::DILocation* tag) {
  return tag ? placeOf(tag->getFilename(), tag->getLine(), tag->getColumn()) : std::nullopt;
}

/// A pass that moves an instruction to another block drops its tag, but it still points to the text of its
/// call.
std::optional<Range> placeOfStatement(const llvm::MachineInstr& instruction) {
  if (const std::optional<Range> place = ownPlaceOf(instruction.getDebugLoc()))
    return place;
  for (const llvm::Instruction& candidate : llvm::instructions(instruction.getMF()->getFunction()))
    if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&candidate);
        call && call->isInlineAsm() &&
        llvm::cast<llvm::InlineAsm>(call->getCalledOperand())->getAsmString().data() == textOf(instruction))
      return ownPlaceOf(call->getDebugLoc());
  return std::nullopt;
}

class StatementReader {
public:
  StatementReader(const llvm::MachineInstr& instruction, llvm::AsmPrinter& printer)
      : instruction_(instruction), printer_(printer) {}

  PrintedStatement read(Range nearby) {
    result_.statement.place = placeOfStatement(instruction_).value_or(nearby);
    result_.statement.isOrdered = instruction_.hasUnmodeledSideEffects() || instruction_.mayStore();
    readOperands();
    readText();
    return std::move(result_);
  }

private:
  /// Each `$N` is a flag word and the operands that it counts. Implicit operands may follow the last.
  void readOperands() {
    const unsigned count = instruction_.getNumOperands();
    unsigned index = llvm::InlineAsm::MIOp_FirstOperand;
    while (index < count && instruction_.getOperand(index).isImm()) {
      const Flag flag(instruction_.getOperand(index).getImm());
      const unsigned end = std::min(count, index + 1 + flag.getNumOperandRegisters());
      groups_.push_back(index + 1);
      for (++index; index < end; ++index)
        addOperand(instruction_.getOperand(index), flag, groups_.size() - 1);
    }
    for (; index < count; ++index)
      if (const llvm::MachineOperand& operand = instruction_.getOperand(index); operand.isReg())
        addOperand(operand,
                   Flag(operand.isDef() ? llvm::InlineAsm::Kind::Clobber : llvm::InlineAsm::Kind::RegUse, 1),
                   groups_.size());
  }

  void addOperand(const llvm::MachineOperand& operand, Flag flag, unsigned number) {
    if (!operand.isReg() || !operand.getReg().isPhysical())
      return;
    std::vector<AsmOperand>& operands = result_.statement.operands;
    unsigned registerClass = 0;
    AsmOperand added{.kind = flag.isClobberKind() ? Kind::Clobber
                             : operand.isDef()    ? Kind::Output
                                                  : Kind::Input,
                     .number = number,
                     .allocated = registersOf(operand.getReg().id()),
                     .isFixed = flag.isMemKind() || !flag.hasRegClassConstraint(registerClass),
                     .isEarlyClobber = flag.isRegDefEarlyClobberKind() || operand.isEarlyClobber(),
                     .isUndefined = operand.isUse() && operand.isUndef(),
                     .isUnused = operand.isDef() && operand.isDead()};
    if (unsigned tiedTo = 0; flag.isUseOperandTiedToDef(tiedTo))
      for (AsmOperand& output : operands)
        if (output.number == tiedTo && output.allocated == added.allocated) {
          output.isTied = added.isTied = true;
          output.isUndefined = added.isUndefined;
          added.isFixed = output.isFixed;
        }
    operands.push_back(added);
  }

  /// LLVM's own expansion is private to the printer, and gives only the allocated registers.
  void readText() {
    result_.pieces.emplace_back();
    // Of `$(a$|b$)`, AMDGPU takes the first.
    bool isOtherDialect = false;
    for (llvm::StringRef rest = textOf(instruction_); !rest.empty();) {
      const llvm::StringRef plain = rest.take_until([](char c) { return c == '$'; });
      rest = rest.drop_front(plain.size());
      if (!isOtherDialect)
        result_.pieces.back().text += plain;
      if (!rest.consume_front("$") || rest.consume_front("("))
        continue;
      if (rest.starts_with("|") || rest.starts_with(")")) {
        isOtherDialect = rest.starts_with("|");
        rest = rest.drop_front();
        continue;
      }
      const bool isBraced = rest.consume_front("{");
      const llvm::StringRef reference = isBraced                ? rest.split('}').first
                                        : rest.starts_with("$") ? rest.take_front()
                                                                : rest.take_while(llvm::isDigit);
      rest = rest.substr(reference.size() + (isBraced ? 1 : 0));
      if (!isOtherDialect)
        addReference(reference);
    }
  }

  /// "1", "1:n", ":uid" or "$".
  void addReference(llvm::StringRef reference) {
    llvm::raw_string_ostream text(result_.pieces.back().text);
    const auto [digits, modifier] = reference.split(':');
    unsigned number = 0;
    if (reference == "$") {
      text << '$';
    } else if (digits.empty() && llvm::is_contained({"uid", "comment", "private"}, modifier)) {
      printer_.PrintSpecial(&instruction_, text, modifier);
    } else if (!digits.getAsInteger(10, number) && number < groups_.size() &&
               groups_[number] < instruction_.getNumOperands()) {
      const llvm::MachineOperand& operand = instruction_.getOperand(groups_[number]);
      if (operand.isReg()) {
        result_.pieces.back().operand = number;
        result_.pieces.emplace_back();
      } else if (operand.isMBB()) {
        text << operand.getMBB()->getSymbol()->getName();
      } else {
        printer_.PrintAsmOperand(&instruction_, groups_[number],
                                 modifier.empty() ? nullptr : modifier.str().c_str(), text);
      }
    }
  }

  const llvm::MachineInstr& instruction_;
  llvm::AsmPrinter& printer_;
  /// For each `$N`, the index of its first operand.
  std::vector<unsigned> groups_;
  PrintedStatement result_;
};

} // namespace

PrintedStatement readStatement(const llvm::MachineInstr& instruction, llvm::AsmPrinter& printer,
                               Range nearby) {
  return StatementReader(instruction, printer).read(nearby);
}

} // namespace wavelens::codegen
