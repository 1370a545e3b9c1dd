#!/usr/bin/env python3
"""Compare the stack frames of lanefold's PTX with nvcc's, as `ptxas -v` reports them.

Each kernel in cases/ must have a frame under nvcc and none with --promote-alloca, and `lanefold
explain` must give the figures of ptxas. Every OpenCL benchmark must then build, with and without
the option, and pass ptxas, as must some test kernels. The exit status is 1 if anything does not
hold.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple, dataclass
from pathlib import Path

HERE = Path(__file__).parent
SUITES = ["speed/kernels", "speed/more", "speed/hard", "amd/cases"]
TESTS = HERE.parents[1] / "crates/lanefold/tests/cpu"
# These use what the benchmarks do not: warps, orders of atomics, printf, local arguments.
FEATURES = {"nvidia/features.cl": ["-cl-std=CL3.0"], "hip/features.cu": [], "hip/classics.cu": []}
PROMOTE = "--promote-alloca"


class BuildError(Exception):
    pass


@dataclass(frozen=True)
class Figures:
    """The sums for a file's kernels and functions."""

    frame: int
    registers: int
    shared: int

    @staticmethod
    def read(messages: str) -> Figures:
        labels = ["bytes stack frame", "registers", "bytes smem"]
        return Figures(*(sum(map(int, re.findall(rf"(\d+) {it}", messages))) for it in labels))

    def __str__(self) -> str:
        return f"{self.frame:7}{self.registers:11}{self.shared:8}"


def tool(name: str) -> str:
    """A program of the PyPI package nvidia-cuda-nvcc, or else of the search path."""
    packaged = Path(sysconfig.get_path("purelib")).glob(f"nvidia/*/bin/{name}")
    found = next(packaged, None) or shutil.which(name)
    return str(found or sys.exit(f"{name} is not found: pip install nvidia-cuda-nvcc"))


def call(*argv: object) -> subprocess.CompletedProcess[str]:
    words, env = [str(word) for word in argv], os.environ | {"LANEFOLD_PTXAS": tool("ptxas")}
    done = subprocess.run(words, env=env, capture_output=True, text=True, check=False)
    if done.returncode:
        raise BuildError(f"{Path(words[0]).name}: {done.stderr.strip()[:300]}")
    return done


@dataclass(frozen=True)
class Compilers:
    lanefold: str
    target: str

    def assemble(self, *compiler: object) -> Figures:
        with tempfile.TemporaryDirectory() as scratch:
            ptx, cubin = Path(scratch) / "k.ptx", Path(scratch) / "k.cubin"
            call(*compiler, "-o", ptx)
            return Figures.read(
                call(tool("ptxas"), "-v", "-arch", self.target, ptx, "-o", cubin).stderr
            )

    def ours(self, source: Path, *options: str) -> Figures:
        return self.assemble(self.lanefold, "build", source, "--target", self.target, *options)

    def compare(self, source: Path) -> str:
        theirs = self.assemble(tool("nvcc"), "-ptx", "-arch", self.target, source)
        ours = self.ours(source, PROMOTE)
        report = call(self.lanefold, "explain", source, "--target", self.target, PROMOTE, "--json")
        [kernel] = json.loads(report.stdout)["kernels"]
        told = [kernel["resources"][it] for it in ["local_bytes", "registers", "shared_bytes"]]
        row = f"{theirs}  {ours}{kernel['occupancy']['warps']:7}"
        if ours.frame or not theirs.frame:
            raise BuildError(f"only nvcc's build should have a frame: {row}")
        if tuple(told) != astuple(ours):
            raise BuildError(f"explain says {told}: {row}")
        return row

    def build_both(self, source: Path) -> str:
        plain, promoted = self.ours(source), self.ours(source, PROMOTE)
        if promoted.frame > plain.frame:
            raise BuildError(f"the frame grows from {plain.frame} bytes to {promoted.frame}")
        return f"{plain}  {promoted}"

    def row(self, source: Path) -> tuple[str, bool]:
        measure = self.compare if source.suffix == ".cu" else self.build_both
        try:
            return f"{source.stem:24}{measure(source)}", True
        except BuildError as error:
            return f"{source.stem:24}FAILED: {error}", False


def table(compilers: Compilers, sources: list[Path], left: str, more: str = "") -> bool:
    """Print a row for each source, and return whether all is well."""
    columns = "  frame  registers  shared"
    print(f"{'':24}{left:>26}  {PROMOTE:>26}\n{'':24}{columns}  {columns}{more}")
    right = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for line, holds in pool.map(compilers.row, sources):
            print(line, flush=True)
            right += holds
    print(f"{right} of {len(sources)} hold\n")
    return 0 < right == len(sources)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lanefold", help="the lanefold program")
    parser.add_argument("--target", default="sm_90", help="the GPU (default: sm_90)")
    parser.add_argument("--quick", action="store_true", help="build one benchmark in ten")
    args = parser.parse_args()

    compilers = Compilers(args.lanefold, args.target)
    cases = sorted((HERE / "cases").glob("*.cu"))
    benchmarks = [file for it in SUITES for file in sorted((HERE.parent / it).glob("*.cl"))]
    results = [
        table(compilers, cases, "nvcc", "  warps"),
        table(compilers, benchmarks[:: 10 if args.quick else 1], "without the option"),
    ]
    for name, options in FEATURES.items():
        compilers.ours(TESTS / name, *options)
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
