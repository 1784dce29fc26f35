#include "timing/function_body.h"

#include "analysis/call_graph.h"

namespace wavelens::timing {

FunctionBody::FunctionBody(const Function& function)
    : program(function.program()), gpu(*function.gpu), function(function), graph(graphOf(function)) {
  for (InstructionId id = function.first; id < function.end && valuesOf(function).conventions.indexesVgprs;
       ++id)
    if ((*this)[id].info().is(indexingSwitches_.size() % 2 == 0 ? Operation::IndexingOn
                                                                : Operation::IndexingOff))
      indexingSwitches_.push_back(id);
}

unsigned FunctionBody::lastImmediate(const Instruction& instruction) const {
  const std::span<const Operand> operands = program.operandsOf(instruction);
  return operands.empty() ? 0 : program.immediate(operands.back()).value_or(0) & 0xFFFF;
}

bool FunctionBody::writes(InstructionId id, RegRange registers) const {
  bool found = false;
  forEachAccess(id, [&](const Access& a) { found |= a.usage.written && collide(a.registers, registers); });
  return found;
}

const Function* FunctionBody::calleeAt(InstructionId id) const {
  const auto calls = std::ranges::equal_range(callsOf(function), id, {}, &Call::instruction);
  if (calls.size() != 1 || calls.front().callee == NoFunction)
    return nullptr;
  const Function& callee = function.analysis->functions[calls.front().callee];
  return graphOf(callee).blocks.empty() ? nullptr : &callee;
}

bool FunctionBody::waitsOnEntry() const {
  InstructionId id = function.first;
  while (id < function.end && (*this)[id].info().is(Operation::SetHardwareRegister))
    ++id;
  return id < function.end && (*this)[id].info().isWait() &&
         (*this)[id].info().wait.form != WaitInfo::Form::Dependencies;
}

bool FunctionBody::isIndexingOn(InstructionId id) const {
  return (std::ranges::upper_bound(indexingSwitches_, id) - indexingSwitches_.begin()) % 2 == 1;
}

} // namespace wavelens::timing
