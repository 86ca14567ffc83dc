"""Frequency, decay rate and static deflection. One estimator reads recordings and simulations."""

from __future__ import annotations

import numpy as np

from council.contract.arrays import Array

# Every number here is a convention.
ITERATIONS = 60
# A step's size is its change in γ and ω, times the time over which the trace dies out.
FINISHED = 1e-10  # with no larger step the search ends
CONVERGED = 1e-5  # a fit whose last step was larger is poor
SIGNAL_TO_RESIDUAL = 4  # in sums of squares: a fit that explains less is poor
RIDGE = 1e-13  # relative, on the diagonal, so that a flat trace stays solvable
_TINY = 1e-300  # the same, for a column of zeros
_SLACK = 1 + 1e-9  # a sample may lie at the window's end, and then pass it by rounding


def ring_down(times: Array, traces: Array, window: float | None = None) -> dict[str, Array]:
    """Each figure for (B, T) traces at evenly spaced times, in SI units.

    `level + exp(-γ t) (a cos ω t + b sin ω t)` is fitted by least squares, over `window` seconds
    from where a trace first crosses its final level after reaching half its largest excursion.
    The deflection is that level less the first sample. A trace that does not oscillate has NaN for
    a frequency and a decay rate, and the mean of its last tenth for a level.
    """
    final = traces[:, -max(len(times) // 4, 1) :].mean(axis=1)
    swing = traces - final[:, None]
    large = np.abs(swing) >= np.abs(swing).max(axis=1, keepdims=True) / 2
    peak = large.argmax(axis=1)[:, None]
    height = np.take_along_axis(swing, peak, axis=1)
    crossed = (swing * height < 0) & (np.arange(len(times)) > peak)
    since = times - times[crossed.argmax(axis=1)][:, None]
    inside = (since >= 0) & (since <= (window or np.inf) * _SLACK)
    with np.errstate(all="ignore"):
        level, decay, omega = _fit(
            since * inside, swing / height * inside, inside, times[1] - times[0]
        )
    rings = crossed.any(axis=1) & np.isfinite(omega)
    settled = traces[:, -max(len(times) // 10, 1) :].mean(axis=1)
    return {
        "frequency": np.where(rings, omega / (2 * np.pi), np.nan),
        "decay-rate": np.where(rings, decay, np.nan),
        "deflection": np.where(rings, final + level * height[:, 0], settled) - traces[:, 0],
    }


def _fit(t: Array, y: Array, inside: Array, spacing: float) -> tuple[Array, Array, Array]:
    """Gauss–Newton in γ and ω, with the linear terms solved anew each time. NaN for a poor fit."""
    length = t.max(axis=1)
    centre = (t * y**2).sum(axis=1) / (y**2).sum(axis=1)  # 1 / 2γ, for a trace that dies out
    decay = 1 / (2 * centre) - 1 / length
    padded = 4 << y.shape[1].bit_length()
    omegas = 2 * np.pi * np.fft.rfftfreq(padded, spacing)
    half_a_swing_or_more = omegas * length[:, None] > np.pi
    spectrum = np.where(half_a_swing_or_more, np.abs(np.fft.rfft(y, padded)), 0)
    omega = omegas[spectrum.argmax(axis=1)]
    for _ in range(ITERATIONS):
        wave = inside * np.exp((1j * omega - decay)[:, None] * t)
        basis = [inside, wave.real, wave.imag]
        level, a, b = _least_squares(basis, y)
        fitted = (a - 1j * b)[:, None] * wave
        residual = y - level[:, None] * inside - fitted.real
        step = _least_squares([*basis, -t * fitted.real, -t * fitted.imag], residual)[3:]
        size = np.hypot(*step) * centre
        step /= np.maximum(1, 2 * size)
        decay, omega = decay + step[0], omega + step[1]
        if not (size > FINISHED).any():
            break
    explained = SIGNAL_TO_RESIDUAL * (residual**2).sum(axis=1) < (fitted.real**2).sum(axis=1)
    swings = (omega * length > 2 * np.pi) & (omega > decay) & (omega * spacing < np.pi)
    good = (size < CONVERGED) & explained & swings
    return level, decay, np.where(good, omega, np.nan)


def _least_squares(columns: list[Array], target: Array) -> Array:
    design = np.stack(columns, axis=1)
    normal = design @ design.transpose(0, 2, 1)
    normal += np.eye(len(columns)) * (RIDGE * normal + _TINY)
    return np.asarray(np.linalg.solve(normal, design @ target[..., None])[..., 0].T, float)
