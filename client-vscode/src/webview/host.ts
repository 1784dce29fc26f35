// The webview's line to the extension. VS Code hands out its API only once.

import type { FromFlowView } from "../flow_protocol";
import type { Location } from "../protocol";
import type { FromWebview } from "../resource_messages";

export interface SortOrder {
  column: string;
  descending: boolean;
}

const host = acquireVsCodeApi<SortOrder>();

export function send(message: FromWebview | FromFlowView): void {
  host.postMessage(message);
}

export function reveal(location: Location | undefined, preserveFocus: boolean): void {
  if (location) {
    send({ kind: "reveal", location, preserveFocus });
  }
}

/** The page is thrown away whenever its tab is hidden, and this outlives it. */
export function savedSortOrder(): SortOrder | undefined {
  return host.getState();
}

export function saveSortOrder(order: SortOrder): void {
  host.setState(order);
}
