"""Routines of CLBlast, untuned, through its C interface and against NumPy."""

import ctypes
from functools import partial
from typing import Any

import numpy as np
import pyopencl as cl
import pyopencl.array
from case import Case, Figures, calls_per_second
from numpy.typing import NDArray

ROW_MAJOR, NOT_TRANSPOSED, TRANSPOSED = (ctypes.c_int(value) for value in (101, 111, 112))


def random(*shape: int, dtype: type = np.float32) -> NDArray[Any]:
    return np.random.default_rng(shape).random(shape).astype(dtype)


def rate(routine: str, arguments: list[Any], output: NDArray[Any], expected: Any) -> float:
    """Calls per second. An array stands for a buffer and its offset, and an integer is a size_t."""
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    buffers, values = {}, list[Any]()
    for argument in arguments:
        if isinstance(argument, np.ndarray):
            buffer = buffers[id(argument)] = cl.array.to_device(queue, argument)
            values += [ctypes.c_void_p(buffer.data.int_ptr), ctypes.c_size_t(0)]
        elif isinstance(argument, float):
            values.append(np.ctypeslib.as_ctypes_type(output.dtype)(argument))
        else:
            values.append(ctypes.c_size_t(argument) if isinstance(argument, int) else argument)
    function = ctypes.CDLL("libclblast.so.1")[f"CLBlast{routine}"]

    def call() -> None:
        status = function(*values, ctypes.byref(ctypes.c_void_p(queue.int_ptr)), None)
        assert status == 0, f"{routine} returned {status}"
        queue.finish()

    call()
    np.testing.assert_allclose(buffers[id(output)].get(), expected, rtol=1e-4)
    return calls_per_second(call)


def gemm(routine: str, dtype: type, n: int) -> Figures:
    a, b, c = random(3, n, n, dtype=dtype)
    layout = [ROW_MAJOR, NOT_TRANSPOSED, NOT_TRANSPOSED]
    calls = rate(routine, [*layout, n, n, n, 1.0, a, n, b, n, 0.0, c, n], c, a @ b)
    return {"GFLOPS": 2 * n**3 * calls / 1e9}


def gemv(n: int = 2048) -> Figures:
    a, (x, y) = random(n, n), random(2, n)
    figures = {}
    for label, form, expected in [
        ("plain", NOT_TRANSPOSED, a @ x),
        ("transposed", TRANSPOSED, x @ a),
    ]:
        calls = rate("Sgemv", [ROW_MAJOR, form, n, n, 1.0, a, n, x, 1, 0.0, y, 1], y, expected)
        figures[f"{label}, GB/s"] = a.nbytes * calls / 1e9
    return figures


def axpy(n: int = 1 << 22) -> Figures:
    x, y = random(2, n)
    return {"GB/s": 3 * x.nbytes * rate("Saxpy", [n, 0.5, x, 1, y, 1], y, 0.5 * x + y) / 1e9}


def dot(n: int = 1 << 22) -> Figures:
    (x, y), total = random(2, n), random(1)
    calls = rate("Sdot", [n, total, x, 1, y, 1], total, x.astype(np.float64) @ y)
    return {"GB/s": 2 * x.nbytes * calls / 1e9}


CASES: dict[str, Case] = {
    "sgemm": partial(gemm, "Sgemm", np.float32, 1024),
    "sgemm_small": partial(gemm, "Sgemm", np.float32, 256),
    "dgemm": partial(gemm, "Dgemm", np.float64, 1024),
    "sgemv": gemv,
    "saxpy": axpy,
    "sdot": dot,
}
