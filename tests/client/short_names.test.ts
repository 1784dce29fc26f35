// What the function table leaves out of long names.

import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { sharedPrefixLength } from "../../client-vscode/src/short_names";

describe("the shared start of names", () => {
  it("is whole words", () => {
    assert.equal(sharedPrefixLength(["gemm_dynamic_128x16", "gemm_dynamic_128x8"]), "gemm_dynamic_".length);
  });

  it("never takes all of a name", () => {
    assert.equal(sharedPrefixLength(["gemm_dynamic_tile_8", "gemm_dynamic_tile_"]), "gemm_dynamic_".length);
  });

  it("stays when it is short, or there is one name", () => {
    assert.deepEqual([["gemm_a", "gemm_b"], ["gemm_dynamic_128x16"], []].map(sharedPrefixLength), [0, 0, 0]);
  });
});
