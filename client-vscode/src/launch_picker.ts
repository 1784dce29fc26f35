// The command that asks for a kernel's launch, puts it in force, and offers to write it down.

import * as path from "node:path";
import * as vscode from "vscode";
import {
  argumentWords,
  commentChange,
  fitsComment,
  parseArguments,
  parseDynamicLds,
  parseWorkgroupSize,
  projectWithLaunch,
  sizeText,
  statesLaunchInComment,
  type Launch,
} from "./launch_text";
import { contains } from "./line_links";
import { plainText } from "./plain_text";
import type { Workgroup } from "./protocol";
import type { Server } from "./server";

const projectFileName = ".wavelens.json";

interface Place extends vscode.QuickPickItem {
  /** Says whether it was written. */
  write?: () => Promise<boolean>;
}

async function chooseKernel(server: Server, document: vscode.TextDocument): Promise<string | undefined> {
  const resources = await server.request("wavelens/resources", { textDocument: { uri: document.uri.toString() } });
  const kernels = resources?.functions.filter(({ kind }) => kind === "kernel" || kind === "shader") ?? [];
  const line = vscode.window.activeTextEditor?.selection.active.line ?? -1;
  const obvious = kernels.length === 1 ? kernels[0] : kernels.find(({ lines }) => contains(lines, line));
  if (kernels.length === 0) {
    void vscode.window.showInformationMessage("This file has no kernel.");
    return undefined;
  }
  const items = kernels.map(({ name, shortName }) => ({ label: plainText(shortName), name }));
  return (obvious ?? (await vscode.window.showQuickPick(items, { title: "Kernel whose launch to set" })))?.name;
}

async function askLaunch(kernel: string, { options, run }: Workgroup): Promise<Launch | undefined> {
  const used = run && `${sizeText(run.workgroupSize, ",")}, ${run.isGuess ? "a guess" : "as the file states"}`;
  const questions = [
    {
      prompt: "The workgroup size, as X, X,Y or X,Y,Z.",
      value: options.workgroupSize ? sizeText(options.workgroupSize, ",") : "",
      placeHolder: used && !options.workgroupSize ? used : "not stated",
      parse: parseWorkgroupSize,
    },
    {
      prompt: "The bytes of LDS that the launch adds.",
      value: String(options.dynamicLds ?? ""),
      placeHolder: "not stated",
      parse: parseDynamicLds,
    },
    {
      prompt: "Integer arguments, by name or offset, such as n=64 16=1.",
      value: argumentWords(options.args).join(" "),
      placeHolder: "none",
      parse: parseArguments,
    },
  ];
  const launch: Launch = {};
  for (const [index, { parse, ...question }] of questions.entries()) {
    const answer = await vscode.window.showInputBox({
      ...question,
      title: `Launch of ${plainText(kernel)} (${index + 1}/${questions.length})`,
      ignoreFocusOut: true,
      validateInput: (text) => {
        const parsed = parse(text);
        return typeof parsed === "string" ? parsed : undefined;
      },
    });
    const parsed = answer === undefined ? undefined : parse(answer);
    if (typeof parsed !== "object") {
      return undefined;
    }
    Object.assign(launch, parsed);
  }
  return launch;
}

async function writeComment(document: vscode.TextDocument, kernel: string, launch: Launch): Promise<boolean> {
  const marker = document.languageId === "llvm-mir" ? "#" : ";";
  const { offset, length, content } = commentChange(document.getText(), marker, kernel, launch);
  const edit = new vscode.WorkspaceEdit();
  edit.replace(
    document.uri,
    new vscode.Range(document.positionAt(offset), document.positionAt(offset + length)),
    content,
  );
  return vscode.workspace.applyEdit(edit);
}

function exists(uri: vscode.Uri): Thenable<boolean> {
  return vscode.workspace.fs.stat(uri).then(
    () => true,
    () => false,
  );
}

/** The one that counts for the file, or else the place for a new one. */
async function projectFileOf(file: vscode.Uri): Promise<vscode.Uri> {
  for (let folder = vscode.Uri.joinPath(file, ".."); ; folder = vscode.Uri.joinPath(folder, "..")) {
    if (await exists(vscode.Uri.joinPath(folder, projectFileName))) {
      return vscode.Uri.joinPath(folder, projectFileName);
    }
    if (folder.path === "/") {
      const home = vscode.workspace.getWorkspaceFolder(file)?.uri ?? vscode.Uri.joinPath(file, "..");
      return vscode.Uri.joinPath(home, projectFileName);
    }
  }
}

async function writeProject(file: vscode.Uri, kernel: string, launch: Launch): Promise<boolean> {
  const uri = await projectFileOf(file);
  if (!(await exists(uri))) {
    await vscode.workspace.fs.writeFile(uri, new TextEncoder().encode("{}\n"));
  }
  const project = await vscode.workspace.openTextDocument(uri);
  const relative = path.posix.relative(path.posix.dirname(uri.path), file.path);
  const text = projectWithLaunch(project.getText(), relative, kernel, launch);
  if (text === undefined) {
    await vscode.window.showTextDocument(project);
    return false;
  }
  const edit = new vscode.WorkspaceEdit();
  edit.replace(uri, new vscode.Range(0, 0, project.lineCount, 0), text);
  return (await vscode.workspace.applyEdit(edit)) && (!project.isDirty || project.save());
}

function placesFor(document: vscode.TextDocument, kernel: string, launch: Launch): Place[] {
  const isOnDisk = document.uri.scheme === "file";
  const places: Place[] = [];
  if ((isOnDisk || document.isUntitled) && fitsComment(kernel)) {
    places.push({
      label: "In a comment",
      description: "in this file",
      write: () => writeComment(document, kernel, launch),
    });
  }
  if (isOnDisk && !statesLaunchInComment(document.getText())) {
    places.push({
      label: `In ${projectFileName}`,
      description: "and save that",
      write: () => writeProject(document.uri, kernel, launch),
    });
  }
  return [...places, { label: "Nowhere", description: "it holds until the file is closed" }];
}

export async function setLaunch(server: Server, document: vscode.TextDocument, named?: string): Promise<void> {
  const name = named ?? (await chooseKernel(server, document));
  if (name === undefined) {
    return;
  }
  const workgroup = await server.request("wavelens/workgroup", {
    textDocument: { uri: document.uri.toString() },
    name,
  });
  if (!workgroup) {
    void vscode.window.showInformationMessage("Only a kernel or a compute shader has a launch.");
    return;
  }
  const launch = await askLaunch(name, workgroup);
  if (!launch) {
    return;
  }
  await server.pickLaunch(document.uri, name, launch);
  const place = await vscode.window.showQuickPick(placesFor(document, name, launch), {
    title: "Write the launch down",
  });
  if (await place?.write?.()) {
    // From here on the written text counts, also when it is edited.
    await server.pickLaunch(document.uri, name, undefined);
  } else if (place?.write) {
    void vscode.window.showWarningMessage(
      "The launch was not written down, since that file has an error or is read-only. It holds until this file is closed.",
    );
  }
}
