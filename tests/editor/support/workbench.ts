// One VS Code window in Chromium, and the things that a user does in it.

import assert from "node:assert/strict";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import { chromium, type Browser, type FrameLocator, type Locator, type Page } from "playwright-core";
import { CodeServer } from "./code_server";
import { eventually, patienceMs } from "./eventually";
import { onPath, screenshots, temporaryHome } from "./paths";

export const themes = {
  dark: { name: "Dark Modern", className: "vs-dark", webviewClass: "vscode-dark" },
  light: { name: "Light Modern", className: "vs", webviewClass: "vscode-light" },
  contrast: { name: "Default High Contrast", className: "hc-black", webviewClass: "vscode-high-contrast" },
};

/** The editor draws spaces as no-break spaces. */
export async function textOf(locator: Locator): Promise<string> {
  return (await locator.allInnerTexts()).join("\n").replaceAll("\u00a0", " ");
}

export function shows(locator: Locator, pattern: RegExp): Promise<void> {
  return eventually(async () => {
    assert.match(await textOf(locator), pattern);
  });
}

export class Workbench {
  readonly workspace: string;
  readonly server: CodeServer;
  private readonly home: string;
  private browser: Browser | undefined;
  private openPage: Page | undefined;
  private settings: object = {};

  constructor() {
    ({ home: this.home, workspace: this.workspace } = temporaryHome());
    mkdirSync(path.join(this.workspace, ".vscode"));
    this.server = new CodeServer(this.home);
  }

  get page(): Page {
    assert(this.openPage, "the window did not start");
    return this.openPage;
  }

  async start(): Promise<void> {
    this.configure({ "workbench.colorTheme": themes.dark.name });
    const address = await this.server.start();
    this.browser = await chromium.launch({
      executablePath: onPath(process.env.CHROMIUM ?? "chromium"),
      args: [
        "--disable-gpu",
        "--disable-quic",
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ],
    });
    this.openPage = await this.browser.newPage({ viewport: { width: 1360, height: 860 } });
    this.page.setDefaultTimeout(patienceMs);
    await this.page.goto(`${address}/?folder=${encodeURIComponent(this.workspace)}`);
    await this.page.locator(".explorer-item").first().waitFor();
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    await this.server.stop();
    rmSync(this.home, { recursive: true, force: true, maxRetries: 3 });
  }

  /** Adds to the workspace's settings, which a running window picks up. */
  configure(settings: object): void {
    this.settings = { ...this.settings, ...settings };
    writeFileSync(path.join(this.workspace, ".vscode/settings.json"), JSON.stringify(this.settings));
  }

  write(file: string, content: string | Buffer): void {
    writeFileSync(path.join(this.workspace, file), content);
  }

  async reload(): Promise<void> {
    await Promise.all([this.page.waitForEvent("load"), this.command("Developer: Reload Window")]);
  }

  async useTheme(theme: keyof typeof themes): Promise<void> {
    this.configure({ "workbench.colorTheme": themes[theme].name });
    await this.page.locator(`.monaco-workbench.${themes[theme].className}`).waitFor();
  }

  /** Types into the open quick input, and accepts the first row once it has the label. */
  async choose(text: string, label = text): Promise<void> {
    const input = this.page.locator(".quick-input-widget input");
    const row = this.page.locator(".quick-input-list .monaco-list-row.focused .label-name").first();
    await eventually(async () => {
      // A view that is still loading takes the focus, which closes the palette.
      if (text.startsWith(">") && !(await input.isVisible())) {
        await this.openQuickInput();
      }
      // Filling it afresh searches again, for a command or a file that was not there yet.
      await input.fill(text.slice(0, 1), { timeout: 3000 });
      await input.fill(text, { timeout: 3000 });
      await row.filter({ hasText: label }).waitFor({ timeout: 3000 });
    });
    await input.press("Enter");
  }

  async command(title: string): Promise<void> {
    await this.openQuickInput();
    await this.choose(`>${title}`, title);
  }

  async open(file: string): Promise<void> {
    await this.openQuickInput();
    await this.choose(file, path.basename(file));
    await this.page.locator(".editor-group-container.active .tab.active", { hasText: path.basename(file) }).waitFor();
  }

  /** Opens a file and waits until the server has analysed it. */
  async openAnalysed(file: string): Promise<void> {
    await this.open(file);
    await this.gpu.waitFor();
  }

  /** Both start at 1. */
  async goTo(line: number, column = 1): Promise<void> {
    await this.openQuickInput();
    await this.page.locator(".quick-input-widget input").fill(`:${line}:${column}`);
    await shows(this.page.locator(".quick-input-list"), new RegExp(`line ${line}\\b`));
    await this.page.keyboard.press("Enter");
    await shows(this.cursor, new RegExp(`Ln ${line},`));
  }

  async hover(line: number, column: number): Promise<Locator> {
    await this.goTo(line, column);
    const hover = this.page.locator(".monaco-editor .monaco-hover:visible");
    await eventually(async () => {
      await this.command("Show or Focus Hover");
      await hover.waitFor({ timeout: 5000 });
    });
    return hover;
  }

  /** Opens the Problems panel, and returns its rows. */
  async problems(): Promise<Locator> {
    await this.command("Problems: Focus on Problems View");
    return this.page.locator(".markers-panel .monaco-list-row");
  }

  /** Closes all editors without saving, and the panel. */
  async reset(): Promise<void> {
    await this.page.keyboard.press("Escape");
    const tabs = this.page.locator(".tabs-container .tab");
    while ((await this.page.locator(".tab.dirty").count()) > 0) {
      const count = await tabs.count();
      await this.page.locator(".tab.dirty").first().click();
      await this.command("View: Revert and Close Editor");
      await tabs.nth(count - 1).waitFor({ state: "detached" });
    }
    await this.command("View: Close All Editor Groups");
    await tabs.first().waitFor({ state: "detached" });
    if (await this.page.locator(".part.panel").isVisible()) {
      await this.command("View: Toggle Panel Visibility");
    }
  }

  async screenshot(name: string): Promise<void> {
    await this.page.screenshot({ path: path.join(screenshots, `${name}.png`) });
  }

  /** The text editor of a group; the first is 0. */
  editor(group = 0): Locator {
    return this.page.locator(".editor-group-container").nth(group).locator(".editor-instance > .monaco-editor");
  }

  lines(group = 0): Locator {
    return this.editor(group).locator(".view-lines").first();
  }

  get gpu(): Locator {
    return this.page.locator('[id="wavelens.wavelens.gpu"]');
  }

  get cursor(): Locator {
    return this.page.locator('[id="status.editor.selection"]');
  }

  get language(): Locator {
    return this.page.locator('[id="status.editor.mode"]');
  }

  get webview(): FrameLocator {
    return this.page.frameLocator("iframe.webview.ready").frameLocator("#active-frame");
  }

  private async openQuickInput(): Promise<void> {
    await eventually(async () => {
      await this.page.keyboard.press("F1");
      await this.page.locator(".quick-input-widget input").waitFor({ timeout: 3000 });
    });
  }
}
