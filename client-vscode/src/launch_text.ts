// A kernel's launch as it is typed, and as it is written down in a comment or in .wavelens.json.
// Free of the editor's API, so it is tested without an editor.

import { applyEdits, modify, parse, type ParseError } from "jsonc-parser";

/** As in .wavelens.json. An argument is a string if a number cannot hold it. */
export interface Launch {
  workgroupSize?: number[];
  dynamicLds?: number;
  args?: Record<string, number | string>;
}

/** A part of a launch, or what is wrong with the text. An empty text states nothing. */
export type Parsed = Launch | string;

export interface TextChange {
  offset: number;
  length: number;
  content: string;
}

const mostWorkItems = 1024;
const mostDynamicLds = 1 << 20;
const unsigned = /^(?:\d+|0x[\da-f]+)$/i;

export function parseWorkgroupSize(text: string): Parsed {
  if (text.trim() === "") {
    return {};
  }
  const sides = text.split(/[,x×]/).map((side) => (/^\s*\d+\s*$/.test(side) ? Number(side) : 0));
  if (sides.length > 3 || sides.includes(0)) {
    return "Type X, X,Y or X,Y,Z, such as 256 or 16,16.";
  }
  const workItems = sides.reduce((product, side) => product * side);
  return workItems > mostWorkItems ? `A workgroup has at most ${mostWorkItems} work-items.` : { workgroupSize: sides };
}

export function parseDynamicLds(text: string): Parsed {
  if (text.trim() === "") {
    return {};
  }
  const isValid = unsigned.test(text.trim()) && Number(text) <= mostDynamicLds;
  return isValid ? { dynamicLds: Number(text) } : `Type a number of bytes from 0 to ${mostDynamicLds}.`;
}

export function parseArguments(text: string): Parsed {
  const args: [string, number | string][] = [];
  for (const word of text.replace(/\s*=\s*/g, "=").match(/[^\s,]+/g) ?? []) {
    const [, name, sign, digits = ""] = /^([\w.$]+)=(-?)(.*)$/.exec(word) ?? [];
    const value = unsigned.test(digits) ? BigInt(digits) * (sign ? -1n : 1n) : undefined;
    if (name === undefined || value === undefined || value !== BigInt.asIntN(64, value)) {
      return "Type NAME=VALUE or OFFSET=VALUE for each, with whole numbers, such as n=64 16=1.";
    }
    args.push([name, Number.isSafeInteger(Number(value)) ? Number(value) : String(value)]);
  }
  return args.length > 0 ? { args: Object.fromEntries(args) } : {};
}

/** Without the sides of 1 at its end. */
export function sizeText(size: number[], separator: string): string {
  return size.slice(0, size.findLastIndex((side) => side > 1) + 1 || 1).join(separator);
}

export function argumentWords(args: Launch["args"] = {}): string[] {
  return Object.entries(args).map(([name, value]) => `${name}=${value}`);
}

/** A name with other characters could end the comment, or be read as several words. */
export function fitsComment(kernel: string): boolean {
  return /^[\w.$@-]+$/.test(kernel);
}

const launchOption = String.raw`--?(?:workgroup-size|dynamic-lds|arg)(?:=|[ \t]+)[^\s*]+`;

/** A comment beats .wavelens.json, so a launch that is written there might then not count. */
export function statesLaunchInComment(text: string): boolean {
  return new RegExp(`wavelens:.*${launchOption}`).test(text);
}

/** Replaces what the last comment says of the kernel's launch, or adds a first line. `marker` starts a comment. */
export function commentChange(text: string, marker: string, kernel: string, launch: Launch): TextChange {
  const options = [
    `--kernel ${kernel}`,
    ...(launch.workgroupSize ? [`--workgroup-size ${sizeText(launch.workgroupSize, ",")}`] : []),
    ...(launch.dynamicLds === undefined ? [] : [`--dynamic-lds ${launch.dynamicLds}`]),
    ...argumentWords(launch.args).map((word) => `--arg ${word}`),
  ].join(" ");
  const name = kernel.replace(/[.$]/g, "\\$&");
  const stated = String.raw`--kernel(?:=|[ \t]+)${name}(?!\S)(?:[ \t]+${launchOption})*(?<=wavelens:.*)`;
  const last = [...text.matchAll(new RegExp(stated, "g"))].at(-1);
  return last
    ? { offset: last.index, length: last[0].length, content: options }
    : { offset: 0, length: 0, content: `${marker} wavelens: ${options}\n` };
}

/**
 * The text of .wavelens.json with the launch in an override for this one file, since kernels of other files may have the
 * same name. Undefined if the text is broken.
 */
export function projectWithLaunch(text: string, file: string, kernel: string, launch: Launch): string | undefined {
  const errors: ParseError[] = [];
  const project: unknown = text.trim() === "" ? {} : parse(text, errors);
  if (errors.length > 0 || typeof project !== "object" || project === null || Array.isArray(project)) {
    return undefined;
  }
  const { overrides = [] } = project as { overrides?: ({ files?: unknown } | null)[] };
  if (!Array.isArray(overrides)) {
    return undefined;
  }
  const files = `./${file.replace(/[\\*?[\]{}]/g, "\\$&")}`;
  const index = overrides.findLastIndex((entry) => entry?.files === files);
  const indent = /^[ \t]+/m.exec(text)?.[0] ?? "  ";
  const options = { formattingOptions: { insertSpaces: !indent.includes("\t"), tabSize: indent.length } };
  const edits =
    index < 0
      ? modify(text, ["overrides", -1], { files, kernels: { [kernel]: launch } }, options)
      : modify(text, ["overrides", index, "kernels", kernel], launch, options);
  return applyEdits(text, edits);
}
