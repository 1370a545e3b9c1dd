"""Motion search in video: each work-item compares a block of bytes at 81 places."""

import numpy as np
from case import Input, Launch, Output

ACROSS, DOWN = 96, 64


def make(rng: np.random.Generator) -> list[Launch]:
    current, previous = rng.integers(0, 256, (2, 8 * DOWN + 16, 8 * ACROSS + 16), np.uint8)
    inner = current[8:-8, 8:-8].astype(np.int32)
    shifted = (previous[4 + y : y - 12, 4 + x : x - 12] for y, x in np.ndindex(9, 9))
    costs = [abs(inner - other).reshape(DOWN, 8, ACROSS, 8).sum((1, 3)) for other in shifted]
    buffers = Input(current), Input(previous), Output(np.argmin(costs, 0).astype(np.int32))
    return [Launch("motion", (ACROSS, DOWN), (16, 8), [np.int32(current.shape[1]), *buffers])]
