// The licences of all that is linked or bundled into a package, read from the very packages that it was built with.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, realpathSync } from "node:fs";
import * as path from "node:path";

function notice(title: string, text: string): string {
  const rule = "=".repeat(78);
  return `${rule}\n${title}\n${rule}\n\n${text.trim()}\n\n`;
}

/** The Debian package of the C++ runtime, whose name changes with GCC's version. */
function runtimePackage(): string {
  const library = execFileSync("clang++-22", ["-print-file-name=libstdc++.a"], { encoding: "utf8" }).trim();
  return execFileSync("dpkg-query", ["-S", realpathSync(library)], { encoding: "utf8" }).replace(/:[^]*/, "");
}

export function nativeNotices(): string {
  const libraries = {
    LLVM: "llvm-22-dev",
    "Clang's preprocessor": "libclang-22-dev",
    "nlohmann-json": "nlohmann-json3-dev",
    CLI11: "libcli11-dev",
    zlib: "zlib1g-dev",
    zstd: "libzstd-dev",
    "libstdc++ and libgcc": runtimePackage(),
  };
  const notices = Object.entries(libraries)
    .map(([title, name]) => notice(title, readFileSync(`/usr/share/doc/${name}/copyright`, "utf8")))
    .join("");
  // Debian's files point to the common licences instead of repeating them, and a user's machine may lack those.
  const common = "/usr/share/common-licenses";
  const cited = new Set(notices.match(/(?<=common-licenses\/)[\w.-]*\w/g));
  const texts = readdirSync(common)
    .filter((name) => cited.has(name))
    .map((name) => notice(`${common}/${name}`, readFileSync(path.join(common, name), "utf8")));
  return notices + texts.join("");
}

export function npmNotices(bundledFiles: string[]): string {
  const folders = new Set(bundledFiles.flatMap((file) => /^.*\/node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  return [...folders]
    .sort()
    .map((folder) => {
      const licence = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
      if (licence === undefined) {
        throw new Error(`${folder} is bundled and has no licence file`);
      }
      return notice(folder.replace(/^.*\/node_modules\//, ""), readFileSync(path.join(folder, licence), "utf8"));
    })
    .join("");
}
