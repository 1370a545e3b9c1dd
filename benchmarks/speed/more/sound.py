"""A step of the wave equation in three dimensions, in which each work-item marches up a column."""

import numpy as np
from case import Input, Launch, Output, uniform

NX, NY, NZ = 224, 160, 64


def make(rng: np.random.Generator) -> list[Launch]:
    speed, before, now = uniform(rng, 0, 1, 3, NZ, NY, NX)
    padded = np.pad(now.astype(np.float64), 1)
    around = sum(np.roll(padded, step, axis) for axis in range(3) for step in (-1, 1))
    result = 2 * now - before + speed * (np.asarray(around)[1:-1, 1:-1, 1:-1] - 6 * now)
    result[:, [0, -1]] = result[:, :, [0, -1]] = 0
    buffers = Input(speed), Input(before), Input(now), Output(result.astype(np.float32), atol=1e-5)
    return [Launch("sound", (NX, NY), (32, 8), [*map(np.int32, (NX, NY, NZ)), *buffers])]
