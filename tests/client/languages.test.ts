// Which files the extension takes, and which it leaves to others.

import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { hasAssemblyExtension, isAmdgpuElf, looksLikeAmdgpu, typedKernelWord } from "../../client-vscode/src/languages";

describe("recognising assembly", () => {
  const ours = {
    "a target directive": '.amdgcn_target "amdgcn-amd-amdhsa--gfx942"\n',
    "a byte-order mark": "\uFEFF.amdhsa_kernel k\n",
    "upper case and CRLF": "main:\r\n\tS_ENDPGM\r\n",
    "an instruction after a label": "loop: v_add_f32 v0, v1, v2\n",
    "a macro library": ".macro .load reg\n  global_load_dword v[\\reg], v0, s[0:1]\n.endm\n",
    "symbols alone": ".if (.amdgcn.gfx_generation_number == 9)\n.endif\n",
    "a listing": "\na.co:\tfile format elf64-amdgpu\n",
    "our own comment": "; wavelens: --mcpu=gfx90a\n",
    "a RUN line": "// RUN: llvm-mc -triple=amdgcn -mcpu=tonga %s\n",
  };
  for (const [name, text] of Object.entries(ours)) {
    it(`takes ${name}`, () => {
      assert.ok(looksLikeAmdgpu(text));
    });
  }

  const others = {
    x86: ".text\nmain:\n  vaddps %ymm0, %ymm1, %ymm2\n  ret\n",
    Arm: "f:\n  fadd s0, s1, s2\n  ld1 {v0.4s}, [x0]\n  ret\n",
    "x86 with labels like our mnemonics": "buffer_load_next:\n  call s_add_u32\ns_add_u32 proc\nv_max_f32 dd 0\n",
    "a comment that mentions an instruction": "# like v_add_f32 on a GPU\n  nop\n",
    "C in an .inc file": "  buffer_load_all(context);\n",
  };
  for (const [name, text] of Object.entries(others)) {
    it(`leaves ${name}`, () => {
      assert.ok(!looksLikeAmdgpu(text));
    });
  }

  it("looks only at the extensions of assembly", () => {
    assert.deepEqual(["a.s", "a.S", "a.ASM", "a.inc", "a.cs", "a.md"].filter(hasAssemblyExtension), [
      "a.s",
      "a.S",
      "a.ASM",
      "a.inc",
    ]);
  });
});

describe("a file in which a kernel may be started", () => {
  it("holds only comments and the start of the word", () => {
    assert.deepEqual(typedKernelWord("; a\r\n/* b */ ker\n"), { start: 13, end: 16 });
    assert.deepEqual(["kernel_main:", "ret\nkernel", "; kernel"].map(typedKernelWord), [
      undefined,
      undefined,
      undefined,
    ]);
  });
});

describe("recognising code objects", () => {
  function header(machine: number): Buffer {
    const bytes = Buffer.alloc(20);
    bytes.write("\x7fELF");
    bytes.writeUInt16LE(machine, 18);
    return bytes;
  }

  it("takes AMDGPU and leaves x86-64", () => {
    assert.deepEqual([header(224), header(62)].map(isAmdgpuElf), [true, false]);
  });

  it("leaves a file that is shorter than the header", () => {
    assert.ok(!isAmdgpuElf(header(224).subarray(0, 19)));
  });
});
