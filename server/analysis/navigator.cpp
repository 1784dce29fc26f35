#include "analysis/navigator.h"

namespace wavelens {

/// A line that did not assemble has no size, so a function that follows it has the same address. That
/// function is meant.
static InstructionId pastUnreadLines(const Function& caller, InstructionId target) {
  const std::vector<Instruction>& all = caller.program().instructions;
  for (InstructionId id = target; id < all.size() && all[id].address == all[target].address; ++id)
    if (caller.analysis->functionStartingAt(id) != NoFunction)
      return id;
  return target;
}

Destinations Navigator::destinationsOf(InstructionId id, const State& state) const {
  const Instruction& instruction = program.instructions[id];
  const OpcodeInfo& info = instruction.info();
  Destinations found;
  const auto reach = [&](InstructionId target) {
    const FunctionId callee =
        target == NoInstruction ? NoFunction : function.analysis->functionStartingAt(target);
    // A branch back to a function's first instruction is a loop.
    if (callee != NoFunction && (target != function.first || info.control != Control::Branch))
      found.functions.emplace_back(callee, NoSymbol);
    else if (target != NoInstruction)
      found.local.push_back(target);
    else
      found.isOpen = true;
  };

  if (info.control == Control::Branch || info.control == Control::DirectCall) {
    const Operand operand = program.operand(instruction, Role::Simm16);
    const SymbolId symbol =
        operand.kind() == Operand::Kind::Symbolic ? program.references[operand.index()].symbol : NoSymbol;
    if (info.control == Control::DirectCall && symbol != NoSymbol && !program.symbols[symbol].isCode())
      found.functions.emplace_back(NoFunction, symbol);
    else
      reach(code.targetOf(id));
    return found;
  }

  found.address = transfer.read(id, Role::Src0, state);
  if (info.is(Operation::AddPc))
    found.address = transfer.add(transfer.addressAfter(id), found.address);
  else if (info.is(Operation::Fork) || info.is(Operation::ReturnFromTrap))
    found.address = Value::of(Value::Kind::SomeCode);
  if (!found.address.isCodeAddress()) {
    found.isOpen = true;
    return found;
  }
  for (const Value address : store.members(found.address)) {
    if (address.is(Value::Kind::External))
      found.functions.emplace_back(NoFunction, address.id);
    else
      reach(pastUnreadLines(function, program.instructionAt(program.sections[address.id], address.offset)));
  }
  return found;
}

} // namespace wavelens
