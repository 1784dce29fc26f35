// Random integer IR: what LLVM's constant folder makes of each id is what the run finds in llc's code.
#include "cli/process.h"
#include "text/strings.h"
#include "unit/support/check.h"
#include "unit/support/paths.h"
#include "workgroup/workgroup.h"

#include <gtest/gtest.h>
#include <llvm/ADT/StringExtras.h>

#include <random>

namespace wavelens::testing {
namespace {

constexpr unsigned WorkItems = 128, Expressions = 40, Steps = 6;

/// The same seed gives the same operations, on one id or on a vector of all ids.
class RandomCode {
public:
  RandomCode(unsigned seed, bool isVector) : random_(seed), isVector_(isVector) {}

  /// Adds the lines of an expression of `%id`, and gives its name.
  std::string expression() {
    std::vector<std::string> values{"%id",
                                    add(concat("mul ", type(32), " %id, ", constant(32, random_() | 1)))};
    for (unsigned step = 0; step < Steps; ++step) {
      const unsigned bits = std::array{32U, 32U, 32U, 32U, 16U, 8U, 64U}[random_() % 7];
      const std::string a = resized(values.back(), 32, bits);
      const std::string b = resized(values[random_() % values.size()], 32, bits);
      values.push_back(resized(operation(bits, a, b), bits, 32));
    }
    return values.back();
  }
  std::string type(unsigned bits) const {
    return isVector_ ? concat('<', WorkItems, " x i", bits, '>') : concat('i', bits);
  }

  std::string text;

private:
  std::string add(const std::string& computation) {
    text += concat("%v", ++count_, " = ", computation, '\n');
    return concat("%v", count_);
  }
  std::string constant(unsigned bits, std::uint64_t value) const {
    const std::int64_t number = llvm::SignExtend64(value, bits);
    return isVector_ ? concat("splat (i", bits, ' ', number, ')') : concat(number);
  }
  std::string pick(std::initializer_list<const char*> words) {
    return words.begin()[random_() % words.size()];
  }
  std::string resized(const std::string& value, unsigned from, unsigned to) {
    return from == to ? value
                      : add(concat(from > to ? "trunc" : pick({"zext", "sext"}), ' ', type(from), ' ', value,
                                   " to ", type(to)));
  }

  std::string operation(unsigned bits, const std::string& a, const std::string& b) {
    const std::string t = type(bits) + ' ';
    const std::uint64_t number = random_();
    const auto binary = [&](const std::string& name, const std::string& right) {
      return add(concat(name, ' ', t, a, ", ", right));
    };
    const auto intrinsic = [&](const std::string& name, const std::string& more) {
      return add(concat("call ", t, "@llvm.", name, '(', t, a, more, ')'));
    };
    switch (random_() % 10) {
    case 0:
      return binary(pick({"add", "sub", "mul", "xor", "or", "and"}), b);
    case 1:
      return binary(pick({"add", "mul", "xor", "or", "and"}),
                    constant(bits, number % 2 == 0 ? number % 61 : number));
    case 2:
      return binary(pick({"shl", "lshr", "ashr"}), constant(bits, number % bits));
    case 3: {
      const std::string amount = add(concat("and ", t, b, ", ", constant(bits, bits - 1)));
      return binary(pick({"shl", "lshr", "ashr"}), amount);
    }
    case 4:
      return binary(bits == 64 ? "add" : pick({"udiv", "urem", "sdiv", "srem"}),
                    constant(bits, 2 + number % 99));
    case 5:
      return intrinsic(pick({"umin", "umax", "smin", "smax"}), concat(", ", t, b));
    case 6: {
      const std::string test =
          add(concat("icmp ", pick({"eq", "ne", "ult", "uge", "slt", "sgt"}), ' ', t, a, ", ", b));
      return add(concat("select ", type(1), ' ', test, ", ", t, constant(bits, number), ", ", t, a));
    }
    case 8: {
      const std::string divisor = add(concat("or ", t, b, ", ", constant(bits, 1)));
      return binary(bits == 32 && number % 4 == 0 ? pick({"udiv", "urem"}) : "add", divisor);
    }
    case 7:
      return intrinsic(pick({"fshl", "fshr"}), concat(", ", t, b, ", ", t, constant(bits, number % bits)));
    default:
      return number % 2 == 0 ? intrinsic(pick({"ctpop", "bitreverse"}), "")
                             : intrinsic(pick({"ctlz", "cttz", "abs"}), ", i1 false");
    }
  }

  std::mt19937 random_;
  bool isVector_;
  unsigned count_ = 0;
};

/// For each expression, its value for each id.
std::vector<std::vector<std::uint32_t>> folded(unsigned seed) {
  RandomCode code(seed, true);
  std::vector<std::string> ids;
  ids.reserve(WorkItems);
  for (unsigned id = 0; id < WorkItems; ++id)
    ids.push_back(concat("i32 ", id));
  code.text = concat("define void @f(ptr %out) {\n%id = add ", code.type(32), " zeroinitializer, <",
                     join(ids, ", "), ">\n");
  for (unsigned n = 0; n < Expressions; ++n) {
    const std::string value = code.expression();
    code.text += concat("store volatile ", code.type(32), ' ', value, ", ptr %out\n");
  }
  const Outcome opt =
      runProgram({llvmTool("opt"), "-S", "-passes=instsimplify"}, ".", code.text + "ret void\n}\n");
  EXPECT_EQ(opt.errors, "");
  std::vector<std::vector<std::uint32_t>> all;
  for (const llvm::StringRef line : llvm::split(opt.output, '\n')) {
    if (!line.contains("store volatile"))
      continue;
    std::vector<std::uint32_t>& values = all.emplace_back();
    for (llvm::StringRef rest = line.split("i32 ").second; !rest.empty(); rest = rest.split("i32 ").second)
      values.push_back(std::stoll(rest.str()));
    // A splat names its value once, and zeros are not named.
    values.resize(WorkItems, values.empty() ? 0 : values[0]);
  }
  return all;
}

struct Case {
  std::string gpu;
  unsigned waveSize = 64;
  unsigned seed = 0;
};

std::ostream& operator<<(std::ostream& stream, const Case& test) { return stream << "seed " << test.seed; }

SnapshotRef compiled(const Case& test) {
  RandomCode code(test.seed, false);
  code.text = "define amdgpu_kernel void @k(ptr addrspace(3) %out) !reqd_work_group_size !0 {\n%id = call "
              "i32 @llvm.amdgcn.workitem.id.x()\n";
  for (unsigned n = 0; n < Expressions; ++n) {
    const std::string value = code.expression();
    code.text += concat("store volatile i32 ", value, ", ptr addrspace(3) %out\n");
  }
  const Outcome llc =
      runProgram({llvmTool("llc"), "-mtriple=amdgcn-amd-amdhsa", "-mcpu=" + test.gpu,
                  concat("-mattr=+wavefrontsize", test.waveSize)},
                 ".", concat(code.text, "ret void\n}\n!0 = !{i32 ", WorkItems, ", i32 1, i32 1}\n"));
  EXPECT_EQ(llc.errors, "");
  return snapshotOf(llc.output);
}

class Evaluator : public ::testing::TestWithParam<Case> {};

TEST_P(Evaluator, AgreesWithTheConstantFolder) {
  const std::vector<std::vector<std::uint32_t>> expected = folded(GetParam().seed);
  ASSERT_EQ(expected.size(), Expressions);
  const SnapshotRef snapshot = compiled(GetParam());
  const Function& kernel = functionNamed(*snapshot, "k");
  const Program& program = snapshot->program();
  unsigned stores = 0, known = 0;
  for (InstructionId id = kernel.first; id < kernel.end; ++id) {
    const RegRange data = program.registers(program.instructions[id], Role::Data0);
    if (data.empty())
      continue;
    const workgroup::LaneValues found = workgroup::laneValuesAt(kernel, id, data.first, false);
    const std::vector<std::uint32_t>& values = expected.at(stores++);
    if (found.isRelative || std::ranges::any_of(found.values, [](const auto& value) { return !value; }))
      continue;
    ++known;
    EXPECT_EQ(found.values, std::vector<std::optional<std::uint32_t>>(values.begin(), values.end()))
        << program.describe(program.instructions[id].site);
  }
  EXPECT_EQ(stores, Expressions);
  EXPECT_GE(known, Expressions * 9 / 10);
}

INSTANTIATE_TEST_SUITE_P(Gpus, Evaluator,
                         ::testing::Values(Case{"gfx803", 64, 1}, Case{"gfx900", 64, 2},
                                           Case{"gfx90a", 64, 3}, Case{"gfx942", 64, 4},
                                           Case{"gfx950", 64, 5}, Case{"gfx1010", 32, 6},
                                           Case{"gfx1030", 64, 7}, Case{"gfx1100", 32, 8},
                                           Case{"gfx1151", 64, 9}, Case{"gfx1200", 32, 10},
                                           Case{"gfx1250", 32, 11}),
                         [](const auto& info) { return info.param.gpu; });

} // namespace
} // namespace wavelens::testing
