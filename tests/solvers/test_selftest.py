from types import SimpleNamespace

import numpy as np
import pytest
import zoo
from hypothesis import given, settings
from hypothesis import strategies as st

from council.contract.particles.trajectory import Trajectory
from council.domains.particles.selftest import self_test
from council.domains.particles.solver import ParticleSolver
from council.errors import SolverError, Unsupported
from council.solvers.model import acceleration
from council.solvers.schemes import SCHEMES, _runge_kutta, scheme_card
from council.transports.load import bundled_card, open_solver


def implicit_euler(a, t, dt, x, v):
    new = v
    for _ in range(150):
        old, new = new, (new + v + dt * a(t + dt, x + dt * new, new)) / 2
        if np.array_equal(old, new):
            break
    return x + dt * new, new


BUTCHER = _runge_kutta(
    (1 / 4,),
    (1 / 8, 1 / 8),
    (0, -1 / 2, 1),
    (3 / 16, 0, 0, 9 / 16),
    (-3 / 7, 2 / 7, 12 / 7, -12 / 7, 8 / 7),
    (7 / 90, 0, 32 / 90, 12 / 90, 32 / 90, 7 / 90),
)
STEPS = SCHEMES | {"butcher": (5, BUTCHER), "implicit": (1, implicit_euler)}


def stepper(scheme="rk4", store=lambda state: state, drag=0.0, split=False, /, **fields):
    """A solver that passes its state through `store`, with drag as a force or as a split step."""
    order, step = STEPS[scheme]

    def simulate(scene, dt, steps, **options):
        model = acceleration(scene)
        a = model if split else lambda t, x, v: model(t, x, v) - drag * v
        rows = [store(np.array([scene.position, scene.velocity]))]
        for n in range(steps):
            x, v = step(a, n * dt, dt, *rows[-1])
            rows.append(store(np.array([x, v * np.exp(-drag * dt * split)])))
        return np.swapaxes(rows, 0, 1)

    return ParticleSolver(
        SimpleNamespace(simulate=simulate), scheme_card("rk4", order=order, **fields)
    )


def single(state):
    return state.astype(np.float32).astype(float)


def grid(quantum, rounding=np.rint):
    return lambda state: rounding(state / quantum) * quantum


def failures(solver):
    return {check.id: check for check in self_test(solver) if check.outcome == "fail"}


def powers(low, high):
    return st.floats(low, high).map(lambda exponent: 10**exponent)


@st.composite
def correct_solvers(draw):
    mass, omega, length = draw(powers(-3, 3)), draw(powers(-1, 3)), draw(powers(-3, 2))
    damping = draw(powers(-2, 0.5))
    point = {
        "dt": draw(powers(-1.3, -0.302)) / (omega * max(1, damping)),
        "mass": mass,
        "stiffness": mass * omega**2,
        "damping": damping * mass * omega,
        "length": length,
    }
    envelope = {
        "position": length * draw(powers(0, 4)),
        "speed": length * omega * draw(powers(-1, 2)),
    }
    quantum = min(length, length * omega) * draw(powers(-12, -4))
    fixed = {"position": quantum, "velocity": quantum}
    numbers, store = draw(
        st.sampled_from(
            [
                ("float64", np.array),
                ("float32", single),
                (fixed, grid(quantum)),
                (fixed, grid(quantum, np.trunc)),
                (fixed | {"rounding": "floor"}, grid(quantum, np.floor)),
            ]
        )
    )
    drag = draw(st.just(0) | powers(-3, -0.1)) * omega
    return stepper(
        draw(st.sampled_from(sorted(STEPS))),
        store,
        drag,
        draw(st.booleans()),
        numbers=numbers,
        drag=drag,
        operating_point=point,
        envelope=envelope,
        planar=draw(st.booleans()),
    )


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(correct_solvers())
def test_no_correct_solver_raises_an_alarm(solver):
    assert not failures(solver)


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("scheme", SCHEMES)
def test_every_probe_is_live_on_the_textbook_schemes(scheme, dtype):
    *checks, cost = self_test(open_solver(scheme_card(scheme, dtype)))
    assert set(cost.details) == {"energy", "period", "stiffness", "stable_step"}
    assert [check.outcome for check in checks] == ["pass"] * 7


@pytest.mark.parametrize(
    ("fault", "probe", "words"),
    [
        ("drag", "coast", "A free mass loses 9.5% of its speed a second"),
        ("world-damping", "moving-anchor", "As if the anchor had no velocity"),
        ("late-anchor", "moving-anchor", "as if the anchor were read at t − 1 dt"),
        ("speed-limit", "speed-clamp", "Speed is clamped at 400 m/s"),
        ("swapped", "tether", "does not swing"),
        ("first-mass", "spring", "as if the stiffness were 133 N/m"),
        ("single-precision", "resolution", "are not told apart"),
    ],
)
def test_a_fault_is_named_in_physical_words(fault, probe, words):
    check = failures(zoo.solver(2, fault))[probe]
    assert words in check.message
    assert check.cause.startswith("in the adapter or the solver, ")
    assert check.replay


@pytest.mark.parametrize(
    ("old", "new", "probe", "words"),
    [
        ("f / scene.mass[:, None]", "f", "constant-force", "2 kg gains 100% too much speed"),
        ("scene.force(t)", "scene.force(t)[:, ::-1]", "constant-force", "another direction"),
        ("x + dt * v", "x + dt * v * 1.001", "coast", "velocity is right and the position is off"),
        ("x + dt * v", "x + np.clip(dt * v, -1, 1)", "speed-clamp", "clamped at 256 m/s"),
        ("x + dt * v", "x + dt * v; v = v * (1.001, 1.001, 1.001)", "coast", "A free mass gains"),
        ("x + dt * v", "x + dt * v; v = v * (1.001, 1, 0.99936)", "coast", "turns aside"),
        ("tethers.anchor(t)", "tethers.anchor(t + 2 * dt)", "moving-anchor", "at t + 2 dt"),
        ("vs.append(v)", "vs[1:] = [v] * (step + 1)", "constant-force", "without a copy"),
        ("d / length[:, None]", "d / springs.rest_length[:, None]", "spring", "is lopsided"),
        ("x + dt * v", "x + dt * v * np.nan", "coast", "NaN"),
    ],
)
def test_a_slip_in_an_adapter_is_named(old, new, probe, words):
    namespace = {}
    exec(zoo.source(1).replace(old, new), namespace)
    assert (
        words in failures(ParticleSolver(SimpleNamespace(**namespace), zoo.card(1)))[probe].message
    )


def test_the_worked_examples_anchor_has_no_velocity_until_it_is_mended():
    card = bundled_card("dead-zone")
    [check] = failures(open_solver(card)).values()
    assert check.message.startswith("As if the anchor had no velocity")
    assert not failures(open_solver(card.model_copy(update={"options": {"damping": "body"}})))


def test_the_card_is_held_against_what_is_observed():
    check = failures(stepper("rk4", np.array, 0.2, drag=0.1))["coast"]
    assert "loses 18.1% of its speed a second, where the card's drag takes 9.5%" in check.message
    assert "coast" in failures(stepper(drag=0.1))
    fine = {"position": 1e-9, "velocity": 1e-9}
    assert 1e-6 < failures(stepper("rk4", grid(1e-4), numbers=fine))["resolution"].measured < 2e-4


def test_stormers_method_with_velocities_from_differences_raises_no_alarm():
    def simulate(scene, dt, steps):
        a = acceleration(scene)
        x, v = [scene.position], [scene.velocity]
        before = x[0] - dt * v[0] + dt**2 / 2 * a(0, x[0], v[0])
        for n in range(steps):
            x.append(2 * x[n] - (x[n - 1] if n else before) + dt**2 * a(n * dt, x[n], v[n]))
            v.append((x[n + 1] - x[n]) / dt)
        return x, v

    assert not failures(
        ParticleSolver(SimpleNamespace(simulate=simulate), zoo.card(1, hidden_state=True))
    )


def test_drag_as_a_split_step_raises_no_alarm_on_a_lightly_damped_tether():
    point = {"damping": 0.1}
    assert not failures(stepper("implicit", np.array, 0.01, True, drag=0.01, operating_point=point))


def wrapped(change, **more):
    inner = zoo.solver(1)

    def simulate(scene, dt, steps):
        return change(*inner.simulate(scene, dt, steps))

    return ParticleSolver(SimpleNamespace(simulate=simulate, **more), inner.card)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda x, v: 1 / 0, "four nodes.*ZeroDivisionError"),
        (lambda x, v: (x, v) if x.shape[1] > 1 else [][0], 'scene "a free mass", IndexError'),
        (lambda x, v: x, "must return two arrays"),
        (lambda x, v: (x[1:], v[1:]), "returned the shapes"),
        (lambda x, v: (np.roll(x, -1, axis=0), v), "row 0 of the positions must be the start"),
        (lambda x, v: (x + 1e-12, v), "row 0 of the positions"),
        (lambda x, v: (x[:, ::-1], v), "row 0 of the positions"),
        (lambda x, v: (x, v * np.nan), "row 0 of the velocities"),
    ],
)
def test_a_broken_adapter_stops_the_run(change, message):
    with pytest.raises(SolverError, match=message):
        self_test(wrapped(change))


def test_a_broken_batch_stops_the_run():
    def simulate_batch(scenes, dt, steps, stride):
        return zoo.solver(1).simulate_batch(scenes, dt, steps)

    with pytest.raises(SolverError, match="returned the shapes"):
        self_test(wrapped(lambda x, v: (x, v), simulate_batch=simulate_batch))


def refuse(x, v):
    raise Unsupported("no")


@pytest.mark.parametrize("change", [refuse, lambda x, v: Trajectory(x, v, clamp_hits=1)])
def test_a_refusal_or_a_reported_clamp_is_inconclusive(change):
    *checks, cost = self_test(wrapped(change))
    assert {check.outcome for check in checks} == {"inconclusive"}
    assert "gives no figure" in cost.message
