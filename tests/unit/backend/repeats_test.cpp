// A repeated statement or encoding is read only once, and gives just what it would give if it were read
// again.
#include "text/strings.h"
#include "unit/support/check.h"

#include <gmock/gmock.h>

namespace wavelens::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::StartsWith;

/// The number that each instruction moves or adds.
std::vector<std::int64_t> sourcesOf(std::string_view text) {
  const SnapshotRef snapshot = snapshotOf(text, on("gfx900"));
  std::vector<std::int64_t> sources;
  for (const Instruction& instruction : snapshot->program().instructions)
    sources.push_back(snapshot->program().immediate(instruction, Role::Src0).value_or(-1));
  return sources;
}

TEST(Repeats, SeeTheSymbolsInForce) {
  for (const char* statement : {"s_mov_b32 s0, n", "s_mov_b32 s0, -(-n)", "s_mov_b32 s0, 2*n-n",
                                "s_mov_b32 s0, max(n, 0)", "v_add_f32_e64 v0, |n|, v1"})
    EXPECT_THAT(sourcesOf(concat("n = 1\n.rept 2\n", statement, '\n', statement, "\nn = n + 1\n.endr\n")),
                ElementsAre(1, 1, 2, 2))
        << statement;
}

TEST(Repeats, SeeTheirOwnPlace) {
  EXPECT_THAT(sourcesOf("f:\n.rept 3\ns_mov_b32 s0, .-f\n.endr\n"), ElementsAre(0, 8, 16));
}

TEST(Repeats, CountTheirRegistersAgainAfterAReset) {
  EXPECT_THAT(sourcesOf(R"(
  s_mov_b32 s0, .amdgcn.next_free_vgpr
  v_mov_b32 v7, 1
  s_mov_b32 s0, .amdgcn.next_free_vgpr
.set .amdgcn.next_free_vgpr, 0
  v_mov_b32 v7, 1
  s_mov_b32 s0, .amdgcn.next_free_vgpr
)"),
              ElementsAre(0, 1, 8, 1, 8));
}

TEST(Repeats, EndWhereTheirStatementEnds) {
  EXPECT_THAT(sourcesOf("s_mov_b32 s0, 1\ns_mov_b32 s0, 1 ; a\ns_mov_b32 s0, 1 /* b\n*/ // c\r\n"
                        "f: s_mov_b32 s0, 1\r\ns_barrier\ns_barrier ; d\ns_mov_b32 s0, 2\ns_mov_b32 s0, 1"),
              ElementsAre(1, 1, 1, 1, -1, -1, 2, 1));
}

TEST(Repeats, DrawEachDiagnosticAgain) {
  check(R"(
f:
.rept 2
  v_ceil_f64 v[0:1], 1.1 ; expect: llvm
.endr
  v_ceil_f64 v[0:1], 1.1 ; expect: llvm
  v_add_f32 v0, s0, s1 ; expect: llvm
  v_add_f32 v0, s0, s1 ; expect: llvm
  s_endpgm
)",
        on("gfx900"));
}

TEST(Repeats, OfWordsMayStartALongerInstruction) {
  const SnapshotRef snapshot = snapshotOf(R"(
.long 0xd3ac0000, 0x22b14, 0xbf800000, 0xbf800000
.long 0xd3ac0000, 0x22b14, 0xd3ad0800, 0x4021904
)",
                                          on("gfx950"));
  std::vector<std::string> names;
  for (const Instruction& instruction : snapshot->program().instructions)
    names.emplace_back(instruction.info().name);
  EXPECT_THAT(names, ElementsAre(StartsWith("V_MFMA_LD_SCALE"), StartsWith("S_NOP"), StartsWith("S_NOP"),
                                 StartsWith("V_MFMA_SCALE")));
}

} // namespace
} // namespace wavelens::testing
