"""The mutation seat's result: what each seat and check was seen to catch."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import BeforeValidator, PlainSerializer, WithJsonSchema

from council.contract.check import Outcome
from council.contract.record import Record
from council.mutation.cover import Cover
from council.stats.rates import Rate


def _opened(stored: Any) -> Any:
    if isinstance(stored, dict) and stored.keys() == _KEYS.keys():
        count, total = stored["count"], stored["of"]
        value = count / total if total else None
        return Rate(count, total, value, stored["low"], stored["high"])
    return stored


def _stored(rate: Rate) -> dict[str, int | float]:
    return {"count": rate.count, "of": rate.total, "low": rate.low, "high": rate.high}


# In this part of a verdict, format 1 calls a rate's total `of`, and leaves out its value.
_KEYS = {"count": "integer", "of": "integer", "low": "number", "high": "number"}
_SCHEMA = {"type": "object", "properties": {key: {"type": kind} for key, kind in _KEYS.items()}}
StoredRate = Annotated[
    Rate, BeforeValidator(_opened), PlainSerializer(_stored), WithJsonSchema(_SCHEMA)
]


class Faults(Record):
    generated: int  # faults planted and labelled
    faulty: int  # labelled faulty, and unsized or on a rung of 10⁻³ or more
    caught: int  # of those, by any seat


class FamilyPower(Record):
    family: str
    caught: StoredRate  # over the family's share of `Faults.faulty`
    floor: float | None  # the smallest rung from which all were caught; None if there is none
    rungs: dict[str, StoredRate] = {}  # by size, as "0.001"; faulty rungs of every size


class Admission(Record):
    check: str
    admitted: bool
    caught: int  # faulty items of any size
    counted: int | None = None  # of those, the ones in the headline rate
    rejected: StoredRate  # twins
    borrowed: bool  # measured on the stand-in, since the parent fails this check
    reason: str


class SeatPower(Record):
    seat: str  # or "council", for any seat
    admitted: bool
    reason: str
    caught: StoredRate
    held_out: StoredRate
    alone: int  # faults that no other seat caught
    rejected: StoredRate  # twins, before admission
    families: list[FamilyPower]
    checks: list[Admission] = []


class Survivor(Record):
    id: str
    family: str
    text: str  # a one-line diff, or a phrase
    size: float | None
    error: float | None
    held_out: bool
    file: str = ""
    line: int | None = None  # set when publishing


class Unreached(Record):
    """The code of one file that no probe and no short plan ran."""

    file: str
    statements: list[str]  # by ids that an edit elsewhere leaves alone
    # These two are set when publishing.
    lines: list[tuple[int, int]] = []  # the first and last of each stretch
    whole: bool = False  # nothing in the file ran


class Rejection(Record):
    id: str
    text: str
    checks: list[str]  # as "seat/check"


class Power(Record):
    outcome: Outcome  # pass where every seat that applies is admitted
    message: str
    faults: Faults
    population: int  # above `faults.generated` where a sample was drawn
    excluded: dict[str, int]  # generated less faulty, by label; "small" is faulty below 10⁻³
    council: SeatPower
    seats: list[SeatPower]
    survivors: list[Survivor]  # largest error first
    rejections: list[Rejection]
    notes: list[str]  # the sample, and where the faults were planted
    cover: Cover | None = None  # None in a verdict of version 0.1.0
    unreached: list[Unreached] = []  # the file with the most first
