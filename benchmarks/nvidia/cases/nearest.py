"""Nearest neighbours: a heap of 8 words, in which each thread takes a path of its own."""

import numpy as np
from case import Argument, Input, Launch, Output, round_up

QUERIES, POINTS, K, BLOCK = 270_001, 200, 8, 128


def make(rng: np.random.Generator) -> list[Launch]:
    queries = rng.integers(0, 1024, (QUERIES, 2), np.int32)
    points = rng.integers(0, 1024, (POINTS, 2), np.int32)
    nearest = []
    for part in np.array_split(queries, 64):
        dx, dy = (part[:, axis, None] - points[:, axis] for axis in range(2))
        keys = (dx * dx + dy * dy) * POINTS + np.arange(POINTS, dtype=np.int32)
        nearest.append(np.sort(keys)[:, :K] % POINTS)
    out = Output(np.concatenate(nearest).T.copy())
    args: list[Argument] = [np.int32(QUERIES), np.int32(POINTS), Input(queries), Input(points), out]
    return [Launch("nearest", (round_up(QUERIES, BLOCK),), (BLOCK,), args)]
