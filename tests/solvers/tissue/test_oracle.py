"""The compiled kernels give the bits of their definition in Python integers."""

from dataclasses import replace

import numpy as np
import pytest
import tissue_32_oracle
import tissue_oracle as oracle
from hypothesis import given, settings
from hypothesis import strategies as st
from numba import njit
from tissue_scenes import DT, FEATURES, FORMATS, body, resumed

from council import Scene, Signal, Springs, Tethers
from council.solvers.tissue import arithmetic, fixed, narrow, pack, pack_springs
from council.solvers.tissue.block import MATERIAL_PLACE, REST_PLACE
from council.solvers.tissue.lanes import LANES_64
from council.solvers.tissue.memory import read_vector, write

ORACLES = {"tissue": oracle, "tissue-32": tissue_32_oracle}


def assert_same_bits(numbers, scene, dt, steps, **options):
    x, v, hits = ORACLES[numbers].simulate(scene, dt, steps, **options)
    alone = FORMATS[numbers].simulate(scene, dt, steps, **options)
    in_a_lane = FORMATS[numbers].simulate_batch([scene] * 3, dt, steps, **options).split()[2]
    for result in alone, in_a_lane:
        assert result.positions.tobytes() == x.tobytes()
        assert result.velocities.tobytes() == v.tobytes()
        assert result.clamp_hits == hits
    return alone


@pytest.mark.parametrize("numbers", FORMATS)
@settings(derandomize=True, deadline=None, max_examples=120, database=None)
@given(
    seed=st.integers(0, 2**32),
    nodes=st.integers(3, 18),
    without=st.sets(st.sampled_from(sorted(FEATURES))),
    dt=st.sampled_from([DT, 1e-3, 1 / 60, 2.0**-14]),
    damping=st.sampled_from(["body", "world"]),
    clamp=st.sampled_from([None, 0.2]),
)
def test_any_mix_of_features(numbers, seed, nodes, without, dt, damping, clamp):
    scene = body(seed, nodes, FEATURES - without)
    steps = 12 if numbers == "tissue" else 4  # fractions are slow
    assert_same_bits(numbers, scene, dt, steps, damping=damping, clamp=clamp)


def test_a_long_run_with_every_feature(numbers):
    assert assert_same_bits(numbers, body(1), DT, 200, clamp=0.5).clamp_hits > 0


def test_a_scene_large_enough_for_runs_and_the_broad_phase(numbers):
    assert_same_bits(numbers, body(2, 70), DT, 25 if numbers == "tissue" else 4)


def test_a_mesh_that_is_swept_in_several_tiles(numbers):
    """Among its springs are short and long runs, reversed and doubled ones, and strays."""
    rng, index = np.random.default_rng(5), np.arange(203)
    runs = [np.c_[index[span:], index[:-span]] for span in (1, 1, 7, 8, 90)]
    strays = rng.permutation(202).reshape(-1, 2)
    pairs = rng.permutation(np.concatenate([*runs, strays]))[100:]
    springs = Springs(pairs, *rng.uniform(0, 3, (3, len(pairs))), cubic=0.01)
    assert_same_bits(numbers, replace(body(5, 203, {"tethers", "area"}), springs=springs), DT, 3)


@pytest.mark.parametrize("features", [{"tethers"}, {"tethers", "springs"}, FEATURES - {"force"}])
def test_all_the_way_to_rest(numbers, features):
    scene = body(3, 4, features)
    scene = replace(
        scene,
        tethers=Tethers(200, 25, scene.position),
        contact=replace(scene.contact, indenter=scene.contact.indenter(0)),
    )
    x, v = FORMATS[numbers].simulate(scene, DT, 6000)
    last = np.flatnonzero(v.any(axis=(1, 2)))[-1]
    end = assert_same_bits(numbers, resumed(scene, x[last - 200], v[last - 200]), DT, 210)
    assert end.velocities[0].any() and not end.velocities[-1].any()


def test_a_node_that_is_carried_by_its_anchor(numbers):
    anchor = Signal.polynomial([[0, 0, 0]], [[0.3, 0, -1]])
    scene = Scene(1.3, [[1e-9, 0, 0]], anchor.rate(0), tethers=Tethers(100, 20, anchor))
    assert_same_bits(numbers, scene, DT, 300)


@pytest.mark.parametrize(("kg", "m"), [(1e-3, 1e-3), (30, 1), (1e-9, 1e-6), (1e6, 30)])
def test_far_from_a_kilogram_and_a_metre(numbers, kg, m):
    m = min(m, 8) if numbers == "tissue-32" else m  # it holds 16 m
    scene = body(4, 5, {"springs", "cubic", "area"})
    springs, rings = scene.springs, scene.rings
    scaled = Scene(
        kg * scene.mass,
        m * scene.position,
        m * scene.velocity,
        Springs(
            springs.pairs,
            kg * springs.stiffness,
            kg * springs.damping,
            m * springs.rest_length,
            -kg / m**2 * springs.cubic,
        ),
        rings=replace(
            rings, stiffness=kg / m**2 * rings.stiffness, rest_area=m**2 * rings.rest_area
        ),
    )
    assert_same_bits(numbers, scaled, DT, 8)


def test_a_gram_beside_a_tonne(numbers):
    springs = Springs([[0, 1]], 10, 0.01, 1)
    assert_same_bits(
        numbers, Scene([1e-3, 1e3], [[0, 0, 0], [1, 0.3, 0]], springs=springs), 1e-3, 50
    )


@njit
def _norms(table):
    for slot in range(0, table.shape[1], LANES_64):
        write(table, 3, slot, arithmetic.norm(read_vector(table, 0, slot)))


def test_roots_are_nearest_at_every_size_and_beside_ties():
    rng = np.random.default_rng(0)
    vectors = [(0, 0, 0), (1, 1, 1), (1, 1, 0), (2**50, 2**50, -(2**50))]
    for bits in range(1, 51):
        vectors += rng.integers(-(2**bits), 2**bits, (400, 3)).tolist()
    for y in rng.integers(2, 2**25, 1001).tolist():  # sums of r² + r, or just beside it
        vectors += [(y * y, y, 0), (y * y, y, 1), (y * y - 1, y, 0), (y * y + 1, y, 1)]
    vectors += [  # the top of the guess's error is two past the root
        (966407150537307, 922885250611740, 1088983108090587),
        (1027775107546333, 1028348611209343, 909770848357805),
    ] * 4
    table = np.zeros((4, len(vectors)))
    table[:3] = np.transpose(vectors) * fixed.QUANTUM
    _norms(table)
    assert (table[3] / fixed.QUANTUM).tolist() == [oracle.norm(d) for d in vectors]


@pytest.mark.parametrize("groups", [1, 5, 256])
@pytest.mark.parametrize("recent", [1, pack_springs.RECENT])
def test_bundles_that_share_their_constants(numbers, monkeypatch, groups, recent):
    """With one recent place, every hash collides."""
    monkeypatch.setattr(pack_springs, "RECENT", recent)
    rng, index = np.random.default_rng(groups), np.arange(120)
    runs = [np.c_[index[span:], index[:-span]] for span in (1, 11)]
    pairs = np.concatenate([*runs, rng.permutation(index).reshape(-1, 2)])
    constants = rng.uniform(0, 3, (4, groups))[:, np.arange(len(pairs)) * groups // len(pairs)]
    scene = replace(body(5, 120, {"tethers"}), springs=Springs(pairs, *constants))
    (block,) = pack.pack(fixed.FORMAT if numbers == "tissue" else narrow.FORMAT, [scene], DT)
    if groups <= 5 and recent > 1:
        for places in block.joined[:-2, MATERIAL_PLACE], block.joined[:-2, REST_PLACE]:
            assert len(set(places)) < 0.7 * len(places)
    assert_same_bits(numbers, scene, DT, 2)
