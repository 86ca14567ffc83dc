"""A plot of one quantity through a run."""

from __future__ import annotations

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Curve, Figure, plottable
from council.contract.seat import Run

_PLOTTED_ROWS = 300


def history(run: Run, values: Array, name: str, unit: str, caption: str, scale: str) -> Figure:
    rows = np.arange(len(values))[:: 1 + len(values) // _PLOTTED_ROWS]
    times = plottable(rows * run.stride * run.dt)
    curve = Curve(label=name, x=times, y=plottable(values[rows]))
    y_label = f"{name} ({unit})"
    return Figure(caption=caption, x_label="time (s)", y_label=y_label, curves=[curve], scale=scale)
