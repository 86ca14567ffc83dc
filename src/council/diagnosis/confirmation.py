"""Put one edit to every check, built as a mutant is."""

from __future__ import annotations

import ast
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from council.contract import parts
from council.contract.check import Check
from council.contract.examine import examine
from council.diagnosis.brief import Brief
from council.diagnosis.shrink import judge_case
from council.launcher import inside
from council.mutation import clock
from council.mutation.builds import open_build
from council.mutation.isolation import Lost, planted
from council.mutation.parent import warm_up
from council.mutation.sources import Sources


class Confirmation(NamedTuple):
    """What all the checks say of an edit."""

    objections: dict[str, Check]  # by id, those that it does not pass and should
    passes_case: bool


def confirm(
    brief: Brief, sources: Sources, trees: Mapping[str, ast.Module], cache: Path
) -> Confirmation | None:
    """The `trees`, by file, hold the edit. None if its process is lost."""
    card = brief.card
    plans = {seat: brief.plan(seat, card.effort) for seat in brief.seats}
    by_path = {sources.files[file]: tree for file, tree in trees.items()}

    def examined() -> Confirmation:
        inside.bar_programs()
        solver = clock.Clocked(open_build(card, sources, by_path, cache, warm_up))
        objections = {}
        for seat, trials in plans.items():
            for check in examine(trials, solver, brief.references, replays=False):
                if not _will_do(brief, seat, check):
                    objections[f"{seat}/{check.id}"] = check
        cases, case = parts.cases(card), brief.case
        fails_case = cases and case and judge_case(cases, solver, case).outcome != "pass"
        return Confirmation(objections, not fails_case)

    (answer,) = planted([examined], clock.seconds_allowed(card))
    return None if isinstance(answer, Lost) else answer


def _will_do(brief: Brief, seat: str, now: Check) -> bool:
    """A check must pass, unless it gave no pass before and was not to be mended."""
    if now.outcome == "pass":
        return True
    before = next(check for check in brief.checks[seat] if check.id == now.id)
    if f"{seat}/{now.id}" in brief.failed or before.outcome == "pass":
        return False
    return now.outcome != "fail" or before.outcome == "fail"
