"""Knapsacks: a row of 64 words, swept in step and read at a distance of each thread's own."""

import numpy as np
from case import Argument, Input, Launch, Output, round_up

PROBLEMS, ITEMS, CAPACITIES, HEAVIEST, BLOCK = 270_001, 16, 64, 20, 128


def make(rng: np.random.Generator) -> list[Launch]:
    weights = rng.integers(1, HEAVIEST + 1, (ITEMS, PROBLEMS), np.uint8)
    values = rng.integers(0, 256, (ITEMS, PROBLEMS), np.uint8)
    best = np.zeros((PROBLEMS, CAPACITIES), np.int16)
    for item, weight in np.ndindex(ITEMS, HEAVIEST + 1):
        chosen = np.flatnonzero(weights[item] == weight)
        rows = best[chosen]
        packed = rows[:, : CAPACITIES - weight] + values[item, chosen, None]
        best[chosen, weight:] = np.maximum(rows[:, weight:], packed)
    out = Output(best[:, -1].astype(np.int32))
    sizes = [np.int32(PROBLEMS), np.int32(ITEMS)]
    args: list[Argument] = [*sizes, Input(weights), Input(values), out]
    return [Launch("knapsack", (round_up(PROBLEMS, BLOCK),), (BLOCK,), args)]
