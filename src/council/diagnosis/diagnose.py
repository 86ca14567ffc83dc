"""A whole diagnosis: what `explain` finds from outside, and then what `search` finds within."""

from __future__ import annotations

import traceback
from collections.abc import Mapping, Sequence
from pathlib import Path

from council.contract import parts
from council.contract.card import Card
from council.contract.check import Check
from council.contract.run import BaseRun
from council.contract.seat import Seat
from council.diagnosis.brief import Brief
from council.diagnosis.explain import explain, failing_runs
from council.diagnosis.records import CASE, SELF_TEST, Diagnosed, Diagnosis
from council.diagnosis.search import Found, search
from council.diagnosis.shrink import judge_case
from council.transports.isolated import isolated

_BROKE = "The search for the faulty line broke off. The log of the diagnosis job says why."
_NO_SOURCE = "Only a solver in Python or numba can be searched for its faulty line."


def diagnose(
    card: Card,
    seats: Mapping[str, Seat],
    checks: Mapping[str, Sequence[Check]],
    failed: Mapping[str, Check],
    cache: Path,
) -> Diagnosed:
    with isolated(card) as solver:
        diagnosis, failing = explain(solver, failed)
    if failing and not _fails_afresh(card, failing[0]):  # it needs what earlier runs left behind
        diagnosis, failing = _without_case(diagnosis), []
    if all(id.startswith(f"{SELF_TEST}/") for id in failed):
        return Diagnosed(diagnosis=diagnosis)
    if not card.python:
        return Diagnosed(diagnosis=diagnosis.model_copy(update={"search": _NO_SOURCE}))

    try:
        found = search(_brief(card, seats, checks, failed, failing), cache)
    except Exception:  # the findings stand, and must reach the user
        traceback.print_exc()
        found = Found([], _BROKE)
    if not found.case_stands:
        diagnosis = _without_case(diagnosis)
    update = {"search": found.note, "unmended": list(found.unmended)}
    return Diagnosed(diagnosis=diagnosis.model_copy(update=update), leads=found.leads)


def _fails_afresh(card: Card, case: BaseRun) -> bool:
    cases = parts.cases(card)
    assert cases
    with isolated(card) as solver:
        return judge_case(cases, solver, case).outcome == "fail"


def _without_case(diagnosis: Diagnosis) -> Diagnosis:
    figures = {id: figure for id, figure in diagnosis.figures.items() if id != CASE}
    return diagnosis.model_copy(update={"case": None, "motion": None, "figures": figures})


def _brief(
    card: Card,
    seats: Mapping[str, Seat],
    checks: Mapping[str, Sequence[Check]],
    failed: Mapping[str, Check],
    failing: Sequence[BaseRun],
) -> Brief:
    if failing:
        return Brief(card, seats, checks, failed, failing, shown=True, case=failing[0])
    cases = parts.cases(card)
    runs = [cases.opening(card, run) for run in failing_runs(card, failed)] if cases else []
    were_passed = cases and runs and cases.trial(card, runs[0])
    return Brief(card, seats, checks, failed, runs, shown=not were_passed, case=None)
