"""Where the error comes from. There is no verdict here, by design."""

from __future__ import annotations

from council.contract.record import Record

QUESTION = "Which force term, and which conditions, does the error come from?"
BLIND_SPOT = "Errors that add no variance, and errors that resemble no term of the model."


class Estimate(Record):
    value: float
    half_width: float  # of its 95% bootstrap interval


class Influence(Record):
    """What one input does to the logarithm of the error."""

    name: str
    span: str  # the range that was sampled, with its unit
    mu_star: Estimate  # Morris, in decades of error
    sigma: float
    first_order: Estimate | None = None  # Sobol; None where screening dropped the input
    total: Estimate | None = None


class Conditions(Record):
    message: str
    influences: list[Influence] = []  # by falling mu_star


class Term(Record):
    name: str
    excess: float  # its multiplier less one, were it alone at fault
    explained: float  # the share of the error's sum of squares that this removes


class Location(Record):
    """Errors are the largest in any coordinate, with velocities divided by the scene's ω."""

    message: str
    term: str | None = None  # named only where it explains an error that stands above the floor
    error: float | None = None  # m, left as dt goes to zero
    floor: float | None = None  # m: what rounding and extrapolation can explain
    step_error: float | None = None  # m, due to the coarsest dt
    dt: float | None = None  # s: that step
    terms: list[Term] = []  # best first; empty where the error is below the floor
    by_node: list[float] = []  # m: `error` where it is above the floor, else `step_error`
    times: list[float] = []  # s
    by_time: list[float] = []  # m, likewise


class Planted(Record):
    term: str
    size: float
    above_floor: bool
    named: str | None


class Locating(Record):
    """The seat's grade: how often it names a planted term."""

    message: str
    located: int = 0
    above_floor: int = 0  # the denominator
    faults: list[Planted] = []


class Sensitivity(Record):
    conditions: Conditions
    location: Location
    locating: Locating
