// Why a function spills: its spills by kind, then a bar for each line whose values are live at the peak.

import type { LiveLine, Location, Spills } from "../protocol";
import { element, hint, navigateWithArrows, onActivate } from "./dom";
import { reveal } from "./host";

function leadingTo(node: HTMLElement, location: Location): HTMLElement {
  onActivate(node, (preserveFocus) => {
    reveal(location, preserveFocus);
  });
  return node;
}

function linkedSentence({ text, location }: { text: string; location: Location }): HTMLElement {
  return element("p", {}, leadingTo(element("span", { className: "link", role: "link", tabIndex: 0 }, text), location));
}

function part(className: string, registers: number, peak: number): HTMLElement {
  const node = element("span", { className });
  node.style.width = `${(100 * registers) / peak}%`;
  return node;
}

function lineRow({ origin, text, registers, spilled, location }: LiveLine, peak: number): HTMLElement {
  const row = element(
    "div",
    { className: "origin", role: "listitem", title: `${origin}\n${text}`.trim() },
    element("span", { className: "name" }, origin, text !== "" && element("code", {}, text)),
    element("span", { className: "share" }, part("held", registers - spilled, peak), part("spilled", spilled, peak)),
    element("span", { className: "figures" }, spilled > 0 ? `${registers} (${spilled} spilled)` : String(registers)),
  );
  return leadingTo(row, location);
}

export function spillSummary({ kinds, peak, lines, hint: advice }: Spills): Node[] {
  const rows = lines.map((line) => lineRow(line, peak.registers));
  navigateWithArrows(rows);
  const others = lines.reduce((rest, { registers }) => rest - registers, peak.registers);
  const notes = [others > 0 && `Other lines hold ${others} more.`, advice].filter(Boolean).join(" ");
  return [
    ...(kinds.length > 0 ? kinds.map(linkedSentence) : [element("p", {}, "It does not spill.")]),
    linkedSentence(peak),
    element("div", { className: "origins", role: "list", ariaLabel: "Lines whose values are live" }, ...rows),
    ...(notes === "" ? [] : [hint(notes)]),
  ];
}
