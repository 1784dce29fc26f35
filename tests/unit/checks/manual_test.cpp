// The examples of the manual are whole files, and do what it says.
#include "diagnostics/codes.h"
#include "text/strings.h"
#include "unit/support/check.h"
#include "unit/support/paths.h"

#include <gtest/gtest.h>

namespace wavelens::testing {
namespace {

std::string textOf(std::string_view path) {
  return FileSystem().read(projectPath(path), Limits{}.fileBytes()).file->text();
}

std::vector<std::string> examplesIn(std::string_view page, std::string_view opening) {
  const std::string text = textOf(page);
  std::vector<std::string> examples;
  for (std::size_t at = text.find(opening); at != std::string::npos; at = text.find(opening, at)) {
    at += opening.size();
    examples.push_back(text.substr(at, text.find("```", at) - at));
  }
  return examples;
}

TEST(Manual, ShowsEachCheckWrongAndRight) {
  std::set<std::string> shown{"llvm",          "compiler-crash", "limit",
                              "configuration", "target-unknown", "incomplete"};
  for (const std::string_view page :
       {"docs/diagnostics.md", "docs/timing.md", "docs/workgroup.md", "docs/state.md",
        "docs/inline-assembly.md", "docs/launching.md", "docs/operands.md", "docs/advice.md", "docs/ci.md"}) {
    std::size_t clean = 0;
    const bool isIr = page == "docs/inline-assembly.md";
    const std::string_view name = isIr ? "test.ll" : "test.s";
    const std::vector<std::string> examples = examplesIn(page, isIr ? "```llvm\n" : "```asm\n");
    for (const std::string& example : examples) {
      SCOPED_TRACE(example);
      const SnapshotRef snapshot = check(example, {}, name);
      EXPECT_FALSE(snapshot->analysis.target.guessed);
      clean += snapshot->diagnostics.empty() ? 1 : 0;
      for (const Diagnostic& diagnostic : snapshot->diagnostics) {
        shown.insert(diagnostic.code);
        for (std::size_t which = 0; which < diagnostic.fixes.size(); ++which)
          EXPECT_EQ(findings(*snapshotOf(fixed(*snapshot, diagnostic.code, which), {}, name)),
                    std::vector<std::string>{});
      }
    }
    EXPECT_EQ(clean * 2, examples.size()) << page;
  }
  for (const DiagnosticCode& code : DiagnosticCodes) {
    EXPECT_TRUE(shown.contains(std::string(code.name))) << code.name;
    EXPECT_TRUE(contains(textOf("docs/diagnostics.md"), concat('`', code.name, '`'))) << code.name;
  }
}

TEST(Examples, AreCleanButForTheFaultyOne) {
  for (const std::string_view name : {"scale.s", "gram.s", "pipeline.ll", "hull.mir"})
    check(textOf(concat("examples/", name)), {}, name);
  EXPECT_EQ(findings(*snapshotOf(textOf("examples/faults.s"))),
            (std::vector<std::string>{"9 git-pointer-clobbered", "17 missing-wait", "27 scratch-too-small"}));
}

} // namespace
} // namespace wavelens::testing
