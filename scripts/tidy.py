#!/usr/bin/env python3
"""Runs clang-tidy on the C++ sources, or with file names on those that are or include one of them.

Two things make it quick:

- A pass is remembered in ~/.cache/wavelens/tidy, under a hash of all that decides it: the bytes of the source and
  of each file that it includes, its flags, .clang-tidy, clang-tidy itself, this script and tools/tidy. The
  checkout's own path is left out, so that all checkouts share the results. A failure is never remembered.
- Most of a run would go into parsing system headers, so those of tools/tidy/system_headers.h are precompiled.
  That shows a file more names than it asked for, so a file that fails is run again without them.
"""

import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "wavelens/tidy"
COMPILER = "clang++-22"
TIDY = "clang-tidy-22"
SYSTEM_HEADERS = ROOT / "tools/tidy/system_headers.h"
PLUGIN = ROOT / "tools/tidy/skip_precompiled.cpp"
# Fewer sources than this are done before their headers would be precompiled.
WORTH_PRECOMPILING = 10
KEEP_SECONDS = 30 * 24 * 60 * 60

Flags = tuple[str, ...]


@dataclass(frozen=True)
class Unit:
    source: Path
    flags: Flags
    #: The source and all that it includes. Empty if it cannot be preprocessed, which clang-tidy then reports.
    inputs: tuple[Path, ...]

    @property
    def system_flags(self) -> Flags:
        """Without the project's own folders and macros, which no system header uses."""
        return tuple(flag for flag in self.flags if not flag.startswith(("-I", "-DWAVELENS_")))


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    )


def output_of(*command: str | Path) -> str:
    result = run(*command)
    if result.returncode != 0:
        sys.exit(f"{result.stdout}tidy: {command[0]} failed")
    return result.stdout


@cache
def build_flags() -> dict[Path, Flags]:
    database = ROOT / "build/compile_commands.json"
    if not database.exists():
        sys.exit("tidy: build/compile_commands.json is missing. Run scripts/build --tests first.")
    # CMake writes each command as: COMPILER FLAGS... -o OBJECT -c SOURCE
    return {
        Path(entry["file"]).resolve(): tuple(shlex.split(entry["command"])[1:-4])
        for entry in json.loads(database.read_text())
    }


def flags_of(source: Path) -> Flags:
    """A source that the build lacks, such as a fuzzer, takes the flags of the nearest that it has."""
    known = build_flags()
    return known.get(source) or known[max(known, key=lambda other: len(os.path.commonpath([source, other])))]


def scan(source: Path, flags: Flags) -> Unit:
    rule = run(COMPILER, *flags, "-w", "-M", "-MT", "inputs", "-x", "c++", source)
    words = re.findall(r"(?:\\.|[^\s\\])+", rule.stdout)[1:] if rule.returncode == 0 else []
    names = (re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words)
    return Unit(source, flags, tuple(map(real_path, names)))


@cache
def real_path(name: str) -> Path:
    return (ROOT / name).resolve()


def digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


@cache
def describe_system_file(file: Path) -> str | None:
    return None if file.is_relative_to(ROOT) else f"{file} {digest(file)}"


def describe(unit: Unit) -> list[str]:
    """The project's files are read anew each time, since they may be edited during a run."""
    own = [file for file in unit.inputs if not describe_system_file(file)]
    folders = {folder for file in own for folder in file.relative_to(ROOT).parents}
    settings = sorted(file for folder in folders if (file := ROOT / folder / ".clang-tidy").exists())
    return [
        *(flag.replace(str(ROOT), "") for flag in unit.flags),
        *(f"{file.relative_to(ROOT)} {digest(file)}" for file in own + settings),
        *filter(None, map(describe_system_file, unit.inputs)),
    ]


@cache
def describe_tools(flags: Flags) -> list[str]:
    programs = [Path(shutil.which(TIDY) or TIDY), Path(__file__), PLUGIN]
    return [output_of(TIDY, "--version"), *map(digest, programs), *describe(scan(SYSTEM_HEADERS, flags))]


def record_of(unit: Unit) -> Path:
    """The file that exists if this very unit has passed."""
    description = json.dumps([describe_tools(unit.system_flags), describe(unit)])
    return CACHE / hashlib.sha256(description.encode()).hexdigest()


def precompile(units: list[Unit], folder: Path, pool: ThreadPoolExecutor) -> dict[Flags, list[str]]:
    """Gives clang-tidy's options for each set of flags that enough of the units share."""
    counts = Counter(unit.system_flags for unit in units)
    shared = [flags for flags, count in counts.items() if count >= WORTH_PRECOMPILING]
    if not shared:
        return {}
    plugin = folder / "plugin.so"
    headers = {flags: folder / f"{number}.pch" for number, flags in enumerate(shared)}
    commands = [
        [*flags, "-fpch-instantiate-templates", "-x", "c++-header", SYSTEM_HEADERS, "-o", header]
        for flags, header in headers.items()
    ]
    commands.append([*flags_of(PLUGIN), "-O0", "-fPIC", "-shared", PLUGIN, "-o", plugin])
    list(pool.map(lambda command: output_of(COMPILER, *command), commands))
    return {
        flags: [f"--load={plugin}", "--extra-arg=-include-pch", f"--extra-arg={header}"]
        for flags, header in headers.items()
    }


def tidy(unit: Unit, record: Path, precompiled: list[str]) -> bool:
    command = ["--quiet", unit.source, "--", *unit.flags]
    result = run(TIDY, *precompiled, *command)
    if result.returncode != 0 and precompiled:
        result = run(TIDY, *command)
    if result.returncode != 0:
        print(f"{result.stdout}tidy: {unit.source.relative_to(ROOT)} failed", flush=True)
    elif unit.inputs and record_of(unit) == record:
        record.touch()
    return result.returncode == 0


def forget_old_passes() -> None:
    for record in CACHE.iterdir():
        if record.stat().st_mtime < time.time() - KEEP_SECONDS:
            record.unlink(missing_ok=True)


def choose_units(names: list[str], pool: ThreadPoolExecutor) -> list[Unit]:
    named = {Path(name).resolve() for name in names}
    sources = {file for file in named if file.suffix == ".cpp"}
    if not named or named != sources:
        listed = output_of("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "*.cpp")
        sources.update(file for name in listed.split("\0") if (file := ROOT / name).is_file())
    ordered = sorted(sources)
    units = pool.map(scan, ordered, [flags_of(source) for source in ordered])
    return [unit for unit in units if not named or not unit.inputs or not named.isdisjoint(unit.inputs)]


def main(names: list[str]) -> int:
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        units = choose_units(names, pool)
        records = {unit: record_of(unit) for unit in units}
        new = []
        for unit, record in records.items():
            if record.exists():
                record.touch()
            else:
                new.append(unit)
        options = precompile(new, Path(folder), pool)
        passes = pool.map(lambda unit: tidy(unit, records[unit], options.get(unit.system_flags, [])), new)
        failed = list(passes).count(False)
    forget_old_passes()
    print(f"tidy: of {len(units)} sources, {len(units) - len(new)} had passed before and {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
