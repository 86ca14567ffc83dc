"""What the integers cannot hold is refused with a reason, never wrapped or rounded away."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
import tissue_32_oracle
import tissue_oracle as oracle
from hypothesis import given, settings
from hypothesis import strategies as st
from numba import njit
from tissue_scenes import DT, body, digest

from council import Contact, Rings, Scene, Signal, Springs, Tethers, Unsupported
from council.errors import InputError
from council.solvers import tissue
from council.solvers.tissue import bits_32
from council.solvers.tissue.lanes import LANES_64
from council.solvers.tissue.memory import read_vector, write

X = np.array([[0.0, 0, 0], [1, 0, 0], [0, 1, 0]])
CALM = Scene(1, X)
RUNAWAY = Signal.polynomial(X, 0, 0, 1e308)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"position": X + 128}, "starts out of range"),
        ({"position": X * 1e308}, "starts out of range"),
        ({"velocity": -129}, "starts out of range"),
        ({"velocity": 1e300}, "starts out of range"),
        ({"mass": [1e-3, 1, 1e9], "velocity": 1}, "starts out of range"),
        ({"tethers": Tethers(1, 0, 200)}, "anchors included"),
        ({"velocity": 100}, "would overflow at step 326"),
        ({"force": 1e300}, "would overflow at step 1 "),
        ({"force": RUNAWAY}, "would overflow at step 2 "),
        ({"tethers": Tethers(1, 1, RUNAWAY)}, "would overflow at step 1 "),
        ({"tethers": Tethers(3e5, 0, 0)}, "unstable at node 0"),
        ({"tethers": Tethers(0, [0, 600, 0], 0)}, "unstable at node 1"),
        ({"springs": Springs([[0, 1]], 2e5, 0, 1.01)}, "unstable use a smaller step"),
        ({"springs": Springs([[0, 1]], 1e308, 1e308, 1)}, "unstable at node"),
        ({"springs": Springs([[0, 1]], 1, 0, 1e4)}, "rest length of 10000 m"),
        ({"springs": Springs([[0, 1]], 1, 0, 0.5, 1e300)}, "would overflow at step 1 "),
        ({"rings": Rings([[0, 1, 2]], 1e12, 1)}, "would overflow at step 1 "),
        ({"rings": Rings([[0, 1, 2]], 1e-9, 1e-12)}, "would overflow at step 1 "),
        ({"rings": Rings([[0, 1, 2]], 1e-12, 1e9)}, "rest area of 1e.09 m²"),
        ({"contact": Contact(1, 0, 1, [1e300, 0, 0])}, "would overflow at step 1 "),
        ({"contact": Contact(1, 0, 1, RUNAWAY.mapped(lambda t: t[..., :1, :]))}, "at step 2 "),
        ({"contact": Contact(1e12, 0.6)}, "would overflow at step 1 "),
        ({"contact": Contact(1, 500)}, "radius of 500 m"),
    ],
)
@pytest.mark.parametrize("scenes", [1, 3])
def test_out_of_range(changes, reason, scenes):
    with pytest.raises(Unsupported, match=reason):
        tissue.simulate_batch([replace(CALM, **changes)] * scenes, DT, 1000, 1000)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"position": X + 16}, "starts out of range: tissue-32's integers hold 16 m"),
        ({"position": X + 64}, "starts out of range"),  # which would wrap to the origin
        ({"position": X * 1e308}, "starts out of range"),
        ({"velocity": -49}, "starts out of range"),
        ({"velocity": 256}, "starts out of range"),
        ({"tethers": Tethers(1, 0, 64)}, "anchors included"),
        ({"velocity": 40}, "would overflow at step 96 "),
        ({"force": 256 / DT}, "would overflow at step 1 "),
        ({"force": 1e300}, "would overflow at step 1 "),
        ({"force": RUNAWAY}, "would overflow at step 2 "),
        ({"tethers": Tethers(1, 1, RUNAWAY)}, "would overflow at step 1 "),
        ({"tethers": Tethers(1e4, 0, X + 8)}, "would overflow at step 1 "),
        ({"springs": Springs([[0, 1]], 2e5, 0, 1.01)}, "unstable use a smaller step"),
        ({"springs": Springs([[0, 1]], 1, 0, 100)}, "rest length of 100 m"),
        ({"springs": Springs([[0, 1]], 1, 0, 0.5, 1e20)}, "would overflow at step 1 "),
        ({"springs": Springs([[0, 1]], 1, 0, 0.5, -1e300)}, "too far apart for tissue-32"),
        ({"mass": [1, 1, 1e30]}, "too far apart for tissue-32"),
        ({"rings": Rings([[0, 1, 2]], 1e12, 1)}, "would overflow at step 1 "),
        ({"rings": Rings([[0, 1, 2]], 1e-9, 1e-6)}, "would overflow at step 1 "),
        ({"contact": Contact(1, 0, 1, [1e300, 0, 0])}, "would overflow at step 1 "),
        ({"contact": Contact(1e12, 0.6)}, "would overflow at step 1 "),
        ({"contact": Contact(1, 17)}, "radius of 17 m"),
    ],
)
@pytest.mark.parametrize("scenes", [1, 3])
def test_out_of_the_range_of_32_bits(changes, reason, scenes):
    with pytest.raises(Unsupported, match=reason):
        bits_32.simulate_batch([replace(CALM, **changes)] * scenes, DT, 1000, 1000)


def test_an_indenter_that_waits_a_whole_range_away_touches_nothing():
    scene = replace(CALM, contact=Contact(100, 0.1, 0.5, [64.1, 0, 0]))
    assert not bits_32.simulate(scene, DT, 3).velocities.any()


def test_impulses_that_would_wrap_back_into_range_are_refused():
    """The three laws each give 21 m/s to a node that has 21, where 85 would read as -43."""
    pull, mass = 21 / DT, 1 - 2.0**-20
    for share in np.linspace(0.9, 1.6, 30):
        scene = Scene(
            mass,
            [[0, 0, 0], [5, 0, 0]],
            [[21 * share, 0, 0], [0, 0, 0]],
            Springs([[0, 1]], pull * share / 4, 0, 1),
            Tethers([pull * share / 4, 0], 0, [4, 0, 0]),
            force=[[pull * share, 0, 0], [0, 0, 0]],
        )
        with pytest.raises(Unsupported):
            bits_32.simulate(scene, DT, 1)


def test_huge_impulses_that_cancel_are_still_refused():
    springs = Springs([[0, 1], [0, 1]], 1, 0, 0.5, [1e9, -1e9])
    with pytest.raises(Unsupported):
        tissue.simulate(replace(CALM, springs=springs), DT, 1)


def test_huge_pushes_that_cancel_within_a_bundle_are_refused():
    x = np.zeros((10, 3))
    x[1:, 0] = [1, 1, 1, 1, -1, -1, -1, -1, 9]
    contact = Contact(0.95 * 2**23 / DT, [2, *[0] * 9])
    with pytest.raises(Unsupported, match="at step 1 "):
        tissue.simulate(Scene([*[1e7] * 9, 1], x, -0.3, contact=contact), DT, 1)


def test_a_cubic_term_near_the_largest_double_is_not_lost():
    with pytest.raises(Unsupported, match="at step 1 "):
        tissue.simulate(Scene(1e-9, X, springs=Springs([[0, 1]], 0, 0, 1 - 1e-6, 1e308)), DT, 1)


def test_the_refusal_names_the_scene():
    scenes = [CALM] * 13 + [replace(CALM, velocity=120)] + [CALM] * 3
    with pytest.raises(Unsupported, match="scene 13 of 17 would overflow"):
        tissue.simulate_batch(scenes, DT, 1000)


@pytest.mark.parametrize(
    ("solver", "definition", "most"), [(tissue, oracle, 127), (bits_32, tissue_32_oracle, 15.9)]
)
@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(seed=st.integers(0, 2**32), exponents=st.lists(st.integers(-8, 14), min_size=7, max_size=7))
def test_a_wild_scene_is_refused_or_exact(solver, definition, most, seed, exponents):
    x, v, m, cubic, area, push, force = 2.0 ** np.array(exponents)
    scene = body(seed, 4)
    scene = replace(
        scene,
        position=scene.position * min(x, most),
        velocity=scene.velocity * min(v, most),
        mass=scene.mass * [m * m, 1, 1, 1],
        springs=replace(scene.springs, cubic=scene.springs.cubic * cubic / 1000),
        rings=replace(scene.rings, stiffness=area / 1000),
        contact=replace(scene.contact, stiffness=push, radius=min(x, most) / 2),
        force=scene.force.mapped(lambda terms: terms * force),
    )
    try:
        result = solver.simulate(scene, DT, 3)
    except Unsupported:
        return
    assert digest(*result) == digest(*definition.simulate(scene, DT, 3)[:2])


def test_a_heavy_node_can_pin_light_ones():
    scene = Scene([1e12, 1, 1], X, springs=Springs([[0, 1]], 100, 0, 0.9))
    x, _ = tissue.simulate(scene, DT, 200)
    assert np.abs(x[:, 0]).max() < 1e-11
    assert x[:, 1, 0].min() == pytest.approx(0.8, abs=1e-3)


@pytest.mark.parametrize("options", [{"damping": "air"}, {"clamp": 0}, {"clamp": "far"}])
def test_bad_options(options):
    with pytest.raises(InputError, match=f"option `{next(iter(options))}`"):
        tissue.simulate(CALM, DT, 1, **options)


def test_its_own_batches_need_one_topology():
    with pytest.raises(InputError, match="one topology"):
        tissue.simulate_batch([CALM, body(0, 3)], DT, 1)


def test_memory_follows_the_recorded_rows():
    scene = body(0, 6, {"tethers", "springs"})
    scene = replace(scene, tethers=Tethers(100, 1, Signal.polynomial(scene.position, 1e-3)))
    peaks = []
    for steps in 10, 10, 1_000_000:
        tracemalloc.start()
        tissue.simulate_batch([scene] * 2, DT, steps, steps)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]


@njit(boundscheck=True)
def _copy(table, row, slot):
    write(table, 0, 0, read_vector(table, row, slot))


@pytest.mark.parametrize(("row", "slot"), [(1, 0), (-1, 0), (0, 9), (0, -1)])
def test_lanes_honour_numbas_bounds_checks(row, slot):
    table = np.zeros((3, 8 + LANES_64))
    _copy(table, 0, 8)
    with pytest.raises(IndexError):
        _copy(table, row, slot)
