// Places a flow graph. dagre takes far more than twice as long for twice the nodes, so it only ever gets a few dozen: each
// loop is laid out alone, and is then one node of the code around it. Long code is cut into stretches in the same way.

import { graphlib, layout } from "@dagrejs/dagre";

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

export interface Shape {
  blocks: { loop: number | null; width: number; height: number }[];
  edges: { from: number; to: number }[];
  /** An outer loop comes before its inner ones. */
  loops: { head: number; outer: number | null }[];
}

export interface Layout {
  size: Box;
  blocks: Box[];
  /** None for a loop that has no block among these. */
  loops: (Box | undefined)[];
  edges: Point[][];
}

export const loopTitleHeight = 22;
const loopMargin = 10;
const mostInOneLayout = 24;

/** A block, a loop or a stretch. Its box is first relative to its parent's, and in the end absolute. */
interface Item {
  box: Box;
  /** Its first block, by which siblings are ordered. */
  order: number;
  isLoop: boolean;
  parent?: Item;
  children: Item[];
  /** The lines within it, by the keys of their ends. */
  lines: Map<string, Line>;
}

/** An end that is a number stands for all outside: it is the block that the line is on its way to. */
interface Line {
  from: Item | number;
  to: Item | number;
  points: Point[];
}

function item(order: number, isLoop = false, width = 0, height = 0): Item {
  return { box: { x: 0, y: 0, width, height }, order, isLoop, children: [], lines: new Map() };
}

function adopt(parent: Item, children: Item[]): Item {
  for (const child of children) {
    child.parent = parent;
    parent.children.push(child);
  }
  return parent;
}

function cutIntoStretches(group: Item): void {
  group.children.sort((a, b) => a.order - b.order);
  while (group.children.length > mostInOneLayout * 1.5) {
    const children = group.children.splice(0);
    while (children.length > 0) {
      const stretch = children.splice(0, mostInOneLayout);
      adopt(group, [adopt(item(stretch[0]?.order ?? 0), stretch)]);
    }
  }
}

function pathToRoot(start: Item | undefined): Item[] {
  const path: Item[] = [];
  for (let step = start; step; step = step.parent) {
    path.push(step);
  }
  return path;
}

function keyOf(end: Item | number, side: string): string {
  return typeof end === "number" ? `${side}${end}` : `item${end.order}`;
}

/** The line that an edge takes through each group, from its source up and then down to its target. */
function route(source: Item | undefined, target: Item | undefined, block: number): [Item, Line][] {
  const [up, down] = [pathToRoot(source), pathToRoot(target)];
  while (up.length > 1 && down.length > 1 && up.at(-1) === down.at(-1)) {
    up.pop();
    down.pop();
  }
  const through = (group: Item | undefined, from: Item | number, to: Item | number): [Item, Line][] => {
    const key = `${keyOf(from, "in")} ${keyOf(to, "out")}`;
    const line = group?.lines.get(key) ?? { from, to, points: [] };
    group?.lines.set(key, line);
    return group ? [[group, line]] : [];
  };
  const [left, entered] = [up.pop(), down.pop()];
  return [
    ...up.flatMap((step) => through(step.parent, step, block)),
    ...(left && entered ? through(left.parent, left, entered) : []),
    ...down.reverse().flatMap((step) => through(step.parent, block, step)),
  ];
}

/** From a block to itself, within the gap between two blocks. */
function roundTheSide({ x, y, width, height }: Box): Point[] {
  const [side, out, low, high] = [x + width, x + width + 20, y + height * 0.8, y + height * 0.2];
  return [
    { x: side, y: low },
    { x: out, y: low },
    { x: out, y: high },
    { x: side, y: high },
  ];
}

function arrange(group: Item): void {
  const margin = group.isLoop ? loopMargin : 0;
  const top = group.isLoop ? loopTitleHeight : 0;
  const graph = new graphlib.Graph();
  graph.setGraph({ nodesep: 24, edgesep: 10, ranksep: 24, marginx: margin });
  const labels = new Map(group.children.map((child) => [child, { ...child.box }]));
  for (const [child, label] of labels) {
    graph.setNode(keyOf(child, ""), label);
  }
  const [first, last] = [group.children[0], group.children.at(-1)];
  const edges = new Map<Line, { points?: Point[] }>();
  for (const line of group.lines.values()) {
    const [from, to] = [keyOf(line.from, "in"), keyOf(line.to, "out")];
    // Lines come in above the first child, and leave below the last.
    if (typeof line.from === "number" && first && !graph.hasNode(from)) {
      graph.setNode(from, { width: 1, height: 1 }).setEdge(from, keyOf(first, ""), { weight: 1 });
    }
    if (typeof line.to === "number" && last && !graph.hasNode(to)) {
      graph.setNode(to, { width: 1, height: 1 }).setEdge(keyOf(last, ""), to, { weight: 1 });
    }
    const label = { weight: 2, points: [] };
    edges.set(line, label);
    if (from !== to) {
      graph.setEdge(from, to, label);
    }
  }
  layout(graph);
  for (const [child, { x, y, width, height }] of labels) {
    Object.assign(child.box, { x: x - width / 2, y: top + y - height / 2 });
  }
  for (const [line, { points = [] }] of edges) {
    line.points =
      line.from === line.to && typeof line.to !== "number"
        ? roundTheSide(line.to.box)
        : points.map(({ x, y }) => ({ x, y: top + y }));
  }
  const corners = [
    ...group.children.map(({ box }) => ({ x: box.x + box.width, y: box.y + box.height })),
    ...[...edges.keys()].flatMap(({ points }) => points),
  ];
  group.box.width = corners.reduce((most, { x }) => Math.max(most, x), 0) + margin;
  group.box.height = corners.reduce((most, { y }) => Math.max(most, y), 0) + margin;
}

/** Where a line meets a group, the group's own line goes on, so that end of it is dropped. */
function pointsOf([group, { from, to, points }]: [Item, Line]): Point[] {
  const isGroup = (end: Item | number): boolean => typeof end !== "number" && end.children.length > 0;
  return points
    .slice(isGroup(from) ? 1 : 0, isGroup(to) ? -1 : undefined)
    .map(({ x, y }) => ({ x: x + group.box.x, y: y + group.box.y }));
}

export function layOut(shape: Shape): Layout {
  const root = item(0);
  const blocks = shape.blocks.map(({ width, height }, index) => item(index, false, width, height));
  const loops = shape.loops.map(({ head }) => (head < blocks.length ? item(head, true) : undefined));
  const groupOf = (loop: number | null | undefined): Item => loops[loop ?? -1] ?? root;
  blocks.forEach((block, index) => adopt(groupOf(shape.blocks[index]?.loop), [block]));
  loops.forEach((loop, index) => loop && adopt(groupOf(shape.loops[index]?.outer), [loop]));
  for (const group of [root, ...loops]) {
    if (group) {
      cutIntoStretches(group);
    }
  }
  const routes = shape.edges.map(({ from, to }) => route(blocks[from], blocks[to], to));

  const outerFirst = [root];
  for (const group of outerFirst) {
    outerFirst.push(...group.children);
  }
  outerFirst
    .filter(({ children }) => children.length > 0)
    .reverse()
    .forEach(arrange);
  for (const { box, parent } of outerFirst) {
    box.x += parent?.box.x ?? 0;
    box.y += parent?.box.y ?? 0;
  }
  return {
    size: root.box,
    blocks: blocks.map(({ box }) => box),
    loops: loops.map((loop) => loop?.box),
    edges: routes.map((lines) => lines.flatMap(pointsOf)),
  };
}
