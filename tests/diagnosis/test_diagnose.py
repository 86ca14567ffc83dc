"""From failed checks to a small case and a line, through the launcher."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest
from projects import files_in, write

from council.contract.card import read_card
from council.contract.examine import examine
from council.diagnosis import gates, search
from council.diagnosis.diagnose import diagnose
from council.diagnosis.explain import explain, failures
from council.diagnosis.listing import suspects
from council.jobs.voters import open_seat
from council.launcher import inside
from council.launcher.launch import launch
from council.modules import PACKAGE
from council.transports.load import open_solver, reference


def template(domain, name):
    return (PACKAGE / "domains" / domain / "templates" / name / "solver.py").read_text("utf-8")


SPRINGS = template("particles", "python")
PARTICLES = {"order": 1, "features": ["springs"]}
RK4 = template("ode", "ode")
ODE = {"domain": "ode", "order": 4}
PDE = {
    "domain": "pde",
    "equations": {"u": "dt(u) + a*dx(u) - D*laplacian(u)"},
    "box": {"x": [0, 1]},
    "parameters": {"a": [-1, 1], "D": [0.05, 0.5]},
    "boundaries": ["neumann"],
    "order": {"space": 2, "time": 2},
    "max_dt": "0.4*h**2/D",
}


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(search, "BUDGET", search.BUDGET / 4)


def faulty(text, old, new):
    assert text.count(old) == 1
    return text.replace(old, new)


def examined(keys, files, name):
    """One seat's short plan stands for the whole council."""
    write(".", files)
    card = read_card({"python": "mine.py"} | keys)
    seat = open_seat(name, card.domain)
    short = replace(seat, plan=lambda card, _: seat.plan(card, "short"))
    checks = {name: examine(short.plan(card, ""), open_solver(card), reference)}
    failed = failures(checks, [])
    assert failed
    return card, {name: short}, checks, failed


def diagnosed(keys, files, seat="manufactured"):
    card, *found = examined(keys, files, seat)
    before = files_in(".")
    with launch(lambda: diagnose(card, *found, inside.compiled())) as done:
        assert files_in(".") == before
        return done.value.diagnosis, suspects(card, done.value.leads)


def added(suspect):
    return suspect.edit.split("\n")[-1].removeprefix("+").strip()


def test_a_wrong_sign_is_shrunk_to_a_damper_and_found_on_its_line():
    text = faulty(SPRINGS, "+ springs.damping", "- springs.damping")
    diagnosis, (first, *_) = diagnosed(PARTICLES, {"mine.py": text}, "differential")
    assert diagnosis.case.scene == "2 nodes with a damper (no stiffness)"
    assert "without damping in the springs" in diagnosis.case.vanishes
    assert diagnosis.motion
    assert (first.file, first.evidence) == ("mine.py", "all-checks")
    assert text.split("\n")[first.line - 1].strip() == first.code
    assert added(first).endswith("+ springs.damping * opening")


def test_a_zero_that_the_fault_needs_is_told_from_one_that_it_does_not():
    text = faulty(SPRINGS, "springs.damping * opening", "springs.damping * opening * stiff")
    text = faulty(text, "    tension =", "    stiff = springs.stiffness > 0\n    tension =")
    card, _, _, failed = examined(PARTICLES, {"mine.py": text}, "differential")
    case = explain(open_solver(card), failed).diagnosis.case
    assert "a damper (no stiffness)" in case.scene
    assert "with stiffness in the springs too" in case.vanishes


def test_a_mistyped_number_is_fitted_in_another_file_and_no_edit_harms_a_file():
    harm = "    if len(times) < 0:\n        os.remove('notes.txt')\n    y[0] ="
    text = faulty(RK4, "h / 6 * (", "h * WEIGHT * (")
    text = "import os\nfrom weights import WEIGHT\n" + faulty(text, "    y[0] =", harm)
    files = {"mine.py": text, "weights.py": "\nWEIGHT = 37 / 232\n", "notes.txt": "mine"}
    diagnosis, found = diagnosed(ODE, files)
    assert (diagnosis.lead, diagnosis.case.scene) == ("manufactured/order-conditions", "y' = −y")
    assert (found[0].file, found[0].line, added(found[0])) == ("weights.py", 2, "WEIGHT = 37 / 222")


def test_a_pde_codes_wall_is_found():
    text = faulty(template("pde", "pde"), "near + h * value", "near - h * value")
    _, (first, *_) = diagnosed(PDE, {"mine.py": text})
    assert added(first) == "return near + h * value"


def test_numba_code_that_is_too_slow_as_python_faces_the_gates_compiled(monkeypatch):
    monkeypatch.setattr(gates, "COMPILE", 1)
    stage = "@numba.njit(cache=True)\ndef stage(y, h, k):\n    return y - h * k\n"
    text = "import numba\n" + faulty(RK4, "y[n] + h * k3", "stage(y[n], h, k3)") + stage
    _, found = diagnosed(ODE, {"mine.py": text})
    assert "return y + h * k" in map(added, found)


def test_with_no_cure_no_line_is_named_and_the_result_repeats():
    euler = faulty(RK4, "h / 6 * (k1 + 2 * k2 + 2 * k3 + k4)", "h * k1")
    files = {
        "mine.py": "\n".join(line for line in euler.split("\n") if "= problem.f(t +" not in line)
    }
    diagnosis, found = diagnosed(ODE, files)
    assert not found and "found none that mends it" in diagnosis.search
    assert diagnosis.case and diagnosed(ODE, files)[0] == diagnosis


def test_a_librarys_traceback_is_kept_and_its_line_is_named():
    text = faulty(SPRINGS, "    i, j = springs.pairs.T\n", "    i, j = ends(springs, len(x))\n")
    text += "\n\ndef ends(springs, n):\n"
    text += "    return (springs.pairs.T * np.linalg.inv([[float(n < 20)]])).astype(int)\n"
    card, *found = examined(PARTICLES, {"mine.py": text}, "differential")
    (check,) = found[-1].values()
    assert "_linalg.py" in check.traceback and check.traceback.endswith("Singular matrix")
    assert str(PACKAGE) not in check.traceback
    with launch(partial(diagnose, card, *found, Path("unused"))) as done:
        assert done.value.diagnosis.case.scene == "20 free nodes"
        assert suspects(card, done.value.leads)[0].line == len(text.splitlines())


def test_an_edit_that_ends_its_process_costs_that_edit_alone():
    fatal = "    if len(times) < 0:\n        os._exit(1)\n    y[0] ="
    text = "import os\n" + faulty(faulty(RK4, "h * k3", "h * k2"), "    y[0] =", fatal)
    _, (first, *_) = diagnosed(ODE, {"mine.py": text})
    assert added(first).endswith("h * k3)")


def test_a_search_that_breaks_costs_no_finding(monkeypatch):
    monkeypatch.setattr(search._Search, "run", lambda _: 1 / 0)
    diagnosis, found = diagnosed(ODE, {"mine.py": faulty(RK4, "h * k3", "h * k2")})
    assert diagnosis.case and "broke off" in diagnosis.search and not found


BASHFORTH = """\
import numpy as np


def solve(problem, times):
    h, ys, rates = times[1] - times[0], [problem.y0], []
    for t in times[:-1]:
        y = ys[-1]
        rates.append(problem.f(t, y))
        if len(rates) < 2:
            ys.append(y + h * problem.f(t + h / 2, y + h / 2 * problem.f(t, y)))
        else:
            ys.append(y + h * (3 * rates[-1] - rates[-2]) / 2)
    return np.array(ys)
"""
MULTISTEP = {"domain": "ode", "order": 2, "hidden_state": True}


def test_exchanged_history_is_put_back_rather_than_switched_off():
    text = faulty(BASHFORTH, "rates[-1] - rates[-2]", "rates[-2] - rates[-1]")
    _, found = diagnosed(MULTISTEP, {"mine.py": text})
    assert added(found[0]) == "ys.append(y + h * (3 * rates[-1] - rates[-2]) / 2)"
    assert {suspect.line for suspect in found} == {12}


def test_a_cure_goes_before_an_edit_that_leaves_all_steps_to_the_starter():
    early = "        y = ys[-1]\n        rates.append(problem.f(t, y))\n"
    text = faulty(BASHFORTH, early, "        y = ys[-1]\n")
    text = faulty(text, "[problem.y0], []", "[problem.y0], [problem.f(times[0], problem.y0)]")
    text = faulty(text, "    return", "        rates.append(problem.f(t, ys[-1]))\n    return")
    _, (first, *_) = diagnosed(MULTISTEP, {"mine.py": text})
    assert added(first) == "rates.append(problem.f(t + h, ys[-1]))"


def test_an_edit_that_only_switches_the_faulty_line_off_says_so():
    text = faulty(BASHFORTH, "(3 * rates[-1] - rates[-2]) / 2", "rates[-1]")
    _, (first, second, *_) = diagnosed(MULTISTEP, {"mine.py": text})
    assert first.edit and first.line != 12
    assert (second.line, second.evidence, second.edit) == (12, "bypassed", None)
