// The sortable table of a file's functions.

import type { FunctionFigures } from "../protocol";
import { sharedPrefixLength } from "../short_names";
import { element, hint, navigateWithArrows, onActivate, redraw } from "./dom";
import { reveal, savedSortOrder, saveSortOrder, send } from "./host";

/** A library has tens of thousands of kernels. Sorting and the filter reach the rest. */
const mostRows = 500;
const fewestRowsWithFilter = 12;

interface Column {
  key: Exclude<
    keyof FunctionFigures,
    "location" | "lines" | "unbounded" | "registersAreLowerBound" | "occupancyIsUpperBound" | "ldsIsLowerBound"
  >;
  title: string;
  meaning: string;
  isText?: true;
  /** Left out where no function has any, to make room beside an editor. */
  isOptional?: true;
  /** Why the figure is only a lower bound; empty if it is exact. */
  whyBound?: (figures: FunctionFigures) => string;
}

const stackBound = ({ unbounded }: FunctionFigures): string => unbounded.join(", ");
const registerBound = ({ registersAreLowerBound }: FunctionFigures): string =>
  registersAreLowerBound ? "some of the code or of its registers is unknown" : "";

const columns: Column[] = [
  { key: "shortName", title: "Function", meaning: "Point at a name to see all of it", isText: true },
  { key: "kind", title: "Kind", meaning: "Kernel, shader, function or chain function", isText: true },
  { key: "occupancy", title: "Waves", meaning: "Occupancy, in waves per SIMD" },
  { key: "frameSize", title: "Frame", meaning: "Its own frame, in bytes per lane", isOptional: true },
  { key: "backendStackSize", title: "Stack", meaning: "Its frame plus its deepest callees", whyBound: stackBound },
  { key: "scratchSize", title: "Scratch", meaning: "The scratch that an entry point needs", whyBound: stackBound },
  { key: "vgprs", title: "VGPRs", meaning: "Vector registers, with its callees'", whyBound: registerBound },
  {
    key: "agprs",
    title: "AGPRs",
    meaning: "Accumulation registers, with its callees'",
    whyBound: registerBound,
    isOptional: true,
  },
  { key: "sgprs", title: "SGPRs", meaning: "Scalar registers, with its callees'", whyBound: registerBound },
  { key: "spills", title: "Spills", meaning: "Registers spilled to scratch, lanes or AGPRs", isOptional: true },
  {
    key: "ldsTotal",
    title: "LDS",
    meaning: "Local data share, in bytes per workgroup",
    whyBound: ({ ldsIsLowerBound }) => (ldsIsLowerBound ? "the launch adds an unknown amount" : ""),
    isOptional: true,
  },
];

const collator = new Intl.Collator(undefined, { numeric: true });

function sorted(functions: FunctionFigures[]): FunctionFigures[] {
  const order = savedSortOrder();
  const key = columns.find((column) => column.key === order?.column)?.key;
  if (!order || !key) {
    return functions;
  }
  return functions.toSorted(({ [key]: left }, { [key]: right }) => {
    if (left === null || right === null) {
      return Number(left === null) - Number(right === null); // Unknown figures go last either way.
    }
    return (order.descending ? -1 : 1) * collator.compare(String(left), String(right));
  });
}

function cell(figures: FunctionFigures, { key, isText, whyBound }: Column, sharedPrefix: number): HTMLElement {
  const value = figures[key];
  const text = String(value ?? "–");
  const reason = value === null ? "" : whyBound?.(figures);
  if (reason) {
    return element("td", { title: `At least ${text}: ${reason}` }, `≥ ${text}`);
  }
  if (key === "occupancy" && figures.occupancyIsUpperBound) {
    return element("td", { title: `At most ${text}: some of what it takes is unknown` }, `≤ ${text}`);
  }
  if (key === "shortName") {
    const shown = sharedPrefix > 0 ? `…${text.slice(sharedPrefix)}` : text;
    return element("td", { className: "text name", title: figures.demangledName }, shown);
  }
  return element("td", isText ? { className: `text ${key}`, title: text } : {}, text);
}

export class FunctionTable {
  private readonly filter = element("input", { ariaLabel: "Filter functions" });
  private readonly content = element("div", { className: "table" });
  readonly root = element("section", { ariaLabel: "Functions" }, this.filter, this.content);
  private functions: FunctionFigures[] = [];
  private sharedPrefix = 0;
  private selected: string | undefined;

  constructor() {
    this.filter.placeholder = "Filter functions";
    this.filter.addEventListener("input", () => {
      this.draw();
    });
  }

  show(functions: FunctionFigures[]): void {
    this.functions = functions;
    this.sharedPrefix = sharedPrefixLength(functions.map(({ shortName }) => shortName));
    this.root.hidden = functions.length === 0;
    this.filter.hidden = functions.length < fewestRowsWithFilter && this.filter.value === "";
    this.draw();
  }

  select(name: string | undefined): void {
    if (name !== this.selected) {
      this.selected = name;
      this.draw();
      this.content.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
    }
  }

  private draw(): void {
    const wanted = this.filter.value.toLowerCase();
    const matching = sorted(
      this.functions.filter(({ name, demangledName }) => `${name} ${demangledName}`.toLowerCase().includes(wanted)),
    );
    const shown = columns.filter(
      ({ key, isOptional }) => !isOptional || this.functions.some((figures) => figures[key]),
    );
    const rows = matching.slice(0, mostRows).map((figures) => this.row(figures, shown));
    const headings = shown.map((column) => this.heading(column));
    const selectedIndex = rows.findIndex((row) => row.ariaSelected === "true");
    navigateWithArrows(rows, Math.max(0, selectedIndex));
    const table = element(
      "table",
      { role: "grid", ariaLabel: "Functions" },
      element("thead", {}, element("tr", {}, ...headings)),
      element("tbody", {}, ...rows),
    );
    const omitted = matching.length - rows.length;
    redraw(this.content, table, ...(omitted > 0 ? [hint(`${omitted} more. Sort or filter to reach them.`)] : []));
  }

  private heading({ key, title, meaning, isText }: Column): HTMLElement {
    const order = savedSortOrder();
    const button = element("button", { title: meaning }, title);
    const heading = element(
      "th",
      isText ? { className: key === "shortName" ? "text name" : `text ${key}` } : {},
      button,
    );
    if (order?.column === key) {
      heading.ariaSort = order.descending ? "descending" : "ascending";
    }
    button.addEventListener("click", () => {
      saveSortOrder({ column: key, descending: order?.column === key ? !order.descending : !isText });
      this.draw();
    });
    return heading;
  }

  private row(figures: FunctionFigures, shown: Column[]): HTMLElement {
    const row = element("tr", {}, ...shown.map((column) => cell(figures, column, this.sharedPrefix)));
    row.ariaSelected = String(figures.name === this.selected);
    onActivate(row, (preserveFocus) => {
      send({ kind: "select", name: figures.name });
      reveal(figures.location, preserveFocus);
    });
    return row;
  }
}
