#include "text/strings.h"
#include "unit/support/check.h"

#include <gmock/gmock.h>

namespace wavelens::testing {
namespace {

using ::testing::HasSubstr;

/// A function with uniform `%s` and `%t`, and `%a`, `%b`, `%wide`, `%p` and `%lds` in VGPRs. It stores `%r`,
/// if the code has that.
std::string module(std::string_view code) {
  return concat("define void @f(i32 inreg %s, i32 inreg %t, i64 inreg %mask, i32 %a, i32 %b, i64 %wide, "
                "ptr addrspace(1) %p, ptr addrspace(3) %lds) {\n",
                code, contains(code, "%r =") ? "\nstore i32 %r, ptr addrspace(1) %p" : "", "\nret void\n}\n");
}

SnapshotRef checkIr(std::string_view code, std::string_view cpu = "gfx906", std::string_view features = "") {
  SCOPED_TRACE(code);
  return check(module(code), on(cpu, "amdgcn-amd-amdhsa", features), "test.ll");
}

/// The text after the fix, which must be clean.
std::string mended(std::string_view code, std::string_view fault, std::string_view cpu = "gfx906") {
  const std::string text = fixed(*checkIr(code, cpu), fault);
  for (const Diagnostic& left : snapshotOf(text, on(cpu), "test.ll")->diagnostics)
    EXPECT_GT(left.severity, Severity::Warning) << left.message;
  return text;
}

std::string mir(std::string_view statement) {
  return concat("---\nname: f\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    liveins: $vgpr0, $vgpr2_vgpr3, "
                "$sgpr4\n    ",
                statement, "\n    S_ENDPGM 0\n...\n");
}

TEST(AsmEarlyClobber, IsNeededWhateverTheAllocation) {
  // %a lives on, so this allocation keeps the two apart.
  EXPECT_THAT(
      mended(
          R"(%y = call i32 asm "v_lshrrev_b32 $0, 7, $1\0Av_xor_b32 $0, $0, ${1}", "=v,v"(i32 %a) ; expect: asm-early-clobber
%r = add i32 %y, %a)",
          "asm-early-clobber"),
      HasSubstr(R"("=&v,v")"));
  checkIr(R"(%r = call i32 asm "v_add_u32 $0, $1, $2\0Av_xor_b32 $0, 1, $0", "=v,v,v"(i32 %a, i32 %b))");
}

TEST(AsmEarlyClobber, NeedsRegistersThatCanBeShared) {
  checkIr(R"(%r = call i32 asm "v_mov_b32 $0, 1\0Av_add_u32 $0, $1, $0", "=v,s"(i32 %s))");
  checkIr(R"(%r = call i32 asm "v_mov_b32 $0, 1\0Av_add_u32 $0, $1, $0", "={v9},{v8}"(i32 %a))");
  checkIr(
      R"(%r = call i32 asm "v_mov_b32 $0, 1\0Av_add_u32 $0, $1, $0", "={v9},v"(i32 %a) ; expect: asm-early-clobber)");
  checkIr(R"(%r = call i32 asm "v_mov_b32 $0, $1\0Av_add_u32 $0, $1, $0", "=v,v"(i32 %a))");
}

TEST(AsmEarlyClobber, TiedOutputSharesOnlyWithAnEqualOrUndefinedValue) {
  const auto with = [](std::string_view tied, std::string_view expectation) {
    checkIr(concat(R"(%r = call i32 asm "v_not_b32 $0, $1\0Av_add_u32 $0, $1, $0", "=v,v,0"(i32 %a, i32 )",
                   tied, ')', expectation));
  };
  with("%b", "");
  with("%a", " ; expect: asm-early-clobber");
  with("poison", " ; expect: asm-early-clobber");
}

TEST(AsmEarlyClobber, FollowsBranchesAndWideOperands) {
  checkIr(
      R"(%r = call i32 asm sideeffect ".Lagain${:uid}: s_add_u32 $0, $1, 1\0As_cbranch_scc1 .Lagain${:uid}", "=s,s,~{scc}"(i32 %s) ; expect: asm-early-clobber)");
  checkIr(
      R"(%r = call i32 asm "s_cmp_eq_u32 $1, 0\0As_cbranch_scc1 1f\0As_mov_b32 $0, 5\0As_branch 2f\0A1: s_not_b32 $0, $1\0A2:", "=s,s,~{scc}"(i32 %s))");
  EXPECT_THAT(
      mended(
          R"x(%two = call {i32, i64} asm sideeffect "global_load_dwordx2 $1, $2, off\0Aglobal_load_dword $0, $2, off offset:${3:n}\0As_waitcnt vmcnt(0)", "=v,=v,v,i"(ptr addrspace(1) %p, i32 -8) ; expect: asm-early-clobber)x",
          "asm-early-clobber"),
      HasSubstr(R"("=v,=&v,v,i")"));
}

TEST(AsmEarlyClobber, KnowsInstructionsThatWriteWhileTheyRead) {
  const std::string_view wmma = R"(%m = load <8 x i32>, ptr addrspace(1) %p
%d = call <8 x i32> asm sideeffect "v_wmma_f32_16x16x16_f16 $0, $1, $1, 0", )";
  checkIr(concat(wmma, R"("=v,v"(<8 x i32> %m) ; expect: asm-early-clobber)"), "gfx1100");
  checkIr(concat(wmma, R"("=&v,v"(<8 x i32> %m))"), "gfx1100");
  checkIr(
      R"(%q = call i64 asm sideeffect "v_qsad_pk_u16_u8 $0, $1, $2, 0", "=v,v,v"(i64 %wide, i32 %a) ; expect: asm-early-clobber)");
}

TEST(AsmClobber, NamesEachUnlistedRegister) {
  EXPECT_THAT(
      mended(
          R"(call void asm sideeffect "s_add_u32 m0, $0, 4\0Av_cmp_eq_u32 vcc, 0, $1\0Av_mov_b32 v9, 0", "s,v"(i32 %s, i32 %a) ; expect: asm-clobber)",
          "asm-clobber"),
      HasSubstr(R"("s,v,~{vcc},~{m0},~{scc},~{v9}")"));
  EXPECT_THAT(
      mended(R"(call void asm sideeffect "s_cmp_eq_u32 0, 1", ""() ; expect: asm-clobber)", "asm-clobber"),
      HasSubstr(R"("~{scc}")"));
  checkIr(R"(call void asm sideeffect "s_cmp_eq_u32 0, 1", "~{cc}"() ; expect: asm-clobber)");
  checkIr(
      R"(call void asm sideeffect "v_lshlrev_b64 v[8:9], 1, $0", "v,~{v8}"(i64 %wide) ; expect: asm-clobber)");
  checkIr(
      R"(call void asm sideeffect "v_lshlrev_b64 v[$1:$2], 1, $0", "v,i,i,~{v[8:9]}"(i64 %wide, i32 8, i32 9))");
  checkIr(R"(call void asm sideeffect "s_mov_b32 m0, 0", "~{m0}"() ; expect: llvm (information))");
}

TEST(AsmClobber, TellsANamedRegisterFromAnOperandThatGotIt) {
  const SnapshotRef snapshot =
      checkIr(R"(call void asm sideeffect "v_not_b32 v0, $0", "v"(i32 %a) ; expect: asm-clobber)");
  EXPECT_THAT(diagnosticOf(*snapshot, "asm-clobber").message, HasSubstr("changes v0 and does not list it"));
}

TEST(AsmClobber, IsTheOnlyWarningForARegisterOfTheCaller) {
  checkIr(R"(call void asm sideeffect "v_mov_b32 v40, 0", ""() ; expect: asm-clobber)");
}

TEST(AsmClobber, GoesByTheWaveSize) {
  checkIr(R"(call void asm sideeffect "v_cmp_eq_u32 vcc_lo, 0, $0", "v,~{vcc_lo}"(i32 %a))", "gfx1030");
  checkIr(
      R"(call void asm sideeffect "v_cmp_eq_u32 vcc, 0, $0", "v,~{vcc_lo}"(i32 %a) ; expect: asm-clobber)",
      "gfx1030", "+wavefrontsize64");
  checkIr(
      R"(%r = call i32 asm sideeffect "s_mov_b32 $0, exec_lo\0Av_cmpx_eq_u32 0, $1\0As_mov_b32 exec_lo, $0", "=s,v"(i32 %a))",
      "gfx1030");
}

TEST(AsmClobber, AcceptsWhatIsPutBack) {
  for (const std::string_view text : {R"(s_mov_b32 $0, m0\0As_mov_b32 m0, $1\0As_mov_b32 m0, $0)",
                                      R"(s_cselect_b32 $0, 1, 0\0As_cmp_eq_u32 $1, 3\0As_cmp_lg_u32 $0, 0)",
                                      R"(s_mov_b32 $0, s20\0As_mov_b32 s20, $1\0As_mov_b32 s20, $0)",
                                      R"(s_mov_b32 $0, 0\0Av_add_u32 $2, 4, $2\0Av_subrev_u32 $2, 4, $2)",
                                      R"(s_mov_b32 $0, 0\0Av_xor_b32 $2, $1, $2\0Av_xor_b32 $2, $1, $2)"})
    checkIr(concat(R"(%r = call i32 asm sideeffect ")", text, R"(", "=&s,s,v"(i32 %s, i32 %a))"));
  checkIr(
      R"(%r = call i32 asm sideeffect "s_mov_b32 $0, m0\0As_mov_b32 m0, $1\0As_cmp_eq_u32 $1, 0\0As_cbranch_scc1 1f\0As_mov_b32 m0, $0\0A1:", "=&s,s,~{scc}"(i32 %s) ; expect: asm-clobber)");
}

TEST(AsmClobber, InputsAreNotWritten) {
  const SnapshotRef snapshot = checkIr(
      R"(%r = call i32 asm "v_add_u32 $1, 4, $1\0Av_add_u32 $1, 4, $1\0Av_not_b32 $0, $1", "=v,v"(i32 %a) ; expect: asm-clobber)");
  EXPECT_THAT(diagnosticOf(*snapshot, "asm-clobber").message, HasSubstr("writes the input $1"));
  checkIr(R"(%r = call i32 asm "v_add_u32 $1, 4, $1", "=v,0"(i32 %a))");
  checkIr(
      R"(call void asm sideeffect "v_swap_b32 $0, $1", "v,v"(i32 %a, i32 %b) ; expect: asm-clobber, asm-clobber)");
}

TEST(AsmClobber, ExecIsRestored) {
  const auto ending = [](std::string_view text, std::string_view expectation) {
    checkIr(concat(R"(%old = call i64 asm sideeffect "s_and_saveexec_b64 $0, $1\0A)", text,
                   R"(", "=&s,s,~{scc}"(i64 %mask))", expectation));
  };
  ending("s_mov_b64 exec, $0", "");
  ending("s_or_b64 exec, exec, $0", "");
  ending("s_endpgm", "");
  ending("s_nop 0", " ; expect: asm-clobber");
  ending("s_mov_b64 exec, $1", " ; expect: asm-clobber");
  ending("s_mov_b64 exec, -1", " ; expect: asm-clobber");
  checkIr(R"(%old = call i64 @llvm.amdgcn.ballot.i64(i1 true)
call void asm sideeffect "v_cmpx_le_u32 exec, 1, $0\0As_mov_b64 exec, $1", "v,s"(i32 %a, i64 %old))");
  check(R"(define amdgpu_kernel void @k(i64 %mask) {
call void asm sideeffect "s_mov_b64 exec, $0\0As_mov_b64 exec, -1", "s"(i64 %mask) ; expect: asm-clobber (information)
ret void
})",
        on("gfx906"), "test.ll");
}

TEST(AsmClobber, RegistersThatTheAuthorManagesDrawOneNote) {
  checkIr(R"(call void asm sideeffect "", "~{v20},~{v21}"()
call void asm sideeffect "v_mov_b32 v20, 1", ""() ; expect: asm-clobber (information)
call void asm sideeffect "v_mov_b32 v21, v20", ""())");
}

TEST(AsmClobber, ReadsMacrosOfTheModuleAndOfEarlierStatements) {
  check(R"(module asm ".macro bump r\0As_add_u32 \5Cr, \5Cr, step\0A.endm"
define amdgpu_kernel void @k(i32 %s) {
call void asm sideeffect ".set step, 4", ""()
%r = call i32 asm sideeffect ".p2align 6\0Abump $0", "=s,0"(i32 %s) ; expect: asm-clobber
ret void
})",
        on("gfx906"), "test.ll");
}

TEST(AsmClobber, InlinedStatementDrawsOneWarningOnItself) {
  check(R"(define internal i32 @bump(i32 %x) alwaysinline {
%r = call i32 asm sideeffect "s_add_u32 $0, $1, 1", "=s,s"(i32 %x) ; expect: asm-clobber
ret i32 %r
}
define amdgpu_kernel void @k(i32 %s) {
%once = call i32 @bump(i32 %s)
%twice = call i32 @bump(i32 %once)
ret void
})",
        on("gfx906"), "test.ll");
}

TEST(AsmClobber, SaysWhatItCouldNotRead) {
  // Two SGPRs are one too many for this instruction.
  const SnapshotRef snapshot =
      snapshotOf(module(R"(%r = call i32 asm "v_add_u32_e64 $0, $1, $2", "=v,s,s"(i32 %s, i32 %s))"),
                 on("gfx906"), "test.ll");
  EXPECT_EQ(findings(*snapshot), std::vector<std::string>{"1 incomplete (information)"});
}

TEST(AsmValues, OutputsAreWrittenBeforeTheyAreRead) {
  checkIr(R"(%r = call i32 asm "v_cvt_scalef32_pk_fp4_f16 $0, $1, 1.0\0As_nop 0", "=v,v"(i32 %a))", "gfx950");
  checkIr(R"(%r = call i32 asm "v_fmac_f32 $0, $1, $1", "=v,v"(i32 %a) ; expect: asm-undefined-value)");
  checkIr(R"(%r = call i32 asm "v_fmac_f32 $0, $1, $1", "=v,v,0"(i32 %a, i32 %b))");
  checkIr(R"(%r = call i32 asm "v_xor_b32 $0, $0, $0", "=v"())");
  checkIr(R"(%r = call i32 asm "v_mov_b32_dpp $0, $1 row_shr:1 bound_ctrl:1", "=v,v"(i32 %a))", "gfx1030");
  checkIr(R"x(%r = call i32 asm sideeffect "s_waitcnt vmcnt(0)", "=v"() ; expect: asm-undefined-value)x");
  checkIr(R"(%r = call i32 asm sideeffect "; def $0", "=v"())");
}

TEST(AsmValues, NothingPassesBetweenStatementsUndeclared) {
  checkIr(R"(%low = call i32 asm sideeffect "s_add_u32 $0, $1, $2", "=s,s,s,~{scc}"(i32 %s, i32 %t)
%r = call i32 asm sideeffect "s_addc_u32 $0, $1, 0", "=s,s,~{scc}"(i32 %s) ; expect: asm-undefined-value)");
  checkIr(
      R"(%r = call i32 asm "v_cndmask_b32 $0, 0, $1, vcc", "=v,v"(i32 %a) ; expect: asm-undefined-value)");
  checkIr(R"(%r = call i32 asm "v_cndmask_b32 $0, 0, $1, vcc", "=v,v,{vcc}"(i32 %a, i64 %mask))");
  checkIr(R"(%r = call i32 asm "v_add_u32 $0, v20, v21", "=v"() ; expect: asm-undefined-value)");
  checkIr(R"(%r = call i32 asm "s_mov_b32 $0, s32", "=s"())");
}

TEST(AsmMemory, StoresAreDeclared) {
  EXPECT_THAT(
      mended(
          R"(call void asm "global_store_dword $0, $1, off", "v,v"(ptr addrspace(1) %p, i32 %a) ; expect: asm-memory)",
          "asm-memory"),
      HasSubstr("asm sideeffect \"global"));
  checkIr(R"(call void asm "global_store_dword $0, $1, off", "v,v,~{memory}"(ptr addrspace(1) %p, i32 %a))");
  checkIr(
      R"x(%r = call i32 asm "global_load_dword $0, $1, off\0As_waitcnt vmcnt(0)", "=v,v"(ptr addrspace(1) %p))x");
  checkIr(
      R"x(%r = call i32 asm "ds_read_b32 $0, $1\0As_waitcnt lgkmcnt(0)", "=v,v"(ptr addrspace(3) %lds) ; expect: asm-memory (information))x");
}

TEST(AsmInMir, ConstraintsAreInTheFlagWords) {
  // Flags: 9 is a fixed input, 10 a fixed output and 12 a clobber.
  check(mir(R"(INLINEASM &"s_add_u32 $0, $1, 1", 1, 10, def $sgpr5, 9, $sgpr4 ; expect: asm-clobber)"),
        on("gfx906"), "test.mir");
  check(
      mir(R"(INLINEASM &"s_add_u32 $0, $1, 1", 1, 10, def $sgpr5, 9, $sgpr4, 12, implicit-def early-clobber $scc)"),
      on("gfx906"), "test.mir");
  check(mir(R"(INLINEASM &"s_cmp_eq_u32 $0, 1", 1, 9, $sgpr4, implicit-def $scc)"), on("gfx906"), "test.mir");
}

TEST(AsmRaces, BarrierDoesNotWaitForAStatement) {
  const std::string text = R"(@tile = addrspace(3) global [128 x i32] poison
define amdgpu_kernel void @k(ptr addrspace(1) %out) !reqd_work_group_size !0 {
%id = call i32 @llvm.amdgcn.workitem.id.x()
%mine = getelementptr i32, ptr addrspace(3) @tile, i32 %id
call void asm sideeffect "ds_write_b32 $0, $1", "v,v,~{memory}"(ptr addrspace(3) %mine, i32 %id) ; expect: data-race
call void @llvm.amdgcn.s.barrier()
%partner = xor i32 %id, 64
%theirs = getelementptr i32, ptr addrspace(3) @tile, i32 %partner
%value = load i32, ptr addrspace(3) %theirs
%at = getelementptr i32, ptr addrspace(1) %out, i32 %id
store i32 %value, ptr addrspace(1) %at
ret void
}
!0 = !{i32 128, i32 1, i32 1}
)";
  const std::string after = fixed(*check(text, on("gfx942"), "test.ll"), "data-race");
  EXPECT_THAT(after, HasSubstr(R"x($1\0As_waitcnt lgkmcnt(0)")x"));
  EXPECT_EQ(findings(*snapshotOf(after, on("gfx942"), "test.ll")), std::vector<std::string>{});
}

TEST(AsmWaits, TheCompilerDoesNotWaitForAStatement) {
  const std::string_view load =
      R"(%r = call i32 asm sideeffect "global_load_dword $0, $1, off", "=v,v"(ptr addrspace(1) %p) ; expect: missing-wait)";
  EXPECT_THAT(mended(load, "missing-wait"), HasSubstr(R"x(off\0As_waitcnt vmcnt(0)")x"));
  EXPECT_THAT(
      mended(
          R"(%r = call i32 asm sideeffect "global_load_b32 $0, $1, off ; why", "=v,v"(ptr addrspace(1) %p) ; expect: missing-wait)",
          "missing-wait", "gfx1200"),
      HasSubstr(R"(why\0As_wait_loadcnt 0")"));
}

TEST(AsmWaits, LaterStatementMayWaitUnlessTheResultIsCopiedFirst) {
  checkIr(R"x(%x = call i32 asm sideeffect "ds_read_b32 $0, $1", "=v,v"(ptr addrspace(3) %lds)
%r = call i32 asm sideeffect "s_waitcnt lgkmcnt(0)", "=v,0"(i32 %x))x");
  const SnapshotRef snapshot = checkIr(
      R"x(%x = call i32 asm sideeffect "ds_read_b32 $0, $1", "={v20},v"(ptr addrspace(3) %lds) ; expect: missing-wait
%r = call i32 asm sideeffect "s_waitcnt lgkmcnt(0)", "={v21},0"(i32 %x))x");
  EXPECT_THAT(diagnosticOf(*snapshot, "missing-wait").message, HasSubstr("is the compiler's"));
}

TEST(AsmWaits, WaitThatNoOperandTiesToTheLoadIsNoted) {
  checkIr(
      R"x(%r = call i32 asm sideeffect "ds_read_b32 $0, $1", "=v,v"(ptr addrspace(3) %lds) ; expect: missing-wait (information)
call void asm sideeffect "s_waitcnt lgkmcnt(0)", "~{memory}"())x");
}

TEST(AsmWaits, FixGoesBeforeTheUseAndAfterItsLabel) {
  EXPECT_THAT(
      mended(
          R"(%r = call i32 asm sideeffect "\0A\09ds_read_b32 $0, $1\0A.Luse${:uid}: v_not_b32 $0, $0", "=v,v"(ptr addrspace(3) %lds) ; expect: missing-wait)",
          "missing-wait"),
      HasSubstr(R"x(${:uid}: s_waitcnt lgkmcnt(0)\0Av_not_b32)x"));
}

TEST(AsmHazards, AreFoundOnBothSidesOfAStatement) {
  EXPECT_THAT(mended(R"(%u = call i32 @llvm.amdgcn.readfirstlane(i32 %a)
%r = call i32 asm sideeffect "v_readlane_b32 $0, $1, $2", "=s,v,s"(i32 %b, i32 %u) ; expect: hazard)",
                     "hazard"),
              HasSubstr(R"(\0Av_readlane_b32)"));
  EXPECT_THAT(
      mended(R"(%u = call i32 asm sideeffect "v_readfirstlane_b32 $0, $1", "=s,v"(i32 %a) ; expect: hazard
%r = call i32 @llvm.amdgcn.readlane(i32 %b, i32 %u))",
             "hazard"),
      HasSubstr(R"($1\0As_nop)"));
}

TEST(AsmInMir, WaitsAreChecked) {
  const SnapshotRef snapshot = check(
      mir(R"(INLINEASM &"global_load_dword $0, $1, off", 1, 10, def $vgpr1, 9, $vgpr2_vgpr3 ; expect: missing-wait
    GLOBAL_STORE_DWORD $vgpr2_vgpr3, $vgpr1, 0, 0, implicit $exec)"),
      on("gfx906"), "test.mir");
  EXPECT_THAT(fixed(*snapshot, "missing-wait"), HasSubstr(R"x(off\0As_waitcnt vmcnt(0)")x"));
}

} // namespace
} // namespace wavelens::testing
