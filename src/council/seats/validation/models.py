"""The models of an experiment other than a scene of point masses. SI units throughout."""

from __future__ import annotations

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from council.contract.card import NonNegative, Positive
from council.contract.record import Record
from council.seats.validation.formula import NumberOrFormula, names

CLOCK = "t"  # the time, in a formula


class ModelSpec(Record):
    KEY: ClassVar[str]  # in an experiment's file
    DOMAIN: ClassVar[str]  # whose module `experiment` runs it

    duration: Positive | None = None  # s; by default as long as each case's measurements
    dt: Positive | None = None  # s; by default a power of two that resolves the fastest motion

    @property
    def names(self) -> set[str]:
        """Every name that its formulas leave to the inputs, parameters, drives and cases."""
        return set()

    @property
    def own_names(self) -> set[str]:
        """Those to which it gives a meaning itself."""
        return {CLOCK}

    @property
    def fixed_names(self) -> set[str]:
        """Those in its formulas that cannot change with time."""
        return set()

    @property
    def features(self) -> set[str]:
        """What a solver must support to run it."""
        return set()


class State(Record):
    start: NumberOrFormula = 0.0
    rate: NumberOrFormula


class OdeSpec(ModelSpec):
    KEY: ClassVar = "ode"
    DOMAIN: ClassVar = "ode"

    states: Annotated[dict[str, State], Field(min_length=1, max_length=64)]

    @property
    def names(self) -> set[str]:
        return names(self.model_dump()["states"]) - self.own_names

    @property
    def own_names(self) -> set[str]:
        return {CLOCK, *self.states}

    @property
    def fixed_names(self) -> set[str]:
        return names(tuple(state.start for state in self.states.values()))


class Wall(Record):
    kind: Literal["dirichlet", "neumann", "robin", "periodic", "axis"]
    value: dict[str, NumberOrFormula] = {}  # by field; zero by default
    alpha: NumberOrFormula = 0.0  # of a Robin wall


class PdeSpec(ModelSpec):
    """The equations are the card's."""

    KEY: ClassVar = "pde"
    DOMAIN: ClassVar = "pde"

    box: Annotated[dict[str, tuple[float, float]], Field(min_length=1, max_length=3)]
    cells: Annotated[int, Field(ge=4, le=4096, multiple_of=4)] = 32  # on each axis
    coefficients: dict[str, NumberOrFormula] = {}  # the card's parameters
    initial: dict[str, NumberOrFormula] = {}  # by field; zero by default, as is the source
    source: dict[str, NumberOrFormula] = {}
    boundary: dict[str, Wall]  # by side

    @property
    def names(self) -> set[str]:
        walls = tuple(wall.value for wall in self.boundary.values())
        changing = names((self.initial, self.source, walls))
        return self.fixed_names | (changing - self.own_names)

    @property
    def own_names(self) -> set[str]:
        return {CLOCK, *self.box}

    @property
    def fixed_names(self) -> set[str]:
        return names((self.coefficients, tuple(wall.alpha for wall in self.boundary.values())))


class FunctionSpec(ModelSpec):
    KEY: ClassVar = "function"
    DOMAIN: ClassVar = "function"

    python: str  # a file that defines `model(parameters, t, drives)`


Path = tuple[tuple[NonNegative, NumberOrFormula], ...]  # (time, value), joined by straight lines


class Schedule(Record):
    """How long one case lasts, and what drives it."""

    duration: float  # s; 0 where nothing gives it one
    drives: dict[str, Path] = {}
