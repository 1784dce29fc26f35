// Makes the two things that users install: the VS Code extension with the server inside, and a tarball of the server.

import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import { createVSIX } from "@vscode/vsce";
import { build, type BuildOptions } from "esbuild";
import { nativeNotices, npmNotices } from "./notices";
import { configurationSchema } from "./schema";

const root = path.resolve(import.meta.dirname, "..");
const target = `linux-${process.arch}`;
const binary = path.resolve(process.env.WAVELENS ?? path.join(root, "build/bin/wavelens"));
const staging = path.join(root, "dist/staging");
const extension = path.join(staging, "extension");
const noticesFile = "THIRD-PARTY-NOTICES.txt";

/** Returns the files that went into the bundle. */
async function bundle(entry: string, output: string, options: BuildOptions): Promise<string[]> {
  const { metafile } = await build({
    ...options,
    absWorkingDir: root,
    entryPoints: [`client-vscode/src/${entry}`],
    outfile: path.join(extension, output),
    bundle: true,
    minify: true,
    metafile: true,
  });
  return Object.keys(metafile.inputs).map((input) => path.join(root, input));
}

/** The stripped server and the project's own papers, which both packages carry. */
function stageServer(folder: string, notices: string): void {
  mkdirSync(path.join(folder, "bin"), { recursive: true });
  execFileSync("strip", ["-o", path.join(folder, "bin/wavelens"), binary]);
  writeFileSync(path.join(folder, noticesFile), notices);
  for (const paper of ["CHANGELOG.md", "LICENSE"].filter((name) => existsSync(path.join(root, name)))) {
    cpSync(path.join(root, paper), path.join(folder, paper));
  }
}

async function packageExtension(notices: string): Promise<string> {
  const bundled = [
    ...(await bundle("extension.ts", "out/extension.js", {
      platform: "node",
      target: "node20",
      external: ["vscode"],
      // Its default build loads its parts in a way that no bundler follows.
      alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
    })),
    ...(await bundle("webview/main.ts", "out/webview/main.js", { target: "chrome122" })),
    ...(await bundle("webview/flow.ts", "out/webview/flow.js", { target: "chrome122" })),
  ];
  stageServer(extension, notices + npmNotices(bundled));
  for (const part of ["README.md", "languages", "media", "schemas", "walkthrough"]) {
    cpSync(path.join(root, "client-vscode", part), path.join(extension, part), { recursive: true });
  }
  writeFileSync(path.join(extension, "schemas/wavelens.schema.json"), JSON.stringify(configurationSchema()));
  cpSync(path.join(root, "grammars"), path.join(extension, "grammars"), {
    recursive: true,
    filter: (source) => path.basename(source) !== "tests",
  });
  const manifest = JSON.parse(readFileSync(path.join(root, "client-vscode/package.json"), "utf8")) as object;
  writeFileSync(path.join(extension, "package.json"), JSON.stringify({ ...manifest, dependencies: undefined }));
  writeFileSync(path.join(extension, ".vscodeignore"), "media/icon.svg\n");

  const packagePath = path.join(root, `dist/wavelens-${target}.vsix`);
  await createVSIX({
    cwd: extension,
    packagePath,
    target,
    dependencies: false,
    allowMissingRepository: true,
    skipLicense: true,
    rewriteRelativeLinks: false,
  });
  return packagePath;
}

function packageServer(notices: string): string {
  const name = `wavelens-${target}`;
  const tarball = path.join(root, `dist/${name}.tar.gz`);
  stageServer(path.join(staging, name), notices);
  execFileSync("tar", ["--owner=0", "--group=0", "--sort=name", "-czf", tarball, "-C", staging, name]);
  return tarball;
}

if (!existsSync(binary)) {
  console.error(`There is no server at ${binary}. Build it first, as README.md says, or set WAVELENS to its path.`);
  process.exit(1);
}
rmSync(staging, { recursive: true, force: true });
const notices = nativeNotices();
for (const file of [await packageExtension(notices), packageServer(notices)]) {
  console.log(`${path.relative(root, file)}: ${(statSync(file).size / 1e6).toFixed(1)} MB`);
}
rmSync(staging, { recursive: true });
