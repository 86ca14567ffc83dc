"""One engine as a laboratory: it measures the same damped oscillators as every other engine.

Each oscillator has a closed-form solution. The same measurement made on that solution is the
reference value, so an engine's error holds nothing of the measurement's own.
They are linear, so area, contact and cubic springs are compared by the differential seat alone.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from council.contract.arrays import Array
from council.contract.measurements import REPLICATES, Measurand, Measurements, Reading
from council.contract.particles.card import ParticleCard
from council.contract.particles.envelope import allows_step, excess
from council.contract.particles.scene import Scene, Springs, Tethers
from council.contract.record import Record
from council.contract.seat import Run
from council.contract.solver import Solver
from council.errors import SolverError, Unsupported
from council.transports.load import bundled_card, open_solver
from council.words import amount

ENGINES = (
    *("euler", "semi-implicit", "heun", "midpoint", "verlet", "rk3", "rk4"),
    *("scipy", "mujoco-euler", "mujoco-rk4"),
)
QUANTITIES = [
    Measurand(name="peak displacement", unit="m"),
    Measurand(name="frequency", unit="Hz", plotted=True),
    Measurand(name="decay rate", unit="1/s", plotted=True),
    Measurand(name="static deflection", unit="m"),
]
MEASURANDS = [quantity.name for quantity in QUANTITIES]
PERTURBATION = 0.1  # of each replicate's mass, stiffness, damping and load, either way
PERIODS = 2.5
FINEST_TURN = 1 / 64  # ω dt; a finer step is doubled, to bound the cost
RESOLUTION = 1e-10  # errors below this share of the value are rounding, and count as none

Mounting = Literal["tether", "spring"]
# Mass and stiffness, over those of the operating point. The first two make a Youden pair.
_SCENES = {"nominal": (1.0, 1.0), "soft": (1.0, 0.8), "heavy": (1.8, 1.0)}


class Design(Record):
    """All that the scenes depend on, so that solvers with one operating point share engines."""

    dt: float  # s
    mass: float  # kg
    stiffness: float  # N/m
    damping_ratio: float
    length: float  # m, of a spring at rest
    swing: float  # m, the static deflection
    loaded: bool  # a force makes the deflection; otherwise a shifted anchor or rest length does
    planar: bool


def design(card: ParticleCard) -> Design:
    point, envelope = card.resolved.operating_point, card.envelope
    doublings = max(0, math.ceil(math.log2(FINEST_TURN / (point.frequency * point.dt))))
    length = min(point.length, envelope.position / 2)
    # The motion reaches twice the deflection, and a perturbed replicate somewhat more.
    room = min(length / 2, envelope.speed / point.frequency, envelope.displacement or math.inf)
    ratio = point.damping / (2 * point.mass * point.frequency)
    return Design(
        dt=point.dt * 2**doublings,
        mass=point.mass,
        stiffness=point.stiffness,
        damping_ratio=min(max(ratio, 0.05), 0.2) if card.has_dampers else 0.0,
        length=length,
        swing=room / 4,
        loaded="force" in card.features,
        planar=card.planar,
    )


def measure_peers(design: dict[str, Any], engines: list[str]) -> list[Measurements]:
    return [measure(design, name, open_solver(bundled_card(name))) for name in engines]


def measure(design: dict[str, Any], name: str, solver: Solver) -> Measurements:
    """A scene that the solver refuses, clamps or breaks on is skipped, with the reason."""
    study = Design.model_validate(design)
    scenes: dict[str, Reading] = {}
    skipped: dict[str, str] = {}
    mounting: Mounting
    for mounting in ("tether", "spring"):
        try:
            scenes |= _readings(study, mounting, solver)
        except (Unsupported, SolverError) as error:
            skipped[mounting] = str(error)
    return Measurements(
        engine=name,
        lineage=solver.card.descent,
        dt=study.dt,
        conditions=f"at dt = {amount(study.dt, 's')}",
        quantities=QUANTITIES,
        scenes=scenes,
        skipped=skipped,
    )


@dataclass(frozen=True)
class _Oscillators:
    """`mass q'' + damping q' + stiffness (q - deflection) = 0` along `axis`, from rest at q = 0.

    One for each scene and replicate. They do not touch, so one run holds them all.
    """

    mass: Array
    stiffness: Array
    damping: Array
    deflection: Array
    axis: Array

    @classmethod
    def draw(cls, study: Design, mounting: Mounting) -> _Oscillators:
        random = np.random.default_rng(list(mounting.encode()))
        masses, stiffnesses = np.repeat(list(_SCENES.values()), REPLICATES, axis=0).T
        count = len(masses)
        scatter = 1 + random.uniform(-PERTURBATION, PERTURBATION, (4, count))
        axis = random.normal(size=(count, 3))
        if study.planar:
            axis[:, 2] *= 0
        axis /= np.linalg.norm(axis, axis=1, keepdims=True)
        damping = 2 * study.damping_ratio * math.sqrt(study.mass * study.stiffness)
        return cls(
            mass=study.mass * masses * scatter[0],
            stiffness=study.stiffness * stiffnesses * scatter[1],
            damping=damping * scatter[2],
            deflection=study.swing * scatter[3],
            axis=axis,
        )

    def scene(self, study: Design, mounting: Mounting) -> Scene:
        k = self.stiffness
        c = self.damping
        count = len(self.mass)
        if study.loaded:
            force = k * self.deflection
            shift = np.zeros(count)
        else:
            force = np.zeros(count)
            shift = self.deflection
        load = force[:, None] * self.axis
        if mounting == "tether":
            tethers = Tethers(k, c, shift[:, None] * self.axis)
            return Scene(self.mass, np.zeros((count, 3)), tethers=tethers, force=load)
        ends = np.concatenate([self.axis, -self.axis]) * study.length / 2
        springs = Springs(np.arange(2 * count).reshape(2, -1).T, k, c, study.length + shift)
        masses = np.concatenate([1.5 * self.mass, 3 * self.mass])  # whose reduced mass is `mass`
        return Scene(masses, ends, springs=springs, force=np.concatenate([load, -load]))

    def coordinate(self, positions: Array) -> Array:
        """q, (rows, oscillators), from a trajectory of either mounting."""
        ends = (positions - positions[0]).reshape(len(positions), -1, *self.axis.shape)
        return ((ends[:, 0] - ends[:, 1:].sum(axis=1)) * self.axis).sum(axis=-1)

    def exact(self, times: Array, drag: float) -> Array:
        decay = (self.damping / self.mass + drag) / 2
        omega = np.emath.sqrt(self.stiffness / self.mass - decay**2)
        t = times[:, None]
        swing = np.cos(omega * t) + decay / omega * np.sin(omega * t)
        return self.deflection * (1 - np.exp(-decay * t) * swing.real)


def _readings(study: Design, mounting: Mounting, solver: Solver) -> dict[str, Reading]:
    bodies = _Oscillators.draw(study, mounting)
    card = solver.card
    period = 2 * math.pi * math.sqrt(study.mass / study.stiffness) / study.dt  # in steps
    steps = math.ceil(PERIODS * period)
    if not allows_step(card, study.dt):
        raise Unsupported(f"the study's step of {study.dt:g} s lies outside its envelope")
    with np.errstate(all="ignore"):
        run = Run(bodies.scene(study, mounting), study.dt, steps, alone=True)
        trajectory = solver.solve(run)
        if trajectory.clamp_hits or excess(card, run, trajectory):
            raise Unsupported("the motion hit its clamp, left its envelope or was not finite")
        exact = bodies.exact(study.dt * np.arange(steps + 1.0), card.drag)
        lag = round(period / 4)
        seen = bodies.coordinate(trajectory.positions)
        measured = np.array([_measurands(q, study.dt, lag) for q in seen.T])
        reference = np.array([_measurands(q, study.dt, lag) for q in exact.T])
    errors = measured - reference
    if not np.isfinite(errors).all():
        raise Unsupported("the motion was no oscillation, so it has no frequency to measure")
    errors[np.abs(errors) < RESOLUTION * np.abs(reference)] = 0
    shape = (len(_SCENES), REPLICATES, len(MEASURANDS))
    by_scene = zip(_SCENES, reference.reshape(shape), errors.reshape(shape), strict=True)
    readings = {}
    for scene, value, error in by_scene:
        readings[f"{mounting}, {scene}"] = Reading(
            reference=dict(zip(MEASURANDS, value.mean(axis=0).tolist(), strict=True)),
            errors=dict(zip(MEASURANDS, error.T.tolist(), strict=True)),
        )
    return readings


def _measurands(q: Array, dt: float, lag: int) -> tuple[float, float, float, float]:
    """The first peak, and Prony's fit `q(t + τ) = a q(t) + b q(t - τ) + c` at a quarter period."""
    size = np.abs(q).max() or 1.0
    unit = q / size
    known = np.c_[unit[lag:-lag], unit[: -2 * lag], np.ones(len(q) - 2 * lag)]
    a, b, c = np.linalg.lstsq(known, unit[2 * lag :])[0]
    frequency = np.arccos(a / (2 * np.sqrt(-b))) / (2 * np.pi * lag * dt)
    peak = q[: 4 * lag].max()
    decay_rate = -np.log(-b) / (2 * lag * dt)
    deflection = size * c / (1 - a - b)
    return peak, frequency, decay_rate, deflection
