"""One solver among the bundled engines, on measurements that all of them make."""

from __future__ import annotations

from typing import Any

from council.audit.agreement import Agreement, compare
from council.contract.card import AnyCard
from council.contract.measurements import Measurements
from council.contract.parts import laboratory
from council.transports.isolated import isolated


def measure_engines(domain: str, design: dict[str, Any], engines: list[str]) -> list[Measurements]:
    return laboratory(domain).measure_peers(design, engines)


def compare_solver(
    name: str, card: AnyCard, design: dict[str, Any], peers: list[Measurements]
) -> Agreement:
    with isolated(card) as solver:
        return compare(laboratory(card.domain).measure(design, name, solver), peers)
