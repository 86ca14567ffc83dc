"""Adaptive solvers meet long rows and sudden changes, and get causes that fit them."""

from types import SimpleNamespace

import numpy as np
import pytest

from council.contract.particles.card import ParticleCard
from council.domains.particles.solver import ParticleSolver
from council.solvers.model import acceleration

TOLERANCE = 1e-7
LONG, SUDDEN = "manufactured.long-steps", "manufactured.sudden-change"
BETWEEN, LIMIT = "manufactured.between-steps", "manufactured.limit"


def adaptive(features, accepts=TOLERANCE, first=1.0, bend=1.0, gain=1.0):
    """Bogacki and Shampine's pair, which steps past the rows and gives them by Hermite's cubic."""

    def simulate(scene, dt, steps):
        a = acceleration(scene)

        def f(t, y):
            return np.array([y[1], gain * a(t, *y)])

        t, h, y = 0.0, first * dt, np.array([scene.position, scene.velocity])
        k1, rows = f(t, y), [y]
        while len(rows) <= steps:
            k2 = f(t + h / 2, y + h / 2 * k1)
            k3 = f(t + 3 * h / 4, y + 3 * h / 4 * k2)
            new = y + h * (2 * k1 + 3 * k2 + 4 * k3) / 9
            k4 = f(t + h, new)
            estimate = h * (-5 * k1 / 72 + k2 / 12 + k3 / 9 - k4 / 8)
            error = (np.abs(estimate) / (0.1 + np.abs(new))).max()
            if error <= accepts:
                while len(rows) <= steps and len(rows) * dt <= t + h:
                    s = (len(rows) * dt - t) / h
                    curve = (1 - 2 * s) * (new - y) + (s - 1) * h * k1 * bend + s * h * k4
                    rows.append((1 - s) * y + s * new + s * (s - 1) * curve)
                t, y, k1 = t + h, new, k4
            h *= min(4, max(0.2, 0.9 * (TOLERANCE / (error + 1e-300)) ** (1 / 3)))
        return np.array(rows).swapaxes(0, 1)

    card = ParticleCard(
        python="mine.py", order=3, adaptive=True, tolerance=TOLERANCE, features=features
    )
    return ParticleSolver(SimpleNamespace(simulate=simulate), card)


@pytest.mark.parametrize("features", [["force"], ["tethers"], ["springs"]])
def test_step_control_passes_and_a_step_that_is_never_rejected_fails(checks, features):
    sound = checks(adaptive(features), seats=["manufactured"])
    assert {check.outcome for check in sound.values()} == {"pass", "not-applicable"}
    careless = checks(adaptive(features, accepts=1), seats=["manufactured"], only=[LONG])
    assert careless[LONG].outcome == "fail" and "step control" in careless[LONG].cause


def test_a_step_that_only_starts_carefully_fails_at_a_sudden_change(checks):
    solver = adaptive(["force"], accepts=np.inf, first=1e-4)
    found = checks(solver, seats=["manufactured"], only=[LONG, SUDDEN])
    assert (found[LONG].outcome, found[SUDDEN].outcome) == ("pass", "fail")


def test_a_wrong_interpolant_is_told_from_a_wrong_force(checks):
    def failures(**fault):
        found = checks(adaptive(["tethers"], **fault), seats=["manufactured", "differential"])
        return {id: check.cause for id, check in found.items() if check.outcome == "fail"}

    bent = failures(bend=0.0)
    assert {BETWEEN, LIMIT} <= set(bent) and all("interpolant" in cause for cause in bent.values())
    strong = failures(gain=1.01)
    assert BETWEEN not in strong and "force term" in strong[LIMIT]
