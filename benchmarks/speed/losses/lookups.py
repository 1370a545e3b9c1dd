"""Table look-ups by bisection, bound by the latency of memory, with uneven loops."""

import numpy as np
from case import Argument, Input, Launch, Output

TABLES, LENGTH, KEYS = 24, 60_000, 16_384


def make(rng: np.random.Generator) -> list[Launch]:
    x = np.cumsum(rng.uniform(0.5, 1.5, (TABLES, LENGTH)), axis=1)
    x = (x - x[:, :1]) / (x[:, -1:] - x[:, :1])
    y, keys, ids = rng.random((TABLES, LENGTH)), rng.uniform(0.001, 0.999, KEYS), np.arange(KEYS)
    sums = np.zeros(KEYS)
    for t in range(TABLES):
        takes = (t >= ids % 3) & ((t - ids % 3) % (1 + ids % 2) == 0)
        sums += takes * np.interp(keys, x[t], y[t])
    points = Input(np.stack([x, y], axis=-1))
    args: list[Argument] = [
        np.int32(TABLES),
        np.int32(LENGTH),
        points,
        Input(keys),
        Output(sums, 1e-7),
    ]
    return [Launch("lookups", (KEYS,), (256,), args)]
