"""Time CLBlast's matrix product and clpeak on several drivers, and print a table in Markdown.

speed.py lanefold=target/release/liblanefold_opencl.so intel=$INTEL pocl=$POCL
"""

import ctypes
import os
import re
import subprocess
import sys
import time
from pathlib import Path

SIDE = 1024
ROW_MAJOR, NOT_TRANSPOSED = 101, 111
# clpeak's option, its section, and the line of that.
PEAKS = [
    ("global-bandwidth", "Global memory bandwidth (GBPS)", "float"),
    ("global-bandwidth", "Global memory bandwidth (GBPS)", "float4"),
    ("compute-sp", "Single-precision compute (GFLOPS)", "float"),
    ("compute-sp", "Single-precision compute (GFLOPS)", "float16"),
]


def gemm_gflops() -> float:
    import numpy as np
    import pyopencl as cl
    import pyopencl.array

    context = cl.Context(cl.get_platforms()[0].get_devices())
    queue = cl.CommandQueue(context)
    values = np.random.default_rng(1).random((3, SIDE, SIDE), np.float32)
    a, b, c = (cl.array.to_device(queue, each) for each in values)
    size, zero = ctypes.c_size_t(SIDE), ctypes.c_size_t(0)
    first, second, result = ([ctypes.c_void_p(it.data.int_ptr), zero, size] for it in (a, b, c))
    arguments = [ROW_MAJOR, NOT_TRANSPOSED, NOT_TRANSPOSED, size, size, size, ctypes.c_float(1)]
    arguments += [*first, *second, ctypes.c_float(0), *result]
    handle, multiply = ctypes.c_void_p(queue.int_ptr), ctypes.CDLL("libclblast.so.1").CLBlastSgemm
    times = []
    for _ in range(6):
        start = time.perf_counter()
        multiply(*arguments, ctypes.byref(handle), None)
        queue.finish()
        times.append(time.perf_counter() - start)
    np.testing.assert_allclose(c.get(), values[0] @ values[1], rtol=1e-4)
    return float(2 * SIDE**3 / np.median(times[1:]) / 1e9)


def figures(driver: Path) -> list[str]:
    variables = os.environ | {"OCL_ICD_VENDORS": str(driver), "OPENBLAS_NUM_THREADS": "1"}
    variables.setdefault("POCL_AFFINITY", "1")
    # Intel's driver needs a newer C++ library than the system's, and brings it.
    if (library := driver.parents[1] / "libstdc++.so.6").exists():
        variables["LD_PRELOAD"] = str(library)

    def output_of(*command: str) -> str:
        return subprocess.check_output(command, env=variables, text=True)

    peaks = output_of("clpeak", *{f"--{option}" for option, _, _ in PEAKS})
    lines = (
        re.findall(rf"{line} +: ([\d.]+)", peaks.split(title)[1])[0] for _, title, line in PEAKS
    )
    return [f"{float(figure):.1f}" for figure in (output_of(sys.executable, __file__), *lines)]


def main() -> None:
    if len(sys.argv) == 1:
        return print(gemm_gflops())
    drivers = dict(argument.split("=", 1) for argument in sys.argv[1:])
    labels = [
        f"CLBlast's SGEMM of {SIDE} (GFLOPS)",
        *(f"{title}, `{line}`" for _, title, line in PEAKS),
    ]
    columns = [figures(Path(path).resolve()) for path in drivers.values()]
    rule = ["---", *["--:"] * len(drivers)]
    for row in [["", *drivers], rule, *zip(labels, *columns, strict=True)]:
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
