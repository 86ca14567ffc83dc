"""The equation that a PDE code solves, and what it claims."""

from __future__ import annotations

import keyword
from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator, Field, ValidationInfo, field_validator, model_validator

from council.contract.card import Card, NonNegative, Positive
from council.contract.floats import EPSILON, Floats
from council.contract.record import Record
from council.contract.run import Span
from council.domains.pde.parser import Equation, read_equation, read_rule
from council.errors import InputError

MOST_FIELDS, MOST_PARAMETERS = 8, 32


def _usable(name: str) -> str:
    if not name.isidentifier() or keyword.iskeyword(name) or name in ("t", "pi"):
        raise ValueError(f"`{name}` cannot be a name in an equation; choose another")
    return name


def _rising(span: Span) -> Span:
    if not span[0] < span[1]:
        raise ValueError("give the lower end first, and a higher one second")
    return span


Name = Annotated[str, AfterValidator(_usable)]
Finite = Annotated[float, Field(allow_inf_nan=False)]
Interval = Annotated[tuple[Finite, Finite], AfterValidator(_rising)]
Order = Annotated[int, Field(ge=1, le=16)]
Kinds = Annotated[
    tuple[Literal["dirichlet", "neumann", "robin", "periodic"], ...], Field(min_length=1)
]
Claim = Literal[
    "conservation",
    "reflection",
    "axis-permutation",
    "translation",
    "unit-rescale",
    "linearity",
    "restart",
]


class Orders(Record):
    space: Order
    time: Order | None = None  # None if it is steady, or chooses its own steps


class PdeCard(Card):
    FAMILIES: ClassVar = (
        "coefficient",
        "spacing",
        "source",
        "stray-source",
        "wall-data",
        "late-data",
        "one-cell",
        "coarse-numbers",
        "leaked-state",
    )
    REFERENCES: ClassVar = ("pde-spectral",)

    domain: Literal["pde"] = "pde"
    box: Annotated[dict[Name, Interval], Field(min_length=1, max_length=3)]
    parameters: Annotated[
        dict[Name, tuple[Finite, Finite] | Finite], Field(max_length=MOST_PARAMETERS)
    ] = {}
    equations: Annotated[dict[Name, str], Field(min_length=1, max_length=MOST_FIELDS)]
    boundaries: Kinds | dict[str, Kinds]
    order: Orders | Order  # one number where the errors of space and time are coupled
    max_dt: str | Positive | None = None
    ranges: dict[str, Interval] = {}
    values: Literal["points", "averages"] = "points"
    numbers: Floats = "float64"
    tolerance: NonNegative = 0.0  # relative, of an iterative solve or of step control
    exact: tuple[Claim, ...] = ()  # what holds to round-off
    bounded: bool = False  # without a source it makes no new extremes
    equal_cells: bool = False  # it needs one count of cells for all axes
    min_cells: Annotated[int, Field(ge=1, le=32)] = 6  # on each axis
    seed: Annotated[int, Field(ge=0)] = 0  # of the problems

    @field_validator("equations")
    @classmethod
    def _readable(cls, texts: dict[str, str], info: ValidationInfo) -> dict[str, str]:
        if not {"box", "parameters"} <= info.data.keys():  # they have errors of their own
            return texts
        scope = tuple(texts), tuple(info.data["box"]), tuple(info.data["parameters"])
        names = [name for group in scope for name in group]
        for name in names:
            if names.count(name) > 1:
                raise ValueError(f"`{name}` names two of the fields, axes and parameters")
        used = set()
        for field, text in texts.items():
            try:
                used |= {jet.field for jet in read_equation(text, *scope).jets}
            except InputError as error:
                raise ValueError(f"in the equation of {field}, {error}") from None
        for field in texts:
            if field not in used:
                raise ValueError(f"the field {field} stands in no equation; check its name")
        return texts

    @field_validator("max_dt")
    @classmethod
    def _readable_rule(cls, rule: str | float | None, info: ValidationInfo) -> str | float | None:
        if rule is None or "parameters" not in info.data:
            return rule
        if "h" in info.data["parameters"]:
            raise ValueError("`h` is the width of a cell here, so give the parameter another name")
        read_rule(str(rule), tuple(info.data["parameters"]))
        return rule

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if isinstance(self.boundaries, dict) and self.boundaries.keys() != self.box.keys():
            raise ValueError(f"give `boundaries` one list, or one for each of {list(self.box)}")
        for field in self.ranges:
            if field not in self.equations:
                raise ValueError(f"`ranges` names {field}, which is none of {list(self.equations)}")
        for name, (low, high) in self.spans.items():
            if low > high:
                raise ValueError(f"give the lower end of the parameter {name} first")
        if self.steady and (self.time_order or self.max_dt):
            raise ValueError(
                "no equation has `dt`, so it is steady; "
                "add `dt`, or remove `order.time` and `max_dt`"
            )
        if self.has_axis and self.kinds("r") == ("periodic",):
            raise ValueError("r starts on the axis, so it cannot be periodic; give another kind")
        return self

    @property
    def system(self) -> dict[str, Equation]:
        scope = tuple(self.equations), tuple(self.box), tuple(self.parameters)
        return {field: read_equation(text, *scope) for field, text in self.equations.items()}

    @property
    def steady(self) -> bool:
        return not any(equation.evolves for equation in self.system.values())

    @property
    def derivatives(self) -> int:
        """The highest order of a derivative in space."""
        return max(len(jet.in_space) for each in self.system.values() for jet in each.jets)

    @property
    def spans(self) -> dict[str, Span]:
        """Of the parameters. A fixed one has both ends alike."""
        spans = {}
        for name, span in self.parameters.items():
            spans[name] = span if isinstance(span, tuple) else (span, span)
        return spans

    @property
    def has_axis(self) -> bool:
        return "r" in self.box and self.box["r"][0] == 0

    def kinds(self, axis: str) -> tuple[str, ...]:
        if isinstance(self.boundaries, dict):
            return self.boundaries[axis]
        return self.boundaries

    @property
    def space_order(self) -> int:
        return self.order.space if isinstance(self.order, Orders) else self.order

    @property
    def time_order(self) -> int | None:
        """None unless it can be seen apart from the order in space."""
        return self.order.time if isinstance(self.order, Orders) else None

    @property
    def epsilon(self) -> float:
        return EPSILON.of(self.numbers)

    def scope(self, features: object) -> str:
        return "on smooth solutions of the card's equation"


CARD = PdeCard
