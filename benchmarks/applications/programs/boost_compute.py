"""Algorithms of Boost.Compute, which has kernels of its own for CPUs. See boost_compute.cpp."""

from functools import partial
from pathlib import Path

from case import Case, Figures, output_of

SOURCE = Path(__file__).with_suffix(".cpp")
# The Makefile builds it.
PROGRAM = SOURCE.parents[3] / "target/applications/boost_compute"


def run(algorithm: str) -> Figures:
    report = output_of(PROGRAM, algorithm)
    assert "wrong" not in report, "the result differs from the standard library's"
    return {"Melement/s": float(report) / 1e6}


ALGORITHMS = ["transform", "reduce", "scan", "count_if", "min_element", "copy_if", "merge", "sort"]
CASES: dict[str, Case] = {name: partial(run, name) for name in ALGORITHMS}
