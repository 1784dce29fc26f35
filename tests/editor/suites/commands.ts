// The status bar, the commands, the walkthrough and the schema.

import assert from "node:assert/strict";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import { it } from "node:test";
import { eventually } from "../support/eventually";
import { shows, type Workbench } from "../support/workbench";

export function commands(vscode: Workbench): void {
  function onlyServer(): Promise<number> {
    return eventually(() => {
      const [server, ...others] = vscode.server.languageServers();
      assert(server !== undefined && others.length === 0);
      return server;
    });
  }

  async function replaced(server: number): Promise<void> {
    await eventually(async () => {
      assert.notEqual(await onlyServer(), server);
    });
    await vscode.gpu.waitFor();
  }

  it("remembers the GPU that is picked in the status bar", async () => {
    await vscode.openAnalysed("unstated.s");
    await shows(vscode.gpu, /gfx1[12]\d+ · guess/);
    await vscode.gpu.click();
    await vscode.choose("gfx900");
    await shows(vscode.gpu, /gfx900 · your choice/);
    await vscode.editor().locator(".squiggly-error").waitFor();

    const server = await onlyServer();
    await vscode.command("Wavelens: Restart Server");
    await replaced(server);
    await shows(vscode.gpu, /gfx900 · your choice/);

    await vscode.command("Wavelens: Choose GPU for This File");
    await vscode.choose("Automatic");
    await shows(vscode.gpu, /guess/);
  });

  it("starts the server again when it dies, and logs that", async () => {
    await vscode.openAnalysed("merged.s");
    const server = await onlyServer();
    process.kill(server, "SIGKILL");
    await replaced(server);
    await vscode.editor().locator(".squiggly-warning").waitFor();
    await vscode.command("Wavelens: Show Output");
    await shows(vscode.page.locator(".part.panel .view-lines"), /will\s+restart/);
  });

  it("walks through all the steps in order, and again", async () => {
    const walkthrough = vscode.page.locator(".gettingStartedContainer");
    async function step(title: string, button: string): Promise<void> {
      const start = walkthrough.getByRole("button", { name: button, exact: true });
      if (!(await start.isVisible())) {
        await walkthrough.getByText(title, { exact: true }).click();
      }
      await start.click();
    }
    await vscode.command("Welcome: Open Walkthrough...");
    await vscode.choose("Get Started with Wavelens");
    await step("Open an example", "Open Example");
    await shows(vscode.gpu, /gfx1100 · \.amdgcn_target/);

    await step("See where the stack goes", "Show Resources");
    const view = vscode.page
      .locator("iframe.webview.ready")
      .last()
      .contentFrame()
      .frameLocator("#active-frame")
      .locator("main");
    await shows(view, /Needs 36 bytes per lane; \S+ declares 16/);
    await shows(vscode.lines(1), /accumulate:/);
    await vscode.screenshot("walkthrough-resources");

    await step("Fix the sizes", "Fix All");
    await shows(view, /Needs 36 bytes per lane; \S+ declares 36/);

    await step("Choose the GPU", "Choose GPU");
    await vscode.choose("gfx1201");
    await shows(vscode.gpu, /gfx1201 · your choice/);
    await shows(view, /gfx1201[^]*Needs 36 bytes per lane/);
    await shows(vscode.page.locator('[id="status.problems"]'), /^\s*0\s+0\b/);
    await vscode.screenshot("walkthrough-gpu");

    await vscode.command("View: Revert and Close Editor");
    await step("Open an example", "Open Example");
    await shows(vscode.page.locator(".tab.dirty"), /Untitled-1/);
    await shows(vscode.editor(1).locator(".codelens-decoration"), /stack 36/);
    await shows(vscode.gpu, /gfx1100 · \.amdgcn_target/);
  });

  it("fixes on save", async () => {
    const file = path.join(vscode.workspace, "saved.s");
    writeFileSync(file, readFileSync(path.join(vscode.workspace, "spill.s")));
    vscode.configure({ "editor.codeActionsOnSave": { "source.fixAll.wavelens": "explicit" } });
    await vscode.openAnalysed("saved.s");
    await eventually(async () => {
      await vscode.page.keyboard.press("Control+S");
      assert.match(readFileSync(file, "utf8"), /\.amdhsa_private_segment_fixed_size 136/);
    });
  });

  it("validates .wavelens.json", async () => {
    const file = path.join(vscode.workspace, ".wavelens.json");
    writeFileSync(file, '// A comment is fine.\n{ "mcpu": "gfx942", "includeDir": [] }\n');
    try {
      await vscode.open(".wavelens.json");
      const problems = await vscode.problems();
      await shows(problems, /Property includeDir is not allowed/);
      assert.equal(await problems.filter({ hasText: "Comments" }).count(), 0);
    } finally {
      rmSync(file);
    }
  });
}
