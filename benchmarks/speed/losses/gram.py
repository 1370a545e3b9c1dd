"""A times its transpose: neighbouring work-items read different rows."""

import numpy as np
from case import Argument, Input, Launch, Output, uniform

N = 512


def make(rng: np.random.Generator) -> list[Launch]:
    a, start = uniform(rng, 0, 1, N, N), uniform(rng, 0, 1, N, N)
    sums = (start + 0.5 * (a.astype(np.float64) @ a.T)).astype(np.float32)
    args: list[Argument] = [
        np.int32(N),
        np.float32(0.5),
        Input(a),
        Output(sums, 1e-4, initial=start),
    ]
    return [Launch("gram", (N, N), (32, 8), args)]
