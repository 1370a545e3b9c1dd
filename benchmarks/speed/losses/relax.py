"""Widest paths: hundreds of short, dependent launches, which update in place."""

import numpy as np
from case import Launch, Output

N = 272


def make(rng: np.random.Generator) -> list[Launch]:
    widths = start = rng.integers(1, 100_000, (N, N), np.int32)
    for hub in range(N):
        widths = np.maximum(widths, np.minimum(widths[:, hub, None], widths[hub]))
    out = Output(widths, initial=start)
    return [Launch("relax", (N, N), (16, 16), [np.int32(N), np.int32(h), out]) for h in range(N)]
