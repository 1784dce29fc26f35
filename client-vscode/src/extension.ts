// The extension's entry: makes the views and registers the commands. The server computes everything that they show.

import { readFile } from "node:fs/promises";
import * as vscode from "vscode";
import { addToSetting } from "./add_to_setting";
import { FlowPanel } from "./flow_panel";
import { FollowedDocument } from "./followed_document";
import { GeneratedAssemblyView } from "./generated_assembly";
import { keepPicksWithFiles, pickGpu } from "./gpu_picker";
import { showGpuStatus } from "./gpu_status";
import { showHeatBar } from "./heat_bar";
import { detectAssembly } from "./language_detection";
import { assemblyLanguage, compiledLanguages, languages, listingScheme } from "./languages";
import { setLaunch } from "./launch_picker";
import { ListingView } from "./listing";
import { listedBy } from "./listing_uri";
import { showMetadataTree } from "./metadata_tree";
import { newKernel, offerNewKernel } from "./new_kernel";
import type { Location } from "./protocol";
import { ResourcePanel } from "./resource_panel";
import { Server } from "./server";

let running: Server | undefined;

async function openExample(context: vscode.ExtensionContext): Promise<void> {
  const content = await readFile(context.asAbsolutePath("walkthrough/example.s"), "utf8");
  const document = await vscode.workspace.openTextDocument({ language: assemblyLanguage, content });
  // From the walkthrough there is no text editor, and the example belongs beside it.
  await vscode.window.showTextDocument(document, vscode.window.activeTextEditor ? undefined : vscode.ViewColumn.Beside);
}

async function chooseCodeObject(): Promise<vscode.Uri | undefined> {
  const files = await vscode.window.showOpenDialog({ title: "Code object to list" });
  return files?.[0];
}

function fixAll(): Thenable<unknown> {
  return vscode.commands.executeCommand("editor.action.codeAction", { kind: "source.fixAll.wavelens", apply: "first" });
}

export function activate(context: vscode.ExtensionContext): void {
  const server = new Server(context);
  running = server;
  const followed = new FollowedDocument(server);
  const resources = new ResourcePanel(context.extensionUri, server, followed);
  const flow = new FlowPanel(context.extensionUri, server, followed);
  const assembly = new GeneratedAssemblyView(server);
  const listing = new ListingView(server);

  function onDocument(wanted: string[], whatToOpen: string, run: (document: vscode.TextDocument) => Thenable<unknown>) {
    return async (): Promise<void> => {
      const editor = vscode.window.activeTextEditor ?? (await followed.focus());
      if (editor && wanted.includes(editor.document.languageId)) {
        await run(editor.document);
      } else {
        void vscode.window.showInformationMessage(`Open ${whatToOpen} first.`);
      }
    };
  }

  const commands = {
    // A code lens passes its function after the URI. The editor's title bar passes an object there.
    showResources: (_uri?: unknown, name?: unknown) => {
      resources.show(typeof name === "string" ? name : undefined);
    },
    showFlow: () => {
      flow.show();
    },
    showAssembly: onDocument(compiledLanguages, "an IR or MIR file", (document) => assembly.open(document)),
    showMetadata: async () => {
      await vscode.commands.executeCommand("setContext", "wavelens.inUse", true);
      await vscode.commands.executeCommand("wavelens.metadata.focus");
    },
    showListing: async (clicked?: vscode.Uri) => {
      const file = clicked ?? (await chooseCodeObject());
      return file && listing.open(file);
    },
    pickGpu: onDocument(languages, "an AMDGPU file", (document) =>
      // Machine code is for one GPU, but the file that it came from may have others.
      document.uri.scheme === listingScheme && listedBy(document.uri).member
        ? listing.open(listedBy(document.uri).file)
        : pickGpu(server, document),
    ),
    setLaunch: onDocument(languages, "an AMDGPU file", (document) => setLaunch(server, document)),
    fixAll: onDocument(languages, "an AMDGPU file", fixAll),
    restartServer: () => server.restart(),
    showOutput: () => {
      server.output.show();
    },
    newKernel: () => newKernel(server),
    addToSetting,
    openExample: () => openExample(context),
    reveal: (location: Location) => followed.reveal(location, true),
  };

  context.subscriptions.push(
    server,
    followed,
    resources,
    flow,
    assembly,
    listing,
    detectAssembly(server),
    offerNewKernel(),
    keepPicksWithFiles(server),
    showGpuStatus(server),
    showHeatBar(server),
    showMetadataTree(server, followed),
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(`wavelens.${name}`, run)),
  );
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
