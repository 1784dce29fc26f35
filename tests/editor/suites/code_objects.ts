// Opening a binary shows its listing.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import { it } from "node:test";
import { linkKernel } from "../support/code_object";
import { shows, textOf, type Workbench } from "../support/workbench";

export function codeObjects(vscode: Workbench): void {
  it("lists a code object, read-only, with hovers and warnings", async () => {
    linkKernel(vscode.workspace, "spill");
    await vscode.openAnalysed("spill.hsaco");
    await shows(vscode.lines(), /scratch_store_dwordx4/);
    await shows(vscode.page.locator(".tabs-container .tab"), /^\s*spill\.hsaco[\s\d]*$/);
    await shows(await vscode.problems(), /scratch-too-small/);
    await vscode.lines().getByText("v_mov_b64").first().click();
    await vscode.page.keyboard.type("x");
    await shows(vscode.page.locator(".monaco-editor-overlaymessage"), /read-only/);
    await vscode.page.keyboard.press("Escape");
    await vscode.command("Show or Focus Hover");
    await shows(vscode.page.locator(".monaco-hover:visible"), /v_mov_b64/);
  });

  it("lists an object chosen by the command", async () => {
    linkKernel(vscode.workspace, "spill");
    await vscode.command("Wavelens: Show Listing of Code Object");
    await vscode.page.locator(".quick-input-list").getByText("spill.o", { exact: true }).click();
    await shows(vscode.lines(), /scratch_store_dwordx4/);
  });

  it("says what is wrong with a cut-off code object", async () => {
    linkKernel(vscode.workspace, "spill");
    const whole = readFileSync(path.join(vscode.workspace, "spill.hsaco"));
    writeFileSync(path.join(vscode.workspace, "cut.hsaco"), whole.subarray(0, whole.length / 2));
    await vscode.open("cut.hsaco");
    const notification = vscode.page.locator(".notification-list-item-message");
    await shows(notification, /Cannot list cut\.hsaco: .*cut/);
    assert.doesNotMatch(await textOf(notification), /wavelens-listing/);
  });
}
