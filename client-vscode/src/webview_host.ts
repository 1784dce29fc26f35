// One webview beside the followed document: its panel, its page, and the messages both ways.

import * as vscode from "vscode";
import type { FollowedDocument } from "./followed_document";
import type { Location, Position } from "./protocol";
import type { Server } from "./server";

/** Fixed text only: all that comes from a file arrives later, in messages, and is set as text. */
function page(webview: vscode.Webview, assets: vscode.Uri, { title, bundle }: PageNames): string {
  const asset = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; style-src ${webview.cspSource}; script-src ${webview.cspSource}`;
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<link rel="stylesheet" href="${asset(`${bundle}.css`)}">
<title>${title}</title>
</head>
<body><script src="${asset(`${bundle}.js`)}"></script></body>
</html>`;
}

interface PageNames {
  viewType: string;
  title: string;
  /** Its script and its style, in out/webview. */
  bundle: string;
}

export abstract class WebviewHost<To, From> implements vscode.Disposable {
  private readonly assets: vscode.Uri;
  private readonly subscriptions: vscode.Disposable;
  private panel: vscode.WebviewPanel | undefined;
  /** Where the view itself put the cursor. A click must not swap what was clicked. */
  private revealed: Position | undefined;

  constructor(
    extension: vscode.Uri,
    private readonly names: PageNames,
    protected readonly server: Server,
    protected readonly followed: FollowedDocument,
  ) {
    this.assets = vscode.Uri.joinPath(extension, "out", "webview");
    this.subscriptions = vscode.Disposable.from(
      followed.onDidChange(() => {
        this.update();
      }),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
        const { line, character } = textEditor.selection.active;
        const movedByView = line === this.revealed?.line && character === this.revealed.character;
        if (this.panel?.visible && textEditor.document === followed.document && !movedByView) {
          this.revealed = undefined;
          this.logFailure(this.followCursor(line));
        }
      }),
      vscode.window.registerWebviewPanelSerializer(names.viewType, {
        deserializeWebviewPanel: (panel) => {
          this.adopt(panel);
          return Promise.resolve();
        },
      }),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  /** Only while the view is visible. */
  protected abstract refresh(): Promise<void>;
  protected abstract followCursor(line: number): Promise<void>;
  protected abstract receive(message: From): Promise<void>;
  protected abstract onClosed(): void;

  protected open(): void {
    if (this.panel) {
      this.panel.reveal(this.followed.isIn(this.panel.viewColumn) ? this.followed.columnBeside : undefined);
      this.update();
    } else {
      this.adopt(vscode.window.createWebviewPanel(this.names.viewType, this.names.title, this.followed.columnBeside));
    }
  }

  protected get cursorLine(): number | undefined {
    return vscode.window.visibleTextEditors.find(({ document }) => document === this.followed.document)?.selection
      .active.line;
  }

  protected post(message: To): void {
    void this.panel?.webview.postMessage(message);
  }

  protected reveal(location: Location, preserveFocus: boolean): Promise<void> {
    this.revealed = location.range.start;
    return this.followed.reveal(location, preserveFocus);
  }

  private update(): void {
    if (this.panel?.visible) {
      this.logFailure(this.refresh());
    }
  }

  private adopt(panel: vscode.WebviewPanel): void {
    this.panel = panel;
    panel.onDidDispose(() => {
      this.panel = undefined;
      this.onClosed();
    });
    panel.webview.onDidReceiveMessage((message: From) => {
      this.logFailure(this.receive(message));
    });
    panel.webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [this.assets] };
    panel.webview.html = page(panel.webview, this.assets, this.names);
  }

  private logFailure(work: Promise<void>): void {
    work.catch((error: unknown) => {
      this.server.output.warn(`The view "${this.names.title}" was not updated: ${String(error)}`);
    });
  }
}
