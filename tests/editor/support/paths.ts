// Where the editor tests find the project, the packages under test and the editors.

import { accessSync, constants, cpSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";

export const root = path.resolve(import.meta.dirname, "../../..");
export const editors = path.join(root, ".tools/editors");
export const vsix = path.join(root, `dist/wavelens-linux-${process.arch}.vsix`);
export const tarball = path.join(root, `dist/wavelens-linux-${process.arch}.tar.gz`);
export const screenshots = path.join(root, "build/screenshots");

/** A new folder away from the checkout, with a copy of the sample files in `workspace`. */
export function temporaryHome(): { home: string; workspace: string } {
  const home = mkdtempSync(path.join(tmpdir(), "wavelens-editor-"));
  const workspace = path.join(home, "kernels");
  cpSync(path.join(root, "tests/editor/workspace"), workspace, { recursive: true });
  cpSync(path.join(root, "client-vscode/walkthrough/example.s"), path.join(workspace, "example.s"));
  return { home, workspace };
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

export function onPath(program: string): string {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const found = folders.map((folder) => path.resolve(folder, program)).find(isExecutable);
  if (found === undefined) {
    throw new Error(`${program} is not on PATH. Run scripts/setup-editors.`);
  }
  return found;
}
