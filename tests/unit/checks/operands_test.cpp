// Operands that assemble to something other than what they say, and buffer descriptors.
#include "unit/support/check.h"
#include "unit/support/kernels.h"

#include <gtest/gtest.h>

namespace wavelens::testing {
namespace {

/// The messages of one code, for lines whose registers need not be set.
std::vector<std::string> said(std::string_view code, std::string_view cpu, std::string_view lines,
                              std::string_view directives = "") {
  const SnapshotRef snapshot = snapshotOf(kernel(cpu, concat(lines, "\ns_endpgm"), directives));
  std::vector<std::string> messages;
  for (const Diagnostic& diagnostic : snapshot->diagnostics) {
    EXPECT_NE(diagnostic.severity, Severity::Error) << lines << ": " << diagnostic.message;
    if (diagnostic.code == code)
      messages.push_back(diagnostic.message);
  }
  return messages;
}

void expectOne(std::string_view code, std::string_view cpu, std::string_view lines, std::string_view words) {
  const std::vector<std::string> messages = said(code, cpu, lines);
  ASSERT_EQ(messages.size(), 1U) << cpu << ": " << lines;
  EXPECT_PRED2(contains, messages[0], words);
}

void expectNone(std::string_view code, std::string_view cpu, std::string_view lines) {
  EXPECT_EQ(said(code, cpu, lines), std::vector<std::string>{}) << cpu << ": " << lines;
}

constexpr std::string_view Cut = "operand-truncated";

TEST(Operands, ABufferOffsetHasTheBitsOfItsGeneration) {
  for (const std::string_view cpu : {"gfx600", "gfx700", "gfx803", "gfx942", "gfx1030", "gfx1100"}) {
    expectNone(Cut, cpu, "buffer_store_dword v0, off, s[0:3], 0 offset:4095");
    expectOne(Cut, cpu, "buffer_store_dword v0, off, s[0:3], 0 offset:4100", "12 bits, and is encoded as 4;");
    expectOne(Cut, cpu, "tbuffer_load_format_x v0, off, s[0:3], 0 offset:2*2048", "encoded as 0");
  }
  expectNone(Cut, "gfx1201", "buffer_store_b32 v0, off, s[0:3], null offset:4096");
}

TEST(Operands, EveryFieldIsMeasured) {
  expectOne(Cut, "gfx900", "v_mov_b32_dpp v0, v1 row_shl:1 row_mask:0x1f", "row_mask:31");
  expectOne(Cut, "gfx1100", "v_mov_b32_dpp v0, v1 row_shl:1 bank_mask:16", "encoded as 0");
  expectNone(Cut, "gfx1250", "s_monitor_sleep 0xffff8000");
  expectOne(Cut, "gfx900", "s_waitcnt 0x12345", "16 bits");
  expectOne(Cut, "gfx1201", "s_prefetch_inst s[0:1], 0, m0, 200", "5 bits");
  expectNone(Cut, "gfx1030", "global_load_dword v0, v0, s[0:1] offset:-2048\ns_load_dword s0, s[0:1], -4");
}

TEST(Operands, ALiteralMayBeExtendedTheOtherWay) {
  expectOne(Cut, "gfx900", "s_addk_i32 s0, 40000", "becomes -25536");
  expectOne(Cut, "gfx900", ".set SIZE, 0x8000\ns_movk_i32 s0, SIZE", "becomes -32768");
  expectNone(Cut, "gfx900", "s_movk_i32 s0, 0xff00\ns_movk_i32 s0, -256\ns_cmpk_lt_u32 s0, 40000");
  expectOne(Cut, "gfx900", "s_and_b64 s[0:1], s[0:1], -256", "0xffffff00");
  expectNone(Cut, "gfx900",
             "s_mov_b64 s[0:1], -16\ns_mov_b64 s[0:1], 0xffffff00\nv_cmp_lt_i64 vcc, -100, v[0:1]");
  expectOne(Cut, "gfx900", "s_lshl_b64 s[0:1], 0xffffffff80000000, 1", "to 0x80000000");
  expectNone(Cut, "gfx1250", "s_and_b64 s[0:1], s[0:1], -256");
}

TEST(Operands, TheHardwareIgnoresSomeBits) {
  check(kernel("gfx942", "s_nop 15\ns_nop 18 ; expect: operand-truncated (information)\ns_endpgm"));
  expectNone(Cut, "gfx1250", "s_nop 18");
  expectOne(Cut, "gfx1201", "s_wait_loadcnt 64", "s_wait_loadcnt 0");
  check("s_nop 0x1234\n", on("gfx942"));
  check(kernel("gfx942", "s_load_dword s2, s[0:1], 2 ; expect: operand-truncated\ns_endpgm",
               ".amdhsa_user_sgpr_kernarg_segment_ptr 1"));
}

TEST(Operands, InlineAssemblyIsCutToo) {
  check(R"(define amdgpu_kernel void @k(<4 x i32> %r) {
  call void asm sideeffect "buffer_store_dword $0, off, $1, 0 offset:4096", "v,s"(i32 1, <4 x i32> %r) ; expect: operand-truncated
  ret void
})",
        on("gfx942"), "k.ll");
}

TEST(Operands, ASymbolMustBeDefinedOrDeclared) {
  constexpr std::string_view Code = "undefined-symbol";
  expectOne(Code, "gfx900", "s_mov_b32 s0, STEP\ns_mov_b32 s1, STEP+4", "'STEP'");
  expectOne(Code, "gfx900", "s_mov_b32 s0, exec_l0", "'exec_l0'");
  for (const std::string_view line :
       {".set STEP, 4", ".extern STEP", ".globl STEP", ".amdgpu_lds STEP, 4", "STEP:"})
    expectNone(Code, "gfx900", concat("s_mov_b32 s0, STEP\n", line));
  expectNone(Code, "gfx900", "s_add_u32 s0, s0, f@rel32@lo+4");
  check("s_mov_b32 s0, STEP\n", on("gfx900"));
  const SnapshotRef typo =
      check(kernel("gfx900", ".set K_STEP, 4\ns_mov_b32 s0, KSTEP ; expect: undefined-symbol\ns_endpgm"));
  EXPECT_PRED2(contains, fixed(*typo, Code), "s0, K_STEP ;");
}

TEST(Operands, AnIntegerIsNoFloat) {
  constexpr std::string_view Code = "integer-as-float";
  for (const std::string_view line :
       {"v_mul_f32 v0, 2, v0", "v_add_f16 v0, 100, v0", "v_add_f64 v[0:1], 3, v[0:1]",
        "v_fmamk_f32 v0, v0, 10, v0", "v_dual_mov_b32 v0, 5 :: v_dual_mul_f32 v1, 2, v1"})
    expectOne(Code, "gfx1100", line, "nearly 0");
  expectOne(Code, "gfx900", "v_max_f32 v0, -1, v0", "NaN");
  expectNone(Code, "gfx1100", R"(v_mul_f32 v0, 2.0, v0
    v_mul_f32 v0, 0, v0
    v_mul_f32 v0, 0x2, v0
    v_mul_f32 v0, 1065353216, v0
    v_ldexp_f32 v0, v0, 3
    v_cmp_class_f32 s0, v0, 3
    v_cvt_f32_i32 v0, 3
    v_cndmask_b32 v0, 1, 2, s0)");
  EXPECT_PRED2(contains, fixed(*check(kernel("gfx900", "v_mul_f32 v0, 2, v0\ns_endpgm")), Code),
               "v0, 2.0, v0");
}

TEST(Operands, ARegistersNumberIsNoConstant) {
  constexpr std::string_view Code = "register-as-constant";
  const std::string_view names =
      ".set s_by, 0\n.set row, 1\n.set SIZE, 4\ns_mov_b32 s[s_by], SIZE\nv_mov_b32 v[row], 0\n";
  expectOne(Code, "gfx900", concat(names, "v_add_u32 v0, s_by, v0"), "s[s_by]");
  expectOne(Code, "gfx900", concat(names, "v_add_u32 v0, row, v0"), "v[row]");
  expectNone(Code, "gfx900", concat(names, "s_mov_b32 m0, row\nv_mov_b32 v[SIZE+row], row*4"));
  expectNone(Code, "gfx900", ".set i, 0\n.rept 2\nv_mov_b32 v[i], i\n.set i, i+1\n.endr");
  EXPECT_PRED2(contains,
               fixed(*check(kernel("gfx900", concat(names, "v_add_u32 v0, s_by, v0\ns_endpgm"))), Code),
               "v0, s[s_by], v0");
}

std::string accessWith(std::string_view last, std::string_view second = "s_and_b32 s5, s1, 0xffff",
                       std::string_view size = "-1") {
  return concat(second, "\ns_mov_b32 s6, ", size, "\ns_mov_b32 s7, ", last,
                "\nbuffer_load_dword v1, v0, s[4:7], s8 offen\nbuffer_load_dword v2, v0, s[4:7], s8 offen");
}

TEST(BufferDescriptors, TheLastWordMustBeTheGpus) {
  constexpr std::string_view Code = "buffer-descriptor";
  expectNone(Code, "gfx942", accessWith("0x20000"));
  expectOne(Code, "gfx942", accessWith("0x31004000"), "no format");
  expectOne(Code, "gfx1030", accessWith("0x30000000"), "0x31014000 suits");
  expectOne(Code, "gfx942", accessWith("-1"), "image");
  expectOne(Code, "gfx942", accessWith("0x20000", "", "0"), "size is 0");
  expectNone(Code, "gfx942", accessWith("0x800000"));
  expectNone(Code, "gfx942", accessWith("0", "s_mov_b64 s[4:5], 0", "0"));
  expectNone(Code, "gfx1250", accessWith("0"));
  expectNone(Code, "gfx942", accessWith("0") + "\ns_cselect_b32 s7, 0x20000, 0");
  for (const std::string_view cpu : {"gfx1030", "gfx1100", "gfx1201"}) {
    expectNone(Code, cpu, accessWith("0x31004000"));
    expectOne(Code, cpu, accessWith("0x20000"), "stride");
    expectOne(Code, cpu,
              accessWith("0x20000", "s_and_b32 s5, s1, 0xffff\ns_add_u32 s4, s4, s9\ns_addc_u32 s5, s5, 0"),
              "stride");
    expectNone(Code, cpu, accessWith("0x20000", "s_and_b32 s5, s1, 0xffff\ns_or_b32 s5, s5, 0x40000"));
    expectNone(Code, cpu, accessWith("0x20000", "s_mov_b32 s5, s1"));
  }
}

TEST(BufferDescriptors, AreCheckedInIr) {
  const auto text = [](std::string_view mark) {
    return concat(R"(define amdgpu_kernel void @k(ptr %p) {
  %r = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p0(ptr %p, i16 0, i64 1024, i32 131072)
  call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 1, ptr addrspace(8) %r, i32 0, i32 0, i32 0))",
                  mark, "\n  ret void\n}\n");
  };
  check(text(""), on("gfx942"), "k.ll");
  check(text(" ; expect: buffer-descriptor"), on("gfx1100"), "k.ll");
}

} // namespace
} // namespace wavelens::testing
