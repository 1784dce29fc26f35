// The connection to `wavelens lsp`. It starts with the first document that needs it, so other work costs nothing.

import * as path from "node:path";
import * as vscode from "vscode";
import {
  LanguageClient,
  RevealOutputChannelOn,
  State,
  type LanguageClientOptions,
  type StaticFeature,
} from "vscode-languageclient/node";
import { generatedScheme, languages } from "./languages";
import type { Analysed, Requests } from "./protocol";

const section = "wavelens";
const picksKey = "gpuByUri";

/** Tells the server which command a click on a code lens runs. */
const resourceViewCapability: StaticFeature = {
  fillClientCapabilities: (capabilities) => {
    capabilities.experimental = { resourceViewCommand: "wavelens.showResources" };
  },
  initialize: () => undefined,
  clear: () => undefined,
  getState: () => ({ kind: "static" }),
};

function settings(): object | undefined {
  return vscode.workspace.getConfiguration().get<object>(section);
}

function serverCommand(context: vscode.ExtensionContext): string {
  const bundled = context.asAbsolutePath("bin/wavelens");
  const chosen = vscode.workspace.getConfiguration(section).get<string>("server.path", "");
  if (chosen === "") {
    return bundled;
  }
  if (path.isAbsolute(chosen) || path.basename(chosen) === chosen) {
    return chosen;
  }
  // Even from the user's own settings, a relative path names a file that the workspace supplies.
  const folder = vscode.workspace.workspaceFolders?.[0];
  return folder && vscode.workspace.isTrusted ? path.resolve(folder.uri.fsPath, chosen) : bundled;
}

export class Server implements vscode.Disposable {
  readonly output = vscode.window.createOutputChannel("Wavelens", { log: true });
  private readonly analysedEmitter = new vscode.EventEmitter<string>();
  /** Fires with a document's URI when its analysis is new, or gone. */
  readonly onAnalysed = this.analysedEmitter.event;
  private readonly analyses = new Map<string, Analysed>();
  private readonly subscriptions: vscode.Disposable;
  private client: LanguageClient | undefined;
  private command = "";
  private restarts = Promise.resolve();

  constructor(private readonly context: vscode.ExtensionContext) {
    this.subscriptions = vscode.Disposable.from(
      this.output,
      this.analysedEmitter,
      vscode.workspace.onDidOpenTextDocument(this.startFor.bind(this)),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => {
        this.forget(uri.toString());
      }),
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (change.affectsConfiguration(section)) {
          this.applySettings();
        }
      }),
      vscode.workspace.onDidGrantWorkspaceTrust(this.applySettings.bind(this)),
    );
    for (const document of vscode.workspace.textDocuments) {
      this.startFor(document);
    }
  }

  async request<Method extends keyof Requests>(
    method: Method,
    params: Requests[Method]["params"],
  ): Promise<Requests[Method]["result"]> {
    await this.restarts;
    return this.started().sendRequest(method, params);
  }

  analysisOf(document: vscode.TextDocument): Analysed | undefined {
    return this.analyses.get(document.uri.toString());
  }

  pickedGpu(uri: vscode.Uri): string | undefined {
    return this.picks()[uri.toString()];
  }

  async pickGpu(uri: vscode.Uri, cpu: string | undefined): Promise<void> {
    await this.context.globalState.update(picksKey, { ...this.picks(), [uri.toString()]: cpu });
    await this.sendPick(uri);
  }

  restart(): Promise<void> {
    this.restarts = this.restarts.then(async () => {
      await this.stop();
      this.started();
    });
    return this.restarts;
  }

  async stop(): Promise<void> {
    const client = this.client;
    try {
      await client?.dispose();
    } catch (error) {
      // A server that hangs or never started cannot shut down, and that is when people restart it.
      this.output.warn(`The server did not stop cleanly: ${String(error)}`);
    }
    this.client = undefined;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private picks(): Record<string, string | undefined> {
    return this.context.globalState.get(picksKey, {});
  }

  private sendPick(uri: vscode.Uri): Promise<void> {
    return this.started().sendNotification("wavelens/setTarget", {
      uri: uri.toString(),
      cpu: this.pickedGpu(uri) ?? null,
    });
  }

  private forget(uri: string): void {
    if (this.analyses.delete(uri)) {
      this.analysedEmitter.fire(uri);
    }
  }

  private applySettings(): void {
    if (this.client && this.command !== serverCommand(this.context)) {
      void this.restart();
    } else if (this.client?.needsStop()) {
      void this.client.sendNotification("workspace/didChangeConfiguration", { settings: { [section]: settings() } });
    }
  }

  private startFor(document: vscode.TextDocument): void {
    if (languages.includes(document.languageId)) {
      this.started();
    }
  }

  private started(): LanguageClient {
    if (this.client) {
      return this.client;
    }
    this.command = serverCommand(this.context);
    // The library's own error handler restarts a server that dies, and gives up after five deaths in three minutes.
    const client = new LanguageClient(section, "Wavelens", { command: this.command, args: ["lsp"] }, this.options());
    client.registerFeature(resourceViewCapability);
    client.onNotification("wavelens/analysed", (analysed: Analysed) => {
      const uri = vscode.Uri.parse(analysed.uri).toString();
      this.analyses.set(uri, analysed);
      this.analysedEmitter.fire(uri);
    });
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Stopped) {
        [...this.analyses.keys()].forEach(this.forget.bind(this));
      }
    });
    client.start().catch((error: unknown) => {
      this.output.error(`Cannot start ${this.command}: ${String(error)}`);
    });
    this.client = client;
    return client;
  }

  private options(): LanguageClientOptions {
    return {
      documentSelector: languages.map((language) => ({ language })),
      outputChannel: this.output,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      initializationOptions: settings,
      middleware: {
        didOpen: async (document, next) => {
          await next(document);
          if (this.pickedGpu(document.uri) !== undefined) {
            await this.sendPick(document.uri);
          }
        },
        // Findings in generated assembly are already reported on the source that it came from.
        handleDiagnostics: (uri, diagnostics, next) => {
          next(uri, uri.scheme === generatedScheme ? [] : diagnostics);
        },
      },
    };
  }
}
