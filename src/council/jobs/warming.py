"""What a process imports before it forks for each of some jobs."""

from __future__ import annotations

import gc
import json
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from council.contract.card import read_card
from council.jobs import runner
from council.jobs.files import TICKET

_STEPS = "council.jobs.steps."
# These import no library that a solver's own process would not. See `transports/fork.py`.
_LIGHT = {"examine", "label"}
# The trace misses a solver's use of a library that is loaded already. These steps can afford that,
# since they run again whenever the labels do, whose job has seen it.
_AFTER_LABELS = {"vote", "referee"}
# These run no solver, or start a new process for it.
_APART = {"audit", "engines", "render", "sensitivity", "validate"}
_LIBRARIES = ("scipy.integrate", "scipy.special")


def takes_libraries(folder: Path) -> bool:
    """Whether the job may be forked from a process that holds libraries."""
    return _step(_ticket(folder)) in _AFTER_LABELS | _APART


def warm_up(folders: Iterable[Path]) -> None:
    gc.set_threshold(100_000)  # as in scripts/run_job.py
    tickets = [_ticket(folder) for folder in folders]
    runner.distrust_dates({Path(name) for ticket in tickets for name in ticket["keyed"]})
    steps = {_step(ticket) for ticket in tickets}
    with suppress(Exception):  # the job that meets the same error will tell of it
        for step in steps & _LIGHT:
            import_module(_STEPS + step)
        if steps & _AFTER_LABELS and steps <= _AFTER_LABELS | _APART:
            _import_libraries([ticket for ticket in tickets if _step(ticket) in _AFTER_LABELS])
    gc.freeze()  # or each job's collector would touch, and so copy, every page


def _import_libraries(tickets: list[dict[str, Any]]) -> None:
    from council.mutation.parent import preload_for

    for name in {*_LIBRARIES, *(_STEPS + _step(ticket) for ticket in tickets)}:
        import_module(name)
    distinct = {json.dumps(ticket["arguments"]["card"]) for ticket in tickets}
    preload_for([read_card(json.loads(text)) for text in distinct])


def _ticket(folder: Path) -> dict[str, Any]:
    return json.loads((folder / TICKET).read_bytes())


def _step(ticket: dict[str, Any]) -> str:
    return ticket["function"].partition(":")[0].removeprefix(_STEPS)
