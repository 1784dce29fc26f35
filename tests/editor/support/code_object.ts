// Builds code objects with LLVM's own tools, so that no binary is kept in the repository.

import { execFileSync } from "node:child_process";

/** Makes NAME.o and NAME.hsaco from NAME.s, a gfx942 HSA kernel. */
export function linkKernel(folder: string, name: string): void {
  const target = ["-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942"];
  execFileSync("llvm-mc-22", [...target, "-filetype=obj", `${name}.s`, "-o", `${name}.o`], { cwd: folder });
  execFileSync("ld.lld-22", ["-shared", `${name}.o`, "-o", `${name}.hsaco`], { cwd: folder });
}
