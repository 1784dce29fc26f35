// Takes the pictures of the README and the manual from the packaged extension: npm run pictures

import * as path from "node:path";
import { openGram } from "./suites/flow_view";
import { root } from "./support/paths";
import { shows, Workbench } from "./support/workbench";

const vscode = new Workbench();

function save(name: string): Promise<Buffer> {
  return vscode.page.screenshot({ path: path.join(root, "docs/images", name) });
}

try {
  await vscode.start();
  await vscode.page.setViewportSize({ width: 1180, height: 760 });
  await vscode.command("View: Toggle Primary Side Bar Visibility");

  await vscode.openAnalysed("merged.s");
  await shows(await vscode.problems(), /git-pointer-clobbered/);
  const panel = await vscode.page.locator(".part.panel").boundingBox();
  await vscode.page.mouse.move(600, panel?.y ?? 0);
  await vscode.page.mouse.down();
  await vscode.page.mouse.move(600, 615);
  await vscode.page.mouse.up();
  await vscode.page.mouse.move(20, 450);
  await shows(await vscode.hover(14, 3), /= 36/);
  await save("hover.png");
  await vscode.reset();

  await vscode.openAnalysed("merged.s");
  await vscode.goTo(36, 100);
  await vscode.page.keyboard.press("Control+Backspace");
  await vscode.page.keyboard.insertText("24");
  await vscode.goTo(25);
  await vscode.editor().locator(".codelens-decoration:visible").first().waitFor();
  await vscode.command("Wavelens: Show Resources");
  await shows(vscode.webview.locator("main"), /too few/);
  await save("resources.png");
  await vscode.reset();

  await openGram(vscode);
  await shows(vscode.lines(), /4-way conflict/);
  await vscode.command("Wavelens: Show Flow Graph and Timeline");
  await vscode.webview.getByRole("listitem", { name: /line 49 stalls for \d{3}/ }).hover();
  await save("flow.png");
} finally {
  await vscode.stop();
}
