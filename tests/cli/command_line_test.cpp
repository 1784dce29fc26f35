// `check` and `report` as a shell and a script see them.
#include "cli/process.h"
#include "cli/samples.h"
#include "text/strings.h"
#include "unit/support/paths.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringRef.h>
#include <nlohmann/json.hpp>

#include <filesystem>

namespace wavelens::testing {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

class CommandLine : public ::testing::Test {
protected:
  Outcome run(std::vector<std::string> arguments, std::string_view input = {}) {
    return runWavelens(std::move(arguments), folder.path(), input);
  }
  Json files(std::vector<std::string> arguments, std::string_view input = {}) {
    arguments.insert(arguments.begin(), {"check", "--format=json"});
    return Json::parse(run(arguments, input).output)["files"];
  }

  Folder folder;
};

TEST_F(CommandLine, PrintsLikeACompiler) {
  folder.write("a.s", TargetLine + "\t/* \xC3\xA9 */ v_mov_b33 v0, 1\n");
  const Outcome outcome = run({"check", "a.s"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.output, StartsWith("a.s:2:10: error: "));
  EXPECT_THAT(outcome.output,
              HasSubstr(" [llvm]\n        /* \xC3\xA9 */ v_mov_b33 v0, 1\n                ^"));
  EXPECT_THAT(run({"check", "--color=always", "a.s"}).output, HasSubstr("\x1b[1;31merror:"));
}

TEST_F(CommandLine, IsSilentOnACleanFile) {
  const Outcome outcome = run({"check", "-"}, "\xEF\xBB\xBF" + CleanKernel);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.output + outcome.errors, "");
}

TEST_F(CommandLine, RefusesWrongUsage) {
  folder.write("a.s", CleanKernel);
  for (const std::string option :
       {"--frob", "--mcpu=gfx9999", "--triple=x86_64", "--defsym=N", "--format=xml", "--disable=hazards",
        "--max-instructions=0", "--language=c"}) {
    const Outcome outcome = run({"check", option, "a.s"});
    EXPECT_EQ(outcome.status, 2) << option;
    EXPECT_THAT(outcome.errors, StartsWith("wavelens: ")) << option;
  }
  EXPECT_EQ(run({}).status, 2);
  EXPECT_EQ(run({"check"}).status, 2);
  EXPECT_EQ(run({"check", "--fix", "-"}).status, 2);
  EXPECT_THAT(run({"check", "--help"}).output, HasSubstr("Examples:"));
}

TEST_F(CommandLine, GoesOnWithoutAnUnknownFeature) {
  const Outcome outcome = run({"check", "--format=json", "-mattr=+nothing,+tgsplit", "-"}, CleanKernel);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.errors, HasSubstr("no feature +nothing"));
  EXPECT_EQ(Json::parse(outcome.output)["files"][0]["target"]["features"], "+tgsplit");
}

TEST_F(CommandLine, GoesOnAfterAnUnreadableFile) {
  folder.write("a.s", Typo);
  const Outcome outcome = run({"check", "--format", "json", "absent.s", "a.s"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.errors, HasSubstr("absent.s: No such file"));
  const Json result = Json::parse(outcome.output);
  EXPECT_EQ(result["files"][0]["path"], "a.s");
  EXPECT_EQ(result["unreadable"][0]["path"], "absent.s");
}

TEST_F(CommandLine, TakesAPastedCommandLine) {
  folder.write("inc/n.inc", "s_nop N\n");
  folder.write("a.s", ".include \"n.inc\"\n");
  const Json file =
      files({"-triple", "amdgcn--amdpal", "-mcpu=gfx1030", "-mattr", "-cumode", "-mattr=+wavefrontsize64",
             "-Iinc", "-defsym", "N=1", "-filetype=obj", "-O2", "a.s", "-o", "a.o"})[0];
  EXPECT_EQ(file["diagnostics"], Json::array());
  EXPECT_EQ(file["target"],
            Json::parse(R"({"triple": "amdgcn-unknown-amdpal", "cpu": "gfx1030", "waveSize": 64,
                                            "features": "-cumode,+wavefrontsize64", "origin": "command line"})"));
  EXPECT_FALSE(fs::exists(folder.path("a.o")));
}

TEST_F(CommandLine, GivesFiguresAsJson) {
  const Json file = files({"-"}, ShortKernel)[0];
  EXPECT_EQ(file["language"], "asm");
  EXPECT_EQ(file["diagnostics"][0]["code"], "scratch-too-small");
  EXPECT_EQ(file["diagnostics"][0]["severity"], "warning");
  EXPECT_EQ(file["diagnostics"][0]["line"], 11);
  const Json expected =
      Json::parse(R"({"name": "spill", "line": 5, "kind": "kernel", "frameSize": 64, "scratchSize": 64,
      "scratchPerWave": 4096, "unbounded": [], "calls": [], "vgprs": 2, "srsrc": null, "gitPointer": null})");
  for (const auto& entry : expected.items())
    EXPECT_EQ(file["functions"][0].at(entry.key()), entry.value()) << entry.key();
}

TEST_F(CommandLine, DisablesChecksAndSetsLimits) {
  EXPECT_EQ(run({"check", "--disable=hazard,scratch-too-small", "-"}, ShortKernel).status, 0);
  EXPECT_EQ(files({"--max-instructions=2", "-"}, CleanKernel)[0]["diagnostics"][0]["code"], "limit");
  folder.write("large.s", std::string(2 << 20, '\n'));
  EXPECT_EQ(files({"--max-file-mib", "1", "large.s"})[0]["diagnostics"][0]["code"], "limit");
}

TEST_F(CommandLine, KeepsAFilesTextHarmless) {
  const std::string name = folder.write("a\x1b.s", TargetLine + ".error \"\x1b[2J \xE9 \xE2\x80\xAE\"\n");
  for (const char* format : {"text", "json", "sarif"}) {
    const std::string output = run({"report", "--format", format, name}).output;
    EXPECT_THAT(output, HasSubstr("[2J"));
    EXPECT_TRUE(std::all_of(output.begin(), output.end(), [](char c) {
      return c == '\n' || (c >= ' ' && c <= '~');
    })) << output;
  }
}

TEST_F(CommandLine, SearchesAFolderInOrder) {
  for (const char* name : {"z.s", "sub/b.S", "a.s", ".hidden/c.s", "part.inc", "notes.txt"})
    folder.write(name, Typo);
  folder.write("x86.ll", "target triple = \"x86_64-linux-gnu\"\n");
  folder.write("x86.s", "twice:\n  leal (%rdi,%rdi), %eax\n  retq\n");
  fs::create_directory_symlink(folder.path(), folder.path("sub/loop"));
  std::vector<std::string> paths;
  for (const Json& file : files({"-j4", "--mcpu=gfx942", ".", "a.s"}))
    paths.push_back(file["path"]);
  EXPECT_THAT(paths, ElementsAre("a.s", "sub/b.S", "z.s"));
  EXPECT_EQ(run({"check", "-j4", "."}).output, run({"check", "-j1", "."}).output);
}

TEST_F(CommandLine, WritesSarif) {
  folder.write("my kernel.s", ShortKernel);
  const Json log = Json::parse(run({"check", "--format=sarif", "my kernel.s", "absent.s"}).output);
  EXPECT_EQ(log["version"], "2.1.0");
  const Json& first = log["runs"][0];
  const Json& result = first["results"].at(0);
  EXPECT_EQ(result["level"], "warning");
  EXPECT_THAT(first["tool"]["driver"]["rules"].dump(), HasSubstr(result["ruleId"].dump()));
  for (const Json& rule : first["tool"]["driver"]["rules"])
    for (const char* part : {"fullDescription", "help"})
      EXPECT_GT(rule.at(part).at("text").dump().size(), rule["shortDescription"]["text"].dump().size() + 20)
          << rule;
  EXPECT_EQ(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "my%20kernel.s");
  EXPECT_EQ(result["locations"][0]["physicalLocation"]["region"]["startLine"], 11);
  EXPECT_EQ(result["fixes"][0]["artifactChanges"][0]["replacements"][0]["insertedContent"]["text"], "64");
  EXPECT_EQ(first["invocations"][0]["executionSuccessful"], false);
}

TEST_F(CommandLine, FixesKeepLineEndsEncodingModeAndLinks) {
  const auto asSaved = [](const std::string& text) {
    std::string saved = "\xEF\xBB\xBF; caf\xE9\r\n";
    for (const char c : text)
      saved += c == '\n' ? "\r\n" : std::string(1, c);
    return saved;
  };
  constexpr fs::perms Mode = fs::perms::owner_all | fs::perms::group_read;
  fs::permissions(folder.write("real/a.s", asSaved(ShortKernel)), Mode);
  fs::create_symlink("real/a.s", folder.path("a.s"));
  const Outcome outcome = run({"check", "--fix", "a.s"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.errors, "Fixed 1 problem.\n");
  EXPECT_EQ(folder.read("real/a.s"), asSaved(CleanKernel));
  EXPECT_EQ(fs::status(folder.path("real/a.s")).permissions(), Mode);
  EXPECT_TRUE(fs::is_symlink(folder.path("a.s")));
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path("real")), {}), 1);
}

TEST_F(CommandLine, ChecksCodeObjectsAndLeavesThemAlone) {
  const std::vector<std::string> assemble{
      llvmTool("llvm-mc"), "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-filetype=obj", "-o", "a.o"};
  ASSERT_EQ(runProgram(assemble, folder.path(), ShortKernel).status, 0);
  ASSERT_EQ(
      runProgram({llvmTool("llvm-mc"), "-triple=x86_64", "-filetype=obj", "-o", "host.o"}, folder.path())
          .status,
      0);
  const std::string bytes = folder.read("a.o");
  const Json found = files({"--fix", "."});
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0]["diagnostics"].at(0)["code"], "scratch-too-small");
  EXPECT_EQ(found[0]["diagnostics"][0]["fix"], nullptr);
  EXPECT_EQ(folder.read("a.o"), bytes);
  EXPECT_EQ(files({"-"}, bytes)[0]["functions"], found[0]["functions"]);
  EXPECT_THAT(run({"check", "host.o"}).errors, HasSubstr("not an AMDGPU code object"));
  EXPECT_EQ(run({"check", "-"}, bytes.substr(0, 100)).status, 2);
}

TEST_F(CommandLine, ThePreCommitHookOfTheDocsStopsACommit) {
  const std::string docs = runProgram({"cat", projectPath("docs/ci.md")}, ".").output;
  const std::size_t begin = docs.find("#!/bin/sh");
  ASSERT_EQ(runProgram({"git", "init", "-q"}, folder.path()).status, 0);
  const std::string hook = folder.write("hook", docs.substr(begin, docs.find("```", begin) - begin));
  const std::string path =
      concat("PATH=", fs::path(productBinary()).parent_path().string(), ':', std::getenv("PATH"));
  const auto stage = [&](std::string_view name, const std::string& text) {
    runProgram({"git", "add", folder.write(name, text)}, folder.path());
  };
  const auto passes = [&] { return runProgram({"env", path, "sh", hook}, folder.path()).status == 0; };
  EXPECT_TRUE(passes());
  stage("host.ll", "define void @f() {\n  ret void\n}\n");
  stage("my kernel.s", ShortKernel);
  folder.write("my kernel.s", CleanKernel);
  EXPECT_FALSE(passes()) << "what is staged counts, not the working tree";
  stage("my kernel.s", kernelWithScratch("SIZE") + ".include \"size.inc\"\n");
  stage("size.inc", ".set SIZE, 64\n");
  folder.write("size.inc", ".set SIZE, 16\n");
  EXPECT_TRUE(passes());
  ASSERT_EQ(runProgram({"git", "-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-qm", "a"},
                       folder.path())
                .status,
            0);
  stage("size.inc", ".set SIZE, 16\n");
  EXPECT_FALSE(passes()) << "a change to an included file counts";
}

/// Functions f0, f1 and so on, each of which calls the next; the last calls the first.
std::string callCycle(int length) {
  std::string text = TargetLine + ".text\n";
  for (int i = 0; i < length; ++i)
    text += concat(".type f", i, ",@function\nf", i, ":\n  s_getpc_b64 s[4:5]\n  s_add_u32 s4, s4, f",
                   (i + 1) % length, "@rel32@lo+4\n  s_addc_u32 s5, s5, f", (i + 1) % length,
                   "@rel32@hi+12\n  s_swappc_b64 s[30:31], s[4:5]\n  s_endpgm\n");
  return text;
}

TEST_F(CommandLine, ReportsATable) {
  const std::string output = run({"report", "-"}, CleanKernel).output;
  EXPECT_THAT(output, StartsWith("<stdin>: gfx942 (from .amdgcn_target)"));
  EXPECT_THAT(output, ContainsRegex("spill +kernel +64 +64 +64 +4096 +2 "));
  EXPECT_THAT(output, Not(HasSubstr("call tree")));
}

TEST_F(CommandLine, ReportsALargeCycleAsATreeOfLinearSize) {
  constexpr int Length = 2000;
  folder.write("a.s", callCycle(Length));
  const std::string output = run({"report", "--tree", "a.s"}).output;
  EXPECT_THAT(output, HasSubstr("\n  f0  frame 0, stack at least 0\n    f1  frame 0"));
  EXPECT_THAT(output, HasSubstr("[depth 2000] f0  frame 0, stack at least 0 (recursion)\n"));
  EXPECT_LT(output.size(), Length * 1000U);
}

TEST_F(CommandLine, NamesWhyAFileIsNotRead) {
  std::string utf16 = "\xFF\xFE";
  for (const char c : CleanKernel)
    utf16 += {c, '\0'};
  folder.write("wide/a.s", utf16);
  folder.write("notes/a.s", "Remember the milk.\n");
  for (const auto& [path, cause] : {std::pair("wide/a.s", "UTF-16"),
                                    {"wide", "UTF-16"},
                                    {"-", "UTF-16"},
                                    {"notes/a.s", "nothing in it looks like AMDGPU code"}}) {
    const Outcome outcome = run({"check", path}, utf16);
    EXPECT_EQ(outcome.status, 2) << path;
    EXPECT_THAT(outcome.errors, HasSubstr(cause));
  }
  EXPECT_THAT(run({"check", "-"}, TargetLine + ".include \"wide/a.s\"\n").output, HasSubstr("UTF-16"));
  EXPECT_EQ(run({"check", "notes"}).status, 0);
  EXPECT_EQ(run({"check", "--disable=target-unknown", "notes/a.s"}).status, 0);
  const Outcome host = run({"check", "-"}, "twice:\n  leal (%rdi,%rdi), %eax\n  retq\n");
  EXPECT_EQ(host.status, 0);
  EXPECT_THAT(host.output, HasSubstr("this file is for x86"));
}

TEST_F(CommandLine, GoesUpFromALinkAsTheSystemDoes) {
  folder.write("real/deep/a.s", TargetLine + ".include \"../end.inc\"\n");
  folder.write("real/end.inc", "s_endpgm\n");
  folder.write("real/k.s", ShortKernel);
  folder.write("k.s", ShortKernel);
  fs::create_directory_symlink("real/deep", folder.path("link"));
  EXPECT_EQ(run({"check", "link/a.s"}).status, 0);
  EXPECT_EQ(run({"check", "--fix", "link/../k.s"}).status, 0);
  EXPECT_EQ(folder.read("real/k.s"), CleanKernel);
  EXPECT_EQ(folder.read("k.s"), ShortKernel);
}

TEST_F(CommandLine, FoldsAFunctionsRepeatsOfOneRule) {
  std::string moves;
  for (int i = 0; i < 6; ++i)
    moves += "v_mov_b32_dpp v1, v1 row_shr:1\n";
  folder.write("a.s",
               concat(TargetLine, "first:\n", moves,
                      "v_readfirstlane_b32 s0, v0\nglobal_store_dword v0, v1, s[0:1]\ns_endpgm\nsecond:\n",
                      moves, "s_endpgm\n"));
  const auto warningsIn = [](const Outcome& outcome) {
    return llvm::StringRef(outcome.output).count("warning:");
  };
  const Outcome outcome = run({"check", "a.s"});
  EXPECT_EQ(warningsIn(outcome), 7U) << outcome.output;
  EXPECT_THAT(outcome.output, ContainsRegex("a.s:7:1: note: 2 more of '[^']+' in first, up to line 8; "));
  EXPECT_EQ(outcome.errors, "0 errors and 11 warnings in 1 file:\n  hazard: 11 warnings\n");
  EXPECT_EQ(warningsIn(run({"check", "--no-fold", "a.s"})), 11U);
  EXPECT_EQ(files({"a.s"})[0]["diagnostics"].size(), 11U);
}

TEST_F(CommandLine, SaysAtWhichLevelItCompiled) {
  folder.write("a.ll", "define amdgpu_kernel void @k() {\n  ret void\n}\n");
  EXPECT_THAT(run({"report", "--mcpu=gfx942", "a.ll"}).output, HasSubstr(", compiled at -O2\n"));
  EXPECT_EQ(files({"--mcpu=gfx942", "-O0", "a.ll"})[0]["optimisationLevel"], "-O0");
}

TEST_F(CommandLine, ShowsNoFigureAsExactAboveUnreadCode) {
  const std::string text = concat(TargetLine, "k:\nv_mov_b33 v0, 0\ns_endpgm\n");
  EXPECT_THAT(run({"report", "-"}, text).output,
              ContainsRegex("k +kernel +>=0 +>=0 +>=0 +>=0 +>=0 +>=0 +>=6 +- +<=8/8"));
  const Json file = files({"-"}, text)[0];
  EXPECT_EQ(file["pipelineStackIsLowerBound"], true);
  for (const char* key : {"stackIsLowerBound", "registersAreLowerBound", "occupancyIsUpperBound"})
    EXPECT_EQ(file["functions"][0][key], true) << key;
}

} // namespace
} // namespace wavelens::testing
