// IR through LLVM's parser, verifier and code generator: where errors land, and what is learnt of functions.
#include "text/strings.h"
#include "unit/backend/compiling.h"

#include <gmock/gmock.h>
#include <llvm/Support/FormatVariadic.h>

namespace wavelens::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::Pair;
using ::testing::StartsWith;

const Compiling Pal{{"amdgcn--amdpal", "gfx1010"}};

Program ir(std::string_view text, const Compiling& setup = {}) {
  return compileText(text, Language::Ir, setup);
}

constexpr std::string_view Sound = R"(
define void @sound() {
  %a = alloca [4 x i32], addrspace(5)
  store volatile i32 1, ptr addrspace(5) %a
  ret void
}
)";

constexpr std::string_view Branching = R"(define float @helper(float %x) noinline {
  %y = fdiv float 1.0, %x
  ret float %y
}
define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ %id, %entry ], [ %next, %loop ]
  %at = getelementptr float, ptr addrspace(1) %p, i32 %i
  %x = load float, ptr addrspace(1) %at
  %y = call float @helper(float %x)
  store float %y, ptr addrspace(1) %at
  call void asm sideeffect "s_sleep 3", ""()
  %next = add i32 %i, 64
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
)";

TEST(Ir, CodeIsThatOfLlc) {
  for (const std::vector<std::string>& flags : {std::vector<std::string>{}, {"-O0"}, {"-global-isel"}}) {
    const Compiling setup{.flags = flags};
    EXPECT_EQ(ir(Branching, setup).compilation->assembly->text(), llcOutput(Branching, setup));
  }
}

TEST(Ir, InstructionsLeadBackToTheirLines) {
  const Program program = ir(Branching);
  EXPECT_THAT(program.diagnostics, IsEmpty());
  EXPECT_EQ(sourceOf(program, "v_div_fixup"), "%y = fdiv float 1.0, %x");
  EXPECT_EQ(sourceOf(program, "global_store"), "store float %y, ptr addrspace(1) %at");
  EXPECT_EQ(sourceOf(program, "s_add_u32 flat_scratch_lo"), "@k");
  EXPECT_EQ(textAt(program, program.findSymbol("helper")->site.range), "@helper");
  for (std::size_t i = 0; i < program.instructions.size(); ++i)
    EXPECT_EQ(program.compilation->isInlineAssembly[i],
              program.compilation->assembly->slice(program.compilation->assemblyRanges[i]) == "s_sleep 3");
}

TEST(Ir, OtherLineEndsGiveTheSamePlaces) {
  for (const std::string_view end : {"\r\n", "\r"})
    EXPECT_EQ(sourceOf(ir(withLineEnds(Branching, end)), "global_store"),
              "store float %y, ptr addrspace(1) %at");
}

TEST(Ir, ParserErrorHasItsColumn) {
  EXPECT_THAT(diagnosticsOf(ir("define void @f() {\n  store i32 %nowhere, ptr null\n  ret void\n}\n")),
              ElementsAre("2:13 error llvm: use of undefined value '%nowhere'"));
}

TEST(Ir, VerifierErrorIsOnTheLastInstructionNamedAndOthersKeepTheirFigures) {
  const Program program = ir(concat(R"(define void @broken(ptr %p) {
  store i32 0, ptr %p
  store i32 %late, ptr %p
  %late = load i32, ptr %p
  ret void
})",
                                    Sound));
  ASSERT_THAT(diagnosticsOf(program), ElementsAre("3:3 error llvm: Instruction does not dominate all uses!"));
  EXPECT_EQ(textAt(program, program.diagnostics[0].related.at(0).location.range), "%late = load i32, ptr %p");
  EXPECT_EQ(compiledNamed(program, "broken").frameSize, std::nullopt);
  EXPECT_EQ(compiledNamed(program, "sound").frameSize, 20);
}

TEST(Ir, VerifierErrorOutsideCodeIsOnItsGlobal) {
  EXPECT_THAT(diagnosticsOf(ir("\n@g = common addrspace(1) global i32 7\n")),
              ElementsAre(StartsWith("2:1 error")));
  EXPECT_THAT(diagnosticsOf(ir("\ndefine amdgpu_kernel i32 @k() {\n  ret i32 0\n}\n")),
              ElementsAre(AllOf(StartsWith("2:26 error"), HasSubstr("void return type"))));
}

TEST(Ir, DebugInformationChangesNothing) {
  const Program program = ir(R"(define void @f(ptr addrspace(1) %p) !dbg !3 {
    #dbg_value(ptr addrspace(1) %p, !5, !DIExpression(), !4)
  store i32 1, ptr addrspace(1) %p, !dbg !4
  ret void, !dbg !4
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !DISubroutineType(types: !{}), unit: !0)
!4 = !DILocation(line: 900, scope: !3)
!5 = !DILocalVariable(name: "p", scope: !3)
)");
  EXPECT_THAT(program.diagnostics, IsEmpty());
  EXPECT_EQ(sourceOf(program, "global_store"), "store i32 1, ptr addrspace(1) %p, !dbg !4");
}

TEST(Ir, OldIntrinsicsAreNamedAsTheCause) {
  EXPECT_THAT(
      diagnosticsOf(ir(R"(declare i32 @llvm.amdgcn.mbcnt.lo(i32)
define i32 @f() {
  %x = call i32 @llvm.amdgcn.mbcnt.lo(i32 1)
  ret i32 %x
})")),
      ElementsAre(AllOf(HasSubstr("error"), HasSubstr("old signature"), HasSubstr("i32 (i32, i32)"))));
  EXPECT_THAT(diagnosticsOf(ir(R"(declare i32 @llvm.SI.tid()
define i32 @f() {
  %x = call i32 @llvm.SI.tid()
  ret i32 %x
})")),
              ElementsAre(StartsWith("1:13 warning llvm: LLVM 22 has no intrinsic @llvm.SI.tid")));
}

TEST(Ir, AnUpgradedCallKeepsItsLine) {
  const Program program =
      ir(R"(declare i32 @llvm.amdgcn.atomic.inc.i32.p1(ptr addrspace(1), i32, i32, i32, i1)
define void @f(ptr addrspace(1) %p) {
  store volatile i32 0, ptr addrspace(1) %p ; first
  %x = call i32 @llvm.amdgcn.atomic.inc.i32.p1(ptr addrspace(1) %p, i32 4, i32 0, i32 0, i1 false)
  ret void
})");
  EXPECT_THAT(sourceOf(program, "global_atomic_inc"), StartsWith("%x = call"));
}

TEST(Ir, BackendErrorsAreOnTheirLinesAndOthersKeepTheirFigures) {
  const std::string text = concat(R"(define i32 @lacking(i32 %x) {
  %y = call i32 @llvm.amdgcn.wave.id()
  ret i32 %y
}
define void @constrained() {
  %v = call i32 asm sideeffect "", "=q"()
  ret void
})",
                                  Sound);
  const Program program = ir(text);
  EXPECT_THAT(diagnosticsOf(program), ::testing::UnorderedElementsAre(
                                          AllOf(StartsWith("2:3 error llvm"), HasSubstr("gfx900")),
                                          AllOf(StartsWith("6:3 error llvm"), HasSubstr("constraint 'q'"))));
  EXPECT_FALSE(compiledNamed(program, "constrained").hasCode);
  EXPECT_EQ(compiledNamed(program, "sound").frameSize, 20);
  EXPECT_THAT(diagnosticsOf(ir(text.substr(0, text.find("define void")), {.flags = {"-global-isel"}})),
              ElementsAre(StartsWith("2:3 error llvm")));
}

TEST(Ir, BadInlineAssemblyIsAWarning) {
  EXPECT_THAT(diagnosticsOf(
                  ir("define void @f() {\n  call void asm sideeffect \"s_nonsense\", \"\"()\n  ret void\n}")),
              ElementsAre(StartsWith("2:3 warning llvm: in inline assembly: ")));
}

TEST(Ir, ACrashCostsOneFunction) {
  const Program program = ir(R"(define internal amdgpu_gfx void @helper() {
  %a = alloca [4 x i32], addrspace(5)
  store volatile i32 1, ptr addrspace(5) %a
  ret void
}
define amdgpu_cs_chain void @"a link"(<4 x i32> %v) {
  %a = alloca [4 x i32], addrspace(5)
  store volatile i32 1, ptr addrspace(5) %a
  call amdgpu_gfx void @helper()
  call void (ptr, i32, {}, <4 x i32>, i32, ...) @llvm.amdgcn.cs.chain.p0.i32.s.v4i32(ptr @"a link", i32 -1, {} inreg poison, <4 x i32> %v, i32 0)
  unreachable
}
declare void @llvm.amdgcn.cs.chain.p0.i32.s.v4i32(ptr, i32, {}, <4 x i32>, i32 immarg, ...)
)",
                             {{"amdgcn--amdpal", "gfx1100"}});
  EXPECT_THAT(diagnosticsOf(program), ElementsAre(AllOf(StartsWith("6:29 error compiler-crash"),
                                                        HasSubstr("pseudo instruction expansion"))));
  EXPECT_EQ(compiledNamed(program, "helper").frameSize, 20);
}

TEST(Ir, ARunawayAllocationCostsOneFunction) {
  const Program program = ir(concat(R"(define void @huge(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  %v = load [40000000 x i32], ptr addrspace(1) %p
  store [40000000 x i32] %v, ptr addrspace(1) %q
  ret void
})",
                                    Sound),
                             {.limits = {.memoryMiB = 256, .compileSeconds = 20}});
  EXPECT_THAT(diagnosticsOf(program), ElementsAre(StartsWith("1:13 error limit")));
  EXPECT_EQ(compiledNamed(program, "sound").frameSize, 20);
}

TEST(Ir, DeepNestingIsRefused) {
  std::string type;
  for (int i = 0; i < 200'000; ++i)
    type += "[1 x ";
  EXPECT_THAT(diagnosticsOf(ir("@g = global " + type)), ElementsAre(HasSubstr("nested too deeply")));
}

TEST(Ir, AFunctionsOwnTargetCounts) {
  const Program program = ir(R"(define void @old(ptr addrspace(1) %p) {
  store i32 1, ptr addrspace(1) %p
  ret void
}
define void @new(ptr addrspace(1) %p) "target-cpu"="gfx1100" "target-features"="+wavefrontsize64" {
  store i32 2, ptr addrspace(1) %p
  ret void
})",
                             {{"amdgcn-amd-amdhsa", "gfx1010"}});
  EXPECT_THAT(program.diagnostics, IsEmpty());
  EXPECT_EQ(compiledNamed(program, "old").waveSize, 32);
  EXPECT_EQ(compiledNamed(program, "new").waveSize, 64);
  EXPECT_THAT(sourceOf(program, "global_store_dword "), StartsWith("store i32 1"));
  EXPECT_THAT(sourceOf(program, "global_store_b32 "), StartsWith("store i32 2"));
  for (const Instruction& instruction : program.instructions)
    EXPECT_NE(instruction.opcode, Opcode::Opaque);
}

TEST(Ir, UnknownOptionsAreLeftOut) {
  const Program program =
      ir(Sound, {.flags = {"-amdgpu-no-such-option", "-global-isel=maybe", "-stop-after=x"}});
  EXPECT_THAT(program.diagnostics, IsEmpty());
  EXPECT_EQ(compiledNamed(program, "sound").frameSize, 20);
}

TEST(Ir, AFrameIsBrokenDown) {
  const Program program = ir(R"(declare void @elsewhere()
define void @f(i32 %n) {
  %table = alloca [4 x i32], align 64, addrspace(5)
  store volatile i32 1, ptr addrspace(5) %table
  call void @elsewhere()
  ret void
})");
  const CompiledFunction& function = compiledNamed(program, "f");
  EXPECT_EQ(function.frameSize, 128);
  EXPECT_THAT(framePartsOf(function), ElementsAre("local %table 16", "saved v40 4", "spill emergency slot 4",
                                                  "padding alignment 40", "padding realignment 64"));
  EXPECT_THAT(textAt(program, function.frameParts[0].range), StartsWith("%table = alloca"));
}

TEST(Ir, SpillsAreSummed) {
  const Program program = ir(R"(define amdgpu_kernel void @k(ptr addrspace(1) %p) "amdgpu-num-vgpr"="8" {
  %v = load volatile <4 x i32>, ptr addrspace(1) %p
  call void asm sideeffect "", "~{v[0:7]}"()
  store volatile <4 x i32> %v, ptr addrspace(1) %p
  ret void
})");
  EXPECT_THAT(framePartsOf(compiledNamed(program, "k")), Contains("spill  16"));
}

TEST(Ir, CallsAndDynamicAllocasHaveTheirLines) {
  const Program program = ir(R"(declare void @g()
define void @f(ptr %target, i32 %n) {
  call void %target()
  %d = alloca i32, i32 %n, addrspace(5)
  store volatile i32 1, ptr addrspace(5) %d
  ret void
}
define void @jumps() {
  tail call void @g()
  ret void
})");
  const CompiledFunction& function = compiledNamed(program, "f");
  ASSERT_EQ(function.calls.size(), 1);
  EXPECT_EQ(function.calls[0].callee, "");
  EXPECT_EQ(textAt(program, function.calls[0].range), "call void %target()");
  EXPECT_THAT(textAt(program, function.dynamicAlloca.value()), StartsWith("%d = alloca"));
  const CompiledCall& jump = compiledNamed(program, "jumps").calls.at(0);
  EXPECT_EQ(std::pair(jump.kind, jump.callee), std::pair(CallKind::Tail, std::string("g")));
}

TEST(Ir, PlacementHasItsReasons) {
  const Program program = ir(
      R"(define amdgpu_hs void @hull(i32 inreg %a, i32 inreg %b, i32 inreg %c, i32 inreg %d, i32 inreg %e, i64 %v) {
  %slot = alloca i32, addrspace(5)
  store volatile i32 %a, ptr addrspace(5) %slot
  store volatile i32 %e, ptr addrspace(5) %slot
  ret void
})",
      Pal);
  const CompiledFunction& hull = compiledNamed(program, "hull");
  EXPECT_EQ(hull.stage, Stage::Hs);
  EXPECT_EQ(hull.srsrc, sgpr(12));
  EXPECT_EQ(hull.waveOffset, sgpr(5));
  EXPECT_THAT(hull.placementNotes, ElementsAre("s[0:7] skipped: kept for preloaded SGPRs",
                                               "s[8:11] skipped: holds the GIT pointer"));
  EXPECT_THAT(hull.inputs,
              AllOf(Contains(Pair(RegRange{sgpr(4), 1}, "%e")), Contains(Pair(RegRange{vgpr(0), 2}, "%v"))));
}

TEST(Ir, WithFlatScratchArgumentsTakeTheSrsrcsPlace) {
  const Program program =
      ir("define void @f(<4 x i32> inreg %a, i32 inreg %b) { ret void }", {{"amdgcn-amd-amdhsa", "gfx1100"}});
  EXPECT_THAT(compiledNamed(program, "f").inputs,
              AllOf(Contains(Pair(RegRange{sgpr(0), 4}, "%a")), Contains(Pair(RegRange{sgpr(16), 1}, "%b")),
                    Not(Contains(Pair(::testing::_, "privateSegmentBuffer")))));
}

TEST(Ir, APixelShaderGetsOnlyTheInterpolantsItUses) {
  const Program program = ir(R"(define amdgpu_ps float @p(<2 x float> %sample, <2 x float> %center) {
  %x = extractelement <2 x float> %center, i32 1
  ret float %x
})",
                             Pal);
  EXPECT_THAT(compiledNamed(program, "p").inputs, AllOf(Contains(Pair(RegRange{vgpr(0), 2}, "%center")),
                                                        Not(Contains(Pair(::testing::_, "%sample")))));
}

TEST(Ir, OccupancyIsKnownThroughAnExternalCall) {
  const Program program = ir(R"(declare void @elsewhere()
define void @wide() {
  call void asm sideeffect "", "~{v100}"()
  ret void
}
define amdgpu_kernel void @k() {
  call void @elsewhere()
  ret void
})");
  EXPECT_EQ(compiledNamed(program, "k").occupancy, 2);
}

/// A kernel that spills, with a debug record for each of its values.
std::string kernelWithVariables() {
  constexpr int Count = 64;
  const auto forEach = [](std::string_view lines) {
    std::string text;
    for (int i = 0; i < Count; ++i)
      text += llvm::formatv(/*Validate=*/false, lines.data(), i, i * 64, (i + 1) % Count).str();
    return text;
  };
  const std::string body =
      forEach(R"(
  %p{0} = getelementptr float, ptr addrspace(1) %q, i32 {1}
  %a{0} = load float, ptr addrspace(1) %p{0}, !dbg !5
    #dbg_value(float %a{0}, !4, !DIExpression(), !5)
    #dbg_value(ptr addrspace(1) %p{0}, !4, !DIExpression(), !5))") +
      "\n  br label %loop\nloop:" + forEach("\n  %b{0} = phi float [%a{0}, %entry], [%c{0}, %loop]") +
      forEach(R"(
  %c{0} = call float @llvm.fma.f32(float %b{0}, float 3.0, float %b{2}), !dbg !5
    #dbg_value(float %c{0}, !4, !DIExpression(), !5))") +
      "\n  br i1 %again, label %loop, label %end\nend:" + forEach(R"(
  %o{0} = getelementptr float, ptr addrspace(1) %q, i32 {0}
  store float %c{0}, ptr addrspace(1) %o{0}, !dbg !5
    #dbg_value(i32 {0}, !4, !DIExpression(), !5))") +
      '\n';
  return concat(
      R"(define amdgpu_kernel void @k(ptr addrspace(1) %p, i1 %again) "amdgpu-num-vgpr"="16" !dbg !3 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %q = getelementptr float, ptr addrspace(1) %p, i32 %id
)",
      body, R"(  ret void
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "k.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "k", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "x", scope: !3, type: !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float))
!5 = !DILocation(line: 3, scope: !3)
)");
}

TEST(Ir, WithDebugInformationGivesTheCodeOfLlc) {
  const std::string text = kernelWithVariables();
  const auto code = codeByFunction(llcOutput(text, {}));
  std::string stripped = text;
  stripped.replace(stripped.find("i32 3}"), 5, "i32 0");
  ASSERT_NE(code, codeByFunction(llcOutput(stripped, {}))) << "the variables have to change the code";
  const Program program = compileText(text, Language::Ir);
  EXPECT_EQ(codeByFunction(program.compilation->assembly->text()), code);
  EXPECT_THAT(sourceOf(program, "v_fma_f32"), HasSubstr("@llvm.fma"));
  EXPECT_THAT(program.compilation->assembly->text(), ::testing::Not(HasSubstr(".debug_")));
}

} // namespace
} // namespace wavelens::testing
