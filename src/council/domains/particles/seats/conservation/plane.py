"""The plane keeps nodes out, and gives them no energy."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check, Curve, Figure, plottable
from council.contract.particles.scene import Scene
from council.contract.particles.trajectory import Trajectory
from council.contract.rounding import rounding_bound
from council.contract.seat import Run, Trial
from council.domains.particles.seats.conservation.mechanics import energy
from council.seats.shared.bodies import describe
from council.seats.shared.floor import STEPS_OFF, Floor
from council.seats.shared.rigs import rigged

# Convention: the height that an elastic bounce may gain on average, in steps' travel at the impact.
# Lifting a node out from where the step left it gains a half. Bouncing back the speed that gravity
# adds in that step gains a whole one, and makes a ball climb. The limit lies midway.
MOST_GAIN = 0.75
# Further conventions.
DROPS = 16  # that strike at evenly spread moments of one step
FEWEST_FALL_STEPS, MOST_FALL_STEPS = 16, 256
FALL_PHASE = 0.8  # radians: a fall of one swing then ends at two and a half times the usual speed
LANDING_PHASE = 3.0  # radians, for a body
MOST_LANDING_STEPS = 4096
_GAIN_CAUSE = "a bounce that returns more speed than arrived, such as this step's gravity too"


def on_the_plane(floor: Floor) -> Iterator[Trial]:
    yield _elastic_drop(floor) if floor.has_weight else _elastic_throw(floor)
    yield from _landing(floor, rigged(floor.scales, 69, {"springs"}, 0))
    if "links" in floor.scales.features:
        yield from _landing(floor, rigged(floor.scales, 69, {"springs", "links"}, 0))


def _elastic_drop(floor: Floor) -> Trial:
    """At the solver's own step, since this gain vanishes with the step and a user still sees it."""
    scales, dt, up = floor.scales, floor.own_step, floor.up
    fall = math.ceil(FALL_PHASE / (scales.frequency * dt))
    fall = min(max(fall, FEWEST_FALL_STEPS), MOST_FALL_STEPS)
    speed = min(2 * scales.swing / (fall * dt), 2 * scales.speed / FALL_PHASE)
    weight = speed / (fall * dt)
    heights = weight * ((fall + (np.arange(DROPS) + 0.5) / DROPS) * dt) ** 2 / 2
    body = floor.nodes(floor.spots(DROPS) + np.outer(heights, up))
    run = Run(floor.under(body, -weight * up, 1.0, 0.0), dt, round(2.5 * fall))

    def judge(trajectories: Sequence[Trajectory]) -> Check:
        [motion] = trajectories
        x, v = motion.positions @ up, motion.velocities @ up
        reach = x + v**2 / (2 * weight)  # the height that its energy would carry a node to
        after = slice(3 * fall // 2, None)
        top = after.start + np.abs(v[after]).argmin(axis=0)
        gain = float((reach[top, np.arange(DROPS)] - heights).mean())
        # A scheme may gain in free flight too, which is no fault of the plane's.
        early = fall // 2
        in_flight = float((reach[early] - reach[1]).mean()) / (early - 1)
        gain -= max(in_flight, 0) * float(top.mean())
        limit = MOST_GAIN * speed * dt + rounding_bound(floor.card, run, motion).position
        what = (
            f"At dt = {dt:.3g} s and a restitution of 1, nodes that are dropped from "
            f"{heights.mean():.3g} m come back higher by {{}}"
        )
        check = Check.against(max(gain, 0), limit, "m", "convention", what, signal=heights.min())
        if check.outcome == "pass" and not (v[after.start] > 0).all():
            return Check(outcome="inconclusive", message="The dropped nodes did not bounce.")
        if check.outcome != "fail":
            return check
        node = int(x[after].max(axis=0).argmax())
        return check.showing(_bounce(run, x[:, node]), gain_in_steps=gain / (speed * dt))

    return Trial("plane-energy", "nodes that are dropped on the plane", [run], judge, _GAIN_CAUSE)


def _bounce(run: Run, heights: Array) -> Figure:
    t = plottable(run.dt * np.arange(run.steps + 1.0))
    start = [float(heights[0])] * 2
    curves = [
        Curve(label="solver", x=t, y=plottable(heights)),
        Curve(label="where it was dropped", x=[t[0], t[-1]], y=start, role="reference"),
    ]
    caption = "One elastic bounce. The node must not come back higher."
    return Figure(caption=caption, x_label="time (s)", y_label="height (m)", curves=curves)


def _elastic_throw(floor: Floor) -> Trial:
    """With no weight, a bounce must not add any speed."""
    dt, steps = floor.own_step, 2 * FEWEST_FALL_STEPS
    speed = min(floor.scales.speed, floor.scales.swing / (FEWEST_FALL_STEPS * dt))
    heights = speed * dt * (FEWEST_FALL_STEPS + (np.arange(DROPS) + 0.5) / DROPS)
    body = floor.nodes(floor.spots(DROPS) + np.outer(heights, floor.up), -speed * floor.up)
    run = Run(floor.under(body, 0 * floor.up, 1.0, 0.0), dt, steps)

    def judge(trajectories: Sequence[Trajectory]) -> Check:
        [motion] = trajectories
        gain = float(np.linalg.norm(motion.velocities[-1], axis=1).max()) - speed
        limit = rounding_bound(floor.card, run, motion).velocity
        what = f"At a restitution of 1, nodes that strike at {speed:.3g} m/s leave faster by {{}}"
        return Check.against(max(gain, 0), limit, "m/s", "derived", what, signal=speed)

    return Trial("plane-energy", "nodes that are thrown at the plane", [run], judge, _GAIN_CAUSE)


def _landing(floor: Floor, body: Scene) -> Iterator[Trial]:
    """A tumbling body strikes a rough plane with no bounce, and slides on."""
    scales, up = floor.scales, floor.up
    lift = scales.swing / 4 - (body.position @ up).min()
    body = replace(
        body, position=body.position + lift * up, velocity=body.velocity - scales.speed * up
    )
    scene = floor.under(body, -up * scales.speed * scales.frequency / 2, 0.0, 0.4)
    steps = math.ceil(LANDING_PHASE / (scales.frequency * floor.fine_step))
    run = Run(scene, floor.fine_step, min(steps, MOST_LANDING_STEPS))
    speed = float(np.linalg.norm(scene.velocity, axis=1).max())

    def stays_above(trajectories: Sequence[Trajectory]) -> Check:
        [motion] = trajectories
        lowest = float(scene.plane.height(motion.positions).min())
        limit = floor.allowance(run, motion, speed)
        what = "A body that lands sinks into the plane by {}"
        travel = speed * run.dt * run.steps
        check = Check.against(max(0.0, -lowest), limit, "m", "convention", what, signal=travel)
        if check.outcome == "pass" and lowest > limit:
            return Check(outcome="inconclusive", message="The body never reached the plane.")
        return check

    def gains_nothing(trajectories: Sequence[Trajectory]) -> Check:
        [motion] = trajectories
        joules = energy(scene, *motion)
        kinetic = float(scene.mass @ (scene.velocity**2).sum(axis=1) / 2)
        rounding = rounding_bound(floor.card, run, motion)
        blur = rounding.velocity + scales.frequency * rounding.position
        limit = STEPS_OFF * scales.frequency * run.dt * kinetic + scene.mass.sum() * speed * blur
        what = "A body that lands and slides gains {}"
        rise = float(joules.max() - joules[0])
        return Check.against(rise, limit, "J", "convention", what, signal=kinetic)

    cause = "a contact that is missed, soft, or undone by a later correction"
    yield Trial("stays-above-plane", describe(scene), [run], stays_above, cause)
    cause = "friction that pushes, or a way out of the plane that becomes speed"
    yield Trial("plane-energy", describe(scene), [run], gains_nothing, cause)
