// The server in headless Neovim, set up with the very lines that docs/editors.md gives.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import * as path from "node:path";
import { after, before, describe, it } from "node:test";
import { editors, root, temporaryHome } from "./support/paths";

interface Seen {
  diagnostics: { code: string; line: number }[];
  hover: string;
  definitionLine: number;
  diagnosticsAfterEdit: { code: string; line: number }[];
  filetypes: Record<string, string>;
}

describe("Neovim", () => {
  const { home, workspace } = temporaryHome();
  let seen: Seen;
  before(() => {
    const setUp = /```lua\n([^]*?)```/.exec(readFileSync(path.join(root, "docs/editors.md"), "utf8"))?.[1];
    assert(setUp);
    writeFileSync(path.join(home, "init.lua"), setUp);
    const script = path.join(import.meta.dirname, "neovim.lua");
    const output = execFileSync(
      path.join(editors, "bin/nvim"),
      ["--headless", "--clean", "-n", "-u", path.join(home, "init.lua"), "-l", script],
      {
        cwd: workspace,
        env: { HOME: home, PATH: path.join(root, "build/bin") },
        encoding: "utf8",
      },
    );
    seen = JSON.parse(output) as Seen;
  });
  after(() => {
    rmSync(home, { recursive: true });
  });

  it("shows diagnostics", () => {
    assert.deepEqual(seen.diagnostics, [{ code: "git-pointer-clobbered", line: 15 }]);
  });

  it("shows the hover", () => {
    assert.match(seen.hover, /entry 16 \+ leaf 20 = 36/);
  });

  it("goes to a definition", () => {
    assert.equal(seen.definitionLine, 6);
  });

  it("checks an edit", () => {
    assert.ok(seen.diagnosticsAfterEdit.some(({ code, line }) => code === "llvm" && line === 7));
  });

  it("attaches to IR and MIR", () => {
    assert.deepEqual(seen.filetypes, { "calls.ll": "llvm", "empty.mir": "llvm-mir" });
  });
});
