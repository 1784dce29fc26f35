// Assembly through the C preprocessor.
#include "features/definition.h"
#include "features/hover.h"
#include "program/preprocessing.h"
#include "target/configuration.h"
#include "text/preprocessor_lines.h"
#include "text/strings.h"
#include "unit/features/editing.h"

#include <gmock/gmock.h>

namespace wavelens::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

FileSystem with(std::initializer_list<std::pair<std::string, std::string>> texts) {
  FileSystem files;
  for (const auto& [name, text] : texts)
    files.open(std::make_shared<SourceFile>("/tests/" + name, text));
  return files;
}

Options defining(std::map<std::string, std::string> defines) {
  Options options = on("gfx942");
  options.defines = std::move(defines);
  return options;
}

std::vector<std::string> stepsOf(const Snapshot& snapshot, std::string_view code) {
  const Diagnostic& diagnostic = diagnosticOf(snapshot, code);
  std::vector<std::string> steps{std::string(snapshot.file->slice(diagnostic.range))};
  for (const Related& step : diagnostic.related)
    if (step.isExpansion)
      steps.emplace_back(snapshot.program().files[step.location.file]->slice(step.location.range));
  return steps;
}

std::vector<std::string> inactiveIn(const Snapshot& snapshot, FileId file = CheckedFile) {
  std::vector<std::string> texts;
  for (const Range range : preprocessedFile(snapshot.program(), file)->inactive)
    texts.emplace_back(snapshot.program().files[file]->slice(range));
  return texts;
}

const std::string Load = "k:\n  global_load_dword v1, v0, s[0:1]\n";
const std::string Conditional =
    Load + "#if DEBUG > 1\n  s_waitcnt vmcnt(0)\n#endif\n  v_add_f32 v2, v1, v1\n  s_endpgm\n";

TEST(Preprocessor, ReadsOnlyTheActiveBranch) {
  EXPECT_THAT(findings(*snapshotOf(Conditional, on("gfx942"), "a.S")), ElementsAre("6 missing-wait"));
  EXPECT_THAT(findings(*snapshotOf(Conditional, defining({{"DEBUG", "2"}}), "a.S")), IsEmpty());
  EXPECT_THAT(findings(*snapshotOf("// wavelens: -DDEBUG=1+1\n" + Conditional, on("gfx942"), "a.S")),
              IsEmpty());
  for (const char* project : {R"({"defines": {"DEBUG": 2}})", R"({"defines": ["DEBUG=2"]})"})
    EXPECT_THAT(findings(*snapshotOf(Conditional, on("gfx942"), "a.S", with({{".wavelens.json", project}}))),
                IsEmpty());
}

TEST(Preprocessor, TakesAStrongerSourcesDefinition) {
  const FileSystem files =
      with({{".wavelens.json", R"({"defines": {"A": 1, "B": "v4", "C": true, "D": false}})"}});
  const Configuration found = configure(SourceFile("/tests/a.S", "; wavelens: -D 'F(x)=x' -DB=v5 -D1x\n"),
                                        Language::Assembly, defining({{"A", "2"}}), {}, files);
  EXPECT_EQ(found.options.defines,
            (std::map<std::string, std::string>{{"A", "2"}, {"B", "v5"}, {"C", "1"}, {"F(x)", "x"}}));
  EXPECT_THAT(found.diagnostics.at(0).message, HasSubstr("'1x' does not define a macro"));
}

TEST(Preprocessor, LeavesOtherFilesAlone) {
  const std::string remarks =
      "# if the load is done\n# include the bias\n# define the loop\nk:\n  s_endpgm\n";
  EXPECT_FALSE(check(remarks, on("gfx942"), "a.s")->program().preprocessing);
  EXPECT_FALSE(check("k:\n  s_endpgm\n", defining({{"N", "1"}}), "a.S")->program().preprocessing);
  EXPECT_TRUE(check("k:\n  s_nop N\n  s_endpgm\n", defining({{"N", "1"}}), "a.S")->program().preprocessing);
  EXPECT_THAT(findings(*snapshotOf(Conditional, on("gfx942"), "a.s")), ElementsAre("6 missing-wait"));
}

TEST(Preprocessor, TakesCommentsAndLineEndsAsPeopleSaveThem) {
  std::string text = "; it's \xE9 \"odd\n#define USE \\\n  v_add_f32 v2, /* a\n b */ v1, v1\n" + Load +
                     "  USE // x\n  s_endpgm";
  EXPECT_THAT(findings(*snapshotOf(text, on("gfx942"), "a.S")), ElementsAre("7 missing-wait"));
  for (std::size_t at = 0; (at = text.find('\n', at)) != std::string::npos; at += 2)
    text.insert(at, "\r");
  EXPECT_THAT(findings(*snapshotOf(text, on("gfx942"), "a.S")), ElementsAre("7 missing-wait"));
}

TEST(Preprocessor, KeepsTheIndentationOfMetadata) {
  check(R"(; figure: _amdgpu_cs_main ldsSize=48
#define SIZE 48
_amdgpu_cs_main:
  s_endpgm
.amdgpu_pal_metadata
---
amdpal.pipelines:
  - .hardware_stages:
      .cs:
        .lds_size: SIZE
...
.end_amdgpu_pal_metadata
)",
        on("gfx1100", "amdgcn--amdpal"), "a.S");
}

TEST(Preprocessor, MapsPlacesThroughMacrosAndIncludes) {
  const FileSystem files =
      with({{"inc/m.h", "#pragma once\n#define ADD(a) v_add_f32 a, v1, v1\n#include \"n.h\"\n"},
            {"inc/n.h", ".macro use to\n  ADD(\\to)\n.endm\n"},
            {"body.h", "  s_nop 0\n  v_mov_b32 v0, v999\n"}});
  Options options = on("gfx942");
  options.includeDirs = {"/tests/inc"};
  const SnapshotRef snapshot =
      snapshotOf("#include <m.h>\n#include \"m.h\"\n" + Load + "  use v2\n#include \"body.h\"\n  s_endpgm\n",
                 options, "a.S", files);
  EXPECT_THAT(stepsOf(*snapshot, "missing-wait"), ElementsAre("use v2", "ADD(\\to)", "v_add_f32 a, v1, v1"));
  EXPECT_THAT(stepsOf(*snapshot, "llvm"), ElementsAre("#include \"body.h\"", "v999"));
  EXPECT_THAT(snapshot->dependencies, ::testing::IsSupersetOf({"/tests/inc/n.h", "/tests/m.h"}));
}

TEST(Preprocessor, FindsTheTargetInTheActiveBranch) {
  const std::string text = "#ifdef OLD\n.amdgcn_target \"amdgcn-amd-amdhsa--gfx906\"\n#else\n"
                           ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1100\"\n#endif\nk:\n  s_endpgm\n";
  EXPECT_EQ(check(text, {}, "a.S")->analysis.target.cpu, "gfx1100");
  EXPECT_EQ(check(text, {.defines = {{"OLD", ""}}}, "a.S")->analysis.target.cpu, "gfx906");
  EXPECT_EQ(snapshotOf("#ifdef __gfx90a__\nk:\n  s_endpgm\n#endif\n", {}, "a.S")->analysis.target.cpu,
            "gfx90a");
}

TEST(Preprocessor, NeverFixesInsideAMacro) {
  const auto mended = [](const std::string& head, const std::string& code) {
    const std::string text = fixed(*snapshotOf(head + Load + code, on("gfx942"), "a.S"), "missing-wait");
    EXPECT_TRUE(text.starts_with(head + Load));
    return text.substr(head.size() + Load.size());
  };
  EXPECT_EQ(mended("#define USE(a) v_add_f32 v2, a, a\n", "  USE(v1)\n"),
            "  s_waitcnt vmcnt(0)\n  USE(v1)\n");
  EXPECT_EQ(mended("#define N 1\n", "  s_waitcnt vmcnt(N)\n  v_mov_b32 v2, v1\n"),
            "  s_waitcnt vmcnt(N)\n  s_waitcnt vmcnt(0)\n  v_mov_b32 v2, v1\n");
  EXPECT_EQ(mended("#define R v1\n", "  s_waitcnt vmcnt(1)\n  v_mov_b32 v2, R\n"),
            "  s_waitcnt vmcnt(0)\n  v_mov_b32 v2, R\n");
  const SnapshotRef labelled =
      snapshotOf("#define L x: v_mov_b32 v2, v1\n" + Load + "  L\n", on("gfx942"), "a.S");
  EXPECT_THAT(diagnosticOf(*labelled, "missing-wait").fixes, IsEmpty());
  const SnapshotRef misspelt = snapshotOf("#define M v_mov_b3\nM v0, 0\n", on("gfx942"), "a.S");
  EXPECT_THAT(diagnosticOf(*misspelt, "llvm").fixes, IsEmpty());
}

TEST(Preprocessor, CallsInactiveWhatNoInclusionRead) {
  const FileSystem files = with({{"h.h", "#if N == 1\na=1\n#elif N == 2\na=2\n#else\na=3\n#endif\n"}});
  const SnapshotRef snapshot =
      check("#define N 1\n#include \"h.h\"\n#undef N\n#define N 2\n#include \"h.h\"\n"
            "#if 0 && \\\n 1\nx\ny\n#endif\n#if 0\n#endif\n",
            on("gfx942"), "a.S", files);
  EXPECT_THAT(inactiveIn(*snapshot), ElementsAre("x\ny"));
  EXPECT_THAT(inactiveIn(*snapshot, 1), ElementsAre("a=3"));
}

TEST(Preprocessor, SaysEachOfItsOwnErrorsOnce) {
  check("#include \"gone.h\" // expect: llvm\nk:\n  FROM_THERE(1)\n  s_endpgm\n", on("gfx942"), "a.S");
  check("#ifndef N // expect: llvm\nk:\n  s_endpgm\n", on("gfx942"), "a.S");
  EXPECT_EQ(diagnosticOf(*snapshotOf("#error set N\n", on("gfx942"), "a.S"), "llvm").message, "set N");
  check("#define A\n#pragma clang __debug crash\nk:\n  s_endpgm\n", on("gfx942"), "a.S");
}

TEST(Preprocessor, KeepsToTheLimits) {
  const auto limitOf = [](const std::string& text) {
    const auto file = std::make_shared<SourceFile>("/tests/a.S", text);
    return diagnosticOf(*engine().analyse({.file = file, .chosen = on("gfx942"), .limits = {.fileMiB = 1}}),
                        "limit")
        .message;
  };
  EXPECT_THAT(limitOf("#include \"a.S\"\n"), HasSubstr("nested more than 64 deep"));
  EXPECT_THAT(limitOf("#include \"/dev/null\"\n"), HasSubstr("not a regular file"));
  std::string doubling = "#define M0 " + std::string(1000, 'x') + "\n";
  for (int i = 1; i < 30; ++i)
    doubling += concat("#define M", i, " M", i - 1, " M", i - 1, '\n');
  EXPECT_THAT(limitOf(doubling + "M29\n"), HasSubstr("larger than the limit of 1 MiB"));
}

TEST(Preprocessor, ShowsAndFindsAMacro) {
  Editing editing("#define ADD(a) v_add_f32 a, v0, v0\nk:\n  A^DD(v1)\n  s_endpgm\n", "a.S");
  editing.analysed();
  const std::string hover = getHover(editing.subject(), editing.cursor).value().markdown;
  EXPECT_THAT(hover, HasSubstr("#define ADD(a) v_add_f32 a, v0, v0"));
  EXPECT_THAT(hover, HasSubstr("v_add_f32 v1, v0, v0"));
  EXPECT_THAT(editing.marking(findDefinitions(editing.subject(), editing.cursor)),
              HasSubstr("#define «ADD»(a)"));
}

TEST(LineMarkers, NameWhereAFindingWasWritten) {
  const SnapshotRef snapshot = snapshotOf("# 1 \"<built-in>\" 1\n# 4 is a remark\n# 7 \"src/k.S\" 2\n" +
                                              Load + "# 20 \"a\\\\b.h\" 1\n\n v_mov_b32 v2, v1\n",
                                          on("gfx942"));
  std::vector<std::string> places;
  for (const Related& related : diagnosticOf(*snapshot, "missing-wait").related)
    if (related.source)
      places.push_back(concat(related.source->path, ':', related.source->line, ':', related.source->column));
  EXPECT_THAT(places, ElementsAre("/tests/a\\b.h:21:2", "/tests/src/k.S:8:3"));
  EXPECT_EQ(lineMarkersIn("# 3 \"a\"\n#line 9\n").at(1).path, "a");
}

} // namespace
} // namespace wavelens::testing
