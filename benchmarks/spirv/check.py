#!/usr/bin/env python3
"""Build kernels as SPIR-V at -O0 and -O2, validate them, and run them in an OpenCL driver.

Kernels that come with a case are run if --driver is given, and their results are checked. With
--corpus, the third-party kernels in $CORPUS are validated too. The exit status is 1 if any fails.
"""

# ruff: noqa: E402
from __future__ import annotations

import argparse
import json
import os
import pickle
import re
import runpy
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path

BENCHMARKS = Path(__file__).resolve().parent.parent
sys.path.append(str(BENCHMARKS / "speed"))

import numpy as np
from case import Input, Launch, Output
from compare import Driver, DriverError
from via_cli import CaseError, call

SUITES = {
    "speed/kernels": [],
    "speed/hard": [],
    "amd/cases": [],
    "spirv/cases": ["-cl-std=CL2.0"],
}
LEVELS = ["-O0", "-O2"]
PLAIN_KERNEL = r"kernel void (\w+)\(global const int \*in, global int \*out\)"
ITEMS, GROUP = 256, 64

# A folder, a file in it, and the file's flags.
Source = tuple[Path, str, list[str]]


def own_sources() -> Iterator[Source]:
    for suite, flags in SUITES.items():
        for file in sorted((BENCHMARKS / suite).glob("*.cl")):
            yield BENCHMARKS, f"{suite}/{file.name}", flags


def corpus(scratch: Path) -> Iterator[Source]:
    for entry in json.loads((BENCHMARKS / "amd/corpus.json").read_text()):
        headers = Path(tempfile.mkdtemp(dir=scratch))
        for header in entry.get("empty_headers", []):
            (headers / header).touch()
        folder = Path(os.environ["CORPUS"], entry["package"])
        yield folder, entry["file"], [*entry["flags"], "-w", f"-I{headers}"]


def launches_from_cpu(lanefold: Path, file: Path, flags: list[str], scratch: Path) -> list[Launch]:
    """For each kernel that takes only `in` and `out`, expect what it computes on lanefold's CPU."""
    data = np.random.default_rng(1).integers(-(2**31), 2**31, 2 * ITEMS, np.int32)
    data.tofile(given := scratch / "in.bin")
    launches, result, zeros = [], scratch / "out.bin", np.zeros(16 * ITEMS, np.int32)
    for kernel in re.findall(PLAIN_KERNEL, file.read_text()):
        sizes = ["--global", ITEMS, "--local", GROUP]
        words = ["--save", f"out={result}", "--", given, f"zeros:{zeros.size}"]
        call(lanefold, "run", file, *flags, "--kernel", kernel, *sizes, *words)
        out = Output(np.fromfile(result, np.int32), initial=zeros)
        launches.append(Launch(kernel, (ITEMS,), (GROUP,), [Input(data), out]))
    return launches


def check(lanefold: Path, source: Source, driver: Driver | None, scratch: Path) -> Iterator[str]:
    """Yield a verdict for each level."""
    (folder, file, flags), module, case = source, scratch / "module.spv", scratch / "case"
    recipe = (folder / file).with_suffix(".py")
    launches = []
    if driver and folder == BENCHMARKS and recipe.exists():
        launches = runpy.run_path(str(recipe))["make"](np.random.default_rng(1))
    elif driver and file.startswith("spirv/"):
        launches = launches_from_cpu(lanefold, folder / file, flags, scratch)
    for level in LEVELS:
        try:
            with chdir(folder):
                call(lanefold, "build", file, *flags, level, "--target", "spirv", "-o", module)
            call("spirv-val", module)
            if driver and launches:
                case.write_bytes(pickle.dumps((module.read_bytes(), launches, flags)))
                driver.call("load", case)
            yield "right" if launches else "valid"
        except (CaseError, DriverError) as error:
            yield f"FAILED at {level}: {error}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lanefold", type=Path, help="the lanefold program")
    parser.add_argument("--driver", type=Path, metavar="LIBRARY", help="a driver that loads SPIR-V")
    parser.add_argument("--corpus", action="store_true", help="validate the third-party kernels")
    args = parser.parse_args()

    verdicts: list[str] = []
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        driver = args.driver and Driver("peer", args.driver.resolve(), scratch, timeout=300)
        try:
            for source in [*own_sources(), *(corpus(scratch) if args.corpus else [])]:
                verdicts += check(args.lanefold.resolve(), source, driver, scratch)
                print(f"{source[1]:50}", *verdicts[-len(LEVELS) :], flush=True)
        finally:
            if driver:
                driver.stop()
    right = verdicts.count("right")
    valid = right + verdicts.count("valid")
    print(f"{valid} of {len(verdicts)} modules are valid; {right} of them ran, with right results")
    return int(valid < len(verdicts))


if __name__ == "__main__":
    sys.exit(main())
