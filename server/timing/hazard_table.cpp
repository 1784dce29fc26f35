// The hazards of all but the matrix instructions, one row each. A row reads: its name; the GPUs; the first
// instruction and its operands; the registers that they share; the second and its operands; the distance.
//
// A row asks for what both the manual and LLVM ask for. Where a manual is silent, it has what LLVM works
// around.
#include "timing/hazard_rules.h"

namespace wavelens::timing {
namespace {

using enum Kind;
using namespace family;

/// The operand of s_setreg and s_getreg.
struct HardwareField {
  static constexpr unsigned Mode = 1, TrapStatus = 3;

  HardwareField(const FunctionBody& body, InstructionId id) {
    const unsigned operand = body.lastImmediate(body[id]);
    reg = operand & 63;
    offset = operand >> 6 & 31;
    size = (operand >> 11) + 1;
  }

  unsigned reg, offset, size;
};

bool sameHardwareRegister(const Encounter& e) {
  return HardwareField(e.body, e.first.id).reg == HardwareField(e.body, e.second).reg;
}
bool setsTrapStatus(const Encounter& e) {
  return HardwareField(e.body, e.first.id).reg == HardwareField::TrapStatus;
}

bool hasVskip(const HardwareField& field) {
  constexpr unsigned Vskip = 28;
  return field.reg == HardwareField::Mode && field.offset <= Vskip && Vskip < field.offset + field.size;
}

bool getsVskip(const Encounter& e) { return hasVskip(HardwareField(e.body, e.second)); }

/// A write of all of MODE nearly always leaves VSKIP as it was.
bool setsVskip(const Encounter& e) {
  const HardwareField field(e.body, e.first.id);
  return hasVskip(field) && field.size == 1;
}

bool readsThatFlag(const Encounter& e) {
  bool reads = false;
  e.body.forEachAccess(e.second, [&](const Access& access) {
    reads |= (access.registers.first == Reg::Vccz && has(e.first.kinds, WritesVcc)) ||
             (access.registers.first == Reg::Execz && has(e.first.kinds, WritesExec));
  });
  return reads;
}

bool hasOddOffset(const Encounter& e) {
  return (e.body.program.immediate(e.body[e.second], Role::Offset).value_or(0) & 6) != 0;
}

bool followsClosely(const Encounter& e) { return e.first.elapsed.transcendentals <= 1; }

/// The second reads one VGPR from before a change of EXEC and another from after it, written close together.
bool mixesAcrossExecWrite(const Encounter& e) {
  constexpr int MostBetweenWrites = 2, MostAfterWrites = 4;
  return std::ranges::any_of(e.recents, [&](const Recent& later) {
    const int between = e.first.elapsed.valus - later.elapsed.valus - 1;
    if (!has(later.kinds, Valu) || later.elapsed.scalarExecWrites >= e.first.elapsed.scalarExecWrites ||
        between < 0 || between > MostBetweenWrites || later.elapsed.valus > MostAfterWrites)
      return false;
    bool readsBoth = false;
    e.body.forEachAccess(e.second, [&](const Access& access) {
      readsBoth |= access.usage.read && isVgpr(access.registers.first) &&
                   !access.registers.overlaps(e.secondRegisters) && e.body.writes(later.id, access.registers);
    });
    return readsBoth;
  });
}

bool letsValuRunOn(const Encounter& e) {
  const std::span<const Operand> operands = e.body.program.operandsOf(e.body[e.second]);
  const Operand mostValus = operands[operands.size() - (e.body.gpu.isAtLeast(Generation::Gfx12) ? 2 : 1)];
  return e.body.program.immediate(mostValus) > e.first.elapsed.valus;
}

std::vector<HazardRule> waitStateRules() {
  using enum Part;
  const Pattern vector = Valu | Vmem | Ds | Export, laneAccess = ReadLane | ReadFirstLane | WriteLane;
  // clang-format off
  return {
    {"s_setreg, then s_getreg of that register", {Gfx6To9},
     {SetReg}, Link::None, {GetReg}, waitStates(2), sameHardwareRegister},
    {"s_setreg, then s_setreg of that register (GFX6, GFX7)", {Gfx6 | Gfx7},
     {SetReg}, Link::None, {SetReg}, waitStates(1), sameHardwareRegister},
    {"s_setreg, then s_setreg of that register", {Gfx8 | Gfx9},
     {SetReg}, Link::None, {SetReg}, waitStates(2), sameHardwareRegister},
    {"s_setvskip, then s_getreg of VSKIP", {Gfx6To9},
     {SetVskip}, Link::None, {GetReg}, waitStates(2), getsVskip},
    {"s_setreg of VSKIP, then a vector instruction", {Gfx6To9},
     {SetReg}, Link::None, {vector}, waitStates(2), setsVskip},
    {"s_setreg of TRAPSTS, then s_rfe", {Gfx8 | Gfx9},
     {SetReg}, Link::None, {ReturnFromTrap}, waitStates(1), setsTrapStatus},

    {"VALU writes VCC or EXEC, then VALU reads VCCZ or EXECZ", {Gfx6To9},
     {(WritesVcc | WritesExec) & Valu}, Link::None, {Valu & ReadsZeroFlag}, waitStates(5), readsThatFlag},
    {"VALU writes an SGPR, then it selects a lane", {Gfx6To9},
     {Valu & WritesSgpr, Results}, Link::Scalar, {ReadLane | WriteLane, LaneSelect}, waitStates(4)},
    {"VALU writes VCC, then v_div_fmas", {Gfx6To9},
     {Valu & WritesVcc, Results}, Link::Vcc, {DivFmas, AllSources}, waitStates(4)},
    {"VALU writes an SGPR, then SMEM reads it", {Gfx6},
     {Valu & WritesSgpr, Results}, Link::Scalar, {Smem, Sources}, waitStates(4)},
    {"VALU writes an SGPR, then VMEM reads it", {Gfx8 | Gfx9},
     {Valu & WritesSgpr, Results}, Link::Sgpr, {Vmem, Sources}, waitStates(5)},

    {"a store of over 64 bits, then VALU overwrites its data", {Gfx7 | Gfx8 | Gfx900 | Gfx908 | Gfx90a},
     {WideStore, StoreData}, Link::Vector, {Valu, Results}, waitStates(1)},
    {"a store of over 64 bits, then VALU overwrites its data (gfx942, gfx950)", {Gfx942On},
     {WideStore, StoreData}, Link::Vector, {Valu, Results}, waitStates(2)},

    {"SALU writes M0, then a message or GDS", {Gfx8 | Gfx9},
     {Salu & WritesM0}, Link::None, {SendsM0}, waitStates(1)},
    {"SALU writes M0, then it is an LDS address or a register index", {Gfx9},
     {Salu & WritesM0}, Link::None, {AddressesByM0}, waitStates(1)},

    {"VALU writes a VGPR, then DPP reads it", {Gfx8 | Gfx9},
     {Valu, Results}, Link::Vgpr, {Dpp, Src0}, waitStates(2)},
    {"VALU writes EXEC, then DPP", {Gfx8 | Gfx9},
     {Valu & WritesExec}, Link::None, {Dpp}, waitStates(5), nullptr, Remedy::Nop, Salu & WritesExec},

    {"VALU writes an SGPR, then VALU reads it as a constant", {Gfx942On},
     {Valu & WritesSgpr, Results}, Link::Scalar, {Valu, Constants}, waitStates(2)},
    {"VALU writes EXEC, then a lane is read or written", {Gfx942On},
     {Valu & WritesExec}, Link::None, {laneAccess}, waitStates(4), nullptr, Remedy::Nop, Salu & WritesExec},
    {"VALU writes a VGPR, then a lane of it is read", {Gfx942On},
     {Valu, Results}, Link::Vgpr, {ReadLane | ReadFirstLane, Src0}, waitStates(1)},
    {"VALU writes part of a VGPR by dst_sel or op_sel, then VALU reads it", {Gfx942On},
     {ShiftsResult, Results}, Link::Vgpr, {Valu, SourcesAndKept}, waitStates(1)},
    {"a transcendental writes a VGPR, then other VALU reads it", {Gfx942On},
     {Transcendental, Results}, Link::Vgpr, {Valu - Transcendental, Sources}, waitStates(1)},
    {"v_cmpx, then v_permlane (gfx950)", {Gfx950},
     {Valu & WritesExec}, Link::None, {Permlane}, waitStates(4), nullptr, Remedy::Nop, Salu & WritesExec},
    {"VALU writes a VGPR, then v_permlane reads it", {Gfx950},
     {Valu, Results}, Link::Vgpr, {Permlane, Sources}, waitStates(2)},

    // With XNACK on, a run of memory instructions may be replayed from its start.
    {"SMEM reads an SGPR, then SMEM of the same clause overwrites it", {Gfx8 | Gfx9, "xnack"},
     {Smem, Sources}, Link::Sgpr, {Smem, Results}, Unlimited, nullptr, Remedy::Nop, Pattern::anything() - Smem},
    {"VMEM reads a VGPR, then VMEM of the same clause overwrites it", {Gfx8 | Gfx9, "xnack"},
     {Vmem & ReturnsData, Sources}, Link::Vector, {Vmem, Results}, Unlimited, nullptr, Remedy::Nop, Pattern::anything() - Vmem},
  };
  // clang-format on
}

std::vector<HazardRule> dependencyRules() {
  using enum Part;
  // These wait for all earlier VALU results before they start.
  const Pattern drainsValu = Vmem | Ds | Export | WaitsVaVdst;
  const Pattern drainsSgprs = Smem | (Vmem - Flat) | DsNop;
  // clang-format off
  return {
    {"VMEM reads an SGPR, then SALU or SMEM overwrites it", {Gfx10, "vmem-to-scalar-write-hazard"},
     {Vmem, AllSources}, Link::Scalar, {Salu | Smem, NamedResults}, Unlimited, nullptr,
     Remedy::VmVsrc, Valu | LdsDma | WaitsVmVsrc | WaitsForVmem},
    {"LDS reads EXEC or M0, then SALU overwrites it", {Gfx10, "vmem-to-scalar-write-hazard"},
     {Ds, AllSources}, Link::Scalar, {Salu, NamedResults}, Unlimited, nullptr,
     Remedy::VmVsrc, Valu | LdsDma | WaitsVmVsrc | WaitsForLgkm},
    {"SMEM reads an SGPR, then VALU overwrites it", {Gfx10, "smem-to-vector-write-hazard"},
     {Smem, Sources}, Link::Sgpr, {Valu & WritesSgpr, Results}, Unlimited, nullptr,
     Remedy::ScalarMove, (Salu - Sopp - Waits) | WaitsForLgkm},
    {"SALU reads EXEC, then VALU overwrites it", {Gfx10, "vcmpx-exec-war-hazard"},
     {(Salu & ReadsExec) - Sopp, AllSources}, Link::Exec, {Valu & WritesExec, Results}, Unlimited, nullptr,
     Remedy::SaSdst, (Valu & WritesSgpr) | WaitsSaSdst},
    {"v_cmpx, then v_permlane", {Gfx10 | Gfx11 | Gfx1200, "vcmpx-permlane-hazard"},
     {Valu & WritesExec}, Link::None, {Permlane}, Unlimited, nullptr,
     Remedy::VectorMove, Valu - VNop},
    {"a long image instruction, then a buffer access at an odd offset", {Gfx10, "nsa-to-vmem-bug"},
     {LongImage}, Link::None, {Buffer}, waitStates(1), hasOddOffset},
    {"a floating-point atomic, then s_denorm_mode", {Gfx10},
     {FloatAtomic}, Link::None, {DenormMode}, waitStates(3), nullptr,
     Remedy::Nop, Valu | Waits},

    // LLVM also waits in wave64, but the manual does not ask for it and AMD's own wave64 kernels do without.
    {"a transcendental writes a VGPR, then VALU reads it (GFX11)", {Gfx11, "valu-trans-use-hazard", 32},
     {Transcendental, Results}, Link::Vgpr, {Valu, Sources}, valus(6), followsClosely,
     Remedy::VaVdst, drainsValu},
    {"VALU reads VGPRs from both sides of a write of EXEC", {Gfx11, "", 64},
     {Valu, Results}, Link::Vgpr, {Valu, Sources}, valus(8), mixesAcrossExecWrite,
     Remedy::VaVdst, drainsValu | Wmma},
    {"SALU overwrites a lane mask that VALU read, then it is read", {Gfx11, "", 64},
     {Salu & WritesHeldSgpr, Results}, Link::Sgpr, {Salu | Valu, AllSources}, waitStates(10), nullptr,
     Remedy::SaSdst, WaitsSaSdst},

    {"VALU uses a VGPR, then an LDS-direct load overwrites it", {Gfx11 | Gfx1200},
     {Valu - LdsDirect, Uses}, Link::Vgpr, {LdsDirect, Results}, valus(15), letsValuRunOn,
     Remedy::VaVdst, drainsValu},
    {"VMEM or LDS reads a VGPR, then an LDS-direct load overwrites it", {Gfx11 | Gfx1200},
     {Vmem | Ds, Sources}, Link::Vgpr, {LdsDirect - WaitsVmVsrc, Results}, Unlimited, nullptr,
     Remedy::VmVsrc, Valu | Export | WaitsVmVsrc | WaitsForVmem | WaitsForLgkm},

    {"SALU overwrites an SGPR that VALU read, then it is read", {Gfx1200},
     {Salu & WritesHeldSgpr, Results}, Link::Sgpr, {Salu | Valu, AllSources}, Unlimited, nullptr,
     Remedy::SaSdst, drainsSgprs | WaitsSaSdst},
    {"VALU overwrites an SGPR that VALU read, then VALU reads it", {Gfx1200},
     {Valu & WritesHeldSgpr, Results}, Link::NumberedSgpr, {Valu, AllSources}, Unlimited, nullptr,
     Remedy::VaSdst, drainsSgprs | WaitsVaSdst | (Salu & ReadsSgpr)},
    {"VALU overwrites VCC that VALU read, then VALU reads it", {Gfx1200},
     {Valu & WritesHeldSgpr, Results}, Link::Vcc, {Valu, AllSources}, Unlimited, nullptr,
     Remedy::VaVcc, drainsSgprs | WaitsVaVcc | (Salu & ReadsVcc) | (Salu & WritesVcc)},

    {"a transcendental writes a VGPR, then other VALU reads it (gfx1250)", {Gfx1250},
     {Transcendental, Results}, Link::Vgpr, {Valu - Transcendental, Sources}, valus(1), nullptr, Remedy::VectorNop},
    {"a transcendental reads a VGPR, then other VALU overwrites it", {Gfx1250},
     {Transcendental, Sources}, Link::Vgpr, {Valu - Transcendental, Results}, valus(1), nullptr, Remedy::VectorNop},
  };
  // clang-format on
}

} // namespace

std::vector<HazardRule> generalHazardRules() {
  std::vector<HazardRule> rules = waitStateRules();
  std::ranges::move(dependencyRules(), std::back_inserter(rules));
  return rules;
}

} // namespace wavelens::timing
