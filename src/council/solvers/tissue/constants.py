"""From scenes of one topology to the multipliers, quanta and thresholds that the kernels use."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from council.contract.arrays import Array
from council.contract.particles.card import Feature
from council.contract.particles.scene import Indices, Scene
from council.errors import Unsupported
from council.solvers.tissue.area import ring_constants
from council.solvers.tissue.block import (
    BALANCED,
    CONTACT_STIFFNESS,
    CUBIC,
    CUBIC_RANGE,
    DAMPING,
    IMPULSE_QUANTUM,
    INVERSE_MASS,
    LARGEST_STILL,
    MASS,
    MOMENTUM,
    OVERFLOW,
    POSITION,
    RADIUS,
    REST_LENGTH,
    STIFFNESS,
    STILL,
    TETHER_STIFFNESS,
    VELOCITY,
)
from council.solvers.tissue.cubic import cubic_range
from council.solvers.tissue.fixed import LIMIT, QUANTUM
from council.solvers.tissue.rest import held, thresholds

MASS_RATIO = 2.0**14  # a node heavier than this many of the lightest has a lower speed limit
MOST_AREA = 2.0**26  # m² at rest, up to which a ring's excess area is exact


class Constants(NamedTuple):
    """The tables of a `Block`, each as (scenes, rows, items)."""

    scenes: Array
    nodes: Array
    springs: Array
    rings: Array
    indenter_radii: Array
    degree: int


def derive(scenes: Sequence[Scene], features: frozenset[Feature], dt: float) -> Constants:
    first, nodes = scenes[0], _nodes(scenes, dt)
    count, _, size = nodes.shape
    mass, pairs = nodes[:, MASS], first.springs.pairs
    unit = np.minimum(mass.max(axis=1), MASS_RATIO * mass.min(axis=1))[:, None]
    quantum = np.ldexp(QUANTUM / 2, np.frexp(unit)[1])
    whole = np.zeros((count, OVERFLOW + 1, 1))
    whole[:, IMPULSE_QUANTUM] = quantum
    springs = _springs(scenes, "cubic" in features, dt, quantum)
    rings = radii = np.empty((count, 1, 0))
    others = np.zeros((count, size))  # stiffness dt at each node, from area and contact
    if "area" in features:
        stiffness = np.array([scene.rings.stiffness for scene in scenes]) * dt
        area = np.array([scene.rings.rest_area for scene in scenes])
        _require_at_most("rest area", area, MOST_AREA, "m²")
        rings = ring_constants(stiffness, area)
        for loop, own in zip(first.rings.nodes, (stiffness * area).T, strict=True):
            others[:, loop] = np.maximum(others[:, loop], own[:, None])
    if "contact" in features:
        whole[:, CONTACT_STIFFNESS, 0] = [scene.contact.stiffness * dt for scene in scenes]
        nodes[:, RADIUS] = _lengths("radius", [scene.contact.radius for scene in scenes])
        radii = _lengths("radius", [[scene.contact.indenter_radius] for scene in scenes])
        others += whole[:, CONTACT_STIFFNESS]

    degree = np.bincount(pairs.ravel(), minlength=size)
    tethers = nodes[:, TETHER_STIFFNESS:RADIUS]
    coupling = _at_nodes(springs[:, :REST_LENGTH], pairs, size, quantum)
    _require_stable((tethers + coupling / 3) / mass[:, None], dt)
    if "tethers" in features:
        total = tethers + coupling
        still, nodes[:, BALANCED] = thresholds(
            kick=np.sqrt(1 + degree) * quantum / mass,
            stiffness=(total[:, 0] + others) * dt / mass,
            damping=total[:, 1] / mass,
            own_damping=tethers[:, 1] / mass,
            dt=dt,
        )
        nodes[:, STILL] = still * held(tethers.sum(axis=1) > 0, pairs, first.rings.nodes)
        whole[:, LARGEST_STILL, 0] = nodes[:, STILL].max(axis=1)
    return Constants(whole, nodes, springs, rings, radii, int(degree.max()))


def _nodes(scenes: Sequence[Scene], dt: float) -> Array:
    table = np.zeros((len(scenes), MOMENTUM, len(scenes[0].mass)))
    table[:, POSITION:VELOCITY] = np.array([s.position for s in scenes]).transpose(0, 2, 1)
    table[:, VELOCITY:MASS] = np.array([s.velocity for s in scenes]).transpose(0, 2, 1)
    table[:, MASS:RADIUS] = [(s.mass, s.tethers.stiffness, s.tethers.damping) for s in scenes]
    table[:, TETHER_STIFFNESS:RADIUS] *= dt
    table[:, INVERSE_MASS] = 1 / table[:, MASS]
    return table


def _springs(scenes: Sequence[Scene], cubic: bool, dt: float, quantum: Array) -> Array:
    parts = [scene.springs for scene in scenes]
    table = np.empty((len(parts), CUBIC_RANGE + 1 if cubic else CUBIC, len(parts[0].pairs)))
    if table.size:
        table[:, :CUBIC] = [(part.stiffness, part.damping, part.rest_length) for part in parts]
        table[:, STIFFNESS : DAMPING + 1] *= dt
        table[:, REST_LENGTH] = _lengths("rest length", table[:, REST_LENGTH], 4 * LIMIT)
    if cubic:
        table[:, CUBIC] = np.array([part.cubic for part in parts]) * dt
        table[:, CUBIC_RANGE] = cubic_range(table[:, CUBIC], quantum)
    return table


def _lengths(name: str, metres: object, limit: float = LIMIT) -> Array:
    lengths = np.asarray(metres)
    _require_at_most(name, lengths, limit, "m")
    return np.rint(lengths / QUANTUM) * QUANTUM


def _require_at_most(name: str, values: Array, limit: float, unit: str) -> None:
    if values.size and values.max() > limit:
        raise Unsupported(
            f"a {name} of {values.max():g} {unit} is over tissue's limit of {limit:g} {unit}; "
            "scale the scene down"
        )


def _at_nodes(values: Array, pairs: Indices, nodes: int, quantum: Array) -> Array:
    """Sum (scenes, 2, springs) over each node's springs, on a grid so that order cannot matter."""
    grid = quantum[:, None]
    rows = np.arange(0, 2 * len(values) * nodes, nodes)[:, None]
    whole = np.rint(values / grid).ravel()
    sums = [np.bincount((rows + end).ravel(), whole, len(rows) * nodes) for end in pairs.T]
    return (sums[0] + sums[1]).reshape(-1, 2, nodes) * grid


def _require_stable(rates: Array, dt: float) -> None:
    """`rates` is (scenes, 2, nodes): lower bounds on K dt / m and C dt / m at each node."""
    growth = rates[:, 0] * dt + 2 * rates[:, 1]
    if not growth.max() <= 4:
        node = growth.argmax() % growth.shape[1]
        raise Unsupported(
            f"dt = {dt:g} s is unstable at node {node}, which is too stiff or too damped for its "
            "mass; use a smaller step"
        )
