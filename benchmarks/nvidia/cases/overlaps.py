"""Traversal of a bounding-box tree: a stack of 24 words, whose depth differs between threads."""

import numpy as np
from case import Argument, Array, Input, Launch, Output, round_up

QUERIES, LEVELS, EXTENT, BLOCK = 270_001, 9, 4096, 128


def boxes(rng: np.random.Generator, count: int, largest: int) -> Array:
    corners = rng.integers(0, EXTENT, (count, 2), np.int32)
    return np.hstack([corners, corners + rng.integers(0, largest, (count, 2), np.int32)])


def tree_over(leaves: Array) -> Array:
    """Halve the boxes along each axis in turn. The root is row 1."""
    for level in range(LEVELS):
        groups = leaves.reshape(1 << level, -1, 4)
        order = np.argsort(groups[:, :, level % 2])
        leaves = np.take_along_axis(groups, order[:, :, None], axis=1).reshape(-1, 4)
    levels = [leaves.reshape(1 << level, -1, 4) for level in range(LEVELS + 1)]
    bounds = [np.hstack([nodes[:, :, :2].min(1), nodes[:, :, 2:].max(1)]) for nodes in levels]
    return np.vstack([np.zeros((1, 4), np.int32), *bounds])


def make(rng: np.random.Generator) -> list[Launch]:
    queries, leaves = boxes(rng, QUERIES, 1024), boxes(rng, 1 << LEVELS, 128)
    left, top, right, bottom = queries.T.copy()
    counts = np.zeros(QUERIES, np.int32)
    for leaf in leaves:
        counts += (leaf[0] <= right) & (leaf[2] >= left) & (leaf[1] <= bottom) & (leaf[3] >= top)
    sizes = [np.int32(QUERIES), np.int32(len(leaves))]
    args: list[Argument] = [*sizes, Input(queries), Input(tree_over(leaves)), Output(counts)]
    return [Launch("overlaps", (round_up(QUERIES, BLOCK),), (BLOCK,), args)]
