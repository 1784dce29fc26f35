// Shows a code object or bitcode, alone or from a fat binary, as a read-only text, which the server then checks
// like any other document. A custom editor would have to claim every .o and .elf, so this watches tabs and takes
// only files with AMDGPU code.

import { unwatchFile, watchFile } from "node:fs";
import { open, stat } from "node:fs/promises";
import * as vscode from "vscode";
import {
  assemblyLanguage,
  hasObjectExtension,
  headSize,
  isAmdgpuElf,
  isBundle,
  isContainer,
  listingScheme,
} from "./languages";
import { listedBy, listingUri } from "./listing_uri";
import { pickMember, type Picked } from "./member_picker";
import { plainText } from "./plain_text";
import { ReadOnlyFiles, type Texts } from "./read_only_files";
import type { Server } from "./server";
import { allTabs } from "./tabs";

const pollMs = 500;

async function headOf(uri: vscode.Uri): Promise<Buffer> {
  if (uri.scheme !== "file" || !(await stat(uri.fsPath)).isFile()) {
    return Buffer.alloc(0);
  }
  const file = await open(uri.fsPath);
  try {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(headSize), 0, headSize, 0);
    return buffer.subarray(0, bytesRead);
  } finally {
    await file.close();
  }
}

/** Nothing else is named .hsaco, so a damaged one should draw the server's error. It may also be a bundle. */
function isCodeObject(file: vscode.Uri, head: Buffer): boolean {
  return isAmdgpuElf(head) || (file.scheme === "file" && /\.hsaco$/i.test(file.path) && !isBundle(head));
}

/** Where a listing defines a function. */
function lineOf(document: vscode.TextDocument, symbol: string): number {
  const text = document.getText();
  const offsets = [`\n${symbol}:`, `\n"${symbol}":`, ` @${symbol}(`, ` @"${symbol}"(`].map((form) =>
    text.indexOf(form),
  );
  return document.positionAt((offsets.find((offset) => offset >= 0) ?? -1) + 1).line;
}

function fileOf({ input }: vscode.Tab): vscode.Uri | undefined {
  return input instanceof vscode.TabInputText ? input.uri : undefined;
}

function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

function pathOnDisk(uri: vscode.Uri): string {
  return (uri.scheme === listingScheme ? listedBy(uri).file : uri).fsPath;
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

  /** For a fat binary, it first asks for a GPU and a kernel. */
  async open(file: vscode.Uri): Promise<void> {
    const members = await this.server.request("wavelens/members", { uri: file.toString() });
    if (members.length === 0) {
      void vscode.window.showInformationMessage(
        plainText(`${vscode.workspace.asRelativePath(file)} holds no AMDGPU code.`),
      );
      return;
    }
    const picked = await pickMember(this.server, file, members);
    if (picked) {
      await this.show(picked);
    }
  }

  async read(uri: vscode.Uri): Promise<string> {
    const { file, member } = listedBy(uri);
    try {
      return (await this.server.request("wavelens/listing", { uri: file.toString(), member })).text;
    } catch (error) {
      const cause = `Cannot list ${vscode.workspace.asRelativePath(file)}: ${messageOf(error)}`;
      return `; ${cause.replace(/\s+/g, " ")}\n; The listing comes back when the file is built again.\n`;
    }
  }

  async changedAt(uri: vscode.Uri): Promise<number> {
    try {
      return (await stat(pathOnDisk(uri))).ctimeMs;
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
    const wanted = new Set(uris.filter(isWatched).map(pathOnDisk));
    for (const [file, listener] of this.watchers) {
      if (!wanted.delete(file)) {
        unwatchFile(file, listener);
        this.watchers.delete(file);
      }
    }
    for (const file of wanted) {
      const listener = (): void => {
        for (const uri of allTabs().flatMap((tab) => fileOf(tab) ?? [])) {
          if (uri.scheme === listingScheme && pathOnDisk(uri) === file) {
            this.files.changed(uri);
          }
        }
        this.replace(allTabs().filter((tab) => fileOf(tab)?.fsPath === file));
      };
      watchFile(file, { interval: pollMs, persistent: false }, listener);
      this.watchers.set(file, listener);
    }
  }

  private replace(tabs: readonly vscode.Tab[]): void {
    for (const tab of tabs) {
      this.replaceIfOurs(tab).catch((error: unknown) => {
        this.server.output.warn(`Cannot read ${tab.label}: ${messageOf(error)}`);
      });
    }
  }

  private async show(picked: Picked, options?: vscode.TextDocumentShowOptions): Promise<void> {
    const uri = listingUri(picked);
    await vscode.commands.executeCommand("vscode.open", uri, options);
    if (picked.symbol !== undefined) {
      const document = await vscode.workspace.openTextDocument(uri);
      const start = new vscode.Position(lineOf(document, picked.symbol), 0);
      const selection = new vscode.Range(start, start);
      const editor = await vscode.window.showTextDocument(document, { ...options, selection });
      editor.revealRange(selection, vscode.TextEditorRevealType.AtTop);
    }
  }

  /** Nothing for a file without AMDGPU code. A tab in the background gets no questions. */
  private async choose(file: vscode.Uri): Promise<Picked | undefined> {
    const head = await headOf(file);
    if (isCodeObject(file, head)) {
      return { file, member: "", language: assemblyLanguage };
    }
    const members = isContainer(head) ? await this.server.request("wavelens/members", { uri: file.toString() }) : [];
    const hasCode = members.some(({ gpu, error }) => gpu !== null || error === null);
    // Only now, since a tab opens before it becomes active.
    const { activeTab } = vscode.window.tabGroups.activeTabGroup;
    const mayAsk = activeTab && fileOf(activeTab)?.toString() === file.toString();
    return hasCode && (mayAsk || members[0]?.name === "") ? pickMember(this.server, file, members) : undefined;
  }

  private async replaceIfOurs(tab: vscode.Tab): Promise<void> {
    const file = fileOf(tab);
    const options = { viewColumn: tab.group.viewColumn, preview: tab.isPreview, preserveFocus: !tab.group.isActive };
    const picked = file && (await this.choose(file));
    if (picked) {
      await this.show(picked, options);
      // VS Code may have made its tab objects anew by now.
      await vscode.window.tabGroups.close(
        allTabs().filter((other) => fileOf(other)?.toString() === picked.file.toString()),
      );
    }
  }
}
