"""An experiment's cases as runs of a solver, and the measurands read off the answers.

The module `experiment` of each domain defines BATCH, a kind of `Batch`.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from council.contract import domain
from council.contract.arrays import Array
from council.errors import InputError
from council.seats.validation.formula import evaluate, names
from council.seats.validation.models import CLOCK, Schedule
from council.seats.validation.ringdown import ring_down
from council.seats.validation.spec import MeasurandSpec

# Every number here is a convention.
COARSENINGS = (2, 4)  # u_num comes from runs at dt, and at these multiples of it
COARSEST = COARSENINGS[-1]
FEWEST_INTERVALS = 8  # of the coarsest run
MOST_STEPS = 200_000  # of one run
RESOLUTION = 1 / 8  # the default dt times the fastest rate: about 50 steps a swing
SLOWEST_RADIANS = 8  # that a run is taken to cover, however slow its model
RAMP_SHARE = 0.5  # of a drive's range: the time to cross this much sets its rate, as noise cannot


@dataclass(frozen=True, eq=False)
class Observable:
    """One measurand of one case."""

    case: str
    name: str
    measurand: MeasurandSpec
    times: Array | None = None  # s, for a trace

    @property
    def size(self) -> int:
        return 1 if self.times is None else len(self.times)

    def when(self, schedule: Schedule) -> Array:
        """The times of a trace, or the one of a value."""
        if self.times is not None:
            return self.times
        at = self.measurand.at
        return np.array([schedule.duration if at is None else at])


@dataclass(frozen=True, eq=False)
class Drive:
    """Straight lines between points, and level before and after them."""

    times: Array  # (points,)
    values: Array  # (draws, points)

    def at(self, times: Array) -> Array:
        """(draws, times)"""
        return np.array([np.interp(times, self.times, row) for row in self.values])

    def now(self, t: float) -> Array:
        """(draws,): the same for one time, and quicker for many draws."""
        place = float(np.interp(t, self.times, np.arange(len(self.times))))
        if math.isnan(place):
            return self.values[:, 0] * place
        before, share = int(place), place % 1
        if not share:
            return self.values[:, before]
        return (1 - share) * self.values[:, before] + share * self.values[:, before + 1]

    @property
    def rate(self) -> float:
        """In 1/s: one over the shortest time in which it crosses much of its range."""
        values = self.values[0]
        rises = np.abs(values - values[:, None])
        wide = rises > RAMP_SHARE * np.ptp(values)
        spans = np.abs(self.times - self.times[:, None])
        return float((rises[wide] / spans[wide] / np.ptp(values)).max(initial=0))


@dataclass(frozen=True, eq=False)
class Setting:
    """One case, for some draws."""

    draws: int
    constants: dict[str, Array]  # (draws,) in SI
    drives: dict[str, Drive]
    duration: float

    def at(self, times: Array) -> dict[str, Array]:
        """Each name, in shapes that broadcast to (draws, times)."""
        values = {name: value[:, None] for name, value in self.constants.items()}
        values |= {name: drive.at(times) for name, drive in self.drives.items()}
        return values | {CLOCK: times}

    def one(self, draw: int) -> Setting:
        only = slice(draw, draw + 1)
        constants = {name: value[only] for name, value in self.constants.items()}
        drives = {name: Drive(each.times, each.values[only]) for name, each in self.drives.items()}
        return Setting(1, constants, drives, self.duration)

    def steps(self, dt: float) -> int:
        """Enough of at most `dt` to fill it, in a count that the coarser runs can halve."""
        return COARSEST * max(math.ceil(self.duration / (COARSEST * dt)), FEWEST_INTERVALS)


Settings = Mapping[str, Setting]  # by case


class Posed(NamedTuple):
    runs: Sequence[Any]
    # From their solutions to (draws, figures) in the measurands' units. NaN where there is none.
    read: Callable[[Sequence[Any], Sequence[Observable]], Array]


@dataclass(frozen=True, eq=False)
class Batch(ABC):
    FAMILY: ClassVar[str]  # of the planted faults that make a quantity of the model too large
    MOST_DOUBLINGS: ClassVar[int] = 6  # of the Monte Carlo draws; a convention that bounds the cost

    spec: Any
    card: Any
    cases: Mapping[str, Mapping[str, float | str]]  # the names that each case sets
    schedules: Mapping[str, Schedule]
    observables: Sequence[Observable]

    @abstractmethod
    def pose(self, settings: Settings, dt: float, coarsening: int = 1) -> Posed:
        """At a step of `coarsening * dt`. Raises `InputError` where the values are impossible."""

    @abstractmethod
    def require_fit(self) -> None:
        """Raise an `InputError` where the experiment is declared wrongly for this card."""

    @abstractmethod
    def draws_at_once(self, dt: float) -> float:
        """The most that one call of `pose` should hold."""

    @abstractmethod
    def fastest_rate(self, settings: Settings) -> float:
        """Of the model itself, in 1/s, for one draw."""

    @property
    @abstractmethod
    def order(self) -> int | None:
        """At which the error should fall from run to run, if the card says."""

    @property
    def step_range(self) -> tuple[float, float]:
        """The steps that the card allows."""
        return 0.0, math.inf

    @property
    def obstacle(self) -> str:
        """Why this solver cannot be given the experiment, as a sentence. Empty if it can."""
        return ""

    def rounding(self, posed: Posed, solutions: Sequence[Any], observable: Observable) -> float:
        """What one quantum of the solver's numbers does to a figure."""
        figure = observable.measurand.conversion.to_si(posed.read(solutions, [observable]))
        return self.card.epsilon * rms(figure) / observable.measurand.conversion.scale

    @property
    def duration(self) -> float:
        return max(self.schedules[case].duration for case in self.cases)

    def natural_step(self, settings: Settings) -> float:
        """A power of two that resolves the model and its drives."""
        rates = [self.fastest_rate(settings), SLOWEST_RADIANS / (self.duration or 1)]
        for setting in settings.values():
            rates += [drive.rate for drive in setting.drives.values()]
        rate = max(each for each in rates if math.isfinite(each))
        return 2.0 ** math.floor(math.log2(RESOLUTION / rate))

    def settings(self, values: Mapping[str, Array], draws: int = 1) -> dict[str, Setting]:
        """From the inputs and parameters, each (draws,)."""
        one = np.ones(draws)
        settings = {}
        for case, own in self.cases.items():
            constants = dict(values)
            constants |= {name: evaluate(formula, values, one) for name, formula in own.items()}
            drives = {}
            for name, path in self.schedules[case].drives.items():
                heights = [_height(height, constants, one) for _, height in path]
                drives[name] = Drive(np.array([time for time, _ in path]), np.column_stack(heights))
            settings[case] = Setting(draws, constants, drives, self.schedules[case].duration)
        return settings

    def split(self, figures: Array) -> list[Array]:
        """Each observable's part of the last axis."""
        ends = np.cumsum([observable.size for observable in self.observables])
        return np.split(figures, ends[:-1], axis=-1)

    def require_duration(self) -> None:
        for case in self.cases:
            if not self.schedules[case].duration:
                raise InputError(f"give `{self.spec.KEY}.duration`, or one for case {case}")

    def figure(
        self,
        observable: Observable,
        setting: Setting,
        outputs: Callable[[Array], Mapping[str, Array]],
        grid: Array,
    ) -> Array:
        """(draws, figures), where `outputs` gives the model's own names at any times."""
        measurand = observable.measurand
        times = grid if measurand.is_ring_down else observable.when(self.schedules[observable.case])
        values = setting.at(times) | dict(outputs(times))
        one = np.ones((setting.draws, len(times)))
        if measurand.of:
            _require_known(observable, names(measurand.of), values)
            signal = evaluate(measurand.of, values, one)
        else:
            _require_known(observable, {observable.name}, values)
            signal = values[observable.name] * one
        if measurand.is_ring_down:
            signal = ring_down(grid, signal, measurand.window)[measurand.kind][:, None]
        return measurand.conversion.from_si(signal)


def _height(height: float | str, constants: Mapping[str, Array], one: Array) -> Array:
    return evaluate(height, constants, one) if isinstance(height, str) else height * one


def _require_known(observable: Observable, read: set[str], values: Mapping[str, Any]) -> None:
    unknown = read - values.keys()
    if unknown:
        raise InputError(
            f"measurand {observable.name} reads {min(unknown)}, which the model does not give; "
            f"write its `of` in {', '.join(sorted(values))}"
        )


def batch_type(name: str) -> type[Batch]:
    return domain.load(name, "experiment").BATCH


def rms(values: Array | float) -> float:
    return float(np.sqrt(np.mean(np.square(values))))
