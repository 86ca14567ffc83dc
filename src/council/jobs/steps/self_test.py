"""The adapter's self-test. Every job that runs the solver waits for it."""

from __future__ import annotations

from council.contract.card import Card
from council.contract.check import Check
from council.launcher.notes import unwatched
from council.solvers.build import source_files
from council.solvers.isolated import isolated
from council.solvers.selftest import self_test


def probe_adapter(card: Card) -> list[Check]:
    with unwatched():
        source_files(card)  # it raises for one that is missing
    with isolated(card) as solver:
        return self_test(solver)
