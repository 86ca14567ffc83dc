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
from council.domains.particles.seats.metamorphic import symmetries, timing
from council.domains.particles.seats.metamorphic.compare import Relation, States
from council.seats.shared.bodies import describe
from council.seats.shared.floor import NO_WEIGHT, Floor
from council.seats.shared.rigs import rigged, rigs
from council.seats.shared.scales import SceneScales

# Every number here is a convention.
PHASE = 2.5  # radians that a rigged body moves for
PLANE_STEPS = 192
STEPS_APART = 2  # rounding can move an impact or a stop by one step, and a rebound doubles that
TURN = math.radians(45)  # where friction that is taken per axis differs most
HEAVIER = 4  # times, which every card's `mass_range` allows


def with_rigging(scales: SceneScales) -> Iterator[Trial]:
    steps = scales.steps_for(PHASE)
    for scene in rigs(scales, 30, steps * scales.dt):
        base = Run(scene, scales.dt, steps)
        yield from symmetries.symmetries(scales, base)
        yield from timing.repeat(scales, base)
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
    base, speed = _sliding_and_bouncing(floor)
    scene, scales = base.scene, floor.scales
    name = "nodes that slide and bounce on the plane"

    def related(id: str, how: str, image: Scene, matrix: Array, shift: Array, cause: str) -> Trial:
        def back(motion: Trajectory) -> States:
            return (motion.positions - shift) @ matrix, motion.velocities @ matrix

        # A velocity jumps at an impact, so only positions are compared.
        slack = STEPS_APART * speed * base.dt, math.inf
        relation = Relation(id, how, base, replace(base, scene=image), back, (2, 2), slack)
        return replace(relation, origin="convention").trial(floor.card, name, cause)

    same, here = np.eye(3), np.zeros(3)
    if floor.has_weight:
        turn = _about_the_normal(floor)
        cause = "friction that is taken axis by axis: a box or a pyramid in place of the cone"
        how = "With every heading turned"
        yield related("plane-heading", how, turned(scene, turn), turn, here, cause)
    else:
        yield Trial.not_applicable("plane-heading", NO_WEIGHT)
    how = f"With every node {HEAVIER} times as heavy"
    cause = "a friction or a bounce that takes a force for an acceleration, or the reverse"
    yield related("plane-mass", how, rescaled(scene, mass=HEAVIER), same, here, cause)
    cause = "a plane whose `offset` or `normal` is ignored, or read with the wrong sign"
    shift = scales.length * (floor.up + np.eye(3)[0])
    yield related(
        "plane-placement", "With the plane raised", carried(scene, shift), same, shift, cause
    )
    tilt = scales.rotation(np.random.default_rng(32))
    tilted = carried(turned(scene, tilt), -shift)
    yield related("plane-placement", "With the plane tilted", tilted, tilt, -shift, cause)


def _about_the_normal(floor: Floor) -> Array:
    if floor.card.planar:
        return np.diag([-1.0, 1, 1])
    cos, sin = math.cos(TURN), math.sin(TURN)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def _sliding_and_bouncing(floor: Floor) -> tuple[Run, float]:
    """Nodes that slide to a stop, and two that fall straight down. With their top speed, m/s."""
    friction = 0.8  # so high that little weight stops them, and the others bounce only once
    slide = floor.slide(floor.own_step, PLANE_STEPS, friction)
    sliders = slide.run.scene
    duration = PLANE_STEPS * floor.own_step
    heights = np.outer([0.55, 0.7], floor.up) * slide.speed * duration / 2
    position = np.vstack([sliders.position, 7 * floor.spots(2) + heights])
    velocity = np.vstack([sliders.velocity, np.outer([-0.3, -0.2], floor.up) * slide.speed])
    gravity = -floor.up * slide.braking / friction
    scene = floor.under(floor.nodes(position, velocity), gravity, 0.6, friction)
    return replace(slide.run, scene=scene), slide.speed
