// The flow graph: a box for each block, a frame around each loop, and lines between them.

import type { Flow, FlowBlock, FlowLoop } from "../flow_protocol";
import { element, navigateWithArrows, onActivate, redraw } from "./dom";
import { type Box, type Layout, layOut, type Point, type Shape } from "./flow_layout";
import { reveal } from "./host";

const blockWidth = 190;
const lineHeight = 16;
const severities = ["", "error", "warning", "information", "information"];

function placed(node: HTMLElement, box: Box | undefined): HTMLElement {
  Object.assign(
    node.style,
    box && { left: `${box.x}px`, top: `${box.y}px`, width: `${box.width}px`, height: `${box.height}px` },
  );
  return node;
}

function svg(tag: string, attributes: Record<string, string | number>): SVGElement {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    node.setAttribute(name, String(value));
  }
  return node;
}

/** Through the middle of each leg, with the corners rounded off, and an arrowhead at the end. */
function pathOf(points: Point[]): string {
  const [tip, before] = [points.at(-1), points.at(-2)];
  if (!tip || !before) {
    return "";
  }
  const legs = points.map(({ x, y }, index) => {
    const next = points[index + 1];
    return index === 0 ? `M${x} ${y}` : next ? `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}` : `L${x} ${y}`;
  });
  const angle = Math.atan2(before.y - tip.y, before.x - tip.x);
  const barb = (turn: number): string => `${tip.x + 7 * Math.cos(angle + turn)} ${tip.y + 7 * Math.sin(angle + turn)}`;
  return `${legs.join("")}M${barb(0.45)}L${tip.x} ${tip.y}L${barb(-0.45)}`;
}

function blockNode(block: FlowBlock): HTMLElement {
  const { title, figures, findings, cycles, stallCycles, ruledOut } = block;
  const worst = findings[0];
  const words = [title, ...figures, ...findings.map(({ code, message }) => `${code}: ${message}`)];
  const stalled = element("span", { className: "stalled" });
  stalled.style.width = `${cycles ? (100 * (stallCycles ?? 0)) / cycles : 0}%`;
  const node = element(
    "div",
    {
      className: `block ${ruledOut ? "ruled-out" : ""} ${severities[worst?.severity ?? 0] ?? ""}`,
      role: "listitem",
      title: words.join("\n"),
      ariaLabel: words.join(". "),
    },
    element("div", { className: "name" }, title),
    ...figures.map((figure) => element("div", {}, figure)),
    worst ? element("div", { className: "finding" }, [...new Set(findings.map(({ code }) => code))].join(", ")) : null,
    stalled,
  );
  onActivate(node, (preserveFocus) => {
    reveal(block.location, preserveFocus);
  });
  return node;
}

export function loopName({ location, cycles }: FlowLoop): string {
  return `Loop on line ${location.range.start.line + 1}${cycles === null ? "" : `: ~${cycles} cycles`}`;
}

export class FlowGraph {
  private readonly canvas = element("div", { className: "canvas", role: "list", ariaLabel: "Blocks" });
  readonly root = element("div", { className: "graph" }, this.canvas);
  private flow: Flow | undefined;
  private blocks: HTMLElement[] = [];
  private edges: SVGElement[] = [];
  private frames: HTMLElement[] = [];
  /** Most edits leave the shape as it was. */
  private laidOut: { shape: string; layout: Layout } | undefined;

  /** `onBlock` gets the block that the user has moved to within the graph. */
  constructor(private readonly onBlock: (block: FlowBlock) => void) {}

  show(flow: Flow): void {
    this.flow = flow;
    const layout = this.layoutOf(flow);
    const lines = svg("svg", { width: layout.size.width + 8, height: layout.size.height + 8, "aria-hidden": "true" });
    this.edges = flow.edges.map(({ taken, ruledOut }, index) =>
      svg("path", {
        d: pathOf(layout.edges[index] ?? []),
        class: `${taken ? "taken" : ""} ${ruledOut ? "ruled-out" : ""}`,
      }),
    );
    lines.append(...this.edges);
    this.frames = flow.loops.map((loop, index) =>
      placed(
        element("div", { className: "loop", title: loop.summary }, layout.loops[index] ? loopName(loop) : null),
        layout.loops[index],
      ),
    );
    this.blocks = flow.blocks.map((block, index) => {
      const node = placed(blockNode(block), layout.blocks[index]);
      node.addEventListener("focus", () => {
        this.mark(index);
        this.onBlock(block);
      });
      return node;
    });
    navigateWithArrows(this.blocks);
    redraw(this.canvas, lines, ...this.frames, ...this.blocks);
  }

  /** Marks the block that has this line, or the next one to start, and brings it into view. */
  follow(line: number): FlowBlock | undefined {
    const blocks = this.flow?.blocks ?? [];
    const distance = ({ lines }: FlowBlock): number =>
      lines && line <= lines.last ? Math.max(0, lines.first - line) : Infinity;
    const nearest = blocks.reduce((least, block) => Math.min(least, distance(block)), Infinity);
    const index = nearest === Infinity ? -1 : blocks.findIndex((block) => distance(block) === nearest);
    this.mark(index);
    this.blocks[index]?.scrollIntoView({ block: "nearest", inline: "nearest" });
    return blocks[index];
  }

  markLoop(loop: number): void {
    this.frames.forEach((frame, index) => frame.classList.toggle("current", index === loop));
  }

  set zoom(factor: number) {
    this.canvas.style.zoom = String(factor);
  }

  private mark(current: number): void {
    this.blocks.forEach((node, index) => {
      node.classList.toggle("current", index === current);
      node.tabIndex = index === Math.max(current, 0) ? 0 : -1;
    });
    this.flow?.edges.forEach(({ from, to }, index) =>
      this.edges[index]?.classList.toggle("current", from === current || to === current),
    );
  }

  private layoutOf({ blocks, edges, loops }: Flow): Layout {
    const shape: Shape = {
      // There is always room for a finding, so that one coming or going moves nothing.
      blocks: blocks.map(({ loop, figures }) => ({
        loop,
        width: blockWidth,
        height: (figures.length + 2) * lineHeight + 8,
      })),
      edges: edges.map(({ from, to }) => ({ from, to })),
      loops: loops.map(({ head, outer }) => ({ head, outer })),
    };
    const key = JSON.stringify(shape);
    if (this.laidOut?.shape !== key) {
      this.laidOut = { shape: key, layout: layOut(shape) };
    }
    return this.laidOut.layout;
  }
}
