// A kernel starts with nothing in its registers but what its descriptor asks for.
#include "checks/checks.h"

#include "analysis/reaching_writes.h"
#include "text/strings.h"

#include <map>

namespace wavelens {
namespace {

/// In a source's modifiers: op_sel and op_sel_hi.
constexpr std::int64_t SelectsHigh = 1 << 2;
constexpr std::int64_t HighSelectsHigh = 1 << 3;

class UndefinedReads {
public:
  explicit UndefinedReads(const Checker& checker)
      : checker_(checker), program_(checker.program), function_(checker.function) {}

  void check() {
    const FlowGraph& graph = graphOf(function_);
    const std::vector<RegSet>& before = writtenBefore(function_);
    // A subroutine's first call may skip, by a flag that we cannot follow, a read that only later calls make.
    std::multimap<InstructionId, BlockIndex> copies;
    for (BlockIndex index = 0; index < graph.blocks.size(); ++index)
      copies.emplace(graph.blocks[index].first, index);
    for (auto copy = copies.begin(); copy != copies.end();) {
      const Block& block = graph.blocks[copy->second];
      RegSet written;
      for (; copy != copies.end() && copy->first == block.first; ++copy)
        written.join(before[copy->second]);
      for (InstructionId at = block.first; at < block.end; ++at) {
        function_.forEachAccess(at, [&](const Access& access) {
          if (access.usage.read && !written.hasAll(access.registers) &&
              !program_.instructions[at].info().indexesRegisters)
            report(at, access, written);
        });
        addWrites(function_, at, written);
      }
    }
  }

private:
  /// The part of an operand that goes into the result.
  RegRange partThatCounts(const Instruction& instruction, const Access& access) const {
    const OpcodeInfo& info = instruction.info();
    const Semantics& semantics = info.semantics;
    const bool isSource = info.isSource(access.operand);
    const bool testsEquality = semantics.isIntegerCompare() && (semantics.comparison == Comparison::Equal ||
                                                                semantics.comparison == Comparison::NotEqual);
    const bool cancels = info.is(Operation::Xor) || info.is(Operation::Subtract) || testsEquality;
    if (isSource && cancels &&
        program_.operand(instruction, Role::Src0) == program_.operand(instruction, Role::Src1))
      return {};
    // Saving a register, to put it back later, is how code borrows one.
    if (info.is(Operation::WriteLane) || info.is(Operation::Swap) ||
        (info.is(Trait::Mimg) && access.operand == info.operandOf(Role::Vaddr)))
      return {};
    if (!isSource || !semantics.isPacked || access.registers.count != 2)
      return access.registers;
    const std::int64_t modifiers =
        program_.immediate(program_.operandsOf(instruction)[access.operand - 1]).value_or(0);
    if (info.is(Operation::PackedMove))
      return {access.registers[(modifiers & SelectsHigh) != 0 ? 1 : 0], 1};
    const bool isOneHalf = ((modifiers & SelectsHigh) != 0) == ((modifiers & HighSelectsHigh) != 0);
    return isOneHalf ? RegRange{access.registers[(modifiers & SelectsHigh) != 0 ? 1 : 0], 1}
                     : access.registers;
  }

  /// The code generator adds reads of its own.
  bool isAuthorsRead(Reg reg) const {
    return !function_.compiled || std::ranges::count(function_.compiled->statedReads, reg) > 0;
  }

  void report(InstructionId at, const Access& access, const RegSet& written) {
    const Instruction& instruction = program_.instructions[at];
    const RegRange counted = partThatCounts(instruction, access);
    RegRange missing;
    for (unsigned i = 0; i < counted.count; ++i) {
      // One register draws one warning, at its first read.
      if (written.has(counted[i]) || reported_.has(counted[i]) ||
          (!missing.empty() && missing.last() + 1 != counted[i]))
        continue;
      missing = {missing.empty() ? counted[i] : missing.first, static_cast<std::uint8_t>(missing.count + 1)};
    }
    if (missing.empty() || isWaveOffsetUse(at, missing.first) || !isAuthorsRead(missing.first))
      return;
    reported_.add(counted);
    if (lastReported_ == at)
      return;
    lastReported_ = at;
    Diagnostic& found = checker_.warn(
        instruction.site,
        concat(nameOf(missing), " is read, but nothing has written it and the hardware does not preload it",
               preloadsNear(missing.first)));
    if (function_.declared.descriptor && !program_.compilation)
      checker_.relate(found, function_.declared.descriptor->site, "the descriptor says what is preloaded");
  }

  /// Scratch that is not enabled has no wave offset, and that has its own warning.
  bool isWaveOffsetUse(InstructionId at, Reg reg) const {
    const auto uses =
        std::ranges::equal_range(valuesOf(function_).waveOffsetUses, at, {}, &InputUse::instruction);
    return std::ranges::count(uses, reg, &InputUse::reg) > 0;
  }

  std::string preloadsNear(Reg reg) const {
    const EntryRegister* last = nullptr;
    for (const EntryRegister& entry : entryStateOf(function_).registers)
      if ((isSgpr(reg) && isSgpr(entry.registers.first)) || (isVgpr(reg) && isVgpr(entry.registers.first)))
        last = &entry;
    constexpr unsigned Near = 4;
    if (!last || reg > last->registers.last() + Near)
      return "; write it first";
    return concat("; the last preloaded one is ", nameOf(last->registers), " (", last->name,
                  "), so enable what you meant in the descriptor");
  }

  const Checker& checker_;
  const Program& program_;
  const Function& function_;
  RegSet reported_;
  InstructionId lastReported_ = NoInstruction;
};

} // namespace

void checkUndefinedReads(const Checker& checker) {
  if (entryStateOf(checker.function).isComplete)
    UndefinedReads(checker).check();
}

} // namespace wavelens
