"""The worked example: why the council has both a metamorphic and a conservation seat."""

import numpy as np
import pytest

from council import Scene, Tethers
from council.contract.particles.card import Envelope
from council.solvers.dead_zone import UNIT, G
from council.transports.load import bundled_card, open_solver

K, C = 66, 153


def dead_zone(**changes):
    return open_solver(bundled_card("dead-zone").model_copy(update=changes))


def test_the_known_start_ends_in_the_known_cycle():
    scene = Scene(1, [[0, 0, 0]], [[200 * UNIT * 60, 0, 0]], tethers=Tethers(232, 8.96))
    x = np.rint(dead_zone().simulate(scene, 1 / 60, 2000).positions[-60:, 0, 0] / UNIT)
    assert (x[:30] == x[30:]).all()
    assert (x.min(), x.max()) == (-32, 32)


@pytest.mark.parametrize("damping", ["world", "body"])
def test_the_limit_cycle_is_found_wherever_the_damping_acts(checks, damping):
    found = checks(dead_zone(options={"damping": damping}), "standard", ["conservation"])
    rest = found["conservation.comes-to-rest"]
    assert rest.outcome == "fail"
    assert rest.details["period_steps"] in (30, 31)
    assert rest.measured == pytest.approx(3.3e-3, abs=1.5e-4)


def test_the_lag_is_found_while_the_other_symmetries_hold(checks):
    found = checks(dead_zone(), "standard", ["metamorphic"])
    boost = found.pop("metamorphic.galilean-boost")
    assert boost.outcome == "fail"
    assert boost.measured == pytest.approx(C * boost.details["speed"] / 60 / K, abs=G / K * UNIT)
    assert found.pop("metamorphic.input-timing").outcome == "not-applicable"
    assert {check.outcome for check in found.values()} == {"pass"}
    for relation in ("translation", "reflection", "axis-permutation", "restart"):
        assert found[f"metamorphic.{relation}"].limit == 0


def test_damping_against_the_body_satisfies_every_relation(checks):
    found = checks(dead_zone(options={"damping": "body"}), "standard", ["metamorphic"])
    assert {check.outcome for check in found.values()} == {"pass", "not-applicable"}


def test_a_drive_past_the_clamp_is_inconclusive(checks):
    solver = dead_zone(options={"damping": "body"}, envelope=Envelope(position=100, speed=100))
    drive = checks(solver, seats=["metamorphic"])["metamorphic.amplitude-monotonicity"]
    assert drive.outcome == "inconclusive"
    assert "clamp" in drive.message
