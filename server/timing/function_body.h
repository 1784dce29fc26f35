// What a program must wait for by itself: memory operations, through counters, and results that the hardware
// does not hold an instruction back for, through wait states. This layer has the rules and finds where they
// are broken. The words and the fixes are the checks'.
#pragma once

#include "analysis/values.h"
#include "flow/path_finder.h"

#include <map>

namespace wavelens::timing {

/// One function's instructions, with only the registers that we are sure of.
class FunctionBody {
public:
  explicit FunctionBody(const Function& function);

  const Instruction& operator[](InstructionId id) const { return program.instructions[id]; }
  /// The value of an instruction's last operand, where waits keep their counts.
  unsigned lastImmediate(const Instruction& instruction) const;
  bool writes(InstructionId id, RegRange registers) const;
  /// The one function of this file that a call or a tail call goes to, or null.
  const Function* calleeAt(InstructionId id) const;
  /// It starts with a wait, as the calling convention has it.
  bool waitsOnEntry() const;

  flow::PathFinder pathFinder() const {
    return {program, graph, function.waveSize, function.end - function.first};
  }

  /// Leaves out the registers whose numbers M0 changes.
  template <typename Visitor>
  void forEachAccess(InstructionId id, Visitor visit) const {
    const Instruction& instruction = (*this)[id];
    const bool isIndexed = instruction.info().indexesRegisters;
    const bool hidesVgprs = !indexingSwitches_.empty() && isIndexingOn(id);
    program.forEachAccess(instruction, function.waveSize, [&](const Access& access) {
      if (access.operand < 0 || !(isIndexed || (hidesVgprs && !isScalar(access.registers.first))))
        visit(access);
    });
  }

  const Program& program;
  const Gpu& gpu;
  const Function& function;
  const FlowGraph& graph;
  /// To try the search for hazards on other code: an s_nop gives this many wait states, and any instruction
  /// with 0 is gone.
  std::map<InstructionId, unsigned> waitStatesInstead;

private:
  bool isIndexingOn(InstructionId id) const;

  /// Where VGPR indexing is turned on, off, on, and so on.
  std::vector<InstructionId> indexingSwitches_;
};

/// Findings in the order of the code, apart for each function that their `place` is in.
template <typename Finding>
std::vector<std::pair<const Function*, std::vector<Finding>>>
byFunction(const Analysis& analysis, std::vector<Finding> findings, InstructionId Finding::* place) {
  std::vector<std::pair<const Function*, std::vector<Finding>>> groups;
  for (Finding& finding : findings) {
    if (const Function* function = analysis.functionOf(finding.*place);
        groups.empty() || groups.back().first != function)
      groups.emplace_back().first = function;
    groups.back().second.push_back(std::move(finding));
  }
  return groups;
}

} // namespace wavelens::timing
