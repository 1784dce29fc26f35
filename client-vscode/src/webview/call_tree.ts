// The call tree. Each frame is a bar that starts where its caller's ends, against a line at the declared size.

import type { CallRow, DeclaredSize, Stack } from "../protocol";
import { element, hint, navigateWithArrows, onActivate } from "./dom";
import { reveal } from "./host";

/** Deeper rows keep this indent, so that their names stay readable. */
const deepestIndent = 8;

function placed(className: string, start: number, size: number, scale: number): HTMLElement {
  const node = element("span", { className });
  node.style.left = `${(100 * start) / scale}%`;
  node.style.width = `${(100 * size) / scale}%`;
  return node;
}

function track({ offset, frameSize }: CallRow, declared: DeclaredSize | null, scale: number): HTMLElement {
  const end = offset + (frameSize ?? 0);
  const overflowStart = Math.max(offset, declared?.size ?? end);
  return element(
    "span",
    { className: "track" },
    offset > 0 && placed("callers", 0, offset, scale),
    end > offset && placed("frame", offset, end - offset, scale),
    end > overflowStart && placed("overflow", overflowStart, end - overflowStart, scale),
    declared && placed("declared", declared.size, 0, scale),
  );
}

function figures({ offset, frameSize, depth }: CallRow): string {
  if (frameSize === null) {
    return "–";
  }
  return depth === 0 ? String(frameSize) : `+${frameSize} = ${offset + frameSize}`;
}

function treeRow(call: CallRow, declared: DeclaredSize | null, scale: number): HTMLElement {
  const name = element("span", { className: "name", title: call.name }, call.name);
  const label = element("span", { className: "label" }, name, call.note && element("small", {}, call.note));
  label.style.paddingLeft = `${Math.min(call.depth, deepestIndent)}em`;
  const row = element(
    "div",
    { className: call.deepest ? "call deepest" : "call", role: "treeitem" },
    element("span", { className: "marker", ariaLabel: call.deepest ? "deepest path" : null }, call.deepest && "◆"),
    label,
    track(call, declared, scale),
    element("span", { className: "figures" }, figures(call)),
  );
  row.ariaLevel = String(call.depth + 1);
  onActivate(row, (preserveFocus) => {
    reveal(call.location, preserveFocus);
  });
  return row;
}

function summary({ size, lowerBound, declared }: Stack): HTMLElement {
  const need = size === null ? "Its need is unknown" : `Needs ${lowerBound ? "at least " : ""}${size} bytes per lane`;
  if (!declared) {
    return element("p", {}, `${need}.`);
  }
  const link = element("span", { className: "link", role: "link", tabIndex: 0 }, declared.name);
  onActivate(link, (preserveFocus) => {
    reveal(declared.location, preserveFocus);
  });
  const shortfall = (size ?? 0) - declared.size;
  const verdict = shortfall > 0 && element("strong", { className: "short" }, ` ${shortfall} too few.`);
  return element("p", {}, `${need}; `, link, ` declares ${declared.size}.`, verdict);
}

export function callTree(stack: Stack): Node[] {
  if (stack.size === 0 && stack.calls.length === 1) {
    return [summary(stack)];
  }
  const ends = stack.calls.map(({ offset, frameSize }) => offset + (frameSize ?? 0));
  const scale = Math.max(1, stack.size ?? 0, stack.declared?.size ?? 0, ...ends);
  const rows = stack.calls.map((call) => treeRow(call, stack.declared, scale));
  navigateWithArrows(rows);
  const key = ["◆ deepest path", stack.declared && "┃ declared size", stack.truncated && "the tree is cut short"];
  return [
    summary(stack),
    element("div", { className: "calls", role: "tree", ariaLabel: "Call tree" }, ...rows),
    hint(key.filter(Boolean).join(" · ")),
  ];
}
