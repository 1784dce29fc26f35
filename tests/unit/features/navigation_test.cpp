// Definitions, references, highlights, links and calls, in each language.
#include "features/call_hierarchy.h"
#include "features/definition.h"
#include "features/document_links.h"
#include "features/references.h"
#include "text/strings.h"
#include "unit/features/editing.h"

#include <gmock/gmock.h>

namespace wavelens::testing {
namespace {

using ::testing::ElementsAre;

std::string definitionsIn(Editing& editing) {
  return editing.marking(findDefinitions(editing.subject(), editing.cursor));
}
std::string referencesIn(Editing& editing) {
  return editing.marking(findReferences(editing.subject(), editing.cursor, true));
}

void checkDefinition(const std::string& marked, std::string_view name = "test.s") {
  Editing editing(marked, name);
  EXPECT_EQ(definitionsIn(editing), marked);
}

void checkReferences(const std::string& marked, std::string_view name = "test.s") {
  Editing editing(marked, name);
  EXPECT_EQ(referencesIn(editing), marked);
}

/// Each as "r TEXT" or "w TEXT".
std::vector<std::string> highlightsIn(Editing& editing) {
  std::vector<std::string> found;
  for (const auto& [range, isWritten] : findHighlights(editing.subject(), editing.cursor))
    found.push_back(concat(isWritten ? "w " : "r ", editing.text().substr(range.begin, range.size())));
  return found;
}

std::vector<std::string> namesOf(const std::vector<CallSites>& calls) {
  std::vector<std::string> names(calls.size());
  std::transform(calls.begin(), calls.end(), names.begin(),
                 [](const CallSites& sites) { return concat(sites.other.name, ' ', sites.ranges.size()); });
  return names;
}

TEST(Definition, LabelsAndSymbols) {
  checkDefinition("s_branch lo^op ; loop\nnot an instruction (\n«loop»: s_nop 0\n");
  checkDefinition(".set n, 1\n.set «n», n + 1\nv_mov_b32 v[^n], 0\n.set n, 9\n");
  checkDefinition("n = 1\r\n«n» = 2\r\nn = ^n + 1\r\n");
  checkDefinition("\"«a b»\":\n.globl \"a^ b\"\n");
}

TEST(Definition, NumericLabelsLookOneWay) {
  checkDefinition("1:\n«1»:\ns_branch ^1b\n1:\n");
  checkDefinition("1:\ns_branch ^1f\n.macro m\n1:\n.endm\n«1»:\n1:\n");
}

TEST(Definition, MacrosAndTheirParameters) {
  checkDefinition(".macro «.clear» a\n.endm\n.cle^ar 1\n");
  checkDefinition(".macro one a\n.endm\n.macro two b, «a»=1\nv_mov_b32 v[\\^a], 0\n.endm\n");
  checkDefinition(".macro m «count»:req\n.endm\nm co^unt=2\n");
  checkDefinition(".irp «r», 1, 2\ns_mov_b32 s\\^r, 0\n.endr\n");
}

TEST(Definition, SymbolThatAMacroDefines) {
  checkDefinition(".macro alloc name\n.set \\name, 4\n.endm\n.macro twice n\nalloc \\n\n.endm\ntwice "
                  "«acc»\nv_mov_b32 v[a^cc], 0\n");
  const std::string built = ".macro make n\nloop_\\n:\n.endm\nf:\n«make 1»\ns_branch lo^op_1\n";
  EXPECT_EQ(definitionsIn(Editing(built).analysed()), built);
}

TEST(Definition, AcrossIncludes) {
  const std::string text = ".include \"a.inc\"\ncle^ar\n";
  EXPECT_EQ(definitionsIn(Editing(text)
                              .with("b.inc", "\n.macro clear\n.endm\n.include \"a.inc\"")
                              .with("a.inc", ".include \"b.inc\"")),
            text + " b.inc:2");
  EXPECT_EQ(definitionsIn(Editing("s_nop ^n", "a.inc").with("main.s", "n = 1\n.include \"a.inc\"")),
            "s_nop ^n main.s:1");
  EXPECT_EQ(definitionsIn(Editing(".include \"a^.inc\"").with("a.inc", "")), ".include \"a^.inc\" a.inc:1");
}

TEST(Definition, InAnotherFileOfTheWorkspace) {
  const std::string text = "declare void @he^lper()";
  EXPECT_EQ(
      definitionsIn(Editing(text, "a.ll").with("b.s", ".globl helper\nhelper:\n").with("c.s", "helper:\n")),
      text + " b.s:2");
}

TEST(Definition, OfARegisterIsTheWritesThatReachIt) {
  const std::string text =
      "f:\n v_mov_b32 v1, 9\n «v_mov_b32 v1, 0»\n s_cbranch_vccz .Lskip\n «v_mov_b32 v1, 1»\n"
      ".Lskip:\n v_mov_b32 v2, v^1\n v_mov_b32 v1, 2\n s_endpgm\n";
  Editing editing(text);
  EXPECT_EQ(definitionsIn(editing.analysed()), text);
  EXPECT_EQ(definitionsIn(editing.retyped("; typed since\n" + text)), "; typed since\n" + text);
  EXPECT_EQ(definitionsIn(Editing("f:\n s_mov_b32 «^s1», 0\n").analysed()), "f:\n s_mov_b32 «^s1», 0\n");
  EXPECT_EQ(definitionsIn(Editing("«f»:\n s_mov_b32 s1, ^s0\n").analysed()), "«f»:\n s_mov_b32 s1, ^s0\n");
}

TEST(References, AKernelIsOneThing) {
  checkReferences(R"(.globl «k»
«^k»: s_endpgm ; k
.size «k», .Lend-«k»
.set «k».num_vgpr, 1
.set other, .L«k».private_seg_size
.amdhsa_kernel «k»
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.kernels:
  - .args:
    - .name: k
    - { .size: 4, .name: k }
    .name: «k»
    .symbol: '«k».kd'
  - { .args: [ { .name: k } ], .name: «k» }
.end_amdgpu_metadata
.amdgpu_pal_metadata
  .entry_point_symbol: «k»
  .shader_functions:
    «k»:
      .lds_size: 0
.end_amdgpu_pal_metadata)");
}

TEST(References, PassOverWhatOnlyLooksLikeTheName) {
  checkReferences("«^offset» = 4\nds_read_b32 v0, v1 offset:«offset» // offset\n/* offset\noffset */ .ascii "
                  "\"offset\"\n# offset\noffset 1");
}

TEST(References, ReachEveryIncluderOfTheDefinition) {
  const std::string text = ".include \"a.inc\"\n«cle^ar»\n";
  EXPECT_EQ(referencesIn(Editing(text)
                             .with("a.inc", ".macro clear\n.endm")
                             .with("b.s", ".include \"a.inc\"\n\nclear")
                             .with("c.s", "clear")),
            text + " a.inc:1 b.s:3");
}

TEST(References, InIr) {
  checkReferences("@«^g» = global i32 0\ndefine void @f() {\n  store i32 0, ptr @«g» ; @g\n  %g = load i32, "
                  "ptr @\"«g»\"\n}",
                  "a.ll");
  checkReferences("define void @f(i32 %«x») {\n  %y = add i32 %«^x», 1\n}\ndefine void @g(i32 %x) {\n}",
                  "a.ll");
  checkReferences("define void @f() {\n«^top»:\n  %p = phi i32 [ 0, %«top» ]\n  br label %«top»\n}", "a.ll");
  checkReferences(
      "%«^s» = type { i32 }\ndefine void @f(%«s» %a) {\n  %s = alloca %«s»\n  store %«s» %a, ptr %s\n}",
      "a.ll");
  checkReferences("define void @f() #«^0» {\n  ret void, !x !0\n}\nattributes #«0» = { }", "a.ll");
  checkReferences("define void @f() #0 {\n  ret void, !x !«^0»\n}\n!«0» = !{!«0»}", "a.ll");
}

TEST(Definition, InIr) {
  checkDefinition("define void @«f»() {\n  call void @^f()\n}", "a.ll");
  checkDefinition("define { i32, i32 } @f(ptr addrspace(1) %a,\n    i32 inreg %«b») {\n  ret i32 %^b\n}",
                  "a.ll");
  checkDefinition("define void @f() {\n  %x = broken\ndefine void @g() {\n  %«x» = add i32 %^x, 1\n}",
                  "a.ll");
}

constexpr std::string_view Mir = R"(--- |
  define void @f() {
  entry:
    %slot = alloca i32
    ret void
  }
...
---
name: f
registers:
  - { id: 0, class: vgpr_32 }
stack:
  - { id: 0, name: slot, size: 4 }
fixedStack:
  - { id: 0, offset: 0 }
body: |
  bb.0.entry:
    %0:vgpr_32 = V_MOV_B32_e32 %stack.0.slot, implicit $exec
    S_BRANCH %bb.0
    STORE %0.sub0, %fixed-stack.0, @f :: (store into %ir.slot)
...
---
name: g
body: |
  bb.0:
    %0 = COPY %stack.0
...
)";

/// The numbers of the lines that mention what `place` marks in Mir.
std::vector<std::uint32_t> linesMentioning(std::string_view place) {
  std::string plain(place);
  std::erase(plain, '^');
  Editing editing(std::string(Mir).replace(Mir.find(plain), plain.size(), place), "a.mir");
  std::vector<std::uint32_t> lines;
  for (const auto& [file, range] : findReferences(editing.subject(), editing.cursor, true))
    lines.push_back(file->lineOf(range.begin) + 1);
  return lines;
}

TEST(References, InMir) {
  EXPECT_THAT(linesMentioning("%^0:vgpr"), ElementsAre(11, 18, 20));
  EXPECT_THAT(linesMentioning("%bb.^0"), ElementsAre(17, 19));
  EXPECT_THAT(linesMentioning("%sta^ck.0"), ElementsAre(13, 18));
  EXPECT_THAT(linesMentioning("%fixed-stack.^0"), ElementsAre(15, 20));
  EXPECT_THAT(linesMentioning("%ir.sl^ot"), ElementsAre(4, 13, 18, 20));
  EXPECT_THAT(linesMentioning("bb.0.en^try"), ElementsAre(3, 17));
  EXPECT_THAT(linesMentioning("name: ^f"), ElementsAre(2, 9, 20));
}

TEST(Definition, InMir) {
  checkDefinition(
      "name: f\nbody: |\n  bb.0:\n    undef %«a».sub0:vreg_64 = COPY $vgpr0\n    S_NOP 0, implicit %^a\n",
      "a.mir");
  checkDefinition("name: f\nbody: |\n  bb.0:\n    S_BRANCH %bb.^1\n  bb.«1»:\n", "a.mir");
  checkDefinition("--- |\n  define void @f(ptr %«p») {\n  }\n...\n---\nname: f\nbody: |\n  bb.0:\n    LOAD "
                  ":: (load from %ir.^p)\n",
                  "a.mir");
}

TEST(Highlights, NamesTellDefinitionsFromUses) {
  for (const auto& [text, name] : {std::pair("^x = 1\n.long x", "a.s"),
                                   {"define void @f() {\n %^x = add i32 %x, 1\n}", "a.ll"},
                                   {"name: f\nbody: |\n bb.0:\n  %^x = COPY %x\n", "a.mir"}}) {
    Editing editing(text, name);
    EXPECT_THAT(highlightsIn(editing), ElementsAre("w x", "r x")) << name;
  }
}

TEST(Highlights, ARegisterMarksAllThatOverlapIt) {
  Editing editing(".macro zero r\n v_mov_b32 v[\\r], 0\n.endm\n.set acc, 4\n.globl f, g\nf:\n "
                  "global_load_dwordx4 v[acc:acc+3], v[0:1], off\n"
                  " v_add_f32 v^5, v4, v[acc+1]\n global_store_dword v[4:5], v6, off\n zero 5\n zero 6\ng:\n "
                  "v_mov_b32 v5, 0\n");
  EXPECT_THAT(highlightsIn(editing), ElementsAre("w v5", "r v[4:5]"));
  EXPECT_THAT(highlightsIn(editing.analysed()),
              ElementsAre("w v[acc:acc+3]", "w v5", "r v[acc+1]", "r v[4:5]", "w zero"));
}

TEST(Highlights, ReachCodeWrittenAsNumbers) {
  EXPECT_THAT(highlightsIn(Editing("f:\n.long 0x7e000281\nv_mov_b32 v1, v^0\n").analysed()),
              ElementsAre("w .long", "r v0"));
}

TEST(Highlights, PhysicalRegistersOfMir) {
  Editing editing("name: f\nbody: |\n bb.0:\n  $sgpr0_sgpr1 = COPY $sgpr2_sgpr3\n  S_NOP 0, implicit "
                  "$sg^pr1, implicit-def $sgpr1\n",
                  "a.mir");
  EXPECT_THAT(highlightsIn(editing), ElementsAre("w $sgpr0_sgpr1", "r $sgpr1", "w $sgpr1"));
}

TEST(Links, LeadToFilesThatExist) {
  Editing editing(".include \"inc/a.inc\"\n.include \"missing.inc\"\n");
  const std::vector<DocumentLink> links = getDocumentLinks(editing.with("inc/a.inc", "").subject());
  ASSERT_EQ(links.size(), 1);
  EXPECT_EQ(links[0].path, "/tests/inc/a.inc");
  EXPECT_EQ(links[0].range, (Range{10, 19}));
}

TEST(CallHierarchy, InAssembly) {
  Editing editing(
      ".macro call f\n s_call_b64 s[30:31], \\f\n.endm\n.globl leaf, mid, top\nleaf:\n s_branch leaf\n"
      "m^id:\n call leaf\n s_setpc_b64 s[30:31]\ntop:\n s_call_b64 s[30:31], mid\n s_call_b64 s[30:31], "
      "mid\n");
  for (int pass = 0; pass < 2; ++pass, editing.analysed()) {
    EXPECT_EQ(callableAt(editing.subject(), editing.cursor)->name, "mid");
    EXPECT_THAT(namesOf(outgoingCalls(editing.subject(), editing.cursor)), ElementsAre("call 1", "leaf 1"));
    EXPECT_THAT(namesOf(incomingCalls(editing.subject(), editing.cursor)), ElementsAre("top 2"));
  }
}

TEST(CallHierarchy, InIr) {
  Editing editing(
      "declare void @far()\ndefine void @^f(ptr %p) {\n  store ptr @g, ptr %p\n  call void @far()\n}\n"
      "define void @g() {\n  call void (ptr, ...) @llvm.amdgcn.cs.chain(ptr @f, i32 0)\n}\n",
      "a.ll");
  EXPECT_THAT(namesOf(outgoingCalls(editing.subject(), editing.cursor)), ElementsAre("far 1"));
  EXPECT_THAT(namesOf(incomingCalls(editing.subject(), editing.cursor)), ElementsAre("g 1"));
}

TEST(CallHierarchy, InMir) {
  Editing editing("---\nname: ^f\nbody: |\n bb.0:\n  $sgpr30_sgpr31 = SI_CALL %0, @g\n...\n---\nname: "
                  "g\nbody: |\n bb.0:\n  SI_TCRETURN %0, @f, 0\n",
                  "a.mir");
  EXPECT_THAT(namesOf(outgoingCalls(editing.subject(), editing.cursor)), ElementsAre("g 1"));
  EXPECT_THAT(namesOf(incomingCalls(editing.subject(), editing.cursor)), ElementsAre("g 1"));
}

} // namespace
} // namespace wavelens::testing
