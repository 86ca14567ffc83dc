"""tissue solves the model, and keeps what its card promises."""

from dataclasses import replace
from importlib import import_module

import numpy as np
import pytest
from tissue_scenes import DT, FEATURES, body, resumed

from council import Contact, Rings, Scene, Signal, Springs, Tethers
from council.contract.examine import examine
from council.contract.rounding import rounding_bound
from council.contract.seat import Run
from council.solvers import tissue
from council.solvers.tissue import bits_32
from council.transports.load import bundled_card, open_solver, reference

CARD = bundled_card("tissue")
SOLVER = open_solver(CARD)
FLOATS = open_solver(bundled_card("semi-implicit"))


@pytest.mark.parametrize("seat", ["manufactured", "metamorphic", "conservation", "differential"])
def test_the_seats_pass_it(numbers, seat):
    card = bundled_card(numbers)
    plan = import_module(f"council.domains.particles.seats.{seat}").SEAT.plan(card, "standard")
    checks = examine(plan, open_solver(card), reference)
    assert {check.id: check.message for check in checks if check.outcome != "pass"} == {}
    if seat == "manufactured":
        orders = [check.measured for check in checks if check.id.startswith("order")]
        assert orders and orders == pytest.approx([CARD.order] * len(orders), abs=0.1)


@pytest.mark.parametrize("dt", [2.0**-6, DT, 1e-3, 2.0**-14])
def test_each_step_is_within_the_cards_quanta_of_the_same_scheme_in_doubles(numbers, solver, dt):
    for seed in range(40):
        scene = body(seed, 3 + seed % 10)
        x, v = solver.simulate(scene, dt, 20)
        scene = resumed(scene, x[-1], v[-1])
        ours, theirs = solver.simulate(scene, dt, 1), FLOATS.simulate(scene, dt, 1)
        limits = rounding_bound(bundled_card(numbers), Run(scene, dt, 1), ours)
        for a, b, limit in zip(ours, theirs, limits, strict=True):
            assert np.abs(a - b).max() <= limit


@pytest.mark.parametrize(
    ("mass", "stiffness", "cubic", "length", "dt"),
    [(0.024, 56, 0, 0.03, 2.0**-9), (1, 1e4, 1e8, 0.03, 2.0**-11), (40, 900, 0.1, 50, 1 / 60)],
)
def test_grams_and_millimetres_keep_their_digits(mass, stiffness, cubic, length, dt):
    scene = Scene(
        [mass, 2 * mass],
        [[0, 0, 0], [0.9 * length, 0, 0.1 * length]],
        springs=Springs([[0, 1]], stiffness, 0.1 * mass, length, cubic),
        tethers=Tethers([stiffness, 0], 0.1, 0),
    )
    ours, theirs = SOLVER.simulate(scene, dt, 300), FLOATS.simulate(scene, dt, 300)
    assert np.abs(ours.positions - theirs.positions).max() < 1e-8 * length


@pytest.mark.parametrize(("solver", "bits", "steps"), [(tissue, 42, 2000), (bits_32, 24, 500)])
@pytest.mark.parametrize("nodes", [4, 30, 100])
def test_free_bodies_keep_their_momentum_exactly(solver, bits, steps, nodes):
    scene = body(nodes, nodes, FEATURES - {"tethers", "force"})
    scene = replace(scene, contact=Contact(300, scene.contact.radius))
    result = solver.simulate(scene, DT, steps)
    quanta = result.realised["mass"][:, None] * result.velocities * 2**bits
    assert np.abs(quanta - np.rint(quanta)).max() < 0.1
    totals = np.rint(quanta).astype(np.int64).sum(axis=1)
    assert (totals == totals[0]).all() and np.ptp(quanta, axis=0).min() > 2 ** (bits - 12)


def indented_ring(area_stiffness):
    """The largest relative change in a ring's area as a sphere presses 0.6 radii into it."""
    index = np.arange(32)
    x = np.c_[np.cos(index * np.pi / 16), np.sin(index * np.pi / 16), 0 * index]

    def area(x):
        return np.linalg.norm(np.cross(x, np.roll(x, -1, axis=-2)).sum(axis=-2), axis=-1) / 2

    path = Signal([0, 2], [[[[1.85, 0, 0]], [[-0.3, 0, 0]]], [[[1.25, 0, 0]], [[0, 0, 0]]]])
    scene = Scene(
        0.1,
        x,
        springs=Springs(np.c_[index, np.roll(index, 1)], 50, 0.5, np.linalg.norm(x[1] - x[0])),
        tethers=Tethers(10, 1, x),
        rings=Rings([index], area_stiffness, area(x)),
        contact=Contact(3000, 0.05, 0.8, path),
    )
    positions, _ = SOLVER.simulate(scene, 2.0**-10, 4096)
    assert positions[-1, 0, 0] < 0.42
    return np.abs(area(positions) / area(x) - 1).max()


def test_an_indented_ring_keeps_its_area_and_the_control_does_not():
    assert indented_ring(2000) < 0.02 < indented_ring(0)


@pytest.mark.parametrize(("damping", "lag"), [("body", 0), ("world", 4 * 0.5 / 100)])
def test_only_damping_against_the_world_lags_a_moving_anchor(damping, lag):
    anchor = Signal.polynomial([[0, 0, 0]], [[0.5, 0, 0]])
    scene = Scene(1, [[0, 0, 0]], tethers=Tethers(100, 4, anchor))
    x, _ = tissue.simulate(scene, DT, 4096, damping=damping)
    assert anchor(16)[0, 0] - x[-1, 0, 0] == pytest.approx(lag, abs=1e-9)


def test_the_clamp_holds_tethered_nodes_and_reports_each_scenes_hits():
    calm = Scene(1, [[0, 0, 0], [5, 0, 0]], [0.1, 0.1, 0], tethers=Tethers([100, 0], 1, 0))
    driven = replace(calm, velocity=[3, 4, 0])
    batch = tissue.simulate_batch([calm, driven, calm], DT, 300, clamp=0.1)
    assert batch.clamp_hits[1] > 0 == batch.clamp_hits[0] == batch.clamp_hits[2]
    assert np.linalg.norm(batch.positions[1, :, 0], axis=1).max() == pytest.approx(0.1, abs=1e-12)
    assert batch.positions[1, -1, 1, 0] > 6


def test_spheres_at_one_point_do_not_push(solver):
    scene = Scene(1, np.zeros((2, 3)), contact=Contact(100, 0.1, 0.2))
    assert not solver.simulate(scene, DT, 5).positions.any()
