"""The cosine transform of 8 x 8 blocks: tiny groups, with two barriers."""

import numpy as np
from case import Input, Launch, Output, uniform

WIDTH, HEIGHT = 2048, 1024


def make(rng: np.random.Generator) -> list[Launch]:
    image = uniform(rng, 0, 1, HEIGHT, WIDTH)
    basis = (np.cos(np.outer(np.arange(8), np.arange(8) + 0.5) * np.pi / 8) / 2).astype(np.float32)
    blocks = image.astype(np.float64).reshape(HEIGHT // 8, 8, WIDTH // 8, 8)
    result = np.einsum("jk,akbl,il->ajbi", basis, blocks, basis, optimize=True)
    out = Output(np.ascontiguousarray(result, np.float32), atol=2e-5)
    return [
        Launch("dct", (WIDTH, HEIGHT), (8, 8), [np.uint32(WIDTH), Input(basis), Input(image), out])
    ]
