// Passes the server's diagnostics on to the Problems panel, for as long as their document has a tab.

import * as vscode from "vscode";
import { generatedScheme, listingScheme } from "./languages";
import { onDidCloseLastTab, urisOf } from "./tabs";

function isWorthShowing(uri: vscode.Uri, { code }: vscode.Diagnostic): boolean {
  // Findings in generated assembly are already reported on the source that it came from. A listing lacks a target
  // only while it says why there is no code.
  return uri.scheme !== generatedScheme && !(uri.scheme === listingScheme && code === "target-unknown");
}

export class Problems implements vscode.Disposable {
  private readonly collection = vscode.languages.createDiagnosticCollection("wavelens");
  /** Of the documents that are still open after their last tab, for when they get another. */
  private readonly hidden = new Map<string, readonly vscode.Diagnostic[]>();
  private readonly subscriptions = vscode.Disposable.from(
    this.collection,
    onDidCloseLastTab((uri) => {
      if (this.collection.has(uri)) {
        this.hidden.set(uri.toString(), this.collection.get(uri) ?? []);
        this.collection.delete(uri);
      }
    }),
    vscode.window.tabGroups.onDidChangeTabs(({ opened }) => {
      for (const uri of opened.flatMap(urisOf).filter((uri) => this.hidden.has(uri.toString()))) {
        this.collection.set(uri, this.hidden.get(uri.toString()));
        this.hidden.delete(uri.toString());
      }
    }),
  );

  set(uri: vscode.Uri, all: vscode.Diagnostic[]): void {
    const diagnostics = all.filter((diagnostic) => isWorthShowing(uri, diagnostic));
    if (this.hidden.has(uri.toString())) {
      this.hidden.set(uri.toString(), diagnostics);
    } else {
      this.collection.set(uri, diagnostics);
    }
  }

  clear(): void {
    this.collection.clear();
    this.hidden.clear();
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}
