// Learns how an opcode is written by printing it, changing one operand, and seeing which word changes.
#include "machine.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstPrinter.h>

namespace wavelens::table {
namespace {

struct Printed {
  std::vector<std::string> mnemonics;
  std::vector<std::string> operands;
  std::vector<std::string> modifiers;
};

/// Up to the first blank or comma outside brackets.
llvm::StringRef firstWord(llvm::StringRef text) {
  int depth = 0;
  return text.take_until([&](char c) {
    depth += (c == '[' || c == '(') - (c == ']' || c == ')');
    return depth == 0 && (c == ' ' || c == ',');
  });
}

/// "offset:" for `offset:16`, "vmcnt(" for `vmcnt(0)`, "glc" for `glc`.
llvm::StringRef keyOf(llvm::StringRef word) {
  return word.take_front(std::min(word.find_first_of(":(["), word.size()) + 1);
}

Printed print(const Machine& machine, const llvm::MCSubtargetInfo& subtarget,
              const llvm::MCInst& instruction) {
  std::string text;
  llvm::raw_string_ostream out(text);
  machine.printer->printInst(&instruction, 0, "", subtarget, out);
  Printed printed;
  bool isOperand = false;
  bool isMnemonic = true;
  // The printer says in a comment that a value is invalid.
  for (llvm::StringRef rest = llvm::StringRef(text).split("/*").first.trim(); !rest.empty();) {
    llvm::StringRef word = firstWord(rest);
    rest = rest.drop_front(word.size());
    const bool isBeforeComma = rest.starts_with(",");
    rest = rest.ltrim(", ");
    if (std::exchange(isMnemonic, word == "::")) {
      for (const llvm::StringRef suffix : {"_dpp", "_sdwa", "_e32", "_e64"})
        word.consume_back(suffix);
      printed.mnemonics.push_back(word.str());
      isOperand = true;
      continue;
    }
    // The fields of a packed operand, such as `vmcnt(0)`, may come in any order, as modifiers do.
    if (isOperand && keyOf(word).ends_with("("))
      printed.modifiers.push_back(keyOf(word).str());
    if (isMnemonic || ((isOperand || isBeforeComma) && !keyOf(word).ends_with(":")))
      printed.operands.push_back(word.str());
    else
      printed.modifiers.push_back(keyOf(word).str());
    isOperand = isBeforeComma;
  }
  return printed;
}

class Speller {
public:
  Speller(const Machine& machine, const llvm::MCSubtargetInfo& subtarget, unsigned opcode)
      : machine_(machine), subtarget_(subtarget), description_(machine.instructions->get(opcode)),
        name_(machine.instructions->getName(opcode)) {
    sample_.setOpcode(opcode);
    for (unsigned i = 0; i < description_.getNumOperands(); ++i)
      sample_.addOperand(classOf(i) ? llvm::MCOperand::createReg(classOf(i)->getRegister(0))
                                    : llvm::MCOperand::createImm(0));
    // An export prints only the sources that its last operand enables.
    if (name_.starts_with("EXP_"))
      sample_.getOperand(sample_.size() - 1).setImm(0xF);
    plain_ = print(machine, subtarget, sample_);
    sources_.resize(plain_.operands.size());
    modifiers_.insert(plain_.modifiers.begin(), plain_.modifiers.end());
  }

  Spelling spell(Depth depth) {
    for (unsigned i = 0; i < sample_.size(); ++i)
      if (const llvm::MCRegisterClass* registers = classOf(i); registers && registers->getNumRegs() > 1)
        vary(i, llvm::MCOperand::createReg(registers->getRegister(1)));
    for (unsigned i = 0; i < sample_.size(); ++i)
      if (!classOf(i) && depth == Depth::AllModifiers)
        varyImmediate(i);
      else if (!classOf(i) && llvm::is_contained(sources_, ""))
        vary(i, llvm::MCOperand::createImm(1));
    for (std::size_t word = 0; word < sources_.size(); ++word)
      if (sources_[word].empty())
        sources_[word] = plain_.operands[word].ends_with(')') ? "$0" : plain_.operands[word];
    std::vector<const llvm::MCRegisterClass*> classes;
    classes.reserve(sample_.size());
    for (unsigned i = 0; i < sample_.size(); ++i)
      classes.push_back(classOf(i));
    return {plain_.mnemonics, llvm::join(sources_, ","), modifiers_, classes};
  }

private:
  const llvm::MCRegisterClass* classOf(unsigned operand) const {
    const unsigned mode = subtarget_.getHwMode(llvm::MCSubtargetInfo::HwMode_RegInfo);
    const int id = machine_.instructions->getOpRegClassID(description_.operands()[operand], mode);
    return id < 0 ? nullptr : &machine_.registers->getRegClass(id);
  }

  Printed vary(unsigned operand, llvm::MCOperand value) {
    llvm::MCInst changed = sample_;
    changed.getOperand(operand) = value;
    Printed printed = print(machine_, subtarget_, changed);
    modifiers_.insert(printed.modifiers.begin(), printed.modifiers.end());
    for (std::size_t word = 0; word < std::min(sources_.size(), printed.operands.size()); ++word)
      if (printed.operands[word] != plain_.operands[word] && (value.isReg() || sources_[word].empty()))
        sources_[word] += "$" + std::to_string(operand);
    // A modifier that is the only word looks like an operand.
    if (sources_.empty() && !printed.operands.empty() && llvm::isAlpha(printed.operands[0][0]))
      modifiers_.insert(keyOf(printed.operands[0]).str());
    return printed;
  }

  void varyImmediate(unsigned operand) {
    vary(operand, llvm::MCOperand::createImm(1));
    // The printer does not survive a selector of SDWA that is out of range.
    if (name_.contains("sdwa"))
      return;
    for (const int bit : {2, 3, 4, 8, 16, 32, 0x80, 0x800})
      vary(operand, llvm::MCOperand::createImm(bit));
    if (!name_.contains("dpp"))
      return;
    constexpr int FetchInactive = 0xEA;
    for (const int control :
         {FetchInactive, 0x101, 0x111, 0x121, 0x130, 0x134, 0x138, 0x13C, 0x140, 0x141, 0x142, 0x151, 0x160})
      if (const Printed printed = vary(operand, llvm::MCOperand::createImm(control));
          control != FetchInactive && !llvm::is_contained(plain_.modifiers, "quad_perm:"))
        break;
  }

  const Machine& machine_;
  const llvm::MCSubtargetInfo& subtarget_;
  const llvm::MCInstrDesc& description_;
  llvm::StringRef name_;
  llvm::MCInst sample_;
  Printed plain_;
  /// For each operand of `plain_`, the operands of the MCInst that it shows.
  std::vector<std::string> sources_;
  std::set<std::string> modifiers_;
};

} // namespace

Spelling spell(const Machine& machine, const llvm::MCSubtargetInfo& subtarget, unsigned opcode, Depth depth) {
  return Speller(machine, subtarget, opcode).spell(depth);
}

} // namespace wavelens::table
