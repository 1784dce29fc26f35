// The list from which the user picks a file's RUN line, GPU, wave size and XNACK mode, and what keeps the pick
// with its file.

import * as vscode from "vscode";
import { isUntitled, type GpuChoice } from "./gpu_choices";
import { languages } from "./languages";
import { plainText } from "./plain_text";
import type { Gpu, RunLine, Target } from "./protocol";
import type { Server } from "./server";
import { allTabs, onDidCloseLastTab, urisOf } from "./tabs";

interface ChoiceItem extends vscode.QuickPickItem {
  choice?: GpuChoice;
}

/** A part of the target that is chosen apart from the GPU. */
interface Mode {
  title: string;
  /** Labels, each with its feature. */
  values: Record<string, string>;
  isOpenOn: (gpu: Gpu) => boolean;
}

const modes: Mode[] = [
  {
    title: "Wave size",
    values: { 32: "+wavefrontsize32", 64: "+wavefrontsize64" },
    isOpenOn: ({ waveSizes }) => waveSizes.length > 1,
  },
  { title: "XNACK", values: { on: "+xnack", off: "-xnack" }, isOpenOn: ({ xnack }) => xnack },
];

function belongsTo(mode: Mode, feature: string): boolean {
  return Object.values(mode.values).includes(feature);
}

function separator(label: string): ChoiceItem {
  return { label, kind: vscode.QuickPickItemKind.Separator };
}

function modeItems(gpu: Gpu, target: Target, picked: string[]): ChoiceItem[] {
  const inForce = [...target.features.split(","), `+wavefrontsize${String(target.waveSize)}`];
  return modes
    .filter((mode) => mode.isOpenOn(gpu))
    .flatMap((mode) =>
      Object.entries(mode.values).map(([label, feature]) => ({
        label: `${mode.title}: ${label}`,
        description: inForce.includes(feature) ? "current" : "",
        choice: { cpu: gpu.name, features: [...picked.filter((other) => !belongsTo(mode, other)), feature].join() },
      })),
    );
}

function runLineItems(lines: RunLine[], picked: GpuChoice | undefined): ChoiceItem[] {
  const current = lines.find(({ command }) => command === picked?.runLine) ?? lines[0];
  const items = lines.map((line) => ({
    label: plainText(`RUN: ${line.summary || "no target"}`),
    description: `line ${String(line.line + 1)}${line === current ? " · current" : ""}`,
    choice: { cpu: "", features: "", runLine: line.command },
  }));
  return lines.length > 1 ? [separator("RUN lines"), ...items] : [];
}

/** Each keeps those of the picked features that its GPU has. */
export function gpuItems(gpus: Gpu[], current?: Gpu, picked: string[] = []): ChoiceItem[] {
  return gpus.map((gpu) => ({
    label: gpu.name,
    description: gpu === current ? `${gpu.family} · current` : gpu.family,
    choice: {
      cpu: gpu.name,
      features: picked.filter((feature) => modes.some((mode) => mode.isOpenOn(gpu) && belongsTo(mode, feature))).join(),
    },
  }));
}

export async function pickGpu(server: Server, document: vscode.TextDocument): Promise<void> {
  const gpus = await server.request("wavelens/gpus", {});
  const target = server.analysisOf(document)?.target;
  const current = gpus.find(({ name }) => name === target?.cpu);
  const runLines = await server.request("wavelens/runLines", { textDocument: { uri: document.uri.toString() } });
  const before = server.gpuChoices.get(document.uri.toString());
  const picked = before?.features.split(",").filter(Boolean) ?? [];
  const item = await vscode.window.showQuickPick(
    [
      { label: "Automatic", description: "what the file, its configuration or a guess gives" },
      ...runLineItems(runLines ?? [], before),
      ...(current && target ? [separator(`on ${current.name}`), ...modeItems(current, target, picked)] : []),
      separator("GPUs"),
      ...gpuItems(gpus, current, picked),
    ],
    { title: "GPU for this file", matchOnDescription: true },
  );
  if (item) {
    await server.pickGpu(document.uri, item.choice && { runLine: before?.runLine, ...item.choice });
  }
}

/** A pick follows its file to a new name, and ends with an untitled document, whose name is used again. */
export function keepPicksWithFiles(server: Server): vscode.Disposable {
  const choices = server.gpuChoices;
  void choices.restoreUntitled(allTabs().flatMap(urisOf).map(String).filter(isUntitled));
  return vscode.Disposable.from(
    vscode.workspace.onDidRenameFiles(async ({ files }) => {
      await Promise.all(files.map(({ oldUri, newUri }) => choices.move(oldUri.toString(), newUri.toString())));
      const ours = vscode.workspace.textDocuments.filter(({ languageId }) => languages.includes(languageId));
      await Promise.all(ours.map(({ uri }) => server.sendPick(uri)));
    }),
    // Saving an untitled document makes another with the same text.
    vscode.workspace.onDidSaveTextDocument(async (saved) => {
      const choice = vscode.workspace.textDocuments
        .filter((other) => other.isUntitled && other.getText().trim() === saved.getText().trim())
        .map(({ uri }) => choices.get(uri.toString()))
        .find(Boolean);
      if (choice) {
        await server.pickGpu(saved.uri, choice);
      }
    }),
    onDidCloseLastTab((uri) => {
      if (isUntitled(uri.toString()) && choices.get(uri.toString())) {
        void server.pickGpu(uri, undefined);
      }
    }),
  );
}
