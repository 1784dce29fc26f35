#!/usr/bin/env python3
"""Time and memory as ratios to LLVM's own tools on the same input, measured in the same run.

With no arguments it measures generated files: cold checks, edits in an editor, and growth with the input's size.
With --file it measures a cold check of that file; the options after it go to both tools. With --edit as well,
it measures that edit of the file, which must then state its options itself, in a comment or a .wavelens.json.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, Callable

import shapes

BINARY = os.environ.get("WAVELENS", str(Path(__file__).resolve().parent.parent / "build/bin/wavelens"))
RUNS = 5


def tiles(size: int) -> str:
    """Loops of macro calls that pass tiles between waves through two buffers in LDS, in `size` instructions."""
    macros = [
        "; wavelens: --workgroup-size=256 --dynamic-lds=2048",
        ".macro store buffer", "global_load_dword v3, v1, s[4:5]", "s_waitcnt vmcnt(0)",
        "ds_write_b32 v1, v3 offset:\\buffer*1024", "s_waitcnt lgkmcnt(0)", "s_barrier", ".endm",
        ".macro add buffer", "ds_read_b32 v[in], v2 offset:\\buffer*1024", "s_waitcnt lgkmcnt(0)",
        ".irp n,0,1,2,3,4,5,6,7", "v_add_f32 v[sum+\\n], v[sum+\\n], v[in]", ".endr", ".endm"]
    return shapes.kernel(["v_lshlrev_b32 v1, 2, v0", "v_xor_b32 v2, 256, v1", "store 0", *(
        line for n in range(size // 34) for line in [
            "s_mov_b32 s6, 4", f".L{n}:", "add 0", f"store 1 ; loop {n}.", "add 1", "store 0", "s_sub_u32 s6, s6, 1",
            "s_cmp_lg_u32 s6, 0", f"s_cbranch_scc1 .L{n}"])], before=macros)


def code_object(size: int) -> bytes:
    command = ["llvm-mc-22", f"--triple={shapes.TRIPLE}", f"--mcpu={shapes.CPU}", "-filetype=obj", "-o", "-"]
    return subprocess.check_output(command, input=tiles(size).encode())


def cost(command: list[str], count: int = RUNS) -> tuple[float, int]:
    """Median seconds, and the peak KiB of the largest process, workers included."""
    launcher = [sys.executable, "-S", str(Path(__file__).with_name("launch.py"))]
    runs = [subprocess.check_output([*launcher, *command]).split() for _ in range(count)]
    return statistics.median(float(seconds) for seconds, _ in runs), int(runs[0][1])


def llvm_cost(path: Path, flags: list[str]) -> tuple[float, int]:
    if path.suffix == ".o":
        return cost(["llvm-objdump-22", "-d", str(path)])
    tool = ["llc-22"] if path.suffix == ".ll" else ["llvm-mc-22", f"--triple={shapes.TRIPLE}"]
    return cost([*tool, *flags, "-filetype=obj", str(path), "-o", os.devnull])


def row(name: str, *figures: tuple[str, float, float | None]) -> bool:
    """Prints each figure with its target, and says whether all are met."""
    cells = [f"{what} {value:6.3f}" + (f" (at most {limit})" if limit else "") for what, value, limit in figures]
    met = all(limit is None or value <= limit for _, value, limit in figures)
    print(f"{name:44}{'   '.join(cells)}{'' if met else '   MISSED'}", flush=True)
    return met


def cold(name: str, path: Path, flags: list[str], limits: tuple[float | None, float | None]) -> bool:
    ours, theirs = cost([BINARY, "check", *flags, str(path)]), llvm_cost(path, flags)
    return row(name, ("time", ours[0] / theirs[0], limits[0]), ("memory", ours[1] / theirs[1], limits[1]))


class Editor:
    """Just enough of a client to edit one ASCII file."""

    def __init__(self, path: Path, language: str) -> None:
        self.uri, self.text, self.version = path.as_uri(), path.read_text(), 1
        self.server = subprocess.Popen([BINARY, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.request("initialize", {"capabilities": {}})
        self.send("initialized", {})
        self.send("textDocument/didOpen",
                  {"textDocument": {"uri": self.uri, "languageId": language, "version": 1, "text": self.text}})
        self.await_full_pass()

    def send(self, method: str, params: Any, **more: Any) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        assert self.server.stdin
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def receive(self, wanted: Callable[[Any], bool]) -> Any:
        assert self.server.stdout
        while True:
            length = int(self.server.stdout.readline().split(b":")[1])
            self.server.stdout.readline()
            if wanted(message := json.loads(self.server.stdout.read(length))):
                return message

    def request(self, method: str, params: Any) -> Any:
        self.send(method, params, id=0)
        return self.receive(lambda message: "method" not in message)["result"]

    def await_code(self, code: str | None) -> None:
        """Waits for this version's diagnostics, and for them to hold the code if there is one."""
        def wanted(message: Any) -> bool:
            if message.get("method") != "textDocument/publishDiagnostics":
                return False
            codes = [diagnostic["code"] for diagnostic in message["params"]["diagnostics"]]
            return message["params"]["version"] == self.version and (code is None or code in codes)

        self.receive(wanted)

    def await_full_pass(self) -> None:
        self.receive(lambda m: m.get("method") == "wavelens/analysed" and m["params"]["version"] == self.version)

    def place(self, text: str, into: int = 0) -> Any:
        offset = self.text.index(text) + into
        return {"line": self.text.count("\n", 0, offset), "character": offset - self.text.rfind("\n", 0, offset) - 1}

    def replace(self, old: str, new: str) -> None:
        change = {"range": {"start": self.place(old), "end": self.place(old, len(old))}, "text": new}
        self.text, self.version = self.text.replace(old, new, 1), self.version + 1
        self.send("textDocument/didChange",
                  {"textDocument": {"uri": self.uri, "version": self.version}, "contentChanges": [change]})

    def hover(self, position: Any) -> str:
        return json.dumps(self.request("textDocument/hover", {"textDocument": {"uri": self.uri}, "position": position}))


def after_edits(path: Path, language: str, old: str, new: str, wait: Callable[[Editor, int], object]) -> float:
    """The median time from an edit, with `{}` standing for its number, until `wait` returns."""
    editor, seconds = Editor(path, language), []
    for run in range(RUNS):
        number = 10 + run * 17
        editor.replace(old.format(number), new.format(number))
        start = time.perf_counter()
        wait(editor, number)
        seconds.append(time.perf_counter() - start)
        editor.replace(new.format(number), old.format(number))
        editor.await_full_pass()
    editor.server.kill()
    return statistics.median(seconds)


def await_new_frame(editor: Editor, number: int) -> None:
    while "4004" not in editor.hover(editor.place(f"@k{number}(", 1)):
        time.sleep(0.002)


def edits(folder: Path) -> list[bool]:
    kernel, tiled, module = folder / "kernel.s", folder / "tiled.s", folder / "module.ll"
    kernel.write_text(shapes.loops(100_000))
    tiled.write_text(tiles(100_000))
    module.write_text(shapes.module(100))
    llvm = {path: llvm_cost(path, [f"--mcpu={shapes.CPU}"])[0] for path in (kernel, tiled, module)}
    wait, call, branch = "s_waitcnt vmcnt(0) ; loop {}.", "store 1 ; loop {}.", "scc1 .L{}\n"

    def edit(name: str, path: Path, old: str, new: str, until: Callable[[Editor, int], object], limit: float) -> bool:
        return row(name, ("time", after_edits(path, "amdgpu-asm", old, new, until) / llvm[path], limit))

    def shows(code: str) -> Callable[[Editor, int], None]:
        return lambda editor, _: editor.await_code(code)

    return [
        edit("a typo, to its diagnostic", kernel, wait, wait.replace("cnt ", "cn "), shows("llvm"), 0.03),
        edit("a weakened wait, to its diagnostic", kernel, wait, wait.replace("(0)", "(2)"),
             shows("missing-wait"), 0.03),
        edit("a macro call, to its race", tiled, call, call.replace("1", "0"), shows("data-race"), 0.05),
        edit("a misspelt label, to its diagnostic", tiled, branch, branch.replace(".L", ".Lx"), shows("llvm"), 0.05),
        edit("a hover right after an edit", kernel, wait, wait + ".",
             lambda e, _: e.hover({"line": 30, "character": 2}), 0.03),
        row("an edit to 1 of 100 IR functions", ("time", after_edits(
            module, "llvm", "%a{} = alloca [8 x", "%a{} = alloca [1000 x", await_new_frame) / llvm[module], 0.07))]


def growth(folder: Path) -> list[bool]:
    results = []
    rows = [(name, folder / "shape.s", make, 50_000) for name, make in shapes.GROWTH.items()]
    for name, path, make, size in [*rows, ("many MIR functions", folder / "shape.mir", shapes.mir_functions, 25_000)]:
        costs = []
        for times in (1, 10):
            path.write_text(make(size * times))
            costs.append(cost([BINARY, "check", f"--mcpu={shapes.CPU}", str(path)], 3))
        results.append(row(f"10 times as much: {name}", ("time", costs[1][0] / costs[0][0], 12),
                           ("memory", costs[1][1] / costs[0][1], 12)))
    return results


def colds(folder: Path) -> list[bool]:
    results = []
    for name, suffix, make, limits in [
            ("check, 200 lines", ".s", lambda: shapes.loops(200).encode(), (0.6, 1.0)),
            ("check, 100,000 lines", ".s", lambda: shapes.loops(100_000).encode(), (1.0, 1.5)),
            ("check, 1,000,000 lines", ".s", lambda: shapes.loops(1_000_000).encode(), (1.0, 1.5)),
            ("check, macros with LDS and barriers", ".s", lambda: tiles(100_000).encode(), (1.3, 1.5)),
            ("check, a code object", ".o", lambda: code_object(300_000), (2.0, 2.5)),
            ("check, 100 IR functions", ".ll", lambda: shapes.module(100).encode(), (0.9, 1.5))]:
        path = folder / f"cold{suffix}"
        path.write_bytes(make())
        results.append(cold(name, path, [] if suffix == ".o" else [f"--mcpu={shapes.CPU}"], limits))
    return results


def edit_of_file(path: Path, old: str, new: str, flags: list[str]) -> bool:
    """To the first diagnostics of the new text."""
    seconds = after_edits(path.resolve(), "amdgpu-asm", old, new, lambda editor, _: editor.await_code(None))
    return row(path.name[:42], ("time", seconds / llvm_cost(path, flags)[0], None), ("ms", seconds * 1000, None))


def main() -> int:
    parts = {"cold": colds, "edits": edits, "growth": growth}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--file", type=Path)
    parser.add_argument("--edit", nargs=2, metavar=("OLD", "NEW"))
    options, flags = parser.parse_known_args()
    if options.file and options.edit:
        return int(not edit_of_file(options.file, options.edit[0], options.edit[1], flags))
    if options.file:
        return int(not cold(options.file.name[:42], options.file, flags, (None, None)))
    with tempfile.TemporaryDirectory() as folder:
        met = [all(run(Path(folder))) for name, run in parts.items() if options.only in (None, name)]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
