// LLVM's assembler and instruction printer for one GPU, and the two questions that we put to them.
#pragma once

#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>

#include <memory>
#include <set>
#include <string>
#include <vector>

namespace wavelens::table {

struct Machine {
  Machine();
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget(const std::string& gpu, const char* features = "") const;

  llvm::Triple triple{"amdgcn--"};
  const llvm::Target* target = nullptr;
  std::unique_ptr<llvm::MCRegisterInfo> registers;
  std::unique_ptr<llvm::MCInstrInfo> instructions;
  std::unique_ptr<llvm::MCAsmInfo> syntax;
  std::unique_ptr<llvm::MCInstPrinter> printer;
};

/// For each mnemonic, whether the GPU has it in either wave size.
std::vector<bool> probe(const Machine& machine, const std::string& gpu,
                        const std::vector<std::string>& mnemonics);

struct Spelling {
  /// Without a suffix such as `_e32`. A VOPD instruction has two.
  std::vector<std::string> mnemonics;
  /// See reference/instruction_table.h.
  std::string operands;
  std::set<std::string> modifiers;
  std::vector<const llvm::MCRegisterClass*> classes;
};

enum class Depth { Operands, AllModifiers };

Spelling spell(const Machine& machine, const llvm::MCSubtargetInfo& subtarget, unsigned opcode, Depth depth);

} // namespace wavelens::table
