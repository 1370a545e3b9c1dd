"""One step of a lattice Boltzmann fluid: periodic neighbours, constant tables and obstacles."""

import numpy as np
from case import Input, Launch, Output, uniform

NX, NY, OMEGA = 768, 512, 1.5
CX = np.array([0, 1, 0, -1, 0, 1, -1, -1, 1])
CY = np.array([0, 0, 1, 0, -1, 1, 1, -1, -1])
WEIGHT = np.array([16, 4, 4, 4, 4, 1, 1, 1, 1])[:, None, None] / 36


def make(rng: np.random.Generator) -> list[Launch]:
    start = (WEIGHT * uniform(rng, 0.9, 1.1, 9, NY, NX)).astype(np.float32)
    y, x = np.mgrid[:NY, :NX]
    solid = np.hypot(x % 128 - 64, y % 128 - 64) < 21
    f = np.array([np.roll(start[k], (CY[k], CX[k]), (0, 1)) for k in range(9)], np.float64)
    density = f.sum(0)
    ux, uy = (np.tensordot(c, f, 1) / density for c in (CX, CY))
    along = 3 * (np.multiply.outer(CX, ux) + np.multiply.outer(CY, uy))
    settled = WEIGHT * density * (1 + along + along**2 / 2 - 1.5 * (ux**2 + uy**2))
    result = np.where(solid, f[[0, 3, 4, 1, 2, 7, 8, 5, 6]], f + OMEGA * (settled - f))
    buffers = (
        Input(solid.astype(np.int32)),
        Input(start),
        Output(result.astype(np.float32), atol=2e-6),
    )
    return [
        Launch(
            "boltzmann",
            (NX, NY),
            (64, 2),
            [np.int32(NX), np.int32(NY), np.float32(OMEGA), *buffers],
        )
    ]
