// The messages that wavelens adds to LSP, as docs/protocol.md describes them. Types only, so the webview shares them.

import type { Flow, LineStall, Timeline } from "./flow_protocol";

export interface Position {
  line: number;
  character: number;
}

export interface Location {
  uri: string;
  range: { start: Position; end: Position };
}

/** Zero-based, with both ends included. */
export interface LineSpan {
  first: number;
  last: number;
}

export interface Target {
  triple: string;
  cpu: string;
  features: string;
  waveSize: number | null;
  origin: string;
}

export interface Analysed {
  uri: string;
  version: number;
  target: Target | null;
  amdgpu: boolean;
  hasErrors: boolean;
  /** The URIs of the other files that were assembled with it. */
  includes: string[];
}

export interface Gpu {
  name: string;
  family: string;
  waveSizes: number[];
  xnack: boolean;
}

export interface FunctionFigures {
  /** Its symbol, by which requests name it. */
  name: string;
  shortName: string;
  demangledName: string;
  spills: number;
  kind: string;
  location: Location;
  lines: LineSpan;
  frameSize: number | null;
  backendStackSize: number | null;
  scratchSize: number | null;
  unbounded: string[];
  vgprs: number | null;
  agprs: number | null;
  sgprs: number | null;
  registersAreLowerBound: boolean;
  ldsSize: number | null;
  /** With what the launch adds. */
  ldsTotal: number | null;
  ldsIsLowerBound: boolean;
  occupancy: number | null;
  occupancyIsUpperBound: boolean;
}

export interface Resources {
  functions: FunctionFigures[];
}

export interface CallRow {
  name: string;
  depth: number;
  location: Location;
  /** Bytes of stack below this frame. */
  offset: number;
  frameSize: number | null;
  deepest: boolean;
  note: string | null;
}

export interface DeclaredSize {
  name: string;
  size: number;
  location: Location;
}

export interface Stack {
  size: number | null;
  lowerBound: boolean;
  declared: DeclaredSize | null;
  calls: CallRow[];
  truncated: boolean;
}

export interface EntryRegister {
  file: "s" | "v";
  first: number;
  count: number;
  role: "srsrc" | "gitPointer" | "waveOffset" | "input";
  label: string;
  location: Location;
}

export interface LivePoint {
  instruction: number;
  location: Location;
  vgprs: number;
  agprs: number;
  /** VGPRs plus AGPRs where they share one file; the occupancy steps then apply to this. */
  unified: number | null;
  sgprs: number;
}

export interface OccupancyStep {
  /** The most VGPRs with which this many waves fit. */
  vgprs: number;
  waves: number;
}

export interface ResourceLimit {
  resource: "vgprs" | "sgprs" | "lds" | "workgroupSize";
  /** What a wave is given; for LDS and the workgroup size, what a workgroup has. */
  amount: number;
  /** How many waves this resource alone would allow. */
  waves: number;
  limiting: boolean;
}

export interface Occupancy {
  waves: number;
  mostWaves: number;
  upperBound: boolean;
  limitedBy: "hardware" | "attributes" | ResourceLimit["resource"];
  nextStep: string | null;
  limits: ResourceLimit[];
}

export interface LiveLine {
  origin: string;
  /** The line itself, or empty. */
  text: string;
  registers: number;
  spilled: number;
  location: Location;
}

export interface Spills {
  kinds: { text: string; location: Location }[];
  peak: { text: string; registers: number; location: Location };
  lines: LiveLine[];
  hint: string | null;
}

export interface FunctionResources {
  name: string;
  occupancy: Occupancy | null;
  stack: Stack;
  entryRegisters: EntryRegister[];
  live: LivePoint[];
  occupancySteps: OccupancyStep[];
  spills: Spills | null;
}

/** Without its end. */
export interface ByteRange {
  begin: number;
  end: number;
}

export interface Coverage {
  bytes: number;
  /** Where there are many, the narrowest gaps are closed. */
  ranges: ByteRange[];
}

export interface Stretch {
  afterBarrier: boolean;
  location: Location;
  written: Coverage;
  read: Coverage;
}

export interface WorkgroupRun {
  workgroupSize: number[];
  isGuess: boolean;
  waves: number;
  declaredLds: number | null;
  dynamicLds: number | null;
  neededLds: number;
  accesses: number;
  decided: number;
  shortfall: { reason: string; location: Location } | null;
  stretches: Stretch[];
  truncated: boolean;
}

export interface Workgroup {
  options: { workgroupSize: number[] | null; dynamicLds: number | null; args: Record<string, string> };
  run: WorkgroupRun | null;
}

export interface GeneratedAssembly {
  text: string;
  functions: { name: string; source: LineSpan; assembly: LineSpan }[];
  lines: { source: number; assembly: number }[];
  /** The functions that did not compile. */
  missing: string[];
}

export interface MetadataNode {
  name: string;
  value: string | null;
  meaning: string | null;
  location: Location | null;
  /** Null where a large file's are left to be asked for by their path. */
  children: MetadataNode[] | null;
}

export interface RunLine {
  line: number;
  command: string;
  /** The options of it that count. */
  summary: string;
}

/** A code object or a module of bitcode in a file. */
export interface Member {
  /** Empty for the file itself. */
  name: string;
  gpu: string | null;
  error: string | null;
}

export interface MemberKernels {
  member: string;
  language: string;
  error: string | null;
  kernels: { symbol: string; name: string }[];
}

interface DocumentParams {
  textDocument: { uri: string };
}

export interface Requests {
  "wavelens/gpus": { params: object; result: Gpu[] };
  "wavelens/newKernel": { params: { cpu: string }; result: { snippet: string } };
  "wavelens/resources": { params: DocumentParams; result: Resources | null };
  "wavelens/functionResources": { params: DocumentParams & { name: string }; result: FunctionResources | null };
  "wavelens/workgroup": { params: DocumentParams & { name: string }; result: Workgroup | null };
  "wavelens/flow": {
    params: DocumentParams & { line: number | undefined; name: string | undefined };
    result: Flow | null;
  };
  "wavelens/timeline": { params: DocumentParams & { name: string; loop: number }; result: Timeline | null };
  "wavelens/stalls": { params: DocumentParams; result: LineStall[] | null };
  "wavelens/generatedAssembly": { params: DocumentParams; result: GeneratedAssembly | null };
  "wavelens/metadata": { params: DocumentParams & { path: number[] }; result: MetadataNode[] | null };
  "wavelens/runLines": { params: DocumentParams; result: RunLine[] | null };
  "wavelens/members": { params: { uri: string }; result: Member[] };
  "wavelens/kernels": { params: { uri: string; gpu: string }; result: MemberKernels[] };
  "wavelens/listing": { params: { uri: string; member: string }; result: { text: string } };
}
