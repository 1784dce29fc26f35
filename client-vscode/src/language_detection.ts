// Gives AMDGPU assembly its language by its text, and leaves x86 and Arm files to their own extensions.

import * as vscode from "vscode";
import { includesAmdgpu } from "./included_files";
import { assemblyLanguage, generatedScheme, hasAssemblyExtension, listingScheme, looksLikeAmdgpu } from "./languages";
import { listedBy } from "./listing_uri";
import type { Server } from "./server";

/** Generated kernels open with long tables of symbols, so the first instruction can be far down. */
const searchedLines = new vscode.Range(0, 0, 50_000, 0);

function isAssociatedByUser(document: vscode.TextDocument): boolean {
  const associations = vscode.workspace.getConfiguration("files", document).get<object>("associations", {});
  return Object.keys(associations).some((glob) => vscode.languages.match({ pattern: `**/${glob}` }, document) > 0);
}

async function isOurs(server: Server, document: vscode.TextDocument, range: vscode.Range): Promise<boolean> {
  const { scheme, path, fsPath } = document.uri;
  if (scheme === generatedScheme || scheme === listingScheme) {
    return true;
  }
  if (!hasAssemblyExtension(path) || isAssociatedByUser(document)) {
    return false;
  }
  const text = document.getText(range);
  return looksLikeAmdgpu(text) || server.isIncluded(document.uri) || includesAmdgpu(text, fsPath);
}

export function detectAssembly(server: Server): vscode.Disposable {
  // A change of language closes and reopens a document, and a user's own choice must survive that.
  const settled = new WeakSet<vscode.TextDocument>();

  async function consider(document: vscode.TextDocument, range = searchedLines): Promise<void> {
    const language = document.uri.scheme === listingScheme ? listedBy(document.uri).language : assemblyLanguage;
    if (document.languageId === language) {
      settled.add(document);
    }
    if (!settled.has(document) && (await isOurs(server, document, range)) && !document.isClosed) {
      await vscode.languages.setTextDocumentLanguage(document, language);
    }
  }

  for (const document of vscode.workspace.textDocuments) {
    void consider(document);
  }
  return vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument(consider),
    // Only the assembler knows which of several files of one name a kernel includes.
    server.onAnalysed(() => {
      for (const document of vscode.workspace.textDocuments) {
        void consider(document, new vscode.Range(0, 0, 0, 0));
      }
    }),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      for (const { range, text } of contentChanges) {
        void consider(document, new vscode.Range(range.start.line, 0, range.start.line + text.split("\n").length, 0));
      }
    }),
  );
}
