// The resource view's page: lays out its sections and fills them from the extension's messages.

import "uplot/dist/uPlot.min.css";
import "./style.css";
import type { FunctionFigures, FunctionResources, WorkgroupRun } from "../protocol";
import type { FileMessage, ToWebview } from "../resource_messages";
import { callTree } from "./call_tree";
import { element, hint, redraw } from "./dom";
import { FunctionTable } from "./function_table";
import { send } from "./host";
import { ldsMap } from "./lds_map";
import { LivePlot } from "./live_plot";
import { occupancySummary } from "./occupancy";
import { levelsOf } from "./plot_levels";
import { registerMap } from "./register_map";
import { spillSummary } from "./spills";

function section(title: string, content: HTMLElement): HTMLElement {
  return element("section", { ariaLabel: title }, element("h3", {}, title), content);
}

const header = element("header", {});
const table = new FunctionTable();
const functionName = element("h2", { className: "name" });
const occupancy = element("div", {});
const occupancySection = section("Occupancy", occupancy);
const lds = element("div", { className: "lds" });
const ldsSection = section("LDS", lds);
const spills = element("div", {});
const spillSection = section("Register pressure", spills);
const stack = element("div", {});
const registers = element("div", {});
const plot = new LivePlot();
const handedIn = hint(
  "More are live than the table counts, since that leaves out registers that are only read or passed on.",
);
let figures: FunctionFigures[] = [];
let shownFunction: string | undefined;
const details = element(
  "div",
  {},
  functionName,
  occupancySection,
  spillSection,
  ldsSection,
  section("Stack", stack),
  section("Live registers", element("div", {}, plot.root, handedIn)),
  section("Entry registers", registers),
);

function showFile({ title, subtitle, functions }: FileMessage): void {
  header.replaceChildren(element("h1", {}, title, element("small", {}, subtitle)));
  if (functions.length === 0 && subtitle !== "") {
    header.append(hint("No functions to show."));
  }
  figures = functions;
  table.show(functions);
}

function showFunction(resources: FunctionResources | null): void {
  details.hidden = !resources;
  table.select(resources?.name);
  if (resources) {
    // The map of the function that was shown before must not stand under this name.
    ldsSection.hidden ||= shownFunction !== resources.name;
    shownFunction = resources.name;
    const counts = figures.find(({ name }) => name === resources.name);
    functionName.textContent = counts?.shortName ?? resources.name;
    functionName.title = counts?.demangledName ?? resources.name;
    spillSection.hidden = !resources.spills;
    redraw(spills, ...(resources.spills ? spillSummary(resources.spills) : []));
    occupancySection.hidden = !resources.occupancy;
    redraw(occupancy, ...(resources.occupancy ? occupancySummary(resources.occupancy) : []));
    redraw(stack, ...callTree(resources.stack));
    redraw(registers, ...registerMap(resources.entryRegisters));
    handedIn.hidden = !resources.live.some((point) =>
      (["vgprs", "agprs", "sgprs"] as const).some((file) => point[file] > (counts?.[file] ?? Infinity)),
    );
    plot.show(resources.live, levelsOf(resources.occupancySteps, resources.occupancy));
  }
}

function showWorkgroup(run: WorkgroupRun | null): void {
  ldsSection.hidden = !run?.accesses;
  redraw(lds, ...(run ? ldsMap(run) : []));
}

table.show([]);
showFunction(null);
document.body.append(element("main", {}, header, table.root, details));

window.addEventListener("message", ({ data }: MessageEvent<ToWebview>) => {
  if (data.kind === "file") {
    showFile(data);
  } else if (data.kind === "workgroup") {
    showWorkgroup(data.run);
  } else {
    showFunction(data.resources);
  }
});
send({ kind: "ready" });
