"""Forces between molecules from lists of neighbours: gathers of float4, and a cutoff."""

import numpy as np
from case import Argument, Input, Launch, Output, round_up, uniform

COUNT, NEIGHBOURS, CUTOFF = 40_000, 64, 9.0


def make(rng: np.random.Generator) -> list[Launch]:
    position = uniform(rng, 0, 4, COUNT, 4)
    lists = (np.arange(COUNT) + rng.integers(1, 500, (NEIGHBOURS, COUNT))) % COUNT
    gap = position[:, :3].astype(np.float64) - position[lists, :3]
    square = (gap**2).sum(2, keepdims=True)
    inverse = 1 / (square + 0.5)
    force = (gap * inverse**4 * (inverse**3 - 0.5) * np.maximum(CUTOFF - square, 0)).sum(0)
    out = Output(np.pad(force, ((0, 0), (0, 1))).astype(np.float32), rtol=1e-4, atol=1e-3)
    numbers = np.int32(COUNT), np.int32(NEIGHBOURS), np.float32(CUTOFF)
    args: list[Argument] = [*numbers, Input(position), Input(lists.astype(np.int32)), out]
    return [Launch("molecules", (round_up(COUNT, 128),), (128,), args)]
