// Completion, snippets and signature help.
#include "cli/process.h"
#include "features/completion.h"
#include "features/signature_help.h"
#include "text/strings.h"
#include "unit/features/editing.h"

#include <gmock/gmock.h>

namespace wavelens::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::IsSupersetOf;
using ::testing::Not;

std::vector<CompletionItem> itemsAt(std::string_view marked, std::string_view name,
                                    std::string_view gpu = "gfx900") {
  Editing editing(concat(name.ends_with(".mir") ? "#" : ";", " wavelens: --mcpu=", gpu, '\n', marked), name);
  return complete(editing.subject(), editing.cursor).items;
}

std::vector<std::string> offers(std::string_view marked, std::string_view name = "test.s",
                                std::string_view gpu = "gfx900") {
  std::vector<std::string> labels;
  for (const CompletionItem& item : itemsAt(marked, name, gpu))
    labels.push_back(item.label);
  return labels;
}

/// The active signature, with «» around its active parameter.
std::string signatureAt(std::string_view marked, std::string_view name = "test.s") {
  Editing editing(concat(name.ends_with(".mir") ? "#" : ";", " wavelens: --mcpu=gfx900\n", marked), name);
  const std::optional<SignatureHelp> help = getSignatureHelp(editing.subject(), editing.cursor);
  if (!help)
    return {};
  Signature signature = help->signatures.at(help->activeSignature);
  if (help->activeParameter >= signature.parameters.size())
    return signature.label;
  const Range range = signature.parameters[help->activeParameter].range;
  return signature.label.insert(range.end, "»").insert(range.begin, "«");
}

TEST(Completion, MnemonicsOfThisGpu) {
  EXPECT_THAT(offers("v_mfma^", "a.s", "gfx908"), Contains("v_mfma_f32_4x4x1f32"));
  EXPECT_THAT(offers("v_mfma^"), Not(Contains("v_mfma_f32_4x4x1f32")));
  EXPECT_THAT(offers("top: V_MOV_B32_^"), IsSupersetOf({"v_mov_b32_e64", "v_mov_b32_sdwa"}));
  EXPECT_THAT(offers("v_dual_mov_b32 v0, v1 :: v_dual_an^", "a.s", "gfx1100"), Contains("v_dual_and_b32"));
  EXPECT_THAT(offers("s_nop 0 ; v_mo^"), IsEmpty());
}

TEST(Completion, ModifiersOfThisInstruction) {
  EXPECT_THAT(offers("global_load_dword v0, v[0:1], off ^"),
              AllOf(IsSupersetOf({"glc", "offset:", "slc"}), Not(Contains("offen"))));
  EXPECT_THAT(offers("global_load_dword v0, v[0:1], off ^", "a.s", "gfx942"),
              IsSupersetOf({"sc0", "sc1", "nt"}));
  EXPECT_THAT(offers("s_waitcnt ^"), IsSupersetOf({"vmcnt(", "lgkmcnt("}));
  EXPECT_THAT(offers("s_getreg_b32 s0, hwreg(^"), Contains("HW_REG_MODE"));
  EXPECT_THAT(offers("v_mov_b32 v0, v1 dst_sel:W^"), Contains("WORD_1"));
}

TEST(Completion, RegistersSymbolsAndMacros) {
  EXPECT_THAT(offers("vec = 1\nv_mov_b32 v0, v^"), IsSupersetOf({"vcc", "v255", "vec"}));
  EXPECT_THAT(offers("acc = 1\nv_mov_b32 v[a^"), AllOf(Contains("acc"), Not(Contains("a0"))));
  EXPECT_THAT(offers("top:\ns_branch ^"), AllOf(Contains("top"), Not(Contains("vcc"))));
  EXPECT_THAT(offers(".macro .clear n\n.endm\n.cle^"), Contains(".clear"));
  EXPECT_THAT(offers(".macro m first, count\ns_nop \\^\n.endm"), ElementsAre("first", "count"));
}

TEST(Completion, DirectivesAndKeys) {
  EXPECT_THAT(offers(".p2^"), Contains(".p2align"));
  EXPECT_THAT(offers(".amdhsa_kernel k\n .amdhsa_ac^", "a.s", "gfx90a"), Contains(".amdhsa_accum_offset"));
  EXPECT_THAT(offers(".amdhsa_kernel k\n .amdhsa_ac^"), Not(Contains(".amdhsa_accum_offset")));
  EXPECT_THAT(offers(".amdgpu_metadata\namdhsa.kernels:\n  - .name: k\n    .^"),
              AllOf(Contains(".symbol"), Not(Contains(".value_kind"))));
  EXPECT_THAT(offers(".amdgpu_metadata\namdhsa.kernels:\n  - .args:\n    - { .size: 4, .^"),
              Contains(".value_kind"));
  EXPECT_THAT(offers(".amdgpu_pal_metadata\n  .hardware_stages:\n    .cs:\n      .^"),
              Contains(".scratch_memory_size"));
}

TEST(Completion, IncludePaths) {
  const Folder folder;
  folder.write("inc/a.inc", "");
  folder.write("inc/notes.txt", "");
  EXPECT_THAT(offers(".include \"^\"", folder.path("k.s")), ElementsAre("inc/"));
  EXPECT_THAT(offers(".include \"inc/^", folder.path("k.s")), ElementsAre("a.inc"));
}

TEST(Completion, InMir) {
  const std::string body = "name: f\nbody: |\n  bb.0:\n    %0:vreg_64 = COPY $vgpr0_vgpr1\n    ";
  EXPECT_THAT(offers(body + "%1:vgpr_32 = V_MOV^", "a.mir"),
              AllOf(Contains("V_MOV_B32_e32"), Not(Contains("V_MOV_B32_e32_vi"))));
  EXPECT_THAT(offers(body + "%1:sreg_^", "a.mir"), IsSupersetOf({"sreg_32", "sreg_64_xexec"}));
  EXPECT_THAT(offers(body + "COPY %0.sub^", "a.mir"), ElementsAre("sub0", "sub1"));
  EXPECT_THAT(offers(body + "COPY %^", "a.mir"), ElementsAre("%0", "%bb.0"));
  EXPECT_THAT(offers(body + "COPY $ex^", "a.mir"), Contains("$exec"));
  EXPECT_THAT(offers("name: f\nmachineFunctionInfo:\n  scr^", "a.mir"), Contains("scratchRSrcReg"));
  EXPECT_THAT(offers("name: f\nmachineFunctionInfo:\n  argumentInfo:\n    ^", "a.mir"),
              Contains("kernargSegmentPtr"));
}

TEST(Completion, InIr) {
  const std::string body =
      "define void @g(i32 %far) {\n}\ndefine void @f(i32 %a) {\ntop:\n  %b = add i32 %a, 1\n  ";
  EXPECT_THAT(offers(body + "%c = getel^", "a.ll"), ElementsAre("getelementptr"));
  EXPECT_THAT(offers(body + "ret i32 %^", "a.ll"), ElementsAre("%a", "%b", "%top"));
  EXPECT_THAT(offers(body + "br label %^", "a.ll"), ElementsAre("%top"));
  EXPECT_THAT(offers("define amdgpu_k^", "a.ll"), Contains("amdgpu_kernel"));
  EXPECT_THAT(offers("attributes #0 = { \"amdgpu-w^\" }", "a.ll"), Contains("amdgpu-waves-per-eu"));
  const CompletionItem intrinsic = itemsAt(body + "call i32 @llvm.amdgcn.mbcnt.l^", "a.ll").at(0);
  EXPECT_EQ(concat(intrinsic.label, ' ', intrinsic.detail), "@llvm.amdgcn.mbcnt.lo i32 (i32, i32)");
}

void checkSnippet(std::string_view name, const Options& options) {
  SCOPED_TRACE(concat(name, " on ", options.triple, ' ', options.cpu, ' ', options.features));
  Editing editing("kernel^", name);
  const CompletionItem snippet = complete(editing.analysed(options).subject(), editing.cursor).items.at(0);
  const SnapshotRef snapshot = snapshotOf(snippet.insertion, options, name);
  for (const Diagnostic& diagnostic : snapshot->diagnostics)
    ADD_FAILURE() << diagnostic.message << "\n" << snapshot->file->text();
  EXPECT_TRUE(functionNamed(*snapshot, "fill").isEntryPoint() || name.ends_with(".mir"));
}

TEST(Snippets, AreCleanOnEveryGpu) {
  for (const std::string& gpu : Gpu::names())
    for (const std::string_view triple : {"amdgcn-amd-amdhsa", "amdgcn--amdpal", "amdgcn-mesa-mesa3d"})
      checkSnippet("a.s", on(gpu, triple));
  checkSnippet("a.s", on("gfx90a", "amdgcn-amd-amdhsa", "+xnack,-sramecc"));
  checkSnippet("a.s", on("gfx1100", "amdgcn-amd-amdhsa", "+wavefrontsize64"));
  for (const std::string_view name : {"a.ll", "a.mir"})
    for (const Options& options : {on("gfx700"), on("gfx942"), on("gfx1201", "amdgcn--amdpal")})
      checkSnippet(name, options);
}

TEST(Snippets, TakeAnotherArgumentWithOneFix) {
  std::string text = itemsAt("kernel^", "a.s").at(0).insertion;
  text.insert(text.find("  v_lshlrev"), "  s_load_dword s6, s[0:1], 8\n");
  text.insert(text.find("  global_store"), "  v_add_u32 v0, s6, v0\n");
  text.insert(text.find("...\n"), "      - { .name: bias, .size: 4, .offset: 8, .value_kind: by_value }\n");
  EXPECT_THAT(findings(*snapshotOf(fixed(*snapshotOf(text), "kernarg-out-of-range"))), IsEmpty());
}

TEST(SignatureHelp, InstructionOperands) {
  EXPECT_EQ(signatureAt("v_mov_b32 v0, ^1"), "v_mov_b32_e32 vdst, «src0»");
  EXPECT_EQ(signatureAt("v_add_co_u32 v[a + 1], vcc, ^"), "v_add_co_u32_e32 vdst, vcc, «src0», src1");
  EXPECT_EQ(signatureAt("ds_write2_b32 v0, v1, v2 offset0:1 ^offset1:2"),
            "ds_write2_b32 addr, data0, data1 «[modifiers]»");
  EXPECT_EQ(signatureAt("v_mov_b^32 v0, 1"), "");
}

TEST(SignatureHelp, MacroParameters) {
  const std::string macro = ".macro m a:req, b=1 rest:vararg\n.endm\n";
  EXPECT_EQ(signatureAt(macro + "m x + 1 ^y"), "m a:req, «b=1», rest:vararg");
  EXPECT_EQ(signatureAt(macro + "m b=^2"), "m a:req, «b=1», rest:vararg");
  EXPECT_EQ(signatureAt(macro + "m 1, 2, 3, 4, ^"), "m a:req, b=1, «rest:vararg»");
}

TEST(SignatureHelp, MachineOperands) {
  EXPECT_EQ(signatureAt("name: f\nbody: |\n bb.0:\n  %0 = V_ADD_U32_e64 %1, ^", "a.mir"),
            "vdst = V_ADD_U32_e64 src0, «src1», clamp");
}

TEST(SignatureHelp, Calls) {
  const std::string start =
      "declare float @g(ptr addrspace(1) %p,\n  { i8, i8 })\ndefine void @f() {\n  call ";
  EXPECT_EQ(signatureAt(start + "float @g(ptr addrspace(^", "a.ll"),
            "float @g(«ptr addrspace(1) %p», { i8, i8 })");
  EXPECT_EQ(signatureAt(start + "float @g(ptr null, { i8, ^", "a.ll"),
            "float @g(ptr addrspace(1) %p, «{ i8, i8 }»)");
  EXPECT_EQ(signatureAt(start + "i32 @llvm.amdgcn.mbcnt.lo(i32 1, ^", "a.ll"),
            "i32 @llvm.amdgcn.mbcnt.lo(i32, «i32»)");
  EXPECT_EQ(signatureAt(start + "float @g(ptr null) ^", "a.ll"), "");
}

TEST(Completion, OnlyLabelsAfterABranch) {
  const std::string text = "size = 1\n.data\ntable: .long 0\n.text\nf:\nnext_row:\n";
  EXPECT_THAT(offers(text + "s_cbranch_scc0 ^"), ElementsAre("f", "next_row"));
  EXPECT_THAT(offers(text + "s_branch end^"), IsEmpty());
  EXPECT_THAT(offers(text + "s_call_b64 s[30:31], ne^"), ElementsAre("next_row"));
  EXPECT_THAT(offers(text + "s_branch f + si^"), Contains("size"));
}

TEST(Completion, NothingWhereANameIsBeingMade) {
  for (const char* line : {".macro copy dst, sr^", ".macro co^", ".globl ma^", ".set ne^", ".irp re^",
                           "v_mo^:", "s_no^ = 1", ".macro def name\n.set \\name, 1\n.endm\ndef ne^"})
    EXPECT_THAT(offers(concat("main:\nsrc = 1\n", line)), IsEmpty()) << line;
  EXPECT_THAT(offers("src = 1\n.set copy, sr^"), Contains("src"));
  for (const char* text :
       {"define void @wor^", "define void @f(i32 %a, i32 %a^) {", "define void @f(i32 %abc) {\n  %a^"})
    EXPECT_THAT(offers(text, "a.ll"), IsEmpty()) << text;
}

TEST(Completion, ClosesTheBracketsThatItOpens) {
  const CompletionItem counter = itemsAt("s_waitcnt lgk^", "a.s").at(0);
  EXPECT_EQ(counter.snippet, "lgkmcnt($1)$0");
  EXPECT_EQ(counter.insertion, "lgkmcnt");
  EXPECT_EQ(itemsAt("s_waitcnt lgk^(0)", "a.s").at(0).snippet, "");
}

} // namespace
} // namespace wavelens::testing
