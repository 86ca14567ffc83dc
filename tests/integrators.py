"""Integrators as users write them, and the faults that they make, as edits of their text."""

from importlib import import_module

from council.contract.examine import examine
from council.contract.seat import VERIFICATION
from council.domains.ode.card import OdeCard
from council.domains.ode.solver import OdeSolver
from council.transports.load import reference

RK4 = """\
import numpy as np

W = [1 / 6, 1 / 3, 1 / 3, 1 / 6]


def step(f, t, h, y):
    k1 = f(t, y)
    k2 = f(t + h / 2, y + h / 2 * k1)
    k3 = f(t + h / 2, y + h / 2 * k2)
    k4 = f(t + h, y + h * k3)
    return y + h * (W[0] * k1 + W[1] * k2 + W[2] * k3 + W[3] * k4)


def solve(problem, times):
    y, h, t = [problem.y0], times[1] - times[0], times[0]
    for _ in times[1:]:
        y.append(step(problem.f, t, h, y[-1]))
        t += h
    return np.array(y)
"""

ADAMS = (
    RK4[: RK4.index("def solve")]
    + """\
def solve(problem, times):
    y, h, slopes = [problem.y0], times[1] - times[0], []
    for n, t in enumerate(times[:-1]):
        slopes.append(problem.f(t, y[n]))
        if n < 2:
            y.append(step(problem.f, t, h, y[n]))
        else:
            y.append(y[n] + h / 12 * (23 * slopes[n] - 16 * slopes[n - 1] + 5 * slopes[n - 2]))
    return np.array(y)
"""
)

# Adams and Moulton's implicit method of order 4, by fixed-point iteration.
MOULTON = (
    RK4[: RK4.index("def solve")]
    + """\
PAST, NEW = np.array([1, -5, 19]) / 24, 9 / 24


def solve(problem, times):
    y, h, slopes = [problem.y0], times[1] - times[0], []
    for n, t in enumerate(times[:-1]):
        slopes.append(problem.f(t, y[n]))
        if n < len(PAST) - 1:
            y.append(step(problem.f, t, h, y[n]))
            continue
        known, new = y[n] + h * PAST @ slopes[-len(PAST) :], y[n]
        for _ in range(50):
            old, new = new, known + h * NEW * problem.f(t + h, new)
            if np.abs(new - old).max() < problem.atol:
                break
        y.append(new)
    return np.array(y)
"""
)

# Step doubling, under a controller that only halves or doubles the step.
HALVING = (
    RK4[: RK4.index("def solve")]
    + """\
def euler(f, t, h, y):
    return y + h * f(t, y)


def solve(problem, times):
    advance, power, wish = step, 5, 0.1
    f, t, y, rows = problem.f, times[0], problem.y0, [problem.y0]
    for end in times[1:]:
        while t < end:
            h = min(wish, end - t)
            new = advance(f, t + h / 2, h / 2, advance(f, t, h / 2, y))
            scale = problem.atol + problem.rtol * np.abs(new)
            error = np.max(np.abs(new - advance(f, t, h, y)) / scale)
            if not error <= 1:
                wish = h / 2
                continue
            t, y = (end if h == end - t else t + h), new
            if error < 2.0**-power and h == wish:
                wish = 2 * h
        rows.append(y)
    return np.array(rows)
"""
)

# Bogacki and Shampine's pair. It steps past the outputs, and gives them by Hermite's cubic.
BS23 = """\
import numpy as np


def solve(problem, times):
    f, t, y = problem.f, times[0], problem.y0
    direction = np.sign(times[-1] - t)
    h, k1, rows = 0.01 * direction, f(t, y), [y]
    while len(rows) < len(times):
        k2 = f(t + h / 2, y + h / 2 * k1)
        k3 = f(t + 3 * h / 4, y + 3 * h / 4 * k2)
        new = y + h * (2 * k1 + 3 * k2 + 4 * k3) / 9
        k4 = f(t + h, new)
        estimate = h * (-5 * k1 / 72 + k2 / 12 + k3 / 9 - k4 / 8)
        error = np.max(np.abs(estimate) / (problem.atol + problem.rtol * np.abs(new)))
        if error <= 1:
            while len(rows) < len(times) and (times[len(rows)] - t) / h <= 1:
                s = (times[len(rows)] - t) / h
                bend = (1 - 2 * s) * (new - y) + (s - 1) * h * k1 + s * h * k4
                rows.append((1 - s) * y + s * new + s * (s - 1) * bend)
            t, y, k1 = t + h, new, k4
        h *= min(4, max(0.2, 0.9 * (error + 1e-12) ** (-1 / 3)))
    return np.array(rows)
"""

TRAPEZOID = """\
import numpy as np

THETA = 0.5


def solve(problem, times):
    rows = [problem.y0]
    for t, end in zip(times, times[1:]):
        h, y = end - t, rows[-1]
        known, new = y + (1 - THETA) * h * problem.f(t, y), y
        for _ in range(20):
            matrix = np.eye(len(y)) - THETA * h * problem.jacobian(end, new)
            change = np.linalg.solve(matrix, new - known - THETA * h * problem.f(end, new))
            new = new - change
            if np.abs(change).max() < problem.atol + problem.rtol * np.abs(new).max():
                break
        rows.append(new)
    return np.array(rows)
"""

# Shampine and Reichelt's Rosenbrock method, with its estimate of order 3.
ROSENBROCK = """\
import numpy as np

D = 1 / (2 + 2**0.5)


def solve(problem, times):
    f, t, y = problem.f, times[0], problem.y0
    wish, rows = (times[1] - t) / 100, [y]
    for end in times[1:]:
        while t < end:
            h = min(wish, end - t)
            inverse = np.linalg.inv(np.eye(len(y)) - h * D * problem.jacobian(t, y))
            drift, f0 = h * D * problem.dfdt(t, y), f(t, y)
            k1 = inverse @ (f0 + drift)
            f1 = f(t + h / 2, y + h / 2 * k1)
            k2 = inverse @ (f1 - k1) + k1
            new = y + h * k2
            k3 = inverse @ (f(t + h, new) - (6 + 2**0.5) * (k2 - f1) - 2 * (k1 - f0) + drift)
            scale = problem.atol + problem.rtol * np.abs(new)
            error = np.max(np.abs(h / 6 * (k1 - 2 * k2 + k3)) / scale)
            if error <= 1:
                t, y = (end if h == end - t else t + h), new
            if error > 1 or h == wish:
                wish = h * min(5, max(0.2, 0.8 * (error + 1e-12) ** (-1 / 3)))
        rows.append(y)
    return np.array(rows)
"""

SOURCES = {
    "rk4": (RK4, {"order": 4, "backward": True}),
    "adams": (ADAMS, {"order": 3, "hidden_state": True, "backward": True}),
    "moulton": (MOULTON, {"order": 4, "hidden_state": True, "backward": True}),
    "halving": (HALVING, {"order": 4, "adaptive": True, "estimate_order": 4}),
    "bs23": (BS23, {"order": 3, "adaptive": True, "dense_order": 3, "backward": True}),
    "trapezoid": (TRAPEZOID, {"order": 2, "stability": "A"}),
    "rosenbrock": (ROSENBROCK, {"order": 2, "adaptive": True, "stability": "stiff"}),
}


def text_of(name, *edits):
    """`edits` are an old text and its new one, in turn."""
    text = SOURCES[name][0]
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text


def integrator(name, *edits, **claims):
    namespace = {}
    exec(text_of(name, *edits), namespace)
    return OdeSolver(namespace["solve"], OdeCard(python="mine.py", **SOURCES[name][1] | claims))


def checks(solver, effort="standard", only=None):
    """All checks of the four seats of the solver's domain, by "seat/check"."""
    found = {}
    for name in VERIFICATION:
        seat = import_module(f"council.domains.{solver.card.domain}.seats.{name}").SEAT
        plan = [t for t in seat.plan(solver.card, effort) if only in (None, f"{name}/{t.id}")]
        for check in examine(plan, solver, reference):
            found[f"{name}/{check.id}"] = check
    return found


def findings(solver, effort="standard"):
    """Those that apply and do not pass."""
    every = checks(solver, effort).items()
    return {id: check for id, check in every if check.outcome in ("fail", "inconclusive")}
