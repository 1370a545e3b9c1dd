"""clpeak's peaks of bandwidth and arithmetic, for scalars and two widths of vector.

clpeak never reads what its kernels compute, so the only check is that it reports no error.
"""

import re
from functools import partial

from case import Case, Figures, output_of

WIDTHS = ["", "4", "16"]


def peaks(test: str, element: str, unit: str) -> Figures:
    report = output_of("clpeak", f"--{test}")
    found = dict(re.findall(r"(\w+) +: ([\d.]+)\n", report))
    types = [element + width for width in WIDTHS]
    assert not re.search(r"\(-\d+\)", report) and set(types) <= set(found), report
    return {f"{name}, {unit}": float(found[name]) for name in types}


CASES: dict[str, Case] = {
    "bandwidth": partial(peaks, "global-bandwidth", "float", "GB/s"),
    "single": partial(peaks, "compute-sp", "float", "GFLOPS"),
    "double": partial(peaks, "compute-dp", "double", "GFLOPS"),
    "integer": partial(peaks, "compute-integer", "int", "GIOPS"),
}
