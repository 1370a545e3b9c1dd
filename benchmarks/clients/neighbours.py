"""Check that the driver works in one process with $POCL and $INTEL, loaded in every order."""

import ctypes
import itertools
import os
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = "kernel void k(global float* x) { int i = get_global_id(0); x[i] = exp(x[i]); }"


def use_all(libraries: list[str]) -> None:
    """Load the drivers in this order, then build and run on each, twice round."""
    # Intel's driver needs a newer C++ library than the system's, which NumPy and PoCL would load.
    ctypes.CDLL(str(Path(os.environ["INTEL"]).parents[1] / "libstdc++.so.6"))
    for library in libraries:
        ctypes.CDLL(library)
    import numpy as np
    import pyopencl as cl
    import pyopencl.array

    platforms = cl.get_platforms()
    if len(platforms) != len(libraries):
        sys.exit(f"only {platforms} were found")
    x = np.linspace(0, 1, 1024, dtype=np.float32)
    for number, platform in enumerate(platforms * 2):
        context = cl.Context(platform.get_devices())
        queue = cl.CommandQueue(context)
        values = cl.array.to_device(queue, x)
        cl.Program(context, f"{SOURCE} // {number}").build().k(queue, x.shape, None, values.data)
        np.testing.assert_allclose(values.get(), np.exp(x), rtol=1e-6)


def main() -> None:
    if len(sys.argv) > 2:
        return use_all(sys.argv[1:])
    orders = list(itertools.permutations([sys.argv[1], os.environ["POCL"], os.environ["INTEL"]]))
    for order in orders:
        with tempfile.TemporaryDirectory() as vendors:
            for number, library in enumerate(order):
                Path(vendors, f"{number}.icd").write_text(f"{library}\n")
            variables = os.environ | {"OCL_ICD_VENDORS": vendors, "XDG_CACHE_HOME": vendors}
            subprocess.run([sys.executable, __file__, *order], env=variables, check=True)
    print(f"all three drivers work in each of {len(orders)} orders")


if __name__ == "__main__":
    main()
