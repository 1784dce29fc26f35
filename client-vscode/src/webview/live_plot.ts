// Live registers along a function, with a line at each VGPR count past which fewer waves fit.

import uPlot from "uplot";
import type { LivePoint } from "../protocol";
import { element, hint, indexAfterKey, onActivate } from "./dom";
import { reveal } from "./host";
import { drawLevels, font, themed, type Level } from "./plot_levels";

const height = 220;
const stepLabelWidth = 72;
const headroom = 1.12;
const wholeNumberSteps = [1, 10, 100, 1e3, 1e4, 1e5, 1e6].flatMap((power) => [power, 2 * power, 5 * power]);

const files = [
  { key: "vgprs", label: "VGPRs", colour: "charts-blue", dash: [] },
  { key: "agprs", label: "AGPRs", colour: "charts-purple", dash: [8, 3] },
  { key: "unified", label: "VGPRs + AGPRs", colour: "charts-red", dash: [] },
  { key: "sgprs", label: "SGPRs", colour: "charts-green", dash: [3, 2] },
] as const;

function axis(label: string): uPlot.Axis {
  const faint = { stroke: "#8882", width: 1 };
  return {
    label,
    labelSize: 16,
    size: 40,
    incrs: wholeNumberSteps,
    stroke: themed("foreground"),
    font: font(),
    labelFont: font(),
    grid: faint,
    ticks: faint,
  };
}

function peakOf(points: LivePoint[], key: (typeof files)[number]["key"]): number {
  return Math.max(...points.map((point) => point[key] ?? 0));
}

function filesInUse(points: LivePoint[]): (typeof files)[number][] {
  const usesAgprs = peakOf(points, "agprs") > 0;
  return files.filter(({ key }) => key === "vgprs" || key === "sgprs" || (usesAgprs && peakOf(points, key) > 0));
}

/** The first point with the most vector registers, which are what occupancy depends on. */
function vectorPeakOf(points: LivePoint[]): { point: LivePoint | undefined; count: number } {
  const countOf = ({ vgprs, agprs, unified }: LivePoint): number => unified ?? Math.max(vgprs, agprs);
  const count = Math.max(...points.map(countOf));
  return { point: points.find((point) => countOf(point) === count), count };
}

function createPlot(points: LivePoint[], levels: Level[], width: number): uPlot {
  const shown = filesInUse(points);
  const peak = vectorPeakOf(points);
  const needed = Math.max(peak.count, levels.find(({ kind }) => kind === "allocated")?.vgprs ?? 0);
  const nextLevel = levels.find(({ kind, vgprs }) => kind !== "allocated" && vgprs >= needed)?.vgprs ?? 0;
  const marker = element("span", { className: "peak", title: `The peak: ${peak.count} live. Click to go there.` });
  marker.addEventListener("click", (event) => {
    event.stopPropagation();
    reveal(peak.point?.location, false);
  });
  const top = Math.max(1, needed, nextLevel, ...shown.map(({ key }) => peakOf(points, key)));
  const lineOf = (index: number | null): number | undefined => points[index ?? -1]?.location.range.start.line;
  const options: uPlot.Options = {
    width,
    height,
    padding: [8, stepLabelWidth, 0, 0],
    scales: { x: { time: false }, y: { range: [0, top * headroom] } },
    axes: [axis("instruction"), axis("live registers")],
    cursor: { y: false, drag: { x: false, y: false } },
    series: [
      { label: "Line", value: (_plot, _value, _series, index) => (lineOf(index) ?? NaN) + 1 || "--" },
      ...shown.map(({ label, colour, dash }) => ({
        label,
        stroke: themed(colour),
        dash: [...dash],
        width: 1.5,
        paths: uPlot.paths.stepped?.({ align: 1 }),
        points: { show: points.length === 1 },
      })),
    ],
    hooks: {
      drawAxes: [
        (plot) => {
          drawLevels(plot, levels, uPlot.pxRatio);
          marker.style.left = `${plot.valToPos((peak.point?.instruction ?? 0) + 1, "x")}px`;
          marker.style.top = `${plot.valToPos(peak.count, "y")}px`;
        },
      ],
    },
  };
  const columns = shown.map(({ key }) => points.map((point) => point[key]));
  const plot = new uPlot(options, [points.map(({ instruction }) => instruction + 1), ...columns]);
  plot.over.append(marker);
  return plot;
}

function peakSummary(points: LivePoint[]): HTMLElement {
  const counts = filesInUse(points).map(({ key, label }) => `${label} ${peakOf(points, key)}`);
  const location = vectorPeakOf(points).point?.location;
  const line = (location?.range.start.line ?? 0) + 1;
  const link = element("span", { className: "link", role: "link", tabIndex: 0 }, `the peak at line ${line}`);
  onActivate(link, (preserveFocus) => {
    reveal(location, preserveFocus);
  });
  return element("p", {}, `Most live at once: ${counts.join(", ")}. ● marks `, link, ".");
}

function capHint(levels: Level[]): HTMLElement[] {
  const cap = levels.find(({ kind }) => kind === "cap");
  return cap ? [hint(`${cap.label}. In the shaded band, fewer VGPRs alone give no more waves.`)] : [];
}

/** Lets the arrow keys move the plot's cursor, and a click or Enter go to the instruction under it. */
function makeInteractive(plot: uPlot, points: LivePoint[]): void {
  const area = Object.assign(plot.over, { tabIndex: 0, role: "slider", ariaLabel: "Live registers by instruction" });
  area.addEventListener("keydown", (event) => {
    const index = indexAfterKey(event.key, plot.cursor.idx ?? -1, points.length);
    const point = points[index ?? -1];
    if (point) {
      event.preventDefault();
      plot.setCursor({ left: plot.valToPos(point.instruction + 1, "x"), top: 0 });
      area.ariaValueText = `Instruction ${point.instruction + 1}: ${point.vgprs} VGPRs, ${point.sgprs} SGPRs`;
    }
  });
  onActivate(area, (preserveFocus) => {
    reveal(points[plot.cursor.idx ?? -1]?.location, preserveFocus);
  });
}

export class LivePlot {
  readonly root = element("div", { className: "plot" });
  private plot: uPlot | undefined;
  private points: LivePoint[] = [];
  private levels: Level[] = [];

  constructor() {
    new ResizeObserver(() => {
      if (this.plot && this.plot.width !== this.root.clientWidth) {
        this.plot.setSize({ width: this.root.clientWidth, height });
      }
    }).observe(this.root);
    // VS Code changes the theme by rewriting the variables on the root element.
    new MutationObserver(() => {
      this.show(this.points, this.levels);
    }).observe(document.documentElement, { attributeFilter: ["style"] });
  }

  show(points: LivePoint[], levels: Level[]): void {
    this.points = points;
    this.levels = levels;
    this.plot?.destroy();
    this.plot = undefined;
    if (points.length === 0) {
      this.root.replaceChildren(hint("Liveness is not known for this function."));
      return;
    }
    this.plot = createPlot(points, levels, this.root.clientWidth);
    makeInteractive(this.plot, points);
    this.root.replaceChildren(peakSummary(points), this.plot.root, ...capHint(levels));
  }
}
