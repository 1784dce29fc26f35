// Source lines, demangled names and spills in each output format.
#include "cli/scripted.h"
#include "unit/support/hip.h"

#include <filesystem>

namespace wavelens::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using Json = nlohmann::json;

constexpr std::string_view Program = R"(namespace ck {
template <int N> __attribute__((global, amdgpu_num_vgpr(24))) void blend(float* out, int n) {
  float sums[N];
  _Pragma("unroll") for (int j = 0; j < N; j++) sums[j] = out[__builtin_amdgcn_workitem_id_x() + j * 64];
  for (int i = 0; i < n; i++)
    _Pragma("unroll") for (int j = 0; j < N; j++) sums[j] = sums[j] * i + sums[(j + 1) % N];
  _Pragma("unroll") for (int j = 0; j < N; j++) out[__builtin_amdgcn_workitem_id_x() + j * 64] = sums[j];
}
template __attribute__((global)) void blend<32>(float*, int);
__attribute__((global)) void early(float* p) { float x;
  asm volatile("global_load_dword %0, %1, off" : "=v"(x) : "v"(p));
  *p = x + 1;
}
})";

class CompiledCode : public ::testing::Test {
protected:
  std::string output(std::vector<std::string> arguments) {
    arguments.push_back(object);
    return runWavelens(std::move(arguments), hip.folder().path()).output;
  }

  Hip hip{Program, "gfx900"};
  std::string object = hip.compile(Hip::Form::LinkedObject);
};

TEST_F(CompiledCode, HasItsSourceInEachFormat) {
  EXPECT_THAT(output({"check"}),
              AllOf(HasSubstr("\nk.hip:12:10: note: compiled from here\n  *p = x + 1;\n         ^\n"),
                    HasSubstr("\nk.hip:11:3: note: in the source: ")));
  std::filesystem::remove(hip.folder().path("k.hip"));
  EXPECT_THAT(output({"check"}), AllOf(HasSubstr("\nk.hip:12:10: note: "), Not(HasSubstr("x + 1"))));
  EXPECT_THAT(Json::parse(output({"check", "--format=json"}))["files"][0]["diagnostics"][0]["related"],
              ::testing::Contains(
                  Json{{"path", "k.hip"}, {"line", 12}, {"column", 10}, {"message", "compiled from here"}}));
  const Json place =
      Json::parse(output({"check", "--format=sarif"}))["runs"][0]["results"][0]["relatedLocations"]
          .back()["physicalLocation"];
  EXPECT_EQ(place["artifactLocation"]["uri"], "k.hip");
  EXPECT_EQ(place["region"]["startLine"], 11);
}

TEST_F(CompiledCode, HasItsNamesAndSpillsInTheReport) {
  EXPECT_THAT(output({"report", "--tree"}), AllOf(HasSubstr("ck::blend<32>"), HasSubstr("VGPRs to scratch: "),
                                                  HasSubstr(" from k.hip:"), Not(HasSubstr("_ZN2ck"))));
  EXPECT_THAT(output({"report", "--full-names"}),
              AllOf(HasSubstr("void ck::blend<32>(float*, int)"), HasSubstr("_ZN2ck5blendILi32EEEvPfi")));

  const Json blend =
      Json::parse(output({"report", "--format=json", "--function=*blend*"}))["files"][0]["functions"][0];
  EXPECT_EQ(blend["name"], "_ZN2ck5blendILi32EEEvPfi");
  EXPECT_EQ(blend["demangledName"], "void ck::blend<32>(float*, int)");
  EXPECT_EQ(blend["shortName"], "ck::blend<32>");
  EXPECT_EQ(blend["source"], (Json{{"path", "k.hip"}, {"line", 2}}));
  EXPECT_GT(blend["spills"]["vgprs"]["reloadsInLoops"], 0);
  int registers = 0;
  for (const Json& values : blend["registerPeak"]["values"])
    registers += values["registers"].get<int>();
  EXPECT_GE(registers, 32);
  EXPECT_EQ(registers, blend["registerPeak"]["registers"]);
}

} // namespace
} // namespace wavelens::testing
