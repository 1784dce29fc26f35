// `list`, `--function` and `--all-run-lines`, and names that match nothing.
#include "cli/scripted.h"
#include "text/source_file.h"
#include "text/strings.h"

namespace wavelens::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::StartsWith;
using Narrowing = Scripted;

/// ck::scale<float>(float*)
const std::string Scale = "_ZN2ck5scaleIfEEvPT_";

/// It uses `sgpr` before its load is done.
std::string kernel(const std::string& name, const std::string& sgpr) {
  return concat(
      ".text\n.type ", name, ",@function\n", name, ":\n  s_load_dword ", sgpr,
      ", s[0:1], 0\n  v_mov_b32 v0, ", sgpr, "\n  s_endpgm\n.rodata\n.p2align 6\n.amdhsa_kernel ", name,
      "\n.amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_kernarg_size 8\n.amdhsa_next_free_vgpr 8\n"
      ".amdhsa_next_free_sgpr 16\n.amdhsa_accum_offset 8\n.end_amdhsa_kernel\n");
}

const std::string Three = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n" + kernel("k", "s4") +
                          kernel("k2", "s5") + kernel(Scale, "s6");

TEST_F(Narrowing, PatternsMatchWholeNamesMangledOrNot) {
  folder.write("a.s", Three);
  folder.write("a.o", assembled(Three));
  for (const std::string file : {"a.s", "a.o"}) {
    const auto picked = [&](const std::string& pattern) {
      const Json result = json({"--function", pattern, file})["files"].at(0);
      EXPECT_EQ(result["diagnostics"].size(), result["functions"].size());
      return each(result["functions"], "name");
    };
    EXPECT_THAT(picked("k"), ElementsAre("k"));
    EXPECT_THAT(picked("k*"), ElementsAre("k", "k2"));
    for (const std::string pattern : {Scale.c_str(), "scale", "ck::scale", "scale<float>", "ck::*", "*cal?*",
                                      "void ck::scale<float>(float*)"})
      EXPECT_THAT(picked(pattern), ElementsAre(Scale)) << pattern;
  }
  EXPECT_THAT(run({"report", "--tree", "--function=k2", "a.s"}).output,
              AllOf(HasSubstr("k2"), Not(HasSubstr("scale"))));
}

TEST_F(Narrowing, APatternThatMatchesNothingFails) {
  folder.write("a.s", Three);
  folder.write("b.o", assembled(kernel("other", "s4")));
  EXPECT_THAT(each(json({"--function=k", "."})["files"], "path"), ElementsAre("a.s"));
  for (const std::string command : {"check", "report", "list"}) {
    const Outcome outcome = run({command, "--function=other", "--function=cal[\\", "."});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.errors, AllOf(HasSubstr("no function matches 'cal[\\'"), Not(HasSubstr("'other'"))));
  }
}

TEST_F(Narrowing, OnlyErrorsOfOtherFunctionsAreLeftOut) {
  folder.write("a.s", ".unknown\n" + Three + kernel("broken", "s999"));
  const Json found = json({"--function=k", "a.s"})["files"].at(0)["diagnostics"];
  EXPECT_THAT(each(found, "code"), ElementsAre("llvm", "missing-wait"));
}

TEST_F(Narrowing, AKernelOfIrHasTheSameFiguresAlone) {
  folder.write("a.ll", R"(; wavelens: --mcpu=gfx942
@lds = addrspace(3) global [64 x i32] poison
define internal void @leaf(i32 %i) noinline {
  %a = alloca [24 x i32], addrspace(5)
  %p = getelementptr i32, ptr addrspace(5) %a, i32 %i
  store volatile i32 1, ptr addrspace(5) %p
  store volatile i32 1, ptr addrspace(3) @lds
  ret void
}
define amdgpu_kernel void @first(i32 %i) {
  call void @leaf(i32 %i)
  ret void
}
define amdgpu_kernel void @second(i32 %i) {
  call void @leaf(i32 %i)
  ret void
}
)");
  const Json all = json({"a.ll"})["files"][0]["functions"];
  ASSERT_EQ(all.size(), 3U);
  for (const Json& function : all)
    EXPECT_EQ(json({"--function", function["name"], "a.ll"})["files"].at(0)["functions"],
              Json::array({function}));
}

TEST_F(Narrowing, TheListingHasTheLinesThatDiagnosticsCite) {
  folder.write("a.o", assembled(Three));
  const Outcome outcome = run({"list", "a.o"});
  EXPECT_EQ(outcome.status, 0);
  const SourceFile listing("", outcome.output);
  const unsigned line = json({"a.o"})["files"][0]["diagnostics"].at(1)["line"];
  EXPECT_THAT(listing.slice(listing.lineRange(line - 1)), HasSubstr("v_mov_b32_e32 v0, s5"));
  EXPECT_EQ(json({"--function=k2", "a.o"})["files"][0]["diagnostics"].at(0)["line"], line);
  EXPECT_THAT(run({"list", "--function=k2", "a.o"}).output,
              AllOf(ContainsRegex(concat(line, " +v_mov_b32_e32 v0, s5")), HasSubstr(".amdhsa_kernel k2"),
                    Not(HasSubstr("v0, s4")), Not(HasSubstr("v0, s6"))));
  folder.write("b.s", "s_nop 0 ; \x1b[2J\n");
  EXPECT_THAT(run({"list", "a.o", "b.s"}).output,
              AllOf(StartsWith("; a.o\n"), HasSubstr("; b.s\ns_nop 0 ; \\x1b[2J\n")));
}

TEST_F(Narrowing, AKernelOrAnArgumentThatMatchesNothingIsNamed) {
  const auto warnings = [&](const std::string& options) {
    folder.write("a.s", concat("; wavelens: --disable missing-wait ", options, '\n', Three));
    return each(json({"a.s"})["files"][0]["diagnostics"], "message");
  };
  EXPECT_THAT(warnings("--arg 0=1 --kernel k2 --arg 4=1"), IsEmpty());
  EXPECT_THAT(warnings("--kernel k3 --arg n=1"), ElementsAre(HasSubstr("no kernel 'k3'")));
  EXPECT_THAT(warnings("--arg n=1 --kernel k --arg 8=1"),
              ElementsAre(HasSubstr("argument 'n'"), HasSubstr("offset 8")));
  folder.write("a.s", Three);
  EXPECT_THAT(run({"check", "--arg=4=1", "--arg=size=1", "a.s"}).errors,
              AllOf(HasSubstr("argument 'size'"), Not(HasSubstr("offset 4"))));
}

TEST_F(Narrowing, AllRunLinesGivesOneResultForEachTarget) {
  folder.write("a.s", R"(// RUN: llvm-mc -triple=amdgcn -mcpu=gfx942 %s | FileCheck %s
// RUN: llvm-mc -triple=amdgcn -mcpu=gfx942 -show-encoding %s
// RUN: rm -f %t
// RUN: llvm-mc -triple=amdgcn \
// RUN:   -mcpu=gfx900 %s
v_mov_b64 v[0:1], 0
)");
  EXPECT_EQ(run({"check", "a.s"}).status, 0);
  const Json files = json({"--all-run-lines", "a.s"})["files"];
  ASSERT_EQ(files.size(), 2U);
  EXPECT_EQ(files[0]["runLine"], 1);
  EXPECT_THAT(files[0]["diagnostics"], IsEmpty());
  EXPECT_EQ(files[1]["runLine"], 4);
  EXPECT_THAT(each(files[1]["diagnostics"], "code"), ElementsAre("llvm"));
  EXPECT_THAT(run({"check", "--all-run-lines", "a.s"}).output,
              StartsWith("a.s:4:4: note: with this RUN line, for gfx900:\na.s:6:1: error:"));
  EXPECT_EQ(json({"--all-run-lines", "--mcpu=gfx950", "a.s"})["files"].size(), 1U);
}

} // namespace
} // namespace wavelens::testing
