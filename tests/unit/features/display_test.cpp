// Outline, workspace symbols, folding, semantic tokens, lenses and hints.
#include "features/code_lens.h"
#include "features/folding.h"
#include "features/inlay_hints.h"
#include "features/semantic_tokens.h"
#include "text/strings.h"
#include "unit/features/editing.h"

#include <gmock/gmock.h>

namespace wavelens::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr std::string_view Assembly = R"(; Two lines
; of comment.
.set n, 1
.macro twice a
  .set inner, \a
  s_nop 0
.endm
.globl f
f:
  twice n
.Lloop:
  .if n
    s_branch .Lloop
  .endif
  s_endpgm
.rodata
table: .long 0
.amdgpu_metadata
amdhsa.kernels:
- .name: f
  .symbol: f.kd
.end_amdgpu_metadata
)";

constexpr std::string_view Ir = R"(%pair = type { i32, i32 }
@g = global %pair zeroinitializer
define void @f(i32 %a) #0 {
top:
  call void @far(i32 %a)
  br label %top
}
declare void @far(i32)
attributes #0 = { nounwind }
)";

constexpr std::string_view Mir = R"(---
name: f
stack:
  - { id: 0, size: 4 }
body: |
  bb.0:
    %0 = COPY %stack.0
  bb.1.exit:
    S_BRANCH %bb.0
...
)";

std::string spelt(const std::vector<OutlineItem>& items) {
  std::vector<std::string> names(items.size());
  std::transform(items.begin(), items.end(), names.begin(), [](const OutlineItem& item) {
    return item.children.empty() ? item.name : concat(item.name, '(', spelt(item.children), ')');
  });
  return join(names, " ");
}

std::string outline(std::string_view text, std::string_view name) {
  return spelt(outlineOf(Editing(text, name).subject().index()));
}

std::string folds(std::string_view text, std::string_view name) {
  std::vector<std::string> spans;
  for (const Fold& fold : findFolds(Editing(text, name).subject().index()))
    spans.push_back(concat(fold.firstLine + 1, '-', fold.lastLine + 1, fold.isComment ? ";" : ""));
  return join(spans, " ");
}

/// Each as its text and the first letter of its kind.
std::string colours(std::string_view text, std::string_view name) {
  std::vector<std::string> tokens;
  for (const SemanticToken& token : getSemanticTokens(Editing(text, name).subject(), {0, ~0U}))
    tokens.push_back(concat(text.substr(token.range.begin, token.range.size()), ':',
                            "fmpvlta"[static_cast<int>(token.kind)]));
  return join(tokens, " ");
}

/// Each as the word before it and its label.
std::vector<std::string> hintsIn(Editing& editing, HintKinds kinds) {
  std::vector<std::string> found;
  for (const auto& [offset, label] :
       getInlayHints(editing.subject(), {0, static_cast<Offset>(editing.text().size())}, kinds)) {
    const std::size_t begin = editing.text().find_last_of(" \n", offset - 1) + 1;
    found.push_back(concat(editing.text().substr(begin, offset - begin), " -> ", label));
  }
  return found;
}

TEST(Outline, OfEachLanguage) {
  EXPECT_EQ(outline(Assembly, "a.s"), "n twice f(.Lloop) table .amdgpu_metadata");
  EXPECT_EQ(outline(Ir, "a.ll"), "pair g f(top) far #0");
  EXPECT_EQ(outline(Mir, "a.mir"), "f(%stack.0 bb.0 bb.1.exit)");
  EXPECT_EQ(outline("0000000000001000 <a<b>>:\n\ts_nop 0\n0000000000001004 <L0>:\n\ts_endpgm\n", "a.s"),
            "a<b>(L0)");
}

TEST(WorkspaceSymbols, OfEachLanguageBestFirst) {
  Editing editing("");
  editing.with("a.s", ".macro prefill\n.endm\n")
      .with("b.ll", "define void @fill() {\n}\n")
      .with("c.mir", "name: fill_all\n")
      .with("d.s", "other:");
  std::vector<std::string> found;
  for (const auto& [path, symbol] : editing.subject().workspace().search("FILL", 10))
    found.push_back(concat(symbol.name, ' ', fileNameOf(path), ':', symbol.begin.column));
  EXPECT_THAT(found, ElementsAre("fill b.ll:13", "fill_all c.mir:6", "prefill a.s:7"));
}

TEST(Folding, OfEachLanguage) {
  EXPECT_EQ(folds(Assembly, "a.s"), "1-2; 4-6 9-15 11-15 12-13 18-21 19-21 20-21");
  EXPECT_EQ(folds(Ir, "a.ll"), "3-6 4-6");
  EXPECT_EQ(folds(Mir, "a.mir"), "1-9 3-4 5-9 6-7 8-9");
}

TEST(SemanticTokens, OfEachLanguage) {
  EXPECT_EQ(colours(Assembly, "a.s"),
            "n:v twice:m a:p inner:v \\a:p f:f f:f twice:m n:v .Lloop:l n:v .Lloop:l table:v f:f f.kd:f");
  EXPECT_EQ(colours(Ir, "a.ll"), "%pair:t @g:v %pair:t @f:f %a:p #0:a top:l @far:f %a:p %top:l @far:f #0:a");
  EXPECT_EQ(colours(Mir, "a.mir"), "f:f 0:v bb.0:l %0:v %stack.0:v bb.1:l .exit:l %bb.0:l");
}

constexpr std::string_view Kernel = R"(.set acc, 4
.macro zero r
  v_mov_b32 \r, 0
.endm
.globl k
k:
  s_load_dwordx2 s[2:3], s[0:1], 8
  v_mov_b32 v[acc+1], v[0]
  .rept 2
    v_mov_b32 v[acc], 0
    .set acc, acc + 2
  .endr
  zero v[acc-2*3]
  s_waitcnt lgkmcnt(0)
  global_store_dword v0, v5, s[2:3]
  s_endpgm
.rodata
.amdhsa_kernel k
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr 32
  .amdhsa_next_free_sgpr 16
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - { .name: k, .symbol: k.kd, .kernarg_segment_size: 24, .kernarg_segment_align: 8, .wavefront_size: 64,
      .group_segment_fixed_size: 0, .private_segment_fixed_size: 0, .sgpr_count: 20, .vgpr_count: 30,
      .max_flat_workgroup_size: 64,
      .args: [ { .name: out, .size: 8, .offset: 8, .value_kind: global_buffer } ] }
.end_amdgpu_metadata
)";

TEST(InlayHints, EachKindByItself) {
  Editing editing(Kernel);
  editing.analysed();
  EXPECT_THAT(hintsIn(editing, {true, false, false, false}),
              ElementsAre("v[acc+1] -> v5", "v[acc] -> v4, v6", "v[acc-2*3] -> v2"));
  EXPECT_THAT(hintsIn(editing, {false, true, false, false}), ElementsAre(HasSubstr("8 -> out")));
  EXPECT_THAT(
      hintsIn(editing, {false, false, true, false}),
      ::testing::IsSupersetOf({"32 -> needs 7 VGPRs", "16 -> needs 4 SGPRs", "24 -> needs at least 16 bytes",
                               "0 -> needs 0 bytes", "30 -> needs 7 VGPRs"}));
  EXPECT_THAT(hintsIn(editing, {false, false, false, true}), ::testing::Contains("s[2:3] -> live: 2v 2s"));
  EXPECT_THAT(hintsIn(editing.retyped(concat("\n", Kernel)), {}), IsEmpty());
}

TEST(InlayHints, CodeWrittenAsNumbers) {
  Editing editing("f:\n.long 0x7e000281 ; one\n.long 0xd86c0010, 0x01000002\ns_endpgm\n");
  EXPECT_THAT(hintsIn(editing.analysed(), {}),
              ElementsAre("0x7e000281 -> v_mov_b32 v0, 1", "0x01000002 -> ds_read_b32 v1, v2 offset:16"));
}

TEST(Outline, GroupsALongRunOfSymbols) {
  EXPECT_EQ(outline("a=1\nb=1\nc=1\nd=1\ne=1\nf=1\ng=1\nh=1\nk:\n", "a.s"), "8 symbols(a b c d e f g h) k");
}

TEST(CodeLens, HasTheFiguresOfThisTextOnly) {
  Editing editing(Kernel);
  const std::vector<CodeLens> lenses = getCodeLenses(editing.analysed().subject());
  ASSERT_EQ(lenses.size(), 1);
  EXPECT_THAT(lenses[0].title, ::testing::MatchesRegex(
                                   "stack 0 B · scratch 0 B · 7 VGPRs · [0-9]+ SGPRs · occupancy 8 of 10"));
  EXPECT_EQ(getCodeLenses(editing.retyped(concat("\n", Kernel)).subject()).at(0).title, "updating…");
}

TEST(CodeLens, SaysWhereAFigureIsABound) {
  Editing editing("declare void @far()\ndefine void @f() {\n call void @far()\n ret void\n}", "a.ll");
  EXPECT_THAT(getCodeLenses(editing.analysed().subject()).at(0).title, HasSubstr("stack at least"));
}

} // namespace
} // namespace wavelens::testing
