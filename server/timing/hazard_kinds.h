// The words that the hazard table is written in: kinds of instruction, and the operands through which two of
// them meet.
#pragma once

#include "isa/issue.h"
#include "timing/function_body.h"

namespace wavelens::timing {

/// An instruction is of several kinds, by its opcode and by its operands.
enum class Kind : std::uint8_t {
  Valu,
  Salu,
  Vmem,
  Flat,
  Buffer,
  Ds,
  Smem,
  /// It reads through a descriptor.
  BufferSmem,
  /// A flat access that is neither global nor scratch.
  GenericFlat,
  Export,
  LdsDirect,
  /// A vector load that writes LDS.
  LdsDma,
  Sopp,
  VNop,
  Dpp,
  Transcendental,
  DivFmas,
  Fma64,
  ReadLane,
  ReadFirstLane,
  WriteLane,
  Permlane,
  /// It takes a carry or a lane mask from an SGPR pair.
  ReadsMask,
  /// It puts its result in another part of the register than the low one.
  ShiftsResult,
  /// It writes part of a register, and reads the rest from there without naming it as a source.
  KeepsRest,
  /// A store of over 64 bits: without an SGPR offset, and with one.
  WideStore,
  WideStoreAtSgpr,
  FloatAtomic,
  /// An image instruction of 16 bytes or more, with its addresses listed one by one.
  LongImage,
  SetReg,
  GetReg,
  /// An s_getreg of a register that instructions under way may still change.
  GetsStatus,
  SetVskip,
  SetVgprMsb,
  SetPriority,
  SetHalt,
  AsyncBarrierArrive,
  BranchesOnVcc,
  DenormMode,
  ReturnFromTrap,
  /// A message, trace data or a GDS access.
  SendsM0,
  /// Interpolation, relative moves and LDS accesses that take their address from M0.
  AddressesByM0,

  Mfma,
  /// The matrix instructions by unit. Before gfx942 all but the DGEMM ones are XDL.
  Xdl,
  Sgemm,
  Dgemm,
  Dot,
  AccRead,
  AccWrite,
  Wmma,
  Sparse,
  /// The length of a matrix instruction, which is 2 passes if it is none of these.
  Passes4,
  Passes8,
  Passes16,
  Passes32,

  ReadsSgpr,
  ReadsVcc,
  ReadsExec,
  ReadsZeroFlag,
  /// VCC and EXEC count as SGPRs here.
  WritesSgpr,
  WritesVcc,
  WritesExec,
  WritesM0,
  /// It writes an SGPR of which the VALU may keep an old copy, from an earlier read.
  WritesHeldSgpr,
  /// On gfx1250, src_flat_scratch_base is mistaken for s[102:103] while those are being written.
  WritesScratchBase,
  ReadsScratchBase,

  WaitsVaVdst,
  WaitsVaSdst,
  WaitsVaVcc,
  WaitsVmVsrc,
  WaitsSaSdst,
  /// For a count of zero.
  WaitsForValu,
  WaitsForVmem,
  WaitsForStores,
  WaitsForLgkm,
  /// On GFX6 and GFX7: a wait that a scalar load was in flight at.
  EndsScalarLoad,
  /// For any count.
  Waits,
  DsNop,
  ReturnsData,
  Count,
};

using KindSet = unsigned __int128;
static_assert(static_cast<std::size_t>(Kind::Count) < sizeof(KindSet) * 8, "a KindSet needs more bits");

constexpr KindSet bitOf(Kind kind) { return KindSet{1} << static_cast<unsigned>(kind); }
constexpr bool has(KindSet kinds, Kind kind) { return (kinds & bitOf(kind)) != 0; }

/// 2, 4, 8, 16 or 32.
constexpr unsigned passesOf(KindSet kinds) {
  return has(kinds, Kind::Passes32)   ? 32
         : has(kinds, Kind::Passes16) ? 16
         : has(kinds, Kind::Passes8)  ? 8
         : has(kinds, Kind::Passes4)  ? 4
                                      : 2;
}

/// A filter: two sets of registers overlap only if their footprints do.
struct Footprint {
  std::uint64_t vector = 0;
  /// One bit for each aligned pair.
  std::uint64_t scalar = 0;

  void add(RegRange registers);
  bool meets(Footprint other) const { return ((vector & other.vector) | (scalar & other.scalar)) != 0; }
};

struct Classified {
  KindSet kinds = 0;
  Footprint reads;
  Footprint writes;
  IssueClass issue = IssueClass::Other;
  /// As the manuals count.
  unsigned waitStates = 1;
};

/// All kinds but WritesHeldSgpr and EndsScalarLoad, which depend on what came before.
Classified classify(const FunctionBody& body, InstructionId id);
/// Some rare kinds that no instruction of the function is of, so that their rules need not be followed.
KindSet kindsAbsentFrom(const FunctionBody& body);

/// The operand of s_setreg and s_getreg.
struct HardwareField {
  static constexpr unsigned Mode = 1, Status = 2, TrapStatus = 3;
  /// From GFX12.
  static constexpr unsigned State = 4, Exceptions = 17, UserExceptions = 18, ScratchBaseLow = 20,
                            ScratchBaseHigh = 21;

  HardwareField(const FunctionBody& body, const Instruction& instruction);

  unsigned reg, offset, size;
};

/// The SGPRs whose writes disturb what an instruction reads of the scratch base; none if it reads nothing of
/// it.
RegRange scratchBaseReadBy(const FunctionBody& body, const Instruction& instruction);

/// Which operands of an instruction take part in a hazard.
enum class Part : std::uint8_t {
  None,
  /// What it writes, named or not.
  Results,
  NamedResults,
  /// What it reads and names.
  Sources,
  /// What it reads, named or not.
  AllSources,
  /// Its sources, and its results too if it is a VALU instruction.
  Uses,
  /// Its sources but for a carry or a select mask.
  Constants,
  /// Its sources, and a result that keeps part of the old value.
  SourcesAndKept,
  Src0,
  LaneSelect,
  Mask,
  StoreData,
  /// Its sources but for the one that it adds to, and that one. Of a matrix instruction: A, B and any index
  /// or scale; and C.
  Factors,
  Accumulator,
  /// A, B, and C or the index, but no scale.
  Matrices,
};

bool isPartOf(const Instruction& instruction, KindSet kinds, const Access& access, Part part);

/// Which registers a hazard is about.
enum class Link : std::uint8_t {
  /// The two instructions need share no register.
  None,
  /// VGPRs and AGPRs.
  Vector,
  Vgpr,
  Agpr,
  /// With M0 and EXEC.
  Scalar,
  /// With VCC.
  Sgpr,
  NumberedSgpr,
  Vcc,
  Exec,
};

bool isLinkedBy(Reg reg, Link link);

} // namespace wavelens::timing
