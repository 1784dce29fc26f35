// The tree of descriptors and metadata.

import assert from "node:assert/strict";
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

  it("shows the descriptor that IR would produce", async () => {
    await vscode.openAnalysed("calls.ll");
    await vscode.command("Wavelens: Show Metadata");
    await shows(rows(), /Kernel descriptor: caller[^]*\.amdhsa_private_segment_fixed_size: 20/);
    assert.equal(await rows().locator("img").count(), 0);
  });
}
