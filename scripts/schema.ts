// The schema of .wavelens.json as it is packaged: with the diagnostic codes of the server's registry.

import { readFileSync } from "node:fs";
import template from "../client-vscode/schemas/wavelens.schema.json";

export function configurationSchema(): { definitions: { disabledChecks: { items: { enum: string[] } } } } {
  const registry = readFileSync(new URL("../server/diagnostics/registry.def", import.meta.url), "utf8");
  const entries = [...registry.matchAll(/^(?:CODE|CHECK)\("([\w-]+)",\s*\w+,\s*"([^"]+)"/gm)];
  const items = {
    enum: entries.map(([, code = ""]) => code),
    enumDescriptions: entries.map(([, , summary = ""]) => `${summary}.`),
  };
  const { definitions } = template;
  return { ...template, definitions: { ...definitions, disabledChecks: { ...definitions.disabledChecks, items } } };
}
