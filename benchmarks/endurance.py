#!/usr/bin/env python3
"""10,000 edits across 50 open files, with requests between them as an editor with all views open sends them.

Fails if memory ends more than 10% above its level after the first 1,000 edits, if a process or a descriptor is left
over, if a request goes unanswered, or if the idle server uses CPU. With --kill, workers are killed at random too.
"""

import argparse
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FILES, FIRST_EDITS, GROWTH_ALLOWED, IDLE_SECONDS = 50, 1000, 0.10, 5
EDITED_LINE = 8


def assembly(rng: random.Random) -> list[str]:
    block = ["global_load_dword v1, v0, s[4:5]", "s_waitcnt vmcnt(0)", "v_add_f32 v2, v1, v1", "ds_write_b32 v0, v2",
             "s_waitcnt lgkmcnt(0)", "s_barrier", "s_sub_u32 s6, s6, 1", "s_cmp_lg_u32 s6, 0"]
    lines = ['.amdgcn_target "amdgcn-amd-amdhsa--gfx942"', '.include "common.inc"', ".text", ".type k,@function", "k:",
             "s_load_dwordx2 s[4:5], s[0:1], 0", "s_waitcnt lgkmcnt(0)", "global_load_dword v3, v0, s[4:5]", "s_nop 0",
             "v_lshlrev_b32 v0, 4, v0", "s_mov_b32 s6, s4"]
    for n in range(rng.randrange(5, 60)):
        lines += [f".L{n}:", *block, f"s_cbranch_scc1 .L{n}"]
    return [*lines, "s_endpgm", ".rodata", ".amdhsa_kernel k", ".amdhsa_user_sgpr_kernarg_segment_ptr 1",
            ".amdhsa_kernarg_size 8", ".amdhsa_next_free_vgpr 8", ".amdhsa_next_free_sgpr 8", ".amdhsa_accum_offset 8",
            ".amdhsa_group_segment_fixed_size 16384", ".end_amdhsa_kernel"]


def assembly_edit(rng: random.Random, n: int) -> str:
    return rng.choice([f"s_mov_b32 s6, {n}", f"v_typo_{n} v0", f"label_{n}:", f".set symbol_{n}, {n}", "pause",
                       "v_mov_b32 v4, v3", "scratch_store_dword off, v0, off offset:16"])


def ir(_: random.Random) -> list[str]:
    return ['target triple = "amdgcn-amd-amdhsa"', 'attributes #0 = { "target-cpu"="gfx942" }',
            "define void @leaf() #0 {", "ret void", "}", "", "define amdgpu_kernel void @k() #0 {", "call void @leaf()",
            "%a = alloca i32, addrspace(5)", "store volatile i32 1, ptr addrspace(5) %a", "ret void", "}"]


def ir_edit(rng: random.Random, n: int) -> str:
    return rng.choice([f"%a = alloca [{n} x i8], addrspace(5)", f"%a = typo_{n}"])


class Server:
    def __init__(self, binary: str, folder: Path) -> None:
        self.process = subprocess.Popen([binary, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.last_id, self.unanswered, self.analysed = 0, set(), {}
        self.request("initialize", {"rootUri": folder.as_uri(), "capabilities": {}})
        self.notify("initialized", {})

    def notify(self, method: str, params: object, **more: object) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def request(self, method: str, params: object) -> None:
        self.last_id += 1
        self.unanswered.add(self.last_id)
        self.notify(method, params, id=self.last_id)

    def settle(self, versions: dict[str, int]) -> None:
        signal.alarm(120)  # A lost reply or result ends the run.
        while self.unanswered or self.analysed != versions:
            length = int(self.process.stdout.readline().split()[1])
            message = json.loads(self.process.stdout.read(length + 2))
            if "method" not in message:
                self.unanswered.remove(message["id"])
            elif message["method"] == "wavelens/analysed":
                self.analysed[message["params"]["uri"]] = message["params"]["version"]
        signal.alarm(0)

    def descendants(self) -> list[int]:
        found = [self.process.pid]
        for process in found:
            try:
                for children in Path(f"/proc/{process}/task").glob("*/children"):
                    found += map(int, children.read_text().split())
            except OSError:
                continue
        return found[1:]

    def state(self) -> dict[str, int]:
        time.sleep(2)
        processes = [self.process.pid, *self.descendants()]
        # The kernel may drop the pages of files at any time, which would hide a leak.
        counts = (Path(f"/proc/{p}/statm").read_text().split() for p in processes)
        pages = sum(int(resident) - int(of_files) for _, resident, of_files, *_ in counts)
        return {"KiB": pages * os.sysconf("SC_PAGESIZE") // 1024, "processes": len(processes),
                "descriptors": sum(len(os.listdir(f"/proc/{p}/fd")) for p in processes)}

    def cpu_ticks(self) -> int:
        stats = (Path(f"/proc/{p}/stat").read_text().split() for p in [self.process.pid, *self.descendants()])
        return sum(int(fields[13]) + int(fields[14]) for fields in stats)


def edit(server: Server, rng: random.Random, uri: str, version: int, text: str) -> None:
    start = {"line": EDITED_LINE, "character": 0}
    span = {"start": start, "end": {"line": EDITED_LINE + 1, "character": 0}}
    server.notify("textDocument/didChange", {"textDocument": {"uri": uri, "version": version},
                                             "contentChanges": [{"range": span, "text": text + "\n"}]})
    method = rng.choice(["hover", "completion", "codeLens", "codeAction", "inlayHint", "documentSymbol"])
    server.request(f"textDocument/{method}", {"textDocument": {"uri": uri}, "position": start, "range": span})
    for view in ("resources", "functionResources", "workgroup", "flow", "timeline", "stalls"):
        server.request(f"wavelens/{view}", {"textDocument": {"uri": uri}, "name": "k", "loop": 0})


def kill_one(server: Server, rng: random.Random) -> None:
    time.sleep(rng.random() / 200)
    if victims := server.descendants():
        try:
            os.kill(rng.choice(victims), signal.SIGKILL)
        except ProcessLookupError:
            pass


def run(server: Server, folder: Path, edits: int, kills: bool) -> bool:
    rng, versions, editors = random.Random(1), {}, {}
    (folder / "common.inc").write_text(".macro pause\ns_nop 7\n.endm\n")
    for n in range(FILES):
        make, change, suffix, language = (ir, ir_edit, "ll", "llvm") if n % 10 == 0 else \
            (assembly, assembly_edit, "s", "amdgpu-asm")
        uri = (folder / f"k{n}.{suffix}").as_uri()
        versions[uri], editors[uri] = 1, change
        server.notify("textDocument/didOpen", {"textDocument": {"uri": uri, "languageId": language, "version": 1,
                                                                "text": "\n".join(make(rng)) + "\n"}})
    states = []
    for n in range(1, edits + 1):
        uri = rng.choice(list(versions))
        versions[uri] += 1
        edit(server, rng, uri, versions[uri], editors[uri](rng, n))
        if kills and n < edits and rng.random() < 0.2:
            kill_one(server, rng)
        if n % 4 == 0 or n == edits:  # Some edits overtake the analysis of earlier ones.
            server.settle(versions)
        if n % FIRST_EDITS == 0 or n == edits:
            states.append(server.state())
            print(f"after {n:6} edits: {states[-1]}", flush=True)
    ticks = server.cpu_ticks()
    time.sleep(IDLE_SECONDS)
    ticks = server.cpu_ticks() - ticks
    first, last = states[0], states[-1]
    print(f"memory {last['KiB'] / first['KiB'] - 1:+.1%}; {ticks} CPU ticks in {IDLE_SECONDS} idle seconds")
    return last["KiB"] <= first["KiB"] * (1 + GROWTH_ALLOWED) and ticks == 0 and \
        all(last[key] <= first[key] for key in ("processes", "descriptors"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", default=str(ROOT / "build/bin/wavelens"))
    parser.add_argument("--edits", type=int, default=10_000)
    parser.add_argument("--kill", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        server = Server(arguments.binary, Path(folder))
        with server.process:
            return 0 if run(server, Path(folder), arguments.edits, arguments.kill) else 1


if __name__ == "__main__":
    sys.exit(main())
