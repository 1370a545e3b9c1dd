#!/usr/bin/env python3
"""Check that compiling for the CPU grows in proportion to the kernel.

Each kind of kernel is built at one size and at ten times that. Processor time and peak memory may
grow 15 times. The exit status is 1 if one grows more.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

MAX_GROWTH = 15

# The smaller size, and the statement with a number.
KINDS: dict[str, tuple[int, Callable[[int], str]]] = {
    "arithmetic": (400, lambda n: f"v = v * {2 * n + 3} + (w >> {n % 31}); w ^= v + {n};"),
    "loads": (400, lambda n: f"v = v * {2 * n + 3} + in[id + {n}];"),
    "stores": (400, lambda n: f"v = v * 5 + w; out[id + {64 * n}] = v;"),
    "branches": (
        100,
        lambda n: f"if (v >> {n % 32} & 1) out[id + {n}] = v += in[v & 511]; else v ^= {n};",
    ),
    "loops": (50, lambda n: f"for (uint i = 0; i < in[{n}]; i++) v = v * 3 + in[id + i];"),
    "barriers": (
        100,
        lambda n: f"t[{n % 2}][id] = v; barrier(1); v = v * 3 + t[{n % 2}][(id + {n}) & 63];",
    ),
    "barriers in branches": (
        50,
        lambda n: f"if (in[{n}]) {{ t[0][id] = v; barrier(1); v += t[0][id ^ 1]; barrier(1); }}",
    ),
}


def kernel(statement: Callable[[int], str], count: int) -> str:
    body = "\n".join(map(statement, range(count)))
    return f"""kernel void k(global const uint *in, global uint *out) {{
        local uint t[2][64];
        uint id = get_local_id(0), v = in[id], w = id;
        {body}
        out[id] = v + w;
    }}"""


def cost(lanefold: Path, source: str) -> tuple[float, int]:
    """Seconds, and mebibytes."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "k.cl").write_text(source)
        command = [str(lanefold.resolve()), "build", "k.cl", "--target=cpu", "-o", "k.o"]
        with subprocess.Popen(command, cwd=folder) as process:
            _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit("the build failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lanefold", type=Path, help="the lanefold program")
    parser.add_argument("--only", choices=KINDS, action="append", help="a kind of kernel")
    options = parser.parse_args()
    worst = 0.0
    for kind in options.only or KINDS:
        count, statement = KINDS[kind]
        small, large = (cost(options.lanefold, kernel(statement, n)) for n in (count, 10 * count))
        time, memory = large[0] / small[0], large[1] / small[1]
        worst = max(worst, time, memory)
        figures = f"{large[0]:5.1f} s ({time:4.1f}x), {large[1]:4} MiB ({memory:.1f}x)"
        print(f"{kind:22}{10 * count:5}: {figures}", flush=True)
    return int(worst > MAX_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
