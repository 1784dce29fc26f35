// The connection to `wavelens lsp`. It starts with the first document that needs it, so other work costs nothing.

import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import {
  LanguageClient,
  RevealOutputChannelOn,
  State,
  type LanguageClientOptions,
  type StaticFeature,
} from "vscode-languageclient/node";
import { GpuChoices, type GpuChoice } from "./gpu_choices";
import { languages } from "./languages";
import type { Launch } from "./launch_text";
import { Problems } from "./problems";
import type { Analysed, Requests } from "./protocol";

const section = "wavelens";

/** Tells the server which commands a code lens and a fix for a setting run. */
const ownCommands: StaticFeature = {
  fillClientCapabilities: (capabilities) => {
    capabilities.experimental = {
      resourceViewCommand: "wavelens.showResources",
      settingCommand: "wavelens.addToSetting",
    };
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
  const chosen = vscode.workspace
    .getConfiguration(section)
    .get<string>("server.path", "")
    .replace(/^\$\{workspaceFolder\}/, ".")
    .replace(/^\$\{userHome\}/, homedir);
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
  readonly gpuChoices: GpuChoices;
  /** By URI and kernel: the launches that are set and not written down. They end with their document. */
  private readonly launches = new Map<string, Record<string, Launch | undefined>>();
  private readonly problems = new Problems();
  private readonly subscriptions: vscode.Disposable;
  private client: LanguageClient | undefined;
  private command = "";
  private restarts = Promise.resolve();

  constructor(private readonly context: vscode.ExtensionContext) {
    this.gpuChoices = new GpuChoices(context.globalState, context.workspaceState);
    this.subscriptions = vscode.Disposable.from(
      this.problems,
      this.output,
      this.analysedEmitter,
      vscode.workspace.onDidOpenTextDocument(this.startFor.bind(this)),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => {
        this.forget(uri.toString());
        this.launches.delete(uri.toString());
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

  /** Whether the assembler has read the file for some open document. */
  isIncluded(file: vscode.Uri): boolean {
    return [...this.analyses.values()].some(({ includes }) =>
      includes.some((uri) => vscode.Uri.parse(uri).fsPath === file.fsPath),
    );
  }

  async pickGpu(uri: vscode.Uri, choice: GpuChoice | undefined): Promise<void> {
    await this.gpuChoices.set(uri.toString(), choice);
    await this.sendPick(uri);
  }

  async sendPick(uri: vscode.Uri): Promise<void> {
    const choice = this.gpuChoices.get(uri.toString()) ?? { cpu: null };
    await this.client?.sendNotification("wavelens/setTarget", { uri: uri.toString(), ...choice });
  }

  async pickLaunch(uri: vscode.Uri, kernel: string, launch: Launch | undefined): Promise<void> {
    this.launches.set(uri.toString(), { ...this.launches.get(uri.toString()), [kernel]: launch });
    await this.sendLaunches(uri);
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

  private async sendLaunches(uri: vscode.Uri): Promise<void> {
    const kernels = this.launches.get(uri.toString());
    if (kernels) {
      await this.client?.sendNotification("wavelens/setLaunch", { uri: uri.toString(), kernels });
    }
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
    client.registerFeature(ownCommands);
    client.onNotification("wavelens/analysed", (analysed: Analysed) => {
      const uri = vscode.Uri.parse(analysed.uri).toString();
      this.analyses.set(uri, analysed);
      this.analysedEmitter.fire(uri);
    });
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Stopped) {
        [...this.analyses.keys()].forEach(this.forget.bind(this));
        this.problems.clear();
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
          await this.sendLaunches(document.uri);
          if (this.gpuChoices.get(document.uri.toString())) {
            await this.sendPick(document.uri);
          }
        },
        handleDiagnostics: this.problems.set.bind(this.problems),
      },
    };
  }
}
