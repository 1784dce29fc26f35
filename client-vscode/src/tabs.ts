// VS Code keeps a document open for minutes after its last tab has gone, so only the tabs tell what the user has open.

import * as vscode from "vscode";

export function allTabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap((group) => group.tabs);
}

export function urisOf({ input }: vscode.Tab): vscode.Uri[] {
  if (input instanceof vscode.TabInputTextDiff) {
    return [input.original, input.modified];
  }
  return input instanceof vscode.TabInputText ? [input.uri] : [];
}

export function hasTab(uri: vscode.Uri): boolean {
  return allTabs()
    .flatMap(urisOf)
    .some((other) => other.toString() === uri.toString());
}

export function onDidCloseLastTab(listener: (uri: vscode.Uri) => void): vscode.Disposable {
  return vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
    closed
      .flatMap(urisOf)
      .filter((uri) => !hasTab(uri))
      .forEach(listener);
  });
}
