// Renames, the reasons to refuse one, and that none changes the code of the examples.
#include "features/rename.h"

#include "text/strings.h"
#include "unit/features/editing.h"
#include "unit/support/paths.h"

#include <gmock/gmock.h>

#include <filesystem>

namespace wavelens::testing {
namespace {

using ::testing::HasSubstr;

std::string applied(const SourceFile& file, std::vector<Replacement> replacements) {
  std::sort(replacements.begin(), replacements.end(),
            [](const Replacement& a, const Replacement& b) { return a.place.range > b.place.range; });
  std::string text = file.text();
  for (const auto& [place, replacement] : replacements)
    if (place.file->path() == file.path())
      text.replace(place.range.begin, place.range.size(), replacement);
  return text;
}

/// The new text, or the refusal.
std::string renamed(std::string_view marked, std::string_view newName, std::string_view name = "test.s") {
  Editing editing(marked, name);
  const Renaming renaming = renameAt(editing.subject(), editing.cursor, newName);
  return renaming.refusal.empty() ? applied(editing.subject().file(), renaming.replacements)
                                  : renaming.refusal;
}

TEST(Rename, InAssembly) {
  EXPECT_EQ(
      renamed("^k:\n.set k.num_vgpr, 1\n.quad k.kd ; k\n.section .text.k,\"axG\",@progbits,k,comdat", "fill"),
      "fill:\n.set fill.num_vgpr, 1\n.quad fill.kd ; k\n.section .text.k,\"axG\",@progbits,fill,comdat");
  EXPECT_EQ(renamed(".macro ^m\n.endm\nm\n.purgem m", ".zap"), ".macro .zap\n.endm\n.zap\n.purgem .zap");
  EXPECT_EQ(renamed(".macro m ^a\n.print \"\\a\"\nx_\\a\\()_y:\n.endm\nm a=1\nother a=1", "b"),
            ".macro m b\n.print \"\\b\"\nx_\\b\\()_y:\n.endm\nm b=1\nother a=1");
  EXPECT_EQ(renamed("s_branch 1f\n^1:\ns_branch 1b\n1:", "7"), "s_branch 7f\n7:\ns_branch 7b\n1:");
  EXPECT_EQ(renamed("s_branch 1f\n^1:\ns_branch 1b\n1:", "again"),
            "s_branch again\nagain:\ns_branch again\n1:");
  EXPECT_EQ(renamed(".macro def n\n\\n:\n.quad \\n\\().kd\n.endm\ndef ^k\ns_branch k", "q"),
            ".macro def n\n\\n:\n.quad \\n\\().kd\n.endm\ndef q\ns_branch q");
}

TEST(Rename, ALabelMayBeNamedLikeAModifier) {
  EXPECT_EQ(renamed("^done:\nexp null off, off, off, off done\njump 1 done", "end"),
            "end:\nexp null off, off, off, off done\njump 1 end");
  EXPECT_THAT(renamed("^done:\ns_jump 1 done", "end"), HasSubstr("cannot be told apart"));
}

TEST(Rename, EditsEveryFileThatSharesTheName) {
  Editing editing(".include \"a.inc\"\ns_nop ^n");
  editing.with("a.inc", "n = 1").with("b.s", ".include \"a.inc\"\ns_nop n\ntaken:");
  EXPECT_EQ(renameAt(editing.subject(), editing.cursor, "count").replacements.size(), 3);
  EXPECT_EQ(renameAt(editing.subject(), editing.cursor, "taken").refusal,
            "'taken' is already in use at b.s:3.");
  editing.subject().workspace().setIncomplete("too many files");
  EXPECT_THAT(renameAt(editing.subject(), editing.cursor, "count").refusal,
              HasSubstr("might be missed: too many files"));
}

TEST(Rename, RefusesACollision) {
  EXPECT_THAT(renamed("^a:\nb:", "b"), HasSubstr("already in use at test.s:2"));
  EXPECT_THAT(renamed(".macro m ^a, b\n.endm", "b"), HasSubstr("already in use"));
  EXPECT_THAT(renamed(".macro m a\n.irp ^r, 1\n.endr\n.endm", "a"), HasSubstr("already in use"));
  EXPECT_THAT(renamed(".macro ^m\n.endm", "v_mov_b32"), HasSubstr("is an instruction"));
  EXPECT_THAT(renamed("^1:\n2:", "2"), HasSubstr("already in use"));
  EXPECT_THAT(renamed("^a:", "v12"), HasSubstr("meaning of its own"));
  EXPECT_THAT(renamed("^a:", "two words"), HasSubstr("not a name"));
  EXPECT_THAT(renamed(".globl a\n^a:", ".La"), HasSubstr("object file"));
  EXPECT_THAT(renamed("^a:\n.amdgpu_metadata\n.name: a\n", "no"), HasSubstr("YAML"));
}

TEST(Rename, RefusesWhatAMacroBuilds) {
  const std::string jump = ".macro jump n\ns_branch loop_\\n\n.endm\njump 1\njump top\n";
  EXPECT_THAT(renamed(jump + "^loop_1:", "again"), HasSubstr("from 'loop_\\n'"));
  EXPECT_THAT(renamed(jump + "^other:", "loop_top"), HasSubstr("from 'loop_\\n'"));
  EXPECT_EQ(renamed(jump + "^loop_end:", "done"), jump + "done:");
  EXPECT_THAT(renamed(".macro in n\n\\n\\()_end:\n.endm\n.macro out n\nin \\n\n.endm\n^f:\nout f", "g"),
              HasSubstr("builds other names from 'f'"));
  EXPECT_THAT(renamed("^f:\n.irp n, f\n\\n\\()_end:\n.endr", "g"), HasSubstr("builds other names"));
  EXPECT_THAT(renamed(".macro ^m\n.endm\napply m", "n"), HasSubstr("passed as an argument"));
  EXPECT_THAT(renamed(".altmacro\n.macro m ^a\n.long a\n.endm", "b"), HasSubstr(".altmacro"));
  EXPECT_THAT(renamed(".macro m\n1:\n.endm\ns_branch 1f\nm\n^1:", "2"), HasSubstr("also defines"));
  EXPECT_THAT(renamed(".rept 2\n^1:\n.endr", "top"), HasSubstr("more than once"));
}

TEST(Rename, RefusesWhatIsNotOurs) {
  EXPECT_THAT(renamed("s_branch ^far", "near"), HasSubstr("not defined"));
  EXPECT_THAT(renamed("v_mov^_b32 v0, 0", "x"), HasSubstr("no name here"));
  EXPECT_THAT(renamed("declare i32 @llvm.^amdgcn.workitem.id.x()", "x", "a.ll"),
              HasSubstr("LLVM gives a meaning"));
}

TEST(Rename, InIr) {
  EXPECT_EQ(renamed("$f = comdat any\ndefine void @^f() comdat {\n call void @f()\n}", "@g", "a.ll"),
            "$g = comdat any\ndefine void @g() comdat {\n call void @g()\n}");
  EXPECT_EQ(renamed("define void @f() {\n^1:\n br label %1\n}", "%top", "a.ll"),
            "define void @f() {\ntop:\n br label %top\n}");
  EXPECT_EQ(renamed("%^t = type i32\n@g = global %t 0", "u", "a.ll"), "%u = type i32\n@g = global %u 0");
  EXPECT_EQ(renamed("declare void @f() #^0\nattributes #0 = {}", "#3", "a.ll"),
            "declare void @f() #3\nattributes #3 = {}");
  EXPECT_EQ(renamed("!n = !{!^0}\n!0 = !{}", "4", "a.ll"), "!n = !{!4}\n!4 = !{}");
  EXPECT_THAT(renamed("define void @f(i32 %^a) {\nb:\n}", "b", "a.ll"), HasSubstr("already in use"));
  EXPECT_THAT(renamed("define void @f(i32 %^0) {\n br label %2\n2:\n phi i32 [ 0, %1 ]\n}", "x", "a.ll"),
              HasSubstr("from its place"));
}

TEST(Rename, InMir) {
  EXPECT_EQ(renamed("name: f\nbody: |\n bb.0:\n  %^0:vgpr_32 = COPY %0.sub0", "%x", "a.mir"),
            "name: f\nbody: |\n bb.0:\n  %x:vgpr_32 = COPY %x.sub0");
  EXPECT_EQ(renamed("name: f\nbody: |\n bb.^0:\n  S_BRANCH %bb.0", "bb.5", "a.mir"),
            "name: f\nbody: |\n bb.5:\n  S_BRANCH %bb.5");
  EXPECT_EQ(renamed("name: f\nstack:\n - { id: 0 }\nbody: |\n bb.0:\n  COPY %stack.^0", "2", "a.mir"),
            "name: f\nstack:\n - { id: 2 }\nbody: |\n bb.0:\n  COPY %stack.2");
  EXPECT_EQ(renamed("--- |\n define void @f() {\n }\n...\n---\nname: ^f\n", "g", "a.mir"),
            "--- |\n define void @g() {\n }\n...\n---\nname: g\n");
  EXPECT_THAT(renamed("name: f\nregisters:\n - { id: 0 }\nbody: |\n bb.0:\n  COPY %^0", "x", "a.mir"),
              HasSubstr("another number"));
}

TEST(Rename, AnyLabelOfTheExamplesLeavesTheCodeAsItWas) {
  unsigned renames = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(projectPath("examples"))) {
    if (entry.path().extension() != ".s")
      continue;
    const SourceRef file = FileSystem().read(entry.path(), Limits().fileBytes()).file;
    const SnapshotRef before = engine().analyse({.file = file});
    Workspace workspace;
    const Subject subject(workspace, {}, file, Language::Assembly, before);
    for (const syntax::Token& label : subject.index().names()) {
      if (!label.has(syntax::IsLabel) || label.kind == syntax::TokenKind::Parameter)
        continue;
      SCOPED_TRACE(concat(file->path(), ": ", subject.index().text(label)));
      const Renaming renaming = renameAt(subject, label.range.begin,
                                         label.kind == syntax::TokenKind::Symbol ? "renamed_label" : "77");
      ASSERT_EQ(renaming.refusal, "");
      FileSystem files;
      for (const syntax::IndexRef& index : subject.unit())
        files.open(std::make_shared<SourceFile>(index->file().path(),
                                                applied(index->file(), renaming.replacements)));
      const SnapshotRef after =
          engine().analyse({.file = files.read(file->path(), Limits().fileBytes()).file, .files = files});
      EXPECT_NE(after->file->text(), file->text());
      EXPECT_EQ(after->program().words, before->program().words);
      EXPECT_EQ(findings(*after), findings(*before));
      ++renames;
    }
  }
  EXPECT_GT(renames, 0);
}

} // namespace
} // namespace wavelens::testing
