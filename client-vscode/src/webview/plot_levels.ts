// The lines across the plot of live registers: what is allocated, and the counts at which occupancy changes.

import type uPlot from "uplot";
import type { Occupancy, OccupancyStep } from "../protocol";
import { wavesText } from "./occupancy";

const labelHeight = 14;

/** A line across the plot, at a number of VGPRs. */
export interface Level {
  kind: "allocated" | "cap" | "step";
  vgprs: number;
  label: string;
}

/** A canvas knows no CSS variables. */
export function themed(name: string): string {
  return getComputedStyle(document.body).getPropertyValue(`--vscode-${name}`);
}

export function font(pixelRatio = 1): string {
  return `${11 * pixelRatio}px ${themed("font-family")}`;
}

/** The steps that fewer VGPRs can really reach: past the cap, another resource decides. */
export function levelsOf(steps: OccupancyStep[], occupancy: Occupancy | null): Level[] {
  if (!occupancy) {
    return [];
  }
  const names = { sgprs: "SGPR", lds: "LDS", workgroupSize: "group" };
  const caps = occupancy.limits.flatMap(({ resource, waves }) =>
    resource !== "vgprs" && waves < occupancy.mostWaves ? [{ name: names[resource], waves }] : [],
  );
  if (occupancy.limitedBy === "attributes") {
    caps.push({ name: "attribute", waves: occupancy.waves });
  }
  const cap = caps.toSorted((a, b) => a.waves - b.waves)[0];
  const capStep = cap && steps.findLast(({ waves }) => waves >= cap.waves);
  const levels = steps
    .filter(({ waves }) => waves < (cap?.waves ?? Infinity))
    .map(({ vgprs, waves }): Level => ({ kind: "step", vgprs, label: wavesText(waves) }));
  if (capStep) {
    levels.unshift({ kind: "cap", vgprs: capStep.vgprs, label: `${cap.name} limit: ${wavesText(cap.waves)}` });
  }
  const allocated = occupancy.limits.find(({ resource }) => resource === "vgprs")?.amount ?? 0;
  return [{ kind: "allocated", vgprs: allocated, label: `${allocated} allocated` }, ...levels];
}

export function drawLevels(plot: uPlot, levels: Level[], ratio: number): void {
  const { ctx, bbox } = plot;
  const right = bbox.left + bbox.width;
  const colours = { allocated: "foreground", cap: "charts-orange", step: "charts-yellow" };
  const taken: number[] = [];
  ctx.save();
  ctx.font = font(ratio);
  ctx.lineWidth = ratio;
  ctx.textAlign = "left";
  ctx.textBaseline = "middle";
  // Where steps crowd, the cap and the higher ones are kept.
  const rank = ({ kind, vgprs }: Level): number => (kind === "cap" ? 1e6 : vgprs);
  for (const { kind, vgprs, label } of levels.toSorted((a, b) => rank(b) - rank(a))) {
    const y = Math.round(plot.valToPos(vgprs, "y", true)) + 0.5;
    if (y < bbox.top || (kind === "step" && taken.some((other) => Math.abs(y - other) < labelHeight * ratio))) {
      continue;
    }
    ctx.strokeStyle = ctx.fillStyle = themed(colours[kind]);
    if (kind === "cap") {
      ctx.globalAlpha = 0.15;
      ctx.fillRect(bbox.left, y, bbox.width, bbox.top + bbox.height - y);
      ctx.globalAlpha = 1;
    }
    ctx.setLineDash(kind === "step" ? [4 * ratio, 4 * ratio] : []);
    ctx.beginPath();
    ctx.moveTo(bbox.left, y);
    ctx.lineTo(right, y);
    ctx.stroke();
    ctx.fillStyle = themed("foreground");
    if (kind === "allocated") {
      ctx.fillText(label, bbox.left + 4 * ratio, y - (labelHeight / 2) * ratio);
    } else {
      label.split(/(?<=:) /).forEach((line, index) => {
        taken.push(y + index * labelHeight * ratio);
        ctx.fillText(line, right + 4 * ratio, y + index * labelHeight * ratio);
      });
    }
  }
  ctx.restore();
}
