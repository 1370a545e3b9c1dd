"""A layer of a convolutional network, whose work-items divide a flat index into coordinates."""

import numpy as np
from case import Argument, Input, Launch, Output, uniform

CHANNELS, FILTERS, SIDE, WINDOW = 32, 32, 58, 3


def make(rng: np.random.Generator) -> list[Launch]:
    image, bias = uniform(rng, -1, 1, CHANNELS, SIDE, SIDE), uniform(rng, -1, 1, FILTERS)
    weights = uniform(rng, -1, 1, FILTERS, CHANNELS, WINDOW, WINDOW)
    windows = np.lib.stride_tricks.sliding_window_view(image, weights.shape[1:])[0]
    sums = np.einsum("yxcji,fcji->fyx", windows.astype(np.float64), weights) + bias[:, None, None]
    out = Output(np.ascontiguousarray(np.maximum(sums, 0), np.float32), atol=1e-4)
    args: list[Argument] = [
        *map(np.int32, (CHANNELS, SIDE, WINDOW)),
        Input(image),
        Input(weights),
        Input(bias),
        out,
    ]
    return [Launch("conv_layer", (sums.size,), (64,), args)]
