// Hosts the flow graph and the timeline, for the function under the cursor.

import type * as vscode from "vscode";
import type { Flow, FromFlowView, ToFlowView } from "./flow_protocol";
import type { FollowedDocument } from "./followed_document";
import { contains } from "./line_links";
import type { Server } from "./server";
import { WebviewHost } from "./webview_host";

export class FlowPanel extends WebviewHost<ToFlowView, FromFlowView> {
  private shown: Flow | null = null;
  /** Counts the requests, so that a late answer is dropped. */
  private asked = 0;

  constructor(extension: vscode.Uri, server: Server, followed: FollowedDocument) {
    super(extension, { viewType: "wavelens.flow", title: "Flow", bundle: "flow" }, server, followed);
  }

  show(): void {
    this.open();
  }

  protected onClosed(): void {
    this.shown = null;
  }

  protected async refresh(): Promise<void> {
    const document = this.followed.document;
    const analysed = document && this.server.analysisOf(document);
    const turn = ++this.asked;
    const flow = analysed?.amdgpu
      ? await this.server.request("wavelens/flow", {
          textDocument: { uri: analysed.uri },
          line: this.cursorLine,
          name: this.shown?.name,
        })
      : null;
    if (turn === this.asked) {
      this.shown = flow;
      const why = !document
        ? "Open an AMDGPU file."
        : analysed
          ? "No function to show."
          : "The file is being analysed.";
      this.post({ kind: "flow", flow: this.shown, why, line: this.cursorLine });
    }
  }

  protected async followCursor(line: number): Promise<void> {
    if (this.shown && contains(this.shown.lines, line)) {
      this.post({ kind: "cursor", line });
    } else {
      await this.refresh();
    }
  }

  protected receive(message: FromFlowView): Promise<void> {
    switch (message.kind) {
      case "ready":
        return this.refresh();
      case "selectLoop":
        return this.showTimeline(message.loop);
      case "reveal":
        return this.reveal(message.location, message.preserveFocus);
    }
  }

  private async showTimeline(loop: number): Promise<void> {
    const [document, flow] = [this.followed.document, this.shown];
    if (!document || !flow) {
      return;
    }
    const textDocument = { uri: document.uri.toString() };
    const timeline = await this.server.request("wavelens/timeline", { textDocument, name: flow.name, loop });
    if (flow === this.shown) {
      this.post({ kind: "timeline", loop, timeline });
    }
  }
}
