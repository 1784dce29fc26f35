// What a function owes its caller, and what a caller may expect of its callees.
#include "unit/support/kernels.h"
#include "unit/support/one_code.h"

#include <gmock/gmock.h>

namespace wavelens::testing {
namespace {

using ::testing::HasSubstr;

constexpr std::string_view Return = "\ns_setpc_b64 s[30:31]";

SnapshotRef callee(std::string_view code, std::string_view text, std::string_view cpu = "gfx942") {
  return checkOnly(code, concat(".globl f", function("f", text)), on(cpu));
}
void link(std::string_view text) { callee("return-address-clobbered", text); }
SnapshotRef keeps(std::string_view text, std::string_view cpu = "gfx942") {
  return callee("callee-saved-clobbered", concat(text, Return), cpu);
}
/// A kernel that calls `f` between `before` and `after`.
SnapshotRef around(std::string_view before, std::string_view after, std::string_view f,
                   std::string_view cpu = "gfx942") {
  return checkOnly("clobbered-by-call",
                   kernel(cpu, concat(before, '\n', call("f"), after, "\ns_endpgm",
                                      f.empty() ? "" : function("f", concat(f, Return)))));
}

TEST(ReturnAddress, IsLostToACallALongBranchOrATemporary) {
  link(concat("s_swappc_b64 s[30:31], s[4:5] !", Return));
  link(concat("s_mov_b32 s31, 0 !", Return));
  link(concat("s_load_dwordx4 s[28:31], s[4:5], 0 !", Return));
  link(concat("s_getpc_b64 s[30:31] !\n1: s_add_u32 s30, s30, 2f-1b\n s_addc_u32 s31, s31, 0\n s_setpc_b64 "
              "s[30:31]\n2:",
              Return));
  link("s_add_u32 s30, s4, 1 !\n s_mov_b32 s4, g@abs32@lo\n s_mov_b32 s5, g@abs32@hi\n s_setpc_b64 s[4:5]");
}

TEST(ReturnAddress, MayBeSavedAndRestored) {
  constexpr std::string_view Saves =
      "v_writelane_b32 v40, s30, 0\n v_writelane_b32 v40, s31, 1\n s_swappc_b64 s[30:31], s[4:5]\n";
  link(concat(Saves, "v_readlane_b32 s31, v40, 1\n v_readlane_b32 s30, v40, 0", Return));
  link(concat(Saves, "v_readlane_b32 s31, v40, 0\n v_readlane_b32 s30, v40, 1 !", Return));
  link(concat("s_mov_b64 s[36:37], s[30:31]\n s_swappc_b64 s[30:31], s[4:5]\n s_mov_b64 s[30:31], s[36:37]",
              Return));
  link("s_mov_b64 s[36:37], s[30:31]\n s_swappc_b64 s[30:31], s[4:5]\n s_setpc_b64 s[36:37]");
}

TEST(CalleeSaved, RegistersThatBothConventionsKeep) {
  const SnapshotRef snapshot = keeps("s_mov_b64 s[64:65], 0 !\n v_mov_b32 v40, 0\n v_mov_b32 v48, 0");
  EXPECT_THAT(diagnosticOf(*snapshot, "callee-saved-clobbered").message,
              HasSubstr("must keep s[64:65] and v40 "));
  keeps("v_writelane_b32 v40, s4, 0 !");
  keeps("s_mov_b32 s33, s32 !");
  keeps(concat("v_mov_b32 v40, 0 !\n", call("elsewhere")));
  keeps("v_accvgpr_write_b32 a32, 0 !");
  keeps("v_accvgpr_write_b32 a32, 0", "gfx908");
  keeps("v_mov_b32 v39, 0\n v_mov_b32 v48, 0\n s_mov_b32 s40, 0\n v_add_u32 v0, v40, v41");
}

TEST(CalleeSaved, AssemblyMayKeepToEitherConvention) {
  keeps("s_mov_b32 s4, 0");
  keeps("s_mov_b32 s36, 0");
  keeps("s_mov_b32 s4, 0\n s_mov_b32 s36, 0 !");
  keeps(".irp n,32,33,34,35,36,37,38,39,40,41\n v_mov_b32 v\\n, 0\n.endr");
}

TEST(CalleeSaved, MayBeSavedAnywhere) {
  constexpr std::string_view Saves =
      "scratch_store_dword off, v40, s32\n scratch_store_dword off, v41, s32 offset:4\n"
      "v_mov_b32 v40, 0\n v_mov_b32 v41, 0\n";
  keeps(concat(Saves, "scratch_load_dwordx2 v[40:41], off, s32"));
  keeps(concat(Saves, "scratch_load_dword v40, off, s32 offset:4 !\n scratch_load_dword v41, off, s32"));
  keeps("scratch_store_dword off, v40, s32\n global_load_dword v40, v[0:1], off !");
  keeps("v_accvgpr_write_b32 a0, v40\n v_add_u32 v40, 1, v0\n v_accvgpr_read_b32 v40, a0");
  keeps("v_mov_b32 v1, v40\n v_add_u32 v40, 1, v0 !\n s_cbranch_scc1 1f\n v_mov_b32 v40, v1\n1:");
  keeps("v_mov_b32 v1, v40\n v_add_u32 v1, 1, v0\n v_mov_b32 v40, v1 !");
  keeps("s_add_u32 s64, s64, 4\n s_sub_u32 s64, s64, 4");
}

TEST(CalleeSaved, BindsNoFunctionWhoseCallersAreInSight) {
  const std::string f = function("f", concat("v_mov_b32 v40, 0", Return));
  checkOnly("callee-saved-clobbered", kernel("gfx942", concat(call("f"), "s_endpgm", f)));
  around("v_mov_b32 v40, 1", "ds_write_b32 v0, v40 !", "v_add_u32 v40, 1, v40");
  // The callee's fault is not its caller's too.
  around(".globl f\n v_mov_b32 v40, 1", "ds_write_b32 v0, v40", "v_mov_b32 v40, 0");
}

TEST(CalleeSaved, MirStatesTheConvention) {
  const auto mir = [](std::string_view convention, std::string_view line) {
    checkOnly("callee-saved-clobbered",
              concat("# RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1100 -start-after=prologepilog %s\n--- "
                     "|\n  define ",
                     convention, " void @f() { ret void }\n...\n---\nname: f\nbody: |\n  bb.0:\n    ", line,
                     "\n    S_SETPC_B64_return undef $sgpr30_sgpr31\n...\n"),
              {}, "test.mir");
  };
  mir("", "$sgpr36 = S_MOV_B32 0 !");
  mir("", "$sgpr4 = S_MOV_B32 0");
  mir("amdgpu_gfx", "$sgpr36 = S_MOV_B32 0");
  mir("amdgpu_gfx", "$sgpr4 = S_MOV_B32 0 !");
}

TEST(CalleeSaved, AChainFunctionKeepsOnlyIfItSaysSo) {
  const auto chain = [](std::string_view convention, std::string_view mark) {
    checkOnly("callee-saved-clobbered",
              concat("# RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030 -start-after=prologepilog %s\n--- "
                     "|\n  define ",
                     convention,
                     " void @f(i32 %x) { unreachable }\n...\n---\nname: f\nbody: |\n  bb.0:\n"
                     "    $vgpr20 = V_ADD_U32_e32 1, $vgpr8, implicit $exec ",
                     mark,
                     "\n    $vgpr9 = V_ADD_U32_e32 1, $vgpr20, implicit $exec\n    S_SETPC_B64 undef "
                     "$sgpr4_sgpr5\n...\n"),
              {}, "test.mir");
  };
  chain("amdgpu_cs_chain_preserve", "!");
  chain("amdgpu_cs_chain", "");
}

TEST(ClobberedByCall, ACalleesTemporaries) {
  constexpr std::string_view Uses = "s_mov_b32 s6, 3\n v_mov_b32 v1, s6\n v_add_u32 v0, v0, v1";
  const SnapshotRef snapshot =
      around("s_load_dwordx2 s[6:7], s[0:1], 0", "global_store_dword v0, v0, s[6:7] !", Uses);
  EXPECT_THAT(diagnosticOf(*snapshot, "clobbered-by-call").message, HasSubstr("s6 is still needed"));
  around("v_lshlrev_b32 v1, 2, v0", "ds_write_b32 v1, v0 !", Uses);
  around("s_mov_b32 s6, 4\n1:", "s_sub_u32 s6, s6, 1 !\n s_cbranch_scc0 1b", Uses);
  around("v_cmp_eq_u32 vcc, 0, v0", "v_cndmask_b32 v0, 0, v0, vcc !", "v_add_co_u32 v0, vcc, 1, v0");
  around("s_mov_b32 s7, 1\n v_mov_b32 v2, 0", "v_add_u32 v0, s7, v2", Uses);
  around("s_mov_b32 s6, 1", "s_mov_b32 s6, 1\n v_add_u32 v0, s6, v0", Uses);
}

TEST(ClobberedByCall, ResultsAreNotClobbers) {
  around("v_mov_b32 v0, 1", "ds_write_b32 v0, v0", "v_add_u32 v0, 1, v0");
  around("v_mov_b32 v0, 1\n v_mov_b32 v1, 1", "ds_write_b32 v0, v1", "v_mov_b32 v0, 2\n v_mov_b32 v1, 3");
  around("", "v_mov_b32 v0, s6", "s_mov_b32 s6, 1");
  around("s_mov_b32 s6, 1", "v_mov_b32 v0, s6", "s_add_u32 s6, s6, 1");
  around("", "s_cselect_b32 s6, 1, 0", "s_cmp_eq_u32 s4, 0");
}

TEST(ClobberedByCall, ALostStackPointerNeedsACallerToHarm) {
  const auto under = [](std::string_view entry, char mark) {
    const std::string keeper = concat("s_mov_b64 s[40:41], s[30:31]\ns_mov_b32 s34, s32\n", call("f"),
                                      "s_mov_b32 s32, s34 ", mark, "\ns_setpc_b64 s[40:41]");
    const std::string leaf = concat("s_mov_b32 s34, 1\nv_mov_b32 v0, s34", Return);
    checkOnly("clobbered-by-call",
              kernel("gfx942", concat(entry, "s_endpgm",
                                      function("h", concat("s_mov_b64 s[48:49], s[30:31]\n", call("g"),
                                                           "s_setpc_b64 s[48:49]")),
                                      function("g", keeper), function("f", leaf))));
  };
  under(concat(call("g"), call("f")), '!');
  under(concat(call("h"), "scratch_store_dword off, v0, s32\n"), '!');
  under(concat(".Lagain:\n", call("g"), "s_cbranch_vccz .Lagain\n"), '!');
  under(concat(call("h"), "s_mov_b32 s32, 0\n", call("f")), '?');
  under(call("g"), '?');
  under("", '?');
}

TEST(ClobberedByCall, M0) {
  around("s_mov_b32 m0, -1", "ds_read_b32 v1, v0 !", "s_mov_b32 m0, 1", "gfx803");
  around("s_mov_b32 m0, 256", "ds_read_b32 v1, v0", "s_mov_b32 m0, -1", "gfx803");
  around("s_mov_b32 m0, -1", "ds_read_b32 v1, v0", "s_mov_b32 s4, m0\n s_mov_b32 m0, 1\n s_mov_b32 m0, s4",
         "gfx803");
  around("s_mov_b32 m0, 0", "ds_read_b32 v1, v0", "s_mov_b32 m0, 1");
  around("s_mov_b32 m0, 0", "global_load_lds_dword v40, s[36:37] !", "s_mov_b32 m0, 1");
}

TEST(ClobberedByCall, ACalleeOutsideTheFile) {
  around("s_mov_b32 m0, 0", "global_load_lds_dword v40, s[36:37] !", "");
  around("s_mov_b32 m0, -1", "ds_read_b32 v1, v40 ?", "", "gfx803");
  around("v_mov_b32 v32, 0", "ds_write_b32 v0, v32 !", "");
  around("s_mov_b32 s6, 0", "v_mov_b32 v0, s6 !", "");
  around("v_mov_b32 v40, 0\n v_mov_b32 v1, 0\n s_mov_b32 s36, 0", "v_add3_u32 v0, s36, v40, v1", "");
}

} // namespace
} // namespace wavelens::testing
