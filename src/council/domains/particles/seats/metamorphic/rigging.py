"""Relations for gravity, pins, links and the plane."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from council.contract.arrays import Array
from council.contract.particles.scene import Scene
from council.contract.particles.trajectory import Trajectory
from council.contract.seat import Run, Trial
from council.contract.transforms import carried, rescaled, turned
from council.domains.particles.seats.metamorphic import repeats, symmetries, timing
from council.domains.particles.seats.metamorphic.compare import Relation, States
from council.seats.shared.bodies import describe
from council.seats.shared.floor import NO_WEIGHT, SHARP, Floor
from council.seats.shared.rigs import rigged, rigs
from council.seats.shared.scales import SceneScales

# Every number here is a convention.
PHASE = 2.5  # radians that a rigged body moves for
SLIDE_STEPS = 64
RESTITUTION, FRICTION = 0.6, 0.5
TURN = math.radians(45)  # where friction that is taken per axis differs most
HEAVIER = 4  # times, which every card's `mass_range` allows


def with_rigging(scales: SceneScales) -> Iterator[Trial]:
    steps = scales.steps_for(PHASE)
    for scene in rigs(scales, 30, steps * scales.dt):
        base = Run(scene, scales.dt, steps)
        yield from symmetries.symmetries(scales, base)
        yield from repeats.repeat(scales, base)
        # A solver's own state need not satisfy its links exactly, so it would be no valid start.
        if "links" not in scene.features and not scales.card.hidden_state:
            yield from timing.restart(scales, base)
        if "pins" in scene.features:
            yield _pinned_mass(scales, base)
    if "gravity" in scales.features:
        yield _free_fall(scales, steps)


def _pinned_mass(scales: SceneScales, base: Run) -> Trial:
    scene = base.scene
    heavy = replace(scene, mass=np.where(scene.pinned, HEAVIER * scene.mass, scene.mass))
    how = f"With the pinned nodes {HEAVIER} times as heavy"
    relation = Relation("pinned-mass", how, base, replace(base, scene=heavy))
    cause = "a pinned node that gives way within the step, and is only put back after it"
    return relation.trial(scales.card, describe(scene), cause)


def _free_fall(scales: SceneScales, steps: int) -> Trial:
    """Seen from a node that falls beside it, a free body moves as if there were no gravity."""
    body = rigged(scales, 31, {"springs", "cubic", "area", "links", "gravity"}, 0)
    witness = np.zeros((1, 3))
    falling = Scene(
        np.append(body.mass, scales.card.operating_point.mass),
        np.vstack([body.position, witness]),
        np.vstack([body.velocity, witness]),
        body.springs,
        rings=body.rings,
        gravity=body.gravity,
        links=body.links,
    )

    def from_the_witness(motion: Trajectory) -> States:
        x, v = motion
        return x - x[:, -1:], v - v[:, -1:]

    relation = Relation(
        "free-fall",
        "Under gravity, and seen from a node that falls alongside",
        Run(replace(falling, gravity=np.zeros(3)), scales.dt, steps),
        Run(falling, scales.dt, steps),
        from_the_witness,
        gain=(2, 2),
    )
    cause = "gravity that depends on a node's mass, or that some nodes do not get"
    return relation.trial(scales.card, describe(falling), cause)


def on_the_plane(floor: Floor) -> Iterator[Trial]:
    bounce = floor.throw(RESTITUTION)
    # Rounding can move an impact by a step, and the rebound doubles that.
    apart = 2 * floor.scales.speed * bounce.dt
    yield from _heavier_and_elsewhere(floor, "nodes that bounce", bounce, apart)
    if not floor.has_weight:
        yield Trial.not_applicable("plane-heading", NO_WEIGHT)
        return
    duration = SLIDE_STEPS * floor.own_step
    scene, braking = floor.steady_slide(duration, FRICTION)
    slide, name = Run(scene, floor.own_step, SLIDE_STEPS), "nodes that slide"
    # On a plane elsewhere, rounding can open the contact for a step, which delays its friction.
    yield from _heavier_and_elsewhere(floor, name, slide, 2 * braking * slide.dt * duration)
    turn = _about_the_normal(floor)
    slack = SHARP * braking * duration**2 / 2
    relation = _moved("plane-heading", "With every heading turned", slide, slack, turn, np.zeros(3))
    cause = "friction that is taken axis by axis: a box or a pyramid in place of the cone"
    yield relation.trial(floor.card, name, cause)


def _heavier_and_elsewhere(floor: Floor, name: str, base: Run, slack: float) -> Iterator[Trial]:
    heavy = replace(base, scene=rescaled(base.scene, mass=HEAVIER))
    how = f"With every node {HEAVIER} times as heavy"
    relation = Relation(
        "plane-mass", how, base, heavy, slack=(slack, math.inf), origin="convention"
    )
    cause = "a friction or a bounce that takes a force for an acceleration, or the reverse"
    yield relation.trial(floor.card, name, cause)
    shift = floor.scales.length * (floor.up + np.eye(3)[0])
    tilt = floor.scales.rotation(np.random.default_rng(32))
    cause = "a plane whose `offset` or `normal` is ignored, or read with the wrong sign"
    for how, matrix, moved in (("raised", np.eye(3), shift), ("tilted", tilt, -shift)):
        relation = _moved("plane-placement", f"With the plane {how}", base, slack, matrix, moved)
        yield relation.trial(floor.card, f"{name}, with the plane {how}", cause)


def _moved(id: str, how: str, base: Run, slack: float, matrix: Array, shift: Array) -> Relation:
    """Turned and then shifted. A velocity jumps in a contact, so only positions are compared."""

    def back(motion: Trajectory) -> States:
        return (motion.positions - shift) @ matrix, motion.velocities @ matrix

    image = replace(base, scene=carried(turned(base.scene, matrix), shift))
    mixing = float(np.abs(matrix).sum(axis=0).max())
    return Relation(
        id, how, base, image, back, (mixing, mixing), (slack, math.inf), origin="convention"
    )


def _about_the_normal(floor: Floor) -> Array:
    if floor.card.planar:
        return np.diag([-1.0, 1, 1])
    cos, sin = math.cos(TURN), math.sin(TURN)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
