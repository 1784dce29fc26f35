// Compiled code in the terms of its source: names, lines and spills.

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import { it } from "node:test";
import { shows, type Workbench } from "../support/workbench";

const program = `#define EACH _Pragma("unroll") for (int j = 0; j < N; j++)
__attribute__((device)) float step(float sum, float x, float next) { return sum * x + next; }
template <int N> __attribute__((global, amdgpu_num_vgpr(24))) void blend(float* out, const float* in, int n) {
  float sums[N];
  EACH sums[j] = in[__builtin_amdgcn_workitem_id_x() + j * 64];
  for (int i = 0; i < n; i++)
    EACH sums[j] = step(sums[j], in[i], sums[(j + 1) % N]);
  EACH out[__builtin_amdgcn_workitem_id_x() + j * 64] = sums[j];
}
template __attribute__((global)) void blend<32>(float*, const float*, int);
`;

export function source(vscode: Workbench): void {
  it("points at the source of compiled code, and says why it spills", async () => {
    writeFileSync(path.join(vscode.workspace, "blend.hip"), program);
    const flags = "--cuda-device-only -nogpuinc -nogpulib --offload-arch=gfx900 -O2 -gline-tables-only -S";
    execFileSync("clang-22", [...flags.split(" "), "blend.hip", "-o", "blend.s"], { cwd: vscode.workspace });
    const lines = readFileSync(path.join(vscode.workspace, "blend.s"), "utf8").split("\n");
    const lineWith = (pattern: RegExp): number => lines.findIndex((line) => pattern.test(line)) + 1;

    await vscode.openAnalysed("blend.s");
    await shows(await vscode.hover(lineWith(/^_Z5blend/), 3), /blend<32>\(float\*[^]*VGPRs to scratch[^]*blend\.hip:/);
    await vscode.screenshot("spills-in-a-hover");
    await vscode.page.keyboard.press("Escape");
    await shows(await vscode.hover(lineWith(/\.loc.*@\[/), 6), /sum \* x \+ next[^]*Inlined at blend\.hip:7/);
    await vscode.screenshot("source-in-a-hover");
    await vscode.page.keyboard.press("Escape");
    await vscode.command("Go to Definition");
    await shows(vscode.cursor, /Ln 2,/);

    await vscode.openAnalysed("blend.s");
    await vscode.command("Wavelens: Show Resources");
    await shows(vscode.webview.locator("h2"), /^blend<32>$/);
    await shows(vscode.webview.locator(".origin"), /blend\.hip:\d[^]*spilled/);
    await vscode.screenshot("spills-in-the-resource-view");
    await vscode.webview.locator(".origin").first().click();
    await shows(vscode.page.locator(".tab.active"), /blend\.hip/);
  });
}
