// Typing, key by key, with the list of suggestions open as it is for a person.

import assert from "node:assert/strict";
import { it } from "node:test";
import type { Locator } from "playwright-core";
import { shows, textOf, type Workbench } from "../support/workbench";

export function typing(vscode: Workbench): void {
  const suggestions = (): Locator => vscode.editor().locator(".suggest-widget.visible .monaco-list-row");
  const type = (text: string): Promise<void> => vscode.page.keyboard.type(text, { delay: 15 });
  const press = (key: string): Promise<void> => vscode.page.keyboard.press(key);

  /** VS Code asks for no new list while the last word's is on its way. */
  async function typeInstruction(mnemonic: string, rest: string): Promise<void> {
    await type(mnemonic);
    await shows(suggestions(), new RegExp(`^${mnemonic}`));
    await type(` ${rest}`);
  }

  it("takes a suggestion only when it is picked", async () => {
    vscode.write("typed.s", "; wavelens: --mcpu=gfx942\nnext_row:\n");
    await vscode.openAnalysed("typed.s");
    await press("Control+End");
    await typeInstruction("s_cbranch_scc0", "next");
    await shows(suggestions(), /^next_row$/);
    await press("Enter");
    await typeInstruction("s_branch", "ne");
    await shows(suggestions(), /^next_row$/);
    await press("ArrowDown");
    await press("Enter");
    await press("Enter");
    await typeInstruction("s_waitcnt", "lgk");
    await shows(suggestions(), /^lgkmcnt/);
    await press("Tab");
    await type("0");
    await press("Tab");
    await type("\n.macro copy dst, src\n.globl main\n");
    await shows(
      vscode.lines(),
      /s_cbranch_scc0 next\ns_branch next_row\ns_waitcnt lgkmcnt\(0\)\n\.macro copy dst, src\n\.globl main$/,
    );
  });

  it("makes a kernel in an empty .s file", async () => {
    vscode.write("fresh.s", "");
    await vscode.open("fresh.s");
    await vscode.lines().click();
    await type("kernel");
    await shows(suggestions(), /AMDGPU kernel/);
    assert.doesNotMatch(await textOf(vscode.language), /AMDGPU/);
    await press("Tab");
    await vscode.choose("gfx1100");
    await shows(vscode.gpu, /gfx1100 · \.amdgcn_target/);
    await type("scale");
    await shows(vscode.editor().locator(".codelens-decoration"), /VGPRs/);
    await press("Tab");
    await type("s_nop 7");
    await shows(vscode.lines(), /\.globl scale\n[^]*\nscale:\n[^]*\n {2}s_nop 7\n/);
  });

  it("makes a kernel with the command", async () => {
    await vscode.command("Wavelens: New Kernel");
    await vscode.choose("gfx90a");
    await shows(vscode.gpu, /gfx90a · \.amdgcn_target/);
    await shows(vscode.lines(), /\.globl fill/);
  });
}
