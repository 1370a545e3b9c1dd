"""Calls of blocks."""

import numpy as np
from case import Input, Launch, Output

GROUPS, GROUP, BIAS = 16, 64, 7


def make(rng: np.random.Generator) -> list[Launch]:
    data = rng.integers(-1000, 1000, (GROUPS, GROUP), np.int32)
    lines = 2 * sum(data * x + x % 3 + 1 + BIAS for x in range(5))
    slopes = np.roll(data, -1, 1) - np.roll(data, 1, 1) + data[:, :1]
    return [
        Launch(
            "captures", (data.size,), None, [np.int32(BIAS), Input(data), Output(np.asarray(lines))]
        ),
        Launch("nested", (data.size,), (GROUP,), [Input(data), Output(slopes)]),
    ]
