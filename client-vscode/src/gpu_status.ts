// The status bar item that names the active file's GPU, and the list from which the user picks another.

import * as vscode from "vscode";
import { plainText } from "./plain_text";
import type { Gpu, Target } from "./protocol";
import type { Server } from "./server";

function describe({ triple, features, waveSize, origin }: Target): string {
  return [
    `Triple: ${triple}`,
    features && `Features: ${features}`,
    waveSize && `Wave size: ${waveSize}`,
    `GPU from: ${origin}`,
    "Click to choose another GPU for this file.",
  ]
    .filter(Boolean)
    .join("\n");
}

export function showGpuStatus(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("gpu", vscode.StatusBarAlignment.Right, 101);
  item.name = "Wavelens GPU";
  item.command = "wavelens.pickGpu";

  function update(): void {
    const document = vscode.window.activeTextEditor?.document;
    const analysed = document && server.analysisOf(document);
    const target = analysed?.amdgpu ? analysed.target : null;
    void vscode.commands.executeCommand("setContext", "wavelens.showsAmdgpu", Boolean(target));
    if (!target) {
      item.hide();
      return;
    }
    item.text = `$(chip) ${plainText(`${target.cpu} · ${target.origin}`)}`;
    item.tooltip = plainText(describe(target));
    item.accessibilityInformation = { label: `GPU ${target.cpu}, from ${target.origin}` };
    item.show();
  }

  return vscode.Disposable.from(item, server.onAnalysed(update), vscode.window.onDidChangeActiveTextEditor(update));
}

interface GpuItem extends vscode.QuickPickItem {
  cpu?: string;
}

function gpuItems(gpus: Gpu[], current: string | undefined): GpuItem[] {
  return gpus.map(({ name, family }) => ({
    label: name,
    description: name === current ? `${family} · current` : family,
    cpu: name,
  }));
}

export async function pickGpu(server: Server, document: vscode.TextDocument): Promise<void> {
  const automatic: GpuItem = { label: "Automatic", description: "what the file, its configuration or a guess gives" };
  const gpus = await server.request("wavelens/gpus", {});
  const choice = await vscode.window.showQuickPick(
    [automatic, ...gpuItems(gpus, server.analysisOf(document)?.target?.cpu)],
    { title: "GPU for this file", matchOnDescription: true },
  );
  if (choice) {
    await server.pickGpu(document.uri, choice.cpu);
  }
}
