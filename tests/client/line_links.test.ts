// How a cursor in the source or in the generated assembly finds its counterpart.

import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { linkFrom } from "../../client-vscode/src/line_links";

describe("linking lines", () => {
  const source = { first: 2, last: 5 };
  const assembly = { first: 10, last: 20 };
  const generated = {
    text: "",
    missing: [],
    functions: [{ name: "f", source, assembly }],
    lines: [
      { source: 3, assembly: 12 },
      { source: 4, assembly: 13 },
      { source: 3, assembly: 15 },
    ],
  };

  it("finds every instruction of a source line", () => {
    assert.deepEqual(linkFrom(generated, "source", 3), { span: assembly, lines: [12, 15] });
  });

  it("finds the source line of an instruction", () => {
    assert.deepEqual(linkFrom(generated, "assembly", 13), { span: source, lines: [4] });
  });

  it("falls back on the function where no line is known", () => {
    assert.deepEqual(linkFrom(generated, "assembly", 20), { span: source, lines: [] });
  });

  it("links nothing outside a function", () => {
    assert.equal(linkFrom(generated, "source", 6), undefined);
  });
});
