"""A permutation test: 128 words, shuffled by each thread in an order of its own."""

import numpy as np
from case import Argument, Input, Launch, Output, round_up

TRIALS, SAMPLES, BLOCK = 270_001, 128, 64


def make(rng: np.random.Generator) -> list[Launch]:
    seeds = rng.integers(0, 1 << 32, TRIALS, np.uint32)
    first, second = rng.integers(-1000, 1000, (2, SAMPLES), np.int32)
    shuffled, trials = np.repeat(first[:, None], TRIALS, axis=1), np.arange(TRIALS)
    state = seeds
    for i in range(SAMPLES - 1, 0, -1):
        state = state * np.uint32(1664525) + np.uint32(1013904223)
        other = (state >> 16) * (i + 1) >> 16
        held = shuffled[i].copy()
        shuffled[i] = shuffled[other, trials]
        shuffled[other, trials] = held
    out = Output(np.einsum("i,it->t", second, shuffled))
    args: list[Argument] = [np.int32(TRIALS), Input(seeds), Input(first), Input(second), out]
    return [Launch("permutations", (round_up(TRIALS, BLOCK),), (BLOCK,), args)]
