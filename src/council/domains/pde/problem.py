"""One problem as data: an equation, its walls, and the waves from which all its data follow."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from council.contract.arrays import Array
from council.contract.run import Span
from council.domains.pde.expressions import Jet, Node, evaluate, jets
from council.domains.pde.parser import Equation, read_equation
from council.domains.pde.waves import Counts, Waves

INITIAL, SOURCE = "initial", "source"  # the other parts of a problem's data are its sides
# Of the radius. On the axis a source with 1/r is taken this far out, which balances the rounding
# of the quotient against the change of the source. Both are then about 1e-10.
OFF_AXIS = 3e-6

Datum = Callable[[Array], Array]  # at points of the shape (axes + 1, N); the last row is the time
Shape = Callable[[Datum, Array], Any]  # from the true datum and the points


class Bias(NamedTuple):
    """`size` times `shape` is added to one datum."""

    part: str
    field: str
    shape: Shape
    size: float = 1.0


@dataclass(frozen=True, eq=False)
class Problem:
    texts: dict[str, str]  # the equations
    box: dict[str, Span]
    parameters: dict[str, float]
    ranges: dict[str, Span]  # of every field
    walls: dict[str, str]  # the kind of each side
    robin: float  # a Robin wall's alpha, times the length of its axis
    waves: dict[str, Waves]
    rate: float = 1.0  # at which the equation changes such waves, about
    drive: float = 1.0  # the share of the source that makes the waves its solution
    sharp: bool = False  # it starts from the square waves with the same signs and extremes
    biases: tuple[Bias, ...] = ()

    @property
    def equations(self) -> dict[str, Equation]:
        scope = tuple(self.texts), tuple(self.box), tuple(self.parameters)
        return {field: read_equation(text, *scope) for field, text in self.texts.items()}

    @property
    def steady(self) -> bool:
        return not any(equation.evolves for equation in self.equations.values())

    @property
    def lows(self) -> Array:
        return np.array([low for low, _ in self.box.values()])

    @property
    def lengths(self) -> Array:
        return np.array([high - low for low, high in self.box.values()])

    @property
    def periodic(self) -> list[bool]:
        return [self.walls[f"{axis}-"] == "periodic" for axis in self.box]

    def scale(self, field: str) -> float:
        """Half of the field's range. Errors are given as shares of it."""
        low, high = self.ranges[field]
        return (high - low) / 2

    def axis_of(self, side: str) -> int:
        return list(self.box).index(side[:-1])

    def alpha(self, side: str) -> float:
        if self.walls[side] != "robin":
            return 0.0
        low, high = self.box[side[:-1]]
        return self.robin / (high - low)

    def with_waves(self, change: Callable[[Waves], Waves]) -> Problem:
        return replace(self, waves={field: change(each) for field, each in self.waves.items()})

    def at_rest(self) -> Problem:
        return self.with_waves(lambda waves: waves.paced(0))

    def biased(self, *biases: Bias) -> Problem:
        return replace(self, biases=self.biases + biases)

    def symbols(self, node: Node, points: Array) -> dict[Any, Any]:
        """What each symbol of an expression is on the waves."""
        variables = (*self.box, "t")
        values: dict[Any, Any] = {name: np.float64(v) for name, v in self.parameters.items()}
        values.update(zip(variables, points, strict=True))
        for field, (own, counts) in _wanted(node, variables).items():
            values.update(zip(own, self.waves[field].derivatives(counts, points), strict=True))
        return values

    def on_waves(self, node: Node, points: Array) -> Array:
        return evaluate(node, self.symbols(node, points))

    def true(self, part: str, field: str) -> Datum:
        """Without the biases. A wall's datum goes on off the wall, as the waves do."""
        if part == SOURCE:
            return partial(self._source, self.equations[field].node)
        if part == INITIAL:
            return partial(self._initial, field)
        if self.walls[part] in ("dirichlet", "periodic"):
            return self.waves[field].at
        value = (0,) * (len(self.box) + 1)
        slope = tuple(int(variable == part[:-1]) for variable in (*self.box, "t"))
        weights = np.array([self.alpha(part), 1.0 if part.endswith("+") else -1.0])
        return lambda points: weights @ self.waves[field].derivatives((value, slope), points)

    def given(self, part: str, field: str) -> Datum:
        """As a solver gets it. It changes the points."""
        true, place = self.true(part, field), self._placing(part)
        biases = [bias for bias in self.biases if (bias.part, bias.field) == (part, field)]

        def datum(points: Array) -> Array:
            place(points)
            values = true(points)
            for bias in biases:
                values = values + bias.size * bias.shape(true, points)
            return values

        return datum

    def _placing(self, part: str) -> Callable[[Array], object]:
        """What brings points onto a wall, so that a misplaced wall cannot read the answer."""
        if part in self.walls:
            axis, position = self.axis_of(part), self.box[part[:-1]][part.endswith("+")]
            return lambda points: points[axis].fill(position)
        if part == SOURCE and self.walls.get("r-") == "axis":
            axis, least = self.axis_of("r-"), OFF_AXIS * self.box["r"][1]
            return lambda points: np.maximum(np.abs(points[axis]), least, out=points[axis])
        return lambda points: None

    def _source(self, node: Node, points: Array) -> Array:
        if not self.drive:
            return np.zeros(points.shape[1])
        return self.drive * self.on_waves(node, points)

    def _initial(self, field: str, points: Array) -> Array:
        waves = self.waves[field]
        if self.steady:
            return np.full(points.shape[1], sum(self.ranges[field]) / 2)
        values = waves.at(np.vstack([points[:-1], np.zeros(points.shape[1])]))
        if self.sharp:
            height = np.abs(waves.amplitudes).sum()
            return waves.level + np.where(values > waves.level, height, -height)
        return values

    def to_json(self) -> dict[str, Any]:
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        del values["biases"]  # they hold functions, which JSON cannot
        for name in ("box", "ranges"):
            values[name] = {key: list(span) for key, span in values[name].items()}
        return values | {"waves": {field: each.to_json() for field, each in self.waves.items()}}

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Problem:
        read = dict(values)
        read["waves"] = {field: Waves.from_json(each) for field, each in values["waves"].items()}
        for name in ("box", "ranges"):
            read[name] = {key: tuple(span) for key, span in values[name].items()}
        return cls(**read)


@cache
def _wanted(
    node: Node, variables: tuple[str, ...]
) -> dict[str, tuple[list[Jet], tuple[Counts, ...]]]:
    """By field: its jets in the expression, and the same as counts of derivatives."""
    wanted = {}
    for field in dict.fromkeys(jet.field for jet in jets(node)):
        own = [jet for jet in jets(node) if jet.field == field]
        wanted[field] = own, tuple(tuple(map(jet.by.count, variables)) for jet in own)
    return wanted
