// A file's words in notifications and labels.

import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { plainText } from "../../client-vscode/src/plain_text";

describe("plain text", () => {
  it("breaks up links and icons, and looks the same", () => {
    const name = "[click](command:workbench.action.quit) $(alert)";
    assert.doesNotMatch(plainText(name), /\]\(|\$\(/);
    assert.equal(plainText(name).replaceAll("\u200b", ""), name);
  });
});
