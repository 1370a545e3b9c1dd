"""Times cases.cpp as built by `lanefold c++` and by g++ with TBB, and prints a Markdown table."""

import argparse
import math
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

SOURCE = Path(__file__).with_name("cases.cpp")
FLAGS = ["-std=c++17", "-O3", "-march=native"]
# Sums of floats are taken in another order, and maths functions round differently.
TOLERANCE = 1e-3
KINDS = {"streaming": "streaming algorithms", "computing": "branches, loops and maths"}


@dataclass
class Result:
    kind: str
    milliseconds: float
    checksum: float


def measure(program: Path, options: argparse.Namespace) -> dict[str, Result]:
    command = [str(program), str(options.repeat), *options.only]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return {
        name: Result(kind, float(spent if options.cpu_time else elapsed), float(checksum))
        for kind, name, elapsed, spent, checksum in map(str.split, output.splitlines())
    }


def fastest(rounds: list[dict[str, Result]]) -> dict[str, Result]:
    return {
        name: min((results[name] for results in rounds), key=lambda it: it.milliseconds)
        for name in rounds[0]
    }


def print_table(ours: dict[str, Result], theirs: dict[str, Result]) -> None:
    print("| Case | lanefold | g++ with TBB | Ratio |\n|---|--:|--:|--:|")
    for kind, title in KINDS.items():
        ratios = []
        for name in (name for name, result in ours.items() if result.kind == kind):
            our_time, their_time = ours[name].milliseconds, theirs[name].milliseconds
            ratios.append(their_time / our_time)
            print(f"| `{name}` | {our_time:.2f} | {their_time:.2f} | {ratios[-1]:.1f}x |")
        if ratios:
            mean = statistics.geometric_mean(ratios)
            print(f"| **Geometric mean, {title}** | | | **{mean:.1f}x** |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lanefold", help="the lanefold command")
    parser.add_argument("--repeat", type=int, default=7, help="runs in each round")
    parser.add_argument("--rounds", type=int, default=3, help="turns that each program gets")
    parser.add_argument("--only", nargs="+", default=[], metavar="CASE")
    parser.add_argument("--cpu-time", action="store_true", help="for a machine that is busy")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        programs = [Path(folder, "lanefold"), Path(folder, "gcc")]
        for compiler, program in zip([[options.lanefold, "c++"], ["g++"]], programs, strict=True):
            subprocess.run([*compiler, *FLAGS, SOURCE, "-o", program, "-ltbb"], check=True)
        rounds = [[measure(it, options) for it in programs] for _ in range(options.rounds)]
    ours, theirs = (fastest(list(results)) for results in zip(*rounds, strict=True))

    for name, result in ours.items():
        if not math.isclose(result.checksum, theirs[name].checksum, rel_tol=TOLERANCE):
            sys.exit(f"{name} gives {result.checksum}, and {theirs[name].checksum} with g++")
    print_table(ours, theirs)


if __name__ == "__main__":
    main()
