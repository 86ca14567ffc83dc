"""`council.check`: the voting seats on a function, in the caller's own process."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel

from council.contract import domain as domains
from council.contract.card import Card, card_type
from council.contract.seat import VERIFICATION
from council.diagnosis.explain import explain, failures
from council.errors import InputError
from council.jobs.documents import Document
from council.jobs.examining import examined
from council.jobs.files import digest_bytes
from council.jobs.self_testing import self_tested
from council.jobs.voters import open_seat
from council.report.assemble import assemble
from council.report.direct import DirectVerdict
from council.report.verdict import Examined
from council.transports.load import open_solver
from council.transports.python import given

_WAYS_IN = ("python", "library", "command", "build")


def check(function: Callable[..., Any], /, **card: Any) -> DirectVerdict:
    """Run the voting seats on `function`, and return the verdict. Nothing is written.

    `function` is the one that the domain asks for, such as `simulate(scene, dt, steps)`. The
    keywords are those of a card, as in `check(simulate, order=1, features=["springs"])`.

    The function runs here, with no limit of time or memory and on this process's threads.
    """
    if not callable(function):
        raise InputError(f"council.check needs a function, not {function!r:.60}; give it uncalled")
    name = getattr(function, "__name__", type(function).__name__)
    claims = _read_card(name, card)
    with given(function):
        solver = open_solver(claims)
    probes = self_tested(solver)
    seats = {}
    for seat in VERIFICATION:
        found = examined(open_seat(seat, claims.domain), solver, sets_threads=False)
        seats[seat] = Examined.model_validate(found)
    failed = failures({seat: found.checks for seat, found in seats.items()}, probes)
    verdict = assemble(
        solver=name,
        version=_version(function),
        card=claims,
        seats=seats,
        selftest=probes,
        diagnosis=explain(solver, failed).diagnosis if failed else None,
    )
    return DirectVerdict(**dict(verdict))


def _read_card(name: str, keys: dict[str, Any]) -> Card:
    for key in _WAYS_IN:
        if key in keys:
            raise InputError(f"council.check: the function is the solver, so remove `{key}`")
    try:
        kind = card_type(keys.get("domain", domains.DEFAULT))
    except ValueError as error:
        raise InputError(f"council.check: {error}") from None
    plain: dict[str, Any] = {"python": name}
    for key, value in keys.items():
        plain[key] = value.model_dump() if isinstance(value, BaseModel) else value
    return Document("council.check", plain).parse(kind)


def _version(function: Callable[..., Any]) -> str:
    """A digest of the function's own source. What it calls is not known."""
    try:
        return digest_bytes(inspect.getsource(function).encode())[:8]
    except (OSError, TypeError):
        return "unknown"
