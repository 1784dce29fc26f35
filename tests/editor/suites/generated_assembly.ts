// The assembly beside an IR or MIR file.

import assert from "node:assert/strict";
import { it } from "node:test";
import { eventually } from "../support/eventually";
import { shows, type Workbench } from "../support/workbench";

export function generatedAssembly(vscode: Workbench): void {
  /** The text of the lines that are highlighted in a group's editor. */
  function linkedLines(group: number): Promise<string> {
    return vscode.editor(group).evaluate((editor) => {
      const marks = [...editor.querySelectorAll(".view-overlays .cdr")];
      const tops = marks
        .filter((mark) => getComputedStyle(mark).outlineStyle === "dotted")
        .map((mark) => mark.parentElement?.style.top);
      const lines = [...editor.querySelectorAll<HTMLElement>(".view-line")];
      return lines.flatMap((line) => (tops.includes(line.style.top) ? [line.textContent] : [])).join("\n");
    });
  }

  function links(group: number, pattern: RegExp): Promise<void> {
    return eventually(async () => {
      assert.match(await linkedLines(group), pattern);
    });
  }

  it("links IR and its assembly both ways", async () => {
    await vscode.openAnalysed("calls.ll");
    await vscode.goTo(4);
    await vscode.command("Wavelens: Show Generated Assembly");
    await shows(vscode.lines(1), /scratch_store_b32/);
    await vscode.goTo(10);
    await links(1, /global_store_b32/);
    await vscode.lines(1).getByText("s_swappc_b64").click();
    await links(0, /call\svoid/);
  });

  it("keeps a function that stops compiling, dimmed", async () => {
    await vscode.openAnalysed("calls.ll");
    await vscode.goTo(4);
    await vscode.command("Wavelens: Show Generated Assembly");
    await shows(vscode.lines(1), /scratch_store_b32/);
    await vscode.goTo(10);
    await shows(vscode.lines(1), /s_swappc_b64/);
    await vscode.page.keyboard.insertText("  %self = add i32 %self, 1\n");
    await eventually(async () => {
      const call = vscode.lines(1).getByText("s_swappc_b64");
      assert.equal(await call.evaluate((word) => getComputedStyle(word).opacity, null, { timeout: 1000 }), "0.45");
    });
  });

  it("updates the assembly of MIR on each edit", async () => {
    await vscode.openAnalysed("empty.mir");
    await vscode.command("Wavelens: Show Generated Assembly");
    await shows(vscode.lines(1), /v_mov_b32_e32 v0, 42/);
    await vscode.goTo(7, 30);
    await vscode.page.keyboard.type("0");
    await shows(vscode.lines(1), /v_mov_b32_e32 v0, 0x1a4/);
  });
}
