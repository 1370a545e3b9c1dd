#!/usr/bin/env python3
"""Compare `matmul_naive` on a driver with NumPy's SGEMM, on the same matrices and cores.

The two take turns. Each has a burst of products, so that its threads are awake, and the burst's
median counts. The driver's process is suspended meanwhile, and NumPy's threads get time to sleep.
"""

import argparse
import pickle
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
from compare import Driver, write_case

CASE = Path(__file__).resolve().parent / "kernels" / "matmul_naive.py"
BURST = 30
SECONDS_TO_SLEEP = 0.3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("driver", type=Path, help="an OpenCL driver")
    parser.add_argument("--rounds", type=int, default=9, help="bursts of each (default: 9)")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        case = Path(scratch) / "case"
        write_case(CASE, 0, case)
        m, n, k, a, b, _ = pickle.loads(case.read_bytes())[1][0].args
        product = np.empty((m, n), np.float32)

        def multiply() -> float:
            begin = time.perf_counter()
            np.matmul(a.data.reshape(m, k), b.data.reshape(k, n), out=product)
            return time.perf_counter() - begin

        driver = Driver("subject", args.driver.resolve(), Path(scratch), timeout=60)
        rounds = []
        try:
            driver.call("load", case)
            for _ in range(args.rounds):
                time.sleep(SECONDS_TO_SLEEP)
                kernel = median(driver.call("run")[0] for _ in range(BURST))
                rounds.append((kernel, median(multiply() for _ in range(BURST))))
        finally:
            driver.stop()
    kernel_rate, numpy_rate = (
        2e-9 * m * n * k / median(each) for each in zip(*rounds, strict=True)
    )
    share = median(numpy / kernel for kernel, numpy in rounds)
    print(f"matmul_naive: {kernel_rate:.0f} GFLOPS, {share:.0%} of NumPy's {numpy_rate:.0f}")


if __name__ == "__main__":
    main()
