"""The result of one check, with the evidence that a report shows for it."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Literal

import numpy as np
from pydantic import Field, JsonValue

from council.contract.record import Record

Outcome = Literal["pass", "fail", "inconclusive", "not-applicable"]
Origin = Literal["exact", "derived", "measured", "user", "convention"]
# Why a check was settled before any judge saw its runs, or against what the judge said.
Reason = Literal[
    "broke",  # the solver raised, crashed or answered in the wrong shape
    "not-finite",
    "refused",
    "stopped",  # at its limit of time or memory
    "clamped",
    "outside-envelope",
    "no-reference",  # the foreign engine failed
    "waived",  # the solver refused the scene, for a reason that its card lists
    "reported",  # it holds figures for the first screen, and has no limit
]

_WORST_FIRST: tuple[Outcome, ...] = ("fail", "inconclusive", "pass", "not-applicable")
_TINY_SHARE = 1e-7  # of the effect under test; a smaller miss may be a guard's. A convention


def worst(outcomes: Iterable[Outcome]) -> Outcome:
    """Any fail, else any inconclusive, else any pass, else not applicable."""
    return min(outcomes, key=_WORST_FIRST.index, default="not-applicable")


def plottable(values: np.ndarray) -> list[float | None]:
    return [value if math.isfinite(value) else None for value in values.tolist()]


class Curve(Record):
    label: str
    x: list[float | None]
    y: list[float | None]
    role: Literal["data", "reference", "limit"] = "data"


class Map(Record):
    """Signed values over a rectangle."""

    label: str
    x: tuple[float, float]
    y: tuple[float, float]
    rows: list[list[float]]  # from low y to high


class Figure(Record):
    """A plot as data. Axis labels carry their units."""

    caption: str
    x_label: str
    y_label: str
    curves: list[Curve]
    scale: Literal["linear", "log", "log-y", "equal"] = "linear"
    window: tuple[float, float] | None = None  # the range of x that the check used
    map: Map | None = None  # in place of curves


class Check(Record):
    id: str = ""  # stable, and unique within its seat; set from the trial
    outcome: Outcome
    reason: Reason | None = None  # None where a judge decided
    measured: float | None = None
    limit: float | None = None
    unit: str = ""
    limit_origin: Origin = "exact"
    bound: Literal["at most", "at least"] = "at most"  # on which side of the limit a pass lies
    message: str  # one plain sentence in physical units
    cause: str = ""  # the likely kind of cause of a failure
    explained: bool = False  # the message names a cause that was tested
    traceback: str = ""  # where the solver raised
    scene: str = ""  # the name of the scene that gave this result
    details: dict[str, float | None] = Field(default_factory=dict)
    figures: list[Figure] = Field(default_factory=list)
    # The scenes of this check that were waived and, for a failure, those that did not pass.
    others: list[Check] = Field(default_factory=list)
    replay: JsonValue = None  # for a failure, the run that shows it, as plain values

    @classmethod
    def against(
        cls,
        measured: float,
        limit: float,
        unit: str,
        origin: Origin,
        what: str,
        *,
        signal: float,
    ) -> Check:
        """Pass where `measured` is within `limit` and the check was live.

        `what` is a sentence with `{}` for the measured amount. `signal` is the size of the effect
        under test, in the same unit: a limit of half of that, or more, would let almost anything
        through, so it gives no pass.
        """
        outcome: Outcome = "pass" if measured <= limit else "fail"
        amount = f"{measured:.3g} {unit}".strip()
        message = f"{what.format(amount)} (limit {limit:.3g})."
        if outcome == "fail" and origin == "derived" and measured < _TINY_SHARE * signal:
            message += (
                " That is tiny: if it comes from an epsilon guard or an iteration, "
                "state a `tolerance` on the card."
            )
        if outcome == "pass" and not limit < signal / 2:
            outcome = "inconclusive"
            effect = f"{signal:.3g} {unit}".strip()
            message += (
                f" But the whole effect under test is only {effect}, so that limit shows nothing."
            )
        return cls(
            outcome=outcome,
            measured=measured,
            limit=limit,
            unit=unit,
            limit_origin=origin,
            message=message,
        )

    @classmethod
    def doubt(cls, reason: Reason, message: str) -> Check:
        return cls(outcome="inconclusive", reason=reason, message=message)

    def showing(self, *figures: Figure, **details: float) -> Check:
        return self.model_copy(update={"figures": list(figures), "details": details})


def decisive(checks: Iterable[Check]) -> Check:
    """The one that speaks for several: the first of the worst, or the narrowest pass."""

    def rank(check: Check) -> tuple[int, float]:
        used = 0.0
        if check.outcome == "pass" and check.measured and check.limit:
            used = check.measured / check.limit
            if check.bound == "at least":
                used = 1 / used
        return _WORST_FIRST.index(check.outcome), -used

    return min(checks, key=rank)
