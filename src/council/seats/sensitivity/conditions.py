"""Under which conditions the error grows: a damped oscillator against its exact motion."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from council.contract.arrays import Array
from council.contract.particles.scene import Scene, Springs, Tethers
from council.contract.particles.signal import Signal
from council.contract.seat import Run
from council.seats.runner import NoFigure, Runner
from council.seats.sensitivity.indices import morris, sobol
from council.seats.sensitivity.result import Conditions, Influence
from council.seats.shared.scales import SceneScales

PATHS, DRAWS = 32, 256  # of Morris's method and of Sobol's
SCREEN = 0.05  # of the largest μ*: inputs below it are held at their middle for Sobol
ROWS = 8
TOGETHER = 128  # samples in a scene, so that it is no larger than the voting seats' are


class InputRange(NamedTuple):
    low: float
    high: float
    unit: str


@dataclass(frozen=True)
class OscillatorStudy:
    """A tethered node, or a pair on a spring, swinging along a line while the whole drifts."""

    scales: SceneScales
    runner: Runner

    @cached_property
    def dts(self) -> list[float]:
        steps = self.scales.dt / np.array([8, 4, 2, 1])
        return [dt for dt in steps if self.scales.allows(dt)]

    @cached_property
    def spans(self) -> dict[str, InputRange]:
        """On the stable side of the operating point, and underdamped."""
        scales, point = self.scales, self.scales.card.operating_point
        return {
            "dt": InputRange(self.dts[0], self.dts[-1], "s"),
            "mass": InputRange(point.mass, 2 * point.mass, "kg"),
            "stiffness": InputRange(point.stiffness / 2, point.stiffness, "N/m"),
            "damping": InputRange(scales.damping / 4, scales.damping, "N·s/m"),
            "amplitude": InputRange(scales.swing / 4, scales.swing, "m"),
            "direction": InputRange(0, 2 * math.pi, "rad"),
            "distance from the origin": InputRange(0, scales.card.envelope.position / 4, "m"),
            "drift speed": InputRange(0, 0 if scales.card.drag else scales.speed / 2, "m/s"),
        }

    def log_error(self, points: Array) -> Array:
        """log₁₀ of the RMS error in metres, at points of the unit cube."""
        lows, highs, _ = zip(*self.spans.values(), strict=True)
        values = np.array(lows) + points * np.subtract(highs, lows)
        levels = np.minimum(points[:, 0] * len(self.dts), len(self.dts) - 1).astype(int)
        errors = np.empty(len(points))
        for level in np.unique(levels):
            members = np.flatnonzero(levels == level)
            for part in np.array_split(members, math.ceil(len(members) / TOGETHER)):
                errors[part] = self._errors(self.dts[level], *values[part].T[1:])
        return np.log10(np.maximum(errors, math.ulp(1.0) * self.scales.swing))

    def _errors(
        self,
        dt: float,
        m: Array,
        k: Array,
        c: Array,
        size: Array,
        angle: Array,
        far: Array,
        speed: Array,
    ) -> Array:
        scales = self.scales
        height = np.cos(angle) if scales.axes == 3 else np.zeros_like(angle)
        line = np.stack([np.cos(angle), np.sin(angle), height], axis=1)
        line /= np.linalg.norm(line, axis=1, keepdims=True)
        centre = np.outer(far, [1, 0, 0])
        drift = np.outer(speed, [1, 0, 0])
        if "tethers" in scales.features:
            rest = centre
            tethers = Tethers(k, c, Signal.polynomial(centre, drift))
            scene = Scene(m, rest + size[:, None] * line, drift, tethers=tethers)
        else:
            # Mirror images on a spring of half the constants each move as the tethered node does.
            rest = centre + scales.length * line
            start = rest + size[:, None] * line
            pairs = np.arange(2 * len(m)).reshape(2, -1).T
            springs = Springs(pairs, k / 2, c / 2, 2 * scales.length)
            x = np.vstack([start, 2 * centre - start])
            v = np.vstack([drift, drift])
            scene = Scene(np.tile(m, 2), x, v, springs)
        stride = math.ceil(scales.steps_for(2 * math.pi) / ROWS) * round(scales.dt / dt)
        motion = self.runner(Run(scene, dt, ROWS * stride, stride))
        t = dt * stride * np.arange(ROWS + 1)[:, None]
        decay = (c / m + scales.card.drag) / 2
        omega = np.sqrt(k / m - decay**2 + 0j)
        oscillation = np.cos(omega * t) + decay * t * np.sinc(omega * t / np.pi)
        swing = size * np.exp(-decay * t) * oscillation
        exact = rest + drift * t[..., None] + swing.real[..., None] * line
        error = motion.positions[:, : len(m)] - exact
        return np.sqrt((error**2).sum(axis=2).mean(axis=0))


def conditions(runner: Runner) -> Conditions:
    scales = SceneScales(runner.card, "short")
    if not scales.features & {"tethers", "springs"}:
        return Conditions(message="The study of conditions needs tethers or springs.")
    try:
        influences = _influences(OscillatorStudy(scales, runner))
    except NoFigure as reason:
        return Conditions(message=str(reason))
    shares = [(each.total.value, each.name) for each in influences if each.total]
    if not shares:
        return Conditions(message="No input moves the error.", influences=influences)
    largest = sorted(shares, reverse=True)[:3]
    leading = ", ".join(f"{name} ({share:.2f})" for share, name in largest)
    message = f"By total Sobol index, the error's size depends most on {leading}."
    return Conditions(message=message, influences=influences)


def _influences(study: OscillatorStudy) -> list[Influence]:
    mu_star, sigma = morris(study.log_error, len(study.spans), PATHS)
    effects = np.array([each.value for each in mu_star])
    kept = np.flatnonzero(effects > SCREEN * effects.max()).tolist()

    def screened(points: Array) -> Array:
        full = np.full((len(points), len(effects)), 0.5)
        full[:, kept] = points
        return study.log_error(full)

    first, total = {}, {}
    if kept:
        first_orders, totals = sobol(screened, len(kept), DRAWS)
        first = dict(zip(kept, first_orders, strict=True))
        total = dict(zip(kept, totals, strict=True))
    influences = []
    for index, (name, span) in enumerate(study.spans.items()):
        if span.low >= span.high:
            continue
        influence = Influence(
            name=name,
            span=f"{span.low:.3g} to {span.high:.3g} {span.unit}",
            mu_star=mu_star[index],
            sigma=sigma[index],
            first_order=first.get(index),
            total=total.get(index),
        )
        influences.append(influence)
    return sorted(influences, key=lambda each: -each.mu_star.value)
