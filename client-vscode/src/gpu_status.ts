// The status bar item that names the active file's GPU.

import * as vscode from "vscode";
import { plainText } from "./plain_text";
import type { Target } from "./protocol";
import type { Server } from "./server";

function describe({ triple, features, waveSize, origin }: Target): string {
  return [
    `Triple: ${triple}`,
    features && `Features: ${features}`,
    waveSize && `Wave size: ${waveSize}`,
    `GPU from: ${origin}`,
    "Click to choose the GPU, the wave size or XNACK for this file.",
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
