// Generated kernels share a long start and differ after it, which is just what a narrow column would cut off.

const shortestPrefixDropped = 8;

/** How many characters to drop from each name: their common start, in whole words, if it is long. */
export function sharedPrefixLength(names: string[]): number {
  let prefix = names.length > 1 ? (names[0] ?? "") : "";
  for (const name of names) {
    while (prefix !== "" && (!name.startsWith(prefix) || name === prefix)) {
      prefix = prefix.slice(0, prefix.slice(0, -1).lastIndexOf("_") + 1);
    }
  }
  return prefix.length >= shortestPrefixDropped ? prefix.length : 0;
}
