"""The systems are what they say: derivatives, exact solutions, and the trees."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from council.domains.ode import boundary, probes, systems
from council.domains.ode.adapters import read_run
from council.domains.ode.card import OdeCard
from council.domains.ode.planning import stepped
from council.domains.ode.system import Affine, Joined, Opposed, Retimed, Solved
from council.domains.ode.trees import Trees, trees_of

PAIR = systems.Pair()
SYSTEMS = [
    (PAIR, 2),
    (systems.Riccati(), 1),
    (systems.Front(0.7, 1, -1.0), 3),
    (systems.Burst(0.4, 2, 1e-7), 3),
    (systems.ProtheroRobinson(100.0), 3),
    (systems.Reactions(), 4),
    (systems.Pendulum(), 2),
    (systems.VanDerPol(0.8, 1.5), 2),
    (systems.Lorenz96(5), 5),
    (systems.LimitCycle(0.6, 1.7, 0.8, 0.5), 2),
    (Trees(5, 0.25), 58),
    (Affine(PAIR, np.array([[1, 0.5], [-0.25, 0.75]]), np.array([0.5, 1])), 2),
    (Retimed(PAIR, 0.3, -2.0, 1.5), 2),
    (Joined(PAIR, systems.Riccati(), 2), 3),
    (Opposed(PAIR), 4),
    (probes.Chain(np.array([0.5, 1, 2]), 3.0), 3),
    (probes.Powers(4), 8),
    (boundary.Disturbed(PAIR, np.array([1.1, 0.9]), 0.2, 0.3), 2),
]
STEP = 1e-8


def slope(function):
    return (function(STEP) - function(-STEP)) / (2 * STEP)


@pytest.mark.parametrize(("system", "size"), SYSTEMS, ids=lambda each: type(each).__name__)
@settings(max_examples=8, derandomize=True, deadline=None)
@given(t=st.floats(0.05, 1.9), seed=st.integers(0, 99))
def test_the_derivatives_and_the_exact_solution_agree_with_f(system, size, t, seed):
    y = np.random.default_rng(seed).uniform(-1, 1, size)
    columns = [slope(lambda d, unit=unit: system.f(t, y + d * unit)) for unit in np.eye(size)]
    close = {"rtol": 1e-4, "atol": 1e-4}
    assert np.allclose(system.jacobian(t, y), np.transpose(columns), **close)
    assert np.allclose(system.dfdt(t, y), slope(lambda d: system.f(t + d, y)), **close)
    if isinstance(system, Solved):
        assert np.allclose(
            system.f(t, system.start(t)), slope(lambda d: system.start(t + d)), **close
        )


@pytest.mark.parametrize(("system", "size"), SYSTEMS[:15], ids=lambda each: type(each).__name__)
def test_a_run_is_read_back_from_json(system, size):
    run = stepped(OdeCard(python="a.py", order=1), system, np.full(size, 0.3), np.arange(3.0))
    again = read_run(json.loads(json.dumps(run.to_json())))
    assert again.to_json() == run.to_json()
    assert np.array_equal(again.system.f(0.5, again.y0), system.f(0.5, run.y0))


def test_the_trees_are_counted_as_cayley_counted_them():
    plain = [sum(not tree.reads_clock for tree in trees_of(order)) for order in range(1, 9)]
    assert plain == [1, 1, 2, 4, 9, 20, 48, 115]
    assert len(Trees(4).trees) == 21


def test_the_conditions_are_written_as_the_textbooks_write_them():
    written = {tree.condition for tree in trees_of(4)}
    assert written == {"b·c³ = 1/4", "b·(c Ac) = 1/8", "b·Ac² = 1/12", "b·AAc = 1/24"}
