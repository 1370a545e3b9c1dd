"""Totals of the values above a limit: a loop over the whole grid, and atomics on one address."""

import numpy as np
from case import Argument, Input, Launch, Output

COUNT, LIMIT = 2_000_003, 900


def make(rng: np.random.Generator) -> list[Launch]:
    values = rng.integers(0, 1000, COUNT, np.int32)
    kept = np.flatnonzero(values > LIMIT)
    results = np.array([kept.size, values[kept].sum(), (values[kept] ^ kept).max()], np.int32)
    args: list[Argument] = [
        np.int32(COUNT),
        np.int32(LIMIT),
        Input(values),
        Output(results, initial=np.zeros(3, np.int32)),
    ]
    return [Launch("totals", (16_384,), (256,), args)]
