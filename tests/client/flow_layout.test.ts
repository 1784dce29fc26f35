// The layout of flow graphs, on shapes that real kernels have and on very large ones.

import assert from "node:assert/strict";
import { it } from "node:test";
import { type Box, layOut, type Point, type Shape } from "../../client-vscode/src/webview/flow_layout";

/** A chain in which every third block may be skipped, and every tenth may leave for the last. */
function chain(count: number, loopOf: (block: number) => number | null = () => null): Shape {
  const blocks = Array.from({ length: count }, (_, index) => ({ loop: loopOf(index), width: 100, height: 50 }));
  const edges = blocks.flatMap((_, from) =>
    [from + 1, from % 3 === 0 ? from + 2 : count, from % 10 === 0 ? count - 1 : count].flatMap((to) =>
      to < count ? [{ from, to }] : [],
    ),
  );
  return { blocks, edges, loops: [] };
}

function holds(box: Box | undefined, point: Point | undefined, slack = 1): boolean {
  assert(box && point);
  return (
    point.x >= box.x - slack &&
    point.x <= box.x + box.width + slack &&
    point.y >= box.y - slack &&
    point.y <= box.y + box.height + slack
  );
}

function check(shape: Shape): void {
  const { blocks, loops, edges, size } = layOut(shape);
  blocks.forEach((a, index) => {
    assert(holds(size, { x: a.x + a.width, y: a.y + a.height }));
    const overlapping = blocks.filter(
      (b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height,
    );
    assert.equal(overlapping.length, 1);
    for (let loop = shape.blocks[index]?.loop ?? null; loop !== null; loop = shape.loops[loop]?.outer ?? null) {
      assert(holds(loops[loop], a), `block ${index} is in loop ${loop}`);
    }
  });
  shape.edges.forEach(({ from, to }, index) => {
    assert(holds(blocks[from], edges[index]?.at(0)) && holds(blocks[to], edges[index]?.at(-1)), `${from} to ${to}`);
  });
}

it("nests loops, with a block that loops to itself", () => {
  const shape = chain(8, (block) => (block === 3 ? 1 : block >= 2 && block <= 5 ? 0 : null));
  shape.loops.push({ head: 2, outer: null }, { head: 3, outer: 0 });
  shape.edges.push({ from: 5, to: 2 }, { from: 3, to: 3 }, { from: 3, to: 2 });
  check(shape);
});

it("lays out 2,000 blocks in one loop", () => {
  const shape = chain(2000, (block) => (block > 0 && block < 1999 ? 0 : null));
  shape.loops.push({ head: 1, outer: null });
  shape.edges.push({ from: 1998, to: 1 });
  check(shape);
});

it("lays out loops that nest 300 deep", () => {
  const shape = chain(600, (block) => Math.min(block, 599 - block));
  for (let head = 0; head < 300; ++head) {
    shape.loops.push({ head, outer: head === 0 ? null : head - 1 });
    shape.edges.push({ from: 599 - head, to: head });
  }
  check(shape);
});
