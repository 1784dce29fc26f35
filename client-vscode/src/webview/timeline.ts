// One trip of a loop: a row for each unit, accesses as bars from their issue to their wait, and the wave's stalls.

import type { Timeline, TimelineEvent, Unit } from "../flow_protocol";
import { element, hint, navigateWithArrows, onActivate } from "./dom";
import { reveal } from "./host";

const unitNames: Record<Unit, string> = {
  matrix: "Matrix",
  valu: "VALU",
  salu: "SALU",
  lds: "LDS",
  memory: "Memory",
  barrier: "Barrier",
};
const rowHeight = 14;
/** Accesses that are in flight together lie one under another, in a row up to this high. */
const tallestRow = 64;

/** For each event, the first lane that is free when it starts. */
function lanesOf(events: TimelineEvent[]): number[] {
  const ends: number[] = [];
  return events.map(({ start, end }) => {
    const free = ends.findIndex((last) => last <= start);
    const lane = free < 0 ? ends.length : free;
    ends[lane] = end;
    return lane;
  });
}

function bar(event: TimelineEvent, cycles: number, readout: HTMLElement): HTMLElement {
  const within = (time: number): number => Math.max(0, Math.min(cycles, time));
  const [start, end] = [within(event.start), within(event.end)];
  const node = element("span", {
    className: `bar ${event.type} ${event.unit}`,
    role: "listitem",
    ariaLabel: event.text,
  });
  node.style.left = `${(100 * start) / cycles}%`;
  node.style.width = `${(100 * (end - start)) / cycles}%`;
  node.style.setProperty("--done", `${end > start ? (100 * (within(event.done) - start)) / (end - start) : 100}%`);
  for (const name of ["focus", "mouseenter"]) {
    node.addEventListener(name, () => {
      readout.textContent = `Cycle ${event.start}: ${event.text}.`;
    });
  }
  onActivate(node, (preserveFocus) => {
    reveal(event.location, preserveFocus);
  });
  return node;
}

function row(name: string, events: TimelineEvent[], cycles: number, readout: HTMLElement): HTMLElement[] {
  const lanes = lanesOf(events);
  const count = Math.max(0, ...lanes) + 1;
  const height = Math.min(tallestRow, Math.max(rowHeight, count * 5));
  const bars = events.map((event, index) => {
    const node = bar(event, cycles, readout);
    node.style.top = `${((lanes[index] ?? 0) * height) / count}px`;
    node.style.height = `${Math.max(1, height / count - 1)}px`;
    return node;
  });
  navigateWithArrows(bars);
  const track = element("div", { className: "bars", role: "list", ariaLabel: name }, ...bars);
  track.style.height = `${height}px`;
  return events.length > 0 ? [element("span", { className: "unit" }, name), track] : [];
}

export function timelineView({ cycles, events, details, truncated }: Timeline): Node[] {
  const figures = element(
    "dl",
    {},
    ...details.flatMap(({ heading, text }) => [element("dt", {}, heading), element("dd", {}, text)]),
  );
  if (cycles === 0) {
    return [figures];
  }
  const readout = element(
    "p",
    { className: "readout" },
    "Point at a bar, or move to it. A pale end is time to spare before the wait.",
  );
  const rowOf = (name: string, has: (event: TimelineEvent) => boolean): HTMLElement[] =>
    row(
      name,
      events.filter((event) => event.end > 0 && event.start < cycles && has(event)),
      cycles,
      readout,
    );
  const rows = element(
    "div",
    { className: "rows" },
    ...rowOf("Stalls", ({ type }) => type === "stall"),
    ...Object.entries(unitNames).flatMap(([unit, name]) => [
      ...rowOf(name, (event) => event.unit === unit && event.type === "work"),
      ...rowOf(`${name} in flight`, (event) => event.unit === unit && event.type === "flight"),
    ]),
    ...rowOf("Inner loops", ({ type }) => type === "innerLoop"),
    element("span", { className: "unit hint" }, "Cycle"),
    element(
      "div",
      { className: "axis hint" },
      ...[0, 1, 2, 3, 4].map((part) => element("span", {}, String(Math.round((cycles * part) / 4)))),
    ),
  );
  return [
    element("div", { className: "timeline" }, rows),
    readout,
    ...(truncated ? [hint("The end of the trip is left out.")] : []),
    figures,
  ];
}
