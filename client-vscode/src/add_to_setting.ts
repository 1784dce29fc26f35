// The fixes that write a setting: a folder for includes, or a symbol whose value only the user knows.

import * as vscode from "vscode";

const integer = /^\s*(?:-?\d+|0x[\da-f]+)\s*$/i;

export async function addToSetting(setting: "includeDirs" | "defsyms", entry: string): Promise<void> {
  const settings = vscode.workspace.getConfiguration("wavelens");
  const { Workspace, Global } = vscode.ConfigurationTarget;
  const target = vscode.workspace.workspaceFolders ? Workspace : Global;
  if (setting === "includeDirs") {
    // A workspace's list hides the user's, so the new one has the folders of both.
    await settings.update(setting, [...new Set([...settings.get<string[]>(setting, []), entry])], target);
    return;
  }
  const value = await vscode.window.showInputBox({
    title: `Value of ${entry}`,
    validateInput: (text) => (integer.test(text) ? undefined : "Type a whole number, such as 5 or 0x10."),
  });
  if (value !== undefined) {
    const stated = settings.inspect<object>(setting);
    const others = target === Workspace ? stated?.workspaceValue : stated?.globalValue;
    await settings.update(setting, { ...others, [entry]: Number(value) }, target);
  }
}
