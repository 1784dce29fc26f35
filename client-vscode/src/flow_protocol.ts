// The requests behind the flow graph, the timeline and the heat bar, and what their panel and its webview say to each other.

import type { LineSpan, Location } from "./protocol";

export interface FlowBlock {
  title: string;
  location: Location;
  lines: LineSpan | null;
  /** Lines of text. */
  figures: string[];
  cycles: number | null;
  stallCycles: number | null;
  loop: number | null;
  ruledOut: boolean;
  /** The worst first, with LSP's severities. */
  findings: { severity: number; code: string; message: string }[];
}

export interface FlowEdge {
  from: number;
  to: number;
  taken: boolean;
  ruledOut: boolean;
}

export interface FlowLoop {
  head: number;
  outer: number | null;
  location: Location;
  cycles: number | null;
  summary: string;
}

export interface Flow {
  name: string;
  title: string;
  lines: LineSpan;
  hasEstimate: boolean;
  /** In reverse post-order, and then those that are ruled out. */
  blocks: FlowBlock[];
  edges: FlowEdge[];
  /** An outer loop comes before its inner ones. */
  loops: FlowLoop[];
  truncated: boolean;
}

export type Unit = "valu" | "matrix" | "salu" | "lds" | "memory" | "barrier";

export interface TimelineEvent {
  type: "work" | "flight" | "stall" | "innerLoop";
  unit: Unit;
  start: number;
  end: number;
  done: number;
  text: string;
  location: Location;
}

export interface Timeline {
  cycles: number;
  details: { heading: string; text: string }[];
  events: TimelineEvent[];
  truncated: boolean;
}

export interface LineStall {
  line: number;
  cycles: number;
  share: number;
}

export type ToFlowView =
  | { kind: "flow"; flow: Flow | null; why: string; line: number | undefined }
  | { kind: "cursor"; line: number }
  | { kind: "timeline"; loop: number; timeline: Timeline | null };

export type FromFlowView =
  | { kind: "ready" }
  | { kind: "selectLoop"; loop: number }
  | { kind: "reveal"; location: Location; preserveFocus: boolean };
