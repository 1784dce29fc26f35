// Code objects as listings: they hold the object's code, and draw the findings of its source.
#include "analysis/stack.h"
#include "backend/object/disassemble.h"
#include "cli/process.h"
#include "text/strings.h"
#include "unit/backend/compiling.h"
#include "unit/support/check.h"
#include "unit/support/kernels.h"
#include "unit/support/paths.h"

#include <gmock/gmock.h>

#include <set>

namespace wavelens::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

constexpr std::string_view Hsa = "amdgcn-amd-amdhsa";
constexpr std::string_view Pal = "amdgcn-amd-amdpal";

std::string output(const Folder& folder, const std::vector<std::string>& command) {
  const Outcome outcome = runProgram(command, folder.path());
  if (outcome.status != 0)
    throw std::runtime_error(outcome.errors);
  return folder.read("out");
}

std::string objectOf(std::string_view assembly, const Target& target) {
  const Folder folder;
  return output(folder,
                {llvmTool("llvm-mc"), "-triple=" + target.triple, "-mcpu=" + target.cpu,
                 "-mattr=" + target.features, "-filetype=obj", folder.write("in.s", assembly), "-o", "out"});
}

std::string linked(std::string_view object, const std::string& flag = "-shared") {
  const Folder folder;
  return output(folder, {llvmTool("ld.lld"), "-shared", flag, folder.write("in.o", object), "-o", "out"});
}

Target target(std::string_view triple, std::string cpu, std::string features = {}) {
  return {std::string(triple), std::move(cpu), std::move(features)};
}

Disassembly list(std::string_view bytes) { return disassemble(bytes, {}, engine().workers()); }

SnapshotRef analyse(std::string_view bytes) {
  const Disassembly listing = list(bytes);
  if (!listing.error.empty())
    throw std::runtime_error(listing.error);
  return engine().analyse(
      {.file = std::make_shared<const SourceFile>("a.o", listing.text), .isDisassembly = true});
}

std::vector<std::string> codesOf(const Snapshot& snapshot) {
  std::vector<std::string> codes;
  for (const Diagnostic& diagnostic : snapshot.diagnostics)
    if (diagnostic.severity <= Severity::Warning)
      codes.push_back(diagnostic.code);
  std::ranges::sort(codes);
  return codes;
}

constexpr std::string_view FaultyKernel = R"(
.globl k
.p2align 8
.type k,@function
k:
  s_load_dwordx2 s[4:5], s[0:1], 16
.Lagain:
  v_mov_b32 v9, s4
  s_waitcnt lgkmcnt(0)
  scratch_store_dword off, v0, off offset:64
  s_sub_u32 s4, s4, 1
  s_cbranch_scc1 .Lagain
  s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_kernarg_size 16
  .amdhsa_enable_private_segment 1
  .amdhsa_private_segment_fixed_size 64
  .amdhsa_accum_offset 8
  .amdhsa_next_free_vgpr 8
  .amdhsa_next_free_sgpr 6
.end_amdhsa_kernel
)";

TEST(CodeObject, DrawsTheFindingsOfItsSource) {
  const std::vector<std::string> codes = codesOf(*snapshotOf(FaultyKernel, on("gfx942")));
  ASSERT_THAT(codes,
              ElementsAre("kernarg-out-of-range", "missing-wait", "register-budget", "scratch-too-small"));
  const std::string object = objectOf(FaultyKernel, target(Hsa, "gfx942"));
  for (const std::string& bytes : {object, linked(object), linked(object, "--strip-all")})
    EXPECT_EQ(codesOf(*analyse(bytes)), codes);
}

constexpr std::string_view Calling = R"(
@table = addrspace(1) global i32 1
define internal void @local() noinline {
  %a = alloca [4 x i32], addrspace(5)
  %last = getelementptr i32, ptr addrspace(5) %a, i32 3
  store volatile i32 1, ptr addrspace(5) %last
  ret void
}
define void @"an exported one"() noinline {
  store volatile i32 1, ptr addrspace(1) @table
  ret void
}
declare void @elsewhere()
define amdgpu_kernel void @k(i32 %n) {
  call void @local()
  %c = icmp eq i32 %n, 0
  br i1 %c, label %more, label %done
more:
  call void @"an exported one"()
  call void @elsewhere()
  br label %done
done:
  ret void
})";

TEST(CodeObject, CallsKeepTheirCalleesBeforeAndAfterLinking) {
  for (const char* cpu : {"gfx803", "gfx90a", "gfx1030", "gfx1100", "gfx1201", "gfx1250"}) {
    const std::string object = objectOf(llcOutput(Calling, {target(Hsa, cpu)}), target(Hsa, cpu));
    for (const std::string& bytes : {object, linked(object)}) {
      SCOPED_TRACE(list(bytes).text);
      const SnapshotRef snapshot = analyse(bytes);
      EXPECT_THAT(codesOf(*snapshot), IsEmpty());
      std::vector<std::string> callees;
      for (const Call& call : callsOf(functionNamed(*snapshot, "k")))
        callees.push_back(call.name);
      EXPECT_THAT(callees, ElementsAre("local", "an exported one", "elsewhere"));
    }
  }
}

TEST(CodeObject, HasTheCompilersFrames) {
  constexpr std::string_view Indexed = R"(
define protected void @leaf(i32 %i) noinline {
  %a = alloca [30 x i32], addrspace(5)
  %at = getelementptr i32, ptr addrspace(5) %a, i32 %i
  store volatile i32 1, ptr addrspace(5) %at
  ret void
}
define amdgpu_kernel void @k(i32 %i) {
  call void @leaf(i32 %i)
  ret void
})";
  const Target gpu = target(Hsa, "gfx942");
  const SnapshotRef snapshot = analyse(linked(objectOf(llcOutput(Indexed, {gpu}), gpu)));
  EXPECT_EQ(stackOf(functionNamed(*snapshot, "leaf")).frameSize, 124);
  EXPECT_EQ(stackOf(functionNamed(*snapshot, "k")).frameSize, 0);
  EXPECT_EQ(stackOf(functionNamed(*snapshot, "k")).backendStackSize, 124);
}

TEST(CodeObject, HasTheFramesOfANewerCompiler) {
  constexpr std::string_view Calls = R"(
define internal void @leaf(i32 %i) noinline {
  %a = alloca [30 x i32], addrspace(5)
  %at = getelementptr i32, ptr addrspace(5) %a, i32 %i
  store volatile i32 1, ptr addrspace(5) %at
  ret void
}
define amdgpu_kernel void @k(i32 %i) {
  call void @leaf(i32 %i)
  ret void
})";
  const Target gpu = target(Hsa, "gfx942");
  std::string assembly = llcOutput(Calls, {gpu}) + ".ident \"clang version 23.1.0\"\n";
  const std::string symbol = "k.private_seg_size";
  for (std::size_t at = 0; (at = assembly.find(symbol, at)) != std::string::npos; at += symbol.size())
    assembly.insert(at, ".L");
  const SnapshotRef snapshot = analyse(objectOf(assembly, gpu));
  EXPECT_EQ(stackOf(functionNamed(*snapshot, "leaf")).frameSize, 124);
  EXPECT_EQ(stackOf(functionNamed(*snapshot, "k")).frameSize, 0);
  EXPECT_EQ(stackOf(functionNamed(*snapshot, "k")).scratchSize, 124);
}

TEST(CodeObject, FromANewerCompilerHasHalvesOfRegisters) {
  const std::string object =
      objectOf("k:\n  v_mov_b16_e32 v1.h, 0\n  s_endpgm\n.ident \"clang version 23.1.0\"\n",
               target(Hsa, "gfx1201", "+real-true16"));
  EXPECT_THAT(list(object).text, HasSubstr("v1.h"));
  EXPECT_THAT(codesOf(*analyse(object)), IsEmpty());
}

TEST(CodeObject, FunctionsWithoutSymbolsAreFound) {
  const Target gpu = target(Hsa, "gfx900");
  const std::string object = objectOf(llcOutput(R"(
define internal void @one() noinline { ret void }
define internal void @other() noinline {
  call void @one()
  ret void
}
define amdgpu_kernel void @k() {
  call void @other()
  ret void
})",
                                                {gpu}),
                                      gpu);
  const SnapshotRef snapshot = analyse(linked(object, "--strip-all"));
  EXPECT_THAT(codesOf(*snapshot), IsEmpty());
  const Function& other = functionNamed(*snapshot, callsOf(functionNamed(*snapshot, "k")).at(0).name);
  EXPECT_THAT(other.name, HasSubstr("function_0x"));
  EXPECT_NE(callsOf(other).at(0).callee, NoFunction);
}

std::string withoutAssignments(std::string listing) {
  for (std::size_t at = listing.find("\n.set "); at != std::string::npos; at = listing.find("\n.set "))
    listing.erase(at, listing.find('\n', at + 1) - at);
  return listing;
}

TEST(CodeObject, ItsListingAssemblesToTheSameObject) {
  for (const Target& gpu :
       {target(Hsa, "gfx803"), target(Hsa, "gfx90a", "+xnack,-sramecc"), target(Hsa, "gfx950"),
        target(Hsa, "gfx1010", "+wavefrontsize64"), target(Hsa, "gfx1201"), target(Hsa, "gfx1250"),
        target("amdgcn-amd-mesa3d", "gfx900")}) {
    const std::string listing = list(objectOf(llcOutput(Calling, {gpu}), gpu)).text;
    EXPECT_THAT(listing, Not(HasSubstr(" ; ")));
    EXPECT_EQ(withoutAssignments(list(objectOf(listing, gpu)).text), withoutAssignments(listing));
  }
}

/// With a comment of its own inside each instruction, so that LLVM has to parse every one.
std::string withoutRepeats(std::string listing) {
  for (const char* start : {"\n  s_", "\n  v_", "\n  buffer_", "\n  scratch_"})
    for (std::size_t at = listing.find(start); at != std::string::npos; at = listing.find(start, at + 1))
      listing.insert(listing.find_first_of(" \n", at + 3), concat(" /*", at, "*/"));
  return listing;
}

TEST(CodeObject, ItsProgramIsTheOneThatParsingEveryLineGives) {
  const auto codeOf = [](const Snapshot& snapshot) {
    const Program& program = snapshot.program();
    std::vector<std::tuple<std::uint32_t, std::uint32_t, Opcode, std::uint32_t>> code;
    code.reserve(program.instructions.size());
    for (const Instruction& one : program.instructions)
      code.emplace_back(snapshot.file->lineOf(one.site.range.begin), one.address, one.opcode,
                        one.firstOperand);
    return std::tuple(code, program.operands, program.words, program.wideImmediates, program.references);
  };
  for (const char* cpu : {"gfx803", "gfx942", "gfx1030", "gfx1250"}) {
    const std::string object = objectOf(llcOutput(Calling, {target(Hsa, cpu)}), target(Hsa, cpu));
    const SnapshotRef shared = analyse(object);
    std::set<std::string_view> different;
    for (const Instruction& instruction : shared->program().instructions)
      different.insert(shared->program().textAt(instruction.site));
    ASSERT_LT(different.size(), shared->program().instructions.size());
    EXPECT_EQ(codeOf(*shared), codeOf(*snapshotOf(withoutRepeats(list(object).text)))) << cpu;
  }
}

TEST(CodeObject, PalStagesKeepTheirOwnWaveSizes) {
  const Disassembly listing = list(objectOf(R"(
.type vertex,@function
vertex:
  v_cmp_eq_u32 vcc_lo, 0, v0
  s_endpgm
.type pixel,@function
pixel:
  .long 0x7c940080
  s_endpgm
.amdgpu_pal_metadata
---
amdpal.pipelines:
  - .hardware_stages:
      .vs: { .entry_point_symbol: vertex, .wavefront_size: 32 }
      .ps: { .entry_point_symbol: pixel, .wavefront_size: 64 }
amdpal.version: [3, 0]
...
.end_amdgpu_pal_metadata
)",
                                            target(Pal, "gfx1100")));
  EXPECT_THAT(listing.text,
              AllOf(HasSubstr("  v_cmp_eq_u32_e32 vcc_lo, 0, v0"), HasSubstr("  v_cmp_eq_u32_e32 vcc, 0, v0"),
                    HasSubstr(".entry_point_symbol: pixel")));
}

TEST(CodeObject, OlderPalMetadataStatesTheWaveSizeInRegisters) {
  constexpr std::string_view Select = R"(define amdgpu_ps float @p(float %x, float %y) {
  %less = fcmp olt float %x, %y
  %z = select i1 %less, float 2.0, float %y
  ret float %z
})";
  for (const auto& [features, mask] :
       {std::pair("+wavefrontsize32", " vcc_lo,"), {"+wavefrontsize64", " vcc,"}}) {
    const Target gpu = target(Pal, "gfx1030", features);
    EXPECT_THAT(list(objectOf(llcOutput(Select, {gpu}), gpu)).text, HasSubstr(mask));
  }
}

TEST(CodeObject, MesaGetsEachFunctionsOwnConfig) {
  const Target mesa = target("amdgcn--", "gfx900");
  std::string assembly = llcOutput(R"(
define amdgpu_ps void @plain() { ret void }
define amdgpu_cs void @spilling() {
  %a = alloca [100 x i32], addrspace(5)
  %last = getelementptr i32, ptr addrspace(5) %a, i32 99
  store volatile i32 1, ptr addrspace(5) %last
  ret void
})",
                                   {mesa});
  EXPECT_THAT(codesOf(*analyse(objectOf(assembly, mesa))), IsEmpty());
  const std::size_t size = assembly.find(".long", assembly.find(".long\t47200") + 1);
  assembly.replace(size, assembly.find('\n', size) - size, ".long 4096");
  EXPECT_THAT(codesOf(*analyse(objectOf(assembly, mesa))), ElementsAre("scratch-too-small"));
}

TEST(CodeObject, WordsThatDoNotAssembleBackStayWords) {
  // The first is no instruction. The second reads two SGPRs, which the assembler refuses on this GPU.
  const std::string object =
      objectOf("f:\n.long 0xffffffff\n.long 0xd1010000, 0x00000200\ns_endpgm\n", target(Hsa, "gfx900"));
  EXPECT_THAT(list(object).text,
              AllOf(HasSubstr(".long 0xffffffff\n"), HasSubstr(".long 0xd1010000, 0x200 ; v_add_f32")));
  EXPECT_THAT(codesOf(*analyse(object)), IsEmpty());
}

TEST(CodeObject, WordsThatPrintAlikeAreToldApart) {
  // The words hold as a literal what the assembler would make an inline constant.
  const std::string object =
      objectOf(".rept 2\ns_mov_b32 s0, 1\n.long 0xbe8000ff, 1\n.endr\n", target(Hsa, "gfx900"));
  const std::string listing = list(object).text;
  EXPECT_EQ(analyse(object)->program().words,
            (std::vector<std::uint32_t>{0xbe800081, 0xbe8000ff, 1, 0xbe800081, 0xbe8000ff, 1}))
      << listing;
}

TEST(CodeObject, WordsStayWordsAtBothEndsOfALargeObject) {
  const std::string listing = list(objectOf(R"(
.long 0xd1010000, 0x200
n = 100
.rept 5000
  s_mov_b32 s0, n
  n = n + 1
.endr
.long 0xd1010001, 0x200
)",
                                            target(Hsa, "gfx900")))
                                  .text;
  EXPECT_THAT(listing, AllOf(HasSubstr(".long 0xd1010000, 0x200 ;"), HasSubstr(".long 0xd1010001, 0x200 ;")));
  EXPECT_EQ(std::ranges::count(listing, ';'), 2);
}

TEST(CodeObject, PastTheLimitOfInstructionsIsRefused) {
  const std::string object = objectOf(".rept 11\ns_barrier\n.endr\n", target(Hsa, "gfx900"));
  EXPECT_THAT(disassemble(object, {.instructions = 10}, engine().workers()).error,
              HasSubstr("limit of 10 instructions"));
}

TEST(CodeObject, HasNoChecksumsBeforeDwarf5) {
  const Folder folder;
  const std::string object =
      output(folder, {llvmTool("llvm-mc"), concat("-triple=", Hsa), "-mcpu=gfx900", "-filetype=obj", "-g",
                      "-dwarf-version=4", folder.write("in.s", "f:\ns_endpgm\n"), "-o", "out"});
  EXPECT_THAT(list(object).text, HasSubstr("in.s\"\n"));
}

TEST(CodeObject, OtherFilesGetAClearError) {
  const std::string object = objectOf(FaultyKernel, target(Hsa, "gfx942"));
  for (const std::size_t size : {std::size_t{10}, std::size_t{70}, object.size() / 2, object.size() - 1})
    EXPECT_THAT(list(object.substr(0, size)).error, HasSubstr("cut off")) << size;
  EXPECT_THAT(list("s_nop 0").error, HasSubstr("not an ELF file"));
  EXPECT_THAT(list(objectOf("nop", target("x86_64-linux", "generic"))).error, HasSubstr("for x86_64"));
  EXPECT_THAT(list(objectOf("s_endpgm", target(Hsa, "gfx700"))).error,
              HasSubstr("cannot disassemble code for gfx700"));
  std::string future = object;
  constexpr std::size_t MachineFlag = 48;
  future[MachineFlag] = '\xF0';
  EXPECT_THAT(list(future).error, HasSubstr("does not know"));
}

/// A pixel shader for Mesa with so many granules of VGPRs.
std::string mesaObject(unsigned granules, std::string_view code, unsigned waveSize) {
  return objectOf(concat(".section .AMDGPU.config\n.long 0xB028, ", granules - 1,
                         "\n.text\n.type ps,@function\nps:\n", code, "\ns_endpgm\n"),
                  target("amdgcn-mesa-mesa3d", "gfx1030", concat("+wavefrontsize", waveSize)));
}

TEST(CodeObject, TellsAMesaShadersWaveSizeFromItsCode) {
  const auto sizeOf = [](const std::string& bytes) { return analyse(bytes)->analysis.gpu->waveSize; };
  EXPECT_EQ(sizeOf(mesaObject(1, "v_cmp_eq_u32 s[2:3], 0, v0\ns_and_b64 s[0:1], s[2:3], s[4:5]", 64)), 64U);
  EXPECT_EQ(sizeOf(mesaObject(1, "s_cselect_b64 vcc, -1, 0\nv_cndmask_b32 v0, v1, v2, vcc", 64)), 64U);
  EXPECT_EQ(sizeOf(mesaObject(1, "s_mov_b64 s[0:1], exec", 64)), 64U);
  EXPECT_EQ(sizeOf(mesaObject(3, "v_mov_b32 v9, 0", 64)), 64U);
  EXPECT_EQ(sizeOf(mesaObject(2, "v_mov_b32 v9, 0", 32)), 32U);
  EXPECT_EQ(
      sizeOf(mesaObject(1, "v_cmp_eq_u32 s2, 0, v0\ns_mov_b32 s2, 1\ns_and_b64 s[0:1], s[2:3], s[4:5]", 32)),
      32U);
  // A ballot of 64 bits, in wave32.
  EXPECT_EQ(sizeOf(mesaObject(1, "s_mov_b32 s3, 0\nv_cmp_eq_u32 s2, 0, v0\ns_not_b64 s[0:1], s[2:3]", 32)),
            32U);
}

TEST(CodeObject, TakesTheUsersWaveSizeWhereNothingShowsOne) {
  const std::string bytes = mesaObject(1, "v_cmp_eq_u32 vcc, 0, v0", 64);
  EXPECT_THAT(list(bytes).text, HasSubstr(" vcc_lo, "));
  EXPECT_THAT(disassemble(bytes, {}, engine().workers(), {}, "+wavefrontsize64").text, HasSubstr(" vcc, "));
}

TEST(CodeObject, TakesAFrameThatNoInstructionShowsFromTheDeclaredScratch) {
  const std::string source = shader("gfx1201", "cs", "scratch_store_b32 v0, v0, off\ns_endpgm",
                                    "        .scratch_en: true\n        .scratch_memory_size: 48\n");
  const SnapshotRef snapshot = analyse(objectOf(source, target("amdgcn-unknown-amdpal", "gfx1201")));
  const StackFigures& stack = stackOf(functionNamed(*snapshot, "main"));
  EXPECT_EQ(stack.scratchSize, 48U);
  EXPECT_EQ(stack.frameSize, 36U);
  EXPECT_TRUE(stack.frameIsLowerBound);
}

TEST(CodeObject, DoesNotWarnOfASampleThatMayReturnNothing) {
  const auto codesFor = [](std::string_view result) {
    const std::string code = concat(
        "image_sample ", result, ", v2, s[0:7], s[8:11] dmask:0x1 dim:SQ_RSRC_IMG_1D\nv_add_f32 v3, v0, v1");
    return codesOf(*analyse(mesaObject(1, code, 32)));
  };
  EXPECT_THAT(codesFor("off"), IsEmpty());
  EXPECT_THAT(codesFor("v1"), ElementsAre("missing-wait"));
}

} // namespace
} // namespace wavelens::testing
