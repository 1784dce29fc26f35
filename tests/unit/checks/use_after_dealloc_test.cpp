#include "unit/timing/snippets.h"

namespace wavelens::testing {
namespace {

constexpr std::string_view Dealloc = "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)\n";
constexpr std::string_view Use = "global_store_b32 v0, v1, s[4:5]";

TEST(UseAfterDealloc, TheFirstUseIsReported) {
  for (const std::string_view gpu : {"gfx1100", "gfx1200", "gfx1250"})
    check(inFunction(concat(Dealloc, "s_cbranch_scc1 .L0\n", Use,
                            " ; expect: use-after-dealloc\n.L0: v_mov_b32 v0, 0")),
          onGpu(gpu));
}

TEST(UseAfterDealloc, ScalarCodeAndOtherPathsAreFree) {
  check(inFunction(concat(Dealloc, "s_mov_b32 s4, 0")), onGpu("gfx1100"));
  check(inFunction(concat("s_cbranch_scc1 .L0\n", Dealloc, ".L0: s_cbranch_scc0 .L1\n", Use, "\n.L1:")),
        onGpu("gfx1100"));
  check(inFunction("s_sendmsg 3\nv_mov_b32 v0, 0"), onGpu("gfx1030"));
}

} // namespace
} // namespace wavelens::testing
