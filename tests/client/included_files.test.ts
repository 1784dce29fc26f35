// Recognising a kernel that only includes others.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { after, describe, it } from "node:test";
import { includesAmdgpu } from "../../client-vscode/src/included_files";

describe("following includes", () => {
  const folder = mkdtempSync(path.join(tmpdir(), "wavelens-includes-"));
  const includes = (name: string): Promise<boolean> => includesAmdgpu(`.include "${name}"\n`, path.join(folder, "a.s"));
  writeFileSync(path.join(folder, "outer.inc"), '.include "missing.inc"\r\n.include "body.inc"\r\n');
  writeFileSync(path.join(folder, "body.inc"), "  s_endpgm\n");
  writeFileSync(path.join(folder, "itself.inc"), '  ret\n.include "itself.inc"\n');
  execFileSync("mkfifo", [path.join(folder, "pipe")]);
  after(() => {
    rmSync(folder, { recursive: true });
  });

  it("finds code two includes down", async () => {
    assert.equal(await includes("outer.inc"), true);
  });

  it("ends on a cycle and does not wait on a pipe", async () => {
    assert.deepEqual([await includes("itself.inc"), await includes("pipe")], [false, false]);
  });
});
