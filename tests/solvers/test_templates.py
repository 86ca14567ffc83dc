import json
from pathlib import Path

import numpy as np
import pytest
from adapters import TEMPLATES, busy_scene, findings, isolated, needs_cc, template
from projects import SEATS, edit, project, rerun, run, stored

from council.domains.particles.selftest import self_test
from council.transports.load import bundled_card, open_solver

FIXED_POINT = (Path(__file__).parent / "fixed_point.c").read_text()
FIXED_POINT_CARD = f"""\
  fixed:
    library: fixed.so
    build: cc -O2 -shared -fPIC -o fixed.so fixed.c -lm
    sources: [fixed.c, council.h]
    order: 1
    numbers: {{position: {2.0**-32}, velocity: {2.0**-32}}}
    features: [tethers, force]
"""


@pytest.fixture(autouse=True)
def directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", ["python", pytest.param("c", marks=needs_cc), "command"])
def test_a_template_runs_as_it_is_and_passes(name):
    card = template(name)
    scene = busy_scene(card.features)
    expected = open_solver(bundled_card("semi-implicit")).simulate(scene, 0.01, 100)
    with isolated(card) as solver:
        np.testing.assert_allclose([*solver.simulate(scene, 0.01, 100)], [*expected], atol=1e-12)
        assert {check.outcome for check in self_test(solver)[:-1]} == {"pass"}
        assert not findings(solver)


@needs_cc
def test_a_rounding_fault_in_c_is_flagged_and_its_mending_reruns_only_that_solver(tmp_path):
    header = (TEMPLATES / "c" / "council.h").read_text()
    files = {"council.h": header, "fixed.c": "#define FAULT\n" + FIXED_POINT}
    project(tmp_path, more=FIXED_POINT_CARD, **files)
    assert run(tmp_path, "check", "mine").returncode == 0
    assert run(tmp_path, "check", "fixed").returncode == 1
    verdict = json.loads(Path("results/fixed/verdict.json").read_text())
    outcomes = {
        check["id"]: check["outcome"] for check in verdict["seats"]["metamorphic"]["checks"]
    }
    assert outcomes["reflection"] == "fail"

    before = stored(tmp_path)
    edit("fixed.c", "#define FAULT\n", "")
    assert [run(tmp_path, "check", name).returncode for name in ("fixed", "mine")] == [0, 0]
    assert rerun(before, tmp_path) >= SEATS
    assert {path.parts[2] for path, _ in stored(tmp_path).items() - before.items()} == {"fixed"}
