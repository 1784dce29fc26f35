// Hosts the resource view: fetches the followed document's figures for the webview, and takes its clicks to the source.

import * as path from "node:path";
import type * as vscode from "vscode";
import type { FollowedDocument } from "./followed_document";
import { setLaunch } from "./launch_picker";
import { contains } from "./line_links";
import type { FunctionFigures, Target } from "./protocol";
import type { FromWebview, ToWebview } from "./resource_messages";
import type { Server } from "./server";
import { WebviewHost } from "./webview_host";

function describe({ cpu, origin, triple }: Target): string {
  return `${cpu}${origin === "guess" ? " (a guess)" : ""} · ${triple}`;
}

export class ResourcePanel extends WebviewHost<ToWebview, FromWebview> {
  private functions: FunctionFigures[] = [];
  private selected: string | undefined;

  constructor(extension: vscode.Uri, server: Server, followed: FollowedDocument) {
    super(extension, { viewType: "wavelens.resources", title: "Resources", bundle: "main" }, server, followed);
  }

  show(name = this.selected): void {
    this.selected = name;
    this.open();
  }

  protected onClosed(): void {
    this.selected = undefined;
  }

  protected receive(message: FromWebview): Promise<void> {
    switch (message.kind) {
      case "ready":
        return this.refresh();
      case "select":
        return this.select(message.name);
      case "setLaunch":
        return this.followed.document
          ? setLaunch(this.server, this.followed.document, this.selected)
          : Promise.resolve();
      case "reveal":
        return this.reveal(message.location, message.preserveFocus);
    }
  }

  protected async refresh(): Promise<void> {
    const document = this.followed.document;
    const analysed = document && this.server.analysisOf(document);
    const resources =
      analysed && (await this.server.request("wavelens/resources", { textDocument: { uri: document.uri.toString() } }));
    if (document !== this.followed.document) {
      return;
    }
    this.functions = resources?.functions ?? [];
    const target = analysed?.amdgpu ? analysed.target : null;
    const whyNoTarget = analysed ? "not AMDGPU code" : "being analysed";
    this.post({
      kind: "file",
      title: document ? path.posix.basename(document.uri.path) : "Open an AMDGPU file",
      subtitle: target ? describe(target) : document ? whyNoTarget : "",
      functions: this.functions,
    });
    const kept = this.functions.find(({ name }) => name === this.selected);
    const entryPoint = this.functions.find(({ kind }) => kind === "kernel" || kind === "shader");
    await this.select((kept ?? this.onLine(this.cursorLine) ?? entryPoint ?? this.functions[0])?.name);
  }

  private onLine(line: number | undefined): FunctionFigures | undefined {
    return this.functions.find(({ lines }) => line !== undefined && contains(lines, line));
  }

  protected async followCursor(line: number): Promise<void> {
    const name = this.onLine(line)?.name;
    if (name !== undefined && name !== this.selected) {
      await this.select(name);
    }
  }

  private async select(name: string | undefined): Promise<void> {
    const document = this.followed.document;
    // A function that vanishes while a line is half typed is selected again when it is back.
    this.selected = name ?? this.selected;
    if (!document || name === undefined) {
      this.post({ kind: "function", resources: null });
      return;
    }
    const textDocument = { uri: document.uri.toString() };
    const resources = await this.server.request("wavelens/functionResources", { textDocument, name });
    const isStillWanted = (): boolean => name === this.selected && document === this.followed.document;
    if (!isStillWanted()) {
      return;
    }
    this.post({ kind: "function", resources });
    // The map of LDS takes a run of the workgroup, which the rest does not wait for.
    const workgroup = await this.server.request("wavelens/workgroup", { textDocument, name });
    if (isStillWanted()) {
      this.post({ kind: "workgroup", run: workgroup?.run ?? null });
    }
  }
}
