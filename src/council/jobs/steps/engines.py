"""One solver among the bundled engines, on measurements that all of them make."""

from __future__ import annotations

from council.audit.agreement import Agreement, compare
from council.contract.card import Card
from council.domains.particles.laboratory import Design, Measurements, measure
from council.transports.isolated import isolated
from council.transports.load import bundled_card, open_solver


def measure_engines(study: Design, engines: list[str]) -> list[Measurements]:
    return [measure(study, name, open_solver(bundled_card(name))) for name in engines]


def compare_solver(name: str, card: Card, study: Design, peers: list[Measurements]) -> Agreement:
    with isolated(card) as solver:
        return compare(measure(study, name, solver), peers)
