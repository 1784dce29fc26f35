// Shows a code object as read-only assembly, which the server then checks like any other document.
// A custom editor would have to claim every .o and .elf, so this watches tabs and takes only AMDGPU files.

import { unwatchFile, watchFile } from "node:fs";
import { open, stat } from "node:fs/promises";
import * as vscode from "vscode";
import { elfHeaderPrefixSize, hasObjectExtension, isAmdgpuElf, listingScheme } from "./languages";
import { ReadOnlyFiles, type Texts } from "./read_only_files";
import type { Server } from "./server";
import { allTabs } from "./tabs";

const pollMs = 500;

async function isCodeObject(uri: vscode.Uri): Promise<boolean> {
  if (uri.scheme !== "file" || !hasObjectExtension(uri.path)) {
    return false;
  }
  if (/\.hsaco$/i.test(uri.path)) {
    return true; // Nothing else has this extension, so a damaged one should draw the server's error.
  }
  const file = await open(uri.fsPath);
  try {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(elfHeaderPrefixSize), 0, elfHeaderPrefixSize, 0);
    return isAmdgpuElf(buffer.subarray(0, bytesRead));
  } finally {
    await file.close();
  }
}

function fileOf({ input }: vscode.Tab): vscode.Uri | undefined {
  return input instanceof vscode.TabInputText ? input.uri : undefined;
}

function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

function isWatched({ scheme, path }: vscode.Uri): boolean {
  // The tab of a damaged .o shows its bytes, until a build makes it a code object.
  return scheme === listingScheme || (scheme === "file" && hasObjectExtension(path));
}

export class ListingView implements Texts, vscode.Disposable {
  private readonly files = new ReadOnlyFiles(listingScheme, this);
  /** By the file's path. */
  private readonly watchers = new Map<string, () => void>();
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly server: Server) {
    this.subscriptions = vscode.Disposable.from(
      this.files,
      vscode.window.tabGroups.onDidChangeTabs(({ opened }) => {
        this.watch(allTabs());
        this.replace(opened);
      }),
    );
    this.watch(allTabs());
    this.replace(allTabs());
  }

  async open(file: vscode.Uri, options?: vscode.TextDocumentShowOptions): Promise<void> {
    await vscode.commands.executeCommand("vscode.open", file.with({ scheme: listingScheme }), options);
  }

  async read(uri: vscode.Uri): Promise<string> {
    const file = uri.with({ scheme: "file" });
    try {
      return (await this.server.request("wavelens/listing", { uri: file.toString() })).text;
    } catch (error) {
      const cause = `Cannot list ${vscode.workspace.asRelativePath(file)}: ${messageOf(error)}`;
      return `; ${cause.replace(/\s+/g, " ")}\n; The listing comes back when the file is built again.\n`;
    }
  }

  async changedAt(uri: vscode.Uri): Promise<number> {
    try {
      return (await stat(uri.fsPath)).ctimeMs;
    } catch {
      return Date.now();
    }
  }

  dispose(): void {
    this.watch([]);
    this.subscriptions.dispose();
  }

  /** By polling, since a build may delete the file's folder and make it anew, which ends the system's watches. */
  private watch(tabs: vscode.Tab[]): void {
    const uris = tabs.flatMap((tab) => fileOf(tab) ?? []);
    const wanted = new Set(uris.filter(isWatched).map(({ fsPath }) => fsPath));
    for (const [file, listener] of this.watchers) {
      if (!wanted.delete(file)) {
        unwatchFile(file, listener);
        this.watchers.delete(file);
      }
    }
    for (const file of wanted) {
      const listener = (): void => {
        this.files.changed(vscode.Uri.file(file).with({ scheme: listingScheme }));
        this.replace(allTabs().filter((tab) => fileOf(tab)?.fsPath === file));
      };
      watchFile(file, { interval: pollMs, persistent: false }, listener);
      this.watchers.set(file, listener);
    }
  }

  private replace(tabs: readonly vscode.Tab[]): void {
    for (const tab of tabs) {
      this.replaceIfCodeObject(tab).catch((error: unknown) => {
        this.server.output.warn(`Cannot read ${tab.label}: ${messageOf(error)}`);
      });
    }
  }

  private async replaceIfCodeObject(tab: vscode.Tab): Promise<void> {
    const file = fileOf(tab);
    const options = { viewColumn: tab.group.viewColumn, preview: tab.isPreview, preserveFocus: !tab.group.isActive };
    if (file && (await isCodeObject(file))) {
      await this.open(file, options);
      // VS Code may have made its tab objects anew by now.
      await vscode.window.tabGroups.close(allTabs().filter((other) => fileOf(other)?.toString() === file.toString()));
    }
  }
}
