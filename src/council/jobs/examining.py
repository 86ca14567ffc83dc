"""One voting seat's examination of one solver, for the workflow and the in-process call alike."""

from __future__ import annotations

from collections.abc import Callable

from council.contract.controls import features_of
from council.contract.examine import examine
from council.contract.reach import farthest
from council.contract.run import BaseRun, Solution
from council.contract.seat import Seat
from council.contract.solver import Solver
from council.errors import InputError
from council.transports.load import reference


def examined(
    seat: Seat,
    solver: Solver,
    *,
    sets_threads: bool,
    progress: Callable[[float], None] = lambda share: None,
) -> dict[str, object]:
    """What a report's `Examined` holds. That is not imported, lest a report's edit rerun seats.

    Unless the solver `sets_threads`, no trial asks for one thread, and no number is claimed.
    """
    card = solver.card
    trials = list(seat.plan(card, card.effort))
    if not sets_threads:
        trials = [trial for trial in trials if not any(run.one_thread for run in trial.runs)]
    runs = {run for trial in trials for run in trial.runs if not run.engine}
    extra = features_of(runs) - set(seat.possible_features)
    if extra:
        raise InputError(f"{seat.name} plans scenes with {min(extra)}; add that to its `features`")
    planned = sum(run.steps for run in runs)
    done = 0

    def advance(steps: int) -> None:
        nonlocal done
        done += steps
        progress(done / max(planned, 1))

    reaches = []

    def decided(run: BaseRun, solution: Solution) -> None:
        reaches.append(run.reach(solution))
        if sets_threads:
            threads = 1 if run.one_thread else card.threads
            reaches.append({"threads": (threads, threads)})

    checks = examine(trials, solver, reference, progress=advance, decided=decided)
    asked = {"question": seat.question, "blind_spot": seat.blind_spot}
    return asked | {"checks": checks, "steps": done, "reach": farthest(reaches)}
