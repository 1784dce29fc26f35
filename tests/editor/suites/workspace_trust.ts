// A workspace chooses the server's path only once the user trusts it.

import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import { it } from "node:test";
import { eventually } from "../support/eventually";
import { root } from "../support/paths";
import { shows, type Workbench } from "../support/workbench";

function wrapper(vscode: Workbench): string {
  return path.join(vscode.workspace, ".vscode/server");
}

/** Gives the workspace a server of its own, which leaves a mark when it runs. */
export function plantServer(vscode: Workbench): void {
  const script = wrapper(vscode);
  writeFileSync(script, `#!/bin/sh\ntouch "$0.ran"\nexec "${root}/build/bin/wavelens" "$@"\n`, { mode: 0o755 });
  vscode.configure({ "wavelens.server.path": script });
}

export function workspaceTrust(vscode: Workbench): void {
  it("runs the workspace's server only after the workspace is trusted", async () => {
    const mark = `${wrapper(vscode)}.ran`;
    await vscode.openAnalysed("merged.s");
    await shows(vscode.page.locator(".part.statusbar"), /Restricted Mode/);
    assert.ok(!existsSync(mark));

    await vscode.command("Workspaces: Manage Workspace Trust");
    await vscode.page
      .getByRole("button", { name: /^Trust\b/ })
      .first()
      .click();
    await eventually(() => {
      assert.ok(existsSync(mark));
    });
  });

  it("names a server path that is wrong, and recovers when it is put right", async () => {
    await vscode.openAnalysed("merged.s");
    vscode.configure({ "wavelens.server.path": "tools/no-such-server" });
    await shows(vscode.page.locator(".notification-list-item-message"), /no-such-server/);
    vscode.configure({ "wavelens.server.path": "" });
    await vscode.gpu.waitFor();
  });
}
