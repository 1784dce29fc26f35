// The descriptors and the HSA or PAL metadata of the followed document, as a tree in the panel: a side bar is too
// narrow to show a value after a name such as .amdhsa_private_segment_fixed_size.

import { posix } from "node:path";
import * as vscode from "vscode";
import type { FollowedDocument } from "./followed_document";
import { plainText } from "./plain_text";
import type { Analysed, MetadataNode } from "./protocol";
import type { Server } from "./server";

/** Up to this many children start expanded: a small file reads at a glance, and a library does not flood the view. */
const mostChildrenExpanded = 8;

function collapsibleState({ children }: MetadataNode): vscode.TreeItemCollapsibleState {
  if (children?.length === 0) {
    return vscode.TreeItemCollapsibleState.None;
  }
  return children && children.filter((child) => child.children?.length !== 0).length <= mostChildrenExpanded
    ? vscode.TreeItemCollapsibleState.Expanded
    : vscode.TreeItemCollapsibleState.Collapsed;
}

function treeItem(node: MetadataNode): vscode.TreeItem {
  const label = node.value === null ? node.name : `${node.name}: ${node.value}`;
  const item = new vscode.TreeItem(plainText(label), collapsibleState(node));
  item.description = plainText(node.meaning ?? "");
  item.tooltip = plainText([label, node.meaning].filter(Boolean).join("\n"));
  if (node.location) {
    item.command = { title: "Go to Source", command: "wavelens.reveal", arguments: [node.location] };
  }
  return item;
}

function caption(file: string, analysed: Analysed | undefined, isEmpty: boolean): string {
  if (!analysed) {
    return `${file} is being analysed.`;
  }
  if (!analysed.amdgpu) {
    return `${file} is not AMDGPU code.`;
  }
  if (analysed.hasErrors) {
    return `${file} has errors, so ${isEmpty ? "its metadata is not known" : "this may be incomplete"}.`;
  }
  return isEmpty ? `${file} produces no descriptor and no metadata.` : file;
}

interface PlacedNode extends MetadataNode {
  path: number[];
}

export function showMetadataTree(server: Server, followed: FollowedDocument): vscode.Disposable {
  async function fetch(path: number[]): Promise<MetadataNode[]> {
    const document = followed.document;
    if (!document || !server.analysisOf(document)) {
      return [];
    }
    return (await server.request("wavelens/metadata", { textDocument: { uri: document.uri.toString() }, path })) ?? [];
  }

  async function getChildren(parent?: PlacedNode): Promise<PlacedNode[]> {
    const path = parent?.path ?? [];
    const nodes = parent?.children ?? (await fetch(path));
    if (!parent) {
      const document = followed.document;
      view.message = document
        ? plainText(caption(posix.basename(document.uri.path), server.analysisOf(document), nodes.length === 0))
        : "Open an AMDGPU file.";
    }
    return nodes.map((node, index) => ({ ...node, path: [...path, index] }));
  }

  const view = vscode.window.createTreeView<PlacedNode>("wavelens.metadata", {
    showCollapseAll: true,
    treeDataProvider: { onDidChangeTreeData: followed.onDidChange, getChildren, getTreeItem: treeItem },
  });
  return view;
}
