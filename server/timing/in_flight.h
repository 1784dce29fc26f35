// The memory operations that may be under way at one point, each with the registers that it holds.
#pragma once

#include "timing/counters.h"

namespace wavelens::timing {

struct Pending {
  RegRange registers;
  Queue queue = Queue::Vector;
  /// The operation has yet to read the registers, rather than write them.
  bool isSource = false;
  /// The fewest later operations of its queue on any path. A wait for this count or less completes it.
  std::uint8_t younger = 0;
  /// What `younger` was at `reportedAt`.
  std::uint8_t youngerWhenReported = 0;
  /// One of the operations that hold these registers, if paths differ.
  InstructionId operation = NoInstruction;
  /// A use that lacks a wait on this counter, where one wait would serve for this operation too.
  InstructionId reportedAt = NoInstruction;
};

/// With SRAM ECC, a 16-bit load writes the whole VGPR.
Half loadedHalfOf(const Gpu& gpu, const Instruction& load);

/// Calls `visit(RegRange, isSource)` for the registers that an instruction holds while it is in a queue.
template <typename Visitor>
void forEachHeld(const FunctionBody& body, InstructionId id, QueueEntry entry, Visitor visit) {
  using Holds = QueueEntry::Holds;
  const Instruction& instruction = body[id];
  if (entry.holds == Holds::Nothing)
    return;
  body.forEachAccess(id, [&](const Access& access) {
    RegRange registers = access.registers;
    if (access.operand < 0)
      return;
    if (entry.holds == Holds::Result && access.usage.written) {
      if (registers.count == 1 && registers.half == Half::Whole)
        registers.half = loadedHalfOf(body.gpu, instruction);
      visit(registers, false);
    }
    const bool isData = access.operand == instruction.info().operandOf(Role::Vdata) || access.usage.tied;
    if (!access.usage.written && !isScalar(registers.first) &&
        (entry.holds == Holds::SourcesAndExec || (entry.holds == Holds::StoreData && isData)))
      visit(registers, true);
  });
  if (entry.holds == Holds::SourcesAndExec)
    visit(Exec, true);
}

class InFlight {
public:
  void issue(const FunctionBody& body, const Counters& counters, InstructionId id, QueueEntry entry);
  void await(const Counters& counters, const Wait& wait);
  /// Adds what is in flight on another path, and says whether that was anything new.
  bool join(const InFlight& other);

  /// One for each range of registers and queue, which bounds their number.
  std::vector<Pending> pending;
};

} // namespace wavelens::timing
