"""One diagnosis from a solver's failed checks. Where none failed, the solver is not run."""

from __future__ import annotations

from typing import Any

from council.contract.card import AnyCard
from council.contract.check import Check
from council.diagnosis.explain import failures
from council.diagnosis.records import Diagnosed
from council.jobs.voters import open_seat
from council.launcher import inside


def diagnose_solver(
    card: AnyCard,
    seats: dict[str, str],
    examined: dict[str, dict[str, Any]],
    probes: list[Check],
    accepted: list[str],
) -> Diagnosed:
    checks = {}
    for name, result in examined.items():
        checks[name] = [Check.model_validate(check) for check in result["checks"]]
    failed = failures(checks, probes, accepted)
    if not failed:
        return Diagnosed()
    from council.diagnosis.diagnose import diagnose  # only now, so that a pass costs little

    opened = {name: open_seat(seat, card.domain) for name, seat in seats.items()}
    return diagnose(card, opened, checks, failed, inside.compiled())
