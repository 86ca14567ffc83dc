"""The adapter's self-test. Every job that runs the solver waits for it."""

from __future__ import annotations

from council.contract.card import AnyCard
from council.contract.check import Check
from council.errors import WrongStart
from council.jobs.self_testing import self_tested
from council.launcher.notes import unwatched
from council.transports.build import source_files
from council.transports.isolated import isolated


def probe_adapter(card: AnyCard) -> list[Check]:
    with unwatched():
        source_files(card)  # it raises for one that is missing
    try:
        with isolated(card) as solver:
            return self_tested(solver)
    except WrongStart as stop:
        if not card.python:
            raise
        from council.jobs.wrong_start import where  # only now, so that a pass costs little

        raise WrongStart(f"{stop}{where(card)}") from None
