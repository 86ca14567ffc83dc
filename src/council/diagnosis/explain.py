"""One diagnosis from all the failed checks. It runs the solver as it is, and edits nothing."""

from __future__ import annotations

import warnings
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from council.contract import parts
from council.contract.card import Card
from council.contract.cases import Cases, Motion
from council.contract.check import Check, Figure
from council.contract.run import BaseRun, Solution
from council.contract.solver import Solver
from council.diagnosis.records import CASE, SELF_TEST, Diagnosis
from council.diagnosis.shrink import Shrinker
from council.errors import SolverError, Unsupported

NEAR_MISS = 20  # times its limit: a check that fails by less is a poor witness; a convention
MOST_RUNS = 12  # of the failed checks' runs, that are tried for a small case; a convention
MOST_FILMS = 3  # that are tried for one in which the fault can be seen; a convention


class Explained(NamedTuple):
    diagnosis: Diagnosis
    failing: list[BaseRun]  # the openings that show the fault, the shrunken one first


def failures(
    seats: Mapping[str, Sequence[Check]], probes: Sequence[Check], accepted: Collection[str] = ()
) -> dict[str, Check]:
    """The findings that stand, by id."""
    failed = {}
    for seat, checks in {**seats, SELF_TEST: probes}.items():
        for check in checks:
            id = f"{seat}/{check.id}"
            if check.outcome == "fail" and id not in accepted:
                failed[id] = check
    return failed


def most_telling_first(card: Card, failed: Mapping[str, Check]) -> list[str]:
    """An exception comes first, then a finding with a tested cause, and a near miss last.

    Between them the domain's own order decides, and then the smaller problem.
    """
    cases = parts.cases(card)
    telling = cases.TELLING if cases else ()

    def rank(id: str) -> tuple[bool, bool, bool, int, int]:
        place = telling.index(id) if id in telling else len(telling)
        check = failed[id]
        is_plain = not any(scene.explained for scene in (check, *check.others))
        return (
            check.reason != "broke",
            is_plain,
            _is_near_miss(check),
            place,
            len(repr(check.replay)),
        )

    return sorted(failed, key=rank)


def _is_near_miss(check: Check) -> bool:
    if check.bound != "at most" or not (check.measured and check.limit):
        return False
    return check.measured < NEAR_MISS * check.limit


def failing_runs(card: Card, failed: Mapping[str, Check]) -> list[BaseRun]:
    stored: list[Any] = [failed[id].replay for id in most_telling_first(card, failed)]
    return [parts.adapters(card).read_run(values) for values in stored if values][:MOST_RUNS]


def explain(solver: Solver, failed: Mapping[str, Check]) -> Explained:
    lead = most_telling_first(solver.card, failed)[0]
    cases = parts.cases(solver.card)
    try:
        if cases:
            return _explained(cases, solver, failed, lead)
    except Exception as error:  # the findings stand, and must reach the user
        warnings.warn(f"no scene could be shrunk: {error!r}", stacklevel=2)
    return Explained(Diagnosis(lead=lead), [])


def _explained(cases: Cases, solver: Solver, failed: Mapping[str, Check], lead: str) -> Explained:
    card = solver.card
    read_run = parts.adapters(card).read_run

    figures: dict[str, Figure | None] = {}
    for id, check in failed.items():
        if id.startswith(f"{SELF_TEST}/") and isinstance(check.replay, dict) and not check.figures:
            figures[id] = _figure(cases, solver, read_run(check.replay))

    shrinker = Shrinker(cases, solver)
    failing = shrinker.failing(failing_runs(card, failed))
    case = None
    if failing:
        case = shrinker.shrunk(failing[0])
        assert isinstance(case.run, dict)
        failing.insert(0, read_run(case.run))
        figures[CASE] = _figure(cases, solver, failing[0])
    diagnosis = Diagnosis(
        lead=lead,
        case=case,
        motion=_motion(cases, solver, failing[:MOST_FILMS]),
        figures={id: figure for id, figure in figures.items() if figure},
    )
    return Explained(diagnosis, failing)


def beside_reference(
    cases: Cases, solver: Solver, run: BaseRun
) -> tuple[Solution, Solution] | None:
    """The solver's answer and the true one, where both can be had."""
    try:
        with np.errstate(all="ignore"):
            solution = solver.solve(run)
            answers = solution, cases.truth(solver.card, run)(solution)
    except (SolverError, Unsupported):
        return None
    return answers if all(answer.finite for answer in answers) else None


def _figure(cases: Cases, solver: Solver, run: BaseRun) -> Figure | None:
    answers = beside_reference(cases, solver, run)
    return cases.figure(run, *answers) if answers else None


def _motion(cases: Cases, solver: Solver, runs: Sequence[BaseRun]) -> Motion | None:
    """Of the first of the runs in which the fault can be seen."""
    for run in runs:
        film = cases.film(solver.card, run)
        answers = beside_reference(cases, solver, film) if film else None
        motion = cases.motion(film, *answers) if answers else None
        if motion:
            return motion
    return None
