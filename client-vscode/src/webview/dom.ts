// Builds the page from nodes, so a string is only ever text, and gives lists their keyboard behaviour.

type Child = Node | string | null | false;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<Pick<HTMLElement, "className" | "title" | "role" | "ariaLabel" | "tabIndex">>,
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child !== null && child !== false));
  return node;
}

export function hint(text: string): HTMLElement {
  return element("p", { className: "hint" }, text);
}

/** A click and Enter go to the source; Space shows it and stays here. */
export function onActivate(node: HTMLElement, activate: (preserveFocus: boolean) => void): void {
  node.addEventListener("click", () => {
    activate(false);
  });
  node.addEventListener("keydown", (event) => {
    if (event.key === "Enter" || event.key === " ") {
      event.preventDefault();
      activate(event.key === " ");
    }
  });
}

/** The index that a navigation key leads to, or undefined for any other key. */
export function indexAfterKey(key: string, index: number, count: number): number | undefined {
  const page = Math.ceil(count / 10);
  const targets: Record<string, number> = {
    ArrowUp: index - 1,
    ArrowLeft: index - 1,
    ArrowDown: index + 1,
    ArrowRight: index + 1,
    PageUp: index - page,
    PageDown: index + page,
    Home: 0,
    End: count - 1,
  };
  const target = targets[key];
  return target === undefined ? undefined : Math.max(0, Math.min(count - 1, target));
}

/** Makes the items one stop of the Tab key, with the arrow keys moving among them. */
export function navigateWithArrows(items: HTMLElement[], start = 0): void {
  items.forEach((item, index) => {
    item.tabIndex = index === start ? 0 : -1;
    item.addEventListener("keydown", (event) => {
      const next = items[indexAfterKey(event.key, index, items.length) ?? -1];
      if (next) {
        event.preventDefault();
        item.tabIndex = -1;
        next.tabIndex = 0;
        next.focus();
      }
    });
  });
}

/** Redraws a container. The focus, if it was inside, moves to the node in the same place. */
export function redraw(container: HTMLElement, ...children: Node[]): void {
  const focusable = (): HTMLElement[] => [...container.querySelectorAll<HTMLElement>("button, [tabindex]")];
  const focused = document.hasFocus() ? focusable().findIndex((node) => node === document.activeElement) : -1;
  container.replaceChildren(...children);
  focusable()[focused]?.focus({ preventScroll: true });
}
