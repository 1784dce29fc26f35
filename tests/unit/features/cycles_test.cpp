// The estimate of cycles in lenses, hovers and hints.
#include "features/hover.h"
#include "features/inlay_hints.h"
#include "features/loop_lens.h"
#include "text/strings.h"
#include "unit/features/editing.h"

#include <gmock/gmock.h>

namespace wavelens::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr std::string_view Loop = R"(.macro FETCH
  global_load_dword v1, v9, s[0:1]
  s_waitcnt vmcnt(0)
.endm
k:
  s_mov_b32 s4, 8
.Ltrip:
  FETCH
  FETCH
  s_sub_u32 s4, s4, 1
  s_cmp_lg_u32 s4, 0
  s_cbranch_scc1 .Ltrip
  s_endpgm
)";

std::string hoverOn(std::string_view word, const Options& options = on("gfx950")) {
  Editing editing(Loop);
  return getHover(editing.analysed(options).subject(), Loop.find(word) + 1).value().markdown;
}

TEST(LoopLens, GivesTheEstimateAndKeepsItsPlaceWhileTyping) {
  Editing editing(Loop);
  const std::vector<CodeLens> lenses = getLoopLenses(editing.analysed(on("gfx950")).subject());
  ASSERT_EQ(lenses.size(), 1);
  EXPECT_EQ(lenses[0].range.begin, Loop.find(".Ltrip:"));
  EXPECT_EQ(lenses[0].title,
            "loop: an estimated 1372 cycles a trip, bound by memory · stalled 98% · 8 trips");

  const CodeLens moved = getLoopLenses(editing.retyped(concat("\n", Loop)).subject()).back();
  EXPECT_EQ(std::pair(moved.range.begin, moved.title),
            std::pair(lenses[0].range.begin + 1, std::string("updating…")));
}

TEST(LoopLens, GivesTheMixWhereThereIsNoModel) {
  EXPECT_EQ(getLoopLenses(Editing(Loop).analysed(on("gfx906")).subject()).back().title,
            "loop: 7 instructions a trip · 2 memory, 2 SALU, 2 wait, 1 branch · 8 trips");
  EXPECT_THAT(hoverOn(".Ltrip:", on("gfx906")), HasSubstr("no model of the cycles of gfx906"));
}

TEST(LoopHover, IsOnTheLabelTheBranchAndTheFunction) {
  for (const char* word : {".Ltrip:", "s_cbranch"})
    EXPECT_THAT(hoverOn(word),
                AllOf(HasSubstr("an estimated 1372 cycles"), HasSubstr("| 662 |"), HasSubstr("650")));
  EXPECT_THAT(hoverOn("\nk:"), HasSubstr("| line 7 | 1372 | memory |"));
  EXPECT_THAT(hoverOn("s_cbranch"), HasSubstr("Stalls for an estimated **20 cycles**"));
}

TEST(StallHints, AreOffUntilAskedFor) {
  Editing editing(Loop);
  const auto labels = [&](bool stalls) {
    std::vector<std::string> found;
    for (const InlayHint& hint : getInlayHints(editing.subject(), {0, Loop.size()}, {.stalls = stalls}))
      found.push_back(hint.label);
    return found;
  };
  editing.analysed(on("gfx950"));
  EXPECT_THAT(labels(false), ElementsAre());
  EXPECT_THAT(labels(true), ElementsAre("stalls ~662 cycles for the load on line 2 (from line 8)",
                                        "stalls ~662 cycles for the load on line 2 (from line 9)",
                                        "stalls ~20 cycles for the code at its target"));
}

} // namespace
} // namespace wavelens::testing
