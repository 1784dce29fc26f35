// The assembly that an IR or MIR file compiles to, as a read-only document that follows each edit and the cursor.

import * as vscode from "vscode";
import { generatedScheme } from "./languages";
import { linkFrom, type Link, type Side } from "./line_links";
import type { GeneratedAssembly } from "./protocol";
import type { Server } from "./server";

const placeholder = "; No assembly yet: the file has errors, or is not AMDGPU code.\n";

function assemblyUri(source: vscode.Uri): vscode.Uri {
  return vscode.Uri.from({ scheme: generatedScheme, path: `${source.path}.s`, query: source.toString() });
}

function editorsOf(uri: vscode.Uri): vscode.TextEditor[] {
  return vscode.window.visibleTextEditors.filter((editor) => editor.document.uri.toString() === uri.toString());
}

function lineRange(first: number, last = first): vscode.Range {
  return new vscode.Range(first, 0, last, 0);
}

interface Shown {
  text: string;
  /** Null while the source does not compile. The last text then stays, so typing does not lose the reader's place. */
  current: GeneratedAssembly | null;
}

export class GeneratedAssemblyView implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly changeEmitter = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changeEmitter.event;
  /** By the source's URI. */
  private readonly shown = new Map<string, Shown>();
  private readonly functionMark = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    borderWidth: "0 0 0 2px",
    borderStyle: "solid",
    borderColor: new vscode.ThemeColor("focusBorder"),
  });
  private readonly lineMark = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor("editor.selectionHighlightBackground"),
    outline: "1px dotted",
    outlineColor: new vscode.ThemeColor("contrastActiveBorder"),
    overviewRulerColor: new vscode.ThemeColor("editorOverviewRuler.rangeHighlightForeground"),
  });
  private readonly staleMark = vscode.window.createTextEditorDecorationType({ opacity: "0.45" });
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly server: Server) {
    this.subscriptions = vscode.Disposable.from(
      this.changeEmitter,
      this.functionMark,
      this.lineMark,
      this.staleMark,
      vscode.workspace.registerTextDocumentContentProvider(generatedScheme, this),
      server.onAnalysed((uri) => {
        if (this.shown.has(uri)) {
          this.changeEmitter.fire(assemblyUri(vscode.Uri.parse(uri)));
        }
      }),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (document.uri.scheme === generatedScheme) {
          this.decorate();
        }
      }),
      vscode.workspace.onDidCloseTextDocument(({ uri, isClosed }) => {
        if (uri.scheme === generatedScheme && isClosed) {
          this.shown.delete(uri.query);
        }
      }),
      vscode.window.onDidChangeVisibleTextEditors(this.decorate.bind(this)),
      vscode.window.onDidChangeTextEditorSelection(this.decorate.bind(this)),
    );
  }

  async open(source: vscode.TextDocument): Promise<void> {
    await vscode.window.showTextDocument(assemblyUri(source.uri), {
      viewColumn: vscode.ViewColumn.Beside,
      preserveFocus: true,
      preview: false,
    });
  }

  async provideTextDocumentContent({ query: uri }: vscode.Uri): Promise<string> {
    const shown = this.shown.get(uri) ?? { text: placeholder, current: null };
    this.shown.set(uri, shown);
    // Going back in the editor's history may bring up the assembly without its source, which the server must have.
    const source = await vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
    shown.current = this.server.analysisOf(source)
      ? await this.server.request("wavelens/generatedAssembly", { textDocument: { uri } })
      : null;
    shown.text = shown.current?.text ?? shown.text;
    this.decorate();
    return shown.text;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private decorate(): void {
    for (const [uri, { current }] of this.shown) {
      const source = vscode.Uri.parse(uri);
      const editors: Record<Side, vscode.TextEditor[]> = {
        source: editorsOf(source),
        assembly: editorsOf(assemblyUri(source)),
      };
      for (const editor of editors.assembly) {
        const range = lineRange(0, editor.document.lineCount);
        const stale = { range, hoverMessage: "Out of date: the source does not compile." };
        editor.setDecorations(this.staleMark, current ? [] : [stale]);
      }
      for (const [from, to] of [
        ["source", "assembly"],
        ["assembly", "source"],
      ] as const) {
        const cursor = editors[from].find((editor) => editor === vscode.window.activeTextEditor)?.selection.active;
        const link = current && cursor ? linkFrom(current, from, cursor.line) : undefined;
        for (const editor of editors[to]) {
          this.mark(editor, link);
        }
      }
    }
  }

  private mark(editor: vscode.TextEditor, link: Link | undefined): void {
    editor.setDecorations(this.functionMark, link ? [lineRange(link.span.first, link.span.last)] : []);
    editor.setDecorations(this.lineMark, link?.lines.map((line) => lineRange(line)) ?? []);
    if (!link) {
      return;
    }
    const span = lineRange(link.span.first, link.span.last);
    const functionIsVisible = editor.visibleRanges.some((visible) => visible.intersection(span));
    const line = link.lines[0] ?? (functionIsVisible ? undefined : link.span.first);
    if (line !== undefined) {
      editor.revealRange(lineRange(line), vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    }
  }
}
