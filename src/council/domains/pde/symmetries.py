"""The changes that leave an equation as it is, found by trying signs, swaps and factors on it."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from council.contract.arrays import Array
from council.domains.pde.card import PdeCard
from council.domains.pde.expressions import evaluate, names
from council.domains.pde.problem import Problem
from council.domains.pde.run import PdeRun, PdeSolution, Samples
from council.domains.pde.scenes import scattered
from council.domains.pde.study import coarsest
from council.words import listed

SAME = 1e-9  # relative: two values of an equation that differ by rounding alone
# The search tries the fewest changes first, and stops at these counts.
MOST_FIELD_CHANGES, MOST_PARAMETER_CHANGES = 32, 4000
FACTORS = (0.5, 2.0, 0.25, 4.0)  # powers of two, which change no digit

Fields = dict[str, tuple[str, float]]  # each new field is an old one, times a factor


@dataclass(frozen=True, eq=False)
class Symmetry:
    """A new point is `scales * point[axes] + shifts`. A point ends with its time."""

    id: str
    text: str  # as in "mirrored in x"
    axes: tuple[int, ...]  # at most two are exchanged, so it is its own inverse
    scales: Array
    shifts: Array
    fields: Fields
    parameters: dict[str, float]

    def problem(self, old: Problem) -> Problem:
        names, spans = list(old.box), list(old.box.values())
        box, walls = {}, {}
        for place, name in enumerate(names):
            source, scale = self.axes[place], self.scales[place]
            box[name] = abs(scale) * spans[source][0], abs(scale) * spans[source][1]
            for new, was in zip("-+", "-+" if scale > 0 else "+-", strict=True):
                walls[name + new] = old.walls[names[source] + was]
        waves, ranges = {}, {}
        for field, (source_field, factor) in self.fields.items():
            own = old.waves[source_field] * factor
            turned = replace(own, wavenumbers=own.wavenumbers[:, self.axes])
            waves[field] = turned.moved(self.scales, self.shifts)
            low, high = sorted(factor * end for end in old.ranges[source_field])
            ranges[field] = low, high
        changes = {"box": box, "walls": walls, "waves": waves, "ranges": ranges}
        return replace(old, parameters=self.parameters, **changes)  # type: ignore[arg-type]

    def run(self, old: PdeRun) -> PdeRun:
        cells = tuple(old.cells[axis] for axis in self.axes[:-1])
        dt = old.dt * float(self.scales[-1])
        return replace(old, problem=self.problem(old.problem), cells=cells, dt=dt)

    def undone(self, solution: PdeSolution) -> PdeSolution:
        """A solution of the new problem, as one of the old. Its points may lie a period off."""
        fields = {}
        for field, (old_field, factor) in self.fields.items():
            points, values, weights = solution.fields[field]
            points = (points - self.shifts[:-1, None]) / self.scales[:-1, None]
            fields[old_field] = Samples(points[list(self.axes[:-1])], values / factor, weights)
        return replace(solution, fields={field: fields[field] for field in solution.fields})


def symmetries(card: PdeCard, problem: Problem, turn: int) -> Iterator[Symmetry]:
    """Unless the card claims one, it stays within the card's box and ranges."""
    count = len(problem.box) + 1
    unchanged = {field: (field, 1.0) for field in problem.texts}
    identity = Symmetry(
        "", "", tuple(range(count)), np.ones(count), np.zeros(count), unchanged, problem.parameters
    )
    for found in (
        *_reflections(card, problem, identity),
        *_permutations(card, problem, identity),
        *_translations(card, problem, identity, turn),
        *_rescalings(card, problem, identity),
    ):
        if found:
            yield found


def _reflections(card: PdeCard, problem: Problem, identity: Symmetry) -> Iterator[Symmetry | None]:
    odd = [field for field, (low, high) in problem.ranges.items() if low == -high]
    signs = _scalings(odd, [-1.0])
    fields = [identity.fields | {name: (name, -1.0) for name in flipped} for flipped in signs]
    signed = [name for name, (low, high) in card.spans.items() if low < 0 < high]
    parameters = _inside(card, _scaled(problem, _scalings(signed, [-1.0])))
    for place, (axis, span) in enumerate(problem.box.items()):
        if problem.walls[f"{axis}-"] != "axis":
            here = np.arange(len(identity.axes)) == place
            mirror = replace(
                identity,
                id="reflection",
                text=f"mirrored in {axis}",
                scales=np.where(here, -1.0, 1.0),
                shifts=sum(span) * here,
            )
            yield _completed(problem, mirror, fields, parameters)


def _permutations(card: PdeCard, problem: Problem, identity: Symmetry) -> Iterator[Symmetry | None]:
    fields = []
    for swap in _swaps(list(problem.texts)):
        if all(problem.ranges[new] == problem.ranges[old] for new, old in swap.items()):
            fields.append({new: (old, 1.0) for new, old in swap.items()})
    parameters = []
    for swap in _swaps(list(problem.parameters)):
        parameters.append({new: problem.parameters[old] for new, old in swap.items()})
    for (i, first), (j, second) in itertools.combinations(enumerate(problem.box), 2):
        same_walls = set(card.kinds(first)) == set(card.kinds(second))
        same_span = problem.box[first] == problem.box[second] or "axis-permutation" in card.exact
        if same_walls and same_span and not (card.has_axis and "r" in (first, second)):
            axes = list(identity.axes)
            axes[i], axes[j] = j, i
            text = f"with {first} and {second} exchanged"
            swapped = replace(identity, id="axis-permutation", text=text, axes=tuple(axes))
            yield _completed(problem, swapped, fields, _inside(card, parameters))


def _translations(
    card: PdeCard, problem: Problem, identity: Symmetry, turn: int
) -> Iterator[Symmetry | None]:
    """By one cell of the coarsest grid, which is a whole number of cells on each."""
    explicit = set().union(*(names(equation.node) for equation in problem.equations.values()))
    shifts, moved = np.zeros(len(identity.axes)), []
    for place, axis in enumerate(problem.box):
        if problem.periodic[place] and axis not in explicit:
            shifts[place] = problem.lengths[place] / coarsest(card, turn)[place]
            moved.append(axis)
    if moved:
        yield replace(identity, id="translation", text=f"shifted in {listed(moved)}", shifts=shifts)


def _rescalings(card: PdeCard, problem: Problem, identity: Symmetry) -> Iterator[Symmetry | None]:
    claimed = "unit-rescale" in card.exact
    free = [name for name, (low, high) in card.spans.items() if low < high]
    parameters = _scaled(problem, _scalings(free, FACTORS))
    fields = [identity.fields]
    if claimed:
        for factors in _scalings(list(problem.texts), FACTORS[:2]):
            fields.append({name: (name, factors.get(name, 1.0)) for name in problem.texts})
    else:
        parameters = _inside(card, parameters)

    def rescaled(text: str, length: float, time: float) -> Symmetry | None:
        scales = np.append(np.full(len(problem.box), length), time)
        change = replace(identity, id="unit-rescale", text=text, scales=scales)
        return _completed(problem, change, fields, parameters)

    if not card.steady:
        yield rescaled("with times doubled", 1, 2) or rescaled("with times halved", 1, 0.5)
    if claimed:
        found = [rescaled("with lengths doubled", 2, time) for time in (1, 2, 4)]
        yield next(filter(None, found), None)


def _completed(
    problem: Problem,
    change: Symmetry,
    fields: Sequence[Fields],
    parameters: Sequence[dict[str, float]],
) -> Symmetry | None:
    """With the first fields and parameters that turn each equation into a multiple of one."""
    if not parameters:
        return None
    points = scattered(problem)
    moved = change.scales[:, None] * points[list(change.axes)] + change.shifts[:, None]
    columns = {name: np.array([[each[name]] for each in parameters]) for name in problem.parameters}
    before = {name: problem.on_waves(each.node, points) for name, each in problem.equations.items()}
    for option in fields[:MOST_FIELD_CHANGES]:
        new = replace(change, fields=option).problem(problem)
        holds = np.ones(len(parameters), dtype=bool)
        for field, equation in new.equations.items():
            with np.errstate(all="ignore"):
                after = evaluate(equation.node, new.symbols(equation.node, moved) | columns)
                holds &= _proportional(np.atleast_2d(after), before[option[field][0]])
        if holds.any():
            return replace(change, fields=option, parameters=parameters[int(holds.argmax())])
    return None


def _proportional(rows: Array, other: Array) -> Array:
    factors = rows @ other / (other @ other)
    left = np.abs(rows - factors[:, None] * other).max(axis=1)
    return left < SAME * np.abs(rows).max(axis=1)


def is_linear(problem: Problem) -> bool:
    """Whether a multiple of the waves gives that multiple of each equation."""
    points, factor = scattered(problem), -0.7
    other = problem.with_waves(lambda waves: waves * factor)
    for equation in problem.equations.values():
        plain = problem.on_waves(equation.node, points)
        with np.errstate(all="ignore"):
            gap = np.abs(other.on_waves(equation.node, points) - factor * plain).max()
        if not gap <= SAME * np.abs(plain).max():
            return False
    return True


def _scalings(names: Sequence[str], factors: Sequence[float]) -> list[dict[str, float]]:
    def every() -> Iterator[dict[str, float]]:
        for count in range(len(names) + 1):
            for chosen in itertools.combinations(names, count):
                for picks in itertools.product(factors, repeat=count):
                    yield dict(zip(chosen, picks, strict=True))

    return list(itertools.islice(every(), MOST_PARAMETER_CHANGES))


def _scaled(problem: Problem, scalings: Iterable[dict[str, float]]) -> list[dict[str, float]]:
    given = problem.parameters.items()
    return [{name: value * each.get(name, 1) for name, value in given} for each in scalings]


def _inside(card: PdeCard, options: Iterable[dict[str, float]]) -> list[dict[str, float]]:
    spans = card.spans.items()
    return [each for each in options if all(lo <= each[name] <= hi for name, (lo, hi) in spans)]


def _swaps(names: Sequence[str]) -> list[dict[str, str]]:
    """With no pair of them exchanged, with one, and with two."""
    pairs = list(itertools.combinations(names, 2))
    chosen = itertools.chain(*(itertools.combinations(pairs, count) for count in range(3)))
    swaps = []
    for some in itertools.islice(chosen, MOST_PARAMETER_CHANGES):
        swap = dict(some) | {second: first for first, second in some}
        if len(swap) == 2 * len(some):
            swaps.append({name: swap.get(name, name) for name in names})
    return swaps
