// Bank conflicts, their remedies, and cache lines.
#include "features/figures_memory.h"
#include "features/inlay_hints.h"
#include "unit/features/editing.h"
#include "unit/support/kernels.h"
#include "workgroup/cost_words.h"
#include "workgroup/figures.h"

#include <gmock/gmock.h>

#include <random>

namespace wavelens::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using namespace workgroup;

/// The last memory instruction of a kernel, whose v0 is the work-item id.
class LastAccess {
public:
  LastAccess(std::string_view cpu, std::string_view code, std::string_view launch = "--workgroup-size=256",
             std::string_view directives = "")
      : snapshot_(snapshotOf(concat("; wavelens: ", launch, '\n',
                                    testing::kernel(cpu, concat(code, "\ns_endpgm"), directives)))),
        kernel(functionNamed(*snapshot_, "k")), id(kernel.end - 2) {}

  BankUse banks() const { return bankUseOf(kernel, id).value_or(BankUse{.ways = 0}); }
  std::string waste() const { return describeWaste(kernel, id); }
  std::string hover() const { return memoryCostFigures(kernel, id); }
  std::vector<std::string> remedies() const {
    std::vector<std::string> all;
    for (const Remedy& remedy : remediesFor(kernel, id))
      all.push_back(describe(kernel.program(), remedy));
    return all;
  }

private:
  SnapshotRef snapshot_;

public:
  const Function& kernel;
  InstructionId id;
};

std::string strided(int stride, std::string_view access) {
  return concat("v_mul_u32_u24 v1, ", stride, ", v0\n", access);
}

constexpr std::string_view Read32 = "ds_read_b32 v4, v1", Read64 = "ds_read_b64 v[4:5], v1",
                           Read128 = "ds_read_b128 v[4:7], v1";

// Published readings of SQ_LDS_BANK_CONFLICT for 64 reads; see docs/banks.md.
TEST(Banks, GiveTheCounterOfGfx942) {
  const auto counter = [](int stride, std::string_view read) {
    const BankUse use = LastAccess("gfx942", strided(stride, read), "--workgroup-size=64").banks();
    return 64 * (use.passes - use.fewestPasses);
  };
  const auto row = [&](int first, std::string_view read) {
    std::vector<unsigned> counts;
    for (int stride = first; stride <= 256; stride *= 2)
      counts.push_back(counter(stride, read));
    return counts;
  };
  EXPECT_THAT(row(4, Read32), ElementsAre(0, 128, 384, 896, 1920, 3968, 3968));
  EXPECT_THAT(row(8, Read64), ElementsAre(0, 256, 768, 1792, 3840, 3840));
  EXPECT_THAT(row(16, Read128), ElementsAre(0, 512, 1536, 3584, 3584));
}

TEST(Banks, GroupsCoverEachLaneOnce) {
  for (const std::string& name : Gpu::names()) {
    const Gpu& gpu = Gpu::of({.triple = "amdgcn-amd-amdhsa", .cpu = name});
    for (const char* opcode : {"DS_READ_B32_vi", "DS_WRITE_B32_vi"})
      for (const unsigned bytes : {1, 2, 4, 8, 12, 16}) {
        std::uint64_t lanes = 0;
        for (const std::uint64_t group :
             bankRuleOf(gpu, gpu.waveSize, infoOf(opcodeNamed(opcode).value_or(Opcode::Opaque)), bytes)
                 .groups)
          lanes += group;
        EXPECT_EQ(lanes, ~std::uint64_t{0} >> (64 - gpu.waveSize)) << name << ' ' << bytes;
      }
  }
}

TEST(Banks, ServeOneWordToManyLanes) {
  EXPECT_EQ(LastAccess("gfx942", strided(0, Read32)).banks().ways, 1U);
  EXPECT_EQ(LastAccess("gfx942", strided(1, "ds_read_u8 v4, v1")).banks().ways, 1U);
  EXPECT_EQ(LastAccess("gfx942", strided(128, concat("s_mov_b64 exec, 7\n", Read32))).banks().ways, 3U);
}

TEST(Banks, SayWhatIsAssumed) {
  EXPECT_EQ(LastAccess("gfx942", strided(16, Read32)).waste(), "4-way conflict");
  EXPECT_EQ(LastAccess("gfx900", strided(16, Read32)).waste(), "4-way conflict (assumed)");
  EXPECT_EQ(LastAccess("gfx942", strided(16, "ds_write_b32 v1, v0")).waste(), "4-way conflict (assumed)");
  EXPECT_THAT(LastAccess("gfx950", strided(16, Read32)).hover(), HasSubstr("the sources on gfx950 disagree"));
}

TEST(Banks, TakeTheWorstTripOfALoop) {
  const LastAccess tree("gfx942", R"(
    s_mov_b32 s4, 2
    loop:
    v_lshlrev_b32 v1, s4, v0
    s_add_u32 s4, s4, 1
    s_cmp_lt_u32 s4, 6
    ds_read_b32 v4, v1
    s_cbranch_scc1 loop)");
  EXPECT_EQ(describeWaste(tree.kernel, tree.id - 1), "8-way conflict");
}

TEST(Banks, NeedTheStepsBetweenLanesButNotTheBase) {
  EXPECT_EQ(LastAccess("gfx942", strided(8, concat("v_add_u32 v1, s0, v1\n", Read32))).banks().ways, 2U);
  const LastAccess unknown("gfx942", concat("v_mul_lo_u32 v1, s0, v0\n", Read32));
  EXPECT_EQ(unknown.waste(), "");
  EXPECT_THAT(unknown.hover(), HasSubstr("not known"));
}

TEST(Banks, AreUnknownUnderAGuessedShape) {
  const std::string code = concat("v_lshlrev_b32 v1, 7, v1\n", Read32);
  const std::string_view ids = ".amdhsa_system_vgpr_workitem_id 1";
  EXPECT_THAT(LastAccess("gfx900", code, "", ids).hover(), HasSubstr("until `--workgroup-size`"));
  EXPECT_EQ(LastAccess("gfx900", code, "--workgroup-size=8,8", ids).banks().ways, 4U);
}

TEST(Banks, FindAMisalignedAccess) {
  EXPECT_EQ(LastAccess("gfx942", strided(16, concat(Read128, " offset:4"))).banks().missedAlignment, 16U);
  EXPECT_THAT(LastAccess("gfx942", strided(20, Read128)).waste(), HasSubstr("misaligned"));
  EXPECT_EQ(LastAccess("gfx942", strided(16, concat("v_add_u32 v1, s0, v1\n", Read128, " offset:4"))).waste(),
            "");
  EXPECT_FALSE(LastAccess("gfx942", strided(4, "ds_read2_b32 v[4:5], v1 offset1:1")).banks().missedAlignment);
}

TEST(Banks, AreDrawn) {
  EXPECT_EQ(drawBanks(LastAccess("gfx942", strided(64, Read128)).banks(), 16),
            "bank  0  4  8 12 16 20 24 28\n"
            "lane  0  .  .  .  1  .  .  .\n"
            "      2  .  .  .  3  .  .  .\n"
            "     20  .  .  . 21  .  .  .\n"
            "     22  .  .  . 23  .  .  .\n");
}

TEST(BankRemedies, NameAPaddingAndASwizzle) {
  EXPECT_THAT(LastAccess("gfx942", strided(128, Read32)).remedies(),
              ElementsAre("pad each row of 128 bytes by 4",
                          "in each row of 128 bytes, XOR the byte offset with (row % 32) * 4"));
  EXPECT_THAT(LastAccess("gfx942", strided(4, Read32)).remedies(), ElementsAre());
}

TEST(BankRemedies, KeepWiderAccessesWhole) {
  const std::string code = concat("v_lshlrev_b32 v2, 4, v0\nds_write_b128 v2, v[8:11]\nv_and_b32 v0, 7, v0\n",
                                  strided(128, Read32));
  EXPECT_THAT(LastAccess("gfx942", code).remedies(),
              ElementsAre("pad each row of 128 bytes by 16",
                          "in each row of 128 bytes, XOR the byte offset with (row % 8) * 16"));
}

TEST(BankRemedies, SplitAWiderAccessOnlyIfTheyMust) {
  const std::string code =
      concat("v_lshlrev_b32 v2, 4, v0\nds_write_b128 v2, v[8:11]\n", strided(80, Read64));
  EXPECT_THAT(LastAccess("gfx942", code).remedies(),
              ::testing::Contains(
                  "pad each row of 80 bytes by 8, and split ds_write_b128 (line 7) into narrower accesses"));
}

TEST(BankRemedies, WorkWhenTheyAreWrittenOut) {
  std::mt19937 random(5); // NOLINT(bugprone-random-generator-seed): the same cases on each run
  unsigned tried = 0;
  for (int round = 0; round < 24; ++round) {
    const std::string_view cpu = std::array{"gfx942", "gfx950", "gfx1100", "gfx1201"}[random() % 4];
    const unsigned size = 4 << random() % 3, row = 64 << random() % 4, rows = 8 << random() % 3;
    const std::string_view read = size == 4 ? Read32 : size == 8 ? Read64 : Read128;
    const auto under = [&](const Remedy& r) {
      return LastAccess(
          cpu, concat("v_and_b32 v2, ", rows - 1, ", v0\nv_lshrrev_b32 v3, ", std::countr_zero(rows),
                      ", v0\nv_mul_u32_u24 v3, ", size, ", v3\nv_and_b32 v3, ", row - 1, ", v3\n",
                      "v_lshrrev_b32 v8, ", std::countr_zero(r.rowsPerPhase), ", v2\nv_and_b32 v8, ",
                      r.phases - 1, ", v8\nv_mul_u32_u24 v8, ", r.piece, ", v8\nv_xor_b32 v3, v3, v8\n",
                      "v_mul_u32_u24 v1, ", row + r.padding, ", v2\nv_add3_u32 v1, v1, v3, 0\n", read));
    };
    const LastAccess plain = under({});
    for (const Remedy& remedy : remediesFor(plain.kernel, plain.id)) {
      tried += remedy.row == row ? 1 : 0;
      EXPECT_TRUE(remedy.row != row || under(remedy).banks().ways == 1) << round;
    }
  }
  EXPECT_GT(tried, 24U);
}

TEST(OccupancyAdvice, NamesThePriceOfPadding) {
  const auto advice = [](int row, int declared) {
    std::string code = strided(row, "");
    for (int offset = 0; offset < 128; offset += 16)
      code += concat('\n', Read128, " offset:", offset);
    const LastAccess rows("gfx942", code, "--workgroup-size=256",
                          concat(".amdhsa_group_segment_fixed_size ", declared));
    return occupancyOf(rows.kernel).value_or(Occupancy{}).nextStep;
  };
  EXPECT_EQ(advice(144, 256 * 144),
            "using 4096 fewer bytes of LDS gives 2 waves, but without its 4080 bytes of "
            "padding ds_read_b128 (line 8) has a bank conflict of 8 ways");
  EXPECT_THAT(advice(128, 256 * 144), Not(HasSubstr("padding")));
}

TEST(CacheLines, AreCountedAgainstTheFewest) {
  const auto load = [](std::string_view cpu, int stride) {
    return LastAccess(cpu, strided(stride, "global_load_dword v4, v1, s[0:1]"));
  };
  EXPECT_THAT(load("gfx942", 4).hover(), HasSubstr("**2 cache lines** of 128 bytes, the fewest possible"));
  EXPECT_EQ(load("gfx942", 4).waste(), "");
  EXPECT_EQ(load("gfx942", 256).waste(), "64 cache lines, where 2 would do");
  EXPECT_EQ(load("gfx900", 32).waste(), "32 cache lines, where 4 would do");
}

TEST(CacheLines, TakeAStrideFromAnArgument) {
  const auto under = [](std::string_view options) {
    return LastAccess("gfx942",
                      "s_load_dwordx4 s[4:7], s[0:1], 0\ns_waitcnt lgkmcnt(0)\nv_mul_lo_u32 v1, s6, v0\n"
                      "global_load_dword v4, v1, s[4:5]",
                      options, ".amdhsa_user_sgpr_kernarg_segment_ptr 1");
  };
  EXPECT_THAT(under("").hover(), HasSubstr("`--arg` can give"));
  EXPECT_EQ(under("--arg 8=64").waste(), "32 cache lines, where 2 would do");
}

TEST(MemoryCosts, AreHintedOnAMacroCall) {
  Editing editing(concat(".macro READ shift\nv_lshlrev_b32 v1, \\shift, v0\n", Read32, "\n.endm\n",
                         kernel("gfx942", "READ 2\nREAD 4\ns_endpgm")));
  std::vector<std::string> labels;
  for (const InlayHint& hint :
       getInlayHints(editing.analysed(on("gfx942")).subject(),
                     {0, static_cast<Offset>(editing.text().size())}, {.declaredSizes = false}))
    labels.push_back(concat(editing.text().substr(hint.offset - 6, 6), ": ", hint.label));
  EXPECT_THAT(labels, ElementsAre("READ 4: 4-way conflict"));
}

} // namespace
} // namespace wavelens::testing
