// Live registers along a function, with a line at each VGPR count past which fewer waves fit.

import uPlot from "uplot";
import type { LivePoint, OccupancyStep } from "../protocol";
import { element, hint, indexAfterKey, onActivate } from "./dom";
import { reveal } from "./host";

const height = 220;
const stepLabelWidth = 64;
const stepLabelHeight = 14;
const headroom = 1.08;
const wholeNumberSteps = [1, 10, 100, 1e3, 1e4, 1e5, 1e6].flatMap((power) => [power, 2 * power, 5 * power]);

const files = [
  { key: "vgprs", label: "VGPRs", colour: "charts-blue", dash: [] },
  { key: "agprs", label: "AGPRs", colour: "charts-purple", dash: [8, 3] },
  { key: "unified", label: "VGPRs + AGPRs", colour: "charts-red", dash: [] },
  { key: "sgprs", label: "SGPRs", colour: "charts-green", dash: [3, 2] },
] as const;

/** A canvas knows no CSS variables. */
function themed(name: string): string {
  return getComputedStyle(document.body).getPropertyValue(`--vscode-${name}`);
}

function font(pixelRatio = 1): string {
  return `${11 * pixelRatio}px ${themed("font-family")}`;
}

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

function drawSteps(plot: uPlot, steps: OccupancyStep[]): void {
  const { ctx, bbox } = plot;
  const right = bbox.left + bbox.width;
  ctx.save();
  ctx.strokeStyle = themed("charts-yellow");
  ctx.fillStyle = themed("foreground");
  ctx.font = font(uPlot.pxRatio);
  ctx.lineWidth = uPlot.pxRatio;
  ctx.textAlign = "left";
  ctx.textBaseline = "middle";
  ctx.setLineDash([4 * uPlot.pxRatio, 4 * uPlot.pxRatio]);
  let lastLabel = -Infinity;
  // From the top down, so that where labels crowd, those nearest the peak are kept.
  for (const { vgprs, waves } of steps.toReversed()) {
    const y = Math.round(plot.valToPos(vgprs, "y", true)) + 0.5;
    if (y < bbox.top || y - lastLabel < stepLabelHeight * uPlot.pxRatio) {
      continue;
    }
    ctx.beginPath();
    ctx.moveTo(bbox.left, y);
    ctx.lineTo(right, y);
    ctx.stroke();
    ctx.fillText(waves === 1 ? "1 wave" : `${waves} waves`, right + 4 * uPlot.pxRatio, y);
    lastLabel = y;
  }
  ctx.restore();
}

function peakOf(points: LivePoint[], key: (typeof files)[number]["key"]): number {
  return Math.max(...points.map((point) => point[key] ?? 0));
}

function filesInUse(points: LivePoint[]): (typeof files)[number][] {
  const usesAgprs = peakOf(points, "agprs") > 0;
  return files.filter(({ key }) => key === "vgprs" || key === "sgprs" || (usesAgprs && peakOf(points, key) > 0));
}

function createPlot(points: LivePoint[], steps: OccupancyStep[], width: number): uPlot {
  const shown = filesInUse(points);
  const vectorPeak = Math.max(peakOf(points, "vgprs"), peakOf(points, "agprs"), peakOf(points, "unified"));
  const nextStep = steps.find(({ vgprs }) => vgprs >= vectorPeak)?.vgprs ?? 0;
  const top = Math.max(1, nextStep, ...shown.map(({ key }) => peakOf(points, key)));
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
          drawSteps(plot, steps);
        },
      ],
    },
  };
  const columns = shown.map(({ key }) => points.map((point) => point[key]));
  return new uPlot(options, [points.map(({ instruction }) => instruction + 1), ...columns]);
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
  private steps: OccupancyStep[] = [];

  constructor() {
    new ResizeObserver(() => {
      if (this.plot && this.plot.width !== this.root.clientWidth) {
        this.plot.setSize({ width: this.root.clientWidth, height });
      }
    }).observe(this.root);
    // VS Code changes the theme by rewriting the variables on the root element.
    new MutationObserver(() => {
      this.show(this.points, this.steps);
    }).observe(document.documentElement, { attributeFilter: ["style"] });
  }

  show(points: LivePoint[], steps: OccupancyStep[]): void {
    this.points = points;
    this.steps = steps;
    this.plot?.destroy();
    this.plot = undefined;
    if (points.length === 0) {
      this.root.replaceChildren(hint("Liveness is not known for this function."));
      return;
    }
    this.plot = createPlot(points, steps, this.root.clientWidth);
    makeInteractive(this.plot, points);
    const summary = filesInUse(points)
      .map(({ key, label }) => `${label} ${peakOf(points, key)}`)
      .join(", ");
    this.root.replaceChildren(element("p", {}, `Most live at once: ${summary}.`), this.plot.root);
  }
}
