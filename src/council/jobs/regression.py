"""A finding as a pytest test: what writes the test, and what the test calls."""

from __future__ import annotations

import os
import pprint
import textwrap
from contextlib import closing
from pathlib import Path
from typing import Any

from council.contract import parts
from council.contract.check import Check
from council.contract.examine import examine
from council.contract.run import BaseRun
from council.contract.solver import Solver
from council.diagnosis.records import SELF_TEST, Case
from council.diagnosis.shrink import judge_case
from council.errors import InputError
from council.jobs.config import load_solver, read_project
from council.jobs.voters import open_seat
from council.transports.load import reference
from council.words import printable

_WIDTH = 96  # of the test's lines
_TEST = '''\
"""A finding of the council's, as a test."""

from pathlib import Path

import council

{comment}
{data}PROJECT = Path(__file__).resolve().parent / {project!r}


def test_the_finding_is_mended(monkeypatch):
    monkeypatch.chdir(PROJECT)
    check = council.{call}
    assert check.outcome == "pass", check.message
'''


def check_case(solver: str, case: dict[str, Any]) -> Check:
    """Judge the config's solver of that name on a small case, against the reference."""
    with closing(load_solver(solver)) as opened:
        parts.cases(opened.card)  # its problems can be read only once it is loaded
        return judged_case(opened, parts.adapters(opened.card).read_run(case))


def check_scene(solver: str, finding: str, scene: str) -> Check:
    """Put the config's solver of that name to one check, SEAT/CHECK, on one of its scenes."""
    seat, _, id = finding.partition("/")
    own_seats = read_project().seats
    with closing(load_solver(solver)) as opened:
        check = judged_scene(opened, str(own_seats.get(seat, seat)), id, scene)
    if check is None:
        raise InputError(f"{finding} no longer has the scene {scene!r}; write the test again")
    return check


def judged_case(solver: Solver, run: BaseRun) -> Check:
    cases = parts.cases(solver.card)
    if cases is None:
        raise InputError(
            f"`domain: {solver.card.domain}` has no small cases; check the solver again"
        )
    return judge_case(cases, solver, run)


def judged_scene(solver: Solver, seat: str, id: str, scene: str) -> Check | None:
    """None where the card's plan no longer has it."""
    card = solver.card
    if seat == SELF_TEST:
        checks = [check for check in parts.selftest(card).self_test(solver) if check.id == id]
    else:
        planned = open_seat(seat, card.domain).plan(card, card.effort)
        trials = [trial for trial in planned if (trial.id, trial.scene) == (id, scene)]
        checks = examine(trials, solver, reference, replays=False)
    return checks[0] if checks else None


def require_free(path: Path) -> None:
    if os.path.lexists(path):
        raise InputError(f"{path} exists already; give another name for the test")
    if path.suffix != ".py" or not path.parent.is_dir():
        raise InputError(f"cannot write a test to {path}; give a .py file in a folder that exists")


def write_test(path: Path, solver: str, finding: str, check: Check, case: Case | None) -> None:
    """Of the small case, if there is one; or else of the check on its own scene."""
    told = [f"On {check.scene}: {check.message}"]
    data = ""
    call = f"check_scene({solver!r}, {finding!r}, {check.scene!r})"
    if case:
        told = [f"On {case.scene}: {case.message}"]
        told += [f"{name}: {text}" for name, text in case.parameters.items()]
        data = f"CASE = {pprint.pformat(case.run, width=_WIDTH, compact=True, sort_dicts=False)}\n"
        call = f"check_case({solver!r}, CASE)"
    lines = []
    for text in told:
        lines += textwrap.wrap(printable(text), _WIDTH, initial_indent="# ", subsequent_indent="# ")
    project = os.path.relpath(Path.cwd(), path.resolve().parent)
    with path.open("x", encoding="utf-8") as file:
        file.write(_TEST.format(comment="\n".join(lines), data=data, project=project, call=call))
