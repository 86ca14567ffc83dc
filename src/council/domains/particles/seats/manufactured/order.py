"""The observed order: find the window between instability and rounding, and read it."""

from __future__ import annotations

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check
from council.seats.shared.origins import by_convention
from council.seats.shared.refinement import ASYMPTOTIC, Refined

# Convention: how far under the declared order a slope may lie. The share is for high orders in
# float32, whose window lies at steps so coarse that the next error term still bends the slope.
SLACK, SLACK_SHARE = 0.2, 0.1
STEADY = 0.5  # convention: how far two slopes may differ and still be one trend
RESOLVED = 1e-7  # convention: under this share of the motion, an error needs no slope
SMALL_ERROR = 0.25  # convention: above this share of the motion, an error's slope means nothing
FLAT = 0.5  # convention: a slope nearer to zero than this is called a stall


def observed_order(study: Refined, name: str) -> Check:
    """Pass on two steady slopes at the declared order, with no shortfall at any finer step.

    A shortfall is an error above what the level before and the rounding bound together explain:
    a lost order, or a plateau of model error.
    """
    scales = study.ladder.scales
    dts = np.array(study.ladder.dts)
    wanted = scales.card.order - max(SLACK, SLACK_SHARE * scales.card.order)
    error = study.sizes
    slope = np.log2(error[:-1] / error[1:])  # slope[level] leads from that level to the next
    explained = error[:-1] * 2**-wanted + study.rounding[1:]
    shortfalls = np.flatnonzero(error[1:] > explained)
    first = shortfalls[-1] + 1 if len(shortfalls) else 0
    windows = _steady_windows(study, slope, wanted, first)

    def report(outcome: str, level: int, message: str, span: int = 1) -> Check:
        window = (float(dts[level + 1]), float(dts[level + 1 - span]))
        return Check(
            outcome=outcome,
            measured=float(slope[level]),
            limit=wanted,
            bound="at least",
            unit="order",
            limit_origin="convention",
            message=f"The error in {name} {message}; the card declares {scales.card.order}.",
            figures=[study.figure(f"error in {name}", window)],
        )

    if windows:
        clear = [start for start in windows if error[start + 2] > study.rounding[start + 2]]
        start = clear[-1] if clear else windows[0]
        return report("pass", start + 1, f"falls at order {slope[start + 1]:.2f}", span=2)
    if len(shortfalls) and scales.frequency * dts[first] <= ASYMPTOTIC:
        level = int(shortfalls[-1])
        left = f"{error[first]:.3g} {study.unit} at dt = {dts[first]:.3g} s"
        trend = _trend(slope[level])
        return report("fail", level, f"{trend} ({left}, above rounding): order {slope[level]:.2f}")
    return _without_a_slope(study, name).showing(study.figure(f"error in {name}"))


def _steady_windows(study: Refined, slope: Array, wanted: float, first: int) -> list[int]:
    """The levels, from `first` on, at which two steady slopes of the wanted order begin."""
    windows = []
    for level in range(first, len(slope) - 1):
        steep = min(slope[level : level + 2]) >= wanted
        steady = abs(slope[level + 1] - slope[level]) <= STEADY
        small = study.sizes[level + 1] < SMALL_ERROR * study.signal
        if steep and steady and small:
            windows.append(level)
    return windows


def _trend(slope: float) -> str:
    if abs(slope) < FLAT:
        return "stalls"
    return "falls too slowly" if slope > 0 else "grows"


def _without_a_slope(study: Refined, name: str) -> Check:
    """An error that is down to a fine rounding bound at two levels or more needs no slope."""
    error, rounding = study.sizes, study.rounding
    level = len(error)  # becomes the first from which every error is within rounding
    while level > 0 and error[level - 1] <= rounding[level - 1]:
        level -= 1
    if level < len(error) - 1 and rounding[level] < RESOLVED * study.signal:
        sentence = f"The error in {name} is down to rounding, {{}}, before a slope can be read"
        check = Check.against(
            error[level], rounding[level], study.unit, "derived", sentence, signal=study.signal
        )
        return by_convention(check)
    return Check(
        outcome="inconclusive",
        message="No run of steps lies between instability and the rounding floor, so the "
        f"order of the {name} cannot be read.",
    )
