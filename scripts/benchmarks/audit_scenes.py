"""Scenes for `excluded.py`, which share no code with the labeller's probes or with the seats.

They were written after the probes. If a probe is ever fitted to them, they audit nothing: write
new ones.
"""

from collections.abc import Iterator

import numpy as np

from council import Contact, Rings, Scene, Signal, Springs, Tethers
from council.contract.seat import Run

DT = 1 / 350
GRAVITY = np.array([0, 0, -9.81])
Random = np.random.Generator
Runs = tuple[Run, ...]


def spans(x: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    return np.linalg.norm(x[pairs[:, 0]] - x[pairs[:, 1]], axis=1)


def tyre(rng: Random, hoops: int) -> Runs:
    """A rolling torus of hoops that keep their areas. A few of its nodes are driven."""
    hoop, place = np.divmod(np.arange(7 * hoops), 7)
    around, across = 2 * np.pi * hoop / hoops, 2 * np.pi * place / 7
    radius = 0.04 * hoops + 0.3 * np.cos(across)
    x = np.column_stack([radius * np.cos(around), 0.3 * np.sin(across), radius * np.sin(around)])
    node = np.arange(len(x))
    neighbours = [7 * hoop + (place + 1) % 7, (node + 7) % len(x)]
    pairs = np.vstack([np.column_stack([node, other]) for other in neighbours])
    k = rng.uniform(30, 110, len(pairs))
    driven = node % 23 == 0
    velocity = np.cross([0, 10 / hoops, 0], x)
    scene = Scene(
        rng.uniform(0.6, 2.5, len(x)),
        x,
        velocity,
        Springs(pairs, k, k / 70, 0.97 * spans(x, pairs), 3 * k),
        Tethers(120.0 * driven, 3.0 * driven, Signal.polynomial(x, velocity)),
        rings=Rings(node.reshape(hoops, 7)[:: 1 + hoops // 40], 25, 0.27),
    )
    return (Run(scene, DT, 45, 9),)


def drape(rng: Random, side: int) -> Runs:
    """A cloth of like threads, 6 mm long, hangs from one edge while a ball rises into it."""
    node = np.arange(side**2).reshape(side, side)
    x = 0.006 * np.column_stack([*np.divmod(node.ravel(), side), np.zeros(side**2)])
    threads = [(node[:-1], node[1:]), (node[:, :-1], node[:, 1:]), (node[:-1, :-1], node[1:, 1:])]
    pairs = np.vstack([np.column_stack([one.ravel(), other.ravel()]) for one, other in threads])
    held = node.ravel() < side
    start = x.mean(axis=0) + np.array([rng.uniform(0, 0.003), 0, -0.024])
    scene = Scene(
        0.015,
        x,
        springs=Springs(pairs, 22, 0.02, spans(x, pairs).round(9)),
        tethers=Tethers(40.0 * held, 0.2 * held, x),
        force=np.tile(0.001 * GRAVITY, (len(x), 1)),
        contact=Contact(18, 0.0026, [0.02], Signal.polynomial([start], [[0, 0.01, 0.08]])),
    )
    return (Run(scene, DT, 64, 16),)


def streams(rng: Random, nodes: int) -> Runs:
    """Two jets of unequal spheres cross at a slant, far from the origin."""
    is_second = np.arange(nodes) >= nodes // 2
    x = rng.uniform(-1, 1, (nodes, 3)) * np.array([0.8, 1, 0.45]) * nodes ** (1 / 3) / 2
    x[:, 0] += np.where(is_second, 0.3, -0.3) * nodes ** (1 / 3)
    velocity = np.where(is_second[:, None], [-5, 1.5, 0], [4, 0, 1]) + rng.normal(0, 0.3, x.shape)
    radii = np.where(rng.random(nodes) < 0.05, 0.6, rng.uniform(0.08, 0.25, nodes))
    x += np.array([48, -77, 21])
    scene = Scene(0.3 + 5 * radii, x, velocity, contact=Contact(150, radii))
    return (Run(scene, DT, 90, 18),)


def tree(rng: Random, nodes: int) -> Runs:
    """Each branch forks in three. It stands at rest until a gust comes, a third of the way in."""
    twigs = np.arange(1, nodes)
    pairs = np.column_stack([twigs, (twigs - 1) // 3])
    x = np.zeros((nodes, 3))
    for twig, branch in pairs:
        x[twig] = x[branch] + rng.normal([0, 0, 0.4], 0.25)
    gust = np.zeros((2, 3, nodes, 3))
    gust[1, 1:] = rng.normal(0, 40, (2, nodes, 3)) * (rng.random((nodes, 1)) < 0.3)
    is_root = np.arange(nodes) == 0
    pairs = rng.permutation(pairs)
    scene = Scene(
        np.geomspace(12, 0.5, nodes),
        x,
        springs=Springs(pairs, 85, 1.2, spans(x, pairs)),
        tethers=Tethers(700.0 * is_root, 30.0 * is_root, x),
        force=Signal([0, 12.4 * DT], gust),
    )
    return (Run(scene, DT, 36, 12),)


def mobile(rng: Random, ratio: float) -> Runs:
    """Five weights in a zigzag, whose supports are moved once and then left for 21,000 steps."""
    x = np.column_stack([0.7 * np.arange(5), 0.4 * (np.arange(5) % 2), np.zeros(5)])
    pairs = np.array([[0, 1], [2, 1], [2, 3], [4, 3], [0, 2]])
    path = np.zeros((2, 2, 5, 3))
    path[0] = x, rng.normal(0, 0.01, x.shape)
    path[1, 0] = x + 0.5 * path[0, 1]
    scene = Scene(
        rng.uniform(0.7, 1.8, 5),
        x,
        springs=Springs(pairs, 55, 6 * ratio, spans(x, pairs)),
        tethers=Tethers(rng.uniform(50, 140, 5), 22 * ratio, Signal([0, 0.5], path)),
    )
    return (Run(scene, DT, 21_000, 300),)


def ladders(rng: Random, count: int, rungs: int, sweep: bool) -> Runs:
    """A batch that is shaken at one end. A `sweep` shares its springs, and has nothing else."""
    node = np.arange(2 * rungs)
    rails = np.column_stack([node[:-2], node[2:]])
    pairs = np.vstack([node.reshape(-1, 2), rails, rails[::2] + np.array([0, 1])])
    ladder = np.column_stack([0.5 * (node // 2), 0.35 * (node % 2), 0 * node])
    springs = Springs(pairs, 65, 0.9, spans(ladder, pairs))
    runs = []
    for size in np.geomspace(0.05, 3, count):
        x = ladder + rng.normal(0, 0.015, ladder.shape)
        scene = Scene(rng.uniform(0.5, 3, len(x)), x, rng.normal(0, 0.3, x.shape), springs)
        if not sweep:
            x = size * x
            k = rng.uniform(20, 90, len(pairs))

            def shaken(t: np.ndarray, x: np.ndarray = x, size: float = size) -> np.ndarray:
                return x + 0.1 * size * np.sin(11 * t)[:, None, None]

            anchor = Signal.fit(shaken, 0.2, rng.integers(1, 6), degree=rng.integers(1, 6))
            scene = Scene(
                scene.mass,
                x,
                size * scene.velocity,
                Springs(pairs, k, k / 50, size * springs.rest_length, k / size**2),
                Tethers(250.0 * (node < 2), 4.0 * (node < 2), anchor),
                force=size * rng.normal(0, 1, x.shape),
                rings=Rings([[0, 1, 3, 2], [2, 3, 5]], 9 / size**2, 0.15 * size**2),
                contact=Contact(rng.choice([0, 60]), 0.19 * size),
            )
        runs.append(Run(scene, DT, 56, 14))
    return tuple(runs)


def scenes(rng: Random) -> Iterator[Runs]:
    yield ladders(rng, 19, 4, sweep=False)
    yield ladders(rng, 37, 9, sweep=True)
    yield from (tyre(rng, hoops) for hoops in (17, 520))
    yield from (drape(rng, side) for side in (11, 43))
    yield from (streams(rng, nodes) for nodes in (120, 520, 1_500))
    yield from (tree(rng, nodes) for nodes in (40, 3_000))
    yield from (mobile(rng, ratio) for ratio in (0, 0.003, 0.03))
