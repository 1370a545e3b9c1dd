#!/usr/bin/env python3
"""Run compare.py several times on each suite, and print the medians as Markdown, with a chart.

Each ratio is taken within one run. The arguments after the options go to compare.py.
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

HERE = Path(__file__).resolve().parent
SUITES = ["kernels", "more", "losses"]
# Pixels of the chart.
ROW, LABELS, PER_DOUBLING = 18, 120, 90

Run = dict[str, Any]


def compare(suite: str, arguments: list[str]) -> Run:
    with tempfile.NamedTemporaryFile() as file:
        command = [sys.executable, str(HERE / "compare.py"), f"--suite={HERE / suite}", *arguments]
        subprocess.run([*command, f"--json={file.name}"], stdout=sys.stderr, check=True)
        run: Run = json.load(file)
    return run


def lead(run: Run, case: str) -> float:
    """How many times as fast the subject is as the best of the others."""
    own, *others = (float(result["ms"]) for result in run["cases"][case].values())
    return min(others) / own


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for row in [header, ["---", *["--:"] * (len(header) - 1)], *rows]:
        print(f"| {' | '.join(row)} |")
    print()


def print_times(suite: str, runs: list[Run], leads: dict[str, float]) -> None:
    names = list(runs[0]["drivers"])
    rows = [
        [
            f"`{case}`",
            *(f"{median(run['cases'][case][name]['ms'] for run in runs):.1f}" for name in names),
            f"{ratio:.2f}x" if ratio >= 1 else f"**{ratio:.2f}x**",
        ]
        for case, ratio in leads.items()
    ]
    rows.append(["Geometric mean", *[""] * len(names), f"{geometric_mean(leads.values()):.2f}x"])
    print_table([f"`{suite}/`, in ms", *names, "Over the better"], rows)


def print_costs(runs: list[Run]) -> None:
    names = list(runs[0]["drivers"])
    rows = []
    for label, key in [
        ("Cold time to the first result, ms", "cold_geomean_ms"),
        ("The same from the disk cache, ms", "cached_geomean_ms"),
        ("From loading the driver to a first launch, ms", "startup_ms"),
        ("An empty launch, µs", "latency_us"),
        ("Peak memory of the process, MiB", "peak_mib"),
    ]:
        figures = (
            [run[key].get(name) if key in run else run["drivers"][name][key] for run in runs]
            for name in names
        )
        rows.append([label, *("" if None in each else f"{median(each):.1f}" for each in figures)])
    print_table(["", *names], rows)


def chart(leads: dict[str, float]) -> str:
    """Bars on a logarithmic scale, so that a loss is as long as a win of the same factor."""
    low = min(-1, math.floor(math.log2(min(leads.values()))))
    high = math.ceil(math.log2(max(leads.values())))
    height = ROW * (len(leads) + 3)

    def x(ratio: float) -> int:
        return round(LABELS + PER_DOUBLING * (math.log2(ratio) - low))

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{x(2**high) + 60}" height="{height}" '
        'font-family="sans-serif" font-size="12"><rect width="100%" height="100%" fill="white"/>',
        f'<text x="{LABELS}" y="14">Speed over the better peer of each kernel</text>',
    ]
    for ratio in (2.0**power for power in range(low, high + 1)):
        colour = "black" if ratio == 1 else "#ddd"
        parts.append(f'<path d="M{x(ratio)} {ROW + 4}V{height - ROW}" stroke="{colour}"/>')
        parts.append(f'<text x="{x(ratio) - 8}" y="{height - 4}">{ratio:g}x</text>')
    for row, (case, ratio) in enumerate(sorted(leads.items(), key=lambda item: -item[1]), 2):
        y, colour = ROW * row, "#2a6fb0" if ratio >= 1 else "#c8402f"
        parts.append(f'<text x="6" y="{y + 4}">{case}</text>')
        parts.append(f'<path d="M{x(1)} {y}H{x(ratio)}" stroke="{colour}" stroke-width="12"/>')
        parts.append(f'<text x="{x(max(ratio, 1)) + 4}" y="{y + 4}">{ratio:.2f}x</text>')
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="of each suite (default: 3)")
    parser.add_argument("--chart", type=Path, metavar="SVG", help="where to write the chart")
    options, arguments = parser.parse_known_args()
    runs = {suite: [compare(suite, arguments) for _ in range(options.runs)] for suite in SUITES}
    all_leads: dict[str, float] = {}
    for suite, results in runs.items():
        leads = {case: median(lead(run, case) for run in results) for case in results[0]["cases"]}
        print_times(suite, results, leads)
        all_leads |= leads
    print_costs(runs[SUITES[0]])
    if options.chart:
        options.chart.write_text(chart(all_leads))


if __name__ == "__main__":
    main()
