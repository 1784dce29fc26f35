// MIR through LLVM's parser and machine verifier, and on to assembly from where it stands.
#include "text/strings.h"
#include "unit/backend/compiling.h"

#include <gmock/gmock.h>

namespace wavelens::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

Program mir(std::string_view text, const Compiling& setup = {}) {
  return compileText(text, Language::Mir, setup);
}

/// Its first instruction is on line 5.
std::string function(std::string_view name, std::string_view body) {
  return concat("---\nname: ", name, "\nbody: |\n  bb.0:\n", body, "    S_ENDPGM 0\n...\n");
}

TEST(Mir, ErrorsInBodiesHaveRealLinesAndEachFunctionStandsByItself) {
  const Program program = mir(function("first", "    $vgpr0 = V_NO_SUCH_THING 0\n") + function("sound", "") +
                              function("third", "\n    ; why\n    $vgpr0 = COPY $nothing\n"));
  EXPECT_THAT(diagnosticsOf(program),
              ElementsAre(StartsWith("5:14 error llvm: unknown machine instruction name"),
                          StartsWith("20:19 error llvm: unknown register name")));
  EXPECT_FALSE(compiledNamed(program, "first").hasCode);
  EXPECT_TRUE(compiledNamed(program, "sound").hasCode);
}

TEST(Mir, OtherLineEndsGiveTheSameErrors) {
  const std::string text = "--- |\n  define void @f() { ret void }\n  define void @g() { ret void }\n...\n" +
                           function("f", "\n    $vgpr0 = COPY $nothing\n") +
                           function("g", "    $sgpr0 = V_MOV_B32_e32 1, implicit $exec\n");
  ASSERT_THAT(diagnosticsOf(mir(text)), ElementsAre(StartsWith("10:19 "), StartsWith("17:5 ")));
  for (const std::string_view end : {"\r\n", "\r"})
    EXPECT_EQ(diagnosticsOf(mir(withLineEnds(text, end))), diagnosticsOf(mir(text)));
}

TEST(Mir, ErrorsInEmbeddedIrHaveRealLines) {
  EXPECT_THAT(diagnosticsOf(mir("# a comment\n--- |\n\n  define void @f() {\n    ret i32 %x\n  }\n...\n" +
                                function("f", ""))),
              ElementsAre(StartsWith("5:9 error llvm")));
  EXPECT_THAT(
      diagnosticsOf(mir("--- |\n  define void @f() {\n    %x = add i32 %x, 1\n    ret void\n  }\n...\n" +
                        function("f", ""))),
      ElementsAre(StartsWith("3:5 error llvm: Only PHI nodes may reference their own value")));
}

TEST(Mir, ErrorsInYamlHaveRealLines) {
  EXPECT_THAT(diagnosticsOf(mir(function("f", "") +
                                "---\nname: g\nmachineFunctionInfo:\n  scratchWaveOffsetReg: '$sgpr4'\n")),
              ElementsAre(AllOf(StartsWith("10:3 error llvm: unknown key"), HasSubstr("another version"))));
  EXPECT_THAT(diagnosticsOf(mir("--- |\n  define void @f() { ret void }\n...\n" + function("g", ""))),
              ElementsAre(StartsWith("5:7 error llvm: function 'g' isn't defined")));
  EXPECT_THAT(diagnosticsOf(mir("---\nname: f\nbody: |\n  bb.0:\n    $vgpr0 = V_MOV_B32_e32 (")),
              ElementsAre(StartsWith("5:")));
}

TEST(Mir, VerifierErrorsAreOnTheirInstructions) {
  const Program program = mir(R"(---
name: f
tracksRegLiveness: true
body: |
  bb.0:
    $vgpr0 = V_MOV_B32_e32 1, implicit $exec
    $vgpr0 = V_MOV_B32_e32 $vgpr9, implicit $exec ; V_MOV_B32_e32
    $vgpr0 = V_MOV_B32_e32 $vgpr0, implicit $exec
    S_ENDPGM 0
...
)" + function("g", "    $sgpr0 = V_MOV_B32_e32 1, implicit $exec\n"));
  EXPECT_THAT(diagnosticsOf(program),
              ElementsAre("7:5 error llvm: Using an undefined physical register: $vgpr9",
                          StartsWith("15:5 error llvm")));
}

TEST(Mir, OldOperandsAreNamedAsTheCause) {
  EXPECT_THAT(diagnosticsOf(mir(function(
                  "f", "    $vgpr0 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, 0, 0, implicit $exec\n"))),
              ElementsAre(AllOf(StartsWith("5:"), HasSubstr("glc, slc and dlc"))));
  EXPECT_THAT(diagnosticsOf(mir(function("f", "    S_ENDPGM\n"))),
              Contains(HasSubstr("S_ENDPGM has 1 operand in LLVM 22, and 0 here")));
  EXPECT_THAT(diagnosticsOf(mir(function("f", "    $vgpr0 = V_ADD_F32_e32 0, $vgpr1, implicit $exec\n"))),
              ElementsAre(AllOf(HasSubstr("$mode"), HasSubstr("another version"))));
}

TEST(Mir, EveryPointOfThePipelineIsRecognised) {
  constexpr std::string_view Ir = R"(define void @leaf(i32 %x) noinline {
  %a = alloca [4 x i32], align 64, addrspace(5)
  store volatile i32 %x, ptr addrspace(5) %a
  ret void
}
define amdgpu_kernel void @k(i32 %n) {
  %a = alloca [9 x i32], addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %c = icmp ult i32 %id, %n
  br i1 %c, label %then, label %done
then:
  call void @leaf(i32 %id)
  br label %done
done:
  %v = phi i32 [ 1, %then ], [ %id, %0 ]
  store volatile i32 %v, ptr addrspace(5) %a
  ret void
})";
  const Program whole = compileText(Ir, Language::Ir);
  const std::vector<std::vector<std::string>> stops = {{"-global-isel", "-stop-after=irtranslator"},
                                                       {"-global-isel", "-stop-after=legalizer"},
                                                       {"-global-isel", "-stop-after=regbankselect"},
                                                       {"-stop-after=finalize-isel"},
                                                       {"-stop-before=machine-scheduler"},
                                                       {"-stop-before=prologepilog"},
                                                       {"-stop-after=prologepilog"},
                                                       {"-stop-after=branch-relaxation"}};
  for (const std::vector<std::string>& stop : stops) {
    SCOPED_TRACE(stop.back());
    const Program program = mir(llcOutput(Ir, {}, stop));
    EXPECT_THAT(diagnosticsOf(program), IsEmpty());
    for (const std::string_view name : {"leaf", "k"}) {
      EXPECT_TRUE(compiledNamed(program, name).hasCode);
      EXPECT_EQ(compiledNamed(program, name).frameSize, compiledNamed(whole, name).frameSize);
    }
    EXPECT_EQ(compiledNamed(program, "k").calls.at(0).callee, "leaf");
  }
}

constexpr std::string_view LoadAndUse =
    R"(    BUNDLE implicit-def $vgpr2, implicit-def $vgpr3, implicit $vgpr0_vgpr1, implicit $exec {
      $vgpr2 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec
      $vgpr3 = GLOBAL_LOAD_USHORT $vgpr0_vgpr1, 4, 0, implicit $exec
    }
    $vgpr4 = V_NOT_B32_e32 $vgpr2, implicit $exec
)";

TEST(Mir, WaitsAreTheAuthorsOnlyAfterTheirPass) {
  const Program before = mir(function("f", LoadAndUse), {.flags = {"-run-pass=si-insert-waitcnts"}});
  EXPECT_FALSE(before.compilation->waitsAreWritten);
  EXPECT_NE(sourceOf(before, "s_waitcnt"), "");

  const Program after = mir(function("f", LoadAndUse), {.flags = {"-start-after=si-insert-waitcnts"}});
  EXPECT_TRUE(after.compilation->waitsAreWritten);
  EXPECT_FALSE(after.compilation->hazardsAreWritten);
  EXPECT_EQ(sourceOf(after, "s_waitcnt"), "");
  EXPECT_THAT(sourceOf(after, "global_load_ushort"), StartsWith("$vgpr3 = GLOBAL_LOAD_USHORT"));
  EXPECT_THAT(sourceOf(after, "v_not"), StartsWith("$vgpr4 = V_NOT"));

  for (const char* flag : {"-start-after=post-RA-hazard-rec", "-start-before=amdgpu-asm-printer"})
    EXPECT_TRUE(mir(function("f", LoadAndUse), {.flags = {flag}}).compilation->hazardsAreWritten) << flag;
}

TEST(Mir, ASnapshotThatCannotGoOnHasItsOwnFigures) {
  const Program program = mir(R"(---
name: f
stack:
  - { id: 0, size: 1, alignment: 1 }
  - { id: 1, size: 32, alignment: 8 }
body: |
  bb.0:
    %0:_(p1) = COPY $vgpr0_vgpr1
    %1:_(s32) = COPY $vgpr2
    %2:_(s32) = G_ATOMICRMW_NAND %0, %1 :: (load store seq_cst (s32), addrspace 1)
...
)");
  EXPECT_THAT(diagnosticsOf(program), ElementsAre(StartsWith("10:5 information llvm")));
  const CompiledFunction& function = compiledNamed(program, "f");
  EXPECT_FALSE(function.hasCode);
  EXPECT_EQ(function.frameSize, 40);
  EXPECT_THAT(framePartsOf(function),
              ElementsAre("local %stack.0 1", "padding alignment 7", "local %stack.1 32"));
}

std::string hullShader(std::string_view srsrc) {
  return concat(R"(--- |
  define amdgpu_hs void @hull() { ret void }
...
---
name: hull
tracksRegLiveness: true
stack:
  - { id: 0, size: 4, alignment: 4 }
machineFunctionInfo:
  isEntryFunction: true
  scratchRSrcReg: ')",
                srsrc, R"('
  stackPtrOffsetReg: '$sgpr32'
  argumentInfo:
    privateSegmentWaveByteOffset: { reg: '$sgpr5' }
body: |
  bb.0:
    $vgpr0 = V_MOV_B32_e32 3, implicit $exec
    BUFFER_STORE_DWORD_OFFSET $vgpr0, )",
                srsrc, R"(, 0, 0, 0, 0, implicit $exec :: (store (s32) into %stack.0, addrspace 5)
    S_ENDPGM 0
)");
}

TEST(Mir, ThePlaceholderMovesAndAStatedSrsrcStays) {
  const Compiling pal{{"amdgcn--amdpal", "gfx1010"}};
  const Program moved = mir(hullShader("$sgpr100_sgpr101_sgpr102_sgpr103"), pal);
  const CompiledFunction& hull = compiledNamed(moved, "hull");
  EXPECT_EQ(hull.srsrc, sgpr(4));
  EXPECT_EQ(hull.statedSrsrc, std::nullopt);
  EXPECT_THAT(hull.placementNotes,
              ElementsAre("s[0:3] skipped: kept for preloaded SGPRs", "wave offset copied from s5 to s1"));

  const Program stated = mir(hullShader("$sgpr8_sgpr9_sgpr10_sgpr11"), pal);
  EXPECT_EQ(textAt(stated, compiledNamed(stated, "hull").statedSrsrc.value()), "$sgpr8_sgpr9_sgpr10_sgpr11");
  EXPECT_EQ(sourceOf(stated, "s_getpc_b64"), "hull");
}

TEST(Mir, AStrayWriteToTheSrsrcIsNoPrologue) {
  std::string text = hullShader("$sgpr12_sgpr13_sgpr14_sgpr15");
  text.insert(text.find("    $vgpr0 ="), "    $sgpr14 = S_MOV_B32 7\n");
  const Program program = mir(text, {{"amdgcn--amdpal", "gfx1010"}});
  EXPECT_EQ(sourceOf(program, "s_load"), "hull");
  EXPECT_EQ(sourceOf(program, "s_mov_b32 s14, 7"), "$sgpr14 = S_MOV_B32 7");
}

TEST(Mir, ReadingStopsAfterManyBrokenFunctions) {
  std::string text = function("sound", "");
  for (int i = 0; i < 150; ++i)
    text += function(concat("f", i), "    NOTHING\n");
  const Program program = mir(text);
  EXPECT_EQ(program.diagnostics.size(), 101);
  EXPECT_EQ(textAt(program, program.diagnostics.back().range), "f100");
  EXPECT_TRUE(compiledNamed(program, "sound").hasCode);
}

TEST(Mir, AnAuthorsPrologueGetsNoSecondOne) {
  std::string text = hullShader("$sgpr8_sgpr9_sgpr10_sgpr11");
  text.insert(text.find("    $vgpr0 ="), "    $sgpr8_sgpr9 = S_GETPC_B64\n");
  const Program program = mir(text, {{"amdgcn--amdpal", "gfx1010"}});
  EXPECT_EQ(sourceOf(program, "s_getpc_b64"), "$sgpr8_sgpr9 = S_GETPC_B64");
  EXPECT_EQ(sourceOf(program, "s_load"), "");
}

} // namespace
} // namespace wavelens::testing
