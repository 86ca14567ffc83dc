"""Bodies that have nothing to do with each other move in a crowd as each does alone.

A solver may take other code for a large scene: a neighbour list, tiles, a narrow index. The lone
body does not, and the other seats hold it against the mathematics.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from council.contract.arrays import Array
from council.contract.particles.card import ParticleCard
from council.contract.particles.scene import Contact, Indices, Links, Rings, Scene, Springs, Tethers
from council.contract.particles.signal import Signal
from council.contract.particles.trajectory import Trajectory
from council.contract.seat import Run, Trial
from council.domains.particles.seats.metamorphic import timing
from council.domains.particles.seats.metamorphic.compare import Relation, States
from council.seats.shared.bodies import describe, lively
from council.seats.shared.rigs import RIGGING, rigged
from council.seats.shared.scales import SMOOTH, SceneScales

# Every number here is a convention. Each count of nodes is past a power of two.
NODES = {"short": 520, "standard": 520, "thorough": 2100}
# A solver may test every pair for contact, and one with a stiff card may solve a dense system.
NODES_IF_DEAR = {"short": 140, "standard": 270, "thorough": 530}
FEWER = 70  # nodes, in a second crowd: a solver may have other code for each size
# A prime, so that no wrapped index lands on a like node. With every pair joined, a node has about
# as many springs as in a mesh of tetrahedra.
BODY_NODES = 17
STEPS = 4
SLACK = 0.95  # a brace's rest length, over its length
FLIGHT_PHASE, FLIGHT_STEP, MOST_FLIGHT_STEPS = 2.0, 0.16, 32  # radians, ω·dt and steps
FLIGHT_SPEEDS = 2.5  # times the usual speed
# These three are shares of the distance that a sphere flies.
RADII = (0.17, 0.14, 0.0, 0.2, 0.06, 0.16, 0.45, 0.18, 0.12, 0.21, 0.15)
START, SPACING = 0.75, 3.0  # from the middle of its swarm, and between two swarms
KINK_SHARE = 0.01  # of a swing: step control misses its tolerance where a contact closes
CAUSE = (
    "code that only a large scene takes: a neighbour list that is stale or incomplete, a fixed "
    "buffer, or a narrow index"
)


def among_copies(card: ParticleCard, scales: SceneScales) -> Iterator[Trial]:
    duration = STEPS * scales.dt
    if scales.features & RIGGING:
        body = rigged(scales, 41, SMOOTH | RIGGING, duration)
    else:
        body = _braced(lively(scales, 41, BODY_NODES, SMOOTH, duration))
    lone = Run(body, scales.dt, STEPS)
    nodes = NODES_IF_DEAR if card.is_stiff else NODES
    for size in (FEWER, nodes[scales.effort]):
        count = math.ceil(size / len(body.mass))
        # Without contact the copies may overlap, so the crowd fits any envelope.
        shifts = scales.vectors(np.random.default_rng(41), count, scales.length)
        yield as_alone(scales, lone, shifts)
    if "contact" in scales.features:
        yield from _in_contact(scales)


def _braced(body: Scene) -> Scene:
    """With a softer, stretched spring between every two nodes."""
    springs = body.springs
    if not len(springs.pairs):
        return body
    pairs = np.column_stack(np.triu_indices(len(body.mass), 1))
    lengths = np.linalg.norm(body.position[pairs[:, 1]] - body.position[pairs[:, 0]], axis=1)
    softer = len(springs.pairs) / len(pairs)
    stiffness, damping, cubic = (
        softer * np.resize(each, len(pairs))
        for each in (springs.stiffness, springs.damping, springs.cubic)
    )
    return replace(body, springs=Springs(pairs, stiffness, damping, SLACK * lengths, cubic))


def _in_contact(scales: SceneScales) -> Iterator[Trial]:
    dt = scales.step_for(FLIGHT_STEP)
    if not scales.allows(dt):
        dt = scales.dt
    steps = min(math.ceil(FLIGHT_PHASE / (scales.frequency * dt)), MOST_FLIGHT_STEPS)
    flight = FLIGHT_SPEEDS * scales.speed * dt * steps
    swarm = Run(_swarm(scales, flight), dt, steps)
    # Step control takes many steps at each contact.
    nodes = NODES_IF_DEAR["short" if scales.card.adaptive else scales.effort]
    for size in (FEWER, nodes):
        count = math.ceil(size / len(RADII))
        yield as_alone(scales, swarm, _lattice(scales, count, SPACING * flight))
    # A list that is stale at any size is made anew by a restart.
    if not (scales.card.hidden_state or scales.card.adaptive):
        yield from timing.restart(scales, swarm)


def _swarm(scales: SceneScales, flight: float) -> Scene:
    """Spheres of many sizes that start far apart, and meet off centre round a small indenter."""
    rng = np.random.default_rng(42)
    point, count = scales.card.operating_point, len(RADII)
    outward = scales.vectors(rng, count, 1)
    outward /= np.linalg.norm(outward, axis=1, keepdims=True)
    velocity = scales.vectors(rng, count, scales.speed / 2) - FLIGHT_SPEEDS * scales.speed * outward
    centre = scales.on_position_grid(scales.vectors(rng, 1, flight / 8))
    return Scene(
        point.mass * rng.uniform(0.75, 1.25, count),
        scales.on_position_grid(START * flight * outward),
        scales.on_velocity_grid(velocity),
        contact=Contact(point.stiffness / 2, flight * np.array(RADII), [flight / 10], centre),
    )


def _lattice(scales: SceneScales, count: int, spacing: float) -> Array:
    """Up to `count` points round the origin: as many as the envelope holds."""
    fitting = math.floor(2 * scales.card.envelope.position / spacing)
    side = min(math.ceil(count ** (1 / scales.axes)), fitting)
    cells = np.indices((side,) * scales.axes).reshape(scales.axes, -1).T[:count]
    return np.pad(spacing * (cells - (side - 1) / 2), ((0, 0), (0, 3 - scales.axes)))


def as_alone(scales: SceneScales, lone: Run, shifts: Array) -> Trial:
    count = len(shifts)
    shifts = scales.on_position_grid(shifts)
    offsets = np.tile(shifts, (len(lone.scene.mass), 1))

    def as_copies(motion: Trajectory) -> States:
        x, v = motion
        return x.repeat(count, axis=1) + offsets, v.repeat(count, axis=1)

    crowd = replace(lone, scene=_copies(lone.scene, shifts))
    how = f"Among {count} copies of one body, against that body alone"
    relation = Relation("copies", how, crowd, lone, as_copies, dispensable=True)
    if scales.card.adaptive and "contact" in lone.features:
        slack = KINK_SHARE * scales.swing, KINK_SHARE * scales.speed
        relation = replace(relation, slack=slack, origin="convention")
    # The card sets no limit on size, so a solver may refuse a crowd. It may not answer it wrongly.
    return replace(relation.trial(scales.card, describe(crowd.scene), CAUSE), refusable=True)


def _copies(scene: Scene, shifts: Array) -> Scene:
    """Node `j` of copy `c` is number `j * copies + c`, as in a mesh. Each keeps its own order."""
    count = len(shifts)
    springs, tethers, rings, contact = scene.springs, scene.tethers, scene.rings, scene.contact

    def each(values: Array) -> Array:
        return values.repeat(count, axis=0)

    def renumbered(pairs: Indices) -> Indices:
        return (pairs[:, None] * count + np.arange(count)[:, None]).reshape(-1, 2)

    def spread(signal: Signal) -> Signal:
        return signal.mapped(lambda terms: terms.repeat(count, axis=-2))

    def shifted(path: Signal) -> Signal:
        return spread(path) + Signal.polynomial(np.tile(shifts, (path.nodes, 1)))

    constants = springs.stiffness, springs.damping, springs.rest_length, springs.cubic
    loops = [loop * count + copy for loop in rings.nodes for copy in range(count)]
    radii = each(contact.radius), each(contact.indenter_radius)
    return Scene(
        each(scene.mass),
        each(scene.position) + np.tile(shifts, (len(scene.mass), 1)),
        each(scene.velocity),
        Springs(renumbered(springs.pairs), *map(each, constants)),
        Tethers(each(tethers.stiffness), each(tethers.damping), shifted(tethers.anchor)),
        spread(scene.force),
        Rings(loops, each(rings.stiffness), each(rings.rest_area)),
        Contact(contact.stiffness, *radii, shifted(contact.indenter)),
        scene.gravity,
        scene.pinned.repeat(count),
        Links(renumbered(scene.links.pairs), each(scene.links.length)),
    )
