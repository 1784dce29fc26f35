// The lists from which the user picks a GPU of a fat binary, and then one of its kernels.

import * as path from "node:path";
import * as vscode from "vscode";
import type { Listed } from "./listing_uri";
import { plainText } from "./plain_text";
import type { Member, MemberKernels } from "./protocol";
import type { Server } from "./server";

export interface Picked extends Listed {
  /** The kernel to go to. */
  symbol?: string;
}

interface KernelItem extends vscode.QuickPickItem {
  choice: Picked;
}

/** Gives an empty string for code that states no GPU. */
async function pickGpuOf(title: string, members: Member[]): Promise<string | undefined> {
  const counts = new Map<string, number>();
  for (const { gpu } of members.filter((member) => member.gpu !== null || member.error === null)) {
    counts.set(gpu ?? "", (counts.get(gpu ?? "") ?? 0) + 1);
  }
  const damaged = members.flatMap(({ gpu, error }) => (gpu === null && error !== null ? error : []));
  if (damaged[0] !== undefined) {
    void vscode.window.showWarningMessage(plainText(`Part of ${title} cannot be read: ${damaged[0]}`));
  }
  if (counts.size <= 1) {
    return [...counts.keys()][0];
  }
  const items = [...counts]
    .sort(([a], [b]) => a.localeCompare(b))
    .map(([gpu, count]) => ({
      label: plainText(gpu || "No GPU stated"),
      description: `${String(count)} code object${count === 1 ? "" : "s"}`,
      gpu,
    }));
  return (await vscode.window.showQuickPick(items, { title: plainText(`GPUs in ${title}`), ignoreFocusOut: true }))
    ?.gpu;
}

function kernelItems(file: vscode.Uri, { member, language, error, kernels }: MemberKernels): KernelItem[] {
  const choice = { file, member, language };
  const description = plainText(member);
  return kernels.length === 0
    ? [{ label: error === null ? "All its code" : plainText(`Unreadable: ${error}`), description, choice }]
    : kernels.map(({ name, symbol }) => ({ label: plainText(name), description, choice: { ...choice, symbol } }));
}

/** Asks only where there is a choice. */
export async function pickMember(server: Server, file: vscode.Uri, members: Member[]): Promise<Picked | undefined> {
  const title = path.basename(file.fsPath);
  const gpu = await pickGpuOf(title, members);
  if (gpu === undefined) {
    return undefined;
  }
  const items = server
    .request("wavelens/kernels", { uri: file.toString(), gpu })
    .then((all) => all.flatMap((member) => kernelItems(file, member)));
  if (members.length === 1 && (members[0]?.name === "" || (await items).length === 1)) {
    const only = (await items)[0]?.choice;
    return only && { ...only, symbol: undefined };
  }
  const options = {
    title: plainText(`Kernels${gpu && ` for ${gpu}`} in ${title}`),
    matchOnDescription: true,
    ignoreFocusOut: true,
  };
  return (await vscode.window.showQuickPick(items, options))?.choice;
}
