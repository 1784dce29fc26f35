// The one description of each opcode: its operands, what it computes, where it goes on, what memory it
// reaches and what it waits for. Part of that is in LLVM's instruction tables, which are constant data that
// the server may read in its own process. The rest is read off the mnemonic, in this folder and nowhere else:
// the layers above ask an OpcodeInfo, and use `mnemonic` only to show it.
#pragma once

#include "isa/matrix.h"
#include "isa/memory.h"
#include "isa/operations.h"
#include "isa/waits.h"

#include <array>
#include <atomic>
#include <vector>

namespace llvm {
class MCInstrInfo;
class MCRegisterInfo;
} // namespace llvm

namespace wavelens {

/// LLVM's number of an instruction.
enum class Opcode : std::uint16_t {
  /// Stands for code that we could not read, which may do anything: a line with an error, or a word that
  /// decodes to no instruction.
  Opaque = 0,
};

/// The bits of MCInstrDesc::TSFlags that we use. LLVM does not install the header that names them, so a test
/// holds each against real instructions.
enum class Trait : std::uint8_t {
  Salu = 0,
  Valu = 1,
  Sop1 = 2,
  Sop2 = 3,
  Sopc = 4,
  Sopk = 5,
  Sopp = 6,
  Vop1 = 7,
  Vop2 = 8,
  Vopc = 9,
  Vop3 = 10,
  Vop3p = 12,
  Vintrp = 13,
  Sdwa = 14,
  Dpp = 15,
  Transcendental = 16,
  Mubuf = 17,
  Mtbuf = 18,
  Smem = 19,
  Mimg = 20,
  Vimage = 21,
  Vsample = 22,
  Export = 23,
  Flat = 24,
  Ds = 25,
  LdsDirect = 28,
  Vinterp = 29,
  Vopd3 = 30,
  FlatGlobal = 51,
  FpAtomic = 53,
  Mai = 54,
  Dot = 55,
  FlatScratch = 56,
  TiedSourceNotRead = 60,
  Gws = 62,
};

/// Operands by the names that LLVM's instruction definitions give them.
enum class Role : std::uint8_t {
  Vdst,
  Sdst,
  Src0,
  Src1,
  Src2,
  Src0Modifiers,
  Simm16,
  Vdata,
  Vaddr,
  Saddr,
  Srsrc,
  Sbase,
  Soffset,
  Offset,
  Cpol,
  Data0,
  Gds,
  DstSel,
  DstUnused,
  OpSel,
  Addr,
  Data1,
  Offset0,
  Offset1,
  Src1Modifiers,
  Src2Modifiers,
  Clamp,
  Src0Sel,
  Src1Sel,
  DppCtrl,
  RowMask,
  BankMask,
  BoundCtrl,
  Dpp8,
  FetchInactive,
  TruthTable,
  /// Where the sources of a dual instruction's second half start.
  Src0Y,
  Count,
};

/// How an instruction passes control on.
enum class Control : std::uint8_t {
  Next,
  Branch,
  ConditionalBranch,
  /// s_setpc_b64 and its kin: a return, a long branch or a tail call, as its operand's value says.
  IndirectJump,
  /// s_swappc_b64.
  IndirectCall,
  /// s_call_b64.
  DirectCall,
  End,
};

/// How an instruction treats one register operand.
struct Usage {
  bool read : 1 = false;
  bool written : 1 = false;
  /// The write keeps some of the old value whatever EXEC is: a lane, a half, a bit, a conditional move.
  bool partial : 1 = false;
  /// The operand only repeats the destination, and does not stand in the source text.
  bool tied : 1 = false;
};

struct ImplicitOperand {
  RegRange registers;
  Usage usage;
};

struct OpcodeInfo {
  Opcode opcode = Opcode::Opaque;
  /// LLVM's, such as "V_ADD_F32_e32_gfx11".
  std::string_view name;
  /// As the disassembler prints it on this opcode's GPUs, without _e32, _e64, _dpp or _sdwa: "v_add_f32".
  std::string mnemonic;
  std::uint64_t traits = 0;
  Control control = Control::Next;
  /// For a conditional branch on SCC, VCC or EXEC.
  std::optional<BranchCondition> condition;
  Semantics semantics;
  /// For Operation::Dual: what each of its two instructions computes.
  std::array<Semantics, 2> halves;
  Memory memory;
  WaitInfo wait;
  Matrix matrix;
  bool mayLoad = false;
  bool mayStore = false;
  /// It reads or writes a register that M0 picks, or turns that mode on.
  bool indexesRegisters = false;
  /// One for each operand of the llvm::MCInst.
  std::vector<Usage> usage;
  /// As in wave64; MODE is left out.
  std::vector<ImplicitOperand> implicit;
  /// The operand that has each role, or -1.
  std::array<std::int8_t, static_cast<std::size_t>(Role::Count)> roles{};

  bool is(Trait trait) const { return (traits >> static_cast<unsigned>(trait) & 1) != 0; }
  bool is(Operation operation) const { return semantics.operation == operation; }
  /// s_waitcnt and all its kin.
  bool isWait() const {
    return is(Trait::Salu) && wait.form != WaitInfo::Form::None && wait.form != WaitInfo::Form::Barrier;
  }
  /// DPP takes its sources from other lanes, and SDWA from parts of a register.
  bool shufflesSources() const { return is(Trait::Dpp) || is(Trait::Sdwa); }
  bool hasResult() const { return !usage.empty() && usage[0].written; }
  /// Without naming it.
  bool writes(Reg reg) const {
    return std::ranges::any_of(
        implicit, [&](const ImplicitOperand& o) { return o.usage.written && o.registers.contains(reg); });
  }
  bool isSource(int operand) const {
    return operand >= 0 && (operand == operandOf(Role::Src0) || operand == operandOf(Role::Src1) ||
                            operand == operandOf(Role::Src2));
  }
  int operandOf(Role role) const { return roles[static_cast<std::size_t>(role)]; }
  bool has(Role role) const { return operandOf(role) >= 0; }
};

/// Something worked out once for each opcode, on first use, from any thread. For a static variable.
template <typename Fact, Fact (*Describe)(Opcode)>
class PerOpcode {
public:
  const Fact& operator[](Opcode opcode) {
    const Fact* known = facts_[static_cast<std::size_t>(opcode)].load(std::memory_order_acquire);
    return known ? *known : learn(opcode);
  }

private:
  /// Apart from the lookup, so that the compiler inlines that.
  [[gnu::noinline, gnu::cold]] const Fact& learn(Opcode opcode) {
    const Fact *known = nullptr, *fresh = new Fact(Describe(opcode));
    if (facts_[static_cast<std::size_t>(opcode)].compare_exchange_strong(known, fresh))
      return *fresh;
    delete fresh;
    return *known;
  }

  std::array<std::atomic<const Fact*>, 1 << 16> facts_{};
};

OpcodeInfo describeOpcode(Opcode opcode);

inline const OpcodeInfo& infoOf(Opcode opcode) {
  static constinit PerOpcode<OpcodeInfo, describeOpcode> table;
  return table[opcode];
}

/// By LLVM's name, such as "V_ADD_F32_e32_gfx11"; also a pseudo-instruction of MIR.
std::optional<Opcode> opcodeNamed(std::string_view name);
/// The name that LLVM's definition gives an operand, such as "vaddr"; empty for one that we have not learnt.
std::string_view operandNameOf(Opcode opcode, unsigned operand);

const llvm::MCInstrInfo& llvmInstructions();
const llvm::MCRegisterInfo& llvmRegisters();

} // namespace wavelens
