// What limits a function's occupancy and what would raise it, over a bar for each resource.

import type { Occupancy, ResourceLimit } from "../protocol";
import { element } from "./dom";

const limitNames = {
  vgprs: "VGPRs",
  sgprs: "SGPRs",
  lds: "LDS",
  workgroupSize: "the workgroup size",
  attributes: "the function's attributes",
};

export function wavesText(waves: number): string {
  return waves === 1 ? "1 wave" : `${waves} waves`;
}

function amountText({ resource, amount }: ResourceLimit): string {
  const plural = amount === 1 ? "" : "s";
  const texts = {
    vgprs: `${amount} VGPR${plural} allocated`,
    sgprs: `${amount} SGPR${plural} allocated`,
    lds: `${amount} byte${plural} of LDS`,
    workgroupSize: `workgroups of ${amount}`,
  };
  return texts[resource];
}

function verdict({ waves, mostWaves, upperBound, limitedBy, limits }: Occupancy): string {
  const count = `${upperBound ? "At most " : ""}${wavesText(waves)} per SIMD`;
  if (limitedBy === "hardware") {
    return `${count}, the most that this GPU runs.`;
  }
  const others = limits.filter(({ limiting }) => limiting).map(({ resource }) => resource);
  const names = [...new Set([limitedBy, ...others])].map((name) => limitNames[name]);
  return `${count} of ${mostWaves}, limited by ${new Intl.ListFormat("en-GB").format(names)}.`;
}

function row(limit: ResourceLimit, occupancy: Occupancy): HTMLElement {
  const cells = Array.from({ length: occupancy.mostWaves }, (_, index) =>
    element("span", { className: index < limit.waves ? "allowed" : "" }),
  );
  return element(
    "div",
    { className: limit.limiting ? "limit limiting" : "limit", role: "listitem" },
    element("span", {}, amountText(limit)),
    element("span", { className: "waves" }, ...cells),
    element("span", {}, `room for ${limit.waves}`),
  );
}

export function occupancySummary(occupancy: Occupancy): Node[] {
  const { nextStep, limits } = occupancy;
  return [
    element(
      "p",
      { className: "verdict" },
      element("strong", {}, verdict(occupancy)),
      nextStep && ` ${nextStep.charAt(0).toUpperCase()}${nextStep.slice(1)}.`,
    ),
    element("div", { className: "limits", role: "list" }, ...limits.map((limit) => row(limit, occupancy))),
  ];
}
