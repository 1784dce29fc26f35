// Which source of options wins, and what is said about wrong ones.
#include "target/configuration.h"
#include "target/project_file.h"
#include "target/target_id.h"

#include <gmock/gmock.h>

namespace wavelens {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

struct Sources {
  std::string name = "k.s";
  Options chosen;
  std::string project;
  Options fallback;
};

Configuration configured(std::string text, const Sources& sources = {}) {
  FileSystem files;
  if (!sources.project.empty())
    files.open(std::make_shared<SourceFile>("/absent/.wavelens.json", sources.project));
  const SourceFile file("/absent/" + sources.name, std::move(text));
  return configure(file, *languageOfPath(sources.name), sources.chosen, sources.fallback, files);
}

std::string cpuAndOrigin(const Configuration& configuration) {
  return configuration.options.cpu + " from " + configuration.origin;
}

TEST(Configuration, EachSourceBeatsTheNext) {
  const std::string comment = "; wavelens: --mcpu=gfx906\n";
  const std::string run = "// RUN: llvm-mc -mcpu=gfx908 %s\n";
  const std::string stated = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx90a\"\n";
  Sources sources{
      .chosen = {.cpu = "gfx900"}, .project = R"({"mcpu": "gfx942"})", .fallback = {.cpu = "gfx950"}};
  EXPECT_EQ(cpuAndOrigin(configured(stated + run + comment, sources)), "gfx900 from command line");
  sources.chosen = {};
  EXPECT_EQ(cpuAndOrigin(configured(stated + run + comment, sources)), "gfx906 from wavelens comment");
  EXPECT_EQ(cpuAndOrigin(configured(stated + run, sources)), "gfx908 from RUN line");
  EXPECT_EQ(cpuAndOrigin(configured(stated, sources)), "gfx90a from .amdgcn_target");
  EXPECT_EQ(cpuAndOrigin(configured("", sources)), "gfx942 from .wavelens.json");
  sources.project = "";
  EXPECT_EQ(cpuAndOrigin(configured("", sources)), "gfx950 from settings");
  EXPECT_EQ(configured("").options.cpu, "");
}

TEST(Configuration, MergesValueByValue) {
  const Options options =
      configured(
          "/* wavelens: -I inc --defsym N=4 --defsym=M=0x10 --disable hazard */\n"
          "; RUN: llvm-mc -triple amdgcn--amdpal -mattr=+wavefrontsize64 -mattr cumode %s\n",
          {.chosen = {.cpu = "GFX1030", .defsyms = {{"N", 8}}},
           .project =
               R"({"includeDirs": ["common"], "disabledChecks": ["missing-wait"], "mattr": "-cumode"})"})
          .options;
  EXPECT_EQ(options.cpu, "gfx1030");
  EXPECT_EQ(options.triple, "amdgcn-unknown-amdpal");
  EXPECT_EQ(options.features, "+wavefrontsize64,+cumode");
  EXPECT_THAT(options.includeDirs, ElementsAre("/absent/inc", "/absent/common"));
  EXPECT_EQ(options.defsyms, (std::map<std::string, std::int64_t>{{"M", 16}, {"N", 8}}));
  EXPECT_THAT(options.disabledChecks, ElementsAre("hazard", "missing-wait"));
}

TEST(Configuration, ReadsWhatEachLanguageStates) {
  EXPECT_EQ(cpuAndOrigin(configured("\t.amd_amdgpu_isa \"amdgcn-unknown-amdpal--gfx1010\"\r\n")),
            "gfx1010 from .amd_amdgpu_isa");
  EXPECT_EQ(cpuAndOrigin(configured("amdhsa.target:   'amdgcn-amd-amdhsa--gfx11-generic'")),
            "gfx11-generic from amdhsa.target");
  const std::string ir = "  target triple = \"amdgcn-amd-amdhsa\"\n"
                         "  ; \"target-cpu\"=\"gfx700\"\n"
                         "  attributes #0 = { \"target-cpu\"=\"gfx942\" }\n";
  for (const char* name : {"k.ll", "k.mir"}) {
    EXPECT_EQ(cpuAndOrigin(configured(ir, {name})), "gfx942 from target-cpu");
    EXPECT_EQ(configured(ir, {name}).options.triple, "amdgcn-amd-amdhsa");
  }
}

TEST(Configuration, PassesOverStatementsInCommentsAndMacros) {
  EXPECT_EQ(configured("; .amdgcn_target \"amdgcn-amd-amdhsa--gfx700\" for dir/*.s\n"
                       "/*\n.amdgcn_target \"amdgcn-amd-amdhsa--gfx803\"\n*/\n"
                       ".macro t gpu\n.amdgcn_target \"amdgcn-amd-amdhsa--\\gpu\"\n.endm\n"
                       ".amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"\n")
                .options.cpu,
            "gfx900");
}

TEST(Configuration, KeepsADirectivesTripleAsWritten) {
  EXPECT_EQ(configured(".amdgcn_target \"amdgcn--amdhsa--gfx900\"").options.triple, "amdgcn--amdhsa");
  EXPECT_EQ(configured(".amd_amdgpu_isa \"amdgcn----gfx900\"").options.triple, "amdgcn");
  EXPECT_EQ(configured(".amdgcn_target \"amdgcn-amd-amdhsa-unknown-gfx900\"").options.triple,
            "amdgcn-amd-amdhsa-unknown");
}

TEST(Configuration, TakesFeaturesFromTargetIds) {
  const std::string stated = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-\"";
  EXPECT_EQ(configured(stated).options.features, "+sramecc,-xnack");
  EXPECT_EQ(configured(stated, {.chosen = {.features = "+tgsplit"}}).options.features,
            "+tgsplit,+sramecc,-xnack");
  EXPECT_EQ(configured("", {.chosen = {.cpu = "gfx90a:xnack+"}}).options.features, "+xnack");
  // The assembler would refuse the directive under any setting of xnack.
  EXPECT_EQ(configured(".amdgcn_target \"amdgcn-amd-amdhsa--gfx90a\"",
                       {.fallback = {.features = "-xnack,+tgsplit"}})
                .options.features,
            "+tgsplit");
}

TEST(Configuration, ReadsAGpuInsideTheTriple) {
  const auto cpuOf = [](const std::string& triple, const std::string& rest = "") {
    return configured("target triple = \"" + triple + "\"\n" + rest, {"k.ll"}).options.cpu;
  };
  EXPECT_EQ(cpuOf("amdgpu11.00--amdpal"), "gfx1100");
  EXPECT_EQ(cpuOf("amdgpu9.0a"), "gfx90a");
  EXPECT_EQ(cpuOf("amdgpu9.4-amd-amdhsa"), "gfx9-4-generic");
  EXPECT_EQ(cpuOf("amdgpu11"), "gfx11-generic");
  EXPECT_EQ(cpuOf("amdgpu-amd-amdhsa"), "");
  EXPECT_EQ(cpuOf("amdgpu9.4", "attributes #0 = { \"target-cpu\"=\"gfx950\" }"), "gfx950");
  EXPECT_EQ(configured("; RUN: llc -mtriple=amdgpu9.4", {.fallback = {.cpu = "gfx1100"}}).options.cpu,
            "gfx9-4-generic");
  EXPECT_EQ(configured("", {.chosen = {.triple = "amdgpu11.00--amdpal"}}).options.triple,
            "amdgcn-unknown-amdpal");
}

TEST(RunLine, IsTheFirstThatCallsATool) {
  const Options options =
      configured("# RUN: rm -rf %t\n"
                 "# RUN: not --crash llc -march=amdgcn \\\r\n"
                 "# RUN:   -mcpu gfx1010 -O0 -run-pass a -run-pass=b 2>&1 <%s | FileCheck -mcpu=gfx700\n"
                 "# RUN: llc -mcpu=gfx900 -global-isel\n",
                 {"k.mir"})
          .options;
  EXPECT_EQ(options.triple, "amdgcn");
  EXPECT_EQ(options.cpu, "gfx1010");
  EXPECT_THAT(options.llvmFlags, ElementsAre("-O0", "-run-pass=a,b"));
}

TEST(RunLine, LetsOnlyTheAllowListThrough) {
  const Configuration result = configured(
      "; RUN: llc -mtriple=amdgcn -o out -info-output-file=out -load=a.so @more -I inc -global-isel=1 "
      "-amdgpu-module-splitting-print-module-dotcfg=out -amdgpu-x=../out -amdgpu-sched-strategy max-ilp "
      "--amdhsa-code-object-version=5 -amdgpu-dump-hsa-metadata -stop-after=greedy,1 %s && touch out",
      {"k.ll"});
  EXPECT_THAT(result.options.llvmFlags, ElementsAre("-global-isel=1", "-amdgpu-sched-strategy=max-ilp",
                                                    "-amdhsa-code-object-version=5", "-stop-after=greedy,1"));
  EXPECT_THAT(result.options.includeDirs, IsEmpty());
  EXPECT_THAT(result.diagnostics, IsEmpty());
}

TEST(RunLine, TakesNoPassesFromOpt) {
  const Options options =
      configured(
          "; RUN: opt -mtriple=amdgcn-- -passes='function(sroa)' -amdgpu-codegenprepare %s | llc -mcpu=fiji",
          {"k.ll"})
          .options;
  EXPECT_EQ(options.cpu, "fiji");
  EXPECT_THAT(options.llvmFlags, IsEmpty());
}

TEST(RunLine, YieldsItsPipelinePositionToAComment) {
  EXPECT_THAT(configured("# wavelens: -start-before=prologepilog\n# RUN: llc -O1 -run-pass=none", {"k.mir"})
                  .options.llvmFlags,
              ElementsAre("-start-before=prologepilog", "-O1"));
}

TEST(Configuration, NamesAnotherArchitecture) {
  EXPECT_EQ(configured("target triple = \"x86_64-linux-gnu\"", {"k.ll"}).otherArchitecture, "x86_64");
  EXPECT_EQ(configured("; RUN: llc -march=r600 -mcpu=cypress", {"k.ll"}).otherArchitecture, "r600");
  const Configuration arm =
      configured("\t.arch armv8-a\n", {.project = R"({"triple": "amdgcn", "typo": 1})"});
  EXPECT_EQ(arm.otherArchitecture, "arm");
  EXPECT_THAT(arm.diagnostics, IsEmpty());
  EXPECT_EQ(configured("target triple = \"x86_64\"", {"k.ll", {.triple = "amdgcn"}}).otherArchitecture, "");
}

TEST(Configuration, NamesADroppedGpuOnceOnItsLine) {
  const std::string text = "\n.amdgcn_target \"amdgcn-amd-amdhsa--gfx941\"\n";
  const Configuration result = configured(text, {.chosen = {.cpu = "gfx941"}});
  EXPECT_EQ(result.options.cpu, "gfx942");
  ASSERT_EQ(result.diagnostics.size(), 1U);
  EXPECT_EQ(result.diagnostics[0].severity, Severity::Error);
  EXPECT_EQ(result.diagnostics[0].range.begin, text.find("amdgcn-amd"));
  EXPECT_THAT(result.diagnostics[0].message, HasSubstr("gfx941"));
  EXPECT_EQ(result.diagnostics[0].fixes.at(0).edits.at(0).location.range.begin, text.find("gfx941"));
}

TEST(Configuration, GoesOnAfterWrongOptions) {
  const Configuration result =
      configured("; wavelens: --mcpu=gfx9999 --frob --defsym N -mattr=+nothing,+xnack\n"
                 "; wavelens: is a linter\n",
                 {.fallback = {.cpu = "gfx900"}});
  EXPECT_EQ(result.options.cpu, "gfx900");
  EXPECT_EQ(result.options.features, "+xnack");
  ASSERT_EQ(result.diagnostics.size(), 4U);
  for (const Diagnostic& diagnostic : result.diagnostics)
    EXPECT_EQ(diagnostic.code, "configuration");
}

TEST(Configuration, FindsAStatementAtAnyOffset) {
  for (std::size_t offset = 0; offset < 40; ++offset)
    for (const std::size_t rest : {0, 40})
      EXPECT_EQ(configured(std::string(offset, '\n') + "# RUN: llc -mcpu=gfx900" + std::string(rest, '\n'))
                    .options.cpu,
                "gfx900");
}

TEST(Configuration, RefusesEndlessOptions) {
  const Configuration result =
      configured("; wavelens: -mcpu=gfx900\n; wavelens: -I" + std::string(1 << 20, 'a'));
  EXPECT_EQ(result.options.cpu, "gfx900");
  EXPECT_THAT(result.diagnostics.at(0).message, HasSubstr("64 KiB"));
}

TEST(ProjectFile, AppliesOverridesInOrder) {
  const std::string project = R"({"mcpu": "gfx900", "defsyms": {"A": 1.0}, // comments are allowed
    "overrides": [{"files": "mi300", "mcpu": "gfx942", "defsyms": {"B": "0x2"}},
                  {"files": ["**/new_*.{s,inc}"], "mcpu": "gfx950"}]})";
  EXPECT_EQ(configured("", {.name = "k.s", .project = project}).options.cpu, "gfx900");
  EXPECT_EQ(configured("", {.name = "a/mi300/k.s", .project = project}).options.cpu, "gfx942");
  const Configuration last = configured("", {.name = "mi300/new_k.s", .project = project});
  EXPECT_EQ(last.options.cpu, "gfx950");
  EXPECT_EQ(last.options.defsyms.size(), 2U);
  EXPECT_THAT(last.consulted, ElementsAre("/absent/mi300/.wavelens.json", "/absent/.wavelens.json"));
}

TEST(ProjectFile, SaysWhatIsBroken) {
  const auto problemOf = [](const std::string& project) {
    const Configuration result = configured("s_nop 0", {.project = project});
    return result.diagnostics.size() == 1 ? result.diagnostics[0].message : "not one diagnostic";
  };
  EXPECT_THAT(problemOf("{\n\"mcpu\": }"), HasSubstr("/absent/.wavelens.json: parse error at line 2"));
  EXPECT_THAT(problemOf("[]"), HasSubstr("expected an object"));
  EXPECT_THAT(problemOf(R"({"cpu": "gfx900"})"), HasSubstr("unknown key \"cpu\""));
  EXPECT_THAT(problemOf(R"({"mcpu": 900})"), HasSubstr("must be a string"));
  EXPECT_THAT(problemOf(R"({"mcpu": "gfx9000"})"), HasSubstr("gfx9000"));
  EXPECT_THAT(problemOf(R"({"disabledChecks": ["hazards"]})"), HasSubstr("'hazards'"));
  EXPECT_THAT(problemOf(R"({"overrides": [{"mcpu": "gfx900"}]})"), HasSubstr("\"files\""));
  EXPECT_THAT(problemOf(R"({"llvmFlags": ["-load=a.so"]})"), HasSubstr("-load"));
}

TEST(ProjectFile, Globs) {
  EXPECT_TRUE(matchesGlob("*.s", "a/b/k.s"));
  EXPECT_TRUE(matchesGlob("a/**/k.s", "a/k.s"));
  EXPECT_TRUE(matchesGlob("./a/", "a/b/k.s"));
  EXPECT_FALSE(matchesGlob("a/*.s", "a/b/k.s"));
  EXPECT_FALSE(matchesGlob("b/*.s", "a/b/k.s"));
  EXPECT_FALSE(matchesGlob("[", "a/k.s"));
}

TEST(GpuInPath, IsTheLastThatLlvmKnows) {
  EXPECT_EQ(gpuNamedIn("/gfx900/gemm_GFX90A_fp16.s"), "gfx90a");
  EXPECT_EQ(gpuNamedIn("/gfx940/conv_gfx9_0_14.s"), "gfx942");
  EXPECT_EQ(gpuNamedIn("gfx11000.s"), "");
}

} // namespace
} // namespace wavelens
