"""Scoring samples with decision trees: each work-item follows its own path through structs."""

import numpy as np
from case import Input, Launch, Output, uniform

SAMPLES, FEATURES, TREES, NODES = 16_384, 16, 16, 255


def make(rng: np.random.Generator) -> list[Launch]:
    samples, threshold = uniform(rng, 0, 1, SAMPLES, FEATURES), uniform(rng, 0.2, 0.8, TREES, NODES)
    number = np.broadcast_to(np.arange(NODES), (TREES, NODES))
    is_leaf = (number >= NODES // 2) | ((number > 6) & (rng.random((TREES, NODES)) < 0.1))
    feature = np.where(is_leaf, -1, rng.integers(0, FEATURES, (TREES, NODES)))
    nodes = np.stack([feature, threshold.view(np.int32), 2 * number + 1, 2 * number + 2], -1)
    tree, at = np.arange(TREES)[:, None], np.zeros((TREES, SAMPLES), int)
    for _ in range(NODES.bit_length()):
        goes_right = samples[np.arange(SAMPLES), feature[tree, at]] >= threshold[tree, at]
        at = np.where(is_leaf[tree, at], at, 2 * at + 1 + goes_right)
    buffers = (
        Input(nodes.astype(np.int32)),
        Input(samples),
        Output(threshold[tree, at].sum(0), rtol=1e-5),
    )
    return [
        Launch("forest", (SAMPLES,), (64,), [*map(np.int32, (TREES, NODES, FEATURES)), *buffers])
    ]
