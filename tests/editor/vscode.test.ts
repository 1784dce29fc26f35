// The packaged extension in real VS Code. A window takes long to start, so all the suites share one.

import { after, afterEach, before, describe } from "node:test";
import { choosing } from "./suites/choosing";
import { codeObjects } from "./suites/code_objects";
import { commands } from "./suites/commands";
import { fatBinaries } from "./suites/fat_binaries";
import { generatedAssembly } from "./suites/generated_assembly";
import { launch } from "./suites/launch";
import { mainJob } from "./suites/main_job";
import { metadataView } from "./suites/metadata_view";
import { resourceView } from "./suites/resource_view";
import { typing } from "./suites/typing";
import { plantServer, workspaceTrust } from "./suites/workspace_trust";
import { Workbench } from "./support/workbench";

describe("VS Code", () => {
  const vscode = new Workbench();
  before(async () => {
    plantServer(vscode);
    await vscode.start();
  });
  after(() => vscode.stop());
  afterEach(async ({ name }) => {
    await vscode.screenshot(name.replace(/\W+/g, "-"));
    await vscode.reset();
  });

  // The workspace is untrusted until the last suite.
  for (const suite of [
    mainJob,
    typing,
    choosing,
    resourceView,
    launch,
    metadataView,
    generatedAssembly,
    codeObjects,
    fatBinaries,
    commands,
    workspaceTrust,
  ]) {
    suite(vscode);
  }
});
