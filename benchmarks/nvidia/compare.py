#!/usr/bin/env python3
"""Check lanefold's PTX on an NVIDIA GPU, and time it beside nvcc's and NVIDIA's OpenCL.

The CUDA kernels in cases/ write private arrays, and are compared with nvcc's build. The OpenCL
kernels in ../speed/kernels are compared with NVIDIA's OpenCL, where that is installed. Each is
built with and without --promote-alloca.

With --prepare, all that needs LLVM is put into a folder. `FOLDER/compare.py --run FOLDER` then
needs only NumPy, nvcc and the GPU's driver. The exit status is 1 if a result is wrong or missing,
and 3 if a target for speed is missed.
"""

# ruff: noqa: E402
from __future__ import annotations

import argparse
import re
import runpy
import shutil
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean

HERE = Path(__file__).resolve().parent
SPEED = HERE.parent / "speed"
sys.path.append(str(SPEED))

import numpy as np
from case import Launch
from frames import tool
from opencl import Device
from via_cli import CaseError, call, run_case

SIGNATURE_PREFIX = "// lanefold-signature: "
VERSION = re.compile(r"^\.version .*", re.MULTILINE)
BUILDS = {"plain": [], "promoted": ["--promote-alloca"]}

Peer = Callable[[Path, list[Launch]], float]


@dataclass(frozen=True)
class Suite:
    name: str
    folder: Path
    suffix: str
    peer: str
    judged_build: str
    target: float


ARRAYS = Suite("arrays", HERE / "cases", ".cu", "nvcc", "promoted", 1.3)
OTHERS = Suite("speed", SPEED / "kernels", ".cl", "OpenCL", "plain", 0.95)


def local_target() -> str:
    if not shutil.which("nvidia-smi"):
        return "sm_90"
    capabilities = call("nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader")
    return "sm_" + capabilities.split()[0].replace(".", "")


def prepare(folder: Path, lanefold: Path, target: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    scripts = [*HERE.glob("*.py"), SPEED / "case.py", SPEED / "via_cli.py"]
    for file in [*scripts, lanefold.with_name("lanefold-ptx")]:
        shutil.copy(file, folder)
    (folder / "target").write_text(target)
    for suite in ARRAYS, OTHERS:
        shutil.copytree(suite.folder, folder / suite.name, dirs_exist_ok=True)
        for source in sorted((folder / suite.name).glob(f"*{suite.suffix}")):
            for build, flags in BUILDS.items():
                output = source.with_suffix(f".{build}.ptx")
                call(lanefold, "build", source, "--target", target, *flags, "-o", output)


def run_ptx(launcher: list[object], ptx: Path, launches: list[Launch]) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        return run_case([*launcher, ptx], launches, Path(scratch))


def run_nvcc(
    nvcc: list[object], launcher: list[object], source: Path, launches: list[Launch]
) -> float:
    """Its kernels have the same names and parameters as ours, and so the same signature."""
    ours = source.with_suffix(".plain.ptx").read_text()
    with tempfile.TemporaryDirectory() as scratch:
        ptx, signature = Path(scratch, "nvcc.ptx"), Path(scratch, "signature.json")
        signature.write_text(ours.partition("\n")[0].removeprefix(SIGNATURE_PREFIX))
        call(*nvcc, "-ptx", source, "-o", ptx)
        # A driver refuses the version that a newer nvcc states, though no new instruction is used.
        ptx.write_text(VERSION.sub(VERSION.findall(ours)[0], ptx.read_text()))
        return run_ptx([*launcher, "--signature", signature], ptx, launches)


def find_opencl(vendor: str, repeat: int) -> Peer | None:
    try:
        device = Device(vendor)
    except CaseError as error:
        print(f"there is no OpenCL to compare with: {error}")
        return None
    return lambda source, launches: device.run_case(source.read_bytes(), launches, repeat)


def measure(
    source: Path, suite: Suite, launcher: list[object], peer: Peer | None, seed: int
) -> dict[str, float]:
    """The milliseconds of each build that is right."""
    launches = runpy.run_path(str(source.with_suffix(".py")))["make"](np.random.default_rng(seed))
    runs = {it: partial(run_ptx, launcher, source.with_suffix(f".{it}.ptx")) for it in BUILDS}
    times = {}
    for name, run in (runs | ({suite.peer: partial(peer, source)} if peer else {})).items():
        try:
            times[name] = run(launches)
        except CaseError as error:
            print(f"{source.stem}, {name}: FAILED: {error}")
    return times


def compare(suite: Suite, rows: dict[str, dict[str, float]], has_peer: bool) -> int:
    """Print a table, and return the exit status."""
    columns = [*BUILDS, *[suite.peer] * has_peer]
    print(f"\n{'ms':16}" + "".join(f"{column:>10}" for column in columns))
    gains = []
    for name, times in rows.items():
        line = "".join(f"{times.get(column, np.nan):10.4f}" for column in columns)
        if {suite.peer, suite.judged_build} <= times.keys():
            gains.append(times[suite.peer] / times[suite.judged_build])
            line += f"{gains[-1]:8.2f}x"
        print(f"{name:16}{line}")
    if gains:
        mean = f"{geometric_mean(gains):.2f}x over {suite.peer}"
        print(
            f"{suite.judged_build}: geomean {mean} on {len(gains)}; the target is {suite.target}x"
        )
    if any(len(times) < len(columns) for times in rows.values()):
        return 1
    return 3 if gains and geometric_mean(gains) < suite.target else 0


def run_all(folder: Path, args: argparse.Namespace) -> int:
    launcher = [folder / "lanefold-ptx", "--repeat", args.repeat]
    nvcc = [args.nvcc or tool("nvcc"), f"-arch={(folder / 'target').read_text()}"]
    peers = {
        ARRAYS: partial(run_nvcc, nvcc, launcher),
        OTHERS: find_opencl(args.opencl, args.repeat),
    }
    statuses = []
    for suite, peer in peers.items():
        sources = sorted((folder / suite.name).glob(f"*{suite.suffix}"))
        chosen = [it for it in sources if not args.only or it.stem in args.only.split(",")]
        rows = {it.stem: measure(it, suite, launcher, peer, args.seed) for it in chosen}
        statuses += [compare(suite, rows, peer is not None)] if rows else []
    return min(filter(None, statuses or [1]), default=0)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    half, add = parser.add_mutually_exclusive_group().add_argument, parser.add_argument
    half("--prepare", type=Path, metavar="FOLDER", help="only build, into this folder")
    half("--run", type=Path, metavar="FOLDER", help="only run what was prepared")
    add("--lanefold", type=Path, default=HERE / "../../target/release/lanefold", metavar="PROGRAM")
    add("--target", help="the GPU to build for (default: this machine's, or else sm_90)")
    add("--nvcc", metavar="PROGRAM", help="(default: PyPI's, or else the search path's)")
    add("--opencl", default="NVIDIA", metavar="VENDOR", help="a word of the platform's name")
    add("--only", metavar="A,B", help="run only these cases")
    add("--repeat", type=int, default=21, help="timed runs per launch (default: 21)")
    add("--seed", type=int, default=1, help="seed of the inputs (default: 1)")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        folder = (args.prepare or args.run or Path(scratch)).resolve()
        try:
            if not args.run:
                prepare(folder, args.lanefold, args.target or local_target())
            return 0 if args.prepare else run_all(folder, args)
        except (CaseError, OSError) as error:
            sys.exit(f"error: {error}")


if __name__ == "__main__":
    sys.exit(main())
