// Some kernels are nothing but `.include` lines, and some included files hold no instruction. Only the other end
// shows their architecture.

import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import * as path from "node:path";
import { text as readAll } from "node:stream/consumers";
import { looksLikeAmdgpu } from "./languages";

const mostFiles = 32;
const bytesSearched = 1 << 20;

function includedPaths(text: string, includer: string): string[] {
  const directives = [...text.matchAll(/^[ \t]*[.#]include[ \t]+"([^"\n]+)"/gim)];
  return directives.map(([, name = ""]) => path.resolve(path.dirname(includer), name));
}

/** Empty for what is missing, and for a pipe or a device, which could block. */
async function beginningOf(file: string): Promise<string> {
  try {
    return (await stat(file)).isFile() ? await readAll(createReadStream(file, { end: bytesSearched })) : "";
  } catch {
    return "";
  }
}

export async function includesAmdgpu(text: string, file: string): Promise<boolean> {
  const found = new Set(includedPaths(text, file));
  let read = 0;
  for (const included of found) {
    if (++read > mostFiles) {
      break;
    }
    const content = await beginningOf(included);
    if (looksLikeAmdgpu(content)) {
      return true;
    }
    includedPaths(content, included).forEach((next) => found.add(next));
  }
  return false;
}
