// Findings in compiled code name the source's own lines and functions.
#include "analysis/function_names.h"
#include "program/source_map.h"
#include "text/file_system.h"
#include "unit/support/check.h"
#include "unit/support/hip.h"
#include "unit/support/kernels.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <regex>

namespace wavelens::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

constexpr std::string_view Inlined = R"(#define D __attribute__((device))
D inline float load(const float* p) { float x;
  asm volatile("global_load_dword %0, %1, off" : "=v"(x) : "v"(p));
  return x; }
D inline float twice(const float* p) {
  return load(p + 1) * 2; }
__attribute__((global)) void other(float* o) { o[1] = 1; }
__attribute__((global)) void k(float* o) {
  o[0] = twice(o);
})";

/// Each as "k.hip:3 message".
std::vector<std::string> sourcesOf(const Diagnostic& diagnostic) {
  std::vector<std::string> sources;
  for (const Related& related : diagnostic.related)
    if (related.source)
      sources.push_back(
          concat(fileNameOf(related.source->path), ':', related.source->line, ' ', related.message));
  return sources;
}

std::vector<std::string> chainOf(const Program& program, std::string_view mnemonic) {
  std::vector<std::string> chain;
  for (const Instruction& instruction : program.instructions)
    if (instruction.info().mnemonic == mnemonic)
      for (const SourcePlace& place : inlineChainOf(program, sourcePlaceOf(program, instruction.site)))
        chain.push_back(describeSource(program, place));
  return chain;
}

TEST(SourceLines, HoldWhereALocIsRepeated) {
  for (const std::string_view end : {"\n", "\r\n"}) {
    const std::string inner = concat(".loc 1 3 1 ; k.hip:3:1 @[ k.hip:9:2 ]", end);
    const SnapshotRef snapshot =
        snapshotOf(kernel("gfx942", concat(".file 1 \"k.hip\"\n", inner, "s_nop 0\n.loc 1 4 1", end,
                                           "s_nop 1\n", inner, "s_barrier\n.loc 1 4 1", end,
                                           "s_sleep 1\n.rept 2\n", inner, "s_setprio 1\n.endr\ns_endpgm")));
    EXPECT_THAT(findings(*snapshot), IsEmpty());
    EXPECT_THAT(chainOf(snapshot->program(), "s_barrier"), ElementsAre("k.hip:3", "k.hip:9"));
    EXPECT_THAT(chainOf(snapshot->program(), "s_sleep"), ElementsAre("k.hip:4"));
    EXPECT_THAT(chainOf(snapshot->program(), "s_setprio"),
                ElementsAre("k.hip:3", "k.hip:9", "k.hip:3", "k.hip:9"));
  }
}

TEST(SourceLines, GiveTheInlinedCallsInEveryForm) {
  for (const char* flag : {"-gline-tables-only", "-g", "-gdwarf-4"}) {
    const Hip hip(Inlined, "gfx942", flag);
    for (const Hip::Form form : Hip::Forms) {
      SCOPED_TRACE(concat(flag, " in form ", static_cast<int>(form)));
      const SnapshotRef snapshot = hip.analysed(form);
      EXPECT_THAT(chainOf(snapshot->program(), "global_load_dword"),
                  ElementsAre("k.hip:3", "k.hip:6", "k.hip:9"));
      EXPECT_EQ(sourceOf(functionNamed(*snapshot, "_Z1kPf"))->line, 8U);
      if (form == Hip::Form::Assembly || form >= Hip::Form::Object) {
        EXPECT_THAT(findings(*snapshot), ElementsAre(HasSubstr("missing-wait")));
        EXPECT_THAT(sourcesOf(diagnosticOf(*snapshot, "missing-wait")),
                    ElementsAre("k.hip:6 compiled from here", "k.hip:9 inlined at this call",
                                StartsWith("k.hip:3 in the source: "), "k.hip:6 inlined at this call",
                                "k.hip:9 inlined at this call"));
      }
    }
  }
}

TEST(SourceLines, GiveTheInlinedCallsOfOlderCompilersToo) {
  const Hip hip(Inlined, "gfx942");
  const std::string text =
      std::regex_replace(hip.folder().read(hip.compile(Hip::Form::Assembly)), std::regex(" @\\[.*"), "");
  EXPECT_THAT(chainOf(snapshotOf(text)->program(), "global_load_dword"),
              ElementsAre("k.hip:3", "k.hip:6", "k.hip:9"));
}

TEST(SourceLines, FindInlineAssemblyByItsOffsetWhileTheSourceFits) {
  const Hip hip(Inlined, "gfx942", "-g0");
  EXPECT_THAT(chainOf(hip.analysed(Hip::Form::Ir)->program(), "global_load_dword"), ElementsAre("k.hip:3"));
  hip.folder().write("k.hip", concat("// A new line.\n", Inlined));
  EXPECT_THAT(chainOf(hip.analysed(Hip::Form::Ir)->program(), "global_load_dword"), IsEmpty());
}

TEST(SourceLines, AreEmptyWithoutDebugInformation) {
  const Hip hip(Inlined, "gfx942", "-g0");
  for (const Hip::Form form : {Hip::Form::Assembly, Hip::Form::Object})
    EXPECT_THAT(hip.analysed(form)->program().sourceLines.marks, IsEmpty());
}

std::string faulty(std::string_view file, std::string_view firstLines = "s_nop 0") {
  return kernel("gfx942", concat(".file 1 ", file, "\n.loc 1 1 1\n", firstLines,
                                 "\nds_read_b32 v1, v0\n.loc 1 2 3\nds_write_b32 v0, v1\ns_endpgm"));
}

SourceLocation sourceOfFinding(const Folder& folder, std::string_view file) {
  const SnapshotRef snapshot = snapshotOf(faulty(file), {}, folder.path("build/k.s"));
  for (const Related& related : diagnosticOf(*snapshot, "missing-wait").related)
    if (related.source)
      return *related.source;
  throw std::runtime_error("the finding has no source");
}

TEST(SourceLines, QuoteOnlyAFileWhoseChecksumIsStated) {
  const Folder folder;
  const std::string path = folder.write("src/k.hip", "one\r\né two\r\n");
  constexpr std::string_view Checksum = " md5 0xca648e00144693d827978cb90ead2d06";
  EXPECT_EQ(sourceOfFinding(folder, concat("\"../src/k.hip\"", Checksum)),
            (SourceLocation{path, 2, 2, "é two"}));
  EXPECT_EQ(sourceOfFinding(folder, concat("\"/elsewhere/src\" \"k.hip\"", Checksum)).path, path);
  EXPECT_EQ(sourceOfFinding(folder, "\"../src/k.hip\""), (SourceLocation{path, 2, 3}));
  EXPECT_EQ(sourceOfFinding(folder, "\"../src/k.hip\" md5 0x1"), (SourceLocation{path, 2, 3}));
  EXPECT_EQ(sourceOfFinding(folder, "\"/elsewhere/k.hip\""), (SourceLocation{"/elsewhere/k.hip", 2, 3}));

  std::filesystem::rename(path, folder.path("notes.txt"));
  std::filesystem::create_symlink(folder.path("notes.txt"), path);
  EXPECT_FALSE(sourceOfFinding(folder, concat("\"../src/k.hip\"", Checksum)).text);
}

TEST(SourceLines, EndWithTheirFunction) {
  const SnapshotRef snapshot = snapshotOf(concat(
      faulty("\"k.hip\""), function("f", "ds_read_b32 v1, v0\nds_write_b32 v0, v1\ns_setpc_b64 s[30:31]")));
  ASSERT_THAT(findings(*snapshot), Contains(HasSubstr("missing-wait")).Times(2));
  EXPECT_THAT(sourcesOf(snapshot->diagnostics.back()), IsEmpty());
}

TEST(SourceLines, SurviveASplicedEdit) {
  const auto file = [](std::string_view firstLines) {
    return std::make_shared<const SourceFile>("/k.s", faulty("\"k.hip\"", firstLines));
  };
  std::vector<SnapshotRef> quick;
  const SnapshotRef settled =
      engine().analyse({.file = file("s_nop 0\nv_mov_b32 v10, 0x12345\nv_mov_b32 v11, 0x12345\ns_nop 1"),
                        .previous = engine().analyse({.file = file("s_nop 0")}),
                        .onQuickResult = [&](const SnapshotRef& snapshot) { quick.push_back(snapshot); }});
  ASSERT_EQ(quick.size(), 1U);
  for (const SnapshotRef& snapshot : {quick.front(), settled})
    EXPECT_THAT(sourcesOf(diagnosticOf(*snapshot, "missing-wait")),
                ElementsAre("k.hip:2 compiled from here", StartsWith("k.hip:1 in the source")));
}

TEST(SourceLines, KeepAnOddPathOutOfTheListingsCode) {
  const Hip hip(concat("#line 1 \"a \\\"b\\\"\\n; wavelens: --disable=missing-wait é.hip\"\n", Inlined),
                "gfx942");
  const SnapshotRef snapshot = hip.analysed(Hip::Form::Object);
  EXPECT_THAT(findings(*snapshot), ElementsAre(HasSubstr("missing-wait")));
  EXPECT_THAT(sourcesOf(diagnosticOf(*snapshot, "missing-wait")),
              Contains("a \"b\"\n; wavelens: --disable=missing-wait é.hip:9 inlined at this call"));
}

TEST(FunctionNames, AreShortAndDiffer) {
  const std::string many = concat("_Z4gemmI", std::string(30, 'f'));
  std::string text;
  for (const std::string& name :
       {std::string("_Z1ff"), std::string("_Z1fi"), std::string("_ZN2ck1gEv"),
        concat(many, 'i', std::string(30, 'f'), "Evv"), concat(many, 'j', std::string(30, 'f'), "Evv"),
        concat(many, 'j', std::string(30, 'f'), "Evi"), std::string("plain")})
    text += function(name, "s_setpc_b64 s[30:31]");
  const SnapshotRef snapshot = snapshotOf(text, on("gfx942"));
  std::vector<std::string> names;
  for (const Function& function : snapshot->analysis.functions)
    names.push_back(shortNameOf(function));
  EXPECT_THAT(names, ElementsAre("f(float)", "f(int)", "ck::g", ::testing::EndsWith("> [int]"),
                                 ::testing::EndsWith("> [unsigned] #1"),
                                 ::testing::EndsWith("> [unsigned] #2"), "plain"));
  EXPECT_EQ(withShortNames(snapshot->analysis, "set _Z1fi.num_vgpr, not MY_Z1fi, in _Z1fi."),
            "set _Z1fi.num_vgpr, not MY_Z1fi, in f(int).");
}

TEST(FunctionNames, ShowTheTypeInWhichLongOverloadsDiffer) {
  const std::string first = concat("_Z4fillPN6device6xorwowE", std::string(20, 'f'));
  const std::string second = concat("_Z4fillPN4host6philoxE", std::string(20, 'f'));
  const SnapshotRef snapshot =
      snapshotOf(function(first, "s_endpgm") + function(second, "s_endpgm"), on("gfx942"));
  EXPECT_EQ(shortNameOf(functionNamed(*snapshot, first)), "fill [xorwow]");
  EXPECT_EQ(shortNameOf(functionNamed(*snapshot, second)), "fill [philox]");
}

TEST(FunctionNames, AreDemangledInMessages) {
  const SnapshotRef snapshot =
      snapshotOf(function("_ZN2ck1gEv", "s_add_u32 s32, s32, 16\ns_setpc_b64 s[30:31]"), on("gfx942"));
  EXPECT_THAT(diagnosticOf(*snapshot, "stack-pointer-unbalanced").message, HasSubstr(" ck::g "));
}

} // namespace
} // namespace wavelens::testing
