// What the resource panel and its webview say to each other.

import type { FunctionFigures, FunctionResources, Location, WorkgroupRun } from "./protocol";

export interface FileMessage {
  kind: "file";
  title: string;
  subtitle: string;
  functions: FunctionFigures[];
}

export type ToWebview =
  | FileMessage
  | { kind: "function"; resources: FunctionResources | null }
  | { kind: "workgroup"; run: WorkgroupRun | null };

export type FromWebview =
  | { kind: "ready" }
  | { kind: "setLaunch" }
  | { kind: "select"; name: string }
  | { kind: "reveal"; location: Location; preserveFocus: boolean };
