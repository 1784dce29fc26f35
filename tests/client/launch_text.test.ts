// A launch as it is typed and written down.

import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { applyEdits, parse } from "jsonc-parser";
import {
  commentChange,
  fitsComment,
  parseArguments,
  parseDynamicLds,
  parseWorkgroupSize,
  projectWithLaunch,
} from "../../client-vscode/src/launch_text";

describe("a typed launch", () => {
  it("is read in the ways that people write it", () => {
    assert.deepEqual(parseWorkgroupSize("16 x 16"), { workgroupSize: [16, 16] });
    assert.deepEqual(parseDynamicLds(" 0x100"), { dynamicLds: 256 });
    assert.deepEqual(parseArguments("n = -4, 16=0x7fffffffffffffff"), { args: { n: -4, 16: "9223372036854775807" } });
    assert.deepEqual([parseWorkgroupSize(""), parseDynamicLds(" "), parseArguments("")], [{}, {}, {}]);
  });

  it("is refused if the server would refuse it", () => {
    const answers = [
      ...["0", "64,", "32,64", "1,1,1,1"].map(parseWorkgroupSize),
      ...["-1", "4k"].map(parseDynamicLds),
      ...["n", "n=1.5", "n=0xffffffffffffffff"].map(parseArguments),
    ];
    assert.deepEqual(
      answers.filter((answer) => typeof answer !== "string"),
      [],
    );
  });
});

describe("a launch in a comment", () => {
  const written = (text: string): string =>
    applyEdits(text, [commentChange(text, ";", "k", { workgroupSize: [64, 1, 1], dynamicLds: 0 })]);

  it("replaces only what a comment says of this kernel's launch", () => {
    assert.equal(
      written("/* wavelens: --kernel=k --arg n=1 --mcpu=gfx942 */"),
      "/* wavelens: --kernel k --workgroup-size 64 --dynamic-lds 0 --mcpu=gfx942 */",
    );
    const others = "; wavelens: --kernel k2 --arg n=1\n; run --kernel k\n";
    assert.equal(written(others), `; wavelens: --kernel k --workgroup-size 64 --dynamic-lds 0\n${others}`);
  });

  it("is not for a name that would leave the comment", () => {
    assert.ok(fitsComment("_Z4gemm.kd") && !fitsComment("k\ns_trap 2") && !fitsComment("a*/b"));
  });
});

describe("a launch in .wavelens.json", () => {
  it("keeps the rest of the file, and is replaced the next time", () => {
    const first = projectWithLaunch('{\n  // ours\n  "mcpu": "gfx942"\n}\n', "a/[k].s", "k", { dynamicLds: 1 }) ?? "";
    const second = projectWithLaunch(first, "a/[k].s", "k", { workgroupSize: [64] }) ?? "";
    assert.match(second, /\/\/ ours/);
    assert.deepEqual(JSON.parse(JSON.stringify(parse(second))), {
      mcpu: "gfx942",
      overrides: [{ files: "./a/\\[k\\].s", kernels: { k: { workgroupSize: [64] } } }],
    });
  });

  it("leaves a broken file alone", () => {
    for (const text of ['{"mcpu": }', "[]", '{"overrides": 1}']) {
      assert.equal(projectWithLaunch(text, "k.s", "k", {}), undefined);
    }
  });
});
