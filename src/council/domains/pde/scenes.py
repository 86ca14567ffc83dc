"""The problems for a card: walls in rotation, parameters from their ranges, and random waves."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from council.contract.arrays import Array
from council.contract.run import Span
from council.domains.pde.card import PdeCard
from council.domains.pde.expressions import evaluate
from council.domains.pde.parser import Equation
from council.domains.pde.problem import Problem
from council.domains.pde.waves import Waves
from council.errors import InputError
from council.words import listed

Walls = dict[str, str]

# All conventions. The first two are shares of half a field's range, so that it stays inside.
AMPLITUDES = (0.45, 0.3)
LEVEL = 0.2
# Each wave's angle across an axis with walls. The coarsest grids must still resolve it.
ANGLES = ((2.0, 3.5), (4.0, 5.5))
LEAST_SHARE = 0.4  # of a range that holds zero: a parameter nearer to zero would hide its term
SAMPLES = 32  # points at which the equation is tried
_NUDGE = 1e-4  # relative, for a derivative by differences
_SAME = 1e-8  # relative: two values of an equation that differ by rounding alone
_TITLES = {"dirichlet": "Dirichlet", "neumann": "Neumann", "robin": "Robin"}
HOLDING = ("dirichlet", "robin")  # the kinds that fix the level of a steady field


class Scene(NamedTuple):
    walls: Walls
    turn: int = 0  # it sets the signs of the parameters, and which axis has more cells

    @property
    def name(self) -> str:
        return f"a box that is {self.kinds}"

    @property
    def kinds(self) -> str:
        sides: dict[str, list[str]] = {}
        for side, kind in self.walls.items():
            sides.setdefault(kind, []).append(side)
        phrases = []
        for kind, own in sides.items():
            if kind == "periodic":
                phrases.append(f"periodic in {listed([side[:-1] for side in own[::2]])}")
            elif kind != "axis":
                phrases.append(f"{_TITLES[kind]} at {listed(own)}")
        return ", ".join(phrases)


def wall_name(problem: Problem, side: str) -> str:
    return f"the {_TITLES[problem.walls[side]]} wall {side}"


def open_sides(problem: Problem) -> list[str]:
    """Those whose data a solver may need."""
    return [side for side, kind in problem.walls.items() if kind in _TITLES]


def scenes(card: PdeCard) -> list[Scene]:
    """Each side meets each of its kinds, and each parameter both of its signs."""
    pairs = {axis: _pairs(card, axis) for axis in card.box}
    every = []
    for turn in range(max(map(len, pairs.values()))):
        chosen = {}
        for place, (axis, own) in enumerate(pairs.items()):
            chosen[axis] = own[(turn + place) % len(own)]
        every.append(_held(card, _walls(card, chosen)))
    if len(card.box) > 1:  # the rotation leaves out corners at which one kind meets itself
        every.append(_held(card, alike(card, "dirichlet")))
    every = [walls for place, walls in enumerate(every) if walls not in every[:place]]
    found = [Scene(walls, turn) for turn, walls in enumerate(every)]
    signed = any(low < 0 < high for low, high in card.spans.values())
    # Without diffusion a sign decides which wall a solver reads, so each scene has both.
    if len(found) == 1 or (signed and card.derivatives == 1):
        found += [Scene(scene.walls, scene.turn + 1) for scene in found]
    return found


def alike(card: PdeCard, *kinds: str) -> Walls:
    """On each axis, the first of these kinds that it allows, or else its own first."""
    chosen = {}
    for axis in card.box:
        allowed = [kind for pair in _pairs(card, axis) for kind in pair]
        kind = next(kind for kind in (*kinds, *allowed) if kind in allowed)
        chosen[axis] = kind, kind
    return _walls(card, chosen)


def _pairs(card: PdeCard, axis: str) -> list[tuple[str, str]]:
    kinds = [kind for kind in dict.fromkeys(card.kinds(axis)) if kind != "periodic"]
    pairs = list(zip(kinds, kinds[1:] + kinds[:1], strict=True))
    if "periodic" in card.kinds(axis) and not (axis == "r" and card.has_axis):
        pairs.append(("periodic", "periodic"))
    return pairs


def _walls(card: PdeCard, pairs: dict[str, tuple[str, str]]) -> Walls:
    walls = {}
    for axis, (low, high) in pairs.items():
        walls[f"{axis}-"] = "axis" if axis == "r" and card.has_axis else low
        walls[f"{axis}+"] = high
    return walls


def _held(card: PdeCard, walls: Walls) -> Walls:
    """A steady problem can be singular unless a wall fixes its level, so draw one that does."""
    if not floating(card.system, walls) or not card.steady:
        return walls
    for axis in reversed(card.box):
        for kind in HOLDING:
            if kind in card.kinds(axis):
                low = kind if walls[f"{axis}-"] == "periodic" else walls[f"{axis}-"]
                return walls | {f"{axis}-": low, f"{axis}+": kind}
    return walls


def floating(system: dict[str, Equation], walls: Walls) -> list[str]:
    """The fields that the problem fixes only up to a constant, as it does a pressure."""
    held = any(kind in HOLDING for kind in walls.values())
    every = [jet for equation in system.values() for jet in equation.jets]
    fields = []
    for field, equation in system.items():
        own = [jet for jet in every if jet.field == field]
        only_slopes = all(jet.by and "t" not in jet.by for jet in own)
        multiplier = field not in {jet.field for jet in equation.jets}
        if only_slopes and (multiplier or not held):
            fields.append(field)
    return fields


def draw(card: PdeCard, scene: Scene, purpose: str, closed: bool = False) -> Problem:
    """Each `purpose` has its own draws. A `closed` problem has no slope at any wall."""
    random = np.random.default_rng([card.seed, *f"{purpose} {scene.kinds} {scene.turn}".encode()])
    parameters = {}
    for place, (name, span) in enumerate(card.spans.items()):
        positive = (scene.turn + place * (1 + scene.turn // 2)) % 2 == 0
        parameters[name] = _parameter(span, positive, random)
    ranges = {field: card.ranges.get(field, (-1.0, 1.0)) for field in card.equations}
    waves = {field: _waves(card, scene, span, closed, random) for field, span in ranges.items()}
    robin = random.uniform(0.5, 2)
    problem = Problem(card.equations, card.box, parameters, ranges, scene.walls, robin, waves)
    with np.errstate(all="ignore"):
        _require_sound(problem.at_rest())
        rate = _rate(problem.at_rest())
    pace = 0 if card.steady else rate
    return replace(problem.with_waves(lambda each: each.paced(pace)), rate=rate)


def _parameter(span: Span, positive: bool, random: np.random.Generator) -> float:
    low, high = span
    share = random.uniform()
    if low * high > 0:
        return low * (high / low) ** share
    end = high if (positive and high) or not low else low
    return end * (LEAST_SHARE + (1 - LEAST_SHARE) * share)


def _waves(
    card: PdeCard, scene: Scene, span: Span, closed: bool, random: np.random.Generator
) -> Waves:
    """Their frequencies are about 1."""
    axes = len(card.box)
    wavenumbers = np.empty((2, axes + 1))
    for place, (axis, (low, high)) in enumerate(card.box.items()):
        # In several dimensions grids are coarse, so the second wave is no shorter than the first.
        turns = (1, 2) if axes == 1 else (1, int(place != scene.turn % axes))
        if scene.walls[f"{axis}-"] == "periodic":
            angles = 2 * math.pi * np.array(turns)
        elif closed:
            angles = math.pi * np.array(turns)
        else:
            angles = np.array([random.uniform(*each) for each in ANGLES])
        wavenumbers[:, place] = angles / (high - low) * random.choice([-1, 1], 2)
    wavenumbers[:, -1] = random.uniform(0.7, 1.4, 2) * [1, -1]
    middle, scale = (span[0] + span[1]) / 2, (span[1] - span[0]) / 2
    level = middle + scale * LEVEL * random.choice([-1, 1]) * random.uniform(0.5, 1)
    mirrors = []
    for place, axis in enumerate(card.box):
        kind = scene.walls[f"{axis}-"]
        if kind == "axis" or (closed and kind != "periodic"):
            mirrors.append(place)
    # A mirror leaves nothing of a wave that has a node there, so keep the phases off zero.
    lows = np.array([low for low, _ in card.box.values()])
    phases = random.uniform(0.25, 0.75, 2) * math.pi if mirrors else random.uniform(0, math.tau, 2)
    phases -= wavenumbers[:, :-1] @ lows
    waves = Waves(float(level), scale * np.array(AMPLITUDES), wavenumbers, phases)
    for place in mirrors:
        waves = waves.even(place, lows[place])
    return waves


def scattered(problem: Problem) -> Array:
    """Points all over the box, early in the run."""
    shares = np.random.default_rng(0).uniform(0.02, 0.98, (len(problem.box) + 1, SAMPLES))
    origin, spans = np.append(problem.lows, 0), np.append(problem.lengths, 1 / problem.rate)
    return origin[:, None] + spans[:, None] * shares


def _require_sound(problem: Problem) -> None:
    points = scattered(problem)
    for field, equation in problem.equations.items():
        values = problem.on_waves(equation.node, points)
        if not np.isfinite(values).all():
            raise InputError(
                f"the equation of {field} is not finite for fields in "
                f"{ {name: list(span) for name, span in problem.ranges.items()} }; "
                "give `ranges` and `parameters` that keep its roots, logarithms and divisors sound"
            )
        for place, (axis, span) in enumerate(problem.box.items()):
            ends = []
            for end in span:
                on_wall = points.copy()
                on_wall[place] = end
                ends.append(problem.on_waves(equation.node, on_wall))
            gap = np.abs(ends[0] - ends[1]).max()
            if problem.periodic[place] and not gap <= _SAME * np.abs(values).max():
                raise InputError(
                    f"the equation of {field} has a coefficient that is not periodic in {axis}; "
                    f"remove `periodic` from the `boundaries` of {axis}"
                )


def responses(problem: Problem, field: str) -> tuple[float, float]:
    """How much waves of full size change an equation: by all else, and by `dt` at a rate of 1."""
    equation = problem.equations[field]
    values = problem.symbols(equation.node, scattered(problem))
    plain = evaluate(equation.node, values)
    by_rest = by_time = 0.0
    for jet in equation.jets:
        wavenumbers = np.abs(problem.waves[jet.field].wavenumbers).mean(axis=0)
        by_axis = dict(zip(problem.box, wavenumbers.tolist(), strict=False))
        size = problem.scale(jet.field) * math.prod(by_axis[axis] for axis in jet.in_space)
        nudged = evaluate(equation.node, values | {jet: values[jet] + _NUDGE * size})
        change = float(np.abs(nudged - plain).mean()) / _NUDGE
        if "t" in jet.by:
            by_time += change
        else:
            by_rest += change
    return by_rest, by_time


def _rate(problem: Problem) -> float:
    rates = []
    for field in problem.texts:
        by_rest, by_time = responses(problem, field)
        if by_time:
            rates.append(by_rest / by_time)
    return max(rates, default=0) or 1.0
