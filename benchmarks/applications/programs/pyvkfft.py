"""Fourier transforms by VkFFT, which generates its kernels for each size, against NumPy."""

from functools import partial

import numpy as np
import pyopencl as cl
import pyopencl.array
from case import Case, Figures, calls_per_second
from pyvkfft.opencl import VkFFTApp


def transform(shape: tuple[int, ...], dimensions: int, dtype: type) -> Figures:
    """Transforms the last `dimensions` axes, for each index of the others."""
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    real, imaginary = np.random.default_rng(1).normal(size=(2, *shape))
    signal = (real + 1j * imaginary).astype(dtype)
    source = cl.array.to_device(queue, signal)
    spectrum = cl.array.zeros_like(source)
    plan = VkFFTApp(shape, dtype, queue, ndim=dimensions, inplace=False)

    def forward() -> None:
        plan.fft(source, spectrum)
        queue.finish()

    calls = calls_per_second(forward)
    expected = np.fft.fftn(signal.astype(np.complex128), axes=range(-dimensions, 0))
    error = np.linalg.norm(spectrum.get() - expected) / np.linalg.norm(expected)
    assert error < 100 * np.finfo(signal.dtype).eps, f"relative error {error:.1e}"
    return {"Mpoint/s": signal.size * calls / 1e6}


CASES: dict[str, Case] = {
    "1d": partial(transform, (1024, 1024), 1, np.complex64),
    "1d_mixed_radix": partial(transform, (1024, 840), 1, np.complex64),
    "2d": partial(transform, (1024, 1024), 2, np.complex64),
    "3d_double": partial(transform, (64, 64, 64), 3, np.complex128),
}
