"""Check PyOpenCL's arrays, reductions, scans, sorts and random numbers against NumPy."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyopencl as cl
import pyopencl.algorithm
import pyopencl.array
import pyopencl.bitonic_sort
import pyopencl.clmath
import pyopencl.clrandom
import pyopencl.scan

# Prime, so that no group size divides it.
SIZE = 100_003

# What is compared, the driver's result, NumPy's, and the relative tolerance.
Comparisons = Iterator[tuple[str, Any, Any, float]]

queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()))
generator = np.random.default_rng(1)


def on_device(values: Any) -> Any:
    return cl.array.to_device(queue, values)


def arithmetic() -> Comparisons:
    for dtype, tolerance in [(np.float32, 2e-6), (np.float64, 4e-15)]:
        x, y = generator.uniform(0.5, 2, (2, SIZE)).astype(dtype)
        a, b = on_device(x), on_device(y)
        yield "arithmetic", (2 * a + b) / a, (2 * x + y) / x, tolerance
        yield "power", a**b, x**y, tolerance
        for name in ["exp", "sin", "tanh"]:
            yield name, getattr(cl.clmath, name)(a), getattr(np, name)(x), tolerance
    z = (x + 1j * y).astype(np.complex64)
    yield "complex product", on_device(z) * on_device(z).conj(), z * z.conj(), 2e-6
    order = generator.permutation(SIZE).astype(np.int32)
    yield "take", cl.array.take(a, on_device(order)), x[order], 0
    yield "choice", cl.array.if_positive(a > b, a, b), np.maximum(x, y), 0
    yield "slice", a[7:-9].astype(np.int16), x[7:-9].astype(np.int16), 0


def reductions() -> Comparisons:
    for dtype, tolerance in [(np.int32, 0), (np.float32, 1e-4)]:
        x = generator.uniform(0, 100, SIZE).astype(dtype)
        a, exact = on_device(x), x.astype(np.float64)
        yield "sum", cl.array.sum(a), exact.sum(), tolerance
        yield "dot", cl.array.dot(a, a), exact @ exact, tolerance
        yield "maximum", cl.array.max(a), x.max(), 0


def scans() -> Comparisons:
    x = generator.integers(0, 100, SIZE, dtype=np.int32)
    yield "cumulative sum", cl.array.cumsum(on_device(x)), np.cumsum(x), 0
    exclusive = cl.scan.ExclusiveScanKernel(queue.context, np.int32, "a^b", "0")
    yield "exclusive scan", exclusive(on_device(x)), np.bitwise_xor.accumulate(x) ^ x, 0
    kept, count, _ = cl.algorithm.copy_if(on_device(x), "ary[i] > 50")
    yield "copy_if", kept[: int(count.get())], x[x > 50], 0


def sorts() -> Comparisons:
    x = generator.integers(0, 1 << 16, SIZE, dtype=np.int32)
    radix = cl.algorithm.RadixSort(queue.context, "int* ary", "ary[i]", ["ary"])
    (ordered,), _ = radix(on_device(x), key_bits=16)
    yield "radix sort", ordered, np.sort(x), 0
    y = generator.random(1 << 12, dtype=np.float32)
    ordered, _ = cl.bitonic_sort.BitonicSort(queue.context)(on_device(y))
    yield "bitonic sort", ordered, np.sort(y), 0


def random_numbers() -> Comparisons:
    """The streams differ from NumPy's, so their quantiles are compared."""
    levels = np.linspace(0.05, 0.95, 10)
    for kind in [cl.clrandom.PhiloxGenerator, cl.clrandom.ThreefryGenerator]:
        source = kind(queue.context, seed=1)
        for ours, theirs in [
            (source.uniform(queue, SIZE, np.float32, a=4, b=6), generator.uniform(4, 6, SIZE)),
            (source.normal(queue, SIZE, np.float64, mu=5), generator.normal(5, 1, SIZE)),
        ]:
            yield kind.__name__, np.quantile(ours.get(), levels), np.quantile(theirs, levels), 0.01


def main() -> None:
    count = 0
    for topic in [arithmetic, reductions, scans, sorts, random_numbers]:
        for name, actual, expected, tolerance in topic():
            actual = actual.get() if isinstance(actual, cl.array.Array) else actual
            np.testing.assert_allclose(actual, expected, rtol=tolerance, err_msg=name)
            count += 1
    print(f"{count} results agree with NumPy")


if __name__ == "__main__":
    main()
