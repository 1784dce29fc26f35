// Builds code objects with LLVM's own tools, so that no binary is kept in the repository.

import { execFileSync } from "node:child_process";

/** Makes NAME.o and NAME.hsaco from NAME.s, a gfx942 HSA kernel. */
export function linkKernel(folder: string, name: string): void {
  const target = ["-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942"];
  execFileSync("llvm-mc-22", [...target, "-filetype=obj", `${name}.s`, "-o", `${name}.o`], { cwd: folder });
  execFileSync("ld.lld-22", ["-shared", `${name}.o`, "-o", `${name}.hsaco`], { cwd: folder });
}

/** Makes a host library with an offload bundle, which has the same C++ kernels for each GPU. */
export function linkLibrary(folder: string, name: string, gpus: string[], kernels: string[]): void {
  const run = (tool: string, words: string[], input = ""): Buffer =>
    execFileSync(`${tool}-22`, words, { cwd: folder, input });
  const module = kernels
    .map(
      (kernel) => `define amdgpu_kernel void @_Z${String(kernel.length)}${kernel}Pf(ptr addrspace(1) %p) {
      store float 1.0, ptr addrspace(1) %p
      ret void
    }`,
    )
    .join("\n");
  const table = gpus.map((gpu) => {
    const id = `hipv4-amdgcn-amd-amdhsa--${gpu}`;
    return `.quad ${gpu} - bundle, ${gpu}_end - ${gpu}, ${String(id.length)}\n.ascii "${id}"`;
  });
  const objects = gpus.map((gpu) => {
    const object = run("llc", ["-mtriple=amdgcn-amd-amdhsa", `-mcpu=${gpu}`, "-filetype=obj", "-o", "-"], module);
    return `.p2align 12\n${gpu}: .byte ${object.join()}\n${gpu}_end:`;
  });
  const head = [
    '.section .hip_fatbin,"a"',
    'bundle: .ascii "__CLANG_OFFLOAD_BUNDLE__"',
    `.quad ${String(gpus.length)}`,
  ];
  run(
    "llvm-mc",
    ["-triple=x86_64-linux-gnu", "-filetype=obj", "-o", ".host.o"],
    [...head, ...table, ...objects, ""].join("\n"),
  );
  run("ld.lld", ["-shared", ".host.o", "-o", name]);
}
