// Whole kernels to start from, written for the file's GPU and ABI so that they draw no diagnostic.
#include "features/completion_list.h"
#include "text/strings.h"

namespace wavelens {
namespace {

/// The first mention is the placeholder, and the editor keeps the others the same.
constexpr std::string_view FirstName = "${1:fill}";
constexpr std::string_view Name = "${1}";

bool states(const Subject& subject, std::string_view directive) {
  return std::any_of(subject.unit().begin(), subject.unit().end(),
                     [&](const syntax::IndexRef& index) { return !index->find(directive).empty(); });
}

std::string tripleOf(const Subject& subject) {
  const std::string& triple =
      subject.latest() ? subject.latest()->analysis.target.triple : subject.options().triple;
  return triple.empty() ? "amdgcn-amd-amdhsa" : triple;
}

/// With all four parts of the triple, and the settings that the assembler compares.
std::string targetId(const Subject& subject) {
  std::string id = tripleOf(subject);
  id.append(3 - std::min<std::size_t>(std::count(id.begin(), id.end(), '-'), 3), '-');
  id += concat('-', subject.gpuOrDefault().name);
  for (const std::string_view feature : {"sramecc", "xnack"})
    for (const char sign : {'+', '-'})
      if (contains(subject.options().features, concat(sign, feature)) &&
          subject.gpuOrDefault().has(concat(feature, "-support")))
        id += concat(':', feature, sign);
  return id;
}

std::string opening(const Subject& subject) {
  return concat(states(subject, ".amdgcn_target") || states(subject, ".amd_amdgpu_isa")
                    ? ""
                    : concat(".amdgcn_target \"", targetId(subject), "\"\n\n"),
                ".text\n.globl ", FirstName, "\n.p2align 8\n.type ", Name, ",@function\n", Name, ":\n");
}

std::string ending() {
  return concat("  $0\n  s_endpgm\n.L", Name, "_end:\n.size ", Name, ", .L", Name, "_end-", Name, '\n');
}

/// Stores each work-item's id at that index of the one argument.
std::string kernelBody(const Gpu& gpu) {
  std::string body =
      concat(gpu.isAtLeast(Generation::Gfx11) ? "  s_load_b64" : "  s_load_dwordx2",
             " s[4:5], s[0:1], 0 ; out\n", "  v_lshlrev_b32 v2, 2, v0 ; the work-item's offset in bytes\n",
             gpu.hasSplitCounters ? "  s_wait_kmcnt 0\n" : "  s_waitcnt lgkmcnt(0)\n");
  if (gpu.hasGlobalInstructions)
    return concat(body, gpu.isAtLeast(Generation::Gfx11) ? "  global_store_b32" : "  global_store_dword",
                  " v2, v0, s[4:5]\n");
  if (!gpu.hasFlatInstructions)
    return body +
           "  s_mov_b32 s6, -1\n  s_mov_b32 s7, 0xf000\n  buffer_store_dword v0, v2, s[4:7], 0 offen\n";
  return concat(body, "  v_mov_b32 v3, s5\n",
                gpu.generation == Generation::Gfx8 ? "  v_add_u32" : "  v_add_i32",
                " v2, vcc, s4, v2\n  v_addc_u32 v3, vcc, 0, v3, vcc\n  flat_store_dword v[2:3], v0\n");
}

std::string hsaKernel(const Subject& subject) {
  const Gpu& gpu = subject.gpuOrDefault();
  std::string text =
      concat(opening(subject), kernelBody(gpu), ending(), "\n.rodata\n.p2align 6\n.amdhsa_kernel ", Name,
             "\n  .amdhsa_kernarg_size 8\n  .amdhsa_user_sgpr_kernarg_segment_ptr 1\n"
             "  .amdhsa_next_free_vgpr 4\n  .amdhsa_next_free_sgpr 8\n",
             gpu.unifiedVgprFile ? "  .amdhsa_accum_offset 4\n" : "",
             gpu.hasWave32 ? concat("  .amdhsa_wavefront_size32 ", gpu.waveSize == 32 ? 1 : 0, '\n') : "",
             ".end_amdhsa_kernel\n");
  // A file has one metadata block, in which the kernel's entry is then the author's to add.
  if (states(subject, ".amdgpu_metadata"))
    return text;
  return concat(
      text, "\n.amdgpu_metadata\n---\namdhsa.version: [1, 2]\namdhsa.kernels:\n  - .name: ", Name,
      "\n    .symbol: ", Name,
      ".kd\n    .kernarg_segment_size: 8\n    .kernarg_segment_align: 8\n    .group_segment_fixed_size: 0\n"
      "    .private_segment_fixed_size: 0\n    .wavefront_size: ",
      gpu.waveSize,
      "\n    .sgpr_count: 14\n    .vgpr_count: 4\n    .max_flat_workgroup_size: 256\n    .args:\n"
      "      - { .name: out, .size: 8, .offset: 0, .value_kind: global_buffer, .address_space: global }\n"
      "...\n.end_amdgpu_metadata\n");
}

std::string palShader(const Subject& subject) {
  std::string text = opening(subject) + ending();
  if (states(subject, ".amdgpu_pal_metadata"))
    return text;
  return concat(text,
                "\n.amdgpu_pal_metadata\n---\namdpal.version: [3, 0]\namdpal.pipelines:\n  - "
                ".hardware_stages:\n      .cs:\n"
                "        .entry_point_symbol: ",
                Name,
                "\n        .backend_stack_size: 0\n        .scratch_memory_size: 0\n        .sgpr_count: "
                "16\n        .vgpr_count: 8\n"
                "        .wavefront_size: ",
                subject.gpuOrDefault().waveSize, "\n...\n.end_amdgpu_pal_metadata\n");
}

std::string mesaShader(const Subject& subject) {
  return concat(".section .AMDGPU.config\n.long 0xb848, 0xac0041 ; COMPUTE_PGM_RSRC1\n.long 0xb84c, 0x80 ; "
                "COMPUTE_PGM_RSRC2\n"
                ".long 0xb860, 0 ; COMPUTE_TMPRING_SIZE\n",
                opening(subject), ending());
}

std::string irKernel(const Subject& subject) {
  const bool isPal = Target{tripleOf(subject)}.abi() == Abi::Pal;
  return concat(contains(subject.file().text(), "target triple")
                    ? ""
                    : concat("target triple = \"", tripleOf(subject), "\"\n\n"),
                "define ", isPal ? "amdgpu_cs" : "amdgpu_kernel", " void @", FirstName, "(ptr addrspace(1) ",
                isPal ? "inreg %out, i32 %id" : "%out", ") \"target-cpu\"=\"", subject.gpuOrDefault().name,
                "\" {\n", isPal ? "" : "  %id = call i32 @llvm.amdgcn.workitem.id.x()\n",
                "  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id\n  store i32 %id, ptr "
                "addrspace(1) %slot\n  $0\n  ret void\n}\n");
}

std::string machineFunction() {
  return concat(
      "---\nname: ", FirstName,
      "\ntracksRegLiveness: true\nmachineFunctionInfo:\n  isEntryFunction: true\nbody: |\n  bb.0:\n"
      "    %0:vgpr_32 = V_MOV_B32_e32 0, implicit \\$exec\n    $0\n    S_ENDPGM 0, implicit %0\n...\n");
}

/// As plain text, with its default name.
std::string withoutPlaceholders(std::string snippet) {
  for (const auto& [placeholder, text] : {std::pair<std::string_view, std::string_view>(FirstName, "fill"),
                                          {Name, "fill"},
                                          {"$0", ""},
                                          {"\\$", "$"}})
    for (std::size_t at = 0; (at = snippet.find(placeholder, at)) != std::string::npos; at += text.size())
      snippet.replace(at, placeholder.size(), text);
  return snippet;
}

} // namespace

CompletionItem kernelSnippet(const Subject& subject) {
  const Abi abi = Target{tripleOf(subject)}.abi();
  const std::string snippet = subject.language() == Language::Ir    ? irKernel(subject)
                              : subject.language() == Language::Mir ? machineFunction()
                              : abi == Abi::Hsa                     ? hsaKernel(subject)
                              : abi == Abi::Pal                     ? palShader(subject)
                                                                    : mesaShader(subject);
  return {.label = "kernel",
          .kind = CompletionItem::Kind::Snippet,
          .detail = concat("a whole kernel for ", subject.gpuOrDefault().name),
          .insertion = withoutPlaceholders(snippet),
          .snippet = snippet};
}

void addSnippets(CompletionList& list) {
  if (CompletionItem* item = list.add("kernel", CompletionItem::Kind::Snippet))
    *item = kernelSnippet(list.subject);
}

} // namespace wavelens
