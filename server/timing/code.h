// One function's instructions as the timing checks read them: only the registers that we are sure of.
#pragma once

#include "analysis/analysis.h"

#include <algorithm>

namespace wavelens::timing {

/// Like RegRange::overlaps, but the two halves of a register are apart.
constexpr bool collide(RegRange a, RegRange b) {
  return a.overlaps(b) && (a.half == b.half || a.half == Half::Whole || b.half == Half::Whole);
}

/// The registers that two overlapping ranges have in common.
constexpr RegRange common(RegRange a, RegRange b) {
  const Reg first = std::max(a.first, b.first);
  const unsigned count = indexOf(std::min(a.last(), b.last())) - indexOf(first) + 1;
  return {first, static_cast<std::uint8_t>(count), a.half == Half::Whole ? b.half : a.half};
}

constexpr RegRange Exec{Reg::ExecLo, 2};
constexpr RegRange Vcc{Reg::VccLo, 2};

class Code {
public:
  Code(const Analysis& analysis, const Function& function);

  const Instruction& operator[](InstructionId id) const { return program.instructions[id]; }
  /// The value of an instruction's last operand, where waits keep their counts.
  unsigned lastImmediate(const Instruction& instruction) const;
  bool writes(InstructionId id, RegRange registers) const;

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

private:
  bool isIndexingOn(InstructionId id) const;

  /// Where VGPR indexing is turned on, off, on, and so on.
  std::vector<InstructionId> indexingSwitches_;
};

} // namespace wavelens::timing
