"""Counting a pattern in text of four letters: a loop that most work-items leave at once."""

import numpy as np
from case import Argument, Input, Launch, Output

SIZE, LENGTH = 1 << 23, 7


def make(rng: np.random.Generator) -> list[Launch]:
    text, pattern = rng.integers(0, 4, SIZE, np.uint8), rng.integers(0, 4, LENGTH, np.uint8)
    agrees = [text[at : SIZE - LENGTH + 1 + at] == pattern[at] for at in range(LENGTH)]
    counts = np.bincount(np.flatnonzero(np.all(agrees, axis=0)) >> 16, minlength=SIZE >> 16)
    out = Output(counts.astype(np.uint32), initial=np.zeros(SIZE >> 16, np.uint32))
    args: list[Argument] = [np.uint32(SIZE), np.uint32(LENGTH), Input(text), Input(pattern), out]
    return [Launch("substring", (SIZE,), (256,), args)]
