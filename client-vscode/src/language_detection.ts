// Gives AMDGPU assembly its language by its text, and leaves x86 and Arm files to their own extensions.

import { basename } from "node:path";
import * as vscode from "vscode";
import { includedPaths, includesAmdgpu } from "./included_files";
import { assemblyLanguage, generatedScheme, hasAssemblyExtension, listingScheme, looksLikeAmdgpu } from "./languages";

/** Generated kernels open with long tables of symbols, so the first instruction can be far down. */
const searchedLines = new vscode.Range(0, 0, 50_000, 0);

function isAssociatedByUser(document: vscode.TextDocument): boolean {
  const associations = vscode.workspace.getConfiguration("files", document).get<object>("associations", {});
  return Object.keys(associations).some((glob) => vscode.languages.match({ pattern: `**/${glob}` }, document) > 0);
}

/** By its name alone, since the includer may find it in any of its include folders. */
function isIncludedByOurs(file: string): boolean {
  return vscode.workspace.textDocuments
    .filter(({ languageId }) => languageId === assemblyLanguage)
    .flatMap((includer) => includedPaths(includer.getText(searchedLines), includer.uri.fsPath))
    .some((included) => basename(included) === basename(file));
}

async function isOurs(document: vscode.TextDocument, range: vscode.Range): Promise<boolean> {
  const { scheme, path, fsPath } = document.uri;
  if (scheme === generatedScheme || scheme === listingScheme) {
    return true;
  }
  if (!hasAssemblyExtension(path) || isAssociatedByUser(document)) {
    return false;
  }
  const text = document.getText(range);
  return looksLikeAmdgpu(text) || isIncludedByOurs(fsPath) || includesAmdgpu(text, fsPath);
}

export function detectAssembly(): vscode.Disposable {
  // A change of language closes and reopens a document, and a user's own choice must survive that.
  const settled = new WeakSet<vscode.TextDocument>();

  async function consider(document: vscode.TextDocument, range = searchedLines): Promise<void> {
    if (document.languageId === assemblyLanguage) {
      settled.add(document);
    }
    if (!settled.has(document) && (await isOurs(document, range)) && !document.isClosed) {
      await vscode.languages.setTextDocumentLanguage(document, assemblyLanguage);
    }
  }

  for (const document of vscode.workspace.textDocuments) {
    void consider(document);
  }
  return vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument(consider),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      for (const { range, text } of contentChanges) {
        void consider(document, new vscode.Range(range.start.line, 0, range.start.line + text.split("\n").length, 0));
      }
    }),
  );
}
