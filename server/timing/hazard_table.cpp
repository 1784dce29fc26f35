// The hazards of all but the matrix instructions, one row each. A row reads: its name; the GPUs; the first
// instruction and its operands; the registers that they share; the second and its operands; the distance.
//
// A row asks for what both the manual and LLVM ask for. Where a manual is silent, it has what LLVM works
// around, also in releases after ours.
#include "timing/hazard_rules.h"

namespace wavelens::timing {
namespace {

using enum Kind;
using namespace family;

HardwareField firstField(const Encounter& e) { return {e.body, e.body[e.first.id]}; }
HardwareField secondField(const Encounter& e) { return {e.body, e.body[e.second]}; }

bool sameHardwareRegister(const Encounter& e) { return firstField(e).reg == secondField(e).reg; }
bool setsTrapStatus(const Encounter& e) { return firstField(e).reg == HardwareField::TrapStatus; }

bool setsMode(const Encounter& e) { return firstField(e).reg == HardwareField::Mode; }

bool getsWhatWasSet(const Encounter& e) {
  const unsigned reg = secondField(e).reg;
  return reg == HardwareField::State || (reg == HardwareField::Status && has(e.first.kinds, SetHalt));
}

template <unsigned MostWrites>
bool readsFreshScratchBase(const Encounter& e) {
  return e.first.elapsed.sgprWrites < MostWrites &&
         e.body.writes(e.first.id, scratchBaseReadBy(e.body, e.body[e.second]));
}

bool hasBranchBetween(const Encounter& e) { return e.first.elapsed.hasBranched; }

bool overwritesOwnSource(const FunctionBody& body, InstructionId id) {
  bool found = false;
  body.forEachAccess(id, [&](const Access& access) {
    found |= access.usage.read && !access.usage.tied && body.writes(id, access.registers);
  });
  return found;
}

bool oneOverwritesOwnSource(const Encounter& e) {
  return overwritesOwnSource(e.body, e.first.id) || overwritesOwnSource(e.body, e.second);
}

bool hasVskip(const HardwareField& field) {
  constexpr unsigned Vskip = 28;
  return field.reg == HardwareField::Mode && field.offset <= Vskip && Vskip < field.offset + field.size;
}

bool getsVskip(const Encounter& e) { return hasVskip(secondField(e)); }

/// A write of all of MODE nearly always leaves VSKIP as it was.
bool setsVskip(const Encounter& e) {
  const HardwareField field = firstField(e);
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
  // A transcendental finishes out of turn, so that only a count of zero says anything.
  const bool isInOrder = !has(e.first.kinds, Transcendental) && e.first.elapsed.transcendentals == 0;
  return e.body.program.immediate(mostValus) > (isInOrder ? e.first.elapsed.valus : 0);
}

std::vector<HazardRule> waitStateRules() {
  using enum Part;
  const Pattern vector = Valu | Vmem | Ds | Export, laneAccess = ReadLane | ReadFirstLane | WriteLane;
  const std::string_view inOneRun = "XNACK may replay the run of memory instructions that both are in";
  const std::string_view replayed = "one of them overwrites its own address, and XNACK may replay both";
  const std::string_view spoilt = "a scalar load that lands spoils VCCZ until VCC is written again";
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
    {"SALU writes an SGPR, then s_buffer_load reads it", {Gfx6},
     {Salu & WritesSgpr, Results}, Link::Sgpr, {BufferSmem, Sources}, waitStates(4)},
    {"VALU writes an SGPR, then VMEM reads it", {Gfx8 | Gfx9},
     {Valu & WritesSgpr, Results}, Link::Sgpr, {Vmem, Sources}, waitStates(5)},

    {"a store of over 64 bits, then VALU overwrites its data", {Gfx7 | Gfx8 | Gfx900 | Gfx908 | Gfx90a},
     {WideStore, StoreData}, Link::Vector, {Valu, Results}, waitStates(1)},
    {"a store of over 64 bits, then VALU overwrites its data (gfx942, gfx950)", {Gfx942On},
     {WideStore, StoreData}, Link::Vector, {Valu, Results}, waitStates(2)},
    // The manuals exempt this one, but it corrupts data: llvm/llvm-project pull request 197267.
    {"a store of over 64 bits at an SGPR offset, then VALU overwrites its data", {Gfx942On},
     {WideStoreAtSgpr, StoreData}, Link::Vector, {Valu, Results}, waitStates(1)},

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
     {Smem, Sources}, Link::Sgpr, {Smem, Results}, Unlimited, nullptr, Remedy::Nop, Pattern::anything() - Smem, inOneRun},
    {"VMEM reads a VGPR, then VMEM of the same clause overwrites it", {Gfx8 | Gfx9, "xnack"},
     {Vmem & ReturnsData, Sources}, Link::Vector, {Vmem, Results}, Unlimited, nullptr, Remedy::Nop, Pattern::anything() - Vmem, inOneRun},
    {"SMEM overwrites its own source in a clause", {Gfx8 | Gfx9, "xnack"},
     {Smem & WritesSgpr}, Link::None, {Smem}, Unlimited, oneOverwritesOwnSource, Remedy::Nop, Pattern::anything() - Smem, replayed},
    {"VMEM overwrites its own source in a clause", {Gfx8 | Gfx9, "xnack"},
     {Vmem & ReturnsData}, Link::None, {Vmem}, Unlimited, oneOverwritesOwnSource, Remedy::Nop, Pattern::anything() - Vmem, replayed},

    {"a scalar load is in flight at a branch on VCCZ", {Gfx6 | Gfx7},
     {Smem}, Link::None, {BranchesOnVcc}, Unlimited, nullptr, Remedy::RewriteVcc, Smem | WaitsForLgkm, spoilt},
    {"a scalar load lands, then a branch on VCCZ", {Gfx6 | Gfx7},
     {EndsScalarLoad}, Link::None, {BranchesOnVcc}, Unlimited, nullptr, Remedy::RewriteVcc, WritesVcc | EndsScalarLoad, spoilt},
  };
  // clang-format on
}

std::vector<HazardRule> dependencyRules() {
  using enum Part;
  // These wait for all earlier VALU results before they start.
  const Pattern drainsValu = Vmem | Ds | Export | WaitsVaVdst;
  const Pattern drainsSgprs = Smem | (Vmem - Flat) | DsNop;
  const std::string_view outOfOrder = "across a branch, this GPU does not wait until that has read its VGPRs";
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
    {"LDS, then a branch, then VMEM", {Gfx10, "lds-branch-vmem-war-hazard"},
     {Ds}, Link::None, {Vmem - GenericFlat}, Unlimited, hasBranchBetween,
     Remedy::StoreWait, Vmem | Ds | WaitsForStores | WaitsVmVsrc | WaitsForLgkm, outOfOrder},
    {"VMEM, then a branch, then LDS", {Gfx10, "lds-branch-vmem-war-hazard"},
     {Vmem - GenericFlat}, Link::None, {Ds}, Unlimited, hasBranchBetween,
     Remedy::StoreWait, Vmem | Ds | WaitsVmVsrc | WaitsForVmem, outOfOrder},
    {"v_cmpx, then v_permlane", {Gfx10 | Gfx11 | Gfx1200, "vcmpx-permlane-hazard"},
     {Valu & WritesExec}, Link::None, {Permlane}, Unlimited, nullptr,
     Remedy::VectorMove, Valu - VNop},
    {"a long image instruction, then a buffer access at an odd offset", {Gfx10, "nsa-to-vmem-bug"},
     {LongImage}, Link::None, {Buffer}, waitStates(1), hasOddOffset},
    {"a floating-point atomic, then s_denorm_mode", {Gfx10},
     {FloatAtomic}, Link::None, {DenormMode}, waitStates(3), nullptr,
     Remedy::Nop, Valu | Waits},

    {"a transcendental writes a VGPR, then VALU reads it (GFX11)", {Gfx11, "valu-trans-use-hazard"},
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
  };
  // clang-format on
}

/// CDNA 5, "Specific Dependency Cases".
std::vector<HazardRule> gfx125Rules() {
  using enum Part;
  const std::string_view mistaken = "the scratch base is misread while s102 or s103 is being written";
  // clang-format off
  return {
    {"a transcendental reads a VGPR, then other VALU overwrites it", {Gfx125},
     {Transcendental, Sources}, Link::Vgpr, {Valu - Transcendental, Results}, valus(1), nullptr,
     Remedy::VectorNop, WaitsForValu},
    {"a transcendental writes a VGPR, then other VALU reads it (gfx1250)", {Gfx125},
     {Transcendental, Results}, Link::Vgpr, {Valu - Transcendental, Sources}, valus(1), nullptr,
     Remedy::VectorNop, WaitsForValu},

    {"s_setreg of MODE, then s_set_vgpr_msb", {Gfx125},
     {SetReg}, Link::None, {SetVgprMsb}, waitStates(1), setsMode},
    {"s_setprio or s_sethalt, then s_getreg of that state", {Gfx125},
     {SetPriority | SetHalt}, Link::None, {GetsStatus}, waitStates(1), getsWhatWasSet},
    {"VALU, then s_getreg of the status or the exceptions", {Gfx125},
     {Valu}, Link::None, {GetsStatus}, Unlimited, nullptr,
     Remedy::AllAlus, Valu | WaitsForValu, "s_getreg does not wait for instructions that are under way"},

    {"SALU writes s102 or s103, then the scratch base is read", {Gfx125},
     {Salu & WritesScratchBase}, Link::None, {ReadsScratchBase}, Unlimited, readsFreshScratchBase<10>,
     Remedy::SaSdst, WaitsSaSdst, mistaken},
    {"VALU writes s102 or s103, then the scratch base is read", {Gfx125},
     {Valu & WritesScratchBase}, Link::None, {ReadsScratchBase}, Unlimited, readsFreshScratchBase<8>,
     Remedy::VaSdst, WaitsVaSdst, mistaken},

    {"VMEM or LDS, then ds_atomic_async_barrier_arrive_b64", {Gfx125},
     {Vmem | Ds}, Link::None, {AsyncBarrierArrive}, Unlimited, nullptr,
     Remedy::VmVsrc, Vmem | Ds | WaitsVmVsrc | WaitsForVmem | WaitsForLgkm},
    {"ds_atomic_async_barrier_arrive_b64, then VMEM or LDS", {Gfx125},
     {AsyncBarrierArrive}, Link::None, {(Vmem | Ds) - AsyncBarrierArrive}, Unlimited, nullptr,
     Remedy::VmVsrc, WaitsVmVsrc | WaitsForLgkm},
  };
  // clang-format on
}

} // namespace

std::vector<HazardRule> generalHazardRules() {
  std::vector<HazardRule> rules = waitStateRules();
  std::ranges::move(dependencyRules(), std::back_inserter(rules));
  std::ranges::move(gfx125Rules(), std::back_inserter(rules));
  return rules;
}

} // namespace wavelens::timing
