"""The observed order: find the window between instability and the rounding floor, and read it."""

from __future__ import annotations

import numpy as np

from council.contract.check import Check
from council.seats.shared.refinement import ASYMPTOTIC, Refined

# Convention: how far under the declared order a slope may lie. The share is for high orders in
# float32, whose window lies at steps so coarse that the next error term still bends the slope.
SLACK, SLACK_SHARE = 0.2, 0.1
STEADY = 0.5  # convention: how far two slopes may differ and still be one trend
RESOLVED = 1e-7  # convention: under this share of the motion, an error needs no slope


def observed_order(study: Refined, name: str) -> Check:
    """Pass on two steady slopes at the declared order, with no shortfall at any finer step.

    A shortfall is an error above what the level before and the rounding bound together explain:
    a lost order, or a plateau of model error.
    """
    stage, dts = study.ladder.stage, np.array(study.ladder.dts)
    wanted = stage.card.order - max(SLACK, SLACK_SHARE * stage.card.order)
    error = study.sizes
    slope = np.log2(error[:-1] / error[1:])  # slope[j] leads from level j to level j + 1
    short = np.flatnonzero(error[1:] > error[:-1] * 2**-wanted + study.floor[1:])
    first = short[-1] + 1 if len(short) else 0
    windows = [
        j
        for j in range(first, len(slope) - 1)
        if min(slope[j : j + 2]) >= wanted
        and abs(slope[j + 1] - slope[j]) <= STEADY
        and error[j + 1] < study.signal / 4
    ]

    def report(outcome: str, level: int, message: str, span: int = 1) -> Check:
        window = (float(dts[level + 1]), float(dts[level + 1 - span]))
        return Check(
            outcome=outcome,
            measured=float(slope[level]),
            limit=wanted,
            bound="at least",
            unit="order",
            limit_origin="convention",
            message=f"The error in {name} {message}; the card declares {stage.card.order}.",
            figures=[study.figure(f"error in {name}", window)],
        )

    if windows:
        clear = [j for j in windows if error[j + 2] > study.floor[j + 2]]
        level = (clear[-1] if clear else windows[0]) + 1
        return report("pass", level, f"falls at order {slope[level]:.2f}", span=2)
    if len(short) and stage.frequency * dts[first] <= ASYMPTOTIC:
        level = int(short[-1])
        left = f"{error[first]:.3g} {study.unit} at dt = {dts[first]:.3g} s"
        trend = (
            "stalls"
            if abs(slope[level]) < 0.5
            else "falls too slowly"
            if slope[level] > 0
            else "grows"
        )
        return report("fail", level, f"{trend} ({left}, above rounding): order {slope[level]:.2f}")
    # The first level from which every error is within rounding.
    level = len(error) - int(np.append(error[::-1] <= study.floor[::-1], False).argmin())
    if level < len(error) - 1 and study.floor[level] < RESOLVED * study.signal:
        sentence = f"The error in {name} is down to rounding, {{}}, before a slope can be read"
        check = Check.against(
            error[level], study.floor[level], study.unit, "derived", sentence, signal=study.signal
        )
    else:
        check = Check(
            outcome="inconclusive",
            message=f"No run of steps lies between instability and the rounding floor, so the "
            f"order of the {name} cannot be read.",
        )
    return check.showing(study.figure(f"error in {name}"))
