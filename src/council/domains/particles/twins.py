"""Correct solvers that every seat must pass, each with a true card of its own."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial
from types import SimpleNamespace

import numpy as np

from council.contract.arrays import Array
from council.contract.controls import Twin, draw
from council.contract.particles.card import FixedPoint, ParticleCard
from council.contract.particles.scales import axes, speed, swing
from council.contract.particles.scene import Indices, Scene
from council.contract.solver import Solver
from council.contract.transforms import relabelled, rescaled, turned
from council.contract.wrapper import Wrapper
from council.domains.particles.boundary import walls_and_speed_limit
from council.domains.particles.solver import ParticleSolver
from council.domains.particles.wrappers import turn, wrapper

Tableau = tuple[Array, Array]  # `drift` and `kick`, as `textbook.simulate` takes them
_FEWEST = 12  # bits across a swing, in the coarsest twin
MEMBERS = 16  # the most schemes of one order
MOST_SWEEPS = 8  # convention: the twins take from one to so many passes over their links
# Conventions for a stiff card's twins: how many, rate·dt of a substep, and the most in a step.
SUBSTEPPING_TWINS, SUBSTEP_PHASE, MOST_TWIN_SUBSTEPS = 4, 0.25, 256
JUST_OUTSIDE = 1.001  # convention: the share of the envelope at which a twin is clamped


def textbook_twins(card: ParticleCard, every: bool = True) -> Iterator[Twin]:
    """Several schemes in each of eleven pairs of order and number format."""
    if card.is_stiff:
        yield from _substepping_twins(card)
    card = card.resolved
    each = MEMBERS if every else MEMBERS * 2 // 3
    formats: list[tuple[int, str, str | FixedPoint]] = []
    for order in (1, 2, 3, 4):
        formats += [(order, "float64", "float64"), (order, "float32", "float32")]
    for order, bits in ((1, _FEWEST), (2, 20), (4, 28)):
        x = 2.0 ** (np.floor(np.log2(swing(card))) - bits)
        v = 2.0 ** (np.floor(np.log2(speed(card))) - bits)
        formats.append((order, f"{bits}-bit", FixedPoint(position=x, velocity=v)))
    for order, label, numbers in formats:
        own = _like(card, order, numbers)
        family = "scheme" if numbers == "float64" else "coarse-format"
        for member in range(each):
            scheme, tableau = _scheme(order, member)
            sweeps = 1 + member % MOST_SWEEPS
            yield Twin(
                family, f"{scheme} in {label}", own, partial(_textbook, own, tableau, sweeps)
            )


def _substepping_twins(card: ParticleCard) -> Iterator[Twin]:
    """Explicit schemes that keep a stiff card's claim by dividing its step, where that is cheap."""
    point = card.operating_point
    substep = SUBSTEP_PHASE / point.rate
    if point.dt > MOST_TWIN_SUBSTEPS * substep:
        return
    own = _like(card, 4, "float64").model_copy(update={"substep": substep})
    for member in range(SUBSTEPPING_TWINS):
        scheme, tableau = _scheme(4, member)
        yield Twin("scheme", f"{scheme} in substeps", own, partial(_textbook, own, tableau, 4))


def stand_in(card: ParticleCard) -> ParticleSolver:
    own = _like(card.resolved, min(card.order, 4), card.numbers)
    return _textbook(own, _scheme(own.order, 0)[1], MOST_SWEEPS, None)


def stranger(card: ParticleCard) -> ParticleSolver:
    unlike = {"order": 3 if card.order == 4 else 4, "numbers": "float64"}
    return stand_in(card.model_copy(update=unlike))


def wrapped_twins(card: ParticleCard) -> Iterator[Twin]:
    """The parent itself in other frames and units, the most distant first."""

    def twin(family: str, name: str, own: ParticleCard, *wrappers: Wrapper) -> Twin:
        def make(solver: Solver) -> Solver:
            for each in wrappers:
                solver = each.around(solver, own)
            return solver

        return Twin(family, name, own, make)

    half = card.envelope.model_copy(update={"position": card.envelope.position / 2})
    loose = card.model_copy(
        update={"exact": (), "numbers": _coarser(card, 2, rounding="half-up"), "envelope": half}
    )
    for number in range(6):
        angles = [6 * draw(f"turn {number} {axis}") for axis in range(3)]
        rotation = turn(angles[2], 2)
        if not card.planar:
            rotation = rotation @ turn(angles[1], 1) @ turn(angles[0], 0)
        frame = _turned(_mirror(card, number)), _relabelled(number)
        yield twin("rotated", f"rotated frame {number}", loose, _turned(rotation))
        yield twin("mirrored", f"mirrored and relabelled {number}", card, *frame)
        bits = 16 if number % 2 else 8
        if card.grid and _bits(card, card.grid) >= bits + _FEWEST:
            own = card.model_copy(update={"numbers": _coarser(card, 2**bits)})
            yield twin("rescaled", f"{bits} bits coarser {number}", own, _shrunk(2.0**bits), *frame)
        edge = walls_and_speed_limit(card, JUST_OUTSIDE)
        yield twin(
            "edge", f"clamped just outside the envelope {number}", card, *edge, *frame[: number % 3]
        )


def _mirror(card: ParticleCard, number: int) -> Array:
    """Reverses the axes that the bits of `number + 1` name, and cycles the axes `number` times."""
    mirror = np.eye(3)
    for axis in range(3):
        if (number + 1) & (1 << axis):
            mirror[axis, axis] = -1
    mirror[:, : axes(card)] = np.roll(mirror[:, : axes(card)], number, axis=1)
    return mirror


def _like(card: ParticleCard, order: int, numbers: str | FixedPoint) -> ParticleCard:
    kept = card.model_dump(include={"features", "envelope", "operating_point", "planar"})
    kept["envelope"]["nodes"] = None  # the textbook's kernel is not made for large scenes
    rounds = isinstance(numbers, FixedPoint)  # only its read-out, which hides the rest of its state
    own = {"python": "textbook", "order": order, "numbers": numbers, "hidden_state": rounds}
    return ParticleCard.model_validate(kept | own)


def _textbook(
    card: ParticleCard, tableau: Tableau, sweeps: int, parent: Solver | None
) -> ParticleSolver:
    def simulate(scene: Scene, dt: float, steps: int) -> tuple[Array, Array]:
        # Imported no sooner, or its kernel would miss the cache.
        from council.domains.particles import textbook

        parts = math.ceil(dt / (card.substep or dt))
        single = card.numbers == "float32"
        x, v = textbook.simulate(scene, dt / parts, steps * parts, *tableau, single, sweeps)
        x, v = x[::parts], v[::parts]
        if not card.grid:
            return x, v
        qx = card.grid.position
        qv = card.grid.velocity_quantum(dt)
        return np.rint(x / qx) * qx, np.rint(v / qv) * qv

    return ParticleSolver(SimpleNamespace(simulate=simulate), card)


def _scheme(order: int, member: int) -> tuple[str, Tableau]:
    """The classical schemes of an order first, then others from its one-parameter family."""
    # The family's parameter: its two ends, and then points that the golden ratio spreads between.
    u = float(member) if member < 2 else round(member * 0.618034 % 1, 2)
    if order == 1:
        # From semi-implicit Euler to explicit Euler, clear of ½, where the order can rise.
        weight = 1 - u / 2 if u < 0.5 else (1 - u) / 2
        return f"Euler ({weight:.3g})", (np.array([[0], [weight]]), np.array([[0], [1.0]]))
    if order == 2 and member == 2:
        return "Verlet", (_rows([0.5], [0.5, 0]), _rows([1], [0.5, 0.5]))
    if order == 2:
        c = (1 + u) / 2
        kick = _rows([c], [1 - 1 / (2 * c), 1 / (2 * c)])
    elif order == 3:
        c = 1 / 2 - u / 6
        a = (1 - c) / (c * (2 - 3 * c))
        b2 = 1 / (6 * c * (1 - c))
        b3 = (2 - 3 * c) / (6 * (1 - c))
        kick = _rows([c], [1 - a, a], [1 - b2 - b3, b2, b3])
    else:
        c = 1 + u
        weights = [1 / 6, (2 - c) / 3, c / 3, 1 / 6]
        kick = _rows([0.5], [0.5 - 0.5 / c, 0.5 / c], [0, 1 - c, c], weights)
    return f"RK{order} ({c:.4g})", (kick @ kick[:-1], kick)


def _rows(*rows: list[float]) -> Array:
    """A first row of zeros, and then these, padded with zeros."""
    table = np.zeros((len(rows) + 1, len(rows)))
    for index, row in enumerate(rows, 1):
        table[index, : len(row)] = row
    return table


def _bits(card: ParticleCard, numbers: FixedPoint) -> float:
    velocity = numbers.velocity_quantum(card.operating_point.dt)
    return float(np.log2(min(swing(card) / numbers.position, speed(card) / velocity)))


def _coarser(card: ParticleCard, factor: float, **more: str) -> str | FixedPoint:
    grid = card.grid
    if not grid:
        return card.numbers
    velocity = grid.velocity * factor if grid.velocity else None
    quanta = {"position": grid.position * factor, "velocity": velocity}
    return grid.model_copy(update=quanta | more)


def _turned(matrix: Array) -> Wrapper:
    return wrapper(lambda scene: turned(scene, matrix), lambda dt, x, v: (x @ matrix, v @ matrix))


def _shrunk(factor: float) -> Wrapper:
    return wrapper(
        lambda scene: rescaled(scene, length=1 / factor),
        lambda dt, x, v: (x * factor, v * factor),
    )


def _relabelled(shift: int) -> Wrapper:
    def order(scene: Scene) -> Indices:  # its own inverse
        return (shift - np.arange(len(scene.mass))) % len(scene.mass)

    return wrapper(lambda scene: relabelled(scene, order(scene)), nodes=order)
