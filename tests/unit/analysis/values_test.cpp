// Whatever the value analysis claims to know, a small interpreter must compute, on every run.
#include "analysis/values.h"
#include "unit/support/check.h"
#include "unit/support/kernels.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <random>

namespace wavelens::testing {
namespace {

constexpr unsigned Sgprs = 6;
constexpr unsigned Lanes = 2;

struct Machine {
  std::array<std::uint32_t, Sgprs> s{};
  std::array<std::uint32_t, Lanes> lanes{};
  bool scc = false;
  std::size_t next = 0;
};

struct Line {
  std::string text;
  std::function<void(Machine&)> run;
};

using Word = std::uint32_t;
using Wide = std::uint64_t;
using Binary = Word (*)(Word, Word, bool& scc);

Word nonZero(Word value, bool& scc) {
  scc = value != 0;
  return value;
}
Word carrying(Wide exact, bool& scc) {
  scc = exact >> 32 != 0;
  return exact;
}
Word overflowing(std::int64_t exact, bool& scc) {
  scc = exact != static_cast<std::int32_t>(exact);
  return exact;
}
std::int64_t signedOf(Word value) { return static_cast<std::int32_t>(value); }

const std::vector<std::pair<std::string_view, Binary>> Binaries{
    {"s_add_u32", [](Word a, Word b, bool& scc) { return carrying(Wide{a} + b, scc); }},
    {"s_sub_u32", [](Word a, Word b, bool& scc) { return carrying(Wide{a} - b, scc); }},
    {"s_addc_u32", [](Word a, Word b, bool& scc) { return carrying(Wide{a} + b + scc, scc); }},
    {"s_subb_u32", [](Word a, Word b, bool& scc) { return carrying(Wide{a} - b - scc, scc); }},
    {"s_add_i32", [](Word a, Word b, bool& scc) { return overflowing(signedOf(a) + signedOf(b), scc); }},
    {"s_sub_i32", [](Word a, Word b, bool& scc) { return overflowing(signedOf(a) - signedOf(b), scc); }},
    {"s_mul_i32", [](Word a, Word b, bool&) { return a * b; }},
    {"s_and_b32", [](Word a, Word b, bool& scc) { return nonZero(a & b, scc); }},
    {"s_or_b32", [](Word a, Word b, bool& scc) { return nonZero(a | b, scc); }},
    {"s_xor_b32", [](Word a, Word b, bool& scc) { return nonZero(a ^ b, scc); }},
    {"s_andn2_b32", [](Word a, Word b, bool& scc) { return nonZero(a & ~b, scc); }},
    {"s_orn2_b32", [](Word a, Word b, bool& scc) { return nonZero(a | ~b, scc); }},
    {"s_nand_b32", [](Word a, Word b, bool& scc) { return nonZero(~(a & b), scc); }},
    {"s_lshl_b32", [](Word a, Word b, bool& scc) { return nonZero(a << (b & 31), scc); }},
    {"s_lshr_b32", [](Word a, Word b, bool& scc) { return nonZero(a >> (b & 31), scc); }},
    {"s_ashr_i32", [](Word a, Word b, bool& scc) { return nonZero(signedOf(a) >> (b & 31), scc); }},
    {"s_cselect_b32", [](Word a, Word b, bool& scc) { return scc ? a : b; }}};

class Generator {
public:
  explicit Generator(unsigned seed) : random_(seed) {}

  Word interesting() {
    return std::array<Word, 8>{0, 1, 6, 64, ~0U, ~63U, 0x7FFFFFFF, static_cast<Word>(random_())}[below(8)];
  }

  Line line(std::size_t count) {
    const unsigned d = below(Sgprs);
    const unsigned r = below(Sgprs);
    const Word k = interesting();
    const auto small = static_cast<std::int16_t>(k);
    const unsigned lane = below(Lanes);
    const std::size_t target = below(count);
    const auto [name, apply] = Binaries[below(Binaries.size())];
    const unsigned pair = d & ~1U;
    const unsigned other = r & ~1U;
    const std::vector<Line> choices{
        {concat("s_mov_b32 s", d, ", ", k), [=](Machine& m) { m.s[d] = k; }},
        {concat("s_mov_b32 s", d, ", s", r), [=](Machine& m) { m.s[d] = m.s[r]; }},
        {concat("s_movk_i32 s", d, ", ", small), [=](Machine& m) { m.s[d] = small; }},
        {concat("s_addk_i32 s", d, ", ", small),
         [=](Machine& m) { m.s[d] = overflowing(signedOf(m.s[d]) + small, m.scc); }},
        {concat("s_cmov_b32 s", d, ", s", r), [=](Machine& m) { m.s[d] = m.scc ? m.s[r] : m.s[d]; }},
        {concat("s_bitset1_b32 s", d, ", ", k & 31), [=](Machine& m) { m.s[d] |= 1U << (k & 31); }},
        {concat("s_not_b32 s", d, ", s", r), [=](Machine& m) { m.s[d] = nonZero(~m.s[r], m.scc); }},
        {concat("s_mov_b64 s[", pair, ':', pair + 1, "], -2"),
         [=](Machine& m) { m.s[pair] = -2, m.s[pair + 1] = -1; }},
        {concat("s_and_b64 s[", pair, ':', pair + 1, "], s[", other, ':', other + 1, "], 5"),
         [=](Machine& m) { m.s[pair] = nonZero(m.s[other] & 5, m.scc), m.s[pair + 1] = 0; }},
        {concat(name, " s", d, ", s", r, ", ", k), [=](Machine& m) { m.s[d] = apply(m.s[r], k, m.scc); }},
        {concat(name, " s", d, ", ", k, ", s", r), [=](Machine& m) { m.s[d] = apply(k, m.s[r], m.scc); }},
        {concat(name, " s", d, ", s", d, ", s", r),
         [=](Machine& m) { m.s[d] = apply(m.s[d], m.s[r], m.scc); }},
        {concat("s_cmp_lt_i32 s", r, ", ", k), [=](Machine& m) { m.scc = signedOf(m.s[r]) < signedOf(k); }},
        {concat("s_cmpk_ge_u32 s", r, ", ", k & 0xFFFF), [=](Machine& m) { m.scc = m.s[r] >= (k & 0xFFFF); }},
        {concat("v_writelane_b32 v1, s", r, ", ", lane), [=](Machine& m) { m.lanes[lane] = m.s[r]; }},
        {concat("v_readlane_b32 s", d, ", v1, ", lane), [=](Machine& m) { m.s[d] = m.lanes[lane]; }},
        {concat("s_cbranch_scc1 .L", target), [=](Machine& m) { m.next = m.scc ? target : m.next; }},
        {concat("s_cbranch_scc0 .L", target), [=](Machine& m) { m.next = m.scc ? m.next : target; }}};
    return choices[below(choices.size())];
  }

private:
  unsigned below(std::size_t bound) { return random_() % bound; }

  std::mt19937 random_;
};

void expectTrue(Value claim, Word actual, const Machine& start) {
  const auto onEntry = [&] { return claim.id == indexOf(Reg::Scc) ? Word{start.scc} : start.s.at(claim.id); };
  if (claim.is(Value::Kind::Constant))
    RC_ASSERT(claim.offset == actual);
  if (claim.is(Value::Kind::Entry))
    RC_ASSERT(onEntry() + claim.offset == actual);
}

TEST(Values, AreWhatAnInterpreterComputes) {
  constexpr std::size_t Count = 40;
  std::size_t claims = 0;
  EXPECT_TRUE(rc::check([&] {
    Generator generator(*rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<unsigned>())));
    std::vector<Line> lines;
    std::string code;
    for (std::size_t i = 0; i < Count; ++i)
      code += concat(".L", i, ": ", lines.emplace_back(generator.line(Count)).text, '\n');
    RC_LOG() << code;
    const SnapshotRef snapshot = snapshotOf(function("f", code + "s_endpgm"), on("gfx900"));
    RC_ASSERT(snapshot->program().diagnostics.empty());
    std::vector<std::vector<Value>> known;
    for (InstructionId id = 0; id < Count; ++id) {
      known.push_back(valuesAt(functionNamed(*snapshot, "f"), id, {sgpr(0), Sgprs}, false));
      for (const Value scc : valuesAt(functionNamed(*snapshot, "f"), id, {Reg::Scc, 1}, false))
        known.back().push_back(scc);
    }
    for (int run = 0; run < 10; ++run) {
      Machine start{.scc = run % 2 == 0};
      std::ranges::generate(start.s, [&] { return generator.interesting(); });
      Machine machine = start;
      for (int step = 0; step < 200 && machine.next < Count; ++step) {
        const std::vector<Value>& values = known[machine.next];
        RC_ASSERT_FALSE(values.empty());
        for (unsigned i = 0; i <= Sgprs; ++i) {
          expectTrue(values[i], i < Sgprs ? machine.s[i] : machine.scc, start);
          claims += values[i].is(Value::Kind::Constant) ? 1 : 0;
        }
        lines[machine.next++].run(machine);
      }
    }
  }));
  EXPECT_GT(claims, 10'000U);
}

} // namespace
} // namespace wavelens::testing
