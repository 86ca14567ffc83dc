"""Scenes whose exact motion is known, because the forcing was derived from that motion."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from council.contract.arrays import Array
from council.contract.particles.scene import Scene, Springs
from council.contract.particles.signal import Signal
from council.domains.particles.seats.manufactured.force_laws import edge_law, spring_law
from council.seats.shared.scales import SceneScales

PIECES = 32
FIT_MARGIN = 2  # convention: the fit's error is only sampled, so it counts this many times


@dataclass(frozen=True)
class ExactSolution:
    scene: Scene
    positions: Array  # (rows, N, 3) at the times asked for
    velocities: Array
    fit_error: float = 0.0  # m/s²: how far the fitted forcing is from the derived one


@dataclass(frozen=True)
class Waves:
    """`centre + Re Σ amplitude exp(i rate t)`, with all its derivatives."""

    centre: Array  # (N, 3)
    rates: Array  # (K,) rad/s
    amplitudes: np.ndarray  # (K, N, 3) complex

    def __call__(self, t: Array, derivative: int = 0) -> Array:
        turns = np.exp(1j * np.outer(t, self.rates)) * (1j * self.rates) ** derivative
        wave = np.tensordot(turns, self.amplitudes, 1).real
        return wave if derivative else wave + self.centre


def _internal_force(scene: Scene, x: Array, v: Array) -> Array:
    """Springs and rings, for states (T, N, 3)."""
    total = np.zeros_like(x)
    springs = scene.springs
    laws = springs.stiffness, springs.damping, springs.rest_length, springs.cubic
    for (i, j), *constants in zip(springs.pairs, *laws, strict=True):
        gap, gap_rate = x[:, j] - x[:, i], v[:, j] - v[:, i]
        pull = np.transpose(spring_law(*gap.T, *gap_rate.T, *constants))
        total[:, i] += pull
        total[:, j] -= pull
    rings = scene.rings
    for loop, k, rest in zip(rings.nodes, rings.stiffness, rings.rest_area, strict=True):
        edges = list(zip(loop, np.roll(loop, -1), strict=True))
        area = np.sum([np.cross(x[:, i], x[:, j]) for i, j in edges], axis=0) / 2
        size = np.linalg.norm(area, axis=1, keepdims=True)
        for i, j in edges:
            gradient = np.transpose(edge_law(*x[:, i].T, *x[:, j].T, *(area / size).T))
            total[:, i] -= k * (size - rest) * gradient[:, :3]
            total[:, j] -= k * (size - rest) * gradient[:, 3:]
    return total


def driven(scales: SceneScales, body: Scene, times: Array) -> ExactSolution:
    """Make each node of `body` follow a sum of sines, by a force or else by its anchor."""
    rng = np.random.default_rng(len(body.mass))
    nodes = len(body.mass)
    mass = body.mass[:, None]
    k = body.tethers.stiffness[:, None]
    c = body.tethers.damping[:, None]
    by_force = "force" in scales.features
    # An anchor must move by about (rate / ω)² times the motion that it drives.
    rates = scales.frequency * np.array([2, 3]) * (0.7 if by_force else 0.5)

    def waves(*sizes: float) -> Waves:
        amplitudes = []
        for size in sizes:
            vectors = scales.vectors(rng, 2 * nodes, size * scales.swing)
            amplitudes.append(vectors[:nodes] + 1j * vectors[nodes:])
        return Waves(body.position, rates, np.array(amplitudes))

    def demand(t: Array) -> Array:
        x, v = path(t), path(t, 1)
        acceleration = path(t, 2) + scales.card.drag * v - body.gravity
        return mass * acceleration - _internal_force(body, x, v)

    def force(t: Array) -> Array:
        return demand(t) + k * (path(t) - anchor(t)) + c * (path(t, 1) - anchor(t, 1))

    path = waves(0.45, 0.25)
    anchor = waves(0.3, 0.2) if by_force else _leading_anchor(path, demand, k, c)
    scene = replace(body, position=path(times[:1])[0], velocity=path(times[:1], 1)[0])
    end = times[-1] * np.pi / 3  # so that no piece starts on a step
    if "tethers" in body.features:
        fitted = Signal.fit(anchor, end, PIECES)
        scene = replace(scene, tethers=replace(body.tethers, anchor=fitted))
    if by_force:
        scene = replace(scene, force=Signal.fit(force, end, PIECES))
    t = np.linspace(0, times[-1], 7 * PIECES)
    fitted = scene.tethers.anchor
    supplied = scene.force(t) - k * (path(t) - fitted(t)) - c * (path(t, 1) - fitted.rate(t))
    fit_error = float(np.abs((supplied - demand(t)) / mass).max())
    return ExactSolution(scene, path(times), path(times, 1), fit_error)


def _leading_anchor(path: Waves, demand: Callable[[Array], Array], k: Array, c: Array) -> Waves:
    """The periodic anchor with `k (a - x) + c (a' - x') = demand`, harmonic by harmonic."""
    base = path.rates[1] - path.rates[0]
    samples = 512
    t = 2 * np.pi / base * np.arange(samples) / samples
    spectrum = np.fft.rfft(demand(t) + k * path(t) + c * path(t, 1), axis=0)[:-1] / samples
    rates = base * np.arange(len(spectrum))
    amplitudes = 2 * spectrum / (k + 1j * rates[:, None, None] * c)
    return Waves(amplitudes[0].real / 2, rates[1:], amplitudes[1:])


def unforced(scales: SceneScales, times: Array) -> ExactSolution:
    """For a solver that nothing can drive: one free pair rings down, and another spins."""
    point = scales.card.operating_point
    drag = scales.card.drag
    t = times[:, None]
    mass = point.mass * np.array([0.8, 1.2, 1.1, 0.9])
    reduced = mass[::2] * mass[1::2] / (mass[::2] + mass[1::2])
    k = reduced * point.stiffness / point.mass * 4
    c = reduced * scales.damping / point.mass
    along, across = scales.rotation(np.random.default_rng(0)).T[:2]

    pole = np.roots([1, c[0] / reduced[0] + drag, k[0] / reduced[0]])[0]
    ringing = 0.7 * scales.swing * np.exp(pole * t) * along
    stretch = scales.swing / 3
    cubic = k[1] / stretch**2 / 4 if "cubic" in scales.features else 0.0
    tension = k[1] * stretch + cubic * stretch**3
    spin = 1j * np.sqrt(tension / (reduced[1] * (scales.length + stretch)))
    turning = (scales.length + stretch) * np.exp(spin * t) * (along - 1j * across)

    gaps = np.stack([scales.length * along + ringing.real, turning.real], axis=1)
    rates = np.stack([(pole * ringing).real, (spin * turning).real], axis=1)
    share = (reduced.repeat(2) / mass * [-1, 1, -1, 1])[:, None]
    x = share * gaps.repeat(2, axis=1) + np.outer([1, 1, -1, -1], scales.length * across)
    v = share * rates.repeat(2, axis=1)
    pairs = 1 if drag else 2  # drag would slow the spin
    springs = Springs(
        [[0, 1], [2, 3]][:pairs], k[:pairs], c[:pairs], scales.length, [0, cubic][:pairs]
    )
    x, v = x[:, : 2 * pairs], v[:, : 2 * pairs]
    return ExactSolution(Scene(mass[: 2 * pairs], x[0], v[0], springs), x, v)
