"""OpenMM's energy and forces for a box of charged particles, against its own reference platform."""

import numpy as np
import openmm

SIDE, SPACING = 6, 0.4
random = np.random.default_rng(1)
positions = (
    np.indices([SIDE] * 3).reshape(3, -1).T + random.uniform(0, 0.2, (SIDE**3, 3))
) * SPACING

system = openmm.System()
system.setDefaultPeriodicBoxVectors(*(np.eye(3) * SIDE * SPACING))
pairs, bonds = openmm.NonbondedForce(), openmm.HarmonicBondForce()
pairs.setNonbondedMethod(openmm.NonbondedForce.PME)
for index in range(SIDE**3):
    system.addParticle(20)
    pairs.addParticle(0.3 * (-1) ** index, 0.3, 0.5)
    if index % 2:
        bonds.addBond(index - 1, index, SPACING, 1000)
system.addForce(pairs)
system.addForce(bonds)


def after_five_steps(platform):
    integrator = openmm.VerletIntegrator(0.001)
    context = openmm.Context(system, integrator, openmm.Platform.getPlatformByName(platform))
    context.setPositions(positions)
    integrator.step(5)
    state = context.getState(getEnergy=True, getForces=True)
    energy, forces = state.getPotentialEnergy(), state.getForces(asNumpy=True)
    return energy / energy.unit, forces / forces.unit


(energy, forces), (true_energy, true_forces) = map(after_five_steps, ["OpenCL", "Reference"])
errors = (
    abs(energy / true_energy - 1),
    np.abs(forces - true_forces).max() / np.abs(true_forces).max(),
)
print("The energy is off by {:.1e}, and the forces by {:.1e} of the largest".format(*errors))
assert max(errors) < 1e-3
