// The resource view's page: lays out its sections and fills them from the extension's messages.

import "uplot/dist/uPlot.min.css";
import "./style.css";
import type { FunctionResources } from "../protocol";
import type { FileMessage, ToWebview } from "../resource_messages";
import { callTree } from "./call_tree";
import { element, hint, redraw } from "./dom";
import { FunctionTable } from "./function_table";
import { send } from "./host";
import { LivePlot } from "./live_plot";
import { registerMap } from "./register_map";

function section(title: string, content: HTMLElement): HTMLElement {
  return element("section", { ariaLabel: title }, element("h3", {}, title), content);
}

const header = element("header", {});
const table = new FunctionTable();
const functionName = element("h2", { className: "name" });
const stack = element("div", {});
const registers = element("div", {});
const plot = new LivePlot();
const details = element(
  "div",
  {},
  functionName,
  section("Stack", stack),
  section("Entry registers", registers),
  section("Live registers", plot.root),
);

function showFile({ title, subtitle, functions }: FileMessage): void {
  header.replaceChildren(element("h1", {}, title, element("small", {}, subtitle)));
  if (functions.length === 0 && subtitle !== "") {
    header.append(hint("No functions to show."));
  }
  table.show(functions);
}

function showFunction(resources: FunctionResources | null): void {
  details.hidden = !resources;
  table.select(resources?.name);
  if (resources) {
    functionName.textContent = functionName.title = resources.name;
    redraw(stack, ...callTree(resources.stack));
    redraw(registers, ...registerMap(resources.entryRegisters));
    plot.show(resources.live, resources.occupancySteps);
  }
}

table.show([]);
showFunction(null);
document.body.append(element("main", {}, header, table.root, details));

window.addEventListener("message", ({ data }: MessageEvent<ToWebview>) => {
  if (data.kind === "file") {
    showFile(data);
  } else {
    showFunction(data.resources);
  }
});
send({ kind: "ready" });
