// A clean code-server on the loopback address, with nothing installed but the packaged extension.

import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import { createInterface } from "node:readline";
import { editors, vsix } from "./paths";

const quietSettings = {
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.reduceMotion": "on",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
  "security.workspace.trust.startupPrompt": "never",
  "security.workspace.trust.banner": "never",
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "editor.cursorBlinking": "solid",
  "editor.stickyScroll.enabled": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "json.schemaDownload.enable": false,
  "telemetry.telemetryLevel": "off",
};

export class CodeServer {
  private process: ChildProcess | undefined;

  constructor(private readonly home: string) {}

  /** Returns its address. */
  async start(): Promise<string> {
    mkdirSync(path.join(this.home, "data/User"), { recursive: true });
    writeFileSync(path.join(this.home, "data/User/settings.json"), JSON.stringify(quietSettings));
    // Under an older Node.js, such as the machine's, no extension activates and nothing says why.
    const node = path.join(editors, "bin/node");
    const common = [
      path.join(editors, "share/code-server/out/node/entry.js"),
      `--config=${path.join(this.home, "config.yaml")}`,
      `--user-data-dir=${path.join(this.home, "data")}`,
      `--extensions-dir=${path.join(this.home, "extensions")}`,
    ];
    const env = { PATH: process.env.PATH, HOME: this.home, EXTENSIONS_GALLERY: "{}" };
    execFileSync(node, [...common, "--install-extension", vsix], { env, stdio: "pipe" });

    const local = [
      "--bind-addr=127.0.0.1:0",
      "--auth=none",
      "--disable-telemetry",
      "--disable-update-check",
      "--disable-proxy",
    ];
    const server = spawn(node, [...common, ...local], { env, detached: true, stdio: ["ignore", "pipe", "ignore"] });
    this.process = server;
    for await (const line of createInterface(server.stdout)) {
      const address = /listening on (http:\/\/127\.0\.0\.1:\d+)/.exec(line)?.[1];
      if (address !== undefined) {
        server.stdout.resume();
        return address;
      }
    }
    throw new Error("code-server ended before it listened");
  }

  /** The ids of the language servers that this code-server's extension host has started. */
  languageServers(): number[] {
    const table = execFileSync("ps", ["-ww", "-o", "pid=,args=", "--sid", String(this.process?.pid)], {
      encoding: "utf8",
    });
    return [...table.matchAll(/^ *(\d+) \S+\/wavelens lsp$/gm)].map((match) => Number(match[1]));
  }

  async stop(): Promise<void> {
    if (this.process?.pid !== undefined && this.process.exitCode === null) {
      const exited = once(this.process, "exit");
      process.kill(-this.process.pid, "SIGKILL"); // Its own process group, with the extension host and the server.
      await exited;
    }
  }
}
