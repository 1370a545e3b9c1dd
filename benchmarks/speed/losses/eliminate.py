"""Elimination with given factors: transposed accesses, a shrinking guard and no group size."""

import numpy as np
from case import Argument, Input, Launch, Output, uniform

N, STRIDE = 1000, 20


def make(rng: np.random.Generator) -> list[Launch]:
    factors = uniform(rng, -0.05, 0.05, N, N)
    a0, b0 = uniform(rng, -1, 1, N, N), uniform(rng, -1, 1, N)
    a, b = a0.copy(), b0.copy()
    steps = range(0, N - 1, STRIDE)
    for s in steps:
        a[s + 1 :, s:] -= factors[s + 1 :, s, None] * a[s, s:]
        b[s + 1 :] -= factors[s + 1 :, s] * b[s]
    buffers: list[Argument] = [
        Input(factors),
        Output(a, atol=1e-4, initial=a0),
        Output(b, atol=1e-4, initial=b0),
    ]
    return [Launch("eliminate", (N, N), None, [np.int32(N), np.int32(s), *buffers]) for s in steps]
