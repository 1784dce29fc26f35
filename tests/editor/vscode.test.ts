// The packaged extension in real VS Code. A window takes long to start, so all the suites share one.

import { after, afterEach, before, describe } from "node:test";
import { choosing } from "./suites/choosing";
import { codeObjects } from "./suites/code_objects";
import { commands } from "./suites/commands";
import { fatBinaries } from "./suites/fat_binaries";
import { flowView } from "./suites/flow_view";
import { generatedAssembly } from "./suites/generated_assembly";
import { launch } from "./suites/launch";
import { mainJob } from "./suites/main_job";
import { metadataView } from "./suites/metadata_view";
import { preprocessor } from "./suites/preprocessor";
import { resourceView } from "./suites/resource_view";
import { source } from "./suites/source";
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
    flowView,
    source,
    preprocessor,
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
