"""One voting seat's examination of one solver."""

from __future__ import annotations

from council.contract.card import AnyCard
from council.contract.controls import features_of
from council.contract.examine import examine
from council.contract.reach import farthest
from council.contract.run import BaseRun, Solution
from council.errors import InputError
from council.jobs.context import JobContext
from council.jobs.voters import open_seat
from council.transports.isolated import isolated
from council.transports.load import reference


def examine_solver(context: JobContext, card: AnyCard, seat: str) -> dict[str, object]:
    """What a report's `Examined` holds. That is not imported, lest a report's edit rerun seats."""
    examiner = open_seat(seat, card.domain)
    trials = list(examiner.plan(card, card.effort))
    runs = {run for trial in trials for run in trial.runs if not run.engine}
    extra = features_of(runs) - set(examiner.possible_features)
    if extra:
        raise InputError(f"{seat} plans scenes with {min(extra)}; add that to its `features`")
    planned, done = sum(run.steps for run in runs), 0

    def advance(steps: int) -> None:
        nonlocal done
        done += steps
        context.progress(done / max(planned, 1))

    reaches = []

    def decided(run: BaseRun, solution: Solution) -> None:
        threads = 1 if run.one_thread else card.threads
        reaches.append(run.reach(solution) | {"threads": (threads, threads)})

    with isolated(card) as solver:
        checks = examine(trials, solver, reference, progress=advance, decided=decided)
    asked = {"question": examiner.question, "blind_spot": examiner.blind_spot}
    return asked | {"checks": checks, "steps": done, "reach": farthest(reaches)}
