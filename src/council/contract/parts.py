"""What each module of a domain must define.

Beside these, `card` defines CARD, and each of the four modules in `seats` defines SEAT. The module
`cases` is optional.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from importlib.util import find_spec
from typing import Any, NamedTuple, Protocol

from council.contract import domain
from council.contract.arrays import Array
from council.contract.card import Card
from council.contract.cases import Cases
from council.contract.check import Check
from council.contract.controls import Controls
from council.contract.measurements import Measurements
from council.contract.reach import Reach
from council.contract.record import Record
from council.contract.run import BaseRun
from council.contract.solver import Solver


class Adapters(Protocol):
    def open_solver(self, card: Any, launcher: Sequence[str]) -> Solver:
        """The card's Python, library or command. `launcher` holds words to put before a command."""

    def for_users(self, solver: Solver) -> Solver:
        """What `council.load_solver` gives for a solver that runs in another process."""

    def read_run(self, values: dict[str, Any]) -> BaseRun:
        """The inverse of a run's `to_json`."""


class SelfTest(Protocol):
    def self_test(self, solver: Solver) -> list[Check]:
        """Its checks do not vote. It raises `SolverError` for an adapter that no seat could use."""


class Laboratory(Protocol):
    ENGINES: tuple[str, ...]  # the bundled solvers to compare with, unless the config names others

    def design(self, card: Any) -> Record:
        """All that the problems depend on. Solvers with one design share the peers' results."""

    def measure(self, design: dict[str, Any], name: str, solver: Solver) -> Measurements: ...

    def measure_peers(self, design: dict[str, Any], engines: list[str]) -> list[Measurements]: ...


class Sheet(NamedTuple):
    title: str
    header: list[str]
    rows: Array


class Wording(Protocol):
    def facts(self, card: Any) -> dict[str, str]:
        """The card for a reader."""

    def claims(self, card: Any) -> dict[str, str]:
        """Those that a comparison of two verdicts shows, with "declared order" among them."""

    def number_format(self, card: Any) -> str: ...

    def tested(self, card: Any, reach: Reach) -> str:
        """What follows "Tested" at the start of a verdict's claim."""

    def undeclared(self, card: Any) -> list[str]:
        """What the card might have claimed, and does not."""

    def beyond(self, card: Any, reach: Reach) -> Iterable[tuple[str, str]]:
        """What no run covered, as topics with a sentence each."""

    def excerpt(self, run: Any, solution: Any) -> Sheet:
        """A few rows, for the terminal."""

    def whole(self, run: Any, solution: Any) -> Sheet:
        """All rows, for a file."""


def adapters(card: Card) -> Adapters:
    return domain.load(card.domain, "adapters")


def selftest(card: Card) -> SelfTest:
    return domain.load(card.domain, "selftest")


def controls(card: Card) -> Controls:
    return domain.load(card.domain, "controls").CONTROLS


def cases(card: Card) -> Cases | None:
    if find_spec(domain.module_name(card.domain, "cases")) is None:
        return None
    return domain.load(card.domain, "cases")


def laboratory(name: str) -> Laboratory:
    return domain.load(name, "laboratory")


def wording(card: Card) -> Wording:
    return domain.load(card.domain, "wording")
