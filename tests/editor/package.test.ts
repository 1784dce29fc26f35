// The extension, the tarball and an installed server, each away from the checkout.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, rmSync, statSync } from "node:fs";
import * as path from "node:path";
import { after, before, describe, it } from "node:test";
import { linkKernel } from "./support/code_object";
import { root, tarball, temporaryHome, vsix } from "./support/paths";

const linkedIn = ["LLVM", "nlohmann-json", "CLI11", "zlib", "zstd", "libstdc++ and libgcc"];

describe("the packages", () => {
  const { home, workspace } = temporaryHome();
  before(() => {
    execFileSync("unzip", ["-q", vsix, "-d", home]);
    execFileSync("tar", ["-xzf", tarball, "-C", home]);
    linkKernel(workspace, "spill");
  });
  after(() => {
    rmSync(home, { recursive: true });
  });

  it("include what cmake --install puts in place", () => {
    const prefix = path.join(home, "prefix");
    execFileSync("cmake", ["--install", path.join(root, "build"), "--prefix", prefix]);
    const server = path.join(prefix, "bin/wavelens");
    const { stdout } = spawnSync(server, ["report", "merged.s"], { cwd: workspace, env: {}, encoding: "utf8" });
    assert.match(stdout, /entry 16 \+ leaf 20 = 36[^]*\[git-pointer-clobbered\]/);
  });

  it("keep the extension under 30 MB", () => {
    assert.ok(statSync(vsix).size < 30e6);
  });

  for (const [folder, libraries] of [
    ["extension", [...linkedIn, "vscode-languageclient", "uplot"]],
    [path.basename(tarball, ".tar.gz"), linkedIn],
  ] as const) {
    const server = path.join(home, folder, "bin/wavelens");

    it(`hold in ${folder} a server that needs only the C library`, () => {
      const needed = execFileSync("readelf", ["--dynamic", server], { encoding: "utf8" }).match(
        /(?<=library: \[)[^.]+/g,
      );
      assert.deepEqual(
        needed?.filter((library) => !/^(libc|libm|ld-linux.*)$/.test(library)),
        [],
      );
    });

    it(`hold in ${folder} a server that checks a linked code object`, () => {
      const { status, stdout } = spawnSync(server, ["check", "spill.hsaco"], {
        cwd: workspace,
        env: {},
        encoding: "utf8",
      });
      assert.match(stdout, /\[scratch-too-small\]/);
      assert.equal(status, 1);
    });

    it(`hold in ${folder} the licences of what is linked in`, () => {
      const notices = readFileSync(path.join(home, folder, "THIRD-PARTY-NOTICES.txt"), "utf8");
      assert.deepEqual(
        libraries.filter((library) => !notices.includes(`=\n${library}\n=`)),
        [],
      );
      assert.match(notices, /TERMS AND CONDITIONS FOR USE, REPRODUCTION, AND DISTRIBUTION/);
      assert.match(notices, /GCC RUNTIME LIBRARY EXCEPTION/);
    });
  }
});
