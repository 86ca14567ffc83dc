from pathlib import Path

import numpy as np
import pytest
from adapters import busy_scene, findings, library, needs_cc, template

from council.solvers.isolated import isolated
from council.solvers.load import bundled_card, open_solver
from council.solvers.selftest import self_test

FIXED_POINT = (Path(__file__).parent / "fixed_point.c").read_text()


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", ["python", pytest.param("c", marks=needs_cc), "command"])
def test_a_template_runs_as_it_is_and_passes(name):
    card = template(name)
    scene = busy_scene(card.features)
    expected = open_solver(bundled_card("semi-implicit")).simulate(scene, 0.01, 100)
    with isolated(card) as solver:
        np.testing.assert_allclose([*solver.simulate(scene, 0.01, 100)], [*expected], atol=1e-12)
        assert {check.outcome for check in self_test(solver)} == {"pass"}
        assert not findings(solver)


def fixed_point_findings(flags):
    numbers = {"position": 2.0**-32, "velocity": 2.0**-32}
    card = library(FIXED_POINT, flags, numbers=numbers, features=["tethers", "force"])
    with isolated(card) as solver:
        return findings(solver, "standard")


@needs_cc
def test_a_rounding_fault_in_fixed_point_c_is_flagged_and_passes_once_mended():
    assert fixed_point_findings("-DFAULT")["metamorphic/reflection"].outcome == "fail"
    assert not fixed_point_findings("")
