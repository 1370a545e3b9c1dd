"""OpenMM simulates a box of water. Forces are checked against its Reference platform."""

from functools import partial

import numpy as np
import openmm
from case import Case, Figures, calls_per_second
from openmm import app, unit

BOX_NANOMETRES, STEP_PICOSECONDS, STEPS = 2.5, 0.002, 5
# Of the norm of all forces, in single precision.
MAX_ERROR = 1e-3


def simulate(method: object) -> Figures:
    field = app.ForceField("tip3p.xml")
    water = app.Modeller(app.Topology(), [])
    water.addSolvent(field, boxSize=openmm.Vec3(1, 1, 1) * BOX_NANOMETRES)
    system = field.createSystem(water.topology, nonbondedMethod=method, nonbondedCutoff=0.9)

    def context_on(platform: str, positions: object) -> openmm.Context:
        integrator = openmm.LangevinMiddleIntegrator(300, 1, STEP_PICOSECONDS)
        context = openmm.Context(system, integrator, openmm.Platform.getPlatform(platform))
        context.setPositions(positions)
        return context

    context = context_on("OpenCL", water.positions)

    def advance() -> None:
        context.getIntegrator().step(STEPS)
        context.getState(positions=True)

    calls = calls_per_second(advance)
    state = context.getState(positions=True, forces=True)
    reference = context_on("Reference", state.getPositions()).getState(forces=True)
    actual, expected, start, end = (
        np.array(vectors.value_in_unit_system(unit.md_unit_system))
        for vectors in (
            state.getForces(),
            reference.getForces(),
            water.positions,
            state.getPositions(),
        )
    )
    error = np.linalg.norm(actual - expected) / np.linalg.norm(expected)
    assert error < MAX_ERROR, f"relative error {error:.1e} in the forces"
    assert np.abs(end - start).mean() > 1e-3, "the atoms did not move"
    return {"steps/s": STEPS * calls}


CASES: dict[str, Case] = {
    "reaction_field": partial(simulate, app.CutoffPeriodic),
    "pme": partial(simulate, app.PME),
}
