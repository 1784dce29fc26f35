// The estimate of loops in `report`.
#include "cli/scripted.h"

namespace wavelens::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

const std::string Loop = R"(.amdgcn_target "amdgcn-amd-amdhsa--gfx950"
k:
  s_mov_b32 s4, 8
.Ltrip:
  global_load_dword v1, v9, s[0:1]
  s_waitcnt vmcnt(0)
  s_sub_u32 s4, s4, 1
  s_cmp_lg_u32 s4, 0
  s_cbranch_scc1 .Ltrip
  s_endpgm
)";

class Loops : public Scripted {
protected:
  Json loopOf(const std::string& text, Words options = {}) {
    folder.write("k.s", text);
    options.insert(options.begin(), {"report", "--format=json", "k.s"});
    return Json::parse(run(options).output)["files"][0]["functions"][0]["loops"].at(0);
  }
};

TEST_F(Loops, AreInTheJsonOfAReport) {
  EXPECT_EQ(loopOf(Loop), Json::parse(R"({"line": 4, "endLine": 9, "depth": 1, "trips": 8, "cycles": 702,
    "stallCycles": 682, "bound": "memory", "matrixShare": 0.0, "isLowerBound": false, "notes": [],
    "shared": {"waves": 8, "cycles": 88, "bound": "memory", "isSaturated": false, "matrixShare": 0.0},
    "cyclesByUnit": {"valu": 0, "matrix": 0, "salu": 36, "lds": 0, "memory": 666, "barrier": 0},
    "mix": {"matrix": 0, "valu": 0, "transcendental": 0, "lds": 0, "memory": 1, "scalarMemory": 0, "salu": 2,
            "wait": 1, "barrier": 0, "branch": 1}})"));
  EXPECT_EQ(json({"k.s"})["files"][0]["functions"][0]["loops"], nullptr);
  const Json other = loopOf(Loop, {"--mcpu=gfx906"});
  EXPECT_EQ(other["cycles"], nullptr);
  EXPECT_EQ(other["mix"]["memory"], 1);
}

TEST_F(Loops, ArePrintedWhenAskedFor) {
  EXPECT_THAT(run({"report", "-"}, Loop).output, Not(HasSubstr("cycles")));
  const std::string output = run({"report", "--loops", "-"}, Loop).output;
  EXPECT_THAT(output, HasSubstr("line 4: an estimated 702 cycles a trip, bound by memory\n"));
  EXPECT_THAT(output, HasSubstr("stall    662 cycles on line 6, for the load on line 5\n"));
}

TEST_F(Loops, TakeLatenciesFromTheStrongestSource) {
  const std::string commented = Loop + "; wavelens: --kernel k --latency MEMORY=1000\r\n";
  EXPECT_EQ(loopOf(commented)["cycles"], 1052);
  EXPECT_EQ(loopOf(commented, {"--latency", "memory=100", "--latency=lds=1"})["cycles"], 152);
  for (const char* wrong : {"memory", "l2=5", "memory=-1", "memory=100001"}) {
    const Outcome outcome = run({"report", "--latency", wrong, "k.s"});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.errors, HasSubstr("does not give a latency"));
  }
}

} // namespace
} // namespace wavelens::testing
