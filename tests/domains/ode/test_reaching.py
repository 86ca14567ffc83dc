"""An integrator in Python, C and a command, from its template to its verdict."""

import re
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from adapters import needs_cc
from integrators import checks, findings, integrator
from projects import edit, run, write

from council.domains.ode.card import OdeCard
from council.domains.ode.planning import stepped
from council.domains.ode.selftest import self_test
from council.domains.ode.solver import OdeSolver
from council.domains.ode.systems import Pair
from council.errors import InputError, Runaway, SolverError, Unsupported
from council.jobs.config import read_project
from council.jobs.files import HOME
from council.report.verdict import Verdict
from council.transports.build import build
from council.transports.isolated import isolated

RUN = stepped(OdeCard(python="a.py", order=4), Pair(), Pair().start(), np.linspace(0, 1, 9))
MANUAL = (HOME / "docs" / "ode.md").read_text("utf-8")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def template(name):
    assert not run(".", "init", ".", "--template", name).returncode
    card = read_project().subject("mine").card
    build(card)
    return card


@pytest.mark.parametrize("name", ["ode", pytest.param("ode-c", marks=needs_cc), "ode-command"])
def test_each_template_passes_and_is_stopped_by_the_count_of_its_calls(name):
    with isolated(template(name)) as solver:
        with pytest.raises(Runaway, match="called f over 5 times"):
            solver.solve(replace(RUN, most_calls=5))
        answer = solver.solve(replace(RUN, record=True))
        assert np.allclose(answer.y, integrator("rk4").solve(RUN).y, atol=1e-14)
        assert answer.calls == len(answer.log) == 32
        assert not findings(solver, "short")


@pytest.mark.parametrize(
    ("line", "error", "words"),
    [
        ('{"unsupported": "no"}', Unsupported, "no"),
        ('{"ask": "g", "t": 0, "y": [1, 2]}', SolverError, "ask: Input should be 'f'"),
        ('{"ask": "f", "t": 0, "y": [1]}', SolverError, r"a y of shape \(1,\), and needs \(2,\)"),
        ('{"y": [[1, 2]]}', SolverError, r"it must be \(9, 2\)"),
        ("{}", SolverError, "its answer has no `y`"),
    ],
)
def test_a_command_that_breaks_the_protocol_is_told_how(line, error, words):
    write(".", {"a.py": f"import sys\nfor _ in sys.stdin:\n    print({line!r}, flush=True)\n"})
    card = OdeCard(command=[sys.executable, "a.py"], order=1)
    with isolated(card) as solver, pytest.raises(error, match=words):
        solver.solve(RUN)


@pytest.mark.parametrize(
    ("solve", "words"),
    [
        (lambda p, times: np.zeros((2, len(times))), "a row for each time"),
        (lambda p, times: np.zeros((len(times), 2)), "row 0 must be problem.y0.*update in place"),
        (
            lambda p, times: p.f(p.y0, times[0]),
            r"test_reaching.py:\d+: .*the arguments are \(t, y\)",
        ),
    ],
)
def test_a_broken_adapter_stops_at_the_self_test(solve, words):
    with pytest.raises(SolverError, match=words):
        self_test(OdeSolver(solve, OdeCard(python="a.py", order=1)))


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("domain: odes", "solvers.a.domain: there is no domain 'odes'; choose from particles, ode"),
        ("domain: ode", "give the `order`"),
        ("domain: ode, order: 2, dense_order: 2", "`dense_order` is for a solver with `adaptive"),
        ("domain: ode, order: 2, stabilty: A", "did you mean `stability`"),
        ("domain: ode, order: 2, features: [springs]", "`domain: ode` has no feature springs"),
        ("domain: ode, order: 2, experiments: [silicone-beam]", "is for `domain: particles`"),
    ],
)
def test_a_bad_card_is_refused_with_its_remedy(keys, words):
    write(".", {"config/config.yaml": f"solvers:\n  a: {{python: a.py, {keys}}}\n"})
    with pytest.raises(InputError, match=re.escape(words)):
        read_project()


def test_the_manual_lists_every_key_and_every_check():
    shared = (HOME / "docs" / "solvers.md").read_text("utf-8")
    for key in OdeCard.model_fields:
        assert f"`{key}" in MANUAL + shared
    for id in checks(integrator("rk4"), "short"):
        assert f"`{id.partition('/')[2]}`" in MANUAL


def test_the_manuals_example_goes_from_a_pass_to_a_finding_and_its_replay():
    code, config = (
        re.search(f"```{kind}\n(.*?)```", MANUAL, re.S)[1] for kind in ("python", "yaml")
    )
    write(".", {"solver.py": code, "config/config.yaml": config})
    assert run(".", "check", "mine").returncode == 0
    edit("solver.py", "problem.f(t + h,", "problem.f(t,")
    assert run(".", "check", "mine").returncode == 1
    verdict = Verdict.read(Path("results/mine/verdict.json"))
    quoted = " ".join(re.findall(r"^> (.*)", MANUAL, re.M))
    assert verdict.checks()["manufactured/order-conditions"].message == quoted
    assert "needs an experiment" in verdict.seats.sensitivity.note
    replayed = run(".", "replay", "mine", "manufactured/order-conditions", "--save", "y.csv")
    assert "as the solver is now (fail)" in replayed.stdout
    assert Path("y.csv").read_text().startswith("t,y0,y1,y2\n")
    refusing = "import council\ndef solve(problem, times):\n    raise council.Unsupported('no')\n"
    write(".", {"solver.py": refusing})
    refused = run(".", "replay", "mine", "manufactured/order-conditions", "--save", "z.csv")
    assert "(inconclusive): The solver refused the scene: no" in " ".join(refused.stdout.split())
    assert "so z.csv was not written" in refused.stdout


def test_a_full_run_grades_every_seat_and_catches_the_planted_faults():
    template("ode")
    with Path("config/config.yaml").open("a") as config:
        config.write("mutation: {steps: 600000}\n")
    done = run(".", "run", "--cores", "1")
    assert not done.returncode, done.stderr
    verdict = Verdict.read(Path("results/mine/verdict.json"))
    assert (verdict.outcome, verdict.grade) == ("pass", "CALIBRATED")
    assert verdict.faults.caught >= 0.95 * verdict.faults.faulty > 20
    assert verdict.power.council.rejected.count == 0
    (figure,) = verdict.agreement.figures
    assert [curve.label for curve in figure.curves] == verdict.agreement.engines
