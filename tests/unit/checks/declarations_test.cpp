// The checks on declared sizes and counts, beyond the examples of docs/diagnostics.md.
#include "unit/support/check.h"
#include "unit/support/kernels.h"

#include <gmock/gmock.h>

namespace wavelens::testing {
namespace {

using ::testing::HasSubstr;

constexpr std::string_view Store = "scratch_store_b32 off, v0, off offset:200\ns_endpgm";

std::string metadata(std::string_view keys) {
  std::string text = concat(
      "; wavelens-ignore-file: cannot-launch\n",
      ".amdgpu_metadata\n---\namdhsa.version: [1, 2]\namdhsa.kernels:\n  - .name: k\n    .symbol: k.kd\n",
      keys);
  for (const std::string_view line :
       {".kernarg_segment_size: 0", ".kernarg_segment_align: 4", ".group_segment_fixed_size: 0",
        ".private_segment_fixed_size: 0", ".wavefront_size: 32", ".sgpr_count: 2", ".vgpr_count: 1",
        ".max_flat_workgroup_size: 64"})
    if (!contains(keys, line.substr(0, line.find(':'))))
      text += concat("    ", line, '\n');
  return text + "...\n.end_amdgpu_metadata\n";
}

/// The text after the fix, which must be clean.
std::string mended(std::string_view text, std::string_view code) {
  std::string after = fixed(*snapshotOf(text), code);
  EXPECT_THAT(findings(*snapshotOf(after)), ::testing::IsEmpty()) << after;
  return after;
}

TEST(ScratchSize, IsFixedEverywhereInItsOwnBase) {
  const std::string after =
      mended(kernel("gfx1100", Store,
                    ".amdhsa_enable_private_segment 0\n.amdhsa_private_segment_fixed_size 0x00A0") +
                 metadata("    .private_segment_fixed_size: 160\n"),
             "scratch-too-small");
  EXPECT_THAT(after, HasSubstr("fixed_size 0x00CC"));
  EXPECT_THAT(after, HasSubstr("fixed_size: 204"));
  EXPECT_THAT(after, HasSubstr("enable_private_segment 1"));
}

TEST(ScratchSize, IsAddedWithTheFilesLineEnds) {
  std::string text = kernel("gfx1100", Store, "\t.amdhsa_wavefront_size32 1");
  for (std::size_t at = 0; (at = text.find('\n', at)) != std::string::npos; at += 2)
    text.insert(at, "\r");
  EXPECT_THAT(
      mended(text, "scratch-too-small"),
      HasSubstr("\t.amdhsa_private_segment_fixed_size 204\r\n\t.amdhsa_enable_private_segment 1\r\n\t"));
}

TEST(ScratchSize, IsFixedWhereItsSymbolIsDefined) {
  const std::string directives = ".amdhsa_enable_private_segment 1\n.amdhsa_private_segment_fixed_size bytes";
  EXPECT_THAT(mended(".set bytes, 16\n" + kernel("gfx1100", Store, directives), "scratch-too-small"),
              HasSubstr(".set bytes, 204"));
  const std::string alsoInCode =
      ".set bytes, 16\n" +
      kernel("gfx1100", "scratch_store_b32 off, v0, off offset:bytes\ns_endpgm", directives);
  EXPECT_TRUE(diagnosticOf(*snapshotOf(alsoInCode), "scratch-too-small").fixes.empty());
}

TEST(ScratchSize, HasNoFixInAMacro) {
  const SnapshotRef snapshot =
      check(concat(".macro describe\n.amdhsa_kernel k\n", flatScratch(4),
                   ".amdhsa_next_free_vgpr 1\n.amdhsa_next_free_sgpr 1\n"
                   ".end_amdhsa_kernel\n.endm",
                   function("k", Store), ".rodata\ndescribe ; expect: scratch-too-small"),
            on("gfx1100"));
  EXPECT_TRUE(snapshot->diagnostics.at(0).fixes.empty());
}

TEST(ScratchSize, MustBeEnabled) {
  check(kernel("gfx1100", Store, ".amdhsa_private_segment_fixed_size 256 ; expect: scratch-too-small"));
  check(kernel("gfx1100", "scratch_store_b32 v0, v0, off\ns_endpgm",
               ".amdhsa_private_segment_fixed_size 0 ; expect: scratch-too-small"));
  check(shader("gfx1100", "cs", Store,
               "        .backend_stack_size: 204\n        .scratch_en: false\n        .scratch_memory_size: "
               "208 ; expect: scratch-too-small\n"));
}

TEST(ScratchSize, LeavesUnknownCalleesArgumentsToTheRuntime) {
  check(kernel("gfx1100",
               concat("s_mov_b32 s32, 0\nscratch_store_b32 off, v0, s32\n", call("elsewhere"),
                      "s_endpgm ; figure: k backendStackSize=4"),
               flatScratch(0) + ".amdhsa_uses_dynamic_stack 1"));
}

TEST(BackendStackSize, MayHaveItsOlderMeaningInAFunction) {
  const std::string code = function("leaf", "scratch_store_b32 off, v0, s32\ns_setpc_b64 s[30:31]") +
                           function("f", concat("s_add_i32 s32, s32, 16\n", call("leaf"),
                                                "s_add_i32 s32, s32, -16\ns_setpc_b64 s[30:31]"));
  const auto entry = [&](int stated) {
    return snapshotOf(
        code +
        shader(
            "gfx1100", "cs", "s_endpgm",
            concat("    .shader_functions:\n      f: { .stack_frame_size_in_bytes: 16, .backend_stack_size: ",
                   stated, " }\n")));
  };
  EXPECT_EQ(diagnosticOf(*entry(16), "backend-stack-too-small").severity, Severity::Information);
  EXPECT_EQ(diagnosticOf(*entry(12), "backend-stack-too-small").severity, Severity::Warning);
  EXPECT_EQ(diagnosticOf(*entry(20), "backend-stack-missing").severity, Severity::Hint);
}

TEST(DynamicStack, IsDeclaredInBothPlaces) {
  const std::string text =
      kernel("gfx1100", concat("s_mov_b32 s32, 0\n", call("elsewhere"), "s_endpgm")) + metadata("");
  EXPECT_THAT(mended(text, "dynamic-stack-undeclared"),
              HasSubstr("  - .uses_dynamic_stack: true\n    .name: k"));
  check(".amdhsa_code_object_version 4\n" + text);
}

TEST(Metadata, MustAgreeWithTheDescriptor) {
  const auto differs = [](std::string_view directive, std::string_view key) {
    const std::string text = kernel("gfx1100", "s_endpgm", directive) +
                             metadata(concat("    ", key, " ; expect: metadata-mismatch\n"));
    check(text);
    mended(text, "metadata-mismatch");
  };
  differs(".amdhsa_kernarg_size 8", ".kernarg_segment_size: 16");
  differs(".amdhsa_group_segment_fixed_size 8", ".group_segment_fixed_size: 0");
  differs(".amdhsa_wavefront_size32 1", ".wavefront_size: 64");
  differs(".amdhsa_uses_dynamic_stack 1", ".uses_dynamic_stack: false");
  differs(".amdhsa_next_free_vgpr 8", ".vgpr_count: 9");
  check(kernel("gfx1100", "s_endpgm", ".amdhsa_next_free_vgpr 5") +
        metadata("    .kernarg_segment_size: 16\n    .vgpr_count: 8\n    .sgpr_count: 99\n"));
}

TEST(Budget, CoversCalleesWritesAndTheKernelsReads) {
  check(
      kernel("gfx900", concat(call("f"), "s_endpgm"), ".amdhsa_next_free_vgpr 8 ; expect: register-budget") +
      function("f", "v_mov_b32 v8, 0\ns_setpc_b64 s[30:31]"));
  check(kernel("gfx900", concat(call("f"), "s_endpgm"), ".amdhsa_next_free_vgpr 8") +
        function("f", "v_mov_b32 v0, v8\ns_setpc_b64 s[30:31]"));
  check(kernel("gfx900", "v_mov_b32 v0, v1\ns_endpgm",
               ".amdhsa_system_vgpr_workitem_id 2\n.amdhsa_next_free_vgpr 1 ; expect: register-budget"));
  check(kernel("gfx900", "s_endpgm", ".amdhsa_system_vgpr_workitem_id 2\n.amdhsa_next_free_vgpr 1"));
}

TEST(Budget, SplitsTheUnifiedFile) {
  const std::string both = "v_mov_b32 v9, 0\nv_accvgpr_write_b32 a3, 0\ns_endpgm";
  const std::string crossing =
      kernel("gfx942", both, ".amdhsa_next_free_vgpr 12\n.amdhsa_accum_offset 8 ; expect: register-budget");
  check(crossing);
  EXPECT_THAT(mended(crossing, "register-budget"), HasSubstr("vgpr 16\n.amdhsa_accum_offset 12"));
  check(
      kernel("gfx942", both, ".amdhsa_next_free_vgpr 15 ; expect: register-budget\n.amdhsa_accum_offset 12"));
  check(kernel("gfx942", "v_mov_b32 v9, 0\ns_endpgm", ".amdhsa_next_free_vgpr 12\n.amdhsa_accum_offset 8"));
}

TEST(Budget, OfSgprsMattersOnlyBeforeGfx10) {
  check(kernel("gfx900", "s_mov_b32 s9, 0\ns_endpgm", ".amdhsa_next_free_sgpr 9 ; expect: register-budget"));
  check(kernel("gfx1030", "s_mov_b32 s9, 0\ns_endpgm",
               ".amdhsa_next_free_sgpr 9 ; expect: register-budget (information)"));
}

TEST(Budget, CountsSharedVgprs) {
  for (const int highest : {23, 24})
    check(kernel("gfx1030", concat("v_mov_b32 v", highest, ", 0\ns_endpgm"),
                 concat(".amdhsa_wavefront_size32 0\n.amdhsa_shared_vgpr_count 2\n.amdhsa_next_free_vgpr 8",
                        highest > 23 ? " ; expect: register-budget" : "")),
          {.features = "+wavefrontsize64"});
}

TEST(Budget, LeavesRoomForVccAtTheTopOfTheAllocation) {
  const auto withHighest = [](int highest, std::string_view expectation) {
    return check(
        kernel("gfx900:xnack-", concat("s_mov_b32 s", highest, ", 1\nv_cmp_eq_u32 vcc, 0, v0\ns_endpgm"),
               concat(".amdhsa_reserve_vcc 0\n.amdhsa_reserve_flat_scratch 0\n.amdhsa_next_free_sgpr ",
                      highest + 1, expectation)));
  };
  withHighest(7, "");
  withHighest(13, "");
  EXPECT_THAT(findings(*snapshotOf(fixed(*withHighest(14, " ; expect: register-budget"), "register-budget"))),
              ::testing::IsEmpty());
}

TEST(Budget, HoldsABinaryToWhatTheHardwareAllocates) {
  const auto findingsWith = [](std::string_view line) {
    const auto file = std::make_shared<SourceFile>(
        "/tests/k.co", kernel("gfx942", concat(line, "\ns_endpgm"), ".amdhsa_next_free_sgpr 2"));
    return findings(*engine().analyse({.file = file, .isDisassembly = true}));
  };
  EXPECT_THAT(findingsWith("s_mov_b32 s15, 0"), ::testing::IsEmpty());
  EXPECT_THAT(findingsWith("s_mov_b32 s16, 0"), ::testing::SizeIs(1));
}

TEST(Kernarg, AllowsALoadThatIsOnlyWidened) {
  const auto load = [](std::string_view code) {
    check(kernel("gfx900", concat(code, "\ns_endpgm"),
                 ".amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_kernarg_size 12"));
  };
  load("s_load_dwordx4 s[4:7], s[0:1], 0\ns_waitcnt 0\ns_mov_b32 s8, s6");
  load("s_load_dwordx4 s[4:7], s[0:1], 0 ; expect: kernarg-out-of-range\ns_waitcnt 0\ns_mov_b32 s8, s7");
  load(
      "s_add_u32 s0, s0, 8\ns_addc_u32 s1, s1, 0\ns_load_dword s4, s[0:1], 4 ; expect: kernarg-out-of-range");
  load("s_load_dwordx4 s[4:7], s[0:1], 0\ns_waitcnt 0\ns_branch 2f\n1: s_or_b64 exec, exec, "
       "s[6:7]\ns_endpgm\n2: s_mov_b64 s[6:7], exec\ns_branch 1b");
  load("s_load_dword s4, s[0:1], s2");
  load("v_mov_b32 v1, 0\nglobal_load_ushort v2, v1, s[0:1] offset:10");
  load("v_mov_b32 v1, 0\nglobal_load_ushort v2, v1, s[0:1] offset:12 ; expect: kernarg-out-of-range");
}

} // namespace
} // namespace wavelens::testing
