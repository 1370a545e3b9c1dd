#!/usr/bin/env python3
"""Compare OpenCL drivers on real programs, and print tables in Markdown.

The first driver is the subject. Each case runs in a process of its own and checks its results, and
the drivers take turns. A wrong result, a failure or a time-out is reported instead of a figure, and
that driver is left out of the case's ratio. The exit status is 1 if the subject has any.

Each driver has a home folder for its own and the programs' compile caches. It is kept between runs,
and emptied when the driver's library changes. See case.py for how to write a case.
"""

import argparse
import json
import os
import pkgutil
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import geometric_mean, median

from case import Figures, cases_of

HERE = Path(__file__).resolve().parent
PROGRAMS = [module.name for module in pkgutil.iter_modules([str(HERE / "programs")])]


@dataclass
class Run:
    """One process. There are figures only if the status is "ok"."""

    status: str
    seconds: float
    figures: Figures = field(default_factory=dict)
    detail: str = ""


# For each driver, its runs of one case. They end with the first that is not "ok".
Runs = dict[str, list[Run]]


class Driver:
    def __init__(self, name: str, library: Path, homes: Path) -> None:
        self.name = name
        self.home = homes.resolve() / name
        stamp, file = self.home / "library", library.stat()
        identity = f"{library} {file.st_size} {file.st_mtime_ns}"
        if stamp.exists() and stamp.read_text() != identity:
            shutil.rmtree(self.home)
        self.home.mkdir(parents=True, exist_ok=True)
        stamp.write_text(identity)

        folders = ["HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"]
        self.environment = os.environ | dict.fromkeys(folders, str(self.home))
        # An idle BLAS thread pool spins, and would take cores from the driver.
        self.environment |= {"OCL_ICD_VENDORS": str(library), "OPENBLAS_NUM_THREADS": "1"}
        # Unpinned, PoCL's threads often wake on the same core. Measure it at its best.
        self.environment.setdefault("POCL_AFFINITY", "1")
        # Intel's driver needs a newer C++ library than the system's, and brings it.
        if (runtime := library.parent.parent / "libstdc++.so.6").exists():
            self.environment["LD_PRELOAD"] = str(runtime)

    def run(self, case: str, timeout: float) -> Run:
        folder = self.home / "cases" / case
        folder.mkdir(parents=True, exist_ok=True)
        start = time.monotonic()
        with tempfile.NamedTemporaryFile() as answer, (folder / "log").open("w") as log:
            command = [sys.executable, str(HERE / "case.py"), case, answer.name]
            process = subprocess.Popen(
                command,
                env=self.environment,
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                process_group=0,
            )
            try:
                code = process.wait(timeout)
            except subprocess.TimeoutExpired:
                return Run("time-out", timeout, detail=f"no answer in {timeout:g} s")
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
            seconds = time.monotonic() - start
            if code != 0:
                tail = (folder / "log").read_text(errors="replace")[-1500:]
                return Run("failed", seconds, detail=f"exit status {code}\n{tail}")
            run = Run(seconds=seconds, **json.load(answer))
        if run.status == "ok" and self.first_seconds(case) is None:
            (folder / "first").write_text(str(seconds))
        return run

    def first_seconds(self, case: str) -> float | None:
        """How long the case's first good run took, which is the one that filled the caches."""
        path = self.home / "cases" / case / "first"
        return float(path.read_text()) if path.exists() else None


@dataclass
class Row:
    """One figure of one case."""

    case: str
    label: str
    # For each driver, the median or the reason that there is none.
    values: dict[str, float | str]
    # The subject over the better of the peers that passed, as the median over the runs.
    ratio: float | None


def measure(case: str, drivers: list[Driver], turn: int, count: int, timeout: float) -> Runs:
    runs: Runs = {driver.name: [] for driver in drivers}
    for first in range(turn, turn + count):
        for offset in range(len(drivers)):
            driver = drivers[(first + offset) % len(drivers)]
            if all(run.status == "ok" for run in runs[driver.name]):
                runs[driver.name].append(driver.run(case, timeout))
    return runs


def rows_of(case: str, runs: Runs) -> Iterator[Row]:
    subject, *peers = runs
    passed = [name for name in runs if runs[name][-1].status == "ok"]
    for label in runs[passed[0]][0].figures if passed else [""]:
        samples = {name: [run.figures[label] for run in runs[name]] for name in passed}
        rivals = [samples[name] for name in peers if name in passed]
        ratio = None
        if subject in passed and rivals:
            turns = zip(samples[subject], *rivals, strict=True)
            ratio = median(own / max(others) for own, *others in turns)
        values = {n: median(samples[n]) if n in passed else runs[n][-1].status for n in runs}
        yield Row(case, label, values, ratio)


def print_cells(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_header(*cells: str) -> None:
    print_cells(*cells)
    print_cells("---", *["--:"] * (len(cells) - 1))


def ratio_text(ratio: float | None) -> str:
    return "" if ratio is None else f"{ratio:.2f}x" if ratio >= 1 else f"**{ratio:.2f}x**"


def print_row(row: Row) -> None:
    values = (v if isinstance(v, str) else f"{float(f'{v:.3g}'):g}" for v in row.values.values())
    print_cells(f"`{row.case}` {row.label}", *values, ratio_text(row.ratio))


def print_programs(results: dict[str, Runs], rows: list[Row], drivers: list[Driver]) -> None:
    """Each program counts once in the overall mean, however many figures it has."""
    print()
    timings = (f"{driver.name}: first, latest run (s)" for driver in drivers)
    print_header("Program", "Geometric mean", "Worst", *timings)
    means, worsts = [], []
    for program in dict.fromkeys(case.split("/")[0] for case in results):
        cases = [case for case in results if case.startswith(f"{program}/")]
        cells = ["", ""]
        if ratios := [row.ratio for row in rows if row.case in cases and row.ratio]:
            means.append(geometric_mean(ratios))
            worsts.append(min(ratios))
            cells = [ratio_text(means[-1]), ratio_text(worsts[-1])]
        for driver in drivers:
            latest = [results[case][driver.name][-1] for case in cases]
            first = sum(driver.first_seconds(case) or 0 for case in cases)
            is_whole = all(run.status == "ok" for run in latest)
            total = sum(run.seconds for run in latest)
            cells.append(f"{first:.1f}, {total:.1f}" if is_whole else "incomplete")
        print_cells(program, *cells)
    if means:
        overall = ratio_text(geometric_mean(means)), ratio_text(min(worsts))
        print_cells("All", *overall, *[""] * len(drivers))
        if left_out := dict.fromkeys(row.case for row in rows if row.ratio is None):
            print(f"\nThe means leave out {', '.join(left_out)}, for lack of a ratio.")


def parse_driver(text: str) -> tuple[str, Path]:
    name, _, path = text.partition("=")
    if not name.isidentifier() or not Path(path).is_file():
        raise argparse.ArgumentTypeError(f"expected NAME=PATH of an existing library, got {text!r}")
    return name, Path(path).absolute()


def parse_cases(text: str) -> list[str]:
    chosen = []
    for word in text.split(","):
        program = word.split("/")[0]
        known = [f"{program}/{case}" for case in cases_of(program)] if program in PROGRAMS else []
        if word != program and word in known:
            known = [word]
        elif word not in PROGRAMS:
            raise argparse.ArgumentTypeError(f"{word!r} is none of {', '.join(known or PROGRAMS)}")
        chosen += known
    return list(dict.fromkeys(chosen))


def parse_args() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--driver", type=parse_driver, action="append", required=True, metavar="NAME=LIBRARY")
    add("--only", type=parse_cases, default=",".join(PROGRAMS), metavar="PROGRAM[/CASE],...")
    add("--json", type=Path, metavar="OUT", help="also write the results, with every run")
    add("--runs", type=int, default=1, help="of each case on each driver (default: 1)")
    add("--timeout", type=float, default=600, help="seconds for one run (default: 600)")
    homes = HERE.parents[1] / "target/applications/homes"
    add("--homes", type=Path, default=homes, metavar="DIR", help="for the caches and logs")
    args = parser.parse_args()
    if len(dict(args.driver)) < len(args.driver) or args.runs < 1 or args.timeout <= 0:
        parser.error("driver names must be distinct, and --runs and --timeout positive")
    return args


def main() -> int:
    args = parse_args()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
    drivers = [Driver(name, library, args.homes) for name, library in args.driver]
    results: dict[str, Runs] = {}
    rows: list[Row] = []
    print_header("More is better", *(driver.name for driver in drivers), "Over the better")
    for turn, case in enumerate(args.only):
        results[case] = measure(case, drivers, turn, args.runs, args.timeout)
        for row in rows_of(case, results[case]):
            print_row(row)
            rows.append(row)
    print_programs(results, rows, drivers)

    for case, runs in results.items():
        for name, (*_, last) in runs.items():
            if last.status != "ok":
                print(f"\n{name} on {case}: {last.status}: {last.detail}")
    if args.json:
        first = {case: {d.name: d.first_seconds(case) for d in drivers} for case in results}
        report = {"rows": rows, "runs": results, "first_seconds": first}
        args.json.write_text(json.dumps(report, indent=2, default=asdict) + "\n")
    return int(any(runs[drivers[0].name][-1].status != "ok" for runs in results.values()))


if __name__ == "__main__":
    sys.exit(main())
