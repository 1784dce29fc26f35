// What the launch and the run of a workgroup do to a kernel's LDS and occupancy.
#include "features/figures_hover.h"
#include "features/views/lds_map.h"
#include "unit/support/check.h"
#include "unit/support/kernels.h"
#include "workgroup/figures.h"

#include <gmock/gmock.h>

namespace wavelens::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using workgroup::Bytes;

SnapshotRef storingAt(int offset, std::string_view options, int declared = 0) {
  return snapshotOf(concat(
      "; wavelens: --workgroup-size=256 ", options, '\n',
      kernel("gfx942", concat("v_lshlrev_b32 v1, 2, v0\nds_write_b32 v1, v0 offset:", offset, "\ns_endpgm"),
             concat(".amdhsa_group_segment_fixed_size ", declared))));
}

std::string wavesOf(const SnapshotRef& snapshot) {
  const Occupancy occupancy = occupancyOf(functionNamed(*snapshot, "k")).value_or(Occupancy{});
  return concat(occupancy.isUpperBound ? "at most " : "", occupancy.waves);
}

TEST(LdsFigures, CountWhatTheCodeNeeds) {
  const SnapshotRef snapshot = storingAt(49152, "");
  EXPECT_EQ(wavesOf(snapshot), "at most 1");
  EXPECT_THAT(functionFigures(*snapshot, "k"),
              HasSubstr("**at least 50176 bytes**, of which 0 are declared"));
  EXPECT_EQ(wavesOf(storingAt(0, "")), "at most 8");
  EXPECT_EQ(wavesOf(storingAt(0, "", 1024)), "8");
}

TEST(LdsFigures, CountWhatTheLaunchAdds) {
  EXPECT_EQ(wavesOf(storingAt(0, "--dynamic-lds=16384", 16384)), "2");
  EXPECT_EQ(wavesOf(storingAt(0, "--dynamic-lds=16384 --workgroup-size=512", 16384)), "4");
}

TEST(LdsFigures, OverruleTheCodeGeneratorsOccupancy) {
  const std::string body = R"( define amdgpu_kernel void @k() "amdgpu-flat-work-group-size"="256,256" {
    store i32 1, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @lds, i32 20000)
    ret void
  })";
  const std::string added = "@lds = external addrspace(3) global [0 x i8]\n" + body;
  EXPECT_EQ(wavesOf(snapshotOf(added, on("gfx942"), "test.ll")), "at most 3");
  EXPECT_EQ(wavesOf(snapshotOf("; wavelens: --dynamic-lds 32768\n" + added, on("gfx942"), "test.ll")), "2");
  EXPECT_EQ(
      wavesOf(snapshotOf("@lds = addrspace(3) global [20480 x i8] poison\n" + body, on("gfx942"), "test.ll")),
      "3");
}

TEST(LdsMap, ClosesTheNarrowestGaps) {
  const std::vector<Bytes> ranges{{0, 4}, {8, 12}, {100, 104}, {108, 112}};
  EXPECT_EQ(coverageOf(ranges, 4).ranges, ranges);
  EXPECT_THAT(coverageOf(ranges, 3).ranges, ElementsAre(Bytes{0, 12}, Bytes{100, 112}));
  EXPECT_EQ(coverageOf(ranges, 1).bytes, 16U);
  EXPECT_EQ(coverageOf({}, 1).bytes, 0U);
}

} // namespace
} // namespace wavelens::testing
