// Why a kernel is slow: hints, advice, the heat bar, the timeline and the flow graph.

import assert from "node:assert/strict";
import { copyFileSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import { it } from "node:test";
import type { Locator } from "playwright-core";
import { eventually } from "../support/eventually";
import { root } from "../support/paths";
import { shows, textOf, type Workbench } from "../support/workbench";

export async function openGram(vscode: Workbench): Promise<void> {
  copyFileSync(path.join(root, "examples/gram.s"), path.join(vscode.workspace, "gram.s"));
  await vscode.openAnalysed("gram.s");
  await vscode.goTo(51);
}

export function flowView(vscode: Workbench): void {
  const inView = (selector: string): Locator => vscode.webview.locator(selector);
  const cycles = async (): Promise<number> => Number(/~(\d+)/.exec(await textOf(inView(".loop")))?.[1]);

  it("leads from a slow loop to a faster one", async () => {
    await openGram(vscode);
    await shows(vscode.lines(), /4-way conflict/);
    await shows(await vscode.hover(51, 5), /4-way bank conflict[^]*XOR[^]*bank\s+0\s+4/);
    await vscode.screenshot("bank-conflict");
    await vscode.page.keyboard.press("Escape");
    await vscode.editor().locator(".glyph-margin-widgets .cgmr").first().waitFor();
    await vscode.command("Wavelens: Show Flow Graph and Timeline");
    await shows(inView(".block.current"), /\.Lstep[^]*cycles, \d+ stalled/);
    const before = await cycles();

    await inView(".bar.stall").nth(0).focus();
    await vscode.page.keyboard.press("ArrowRight");
    await shows(inView(".readout"), /stalls for \d+ cycles/);
    await vscode.webview.getByRole("listitem", { name: /line 49 stalls for \d{3}/ }).click();
    await shows(vscode.cursor, /Ln 49,/);
    await eventually(async () => {
      await vscode.command("Quick Fix...");
      await vscode.page.getByText("Change it to s_waitcnt lgkmcnt(0)").waitFor({ timeout: 2000 });
    });
    await vscode.page.keyboard.press("Enter");
    await eventually(async () => {
      assert((await cycles()) < before * 0.7);
    });
    await vscode.useTheme("light");
    await vscode.screenshot("flow-light");
    await vscode.useTheme("dark");
  });

  it("follows the cursor through 2,000 blocks, and leads back with the keyboard", async () => {
    const blocks = Array.from(
      { length: 1000 },
      (_, n) => `s_cmp_eq_u32 s0, ${n}\ns_cbranch_scc1 .L${n}\nv_nop\n.L${n}:\n`,
    );
    writeFileSync(
      path.join(vscode.workspace, "many.s"),
      `; wavelens: --mcpu=gfx942\nk:\n${blocks.join("")}s_cmp_eq_u32 1, 1\ns_cbranch_scc1 .Lend\ns_trap 2\n.Lend:\ns_endpgm\n`,
    );
    await vscode.openAnalysed("many.s");
    await vscode.goTo(3 + 4 * 700);
    await vscode.command("Wavelens: Show Flow Graph and Timeline");
    await shows(inView(".block.current .name"), /^\.L699$/);
    assert((await inView(".block").count()) > 2000);
    await shows(inView(".block.ruled-out"), /never runs/);
    await inView(".block.current").focus();
    await vscode.page.keyboard.press("ArrowDown");
    await vscode.page.keyboard.press("Enter");
    await shows(vscode.cursor, /Ln 2805,/);
  });
}
