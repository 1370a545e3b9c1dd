"""The least byte of each 5 x 5 window, through a local tile that is loaded with its halo."""

import numpy as np
from case import Argument, Input, Launch, Output

WIDTH, HEIGHT = 1920, 1088


def make(rng: np.random.Generator) -> list[Launch]:
    image = rng.integers(0, 256, (HEIGHT, WIDTH), np.uint8)
    padded = np.pad(image, 2, mode="edge")
    least = np.min([padded[y : y + HEIGHT, x : x + WIDTH] for y, x in np.ndindex(5, 5)], axis=0)
    args: list[Argument] = [np.int32(WIDTH), np.int32(HEIGHT), Input(image), Output(least)]
    return [Launch("erode", (WIDTH, HEIGHT), (16, 16), args)]
