"""The bundled experiments, the control that must be rejected, and the seat as a voter."""

from dataclasses import replace
from datetime import date
from types import SimpleNamespace

import pytest
import yaml
from experiments import BUNDLED, DATA, EXACT, ROOT, TRUE_ROWS, bundled, needs_data, run, weighed
from pydantic import TypeAdapter

from council.audit.accepted import AcceptedFindings, review
from council.contract.examine import examine
from council.contract.particles.card import FixedPoint
from council.domains.particles.solver import ParticleSolver
from council.domains.particles.twins import stand_in
from council.report.plots.validation import plots
from council.seats.sensitivity.terms import scaled
from council.seats.validation.experiment import Experiment, IntendedUse
from council.seats.validation.result import Validation
from council.seats.validation.voting import voting_seat
from council.transports.load import bundled_card, open_solver

NAMES = ("silicone-beam", "ecoflex-linear", "ecoflex-cubic")


@pytest.fixture(scope="module")
def tissue():
    return open_solver(bundled_card("tissue"))


@pytest.fixture(scope="module")
def result(tissue):
    use = IntendedUse(**yaml.safe_load((BUNDLED / "intended-use.yaml").read_text()))
    found = run(tissue, use=use, **{name: bundled(name) for name in NAMES})
    return Validation.model_validate_json(found.model_dump_json())


def test_the_beam_agrees_with_an_independent_fit(result):
    beam = result.experiments[0]
    fitted = {each.name: each.value for each in beam.parameters}
    assert (fitted["beam_mass"], fitted["stiffness"]) == pytest.approx((0.0236, 55.8), rel=0.01)
    for c, (error, u) in zip(
        beam.comparisons, [(0.029, 0.024), (-0.77, 0.13), (-0.71, 0.4)], strict=True
    ):
        assert abs(c.error - error) < 1.5 * u
        assert c.u_val == pytest.approx(u, rel=0.3)


def test_that_fits_damper_explains_its_smaller_error_in_the_decay_rate():
    beam = bundled("silicone-beam").model_dump()
    del beam["parameters"]["damping"]
    beam["inputs"]["damping"] = 0.172
    decay = run(EXACT, beam=Experiment(**beam)).experiments[0].comparisons[1]
    assert decay.error == pytest.approx(-0.77, abs=0.05)
    assert decay.conformity.decision == "not conform"


def test_only_the_decay_rate_fails_and_the_bundled_file_accepts_it(result):
    assert {c.id: c.outcome for c in result.checks if c.outcome != "pass"} == {
        "silicone-beam.101g.decay-rate": "fail"
    }
    assert {check.limit_origin for check in result.checks} == {"convention"}
    file = yaml.safe_load((ROOT / "config/accepted.yaml").read_text())
    entries = TypeAdapter(AcceptedFindings).validate_python(file)["tissue"]
    reviews = review(entries, {"validation": result.checks}, date(2100, 1, 1))
    assert [each.status for each in reviews] == ["accepted"]


def test_the_linear_spring_stops_serving_past_thirty_percent_and_the_cubic_one_does_not(result):
    def decisions(experiment, strain):
        found = result.experiments[experiment].comparisons
        return {c.conformity.decision for c in found if c.measurand == f"load-{strain}"}

    assert decisions(1, 10) == decisions(1, 20) == decisions(2, 40) == {"conform"}
    assert decisions(1, 40) == decisions(1, 50) == {"not conform"}
    shares = [c.error / c.measured for c in result.experiments[1].comparisons]
    assert shares[2::5] == pytest.approx([-0.145] * 5, abs=0.05)
    assert shares[4::5] == pytest.approx([-0.5] * 5, abs=0.07)


def test_the_pyramid_and_the_pirt_show_what_is_left(result):
    assert result.pyramid == {
        "unit": ["ecoflex-linear", "ecoflex-cubic"],
        "benchmark": ["silicone-beam"],
        "subsystem": [],
        "system": [],
    }
    assert result.uncovered == [
        "bulging under contact",
        "vibration of living tissue",
        "following a moving anchor",
    ]


@needs_data
def test_a_viscous_model_of_a_pendulum_with_dry_friction_is_rejected(tissue):
    swing = [str(DATA / "experiments/pendulum-dry-friction/free_swing.csv")]
    node = {
        "mass": 1,
        "position": ["rest + offset", 0, 0],
        "velocity": ["speed", 0, 0],
        "tether": {"stiffness": "k", "damping": "c", "anchor": ["rest", 0, 0]},
    }
    guesses = {"rest": 3.14, "offset": -0.06, "speed": 0.2, "k": 64, "c": 0.3}
    pendulum = Experiment(
        recording={"time": "t_s", "value": "theta_rad", "unit": "rad"},
        scene={"duration": 8, "nodes": [node]},
        parameters={name: {"guess": guess} for name, guess in guesses.items()},
        measurands={"angle": {"kind": "trace", "unit": "mrad", "uncertainty": 0.157}},
        cases={
            "early": {"role": "calibration", "recordings": swing, "span": (60, 62.5)},
            "late": {"role": "validation", "recordings": swing, "span": (62.5, 68)},
        },
        requirement={"relative": 0.2},
    )
    found = run(tissue, pendulum=pendulum)
    [misfit], [late] = found.experiments[0].misfits, found.experiments[0].comparisons
    assert (misfit.error, late.error) == pytest.approx((0.6, 8.8), rel=0.15)
    assert (found.outcome, late.explained) == ("fail", False)
    assert all(plot.png() for plot in plots(found))


def votes(result, solver):
    return examine(voting_seat(result).plan(solver.card, "short"), solver)


def test_the_voter_is_cheap_keeps_its_ids_and_passes_its_parent(result, tissue):
    seat = voting_seat(result)
    runs = set()
    for trial in seat.plan(bundled_card("rk4"), "short"):
        runs.update(trial.runs)
    assert sum(run.steps for run in runs) <= 3000
    assert set(seat.features) == set().union(*(run.scene.features for run in runs))
    assert [(c.id, c.outcome) for c in votes(result, tissue)] == [
        (c.id, "pass") for c in result.checks
    ]


@pytest.mark.parametrize("twin", ["euler", "semi-implicit", "verlet", "rk4"])
def test_the_voter_is_quiet_on_other_correct_schemes(result, twin):
    checks = votes(result, open_solver(bundled_card(twin)))
    # At the parent's step, explicit Euler's own error hides the decay rate.
    expected = ["inconclusive"] if twin == "euler" else []
    assert [check.outcome for check in checks if check.outcome != "pass"] == expected


@pytest.mark.parametrize(
    ("change", "fired"),
    [
        (lambda s: scaled(s, "tether stiffness", 0.05), "silicone-beam.101g.frequency"),
        (lambda s: scaled(s, "spring stiffness", 0.05), "ecoflex-linear.EF30_0T-B.load-20"),
        (lambda s: scaled(s, "cubic stiffness", -1), "ecoflex-cubic.EF30_0T-B.load-20"),
        (lambda s: replace(s, force=0), "silicone-beam.101g.decay-rate"),
        (lambda s: scaled(s, "tether stiffness", 1e-4), None),
    ],
)
def test_the_voter_fires_when_e_moves_by_more_than_two_u_val(result, tissue, change, fired):
    faulty = SimpleNamespace(simulate=lambda scene, *rest: tissue.simulate(change(scene), *rest))
    failed = [
        c.id for c in votes(result, ParticleSolver(faulty, tissue.card)) if c.outcome == "fail"
    ]
    assert fired in failed if fired else not failed


def test_the_voter_is_quiet_on_a_correct_solver_in_coarse_numbers(result, tissue):
    numbers = FixedPoint(position=2**-14, velocity=2**-12)
    twin = stand_in(tissue.card.model_copy(update={"numbers": numbers}))
    outcomes = {check.outcome for check in votes(result, twin)}
    assert "pass" in outcomes
    assert "fail" not in outcomes


def test_a_figure_between_two_nodes_is_allowed_a_quantum_too(tmp_path):
    declared = weighed(tmp_path / "rows.csv", TRUE_ROWS).model_dump()
    declared["scene"]["nodes"] += ({"mass": 1, "tether": {"stiffness": 1}},)
    declared["measurands"]["sag"]["relative_to"] = 1
    found = run(EXACT, weighed=Experiment.model_validate(declared))
    card = EXACT.card.model_copy(update={"numbers": FixedPoint(position=1e-3)})
    sag = votes(found, ParticleSolver(EXACT.adapter, card))[-1]
    assert sag.limit == pytest.approx(2 * (1 + found.checks[-1].details["u_val"] ** 2) ** 0.5)


def test_each_experiment_has_its_two_plots(result):
    expected = []
    for name in NAMES:
        expected += [f"validation-{name}", f"budget-{name}"]
    assert [plot.name for plot in plots(result)] == expected
