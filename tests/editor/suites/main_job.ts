// Open a file, and see its stack figures and what is wrong with it.

import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import * as path from "node:path";
import { it } from "node:test";
import { eventually } from "../support/eventually";
import { shows, textOf, type Workbench } from "../support/workbench";

export function mainJob(vscode: Workbench): void {
  it("shows the stack hover and the clobber warning", async () => {
    await vscode.openAnalysed("merged.s");
    await shows(vscode.language, /AMDGPU Assembly/);
    await vscode.editor().locator(".squiggly-warning").waitFor();
    await shows(await vscode.problems(), /GIT pointer[^]*git-pointer-clobbered[^]*Ln 15, Col 3/);
    await shows(await vscode.hover(14, 3), /entry 16 \+ leaf 20 = 36/);
  });

  it("checks while typing", async () => {
    await vscode.openAnalysed("spill.s");
    await vscode.goTo(8);
    await vscode.page.keyboard.insertText("  v_mov_b32 v0\n");
    await shows(await vscode.problems(), /too few operands[^]*Ln 8,/);
  });

  it("passes a change of settings to the server", async () => {
    await vscode.openAnalysed("merged.s");
    const squiggle = vscode.editor().locator(".squiggly-warning");
    await squiggle.waitFor();
    vscode.configure({ "wavelens.disabledChecks": ["git-pointer-clobbered"] });
    await squiggle.waitFor({ state: "detached" });
    vscode.configure({ "wavelens.disabledChecks": [] });
    await squiggle.waitFor();
  });

  it("keeps a language that the user has chosen", async () => {
    await vscode.openAnalysed("unstated.s");
    await vscode.command("Change Language Mode");
    await vscode.choose("Plain Text");
    await vscode.page.keyboard.insertText("s_nop 0\n");
    await vscode.openAnalysed("spill.s");
    await vscode.open("unstated.s");
    await shows(vscode.language, /Plain Text/);
  });

  it("recognises files by what they include and by what includes them", async () => {
    await vscode.openAnalysed("wrapper.s");
    await vscode.open("sizes.inc");
    await shows(vscode.language, /AMDGPU Assembly/);
  });

  it("leaves x86 assembly alone, also under the name of an included file", async () => {
    mkdirSync(path.join(vscode.workspace, "host"));
    vscode.write("host/sizes.inc", "  xorl %eax, %eax\n");
    await vscode.openAnalysed("wrapper.s");
    for (const file of ["x86.s", "host/sizes.inc"]) {
      await vscode.open(file);
      // Once a later file has been recognised, the extension has had its look at this one.
      await vscode.openAnalysed("spill.s");
      await vscode.open(file);
      await shows(vscode.lines(), /xorl/);
      await vscode.gpu.waitFor({ state: "hidden" });
      await eventually(async () => {
        assert.doesNotMatch(await textOf(vscode.language), /AMDGPU/);
      });
    }
  });
}
