"""A lightly damped body in fixed point must come to rest too.

Where a damper's kick rounds to nothing, the body circles for ever, and the lighter the damping the
wider the circle. An explicit scheme may feed such a body faster than it is damped, which is no
fault. So a brief run first measures the solver's own rate of decay, and that sizes the long run.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check
from council.contract.particles.scene import Scene, Tethers
from council.contract.particles.trajectory import Trajectory
from council.contract.seat import Run, Trial
from council.domains.particles.seats.conservation.history import history
from council.domains.particles.seats.conservation.mechanics import node_sums
from council.seats.shared.bodies import calm, describe, undamped
from council.seats.shared.scales import SceneScales

# Every number here is a convention.
RATIOS = (0.01, 0.02)  # of critical damping
LONE_NODES, RING_NODES = 8, 4
PHASE_A_STEP = 0.3  # ω·dt of a tether
LIGHTER = 16  # times: the second set of lone nodes
SLACKER = 16  # times: the tethers of the ring
ORBIT_STEPS = 8
LEAST_DECAY = 0.5  # the share of the true rate, under which the run would be too long
START = 64  # quanta from equilibrium
E_FOLDS = 12  # that pass before the body is watched. Under five take it to half a quantum
SETTLING_ROWS, WATCHED_ROWS = 32, 8
CAUSE = "a damper whose kick rounds to nothing, with no rule that brings a slow node to rest"


def rests_when_lightly_damped(scales: SceneScales) -> Iterator[Trial]:
    """The runs are long, so they need a quick solver or a thorough effort."""
    card, point = scales.card, scales.card.operating_point
    affordable = card.envelope.nodes or scales.effort == "thorough"
    if not (affordable and card.grid and card.has_dampers and "tethers" in scales.features):
        return
    dt = scales.step_for(PHASE_A_STEP)
    anchors = scales.vectors(np.random.default_rng(68), LONE_NODES, scales.length)
    anchors = scales.on_position_grid(anchors)
    lone = Scene(point.mass, anchors, tethers=Tethers(point.stiffness, 0, anchors))
    bodies = [(_lightly_damped(lone), dt)]
    if card.mass_range >= LIGHTER:
        bodies.append((_lightly_damped(replace(lone, mass=lone.mass / LIGHTER)), dt / 8))
    if "springs" in scales.features:
        bodies.append((_ring(scales), dt))
    for body, step in bodies:
        if scales.allows(step):
            yield _trial(scales, body, step)


def _ring(scales: SceneScales) -> Scene:
    """Its springs are stiffer than its tethers, so they make most of the rounding."""
    ring = _lightly_damped(undamped(calm(scales, 68, RING_NODES, {"springs", "tethers"})))
    return replace(ring, tethers=replace(ring.tethers, stiffness=ring.tethers.stiffness / SLACKER))


def _lightly_damped(body: Scene) -> Scene:
    critical = 2 * np.sqrt(body.tethers.stiffness * body.mass)
    damping = np.geomspace(*RATIOS, len(body.mass)) * critical
    return replace(body, tethers=replace(body.tethers, damping=damping))


def _trial(scales: SceneScales, body: Scene, dt: float) -> Trial:
    name = f"{describe(body)}, lightly damped"
    true_decay = (body.tethers.damping / (2 * body.mass)).min()

    def go_on(orbits: Sequence[Trajectory]) -> Check | Trial:
        decay = _slowest_decay(orbits[0], dt)
        if not decay >= LEAST_DECAY * true_decay:
            reason = "At this step the scheme gives back most of what a light damper takes."
            return Check(outcome="not-applicable", message=reason)
        stride = math.ceil(E_FOLDS / (min(decay, true_decay) * dt * SETTLING_ROWS))
        run = Run(_disturbed(scales, body, dt), dt, (SETTLING_ROWS + WATCHED_ROWS) * stride, stride)
        return Trial("comes-to-rest", name, [run], lambda found: _judge(run, body, found[0]), CAUSE)

    orbit = Run(_in_orbit(scales, body), dt, ORBIT_STEPS)
    return Trial("comes-to-rest", name, [orbit], go_on, CAUSE, refusable=True)


def _in_orbit(scales: SceneScales, body: Scene) -> Scene:
    """Lone nodes that circle the origin, as fast as any mode of the body, and as lightly damped."""
    held, _ = node_sums(body)
    radius = scales.swing / 8
    frequency = np.sqrt(held / body.mass)
    position = np.tile([radius, 0, 0], (len(body.mass), 1))
    velocity = np.outer(frequency, [0, radius, 0])
    tethers = Tethers(held, body.tethers.damping, 0 * position)
    return Scene(body.mass, position, velocity, tethers=tethers)


def _slowest_decay(orbit: Trajectory, dt: float) -> float:
    """Of the amplitudes, 1/s. Unlike the energy, a scheme's angular momentum falls smoothly."""
    spin = np.cross(orbit.positions, orbit.velocities)[..., 2]
    kept = (spin[-1] / spin[0]).max()
    return float(-np.log(kept) / (2 * ORBIT_STEPS * dt))


def _disturbed(scales: SceneScales, body: Scene, dt: float) -> Scene:
    grid, nodes = scales.card.grid, len(body.mass)
    assert grid
    frequency = math.sqrt((body.tethers.stiffness / body.mass).min())
    quantum = max(grid.position, grid.velocity_quantum(dt) / frequency)
    swing = min(START * quantum, scales.swing / 8)
    rng = np.random.default_rng(69)
    position = body.position + scales.vectors(rng, nodes, swing)
    return replace(body, position=position, velocity=scales.vectors(rng, nodes, swing * frequency))


def _judge(run: Run, body: Scene, motion: Trajectory) -> Check:
    x, v = (part[-WATCHED_ROWS:] for part in motion)
    after = f"After {run.steps * run.dt:.3g} s with no input"
    if not (_changes(x) or _changes(v)):
        return Check(outcome="pass", message=f"{after}, a lightly damped body is exactly still.")
    amplitude = float(np.ptp(x, axis=0).max()) / 2
    distances = np.abs(motion.positions - body.position).max(axis=(1, 2))
    caption = "The distance from equilibrium, which should stop changing."
    return Check(
        outcome="fail",
        measured=amplitude,
        limit=0,
        unit="m",
        message=f"{after}, a lightly damped body still moves, by ±{amplitude:.3g} m.",
    ).showing(history(run, distances, "distance", "m", caption, "linear"), amplitude=amplitude)


def _changes(rows: Array) -> bool:
    return bool((rows != rows[0]).any())
