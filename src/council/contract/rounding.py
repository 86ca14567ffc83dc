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
# Conventions for seeing that velocities are differences of singles. A step's travel is then a whole
# number of grains, which by chance it is near in one case of five.
NEAR_WHOLE = 0.1
MOST_GRAINS = 2.0**18  # in a travel; with more, a single's own rounding of the velocity hides it
FEWEST_CASES, WHOLE_SHARE = 4, 0.9
_ROWS_READ = 32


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


def takes_velocities_from_positions(card: ParticleCard, run: Run, trajectory: Trajectory) -> bool:
    """Whether a solver in singles sets v = Δx / dt: by its card, or else by its own numbers."""
    if not card.has_few_digits:
        return False
    if card.velocities in ("from-positions", "none"):
        return True
    x, v = trajectory
    if x.ndim < 3:
        return False
    rows = slice(1, None, 1 + len(x) // _ROWS_READ)
    with np.errstate(all="ignore"):
        # Half a last bit, since the position before may lie under a power of two.
        grain = np.spacing(np.abs(x[rows]).astype(np.float32)).astype(np.float64) / 2
        grains = np.abs(v[rows]) * run.dt / grain
    grains = grains[(grains > 0) & (grains < MOST_GRAINS)]
    whole = np.abs(grains - np.maximum(np.rint(grains), 1)) < NEAR_WHOLE
    return len(grains) >= FEWEST_CASES and bool(whole.mean() >= WHOLE_SHARE)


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
    lone_and_damped = scene.features <= {"tethers", "force", "gravity"} and k.all() and c.all()
    if lone_and_damped:
        slowest_decay = np.minimum(c / (2 * scene.mass), k / c).min()
        steps = min(steps, 1 / (run.dt * slowest_decay))
    quantum = resolution(card, run.dt, *trajectory.extent)
    kick = quantum.velocity
    if takes_velocities_from_positions(card, run, trajectory):
        # Up to half a last bit of a·dt² is lost, and the same way step after step.
        kick += quantum.position / (run.dt * min(2, math.sqrt(steps)))
    elif not card.grid:
        # Position-based schemes take v = Δx / dt. Where a·dt² is many quanta, those errors add as
        # a random walk.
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
