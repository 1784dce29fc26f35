// The tree of descriptors and metadata.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import * as path from "node:path";
import { it } from "node:test";
import type { Locator } from "playwright-core";
import { shows, type Workbench } from "../support/workbench";

export function metadataView(vscode: Workbench): void {
  const rows = (): Locator => vscode.page.locator(".part.panel .monaco-list-row");

  it("shows PAL metadata and goes to its line", async () => {
    await vscode.openAnalysed("merged.s");
    await vscode.command("Wavelens: Show Metadata");
    await shows(rows(), /PAL metadata[^]*\.scratch_memory_size: 48\s*.*scratch/i);
    await rows().filter({ hasText: ".scratch_memory_size: 48" }).click();
    await vscode.page.locator(".tab.active").click();
    await shows(vscode.cursor, /Ln 37,/);
  });

  it("names its file, says when that has errors, and lets go of it with its tab", async () => {
    const panel = vscode.page.locator(".part.panel");
    await vscode.openAnalysed("calls.ll");
    await vscode.command("Wavelens: Show Metadata");
    await shows(panel, /calls\.ll[^]*Kernel descriptor/);
    await vscode.lines().click();
    await vscode.goTo(2);
    await vscode.page.keyboard.insertText("!");
    await shows(panel, /calls\.ll has errors, so its metadata is not known/);
    await vscode.page.keyboard.press("Control+Z");
    await rows().filter({ hasText: ".amdhsa_private_segment_fixed_size" }).click();
    await vscode.page.locator(".tab.active").click({ button: "middle" });
    await shows(panel, /Open an AMDGPU file/);
    assert.equal(await rows().count(), 0);
  });

  it("fetches a library's descriptors as they are expanded", async () => {
    const directives = ["next_free_vgpr 7", "next_free_sgpr 8", "ieee_mode 1", "dx10_clamp 1"].map(
      (text) => `.amdhsa_${text}\n`,
    );
    const kernel = (_: unknown, index: number): string =>
      `.text\nk${index}: s_endpgm\n.rodata\n.amdhsa_kernel k${index}\n${directives.join("")}.end_amdhsa_kernel\n`;
    writeFileSync(
      path.join(vscode.workspace, "library.s"),
      "; wavelens: --mcpu=gfx900\n" + Array.from({ length: 1000 }, kernel).join(""),
    );
    await vscode.openAnalysed("library.s");
    await vscode.command("Wavelens: Show Metadata");
    await rows()
      .filter({ hasText: /descriptor: k1$/ })
      .locator(".monaco-tl-twistie")
      .click();
    await shows(rows(), /descriptor: k1\s+\.amdhsa_next_free_vgpr: 7/);
  });

  it("shows the descriptor that IR would produce", async () => {
    await vscode.openAnalysed("calls.ll");
    await vscode.command("Wavelens: Show Metadata");
    await shows(rows(), /Kernel descriptor: caller[^]*\.amdhsa_private_segment_fixed_size: 20/);
    assert.equal(await rows().locator("img").count(), 0);
  });
}
