// Choosing the GPU and the other options of a file.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, renameSync } from "node:fs";
import * as path from "node:path";
import { it } from "node:test";
import { eventually } from "../support/eventually";
import { shows, type Workbench } from "../support/workbench";

export function choosing(vscode: Workbench): void {
  const errors = (count: number): Promise<void> =>
    shows(vscode.page.locator('[id="status.problems"]'), new RegExp(`^\\s*${count}\\s`));

  async function pick(label: string): Promise<void> {
    await vscode.gpu.click();
    await vscode.choose(label);
  }

  async function quickFix(line: number, title: string): Promise<void> {
    await vscode.goTo(line, 11);
    const row = vscode.page.locator(".action-widget .monaco-list-row.focused");
    // The editor drops the request for the menu if the diagnostics are renewed meanwhile.
    await eventually(async () => {
      await vscode.page.keyboard.press("Control+.");
      await row.waitFor({ timeout: 3000 });
    });
    await shows(row, new RegExp(title));
    await vscode.page.keyboard.press("Enter");
  }

  it("works out the wave size of a picked GPU, and keeps the pick through a rename", async () => {
    vscode.write("carry.s", "v_add_co_ci_u32 v0, vcc, v1, v2, vcc\n");
    await vscode.openAnalysed("carry.s");
    await pick("gfx1030");
    await shows(vscode.gpu, /gfx1030 · your choice/);
    await errors(0);
    await pick("Wave size: 32");
    await errors(1);

    await vscode.page.locator(".explorer-item", { hasText: "carry.s" }).click();
    await vscode.page.keyboard.press("F2");
    await vscode.page.locator(".explorer-item input").fill("renamed.s");
    await vscode.page.keyboard.press("Enter");
    await shows(vscode.page.locator(".tab.active"), /renamed\.s/);
    await shows(vscode.gpu, /gfx1030 · your choice/);
    await errors(1);
  });

  it("writes the settings that a file lacks", async () => {
    mkdirSync(path.join(vscode.workspace, "headers"));
    vscode.write("headers/far.inc", "");
    vscode.write("needy.s", '.include "far.inc"\n.rept    TIMES\ns_nop 0\n.endr\n');
    await vscode.openAnalysed("needy.s");
    await errors(2);
    await quickFix(1, "Add headers to the setting");
    await errors(1);
    await quickFix(2, "Define TIMES");
    await vscode.page.locator(".quick-input-widget input").fill("3");
    await vscode.page.keyboard.press("Enter");
    await errors(0);
    assert.match(readFileSync(path.join(vscode.workspace, ".vscode/settings.json"), "utf8"), /"TIMES": 3/);

    renameSync(path.join(vscode.workspace, "headers"), path.join(vscode.workspace, "elsewhere"));
    await errors(1);
    vscode.configure({});
  });
}
