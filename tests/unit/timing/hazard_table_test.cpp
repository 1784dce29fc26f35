// Each row of the hazard table fires one step short of its distance, and is quiet at that distance.
#include "timing/hazard_rules.h"
#include "unit/timing/snippets.h"

#include <set>

namespace wavelens::testing {
namespace {

using ::testing::EndsWith;
using ::testing::IsEmpty;

constexpr std::string_view Nop = "s_nop 0", Valu = "v_mov_b32 v200, 0";

struct Row {
  std::string_view rule;
  std::string_view gpu;
  std::string_view first;
  std::string_view second;
  /// It takes this many of `filler` between the two.
  unsigned distance;
  std::string_view filler = Nop;
};

constexpr std::string_view SetMode = "s_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s0";
constexpr std::string_view WriteSgpr = "v_readfirstlane_b32 s4, v0";
constexpr std::string_view WriteExec = "v_cmpx_eq_u32 vcc, v0, v1";
constexpr std::string_view WriteV1 = "v_mov_b32 v1, 0";
constexpr std::string_view Dpp = "v_mov_b32_dpp v2, v1 row_shr:1";
constexpr std::string_view BranchOnVcc = ".L: s_cbranch_vccz .L";
constexpr std::string_view Store = "global_store_b32 v0, v1, s[4:5]",
                           Arrive = "ds_atomic_async_barrier_arrive_b64 v2";
constexpr std::string_view Wave64 = "gfx1100 +wavefrontsize64";

// clang-format off
constexpr auto General = std::to_array<Row>({
  {"s_setreg, then s_getreg of that register", "gfx600", SetMode, "s_getreg_b32 s1, hwreg(HW_REG_MODE)", 2},
  {"s_setreg, then s_setreg of that register (GFX6, GFX7)", "gfx700", SetMode, SetMode, 1},
  {"s_setreg, then s_setreg of that register", "gfx803", SetMode, SetMode, 2},
  {"s_setvskip, then s_getreg of VSKIP", "gfx900", "s_setvskip s0, 0", "s_getreg_b32 s1, hwreg(HW_REG_MODE)", 2},
  {"s_setreg of VSKIP, then a vector instruction", "gfx900", "s_setreg_b32 hwreg(HW_REG_MODE, 28, 1), s0", WriteV1, 2},
  {"s_setreg of TRAPSTS, then s_rfe", "gfx900", "s_setreg_b32 hwreg(HW_REG_TRAPSTS), s0", "s_rfe_b64 s[2:3]", 1},
  {"VALU writes VCC or EXEC, then VALU reads VCCZ or EXECZ", "gfx900", "v_cmp_eq_u32 vcc, v0, v1", "v_mov_b32 v2, src_vccz", 5},
  {"VALU writes an SGPR, then it selects a lane", "gfx900", WriteSgpr, "v_readlane_b32 s5, v1, s4", 4},
  {"VALU writes an SGPR, then it selects a lane", "gfx600", WriteSgpr, "v_writelane_b32 v1, 0, s4", 4},
  {"VALU writes VCC, then v_div_fmas", "gfx900", "v_div_scale_f32 v0, vcc, v1, v2, v1", "v_div_fmas_f32 v4, v5, v6, v7", 4},
  {"VALU writes an SGPR, then SMEM reads it", "gfx600", WriteSgpr, "s_load_dword s0, s[4:5], 0", 4},
  {"SALU writes an SGPR, then s_buffer_load reads it", "gfx600", "s_mov_b32 s7, 0", "s_buffer_load_dword s0, s[4:7], 0", 4},
  {"VALU writes an SGPR, then VMEM reads it", "gfx900", WriteSgpr, "global_load_dword v1, v0, s[4:5]", 5},
  {"a store of over 64 bits, then VALU overwrites its data", "gfx803", "flat_store_dwordx3 v[8:9], v[0:2]", WriteV1, 1},
  {"a store of over 64 bits, then VALU overwrites its data (gfx942, gfx950)", "gfx942", "buffer_store_dwordx4 v[0:3], off, s[4:7], 0", WriteV1, 2},
  {"a store of over 64 bits at an SGPR offset, then VALU overwrites its data", "gfx950", "buffer_store_dwordx4 v[0:3], off, s[4:7], s8", WriteV1, 1},
  {"SALU writes M0, then a message or GDS", "gfx803", "s_mov_b32 m0, 0", "s_sendmsg sendmsg(MSG_INTERRUPT)", 1},
  {"SALU writes M0, then a message or GDS", "gfx900", "s_mov_b32 m0, 0", "ds_write_b32 v0, v1 gds", 1},
  {"SALU writes M0, then it is an LDS address or a register index", "gfx900", "s_mov_b32 m0, 0", "s_movrels_b32 s1, s2", 1},
  {"SALU writes M0, then it is an LDS address or a register index", "gfx942", "s_mov_b32 m0, 0", "global_load_lds_dword v[0:1], off", 1},
  {"SALU writes M0, then it is an LDS address or a register index", "gfx900", "s_mov_b32 m0, 0", "v_interp_p1_f32 v1, v0, attr0.x", 1},
  {"VALU writes a VGPR, then DPP reads it", "gfx803", WriteV1, Dpp, 2},
  {"VALU writes EXEC, then DPP", "gfx900", WriteExec, Dpp, 5},
  {"VALU writes an SGPR, then VALU reads it as a constant", "gfx942", WriteSgpr, "v_mov_b32 v2, s4", 2},
  {"VALU writes EXEC, then a lane is read or written", "gfx942", WriteExec, WriteSgpr, 4},
  {"VALU writes a VGPR, then a lane of it is read", "gfx942", WriteV1, "v_readlane_b32 s0, v1, 3", 1},
  {"VALU writes part of a VGPR by dst_sel or op_sel, then VALU reads it", "gfx942", "v_mov_b32_sdwa v1, v0 dst_sel:WORD_1", "v_not_b32 v2, v1", 1},
  {"VALU writes part of a VGPR by dst_sel or op_sel, then VALU reads it", "gfx942", "v_add_i16 v1, v0, v0 op_sel:[0,0,1]", "v_not_b32 v2, v1", 1},
  {"VALU writes part of a VGPR by dst_sel or op_sel, then VALU reads it", "gfx942", "v_cvt_sr_fp8_f32 v1, v0, v3 op_sel:[0,0,1,0]", "v_not_b32 v2, v1", 1},
  {"VALU writes part of a VGPR by dst_sel or op_sel, then VALU reads it", "gfx942", "v_mov_b32_sdwa v1, v0 dst_sel:WORD_1", "v_mov_b32_sdwa v1, v2 dst_sel:WORD_0 dst_unused:UNUSED_PRESERVE", 1},
  {"VALU writes part of a VGPR by dst_sel or op_sel, then VALU reads it", "gfx942", "v_mov_b32_sdwa v1, v0 dst_sel:WORD_0", "v_add_i16 v1, v0, v0 op_sel:[0,0,1]", 1},
  {"a transcendental writes a VGPR, then other VALU reads it", "gfx942", "v_rcp_f32 v1, v0", "v_not_b32 v2, v1", 1},
  {"v_cmpx, then v_permlane (gfx950)", "gfx950", WriteExec, "v_permlane32_swap_b32 v2, v3", 4},
  {"VALU writes a VGPR, then v_permlane reads it", "gfx950", WriteV1, "v_permlane16_swap_b32 v1, v3", 2},
  {"SMEM reads an SGPR, then SMEM of the same clause overwrites it", "gfx900 +xnack", "s_load_dword s4, s[0:1], 0", "s_load_dword s0, s[2:3], 0", 1},
  {"VMEM reads a VGPR, then VMEM of the same clause overwrites it", "gfx90a +xnack", "global_load_dword v4, v[0:1], off", "global_load_dword v0, v[2:3], off", 1},
  {"SMEM overwrites its own source in a clause", "gfx900 +xnack", "s_load_dwordx2 s[0:1], s[0:1], 0", "s_load_dword s4, s[2:3], 0", 1},
  {"VMEM overwrites its own source in a clause", "gfx90a +xnack", "global_load_dword v4, v[0:1], off", "global_load_dword v2, v[2:3], off", 1},
  {"a scalar load is in flight at a branch on VCCZ", "gfx700", "s_load_dword s4, s[0:1], 0\nv_cmp_eq_u32 vcc, v0, v1", BranchOnVcc, 1, "s_waitcnt lgkmcnt(0)\ns_mov_b64 vcc, vcc"},
  {"a scalar load lands, then a branch on VCCZ", "gfx600", "s_load_dword s4, s[0:1], 0\nv_cmp_eq_u32 vcc, v0, v1\ns_waitcnt lgkmcnt(0)", BranchOnVcc, 1, "s_mov_b64 vcc, vcc"},

  {"VMEM reads an SGPR, then SALU or SMEM overwrites it", "gfx1010", "global_store_dword v0, v1, s[4:5]", "s_mov_b32 s4, 0", 1, "s_waitcnt_depctr 0xffe3"},
  {"LDS reads EXEC or M0, then SALU overwrites it", "gfx1010", "ds_write_b32 v0, v1", "s_mov_b32 exec_lo, s0", 1, "v_nop"},
  {"SMEM reads an SGPR, then VALU overwrites it", "gfx1010", "s_load_dword s0, s[4:5], 0", WriteSgpr, 1, "s_mov_b32 s9, 0"},
  {"SALU reads EXEC, then VALU overwrites it", "gfx1010", "s_mov_b32 s0, exec_lo", "v_cmpx_eq_u32 v0, v1", 1, "s_waitcnt_depctr 0xfffe"},
  {"LDS, then a branch, then VMEM", "gfx1010", "ds_write_b32 v0, v1\ns_cbranch_scc1 .L\n.L:", "global_store_dword v0, v1, s[4:5]", 1, "s_waitcnt_vscnt null, 0"},
  {"VMEM, then a branch, then LDS", "gfx1010", "global_store_dword v0, v1, s[4:5]\ns_branch .L\n.L:", "ds_write_b32 v0, v1", 1, "s_waitcnt_vscnt null, 0"},
  {"v_cmpx, then v_permlane", "gfx1010", "v_cmpx_eq_u32 v0, v1\nv_nop", "v_permlane16_b32 v2, v3, s0, s1", 1, Valu},
  {"a long image instruction, then a buffer access at an odd offset", "gfx1010", "image_sample_d v0, [v1, v3, v5, v7, v9, v11], s[0:7], s[8:11] dmask:1 dim:2D", "buffer_load_dword v20, off, s[0:3], 0 offset:2", 1},
  {"a floating-point atomic, then s_denorm_mode", "gfx1030", "global_atomic_fmax v[0:1], v2, off", "s_denorm_mode 3", 3},
  {"a transcendental writes a VGPR, then VALU reads it (GFX11)", "gfx1100", "v_rcp_f32 v1, v0", "v_not_b32 v2, v1", 6, Valu},
  {"a transcendental writes a VGPR, then VALU reads it (GFX11)", "gfx1100", "v_rcp_f32 v1, v0", "v_not_b32 v2, v1", 2, "v_exp_f32 v9, v8"},
  {"a transcendental writes a VGPR, then VALU reads it (GFX11)", Wave64, "v_rcp_f32 v1, v0", "v_not_b32 v2, v1", 1, "s_waitcnt_depctr 0xfff"},
  {"VALU reads VGPRs from both sides of a write of EXEC", Wave64, "v_mov_b32 v0, 0\ns_mov_b64 exec, s[0:1]\nv_mov_b32 v1, 0", "v_add_f32 v2, v0, v1", 5, Valu},
  {"SALU overwrites a lane mask that VALU read, then it is read", Wave64, "v_cndmask_b32 v0, v1, v2, s[2:3]\ns_mov_b64 s[2:3], s[6:7]", "s_mov_b32 s8, s2", 1, "s_waitcnt_depctr 0xfffe"},
  {"VALU uses a VGPR, then an LDS-direct load overwrites it", "gfx1100", "v_not_b32 v2, v1", "lds_param_load v1, attr0.x wait_vdst:3", 3, Valu},
  {"VALU uses a VGPR, then an LDS-direct load overwrites it", "gfx1200", "v_not_b32 v2, v1", "ds_param_load v1, attr0.x wait_va_vdst:2 wait_vm_vsrc:1", 2, Valu},
  {"VALU uses a VGPR, then an LDS-direct load overwrites it", "gfx1100", "v_rcp_f32 v2, v1", "lds_param_load v1, attr0.x wait_vdst:3", 15, Valu},
  {"VMEM or LDS reads a VGPR, then an LDS-direct load overwrites it", "gfx1100", "ds_store_b32 v0, v1", "lds_param_load v1, attr0.x", 1, Valu},
  {"SALU overwrites an SGPR that VALU read, then it is read", "gfx1200", "v_mov_b32 v0, s1\ns_mov_b32 s0, 0x42", "s_mov_b32 s2, s0", 1, "s_wait_alu 0xfffe"},
  {"VALU overwrites an SGPR that VALU read, then VALU reads it", "gfx1200", "v_mov_b32 v1, s5\nv_readfirstlane_b32 s4, v0", "v_mov_b32 v2, s4", 1, "s_wait_alu 0xf1ff"},
  {"VALU overwrites VCC that VALU read, then VALU reads it", "gfx1200", "v_cndmask_b32 v0, v1, v2, vcc_lo\nv_cmp_eq_u32 vcc_lo, v3, v4", "v_cndmask_b32 v5, v1, v2, vcc_lo", 1, "s_wait_alu 0xfffd"},
  {"a transcendental writes a VGPR, then other VALU reads it (gfx1250)", "gfx1250", "v_rcp_f32 v1, v0", "v_not_b32 v2, v1", 1, Valu},
  {"a transcendental reads a VGPR, then other VALU overwrites it", "gfx1250", "v_rcp_f32 v0, v1", WriteV1, 1, "v_nop"},
  {"a transcendental writes a VGPR, then other VALU reads it (gfx1250)", "gfx1251", "v_rcp_f32 v1, v1\ns_nop 0\ns_wait_alu depctr_va_vdst(1)", "v_not_b32 v1, v1", 1, "s_wait_alu depctr_va_vdst(0)"},
  {"s_setreg of MODE, then s_set_vgpr_msb", "gfx1250", SetMode, "s_set_vgpr_msb 0", 1},
  {"s_setprio or s_sethalt, then s_getreg of that state", "gfx1250", "s_setprio 1", "s_getreg_b32 s1, hwreg(4)", 1},
  {"s_setprio or s_sethalt, then s_getreg of that state", "gfx1250", "s_sethalt 0", "s_getreg_b32 s1, hwreg(2)", 1},
  {"VALU, then s_getreg of the status or the exceptions", "gfx1250", "v_mul_f32 v1, v0, v0", "s_getreg_b32 s1, hwreg(18)", 1, "s_wait_idle"},
  {"SALU writes s102 or s103, then the scratch base is read", "gfx1250", "s_mov_b32 s102, 0", "s_mov_b32 s0, src_flat_scratch_base_lo", 10, "s_mov_b32 s9, 0"},
  {"SALU writes s102 or s103, then the scratch base is read", "gfx1250", "s_mov_b32 s103, 0", "s_getreg_b32 s1, hwreg(21)", 1, "s_wait_alu 0xfffe"},
  {"VALU writes s102 or s103, then the scratch base is read", "gfx1250", "v_readfirstlane_b32 s103, v0", "v_add3_u32 v0, v1, v2, src_flat_scratch_base_hi", 8, WriteSgpr},
  {"VMEM or LDS, then ds_atomic_async_barrier_arrive_b64", "gfx1250", Store, Arrive, 1, "s_wait_alu depctr_vm_vsrc(0)"},
  {"ds_atomic_async_barrier_arrive_b64, then VMEM or LDS", "gfx1250", Arrive, Store, 1, "s_wait_alu depctr_vm_vsrc(0)"},
});

constexpr std::string_view Acc2 = "v_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[32:35]";
constexpr std::string_view Acc8 = "v_mfma_f32_16x16x4f32 a[0:3], v0, v1, a[32:35]";
constexpr std::string_view Acc16 = "v_mfma_f32_32x32x2f32 a[0:15], v0, v1, a[32:47]";
constexpr std::string_view ReadA0 = "v_accvgpr_read_b32 v2, a0", WriteA0 = "v_accvgpr_write_b32 a0, v9";
constexpr std::string_view A0AsC = "v_mfma_f32_16x16x1f32 a[64:79], v4, v5, a[0:15]";
constexpr std::string_view A0AsA = "v_mfma_f32_4x4x1f32 a[64:67], a0, v5, a[64:67]";
constexpr std::string_view Xdl2 = "v_mfma_f32_4x4x4f16 a[0:3], v[0:1], v[2:3], a[32:35]";
constexpr std::string_view Xdl16x16 = "v_mfma_f32_16x16x16f16 a[0:3], v[0:1], v[2:3], a[32:35]";
constexpr std::string_view Xdl32x32 = "v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], a[32:47]";
constexpr std::string_view Xdl16 = "v_mfma_f32_32x32x4f16 a[0:31], v[0:1], v[2:3], a[32:63]";
constexpr std::string_view XdlOnA2 = "v_mfma_f32_4x4x4f16 a[64:67], v[4:5], v[6:7], a[2:5]";
constexpr std::string_view Dgemm4 = "v_mfma_f64_4x4x4f64 a[0:1], v[0:1], v[2:3], a[0:1]";
constexpr std::string_view Dgemm16 = "v_mfma_f64_16x16x4f64 a[0:7], v[0:1], v[2:3], a[32:39]";
constexpr std::string_view DgemmOnA2 = "v_mfma_f64_4x4x4f64 a[64:65], v[4:5], v[6:7], a[2:3]";
constexpr std::string_view StoreA0 = "ds_write_b32 v9, a0";
constexpr std::string_view Dot = "v_dot2_f32_f16 v1, v2, v3, v1";
constexpr std::string_view Dense = "v_wmma_f32_16x16x32_f16 v[0:7], v[8:15], v[16:23], v[0:7]";
constexpr std::string_view Sparse = "v_swmmac_f32_16x16x64_f16 v[0:7], v[8:15], v[16:31], v32";
constexpr std::string_view V0AsA = "v_wmma_f32_16x16x32_f16 v[40:47], v[0:7], v[48:55], v[40:47]";

constexpr auto Matrix = std::to_array<Row>({
  {"VALU writes a VGPR, then MFMA or v_accvgpr_write reads it", "gfx908", WriteV1, Acc2, 2},
  {"VALU writes EXEC, then MFMA or v_accvgpr_write", "gfx908", WriteExec, WriteA0, 4},
  {"MFMA writes AGPRs, then MFMA reads some of them as C", "gfx908", Acc8, A0AsC, 2},
  {"MFMA writes AGPRs, then MFMA reads them as A or B", "gfx908", Acc8, A0AsA, 4},
  {"MFMA writes AGPRs, then v_accvgpr_read", "gfx908", Acc2, ReadA0, 4},
  {"MFMA writes AGPRs, then v_accvgpr_read", "gfx908", Acc8, ReadA0, 10},
  {"MFMA writes AGPRs, then v_accvgpr_read", "gfx908", Acc16, ReadA0, 18},
  {"MFMA writes AGPRs, then v_accvgpr_write", "gfx908", Acc2, WriteA0, 1},
  {"MFMA writes AGPRs, then v_accvgpr_write", "gfx908", Acc16, WriteA0, 15},
  {"MFMA reads AGPRs as C, then v_accvgpr_write", "gfx908", Acc8, "v_accvgpr_write_b32 a33, v9", 5},
  {"MFMA reads AGPRs as C, then v_accvgpr_write", "gfx908", Acc16, "v_accvgpr_write_b32 a33, v9", 13},
  {"v_accvgpr_write, then MFMA reads it as C", "gfx908", WriteA0, A0AsC, 1},
  {"v_accvgpr_write, then MFMA reads it as A or B", "gfx908", WriteA0, A0AsA, 3},
  {"v_accvgpr_write, then v_accvgpr_read", "gfx908", WriteA0, ReadA0, 3},
  {"v_accvgpr_read, then VMEM reads it", "gfx908", ReadA0, "global_store_dword v9, v2, s[0:1]", 2},
  {"VALU writes a VGPR, then an AGPR move, then VMEM reads it", "gfx908", "v_mov_b32 v1, 0\nv_accvgpr_read_b32 v2, a0", "global_store_dword v9, v1, s[0:1]", 1},

  {"VALU writes a VGPR, then MFMA reads it", "gfx90a", WriteV1, Acc2, 2},
  {"VALU writes a VGPR, then MFMA reads it", "gfx942", WriteA0, A0AsC, 2},
  {"VALU writes EXEC, then MFMA", "gfx942", WriteExec, Acc2, 4},
  {"a dot product writes a VGPR, then the same operation reads it as A or B", "gfx90a", Dot, "v_dot2_f32_f16 v5, v1, v3, v5", 3},
  {"a dot product writes a VGPR, then another operation uses it", "gfx942", Dot, "v_not_b32 v2, v1", 3},
  {"XDL writes, then XDL reads some of it as C (gfx90a)", "gfx90a", Acc8, XdlOnA2, 8},
  {"XDL writes, then DGEMM reads some of it as C (gfx90a)", "gfx90a", Acc16, DgemmOnA2, 17},
  {"XDL writes, then MFMA reads all of it as C", "gfx942", Xdl2, "v_mfma_f32_4x4x4f16 a[0:3], v[0:1], v[2:3], a[0:3]", 2},
  {"XDL writes, then MFMA reads some of it as C (gfx942)", "gfx942", Xdl16x16, XdlOnA2, 5},
  {"XDL writes, then XDL reads some of it as C (gfx950)", "gfx950", Xdl2, XdlOnA2, 4},
  {"XDL writes, then SGEMM or DGEMM reads some of it as C (gfx950)", "gfx950", Xdl2, DgemmOnA2, 3},
  {"XDL writes, then MFMA reads it as A or B", "gfx90a", Xdl16x16, A0AsA, 11},
  {"XDL writes, then MFMA reads it as A or B", "gfx942", "v_mfma_f32_16x16x16_f16 v[8:11], v[0:1], v[2:3], 0", "v_smfmac_f32_16x16x32_f16 a[0:3], v[0:1], v[2:5], v9", 7},
  {"XDL writes, then MFMA reads it as A or B (gfx950)", "gfx950", Xdl32x32, A0AsA, 12},
  {"XDL writes, then VALU or memory uses it", "gfx90a", Acc16, ReadA0, 19},
  {"XDL writes, then VALU or memory uses it", "gfx942", Xdl2, WriteA0, 5},
  {"XDL writes, then VALU or memory uses it", "gfx942", Xdl16x16, StoreA0, 7},
  {"XDL writes, then VALU or memory uses it", "gfx942", Xdl32x32, ReadA0, 11},
  {"XDL writes, then VALU or memory uses it", "gfx942", Xdl16, ReadA0, 19},
  {"XDL writes, then VALU or memory uses it", "gfx942", "v_smfmac_f32_32x32x16_f16 a[0:15], v[0:1], v[2:5], v9", ReadA0, 11},
  {"XDL writes, then VALU or memory uses it (gfx950)", "gfx950", Xdl16, ReadA0, 20},
  {"XDL writes, then VALU or memory uses it (gfx950)", "gfx950", "v_mfma_f32_16x16x32_bf16 a[0:3], v[0:3], v[4:7], 0", ReadA0, 8},
  {"XDL writes, then VALU or memory uses it (gfx950)", "gfx950", "v_mfma_f32_16x16x128_f8f6f4 a[0:3], v[0:7], v[8:15], 0", ReadA0, 12},
  {"XDL writes, then VALU or memory uses it (gfx950)", "gfx950", "v_mfma_f32_16x16x128_f8f6f4 a[0:3], v[0:3], v[8:11], 0 cbsz:4 blgp:4", ReadA0, 8},
  {"XDL writes, then VALU or memory uses it (gfx950)", "gfx950", "v_mfma_scale_f32_32x32x64_f8f6f4 a[0:15], v[0:7], v[8:15], 0, v20, v21", ReadA0, 20},
  {"XDL reads C, then VALU overwrites it", "gfx942", Xdl32x32, "v_accvgpr_write_b32 a33, v9", 7},
  {"SGEMM writes, then SGEMM reads all of it as C", "gfx942", Acc2, "v_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[0:3]", 2},
  {"SGEMM writes, then SGEMM or DGEMM reads some of it as C", "gfx942", Acc8, A0AsC, 8},
  {"SGEMM writes, then MFMA reads it as A or B", "gfx942", Acc2, A0AsA, 4},
  {"SGEMM writes, then VALU or memory uses it", "gfx950", Acc16, StoreA0, 18},
  {"DGEMM writes, then DGEMM reads all of it as C", "gfx90a", Dgemm4, Dgemm4, 4},
  {"DGEMM writes, then SGEMM or DGEMM reads some of it as C", "gfx90a", Dgemm16, DgemmOnA2, 9},
  {"DGEMM writes, then SGEMM or DGEMM reads some of it as C", "gfx950", Dgemm16, A0AsC, 17},
  {"DGEMM writes, then MFMA reads it as A or B", "gfx942", Dgemm4, A0AsA, 6},
  {"DGEMM writes, then VALU uses it", "gfx942", Dgemm16, ReadA0, 11},
  {"DGEMM writes, then VALU uses it", "gfx950", Dgemm16, ReadA0, 19},
  {"DGEMM writes, then VALU uses it", "gfx950", Dgemm16, WriteA0, 19},
  {"DGEMM writes, then VALU uses it", "gfx90a", Dgemm4, WriteA0, 6},
  {"DGEMM writes, then memory reads it", "gfx90a", Dgemm16, StoreA0, 18},
  {"DGEMM, then v_fma_f64", "gfx90a", Dgemm4, "v_fma_f64 v[8:9], v[10:11], v[10:11], v[8:9]", 2},
  {"VALU writes a VGPR, then DGEMM, then a memory instruction reads it", "gfx90a", "v_mov_b32 v9, 0\nv_mfma_f64_4x4x4f64 a[0:1], v[0:1], v[2:3], 0", "ds_write_b32 v9, v8", 1},

  {"WMMA writes, then WMMA reads it as A, B or the index", "gfx1100", "v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7]", "v_wmma_f32_16x16x16_f16 v[24:31], v[0:7], v[16:23], v[24:31]", 1, "v_nop"},
  {"WMMA writes, then WMMA reads it as A, B or the index", "gfx1200", "v_wmma_f32_16x16x16_f16 v[0:7], v[8:11], v[16:19], v[0:7]", "v_swmmac_f32_16x16x32_f16 v[24:31], v[8:11], v[16:23], v3", 1, Valu},
  {"dense WMMA writes, then WMMA reads it as A, B or the index (gfx1250)", "gfx1250", Dense, V0AsA, 5, Valu},
  {"sparse WMMA writes, then WMMA reads it as A, B or the index (gfx1250)", "gfx1250", Sparse, V0AsA, 3, Valu},
  {"dense WMMA writes, then VALU uses it", "gfx1250", Dense, "v_not_b32 v40, v1", 4, Valu},
  {"dense WMMA writes, then VALU uses it", "gfx1250", "v_wmma_i32_16x16x64_iu8 v[0:7], v[8:15], v[16:23], v[0:7]", WriteV1, 8, Valu},
  {"sparse WMMA writes, then VALU uses it", "gfx1250", Sparse, "v_not_b32 v40, v1", 2, Valu},
  {"dense WMMA writes, then VALU uses it", "gfx1250", Dense, "v_exp_f32 v40, v1", 4, Valu},
  {"dense WMMA reads A, B or C, then VALU overwrites it", "gfx1250", "v_wmma_bf16f32_16x16x32_bf16 v[0:3], v[8:15], v[16:23], v[24:31]", "v_mov_b32 v30, 0", 4, Valu},
  {"dense WMMA reads A, B or C, then VALU overwrites it", "gfx1250", Dense, "v_mov_b32 v9, 0", 4, Valu},
  {"sparse WMMA reads A, B or the index, then VALU overwrites it", "gfx1250", Sparse, "v_mov_b32 v32, 0", 2, Valu},
  {"WMMA writes, then WMMA reads it as A, B or the index (gfx1251)", "gfx1251", Dense, V0AsA, 9, Valu},
  {"WMMA writes, then WMMA reads it as A, B or the index (gfx1251)", "gfx1251", "v_wmma_i32_16x16x64_iu8 v[0:7], v[8:15], v[16:23], v[0:7]", V0AsA, 17, Valu},
  {"WMMA reads a VGPR, then VALU overwrites it (gfx1251)", "gfx1251", Sparse, "v_mov_b32 v32, 0", 8, Valu},
  {"WMMA writes, then VALU uses it (gfx1251)", "gfx1251", "v_wmma_f32_16x16x128_fp8_fp8 v[0:7], v[8:23], v[24:39], v[0:7]", WriteV1, 16, Valu},
  {"WMMA writes, then VALU uses it (gfx1251)", "gfx1251", "v_wmma_f32_16x16x128_f8f6f4 v[0:7], v[8:15], v[24:31], v[0:7] matrix_a_fmt:MATRIX_FMT_FP4 matrix_b_fmt:MATRIX_FMT_FP4", WriteV1, 8, Valu},
});
// clang-format on

std::vector<Row> allRows() {
  std::vector<Row> rows(General.begin(), General.end());
  rows.insert(rows.end(), Matrix.begin(), Matrix.end());
  return rows;
}

std::string bodyOf(const Row& row, unsigned fillers) {
  return concat(row.first, '\n', repeated(row.filler, fillers), row.second);
}

TEST(HazardTable, EachRowFiresOneStepShort) {
  for (const Row& row : allRows()) {
    SCOPED_TRACE(row.rule);
    const SnapshotRef snapshot =
        checkTiming(row.gpu, concat(bodyOf(row, row.distance - 1), " ; expect: hazard"));
    EXPECT_THAT(diagnosticOf(*snapshot, "hazard").related.at(0).message, EndsWith(std::string(row.rule)));
  }
}

TEST(HazardTable, EachRowIsQuietAtItsDistance) {
  for (const Row& row : allRows())
    EXPECT_THAT(findings(*snapshotOf(inFunction(bodyOf(row, row.distance)), onGpu(row.gpu))), IsEmpty())
        << row.rule;
}

TEST(HazardTable, EveryRowIsTested) {
  std::multiset<std::string_view> inTable;
  for (const timing::HazardRule& rule : timing::allHazardRules())
    inTable.insert(rule.name);
  std::set<std::string_view> tested;
  for (const Row& row : allRows())
    tested.insert(row.rule);
  EXPECT_THAT(inTable, ::testing::ElementsAreArray(tested));
}

TEST(HazardTable, FitsEveryGpu) {
  for (const std::string& gpu : Gpu::names()) {
    EXPECT_NE(timing::familyOf(Gpu::of({"amdgcn--", gpu})), 0U) << gpu;
    checkTiming(gpu, "v_mov_b32 v0, 0\nv_not_b32 v1, v0");
  }
}

} // namespace
} // namespace wavelens::testing
