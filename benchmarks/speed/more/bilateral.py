"""An edge-preserving blur: an exponential for each neighbour, and borders skipped by a branch."""

import numpy as np
from case import Argument, Input, Launch, Output, round_up, uniform

WIDTH, HEIGHT, RADIUS, SPACE, RANGE = 700, 500, 2, 0.2, 8.0


def make(rng: np.random.Generator) -> list[Launch]:
    image = uniform(rng, 0, 1, HEIGHT, WIDTH)
    padded = np.pad(image.astype(np.float64), RADIUS, constant_values=1e3)
    sums, totals = np.zeros((2, HEIGHT, WIDTH))
    for y, x in np.ndindex(2 * RADIUS + 1, 2 * RADIUS + 1):
        value = padded[y : y + HEIGHT, x : x + WIDTH]
        distance = (x - RADIUS) ** 2 + (y - RADIUS) ** 2
        weight = np.exp(-distance * SPACE - (value - image) ** 2 * RANGE)
        sums, totals = sums + weight * value, totals + weight
    out = Output((sums / totals).astype(np.float32), atol=1e-5)
    numbers: list[Argument] = [
        *map(np.int32, (WIDTH, HEIGHT, RADIUS)),
        *map(np.float32, (SPACE, RANGE)),
    ]
    size = round_up(WIDTH, 16), round_up(HEIGHT, 16)
    return [Launch("bilateral", size, (16, 16), [*numbers, Input(image), out])]
