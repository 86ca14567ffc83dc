import math

import numpy as np
import pytest
from experiments import EXACT, TRUE_ROWS, run, truth, weighed

from council.seats.validation.experiment import Experiment
from council.transports.load import bundled_card, open_solver


def test_the_true_model_lies_within_two_u_val_about_95_percent_of_the_time(tmp_path):
    rng, inside = np.random.default_rng(0), []
    noise, spreads = np.array([0.005, 0.01, 0.1]), {"g": 0.03, "light": 5e-4, "heavy": 1e-3}
    stated = {"g": 9.8, "light": 0.1, "heavy": 0.2}
    inputs = {name: {"value": stated[name], "uncertainty": u} for name, u in spreads.items()}
    for _ in range(400):
        real = {name: rng.normal(stated[name], u) for name, u in spreads.items()}
        rows = [(c, *rng.normal(truth(real[c], g=real["g"]), noise)) for c in ("light", "heavy")]
        [result] = run(EXACT, spring=weighed(tmp_path / "t.csv", rows, inputs=inputs)).experiments
        inside.append([abs(c.error) <= 2 * c.u_val for c in result.comparisons])
    shares = np.mean(inside, axis=0)
    assert shares.shape == (3,)
    print("within 2 u_val:", shares)
    assert ((shares >= 0.92) & (shares <= 0.98)).all()


def test_calibration_recovers_the_truth_and_its_uncertainty_reaches_u_input(tmp_path):
    [result] = run(EXACT, spring=weighed(tmp_path / "t.csv", TRUE_ROWS, draws=256)).experiments
    assert [p.value for p in result.parameters] == pytest.approx([0.05, 40, 0.4], rel=1e-4)
    sag = result.comparisons[2]
    # Twice the load doubles the calibration's sag, and so its uncertainty.
    assert (sag.u_input_first_order, sag.u_d) == pytest.approx((0.2, 0.1), rel=1e-3)
    assert sag.u_input == pytest.approx(0.2, rel=0.03)
    assert sag.input_interval == pytest.approx((-0.39, 0.39), abs=0.06)
    assert sag.u_val == pytest.approx(math.hypot(sag.u_num, sag.u_input, sag.u_d))


def test_an_input_shared_with_the_calibration_cancels(tmp_path):
    inputs = {"g": {"value": 9.8, "uncertainty": 0.1}, "light": 0.1, "heavy": 0.2}
    [result] = run(EXACT, spring=weighed(tmp_path / "t.csv", TRUE_ROWS, inputs=inputs)).experiments
    assert result.comparisons[2].u_input_first_order == pytest.approx(0.2, rel=1e-3)


def test_repeats_give_the_standard_error_and_few_degrees_of_freedom(tmp_path):
    rows = [TRUE_ROWS[0], *(("heavy", *truth(0.2) + shift) for shift in (-3, 0, 3))]
    sag = run(EXACT, spring=weighed(tmp_path / "t.csv", rows)).experiments[0].comparisons[2]
    assert sag.u_d == pytest.approx(math.hypot(3**0.5, 0.1))
    assert (sag.repeats, sag.degrees_of_freedom) == (3, pytest.approx(2.07, abs=0.01))


@pytest.mark.parametrize("scheme", ["euler", "semi-implicit", "heun"])
def test_u_num_covers_the_steps_error_with_and_without_calibration(tmp_path, scheme):
    solver = open_solver(bundled_card(scheme))
    fitted = weighed(tmp_path / "t.csv", TRUE_ROWS)
    known = fitted.model_copy(
        update={
            "parameters": {},
            "inputs": fitted.inputs | {"own": 0.05, "k": 40, "c": 0.4},
            "cases": {"heavy": fitted.cases["heavy"]},
        }
    )
    after, alone = (e.comparisons[:2] for e in run(solver, a=fitted, b=known).experiments)
    assert all(abs(c.error) <= 2 * c.u_num for c in after + alone)
    # Heun's two leading errors in a decay rate are alike here, which earns the doubtful factor.
    low, high = (3, 10) if scheme == "heun" else (1, 1.2)
    assert low < alone[1].u_num / abs(alone[1].error) < high


def test_nothing_is_decided_finer_than_the_definition_allows(tmp_path):
    spring = weighed(tmp_path / "t.csv", TRUE_ROWS).model_dump()
    spring["measurands"]["sag"]["floor"] = 3
    result = run(EXACT, spring=Experiment(**spring))
    assert [check.outcome for check in result.checks] == ["pass", "pass", "inconclusive"]
    assert result.checks[2].details["guard_band"] == 6
