// Fast must stay right: after any edits, the quick result and the settled one equal a fresh run's.
#include "analysis/register_counts.h"
#include "analysis/stack.h"
#include "unit/support/check.h"
#include "unit/support/kernels.h"

#include <gtest/gtest.h>

#include <random>

namespace wavelens::testing {
namespace {

using Lines = std::vector<std::string>;

const Lines Instructions{"global_load_dword v[acc], v0, s[4:5]",
                         "s_waitcnt vmcnt(0)",
                         "s_waitcnt vmcnt(1)",
                         "v_add_f32 v[acc+1], v[acc], v[acc]",
                         "  V_MOV_B32 v9, 0x12345678 ; wide",
                         "scratch_store_dword off, v0, off offset:acc*8",
                         "s_cmp_eq_u32 s2, 0",
                         "s_cbranch_scc1 .Lloop",
                         "s_cbranch_scc0 .Lexit",
                         "v_mfma_f32_16x16x4_f32 v[12:15], v0, v0, 0",
                         "v_mov_b32 v1, v12",
                         "v_mov_b33 v0, 0",
                         "v_mov_b32 v70, v[later]",
                         "s_nop 1",
                         "buffer_store_dword v0, off, s[4:7], 0 offset:acc*2048",
                         "v_mul_f32 v1, 2, v1",
                         "v_add_u32 v1, acc, v1",
                         "",
                         "; a comment",
                         "s_cbranch_scc1 1"};
const Lines StateChanges{
    "step 3",      "shared", ".set acc, acc + 1", "acc = 2",       ".Lextra:", ".rept 2", ".endr",
    ".if acc > 3", ".endif", ".p2align 4",        ".macro step n", ".endm"};

std::string describe(const Snapshot& snapshot) {
  std::string text;
  for (const Diagnostic& d : snapshot.diagnostics) {
    text += concat(d.code, ' ', d.range.begin, '-', d.range.end, ' ', d.message, '\n');
    for (const Related& related : d.related)
      text += concat("  ", related.location.file, ':', related.location.range.begin, '\n');
  }
  for (const Function& f : snapshot.analysis.functions)
    text += concat(f.name, ' ', f.site.range.begin, ' ', *stackOf(f).backendStackSize, ' ',
                   *countsOf(f).vgprs, ' ', *countsOf(f).sgprs, '\n');
  return text;
}

class Editor {
public:
  explicit Editor(unsigned seed) : random_(seed) {
    for (int i = 0; i < 12; ++i)
      body_.push_back(pick(Instructions));
    body_.insert(body_.begin() + 4, ".Lloop:");
  }

  /// One edit in five may change the assembler's state.
  void edit() {
    const unsigned kind = random_() % 20;
    Lines& lines = kind == 0 ? included_ : kind == 1 ? macro_ : body_;
    const std::string line = pick(kind == 2 || kind == 3 ? StateChanges : Instructions);
    const auto at = lines.begin() + static_cast<std::ptrdiff_t>(random_() % lines.size());
    if (random_() % 3 == 0)
      lines.insert(at, line);
    else if (random_() % 4 == 0 && lines.size() > 1)
      lines.erase(at);
    else
      *at = line;
    if (kind == 0)
      previous = nullptr;
  }

  Request request() const {
    const std::string code =
        concat("s_load_dwordx2 s[4:5], s[0:1], 0\ns_waitcnt 0\n", join(body_, "\n"), "\n.Lexit:\ns_endpgm");
    const std::string text =
        concat(".include \"shared.inc\"\n.set acc, 2\n.macro step n\n", join(macro_, "\n"), "\n.endm\n",
               kernel("gfx942", code, flatScratch(24) + ".amdhsa_user_sgpr_kernarg_segment_ptr 1"),
               function("after", "v_mov_b32 v3, 0\ns_setpc_b64 s[30:31]"), ".set later, 1\n");
    Request request{std::make_shared<SourceFile>("/tests/edited.s", text)};
    request.files.open(std::make_shared<SourceFile>(
        "/tests/shared.inc", concat(".macro shared\n", join(included_, "\n"), "\n.endm\n")));
    return request;
  }

  /// Padding moves with the code before it, which only the full pass works out.
  bool hasPadding() const { return std::ranges::count(body_, ".p2align 4") > 0; }

  SnapshotRef previous;

private:
  std::string pick(const Lines& lines) { return lines[random_() % lines.size()]; }

  std::mt19937 random_;
  Lines body_;
  Lines macro_{"s_nop \\n"};
  Lines included_{"v_mov_b32 v2, 0"};
};

TEST(Edits, GiveWhatAFreshRunGives) {
  int quickResults = 0;
  for (unsigned seed = 0; seed < 20; ++seed) {
    Editor editor(seed);
    for (int step = 0; step < 20; ++step, editor.edit()) {
      Request request = editor.request();
      SCOPED_TRACE(request.file->text());
      const std::string fresh = describe(*engine().analyse(request));
      SnapshotRef quick;
      request.previous = editor.previous;
      request.onQuickResult = [&](SnapshotRef snapshot) { quick = std::move(snapshot); };
      const SnapshotRef settled = engine().analyse(request);
      ASSERT_EQ(describe(*settled), fresh);
      const bool isComparable = quick && !editor.hasPadding();
      quickResults += isComparable ? 1 : 0;
      ASSERT_EQ(isComparable ? describe(*quick) : fresh, fresh) << "before:\n"
                                                                << editor.previous->file->text();
      // While someone types, the full pass is cancelled and one quick result builds on another.
      editor.previous = isComparable && step % 2 == 0 ? quick : settled;
    }
  }
  EXPECT_GT(quickResults, 100);
}

} // namespace
} // namespace wavelens::testing
