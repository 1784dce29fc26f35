// Starts a kernel from nothing. An empty .s file may be for any architecture, so it is not ours until the user says so.

import * as vscode from "vscode";
import { gpuItems } from "./gpu_picker";
import { assemblyLanguage, hasAssemblyExtension, kernelWord, typedKernelWord } from "./languages";
import type { Server } from "./server";

/** A longer file is not an empty one with a licence at its top. */
const mostLines = 200;

/** Where a kernel goes in a document that holds nothing else. */
function placeForKernel(document: vscode.TextDocument): vscode.Range | undefined {
  const mayBeOurs =
    document.languageId === assemblyLanguage ||
    hasAssemblyExtension(document.uri.path) ||
    (document.isUntitled && document.languageId === "plaintext");
  const word = mayBeOurs && document.lineCount <= mostLines ? typedKernelWord(document.getText()) : undefined;
  return word && new vscode.Range(document.positionAt(word.start), document.positionAt(word.end));
}

export async function newKernel(server: Server): Promise<void> {
  const gpus = await server.request("wavelens/gpus", {});
  const item = await vscode.window.showQuickPick(gpuItems(gpus.toReversed()), {
    title: "GPU for the new kernel",
    matchOnDescription: true,
  });
  if (!item) {
    return;
  }
  const { snippet } = await server.request("wavelens/newKernel", { cpu: item.label });
  const active = vscode.window.activeTextEditor?.document;
  const document =
    active && placeForKernel(active)
      ? await vscode.languages.setTextDocumentLanguage(active, assemblyLanguage)
      : await vscode.workspace.openTextDocument({ language: assemblyLanguage });
  const editor = await vscode.window.showTextDocument(document);
  await editor.insertSnippet(new vscode.SnippetString(snippet), placeForKernel(document));
}

/** Offers `kernel` in a file that the server has not been given. */
export function offerNewKernel(): vscode.Disposable {
  return vscode.languages.registerCompletionItemProvider(
    { pattern: "**/*.{s,S,asm}" },
    {
      provideCompletionItems: (document) => {
        if (document.languageId === assemblyLanguage || !placeForKernel(document)) {
          return [];
        }
        const label = { label: kernelWord, description: "a whole AMDGPU kernel" };
        const item = new vscode.CompletionItem(label, vscode.CompletionItemKind.Snippet);
        item.command = { title: "New Kernel", command: "wavelens.newKernel" };
        return [item];
      },
    },
  );
}
