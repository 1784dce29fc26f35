// Instructions that must not overtake an operation, though they share no register with it.
#include "unit/timing/snippets.h"

namespace wavelens::testing {
namespace {

using ::testing::HasSubstr;

constexpr std::string_view Fault = " ; expect: missing-wait\n";
constexpr std::string_view Data = "global_store_dword v0, v1, s[4:5]\n";

TEST(Order, AFlagFollowsTheWriteBack) {
  for (const auto& [gpu, writeBack, flag, wait] :
       {std::array{"gfx90a", "buffer_wbl2", "global_store_dword v2, v3, s[6:7]", "vmcnt(0)"},
        {"gfx942", "buffer_wbl2 sc1", "global_store_dword v2, v3, s[6:7] sc1", "vmcnt(0)"},
        {"gfx950", "buffer_wbl2 sc1", "global_atomic_add v2, v3, s[6:7]", "vmcnt(0)"},
        {"gfx1200", "global_wb scope:SCOPE_SYS", "global_store_b32 v2, v3, s[6:7] scope:SCOPE_SYS",
         "s_wait_storecnt 0"},
        {"gfx1250", "global_wb scope:SCOPE_DEV", "flat_atomic_swap_b32 v[2:3], v4 scope:SCOPE_DEV",
         "s_wait_storecnt 0"}}) {
    EXPECT_THAT(
        diagnosticOf(*checkTiming(gpu, concat(Data, writeBack, '\n', flag, Fault)), "missing-wait").message,
        HasSubstr(wait));
  }
}

TEST(Order, AWriteBackWithNothingToWriteOrNoFlagIsNoFault) {
  checkTiming("gfx942", concat(Data, "buffer_wbl2 sc1\n", Data));
  const std::string_view release = "buffer_wbl2 sc1\nglobal_store_dword v2, v3, s[6:7] sc1";
  check(concat(".type f,@function\nf: s_waitcnt 0\n", release,
               " ; expect: missing-wait (information)\ns_setpc_b64 s[30:31]"),
        onGpu("gfx942"));
  const std::string_view type = ".amdhsa_kernel k\n.amdhsa_next_free_vgpr 8\n.amdhsa_next_free_sgpr "
                                "8\n.amdhsa_accum_offset 8\n.end_amdhsa_kernel\n";
  Options options = onGpu("gfx942");
  options.disabledChecks = {"undefined-read"};
  check(concat(inFunction(release), ".rodata\n", type), options);
  check(concat(inFunction(concat("s_barrier\n", release, Fault)), ".rodata\n", type), options);
}

TEST(Order, AWaitForLoadsDoesNotReleaseStores) {
  const auto kernel = [](std::string_view wait, std::string_view flag) {
    return concat("s_wait_loadcnt 0\n", Data, wait, "\nglobal_store_b32 v2, v3, s[6:7]", flag);
  };
  checkTiming("gfx1200", kernel("s_wait_loadcnt 0", concat(" scope:SCOPE_DEV", Fault)));
  checkTiming("gfx1200", kernel("s_wait_loadcnt 0", ""));
  checkTiming("gfx1200", kernel("", " scope:SCOPE_DEV"));
  checkTiming("gfx1200", kernel("global_load_b32 v3, v0, s[4:5]\ns_wait_loadcnt 0", " scope:SCOPE_DEV"));
  const SnapshotRef snapshot =
      checkTiming("gfx1030", concat("s_waitcnt vmcnt(0)\n", Data,
                                    "s_waitcnt vmcnt(0)\nglobal_atomic_add v2, v3, s[6:7]", Fault));
  EXPECT_THAT(fixed(*snapshot, "missing-wait"), HasSubstr("s_waitcnt_vscnt null, 0"));
}

TEST(Order, TheCacheIsInvalidatedAfterTheFlagIsRead) {
  for (const auto& [gpu, bits, invalidate] : {std::array{"gfx906", "glc", "buffer_wbinvl1_vol"},
                                              {"gfx942", "sc1", "buffer_inv sc1"},
                                              {"gfx1030", "glc dlc", "buffer_gl1_inv"},
                                              {"gfx1200", "scope:SCOPE_DEV", "global_inv scope:SCOPE_DEV"}}) {
    checkTiming(gpu, concat("global_load_dword v1, v0, s[4:5] ", bits, '\n', invalidate, Fault));
    checkTiming(gpu, concat("global_load_dword v1, v0, s[4:5]\n", invalidate));
  }
}

TEST(Order, ScratchStoresEndBeforeTheVgprsAreGivenUp) {
  const std::string_view message = "s_nop 0\ns_sendmsg sendmsg(MSG_DEALLOC_VGPRS)";
  for (const std::string_view gpu : {"gfx1100", "gfx1200"}) {
    checkTiming(gpu, concat("scratch_store_b32 off, v1, s2\n", Data, message, Fault));
    checkTiming(gpu, concat(Data, message));
  }
}

TEST(Order, TheAnswerOfABarrierArrivesLater) {
  const std::string_view signal = "s_barrier_signal_isfirst -1\n", use = "s_cselect_b32 s4, 1, 0";
  checkTiming("gfx1200", concat(signal, use, Fault));
  checkTiming("gfx1200", concat(signal, "s_cmp_eq_u32 s4, 0", Fault));
  checkTiming("gfx1200", concat(signal, "s_wait_kmcnt 0\n", use));
  checkTiming("gfx1200", concat(signal, "s_barrier_wait -1\n", use));
  checkTiming("gfx1250", concat(signal, "s_barrier_wait -3\n", use, Fault, "s_barrier_wait -1"));
}

} // namespace
} // namespace wavelens::testing
