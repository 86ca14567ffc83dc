"""Every tethered body reaches a fixed point near its equilibrium, and no free one is stopped."""

import numpy as np
import pytest
from tissue_scenes import DT, FORMATS, resumed

from council import Scene, Springs, Tethers
from council.solvers import tissue

Q = 2.0**-42
# A position's quantum, an impulse's for each kilogram, and a metre's last bit; then the farthest.
GRAINS = {"tissue": (Q, Q, 0, 1e-7), "tissue-32": (2.0**-26, 2.0**-24, 2.0**-23, 0.01)}


def start(numbers, rng, nodes, ratio):
    """A lone node or a coupled ring, with its equilibrium at its anchors."""
    quantum, shrunk = GRAINS[numbers][0], 1 if numbers == "tissue" else 4
    angle = 2 * np.pi * np.arange(nodes) / nodes
    anchor = np.c_[np.cos(angle), np.sin(angle), 0 * angle] + rng.uniform(-50, 50, 3) / shrunk
    anchor = np.rint(anchor / quantum) * quantum
    mass, stiffness = rng.uniform(0.5, 2, nodes), rng.uniform(50, 400, nodes)
    pairs = np.c_[np.arange(nodes), np.roll(np.arange(nodes), 1)][: nodes * (nodes > 1)]
    lengths = np.linalg.norm(anchor[pairs[:, 0]] - anchor[pairs[:, 1]], axis=1)
    coupling = rng.uniform(0, 400, len(pairs))
    springs = Springs(pairs, coupling, rng.integers(2) * ratio * np.sqrt(coupling), lengths)
    tethers = Tethers(stiffness, 2 * ratio * np.sqrt(stiffness * mass), anchor)
    x, v = rng.uniform(-1, 1, (2, nodes, 3)) * 10 ** rng.uniform(-9, -0.7)
    return Scene(mass, anchor + x, 10 * v, springs, tethers)


def bound(numbers, scene, dt):
    """The forces that the rule leaves, over the softest tether. The manual derives it."""
    m, springs, tethers = scene.mass, scene.springs, scene.tethers
    ends = springs.pairs.ravel()
    k = tethers.stiffness + np.bincount(ends, springs.stiffness.repeat(2), len(m))
    c = tethers.damping + np.bincount(ends, springs.damping.repeat(2), len(m))
    q, kick, last_bit, _ = GRAINS[numbers]
    blur = last_bit * springs.rest_length.max(initial=0)
    noise = kick * np.sqrt(3) * m.max() + (q + blur) * (k * dt + c * dt)
    still = 2 * q / dt + noise / (dt * np.maximum(tethers.damping, 0.006 * np.sqrt(k * m)))
    force = 2 * still * (np.sqrt(k * m) + c) + 4 * (noise + q * m) / dt
    return np.sqrt(3) * np.linalg.norm(force) / tethers.stiffness.min()


def distances_at_rest(numbers, scenes, dt):
    """Run each until a step changes no byte. With no other state, no later step does."""
    distances, solver = [], FORMATS[numbers]
    for _ in range(400):
        ends = solver.simulate_batch(scenes, dt, 4000, 4000).split()
        scenes = [resumed(s, x[-1], v[-1]) for s, (x, v) in zip(scenes, ends, strict=True)]
        moving = []
        for scene, (x, v) in zip(scenes, solver.simulate_batch(scenes, dt, 1).split(), strict=True):
            if x[0].tobytes() == x[1].tobytes() and v[0].tobytes() == v[1].tobytes():
                assert not v.any()
                distances.append(
                    (np.abs(x[1] - scene.tethers.anchor(0)).max(), bound(numbers, scene, dt))
                )
            else:
                moving.append(scene)
        if not (scenes := moving):
            return np.array(distances)
    pytest.fail(f"{len(scenes)} starts never came to rest")


@pytest.mark.parametrize(
    ("nodes", "count", "dt"),
    [(1, 4000, DT), (3, 2500, DT), (6, 2000, DT), (5, 1000, 1 / 200), (4, 500, 1e-3)],
)
def test_ten_thousand_starts_come_to_exact_rest(numbers, nodes, count, dt):
    rng = np.random.default_rng(nodes)
    scenes = [start(numbers, rng, nodes, ratio) for ratio in np.geomspace(0.003, 3, count)]
    distance, limit = distances_at_rest(numbers, scenes, dt).T
    assert len(distance) == count and (distance <= limit).all()
    assert limit.max() < GRAINS[numbers][-1]


@pytest.mark.parametrize("nodes", [2, 4])
def test_any_chain_that_is_damped_at_one_tether_rests(solver, nodes):
    rng, index, scenes = np.random.default_rng(nodes), np.arange(nodes), []
    for ratio in np.geomspace(0.05, 1.5, 96):
        k = rng.uniform(200, 600)
        springs = Springs(np.c_[index[:-1], index[1:]], k, ratio * np.sqrt(k), 0.3)
        tethers = Tethers(k * (index == 0), 2 * ratio * np.sqrt(k) * (index == 0), 0)
        x, v = np.outer(index, [0, 0, -0.3]), np.outer(rng.normal(0, 0.1, nodes), [0, 0, 1])
        scenes.append(Scene(rng.uniform(0.5, 2, nodes), x, v, springs, tethers, [0, 0, -9.81]))
    assert not solver.simulate_batch(scenes, DT, 200_000, 200_000).velocities[:, -1].any()


def test_32_bits_keep_an_undamped_swing_of_a_tenth_of_a_millimetre():
    scene = Scene(1, [[1e-4, 0, 0]], tethers=Tethers(100, 0, 0))
    x, _ = FORMATS["tissue-32"].simulate(scene, DT, 10_000)
    assert x[-200:].max() == pytest.approx(1e-4, rel=0.05)


def test_a_chain_that_hangs_from_one_tether_rests():
    x = np.c_[np.zeros((4, 2)), -np.arange(4)]
    springs = Springs([[0, 1], [1, 2], [2, 3]], 400, 10, 1)
    tethers = Tethers([400, 0, 0, 0], [20, 0, 0, 0], 0)
    scene = Scene(1, x, [0, 0, 0.1], springs, tethers, force=[0, 0, -9.81])
    x, v = tissue.simulate(scene, DT, 20_000)
    assert not v[-100:].any()
    assert x[-1, -1, 2] == pytest.approx(-3 - 10 * 9.81 / 400, abs=1e-8)


def test_a_free_node_beside_a_tethered_one_keeps_the_least_speed():
    scene = Scene(1, [[0, 0, 0], [1, 0, 0]], [4 * Q, 0, 0], tethers=Tethers([100, 0], [4, 0], 0))
    assert tissue.simulate(scene, DT, 100).velocities[-1, :, 0].tolist() == [0, 4 * Q]


def test_an_undamped_tether_keeps_a_micrometre_of_swing():
    x, _ = tissue.simulate(Scene(1, [[1e-6, 0, 0]], tethers=Tethers(100, 0, 0)), DT, 100_000)
    assert x[-200:].max() == pytest.approx(1e-6, rel=1e-3)
