// The flow view's page: the timeline of one loop, over the graph of its function.

import "./style.css";
import "./flow.css";
import type { Flow, FlowBlock, ToFlowView } from "../flow_protocol";
import { element, hint, onActivate, redraw } from "./dom";
import { FlowGraph, loopName } from "./flow_graph";
import { send } from "./host";
import { timelineView } from "./timeline";

/** Two buttons, and the keys + and - within `area`. */
function zoomControls(
  area: HTMLElement,
  what: string,
  least: number,
  most: number,
  apply: (zoom: number) => void,
): HTMLElement {
  let zoom = 1;
  const change = (sign: string): void => {
    zoom = Math.max(least, Math.min(most, sign === "+" ? zoom * 1.5 : zoom / 1.5));
    apply(zoom);
  };
  area.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
    if ((key === "+" || key === "-") && !ctrlKey && !metaKey) {
      change(key);
    }
  });
  const button = (sign: string, verb: string): HTMLElement => {
    const node = element(
      "span",
      { className: "link zoom", role: "button", tabIndex: 0, ariaLabel: `${verb} ${what}` },
      sign,
    );
    onActivate(node, () => {
      change(sign);
    });
    return node;
  };
  return element("span", {}, button("-", "Shrink"), button("+", "Enlarge"));
}

let flow: Flow | null = null;
const title = element("h1", { className: "name" });
const notes = element("div", {});
const loops = element("select", { ariaLabel: "Loop" });
const summary = element("span", {});
const trip = element("div", {});
const tripSection = element("section", { ariaLabel: "One trip" });
const graph = new FlowGraph(selectLoopOf);
const graphSection = element("section", { className: "grows", ariaLabel: "Flow graph" });

tripSection.append(
  element(
    "h3",
    {},
    "One trip",
    zoomControls(tripSection, "the timeline", 1, 64, (zoom) => {
      trip.style.setProperty("--zoom", String(zoom));
    }),
  ),
  element("p", {}, loops, summary),
  trip,
);
graphSection.append(
  element(
    "h3",
    {},
    "Flow graph",
    zoomControls(graphSection, "the graph", 0.08, 1.5, (zoom) => {
      graph.zoom = zoom;
    }),
  ),
  graph.root,
);
document.body.append(element("main", {}, title, notes, tripSection, graphSection));

function selectLoop(loop: number): void {
  loops.selectedIndex = loop;
  summary.textContent = ` ${flow?.loops[loop]?.summary ?? ""}`;
  graph.markLoop(loop);
  send({ kind: "selectLoop", loop });
}

function selectLoopOf(block: FlowBlock | undefined): void {
  if (typeof block?.loop === "number" && block.loop !== loops.selectedIndex) {
    selectLoop(block.loop);
  }
}

function showFlow(next: Flow | null, why: string, line: number | undefined): void {
  const cycles = next?.loops.map((loop) => loop.cycles ?? 0) ?? [];
  const isSame = next?.name === flow?.name && next?.loops.length === flow?.loops.length;
  const kept = isSame ? loops.selectedIndex : cycles.indexOf(Math.max(...cycles));
  flow = next;
  title.textContent = next?.title ?? "";
  title.title = next?.name ?? "";
  tripSection.hidden = cycles.length === 0;
  graphSection.hidden = !next;
  notes.replaceChildren(
    ...[
      !next && why,
      next && !next.hasEstimate && "There is no estimate of cycles for this GPU.",
      next?.truncated && `Only the first ${next.blocks.length} blocks are drawn.`,
    ].flatMap((text) => (text ? [hint(text)] : [])),
  );
  if (!next) {
    return;
  }
  if (!isSame) {
    trip.replaceChildren();
  }
  loops.replaceChildren(...next.loops.map((loop) => element("option", {}, loopName(loop))));
  graph.show(next);
  const block = graph.follow(line ?? -1);
  if (cycles.length > 0) {
    selectLoop(block?.loop ?? kept);
  }
}

loops.addEventListener("change", () => {
  selectLoop(loops.selectedIndex);
  graph.follow(flow?.loops[loops.selectedIndex]?.location.range.start.line ?? -1);
});

window.addEventListener("message", ({ data }: MessageEvent<ToFlowView>) => {
  if (data.kind === "flow") {
    showFlow(data.flow, data.why, data.line);
  } else if (data.kind === "cursor") {
    selectLoopOf(graph.follow(data.line));
  } else if (data.loop === loops.selectedIndex) {
    redraw(trip, ...(data.timeline ? timelineView(data.timeline) : []));
  }
});
showFlow(null, "", undefined);
send({ kind: "ready" });
