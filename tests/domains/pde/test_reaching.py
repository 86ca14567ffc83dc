"""A PDE code in Python, C and a command, from its template to its verdict."""

import re
import runpy
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from adapters import needs_cc
from integrators import checks, findings
from pde_codes import card_of, code
from projects import edit, run, write

from council.domains.pde.card import PdeCard
from council.domains.pde.scenes import draw, scenes
from council.domains.pde.selftest import self_test
from council.domains.pde.solver import PdeSolver, PosedProblem
from council.domains.pde.study import PdeStudy
from council.errors import SolverError, Unsupported
from council.jobs.config import read_project
from council.jobs.files import HOME
from council.report.verdict import Verdict
from council.transports.build import build
from council.transports.isolated import isolated

MANUAL = (HOME / "docs" / "pde.md").read_text("utf-8")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def a_run(card):
    study = PdeStudy.of(card, "short", draw(card, scenes(card)[0], "test"))
    return replace(study.runs[1], may_fail=False)


@pytest.mark.parametrize("name", ["pde", pytest.param("pde-c", marks=needs_cc), "pde-command"])
def test_each_template_passes(name):
    assert not run(".", "init", ".", "--template", name).returncode
    card = read_project().subject("mine").card
    build(card)
    with isolated(card) as solver:
        assert not findings(solver, "short")


def test_the_data_broadcast_and_a_wall_ignores_its_normal_coordinate():
    problem = PosedProblem(a_run(card_of("explicit_2d")))
    x, y = np.linspace(0, 1, 3)[:, None], np.linspace(0, 1, 4)
    source, wall = problem.source["u"], problem.boundary["x+"].value["u"]
    assert source(x, y, 0.1).shape == (3, 4)
    assert source(x, y, t=0.1)[1, 3] == pytest.approx(source(0.5, 1, 0.1))
    assert np.allclose(wall(x, y, 0.1), wall(1, y, 0.1))
    with pytest.raises(TypeError, match=r"take the arguments \(x, y, t\)"):
        source(x, y)


X, Y = np.meshgrid(np.linspace(0, 1, 16), np.linspace(0, 1, 12), indexing="ij")


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (X, r'returned ndarray; it must return \{"u": \(\(x, y\), values\)\}'),
        ({"v": ((X, Y), X)}, "returned no field u"),
        ({"u": X}, "there must be coordinates, values"),
        ({"u": ((X,), X)}, "1 arrays of coordinates for 2 axes"),
        ({"u": ((X.T, Y.T), X)}, r"\(12, 16\) do not broadcast to the values' \(16, 12\)"),
        ({"u": ((X, Y), X, 0 * X)}, "with a sum above zero"),
        ({"u": ((X, Y), X + 0j)}, "take their real part"),
        ({"u": ((X - 0.1, Y), X)}, "leave ghost cells out"),
        ({"u": ((X[[0, -1]], Y[:2]), X[:2])}, "has no point in 36 of the 48 blocks"),
    ],
)
def test_a_wrong_answer_stops_at_the_self_test(answer, words):
    with pytest.raises(SolverError, match=words):
        self_test(PdeSolver(lambda *_: answer, card_of("poisson_cg")))


@pytest.mark.parametrize(
    ("line", "error", "words"),
    [
        ('{"unsupported": "no"}', Unsupported, "no"),
        ('{"ask": "source", "field": "v", "points": [[0]]}', SolverError, "the `field` 'v'"),
        ('{"ask": "boundary", "field": "u", "side": "x"}', SolverError, "the `side` 'x'"),
        ('{"ask": "initial", "field": "u", "points": [[0, 1]]}', SolverError, "list of 1 coord"),
        ("{}", SolverError, "its answer has no `fields`"),
    ],
)
def test_a_command_that_breaks_the_protocol_is_told_how(line, error, words):
    write(".", {"a.py": f"import sys\nfor _ in sys.stdin:\n    print({line!r}, flush=True)\n"})
    update = {"python": None, "command": [sys.executable, "a.py"]}
    card = card_of("upwind").model_copy(update=update)
    with isolated(card) as solver, pytest.raises(error, match=words):
        solver.solve(a_run(card))


def test_the_manual_lists_every_key_and_every_check():
    shared = (HOME / "docs" / "solvers.md").read_text("utf-8")
    for key in PdeCard.model_fields:
        assert f"`{key}" in MANUAL + shared
    for id in checks(code("upwind"), "short"):
        assert f"`{id.partition('/')[2]}`" in MANUAL


@pytest.mark.parametrize(
    ("name", "module"), [("py-pde", "pde"), ("fipy", "fipy"), ("scikit-fem", "skfem")]
)
def test_the_example_adapters_pass(name, module, monkeypatch):
    pytest.importorskip(module)
    monkeypatch.chdir(HOME / "examples/pde")
    card = read_project().subject(name).card
    assert not findings(PdeSolver(runpy.run_path(card.python)["solve"], card), "short")


def test_the_manuals_example_goes_from_a_finding_to_its_plots_and_its_replay():
    text, config = (
        re.search(f"```{kind}\n(.*?)```", MANUAL, re.S)[1] for kind in ("python", "yaml")
    )
    write(".", {"solver.py": text, "config/config.yaml": config})
    card = read_project().subject("mine").card
    assert not findings(PdeSolver(runpy.run_path("solver.py")["solve"], card))
    edit("solver.py", "D * (east", "1.03 * D * (east")
    assert run(".", "check", "mine").returncode == 1
    check = Verdict.read(Path("results/mine/verdict.json")).checks()["manufactured/limit"]
    assert check.message.startswith(re.search(r"^> (.*)", MANUAL, re.M)[1])
    assert len(check.figures) == 2
    replayed = run(".", "replay", "mine", "manufactured/limit", "--save", "u.csv")
    assert "as the solver is now (fail)" in replayed.stdout
    assert Path("u.csv").read_text().startswith("x,u,exact u\n")


def test_a_full_run_grades_every_seat_and_catches_the_planted_faults():
    write(".", {"config/config.yaml": "solvers: {fin: {bundled: fin}}\nmutation: {steps: 8e5}\n"})
    done = run(".", "run", "--cores", "1")
    assert not done.returncode, done.stderr
    verdict = Verdict.read(Path("results/fin/verdict.json"))
    assert (verdict.outcome, verdict.grade) == ("pass", "CALIBRATED")
    assert verdict.faults.caught >= 0.95 * verdict.faults.faulty > 20
    assert verdict.power.council.rejected.count == 0
