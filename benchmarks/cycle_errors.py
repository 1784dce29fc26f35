#!/usr/bin/env python3
"""Holds the estimate of cycles against published measurements, and fails if it is too far off.

GLUON is a checkout of ROCm/gfx950-gluon-tutorials at 62624bf8. TRACE is the file
projects/rocprof-trace-decoder/test/control/mi300_gemmv2/compare_ui_output_1_results1.csv of ROCm/rocm-systems.
"""

from __future__ import annotations

import argparse
import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

# The MFMA use in the loop, in percent, from kernels/gemm/a16w16/README.md.
MEASURED = {
    "v3_lds/ir_dump_K4096_fp16/padding_512-16": 43,
    "v4_global_prefetch/ir_dump_K4096_fp16": 57,
    "v8_beyond_hotloop/ir_dump_K4096_fp16": 58,
    "v5_local_prefetch/ir_dump_K4096_fp16": 59,
    "v7_slice/ir_dump_K4096_fp16": 64,
    "v8_beyond_hotloop/ir_dump_K4096_fp16_llirSched": 74,
    "v5_local_prefetch/ir_dump_K4096_fp16_llirSched": 76,
    "v7_slice/ir_dump_K4096_fp16_llirSched": 77,
    "v6_loop_unroll/ir_dump_K4096_fp16_llirSched": 84,
    "v7_slice/ir_dump_K4096_fp16_llirSched_amdgcnas": 97,
    "v8_beyond_hotloop/ir_dump_K4096_fp16_llirSched_amdgcnas": 97,
}
MOST_POINTS = 10
MOST_ERROR = 0.2


def main_loop(command: list[str], listing: Path) -> Any:
    """The loop with the most matrix instructions."""
    output = subprocess.run([*command, "--format", "json", listing], capture_output=True, text=True, check=False).stdout
    loops = [loop for function in json.loads(output)["files"][0]["functions"] for loop in function["loops"]]
    return max(loops, key=lambda loop: loop["mix"]["matrix"])


def holds_on_gluon(command: list[str], checkout: Path) -> bool:
    results: list[tuple[int, float]] = []
    for folder, measured in MEASURED.items():
        listing = next((checkout / "kernels/gemm/a16w16" / folder).glob("*.s"), None)
        if listing is None:
            print(f"{folder:58} no listing")
            continue
        estimate = 100 * main_loop(command, listing)["matrixShare"]
        results.append((measured, estimate))
        print(f"{folder:58} measured {measured}%, estimated {estimate:.1f}% ({estimate - measured:+.1f})")
    swapped = [(a, b) for a, x in results for b, y in results if a < b and x >= y]
    print(f"{len(results)} of {len(MEASURED)} listings; pairs out of order: {swapped or 'none'}")
    return bool(results) and not swapped and all(abs(x - a) <= MOST_POINTS for a, x in results)


def loop_of_trace(trace: Path) -> tuple[str, float]:
    """The text of the loop whose branch back ran most often, and its measured cycles for a trip."""
    with trace.open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if not row["Instruction"].startswith(";")]

    def target(row: dict[str, str]) -> int | None:
        name, *operands = row["Instruction"].split()
        if not name.startswith(("s_branch", "s_cbranch")):
            return None
        words = int(operands[0])
        return int(row["Vaddr"]) + 4 + 4 * (words - 0x10000 if words >= 0x8000 else words)

    back = max((row for row in rows if (target(row) or sys.maxsize) <= int(row["Vaddr"])), key=lambda row: int(row["Hitcount"]))
    body = [row for row in rows if (target(back) or 0) <= int(row["Vaddr"]) <= int(back["Vaddr"])]
    addresses = {int(row["Vaddr"]) for row in body}
    lines = ['.amdgcn_target "amdgcn-amd-amdhsa--gfx942"', "trace:"]
    for row in body:
        to = target(row)
        label = f".L{to}" if to in addresses else ".Lexit"
        lines.append(f".L{row['Vaddr']}: " + (row["Instruction"] if to is None else f"{row['Instruction'].split()[0]} {label}"))
    cycles = sum(int(row["Latency"]) + int(row["Idle"]) for row in body) / int(back["Hitcount"])
    return "\n".join([*lines, ".Lexit: s_endpgm", ""]), cycles


def holds_on_trace(command: list[str], trace: Path) -> bool:
    text, measured = loop_of_trace(trace)
    with tempfile.TemporaryDirectory() as folder:
        listing = Path(folder, "trace.s")
        listing.write_text(text)
        estimate: int = main_loop(command, listing)["cycles"]
    print(f"mi300_gemmv2: measured {measured:.0f} cycles a trip, estimated {estimate} ({estimate / measured - 1:+.1%})")
    return abs(estimate / measured - 1) <= MOST_ERROR


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("gluon", type=Path, metavar="GLUON")
    parser.add_argument("trace", type=Path, metavar="TRACE")
    parser.add_argument("--wavelens", default="build/bin/wavelens")
    parser.add_argument("--latency", action="append", default=[], metavar="NAME=CYCLES")
    arguments = parser.parse_args()
    command = [arguments.wavelens, "report", *(f"--latency={latency}" for latency in arguments.latency)]
    results = [holds_on_gluon(command, arguments.gluon), holds_on_trace(command, arguments.trace)]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
