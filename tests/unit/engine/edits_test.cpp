// Fast must stay right: after any edits, the quick result and the settled one equal a fresh run's.
#include "analysis/register_counts.h"
#include "analysis/stack.h"
#include "engine/edits/confirmation.h"
#include "unit/support/check.h"
#include "unit/support/kernels.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>

#include <map>
#include <random>
#include <set>

namespace wavelens::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using Lines = std::vector<std::string>;

const Lines Instructions{"global_load_dword v[acc], v0, s[4:5]",
                         "s_waitcnt vmcnt(0)",
                         "s_waitcnt vmcnt(1)",
                         "v_add_f32 v[acc+1], v[acc], v[acc]",
                         "  V_MOV_B32 v9, 0x12345678 ; wide",
                         "scratch_store_dword off, v0, off offset:acc*8",
                         "s_cmp_eq_u32 s2, 0",
                         "v_cmp_eq_u32 vcc, 0, v0",
                         "s_and_saveexec_b64 s[8:9], vcc",
                         "v_mfma_f32_16x16x4_f32 v[12:15], v0, v0, 0",
                         "v_mov_b32 v1, v12",
                         "s_nop 1",
                         "buffer_store_dword v0, off, s[4:7], 0 offset:acc*2048",
                         "v_mul_f32 v1, 2, v1",
                         "v_add_u32 v1, acc, v1",
                         "v_mov_b32 v1, nowhere",
                         "s_movrels_b32 s8, s4",
                         "",
                         "; a comment",
                         "s_cbranch_scc1 1"};
const Lines Calls{
    "step 3", "step acc+1", "shared",    ".clear 20, 2", ".clear acc, 3",
    "both 1", "both 0",     "leave .La", "leave .Lexit", ".irp r,4,5\nv_mov_b32 v\\r, 0\n.endr"};
const Lines Labels{".La:",           ".Lb: s_nop 0",          "named:",
                   ".Lloop: ; same", "s_cbranch_scc1 .Lloop", "s_cbranch_scc0 .Lexit",
                   "s_branch .La",   "s_cbranch_vccz .Lb",    "s_cbranch_scc1 named"};
const Lines Assignments{".set acc, acc + 1",
                        "acc = 2",
                        ".set unread, 7",
                        "count = 1\ns_nop count",
                        ".set count, 3",
                        ".if acc > 2\ns_nop 2\n.else\ns_nop 3\n.endif",
                        ".ifdef unread\ns_nop 4\n.endif"};
const Lines Faults{"v_mov_b33 v0, 0", "v_mov_b32 v70, v[later]", "step v1", ".clea 20, 2", "tooLate",
                   "s_branch 1b"};
const Lines StateChanges{
    ".rept 2", ".endr", ".if acc > 3", ".endif",  ".p2align 4",   ".macro step n",
    ".endm",   "1:",    "unique",      "padding", ".purgem both", ".ifdef .La\ns_nop 5\n.endif"};
const Lines Banks{"s_set_vgpr_msb 0",     "s_set_vgpr_msb 0x41", "s_set_vgpr_msb 0x41\nv_mov_b32 v3, v4",
                  "v_add_f32 v1, v2, v3", "v_mov_b32 v2, v0",    "global_load_b32 v2, v0, s[4:5]",
                  "s_wait_loadcnt 0",     ".clear 20, 2",        ".Lb: v_mov_b32 v5, 0"};
const Lines Lds{"put 0", "put 1024", "get 0", "get 1024", "get 4096", "s_waitcnt lgkmcnt(0)\ns_barrier"};

constexpr std::string_view Macros = R"(.macro .clear first, count
  _v = \first
  .rept \count
    v_mov_b32 v[_v], 0
    _v = _v + 1
  .endr
.endm
.macro both flag
  .if \flag
    shared
  .endif
  step \flag
.endm
.macro leave target
  s_cbranch_scc1 \target ; out
.endm
.macro padding
  .p2align 2
.endm
.macro put at
  ds_write_b32 v30, v0 offset:\at
.endm
.macro get at
  ds_read_b32 v32, v31 offset:\at
.endm
)";

std::string describe(const Snapshot& snapshot) {
  std::string text;
  for (const Diagnostic& d : snapshot.diagnostics) {
    text += concat(d.code, ' ', d.range.begin, '-', d.range.end, ' ', d.message, '\n');
    for (const Related& r : d.related)
      text += concat("  ", r.location.file, ':', r.location.range.begin, '-', r.location.range.end, '\n');
  }
  for (const Function& f : snapshot.analysis.functions)
    text += concat(f.name, ' ', f.site.range.begin, ' ', *stackOf(f).backendStackSize, ' ',
                   *countsOf(f).vgprs, ' ', *countsOf(f).sgprs, '\n');
  return text;
}

struct Scenario {
  /// What an edit writes is from one of these.
  std::vector<const Lines*> kinds;
  unsigned seeds = 0;
  std::string cpu = "gfx942";
  /// Code that no edit touches.
  std::string setup;
  /// A splice gives a second result once the workgroup has run.
  unsigned resultsOfSplice = 1;
};

class Editor {
public:
  Editor(const Scenario& scenario, unsigned seed) : scenario_(scenario), random_(seed), seed_(seed) {
    for (int i = 0; i < 8; ++i)
      body_.push_back(pick(*scenario.kinds[random_() % 2]));
    body_.insert(body_.begin() + 3, ".Lloop:");
  }

  void edit() {
    const unsigned place = random_() % 24;
    Lines& lines = place == 0 ? included_ : place == 1 ? macro_ : body_;
    kind = scenario_.kinds[place < 2 ? 0 : random_() % scenario_.kinds.size()];
    const std::string line = place < 2 ? concat("s_nop ", random_() % 8) : pick(*kind);
    const auto at = lines.begin() + static_cast<std::ptrdiff_t>(random_() % lines.size());
    if (random_() % 3 == 0)
      lines.insert(at, line);
    else if (random_() % 4 == 0 && lines.size() > 1)
      lines.erase(at);
    else
      *at = line;
    if (place == 0)
      previous = nullptr;
  }

  Request request() const {
    const std::string code = concat("s_load_dwordx2 s[4:5], s[0:1], 0\ns_waitcnt 0\n", scenario_.setup,
                                    join(body_, "\n"), "\n.Lexit:\ns_endpgm");
    const std::string text = concat(
        "; wavelens: --workgroup-size=128\n.include \"shared.inc\"\n.set acc, 2\n", Macros,
        seed_ % 4 == 3 ? ".macro unique\n.Lunique\\@:\n.endm\n" : "", ".macro step n\n", join(macro_, "\n"),
        "\n.endm\n",
        kernel(scenario_.cpu, code,
               flatScratch(24) +
                   ".amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_group_segment_fixed_size 2048"),
        function("after", ".clear 3, 1\ns_setpc_b64 s[30:31]"), ".set later, 1\n.macro tooLate\n.endm\n");
    Request request{std::make_shared<SourceFile>(
        "/tests/edited.s", seed_ % 3 == 2 ? llvm::join(llvm::split(text, '\n'), "\r\n") : text)};
    request.files.open(std::make_shared<SourceFile>(
        "/tests/shared.inc", concat(".macro shared\n", join(included_, "\n"), "\n.endm\n")));
    return request;
  }

  /// Padding moves with the code before it, which only the full pass works out.
  bool hasPadding() const { return std::ranges::count(body_, ".p2align 4") > 0; }

  SnapshotRef previous;
  /// Of the last edit.
  const Lines* kind = nullptr;

private:
  std::string pick(const Lines& lines) { return lines[random_() % lines.size()]; }

  const Scenario& scenario_;
  std::mt19937 random_;
  unsigned seed_;
  Lines body_;
  Lines macro_{"s_nop \\n"};
  Lines included_{"v_mov_b32 v2, 0"};
};

struct Coverage {
  std::map<const Lines*, int> splices;
  /// Of the splices' diagnostics.
  std::set<std::string> codes;
};

void play(const Scenario& scenario, Coverage& coverage) {
  for (unsigned seed = 0; seed < scenario.seeds; ++seed) {
    Editor editor(scenario, seed);
    for (int step = 0; step < 12; ++step, editor.edit()) {
      Request request = editor.request();
      SCOPED_TRACE(concat("before:\n", editor.previous ? editor.previous->file->text() : "", "after:\n",
                          request.file->text()));
      const SnapshotRef fresh = engine().analyse(request);
      std::vector<SnapshotRef> quick;
      request.previous = editor.previous;
      request.onQuickResult = [&](SnapshotRef snapshot) { quick.push_back(std::move(snapshot)); };
      editor.previous = engine().analyse(request);
      ASSERT_EQ(describe(*editor.previous), describe(*fresh));
      if (quick.size() < scenario.resultsOfSplice || editor.hasPadding())
        continue;
      ASSERT_EQ(describe(*quick.back()), describe(*fresh));
      ASSERT_TRUE(edits::confirms(fresh->program(), quick.back()->program()));
      ++coverage.splices[editor.kind];
      for (const Diagnostic& diagnostic : fresh->diagnostics)
        coverage.codes.insert(diagnostic.code);
      // While someone types, the full pass is cancelled and one quick result builds on another.
      if (step % 3 != 0)
        editor.previous = quick.back();
    }
  }
}

TEST(Edits, OfInstructionsCallsAndLabelsGiveWhatAFreshRunGives) {
  Coverage coverage;
  play({{&Instructions, &Calls, &Instructions, &Labels, &Assignments}, 16}, coverage);
  for (const Lines* kind : {&Instructions, &Calls, &Labels, &Assignments})
    EXPECT_GT(coverage.splices[kind], 8) << kind->front();
  EXPECT_THAT(coverage.codes,
              ::testing::IsSupersetOf({"llvm", "missing-wait", "undefined-read", "operand-truncated",
                                       "integer-as-float", "undefined-symbol"}));
}

TEST(Edits, AmongFaultsAndDirectivesGiveWhatAFreshRunGives) {
  Coverage coverage;
  play({{&Instructions, &Calls, &Labels, &Assignments, &Faults, &StateChanges}, 12}, coverage);
  EXPECT_GT(coverage.splices[&Faults], 5);
}

TEST(Edits, UnderVgprBanksGiveWhatAFreshRunGives) {
  Coverage coverage;
  play({{&Banks, &Banks}, 4, "gfx1250"}, coverage);
  EXPECT_GT(coverage.splices[&Banks], 10);
}

TEST(Edits, OfLdsAccessesGiveWhatAFreshRunGives) {
  Coverage coverage;
  play({{&Lds, &Lds},
        2,
        "gfx942",
        "v_lshlrev_b32 v30, 2, v0\nv_xor_b32 v31, 256, v30\nput 512\n.rept 300\ns_nop 0\n.endr\n",
        2},
       coverage);
  EXPECT_THAT(coverage.codes, ::testing::IsSupersetOf({"data-race", "lds-out-of-range"}));
}

struct Reports {
  std::vector<SnapshotRef> previews;
  std::vector<SnapshotRef> quick;
  SnapshotRef settled;
};

/// Of the edit that changes the first `from` to `to`.
Reports afterEdit(std::string text, std::string_view from, std::string_view to) {
  Reports results;
  const SnapshotRef previous = engine().analyse({std::make_shared<SourceFile>("/test.s", text)});
  text.replace(text.find(from), from.size(), to);
  results.settled =
      engine().analyse({.file = std::make_shared<SourceFile>("/test.s", text),
                        .previous = previous,
                        .onQuickResult = [&](SnapshotRef s) { results.quick.push_back(std::move(s)); },
                        .onPreview = [&](SnapshotRef s) { results.previews.push_back(std::move(s)); }});
  return results;
}

TEST(Edits, ShowAnUndefinedLabelAtOnce) {
  const std::string text = kernel("gfx942", "s_branch out\nout:\ns_endpgm");
  for (const Reports& results :
       {afterEdit(text, "branch out", "branch ou"), afterEdit(text, "out:", "ou:")}) {
    ASSERT_EQ(results.quick.size(), 1U);
    EXPECT_THAT(findings(*results.quick[0]), ElementsAre("5 llvm"));
    EXPECT_EQ(describe(*results.quick[0]), describe(*results.settled));
  }
}

TEST(Edits, ThatReachOtherLinesTakeTheFullPass) {
  const auto isSpliced = [](std::string_view code, std::string_view from, std::string_view to) {
    return !afterEdit(kernel("gfx942", concat("s_nop 0\n", code, "\ns_endpgm")), from, to).quick.empty();
  };
  EXPECT_TRUE(isSpliced("n = 1\nn = 5\ns_nop n", "n = 1", "n = 2"));
  EXPECT_FALSE(isSpliced("n = 1\ns_nop n", "n = 1", "n = 2"));
  EXPECT_FALSE(isSpliced("n_a = 1\n.irp x,a\ns_nop n_\\x\n.endr", "n_a = 1", "n_a = 2"));
  EXPECT_FALSE(isSpliced(".La:\n.ifdef .La\ns_nop 1\n.endif", ".La:", ".Lb:"));
  EXPECT_FALSE(isSpliced(".MACRO m\ns_nop 1\n.endm\ns_nop 2", "s_nop 2", "m"));
  EXPECT_FALSE(
      isSpliced(".if 0\n.macro m\n.endm\n.else\n.macro m\ns_nop 1\n.endm\n.endif\ns_nop 2", "s_nop 2", "m"));
  EXPECT_FALSE(isSpliced("v_mov_b32 v1, 0\ns_mov_b32 s4, .amdgcn.next_free_vgpr", "v1, 0", "v9, 0"));
}

TEST(Edits, ComeWithFewHintsWhichCrowdOutNoError) {
  std::string code;
  for (int i = 0; i < 130; ++i)
    code += "v_mov_b32 v1, 0\n";
  const std::string text = kernel("gfx942", code + "s_endpgm") + function("f", "s_nopp 0");
  const SnapshotRef snapshot = engine().analyse({.file = std::make_shared<SourceFile>("/test.s", text),
                                                 .fallback = {.givesAdvice = true},
                                                 .limits = {.diagnostics = 100},
                                                 .onQuickResult = [](const SnapshotRef&) {}});
  std::vector<std::string> hints;
  for (const Diagnostic& diagnostic : snapshot->diagnostics)
    if (diagnostic.code == "unread-write")
      hints.push_back(diagnostic.message);
  ASSERT_EQ(hints.size(), 100U);
  EXPECT_THAT(hints.back(), ::testing::HasSubstr("30 more like this"));
  EXPECT_THAT(findings(*snapshot), ElementsAre(::testing::EndsWith(" llvm")));
}

/// A fault in each of two functions, of which the second is long.
std::string twoFunctions() {
  constexpr std::string_view Fault = "global_load_dword v1, v[0:1], off\nv_mov_b32 v0, v1\n";
  return concat(
      ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"",
      function("f", concat("s_waitcnt 0\n", Fault, "s_nop 7\ns_setpc_b64 s[30:31]")),
      function("g", concat("s_waitcnt 0\n", Fault, ".rept 2000\ns_nop 0\n.endr\ns_setpc_b64 s[30:31]")));
}

TEST(Edits, ShowTheAssemblersErrorFirstBesideTheLastFindings) {
  const Reports results = afterEdit(twoFunctions(), "s_nop 7", "\ns_nopp 7");
  ASSERT_THAT(results.previews, ::testing::Not(IsEmpty()));
  const Snapshot& first = *results.previews[0];
  EXPECT_THAT(findings(first), ElementsAre("7 missing-wait", "9 llvm", "17 missing-wait"));
  EXPECT_THAT(diagnosticOf(first, "missing-wait").fixes, IsEmpty());
}

TEST(Edits, ShowTheEditedFunctionBeforeTheOthersAreChecked) {
  const Reports results = afterEdit(twoFunctions(), "v_mov_b32 v0", "s_waitcnt 0\nv_mov_b32 v0");
  ASSERT_EQ(results.previews.size(), 1U);
  EXPECT_THAT(findings(*results.previews[0]), ElementsAre("17 missing-wait"));
  EXPECT_THAT(results.previews[0]->diagnostics.back().fixes, IsEmpty());
  EXPECT_THAT(findings(*results.settled), ElementsAre("17 missing-wait"));
}

} // namespace
} // namespace wavelens::testing
