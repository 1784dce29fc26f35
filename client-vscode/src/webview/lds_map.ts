// The map of LDS: a row for each stretch between barriers, with the bytes that it writes over those that it reads.

import type { ByteRange, Coverage, Stretch, WorkgroupRun } from "../protocol";
import { element, hint, navigateWithArrows, onActivate } from "./dom";
import { reveal, send } from "./host";

const mostRangesInWords = 3;

function placed(className: string, { begin, end }: ByteRange, scale: number): HTMLElement {
  const node = element("span", { className });
  node.style.left = `${(100 * begin) / scale}%`;
  node.style.width = `${(100 * (end - begin)) / scale}%`;
  return node;
}

function coverageText({ bytes, ranges }: Coverage): string {
  if (bytes === 0) {
    return "nothing";
  }
  const drawn = ranges.reduce((sum, { begin, end }) => sum + end - begin, 0);
  return ranges.length > mostRangesInWords || drawn > bytes
    ? `${bytes} of the bytes from ${ranges[0]?.begin ?? 0} to ${(ranges.at(-1)?.end ?? 1) - 1}`
    : `bytes ${ranges.map(({ begin, end }) => `${begin} to ${end - 1}`).join(", ")}`;
}

function labelOf({ afterBarrier, location }: Stretch): string {
  return afterBarrier ? `After line ${location.range.start.line + 1}` : "From the start";
}

function inWords(stretch: Stretch): string {
  return `${labelOf(stretch)}: writes ${coverageText(stretch.written)}; reads ${coverageText(stretch.read)}.`;
}

function row(stretch: Stretch, available: number, scale: number, readout: HTMLElement): HTMLElement {
  const words = inWords(stretch);
  const node = element(
    "div",
    { className: "stretch", role: "listitem", ariaLabel: words },
    element("span", {}, labelOf(stretch)),
    element(
      "span",
      { className: "bytes" },
      ...stretch.written.ranges.map((range) => placed("written", range, scale)),
      ...stretch.read.ranges.map((range) => placed("read", range, scale)),
      available > 0 && available < scale && placed("available", { begin: available, end: available }, scale),
    ),
  );
  for (const event of ["focus", "mouseenter"]) {
    node.addEventListener(event, () => {
      readout.textContent = words;
    });
  }
  onActivate(node, (preserveFocus) => {
    reveal(stretch.location, preserveFocus);
  });
  return node;
}

function summary({ workgroupSize, waves, isGuess, accesses, decided, neededLds }: WorkgroupRun): HTMLElement {
  const link = element("span", { className: "link", role: "button", tabIndex: 0 }, "Set the launch");
  onActivate(link, () => {
    send({ kind: "setLaunch" });
  });
  const size = workgroupSize.filter((_, axis) => axis === 0 || workgroupSize.slice(axis).some((side) => side > 1));
  return element(
    "p",
    {},
    `A workgroup of ${size.join(" × ")} in ${waves === 1 ? "1 wave" : `${waves} waves`}${isGuess ? ", a guess" : ""}. `,
    `${decided} of ${accesses} ${accesses === 1 ? "access" : "accesses"} decided. `,
    neededLds > 0 && `Needs at least ${neededLds} bytes. `,
    link,
  );
}

export function ldsMap(run: WorkgroupRun): Node[] {
  const { stretches } = run;
  const available = (run.declaredLds ?? 0) + (run.dynamicLds ?? 0);
  const ends = stretches.flatMap(({ written, read }) => [written, read].map(({ ranges }) => ranges.at(-1)?.end ?? 0));
  const scale = Math.max(1, available, ...ends);
  const gaps = [
    run.decided < run.accesses && "Accesses that are not decided may be missing.",
    run.shortfall !== null &&
      `Not all is mapped: at line ${run.shortfall.location.range.start.line + 1}, ${run.shortfall.reason}.`,
    run.truncated && "Later stretches are left out.",
  ].flatMap((text) => (text ? [hint(text)] : []));
  if (!ends.some((end) => end > 0)) {
    return [summary(run), ...gaps];
  }
  const readout = element("p", { className: "readout" }, "Point at a row, or move to it, for its bytes.");
  const rows = stretches.map((stretch) => row(stretch, available, scale, readout));
  navigateWithArrows(rows);
  const key = element(
    "span",
    {},
    element("span", { className: "written" }),
    "written",
    element("span", { className: "read" }),
    "read",
    available > 0 && available < scale && ` ┃ ${available} given`,
  );
  const axis = element(
    "div",
    { className: "axis hint" },
    element("span", {}, "0"),
    key,
    element("span", {}, `${scale} bytes`),
  );
  return [
    summary(run),
    element("div", { className: "stretches", role: "list", ariaLabel: "Stretches between barriers" }, ...rows),
    axis,
    readout,
    ...gaps,
  ];
}
