// A bar in the margin of each line that stalls in a loop. The larger its share of a trip, the longer and redder.

import * as vscode from "vscode";
import type { Server } from "./server";

const setting = "wavelens.heatBar.enabled";

/** From the least share of a trip for each. An icon cannot take the theme's colours, so these suit light and dark. */
const levels = [
  { share: 0.01, width: 3, colour: "#d9b01c" },
  { share: 0.04, width: 6, colour: "#e08e1b" },
  { share: 0.1, width: 10, colour: "#e2641e" },
  { share: 0.25, width: 14, colour: "#e5382b" },
];

function decorationOf({ share, width, colour }: (typeof levels)[number]): vscode.TextEditorDecorationType {
  const bar = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><rect x="1" y="2" width="${width}" height="12" fill="${colour}"/></svg>`;
  return vscode.window.createTextEditorDecorationType({
    gutterIconPath: vscode.Uri.parse(`data:image/svg+xml;base64,${Buffer.from(bar).toString("base64")}`),
    gutterIconSize: "contain",
    overviewRulerColor: share >= 0.1 ? colour : undefined,
    overviewRulerLane: vscode.OverviewRulerLane.Left,
  });
}

export function showHeatBar(server: Server): vscode.Disposable {
  const decorations = levels.map(decorationOf);

  async function draw(editor: vscode.TextEditor): Promise<void> {
    const { document } = editor;
    const { version } = document;
    const isOn = server.analysisOf(document)?.amdgpu && vscode.workspace.getConfiguration().get<boolean>(setting);
    const stalls = isOn
      ? await server.request("wavelens/stalls", { textDocument: { uri: document.uri.toString() } })
      : [];
    if (version !== document.version) {
      return;
    }
    decorations.forEach((decoration, level) => {
      const lines = (stalls ?? []).filter(
        (stall) => levels.findLastIndex(({ share }) => stall.share >= share) === level,
      );
      editor.setDecorations(
        decoration,
        lines.map(({ line }) => new vscode.Range(line, 0, line, 0)),
      );
    });
  }

  function drawAll(uri?: string): void {
    for (const editor of vscode.window.visibleTextEditors) {
      if (uri === undefined || uri === editor.document.uri.toString()) {
        draw(editor).catch((error: unknown) => {
          server.output.warn(`The heat bar was not updated: ${String(error)}`);
        });
      }
    }
  }

  return vscode.Disposable.from(
    ...decorations,
    server.onAnalysed(drawAll),
    vscode.window.onDidChangeVisibleTextEditors(() => {
      drawAll();
    }),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration(setting)) {
        drawAll();
      }
    }),
  );
}
