// The wave size and the XNACK mode of a GPU that the user has named.
#include "unit/support/check.h"

#include <gmock/gmock.h>

namespace wavelens::testing {
namespace {

const std::string Wave64 = "v_add_co_ci_u32 v0, vcc, v1, v2, vcc";

std::string descriptorWith(const std::string& directive) {
  return ".rodata\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr 4\n.amdhsa_next_free_sgpr 8\n" + directive +
         "\n.end_amdhsa_kernel\n";
}

std::string featuresOf(const std::string& text, const Options& options) {
  Options quiet = options;
  quiet.disabledChecks = {"target-unknown"};
  return check(text, quiet)->analysis.target.features;
}

TEST(UnstatedFeatures, AreOwnedUpTo) {
  const SnapshotRef snapshot = check(Wave64 + " ; expect: target-unknown (information)", on("gfx1030"));
  EXPECT_THAT(snapshot->diagnostics.at(0).message, ::testing::HasSubstr("--mattr=+wavefrontsize64"));
}

TEST(UnstatedFeatures, AreThoseOnWhichTheFileAssembles) {
  EXPECT_EQ(featuresOf(Wave64, on("gfx1030")), "+wavefrontsize64");
  EXPECT_EQ(featuresOf(".rept 100\n" + Wave64 + "\n.endr\nv_mov_b32 v0 ; expect: llvm",
                       on("gfx1030", "", "+cumode")),
            "+cumode,+wavefrontsize64");
  EXPECT_EQ(featuresOf("k: s_endpgm\n" + descriptorWith(".amdhsa_reserve_xnack_mask 0"), on("gfx906")),
            "-xnack");
  EXPECT_EQ(featuresOf("v_mov_b32 v0 ; expect: llvm", on("gfx1010")), "");
}

TEST(UnstatedFeatures, NeverOverruleWhatIsStated) {
  const std::string wrong = Wave64 + " ; expect: llvm\n";
  EXPECT_EQ(featuresOf(wrong, on("gfx1030", "", "+wavefrontsize32")), "+wavefrontsize32");
  EXPECT_EQ(featuresOf("; RUN: llvm-mc -triple=amdgcn -mcpu=gfx1030 %s\n" + wrong, {}), "");
  EXPECT_EQ(featuresOf("k:\n" + wrong + wrong + "s_endpgm\n" + descriptorWith(".amdhsa_wavefront_size32 1"),
                       on("gfx1030")),
            "");
  EXPECT_EQ(featuresOf(wrong + "v_add_co_ci_u32 v0, vcc_lo, v1, v2, vcc_lo", on("gfx1030")), "");
}

} // namespace
} // namespace wavelens::testing
