// What LLVM after 22 writes.
#include "backend/codegen/newer_ir.h"
#include "backend/object/function_info.h"
#include "target/newer_llvm.h"
#include "unit/support/check.h"

#include <gmock/gmock.h>

namespace wavelens::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

const std::string Ident = ".ident \"clang version 23.1.0\"\n";

std::string kernel(const std::string& code, const std::string& settings = "") {
  return ".type k,@function\nk:\n" + code +
         "  s_endpgm\n.Lend:\n.rodata\n.p2align 6\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr 8\n"
         ".amdhsa_next_free_sgpr 40\n" +
         settings + ".end_amdhsa_kernel\n.text\n";
}

TEST(NewerLlvm, ReadsItsDirectivesAndFrames) {
  check(R"(.amdgcn_target "amdgpu9.42-amd-amdhsa-unknown-gfx942"
.type f,@function
f: ; figure: f frameSize=48
  .cfi_startproc
  .cfi_llvm_def_aspace_cfa 64, 0, 6
  .cfi_llvm_register_pair 16, 62, 32, 63, 32
  .cfi_llvm_vector_offset 2600, 32, 17, 64, 256
  s_setpc_b64 s[30:31]
  .cfi_endproc
.set .Lf.private_seg_size, 48
.type g,@function
g: ; figure: g frameSize=80
  s_setpc_b64 s[30:31]
.amdgpu_info g
  .amdgpu_flags 0

  .amdgpu_private_segment_size 80
  .amdgpu_typeid "vi"
.end_amdgpu_info
.amdgpu_info f ; expect: llvm
)");
}

TEST(NewerLlvm, WorksOutThePrefetchSize) {
  check(kernel("", ".amdhsa_inst_pref_size ((instprefsize(.Lend-k)<<4)&1008)>>4\n"), on("gfx1100"));
  const SnapshotRef snapshot =
      check(".set a, instprefsize(129)\n.set b, instprefsize(99999)\n", on("gfx1100"));
  const Program& program = snapshot->program();
  EXPECT_EQ(program.findSymbol("a")->assignments.at(0).value, 2);
  EXPECT_EQ(program.findSymbol("b")->assignments.at(0).value, 63);
}

TEST(NewerLlvm, LeavesToTheLinkerWhatItCompletes) {
  const std::string text = kernel("  v_mov_b32 v20, 0\n");
  EXPECT_THAT(findings(*snapshotOf(text, on("gfx1100"))), ::testing::Not(::testing::IsEmpty()));
  check(text + ".amdgpu_info k\n.amdgpu_call f\n.end_amdgpu_info\n", on("gfx1100"));
}

TEST(NewerLlvm, TakesHalvesOfRegistersOnGfx12) {
  const std::string text = kernel("  v_mov_b16_e32 v1.h, v0.l\n");
  check(text + Ident, on("gfx1201"));
  EXPECT_THAT(findings(*snapshotOf(text, on("gfx1201"))), ElementsAre("3 llvm"));
}

TEST(NewerLlvm, SaysOnceWhatItCannotRead) {
  const SnapshotRef snapshot =
      snapshotOf(Ident + "k:\n  s_new 1\n  .new\n  s_new 2\n  s_endpgm\n", on("gfx942"));
  EXPECT_EQ(std::ranges::count(snapshot->diagnostics, "llvm", &Diagnostic::code), 1);
  EXPECT_THAT(diagnosticOf(*snapshot, "llvm").message,
              HasSubstr("newer than wavelens' 22, which may be the cause; this and 2 other"));
  check(".amdgcn_target \"amdgcn-amd-amdhsa--gfx1310\" ; expect: incomplete\nk:\n  s_new 1\n");
  check("target triple = \"amdgpu13.10-amd-amdhsa\" ; expect: incomplete\n", {}, "a.ll");
}

TEST(NewerLlvm, TellsANewGpuFromASlip) {
  for (const char* name : {"gfx1170", "gfx1310", "gfx13-generic", "gfx12-5-generic"})
    EXPECT_TRUE(isNewerGpu(name)) << name;
  for (const char* name : {"gfx942", "gfx943", "gfx1110", "gfx9999", "gfx11000"})
    EXPECT_FALSE(isNewerGpu(name)) << name;
}

TEST(NewerLlvm, RespellsIr) {
  const auto older = [](std::string_view text) {
    const std::optional<Translation> respelt = codegen::inOlderSpelling(text);
    return respelt ? respelt->text.substr(0, respelt->text.size() - 1) : "same";
  };
  EXPECT_EQ(older("float f0x3FB8AA3B, 1.000000e-01, 2.500000e+00"),
            "float 0x3FF7154760000000, 0x3FB99999A0000000, 2.500000e+00");
  EXPECT_EQ(older("double -inf, half +qnan, bfloat 3.007810e-01, float +snan(0x5)"),
            "double 0xFFF0000000000000, half 0xH7E00, bfloat 0xR3E9A, float 0x7FF00000A0000000");
  EXPECT_EQ(older("denormal_fpenv(dynamic float: preservesign|ieee)"),
            R"( "denormal-fp-math"="dynamic,dynamic" "denormal-fp-math-f32"="preserve-sign,ieee")");
  EXPECT_EQ(older("uitofp nsz nneg afn i8 1 to float, fadd fast"),
            "uitofp   nneg   i8 1 to float, fadd fast");
  EXPECT_EQ(older("load b32, float f0x0, %b8 b8:"), "load i32, float f0x0, %b8 b8:");
  EXPECT_EQ(older("float 0.1, %f0x3FB8AA3B, \"+inf\" flatten: ; +inf"), "same");
}

TEST(NewerLlvm, KeepsPlacesInRespeltIr) {
  check(R"(define amdgpu_kernel void @k(ptr addrspace(1) %p) #0 {
  store volatile float +inf, ptr addrspace(1) %p
  store volatile float +qnan, ptr addrspace(1) %p
  store volatile half 3.000490e-01, ptr addrspace(1) %p
  %a = add i32 %b, 1 ; expect: llvm
  %b = add i32 1, 1
  ret void
}
attributes #0 = { flatten denormal_fpenv(float: preservesign) }
)",
        on("gfx942"), "a.ll");
}

TEST(NewerLlvm, ReadsTheSectionOfFunctionInfo) {
  using namespace std::string_view_literals;
  const std::string_view section =
      "\1\10\0\0\0\0\0\0\0\0\2\4\0\0\0\0\6\4\100\0\0\0\10\10\0\0\0\0\0\0\0\0\6\11"sv;
  EXPECT_EQ(object::functionInfoBlocks(section, {{2, "f"}, {24, "g"}}),
            ".amdgpu_info f\n  .amdgpu_private_segment_size 64\n  .amdgpu_call g\n.end_amdgpu_info\n");
}

} // namespace
} // namespace wavelens::testing
