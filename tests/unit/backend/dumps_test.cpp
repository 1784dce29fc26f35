// Drivers' dumps, RGA's listings and logs of LLVM's passes.
#include "analysis/stack.h"
#include "text/strings.h"
#include "unit/support/check.h"

#include <gmock/gmock.h>

namespace wavelens::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::string without(std::string text, std::string_view line) {
  const std::size_t at = text.find(line);
  return text.replace(at, text.find('\n', at) - at, "");
}

const std::string Radv = R"(my program starts
    name = NAVI21
shader: MESA_SHADER_COMPUTE
workgroup-size: 128, 1, 1
impl main {
	intrinsic store_shared (ssa_10, ssa_7)
}
After RA:
BB0
	ds_write_b32 %4:v[1], %9:v[2] storage:shared

Compute Shader
disasm:
BB0:
	v_lshlrev_b32_e32 v1, 2, v0                                 ; 34020082
	v_cmp_gt_u32_e32 vcc, 64, v0                                ; 7d8800c0
	ds_write_b32 v1, v0                                         ; d8340000 00000001
	s_waitcnt lgkmcnt(0)                                        ; bf8cc07f
	s_barrier                                                   ; bf8a0000
	ds_read_b32 v2, v1 offset:256                               ; d8d80100 02000001
	s_nop 0                                                     ; bf800000
	(then repeated 2 times)
	s_branch BB2                                                ; bf820000
BB2:
	s_endpgm                                                    ; bf810000

/* constant data */
[000000] 3f800000 40000000

Pixel Shader
disasm:
BB0:
	v_cmp_gt_u32_e32 vcc_lo, 64, v0                             ; 7d8800c0
	buffer_load_dword v3, off, s[0:3], 0 offset:800             ; e0300320 80000380
	s_cbranch_scc1 BB2                                          ; bf850000
BB2:
	s_waitcnt vmcnt(0)                                          ; bf8c3f70
	(invalid instruction)                                       ; 7e060f03
	s_endpgm                                                    ; bf810000

Compute Shader:
*** SHADER STATS ***
SGPRs: 128
VGPRs: 8
LDS size: 1024
Scratch size: 0
********************
)";

TEST(Dumps, ReadsEachShaderOfRadv) {
  const SnapshotRef snapshot =
      check(Radv + "figure: compute_shader ldsSize=1024 kind=shader\n", {}, "dump.txt");
  EXPECT_EQ(snapshot->analysis.target.cpu, "gfx1030");
  const Function& compute = functionNamed(*snapshot, "compute_shader");
  EXPECT_EQ(compute.end - compute.first, 11U);
  EXPECT_EQ(compute.waveSize, 64U);
  EXPECT_EQ(functionNamed(*snapshot, "pixel_shader").waveSize, 32U);
}

TEST(Dumps, FindsFaultsInRadvsCode) {
  const SnapshotRef unwaited = snapshotOf(without(Radv, "s_waitcnt vmcnt"), {}, "dump.txt");
  EXPECT_THAT(findings(*unwaited), ElementsAre("38 missing-wait"));
  EXPECT_THAT(diagnosticOf(*unwaited, "missing-wait").fixes, IsEmpty());
  EXPECT_THAT(findings(*snapshotOf(without(Radv, "s_barrier"), {}, "dump.txt")), ElementsAre("20 data-race"));
}

TEST(Dumps, DoesNotTakeAnSgprToBeTheSameInAllWaves) {
  check(R"(shader: MESA_SHADER_COMPUTE
workgroup-size: 128, 1, 1
Compute Shader
disasm:
	v_mbcnt_lo_u32_b32 v0, -1, 0
	v_mbcnt_hi_u32_b32 v0, -1, v0
	s_and_b32 s0, s3, 0xfc0
	v_or_b32_e32 v0, s0, v0
	v_lshlrev_b32_e32 v1, 2, v0
	ds_write_b32 v1, v0
	s_endpgm
)",
        {.cpu = "gfx1030"}, "dump.txt");
}

TEST(Dumps, TellsTheGpuByTheEncodings) {
  const std::string unnamed = without(Radv, "name =");
  EXPECT_EQ(snapshotOf(unnamed, {}, "dump.txt")->analysis.target.cpu, "gfx1030");
  EXPECT_THAT(diagnosticOf(*snapshotOf(unnamed, {.cpu = "gfx1100"}, "dump.txt"), "configuration").message,
              HasSubstr("not those of gfx1100"));
}

TEST(Dumps, ReadsAmdllpcsCodeAndMetadata) {
  check(R"(// LLPC final pipeline module info
attributes #0 = { nounwind "target-cpu"="gfx1030" }
// LLPC final ELF info
(null) (size = 0 bytes)

.text (size = 16 bytes)
    _amdgpu_cs_main (offset = 0  size = 16 hash = 0x0000000000000001)
        0: 7E100280 BF810000

.AMDGPU.disasm (size = 300 bytes)
_amdgpu_cs_main:
BB0_0:
	s_load_dword s4, s[0:1], 0x0                   ; F4000100 FA000000
	s_cbranch_scc1 .LBB0_1                         ; BF850000
BB0_1:
	v_mov_b32_e32 v1, s4                           ; 7E020204 expect: missing-wait
	s_endpgm                                       ; BF810000

.note (size = 400 bytes)
    PalMetadata                  (name = AMDGPU  size = 380)
{
    amdpal.pipelines: [ {
        .hardware_stages: {
            .cs: {
                .entry_point: _amdgpu_cs_main
                .lds_size: 0x0000000000000200 
                .threadgroup_dimensions: [ 0x0000000000000040 0x0000000000000001 0x0000000000000001 ]
                .wavefront_size: 0x0000000000000020 }}
        .registers: {
            COMPUTE_PGM_RSRC1                             0x00000000602F0000 }}]}

AMDLLPC SUCCESS figure: _amdgpu_cs_main ldsSize=512
)",
        {}, "out.txt");
}

const std::string Rga = R"(; -------- Disassembly --------------------
shader main
  asic(GFX10_3)
  type(PS)
  vgpr_count(8)
  wave_size(32)

  s_version     UC_VERSION_GFX10 | UC_VERSION_W32_BIT   // 000000000000: B0804004
  buffer_load_dword  v3, v0, s[0:3], 0 offset:800       // 000000000004: E0300320 80000300
  s_cbranch_scc1  label_0010                            // 00000000000C: BF850000
label_0010:
  s_waitcnt     vmcnt(0)                                // 000000000010: BF8C3F70
  v_cvt_u32_f32  v3, v3                                 // 000000000014: 7E060F03
  s_endpgm                                              // 000000000018: BF810000
end
; ----------------- PS Data ------------------------
codeLenInByte = 28
)";

TEST(Dumps, ReadsRgasSp3ByItsWords) {
  EXPECT_EQ(check(Rga, {}, "a.isa")->analysis.target.cpu, "gfx1030");
  EXPECT_THAT(findings(*snapshotOf(without(Rga, "s_waitcnt"), {}, "a.isa")), ElementsAre("13 missing-wait"));
}

TEST(Dumps, SaysOnceWhatSp3Is) {
  const SnapshotRef snapshot = check("var N = 4\nshader main // expect: incomplete\n  type(CS)\n  for var i "
                                     "= 0; i < N; i++\n  s_nop i\n  end\nend\n");
  EXPECT_THAT(diagnosticOf(*snapshot, "incomplete").message, HasSubstr("this is SP3"));
  check(".macro shader x\n.endm\nk:\nshader main\n  s_endpgm\n", on("gfx942"));
}

TEST(Dumps, AreNotMistakenForSourceFiles) {
  check("k:\n  s_nop x y ; expect: llvm\ndisasm:\n  s_endpgm\n", on("gfx942"));
  check("; *** IR Dump After X ***\nk:\n  s_endpgm\n", on("gfx942"));
  check("; *** IR Dump After X ***\ndefine amdgpu_kernel void @k() {\n  ret void\n}\n", on("gfx942"), "a.ll");
}

const std::string Module = R"(*** IR Dump After Pre-ISel Intrinsic Lowering (pre-isel-intrinsic-lowering) ***
; ModuleID = 'a.ll'
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k() #0 {
  ret void
}
attributes #0 = { "target-cpu"="gfx942" }
)";

std::string machineDump(std::string_view pass, std::string_view properties, std::string_view wait) {
  return concat("# *** IR Dump After A pass (", pass, ") ***:\n# Machine code for function k: ", properties,
                R"(
Frame Objects:
  fi#0: size=20, align=16, at location [SP]
Function Live Ins: $vgpr0

bb.0 (%ir-block.2):
  successors: %bb.1(0x80000000); %bb.1(100.00%)
  liveins: $vgpr0, $sgpr0_sgpr1
  DBG_VALUE $vgpr0, $noreg, !"n", !DIExpression(), debug-location !2; a.hip:1:1 line no:1
  BUNDLE implicit-def $sgpr2, debug-location !2; a.hip:2:1 {
    renamable $sgpr2 = S_LOAD_DWORD_IMM $sgpr0_sgpr1, 8, 0, debug-location !2 :: (load (s32) from %ir.p); a.hip:2:1
  }

bb.1.next (align 4):
; predecessors: %bb.0
)",
                wait, R"(
  INLINEASM &"v_mov_b32 $0, $1 ; a, b" [attdialect], $0:[regdef:VGPR_32], def $vgpr1, $1:[reguse:SReg_32], $sgpr2, !3
  S_ENDPGM 0

# End machine code for function k.

)");
}

TEST(PassLogs, ChecksTheLastMachineCode) {
  const std::string early = Module + machineDump("finalize-isel", "IsSSA", "  %0:vgpr_32 = IMPLICIT_DEF");
  const SnapshotRef sound =
      snapshotOf(early + machineDump("branch-relaxation", "NoVRegs", "  S_WAITCNT 0"), {}, "a.log");
  EXPECT_THAT(findings(*sound), ElementsAre("1 incomplete (information)"));
  EXPECT_EQ(sound->analysis.target.cpu, "gfx942");
  EXPECT_EQ(stackOf(functionNamed(*sound, "k")).frameSize, 32U);
  const SnapshotRef faulty = snapshotOf(early + machineDump("branch-relaxation", "NoVRegs", ""), {}, "a.log");
  EXPECT_TRUE(faulty->file->slice(diagnosticOf(*faulty, "missing-wait").range).starts_with("INLINEASM"));
}

TEST(PassLogs, FallsBackOnTheLastWholeModule) {
  const std::string function =
      "*** IR Dump After X (x) ***\ndefine amdgpu_kernel void @k() #0 {\n  ret void\n}\n";
  const SnapshotRef snapshot = snapshotOf(Module + Module + function, {}, "a.log");
  EXPECT_THAT(diagnosticOf(*snapshot, "incomplete").message,
              HasSubstr("last whole module is checked, from line 9"));
  EXPECT_EQ(snapshot->file->lineOf(functionNamed(*snapshot, "k").site.range.begin), 10U);
  EXPECT_THAT(findings(*snapshotOf(function, {}, "a.log")), ElementsAre("1 incomplete"));
}

} // namespace
} // namespace wavelens::testing
