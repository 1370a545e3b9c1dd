"""Rotation of an RGBA picture with bilinear sampling: gathers of bytes, and conversions."""

import numpy as np
from case import Argument, Input, Launch, Output

WIDTH, HEIGHT = 1280, 720


def make(rng: np.random.Generator) -> list[Launch]:
    image = rng.integers(0, 256, (HEIGHT, WIDTH, 4), np.uint8)
    cosine, sine = np.float32(np.cos(0.3)), np.float32(np.sin(0.3))
    y, x = np.mgrid[-HEIGHT // 2 : HEIGHT // 2, -WIDTH // 2 : WIDTH // 2]
    u = np.clip(x * cosine - y * sine + WIDTH // 2, 0, WIDTH - 2)
    v = np.clip(x * sine + y * cosine + HEIGHT // 2, 0, HEIGHT - 2)
    left, top, across, down = u.astype(int), v.astype(int), u[..., None] % 1, v[..., None] % 1
    upper, lower = (
        image[r, left] * (1 - across) + image[r, left + 1] * across for r in (top, top + 1)
    )
    out = Output(np.rint(upper * (1 - down) + lower * down).astype(np.uint8), atol=1)
    args: list[Argument] = [np.int32(WIDTH), np.int32(HEIGHT), cosine, sine, Input(image), out]
    return [Launch("rotate_image", (WIDTH, HEIGHT), None, args)]
