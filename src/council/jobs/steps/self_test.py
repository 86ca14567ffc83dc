"""The adapter's self-test. Every job that runs the solver waits for it."""

from __future__ import annotations

from council.contract.card import Card
from council.contract.check import Check
from council.jobs.desk import Desk
from council.solvers.selftest import self_test


def probe_adapter(desk: Desk, card: Card) -> list[Check]:
    with desk.solver(card) as solver:
        return self_test(solver)
