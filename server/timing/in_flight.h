// The operations that may be under way at one point, each with the registers that it holds.
#pragma once

#include "timing/wait_rules.h"

namespace wavelens::timing {

struct Pending {
  /// Tuned kernels count on the time that this many vector instructions take, or a barrier.
  static constexpr std::uint8_t Distant = 8;

  /// None where it stands for the operation's effect.
  RegRange registers;
  Queue queue = Queue::Vector;
  /// The operation has yet to read the registers, rather than write them.
  bool isSource = false;
  Effect effect = Effect::None;
  /// For the VALU: the fewest slots that later instructions have taken on any path.
  std::uint8_t slots = 0;
  /// For the VALU: the fewest later vector instructions of any kind, up to `Distant`.
  std::uint8_t distance = 0;
  /// The fewest later operations of its queue on any path. A wait for this count or less completes it.
  std::uint8_t younger = 0;
  /// What `younger` was at `reportedAt`.
  std::uint8_t youngerWhenReported = 0;
  /// One of the operations that hold these registers, if paths differ.
  InstructionId operation = NoInstruction;
  /// A use that lacks a wait on this counter, where one wait would serve for this operation too.
  InstructionId reportedAt = NoInstruction;

  /// A matrix result takes longer.
  bool isDistant() const { return distance == Distant && (isSource || queue != Queue::MatrixAlu); }
  bool isSameAs(const Pending& other) const {
    return registers == other.registers && queue == other.queue && isSource == other.isSource &&
           effect == other.effect;
  }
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
    if (access.operand < 0) {
      // The answer of s_barrier_signal_isfirst, and the M0 and EXEC of a replayed access.
      if (access.usage.written
              ? entry.holds == Holds::Result && registers.first == Reg::Scc
              : entry.holds == Holds::AllSources && (registers.first == Reg::M0 || registers.overlaps(Exec)))
        visit(registers, !access.usage.written);
      return;
    }
    const bool isVector = !isScalar(registers.first);
    if (entry.holds == Holds::Vgprs && isVector && !access.usage.tied)
      visit(registers, !access.usage.written);
    if (access.usage.read && !access.usage.tied &&
        (entry.holds == Holds::AllSources || (entry.holds == Holds::VectorSources && isVector)))
      visit(registers, true);
    if (entry.holds == Holds::Result && access.usage.written) {
      if (registers.count == 1 && registers.half == Half::Whole)
        registers.half = loadedHalfOf(body.gpu, instruction);
      visit(registers, false);
    }
    const bool isData = access.operand == instruction.info().operandOf(Role::Vdata) || access.usage.tied;
    if (!access.usage.written && isVector &&
        (entry.holds == Holds::SourcesAndExec || (entry.holds == Holds::StoreData && isData)))
      visit(registers, true);
  });
  if (entry.holds == Holds::SourcesAndExec)
    visit(Exec, true);
}

class InFlight {
public:
  void issue(const WaitRules& rules, InstructionId id, QueueEntry entry);
  void await(const WaitRules& rules, const Progress& progress);
  const Pending* find(const Pending& wanted) const;
  /// Adds what is in flight on another path, and says whether that was anything new.
  bool join(const InFlight& other);

  /// One for each range of registers and queue, which bounds their number.
  std::vector<Pending> pending;
};

} // namespace wavelens::timing
