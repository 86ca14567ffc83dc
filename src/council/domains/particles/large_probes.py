"""The labeller's crowds, meshes and long runs, and how they grow. They too are frozen."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from council.contract.arrays import Array
from council.contract.controls import Probe
from council.contract.particles.card import ParticleCard
from council.contract.particles.envelope import allows_step
from council.contract.particles.scales import axes, speed, swing
from council.contract.particles.scene import Contact, Indices, Rings, Scene, Springs, Tethers
from council.contract.particles.signal import Signal
from council.contract.seat import Run
from council.contract.transforms import relabelled, rescaled
from council.domains.particles import varied_probes
from council.domains.particles.probes import Bodies, ProbeScenes, probe

# Every number here is a convention.
NODES = 160  # in the mesh and the crowd that every fault may face
FAST_NODES = 1_100  # in those of a fast solver: an index so large shows an error of a thousandth
FEW_NODES = 27
RAGGED_NODES = 730
MOST_LINKS = 6  # that a node of a ragged mesh makes, but for a hub
HUB_SHARE, HUB_LINKS = 0.02, 24
GROWING_NODES = [20 * 2**doublings for doublings in range(12)]
PLAIN_LONG_RUN, FAST_LONG_RUN = 2_112, 16_512  # steps: past 2¹¹ and 2¹⁴
GROWING_STEPS = (8_448, 33_792, 135_168)
STEPS, STRIDE = 20, 4  # of a large scene
LONG_STRIDE, LONGEST_STRIDE = 32, 600
PHASE_A_STEP = 0.1  # ω·dt in a crowd, whose nodes must travel far in few steps
CROWD_SPEEDS = 2  # times the usual speed, on each axis
GAS, PILE = 0.3, 1.2  # a typical radius, over the spacing
E_FOLDS = 32  # of decay in a long run, which take a swing down to rounding
FAINT = 1 / 256  # of a swing: such a motion is nearly linear, so a long one is not chaotic
ALL_BUT_UNDAMPED = 2e-3  # the largest damping ratio in the other long run
MOST_SPRINGS = 2**16  # in a mesh that grows for the sake of its nodes
# A body that is nearly at rest: its damping ratios, its start in quanta, and its e-folds of decay.
LIGHT_RATIOS, NEAR_REST, LIGHT_E_FOLDS = (0.008, 0.025), 100, 12
LIGHT_ROWS = 80
LIGHT_BODIES = ((1, 0.25), (1 / 20, 0.17))  # the share of the usual mass, and ω·dt

_Maker = Callable[[ParticleCard, int], ProbeScenes]


def costly_probes(card: ParticleCard, fast: bool) -> Iterator[Probe]:
    card = card.resolved
    batches = [_mesh(card, NODES), _waking_mesh(card, FEW_NODES)]
    if fast:
        batches.append(_uniform_mesh(card, FAST_NODES))
        batches.append(replace(_mesh(card, 3), steps=LONGEST_STRIDE + 3, stride=LONGEST_STRIDE))
    if "springs" in card.features and fast:
        batches.append(_ragged_mesh(card, RAGGED_NODES))
        batches.append(_scattered(_ragged_mesh(card, NODES - 1)))
    if "contact" in card.features:
        batches.append(_crowd(GAS, card, NODES))
    if "contact" in card.features and fast:
        batches.append(replace(_crowd(GAS, card, FAST_NODES), steps=2 * STRIDE))
    batches.append(_long(card, FAST_LONG_RUN if fast else PLAIN_LONG_RUN, both=fast))
    if fast and card.grid and card.has_dampers and "tethers" in card.features:
        batches += _nearly_at_rest(card)
    yield from (probe(card, batch) for batch in batches)
    if fast:
        yield from varied_probes.for_all(card)


def growing_probes(card: ParticleCard) -> Iterator[Iterator[Probe]]:
    """Those with contact come last, since a first shard leaves them out."""
    card = card.resolved

    def series(make: _Maker, sizes: Iterable[int]) -> Iterator[Probe]:
        return (probe(card, make(card, size)) for size in sizes)

    yield series(_scattered_mesh, GROWING_NODES)
    if "springs" in card.features:
        yield series(_uniform_mesh, GROWING_NODES)
    yield series(_long, GROWING_STEPS)
    if "contact" in card.features:
        yield series(partial(_crowd, GAS), GROWING_NODES)
        yield series(partial(_crowd, PILE), GROWING_NODES)


def warm_up(card: ParticleCard) -> Iterator[tuple[Run, ...]]:
    """A solver may compile other code for a large scene."""
    card = card.resolved
    if "contact" in card.features:
        yield replace(_crowd(GAS, card, NODES + 1), steps=2, stride=1).runs
    yield replace(_mesh(card, NODES + 1), steps=2, stride=1).runs


class _Lattice:
    """Nodes near the points of a grid, numbered row by row, and as far apart as the card allows."""

    def __init__(self, card: ParticleCard, nodes: int) -> None:
        self.card = card
        self.rng = np.random.default_rng([20_270_104, nodes])
        self.side = math.ceil(nodes ** (1 / axes(card)))
        self.gap = 4 * swing(card)
        self.cells = np.column_stack(np.unravel_index(np.arange(nodes), (self.side,) * 3))[:, ::-1]
        self.x = self.gap * (self.cells - self.cells.mean(axis=0)) + self.vectors(self.gap / 8)

    def vectors(self, size: float, count: int | None = None) -> Array:
        vectors = self.rng.uniform(-size, size, (count or len(self.cells), 3))
        vectors[:, axes(self.card) :] = 0
        return vectors

    def around(self, size: float, count: int | None = None) -> Array:
        return size * self.rng.uniform(0.55, 1, len(self.cells) if count is None else count)

    def pairs(self) -> Indices:
        """Each node with the next along every axis and some diagonals, direction by direction."""
        nodes = len(self.cells)
        pairs = []
        for offset in product((0, 1), repeat=axes(self.card)):
            ends = self.cells + np.pad(offset, (0, 3 - len(offset)))
            others = ends @ self.side ** np.arange(3)
            inside = (ends < self.side).all(axis=1) & (others < nodes) & any(offset)
            pairs.append(np.column_stack([np.flatnonzero(inside), others[inside]]))
        return np.concatenate(pairs)

    def batch(self, scene: Scene, dt: float) -> ProbeScenes:
        """A scene that is too wide for the envelope is shrunk."""
        room = self.card.envelope.position / (self.gap * (self.side + 4))
        return ProbeScenes((rescaled(scene, length=min(room, 1)),), dt, STEPS, STRIDE)


def _lengths(x: Array, pairs: Indices) -> Array:
    return np.linalg.norm(x[pairs[:, 1]] - x[pairs[:, 0]], axis=1)


def _mesh(card: ParticleCard, nodes: int) -> ProbeScenes:
    lattice = _Lattice(card, nodes)
    point, features, x = card.operating_point, card.features, lattice.x
    damping = min(point.damping, point.mass * point.frequency) / 2
    scene = Scene(point.mass / lattice.around(1), x, lattice.vectors(speed(card) / 2))
    if "springs" in features:
        pairs = lattice.pairs()
        count = len(pairs)
        lengths = _lengths(x, pairs)
        cubic = point.stiffness / lattice.gap**2 if "cubic" in features else 0.0
        constants = point.stiffness / 4, damping / 4, lengths * 1.2, cubic / 4
        springs = Springs(pairs, *(lattice.around(1, count) * each for each in constants))
        scene = replace(scene, springs=springs)
    if "tethers" in features:
        held = lattice.around(1) > 0.7
        path = Signal.polynomial(x, lattice.vectors(speed(card) / 4))
        tethers = Tethers(held * lattice.around(point.stiffness), held * damping, path)
        scene = replace(scene, tethers=tethers)
    if "force" in features:
        push = lattice.vectors(point.stiffness * swing(card) / 4)
        scene = replace(scene, force=Signal.polynomial(push))
    if "area" in features:
        side = lattice.side
        corners = np.flatnonzero((lattice.cells[: -side - 1, :2] < side - 1).all(axis=1))[::8]
        loops = [corner + np.array([0, 1, side + 1, side]) for corner in corners]
        stiffness = point.stiffness / (4 * lattice.gap**2)
        rings = Rings(loops, stiffness, lattice.around(1.3 * lattice.gap**2, len(loops)))
        scene = replace(scene, rings=rings)
    return lattice.batch(scene, point.dt)


def _scattered_mesh(card: ParticleCard, nodes: int) -> ProbeScenes:
    batch = _mesh(card, nodes)
    (scene,) = batch.scenes
    own = scene.springs
    kept = slice(None, None, 1 + len(own.pairs) // MOST_SPRINGS)
    columns = own.pairs, own.stiffness, own.damping, own.rest_length, own.cubic
    thinned = replace(scene, springs=Springs(*(each[kept] for each in columns)))
    return _scattered(replace(batch, scenes=(thinned,)))


def _scattered(batch: ProbeScenes) -> ProbeScenes:
    nodes = len(batch.scenes[0].mass)
    order = np.random.default_rng(nodes).permutation(nodes)
    return replace(batch, scenes=(relabelled(batch.scenes[0], order),))


def _ragged_mesh(card: ParticleCard, nodes: int) -> ProbeScenes:
    """Each node is joined to its nearest few, and a hub to many, so no pattern repeats."""
    batch = _mesh(card, nodes)
    (scene,) = batch.scenes
    rng = np.random.default_rng(nodes)
    distances = np.linalg.norm(scene.position[:, None] - scene.position, axis=2)
    ranks = distances.argsort(axis=1).argsort(axis=1)
    links = rng.integers(MOST_LINKS, size=nodes, endpoint=True)
    links[rng.random(nodes) < HUB_SHARE] = HUB_LINKS
    pairs = rng.permutation(np.argwhere((ranks > 0) & (ranks <= links[:, None])))
    own, count = scene.springs, len(pairs)
    stiffness, damping, cubic = (
        np.resize(each, count) for each in (own.stiffness, own.damping, own.cubic)
    )
    rest = distances[tuple(pairs.T)] * rng.uniform(0.85, 1.1, count)
    ragged = replace(scene, springs=Springs(pairs, stiffness, damping, rest, cubic))
    return replace(batch, scenes=(ragged,), steps=STRIDE)


def _uniform_mesh(card: ParticleCard, nodes: int) -> ProbeScenes:
    """Its springs come in five groups of like constants, as a modelled body's do."""
    batch = _mesh(card, nodes)
    (scene,) = batch.scenes
    springs = scene.springs
    count = len(springs.pairs)
    group_size = math.ceil(count / 5)
    first = np.arange(count) // group_size * group_size  # of each spring's group
    constants = springs.stiffness, springs.damping, springs.rest_length, springs.cubic
    alike = Springs(springs.pairs, *(each[first] for each in constants))
    return replace(batch, scenes=(replace(scene, springs=alike),))


def _waking_mesh(card: ParticleCard, nodes: int) -> ProbeScenes:
    """At rest but for two kicked nodes, so that still ones stand beside moving ones."""
    batch = _mesh(card, nodes)
    (scene,) = batch.scenes
    x, springs = scene.position, scene.springs
    lengths = _lengths(x, springs.pairs)
    soft = np.arange(len(lengths)) % 3 == 0
    calm = Scene(
        scene.mass,
        x,
        scene.velocity * np.isin(np.arange(nodes), (1, 12))[:, None],
        Springs(springs.pairs, springs.stiffness * soft, springs.damping * soft, lengths),
        replace(scene.tethers, anchor=Signal.polynomial(x)),
    )
    return replace(batch, scenes=(calm,), steps=3 * STEPS)


def _crowd(radius: float, card: ParticleCard, nodes: int) -> ProbeScenes:
    """Free spheres of many sizes, which meet others that started far from them."""
    lattice = _Lattice(card, nodes)
    point, rng = card.operating_point, lattice.rng
    sizes = rng.choice([0, 0.4, 1, 1.5, 4], nodes, p=[0.05, 0.2, 0.5, 0.22, 0.03])
    radii = sizes * lattice.around(radius * lattice.gap / 0.75)
    fast = CROWD_SPEEDS * speed(card)
    path = Signal.polynomial(lattice.vectors(lattice.gap, 3), lattice.vectors(fast, 3))
    stiffness = point.stiffness * (GAS / radius) ** 4 / 16  # a larger sphere has more neighbours
    contact = Contact(stiffness, radii, lattice.around(lattice.gap, 3), path)
    x = rng.permutation(lattice.x + lattice.vectors(lattice.gap / 3))
    scene = Scene(point.mass / lattice.around(1), x, lattice.vectors(fast), contact=contact)
    dt = max(point.dt, min(PHASE_A_STEP / point.frequency, card.envelope.max_dt or math.inf))
    return lattice.batch(scene, dt)


def _long(card: ParticleCard, steps: int, both: bool = False) -> ProbeScenes:
    """A body that is damped just enough to come to rest, and with `both` one that hardly is."""
    point = card.operating_point
    features = frozenset(card.features) & {"springs", "cubic", "tethers", "area"}
    body = Bodies(card).make(3, features)
    x, springs = body.position, body.springs
    lengths = _lengths(x, springs.pairs)
    rest_area = np.linalg.norm(np.cross(x[1] - x[0], x[2] - x[0])) / 2
    body = replace(
        body,
        velocity=body.velocity - body.mass @ body.velocity / body.mass.sum(),
        rings=replace(body.rings, rest_area=np.full(len(body.rings.nodes), rest_area)),
    )

    def damped(ratios: Array, share: float) -> Scene:
        damping = 2 * ratios * body.mass * point.frequency * card.has_dampers
        on_springs = damping[: len(lengths)] / 4
        return replace(
            body,
            velocity=share * body.velocity,
            springs=replace(springs, damping=on_springs, rest_length=lengths),
            tethers=Tethers(body.tethers.stiffness, damping * ("tethers" in features), x),
        )

    settling = min(E_FOLDS / (steps * point.dt * point.frequency), 0.5)
    scenes = [damped(np.full(3, settling), 1 if "tethers" in features else FAINT)]
    if both:
        scenes.append(damped(np.linspace(0, ALL_BUT_UNDAMPED, 3), FAINT))
    return ProbeScenes(tuple(scenes), point.dt, steps, LONG_STRIDE)


def _nearly_at_rest(card: ParticleCard) -> Iterator[ProbeScenes]:
    """Lightly damped, where fixed point is likeliest to circle. Three of the nodes are joined."""
    point, grid = card.operating_point, card.grid
    assert grid
    lattice = _Lattice(card, 8)
    x = lattice.x
    at_rest = Scene(point.mass, x)
    if "springs" in card.features:
        pairs = np.array([[0, 1], [1, 2], [2, 0]])
        lengths = _lengths(x, pairs)
        springs = Springs(pairs, lattice.around(point.stiffness, len(pairs)), 0, lengths)
        at_rest = replace(at_rest, springs=springs)
    for share, phase in LIGHT_BODIES:
        mass = share * point.mass
        frequency = math.sqrt(point.stiffness / mass)
        dt = phase / frequency
        if not allows_step(card, dt) or share * card.mass_range < 1:
            continue
        ratios = lattice.rng.uniform(*LIGHT_RATIOS, len(x))
        tethers = Tethers(point.stiffness, 2 * ratios * mass * frequency, x)
        reach = NEAR_REST * max(grid.position, grid.velocity_quantum(dt) / frequency)
        position, velocity = x + lattice.vectors(reach), lattice.vectors(reach * frequency)
        scene = Scene(mass, position, velocity, at_rest.springs, tethers)
        stride = math.ceil(LIGHT_E_FOLDS / (ratios.min() * phase * LIGHT_ROWS))
        yield ProbeScenes((scene,), dt, LIGHT_ROWS * stride, stride, rests=True)
