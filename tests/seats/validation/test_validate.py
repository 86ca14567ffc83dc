"""What the seat refuses, and where it gives no figure."""

import shutil
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import yaml
from experiments import EXACT, TRUE_ROWS, documented, film, run, truth, weighed

from council.contract.particles.card import ParticleCard
from council.contract.particles.trajectory import Trajectory
from council.domains.particles.solver import ParticleSolver
from council.errors import InputError, Unsupported
from council.seats.validation.experiment import Experiment, IntendedUse
from council.seats.validation.measurements import read_measurements


@pytest.fixture
def table(tmp_path):
    return tmp_path / "spring.csv"


@pytest.fixture
def filmed(tmp_path):
    """Runs the manual's example, with some of its text replaced."""
    film(tmp_path)

    def compare(*edit):
        text = documented("From a raw ring-down to a report")[0]
        declared = yaml.safe_load(text.replace(*edit) if edit else text)
        return run(EXACT, spring=Experiment(**declared).within(tmp_path))

    return compare


def test_the_manuals_ring_down_finds_the_true_spring(filmed):
    result = filmed()
    assert result.outcome == "pass"
    values = [each.value for each in result.experiments[0].parameters]
    assert values == pytest.approx([0.015, 25, 0.15], rel=0.02)
    assert IntendedUse(**yaml.safe_load(documented("Intended use")[0])["validation"]).phenomena


def test_a_recording_that_points_the_other_way_is_named(filmed):
    result = filmed("value: drop,", "value: drop, sign: -1,")
    assert result.outcome == "inconclusive"
    assert "`recording.sign`" in result.message


def test_rough_guesses_are_enough(filmed):
    result = filmed("guess: 30,", "guess: 150,")
    assert result.experiments[0].parameters[1].value == pytest.approx(25, rel=0.02)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("heavy-1.csv", "light-1.csv", "calibrate and validate on the same recording"),
        ("heavy-1.csv", "copy.csv", "calibrate and validate on the same recording"),
        ("role: validation", "role: [calibration, validation]", "cannot both calibrate and"),
        ("role: validation", "role: calibration", "at least one case"),
        ("role: calibration", "role: validation", "need each other"),
        (", heavy-2.csv", "", "frequency of case heavy has no uncertainty"),
        ("heavy-2.csv", "absent.csv", "absent.csv"),
        ("value: drop", "value: height", "height"),
        ("value: drop", "value: t", "light-1.csv"),
        ("time: t, value: drop", "time: drop, value: t", "the time does not rise"),
        ("role: validation", "role: validation, span: [0, 0.39]", "shows no damped oscillation"),
        ("role: validation", "role: validation, span: [9, 10]", "0 samples"),
        ("own_mass + load", "own_mass + lode", "no value for lode"),
        ("own_mass + load", "open(load)", "cannot use the formula"),
        ("own_mass + load", "own_mass +", "cannot read the formula"),
        ("own_mass + load", "own_mass - load", "give a positive mass"),
        ("own_mass + load", "load * 9**9**9**9", "NaN or infinity"),
        ("unit: Hz", "unit: mm", "give a frequency in one of Hz"),
        ("unit: Hz", "unit: Hz, node: 1", "nodes from 0 to 0"),
        ("kind: deflection", "kind: trace", "lengthen `scene.duration`"),
    ],
)
def test_a_mistake_is_refused_with_its_remedy(filmed, tmp_path, old, new, message):
    shutil.copy(tmp_path / "light-2.csv", tmp_path / "copy.csv")
    with pytest.raises(ValueError, match=message):
        filmed(old, new)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (TRUE_ROWS[:1], "no row with heavy"),
        ([TRUE_ROWS[0], ("heavy", 2, "", 49)], "row 3: column decay is empty"),
        (
            [
                ("light", *truth(0.1)),
                ("light", *truth(0.1) + 0.1),
                ("heavy", *truth(0.1)),
                ("heavy", *truth(0.1) + 0.1),
            ],
            "same measurements",
        ),
    ],
)
def test_a_bad_table_is_refused(table, rows, message):
    with pytest.raises(InputError, match=f"experiment spring: .*{message}"):
        run(EXACT, spring=weighed(table, rows))


@pytest.mark.parametrize("written", ["2.0", "2"])
def test_a_case_may_be_named_by_a_whole_number_with_a_point(table, written):
    cases = weighed(table, TRUE_ROWS).cases
    rows = [(1.5, *truth(0.1)), (written, *truth(0.2))]
    spring = weighed(table, rows, cases={1.5: cases["light"], 2.0: cases["heavy"]})
    assert run(EXACT, spring=spring).outcome == "pass"


def test_one_column_may_give_both_the_uncertainty_and_the_floor(table):
    sag = {"kind": "deflection", "unit": "mm", "uncertainty": "decay", "floor": "decay"}
    light, _ = read_measurements(weighed(table, TRUE_ROWS, measurands={"sag": sag}))
    _, column, measured = truth(0.1)
    assert (light.value[0], light.stated, light.floor) == pytest.approx((measured, column, column))


def test_a_unit_in_a_header_must_match(table):
    spring = weighed(table, TRUE_ROWS)
    table.write_text(table.read_text().replace("sag", "sag (cm)"))
    with pytest.raises(InputError, match="headed cm, but the experiment says mm"):
        run(EXACT, spring=spring)


def test_with_no_experiment_nothing_was_compared():
    result = run(EXACT)
    assert result.outcome == "not-applicable"
    assert result.message == "not applicable: nothing here was compared with reality"


@pytest.mark.parametrize("verified", ["fail", "inconclusive", "not-applicable"])
def test_unverified_code_is_never_run(table, verified):
    idle = SimpleNamespace(card=EXACT.card, solve=None)
    use = IntendedUse(phenomena={"sag": {"importance": "high", "knowledge": "low"}})
    result = run(idle, verified, use, spring=weighed(table, TRUE_ROWS, phenomena=["sag"]))
    assert (result.outcome, result.uncovered) == ("inconclusive", ["sag"])
    assert [check.measured for check in result.checks] == [None] * 3


def test_without_a_requirement_e_is_reported_and_nothing_is_decided(table):
    rows = [TRUE_ROWS[0], ("heavy", *truth(0.2) + np.array([0, 0, 20]))]
    assert run(EXACT, spring=weighed(table, rows)).outcome == "fail"
    result = run(EXACT, spring=weighed(table, rows, requirement=None))
    assert result.outcome == "not-applicable"
    assert result.checks[2].measured == pytest.approx(20, rel=1e-3)
    assert [c.explained for c in result.experiments[0].comparisons] == [True, True, False]


def refuses(scene, dt, steps):
    raise Unsupported("too light")


@pytest.mark.parametrize(
    ("card", "simulate", "outcome", "message"),
    [
        ({"features": ["tethers"]}, None, "not-applicable", "needs force"),
        ({"envelope": {"speed": 0.1}}, None, "inconclusive", "left the declared envelope"),
        ({"envelope": {"displacement": 0.01}}, None, "inconclusive", "left the declared envelope"),
        ({"envelope": {"min_dt": 2**-8, "max_dt": 2**-8}}, None, "inconclusive", "does not allow"),
        ({}, refuses, "inconclusive", "too light"),
        ({}, lambda *a: Trajectory(*EXACT.simulate(*a), 1), "inconclusive", "clamp"),
        ({}, lambda *a: np.nan * np.array([*EXACT.simulate(*a)]), "inconclusive", "NaN"),
        ({}, lambda *a: 0 * np.array([*EXACT.simulate(*a)]), "inconclusive", "does not ring down"),
    ],
)
def test_an_experiment_beyond_the_solver_never_passes(table, card, simulate, outcome, message):
    adapter = SimpleNamespace(simulate=simulate or EXACT.simulate)
    solver = ParticleSolver(adapter, ParticleCard(**EXACT.card.model_dump() | card))
    result = run(solver, spring=weighed(table, TRUE_ROWS))
    assert {check.outcome for check in result.checks} == {outcome}
    assert message in result.message


def test_parameters_that_the_cases_leave_free_are_named(table):
    cases = weighed(table, TRUE_ROWS).model_dump()["cases"]
    cases["light"]["measurands"] = ["frequency", "decay"]
    result = run(EXACT, spring=weighed(table, TRUE_ROWS, cases=cases))
    assert result.outcome == "inconclusive"
    assert "do not determine own, k, c" in result.message


def test_the_records_import_nothing_heavy():
    modules = "seats.validation.result", "seats.sensitivity.result", "audit.accepted"
    code = (
        "".join(f"import council.{name};" for name in modules) + "import sys; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pandas", "scipy", "numba", "matplotlib"} & set(loaded)
