// An instruction's operands with their names, kinds and widths, from LLVM's instruction tables.
#pragma once

#include "isa/opcodes.h"
#include "target/gpu.h"

namespace wavelens::reference {

struct OperandForm {
  /// "vdst", or the word itself where only one may stand, such as "vcc" or "off".
  std::string name;
  /// "32-bit VGPR, SGPR or constant"; empty for a fixed word.
  std::string kind;
  Usage usage;
  /// The operands of the llvm::MCInst that it shows: several for a list of addresses, none for a fixed word.
  std::vector<unsigned> indexes;
};

struct InstructionForm {
  Opcode opcode = Opcode::Opaque;
  /// With the suffix that picks this form.
  std::string mnemonic;
  std::vector<OperandForm> operands;
  /// A key ends in `:` or `(` if it takes a value.
  std::vector<std::string_view> modifiers;
};

/// The plainest first. `gpu` may be null; where it lacks the mnemonic, the forms are those of another GPU.
std::vector<InstructionForm> formsOf(std::string_view mnemonic, const Gpu* gpu);
/// In the order of assembly. The halves of a VOPD instruction have a "::" between them.
std::vector<OperandForm> writtenOperands(Opcode opcode, const Gpu* gpu);
/// The `indexes` of writtenOperands, one after another.
std::vector<unsigned> writtenOrder(Opcode opcode);
/// In the order of MIR, which spells them all out.
std::vector<OperandForm> machineOperands(Opcode opcode, const Gpu* gpu);
/// How many of machineOperands stand before the `=`.
unsigned resultCount(Opcode opcode);
/// "VOP1", "VOP2 with DPP", "GLOBAL"; empty for a pseudo-instruction that has none.
std::string encodingOf(Opcode opcode);

/// Those that MIR may hold, sorted.
const std::vector<std::pair<std::string_view, Opcode>>& machineOpcodes();

struct RegisterClass {
  /// In MIR's lower case.
  std::string name;
  unsigned bits = 0;
  /// "VGPR", "VGPR or AGPR".
  std::string files;
  unsigned size = 0;
  /// Its first and its last member, as MIR spells them.
  std::string first;
  std::string last;
};

const std::vector<RegisterClass>& registerClasses();
const RegisterClass* registerClassNamed(std::string_view name);

} // namespace wavelens::reference
