"""From scenes of one topology to the multipliers, quanta and thresholds that the kernels use."""

from collections.abc import Sequence

import numpy as np

from council.contract.arrays import Array
from council.contract.particles.card import Feature
from council.contract.particles.scene import Indices, Scene
from council.errors import Unsupported
from council.solvers.tissue.area import ring_constants
from council.solvers.tissue.arithmetic import Format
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
    OVERFLOW,
    RADIUS,
    REST_LENGTH,
    STIFFNESS,
    STILL,
    TETHER_DAMPING,
    TETHER_STIFFNESS,
    Constants,
    Int32s,
)
from council.solvers.tissue.cubic import cubic_range
from council.solvers.tissue.dispatch import entry
from council.solvers.tissue.rest import held, thresholds
from council.solvers.tissue.tables import stacked

MOST_NODES = 2**24  # so that 32 bits count the bytes of their records


def derive(
    numbers: Format, scenes: Sequence[Scene], features: frozenset[Feature], dt: float
) -> Constants:
    """In SI units."""
    if len(scenes[0].mass) > MOST_NODES:
        raise Unsupported(f"{numbers.name} holds at most {MOST_NODES:,} nodes; divide the scene")
    first, mass = scenes[0], stacked([scene.mass for scene in scenes])
    (count, size), pairs = mass.shape, first.springs.pairs
    nodes = _nodes(scenes, mass, dt)
    unit = np.minimum(mass.max(axis=1), numbers.mass_ratio * mass.min(axis=1))[:, None]
    quantum = np.ldexp(numbers.speed_quantum, np.frexp(unit)[1])
    whole_scene = np.zeros((count, OVERFLOW + 1, 1))
    whole_scene[:, IMPULSE_QUANTUM] = quantum
    springs = _springs(numbers, scenes, "cubic" in features, dt, quantum)
    rings = radii = np.empty((count, 0, 0))
    others = np.zeros((count, size))  # stiffness dt at each node, from area and contact
    if "area" in features:
        stiffness = np.array([scene.rings.stiffness for scene in scenes]) * dt
        area = np.array([scene.rings.rest_area for scene in scenes])
        _require_at_most(numbers, "rest area", area, numbers.most_area, "m²")
        rings = ring_constants(stiffness, area, numbers.quantum)
        for loop, own in zip(first.rings.nodes, (stiffness * area).T, strict=True):
            others[:, loop] = np.maximum(others[:, loop], own[:, None])
    if "contact" in features:
        contacts = [scene.contact for scene in scenes]
        whole_scene[:, CONTACT_STIFFNESS, 0] = [contact.stiffness * dt for contact in contacts]
        nodes[:, RADIUS] = _lengths(numbers, "radius", [contact.radius for contact in contacts])
        radii = _lengths(numbers, "radius", [[contact.indenter_radius] for contact in contacts])
        others += whole_scene[:, CONTACT_STIFFNESS]

    tethers = nodes[:, TETHER_STIFFNESS : TETHER_DAMPING + 1]
    degree, coupling = _at_nodes(springs, pairs, size, quantum)
    _require_stable((tethers + coupling / 3) / mass[:, None], dt)
    if "tethers" in features:
        total = tethers + coupling
        longest = springs[:, REST_LENGTH].max(axis=1, initial=0, keepdims=True)
        still, nodes[:, BALANCED] = thresholds(
            kick=np.sqrt(1 + degree) * quantum / mass,
            stiffness=(total[:, 0] + others) * dt / mass,
            damping=total[:, 1] / mass,
            own_damping=tethers[:, 1] / mass,
            dt=dt,
            numbers=numbers,
            degree=degree,
            longest=longest,
        )
        nodes[:, STILL] = still * held(tethers.sum(axis=1) > 0, pairs, first.rings.nodes)
        whole_scene[:, LARGEST_STILL, 0] = nodes[:, STILL].max(axis=1)
    return Constants(whole_scene, nodes, springs, rings, radii, int(degree.max()))


def _nodes(scenes: Sequence[Scene], mass: Array, dt: float) -> Array:
    table = np.empty((len(scenes), BALANCED + 1, mass.shape[1]))  # its first rows are not used
    table[:, RADIUS:] = 0
    table[:, TETHER_STIFFNESS] = stacked([scene.tethers.stiffness for scene in scenes]) * dt
    table[:, TETHER_DAMPING] = stacked([scene.tethers.damping for scene in scenes]) * dt
    table[:, MASS], table[:, INVERSE_MASS] = mass, 1 / mass
    return table


def _springs(
    numbers: Format, scenes: Sequence[Scene], cubic: bool, dt: float, quantum: Array
) -> Array:
    """Scenes that have the same springs and quantum, as in a sweep over starts, share a table."""
    parts = [scene.springs for scene in scenes]
    if len(set(parts)) == 1:
        parts = parts[:1]
    rows: list[Array] = []
    for part in parts:
        rows += part.stiffness, part.damping, part.rest_length
        if cubic:
            rows += part.cubic, part.cubic  # the second makes room for the range
    table = np.array(rows).reshape(len(parts), len(rows) // len(parts), -1)
    if table.size:
        table[:, STIFFNESS : DAMPING + 1] *= dt
        table[:, REST_LENGTH] = _lengths(numbers, "rest length", table[:, REST_LENGTH], spans=4)
    if len(parts) < len(scenes) and (quantum != quantum[0]).any():
        table = table.repeat(len(scenes), axis=0)
    if cubic:
        table[:, CUBIC] *= dt
        table[:, CUBIC_RANGE] = cubic_range(table[:, CUBIC], quantum[: len(table)])
    return table


def _lengths(numbers: Format, name: str, metres: object, spans: int = 1) -> Array:
    """Rounded. They may be `spans` times the limit of a position."""
    lengths = np.asarray(metres)
    _require_at_most(numbers, name, lengths, spans * numbers.limit, "m")
    quanta = lengths / numbers.quantum
    np.rint(quanta, out=quanta)
    quanta *= numbers.quantum
    return quanta


def _require_at_most(numbers: Format, name: str, values: Array, limit: float, unit: str) -> None:
    if values.size and values.max() > limit:
        raise Unsupported(
            f"a {name} of {values.max():g} {unit} is over {numbers.name}'s limit of {limit:g} "
            f"{unit}; scale the scene down"
        )


def _at_nodes(springs: Array, pairs: Indices, nodes: int, quantum: Array) -> tuple[Indices, Array]:
    """The number of each node's springs, and (scenes, 2, nodes) their stiffness and damping."""
    degree, sums = np.zeros(nodes, np.int64), np.zeros((2, len(springs), REST_LENGTH, nodes))
    _add_up(springs, pairs.astype(np.int32, order="C"), quantum, degree, sums)
    return degree, (sums[0] + sums[1]) * quantum[: len(springs), None]


def _adding_up(springs: Array, pairs: Int32s, quantum: Array, degree: Indices, sums: Array) -> None:
    """At the first ends and at the second, in whole quanta so that order cannot matter."""
    for spring in range(len(pairs)):
        i, j = pairs[spring, 0], pairs[spring, 1]
        degree[i] += 1
        degree[j] += 1
        for scene in range(len(springs)):
            for row in range(REST_LENGTH):
                whole = np.rint(springs[scene, row, spring] / quantum[scene, 0])
                sums[0, scene, row, i] += whole
                sums[1, scene, row, j] += whole


_add_up = entry(_adding_up)


def _require_stable(rates: Array, dt: float) -> None:
    """`rates` is (scenes, 2, nodes): lower bounds on K dt / m and C dt / m at each node."""
    growth = rates[:, 0] * dt + 2 * rates[:, 1]
    if not growth.max() <= 4:
        node = growth.argmax() % growth.shape[1]
        raise Unsupported(
            f"dt = {dt:g} s is unstable at node {node}, which is too stiff or too damped for its "
            "mass; use a smaller step"
        )
