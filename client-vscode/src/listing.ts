// Shows a code object as read-only assembly, which the server then checks like any other document.
// A custom editor would have to claim every .o and .elf, so this watches tabs and takes only AMDGPU files.

import { open } from "node:fs/promises";
import * as vscode from "vscode";
import { elfHeaderPrefixSize, hasObjectExtension, isAmdgpuElf, listingScheme } from "./languages";
import { plainText } from "./plain_text";
import type { Server } from "./server";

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

function allTabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap((group) => group.tabs);
}

function fileOf({ input }: vscode.Tab): vscode.Uri | undefined {
  return input instanceof vscode.TabInputText ? input.uri : undefined;
}

function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export class ListingView implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly changeEmitter = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changeEmitter.event;
  private readonly watchers = new Map<string, vscode.Disposable>();
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly server: Server) {
    this.subscriptions = vscode.Disposable.from(
      this.changeEmitter,
      vscode.workspace.registerTextDocumentContentProvider(listingScheme, this),
      vscode.window.tabGroups.onDidChangeTabs(({ opened }) => {
        this.replace(opened);
      }),
      vscode.workspace.onDidCloseTextDocument(({ uri, isClosed }) => {
        if (isClosed) {
          this.watchers.get(uri.toString())?.dispose();
          this.watchers.delete(uri.toString());
        }
      }),
    );
    this.replace(allTabs());
  }

  /** Returns false, after telling the user why, if the file cannot be listed. */
  async open(file: vscode.Uri, options?: vscode.TextDocumentShowOptions): Promise<boolean> {
    try {
      const document = await vscode.workspace.openTextDocument(file.with({ scheme: listingScheme }));
      await vscode.window.showTextDocument(document, options);
      return true;
    } catch (error) {
      // VS Code wraps the provider's error in words about a URI that the user has never seen.
      const cause = messageOf(error).replace(/^cannot open \S+ Detail: /, "");
      void vscode.window.showErrorMessage(plainText(`Cannot list ${vscode.workspace.asRelativePath(file)}: ${cause}`));
      return false;
    }
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    const file = uri.with({ scheme: "file" });
    const { text } = await this.server.request("wavelens/listing", { uri: file.toString() });
    if (!this.watchers.has(uri.toString())) {
      this.watchers.set(uri.toString(), this.watch(file, uri));
    }
    return text;
  }

  dispose(): void {
    vscode.Disposable.from(this.subscriptions, ...this.watchers.values()).dispose();
  }

  /** A build replaces the object under an open listing. */
  private watch(file: vscode.Uri, listing: vscode.Uri): vscode.Disposable {
    const folder = vscode.Uri.joinPath(file, "..");
    const watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(folder, "*"));
    const refresh = (changed: vscode.Uri): void => {
      if (changed.path === file.path) {
        this.changeEmitter.fire(listing);
      }
    };
    return vscode.Disposable.from(watcher, watcher.onDidChange(refresh), watcher.onDidCreate(refresh));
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
    const options = { viewColumn: tab.group.viewColumn, preview: tab.isPreview };
    if (file && (await isCodeObject(file)) && (await this.open(file, options))) {
      // VS Code may have made its tab objects anew by now.
      await vscode.window.tabGroups.close(allTabs().filter((other) => fileOf(other)?.toString() === file.toString()));
    }
  }
}
