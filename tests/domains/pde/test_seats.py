"""Correct PDE codes pass, and a faulty one's first finding names what is wrong."""

import re

import pytest
from integrators import checks, findings
from pde_codes import CARDS, FAULTS, card_of, code, faulty

from council.domains.pde.twins import generated, textbook_twins

# The first check that fails, and what it must say.
FOUND = {
    "wrong-stage-time": ("time", "the source and the walls' data were taken .* 0.5 steps earlier"),
    "neumann-sign": ("limit", "the data of the Neumann wall x- had the wrong sign"),
    "wall-half-a-cell-off": ("space", r"Dirichlet wall x\+ were those of 0.5\d* cells inside"),
    "diffusion-3-percent-high": ("limit", r"diffusion term `D\*laplacian\(u\)` were 3% too large"),
    "wall-data-late": ("time", "Dirichlet wall x- were taken at a time one step earlier"),
    "robin-factor-of-two": ("limit", "alpha of the Robin wall .. were multiplied by 0.(5|49)"),
    "off-centre-theta": ("time", "in time falls at order 1.0"),
    "stale-stage": ("time", "order 2.0., where 4 is due"),
    "conductivity-off-the-faces": ("space", "took x 0.5 cells further toward x-"),
    "lie-splitting": ("time", "in time falls at order 1"),
    "non-conservative-flux": ("conservation", "the mean of u, which is conserved, moves"),
    "central-flux": ("bounds", "passes the extremes"),
    "swapped-ideal-weights": ("space", "advection term .* had a stencil of order 3"),
    "last-stage-at-the-end": ("time", "the source were taken at a time 0.33 steps later"),
    "source-sampled": ("space", "the source were sampled at points"),
    "initial-values-sampled": ("space", "the initial data were sampled at points"),
    "depth-not-on-the-faces": ("space", r"`dx\(H\*u\)` in the equation of H took H 0.5 cells"),
    "source-not-staggered-in-time": ("time", "the source of p were taken"),
    "missing-one-over-r": ("limit", r"the dr\(u\) part of the diffusion term .* were mult"),
    "flat-rings": ("limit", r"the dr\(u\) part of .* were missing"),
    "corner-cell": ("space", "in the corner of x- and y-"),
    "iteration-cap": ("space", "The mean error rises"),
    "loose-tolerance": ("space", "error"),
    "swapped-spacings": ("limit", "the spacings in x and y were exchanged"),
    "wrong-spacing-at-one-wall": ("limit", r"the Neumann wall y\+ were 25% too small"),
    "advection-3-percent-low": ("limit", r"`b\*dy\(u\)` were 3% too small"),
    "intermediate-wall-at-the-end": ("time", "in time falls at order 1.0"),
    "flux-without-diffusivity": ("limit", r"the data of the Neumann wall x\+ were multiplied"),
    "default-tolerances": ("limit", "from the exact solution"),
    "wrong-wind": ("limit", "It blows up"),
    "periodic-seam": ("limit", "beside x"),
    "diffusivity-repeated": ("limit", r"`C\*dz\(dz\(u\)\)` were multiplied"),
    "single-precision": ("time", "where 4 is due"),
}


CENTRAL_EULER = {
    "equations": {"u": "dt(u) + a*dx(u) - D*laplacian(u)"},
    "parameters": {"a": [0.5, 1], "D": 0},
    "boundaries": ["periodic"],
    "max_dt": "0.8*h/a",
}


@pytest.mark.parametrize(("seed", "name"), list(enumerate(CARDS)))
def test_a_correct_code_passes(seed, name):
    every = checks(code(name, seed=seed))
    assert {check.outcome for check in every.values()} <= {"pass", "not-applicable"}
    assert every["manufactured/limit"].outcome == every["manufactured/space"].outcome == "pass"


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_named(name):
    id, words = FOUND[name]
    seat = "conservation" if id in ("conservation", "bounds") else "manufactured"
    (check,) = checks(faulty(name), only=f"{seat}/{id}").values()
    assert check.outcome == "fail"
    assert re.search(words, check.message)
    assert check.explained == check.message.startswith(("It errs as if", "Its answer does not"))


@pytest.mark.parametrize("name", ["wall-data-late", "lie-splitting", "depth-not-on-the-faces"])
def test_no_earlier_check_hides_the_one_that_names_it(name):
    assert next(iter(findings(faulty(name)))) == f"manufactured/{FOUND[name][0]}"


def test_a_small_term_of_a_lower_order_is_found_before_it_bends_the_slope():
    check = findings(code("crank_nicolson", "THETA = 0.5", "THETA = 0.5001"))["manufactured/time"]
    assert "holds a term of order 1" in check.message


@pytest.mark.parametrize(
    ("max_dt", "remedy"),
    [("0.7*h**2/D", "`max_dt` allows the longer step"), (None, "give it as `max_dt`")],
)
def test_an_unstable_step_rule_is_told_from_a_wrong_scheme(max_dt, remedy):
    (check,) = checks(code("central_heun", max_dt=max_dt), only="manufactured/limit").values()
    assert check.message.startswith("The step is unstable")
    assert remedy in check.message


@pytest.mark.parametrize(
    "solver",
    [
        code("weno5", max_dt="3*h/abs(a)"),
        code("central_heun", "0.5 * dt * (k1 + k2)", "dt * k1", **CENTRAL_EULER),
    ],
    ids=["too long a step", "Euler with central differences"],
)
def test_the_longest_step_is_tried_for_long_enough_to_grow(solver):
    (check,) = checks(solver, only="manufactured/stability").values()
    assert check.outcome == "fail"


@pytest.mark.parametrize(
    ("solver", "words"),
    [
        (code("crank_nicolson", "/ h**2", "/ h**2 * 1.03", tolerance=1e-6), "too large"),
        (code("burgers_muscl", "(u) / dx", "(u) * (cells[0] - 1)"), "that of 255 cells"),
        (code("linear_elements", "x[i], t + dt / 2", "x[i], 0"), "x- after t = 0"),
    ],
    ids=["under a tolerance", "one cell too few", "frozen wall"],
)
def test_other_common_slips_are_named(solver, words):
    assert re.search(words, next(iter(findings(solver).values())).message)


def test_a_wall_that_is_ignored_is_named():
    solver = code("variable_conductivity", "gain * value(faces[i], step * dt)", "0")
    assert "does not depend on the data of" in findings(solver)["manufactured/limit"].message


def test_a_code_that_is_wrong_on_odd_counts_fails_and_one_that_refuses_them_does_not():
    line = "    u = problem.initial"
    wrong = code("upwind", "np.diff(flux)", "np.diff(flux) * (1 - cells[0] % 2)")
    assert "on 37 cells" in findings(wrong)["manufactured/odd-grids"].message
    assert not findings(code("upwind", line, f"    assert cells[0] % 2 == 0\n{line}"))


def test_an_exception_on_a_fine_grid_fails_and_keeps_its_traceback():
    line = "    u = problem.initial"
    solver = code("upwind", line, f"    assert cells[0] < 99\n{line}")
    (check,) = checks(solver, "short", "manufactured/limit").values()
    assert (check.outcome, check.reason) == ("fail", "broke")
    assert "AssertionError" in check.traceback


def test_a_frozen_code_passes_no_seat():
    found = findings(code("upwind", "range(steps)", "range(0)"))
    assert len({id.partition("/")[0] for id in found}) == 4


@pytest.mark.parametrize(
    ("name", "claim", "outcome"),
    [
        ("upwind", "restart", "pass"),
        ("central_heun", "unit-rescale", "pass"),
        ("explicit_2d", "axis-permutation", "pass"),
        ("cylinder_radial", "restart", "fail"),
        ("linear_elements", "reflection", "fail"),
        ("weno5", "linearity", "fail"),
    ],
)
def test_a_claim_binds_to_round_off(name, claim, outcome):
    (check,) = checks(code(name, exact=[claim]), only=f"metamorphic/{claim}").values()
    assert check.outcome == outcome


def test_singles_pass_once_they_are_declared():
    assert not findings(faulty("single-precision", numbers="float32"))


@pytest.mark.parametrize("name", ["burgers_muscl", "poisson_cg"])
def test_the_generated_twins_are_vetted_and_pass(name):
    for twin in list(textbook_twins(card_of(name)))[::3]:
        solver = twin.make(None)
        assert twin.vetted(solver)
        assert not findings(solver, "short")


def test_a_twin_that_its_equation_defeats_fails_its_vetting():
    card = card_of("crank_nicolson", equations={"u": "dt(u) + D*dx(dx(dx(dx(u))))"})
    twin = next(textbook_twins(card))
    assert not twin.vetted(twin.make(None))


@pytest.mark.parametrize(
    "keys",
    [
        {"equations": {"u": "dt(u) - dt(dx(dx(u)))/50 + u*dx(u) + D*u"}},
        {"equations": {"u": "dt(u) + u*dx(u) + D*dx(dx(dx(u)))/50"}},
        {"equations": {"u": "dt(u) - D*dx(u*dx(u))/300"}, "ranges": {"u": [280, 320]}},
        {"equations": {"u": "dt(u) + dx(p) - D*dx(dx(u))", "p": "u - dx(dx(p))"}},
        {"box": {"x": [1e-3, 3e-3]}, "parameters": {"D": 1e-9}},
    ],
    ids=["mixed", "dispersive", "kelvin", "constrained", "small"],
)
def test_other_equations_raise_no_false_alarm(keys):
    card = card_of("crank_nicolson", boundaries=["periodic"], **keys)
    assert not findings(generated(card, 2, 2, 0.1))


def test_a_check_that_does_not_apply_gives_the_true_reason():
    def reason(id, solver):
        (check,) = checks(solver, "short", only=id).values()
        assert check.outcome == "not-applicable"
        return check.message

    assert "steady" in reason("conservation/bounds", code("poisson_cg", bounded=True))
    assert "`min_cells`" in reason("manufactured/odd-grids", code("poisson_cg", min_cells=32))
