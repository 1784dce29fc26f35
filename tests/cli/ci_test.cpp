// Baselines, budgets, `diff`, and the commands of docs/ci.md.
#include "cli/samples.h"
#include "cli/scripted.h"
#include "text/file_system.h"
#include "text/strings.h"

#include <filesystem>

namespace wavelens::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

std::string kernel(std::string_view code, std::string_view name = "k", std::string_view directives = "") {
  return concat(
      ".text\n.globl \"", name, "\"\n.p2align 8\n.type \"", name, "\",@function\n\"", name, "\":\n", code,
      "\ns_endpgm\n.rodata\n.p2align 6\n.amdhsa_kernel \"", name,
      "\"\n.amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_kernarg_size 8\n.amdhsa_next_free_vgpr 64\n"
      ".amdhsa_next_free_sgpr 16\n.amdhsa_accum_offset 64\n",
      directives, "\n.end_amdhsa_kernel\n");
}

/// It lacks a wait.
std::string fault(std::string_view sgpr = "s4") {
  return concat("s_load_dword ", sgpr, ", s[0:1], 0\nv_mov_b32 v0, ", sgpr, '\n');
}

std::string withVgprs(int vgprs, std::string_view name = "k") {
  return kernel(concat("v_mov_b32 v", vgprs - 1, ", 0"), name);
}

std::string textOf(std::string_view path) {
  return FileSystem().read(projectPath(path), 1 << 20).file->text();
}

class InCi : public Scripted {
protected:
  void write(const std::string& path, const std::string& code) { folder.write(path, TargetLine + code); }
  Outcome accept(const std::string& path = "kernels") {
    return run({"check", "--write-baseline=b.json", path});
  }
  /// The lines of what the baseline does not accept.
  std::vector<int> newLines() {
    std::vector<int> lines;
    const Json result = json({"--baseline=b.json", "kernels"});
    for (const Json& file : result["files"])
      for (const Json& diagnostic : file["diagnostics"])
        lines.push_back(diagnostic["line"]);
    return lines;
  }
  Words overBudget(Words arguments) {
    Words messages;
    const Json result = json(std::move(arguments));
    for (const Json& file : result["files"])
      for (const Json& diagnostic : file["diagnostics"])
        if (contains(diagnostic["message"].get<std::string>(), "budget"))
          messages.push_back(diagnostic["message"]);
    return messages;
  }
  Outcome shell(const std::string& script) {
    const std::string path = concat("PATH=", std::filesystem::path(productBinary()).parent_path().string(),
                                    ':', std::getenv("PATH"));
    return runProgram({"env", path, "sh", "-ec", script}, folder.path());
  }
};

TEST_F(InCi, ABaselineSurvivesMovedLinesAndNewSpacing) {
  write("kernels/a.s", kernel(fault()));
  EXPECT_EQ(accept().status, 0);
  folder.write("kernels/a.s",
               concat("\xEF\xBB\xBF; new\r\n", TargetLine,
                      kernel("s_nop 0\r\ns_load_dword s4, s[0:1], 0\r\ns_nop 0\r\n\tv_mov_b32  v0, s4 ; é")));
  const Outcome outcome = run({"check", "--baseline=b.json", "kernels"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.errors, HasSubstr("Left out 1 finding"));
  EXPECT_EQ(runWavelens({"check", "--baseline=../b.json", "a.s"}, folder.path() + "/kernels").status, 0);
}

TEST_F(InCi, ABaselineLetsOnlyTheNewOneOfEqualFindingsThrough) {
  write("kernels/a.s", kernel(fault()));
  accept();
  write("kernels/a.s", kernel("s_load_dword s4, s[0:1], 4\nv_mov_b32 v0, s4\n" + fault()));
  EXPECT_THAT(newLines(), ElementsAre(8));
  write("kernels/a.s", kernel(fault("s5")));
  EXPECT_THAT(newLines(), ElementsAre(8));
  EXPECT_THAT(run({"check", "--baseline=b.json", "kernels"}).errors, HasSubstr("1 more no longer occur"));
}

TEST_F(InCi, ABaselineOfABinaryIgnoresItsRegisters) {
  folder.write("kernels/a.o", assembled(kernel(fault())));
  accept();
  folder.write("kernels/a.o", assembled(kernel("s_nop 0\n" + fault("s7"))));
  EXPECT_THAT(newLines(), IsEmpty());
}

TEST_F(InCi, WritingABaselineLosesNothing) {
  write("kernels/a.s", kernel(fault()) + kernel(fault(), "other"));
  write("kernels/b.s", kernel(fault()));
  accept();
  const std::string whole = folder.read("b.json");
  accept("kernels/b.s");
  run({"check", "--write-baseline=b.json", "--function=other", "kernels/a.s"});
  EXPECT_EQ(folder.read("b.json"), whole);
  std::filesystem::remove(folder.path() + "/kernels/b.s");
  accept();
  EXPECT_THAT(folder.read("b.json"), Not(HasSubstr("b.s")));

  const std::string source = folder.read("kernels/a.s");
  EXPECT_EQ(run({"check", "--write-baseline", "kernels/a.s", "kernels"}).status, 2);
  EXPECT_EQ(folder.read("kernels/a.s"), source);
}

TEST_F(InCi, AWrongBaselineIsNamed) {
  write("kernels/a.s", kernel(""));
  for (const auto& [text, cause] :
       {std::pair("{", "not a baseline"),
        {"[]", "not a baseline"},
        {R"({"wavelensBaseline": 1, "findings": [{"file": 1}]})", "not a baseline"},
        {R"({"wavelensBaseline": 2})", "version 2"}}) {
    folder.write("b.json", text);
    const Outcome outcome = run({"check", "--baseline=b.json", "kernels"});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.errors, HasSubstr(cause));
  }
  EXPECT_EQ(run({"check", "--baseline=none.json", "kernels"}).status, 2);
}

// The stored file never changes: a later release has to read it as it is.
TEST_F(InCi, ABaselineOfVersion1Opens) {
  folder.write("b.json", textOf("tests/cli/stored/baseline-1.json"));
  write("kernels/a.s", kernel(fault()));
  folder.write("kernels/b.o", assembled(kernel(fault())));
  made("kernels/lib.a", {"llvm-ar", "rc", "kernels/lib.a", "kernels/b.o"});
  const Outcome outcome = run({"check", "--baseline=b.json", "kernels"});
  EXPECT_EQ(outcome.status, 0) << outcome.output;
  EXPECT_THAT(outcome.errors, HasSubstr("Left out 3 findings that b.json accepts."));
}

TEST_F(InCi, EachBudgetFailsJustPastItsBound) {
  write("a.s",
        kernel("v_mov_b32 v39, 0\nscratch_store_dword off, v39, off offset:12 ; 4-byte Folded Spill", "k",
               ".amdhsa_enable_private_segment 1\n.amdhsa_private_segment_fixed_size "
               "16\n.amdhsa_group_segment_fixed_size 512"));
  EXPECT_EQ(run({"check", "--max-scratch=16", "--max-spills=1", "--max-vgprs=40", "--max-lds=512",
                 "--min-occupancy=8", "a.s"})
                .status,
            0);
  for (const auto& [option, words] : {std::pair("--max-scratch=15", "needs 16 bytes of scratch"),
                                      {"--max-spills=0", "1 register"},
                                      {"--max-vgprs=39", "uses 40 VGPRs"},
                                      {"--max-lds=511", "takes 512 bytes of LDS"},
                                      {"--min-occupancy=9", "room for 8 waves"}}) {
    EXPECT_THAT(overBudget({option, "a.s"}), ElementsAre(AllOf(HasSubstr(words), HasSubstr(option))));
    EXPECT_EQ(run({"check", "--write-baseline=b.json", option, "a.s"}).status, 1);
  }
  EXPECT_EQ(run({"check", "--max-lds=-1", "a.s"}).status, 2);
}

TEST_F(InCi, BudgetsGoByFileAndFunction) {
  folder.write(".wavelens.json", R"({"budgets": [{"maxVgprs": 8}, {"functions": ["gemm*"], "maxVgprs": 20}],
                                     "overrides": [{"files": "debug/**", "budgets": {"maxVgprs": "none"}}]})");
  write("a.s", withVgprs(16) + withVgprs(16, "gemm_small") + withVgprs(24, "gemm_large"));
  write("debug/b.s", withVgprs(32));
  EXPECT_THAT(overBudget({"."}), ElementsAre(HasSubstr("k uses 16"), HasSubstr("gemm_large uses 24")));
  EXPECT_THAT(overBudget({"--max-vgprs=30", "."}), ElementsAre(HasSubstr("k uses 32")));
}

TEST_F(InCi, AnOpenFigureDoesNotPassItsBudgetInSilence) {
  folder.write("a.ll",
               "declare void @far()\ndefine amdgpu_kernel void @k() {\n  call void @far()\n  ret void\n}\n");
  EXPECT_THAT(overBudget({"--mcpu=gfx942", "--max-scratch=100000", "--max-vgprs=500", "a.ll"}),
              ::testing::UnorderedElementsAre(HasSubstr("cannot be held to"), HasSubstr("is not known")));
}

TEST_F(InCi, DiffListsWhatChangedAndFailsOnRequest) {
  write("base/a.s", withVgprs(16) + withVgprs(20, "same") + withVgprs(30, "less") + withVgprs(8, "old"));
  write("kernels/moved.s",
        withVgprs(17) + withVgprs(20, "same") + withVgprs(10, "less") + kernel(fault(), "fresh"));
  const Outcome outcome = run({"diff", "base", "kernels"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.output,
              AllOf(ContainsRegex("k +worse +! 16 → 17"), ContainsRegex("less +better +30 → 10"),
                    Not(HasSubstr("same")), HasSubstr("1 worse, 1 better, 1 new, 1 gone, 1 unchanged")));
  const auto status = [&](Words options) {
    options.insert(options.begin(), {"diff", "base", "kernels"});
    return run(options).status;
  };
  EXPECT_EQ(status({"--fail-on=vgprs"}), 1);
  EXPECT_EQ(status({"--fail-on=vgprs", "--tolerance=7"}), 0);
  EXPECT_EQ(status({"--fail-on=scratch,occupancy"}), 0);
  EXPECT_EQ(status({"--fail-on=warnings"}), 1);
  EXPECT_EQ(status({"--fail-on=any", "--function=less"}), 0);
  EXPECT_EQ(status({"--fail-on=speed"}), 2);
}

TEST_F(InCi, DiffTakesASavedReportAsItsBuild) {
  const std::string slow = textOf("examples/gram.s");
  std::string fast = slow;
  folder.write("base/a.s", slow);
  folder.write("kernels/a.s", fast.replace(fast.find("vmcnt(0) lgkmcnt(0)"), 9, ""));
  folder.write("base.json", run({"report", "--format=json", "base"}).output);
  const std::string table = run({"diff", "base", "kernels"}).output;
  EXPECT_THAT(table, AllOf(HasSubstr("loop cycles"), HasSubstr("1 better"), HasSubstr("estimates")));
  EXPECT_EQ(run({"diff", "base.json", "kernels"}).output, table);
  EXPECT_EQ(run({"diff", "--fail-on=cycles", "kernels", "base.json"}).status, 1);
}

TEST_F(InCi, DiffDoesNotPassWhatItCouldNotRead) {
  write("a.s", withVgprs(8));
  write("broken.s", kernel("v_mov_b33 v0, 0"));
  folder.write("other.json", R"({"files": [{}]})");
  for (const std::string path : {"broken.s", "other.json", "missing.s"}) {
    const Outcome outcome = run({"diff", "a.s", path});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.errors, HasSubstr(path));
  }
}

TEST_F(InCi, NamesStayTextInMarkdownAndDot) {
  write("a.s", withVgprs(8, "a|`<b>&amp;"));
  write("b.s", withVgprs(9, "a|`<b>&amp;"));
  EXPECT_THAT(run({"diff", "--format=markdown", "a.s", "b.s"}).output,
              AllOf(HasSubstr("`` a\\|`<b>&amp; ``"), HasSubstr("**8 → 9**")));
  EXPECT_THAT(run({"report", "--graph", "a.s"}).output, HasSubstr("a|`<b>&amp;amp;"));
}

TEST_F(InCi, TheManualsCommandsWork) {
  write("base/a.s", kernel(fault()));
  write("kernels/a.s", kernel("v_mov_b32 v5, 0\n" + fault()));
  constexpr std::string_view Opening = "```sh\n";
  const std::string page = textOf("docs/ci.md");
  for (std::size_t at = 0; (at = page.find(Opening, at)) != std::string::npos;) {
    at += Opening.size();
    const std::string commands = page.substr(at, page.find("```", at) - at);
    const Outcome outcome = shell(commands);
    EXPECT_EQ(outcome.status, 0) << commands << outcome.errors;
  }
  EXPECT_THAT(folder.read("comment.md"), HasSubstr("**1 → 6**"));
  EXPECT_THAT(Json::parse(folder.read("wavelens.sarif"))["runs"][0]["results"], IsEmpty());
}

TEST_F(InCi, ThePreCommitHookTakesFilesOfAnyArchitecture) {
  const std::string hooks = textOf(".pre-commit-hooks.yaml");
  const std::size_t begin = hooks.find("entry: ") + 7;
  const std::string entry = hooks.substr(begin, hooks.find('\n', begin) - begin);
  folder.write("host.s", "movq %rax, %rbx\n");
  write("a.s", kernel(fault()));
  EXPECT_EQ(shell(entry + " host.s").status, 0);
  EXPECT_EQ(shell(entry + " host.s a.s").status, 1);
}

} // namespace
} // namespace wavelens::testing
