// What each instruction does to a wave.
#pragma once

#include "workgroup/alu.h"
#include "workgroup/wave.h"

namespace wavelens::workgroup {

/// A run has one, and all its waves share it.
class Machine {
public:
  Machine(const Function& kernel, const Wanted& wanted, Findings& findings);

  Wave launch(unsigned number);
  const Slice& sliceOf(const Function& function);

  /// What keeps an instruction from running.
  struct Obstacle {
    /// It can run once this is decided. Without it, the path cannot be followed.
    std::optional<ConditionId> condition;
  };
  /// Any instruction but a jump or a barrier. The wave is left as it was if there is an obstacle.
  std::optional<Obstacle> execute(Wave& wave, const Slice::Step& step);
  /// Whether a conditional branch is taken: 1, 0 or a choice.
  Term isTaken(const Wave& wave, const Instruction& branch);
  void await(Wave& wave, InstructionId id) const;

  Term read(const Wave& wave, Reg reg);
  Term read(const Wave& wave, const Instruction& instruction, Operand operand, unsigned word = 0);
  /// The register of each slot of Wave::registers.
  const std::vector<Reg>& slots() const { return slots_; }

  /// From now on it runs as if a missing wait were there, so that it draws one finding.
  void mend(const Race& race) { mended_[race.waitBefore].tighten(race.wait); }

  Conditions conditions;
  Alu alu;
  /// Since the latest barrier, on all paths of all waves.
  std::vector<AccessRef> accesses;
  /// A wave's accesses that race with its own transfers.
  std::vector<Race> ownRaces;
  /// Tells what LDS holds between one pair of barriers from what it holds between another.
  std::uint64_t phase = 0;
  /// The code takes id Y or Z out of the work-item ids.
  bool readsOtherIds = false;

private:
  using Writes = llvm::SmallVector<std::pair<Reg, Term>, 4>;

  // machine.cpp
  /// A choice becomes a number once the wave's path has decided its condition.
  Term settled(const Wave& wave, Term term) const;
  Term read(const Wave& wave, const Instruction& instruction, Role role, unsigned word = 0) {
    return read(wave, instruction, program_.operand(instruction, role), word);
  }
  Pair readPair(const Wave& wave, const Instruction& instruction, Operand operand, bool isWide);
  void write(Wave& wave, Reg reg, Term term);
  /// What a register holds once these lanes of it have been given `term`.
  Term afterWrite(const Wave& wave, Reg reg, const Term& term, LaneMask lanes);
  void compute(Wave& wave, const Instruction& instruction, Writes& writes);
  void computeScalar(Wave& wave, const Instruction& instruction, Writes& writes);
  void computeVector(Wave& wave, const Instruction& instruction, Writes& writes);
  void computeDual(Wave& wave, const Instruction& instruction, Writes& writes);
  bool divide(Wave& wave, const Instruction& instruction, Writes& writes);
  void computeUnknown(Wave& wave, const Instruction& instruction, Writes& writes);
  void forgetIndexed(Wave& wave, const Instruction& instruction);
  Term field(const Term& term, unsigned offset, unsigned width, bool isSigned, LaneMask active);
  Term inserted(const Term& old, const Term& part, unsigned offset, unsigned width, LaneMask active);

  // machine_lanes.cpp
  bool moveLanes(Wave& wave, const Instruction& instruction, Writes& writes);
  /// The first source under DPP. It takes the lanes that keep their old value out of `written`.
  Term throughDpp(const Wave& wave, const Instruction& instruction, const Term& source, LaneMask& written);

  // machine_memory.cpp
  bool mayBePrivate(const Memory& memory) const;
  void access(Wave& wave, const Slice::Step& step, Writes& writes);
  bool spill(Wave& wave, const Slice::Step& step, Writes& writes);
  Term addressOf(const Wave& wave, const Instruction& instruction);
  Term loaded(const Term& address, const Instruction& instruction, unsigned word, bool isLds,
              LaneMask active);
  void describeLds(const Wave& wave, const Instruction& instruction, const Term& address,
                   MemoryAccess& access);
  void describeTensor(const Wave& wave, const Instruction& instruction, MemoryAccess& access);
  void touch(MemoryAccess& access, const Term& address, LaneMask lanes, std::span<const std::int64_t> offsets,
             unsigned size);
  void issue(Wave& wave, const Instruction& instruction, std::optional<MemoryAccess> access);
  void noteGlobal(const Wave& wave, InstructionId id, const Term& address);
  void touchLds(const Wave& wave, MemoryAccess& access, const Term& address,
                std::span<const std::int64_t> offsets, unsigned size);
  LdsAccess& notesOn(InstructionId id);
  void noteLds(const Wave& wave, const MemoryAccess& access);

  const Function& kernel_;
  const Program& program_;
  Wanted wanted_;
  Findings& findings_;
  Footprints footprints_;
  /// Into Findings::ldsAccesses, which is slow to search.
  llvm::DenseMap<InstructionId, LdsAccess*> notes_;
  std::map<InstructionId, timing::Wait> mended_;
  std::map<const Function*, Slice> slices_;
  std::vector<Reg> slots_;
  /// For each register, one more than its slot.
  std::array<std::uint16_t, RegCount> slotNumbers_{};
  /// The bytes behind the kernel's own pointers that the launch gives, by the pointer's symbol.
  std::map<std::pair<std::uint64_t, std::int64_t>, std::uint8_t> knownBytes_;
  /// Whether the address of the access at hand is known in all its lanes, and if not, why.
  bool isDecided_ = true;
  bool dependsOnInput_ = false;
};

/// The symbol of what a register holds on entry.
constexpr std::uint64_t entrySymbol(Reg reg) { return mix(2, indexOf(reg)); }
constexpr std::uint64_t LdsApertureSymbol = mix(3, 0);

} // namespace wavelens::workgroup
