#!/usr/bin/env python3
"""Compare the benchmark kernels as CUDA programs with their OpenCL versions.

Each program in kernels/ gets the inputs and launches of the case of its name in ../speed/kernels.
Runs alternate with those of lanefold's OpenCL driver, and all results are checked. A time is the
median host wall clock around launching and waiting.

It also times building and starting examples/dice.cu. The build is set against clang's
compiling the host's side and the device's side one after the other, with the same headers.
"""

from __future__ import annotations

import argparse
import os
import pickle
import secrets
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean, median

import numpy as np
from case import Buffer, Input, Launch, Local, Output
from compare import Driver, DriverError, write_case
from via_cli import CaseError, call, first_contents

HERE = Path(__file__).resolve().parent
CASES = HERE.parent / "speed" / "kernels"
SMALL_PROGRAM = HERE.parent.parent / "examples" / "dice.cu"
WARM_UP_ROUNDS = 2
# For a launch that leaves the size of its groups to the driver.
USUAL_BLOCK = (256,)


def write_plan(launches: list[Launch], folder: Path) -> list[Buffer]:
    """Write what harness.h reads, and return the buffers in its order."""
    buffers: list[Buffer] = []
    lines = []
    for launch in launches:
        block = (*(launch.local_size or USUAL_BLOCK), 1, 1)[:3]
        threads = (*launch.global_size, 1, 1)[:3]
        grid = [count // size for count, size in zip(threads, block, strict=True)]
        shared = sum(arg.nbytes for arg in launch.args if isinstance(arg, Local))
        words = []
        for arg in launch.args:
            if isinstance(arg, np.generic):
                words.append(f"value {int.from_bytes(arg.tobytes(), sys.byteorder)}")
            elif not isinstance(arg, Local):
                buffers += [] if arg in buffers else [arg]
                kind = "input" if isinstance(arg, Input) else "output"
                words.append(f"{kind} {buffers.index(arg)}")
        lines.append(" ".join(map(str, [launch.kernel, *grid, *block, shared, *words])))
    (folder / "launches").write_text("\n".join(lines) + "\n")
    for index, buffer in enumerate(buffers):
        (folder / f"{index}.start").write_bytes(first_contents(buffer))
    return buffers


def run_once(program: subprocess.Popen[str]) -> float:
    """Resume the program for one run, and suspend it again, as is done with the driver."""
    assert program.stdin is not None and program.stdout is not None
    program.send_signal(signal.SIGCONT)
    print(file=program.stdin, flush=True)
    answer = program.stdout.readline()
    if not answer:
        raise CaseError(f"the program ended with status {program.wait()}")
    program.send_signal(signal.SIGSTOP)
    return float(answer)


def compare(name: str, args: argparse.Namespace, driver: Driver, folder: Path) -> list[float]:
    """The milliseconds of a case in CUDA and in OpenCL."""
    write_case(CASES / f"{name}.py", args.seed, folder / "case")
    buffers = write_plan(pickle.loads((folder / "case").read_bytes())[1], folder)
    call(args.lanefold, "nvcc", "-O2", HERE / "kernels" / f"{name}.cu", "-o", folder / name)
    driver.call("load", folder / "case")
    pipe = subprocess.PIPE
    with subprocess.Popen([folder / name], cwd=folder, stdin=pipe, stdout=pipe, text=True) as cuda:
        try:
            rounds = range(WARM_UP_ROUNDS + args.rounds)
            times = [(run_once(cuda), driver.call("run")[0]) for _ in rounds][WARM_UP_ROUNDS:]
        finally:
            cuda.send_signal(signal.SIGCONT)
    if cuda.returncode:
        raise CaseError(f"the program ended with status {cuda.returncode}")
    for index, buffer in enumerate(buffers):
        if isinstance(buffer, Output):
            actual = np.fromfile(folder / f"{index}.end", buffer.expected.dtype)
            if problem := buffer.mismatch(actual):
                raise CaseError(problem)
    return [median(column) * 1e3 for column in zip(*times, strict=True)]


def median_ms(rounds: int, *argv: object) -> float:
    times = []
    for _ in range(WARM_UP_ROUNDS + rounds):
        begin = time.perf_counter()
        call(*argv)
        times.append(time.perf_counter() - begin)
    return median(times[WARM_UP_ROUNDS:]) * 1e3


def time_small_program(lanefold: Path, rounds: int, folder: Path) -> None:
    call(lanefold, "toolkit", folder / "kit")
    clang = [os.environ.get("LANEFOLD_CLANG", "clang-22"), "-xcuda", "-nocudainc", "-nocudalib"]
    clang += [
        "--offload-arch=sm_75",
        "--cuda-feature=+ptx80",
        "-Xclang",
        "-target-sdk-version=12.9",
    ]
    clang += [f"-isystem{folder}/kit/include", "-includelanefold/kernels.h", "-D__CUDACC__"]
    clang += ["-D__LANEFOLD_WARP_SIZE=32", "-O2", "-c", str(SMALL_PROGRAM), f"-o{folder}/side"]
    host = median_ms(rounds, *clang, "--cuda-host-only")
    device = median_ms(rounds, *clang, "--cuda-device-only", "-emit-llvm")
    build = median_ms(rounds, lanefold, "nvcc", "-O2", SMALL_PROGRAM, "-o", folder / "small")
    print(f"{SMALL_PROGRAM.name} is compiled and linked in {build:.0f} ms")
    print(f"  {build / (host + device):.2f}x clang's {host:.0f} ms + {device:.0f} ms for its sides")
    print(f"  it runs in {median_ms(rounds, folder / 'small'):.1f} ms with a warm cache")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("lanefold", type=Path, help="the lanefold program")
    add("driver", type=Path, help="its OpenCL driver")
    add("--only", metavar="A,B", help="run only these cases")
    add("--rounds", type=int, default=21, help="timed runs of each (default: 21)")
    add("--seed", type=int, default=secrets.randbits(32), help="seed of the inputs (default: new)")
    args = parser.parse_args()
    args.lanefold = args.lanefold.resolve()

    names = args.only.split(",") if args.only else sorted(f.stem for f in CASES.glob("*.cl"))
    ratios = []
    print(f"seed {args.seed}\n{'':20}{'CUDA ms':>10}{'OpenCL ms':>10}{'ratio':>8}")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = f"{scratch}/cache"
        driver = Driver("opencl", args.driver.resolve(), Path(scratch), timeout=120)
        try:
            for name in names:
                try:
                    with tempfile.TemporaryDirectory(dir=scratch) as folder:
                        cuda, opencl = compare(name, args, driver, Path(folder))
                    ratios.append(cuda / opencl)
                    print(f"{name:20}{cuda:10.2f}{opencl:10.2f}{ratios[-1]:8.2f}", flush=True)
                except (CaseError, DriverError) as error:
                    print(f"{name:20}FAILED: {error}", flush=True)
        finally:
            driver.stop()
        if ratios:
            mean, worst = geometric_mean(ratios), max(ratios)
            print(f"CUDA takes {mean:.2f}x OpenCL's time, and at worst {worst:.2f}x")
        time_small_program(args.lanefold, args.rounds, Path(scratch))
    return int(len(ratios) < len(names))


if __name__ == "__main__":
    sys.exit(main())
