"""What a step costs, against the closed forms of the textbook schemes."""

import math
from types import SimpleNamespace

import pytest
from engines import engine, faulty

from council.domains.particles.selftest import self_test
from council.domains.particles.selftest.cost import step_cost
from council.domains.particles.solver import ParticleSolver
from council.errors import Unsupported
from council.solvers.schemes import scheme_card
from council.transports.load import open_solver


def scheme(name, **card):
    return open_solver(scheme_card(name, **card))


@pytest.mark.parametrize("phase", [0.01, 0.2, 1.5])
def test_backward_euler_loses_what_theory_says(phase):
    cost = step_cost(engine("implicit", operating_point={"dt": phase / 10}))
    kept = (1 + phase**2) ** (-2 * math.pi / phase)
    assert cost.details["energy"] == pytest.approx(kept - 1, rel=1e-6)
    assert cost.details["period"] == pytest.approx(phase / math.atan(phase) - 1, rel=1e-4)
    assert cost.details["stiffness"] == pytest.approx(0, abs=1e-9)
    assert "loses" in cost.message and "every step tried" in cost.message
    assert "with a damper of" in cost.message


@pytest.mark.parametrize("features", [["springs"], ["tethers"]])
@pytest.mark.parametrize(("name", "limit"), [("semi-implicit", 2), ("rk4", 2 * math.sqrt(2))])
def test_the_largest_stable_step_is_found(name, limit, features):
    cost = step_cost(scheme(name, features=features, operating_point={"damping": 0}))
    assert cost.details["stable_step"] == pytest.approx(limit / 10, rel=0.06)


@pytest.mark.parametrize("fault", ["jacobian-sign", "jacobian-missing"])
def test_a_blow_up_is_not_shown_as_a_loss(fault):
    assert "an undamped swing blows up" in step_cost(faulty(fault)).message


def test_a_gain_and_a_soft_iteration_are_shown_and_fail_nothing():
    assert "gains 28% of its energy" in step_cost(scheme("euler")).message
    cost = self_test(engine("xpbd"))[-1]
    assert cost.details["stiffness"] > 10
    assert (cost.outcome, cost.reason) == ("not-applicable", "reported")


@pytest.mark.parametrize("error", [Unsupported("too long"), OverflowError("too long")])
def test_a_solver_may_refuse_or_break_at_a_step_that_its_card_does_not_claim(error):
    sound = engine("implicit", operating_point={})

    def simulate(scene, dt, steps):
        if dt > 0.11:
            raise error
        return sound.simulate(scene, dt, steps)

    cost = self_test(ParticleSolver(SimpleNamespace(simulate=simulate), sound.card))[-1]
    assert 0.1 <= cost.details["stable_step"] <= 0.11


def test_lost_increments_are_reported_as_rounding():
    message = step_cost(engine("xpbd", numbers="float32", velocities="from-positions")).message
    assert "100 m from the origin rounding loses any acceleration under 0.014 m/s²" in message
    assert "rounding" not in step_cost(scheme("semi-implicit", dtype="float32")).message


def test_half_a_step_of_travel_is_not_called_a_clamp():
    solver = engine("leapfrog", "x[n] + dt * v", "x[n] + dt / 2 * v", velocities="synchronous")
    failed = {check.id for check in self_test(solver) if check.outcome == "fail"}
    assert "coast" in failed and "speed-clamp" not in failed
