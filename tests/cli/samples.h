// Small files that the tests of the command line and of the protocol share.
#pragma once

#include <string>

namespace wavelens::testing {

inline const std::string TargetLine = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\n";

/// The store ends at byte 64, and line 11 declares the scratch.
inline std::string kernelWithScratch(const std::string& declared) {
  return TargetLine + R"(.text
.globl spill
.type spill,@function
spill:
  v_mov_b32 v1, 0
  scratch_store_dword off, v1, off offset:60
  s_endpgm
.rodata
.amdhsa_kernel spill
  .amdhsa_private_segment_fixed_size )" +
         declared + R"(
  .amdhsa_enable_private_segment 1
  .amdhsa_accum_offset 8
  .amdhsa_next_free_vgpr 8
  .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel
)";
}

inline const std::string CleanKernel = kernelWithScratch("64");
inline const std::string ShortKernel = kernelWithScratch("16");
/// Line 2 is wrong.
inline const std::string Typo = TargetLine + "  v_mov_b33 v0, 1\n";
/// It runs until a limit stops it.
inline const std::string Runaway = TargetLine + ".rept 100000\n.rept 100000\n.set x, 1\n.endr\n.endr\n";

} // namespace wavelens::testing
