// The launch, from each source that can state it, and what the IR says about it.
#include "lsp/settings.h"
#include "target/configuration.h"
#include "unit/support/check.h"

#include "llvm/Support/JSON.h"

#include <gmock/gmock.h>

namespace wavelens::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Size = std::array<unsigned, 3>;

Configuration configured(std::string text, std::string project = "{}") {
  FileSystem files;
  files.open(std::make_shared<SourceFile>("/absent/.wavelens.json", std::move(project)));
  return configure(SourceFile("/absent/k.s", std::move(text)), Language::Assembly, {}, {}, files);
}

std::string problemOf(const Configuration& configuration) {
  return configuration.diagnostics.size() == 1 ? configuration.diagnostics[0].message : "not one diagnostic";
}

TEST(LaunchOptions, ComeFromComments) {
  const SnapshotRef snapshot =
      check("; wavelens: --kernel b --workgroup-size=16,4 --arg n=-2\r\n"
            "; wavelens: --workgroup-size 256 --dynamic-lds=0 --arg 0x10=3 --arg n=1\r\n"
            "s_endpgm\r\n",
            {.cpu = "gfx900", .disabledChecks = {"configuration"}});
  const Launches& launches = snapshot->analysis.launches;
  EXPECT_EQ(launches.of("a"), (LaunchOptions{Size{256, 1, 1}, 0, {{"16", 3}, {"n", 1}}}));
  EXPECT_EQ(launches.of("b"), (LaunchOptions{Size{16, 4, 1}, 0, {{"16", 3}, {"n", -2}}}));
}

TEST(LaunchOptions, AStrongerSourceBeatsAKernelsOwnValue) {
  const std::string project = R"({"dynamicLds": 1, "args": {"m": 1},
    "kernels": {"k": {"workgroupSize": [8, 8], "dynamicLds": "0x100", "args": {"m": 2, "n": 2}}},
    "overrides": [{"files": "k.s", "args": {"n": 3}}, {"files": "other.s", "dynamicLds": 9}]})";
  EXPECT_EQ(configured("", project).options.launches.of("k"),
            (LaunchOptions{Size{8, 8, 1}, 256, {{"m", 2}, {"n", 3}}}));
  const Launches launches = configured("; wavelens: --workgroup-size 128", project).options.launches;
  EXPECT_EQ(launches.of("k"), (LaunchOptions{Size{128, 1, 1}, 256, {{"m", 2}, {"n", 3}}}));
  EXPECT_EQ(launches.of("other"), (LaunchOptions{Size{128, 1, 1}, 1, {{"m", 1}, {"n", 3}}}));
}

TEST(LaunchOptions, ComeFromTheSettings) {
  const llvm::json::Value section = llvm::cantFail(llvm::json::parse(
      R"({"launch": {"workgroupSize": 64, "dynamicLds": null, "args": [], "kernels": {"k": {"dynamicLds": 4}}}})"));
  std::vector<std::string> complaints;
  EXPECT_EQ(lsp::readSettings(*section.getAsObject(), {}, complaints).fallback.launches.of("k"),
            (LaunchOptions{Size{64, 1, 1}, 4}));
  EXPECT_THAT(complaints, IsEmpty());
}

TEST(LaunchOptions, MergeLatenciesOneByOne) {
  using Latencies = std::map<std::string, unsigned>;
  const std::string project =
      R"({"latencies": {"memory": 1, "lds": 2}, "kernels": {"k": {"latencies": {"lds": 3}}}})";
  EXPECT_EQ(configured("; wavelens: --latency memory=4", project).options.launches.of("k").latencies,
            (Latencies{{"memory", 4}, {"lds", 3}}));
  EXPECT_THAT(problemOf(configured("", R"({"latencies": {"l2": 1}})")), HasSubstr("does not give a latency"));

  const llvm::json::Value section = llvm::cantFail(llvm::json::parse(
      R"({"launch": {"latencies": {"barrier": 60}}, "inlayHints": {"stalls": true}, "codeLens": {"loops": false}})"));
  std::vector<std::string> complaints;
  const lsp::Settings settings = lsp::readSettings(*section.getAsObject(), {}, complaints);
  EXPECT_EQ(settings.fallback.launches.all.latencies, (Latencies{{"barrier", 60}}));
  EXPECT_TRUE(settings.inlayHints.stalls && !settings.loopLens);
}

TEST(LaunchOptions, SayWhatIsWrong) {
  for (const std::string size : {"0", "16x16", "1,2,3,4", "64,", "-64"})
    EXPECT_THAT(problemOf(configured("; wavelens: --workgroup-size=" + size)),
                HasSubstr("is not a workgroup size"));
  for (const std::string size : {"1025", "32,32,2", "4294967297"})
    EXPECT_THAT(problemOf(configured("; wavelens: --workgroup-size=" + size)), HasSubstr("at most 1024"));
  EXPECT_THAT(problemOf(configured("; wavelens: --dynamic-lds 4k")), HasSubstr("a number of bytes"));
  EXPECT_THAT(problemOf(configured("; wavelens: --arg n")), HasSubstr("NAME=VALUE"));
  EXPECT_THAT(problemOf(configured("; wavelens: --kernel")), HasSubstr("needs a value"));
  EXPECT_THAT(problemOf(configured("", R"({"workgroupSize": {"x": 4}})")), HasSubstr("not a workgroup size"));
  EXPECT_THAT(problemOf(configured("", R"({"args": [1]})")), HasSubstr("\"args\" must be an object"));
  EXPECT_THAT(problemOf(configured("", R"({"kernels": ["k"]})")), HasSubstr("an object for each kernel"));
  EXPECT_THAT(problemOf(configured("", R"({"kernels": {"k": {"mcpu": "gfx900"}}})")),
              HasSubstr("for the kernel k"));
}

TEST(ProjectFile, OfVersion1OpensWhole) {
  const Configuration result =
      configured("", R"({"$schema": "x", "triple": "amdgcn-amd-amdhsa", "mcpu": "gfx900",
    "mattr": "-xnack", "includeDirs": ["inc"], "defsyms": {"N": 4, "M": "0x10"}, "disabledChecks": ["hazard"],
    "llvmFlags": ["-O1"], // a comment
    "overrides": [{"files": ["*.s"], "mcpu": "gfx942"}]})");
  EXPECT_THAT(result.diagnostics, IsEmpty());
  EXPECT_EQ(result.options, (Options{.triple = "amdgcn-amd-amdhsa",
                                     .cpu = "gfx942",
                                     .features = "-xnack",
                                     .language = Language::Assembly,
                                     .includeDirs = {"/absent/inc"},
                                     .defsyms = {{"M", 16}, {"N", 4}},
                                     .llvmFlags = {"-O1"},
                                     .disabledChecks = {"hazard"}}));
}

TEST(LaunchInIr, IsReadForEveryAbi) {
  for (const auto& [triple, convention] :
       {std::pair("amdgcn-amd-amdhsa", "amdgpu_kernel"), std::pair("amdgcn--amdpal", "amdgpu_cs")}) {
    const SnapshotRef snapshot = snapshotOf(
        std::string("define ") + convention +
            R"( void @k() "amdgpu-flat-work-group-size"="64,64" !reqd_work_group_size !0 { ret void }
        !0 = !{i32 16, i32 2, i32 2})",
        on("gfx1030", triple), "test.ll");
    const CompiledFunction& facts = *functionNamed(*snapshot, "k").compiled;
    EXPECT_THAT(facts.workgroupSize.value_or(Size{}), ElementsAre(16, 2, 2));
    EXPECT_EQ(facts.mostWorkItems, 64U);
  }
}

TEST(LaunchInIr, ShowsWhetherLdsIsAdded) {
  const auto mayAdd = [](std::string_view text, std::string_view name = "test.ll") {
    return functionNamed(*snapshotOf(text, on("gfx900"), name), "k").compiled->mayHaveDynamicLds;
  };
  const std::string kernel = "define amdgpu_kernel void @k() { ret void }\n";
  EXPECT_FALSE(mayAdd("@fixed = addrspace(3) global [4 x i32] poison\n" + kernel));
  EXPECT_TRUE(mayAdd("@added = external addrspace(3) global [0 x i8]\n" + kernel));
  EXPECT_TRUE(mayAdd("define amdgpu_kernel void @k(ptr addrspace(3) %p) { ret void }"));
  EXPECT_TRUE(mayAdd("---\nname: k\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n", "test.mir"));
}

} // namespace
} // namespace wavelens::testing
