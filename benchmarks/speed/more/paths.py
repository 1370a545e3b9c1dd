"""All shortest paths, by Floyd and Warshall: many short launches with a conditional store."""

import numpy as np
from case import Launch, Output

COUNT = 256


def make(rng: np.random.Generator) -> list[Launch]:
    start = rng.integers(1, 200, (COUNT, COUNT), np.uint32)
    distance, turn = start, np.zeros_like(start)
    for via in range(COUNT):
        detour = distance[:, via, None] + distance[via]
        distance, turn = np.minimum(detour, distance), np.where(detour < distance, via, turn)
    outs = Output(distance, initial=start), Output(turn, initial=np.zeros_like(start))
    arguments = ((np.uint32(COUNT), np.uint32(via), *outs) for via in range(COUNT))
    return [Launch("relax", (COUNT, COUNT), (16, 16), args) for args in arguments]
