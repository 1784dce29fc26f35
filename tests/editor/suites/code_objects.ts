// Opening a binary shows its listing.

import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import { it } from "node:test";
import { linkKernel } from "../support/code_object";
import { shows, type Workbench } from "../support/workbench";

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
    await vscode.page.locator(".quick-input-title", { hasText: "Code object to list" }).waitFor();
    await vscode.page.locator(".quick-input-list .monaco-list-row").first().waitFor();
    await vscode.page.locator(".quick-input-widget input").fill(path.join(vscode.workspace, "spill.o"));
    await vscode.page.getByRole("button", { name: "OK", exact: true }).click();
    await shows(vscode.lines(), /scratch_store_dwordx4/);
  });

  it("follows a code object through damage, deletion and a new build", async () => {
    linkKernel(vscode.workspace, "spill");
    const whole = readFileSync(path.join(vscode.workspace, "spill.hsaco"));
    const cut = whole.subarray(0, whole.length / 2);
    const outside = path.join(vscode.workspace, "../build");
    const build = (bytes: Buffer): void => {
      mkdirSync(outside, { recursive: true });
      writeFileSync(path.join(outside, "built.hsaco"), bytes);
    };
    build(cut);
    await vscode.open(path.join(outside, "built.hsaco"));
    await shows(vscode.lines(), /Cannot list \S*built\.hsaco: .*cut/);
    build(whole);
    await shows(vscode.lines(), /scratch_store_dwordx4/);
    rmSync(outside, { recursive: true });
    await shows(vscode.lines(), /Cannot list .*No such file/);
    build(whole);
    await shows(vscode.lines(), /scratch_store_dwordx4/);
    build(cut);
    await shows(vscode.lines(), /Cannot list/);
  });

  it("lists an object that was empty when it was opened, and drops its problems with its tab", async () => {
    vscode.write("late.o", "");
    await vscode.open("late.o");
    linkKernel(vscode.workspace, "spill");
    vscode.write("late.o", readFileSync(path.join(vscode.workspace, "spill.o")));
    await shows(await vscode.problems(), /late\.o[^]*scratch-too-small/);
    await vscode.page.locator(".tab.active").click({ button: "middle" });
    await shows(vscode.page.locator(".markers-panel"), /No problems/);
  });
}
