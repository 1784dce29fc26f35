// The registers at a function's entry, one cell each. A cell with two roles shows both, since that is where faults arise.

import type { EntryRegister } from "../protocol";
import { element, hint, navigateWithArrows, onActivate } from "./dom";
import { reveal } from "./host";

/** Cells come in the aligned fours in which an SRSRC is placed. */
const groupSize = 4;

function spelling({ file, first, count }: EntryRegister): string {
  return count === 1 ? `${file}${first}` : `${file}[${first}:${first + count - 1}]`;
}

function cell(file: EntryRegister["file"], index: number, registers: EntryRegister[]): HTMLElement {
  const holders = registers.filter(({ first, count }) => first <= index && index < first + count);
  const title = holders.map(({ label }) => label).join(", ");
  const roles = new Set(holders.map(({ role }) => role));
  const stripes = [...roles].map((role) => element("span", { className: `swatch ${role}` }));
  const node = element(
    "span",
    { className: holders.length > 0 ? "register used" : "register", title },
    `${file}${index}`,
    element("span", { className: "stripes" }, ...stripes),
  );
  node.addEventListener("click", () => {
    reveal(holders.at(-1)?.location, false);
  });
  return node;
}

function cells(file: EntryRegister["file"], all: EntryRegister[]): HTMLElement {
  const registers = all.filter((register) => register.file === file);
  const groups = new Set<number>();
  for (const { first, count } of registers) {
    for (let index = first; index < first + count; index++) {
      groups.add(index - (index % groupSize));
    }
  }
  const group = (start: number): HTMLElement =>
    element("span", {}, ...Array.from({ length: groupSize }, (_, index) => cell(file, start + index, registers)));
  const map = element("div", { className: "registers" }, ...[...groups].sort((a, b) => a - b).map(group));
  map.ariaHidden = "true"; // The legend says the same in words.
  return map;
}

function legendItem(register: EntryRegister): HTMLElement {
  const item = element(
    "li",
    {},
    element("span", { className: `swatch ${register.role}` }),
    element("span", { className: "name" }, spelling(register)),
    ` ${register.label}`,
  );
  onActivate(item, (preserveFocus) => {
    reveal(register.location, preserveFocus);
  });
  return item;
}

export function registerMap(registers: EntryRegister[]): Node[] {
  if (registers.length === 0) {
    return [hint("Nothing is known to arrive in registers.")];
  }
  const items = registers.map(legendItem);
  navigateWithArrows(items);
  return [
    cells("s", registers),
    cells("v", registers),
    element("ul", { className: "legend", ariaLabel: "Entry registers" }, ...items),
  ];
}
