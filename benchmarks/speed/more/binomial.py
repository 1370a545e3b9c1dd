"""Option prices from binomial trees: a group of 255 that shrinks between barriers."""

import numpy as np
from case import Argument, Input, Launch, Local, Output, uniform

OPTIONS, STEPS, UP, CHANCE = 512, 254, 0.02, 0.5


def make(rng: np.random.Generator) -> list[Launch]:
    options = uniform(rng, 20, 30, OPTIONS, 2)
    growth = np.exp(UP * (2 * np.arange(STEPS + 1) - STEPS))
    values = np.maximum(options[:, :1] * growth - options[:, 1:], 0)
    for _ in range(STEPS):
        values = CHANCE * values[:, 1:] + (1 - CHANCE) * values[:, :-1]
    buffers = Input(options), Output(values.astype(np.float32), rtol=1e-3), Local(4 * (STEPS + 1))
    args: list[Argument] = [np.int32(STEPS), np.float32(UP), np.float32(CHANCE), *buffers]
    return [Launch("binomial", (OPTIONS * (STEPS + 1),), (STEPS + 1,), args)]
