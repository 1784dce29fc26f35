// Which lines of a source file and of its generated assembly belong together.

import type { GeneratedAssembly, LineSpan } from "./protocol";

export type Side = "source" | "assembly";

export function contains({ first, last }: LineSpan, line: number): boolean {
  return first <= line && line <= last;
}

export interface Link {
  /** The function around the cursor, on the other side. */
  span: LineSpan;
  /** The cursor line's own counterparts, where locations are known. */
  lines: number[];
}

export function linkFrom(generated: GeneratedAssembly, side: Side, line: number): Link | undefined {
  const other = side === "source" ? "assembly" : "source";
  const span = generated.functions.find((candidate) => contains(candidate[side], line))?.[other];
  return span && { span, lines: generated.lines.filter((pair) => pair[side] === line).map((pair) => pair[other]) };
}
