// What each opcode is and does, read from LLVM's instruction tables. These are constant data, so the server
// may read them in its own process.
#pragma once

#include "isa/registers.h"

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

/// The bits of MCInstrDesc::TSFlags that we use. LLVM does not install the header that names them.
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
  VmCnt = 32,
  ExpCnt = 33,
  LgkmCnt = 34,
  TensorCnt = 38,
  ScalarStore = 39,
  AsyncCnt = 41,
  Vop3OpSel = 42,
  D16Buffer = 50,
  FlatGlobal = 51,
  FpAtomic = 53,
  Mai = 54,
  Dot = 55,
  FlatScratch = 56,
  AtomicNoReturn = 57,
  AtomicReturn = 58,
  Wmma = 59,
  TiedSourceNotRead = 60,
  Gws = 62,
  Swmmac = 63,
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
  Sdata,
  Vaddr,
  Saddr,
  Srsrc,
  Sbase,
  Soffset,
  Offset,
  Cpol,
  Addr,
  Data0,
  Data1,
  Gds,
  DstSel,
  DstUnused,
  OpSel,
  Cbsz,
  Blgp,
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
  int operandOf(Role role) const { return roles[static_cast<std::size_t>(role)]; }
  bool has(Role role) const { return operandOf(role) >= 0; }
};

constexpr std::size_t OpcodeLimit = 1 << 16;

/// Something worked out once for each opcode, on first use, from any thread. For a static variable.
template <typename Fact, Fact (*Describe)(Opcode)>
class PerOpcode {
public:
  const Fact& operator[](Opcode opcode) {
    std::atomic<const Fact*>& slot = facts_[static_cast<std::size_t>(opcode)];
    const Fact* known = slot.load(std::memory_order_acquire);
    if (known)
      return *known;
    const Fact* fresh = new Fact(Describe(opcode));
    if (slot.compare_exchange_strong(known, fresh))
      return *fresh;
    delete fresh;
    return *known;
  }

private:
  std::array<std::atomic<const Fact*>, OpcodeLimit> facts_{};
};

OpcodeInfo describeOpcode(Opcode opcode);

inline const OpcodeInfo& infoOf(Opcode opcode) {
  static constinit PerOpcode<OpcodeInfo, describeOpcode> table;
  return table[opcode];
}

const llvm::MCInstrInfo& llvmInstructions();
const llvm::MCRegisterInfo& llvmRegisters();

} // namespace wavelens
