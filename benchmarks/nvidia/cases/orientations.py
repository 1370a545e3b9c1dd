"""Histograms of gradients: 16 words, updated at an index that differs between threads."""

import numpy as np
from case import Argument, Input, Launch, Output, round_up

CELLS, CELL, BINS, BLOCK = 270_001, 16, 16, 256


def make(rng: np.random.Generator) -> list[Launch]:
    pixels = rng.integers(0, 256, (CELL, CELL, CELLS), np.uint8)
    bins, cells = np.zeros((BINS, CELLS), np.int32), np.arange(CELLS)
    for y, x in np.ndindex(CELL - 1, CELL - 1):
        here = pixels[y, x].astype(np.int32)
        dx, dy = pixels[y, x + 1] - here, pixels[y + 1, x] - here
        across, down = abs(dx), abs(dy)
        slope = np.sum([across < 2 * down, across < down, 2 * across < down], axis=0)
        bins[8 * (dy < 0) + 4 * (dx < 0) + slope, cells] += across + down
    args: list[Argument] = [np.int32(CELLS), Input(pixels), Output(bins)]
    return [Launch("orientations", (round_up(CELLS, BLOCK),), (BLOCK,), args)]
