// Kernels that cannot be loaded or dispatched.
#include "features/figures_hover.h"
#include "text/strings.h"
#include "unit/support/check.h"
#include "workgroup/figures.h"

#include <gtest/gtest.h>

namespace wavelens::testing {
namespace {

constexpr std::string_view Whole = R"(.amdgcn_target "amdgcn-amd-amdhsa--gfx906"
.text
.globl k
.p2align 8
k:
  s_load_dwordx4 s[4:7], s[0:1], 0
  s_waitcnt lgkmcnt(0)
  v_lshlrev_b32 v0, 2, v0
  global_store_dword v0, v0, s[4:5]
  s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_group_segment_fixed_size 1024
  .amdhsa_next_free_vgpr 64
  .amdhsa_next_free_sgpr 16
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: k
    .symbol: k.kd
    .kernarg_segment_size: 16
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 1024
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 22
    .vgpr_count: 8
    .max_flat_workgroup_size: 1024
    .reqd_workgroup_size: [1024, 1, 1]
    .args:
      - {.name: out, .offset: 0, .size: 8, .value_kind: global_buffer}
      - {.name: n, .offset: 8, .size: 4, .value_kind: by_value}
      - {.name: m, .offset: 12, .size: 4, .value_kind: by_value}
.end_amdgpu_metadata
)";

using Changes = std::vector<std::pair<std::string_view, std::string_view>>;

std::string changed(const Changes& changes) {
  std::string text(Whole);
  for (const auto& [old, now] : changes) {
    EXPECT_TRUE(contains(text, old)) << old;
    for (std::size_t at = text.find(old); at != std::string::npos; at = text.find(old, at + now.size()))
      text.replace(at, old.size(), now);
  }
  return text;
}

bool hasOccupancy(const Snapshot& snapshot) { return occupancyOf(functionNamed(snapshot, "k")).has_value(); }

SnapshotRef expectFault(const Changes& changes, std::string_view words, const Options& options = {}) {
  SnapshotRef snapshot = snapshotOf(changed(changes), options);
  SCOPED_TRACE(words);
  EXPECT_EQ(findings(*snapshot).size(), 1U);
  EXPECT_EQ(diagnosticOf(*snapshot, "cannot-launch").severity, Severity::Warning);
  EXPECT_PRED2(contains, diagnosticOf(*snapshot, "cannot-launch").message, words);
  EXPECT_FALSE(hasOccupancy(*snapshot));
  return snapshot;
}

void expectLaunch(const Changes& changes, const Options& options = {}) {
  EXPECT_TRUE(hasOccupancy(*check(changed(changes), options)));
}

TEST(Launch, LdsMustFitTheGpu) {
  expectLaunch({{"size 1024", "size 65536"}, {"t_fixed_size: 1024", "t_fixed_size: 65536"}});
  expectFault({{"size 1024", "size 65540"}, {"t_fixed_size: 1024", "t_fixed_size: 65540"}}, "can have 65536");
  Options options;
  options.launches.all.dynamicLds = 65000;
  expectFault({}, "66024 bytes", options);
}

TEST(Launch, TheWorkgroupMustFitTheRegisters) {
  expectFault({{"vgpr 64", "vgpr 65"}}, "can have 768 work-items");
  expectLaunch({{"vgpr 64", "vgpr 128"},
                {"size: 1024\n    .reqd", "size: 512\n    .reqd"},
                {"[1024, 1,", "[32, 16,"}});
  const Changes open{{"vgpr 64", "vgpr 65"},
                     {"size: 1024\n    .reqd_workgroup_size: [1024, 1, 1]",
                      "size: 1024 ; expect: cannot-launch (information)"}};
  expectLaunch(open);
  Options options;
  options.launches.all.workgroupSize = {{1024, 1, 1}};
  expectFault(open, "--workgroup-size asks for 1024", options);
}

TEST(Launch, AComputeUnitHasHalfTheRegistersOfAWorkgroupProcessor) {
  const auto in = [](std::string_view mode) {
    return Changes{{"gfx906", "gfx1030"}, {"vgpr 64", mode}, {"wavefront_size: 64", "wavefront_size: 32"}};
  };
  expectLaunch(in("vgpr 128\n.amdhsa_wavefront_size32 1\n.amdhsa_workgroup_processor_mode 1"));
  expectFault(in("vgpr 128\n.amdhsa_wavefront_size32 1\n.amdhsa_workgroup_processor_mode 0"), "can have 512");
}

TEST(Launch, TheRequiredWorkgroupMustBePossible) {
  expectFault({{"[1024, 1, 1]", "[64, 32, 1]"}}, "at most 1024");
  expectFault({{"[1024, 1, 1]", "[64, 0, 0]"}}, "side of 0");
  expectFault({{"workgroup_size: 1024", "workgroup_size: 256"}}, "allows 256");
  expectLaunch({{"[1024, 1, 1]", "[0, 0, 0]"}});
}

TEST(Launch, CodeAndDescriptorMustBeAligned) {
  check(fixed(*expectFault({{".p2align 8", "s_endpgm"}}, "4 bytes past a multiple of 256"), "cannot-launch"));
  check(
      fixed(*expectFault({{".p2align 6", ".long 1, 2"}}, "8 bytes past a multiple of 64"), "cannot-launch"));
  expectLaunch({{".p2align 8\nk:", "k: ; expect: cannot-launch"}});
  expectLaunch({{".p2align 8\n", ""}, {"s_endpgm", "s_endpgm\n.p2align 8"}});
}

TEST(Launch, TheLoaderMustFindTheDescriptor) {
  check(fixed(*expectFault({{"k.kd", "other.kd"}}, "the descriptor is 'k.kd'"), "cannot-launch"));
  expectFault({{"k.kd", "k"}}, "no kernel descriptor");
  expectFault({{"k.kd", "other.kd"}, {"name: k\n", "name: other\n"}}, "'other.kd'");
  expectLaunch({{"name: k\n", "name: other\n"}});
  check(fixed(*expectFault({{".globl k\n", ""}}, "add .globl k"), "cannot-launch"));
  expectFault({{".globl k\n", ""}, {".amdgpu_metadata\namd", ".globl k\n.amdgpu_metadata\namd"}},
              "before .amdhsa_kernel");
  expectFault({{".globl k", ".globl k\n.hidden k"}}, ".protected");
  expectLaunch({{".globl k", ".weak k\n.protected k"}});
}

TEST(Launch, ArgumentsMustBeLaidOutSoundly) {
  expectFault({{".offset: 8", ".offset: 4"}}, "'n' (bytes 4 to 7) overlaps 'out' (bytes 0 to 7)");
  expectFault({{".offset: 12", ".offset: 14"}, {"segment_size: 16", "segment_size: 24"}}, "not aligned");
  check(fixed(*expectFault({{".offset: 12", ".offset: 16"}}, "passes the 16 bytes"), "cannot-launch"));
  expectLaunch({{".offset: 12, .size: 4, .value_kind: by_value}",
                 ".offset: 12, .size: 8, .value_kind: global_buffer} ; expect: cannot-launch (information)"},
                {"segment_size: 16", "segment_size: 24"}});
  expectFault(
      {{".offset: 8", ".offset: 16"}, {".offset: 0", ".offset: 4"}, {"segment_size: 16", "segment_size: 24"}},
      "not aligned");
  expectLaunch(
      {{".offset: 12, .size: 4", ".offset: 12, .size: 8"}, {"segment_size: 16", "segment_size: 24"}});
}

TEST(Launch, APointerIsOneArgument) {
  constexpr std::string_view Store = "global_store_dword v0, v0, s[4:5]";
  expectFault({{"v0, s[4:5]", "v0, s[6:7]"}}, "bytes 8 to 15 of the arguments as a pointer");
  expectFault({{Store, "v_mov_b32 v3, s7\nv_add_co_u32 v2, vcc, s6, v0\nv_addc_co_u32 v3, vcc, 0, v3, vcc\n"
                       "global_store_dword v[2:3], v0, off"}},
              "as a pointer");
  expectLaunch(
      {{Store,
        "s_add_u32 s6, s6, 1\ns_addc_u32 s7, s7, 0\nv_mov_b32 v1, s7\nglobal_store_dword v0, v1, s[4:5]"}});
  expectFault({{Store, "v_mov_b32 v2, s6\nv_mov_b32 v3, s7\nglobal_load_dword v1, v[2:3], off"}},
              "as a pointer");
  expectLaunch({{Store, "v_mov_b32 v2, s6\nv_mov_b32 v3, s5\nglobal_load_dword v1, v[2:3], off"}});
  expectFault({{".size: 8", ".size: 4, .address_space: global"}}, "copies only 4");
  expectLaunch({{"v0, s[4:5]", "v0, s[6:7]"}, {"name: n", "name: p_lo"}, {"name: m", "name: p_hi"}});
}

TEST(Launch, PaddingIsNoReasonNotToLaunch) {
  const auto expectNote = [](const Changes& changes) {
    const SnapshotRef snapshot = snapshotOf(changed(changes));
    EXPECT_EQ(diagnosticOf(*snapshot, "cannot-launch").severity, Severity::Information);
    EXPECT_TRUE(hasOccupancy(*snapshot));
  };
  expectNote({{"v0, s[4:5]", "v0, s[6:7]"}, {"name: n", "name: p_padded"}, {"name: m", "name: pad"}});
  expectNote({{"name: m, .offset: 12", "name: _pad1, .offset: 16"}});
  expectFault({{"name: m, .offset: 12", "name: pad_h, .offset: 16"}}, "passes the 16 bytes");
}

TEST(Launch, AKernelWithoutMetadataOrLinkageIsStillBeingWritten) {
  const std::string text = changed({{".globl k\n.p2align 8", "s_endpgm"}, {".p2align 6\n", ""}});
  EXPECT_TRUE(hasOccupancy(*check(text.substr(0, text.find(".amdgpu_metadata")))));
}

TEST(Launch, TheHoverSaysWhyThereIsNoOccupancy) {
  EXPECT_PRED2(contains, functionFigures(*snapshotOf(changed({{".globl k\n", ""}})), "k"),
               "Occupancy: none, since it cannot launch");
}

TEST(Launch, WhatTheLaunchAddsCountsInIrToo) {
  Options options = on("gfx906");
  options.launches.all.dynamicLds = 70000;
  EXPECT_FALSE(hasOccupancy(
      *check("define amdgpu_kernel void @k() { ; expect: cannot-launch\n  ret void\n}\n", options, "k.ll")));
}

} // namespace
} // namespace wavelens::testing
