"""Large scenes, for a solver whose card gives `envelope.nodes`.

Copies of one body repeat a pattern. A mesh with gaps and a gas do not, so they reach the uneven
cases of a solver's layout and of its search for neighbours.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from council.contract.arrays import Array
from council.contract.particles.scales import widest_swing
from council.contract.particles.scene import Contact, Scene, Springs
from council.contract.seat import Run, Trial
from council.domains.particles.seats.metamorphic import crowds, symmetries, timing
from council.seats.shared.bodies import lively
from council.seats.shared.scales import SceneScales

# Every number here is a convention.
MESH_NODES, MESH_STEPS = 330, 2
GAPS = 0.15  # the share of a mesh's springs that are missing
GAS_NODES = (100, 1000)
GAS_STEPS, GAS_PHASE_A_STEP = 10, 0.08
GAS_SPEEDS = 1.5  # times the usual speed
# Radii in spacings, and the share of the spheres that have each.
RADII, SHARES = (0, 0.1, 0.35, 0.6, 1.3), (0.04, 0.16, 0.55, 0.22, 0.03)
SMALLER = 1 / 64  # a length in other units
LARGEST_STEPS = 20  # a solver may think a large scene worth preparing only for a longer run


def large_scenes(scales: SceneScales) -> Iterator[Trial]:
    nodes = scales.card.envelope.nodes
    if not nodes:
        return
    if "springs" in scales.features:
        mesh = Run(_mesh(scales), scales.dt, MESH_STEPS)
        yield replace(symmetries.renumbered(scales, mesh), cause=crowds.CAUSE)
    if "contact" in scales.features:
        for count in GAS_NODES:
            yield from _in_a_gas(scales, count)
    body = lively(scales, 45, 3, {"springs", "tethers"}, 0)
    shifts = scales.vectors(np.random.default_rng(45), nodes // 3, scales.length)
    lone = Run(body, scales.dt, LARGEST_STEPS, LARGEST_STEPS)
    yield replace(crowds.as_alone(scales, lone, shifts), refusable=False, costly=True)


def _side(scales: SceneScales, nodes: int) -> int:
    return math.ceil(nodes ** (1 / scales.axes))


def _spacing(scales: SceneScales, nodes: int, wanted: float) -> float:
    """That, or less where the scene would not fit in the envelope."""
    return min(wanted, scales.card.envelope.position / _side(scales, nodes))


def _moving(scales: SceneScales, rng: np.random.Generator, x: Array, speed: float) -> Scene:
    mass = scales.card.operating_point.mass * rng.uniform(0.75, 1.25, len(x))
    velocity = scales.vectors(rng, len(x), speed)
    return Scene(mass, scales.on_position_grid(x), scales.on_velocity_grid(velocity))


def _mesh(scales: SceneScales) -> Scene:
    """A lattice that is numbered row by row, with gaps, and diagonals in every other layer."""
    rng = np.random.default_rng(46)
    side, spacing = _side(scales, MESH_NODES), _spacing(scales, MESH_NODES, scales.length)
    cells = np.column_stack(np.unravel_index(np.arange(MESH_NODES), (side,) * 3))[:, ::-1]
    x = spacing * (cells - cells.mean(axis=0)) + scales.vectors(rng, MESH_NODES, spacing / 10)
    scene = _moving(scales, rng, x, scales.speed / 2)
    squares = ((cells[:, None] - cells) ** 2).sum(axis=2)
    is_braced = cells[:, scales.axes - 1] % 2 == 0
    joined = (squares == 1) | ((squares == 2) & is_braced)
    pairs = np.argwhere(np.triu(joined & (rng.random(joined.shape) > GAPS)))
    shares = rng.uniform(0.05, 0.2, len(pairs))
    stiffness, damping = shares * scales.card.operating_point.stiffness, shares * scales.damping
    rest = spacing * np.sqrt(squares[tuple(pairs.T)]) * rng.uniform(0.85, 1.1, len(pairs))
    return replace(scene, springs=Springs(pairs, stiffness, damping, rest))


def _in_a_gas(scales: SceneScales, nodes: int) -> Iterator[Trial]:
    """Other numbers, axes and units, and a restart, change which pairs a faulty search misses."""
    rng = np.random.default_rng([47, nodes])
    card, dt = scales.card, scales.step_for(GAS_PHASE_A_STEP)
    spacing = _spacing(scales, nodes, 2 * widest_swing(card))
    x = rng.uniform(-0.5, 0.5, (nodes, 3)) * spacing * _side(scales, nodes)
    x[:, scales.axes :] = 0
    radii = spacing * rng.choice(RADII, nodes, p=SHARES) * rng.uniform(0.7, 1, nodes)
    scene = replace(
        _moving(scales, rng, x, GAS_SPEEDS * scales.frequency * spacing / 2),
        contact=Contact(card.operating_point.stiffness / 16, radii),
    )
    gas = Run(scene, dt if scales.allows(dt) else scales.dt, GAS_STEPS)
    smaller = replace(symmetries.rescale(gas, length=SMALLER), dispensable=True)
    trials = [
        symmetries.renumbered(scales, gas),
        symmetries.trial_of(scales, symmetries.permute_axes(scales, gas)),
        symmetries.trial_of(scales, smaller),
    ]
    if not (card.hidden_state or card.adaptive):
        trials += timing.restart(scales, gas)
    for trial in trials:
        yield replace(trial, cause=crowds.CAUSE, costly=True)
