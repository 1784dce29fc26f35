// Setting a kernel's launch, writing it down, and the map of LDS that follows from it.

import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import * as path from "node:path";
import { it } from "node:test";
import type { Locator } from "playwright-core";
import { eventually } from "../support/eventually";
import { shows, type Workbench } from "../support/workbench";

export function launch(vscode: Workbench): void {
  const inView = (selector: string): Locator => vscode.webview.locator(selector);

  async function answer(...texts: string[]): Promise<void> {
    for (const [index, text] of texts.entries()) {
      await shows(vscode.page.locator(".quick-input-title"), new RegExp(`exchange \\(${index + 1}/3`));
      await vscode.page.locator(".quick-input-widget input").fill(text);
      await vscode.page.keyboard.press("Enter");
    }
    await shows(vscode.page.locator(".quick-input-title"), /Write the launch down/);
  }

  it("sets a launch, writes it in a comment, and maps the LDS", async () => {
    await vscode.openAnalysed("exchange.s");
    await vscode.command("Wavelens: Show Resources");
    await shows(inView("main"), /At most[^]*a guess/);
    await vscode.webview.getByRole("button", { name: "Set the launch" }).click();
    await answer("128", "32768", "");
    await vscode.choose("In a comment");
    await shows(vscode.lines(), /; wavelens: --kernel exchange --workgroup-size 128/);
    await shows(inView("main"), /32768 bytes of LDS[^]*128 in 2 waves\. 2 of 2 accesses decided[^]*After line 8/);

    await inView(".stretch").first().focus();
    await shows(inView(".readout"), /writes bytes 16384 to 16895; reads nothing/);
    await vscode.page.keyboard.press("ArrowDown");
    await shows(inView(".readout"), /writes nothing; reads bytes 16384 to 16895/);
    await vscode.page.keyboard.press("Enter");
    await shows(vscode.cursor, /Ln 8,/);
  });

  it("warns of a race as it is typed, and shows lanes and bytes in hovers", async () => {
    vscode.write(
      "race.s",
      readFileSync(path.join(vscode.workspace, "exchange.s"), "utf8").replace(
        "  s_barrier\n",
        "; wavelens: --workgroup-size 128 --dynamic-lds 32768\n",
      ),
    );
    await vscode.openAnalysed("race.s");
    await shows(await vscode.hover(4, 17), /4 \* id/);
    await vscode.goTo(8, 1);
    await vscode.page.keyboard.insertText("  v_xor_b32 v1, 256, v1\n");
    await shows(await vscode.problems(), /wave 0 reads bytes 16640 to 16643, which wave 1 writes on line 5/);
    await shows(await vscode.hover(9, 5), /wave 1: bytes 16384 to 16639/);
    await vscode.screenshot("race");
  });

  it("writes a launch in .wavelens.json", async () => {
    const project = path.join(vscode.workspace, ".wavelens.json");
    await vscode.openAnalysed("exchange.s");
    await vscode.command("Wavelens: Set Launch of Kernel");
    await answer("256", "", "");
    await vscode.choose("In .wavelens.json");
    await eventually(() => {
      assert.match(readFileSync(project, "utf8"), /"files": "\.\/exchange\.s"[^]*256/);
    });
    await shows(vscode.editor().locator(".codelens-decoration"), /occupancy at most 3 of 8/);
    rmSync(project);
  });
}
