"""Bodies on the plane, against SciPy's integration from one impact or stop to the next."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from council.contract.check import Check
from council.contract.particles.scene import Scene
from council.contract.particles.trajectory import Trajectory
from council.contract.seat import Run, Trial
from council.contract.transforms import with_drag
from council.seats.shared.bodies import calm, describe
from council.seats.shared.floor import SHARP, Floor
from council.seats.shared.refinement import Refined, rounding_bounds

ID = "scipy-plane"
_CAUSE = "a restitution or a friction that differs from Newton's and Coulomb's laws"
# Every number here is a convention.
PHASE = 2.0  # radians
ROWS = 16
FRICTION = 0.35
MOST_STRIDE = 256  # where the envelope allows only very short steps


def on_the_plane(floor: Floor) -> Iterator[Trial]:
    yield _compare(floor, _bouncing(floor), "bounces")
    yield _thrown(floor)
    if floor.has_weight:
        curving = _curving(floor)
        yield _compare(floor, curving, "slides")
        yield _in_the_limit(floor, curving)


def _bouncing(floor: Floor) -> Scene:
    """A springy body whose lowest node strikes a smooth plane."""
    scales, up = floor.scales, floor.up
    body = calm(scales, 72, 3, {"springs"})
    lift = scales.swing / 3 - (body.position @ up).min()
    velocity = scales.speed * (floor.headings(3) / 4 - up)
    body = replace(body, position=body.position + lift * up, velocity=velocity)
    return floor.under(body, -up * scales.speed * scales.frequency / 4, 0.6, 0.0)


def _curving(floor: Floor) -> Scene:
    """A body that slides across a slope, so that its friction keeps changing direction."""
    scales, up = floor.scales, floor.up
    if floor.card.planar:
        body = floor.nodes(floor.spots(3))
    else:
        body = calm(scales, 73, 3, {"springs"}, flat=True)
    _, oblique, downhill = floor.headings(3)
    body = replace(body, velocity=scales.speed * (oblique + floor.headings(3) / 4))
    gravity = scales.speed * scales.frequency * (downhill / 5 - up)
    return floor.under(body, gravity, 0.0, FRICTION)


def _compare(floor: Floor, scene: Scene, verb: str) -> Trial:
    scales, dt = floor.scales, floor.fine_step
    stride = min(math.ceil(PHASE / (ROWS * scales.frequency * dt)), MOST_STRIDE)
    own = Run(scene, dt, ROWS * stride, stride)
    foreign = Run(with_drag(scene, floor.card.drag), stride * dt, ROWS, engine="scipy")

    def judge(trajectories: Sequence[Trajectory]) -> Check:
        theirs, ours = trajectories
        gap = float(np.linalg.norm(ours.positions - theirs.positions, axis=2).max())
        limit = floor.allowance(own, ours, scales.speed)
        what = f"At dt = {dt:.3g} s, a body that {verb} on the plane differs from SciPy's by {{}}"
        travel = float(np.linalg.norm(np.ptp(theirs.positions, axis=0), axis=1).max())
        return Check.against(gap, limit, "m", "convention", what, signal=travel)

    return Trial(ID, describe(scene), [foreign, own], judge, _CAUSE)


def _thrown(floor: Floor) -> Trial:
    own = floor.throw(0.75)
    foreign = Run(with_drag(own.scene, floor.card.drag), own.dt * own.steps, 1, engine="scipy")

    def judge(trajectories: Sequence[Trajectory]) -> Check:
        theirs, ours = trajectories
        return floor.leaves_at(own, ours, theirs.velocities[-1], "SciPy's")

    return Trial(ID, "weightless nodes that bounce", [foreign, own], judge, _CAUSE)


def _in_the_limit(floor: Floor, scene: Scene) -> Trial:
    """The first part of a slide, before any node stops."""
    ladder = floor.ladder
    own = ladder.runs(scene)
    foreign = Run(with_drag(scene, floor.card.drag), ladder.interval, ladder.rows, engine="scipy")
    braking = FRICTION * floor.scales.speed * floor.scales.frequency

    def judge(trajectories: Sequence[Trajectory]) -> Check:
        theirs, *ours = trajectories
        errors = np.array([motion.positions for motion in ours]) - theirs.positions
        rounding = rounding_bounds(floor.card, own, ours)[0]
        travel = float(np.ptp(theirs.positions, axis=0).max())
        study = Refined(ladder, errors, rounding, "m", travel, smooth=False)
        allowance = SHARP * braking * ladder.duration**2 / 2
        check = study.limit_is_zero("a body that slides differs from SciPy's by {}", allowance)
        if check.outcome != "fail":
            return check
        return check.showing(study.figure("difference in positions"))

    return Trial(ID, describe(scene), [foreign, *own], judge, _CAUSE)
