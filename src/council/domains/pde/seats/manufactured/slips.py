"""The slips that could explain an error. Each is a bias of the data, with its sentence."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from council.domains.pde import shapes
from council.domains.pde.card import PdeCard
from council.domains.pde.expressions import Jet, jets, names
from council.domains.pde.parser import Term
from council.domains.pde.problem import INITIAL, SOURCE, Bias
from council.domains.pde.run import PdeRun
from council.domains.pde.scenes import open_sides, wall_name
from council.words import listed

RESULT = "result"  # the part of a bias that lies in the values that come back, and needs no run
NEAR = 0.2  # a convention: sizes that differ by this share are told as one
# Whatever is wrong at a wall spreads inward in much the same pattern.
_ONE_WALL = "Another slip at that wall can look the same."


@dataclass(frozen=True, eq=False)
class Effect:
    """One way to be wrong. At a size of 1 it changes the solution by about its own size."""

    biases: tuple[Bias, ...]


class Slip(NamedTuple):
    effects: tuple[Effect, ...]
    # From their fitted sizes: a clause to follow "as if". It is empty where they make no sense.
    say: Callable[[Sequence[float]], str]
    caveat: str = ""


class Slips:
    """Those that leave an error of this `order`, with sizes as on the `finest` run."""

    def __init__(self, card: PdeCard, finest: PdeRun, order: int, in_time: bool) -> None:
        self._card, self._run, self._order, self._in_time = card, finest, order, in_time
        self._problem = finest.problem
        self._fields = list(self._problem.texts)
        # Patterns that scale with the cells are taken for cells this much larger, to stand clear.
        self._coarser = max(finest.cells) / math.tau
        # Of the data that the solver must read, by a phrase.
        self.needed: dict[str, Effect] = {}

    def every(self) -> Iterator[Slip]:
        """The likelier come first, and win where several fit alike."""
        if not self._in_time:
            if self._order == 0:
                yield from self._terms()
                yield from self._gains()
            if self._order <= 1:
                for axis in self._problem.box:
                    yield from self._along(axis)
            yield from self._walls()
            yield from self._displacements()
            yield from self._averages()
            yield from self._stencils()
        if not self._card.steady:
            yield from self._delays()

    def _terms(self) -> Iterator[Slip]:
        problem = self._problem
        for field, equation in problem.equations.items():
            for term in equation.terms:
                name = self._term_name(field, term)
                whole = _effect(SOURCE, [field], partial(shapes.larger_term, problem, term.node))
                yield Slip((whole,), partial(_resized, name))
                parts = {}
                for jet in jets(term.node):
                    shape = partial(shapes.larger_part, problem, term.node, jet)
                    parts[jet] = _effect(SOURCE, [field], shape)
                if len(parts) == 1:
                    continue
                for jet, part in parts.items():
                    yield Slip((part,), partial(_resized, f"the {jet} part of {name}"))
                for pair in itertools.combinations(parts, 2):
                    yield Slip(tuple(parts[jet] for jet in pair), partial(self._two, name, pair))

    def _along(self, axis: str) -> Iterator[Slip]:
        """A wrong spacing changes each derivative along its axis by its own power."""
        biases = []
        for field, equation in self._problem.equations.items():
            for jet in equation.jets:
                shape = partial(shapes.larger_part, self._problem, equation.node, jet)
                if axis in jet.by:
                    biases.append(Bias(SOURCE, field, shape, jet.by.count(axis)))
        if biases:
            yield Slip((Effect(tuple(biases)),), partial(self._spaced, axis))

    def _spaced(self, axis: str, sizes: Sequence[float]) -> str:
        if self._order == 0:
            # The fit is linear in the spacing, which holds only for a small change.
            return _resized(f"the spacing in {axis}", [-sizes[0]]) if abs(sizes[0]) < NEAR else ""
        cells = self._run.cells[self._problem.axis_of(f"{axis}-")]
        extra = round(sizes[0] * cells)
        if not extra or not _alike(sizes[0] * cells, extra):
            return ""
        return f"the spacing in {axis} were that of {cells + extra} cells, where there are {cells}"

    def _two(self, name: str, pair: Sequence[Jet], sizes: Sequence[float]) -> str:
        first, second = pair
        clause = (
            f"{name} had its part in {first} times {1 + sizes[0]:z.3g}, "
            f"and its part in {second} times {1 + sizes[1]:z.3g}"
        )
        if not all(len(set(jet.in_space)) == 1 for jet in pair):
            return clause
        widths = dict(zip(self._problem.box, self._run.widths, strict=True))
        axes = [jet.in_space[0] for jet in pair]
        exchanged = (widths[axes[0]] / widths[axes[1]]) ** len(first.in_space)
        if _alike(sizes[0], exchanged - 1):
            return f"the spacings in {listed(axes)} were exchanged, so that {clause}"
        return clause

    def _gains(self) -> Iterator[Slip]:
        for field in self._fields:
            name = f"the source{self._of(field)}"
            gain = _effect(SOURCE, [field], shapes.gain)
            self.needed[name] = gain
            self._needed_later(name, SOURCE, [field])
            yield Slip((gain,), partial(_scaled, name))
            stray = _effect(SOURCE, [field], shapes.offset)
            yield Slip((stray,), partial(_added, name))
            if not self._card.steady:
                name = f"the initial data{self._of(field)}"
                yield Slip((_effect(INITIAL, [field], shapes.gain),), partial(_scaled, name))

    def _walls(self) -> Iterator[Slip]:
        problem, effects = self._problem, {}
        for side in open_sides(problem):
            name, axis = wall_name(problem, side), problem.axis_of(side)
            span = problem.lengths[axis] / math.tau
            inward = span if side.endswith("-") else -span
            gain = _effect(side, self._fields, shapes.gain)
            moved = _effect(side, self._fields, partial(shapes.slope, axis, inward))
            effects[side] = gain, moved
            if self._card.derivatives > 1 and len(self._fields) == 1:
                self.needed[f"the data of {name}"] = gain
                self._needed_later(f"the data of {name}", side, self._fields)
            if self._order == 0:
                if problem.walls[side] == "robin":
                    yield self._exchange(side, name)
                yield Slip((gain,), partial(_scaled, f"the data of {name}"), _ONE_WALL)
            elif self._order == 1:
                yield Slip((moved,), partial(self._wall_moved, name, axis, span))
            yield Slip((gain, moved), partial(self._at_fault, [side]))
        groups = [[side for side in effects if side[:-1] == axis] for axis in problem.box]
        for kind in set(problem.walls.values()):
            groups.append([side for side in effects if problem.walls[side] == kind])
        for sides in dict.fromkeys(map(tuple, sorted([*groups, list(effects)]))):
            if len(sides) > 1:
                own = tuple(effect for side in sides for effect in effects[side])
                yield Slip(own, partial(self._at_fault, sides))

    def _exchange(self, side: str, name: str) -> Slip:
        biases = []
        for field in self._fields:
            biases.append(Bias(side, field, partial(shapes.exchange, self._problem, side, field)))
        return Slip((Effect(tuple(biases)),), partial(_resized, f"the alpha of {name}"), _ONE_WALL)

    def _needed_later(self, name: str, part: str, fields: Sequence[str]) -> None:
        moving = any(waves.wavenumbers[:, -1].any() for waves in self._problem.waves.values())
        if moving:
            self.needed[f"{name} after t = 0"] = _effect(part, fields, shapes.change)

    def _wall_moved(self, name: str, axis: int, span: float, sizes: Sequence[float]) -> str:
        cells = sizes[0] * span / self._run.widths[axis]
        way = "inside" if cells > 0 else "outside"
        return f"the data of {name} were those of {_many(abs(cells), 'cell')} {way} the box"

    def _at_fault(self, sides: Sequence[str], sizes: Sequence[float]) -> str:
        walls = listed([wall_name(self._problem, side) for side in sides])
        if self._order == 0:
            return f"the condition at {walls} were wrong"
        return f"the order fell to {self._order} at {walls}"

    def _displacements(self) -> Iterator[Slip]:
        if self._order > 1:
            return
        problem = self._problem
        for axis, length in enumerate(problem.lengths):
            span = length / math.tau
            say, shape = partial(self._displaced, axis, span), partial(shapes.slope, axis, span)
            for field, equation in problem.equations.items():
                for term in equation.terms:
                    own = {jet.field for jet in jets(term.node)} | names(term.node)
                    if self._order == 0:  # a coefficient can lie a fixed way off, but no field
                        own = names(term.node)
                    for name in (*self._fields, list(problem.box)[axis]):
                        if name in own:
                            moved = partial(shapes.displaced, problem, term.node, name, axis, span)
                            what = f"{self._term_name(field, term)} took {name}"
                            yield Slip((_effect(SOURCE, [field], moved),), partial(say, what))
                data = {
                    SOURCE: f"the source{self._of(field)} were taken",
                    INITIAL: f"the initial data{self._of(field)} were taken",
                    RESULT: f"the values of {field} belonged",
                }
                for part, what in data.items():
                    yield Slip((_effect(part, [field], shape),), partial(say, what))

    def _displaced(self, axis: int, span: float, what: str, sizes: Sequence[float]) -> str:
        name, distance = list(self._problem.box)[axis], sizes[0] * span
        way = f"toward {name}+" if distance > 0 else f"toward {name}-"
        if self._order == 0:
            return f"{what} {abs(distance):.2g} further {way}"
        return f"{what} {_many(abs(distance) / self._run.widths[axis], 'cell')} further {way}"

    def _averages(self) -> Iterator[Slip]:
        if self._order != 2:
            return
        shape = partial(shapes.averaging, self._run.widths * self._coarser)
        data = {SOURCE: "the source", RESULT: "the result"}
        if not self._card.steady:
            data[INITIAL] = "the initial data"
        effects = {name: _effect(part, self._fields, shape) for part, name in data.items()}
        if not self._card.steady:
            both = effects[data[SOURCE]].biases + effects[data[INITIAL]].biases
            effects["the source and the initial data"] = Effect(both)
        for name, effect in effects.items():
            yield Slip((effect,), partial(self._averaged, name))

    def _averaged(self, name: str, sizes: Sequence[float]) -> str:
        size = self._coarser**2 * sizes[0]
        if self._card.values == "averages" and _alike(size, -1):
            return f"{name} were sampled at points, where averages over cells are due"
        if self._card.values == "points" and _alike(size, 1):
            return f"{name} were averaged over cells, where the card's `values` are points"
        return ""

    def _stencils(self) -> Iterator[Slip]:
        if self._order == 0:
            return
        problem = self._problem
        lengths = dict(zip(problem.box, (self._run.widths * self._coarser).tolist(), strict=True))
        for field, equation in problem.equations.items():
            for term in equation.terms:
                axes = [axis for axis in lengths if any(axis in jet.by for jet in jets(term.node))]
                choices = {"": axes} if axes else {}
                if len(axes) > 1:
                    choices |= {f" along {axis}": [axis] for axis in axes}
                for along, chosen in choices.items():
                    own = {axis: lengths[axis] for axis in chosen}
                    shape = partial(shapes.truncated, problem, term.node, own, self._order)
                    name = self._term_name(field, term)
                    clause = f"{name} had a stencil of order {self._order}{along}"
                    yield Slip((_effect(SOURCE, [field], shape),), partial(_always, clause))

    def _delays(self) -> Iterator[Slip]:
        problem, sides = self._problem, open_sides(self._problem)
        span = 1 / problem.rate
        shape = partial(shapes.slope, len(problem.box), span)
        late = {"the source": _effect(SOURCE, self._fields, shape)}
        if len(self._fields) > 1:
            for field in self._fields:
                late[f"the source of {field}"] = _effect(SOURCE, [field], shape)
        walls = {side: _effect(side, self._fields, shape) for side in sides}
        for side, effect in walls.items():
            late[f"the data of {wall_name(problem, side)}"] = effect
        if walls:
            biases = tuple(bias for effect in walls.values() for bias in effect.biases)
            late["the data of all walls"] = Effect(biases)
            late["the source and the walls' data"] = Effect(biases + late["the source"].biases)
        late["the result"] = _effect(RESULT, self._fields, shape)
        for name, effect in late.items():
            caveat = _ONE_WALL if self._order == 0 and effect in walls.values() else ""
            yield Slip((effect,), partial(self._delayed, name, span), caveat)

    def _delayed(self, name: str, span: float, sizes: Sequence[float]) -> str:
        delay = sizes[0] * span
        way = "later" if delay > 0 else "earlier"
        if self._order == 0:
            return f"{name} were taken at a time {abs(delay):.2g} {way}"
        return f"{name} were taken at a time {_many(abs(delay) / self._run.dt, 'step')} {way}"

    def _of(self, field: str) -> str:
        return f" of {field}" if len(self._fields) > 1 else ""

    def _term_name(self, field: str, term: Term) -> str:
        own = jets(term.node)
        highest = max((len(jet.by) for jet in own), default=0)
        if any("t" in jet.by for jet in own):
            kind = "time derivative"
        elif highest == 2:
            kind = "diffusion term"
        elif highest == 1 and any(jet.field == field and jet.by for jet in own):
            kind = "advection term"
        elif highest == 0 and own:
            kind = "reaction term"
        else:
            kind = "term"
        where = f" in the equation of {field}" if len(self._fields) > 1 else ""
        return f"the {kind} `{term.text}`{where}"


def _effect(part: str, fields: Sequence[str], shape: Callable[..., object]) -> Effect:
    return Effect(tuple(Bias(part, field, shape) for field in fields))


def _many(number: float, noun: str) -> str:
    digits = f"{number:.2g}"
    return f"one {noun}" if digits == "1" else f"{digits} {noun}s"


def _alike(size: float, other: float) -> bool:
    return abs(size - other) < NEAR * abs(other)


def _resized(name: str, sizes: Sequence[float]) -> str:
    factor = 1 + sizes[0]
    if abs(factor) < NEAR**2:
        return f"{name} were missing"
    if abs(factor + 1) < NEAR**2:
        return f"{name} had the wrong sign"
    if abs(sizes[0]) < 0.5:
        return f"{name} were {100 * abs(sizes[0]):.2g}% too {'large' if factor > 1 else 'small'}"
    return f"{name} were multiplied by {factor:.3g}"


def _scaled(name: str, sizes: Sequence[float]) -> str:
    """The solver's answer to a bias of a datum holds its own wrong factor once more."""
    return _resized(name, [sizes[0] / (1 - sizes[0])])


def _added(name: str, sizes: Sequence[float]) -> str:
    return f"{sizes[0]:.2g} were added to {name}"


def _always(clause: str, sizes: Sequence[float]) -> str:
    return clause
