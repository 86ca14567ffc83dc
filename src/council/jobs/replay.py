"""Run again the one scene behind a finding, on the solver as it is now."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Console
from rich.table import Table

from council.contract.card import Card
from council.contract.check import Check
from council.contract.examine import examine
from council.contract.parts import adapters, wording
from council.contract.run import Solution
from council.errors import InputError
from council.jobs.files import COMPILED
from council.jobs.launching import launched
from council.jobs.voters import open_seat
from council.report.verdict import Verdict
from council.transports.isolated import isolated
from council.transports.load import reference


def replay(
    card: Card, own_seats: Mapping[str, Path], verdict: Verdict, finding: str, save: Path | None
) -> None:
    checks = verdict.checks() | {f"self-test/{check.id}": check for check in verdict.probes}
    runs: dict[str, Any] = {id: check.replay for id, check in checks.items() if check.replay}
    if finding not in runs:
        choice = f"choose from {', '.join(runs)}" if runs else "it has none that can"
        raise InputError(f"{finding!r} {_why_not(checks.get(finding))}; {choice}")
    if verdict.card.domain != card.domain:
        raise InputError(
            f"the verdict is for `domain: {verdict.card.domain}`; check the solver again"
        )
    run, say = adapters(card).read_run(runs[finding]), wording(card)
    header = ",".join(say.whole(run, run.blank()).header)
    seat, then = finding.partition("/")[0], checks[finding]
    if save and save.exists() and not _is_saved(save, header):
        raise InputError(f"{save} exists, and is no saved trajectory; give another name")

    def again() -> Solution:
        plan = (
            open_seat(str(own_seats.get(seat, seat)), card.domain).plan
            if seat != "self-test"
            else None
        )
        planned = plan(card, card.effort) if plan else ()
        trials = [trial for trial in planned if (trial.id, trial.scene) == (then.id, then.scene)]
        with isolated(card) as solver:
            for now in examine(trials, solver, reference, replays=False):
                console.print(f"On this scene, as the solver is now ({now.outcome}): {now.message}")
            return solver.solve(run)

    console = Console(markup=False, emoji=False, highlight=False)
    console.print(f"{finding}, as stored for version {verdict.version}: {then.message}")
    solution = launched(card, again, COMPILED if COMPILED.is_dir() else None)
    excerpt = say.excerpt(run, solution)
    table = Table(*excerpt.header, box=None)
    for row in excerpt.rows:
        table.add_row(*(f"{value:.4g}" for value in row))
    console.print(f"Scene: {then.scene}; {excerpt.title}", table)
    if save:
        whole = say.whole(run, solution)
        np.savetxt(save, whole.rows, "%.17g", ",", header=header, comments="")
        console.print(f"{whole.title}: {save}", soft_wrap=True)


def _is_saved(path: Path, header: str) -> bool:
    """An empty file or a device, such as /dev/stdout, has nothing to lose either."""
    if not (path.is_file() and path.stat().st_size):
        return True
    with path.open("rb") as file:
        return file.readline(2 * len(header)).strip() == header.encode()


def _why_not(check: Check | None) -> str:
    if check is None:
        return "is no check of the stored verdict, so it cannot be replayed"
    if check.outcome != "fail":
        return f"is no finding in the stored verdict ({check.outcome}), so it cannot be replayed"
    return "comes from a calibration and many runs, so it cannot be replayed as one scene"
