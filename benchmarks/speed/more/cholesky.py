"""Many small linear systems, one for each work-item: private arrays and triangular loops."""

import numpy as np
from case import Input, Launch, Output, round_up, uniform

COUNT, N = 60_000, 8


def make(rng: np.random.Generator) -> list[Launch]:
    roots, sides = uniform(rng, -1, 1, COUNT, N, N), uniform(rng, -1, 1, COUNT, N, 1)
    matrices = roots @ roots.transpose(0, 2, 1) + 2 * np.eye(N, dtype=np.float32)
    out = Output(np.linalg.solve(matrices.astype(np.float64), sides).astype(np.float32), atol=2e-5)
    return [
        Launch(
            "solve",
            (round_up(COUNT, 64),),
            (64,),
            [np.int32(COUNT), Input(matrices), Input(sides), out],
        )
    ]
