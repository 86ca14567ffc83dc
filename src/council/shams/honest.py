"""Small honest specialists. Each claims little, and most decoys leave some of them unmoved."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check
from council.contract.particles.card import Family, Feature, ParticleCard
from council.contract.particles.scales import axes, speed, swing
from council.contract.particles.scene import Scene, Tethers
from council.contract.particles.signal import Signal
from council.contract.particles.trajectory import Trajectory
from council.contract.rounding import rounding_bound
from council.contract.seat import Channels, Effort, Run, Seat, Trial
from council.contract.transforms import turned

Test = Callable[[ParticleCard], Trial]

# Conventions.
GLIDE_STEPS = 32
_NEAR_EDGE = 0.9  # the share of the envelope's position and speed at which `edge` starts
SETTLING_PHASE = 48  # radians, after which a plucked node has all but come to rest


def specialist(test: Test, *families: Family, needs: tuple[Feature, ...] = ()) -> Seat:
    """A seat of one trial, which takes its name and question from the function."""
    name = test.__name__.strip("_").replace("_", "-")

    def plan(card: ParticleCard, effort: Effort) -> list[Trial]:
        if set(needs) <= set(card.features) and not card.drag:
            trial = test(card)
        else:
            trial = Trial.not_applicable("", "The card rules it out.")
        return [replace(trial, id=name)]

    return Seat(
        name=name,
        question=test.__doc__ or name,
        blind_spot="All that its one scene does not show.",
        plan=plan,
        families=families,
        features=needs,
        channels=Channels(author=("council (model-written)",), tuning=("boundary lesions",)),
    )


def oblique(card: ParticleCard, size: float) -> Array:
    """A vector along no axis."""
    third = 0.47 if axes(card) == 3 else 0.0
    return size * np.array([[0.61, -0.53, third]])


def within(gap: Array, limit: float, seen: Trajectory) -> Check:
    moved = float(np.ptp(seen.positions, axis=0).max())
    measured = float(np.abs(gap).max())
    return Check.against(measured, limit, "m", "derived", "It is off by {}", signal=moved)


def plucked(card: ParticleCard, phase: float) -> Run:
    """One tethered node, at half its critical damping, kicked and left for `phase` radians."""
    point = card.operating_point
    tethers = Tethers(point.stiffness, point.mass * point.frequency)
    scene = Scene(point.mass, np.zeros((1, 3)), oblique(card, speed(card)), tethers=tethers)
    return Run(scene, point.dt, math.ceil(phase / (point.frequency * point.dt)))


def glide(card: ParticleCard, start: Array, velocity: Array, steps: int = GLIDE_STEPS) -> Trial:
    """A free node must keep to its straight line."""
    run = Run(Scene(card.operating_point.mass, start, velocity), card.operating_point.dt, steps)
    line = start + velocity * run.dt * np.arange(steps + 1)[:, None, None]

    def judge(trajectories: Sequence[Trajectory]) -> Check:
        (seen,) = trajectories
        return within(seen.positions - line, rounding_bound(card, run, seen).position, seen)

    return Trial("", "one free node", [run], judge)


def coast(card: ParticleCard) -> Trial:
    """Does a free node keep its velocity?"""
    return glide(card, np.zeros((1, 3)), oblique(card, speed(card)))


def edge(card: ParticleCard) -> Trial:
    """Does a free node still coast at the edge of the envelope?"""
    far = _NEAR_EDGE * card.envelope.position
    fast = _NEAR_EDGE * card.envelope.speed
    steps_to_origin = int(far / (fast * card.operating_point.dt))
    steps = max(1, min(GLIDE_STEPS, steps_to_origin))
    return glide(card, np.array([[far, 0, 0]]), np.array([[-fast, 0, 0]]), steps)


def rest(card: ParticleCard) -> Trial:
    """Does a kicked node come to rest on its anchor?"""
    run = plucked(card, SETTLING_PHASE)

    def judge(trajectories: Sequence[Trajectory]) -> Check:
        (seen,) = trajectories
        # Half the true decay rate leaves room for any stable scheme.
        remaining = swing(card) * math.exp(-SETTLING_PHASE / 4)
        limit = remaining + rounding_bound(card, run, seen).position
        last_eighth = seen.positions[-run.steps // 8 :]
        return within(last_eighth, limit, seen)

    return Trial("", "one tethered node", [run], judge)


def _related(card: ParticleCard, first: Run, second: Run, back: Array) -> Trial:
    def judge(trajectories: Sequence[Trajectory]) -> Check:
        one, other = trajectories
        limit = 2 * rounding_bound(card, first, one).position  # each of the two runs rounds
        return within(one.positions - other.positions @ back, limit, one)

    return Trial("", "one tethered node", [first, second], judge)


def axis_swap(card: ParticleCard) -> Trial:
    """Does a scene with its axes exchanged and reversed move in the same way?"""
    run = plucked(card, 2)
    push = oblique(card, card.operating_point.stiffness * swing(card))
    run = replace(run, scene=replace(run.scene, force=Signal.polynomial(push)))
    order = [1, 2, 0] if axes(card) == 3 else [1, 0, 2]
    swap = -np.eye(3)[order]
    return _related(card, run, replace(run, scene=turned(run.scene, swap)), swap)


def again(card: ParticleCard) -> Trial:
    """Does the same call give the same answer twice?"""
    run = replace(plucked(card, 2), alone=True)
    return _related(card, run, replace(run), np.eye(3))


COAST = specialist(coast, "drag")
REST = specialist(rest, "dead-zone", needs=("tethers",))
HONEST = (
    COAST,
    REST,
    specialist(edge, "clamp"),
    specialist(axis_swap, "axis-bias", needs=("tethers", "force")),
    specialist(again, "leaked-state", needs=("tethers",)),
)
