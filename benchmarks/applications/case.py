"""What the files in programs/ share. As a script, it runs one case: case.py PROGRAM/CASE ANSWER

Each of those files has `CASES`, a dictionary of functions. A function runs on the only driver that
the ICD loader offers, in a folder that is kept for that case and driver. It returns its figures,
which leave out compiling, or raises AssertionError if a result is wrong.
"""

import importlib
import json
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

# Rates, so that more is better, by a label that ends with the unit.
Figures = dict[str, float]
Case = Callable[[], Figures]

MIN_SECONDS, MIN_CALLS = 0.5, 3


def cases_of(program: str) -> dict[str, Case]:
    cases: dict[str, Case] = importlib.import_module(f"programs.{program}").CASES
    return cases


def calls_per_second(work: Callable[[], object]) -> float:
    """By the median call, after a first one that may compile. `work` waits for the device."""
    work()
    times: list[float] = []
    while len(times) < MIN_CALLS or sum(times) < MIN_SECONDS:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1 / median(times)


def output_of(*command: str | Path, statuses: tuple[int, ...] = (0,)) -> str:
    """Runs a program, and copies what it prints to the case's log."""
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, errors="replace", check=False)
    print(done.stdout, flush=True)
    if done.returncode not in statuses:
        sys.exit(f"{command[0]} ended with status {done.returncode}")
    return done.stdout


def main() -> None:
    program, case = sys.argv[1].split("/")
    answer: dict[str, object]
    try:
        answer = {"status": "ok", "figures": cases_of(program)[case]()}
    except AssertionError as error:
        answer = {"status": "wrong", "detail": str(error)}
    Path(sys.argv[2]).write_text(json.dumps(answer))


if __name__ == "__main__":
    main()
