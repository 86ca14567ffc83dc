"""One voting seat's examination of one solver."""

from __future__ import annotations

from council.contract.card import Card
from council.contract.examine import examine
from council.contract.reach import Reach, farthest
from council.contract.seat import Run
from council.contract.solver import Trajectory
from council.errors import InputError
from council.jobs.context import JobContext
from council.jobs.voters import open_seat
from council.transports.isolated import isolated
from council.transports.load import reference


def examine_solver(context: JobContext, card: Card, seat: str) -> dict[str, object]:
    """What a report's `Examined` holds. That is not imported, lest a report's edit rerun seats."""
    examiner = open_seat(seat)
    trials = list(examiner.plan(card, card.effort))
    runs = {run for trial in trials for run in trial.runs if not run.engine}
    if extra := {feature for run in runs for feature in run.scene.features} - {*examiner.features}:
        raise InputError(f"{seat} plans scenes with {min(extra)}; add that to its `features`")
    planned, done = sum(run.steps for run in runs), 0

    def advance(steps: int) -> None:
        nonlocal done
        done += steps
        context.progress(done / max(planned, 1))

    reaches = []

    def decided(run: Run, motion: Trajectory) -> None:
        reaches.append(Reach.of(run, motion, 1 if run.one_thread else card.threads))

    with isolated(card) as solver:
        checks = examine(trials, solver, reference, progress=advance, decided=decided)
    asked = {"question": examiner.question, "blind_spot": examiner.blind_spot}
    return asked | {"checks": checks, "steps": done, "reach": farthest(reaches)}
