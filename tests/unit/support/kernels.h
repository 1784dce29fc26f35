// Wraps a few instructions in the declarations that make them a whole file.
#pragma once

#include "text/strings.h"

namespace wavelens::testing {

/// An HSA kernel named `k`. Register counts are ample unless `directives` states them.
inline std::string kernel(std::string_view cpu, std::string_view code, std::string_view directives = "") {
  const auto unlessStated = [&](std::string_view key, int value) {
    return contains(directives, key) ? "" : concat(key, ' ', value, '\n');
  };
  const bool isUnified = isOneOf(cpu, {"gfx90a", "gfx942", "gfx950"});
  return concat(".amdgcn_target \"amdgcn-amd-amdhsa--", cpu, "\"\n.text\n.type k,@function\nk:\n", code,
                "\n.rodata\n.amdhsa_kernel k\n", directives, '\n', unlessStated(".amdhsa_next_free_vgpr", 64),
                unlessStated(".amdhsa_next_free_sgpr", 64),
                isUnified ? unlessStated(".amdhsa_accum_offset", 32) : "", ".end_amdhsa_kernel\n");
}

/// The SRSRC in s[0:3], workgroup id X in s4 and the wave offset in s5.
inline std::string bufferScratch(int bytes) {
  return concat(
      ".amdhsa_user_sgpr_private_segment_buffer 1\n.amdhsa_system_sgpr_private_segment_wavefront_offset 1\n"
      ".amdhsa_private_segment_fixed_size ",
      bytes, '\n');
}

inline std::string flatScratch(int bytes) {
  return concat(".amdhsa_enable_private_segment 1\n.amdhsa_private_segment_fixed_size ", bytes, '\n');
}

inline std::string function(std::string_view name, std::string_view code) {
  return concat("\n.text\n.type ", name, ",@function\n", name, ":\n", code, '\n');
}

/// A call through s[20:21], as position-dependent code makes it.
inline std::string call(std::string_view name) {
  return concat("s_mov_b32 s20, ", name, "@abs32@lo\ns_mov_b32 s21, ", name,
                "@abs32@hi\ns_swappc_b64 s[30:31], s[20:21]\n");
}

/// A PAL shader named `main`; `keys` are lines of its hardware stage, each indented by eight.
inline std::string shader(std::string_view cpu, std::string_view stage, std::string_view code,
                          std::string_view keys) {
  return concat(".amdgcn_target \"amdgcn-unknown-amdpal--", cpu, "\"", function("main", code),
                ".amdgpu_pal_metadata\n---\namdpal.pipelines:\n  - .hardware_stages:\n      .", stage,
                ":\n        .entry_point_symbol: main\n", keys, "...\n.end_amdgpu_pal_metadata\n");
}

} // namespace wavelens::testing
