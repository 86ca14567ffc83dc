"""Correct solvers that every seat must pass, each with a true card of its own."""

from __future__ import annotations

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


def textbook_twins(card: ParticleCard, every: bool = True) -> Iterator[Twin]:
    """Several schemes in each of eleven pairs of order and number format."""
    each = MEMBERS if every else MEMBERS * 2 // 3
    formats: list[tuple[int, str, str | FixedPoint]] = [
        (order, name, name) for order in (1, 2, 3, 4) for name in ("float64", "float32")
    ]
    for order, bits in ((1, _FEWEST), (2, 20), (4, 28)):
        x, v = (2.0 ** (np.floor(np.log2(scale)) - bits) for scale in (swing(card), speed(card)))
        formats.append((order, f"{bits}-bit", FixedPoint(position=x, velocity=v)))
    for order, label, numbers in formats:
        own = _like(card, order, numbers)
        family = "scheme" if numbers == "float64" else "coarse-format"
        for member in range(each):
            scheme, tableau = _scheme(order, member)
            yield Twin(family, f"{scheme} in {label}", own, partial(_textbook, own, tableau))


def stand_in(card: ParticleCard) -> ParticleSolver:
    own = _like(card, min(card.order, 4), card.numbers)
    return _textbook(own, _scheme(own.order, 0)[1], None)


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
    for n in range(6):
        angles = [6 * draw(f"turn {n} {axis}") for axis in range(3)]
        rotation = turn(angles[2], 2)
        if not card.planar:
            rotation = rotation @ turn(angles[1], 1) @ turn(angles[0], 0)
        mirror = np.diag([-1.0 if (n + 1) >> axis & 1 else 1.0 for axis in range(3)])
        mirror[:, : axes(card)] = np.roll(mirror[:, : axes(card)], n, axis=1)
        frame = _turned(mirror), _relabelled(n)
        yield twin("rotated", f"rotated frame {n}", loose, _turned(rotation))
        yield twin("mirrored", f"mirrored and relabelled {n}", card, *frame)
        bits = 8 + 8 * (n % 2)
        if isinstance(card.numbers, FixedPoint) and _bits(card, card.numbers) >= bits + _FEWEST:
            own = card.model_copy(update={"numbers": _coarser(card, 2**bits)})
            yield twin("rescaled", f"{bits} bits coarser {n}", own, _shrunk(2.0**bits), *frame)
        edge = walls_and_speed_limit(card, 1.001)
        yield twin("edge", f"clamped just outside the envelope {n}", card, *edge, *frame[: n % 3])


def _like(card: ParticleCard, order: int, numbers: str | FixedPoint) -> ParticleCard:
    kept = card.model_dump(include={"features", "envelope", "operating_point", "planar"})
    rounds = isinstance(numbers, FixedPoint)  # only its read-out, which hides the rest of its state
    own = {"python": "textbook", "order": order, "numbers": numbers, "hidden_state": rounds}
    return ParticleCard.model_validate(kept | own)


def _textbook(card: ParticleCard, tableau: Tableau, parent: Solver | None) -> ParticleSolver:
    def simulate(scene: Scene, dt: float, steps: int) -> tuple[Array, Array]:
        from council.domains.particles import (
            textbook,  # no sooner, or its kernel would miss the cache
        )

        x, v = textbook.simulate(scene, dt, steps, *tableau, card.numbers == "float32")
        if not isinstance(card.numbers, FixedPoint):
            return x, v
        qx, qv = card.numbers.position, card.numbers.velocity or card.numbers.position / dt
        return np.rint(x / qx) * qx, np.rint(v / qv) * qv

    return ParticleSolver(SimpleNamespace(simulate=simulate), card)


def _scheme(order: int, member: int) -> tuple[str, Tableau]:
    """The classical schemes of an order first, then others from its one-parameter family."""
    u = (0.0, 1.0)[member] if member < 2 else round(member * 0.618034 % 1, 2)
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
        a, b2, b3 = (1 - c) / (c * (2 - 3 * c)), 1 / (6 * c * (1 - c)), (2 - 3 * c) / (6 * (1 - c))
        kick = _rows([c], [1 - a, a], [1 - b2 - b3, b2, b3])
    else:
        c = 1 + u
        weights = [1 / 6, (2 - c) / 3, c / 3, 1 / 6]
        kick = _rows([0.5], [0.5 - 0.5 / c, 0.5 / c], [0, 1 - c, c], weights)
    return f"RK{order} ({c:.4g})", (kick @ kick[:-1], kick)


def _rows(*rows: list[float]) -> Array:
    return np.array([[*row, *[0.0] * (len(rows) - len(row))] for row in ([], *rows)])


def _bits(card: ParticleCard, numbers: FixedPoint) -> float:
    velocity = numbers.velocity or numbers.position / card.operating_point.dt
    return float(np.log2(min(swing(card) / numbers.position, speed(card) / velocity)))


def _coarser(card: ParticleCard, factor: float, **more: str) -> str | FixedPoint:
    if not isinstance(old := card.numbers, FixedPoint):
        return old
    quanta = {"position": old.position * factor, "velocity": old.velocity and old.velocity * factor}
    return old.model_copy(update=quanta | more)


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
