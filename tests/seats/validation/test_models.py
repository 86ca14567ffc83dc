"""Experiments round an ODE, a PDE, a plain function and a driven scene, against closed forms."""

import subprocess
import sys

import numpy as np
import pytest
import yaml
from experiments import BUNDLED, EXACT, documented, record_relaxation, relaxing, run

from council.contract.card import Card
from council.contract.examine import examine
from council.domains.function.adapters import FunctionSolver
from council.domains.pde.experiment import value_at
from council.domains.pde.run import Samples
from council.seats.runner import Runner
from council.seats.validation import units
from council.seats.validation.experiment import Experiment, IntendedUse
from council.seats.validation.formula import evaluate
from council.seats.validation.influence import influences
from council.seats.validation.validate import validate
from council.seats.validation.voting import voting_seat
from council.transports.load import bundled_card, open_solver

RELAXATION = documented("A stress-relaxation test")[0]


def solver(name):
    return open_solver(bundled_card(name))


@pytest.fixture
def relaxation(tmp_path):
    """The manual's experiment, with some of its text replaced."""
    record_relaxation(tmp_path)

    def declare(*edit, **changes):
        declared = yaml.safe_load(RELAXATION.replace(*edit) if edit else RELAXATION)
        return Experiment(**declared | {"draws": 32} | changes).within(tmp_path)

    return declare


@pytest.mark.parametrize("name", ["ode-rk4", "dormand-prince", "ode-radau"])
def test_the_manuals_relaxation_finds_the_true_material(relaxation, name):
    result = run(solver(name), relax=relaxation())
    [found] = result.experiments
    assert result.outcome == "pass"
    for fitted, true in zip(found.parameters, (20, 30, 2), strict=True):
        assert abs(fitted.value - true) < 3 * fitted.uncertainty < 0.03 * true
    [stress] = found.comparisons
    assert stress.u_num < 0.1 * stress.u_val
    assert stress.error == pytest.approx(stress.u_d, rel=0.2), "the noise is all that is left"


def test_samples_at_which_two_repeats_agree_do_not_rule_the_fit(relaxation, tmp_path):
    rows = np.loadtxt(tmp_path / "slow.csv", delimiter=",", skiprows=1)
    gap = np.where(np.arange(len(rows)) % 10, 0.1, 0)  # they agree where both are 0.1 too high
    for name, sign in (("one.csv", 1), ("two.csv", -1)):
        repeat = rows + np.outer(0.1 - gap + sign * gap, [0, 0, 1, 0])
        np.savetxt(tmp_path / name, repeat, "%.5f", ",", header="t,strain,stress,u", comments="")
    declared = relaxation("[slow.csv]", "[one.csv, two.csv]")
    [found] = run(solver("ode-rk4"), relax=declared).experiments
    assert found.parameters[0].value == pytest.approx(20, abs=0.2)


def test_another_material_does_not_conform(relaxation, tmp_path):
    record_relaxation(tmp_path, tau=3.0)
    assert run(solver("ode-rk4"), relax=relaxation()).outcome == "fail"


def test_a_column_of_uncertainties_weights_each_sample(relaxation, tmp_path):
    rows = np.loadtxt(tmp_path / "slow.csv", delimiter=",", skiprows=1)
    rows[100:140, 2:] += 5  # a glitch, which its uncertainty owns up to
    np.savetxt(tmp_path / "slow.csv", rows, "%.5f", ",", header="t,strain,stress,u", comments="")
    weighted = run(solver("ode-rk4"), relax=relaxation())
    even = run(solver("ode-rk4"), relax=relaxation("uncertainty: u", "uncertainty: 0.02"))
    assert weighted.outcome == "pass"
    assert weighted.experiments[0].parameters[0].value == pytest.approx(20, rel=0.01)
    assert even.outcome != "pass"


def test_a_case_has_its_own_start_and_duration(relaxation, tmp_path):
    rows = np.loadtxt(tmp_path / "fast.csv", delimiter=",", skiprows=1)
    rows[130:, 2] = 0  # the specimen tore
    rows = np.vstack([[90, 50, 9, 1], rows])  # and it was handled before the test
    np.savetxt(tmp_path / "fast.csv", rows, "%.5f", ",", header="t,strain,stress,u", comments="")
    cut = relaxation("[fast.csv]", "[fast.csv], start: 100, duration: 6")
    result = run(solver("ode-rk4"), relax=cut)
    assert result.outcome == "pass"
    assert result.experiments[0].comparisons[0].trace.times[-1] == pytest.approx(6)
    assert run(solver("ode-rk4"), relax=relaxation()).outcome == "fail"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("unit: kPa, unc", "unit: kPascals, unc", "cannot read the unit 'kPascals'"),
        ("unit: kPa, unc", "unit: m**9**9**9, unc", "cannot read the unit"),
        ("unit: kPa, unc", "unit: dB, unc", "no linear scale"),
        ("unit: kPa, unc", "unit: MPa, unc", "headed kPa, but the experiment says MPa"),
        (', unit: "%"', "", "headed %, but the experiment says that it has no unit"),
        ("time: t}", "time: t, value: stress, unit: mm}", "recording is in mm, but stress"),
        ("time: t}", "time: t, time_unit: kg}", "`time_unit` such as"),
        ("uncertainty: u", "uncertainty: strain", "headed %"),
        ("uncertainty: u", "uncertainty: sd", "slow.csv.*sd"),
        ("/ tau", "/ tau2", "no value for tau2"),
        ("of: E0", "of: E9", "stress reads E9"),
        ("start: 0", "start: strain", "strain changes in the course of a run"),
        ("  tau:", "  creep:", "creep is both a parameter and"),
        ("kind: trace", "kind: value, at: 12", "fast.csv has no sample around 12 s"),
        ("kind: trace", "kind: trace, point: [1]", "a `pde` needs a `point`"),
        ('{column: strain, unit: "%"}', "[[1, 0], [1, 2]]", "whose times rise"),
        ("ode:", "function: {python: a.py}\node:", "exactly one model"),
    ],
)
def test_a_mistake_is_refused_with_its_remedy(relaxation, old, new, message):
    with pytest.raises(ValueError, match=message):
        run(solver("ode-rk4"), relax=relaxation(old, new))


def tabled(folder, measured, unit, **declared):
    """One validation case, with one value `y`."""
    (folder / "y.csv").write_text(f"case,y\none,{float(measured)!r}\n")
    measurand = {"kind": "value", "unit": unit} | declared.pop("y")
    usual = {"table": "y.csv", "cases": {"one": {"role": "validation"}}, "draws": 32}
    return Experiment(measurands={"y": measurand}, **usual | declared).within(folder)


@pytest.mark.parametrize("seed", range(4))
def test_an_adaptive_solver_is_as_exact_in_any_units(tmp_path, seed):
    size, time = 10 ** np.random.default_rng(seed).uniform([-15, -6], [9, 6])
    states = {"a": {"start": size, "rate": "-a / T"}, "b": {"rate": "a / T - b / T"}}
    chain = tabled(
        tmp_path,
        2 * size * np.exp(-2),
        "mol",
        ode={"states": states, "duration": 2 * time},
        inputs={"T": time},
        y={"of": "b", "uncertainty": 1e-3 * size},
    )
    [found] = run(solver("dormand-prince"), chain=chain).experiments[0].comparisons
    assert abs(found.error) < 1e-6 * size


def with_function(folder, body, experiment):
    (folder / "f.py").write_text(f"def model(p, t, drives):\n    {body}\n")
    function = FunctionSolver(Card(domain="function", python=str(folder / "f.py"))).solve
    result = validate({"f": experiment}, IntendedUse(), EXACT.card, None, "fail", {"f": function})
    return result, Runner(EXACT.card, function)


def test_a_plain_function_has_the_sobol_shares_of_its_closed_form(tmp_path):
    inputs = {
        "a": {"value": 1, "uncertainty": 1, "unit": "kPa"},
        "b": {"value": 0, "uncertainty": 1},
        "c": 3000,
    }
    keys = {"function": {"python": "f.py"}, "inputs": inputs, "draws": 1024}
    experiment = tabled(tmp_path, 4, "kPa", y={"uncertainty": 0.1}, **keys)
    body = "return {'y': p['a'] + 1e3 * p['b'] ** 2 + p['c']}"
    result, runner = with_function(tmp_path, body, experiment)
    [y] = result.experiments[0].comparisons
    assert (y.simulated, y.sampling.mean, y.u_input) == pytest.approx((4, 5, 3**0.5), rel=0.03)
    assert (result.uses_solver, result.resolved) == (False, [])
    a, b, c = influences("f", experiment, runner, result.experiments[0].dt).figures[0].causes
    assert (a.effect, b.effect, c.effect) == pytest.approx((0.01, 0, 0.03))
    assert abs(a.share - 1 / 3) < a.half_width < 0.1
    assert abs(b.share - 2 / 3) < b.half_width < 0.2
    assert c.share is None


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return 1 / 0", "ZeroDivisionError at f.py:2"),
        ("return 1", "`model` returned int"),
        ("return {'y': [1, 2]}", "one for each of the 1 times"),
        ("return {'y': 1j}", "one real number"),
        ("return {'y': float('nan')}", "NaN"),
    ],
)
def test_a_broken_function_never_passes(tmp_path, body, message):
    keys = {"function": {"python": "f.py"}, "requirement": {"absolute": 9}}
    experiment = tabled(tmp_path, 1, "", y={"uncertainty": 0.1}, **keys)
    result, _ = with_function(tmp_path, body, experiment)
    assert result.outcome == "inconclusive"
    assert message in result.message


def test_a_force_trace_follows_a_ramp_and_hold(tmp_path):
    t = np.arange(0, 3, 0.01)
    # An anchor that starts to move at v stretches a critically damped tether by v t exp(-ω t).
    since = np.maximum(t - 1.005, 0)
    force = sum(
        sign * 0.02 / 1.005 * np.exp(-10 * s) * (20 - 100 * s) * on
        for sign, s, on in ((1, t, 1), (-1, since, since > 0))
    )
    np.savetxt(tmp_path / "f.csv", np.c_[t, 1e3 * force], delimiter=",", header="t,load")
    tether = {"stiffness": 100, "damping": 20, "anchor": ["grip", 0, 0]}
    declared = {
        "scene": {"nodes": [{"mass": 1, "tether": tether}]},
        "drives": {"grip": [[0, 0], [1.005, "depth"]]},
        "inputs": {"depth": {"value": 2, "unit": "cm"}},
        "recording": {"time": "t"},
        "measurands": {"load": {"kind": "force-trace", "unit": "mN", "uncertainty": 0.1}},
        "cases": {"one": {"role": "validation", "recordings": ["f.csv"]}},
    }
    result = run(solver("rk4"), ramp=Experiment(**declared).within(tmp_path))
    [load] = result.experiments[0].comparisons
    assert load.explained
    assert load.error < 0.02 * load.measured
    tether["anchor"][0] = "grip**2"
    with pytest.raises(ValueError, match="linear in its drives"):
        run(solver("rk4"), ramp=Experiment(**declared).within(tmp_path))


def test_a_cooling_rod_gives_its_diffusivity_in_celsius(tmp_path):
    card = bundled_card("pde-fd2").model_dump() | {
        "equations": {"u": "dt(u) - D*laplacian(u)"},
        "box": {"x": (0, 1)},
        "parameters": {"D": (0.1, 1)},
        "boundaries": ["dirichlet", "neumann"],
    }
    code = open_solver(type(bundled_card("pde-fd2"))(**card))
    decay = 1e-5 * (np.pi / 0.2) ** 2
    early, late = (20 + 50 * np.sin(np.pi * 0.35) * np.exp(-decay * t) for t in (100, 400))
    (tmp_path / "rod.csv").write_text(f"case,T (°C)\nearly,{early}\nlate,{late}\n")
    rod = {
        "table": "rod.csv",
        "pde": {
            "box": {"x": [0, 0.1]},
            "coefficients": {"D": "alpha"},
            "initial": {"u": "bath + 50 * sin(3.14159265 * x / 0.2)"},
            "boundary": {
                "x-": {"kind": "dirichlet", "value": {"u": "bath"}},
                "x+": {"kind": "neumann"},
            },
        },
        "inputs": {"bath": {"value": 20, "unit": "degC"}},
        "parameters": {"alpha": {"guess": 7, "unit": "mm^2/s"}},
        "measurands": {
            "T": {"kind": "value", "of": "u", "point": [0.07], "unit": "degC", "uncertainty": 0.02}
        },
        "cases": {
            "early": {"role": "calibration", "duration": 100},
            "late": {"role": "validation", "duration": 400},
        },
        "requirement": {"absolute": 0.5},
        "draws": 32,
    }
    result = run(code, rod=Experiment(**rod).within(tmp_path))
    assert result.outcome == "pass"
    assert result.experiments[0].parameters[0].value == pytest.approx(10, rel=2e-3)
    assert [(each.name, each.size < 0.05) for each in result.resolved] == [("D", True)]
    [vote] = examine(voting_seat(result, "pde").plan(code.card, "short"), code)
    assert vote.outcome == "pass"
    rod["pde"]["boundary"]["x+"]["kind"] = "robin"
    assert "robin at x+" in run(code, rod=Experiment(**rod).within(tmp_path)).message
    for key, wrong, remedy in (
        ("initial", {"T": 1}, "T is no field of the card; give u"),
        ("coefficients", {"k": "alpha"}, "the card's parameters: D"),
        ("boundary", {"x-": {"kind": "neumann"}}, "the sides x-, x"),
        ("cells", 8, "`pde.cells` of 24"),
    ):
        with pytest.raises(ValueError, match=f"experiment rod: .*{remedy}"):
            run(code, rod=Experiment(**rod | {"pde": rod["pde"] | {key: wrong}}).within(tmp_path))


@pytest.mark.parametrize("axes", [1, 2, 3])
def test_a_quadratic_field_is_read_exactly_on_any_mesh(axes):
    rng = np.random.default_rng(axes)
    points, point, slopes = rng.random((axes, 300)), rng.random(axes), rng.normal(size=axes)
    samples = Samples(points, (1 + slopes @ points) ** 2)
    assert value_at(samples, point, np.ones(axes)) == pytest.approx((1 + slopes @ point) ** 2)


def test_the_usual_units_are_pints_and_need_no_pint():
    for text, usual in units.USUAL.items():
        assert units.by_pint(text) == (pytest.approx(usual.scale), usual.dimension, 0), text
    code = (
        "import sys, yaml; from council.jobs.config import Experiment;"
        f"Experiment(**yaml.safe_load(open({str(BUNDLED / 'silicone-beam.yaml')!r}, 'rb')));"
        "print('pint' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_a_formula_gives_the_closed_form():
    t = np.linspace(0, 5, 9)
    text = "600 * min(t, 4) / 1.2 + 1500 * (1 - exp(-min(t, 4) / 2)) * exp(-max(t - 4, 0) / 2)"
    assert evaluate(text, {"t": t}) == pytest.approx(relaxing(t, 4, 0.1)[1])
