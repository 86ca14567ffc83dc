"""What the independence audit stores."""

from __future__ import annotations

from council.contract.record import Record
from council.contract.seat import Channels
from council.stats.dependence import Dependence
from council.stats.error_study import ErrorStudy
from council.stats.kappa import Kappa
from council.stats.rates import Interval, Rate


class Slice(Record):
    """The items of one family or one level of difficulty."""

    name: str
    council: Rate  # on which the council errs
    seat_errors: list[int]  # in the order of `Independence.seats`
    dependence: Dependence


class ErrorType(Record):
    """False accepts on faults, or false rejects on twins. Strata are levels of difficulty."""

    items: int
    n_eff: float | None  # Kish, of the seats; None where not estimable
    n_eff_interval: Interval | None
    sentence: str
    council: Rate  # under its veto rule: faults that all seats miss, or twins that any rejects
    seats: ErrorStudy
    checks: ErrorStudy
    by_family: list[Slice]
    by_difficulty: list[Slice]


class SeatPair(Record):
    """How far two seats err together, beside what they have in common."""

    first: str
    second: str
    phi_false_accept: float | None
    phi_false_reject: float | None
    kappa: Kappa | None  # of their verdicts on all items; "not failed" is the first label
    code: list[str]  # the modules that both import, the contract aside
    declared: Channels


class Independence(Record):
    seats: list[str]  # those that apply
    false_accept: ErrorType
    false_reject: ErrorType
    fleiss: Kappa | None
    channels: list[SeatPair]
    advice: list[str]
