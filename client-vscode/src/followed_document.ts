// The document that the views describe: the active editor's, kept while the focus is in a view or in another file.

import * as vscode from "vscode";
import { languages } from "./languages";
import type { Location } from "./protocol";
import type { Server } from "./server";
import { hasTab, onDidCloseLastTab } from "./tabs";

export class FollowedDocument implements vscode.Disposable {
  private readonly changeEmitter = new vscode.EventEmitter<void>();
  /** Fires when another document is followed, and when the followed one has been analysed anew. */
  readonly onDidChange = this.changeEmitter.event;
  private readonly subscriptions: vscode.Disposable;
  private followed: vscode.TextDocument | undefined;
  private column: vscode.ViewColumn | undefined;

  constructor(server: Server) {
    this.subscriptions = vscode.Disposable.from(
      this.changeEmitter,
      vscode.window.onDidChangeActiveTextEditor(this.follow.bind(this)),
      vscode.window.onDidChangeVisibleTextEditors(this.follow.bind(this)),
      vscode.window.tabGroups.onDidChangeTabs(this.follow.bind(this)),
      // Fires also when the active document is given one of our languages.
      vscode.workspace.onDidOpenTextDocument(this.follow.bind(this)),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => {
        this.drop(uri);
      }),
      onDidCloseLastTab(this.drop.bind(this)),
      server.onAnalysed((uri) => {
        if (uri === this.followed?.uri.toString()) {
          this.changeEmitter.fire();
        }
      }),
    );
    this.follow();
  }

  get document(): vscode.TextDocument | undefined {
    return this.followed;
  }

  isIn(column: vscode.ViewColumn | undefined): boolean {
    return this.followed !== undefined && column === this.column;
  }

  /** Where a view does not cover the document. "Beside" would count from the focus, which may be in a walkthrough. */
  get columnBeside(): vscode.ViewColumn {
    // eslint-disable-next-line @typescript-eslint/no-unsafe-enum-assignment -- Columns are numbered in order.
    return this.followed && this.column ? this.column + 1 : vscode.ViewColumn.Beside;
  }

  /** Opens the location where the followed document is, never over the view that asked. */
  async reveal({ uri, range: { start } }: Location, preserveFocus: boolean): Promise<void> {
    const position = new vscode.Position(start.line, start.character);
    await vscode.window.showTextDocument(vscode.Uri.parse(uri), {
      viewColumn: this.column,
      selection: new vscode.Range(position, position),
      preserveFocus,
    });
  }

  /** For a command run from a walkthrough, which takes the focus from the editor. */
  async focus(): Promise<vscode.TextEditor | undefined> {
    return this.followed && vscode.window.showTextDocument(this.followed, this.column);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private drop(uri: vscode.Uri): void {
    if (uri.toString() === this.followed?.uri.toString()) {
      this.followed = undefined;
      this.changeEmitter.fire();
      this.follow();
    }
  }

  private follow(): void {
    // A restored window may have the focus in a view, with the file only visible beside it.
    const candidates = [vscode.window.activeTextEditor, ...(this.followed ? [] : vscode.window.visibleTextEditors)];
    const editor = candidates.find(
      (candidate) => candidate && languages.includes(candidate.document.languageId) && hasTab(candidate.document.uri),
    );
    if (!editor) {
      return;
    }
    this.column = editor.viewColumn;
    if (editor.document !== this.followed) {
      this.followed = editor.document;
      void vscode.commands.executeCommand("setContext", "wavelens.inUse", true);
      this.changeEmitter.fire();
    }
  }
}
