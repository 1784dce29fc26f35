// What the manifest and the schema promise, against the server's sources and the manual.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, it } from "node:test";
import manifest from "../../client-vscode/package.json";
import { configurationSchema } from "../../scripts/schema";

function read(file: string): string {
  return readFileSync(new URL(`../../${file}`, import.meta.url), "utf8");
}

describe("the manifest", () => {
  it("claims no extension that other architectures use", () => {
    const claimed = manifest.contributes.languages.flatMap(({ extensions }) => extensions);
    assert.deepEqual(claimed, [".amdgcn", ".mir", ".ll", ".llir"]);
  });

  it("has the server's version", () => {
    assert.equal(/project\(wavelens VERSION (\S+)/.exec(read("CMakeLists.txt"))?.[1], manifest.version);
  });

  it("has only commands that the manual describes", () => {
    const manual = read("docs/vscode.md");
    assert.deepEqual(
      manifest.contributes.commands.filter(({ title }) => !manual.includes(title)),
      [],
    );
  });
});

describe("the set-ups of other editors", () => {
  for (const language of ["lua", "toml", "elisp"]) {
    it(`take included files in ${language}`, () => {
      const setUp = read("docs/editors.md")
        .split("```" + language)[1]
        ?.split("```")[0];
      assert.match(setUp ?? "", /\binc\b/);
    });
  }
});

describe("the schema of .wavelens.json", () => {
  it("lists the server's diagnostic codes", () => {
    const codes = configurationSchema().definitions.disabledChecks.items.enum;
    assert.equal(codes.length, read("server/diagnostics/registry.def").match(/^(CODE|CHECK)\(/gm)?.length);
    assert.ok(codes.includes("llvm") && codes.includes("missing-wait"));
  });
});
