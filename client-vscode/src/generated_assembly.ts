// The assembly that an IR or MIR file compiles to, as a read-only document that follows each edit and the cursor.

import * as vscode from "vscode";
import { generatedScheme } from "./languages";
import { linkFrom, type Link, type Side } from "./line_links";
import type { GeneratedAssembly } from "./protocol";
import { ReadOnlyFiles, type Texts } from "./read_only_files";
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
  /** While some of it does not compile, the last assembly stays, so typing does not lose the reader's place. */
  assembly: GeneratedAssembly | null;
  isCurrent: boolean;
}

/** Whether a function that is on the screen would vanish because it no longer compiles. */
function losesFunction(shown: GeneratedAssembly | null, next: GeneratedAssembly): boolean {
  const missing = new Set(next.missing);
  return shown?.functions.some(({ name }) => missing.has(name)) ?? false;
}

export class GeneratedAssemblyView implements Texts, vscode.Disposable {
  private readonly files = new ReadOnlyFiles(generatedScheme, this);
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
      this.files,
      this.functionMark,
      this.lineMark,
      this.staleMark,
      server.onAnalysed((uri) => {
        if (this.shown.has(uri)) {
          this.files.changed(assemblyUri(vscode.Uri.parse(uri)));
        }
      }),
      // The source's analysis may have ended while this was being opened.
      vscode.workspace.onDidOpenTextDocument(({ uri }) => {
        if (uri.scheme === generatedScheme) {
          this.files.changed(uri);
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

  async read({ query: uri }: vscode.Uri): Promise<string> {
    const shown = this.shown.get(uri) ?? { assembly: null, isCurrent: false };
    this.shown.set(uri, shown);
    // A restored window may bring up the assembly without its source, which the server must have.
    const source = await vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
    const next = this.server.analysisOf(source)
      ? await this.server.request("wavelens/generatedAssembly", { textDocument: { uri } })
      : null;
    shown.isCurrent = next !== null && !losesFunction(shown.assembly, next);
    if (shown.isCurrent) {
      shown.assembly = next;
    }
    this.decorate();
    return shown.assembly?.text ?? placeholder;
  }

  changedAt(): number {
    return Date.now();
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private decorate(): void {
    for (const [uri, { assembly, isCurrent }] of this.shown) {
      const current = isCurrent ? assembly : null;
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
