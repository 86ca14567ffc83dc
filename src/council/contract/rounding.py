"""How much error a number format can explain."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from council.contract.particles.card import ParticleCard
from council.contract.particles.trajectory import Trajectory
from council.contract.seat import Run

# Each step may leave this many quanta of error in a position and in a velocity: several terms are
# each rounded by half a quantum, or two are truncated by a whole one.
QUANTA_A_STEP = 2
# Convention: unless its card states a `tolerance`, a solver in doubles may spend ten of their bits
# on guards such as `d / (length + 1e-9)`. Errors that small would be alarms that nobody wants.
GUARDED = 2.0**-42


class Amount(NamedTuple):
    position: float  # m
    velocity: float  # m/s


def resolution(card: ParticleCard, dt: float, position: float, speed: float) -> Amount:
    """The format's quanta for coordinates up to `position` and speeds up to `speed`."""
    relative = max(card.last_bit, card.tolerance or 0)
    if card.numbers == "float64" and card.tolerance is None:
        relative = GUARDED
    x, v = relative * position, relative * speed
    if card.grid:
        x += card.grid.position
        v += card.grid.velocity_quantum(dt)
    return Amount(x, v)


def rounding_bound(card: ParticleCard, run: Run, trajectory: Trajectory) -> Amount:
    """How far rounding alone can carry a run from the same scheme in exact arithmetic.

    Errors add up step by step, and a stable run of a few swings does not amplify them; lone damped
    nodes forget them within a decay time. An error in velocity turns into one in position over half
    the run, or over 1/ω where every node is tethered, and one in position into one in velocity at
    the operating point's frequency.
    """
    scene = run.scene
    k, c = scene.tethers.stiffness, scene.tethers.damping
    steps: float = max(run.steps, 1)
    lone_and_damped = scene.features <= {"tethers", "force"} and k.all() and c.all()
    if lone_and_damped:
        slowest_decay = np.minimum(c / (2 * scene.mass), k / c).min()
        steps = min(steps, 1 / (run.dt * slowest_decay))
    quantum = resolution(card, run.dt, *trajectory.extent)
    kick = quantum.velocity
    if not card.grid:
        # Position-based schemes take v = Δx / dt. In floats those errors add as a random walk.
        kick += quantum.position / (run.dt * math.sqrt(steps))
    reach = run.steps * run.dt / 2
    lowest_frequency = math.sqrt((k / scene.mass).min())
    if lowest_frequency:
        reach = min(reach, 1 / lowest_frequency)
    total = QUANTA_A_STEP * steps
    return Amount(
        total * (quantum.position + kick * reach),
        total * (quantum.position * card.operating_point.frequency + kick),
    )
