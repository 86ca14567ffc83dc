"""What the times at which a solver calls f show of its steps."""

from __future__ import annotations

import numpy as np

from council.contract.arrays import Array

# All conventions.
MOST_CALLS_A_STEP = 64
LAST_CALLS = 2000  # that show what a solver was doing when it was stopped
NEARLY_ALL = 0.9  # of the steps; the others may be cut short at an output
DIGITS = 5  # to which two steps agree, where they are the same
STANDSTILL = 1e-9  # of the span


def held_step(clock: Array) -> float | None:
    """The one length of the last steps, if they have one. `clock` has the time of each call."""
    last = clock[-LAST_CALLS:]
    for calls in range(1, min(MOST_CALLS_A_STEP, len(last) // 10) + 1):
        advances = np.abs(last[calls:] - last[:-calls])
        usual = float(np.median(advances))
        same = np.abs(advances - usual) < usual * 10.0**-DIGITS
        if same.mean() >= NEARLY_ALL and abs(last[-1] - last[0]) > usual * len(last) / calls / 2:
            return usual
    return None


def largest_step(clock: Array, start: float, calls: int) -> float | None:
    """The held step, unless the solver has come so far that earlier steps were longer."""
    step = held_step(clock)
    if step is None or abs(clock[-1] - start) > step * calls:
        return None
    return step


def only_halves_or_doubles(clock: Array) -> bool:
    """Whether the later gaps between calls are the earlier ones, times powers of two."""
    gaps = np.abs(np.diff(clock))
    mantissas = np.frexp(gaps[gaps > 0])[0]
    marks = np.round(np.log2(mantissas), DIGITS) % 1
    earlier, later = np.array_split(marks, 2)
    return bool(len(later) and np.isin(later, earlier).mean() >= NEARLY_ALL)


def progress(clock: Array, times: Array, calls: int) -> str:
    """What an adaptive solver was doing when it was stopped, to follow a full stop."""
    last = clock[-LAST_CALLS:]
    if not np.isfinite(last[-1]):
        return "Its time or its step had become NaN or infinite"
    place = f"t = {last[-1]:.7g}, on the way from {times[0]:.7g} to {times[-1]:.7g}"
    if np.ptp(last) <= STANDSTILL * abs(times[-1] - times[0]):
        return f"It stood still at {place}"
    step = largest_step(clock, times[0], calls)
    if step is None:
        return f"It had come to {place}"
    return (
        f"It had come to {place}, in steps that were all {step:.3g} long. If it has a built-in "
        "largest step, such as `max_step`, lift that for the council, through the card's `options`"
    )
