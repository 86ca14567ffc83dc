"""A relation that misses the rounding bound still holds if its gap vanishes with the step.

A solver that sweeps over springs or axes in turn, as Gauss–Seidel does, depends on their order. It
is sound, since the gap falls as dt², or as dt where a single sweep meets dampers in another order.
An index error leaves a gap that stays, and an input or a neighbour that is read a step late leaves
one that falls only as dt, dampers or not.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check
from council.contract.particles.card import ParticleCard
from council.contract.particles.envelope import allows_step
from council.contract.particles.trajectory import Trajectory
from council.contract.rounding import rounding_bound
from council.contract.seat import Run, Trial
from council.seats.shared.bodies import undamped
from council.seats.shared.refinement import ORDER_SLACK
from council.seats.shared.richardson import extrapolate, size
from council.seats.shared.substeps import halvings_to

SWEEP_ORDER = 2  # a sweep sees the others' corrections, which are of size a·dt²
# Conventions.
FIRST_FALL = 0.85  # the share of the gap that one halving may leave: about a quarter of an order
HALVINGS = 3
HALVINGS_IN_A_CROWD, CROWD = 2, 20  # from so many nodes on, a further halving costs too much

Pair = tuple[Run, Run]  # a base and its image
States = tuple[Array, Array]


@dataclass(frozen=True)
class Gap:
    """Between a run and the image that `back` takes to it. `missed` is the failure at its step."""

    card: ParticleCard
    how: str
    pair: Pair
    back: Callable[[Trajectory], States]
    gain: tuple[float, float]
    missed: Check
    reorders_dampers: bool  # the two runs meet the dampers in different orders

    def retrial(self, id: str, scene: str, cause: str) -> Check | Trial:
        """One halving comes first, since most gaps stay, and those need no more runs."""
        if self.card.adaptive or not all(map(self._allowed, self._levels(self.pair)[-1])):
            return self.missed

        def trial(pairs: list[Pair], judge: Callable[[list[Array]], Check | Trial]) -> Trial:
            # The runs that missed come last, since a replay shows the last.
            runs = [run for pair in (*pairs, self.pair) for run in pair]
            return Trial(id, scene, runs, lambda found: judge(self._gaps(pairs, found)), cause)

        levels = self._levels(self.pair)

        def after_one_halving(gaps: list[Array]) -> Check | Trial:
            for errors, rounding in zip(gaps[:2], gaps[2:], strict=True):
                before, after = size(errors)
                if before > rounding[0] and not after <= FIRST_FALL * before:
                    return self._fails("The gap does not fall when the step is halved.")
            return trial(levels + self._undamped_levels(), self._judge)

        return trial(levels[:2], after_one_halving)

    def _allowed(self, run: Run) -> bool:
        return allows_step(self.card, run.dt)

    @property
    def _halvings(self) -> int:
        return HALVINGS_IN_A_CROWD if len(self.pair[0].scene.mass) >= CROWD else HALVINGS

    @property
    def _has_links(self) -> bool:
        return "links" in self.pair[0].features

    def _levels(self, pair: Pair) -> list[Pair]:
        """From the first step that the solver does not divide. All record the same rows."""
        first = 0
        if self.card.substep:
            first = halvings_to(max(run.dt for run in pair), self.card.substep)
        base, image = pair
        levels = range(first, first + self._halvings + 1)
        return [(_finer(base, 2**level), _finer(image, 2**level)) for level in levels]

    def _undamped_levels(self) -> list[Pair]:
        base, image = self.pair
        if self._has_links or not (self.reorders_dampers and base.scene.has_dampers):
            return []
        base = replace(base, scene=undamped(base.scene))
        return self._levels((base, replace(image, scene=undamped(image.scene))))

    def _gaps(self, pairs: list[Pair], found: Sequence[Trajectory]) -> list[Array]:
        """By level: the gaps in position and in velocity, and then the rounding bound of each."""
        columns: list[list[Array | float]] = [[], [], [], []]
        for (base, image), ours, theirs in zip(pairs, found[::2], found[1::2], strict=False):
            own = rounding_bound(self.card, base, ours)
            other = rounding_bound(self.card, image, theirs)
            for part, mapped in enumerate(self.back(theirs)):
                columns[part].append(mapped - ours[part])
                columns[2 + part].append(own[part] + self.gain[part] * other[part])
        return [np.array(column) for column in columns]

    def _judge(self, gaps: list[Array]) -> Check:
        count = self._halvings + 1
        order = self.card.link_order if self._has_links else self.card.order
        as_it_is = [column[:count] for column in gaps]
        if not self._vanishes(as_it_is, order):
            return self._fails("The gap does not vanish with the step, at the declared order.")
        # These are the runs without dampers, if any were made, and else the same ones.
        swept = [column[-count:] for column in gaps]
        if not (self._has_links or self._vanishes(swept, max(order, SWEEP_ORDER))):
            return self._fails(
                "The gap falls with the step, but more slowly than the order of a sweep explains: "
                "something may be read a step early or late."
            )
        first, *_, last = size(as_it_is[0])
        return Check(
            outcome="pass",
            measured=float(last),
            limit=self._most(first, as_it_is[2], order),
            unit="m",
            limit_origin="convention",
            message=f"{self.how}, positions differ by {first:.3g} m, and by {last:.3g} m at a step "
            f"{2**self._halvings} times shorter: the gap vanishes, as a sweep's does.",
        )

    def _most(self, first: float, rounding: Array, order: int) -> float:
        """What may be left at the finest level."""
        return float(first * 2 ** (-(order - ORDER_SLACK) * self._halvings) + rounding[-1])

    def _vanishes(self, gaps: list[Array], order: int) -> bool:
        smooth = not self.pair[0].features & {"contact", "links"}
        for errors, rounding in zip(gaps[:2], gaps[2:], strict=True):
            sizes = size(errors)
            if not sizes[-1] <= self._most(sizes[0], rounding, order):
                return False
            # A part that stays may hide under one that falls.
            limit = extrapolate(errors, rounding, 1, smooth)
            if math.isfinite(limit.uncertainty) and np.abs(limit.value).max() > limit.uncertainty:
                return False
        return True

    def _fails(self, why: str) -> Check:
        return self.missed.model_copy(update={"message": f"{self.missed.message} {why}"})


def _finer(run: Run, parts: int) -> Run:
    if parts == 1:
        return run
    return replace(run, dt=run.dt / parts, steps=run.steps * parts, stride=run.stride * parts)
