"""No false alarms."""

import outsiders
import pytest
import zoo
from hypothesis import given, settings
from hypothesis import strategies as st

from council import load_solver

FEATURES = ["springs", "cubic", "tethers", "force", "area", "contact"]


def not_passed(found, allowed=("pass", "not-applicable")):
    return {id: check.message for id, check in found.items() if check.outcome not in allowed}


@pytest.mark.parametrize("order", [1, 2, 4])
def test_a_small_numpy_solver_passes_at_its_order(checks, order):
    found = checks(zoo.solver(order), "standard")
    assert not_passed(found) == {}
    assert found["manufactured.order-of-positions"].measured == pytest.approx(order, abs=0.1)


def test_an_epsilon_guard_passes_unless_the_card_claims_every_bit(checks):
    text = zoo.source(1).replace("d / length[", "d / (length + 1e-9)[")
    assert not_passed(checks(zoo.solver_from(text, 1))) == {}
    strict = checks(zoo.solver_from(text, 1, tolerance=0), seats=["metamorphic"])
    assert "state a `tolerance`" in strict["metamorphic.unit-rescale"].message


def far_outcomes(checks, text, **card):
    ids = ["metamorphic.unit-rescale", "metamorphic.amplitude-monotonicity"]
    found = checks(zoo.solver_from(text, 1, **card), "standard", ["metamorphic"], ids)
    return {check.outcome for check in found.values()}


def test_far_scales_admit_guards_substeps_refusals_and_declared_caps(checks):
    plain, start = zoo.source(1), "    xs, vs = [x], [v]\n"
    assert far_outcomes(checks, plain.replace("length[:", "(length + 1e-9)[:")) == {"pass"}
    assert far_outcomes(checks, zoo.source(1, "step-cap"), envelope={"max_dt": 1 / 60}) == {"pass"}
    for lines in (
        "if not 1e-4 < dt < 0.1: raise __import__('council').Unsupported('dt')",
        "if dt > 1: return [part[::8] for part in simulate(scene, dt / 8, 8 * steps)]",
    ):
        assert far_outcomes(checks, plain.replace(start, f"{start}    {lines}\n")) == {"pass"}


def test_a_solver_in_singles_may_round_its_clock(checks):
    text = zoo.source(1).replace("step * dt", "float(np.float32(step * dt))")
    solver = zoo.solver_from(text, 1, numbers="float32", operating_point={"dt": 1 / 60})
    found = checks(solver, "standard", ["metamorphic"], ["metamorphic.time-translation"])
    assert [check.outcome for check in found.values()] == ["pass"]


def test_a_fifth_order_shows_in_singles_and_a_fourth_cannot_claim_it(checks):
    card = {"order": 5, "numbers": "float32", "features": ["tethers", "force"]}
    fifth, fourth = (
        checks(outsiders.solver(name, **card), seats=["manufactured"])
        for name in ("fifth-order", "rk4")
    )
    assert not_passed(fifth) == {}
    assert fourth["manufactured.order-of-positions"].outcome != "pass"


@pytest.mark.parametrize("dt", [2**-8, 1 / 60])
def test_declared_substeps_pass_and_undeclared_ones_get_a_hint(checks, dt):
    card = {"features": ["springs", "tethers", "force"], "operating_point": {"dt": dt}}
    declared = outsiders.solver("capped-substeps", substep=0.004, **card)
    assert not_passed(checks(declared, "short")) == {}
    found = checks(outsiders.solver("capped-substeps", **card), "short")
    assert found["metamorphic.unit-rescale"].outcome == "fail"
    assert "declare its longest as `substep`" in found["metamorphic.unit-rescale"].message


def test_a_substep_on_the_card_hides_no_fault(checks):
    solver = zoo.solver_from(zoo.source(1, "step-cap"), 1, substep=0.004)
    assert not_passed(checks(solver, "standard", ["metamorphic"]))


def test_a_body_that_is_given_too_few_steps_to_rest_does_not_fail(checks):
    card = {"features": ["tethers"], "operating_point": {"dt": 1e-5}, "envelope": {"max_dt": 1e-5}}
    id = "conservation.comes-to-rest"
    solver = load_solver("tissue")
    solver.card = solver.card.model_validate(solver.card.model_dump() | card)
    found = checks(solver, seats=["conservation"], only=[id])
    assert "still settling" in found[id].message


def test_the_references_serve_any_scale(checks):
    point = {"dt": 4e-15, "mass": 1e-26, "stiffness": 1.0, "damping": 4e-14, "length": 1e-10}
    envelope = {"position": 1e-7, "speed": 1e4}
    assert not_passed(checks(zoo.solver(1, operating_point=point, envelope=envelope))) == {}


def test_tissue_passes_every_check_with_none_left_out(checks):
    found = checks(load_solver("tissue"), "standard")
    assert not_passed(found, ["pass"]) == {}
    assert found["manufactured.order-of-positions"].measured == pytest.approx(1, abs=0.1)
    assert found["conservation.linear-momentum"].limit == 0
    ring = found["conservation.ring-area"]
    assert ring.measured < 2 < ring.details["control"]


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("euler", {}),
        ("implicit-euler", {"features": ["springs", "tethers"]}),
        ("position-based", {"numbers": "float32"}),
        ("rk4", {"numbers": "float32", "envelope": {"position": 1e4, "speed": 500}}),
        ("cached-verlet", {"features": ["springs"]}),
        ("adams-bashforth", {"features": ["force"]}),
        ("drift-first", {"planar": True, "drag": 0.05}),
    ],
)
def test_other_schemes_formats_and_cards_pass(checks, name, fields):
    assert not_passed(checks(outsiders.solver(name, **{"features": FEATURES} | fields))) == {}


@settings(max_examples=8, derandomize=True, deadline=None)
@given(
    name=st.sampled_from(["euler", "semi-implicit", "heun", "cached-verlet", "position-based"]),
    features=st.sets(st.sampled_from(["springs", "tethers", "force", "area"]), min_size=1),
    mass=st.floats(0.01, 100),
    frequency=st.floats(1, 300),
    ratio=st.floats(0.01, 2),
    phase=st.floats(0.001, 0.4),
    length=st.floats(0.01, 10),
)
def test_no_operating_point_makes_a_correct_solver_fail(
    checks, name, features, mass, frequency, ratio, phase, length
):
    point = {
        "mass": mass,
        "stiffness": mass * frequency**2,
        "damping": 2 * ratio * mass * frequency,
        "dt": phase / frequency / max(1, 2 * ratio),
        "length": length,
    }
    solver = outsiders.solver(name, features=sorted(features), operating_point=point)
    assert not_passed(checks(solver)) == {}
