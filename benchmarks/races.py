#!/usr/bin/env python3
"""Reports how many accesses to LDS wavelens decides, and how many kernels draw `data-race` without their barriers.

A kernel counts for the second figure if it has a barrier, both reads and writes LDS, and has more than one wave. That
is read from the text and the metadata, so it owes nothing to the check that it measures. Many such kernels keep each
wave to its own bytes, and have no race to find. So those that draw none although every access is decided are counted too.
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

BARRIER = re.compile(r"^([ \t]*)s_barrier(?:_signal|_wait)?\b.*", re.MULTILINE)
READ = re.compile(r"\bds_(?:read|load)")
WRITE = re.compile(r"\bds_(?:write|store)|\blds\b|_lds_|_to_lds")


def listing(binary: str, path: Path) -> str:
    """A code object's text, as an editor is shown it."""
    with subprocess.Popen([binary, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdin and server.stdout
        for number, (method, params) in enumerate([("initialize", {"capabilities": {}}),
                                                   ("wavelens/listing", {"uri": path.resolve().as_uri()})]):
            body = json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}).encode()
            server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
            server.stdin.flush()
            answer: dict[str, Any] = {}
            while answer.get("id") != number or "method" in answer:
                length = int(server.stdout.readline().split()[1])
                server.stdout.readline()
                answer = json.loads(server.stdout.read(length))
        server.kill()
    return answer["result"]["text"]


def measure(binary: str, path: Path, options: list[str]) -> tuple[Counter[str], list[str]]:
    """The counts, and the kernels that draw no race."""
    def report(file: Path) -> dict[str, Any]:
        command = [binary, "report", "--format=json", "-I", str(path.parent), *options, str(file)]
        return json.loads(subprocess.run(command, capture_output=True, check=False).stdout)["files"][0]

    text = path.read_text() if path.suffix == ".s" else listing(binary, path)
    kernels = sorted((f for f in report(path)["functions"] if f["launch"]), key=lambda f: f["line"])
    accesses = [a for kernel in kernels for a in kernel["ldsAccesses"] if not a["dependsOnInput"]]
    counts = Counter(accesses=len(accesses), decided=sum(a["decided"] for a in accesses))
    with tempfile.TemporaryDirectory() as folder:
        broken = Path(folder, "broken.s")
        broken.write_text(BARRIER.sub(r"\1s_nop 0", text))
        races = [d["line"] for d in report(broken)["diagnostics"] if d["code"] == "data-race"]
    lines, missed = text.splitlines(), []
    for kernel in kernels:
        first = kernel["line"]
        end = next((n for n in range(first, len(lines)) if re.match(r"\s*\.(?:type|rodata|section)\b", lines[n])), len(lines))
        code = "\n".join(lines[first:end])
        x, y, z = kernel["launch"]["workgroupSize"]
        if x * y * z > kernel["waveSize"] and BARRIER.search(code) and READ.search(code) and WRITE.search(code):
            counts["kernels"] += 1
            if any(first <= line <= end for line in races):
                counts["caught"] += 1
            elif all(access["decided"] for access in kernel["ldsAccesses"]):
                counts["private"] += 1
                missed.append(f"{path}:{first}: every access is decided")
            else:
                missed.append(f"{path}:{first}")
    return counts, missed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="assembly files and code objects")
    parser.add_argument("--wavelens", default="build/bin/wavelens")
    parser.add_argument("--option", action="append", default=[], help="passed on, as in --option=--mcpu=gfx942")
    parser.add_argument("--missed", action="store_true", help="list the kernels that draw no race")
    arguments = parser.parse_args()
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda path: measure(arguments.wavelens, path, arguments.option), arguments.files))
    total = sum((counts for counts, _ in results), Counter())
    missed = [place for _, places in results for place in places]
    for place in missed if arguments.missed else []:
        print(place)
    for part, whole, what in ((total["decided"], total["accesses"], "accesses that depend on no input are decided"),
                              (total["caught"], total["kernels"], "kernels draw a race without barriers"),
                              (total["private"], total["kernels"], "draw none, with every access decided")):
        print(f"{part} of {whole} ({part / max(whole, 1):.1%}) {what}")


if __name__ == "__main__":
    main()
