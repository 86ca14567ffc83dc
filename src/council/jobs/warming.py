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

# These steps import no library that a solver's own process would not. See `transports/fork.py`.
_LIGHT_STEPS = {f"council.jobs.steps.{name}" for name in ("examine", "label")}
# The trace misses a solver's use of a library that is loaded already. These steps can afford that,
# since they run again whenever the labels do, whose job has seen it.
_AFTER_LABELS = {f"council.jobs.steps.{name}" for name in ("vote", "referee")}
_THEIR_LIBRARIES = ("scipy.integrate", "scipy.special")


def follows_labels(folder: Path) -> bool:
    """Such jobs must be forked from a process that forks no others."""
    return _step(_ticket(folder)) in _AFTER_LABELS


def warm_up(folders: Iterable[Path]) -> None:
    gc.set_threshold(100_000)  # as in scripts/run_job.py
    tickets = [_ticket(folder) for folder in folders]
    runner.distrust_dates({Path(name) for ticket in tickets for name in ticket["keyed"]})
    steps = {_step(ticket) for ticket in tickets}
    with suppress(Exception):  # the job that meets the same error will tell of it
        for step in steps & (_LIGHT_STEPS | _AFTER_LABELS):
            import_module(step)
        if steps <= _AFTER_LABELS:
            _import_libraries(tickets)
    gc.freeze()  # or each job's collector would touch, and so copy, every page


def _import_libraries(tickets: list[dict[str, Any]]) -> None:
    from council.mutation.parent import preload_for

    for library in _THEIR_LIBRARIES:
        import_module(library)
    distinct = {json.dumps(ticket["arguments"]["card"]) for ticket in tickets}
    preload_for([read_card(json.loads(text)) for text in distinct])


def _ticket(folder: Path) -> dict[str, Any]:
    return json.loads((folder / TICKET).read_bytes())


def _step(ticket: dict[str, Any]) -> str:
    return ticket["function"].partition(":")[0]
