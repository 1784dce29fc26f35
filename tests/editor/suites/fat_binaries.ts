// Opening a library offers its GPUs and kernels, and a test offers its RUN lines.

import { execFileSync } from "node:child_process";
import { it } from "node:test";
import { linkLibrary } from "../support/code_object";
import { shows, type Workbench } from "../support/workbench";

export function fatBinaries(vscode: Workbench): void {
  const offers = (pattern: RegExp): Promise<void> => shows(vscode.page.locator(".quick-input-widget"), pattern);

  it("offers the GPUs and kernels of a library", async () => {
    linkLibrary(vscode.workspace, "libk.so.1", ["gfx90a", "gfx1100"], ["fill", "scale"]);
    await vscode.open("libk.so.1");
    await offers(/GPUs in libk\.so\.1[^]*gfx1100[^]*gfx90a/);
    await vscode.choose("gfx90a");
    await offers(/Kernels for gfx90a[^]*fill[^]*scale/);
    await vscode.choose("scale");
    await shows(vscode.page.locator(".tabs-container"), /^\s*libk\.so\.1\(gfx90a#1\)\s*$/);
    await shows(vscode.gpu, /gfx90a/);
    await shows(vscode.cursor, /Ln [1-9]\d,/);
    await shows(vscode.lines(), /_Z5scalePf:/);

    await vscode.gpu.click();
    await offers(/GPUs in/);
    await vscode.choose("gfx1100");
    await offers(/Kernels for gfx1100/);
    await vscode.choose("fill");
    await shows(vscode.gpu, /gfx1100/);
  });

  it("shows bitcode as IR", async () => {
    execFileSync("llvm-as-22", ["-o", "module.bc"], {
      cwd: vscode.workspace,
      input: 'target triple = "amdgcn-amd-amdhsa"\ndefine void @f() "target-cpu"="gfx906" { ret void }',
    });
    await vscode.openAnalysed("module.bc");
    await shows(vscode.lines(), /define\svoid\s@f/);
    await shows(vscode.gpu, /gfx906 · target-cpu/);
  });

  it("offers the RUN lines of a test", async () => {
    const runs = ["gfx942", "gfx900"].map((gpu) => `; RUN: llvm-mc -triple=amdgcn -mcpu=${gpu} %s\n`);
    vscode.write("runs.s", `${runs.join("")}v_mov_b64 v[0:1], 0\n`);
    await vscode.openAnalysed("runs.s");
    await vscode.gpu.click();
    await offers(/RUN: gfx942 amdgcn\s*line 1 · current/);
    await vscode.choose("RUN: gfx900");
    await shows(vscode.gpu, /gfx900 · RUN line/);
    await shows(await vscode.problems(), /not supported/);
  });
}
