"""Generated inputs. Each function gives a file of about `size` lines, or of that much work."""

import random
from typing import Callable, Iterable

TRIPLE, CPU = "amdgcn-amd-amdhsa", "gfx942"


def kernel(body: Iterable[str], before: Iterable[str] = (), after: Iterable[str] = (), lds: int = 0) -> str:
    return "\n".join([
        f'.amdgcn_target "{TRIPLE}--{CPU}"', ".set in, 8", ".set sum, 32", *before, ".text", ".type k,@function", "k:",
        "s_load_dwordx2 s[4:5], s[0:1], 0", *(f"v_mov_b32 v[sum+{i}], 0" for i in range(32)), "s_waitcnt lgkmcnt(0)",
        *body, "s_endpgm", ".rodata", ".amdhsa_kernel k", ".amdhsa_user_sgpr_kernarg_segment_ptr 1",
        ".amdhsa_next_free_vgpr 64", ".amdhsa_next_free_sgpr 96", ".amdhsa_accum_offset 64",
        f".amdhsa_group_segment_fixed_size {lds}", ".end_amdhsa_kernel", *after, ""])


def step(n: int) -> list[str]:
    """Loads, their wait, and vector and matrix work on them."""
    return [*(f"global_load_dwordx4 v[in+{4 * i}:in+{4 * i + 3}], v0, s[4:5] offset:{(n + i) % 200 * 16}"
              for i in range(4)),
            f"s_waitcnt vmcnt(0) ; loop {n}.",
            *(f"v_fma_f32 v{24 + i % 8}, v[in+{i}], v[in+{(i + n) % 16}], 0.5" for i in range(16)),
            *(f"v_mfma_f32_16x16x16_f16 v[sum+{4 * i}:sum+{4 * i + 3}], v[8:9], v[10:11], v[sum+{4 * i}:sum+{4 * i + 3}]"
              for i in range(8))]


def loops(size: int) -> str:
    return kernel(line for n in range(size // 34) for line in [
        f"s_mov_b32 s6, {n + 2}", f".L{n}:", *step(n), "s_sub_u32 s6, s6, 1", "s_cmp_lg_u32 s6, 0",
        f"s_cbranch_scc1 .L{n}"])


def one_block(size: int) -> str:
    return kernel(line for n in range(size // 29) for line in step(n))


def small_blocks(size: int) -> str:
    return kernel(line for n in range(size // 4) for line in [
        f"s_cmp_eq_u32 s2, {n}", f"s_cbranch_scc1 .L{n}", f"s_mov_b32 s{8 + n % 80}, {n}", f".L{n}:"])


def deep_loops(size: int) -> str:
    """Nests 1,000 deep, about as far as a branch reaches."""
    body: list[str] = []
    for nest in range(size // 5000):
        body += [line for n in range(1000) for line in [f"s_mov_b32 s{8 + n % 80}, 0", f".L{nest}_{n}:"]]
        body += [line for n in reversed(range(1000)) for line in [
            f"s_add_u32 s{8 + n % 80}, s{8 + n % 80}, 1", f"s_cmp_lt_u32 s{8 + n % 80}, s2",
            f"s_cbranch_scc1 .L{nest}_{n}"]]
    return kernel(body)


def irreducible_loops(size: int) -> str:
    """Each block may jump to any of its neighbours, so all are in one loop with many ways in."""
    count, chance = size // 4, random.Random(1)
    return kernel(line for n in range(count) for line in [
        f".L{n}:", f"s_add_u32 s{8 + n % 80}, s{8 + (n + 1) % 80}, 1", f"s_cmp_lt_u32 s{8 + n % 80}, s2",
        f"s_cbranch_scc1 .L{chance.randrange(max(n - 20, 0), min(n + 20, count))}"])


def overlapping_loops(size: int) -> str:
    """Each loop starts in the one before it, so a value takes one back edge after another to reach the first."""
    return kernel(line for n in range(size // 4) for line in [
        f".L{n}:", f"s_mov_b32 s{8 + n % 80}, {n}", f"s_cmp_lt_u32 s2, {n}", f"s_cbranch_scc1 .L{max(n - 1, 0)}"])


def srsrc_overwrites(size: int) -> str:
    """Each block may overwrite a word of the SRSRC, and then uses it."""
    return "\n".join([
        f'.amdgcn_target "{TRIPLE}--gfx900"', ".type f,@function", "f:",
        *(line for n in range(size // 5) for line in [
            f"s_cmp_eq_u32 s4, {n}", f"s_cbranch_scc1 .L{n}", f"s_mov_b32 s{n % 4}, {n}", f".L{n}:",
            "buffer_store_dword v0, off, s[0:3], s32"]),
        "s_waitcnt vmcnt(0)", "s_setpc_b64 s[30:31]", ""])


def barriers(size: int) -> str:
    """Each wave reads what its neighbour wrote."""
    return kernel(["v_lshlrev_b32 v1, 2, v0", "v_xor_b32 v2, 256, v1", *size // 6 * [
        "ds_write_b32 v1, v32", "s_waitcnt lgkmcnt(0)", "s_barrier",
        "ds_read_b32 v32, v2", "s_waitcnt lgkmcnt(0)", "s_barrier"]], lds=4096)


def lds_accesses(size: int) -> str:
    """All between the same two barriers."""
    return kernel(["v_lshlrev_b32 v1, 2, v0", "s_barrier", *(line for n in range(size // 3) for line in [
        f"ds_write_b32 v1, v32 offset:{n % 16 * 4096}", f"ds_read_b32 v32, v1 offset:{(n + 5) % 16 * 4096}",
        "s_waitcnt lgkmcnt(0)"]), "s_barrier"], lds=65536)


def functions(size: int) -> str:
    """One call chain through them all."""
    count = size // 8
    return kernel([], before=(line for n in range(count) for line in [
        f".type f{n},@function", f"f{n}:", "s_addk_i32 s32, 16", f"s_mov_b32 s0, f{(n + 1) % count}@abs32@lo",
        f"s_mov_b32 s1, f{(n + 1) % count}@abs32@hi", "s_swappc_b64 s[30:31], s[0:1]", "s_addk_i32 s32, -16",
        "s_setpc_b64 s[30:31]"]))


def symbols(size: int) -> str:
    return kernel(line for n in range(size // 2) for line in [f".set value{n}, {n}", f"s_mov_b32 s6, value{n}"])


def macros(size: int) -> str:
    return kernel((f"outer {n % 16}" for n in range(size // 10)), before=[
        ".macro inner r", "v_mov_b32 v[in+\\r], 0", ".endm",
        ".macro outer r", ".rept 2", "inner \\r", ".set last, \\r", ".endr", ".endm"])


def long_line(size: int) -> str:
    return kernel([".long " + ", ".join(["0xbf800000"] * size)])


def metadata(size: int) -> str:
    return kernel([], after=[
        ".amdgpu_metadata", "amdhsa.version: [1, 2]", "amdhsa.kernels:", "  - .name: k", "    .symbol: k.kd",
        *(f"    {key}" for key in [
            f".kernarg_segment_size: {size}", ".kernarg_segment_align: 4", ".group_segment_fixed_size: 0",
            ".private_segment_fixed_size: 0", ".wavefront_size: 64", ".sgpr_count: 96", ".vgpr_count: 64",
            ".max_flat_workgroup_size: 64", ".args:"]),
        *(f"      - {{ .name: a{n}, .offset: {4 * n}, .size: 4, .value_kind: by_value }}" for n in range(size // 4)),
        ".end_amdgpu_metadata"])


def diagnostics(size: int) -> str:
    """A missing wait and an error in each 250 lines."""
    return kernel(line for n in range(size // 250) for line in [
        "global_load_dword v1, v0, s[4:5]", "v_add_f32 v2, v1, v1", "v_mov_b32 v0", *["s_nop 0"] * 247])


def module(count: int) -> str:
    lines = [f'target triple = "{TRIPLE}"']
    for n in range(count):
        lines += [f'define amdgpu_kernel void @k{n}(ptr addrspace(1) %p) "target-cpu"="{CPU}" {{',
                  f"%a{n} = alloca [8 x float], addrspace(5)", "%v0 = load float, ptr addrspace(1) %p"]
        for i in range(40):
            lines += [f"%d{i} = load volatile float, ptr addrspace(1) %p", f"%v{i + 1} = fdiv float %v{i}, %d{i}"]
        lines += [f"store volatile float %v40, ptr addrspace(5) %a{n}", "ret void", "}"]
    return "\n".join([*lines, ""])


def mir_functions(size: int) -> str:
    """It needs a file whose name ends in .mir. Each function counts as 100 lines."""
    return f"# wavelens: --mcpu={CPU}\n" + "".join(
        f"---\nname: f{n}\nbody: |\n  bb.0:\n    $vgpr0 = V_MOV_B32_e32 {n}, implicit $exec\n    S_ENDPGM 0\n...\n"
        for n in range(size // 100))


GROWTH: dict[str, Callable[[int], str]] = {
    "one long block": one_block, "many small blocks": small_blocks, "deep loops": deep_loops,
    "many functions": functions, "many symbols": symbols, "heavy macros": macros, "one long line": long_line,
    "large metadata": metadata, "many diagnostics": diagnostics, "irreducible loops": irreducible_loops,
    "overlapping loops": overlapping_loops, "SRSRC overwrites": srsrc_overwrites, "many barriers": barriers,
    "many LDS accesses": lds_accesses}
