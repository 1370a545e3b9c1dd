"""Normal random numbers from the Philox generator: wide products, logarithms and sines."""

import numpy as np
from case import Array, Launch, Output

COUNT, LOW = 1 << 19, (1 << 32) - 1


def make(rng: np.random.Generator) -> list[Launch]:
    seed = int(rng.integers(1 << 32))
    counters: Array = np.outer([1, 0, 0, 0], np.arange(COUNT)).astype(np.uint64)
    x, y, z, w = counters
    for step in range(10):
        first, second = x * 0xD2511F53, z * 0xCD9E8D57
        keys = (seed + step * 0x9E3779B9) & LOW, (step * 0xBB67AE85) & LOW
        x, y, z, w = (
            second >> 32 ^ y ^ keys[0],
            second & LOW,
            first >> 32 ^ w ^ keys[1],
            first & LOW,
        )
    even = ((np.stack([x, y, z, w], 1) >> 9) + 0.5) / (1 << 23)
    radius, angle = np.sqrt(-2 * np.log(even[:, :2])), 2 * np.pi * even[:, 2:]
    result = np.hstack([radius * np.cos(angle), radius * np.sin(angle)]).astype(np.float32)
    return [Launch("normals", (COUNT,), None, [np.uint32(seed), Output(result, atol=1e-5)])]
