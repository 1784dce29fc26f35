// A kernel starts with nothing in its registers but what its descriptor asks for.
#include "checks/checks.h"

#include "analysis/values.h"
#include "text/strings.h"

#include <algorithm>
#include <map>
#include <queue>

namespace wavelens {
namespace {

/// In a source's modifiers: op_sel and op_sel_hi.
constexpr std::int64_t SelectsHigh = 1 << 2;
constexpr std::int64_t HighSelectsHigh = 1 << 3;

/// A plain array of words, which is several times quicker than std::bitset at setting a range.
class Registers {
public:
  void add(RegRange range) {
    const std::uint64_t bits = (std::uint64_t{1} << range.count) - 1;
    const unsigned shift = indexOf(range.first) % 64;
    words_[indexOf(range.first) / 64] |= bits << shift;
    words_[indexOf(range.first) / 64 + 1] |= bits >> 1 >> (63 - shift);
  }
  void addFrom(Reg first, Reg end) {
    for (Reg reg = first; reg < end; reg = reg + 1)
      add({reg, 1});
  }
  bool has(Reg reg) const { return (words_[indexOf(reg) / 64] >> indexOf(reg) % 64 & 1) != 0; }
  bool hasAll(RegRange range) const {
    const unsigned shift = indexOf(range.first) % 64;
    const std::uint64_t window = words_[indexOf(range.first) / 64] >> shift |
                                 words_[indexOf(range.first) / 64 + 1] << 1 << (63 - shift);
    return (~window & ((std::uint64_t{1} << range.count) - 1)) == 0;
  }
  /// True if that added any.
  bool add(const Registers& other) {
    std::uint64_t added = 0;
    for (std::size_t i = 0; i < words_.size(); ++i) {
      added |= other.words_[i] & ~words_[i];
      words_[i] |= other.words_[i];
    }
    return added != 0;
  }

private:
  std::array<std::uint64_t, RegCount / 64 + 1> words_{};
};

constexpr Reg AfterAll = static_cast<Reg>(RegCount);

class UndefinedReads {
public:
  UndefinedReads(const Checker& checker, const Function& function)
      : checker_(checker), program_(checker.program), function_(function), graph_(function.graph) {}

  void check() {
    // Each node starts with what may have been written on a path to it. The first sweep misses what comes
    // round a loop, so it only gathers the nodes that are worth a second look.
    std::vector<Registers> atEnd(graph_.nodes.size());
    std::vector<NodeId> suspects;
    for (NodeId id = 0; id < graph_.nodes.size(); ++id) {
      bool isSuspect = false;
      atEnd[id] = sweep(id, atStart(id, atEnd),
                        [&](InstructionId, const Access&, const Registers&) { isSuspect = true; });
      if (isSuspect)
        suspects.push_back(id);
    }
    if (suspects.empty())
      return;
    settle(atEnd);
    // A subroutine's first call may skip, by a flag that we cannot follow, a read that only later calls make.
    std::map<InstructionId, std::pair<NodeId, Registers>> blocks;
    for (const NodeId id : suspects)
      blocks[graph_.nodes[id].first].first = id;
    for (NodeId id = 0; id < graph_.nodes.size(); ++id)
      if (const auto block = blocks.find(graph_.nodes[id].first); block != blocks.end())
        block->second.second.add(atStart(id, atEnd));
    for (const auto& [first, block] : blocks)
      sweep(block.first, block.second, [&](InstructionId at, const Access& access, const Registers& written) {
        report(at, access, written);
      });
  }

private:
  Registers atStart(NodeId id, const std::vector<Registers>& atEnd) const {
    Registers written;
    if (id == 0) {
      written.addFrom(Reg::VccHi, Reg::Scc);
      written.addFrom(Reg::ExecLo, Reg::Vgpr0);
      for (const EntryRegister& entry : function_.entry.registers)
        written.add(entry.registers);
    }
    if (graph_.nodes[id].hasUnknownPredecessor)
      written.addFrom(Reg::Sgpr0, AfterAll);
    for (const NodeId before : graph_.predecessors[id])
      written.add(atEnd[before]);
    return written;
  }

  /// Nothing is ever unwritten, so what reaches a node's start also reaches its end.
  void settle(std::vector<Registers>& atEnd) const {
    std::priority_queue<NodeId, std::vector<NodeId>, std::greater<>> pending;
    std::vector<bool> isPending(atEnd.size(), true);
    for (NodeId id = 0; id < atEnd.size(); ++id)
      pending.push(id);
    while (!pending.empty()) {
      const NodeId id = pending.top();
      pending.pop();
      isPending[id] = false;
      for (const NodeId next : graph_.successors[id]) {
        if (!atEnd[next].add(atEnd[id]) || isPending[next])
          continue;
        isPending[next] = true;
        pending.push(next);
      }
    }
  }

  template <typename OnRead>
  Registers sweep(NodeId id, Registers written, OnRead onUnwrittenRead) const {
    const Node& node = graph_.nodes[id];
    for (InstructionId at = node.first; at < node.end; ++at) {
      const Instruction& instruction = program_.instructions[at];
      if (instruction.opcode == Opcode::Opaque || instruction.info().indexesRegisters)
        written.addFrom(instruction.info().is(Trait::Valu) || instruction.info().is(Trait::Sopc) ? Reg::Vgpr0
                                                                                                 : Reg::Sgpr0,
                        AfterAll);
      std::array<RegRange, 4> writes;
      std::size_t count = 0;
      program_.forEachAccess(instruction, function_.waveSize, [&](const Access& access) {
        if (access.usage.read && !written.hasAll(access.registers))
          onUnwrittenRead(at, access, written);
        if (access.usage.written && count < writes.size())
          writes[count++] = access.registers;
      });
      for (std::size_t i = 0; i < count; ++i)
        written.add(writes[i]);
    }
    if (node.ending == Node::Ending::Call || node.ending == Node::Ending::Unknown)
      written.addFrom(Reg::Sgpr0, AfterAll);
    return written;
  }

  /// The part of an operand that goes into the result.
  RegRange partThatCounts(const Instruction& instruction, const Access& access) const {
    const OpcodeInfo& info = instruction.info();
    const bool isSource = access.operand >= 0 && (access.operand == info.operandOf(Role::Src0) ||
                                                  access.operand == info.operandOf(Role::Src1) ||
                                                  access.operand == info.operandOf(Role::Src2));
    const bool cancels = startsWithAny(std::string_view(info.mnemonic).substr(1),
                                       {"_xor_b", "_sub_u32", "_sub_i32", "_sub_nc_u32", "_sub_co_u32",
                                        "_cmp_eq_u", "_cmp_eq_i", "_cmp_ne_u", "_cmp_lg_u"});
    if (isSource && cancels &&
        program_.operand(instruction, Role::Src0) == program_.operand(instruction, Role::Src1))
      return {};
    // Saving a register, to put it back later, is how code borrows one.
    if (info.mnemonic == "v_writelane_b32" || info.mnemonic.starts_with("v_swap") ||
        (info.is(Trait::Mimg) && access.operand == info.operandOf(Role::Vaddr)))
      return {};
    if (!isSource || !info.mnemonic.starts_with("v_pk_") || access.registers.count != 2)
      return access.registers;
    const std::int64_t modifiers =
        program_.immediate(program_.operandsOf(instruction)[access.operand - 1]).value_or(0);
    if (info.mnemonic == "v_pk_mov_b32")
      return {access.registers[(modifiers & SelectsHigh) != 0 ? 1 : 0], 1};
    const bool isOneHalf = ((modifiers & SelectsHigh) != 0) == ((modifiers & HighSelectsHigh) != 0);
    return isOneHalf ? RegRange{access.registers[(modifiers & SelectsHigh) != 0 ? 1 : 0], 1}
                     : access.registers;
  }

  /// MIR says where it means to read nothing, and the code generator adds reads of its own.
  bool isAuthorsRead(const Instruction& instruction, Reg reg) const {
    if (!program_.compilation)
      return true;
    const std::string_view text = program_.textAt(instruction.site);
    const std::string name = concat(isSgpr(reg) ? "sgpr" : isVgpr(reg) ? "vgpr" : "agpr", numberOf(reg));
    return contains(text, name) && !contains(text, "undef");
  }

  void report(InstructionId at, const Access& access, const Registers& written) {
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
    if (missing.empty() || isWaveOffsetUse(at, missing.first) || !isAuthorsRead(instruction, missing.first))
      return;
    reported_.add(counted);
    if (lastReported_ == at)
      return;
    lastReported_ = at;
    Diagnostic& found = checker_.warn(
        instruction.site, "undefined-read",
        concat(nameOf(missing), " is read, but nothing has written it and the hardware does not preload it",
               preloadsNear(missing.first)));
    if (function_.declared.descriptor && !program_.compilation)
      checker_.relate(found, function_.declared.descriptor->site, "the descriptor says what is preloaded");
  }

  /// Scratch that is not enabled has no wave offset, and that has its own warning.
  bool isWaveOffsetUse(InstructionId at, Reg reg) const {
    const auto uses =
        std::ranges::equal_range(function_.values->waveOffsetUses, at, {}, &InputUse::instruction);
    return std::ranges::count(uses, reg, &InputUse::reg) > 0;
  }

  std::string preloadsNear(Reg reg) const {
    const EntryRegister* last = nullptr;
    for (const EntryRegister& entry : function_.entry.registers)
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
  const FlowGraph& graph_;
  Registers reported_;
  InstructionId lastReported_ = NoInstruction;
};

/// MIR without `argumentInfo` is a snippet that says nothing of its inputs, and IMPLICIT_DEF leaves no code.
bool statesAllValues(const Program& program, const Function& function) {
  const std::string_view rest =
      std::string_view(program.files[CheckedFile]->text()).substr(function.site.range.begin);
  const std::string_view document = rest.substr(0, rest.find("\n---"));
  return contains(document, "argumentInfo") && !contains(document, "IMPLICIT_DEF") &&
         !contains(document, "KILL");
}

} // namespace

void checkUndefinedReads(const Checker& checker, const Function& function) {
  if (function.entry.isComplete && (!function.compiled || statesAllValues(checker.program, function)))
    UndefinedReads(checker, function).check();
}

} // namespace wavelens
