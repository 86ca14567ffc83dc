"""One call of a solver and its answer, as far as the council must know them in any domain."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import Any, ClassVar, Self

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check

Span = tuple[float, float]  # the least and the most


class Solution(ABC):
    @property
    @abstractmethod
    def arrays(self) -> tuple[Array, ...]:
        """All its numbers."""

    @abstractmethod
    def copy(self) -> Self:
        """One that a judge may write to."""

    @property
    def finite(self) -> bool:
        return all(np.isfinite(array).all() for array in self.arrays)

    @property
    @abstractmethod
    def parts(self) -> int:
        """How many nodes, components or regions it has. A fault may lie in one alone."""

    @abstractmethod
    def spliced(self, other: Self, part: int) -> Self:
        """This solution, with that one part taken from `other`."""

    def disguised_as(self, other: Self | None) -> Self:
        """Its own numbers, with whatever else `other` reports."""
        return self.copy()


class BaseRun(ABC):
    """A problem, and how finely to solve it. Trials that hold the same object share one answer."""

    DOMAIN: ClassVar[str]

    steps: int  # what it costs, about
    engine: str | None  # a reference that answers in place of the solver
    alone: bool = False  # it is solved in the plan's order, and never in a batch
    optional: bool = False  # it may be unstable or refused; then it comes back as NaN
    one_thread: bool = False  # it is solved in another process, which is held to one thread

    @property
    @abstractmethod
    def posed(self) -> object:
        """The problem: data that can be pickled."""

    @property
    @abstractmethod
    def settings(self) -> Hashable:
        """All else that the answer depends on."""

    @property
    @abstractmethod
    def where(self) -> str:
        """Its settings for a sentence, as in "at dt = 0.1 s"."""

    @abstractmethod
    def to_json(self) -> dict[str, Any]:
        """Plain values, from which the domain's `read_run` makes it again."""

    @abstractmethod
    def blank(self) -> Solution:
        """An answer of the right shape that is all NaN."""

    @abstractmethod
    def reach(self, solution: Any) -> dict[str, Span]:
        """How far it went in each respect that the domain's wording tells of."""

    @property
    def features(self) -> frozenset[str]:
        """What a solver must support to answer it."""
        return frozenset()

    @property
    def batch(self) -> Hashable:
        """Equal for runs that a solver may take together."""
        return self

    @property
    def details(self) -> dict[str, float]:
        """A check with these `details` is about this run, of its trial's several."""
        return {}

    def require_sound(self, trial: str) -> None:  # noqa: B027
        """Raise an `InputError` where a user's seat has made it badly, unless making it did."""

    def excess(self, card: Any, solution: Any = None) -> str:
        """How its solution, or else its start, leaves the card's envelope. Empty if it does not."""
        return ""

    def flaw(self, solution: Any) -> Check | None:
        """Why no judge may see this solution."""
        if solution.finite:
            return None
        message = f"{self.engine or 'The solver'} returned NaN or infinity {self.where}."
        if self.engine:
            return Check.doubt("no-reference", message)
        cause = "a division by zero, an overflow or an unstable step"
        return Check(outcome="fail", reason="not-finite", message=message, cause=cause)

    def wrong_only_later(self, right: Any, wrong: Any) -> Solution:
        """The answer of a solver whose fault sets in after the first few steps, if it has steps."""
        return wrong

    def refusal(self, card: Any, reason: str) -> Check:
        """What it means that the solver refused this run."""
        return Check.doubt("refused", f"The solver refused the scene: {reason}")

    def excuse(self, error: Exception) -> str:
        """What to say where the run is optional, and the solver broke on it."""
        return f"The solver broke {self.where}: {error}."
