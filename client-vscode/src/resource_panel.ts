// Hosts the resource view: fetches the followed document's figures for the webview, and takes its clicks to the source.

import * as path from "node:path";
import * as vscode from "vscode";
import type { FollowedDocument } from "./followed_document";
import { setLaunch } from "./launch_picker";
import { contains } from "./line_links";
import type { FunctionFigures, Position, Target } from "./protocol";
import type { FromWebview, ToWebview } from "./resource_messages";
import type { Server } from "./server";

const viewType = "wavelens.resources";

/** Fixed text only: all that comes from a file arrives later, in messages, and is set as text. */
function page(webview: vscode.Webview, assets: vscode.Uri): string {
  const asset = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; style-src ${webview.cspSource}; script-src ${webview.cspSource}`;
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<link rel="stylesheet" href="${asset("main.css")}">
<title>Resources</title>
</head>
<body><script src="${asset("main.js")}"></script></body>
</html>`;
}

function describe({ cpu, origin, triple }: Target): string {
  return `${cpu}${origin === "guess" ? " (a guess)" : ""} · ${triple}`;
}

export class ResourcePanel implements vscode.Disposable {
  private readonly assets: vscode.Uri;
  private readonly subscriptions: vscode.Disposable;
  private panel: vscode.WebviewPanel | undefined;
  private functions: FunctionFigures[] = [];
  private selected: string | undefined;
  /** Where the view itself put the cursor. A click on a callee must not swap the tree that was clicked. */
  private revealed: Position | undefined;

  constructor(
    extension: vscode.Uri,
    private readonly server: Server,
    private readonly followed: FollowedDocument,
  ) {
    this.assets = vscode.Uri.joinPath(extension, "out", "webview");
    this.subscriptions = vscode.Disposable.from(
      followed.onDidChange(() => {
        this.logFailure(this.refresh());
      }),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
        this.logFailure(this.followCursor(textEditor));
      }),
      vscode.window.registerWebviewPanelSerializer(viewType, {
        deserializeWebviewPanel: (panel) => {
          this.adopt(panel);
          return Promise.resolve();
        },
      }),
    );
  }

  show(name = this.selected): void {
    this.selected = name;
    if (this.panel) {
      this.panel.reveal(this.followed.isIn(this.panel.viewColumn) ? this.followed.columnBeside : undefined);
      this.logFailure(this.refresh());
    } else {
      this.adopt(vscode.window.createWebviewPanel(viewType, "Resources", this.followed.columnBeside));
    }
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private adopt(panel: vscode.WebviewPanel): void {
    this.panel = panel;
    panel.onDidDispose(() => {
      this.panel = undefined;
      this.selected = undefined;
    });
    panel.webview.onDidReceiveMessage((message: FromWebview) => {
      this.logFailure(this.receive(message));
    });
    panel.webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [this.assets] };
    panel.webview.html = page(panel.webview, this.assets);
  }

  private logFailure(work: Promise<void>): void {
    work.catch((error: unknown) => {
      this.server.output.warn(`The resource view was not updated: ${String(error)}`);
    });
  }

  private receive(message: FromWebview): Promise<void> {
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
        this.revealed = message.location.range.start;
        return this.followed.reveal(message.location, message.preserveFocus);
    }
  }

  private post(message: ToWebview): void {
    void this.panel?.webview.postMessage(message);
  }

  private async refresh(): Promise<void> {
    if (!this.panel?.visible) {
      return;
    }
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
    const editor = vscode.window.visibleTextEditors.find((visible) => visible.document === document);
    const entryPoint = this.functions.find(({ kind }) => kind === "kernel" || kind === "shader");
    await this.select((kept ?? this.underCursor(editor) ?? entryPoint ?? this.functions[0])?.name);
  }

  private underCursor(editor: vscode.TextEditor | undefined): FunctionFigures | undefined {
    return editor && this.functions.find(({ lines }) => contains(lines, editor.selection.active.line));
  }

  private async followCursor(editor: vscode.TextEditor): Promise<void> {
    const { line, character } = editor.selection.active;
    const movedByView = line === this.revealed?.line && character === this.revealed.character;
    if (!this.panel?.visible || editor.document !== this.followed.document || movedByView) {
      return;
    }
    this.revealed = undefined;
    const name = this.underCursor(editor)?.name;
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
