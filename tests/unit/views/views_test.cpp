// What the views are drawn from: call trees, register maps, live points, line links and metadata trees.
#include "features/views/call_tree.h"
#include "features/views/function_lines.h"
#include "features/views/gpu_list.h"
#include "features/views/metadata_tree.h"
#include "features/views/register_use.h"
#include "text/strings.h"
#include "unit/support/check.h"
#include "unit/support/paths.h"

#include <gmock/gmock.h>

namespace wavelens::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsSupersetOf;

/// A function with a frame of `frame` bytes that calls `callees`.
std::string function(std::string_view name, unsigned frame, const std::vector<std::string>& callees = {}) {
  std::string text =
      concat(".type ", name, ",@function\n", name, ":\n  s_waitcnt 0\n  s_mov_b64 s[40:41], s[30:31]\n",
             "  s_add_i32 s32, s32, ", frame, '\n');
  for (const std::string& callee : callees)
    text += concat("  s_mov_b32 s0, ", callee, "@abs32@lo\n  s_mov_b32 s1, ", callee,
                   "@abs32@hi\n  s_swappc_b64 s[30:31], s[0:1]\n");
  return concat(text, "  s_sub_i32 s32, s32, ", frame, "\n  s_setpc_b64 s[40:41]\n");
}

/// Each row as "DEPTH NAME OFFSET+FRAME NOTE", with a star for the deepest path.
std::vector<std::string> treeOf(const std::string& text, std::size_t mostRows = 100) {
  const SnapshotRef snapshot = snapshotOf(text, on("gfx1100"));
  const CallTree tree = callTreeOf(functionNamed(*snapshot, "top"), mostRows);
  std::vector<std::string> rows;
  rows.reserve(tree.rows.size());
  for (const CallRow& row : tree.rows)
    rows.push_back(concat(row.depth, row.isOnDeepestPath ? '*' : ' ', row.name, ' ', row.offset, '+',
                          row.frameSize ? concat(*row.frameSize) : "?", row.note.empty() ? "" : " ",
                          row.note));
  if (tree.isTruncated)
    rows.emplace_back("...");
  return rows;
}

TEST(CallTree, StacksFramesWithTheDeepestPathFirst) {
  EXPECT_THAT(treeOf(function("leaf", 32) + function("small", 8) + function("middle", 4, {"leaf"}) +
                     function("top", 16, {"small", "middle", "small"})),
              ElementsAre("0*top 0+16", "1*middle 16+4", "2*leaf 20+32", "1 small 16+8"));
}

TEST(CallTree, ListsSharedCalleesOnce) {
  EXPECT_THAT(treeOf(function("leaf", 32) + function("shared", 4, {"leaf"}) + function("via", 8, {"shared"}) +
                     function("top", 16, {"shared", "via"})),
              ElementsAre("0*top 0+16", "1*via 16+8", "2*shared 24+4", "3*leaf 28+32",
                          "1 shared 16+36 with its callees, listed above"));
}

TEST(CallTree, NamesWhatMakesItALowerBound) {
  EXPECT_THAT(
      treeOf(function("top", 16, {"top", "elsewhere"})),
      ::testing::UnorderedElementsAre("0*top 0+16", "1 top 16+? recursion", "1 elsewhere 16+? external"));
}

TEST(CallTree, IsCutShort) {
  EXPECT_THAT(treeOf(function("a", 8) + function("b", 4) + function("top", 16, {"a", "b"}), 2),
              ElementsAre("0*top 0+16", "1*a 16+8", "..."));
}

constexpr std::string_view MergedShader = R"(.type main,@function
main:
  s_getpc_b64 s[12:13]
  s_mov_b32 s12, s8
  s_load_dwordx4 s[12:15], s[12:13], 0
  s_waitcnt lgkmcnt(0)
  s_add_u32 s12, s12, s5
  s_addc_u32 s13, s13, 0
  buffer_store_dword v0, off, s[12:15], 0 offset:12
  s_endpgm
.amdgpu_pal_metadata
---
amdpal.pipelines:
  - .hardware_stages:
      .gs:
        .entry_point_symbol: main
        .backend_stack_size: 0x10
        .scratch_memory_size: 32
amdpal.version: [3, 0]
...
.end_amdgpu_pal_metadata
)";

TEST(CallTree, MeasuresAgainstTheSmallestDeclaredSize) {
  const SnapshotRef snapshot = snapshotOf(MergedShader, on("gfx1010", "amdgcn--amdpal"));
  const Stated declared = declaredStackOf(functionNamed(*snapshot, "main"));
  ASSERT_TRUE(declared);
  EXPECT_EQ(concat(declared.setting->key, ' ', declared.value), ".backend_stack_size 16");
}

TEST(RegisterMap, PlacesEachRoleOnItsFirstUse) {
  const SnapshotRef snapshot = snapshotOf(MergedShader, on("gfx1010", "amdgcn--amdpal"));
  std::vector<std::string> roles;
  for (const MappedRegister& entry : registerMapOf(snapshot->program(), functionNamed(*snapshot, "main")))
    if (entry.input == Input::Srsrc || entry.input == Input::GitPointer || entry.input == Input::WaveOffset)
      roles.push_back(concat(nameOf(entry.registers), ' ', snapshot->program().describe(entry.site)));
  EXPECT_THAT(roles, ElementsAre("s5 line 7", "s8 line 4", "s[12:15] line 3"));
}

TEST(LivePoints, KeepThePeakOfALongFunction) {
  const SnapshotRef snapshot = snapshotOf(R"(.type main,@function
main:
  .rept 501
  s_nop 0
  .endr
  v_mov_b32 v1, 0
  v_mov_b32 v2, 0
  ds_write_b32 v1, v2
  .rept 500
  s_nop 0
  .endr
  s_endpgm
)",
                                          on("gfx900"));
  const std::vector<LivePoint> points =
      livePointsOf(snapshot->analysis, functionNamed(*snapshot, "main"), 10);
  ASSERT_EQ(points.size(), 10U);
  EXPECT_EQ(points[4].counts.vgprs, 2);
  EXPECT_EQ(points[4].instruction, 503U);
  EXPECT_EQ(points[5].counts.vgprs, 0);
}

TEST(LivePoints, SumVgprsAndAgprsWhereTheyShareAFile) {
  const auto unifiedOn = [](std::string_view cpu) {
    const SnapshotRef snapshot = snapshotOf(R"(.type main,@function
main:
  v_accvgpr_write_b32 a0, 0
  v_mov_b32 v1, 0
  v_accvgpr_read_b32 v2, a0
  ds_write_b32 v1, v2
  s_endpgm
)",
                                            on(cpu));
    return livePointsOf(snapshot->analysis, functionNamed(*snapshot, "main"), 10).at(2).unified;
  };
  EXPECT_EQ(unifiedOn("gfx942"), 2U);
  EXPECT_EQ(unifiedOn("gfx908"), std::nullopt);
}

TEST(FunctionLines, EndAtTheLastInstructionOfAssembly) {
  const SnapshotRef snapshot = snapshotOf(MergedShader, on("gfx1010", "amdgcn--amdpal"));
  EXPECT_EQ(linesOf(*snapshot, functionNamed(*snapshot, "main")), (LineSpan{1, 9}));
  EXPECT_FALSE(generatedAssemblyOf(*snapshot));
}

constexpr std::string_view TwoKernels = R"(define amdgpu_kernel void @first() {
  ret void
}

define amdgpu_kernel void @second(ptr addrspace(1) %out) {
  store volatile i32 7, ptr addrspace(1) %out
  ret void
}
)";

TEST(FunctionLines, LinkIrToItsAssembly) {
  const SnapshotRef snapshot = snapshotOf(TwoKernels, on("gfx1100"), "test.ll");
  const GeneratedAssembly links = generatedAssemblyOf(*snapshot).value();
  const SourceFile assembly("generated.s", links.text);
  const auto text = [&](std::uint32_t line) {
    return std::string(trimmed(assembly.slice(assembly.lineRange(line))));
  };

  ASSERT_EQ(links.functions.size(), 2U);
  EXPECT_EQ(links.functions[1].source, (LineSpan{4, 7}));
  EXPECT_THAT(text(links.functions[1].assembly.first), ::testing::StartsWith("second:"));
  EXPECT_EQ(text(links.functions[1].assembly.last), "s_endpgm");
  std::vector<std::string> ofStore;
  for (const GeneratedAssembly::LineLink link : links.lines)
    if (link.source == 5)
      ofStore.push_back(text(link.assembly));
  EXPECT_THAT(ofStore, Contains(::testing::StartsWith("global_store_b32")));
}

TEST(FunctionLines, GiveAssemblyThatStatesItsOwnTarget) {
  const SnapshotRef source =
      snapshotOf(R"(define i32 @same(i32 %a, i32 %b) "target-features"="+wavefrontsize64" {
  %equal = icmp eq i32 %a, %b
  %result = select i1 %equal, i32 7, i32 %a
  ret i32 %result
}
)",
                 on("gfx1030", "amdgcn-mesa-mesa3d"), "test.ll");
  const SnapshotRef assembly = check(generatedAssemblyOf(*source).value().text);
  EXPECT_EQ(assembly->analysis.target.cpu, "gfx1030");
  EXPECT_EQ(functionNamed(*assembly, "same").waveSize, 64U);
}

/// Each node as "PARENT/NAME=VALUE", with a star if the source states it.
void flatten(const std::vector<MetadataNode>& nodes, const std::string& parent,
             std::vector<std::string>& rows) {
  for (const MetadataNode& node : nodes) {
    rows.push_back(concat(parent, '/', node.name, '=', node.value, node.site ? "*" : ""));
    flatten(node.children, node.name, rows);
  }
}

std::vector<std::string> metadataOf(const SnapshotRef& snapshot) {
  std::vector<std::string> rows;
  flatten(metadataTreeOf(*snapshot), "", rows);
  return rows;
}

TEST(MetadataTree, ShowsPalMetadata) {
  EXPECT_THAT(metadataOf(snapshotOf(MergedShader, on("gfx1010", "amdgcn--amdpal"))),
              IsSupersetOf({".gs/.backend_stack_size=16 (0x10)*", "PAL metadata/amdpal.version=[3, 0]*"}));
}

TEST(MetadataTree, ShowsWhatIrWouldProduce) {
  EXPECT_THAT(metadataOf(snapshotOf(TwoKernels, on("gfx1100"), "test.ll")),
              IsSupersetOf({"/Kernel descriptor=second", "amdhsa.kernels/[1]=second", ".args/[0]=out",
                            "Kernel descriptor/.amdhsa_private_segment_fixed_size=0"}));
}

std::string meaningsOf(const std::vector<MetadataNode>& nodes) {
  std::string text;
  for (const MetadataNode& node : nodes)
    text += concat(node.name, '=', node.value, ": ", node.meaning, '\n', meaningsOf(node.children));
  return text;
}

TEST(MetadataTree, SaysWhereAStackSizeIsLlvmsOwn) {
  const SnapshotRef snapshot =
      snapshotOf(FileSystem().read(projectPath("examples/pipeline.ll"), ~0U).file->text(), {}, "test.ll");
  EXPECT_THAT(meaningsOf(metadataTreeOf(*snapshot)),
              ::testing::HasSubstr(
                  "=32 (0x20): LLVM 22's figure, which is only the own frame. shade needs 100 bytes"));
}

TEST(MetadataTree, DecodesRegistersFieldByField) {
  const SnapshotRef snapshot =
      snapshotOf(".amd_amdgpu_pal_metadata 0x2e12,0xc3\n", on("gfx900", "amdgcn--amdpal"));
  EXPECT_THAT(metadataOf(snapshot),
              IsSupersetOf({"PAL metadata/COMPUTE_PGM_RSRC1=0xc3*", "COMPUTE_PGM_RSRC1/VGPRS=3*"}));
}

TEST(MetadataTree, AddsTheDefaultsOfADescriptor) {
  const SnapshotRef snapshot = snapshotOf(R"(k: s_endpgm
.amdhsa_kernel k
  .amdhsa_next_free_vgpr 1
  .amdhsa_next_free_sgpr 1
  .amdhsa_ieee_mode 0
.end_amdhsa_kernel
)",
                                          on("gfx900"));
  const std::vector<std::string> rows = metadataOf(snapshot);
  EXPECT_THAT(rows,
              IsSupersetOf({"Kernel descriptor/.amdhsa_ieee_mode=0*", "Defaults/.amdhsa_dx10_clamp=1"}));
  EXPECT_THAT(rows, ::testing::Not(Contains(::testing::StartsWith("Defaults/.amdhsa_ieee_mode"))));
  EXPECT_THAT(metadataTreeOf(*snapshot).at(0).children.at(0).meaning, ::testing::HasSubstr("VGPR"));
}

TEST(GpuList, GivesEveryGpuAFamily) {
  std::vector<std::string> rows;
  for (const GpuChoice& gpu : gpuChoices()) {
    EXPECT_FALSE(gpu.family.empty()) << gpu.name;
    rows.push_back(concat(gpu.name, ' ', gpu.family));
  }
  EXPECT_THAT(rows, IsSupersetOf({"gfx906 GCN 5", "gfx942 CDNA 3", "gfx1030 RDNA 2", "gfx1201 RDNA 4"}));
}

} // namespace
} // namespace wavelens::testing
