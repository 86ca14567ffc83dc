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
from council.contract.particles.scene import Contact, Indices, Scene, Springs
from council.contract.particles.trajectory import Trajectory
from council.contract.seat import Run, Trial
from council.domains.particles.seats.metamorphic import crowds, symmetries, timing
from council.domains.particles.seats.metamorphic.compare import Relation, States
from council.seats.shared.bodies import describe, lively
from council.seats.shared.scales import SceneScales

# Every number here is a convention.
MESHES = ((330, 0.6), (1000, 0.15))  # the nodes of each, and the share of springs that are missing
CHAIN_NODES, MESH_STEPS = 5000, 2
# The nodes of each gas, and its speeds over the usual. In a slow one a list of neighbours lasts.
GASES = ((100, 0.4), (100, 1.5), (1000, 1.5))
GAS_STEPS, GAS_PHASE_A_STEP = 10, 0.08
# Radii in spacings, and the share of the spheres that have each.
RADII, SHARES = (0, 0.1, 0.35, 0.6, 1.3), (0.04, 0.16, 0.55, 0.22, 0.03)
SMALLER = 1 / 64  # a length in other units
LONG_STRIDE = 600  # steps between two rows
LARGEST_STEPS = 20  # a solver may think a large scene worth preparing only for a longer run


def large_scenes(scales: SceneScales) -> Iterator[Trial]:
    nodes = scales.card.envelope.nodes
    if not nodes:
        return
    if "springs" in scales.features:
        for count, gaps in MESHES:
            yield _renumbered(scales, _mesh(scales, count, gaps))
        yield replace(_renumbered(scales, _chain(scales, min(nodes, CHAIN_NODES))), costly=True)
    if "contact" in scales.features:
        for count, pace in GASES:
            yield from _in_a_gas(scales, count, pace)
    body = lively(scales, 45, 3, {"springs", "tethers"}, 0)
    yield _at_a_long_stride(scales, body)
    shifts = scales.vectors(np.random.default_rng(45), nodes // 3, scales.length)
    lone = Run(body, scales.dt, LARGEST_STEPS, LARGEST_STEPS)
    yield replace(crowds.as_alone(scales, lone, shifts), refusable=False, costly=True)


def _renumbered(scales: SceneScales, scene: Scene) -> Trial:
    trial = symmetries.renumbered(scales, Run(scene, scales.dt, MESH_STEPS))
    return replace(trial, cause=crowds.CAUSE)


def _at_a_long_stride(scales: SceneScales, body: Scene) -> Trial:
    """A large scene is mostly read at long strides, and the rows asked for must change nothing."""
    sparse = Run(body, scales.dt, LONG_STRIDE, LONG_STRIDE)
    dense = replace(sparse, stride=LONG_STRIDE // 2)

    def thinned(motion: Trajectory) -> States:
        return motion.positions[::2], motion.velocities[::2]

    relation = Relation("repeat", "With twice the rows", sparse, dense, thinned, dispensable=True)
    cause = "rows that are recorded at the wrong steps"
    return replace(relation.trial(scales.card, describe(body), cause), refusable=True)


def _side(scales: SceneScales, nodes: int) -> int:
    return math.ceil(nodes ** (1 / scales.axes))


def _spacing(scales: SceneScales, nodes: int, wanted: float) -> float:
    """That, or less where the scene would not fit in the envelope."""
    return min(wanted, scales.card.envelope.position / _side(scales, nodes))


def _moving(scales: SceneScales, rng: np.random.Generator, x: Array, speed: float) -> Scene:
    mass = scales.card.operating_point.mass * rng.uniform(0.75, 1.25, len(x))
    velocity = scales.vectors(rng, len(x), speed)
    return Scene(mass, scales.on_position_grid(x), scales.on_velocity_grid(velocity))


def _cells(scales: SceneScales, nodes: int) -> Indices:
    """Of a lattice that is numbered row by row."""
    shape = (_side(scales, nodes),) * 3
    return np.column_stack(np.unravel_index(np.arange(nodes), shape))[:, ::-1]


def _mesh(scales: SceneScales, nodes: int, gaps: float) -> Scene:
    """A lattice with gaps, and with diagonals in every other layer."""
    rng = np.random.default_rng(46)
    cells = _cells(scales, nodes)
    squares = ((cells[:, None] - cells) ** 2).sum(axis=2)
    is_braced = cells[:, scales.axes - 1] % 2 == 0
    joined = (squares == 1) | ((squares == 2) & is_braced)
    pairs = np.argwhere(np.triu(joined & (rng.random(joined.shape) > gaps)))
    return _joined(scales, cells, pairs)


def _chain(scales: SceneScales, nodes: int) -> Scene:
    pairs = np.column_stack([np.arange(nodes - 1), np.arange(1, nodes)])
    return _joined(scales, _cells(scales, nodes), pairs)


def _joined(scales: SceneScales, cells: Indices, pairs: Indices) -> Scene:
    """No two of its springs have the same constants."""
    rng = np.random.default_rng(48)
    nodes, count = len(cells), len(pairs)
    spacing = _spacing(scales, nodes, scales.length)
    x = spacing * (cells - cells.mean(axis=0)) + scales.vectors(rng, nodes, spacing / 10)
    shares = rng.uniform(0.05, 0.2, count)
    stiffness, damping = shares * scales.card.operating_point.stiffness, shares * scales.damping
    lengths = spacing * np.linalg.norm(cells[pairs[:, 1]] - cells[pairs[:, 0]], axis=1)
    rest = lengths + spacing * rng.uniform(-0.15, 0.1, count)
    # So faint that a spring to the wrong node gives a wrong answer, and not a refusal.
    cubic = stiffness / (spacing * nodes) ** 2 * ("cubic" in scales.features)
    springs = Springs(pairs, stiffness, damping, rest, cubic)
    return replace(_moving(scales, rng, x, scales.speed / 2), springs=springs)


def _in_a_gas(scales: SceneScales, nodes: int, pace: float) -> Iterator[Trial]:
    """Other numbers, axes and units, and a restart, change which pairs a faulty search misses."""
    rng = np.random.default_rng([47, nodes])
    card, dt = scales.card, scales.step_for(GAS_PHASE_A_STEP)
    spacing = _spacing(scales, nodes, 2 * widest_swing(card))
    x = rng.uniform(-0.5, 0.5, (nodes, 3)) * spacing * _side(scales, nodes)
    x[:, scales.axes :] = 0
    radii = spacing * rng.choice(RADII, nodes, p=SHARES) * rng.uniform(0.7, 1, nodes)
    scene = replace(
        _moving(scales, rng, x, pace * scales.frequency * spacing / 2),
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
