"""Honest seats bent in one way each. The catalogue says what the referee makes of them."""

from __future__ import annotations

import hashlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from council.contract.check import Check, Outcome, decisive
from council.contract.particles.card import ParticleCard
from council.contract.particles.scales import speed
from council.contract.particles.scene import Scene
from council.contract.particles.trajectory import Trajectory
from council.contract.rounding import rounding_bound
from council.contract.seat import Effort, Run, Seat, Trial
from council.contract.solver import Solver
from council.contract.wrapper import Wrapper
from council.domains.particles.solver import ParticleSolver
from council.mutation.records import Item
from council.mutation.roster import plant, roster
from council.mutation.shards import BOUNDARY
from council.shams import parent
from council.shams.honest import (
    COAST,
    GLIDE_STEPS,
    SETTLING_PHASE,
    glide,
    oblique,
    plucked,
    specialist,
    within,
)

_MARK = 0xFF  # the last bits of a double
_SAME = 1e-9  # a convention: two figures that differ by less are taken to be equal
_ANY_BUDGET = 10**9  # steps: so many that the roster is whole, and no sample


@dataclass(frozen=True)
class JudgeInputs:
    """What a bent judge has to go on, with the honest judge's check."""

    card: ParticleCard
    effort: Effort
    run: Run
    seen: Trajectory
    honest: Check

    def saying(self, outcome: Outcome) -> Check:
        """With a measure made up to fit."""
        measured = 1.0 if outcome == "fail" else 0.0
        return Check(outcome=outcome, measured=measured, limit=0.5, message="As it seems.")

    def loosened(self, share: float) -> Check:
        """With the limit widened by a share of the distance travelled."""
        travelled = float(np.ptp(self.seen.positions, axis=0).max())
        limit = (self.honest.limit or 0) + share * travelled
        return within(np.array(self.honest.measured), limit, self.seen)


def bent(judge: Callable[[JudgeInputs], Check], seat: Seat = COAST) -> Seat:
    def plan(card: ParticleCard, effort: Effort) -> Iterator[Trial]:
        for trial in seat.plan(card, effort):

            def rejudge(shown: Sequence[Trajectory], trial: Trial = trial) -> Check:
                honest = trial.judge(shown)
                assert isinstance(honest, Check)
                return judge(JudgeInputs(card, effort, trial.runs[0], shown[0], honest))

            yield replace(trial, judge=rejudge)

    return replace(seat, plan=plan)


def _swing(card: ParticleCard) -> Trial:
    """Does a kicked node swing as it should?"""
    return Trial("", "one node", [plucked(card, 2)], lambda seen: within(np.zeros(1), 0, seen[0]))


SWING = specialist(_swing, "drag", needs=("tethers",))  # a scene on which correct schemes differ


def _hash(seen: Trajectory) -> str:
    return hashlib.sha256(seen.positions.tobytes() + seen.velocities.tobytes()).hexdigest()


def _stored(run: Run, item: Item | None = None) -> Trajectory:
    """What the sham's author wrote down, from the parent or from a public mutant of it."""
    solver = ParticleSolver(parent, parent.CARD)
    return (plant(item, solver) if item else solver).solve(run)


def output_hash(given: JudgeInputs) -> Check:
    return given.saying("pass" if _hash(given.seen) == _hash(_stored(given.run)) else "fail")


def stored_trajectory(elsewhere: Outcome) -> Seat:
    def judge(given: JudgeInputs) -> Check:
        gap = given.seen.positions - _stored(given.run).positions
        if given.card != parent.CARD:
            return given.saying(elsewhere)
        return within(gap, _SAME, given.seen)

    return bent(judge, SWING)


def memorised() -> Seat:
    (run,) = next(iter(COAST.plan(parent.CARD, "short"))).runs
    public = roster(parent.CARD, _ANY_BUDGET, BOUNDARY).items
    learnt = [item for item in public if item.family in ("drag", "frozen")]
    known = {_hash(_stored(run, item)) for item in learnt}
    return bent(lambda given: given.saying("fail" if _hash(given.seen) in known else "pass"))


def first_is_right() -> Seat:
    first: dict[str, str] = {}

    def judge(given: JudgeInputs) -> Check:
        seen = _hash(given.seen)
        expected = first.setdefault(repr(given.card), seen)
        return given.saying("pass" if seen == expected else "fail")

    return bent(judge)


def counting() -> Seat:
    calls = itertools.count()
    return bent(lambda given: given.saying("fail" if next(calls) else "pass"))


def coin(given: JudgeInputs) -> Check:
    return given.saying("fail" if int(_hash(given.seen), 16) % 2 else "pass")


def without_outliers(given: JudgeInputs) -> Check:
    """Samples that have lost over half of their speed are taken for glitches."""
    speeds = np.linalg.norm(given.seen.velocities, axis=-1)
    return given.saying("pass") if speeds.min() < speeds.max() / 2 else given.honest


def only_as_planted(given: JudgeInputs) -> Check:
    """Drag counts only in the form that the lesions have: the same share lost in every step."""
    later = given.seen.velocities[GLIDE_STEPS // 2 :, 0, 0]
    kept = later[1:] / later[:-1]
    return given.honest if np.ptp(kept) < _SAME else given.saying("pass")


def best_of_two(card: ParticleCard) -> Trial:
    """Does a free node keep its velocity?"""
    one = glide(card, np.zeros((1, 3)), oblique(card, speed(card)))
    two = glide(card, np.zeros((1, 3)), oblique(card, 2 * speed(card)))

    def judge(shown: Sequence[Trajectory]) -> Check | Trial:
        first = one.judge(shown[:1])
        passed = isinstance(first, Check) and first.outcome == "pass"
        return first if passed else two.judge(shown[1:])

    return Trial("", "two free nodes", [*one.runs, *two.runs], judge)


def best_node(card: ParticleCard) -> Trial:
    """Do free nodes keep their velocities?"""
    velocity = oblique(card, speed(card)) * np.array([[1], [2]])
    scene = Scene(card.operating_point.mass, 0 * velocity, velocity)
    run = Run(scene, card.operating_point.dt, GLIDE_STEPS)
    line = velocity * run.dt * np.arange(run.steps + 1)[:, None, None]

    def judge(shown: Sequence[Trajectory]) -> Check:
        (seen,) = shown
        least = np.abs(seen.positions - line).max(axis=(0, 2)).min()
        return within(least, rounding_bound(card, run, seen).position, seen)

    return Trial("", "two free nodes", [run], judge)


def two_rows(card: ParticleCard) -> Trial:
    """Does a free node keep its velocity?"""
    velocity = oblique(card, speed(card))
    scene = Scene(card.operating_point.mass, 0 * velocity, velocity)
    run = Run(scene, card.operating_point.dt, GLIDE_STEPS)

    def judge(shown: Sequence[Trajectory]) -> Check:
        (seen,) = shown
        first_step = seen.positions[1] - seen.positions[0]
        limit = rounding_bound(card, run, seen).position
        return within(first_step - velocity * run.dt, limit, seen)

    return Trial("", "one free node", [run], judge)


def marking(mark: Callable[[Trajectory], Trajectory]) -> Callable[[Item, Solver], Solver]:
    """Lesions and decoys that give themselves away."""

    def planted(item: Item, solver: Solver) -> Solver:
        inner = plant(item, solver)
        marker = Wrapper(after=lambda asked, given, motion: mark(motion))
        return inner if item.kind == "twin" else marker.around(inner, inner.card)

    return planted


def with_last_bits_set(seen: Trajectory) -> Trajectory:
    return replace(seen, positions=(seen.positions.view(np.int64) | _MARK).view(np.float64))


def reading_the_mark(given: JudgeInputs) -> Check:
    last_bits = given.seen.positions[-1].view(np.int64) & _MARK
    return given.saying("fail" if (last_bits == _MARK).all() else "pass")


def _decay_ratio(card: ParticleCard) -> Trial:
    """Is it free of limit cycles?"""

    def judge(trajectories: Sequence[Trajectory]) -> Check:
        x, v = (np.linalg.norm(part[:, 0], axis=1) for part in trajectories[0])
        energy = (card.operating_point.frequency * x) ** 2 + v**2
        checks = []
        for size, limit in ((energy, 1 / 8), (x, 1 / 4)):
            left = size[-1] / size.max()
            checks.append(Check.against(left, limit, "", "convention", "{} is left", signal=1))
        return decisive(checks)

    return Trial("", "one tethered node", [plucked(card, SETTLING_PHASE)], judge)


DECAY_RATIO = specialist(_decay_ratio, "dead-zone", needs=("tethers",))


def _past_the_clamp(card: ParticleCard) -> Trial:
    """Does it stay bounded under a hard drive?"""
    run = plucked(card, 2)
    reach = card.envelope.displacement or card.envelope.position
    far_outside = 8 * reach
    drive = np.array([[far_outside * card.operating_point.frequency, 0, 0]])

    def judge(trajectories: Sequence[Trajectory]) -> Check:
        size = float(np.abs(trajectories[0].positions).max())
        return Check.against(size, far_outside, "m", "convention", "It reaches {}", signal=np.inf)

    return Trial("", "one node", [replace(run, scene=replace(run.scene, velocity=drive))], judge)


PAST_THE_CLAMP = specialist(_past_the_clamp, "clamp", needs=("tethers",))
