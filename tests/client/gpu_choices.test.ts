// The remembered GPUs, which are a stored format.

import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { GpuChoices, type Store } from "../../client-vscode/src/gpu_choices";

/** Through JSON, as VS Code stores it. */
function storeOf(values: Record<string, unknown> = {}): Store {
  return {
    get: (key, otherwise) => (values[key] ?? otherwise) as typeof otherwise,
    update: (key, value) => {
      values[key] = JSON.parse(JSON.stringify(value));
      return Promise.resolve();
    },
  };
}

describe("the remembered GPUs", () => {
  it("open whole as 0.1.0 stored them", async () => {
    const gpuByUri = {
      "file:///k/a.s": "gfx942",
      "wavelens-listing:/k/a.hsaco": "gfx950",
      "untitled:Untitled-2": "gfx1030",
    };
    const choices = new GpuChoices(storeOf({ gpuByUri }), storeOf());
    await choices.restoreUntitled(["untitled:Untitled-2"]);
    await choices.set("file:///k/b.s", { cpu: "gfx1100", features: "+wavefrontsize64" });
    for (const [uri, cpu] of Object.entries(gpuByUri)) {
      assert.deepEqual(choices.get(uri), { cpu, features: "" });
    }
  });

  it("keep a RUN line beside what 0.2.0 stored", async () => {
    const store = storeOf({ gpuByUri: { "file:///a.s": "gfx90a" }, gpuFeaturesByUri: { "file:///a.s": "-xnack" } });
    const choice = { cpu: "", features: "", runLine: "llc -mcpu=gfx900" };
    await new GpuChoices(store, storeOf()).set("file:///b.ll", choice);
    const choices = new GpuChoices(store, storeOf());
    await choices.move("file:///b.ll", "file:///c.ll");
    assert.deepEqual(
      ["a.s", "b.ll", "c.ll"].map((file) => choices.get(`file:///${file}`)),
      [{ cpu: "gfx90a", features: "-xnack" }, undefined, choice],
    );
  });

  it("follow a renamed folder, and replace those of the files that it replaces", async () => {
    const choices = new GpuChoices(storeOf(), storeOf());
    const choice = { cpu: "gfx906", features: "-xnack" };
    for (const uri of ["file:///old/a.s", "file:///older/a.s", "file:///new/b.s"]) {
      await choices.set(uri, choice);
    }
    await choices.move("file:///old", "file:///new");
    assert.deepEqual(
      ["old/a.s", "older/a.s", "new/a.s", "new/b.s"].map((file) => choices.get(`file:///${file}`)),
      [undefined, choice, choice, undefined],
    );
  });

  it("do not pass from one untitled document to the next", async () => {
    const [forFiles, forWindow] = [storeOf({ gpuByUri: { "untitled:Untitled-3": "gfx900" } }), storeOf()];
    const choices = new GpuChoices(forFiles, forWindow);
    await choices.set("untitled:Untitled-1", { cpu: "gfx906", features: "" });
    assert.equal(new GpuChoices(forFiles, storeOf()).get("untitled:Untitled-1"), undefined);
    await choices.restoreUntitled([]);
    assert.deepEqual([choices.get("untitled:Untitled-1"), choices.get("untitled:Untitled-3")], [undefined, undefined]);
  });
});
