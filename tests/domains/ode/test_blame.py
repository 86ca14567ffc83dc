"""A correct integrator is not blamed, and a faulty one is blamed only for what was shown."""

import numpy as np
import pytest
from integrators import checks, findings, integrator

from council.contract.examine import examine
from council.domains.ode.card import OdeCard
from council.domains.ode.cases import EQUATIONS, Schoolbook
from council.domains.ode.planning import controlled
from council.domains.ode.seats.manufactured import order
from council.domains.ode.selftest import self_test
from council.domains.ode.solver import OdeSolver
from council.domains.ode.solvers import dormand_prince
from council.domains.ode.system import System
from council.domains.ode.systems import Pair, Riccati
from council.errors import Runaway, SolverError

CONDITIONS = "manufactured/order-conditions"
EAGER = "error < 2.0**-power", "error < 0.1"  # it doubles a step that must then be halved again
LINEAR = " + s * (s - 1) * bend", ""  # an interpolant of order 1
CAPPED = "        k2 = f(t + h / 2", "        h = np.clip(h, -1e-4, 1e-4)\n        k2 = f(t + h / 2"


def check_of(id, solver):
    return checks(solver, only=id)[id]


def words(check):
    return f"{check.message} {check.cause}"


@pytest.mark.parametrize("first", ["0.1", "0.5", "0.21"])
@pytest.mark.parametrize("doubling", [(), EAGER])
def test_a_controller_that_only_halves_or_doubles_has_a_fair_cost(first, doubling):
    solver = integrator("halving", "5, 0.1", f"5, {first}", "/ scale)", "/ scale) / 15", *doubling)
    assert check_of("manufactured/cost", solver).outcome == "pass"


@pytest.mark.parametrize("doubling", [(), EAGER])
def test_adaptive_euler_passes(doubling):
    euler = integrator("halving", "step, 5", "euler, 2", *doubling, order=1, estimate_order=None)
    assert not findings(euler)


@pytest.mark.parametrize("only", ["problem.atol", "min(problem.atol, problem.rtol)"])
def test_a_solver_with_one_tolerance_passes_if_it_is_given_the_right_one(only):
    solver = integrator("bs23", "(problem.atol + problem.rtol * np.abs(new))", only)
    assert check_of("manufactured/atol", solver).outcome == "pass"


@pytest.mark.parametrize(("finer", "outcome"), [((3.2e-9, 2e-10), "pass"), ((5e-8, 5e-8), "fail")])
def test_two_levels_that_agree_by_chance_are_told_from_a_bias(finer, outcome):
    errors = (2.5e-4, 1.6e-5, 2e-6, 6.1e-8, 5.1e-8, *finer)
    by_steps = {8 * 2**level: error for level, error in enumerate(errors)}
    asked = []

    def solve(problem, times):
        asked.append(len(times) - 1)
        return Riccati().exact(times) + by_steps[asked[-1]]

    card = OdeCard(python="mine.py", order=4, hidden_state=True)
    trials = [trial for trial in order.plan(card, "standard") if trial.scene == "one component"]
    (check,) = examine(trials, OdeSolver(solve, card))
    assert (check.outcome, max(asked)) == (outcome, 512)


def test_a_built_in_largest_step_is_named_and_fails_nothing():
    capped = integrator("halving", "min(wish, end - t)", "min(wish, end - t, 1e-3)")
    found = findings(capped, "short")
    assert "manufactured/cost" in found
    for check in found.values():
        assert check.outcome == "inconclusive"
        assert "all 0.001 long" in check.message and "`max_step`" in check.message


@pytest.mark.parametrize(
    ("edit", "phrase"),
    [
        (
            ("if error <= 1:", "if t < 0.5 and error <= 1:", "h *= min", "h /= 2 # "),
            "stood still",
        ),
        (("h *= min", "h *= np.nan * min"), "had become NaN"),
        (CAPPED, "all 0.0001 long"),
    ],
)
def test_a_stopped_solver_is_told_what_it_was_doing(edit, phrase):
    solver, pair = integrator("bs23", *edit), Pair()
    run = controlled(solver.card, pair, pair.start(), np.array([0.0, 2.0]), 1e-3)
    with np.errstate(all="ignore"), pytest.raises(Runaway, match=phrase):
        solver.solve(run)


def test_a_wrong_interpolant_is_not_laid_on_the_method():
    check = check_of(CONDITIONS, integrator("bs23", "s * h * k4", "s * h * k3"))
    assert "Its steps meet the conditions" in check.message
    assert check.cause.startswith("a wrong interpolant")
    assert "dense_order" not in check.message


def test_a_wrong_method_is_not_laid_on_the_interpolant_alone():
    solver = integrator("bs23", "3 * h / 4 * k2", "3 * h / 4 * k1")
    for id in (CONDITIONS, "manufactured/dense-order"):
        check = check_of(id, solver)
        assert check.cause.startswith("a wrong coefficient")
        assert "Its steps meet" not in check.message


def test_the_advice_to_declare_a_dense_order_cures_the_failure():
    check = check_of(CONDITIONS, integrator("bs23", *LINEAR, dense_order=None))
    assert "declare `dense_order: 1`" in check.message
    assert check_of(CONDITIONS, integrator("bs23", *LINEAR, dense_order=1)).outcome == "pass"


def test_a_driver_that_overshoots_the_end_is_told_so():
    solver = integrator(
        "halving", "min(wish, end - t)", "wish", "(end if h == end - t", "(t + h if h"
    )
    check = check_of(CONDITIONS, solver)
    assert "The row for t = 1 is the exact solution at t = 1.5" in check.message
    assert "dense_order" not in words(check)


def test_wrong_stage_times_are_not_taken_for_steps_that_are_never_rejected():
    edits = (
        *("k2 = f(t + h / 2,", "k1 = f(t + h, y)\n        k2 = f(t + h,"),
        *("f(t + 3 * h / 4,", "f(t + h,"),
    )
    check = check_of("manufactured/fronts", integrator("bs23", *edits))
    assert check.outcome == "fail" and "a stage time is wrong" in check.message
    assert "first try" not in check.message


@pytest.mark.parametrize(
    ("name", "edit", "id"),
    [
        ("rk4", ("np.array(y)", "np.array(y, np.float32)"), CONDITIONS),
        ("rk4", ("k1 = f(t, y)", "k1 = f(t, y).astype(np.float32)"), CONDITIONS),
        ("bs23", ("np.array(rows)", "np.array(rows, np.float32)"), CONDITIONS),
        ("adams", ("np.array(y)", "np.array(y, np.float32)"), "manufactured/start"),
        ("adams", ("np.array(y)", "np.array(y, np.float32)"), "conservation/linear-invariant"),
    ],
)
def test_singles_are_suggested_and_declaring_them_cures_the_failure(name, edit, id):
    assert "declare `numbers: float32`" in check_of(id, integrator(name, *edit)).message
    assert check_of(id, integrator(name, *edit, numbers="float32")).outcome == "pass"


def test_singles_are_not_suggested_for_a_large_miss():
    check = check_of(CONDITIONS, integrator("rk4", "y + h / 2 * k2)", "y + h / 2 * k1)"))
    assert check.outcome == "fail" and "float32" not in words(check)


def test_the_self_test_takes_a_rounded_start_for_singles():
    with pytest.raises(SolverError, match="declare `numbers: float32`"):
        self_test(integrator("rk4", "np.array(y)", "np.array(y, np.float32)"))


class Decay(System):
    """y' = -10 y, but NaN below zero."""

    def f(self, t, y):
        return -10 * np.sqrt(y) ** 2

    def jacobian(self, t, y):
        return -10 * np.eye(1)


def test_the_worked_example_shortens_a_last_step_whose_estimate_is_nan():
    card = OdeCard(python="mine.py", order=5, adaptive=True)
    run = controlled(card, Decay(), np.ones(1), np.arange(5.0), 1e-2)
    with np.errstate(invalid="ignore"):
        assert 0 <= OdeSolver(dormand_prince.solve, card).solve(run).y[-1, 0] < 1e-2


def test_an_adaptive_run_gives_no_figure_for_the_miss_of_a_condition():
    solver = integrator("bs23", "y + h / 2 * k1", "y + h / 4 * k1")
    message = findings(solver, "short")["manufactured/order-conditions"].message
    assert "is missed, for an error of" in message


def test_a_step_that_collapses_is_no_largest_step_and_reaches_the_seats():
    def solve(problem, times):
        for call in range(10**6):
            problem.f(times[0] + 0.5 + call * 1e-7, problem.y0)

    solver, pair = OdeSolver(solve, OdeCard(python="mine.py", adaptive=True)), Pair()
    with pytest.raises(Runaway, match=r"It had come to t = 0.5\d*, on the way from 0 to 2$"):
        solver.solve(controlled(solver.card, pair, pair.start(), np.array([0.0, 2.0]), 1e-3))
    assert [check.id for check in self_test(solver)] == ["constant-rate"]


def test_no_small_equation_hides_a_wrong_time_at_its_start():
    for number, equation in enumerate(EQUATIONS):
        assert Schoolbook(number).dfdt(0.0, np.array(equation.y0)).all() == bool(equation.clock)


def test_a_method_of_order_one_is_not_called_exact_on_a_rate_of_t():
    solver = integrator("halving", "step, 5,", "euler, 2,", order=1, estimate_order=1)
    assert "exact on y' = 1." in check_of("manufactured/rejected-steps", solver).message
