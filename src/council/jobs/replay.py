"""Run again the one scene behind a finding, on the solver as it is now."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from rich.console import Console
from rich.table import Table

from council.contract import parts
from council.contract.card import Card
from council.contract.check import Check, Figure
from council.contract.run import BaseRun, Solution
from council.diagnosis.records import CASE
from council.errors import InputError, SolverError, Unsupported
from council.jobs import regression
from council.jobs.files import COMPILED
from council.jobs.launching import launched
from council.report.verdict import Verdict
from council.transports.isolated import isolated
from council.words import printable

SHOWN_ROWS = 9
LONGEST_REFERENCE = 5000  # steps, past which it takes too long to compute; a convention


class Replayed(NamedTuple):
    now: Check | None
    solution: Solution | None  # None where the solver breaks or refuses
    true: Solution | None


def replay(
    card: Card,
    own_seats: Mapping[str, Path],
    verdict: Verdict,
    finding: str | None,
    save: Path | None,
    test: Path | None = None,
) -> None:
    """With no `finding`, it takes the smallest case that was found, or else the first finding."""
    if verdict.card.domain != card.domain:
        raise InputError(
            f"the verdict is for `domain: {verdict.card.domain}`; check the solver again"
        )
    checks = _replayable(verdict)
    finding = finding or next(iter(checks), "")
    if finding not in checks:
        raise InputError(_refusal(verdict, finding, list(checks)))
    then: Any = checks[finding]
    parts.cases(card)  # its problems can be read only once it is loaded
    run = parts.adapters(card).read_run(then.replay)
    wording = parts.wording(card)
    header = ",".join(wording.whole(run, run.blank()).header)
    if save and save.exists() and not _is_saved(save, header):
        raise InputError(f"{save} exists, and is no saved trajectory; give another name")
    if test:
        regression.require_free(test)

    console = Console(markup=False, emoji=False, highlight=False)
    console.print(printable(f"{finding}, as stored for version {verdict.version}: {then.message}"))
    seat = finding.partition("/")[0]
    again = partial(_again, card, str(own_seats.get(seat, seat)), then, run)
    found = launched(card, again, COMPILED if COMPILED.is_dir() else None)
    _show(console, card, then.scene, run, found)
    if save and found.solution:
        whole = wording.whole(run, found.solution)
        np.savetxt(save, whole.rows, "%.17g", ",", header=header, comments="")
        console.print(f"{whole.title}: {save}", soft_wrap=True)
    elif save:
        console.print(f"The solver gave no answer, so {save} was not written.", soft_wrap=True)
    if test:
        case = None
        if verdict.diagnosis and finding in (CASE, verdict.diagnosis.lead):
            case = verdict.diagnosis.case
        regression.write_test(test, verdict.solver, finding, then, case)
        console.print(f"Wrote the test {test}", soft_wrap=True)


def _replayable(verdict: Verdict) -> dict[str, Check]:
    checks = {}
    case = verdict.diagnosis.case if verdict.diagnosis else None
    if case:
        checks[CASE] = Check(
            outcome="fail", message=case.message, scene=case.scene, replay=case.run
        )
    return checks | {id: check for id, check in verdict.all_findings() if check.replay}


def _again(card: Card, seat: str, then: Check, run: BaseRun) -> Replayed:
    solution = true = None
    now: Check | None
    with isolated(card) as solver:
        if seat == CASE:
            now = regression.judged_case(solver, run)
        else:
            now = regression.judged_scene(solver, seat, then.id, then.scene)
        with suppress(SolverError, Unsupported):  # the check tells of it
            solution = solver.solve(run)
    cases = parts.cases(card)
    if cases and solution and solution.finite and run.steps <= LONGEST_REFERENCE:
        with suppress(SolverError, Unsupported):
            true = cases.truth(card, run)(solution)
    return Replayed(now, solution, true)


def _show(console: Console, card: Card, scene: str, run: BaseRun, found: Replayed) -> None:
    if found.now:
        now = f"On this scene, as the solver is now ({found.now.outcome}): {found.now.message}"
        console.print(printable(now))
        if found.now.traceback:
            console.print(printable(found.now.traceback), soft_wrap=True)
    else:
        console.print("The check no longer has this scene, so the run was not judged.")
    console.print(printable(f"\nScene: {scene}"), style="bold")
    cases = parts.cases(card)
    if cases:
        for name, text in cases.parameters(run).items():
            console.print(f"  {name}: {text}", soft_wrap=True)
    if found.solution is None:
        return
    if cases and found.true:
        sheet = _side_by_side(cases.figure(run, found.solution, found.true))
    else:
        sheet = parts.wording(card).excerpt(run, found.solution)
        console.print("\nNo reference was computed for this run.", end="")
    table = Table(*sheet.header, box=None)
    for row in sheet.rows:
        table.add_row(*(f"{value:z.7g}" for value in row))
    console.print(printable(f"\n{sheet.title}"), table)


def _side_by_side(figure: Figure) -> parts.Sheet:
    own, true = figure.curves
    x, seen, right = np.array([own.x, own.y, true.y], dtype=float)
    rows = np.unique(np.linspace(0, len(x) - 1, SHOWN_ROWS).astype(int))
    header = [figure.x_label, figure.y_label, true.label, "difference"]
    return parts.Sheet(
        figure.caption, header, np.column_stack([x, seen, right, seen - right])[rows]
    )


def _is_saved(path: Path, header: str) -> bool:
    """An empty file or a device, such as /dev/stdout, has nothing to lose either."""
    if not (path.is_file() and path.stat().st_size):
        return True
    with path.open("rb") as file:
        return file.readline(2 * len(header)).strip() == header.encode()


def _refusal(verdict: Verdict, finding: str, choices: list[str]) -> str:
    if not finding:
        return "the stored verdict has no finding that can be replayed"
    check = verdict.all_checks().get(finding)
    why = "has no single run stored with it, so it cannot be replayed"
    if check is None:
        why = "is no check of the stored verdict, so it cannot be replayed"
    elif check.outcome != "fail":
        why = f"is no finding in the stored verdict ({check.outcome}), so it cannot be replayed"
    choice = f"choose from {', '.join(choices)}" if choices else "it has none that can"
    return f"{finding!r} {why}; {choice}"
