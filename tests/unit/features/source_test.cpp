// The editor's features in the terms of the source that code was compiled from.
#include "features/code_lens.h"
#include "features/definition.h"
#include "features/hover.h"
#include "text/markdown.h"
#include "unit/features/editing.h"
#include "unit/support/hip.h"
#include "unit/support/kernels.h"

#include <gmock/gmock.h>

namespace wavelens::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class Source : public ::testing::Test {
protected:
  Source() { folder_.write("k.hip", "  x = load(p);\n  y = `twice`(x) * 2;\n"); }

  /// The code with the cursor before `word`.
  std::string marked(std::string_view word, std::string_view file = "k.hip") const {
    std::string text = function("_ZN2ck1fEPf", concat(".file 1 \"", folder_.path(file), R"("
      .loc 1 1 3 ; k.hip:1:3 @[ k.hip:2:7 ]
      ds_read_b32 v1, v0
      s_waitcnt lgkmcnt(0)
      scratch_store_dword off, v1, s32
      ds_read_b32 v1, v0
      ds_write_b32 v0, v1
      scratch_load_dword v1, off, s32
      ds_write_b32 v0, v1
      s_setpc_b64 s[30:31])"));
    return text.insert(text.find(word), "^");
  }
  static std::string hoverOn(const std::string& text) {
    Editing editing(text);
    return markdown::toPlainText(
        getHover(editing.analysed(on("gfx942")).subject(), editing.cursor).value_or(Hover{}).markdown);
  }
  static std::vector<Place> definitionsOn(const std::string& text) {
    Editing editing(text);
    return findDefinitions(editing.analysed(on("gfx942")).subject(), editing.cursor);
  }

  Folder folder_;
};

TEST_F(Source, IsShownOnItsDirectiveAndItsInstructions) {
  for (const char* word : {".loc", "1 3 ;", "ds_read_b32"})
    EXPECT_THAT(hoverOn(marked(word)),
                AllOf(HasSubstr("Compiled from k.hip:1"), HasSubstr("x = load(p);"),
                      HasSubstr("Inlined at k.hip:2"), HasSubstr("y = `twice`(x) * 2;")))
        << word;
}

TEST_F(Source, IsNamedButNotReadIfItIsNoSourceCode) {
  folder_.write("k.txt", "secret\n");
  EXPECT_THAT(hoverOn(marked(".loc", "k.txt")), AllOf(HasSubstr("k.txt:1"), Not(HasSubstr("secret"))));
  EXPECT_TRUE(definitionsOn(marked(".loc", "k.txt")).empty());
}

TEST_F(Source, IsTheDefinitionOfItsDirective) {
  for (const auto& [word, line] : {std::pair(".loc", 0U), {"k.hip:1:3", 0U}, {"k.hip:2:7", 1U}}) {
    const std::vector<Place> places = definitionsOn(marked(word));
    ASSERT_EQ(places.size(), 1U) << word;
    EXPECT_EQ(places[0].file->path(), folder_.path("k.hip"));
    EXPECT_EQ(places[0].file->lineOf(places[0].range.begin), line) << word;
  }
}

TEST_F(Source, ExplainsAFunctionsSpills) {
  EXPECT_THAT(hoverOn(marked("_ZN2ck1fEPf:")),
              AllOf(HasSubstr("ck::f(float*)"), HasSubstr("VGPRs to scratch: 1 spill and 1 reload"),
                    HasSubstr("2 (1 spilled)"), HasSubstr("k.hip:1 (inlined at k.hip:2)")));
  EXPECT_THAT(hoverOn(marked("scratch_load")), HasSubstr("Reloads v1 from scratch"));
  Editing editing(marked(".loc"));
  EXPECT_THAT(getCodeLenses(editing.analysed(on("gfx942")).subject()).at(0).title,
              AllOf(::testing::StartsWith("ck::f: "), HasSubstr("1 spill")));
}

TEST_F(Source, IsShownOnDebugMetadataOfIr) {
  const Hip hip("__attribute__((global)) void k(int* o) {\n  *o = 7;\n}", "gfx942");
  std::string text = hip.folder().read("k.ll");
  Editing editing(text.insert(text.find("!dbg", text.find("store i32 7")) + 1, "^"), "k.ll");
  editing.analysed(on("gfx942"));
  EXPECT_THAT(getHover(editing.subject(), editing.cursor).value_or(Hover{}).markdown, HasSubstr("*o = 7;"));
  EXPECT_THAT(editing.marking(findDefinitions(editing.subject(), editing.cursor)), HasSubstr("k.hip:2"));
}

} // namespace
} // namespace wavelens::testing
