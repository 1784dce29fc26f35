// The URI of a listing. That of a fat binary's member ends as the command line names it, so its tab does too.

import * as vscode from "vscode";
import { assemblyLanguage, listingScheme } from "./languages";

export interface Listed {
  file: vscode.Uri;
  /** Empty for the file itself. */
  member: string;
  language: string;
}

function suffixOf(member: string): string {
  return member && `(${member.replaceAll("/", "_")})`;
}

export function listingUri({ file, member, language }: Listed): vscode.Uri {
  const isPlain = member === "" && language === assemblyLanguage;
  const query = isPlain ? "" : new URLSearchParams({ member, language }).toString();
  return file.with({ scheme: listingScheme, path: file.path + suffixOf(member), query });
}

export function listedBy(uri: vscode.Uri): Listed {
  const query = new URLSearchParams(uri.query);
  const member = query.get("member") ?? "";
  const path = uri.path.slice(0, uri.path.length - suffixOf(member).length);
  return {
    file: uri.with({ scheme: "file", path, query: "" }),
    member,
    language: query.get("language") ?? assemblyLanguage,
  };
}
