"""Correct integrators pass, and each classic fault is flagged in words that name it."""

import numpy as np
import pytest
from integrators import SOURCES, checks, findings, integrator
from scipy.integrate import DOP853, odeint, solve_ivp

from council.domains.ode import twins
from council.domains.ode.card import OdeCard
from council.domains.ode.selftest import self_test
from council.domains.ode.solver import OdeSolver
from council.domains.ode.solvers import drivers, steps, tableaux

TWINS = {twin.name: twin for twin in twins.textbook_twins(None)}


def solver(function, **claims):
    return OdeSolver(function, OdeCard(python="mine.py", **claims))


def messages(found):
    return {id: check.message for id, check in found.items()}


@pytest.mark.parametrize("name", TWINS)
def test_every_twin_passes(name):
    effort = "standard" if "SciPy" in name or "float32" in name else "short"
    assert not messages(findings(TWINS[name].make(None), effort))


@pytest.mark.parametrize("name", SOURCES)
def test_an_integrator_as_users_write_it_passes(name):
    assert not messages(findings(integrator(name)))
    assert {check.outcome for check in self_test(integrator(name))} <= {"pass", "not-applicable"}


@pytest.mark.parametrize(
    ("method", "claims"),
    [
        ("RK45", {"order": 5}),
        ("DOP853", {}),
        ("Radau", {"order": 5, "dense_order": 3}),
        ("Radau", {"order": 5, "stability": "L"}),
        ("BDF", {"stability": "stiff"}),
        ("LSODA", {"stability": "stiff"}),
    ],
)
def test_scipy_passes_with_a_numerical_jacobian_and_a_sparse_card(method, claims):
    def solve(problem, times):
        tolerances = {"rtol": problem.rtol, "atol": problem.atol}
        return solve_ivp(problem.f, times[[0, -1]], problem.y0, method, times, **tolerances).y.T

    assert not messages(findings(solver(solve, adaptive=True, backward=True, **claims)))


def test_odeint_passes():
    def solve(problem, times):
        tolerances = {"rtol": problem.rtol, "atol": problem.atol, "mxstep": 10**5}
        return odeint(
            problem.f, problem.y0, times, Dfun=problem.jacobian, tfirst=True, **tolerances
        )

    assert not messages(findings(solver(solve, adaptive=True, stability="stiff", backward=True)))


@pytest.mark.parametrize(
    ("step", "tableau", "claims"),
    [
        (steps.explicit_step, tableaux.Tableau(DOP853.A, DOP853.B, 8), {}),
        (steps.implicit_step, tableaux.gauss(3), {"stability": "A", "symplectic": True}),
    ],
)
def test_high_orders_pass_and_one_more_does_not(step, tableau, claims):
    def solve(problem, times):
        return drivers.fixed(lambda *given: step(tableau, *given), problem, times)

    assert not messages(findings(solver(solve, order=tableau.order, **claims), "short"))
    assert findings(solver(solve, order=tableau.order + 1, **claims), "short")


def test_leapfrog_passes_though_it_is_only_weakly_stable():
    old = "y[n] + h / 12 * (23 * slopes[n] - 16 * slopes[n - 1] + 5 * slopes[n - 2])"
    assert not messages(findings(integrator("adams", old, "y[n - 1] + 2 * h * slopes[n]", order=2)))


NEWTON = "np.eye(len(y)) - THETA * h * problem.jacobian(end, new)"
# The source, the edit, the check that must fail, and words of its message or its cause.
FAULTS = {
    "a wrong stage time": (
        ("rk4", "k3 = f(t + h / 2", "k3 = f(t + h"),
        "manufactured/order-conditions",
        ["fails only where f reads t", "Stage 3 is at t + h, but its weights sum to 1/2"],
    ),
    "a wrong stage time under step control": (
        ("bs23", "f(t + 3 * h / 4,", "f(t + h / 2,"),
        "manufactured/order-conditions",
        ["only where f reads t", "Call 3 of f is at t = 0.005"],
    ),
    "weights typed to seven digits": (
        ("rk4", "[1 / 6, 1 / 3, 1 / 3, 1 / 6]", "[0.1666667, 0.3333333, 0.3333333, 0.1666667]"),
        "manufactured/order-conditions",
        ["Order 3 fails", "right to about 8 digits"],
    ),
    "a reused stage": (
        ("rk4", "y + h / 2 * k2)", "y + h / 2 * k1)"),
        "manufactured/order-conditions",
        ["Order 3 fails: the condition b·Ac = 1/6"],
    ),
    "a wrong embedded estimate": (
        ("bs23", "k2 / 12", "k2 / 21"),
        "manufactured/cost",
        ["was stopped", "It had come to t = ", "wrong embedded estimate"],
    ),
    "an estimate that has lost one order": (
        ("bs23", "-5 * k1 / 72 + k2 / 12", "-6 * k1 / 72 + 7 * k2 / 72"),
        "manufactured/cost",
        ["as if the error estimate fell as h^2.0, where h^3 is due"],
    ),
    "an estimate of one component": (
        ("bs23", "np.abs(estimate) /", "np.abs(estimate[0]) /"),
        "manufactured/fronts",
        ["overlooks a component"],
    ),
    "a norm in which signs cancel": (
        (
            "bs23",
            "np.max(np.abs(estimate) /",
            "abs(np.mean(estimate /",
            "abs(new)))",
            "abs(new))))",
        ),
        "manufactured/fronts",
        ["equal and opposite", "It follows one such turn alone", "signs cancel"],
    ),
    "a norm of signed errors": (
        (
            "bs23",
            "np.max(np.abs(estimate) /",
            "np.max(estimate /",
            "(error + 1e-12)",
            "max(error, 1e-12)",
        ),
        "metamorphic/relabelling",
        ["With u and v negated", "overlooks a sign"],
    ),
    "the size of the largest signed error": (
        ("bs23", "np.max(np.abs(estimate) /", "(lambda e: abs(e.max()))(estimate /"),
        "metamorphic/relabelling",
        ["With u and v negated", "overlooks a sign"],
    ),
    "tolerances exchanged": (
        ("bs23", "problem.atol + problem.rtol", "problem.rtol + problem.atol"),
        "manufactured/atol",
        ["with an atol to match", "exchanged with `rtol`"],
    ),
    "rtol as the only, absolute tolerance": (
        ("bs23", "(problem.atol + problem.rtol * np.abs(new))", "problem.rtol"),
        "manufactured/atol",
        ["with an atol to match", "the smaller of the two"],
    ),
    "a built-in atol that is too small to do harm": (
        ("bs23", "problem.atol +", "1e-20 +"),
        "manufactured/atol",
        ["gives the same bits", "`atol` is ignored"],
    ),
    "a loop that ends at a time that is close": (
        ("halving", "while t < end:", "while not np.isclose(t, end):"),
        "metamorphic/clock-shift",
        ["started at 1,000,000", "`isclose`"],
    ),
    "a fixed step that is skipped where the times are close": (
        ("rk4", "t, h, y[-1]))", "t, h, y[-1]) if not np.isclose(t, t + h) else y[-1])"),
        "metamorphic/clock-shift",
        ["started at 1,000,000", "`isclose`"],
    ),
    "a lost order under a controller that only halves": (
        ("halving", "new - advance(f, t, h, y)", "new - y - h * f(t + h / 2, y + h / 2 * f(t, y))"),
        "manufactured/cost",
        ["wrong embedded estimate"],
    ),
    "steps never rejected": (
        ("bs23", "if error <= 1:", "if True:"),
        "manufactured/fronts",
        ["it went on from its first try"],
    ),
    "a slope reused after a rejection": (
        ("bs23", "t, y, k1 = t + h, new, k4\n", "t, y = t + h, new\n        k1 = k4\n"),
        "manufactured/rejected-steps",
        ["Where steps must be rejected", "a slope, a state or a time from a rejected step"],
    ),
    "a wrong interpolant": (
        ("bs23", "(s - 1) * h * k1 + s * h * k4", "(s - 1) * h * k1 + s * h * k3"),
        "manufactured/dense-order",
        ["Between the steps, order 2 fails"],
    ),
    "an interpolant that jumps": (
        ("bs23", "(1 - s) * y + s * new", "(1 - s) * y + s * (new - estimate)"),
        "manufactured/continuity",
        ["the interpolant jumps"],
    ),
    "a bad multistep start": (
        ("adams", "step(problem.f, t, h, y[n]))", "y[n] + h * slopes[n])"),
        "manufactured/start",
        ["The error of the starting steps falls at order 1.99", "where 3 is due"],
    ),
    "no Newton on a stiff problem": (
        ("trapezoid", NEWTON, "np.eye(len(y))"),
        "manufactured/stiff",
        ["It never asked for the Jacobian", "no Newton's method"],
    ),
    "a transposed Jacobian in Newton's method": (
        ("trapezoid", NEWTON, NEWTON + ".T"),
        "manufactured/stiff",
        ["it reads the Jacobian transposed"],
    ),
    "a transposed Jacobian in Rosenbrock's method": (
        ("rosenbrock", "problem.jacobian(t, y))", "problem.jacobian(t, y).T)"),
        "manufactured/stiff",
        ["it reads the Jacobian transposed"],
    ),
    "a clock assumed to start at zero": (
        ("rk4", "times[1] - times[0], times[0]", "times[1] - times[0], 0.0"),
        "metamorphic/clock-shift",
        ["and not at zero", "a clock that is assumed to start at zero"],
    ),
    "a wrong backward run": (
        ("rk4", "k4 = f(t + h,", "k4 = f(t + abs(h),"),
        "metamorphic/backward",
        ["Run backward"],
    ),
    "a clock that slips late": (
        ("rk4", "t += h", "t += h * (1 + 1e-6 * (len(y) > 5000))"),
        "metamorphic/restart",
        ["after 5,992 steps"],
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_flagged_in_words_that_name_it(fault):
    edit, id, words = FAULTS[fault]
    check = checks(integrator(*edit), only=id)[id]
    assert check.outcome == "fail"
    for phrase in words:
        assert phrase in f"{check.message} {check.cause}"


@pytest.mark.parametrize(
    ("name", "claims", "id", "words"),
    [
        ("rk4", {"stability": "A"}, "conservation/a-stability", "The card claims A-stability"),
        ("rk4", {"stability": "stiff"}, "manufactured/stiff", "The card claims stability, but"),
        ("bs23", {"stability": "stiff"}, "manufactured/stiff", "The card claims stability, but"),
        ("trapezoid", {"stability": "L"}, "conservation/l-stability", "a share of 1 is left"),
        ("trapezoid", {"symplectic": True}, "conservation/symplectic", "changes areas"),
        ("trapezoid", {"order": 3}, "manufactured/order", "falls at order 2.00, where 3 is due"),
        ("adams", {"hidden_state": False}, "metamorphic/restart", "Restarted"),
    ],
)
def test_a_false_claim_is_flagged(name, claims, id, words):
    check = checks(integrator(name, **claims), "short", only=id)[id]
    assert check.outcome == "fail" and words in check.message


def test_bdf3_is_not_a_stable():
    bdf3 = TWINS["bdf3"].make(None)
    boasting = OdeSolver(bdf3._function, bdf3.card.model_copy(update={"stability": "A"}))
    assert list(findings(boasting, "short")) == ["conservation/a-stability"]


@pytest.mark.parametrize("adaptive", [False, True])
def test_no_seat_passes_a_solver_that_stands_still(adaptive):
    still = solver(lambda p, times: np.tile(p.y0, (len(times), 1)), order=2, adaptive=adaptive)
    assert len({id.split("/")[0] for id in findings(still, "short")}) == 4


def cash_karp(norm, safety):
    """Its stage at the end of a step has no weight, so a long step can pass over a burst."""

    def solve(problem, times):
        t, y, wish, rows = times[0], problem.y0, 0.01, [problem.y0]
        for end in times[1:]:
            while t < end:
                h = min(wish, end - t)
                new, estimate = drivers.embedded(tableaux.CASH_KARP, problem, t, h, y)
                ratio = norm(estimate / (problem.atol + problem.rtol * np.abs(y)))
                if ratio <= 1:
                    t, y = end if h == end - t else t + h, new
                wish = h * np.clip(safety * (ratio + 1e-12) ** -0.2, 0.2, 5)
            rows.append(y)
        return np.array(rows)

    return solver(solve, order=5, adaptive=True)


@pytest.mark.parametrize("safety", np.random.default_rng(0).uniform(0.7, 0.95, 4).round(3))
@pytest.mark.parametrize("order", [1, 2, np.inf])
def test_cash_karp_follows_opposed_turns_in_any_norm(order, safety):
    id = "manufactured/fronts"
    integrator = cash_karp(lambda errors: np.linalg.norm(errors, order), safety)
    assert checks(integrator, only=id)[id].outcome == "pass"


def test_cash_karp_with_a_norm_that_cancels_is_not_excused_by_a_burst():
    id = "manufactured/fronts"
    check = checks(cash_karp(lambda errors: abs(errors.sum()), 0.9), only=id)[id]
    assert check.outcome == "fail" and "equal and opposite" in check.message
