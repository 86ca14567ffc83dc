"""The adapter's self-test, and one voting seat's examination of one solver."""

from __future__ import annotations

import runpy
import sys
from importlib import import_module
from pathlib import Path

from council.contract.card import Card
from council.contract.check import Check
from council.contract.examine import examine
from council.contract.seat import Seat
from council.errors import InputError
from council.jobs.desk import Desk
from council.solvers.load import reference


def self_test(desk: Desk, card: Card) -> list[Check]:
    with desk.solver(card):
        return desk.probes


def examine_solver(desk: Desk, card: Card, seat: str) -> dict[str, object]:
    """What a report's `Examined` holds. That is not imported, lest a report's edit rerun seats."""
    examiner = load_seat(seat)
    trials = list(examiner.plan(card, card.effort))
    runs = {run for trial in trials for run in trial.runs if not run.engine}
    if extra := {feature for run in runs for feature in run.scene.features} - {*examiner.features}:
        raise InputError(f"{seat} plans scenes with {min(extra)}; add that to its `features`")
    planned, done = sum(run.steps for run in runs), 0

    def advance(steps: int) -> None:
        nonlocal done
        done += steps
        desk.progress(done / max(planned, 1))

    with desk.solver(card) as solver:
        checks = examine(trials, solver, reference, progress=advance)
    asked = {"question": examiner.question, "blind_spot": examiner.blind_spot}
    return asked | {"checks": checks, "steps": done}


def load_seat(source: str) -> Seat:
    """A built-in seat by its name, or a user's from its file."""
    if not source.endswith(".py"):
        return import_module(f"council.seats.{source}").SEAT
    path = Path(source)
    sys.path += [str(path.parent.resolve()), str(Path.cwd())]
    sys.dont_write_bytecode = True  # bytecode goes by dates, and would outlive some edits
    try:
        seat = runpy.run_path(source).get("SEAT")
    except Exception as error:
        raise InputError(f"{source}: {type(error).__name__} on import: {error}") from None
    if not isinstance(seat, Seat) or seat.name != path.stem:
        raise InputError(f"{source} must define SEAT = Seat(name={path.stem!r}, ...)")
    return seat
