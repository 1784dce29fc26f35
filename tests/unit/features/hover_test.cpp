// What a hover says, in each language.
#include "features/hover.h"

#include "text/strings.h"
#include "unit/features/editing.h"

#include <gmock/gmock.h>

namespace wavelens::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

std::string markdownIn(Editing& editing) {
  return getHover(editing.subject(), editing.cursor).value_or(Hover{}).markdown;
}

/// Without Markdown's escapes and ticks.
std::string hoverIn(Editing& editing) {
  std::string text = markdownIn(editing);
  std::erase_if(text, [](char c) { return c == '\\' || c == '`'; });
  return text;
}

std::string hoverOn(std::string_view marked, std::string_view gpu = "gfx900",
                    std::string_view name = "test.s") {
  return hoverIn(Editing(marked, name).analysed(on(gpu)));
}

std::string hoverOnText(std::string_view marked, std::string_view name) {
  Editing editing(marked, name);
  return hoverIn(editing);
}

template <typename... Parts>
auto says(const Parts&... parts) {
  return ::testing::AllOf(HasSubstr(""), HasSubstr(parts)...);
}

TEST(Hover, Instruction) {
  EXPECT_THAT(hoverOn("V_MO^V_B32 v0, 1"),
              says("VOP1", "Copies the source", "81 02 00 7e", "vdst (written): 32-bit VGPR",
                   "src0 (read): 32-bit VGPR, SGPR or constant", "Also reads exec", "GPUs: all"));
  EXPECT_THAT(hoverOn("global_load^_dwordx2 v[0:1], v2, s[0:1]"),
              says("GLOBAL", "Loads 64 bits from global memory", "vmcnt", "saddr (read): 64-bit SGPR"));
  EXPECT_THAT(hoverOn("s_add^_u32 s0, s0, 1"), says("Also writes scc"));
  EXPECT_THAT(hoverOn("v_dual_mov_b32 v0, v1 :: v_dual_add^_f32 v1, v2, v4", "gfx1100"),
              says("VOPD", "Adds the two", "vdstY"));
}

TEST(Hover, InstructionWrittenAsANumber) {
  EXPECT_THAT(hoverOn("f:\n.long 0xbf8c^0f74\ns_endpgm"), says("s_waitcnt 0xf74", "SOPP", "| vmcnt | 4 |"));
}

TEST(Hover, InstructionThatDoesNotAssemble) {
  EXPECT_THAT(hoverOn("v_mfma^_f32_4x4x1f32 a[0:3], v0, v1, a[0:3]"), says("4x4x1", "gfx908", "not gfx900"));
  EXPECT_THAT(hoverOnText("s_load^_dword", "a.s"), says("SMEM", "sbase"));
  EXPECT_EQ(hoverOn("v_nothing^_b32 v0"), "");
}

TEST(Hover, SymbolHasItsValueAtTheLineAndItsRegister) {
  const std::string set = ".set acc, 4\n.set acc, acc + 8\n";
  EXPECT_THAT(hoverOn(set + "v_mov_b32 v[a^cc+1], 0\n.set acc, 0"),
              says("Value here: 12", "v[acc+1]** is v13"));
  EXPECT_THAT(hoverOn(set + "v_mov_b32 v[acc], 0\ns_nop a^cc"), says("Names v12"));
  EXPECT_THAT(hoverOn(".set acc, 4\n.set acc, a^cc + 8"), says("Value here: 4"));
  EXPECT_THAT(hoverOn(".set acc, 4\n.set a^cc, acc + 8"), says("Value here: 12"));
  EXPECT_THAT(hoverOn("i = 0\n.rept 2\ns_nop ^i\ni = i + 1\n.endr"),
              says("Values as the assembler passes: 0, 1"));
}

TEST(Hover, AnExpansionHasItsRepetitionsExpanded) {
  const std::string macro = ".macro clear n\ns_nop 1\n.irp r, 4, 6\n.rept \\n\nv_mov_b32 v\\r, "
                            "0\n.endr\n.endr ; r\ns_nop 2\n.endm\n";
  EXPECT_THAT(hoverOn(macro + "cle^ar 2"),
              says("s_nop 1\nv_mov_b32 v4, 0\nv_mov_b32 v4, 0\nv_mov_b32 v6, 0\nv_mov_b32 v6, 0\ns_nop 2\n"));
  EXPECT_THAT(hoverOn(macro + ".irp n, 1, 2\ncle^ar \\n\n.endr"),
              says("first of its 2 expansions", "s_nop 1\nv_mov_b32 v4, 0\nv_mov_b32 v6, 0\ns_nop 2\n"));
  EXPECT_THAT(hoverOn(macro + ".i^rp n, 1, 2\nclear \\n\n.endr"), says("clear 1\nclear 2\n"));
}

TEST(Hover, AWaitInAMacroSaysWhatEachCallCompletes) {
  const auto text = [](std::string_view wait, std::string_view call) {
    return concat(".macro fetch r\nds_read_b32 v\\r, v0\n", wait, " lgkmcnt(0)\n.endm\nf:\nfetch 1\n", call,
                  " 2\ns_endpgm\n");
  };
  EXPECT_THAT(hoverOn(text("s_wait^cnt", "fetch")),
              says("Wait 1 of 2, at line 3, called from line 6", "ds_read_b32 v1, line 2, called from line 6",
                   "ds_read_b32 v2, line 2, called from line 7"));
  EXPECT_THAT(hoverOn(text("s_waitcnt", "fet^ch")),
              ::testing::AllOf(says("completes 1 operation", "ds_read_b32 v2, line 2"),
                               Not(HasSubstr("ds_read_b32 v1"))));
}

TEST(Hover, MacroCallHasItsExpansion) {
  EXPECT_THAT(hoverOn("; Clears one.\n.macro clear r\n v_mov_b32 v[\\r], 0\n.endm\ncle^ar 7"),
              says("Clears one.", ".macro clear r", "v_mov_b32 v[7], 0", "1 instruction"));
}

TEST(Hover, DirectivesAndKeys) {
  EXPECT_THAT(hoverOn(".p2al^ign 8"), says("multiple of 2"));
  EXPECT_THAT(hoverOn(".amdhsa_kernel k\n.amdhsa_next_free^_vgpr 4", "gfx90a"),
              says("highest VGPR", "0 to 512", "Required"));
  EXPECT_THAT(hoverOn(".amdhsa_kernel k\n.amdhsa_wavefront_size32 ^1", "gfx1100"),
              says("Default on gfx1100: 1"));
  EXPECT_THAT(hoverOn(".amdhsa_kernel k\n.amdhsa_accum^_offset 4"), says("Not on gfx900", "gfx90a"));
  EXPECT_THAT(hoverOn(".amdgpu_metadata\namdhsa.kernels:\n  - .args:\n      - .na^me: a"),
              says("argument's name"));
  EXPECT_THAT(hoverOn(".amdgpu_metadata\namdhsa.kernels:\n  - .args:\n      - .name: a\n    .na^me: k"),
              says("kernel's name"));
  EXPECT_THAT(hoverOn(".amdgpu_pal_metadata\n.shader_functions:\n  f:\n    .lds^_size: 0"),
              says("0 to 65536"));
  EXPECT_THAT(hoverOn("buffer_load_dword v0, v1, s[0:3], 0 off^en"), says("byte offset"));
}

TEST(Hover, PackedValues) {
  EXPECT_THAT(hoverOn("s_waitcnt 0x^f72"), says("| vmcnt | 2 |", "| lgkmcnt | 15 | does not wait"));
  EXPECT_THAT(hoverOn("s_waitcnt 0x^3f7", "gfx1100"), says("| vmcnt | 0 |", "| lgkmcnt | 63 |"));
  EXPECT_THAT(hoverOn("s_getreg_b32 s0, hw^reg(1, 4, 2)"),
              says("HW_REG_MODE", "| offset | 10:6 | 4 |", "2 bits"));
  EXPECT_THAT(hoverOn("s_delay_alu 0x^91", "gfx1100"), says("VALU_DEP_1", "NEXT"));
  EXPECT_THAT(hoverOn(".amdgpu_pal_metadata\n.registers:\n  0x2e12 (COMPUTE_PGM_RSRC1): 0xaf^0041"),
              says("8 VGPRs", "16 SGPRs"));
  EXPECT_THAT(hoverIn(Editing(".section .AMDGPU.config\n.long 47200\n.long 81^92\n.text\nf: s_endpgm")
                          .analysed(on("gfx900", "amdgcn--"))),
              says("COMPUTE_TMPRING_SIZE", "2048 bytes"));
  EXPECT_THAT(hoverOn("f:\ns_mov_b32 s3, 0xe0^0000\nbuffer_load_dword v0, off, s[0:3], 0"),
              says("| ADD_TID_ENABLE | 23 | 1 |", "64 lanes"));
  EXPECT_EQ(hoverOn("f:\ns_mov_b32 s3, 0xe0^0000"), "");
}

TEST(Hover, FunctionWhereverItsNameStands) {
  const std::string code = ".globl k\n.type k,@function\nk:\ns_endpgm\n.rodata\n";
  EXPECT_THAT(
      hoverOn(code +
              ".amdhsa_kernel ^k\n.amdhsa_next_free_vgpr 1\n.amdhsa_next_free_sgpr 1\n.end_amdhsa_kernel"),
      says("backend_stack_size"));
  EXPECT_THAT(hoverOn(code + ".quad k.k^d"), says("backend_stack_size"));
  EXPECT_THAT(hoverOn("define void @f() {\n call void @\"^f\"()\n ret void\n}", "gfx900", "a.ll"),
              says("backend_stack_size"));
}

TEST(Hover, ShowsNoFigureOfAnOlderText) {
  Editing editing("n = 4\nf:\nv_mov_b32 v[n], 1\ns_endpgm");
  editing.analysed();
  EXPECT_THAT(hoverIn(editing.retyped("n = 5\n^f:\nv_mov_b32 v[n], 1\ns_endpgm")),
              AllOf(says("being updated"), Not(HasSubstr("stack"))));
  EXPECT_THAT(hoverIn(editing.retyped("n = 5\nf:\nv_mov_b32 v[^n], 1\ns_endpgm")),
              AllOf(says("being updated"), Not(HasSubstr("4"))));
  EXPECT_THAT(hoverIn(editing.retyped("n = 5\nf:\nv_mov^_b32 v[n], 1\ns_endpgm")),
              AllOf(says("VOP1"), Not(HasSubstr("7e"))));
}

TEST(Hover, NamesStayText) {
  Editing editing("@\"^`[a](command:x)<img>\" = global i8 0 ; ```", "a.ll");
  EXPECT_THAT(markdownIn(editing), says("**`` @\"`[a](command:x)<img>\" ``**", "````llvm\n"));
}

TEST(Hover, TypesOfIrValues) {
  const std::pair<std::string_view, std::string_view> cases[]{
      {"add nuw <2 x i16> %a, %a", "<2 x i16>"},
      {"icmp eq <4 x i32> %a, %a", "<4 x i1>"},
      {"alloca [4 x ptr addrspace(1)], align 4, addrspace(5)", "ptr addrspace(5)"},
      {"getelementptr inbounds %s, ptr addrspace(3) %a, i32 1", "ptr addrspace(3)"},
      {"zext i8 %a to i64", "i64"},
      {"tail call range(i32 0, 8) float @g(i32 1)", "float"},
      {"select i1 %a, half 0.0, half 1.0", "half"},
      {"extractvalue { i32, [2 x { i8, double }] } %a, 1, 0, 1", "double"},
      {"shufflevector <2 x i8> %a, <2 x i8> %a, <3 x i32> zeroinitializer", "<3 x i8>"},
      {"atomicrmw add ptr %a, i64 1 seq_cst", "i64"}};
  for (const auto& [instruction, type] : cases)
    EXPECT_THAT(hoverOnText(concat("define void @f() {\n %v = ", instruction, "\n ret %^v\n}"), "a.ll"),
                says(concat("%v** · ", type, '\n'), std::string(instruction)));
  EXPECT_THAT(hoverOnText("define void @f(i8 %a, ptr addrspace(3) align 4 %^p) {\n}", "a.ll"),
              says("argument · ptr addrspace(3)", "LDS"));
}

TEST(Hover, ReferenceOfIr) {
  EXPECT_THAT(hoverOnText("declare i32 @llvm.amdgcn.read^lane.i32(i32, i32)", "a.ll"),
              says("one lane", "declare T0 @llvm.amdgcn.readlane(T0, i32)"));
  EXPECT_THAT(hoverOnText("@g = addrspace(^3) global i8 poison", "a.ll"), says("LDS"));
  EXPECT_THAT(hoverOnText("attributes #0 = { \"amdgpu-waves^-per-eu\"=\"2\" }", "a.ll"),
              says("waves for each SIMD"));
  EXPECT_THAT(hoverOnText("define amdgpu_cs^_chain void @f() #0", "a.ll"), says("never returns"));
  EXPECT_THAT(hoverOnText("declare void @f() #^0\nattributes #0 = { nounwind }", "a.ll"), says("nounwind"));
}

TEST(Hover, InMir) {
  const std::string head = "name: f\nstack:\n  - { id: 0, name: '', type: spill-slot, size: 24,\n      "
                           "alignment: 8 }\n  - { id: 1, offset: 4 }\nbody: |\n  bb.0:\n    ";
  const auto hover = [&](const std::string& line) { return hoverOnText(head + line, "a.mir"); };
  EXPECT_THAT(hover("%0 = V_ADD_F32^_e64 0"), says("VOP3", "Adds the two sources", "src0_modifiers", "omod"));
  EXPECT_THAT(hover("SI_SPILL^_V32_SAVE"), says("Saves or restores"));
  EXPECT_THAT(hover("%0:vreg^_96 = COPY"), says("96 bits in VGPR"));
  EXPECT_THAT(hover("%0:sreg_64 = COPY $vcc\n    COPY %^0"), says("%0:sreg_64 = COPY", "64 bits in SGPR"));
  EXPECT_THAT(hover("COPY %0.sub2_^sub3"), says("Bits 64 to 127"));
  EXPECT_THAT(hover("COPY %stack.^0"),
              AllOf(says("spill-slot", "lane: 24", "Alignment: 8"), Not(HasSubstr("Offset"))));
  EXPECT_THAT(hover("COPY $sgpr4_sg^pr5"), says("s[4:5]"));
  EXPECT_THAT(hover("S_WAITCNT 39^52"), says("| vmcnt | 0 |"));
  EXPECT_THAT(hoverOnText("name: f\nmachineFunctionInfo:\n  scratch^RSrcReg: x", "a.mir"),
              says("GIT pointer"));
}

} // namespace
} // namespace wavelens::testing
