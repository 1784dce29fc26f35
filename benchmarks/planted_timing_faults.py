#!/usr/bin/env python3
"""Breaks right assembly one wait at a time, and reports the share of the faults that wavelens catches.

Each file must state its GPU, as `.amdgcn_target` or a `; wavelens: --mcpu=...` comment does. The faults are
chosen from the text alone, so that the choice owes nothing to the checks that it measures.
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

LOAD = re.compile(r"(?:(?:global|flat|buffer|tbuffer|scratch|image)_(?:load|sample|gather)|ds_(?:read|load)|s_(?:buffer_)?load)")
COUNT = re.compile(r"(vmcnt|lgkmcnt)\((\d+)\)|s_wait_(loadcnt|samplecnt|dscnt|kmcnt) (0x[0-9a-f]+)")
MEMORY_WAIT = re.compile(r"s_waitcnt |s_wait_(?:load|sample|ds|km)cnt")
DEPENDENCY_WAIT = re.compile(r"s_waitcnt_depctr|s_wait_alu|v_nop")
MODE_COUNT = re.compile(r"depctr_(va_vdst|vm_vsrc)\((\d+)\)|s_wait_(xcnt) (0x[0-9a-f]+)")
REGISTER = re.compile(r"\b([vsa])(?:(\d+)|\[(\d+):(\d+)\])")


@dataclass
class Fault:
    kind: str
    code: str
    line: int
    replacement: str = ""


def registers(text: str) -> set[tuple[str, int]]:
    return {(file, n) for file, one, first, last in REGISTER.findall(text)
            for n in range(int(one or first), int(one or last) + 1)}


def operands(statement: str) -> tuple[set[tuple[str, int]], set[tuple[str, int]]]:
    """The registers that a statement writes and reads."""
    mnemonic, _, rest = statement.partition(" ")
    if re.search(r"store|_write_|^s_cmp|^v_cmpx|^exp|atomic|^ds_(?!read|load)(?!.*rtn)", mnemonic) or rest.endswith(" lds"):
        return set(), registers(rest)
    result, _, sources = rest.partition(",")
    return registers(result), registers(sources)


def counts(load: str, counter: str) -> bool:
    if load.startswith("s_"):
        return counter in ("lgkmcnt", "kmcnt")
    return counter in (("lgkmcnt", "dscnt") if load.startswith("ds_") else ("vmcnt", "loadcnt", "samplecnt"))


def feeding_loads(code: list[str], wait: int, earlier: list[int]) -> list[int]:
    """The loads among `earlier`, latest first, whose result the instruction after a wait is the first to read."""
    use = next((s for s in code[wait + 1:] if s and not re.match(r"s_(wait|delay|nop|clause)", s)), "")
    wanted, found = operands(use)[1], []
    for line in earlier:
        if re.match(r"s_(swappc|swap_pc|barrier)|[\w.$]+:", code[line]) or not wanted:
            break
        written, read = operands(code[line])
        if LOAD.match(code[line]) and written & wanted:
            found.append(line)
        wanted -= written | read
    return found


def weakened_counts(code: list[str]) -> Iterator[Fault]:
    for line, statement in enumerate(code):
        for count in COUNT.finditer(statement):
            loads = feeding_loads(code, line, list(range(line - 1, max(line - 200, -1), -1)))
            if any(counts(code[load], count[1] or count[3]) for load in loads):
                group = 2 if count[1] else 4
                weaker = f"{statement[:count.start(group)]}{int(count[group], 0) + 1}{statement[count.end(group):]}"
                yield Fault("a count made one too weak", "missing-wait", line, weaker)


def loop_carried_waits(code: list[str]) -> Iterator[Fault]:
    labels = {statement[:-1]: line for line, statement in enumerate(code) if statement.endswith(":")}
    for end, statement in enumerate(code):
        start = labels.get(statement.partition(" ")[2], end) if statement.startswith("s_cbranch") else end
        for line in range(start, end):
            backwards = [*range(line - 1, start, -1), *range(end, line, -1)]
            if MEMORY_WAIT.match(code[line]) and any(load > line for load in feeding_loads(code, line, backwards)):
                yield Fault("a wait for the trip before taken out", "missing-wait", line)


def dependency_waits(code: list[str], generation: str) -> Iterator[Fault]:
    is_expert = any("SCHED_MODE" in statement for statement in code)
    for line, statement in enumerate(code):
        if DEPENDENCY_WAIT.match(statement) and not (is_expert and MODE_COUNT.search(statement)):
            end = next((s for s in code[line:] if re.match(r"s_endpgm|s_set_?pc|\.size", s)), "")
            place = "a kernel" if end.startswith("s_endpgm") else "a function or shader"
            yield Fault(f"a dependency wait or v_nop taken out, {generation}, in {place}", "hazard", line)


def mode_waits(code: list[str], counter: str) -> Iterator[Fault]:
    """Each count for `counter` before an access or a write of a register, made one too weak."""
    if not any("SCHED_MODE" in statement for statement in code):
        return
    for line, statement in enumerate(code):
        use = next((s for s in code[line + 1:line + 8] if s and not re.match(r"s_(wait|delay|nop|clause)", s)), "")
        for count in MODE_COUNT.finditer(statement):
            group = 2 if count[1] else 4
            if (count[1] or count[3]) == counter and REGISTER.search(use) and not re.match(r"s_set_?pc", use):
                weaker = f"{statement[:count.start(group)]}{int(count[group], 0) + 1}{statement[count.end(group):]}"
                yield Fault(f"{counter} made one too weak", "missing-wait", line, weaker)


def faults_of(text: str, most: int) -> list[Fault]:
    code = [line.partition(";")[0].strip() for line in text.splitlines()]
    kinds = [weakened_counts(code), loop_carried_waits(code)]
    kinds += [mode_waits(code, counter) for counter in ("va_vdst", "vm_vsrc", "xcnt")]
    if gpu := re.search(r"gfx(125|1[012])\d", text):
        kinds.append(dependency_waits(code, "gfx1250" if gpu[1] == "125" else f"GFX{gpu[1]}"))
    return [fault for found in map(list, kinds) for fault in found[::max(1, len(found) // most)][:most]]


def findings(binary: str, paths: list[Path]) -> list[Counter[str]]:
    output = subprocess.run([binary, "check", "--format=json", *paths], capture_output=True, check=False).stdout
    by_name = {Path(file["path"]).name: file["diagnostics"] for file in json.loads(output)["files"]}
    return [Counter(d["code"] for d in by_name[path.name] if d["severity"] == "warning") for path in paths]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of right assembly files, such as llc writes")
    parser.add_argument("--wavelens", default="build/bin/wavelens")
    parser.add_argument("--most", type=int, default=3, help="faults of each kind in one file")
    parser.add_argument("--missed", action="store_true", help="list the faults that were not caught")
    options = parser.parse_args()
    planted, caught, several = Counter[str](), Counter[str](), Counter[str]()
    for path in sorted(options.folder.glob("*.s")):
        text = path.read_text()
        if not (faults := faults_of(text, options.most)):
            continue
        lines = text.splitlines()
        with tempfile.TemporaryDirectory() as folder:
            copies = [Path(folder, f"planted-{n}.s") for n in range(len(faults))]
            for copy, fault in zip(copies, faults):
                copy.write_text("\n".join([*lines[:fault.line], fault.replacement, *lines[fault.line + 1:], ""]))
            sound, *broken = findings(options.wavelens, [path, *copies])
        for fault, found in zip(faults, broken):
            new = found[fault.code] - sound[fault.code]
            planted[fault.kind] += 1
            caught[fault.kind] += new > 0
            several[fault.kind] += new > 1
            if options.missed and new <= 0:
                print(f"{path}:{fault.line + 1}: missed: {fault.kind}")
    for kind, count in sorted(planted.items()):
        print(f"{kind}: {caught[kind]} of {count} caught ({caught[kind] / count:.0%}), "
              f"{several[kind]} with more than one warning")


if __name__ == "__main__":
    main()
