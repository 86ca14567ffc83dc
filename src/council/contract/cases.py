"""What a domain may bring to explain a finding: small problems that are judged on their own."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from typing import Any, NamedTuple, Protocol

from council.contract.check import Figure
from council.contract.record import Record
from council.contract.run import BaseRun
from council.contract.seat import Trial

Point = tuple[float, float]
Truth = Callable[[Any], Any]  # from a solution to the true one, at the same times and points


class Change(NamedTuple):
    """The same problem, altered in one respect."""

    run: BaseRun
    phrase: str = ""  # ends "The same test passes ...". Empty where that would tell nothing
    simpler: bool = True  # if not, it only tests what the error depends on


class Glimpse(NamedTuple):
    """A run that costs next to nothing, and in which a correct solver errs far less than most."""

    run: BaseRun
    finer: BaseRun | None = None  # the solver's own answer to this stands for the truth
    cheaper: Glimpse | None = None  # it takes this one's place, for a slow solver


class Motion(Record):
    """Points in a plane, frame by frame, as the solver and the reference move them."""

    caption: str
    solver: list[list[Point]]
    reference: list[list[Point]]
    links: list[tuple[int, int]] = []  # pairs of points that are drawn joined


class Cases(Protocol):
    """A domain's optional module `cases`. Without it, far fewer edits can be tried."""

    TELLING: tuple[str, ...]  # SEAT/CHECK, those whose failure says most about a fault first

    def opening(self, card: Any, run: Any) -> BaseRun:
        """The start of the run's problem, in a few steps."""

    def trial(self, card: Any, run: Any) -> Trial | None:
        """A quick check of an opening that no correct solver fails. Without it, none is shrunk."""

    def glimpses(self, card: Any, run: Any, findings: Collection[str]) -> Iterable[Glimpse]:
        """Of an opening's problem. `findings` holds the ids of the checks that failed."""

    def truth(self, card: Any, run: Any) -> Truth:
        """It raises `Unsupported` or `SolverError` where that is not to be had."""

    def changes(self, card: Any, run: Any) -> Iterable[Change]:
        """Of an opening, the boldest first. Simpler ones must come to an end."""

    def describe(self, run: Any) -> str:
        """The problem in a phrase: "2 nodes with a damper (no stiffness)"."""

    def parameters(self, run: Any) -> dict[str, str]:
        """Its numbers for a reader, with units."""

    def figure(self, run: Any, solution: Any, reference: Any) -> Figure:
        """Two curves, the solver's answer and then the true one, where they differ most."""

    def film(self, card: Any, run: Any) -> BaseRun | None:
        """A run of the problem that is long enough to watch, if it has anything to watch."""

    def motion(self, run: Any, solution: Any, reference: Any) -> Motion | None:
        """Of a film. None where the eye could not tell the two apart."""
