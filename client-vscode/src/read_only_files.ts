// Texts that the extension makes, as a file system. VS Code restores the tabs of a file system when the window is
// reloaded, and drops those of a TextDocumentContentProvider.

import * as vscode from "vscode";

export interface Texts {
  read(uri: vscode.Uri): Promise<string>;
  /** In milliseconds. VS Code reads a text again only if this has moved. */
  changedAt(uri: vscode.Uri): Promise<number> | number;
}

function refuse(): never {
  throw vscode.FileSystemError.NoPermissions();
}

export class ReadOnlyFiles implements vscode.Disposable {
  private readonly changeEmitter = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  private readonly registration: vscode.Disposable;

  constructor(scheme: string, texts: Texts) {
    const provider: vscode.FileSystemProvider = {
      onDidChangeFile: this.changeEmitter.event,
      watch: () => vscode.Disposable.from(),
      stat: async (uri) => ({ type: vscode.FileType.File, ctime: 0, mtime: await texts.changedAt(uri), size: 0 }),
      readFile: async (uri) => Buffer.from(await texts.read(uri)),
      readDirectory: () => [],
      createDirectory: refuse,
      writeFile: refuse,
      delete: refuse,
      rename: refuse,
    };
    this.registration = vscode.workspace.registerFileSystemProvider(scheme, provider, {
      isCaseSensitive: true,
      isReadonly: true,
    });
  }

  /** Has an open document read again. */
  changed(uri: vscode.Uri): void {
    this.changeEmitter.fire([{ type: vscode.FileChangeType.Changed, uri }]);
  }

  dispose(): void {
    vscode.Disposable.from(this.registration, this.changeEmitter).dispose();
  }
}
