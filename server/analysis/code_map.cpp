#include "analysis/code_map.h"

namespace wavelens {

CodeMap::CodeMap(const Program& program)
    : program_(program), startsBlock_(program.instructions.size() + 1),
      isBranchTarget_(program.instructions.size() + 1) {
  for (const Symbol& symbol : program.symbols)
    if (symbol.isCode())
      startsBlock_[symbol.instruction] = true;
  isLabelled_ = startsBlock_;
  for (const Section& section : program.sections)
    startsBlock_[section.end] = true;
  linkRegisters_.add({ReturnAddress, 1});
  for (InstructionId id = 0; id < program.instructions.size(); ++id) {
    const Instruction& instruction = program.instructions[id];
    const OpcodeInfo& info = instruction.info();
    hasScratchInstructions_ |= info.is(Trait::FlatScratch);
    if (info.control == Control::Next)
      continue;
    startsBlock_[id + 1] = true;
    if (info.control == Control::DirectCall || info.control == Control::IndirectCall)
      linkRegisters_.add({program.registers(instruction, Role::Sdst).first, 1});
    if (const InstructionId target = targetOf(id); target != NoInstruction) {
      startsBlock_[target] = true;
      if (info.control != Control::DirectCall)
        isBranchTarget_[target] = true;
    }
  }
}

InstructionId branchTargetOf(const Program& program, InstructionId branch) {
  const Instruction& instruction = program.instructions[branch];
  const Control control = instruction.info().control;
  if (control != Control::Branch && control != Control::ConditionalBranch && control != Control::DirectCall)
    return NoInstruction;
  const Operand operand = program.operand(instruction, Role::Simm16);
  if (const std::optional<std::int64_t> words = program.immediate(operand))
    return program.instructionAt(program.sectionOf(branch), std::int64_t{instruction.address} + 4 +
                                                                static_cast<std::int16_t>(*words) * 4);
  if (operand.kind() != Operand::Kind::Symbolic)
    return NoInstruction;
  const Reference& reference = program.references[operand.index()];
  if (reference.symbol == NoSymbol || !program.symbols[reference.symbol].isCode())
    return NoInstruction;
  const Symbol& label = program.symbols[reference.symbol];
  const Section& section = program.sections[label.section];
  if (reference.addend != 0)
    return program.instructionAt(section, label.address + reference.addend);
  return label.instruction < section.end ? label.instruction : NoInstruction;
}

const CodeMap& codeMapOf(const Analysis& analysis) {
  return analysis.results.get("code map", [&] { return CodeMap(*analysis.program); });
}

} // namespace wavelens
