"""The broad phase lists each pair that can touch just once, and few others."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from tissue_scenes import DT

from council import Contact, Scene, Unsupported
from council.contract.parts import controls
from council.solvers import tissue
from council.solvers.tissue import neighbours
from council.solvers.tissue.block import NODE_ROWS, POSITION, RADIUS
from council.solvers.tissue.fixed import FORMAT, QUANTUM
from council.transports.load import bundled_card


def listed(x, radius):
    nodes = np.zeros((NODE_ROWS, len(x)))
    nodes[POSITION : POSITION + 3], nodes[RADIUS] = np.transpose(x), radius
    return neighbours.near_pairs(FORMAT, nodes, len(x))


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(
    seed=st.integers(0, 2**32),
    count=st.integers(2, 300),
    bits=st.integers(0, 40),
    octaves=st.sampled_from([0, 2, 8]),
    box=st.tuples(*[st.sampled_from([0, 3, 20, 100])] * 3),
)
def test_any_sizes_in_any_box(seed, count, bits, octaves, box):
    """Points, lines, sheets and solids, in two clusters that lie far apart."""
    rng, size = np.random.default_rng(seed), 2.0**bits
    radius = np.rint(size * 2 ** rng.uniform(0, octaves, count)) * QUANTUM
    radius[1:] *= rng.random(count - 1) > 0.2
    x = np.rint(size * rng.uniform(-1, 1, (count, 3)) * box) * QUANTUM
    x += rng.choice([0, -100], (count, 1))
    pairs, leeway = listed(x, radius)
    times = np.zeros((count, count), int)
    np.add.at(times, tuple(np.sort(pairs).T), 1)
    reach = np.add.outer(radius, radius)
    gap = cdist(x, x) - reach - 2 * leeway
    assert times.max() <= 1 and not times.diagonal().any()
    assert times[np.triu((gap <= 0) & (reach > 0), 1)].all()
    assert (gap[times > 0] < 3 * QUANTUM).all()


@pytest.mark.parametrize("bits", range(8, 33))
def test_no_two_cells_around_a_node_share_a_bucket(bits):
    steps = [*(neighbours._SCATTER * 2**bits).astype(int) | 1, 1]
    assert len(set(steps @ np.indices((3, 3, 3)).reshape(3, -1) % 2**bits)) == 27


@pytest.mark.parametrize("small", [0, 2.0**-20])
def test_a_crowd_of_small_spheres_among_large_ones_is_not_paired_up(small):
    cube = np.indices((12, 12, 12)).reshape(3, -1).T
    x = np.concatenate([4 * cube, 2 + cube[:1500] / 1024])
    pairs, _ = listed(x, np.repeat([1, small], [len(cube), 1500]))
    assert len(pairs) <= neighbours.ROOM * len(x)  # the crowd alone holds a million


def test_a_heap_is_listed_whole_or_refused(monkeypatch):
    assert len(listed(np.zeros((200, 3)), 1)[0]) == 200 * 199 // 2
    monkeypatch.setattr(neighbours, "MOST_PAIRS", 10_000)
    with pytest.raises(Unsupported, match="over 10,000 pairs"):
        tissue.simulate(Scene(1, np.zeros((200, 3)), contact=Contact(1, 1)), DT, 1)


def test_no_mutant_has_to_compile_the_search():
    """The warm-up reaches it, or each mutant would need a process of its own."""
    card = bundled_card("tissue")
    scenes = [run.scene for runs in controls(card).warm_up(card) for run in runs]
    assert max(len(scene.mass) for scene in scenes if scene.contact.stiffness) > neighbours.FEW


def test_a_start_out_of_range_is_refused_before_any_search():
    x = 1e300 * np.arange(600).reshape(-1, 3)
    with pytest.raises(Unsupported, match="starts out of range"):
        tissue.simulate(Scene(1, x, contact=Contact(1, 1)), DT, 1)
