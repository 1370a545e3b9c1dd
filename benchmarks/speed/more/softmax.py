"""The softmax of each row by one group: strided loops and two reductions."""

import numpy as np
from case import Input, Launch, Local, Output, uniform

ROWS, COLUMNS, GROUP = 2048, 1000, 128


def make(rng: np.random.Generator) -> list[Launch]:
    values = uniform(rng, -5, 5, ROWS, COLUMNS)
    powers = np.exp(values.astype(np.float64))
    out = Output((powers / powers.sum(1, keepdims=True)).astype(np.float32), rtol=1e-5)
    return [
        Launch(
            "softmax",
            (ROWS * GROUP,),
            (GROUP,),
            [np.int32(COLUMNS), Input(values), out, Local(4 * GROUP)],
        )
    ]
