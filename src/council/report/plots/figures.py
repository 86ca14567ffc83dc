"""The plot of a check's `Figure`: a convergence study, a phase portrait, a ring under load."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes

from council.contract.check import Curve, Figure, Map
from council.report.plots.style import LIMIT, PALE, REFERENCE, Plot, canvas, legend, series

_FEW_POINTS = 40  # up to here, every point gets a marker
_FEW_TICKS = 8
# What an axis can hold. These are conventions, far inside the range of a double.
_LARGEST = 1e100
_SMALLEST = 1e-100  # on a logarithmic axis
_REFERENCE_DASHES = (REFERENCE["linestyle"], (0, (8, 2, 1, 2)), "-")


def plot(name: str, data: Figure) -> Plot:
    with canvas() as (figure, axes):
        for role in ("data", "reference", "limit"):
            curves = [curve for curve in data.curves if curve.role == role]
            for index, curve in enumerate(curves):
                _draw(axes, curve, index, data.scale)
        if data.map:
            _draw_map(axes, data.map)
        if data.scale == "log" and data.curves:
            _tick_each_level(axes, data.curves[0])
        if data.window:
            axes.axvspan(*data.window, color=PALE, zorder=0, label="window used")
        if data.scale == "equal":
            axes.set_aspect("equal", adjustable="datalim")
        axes.set(xlabel=data.x_label, ylabel=data.y_label)
        if len(data.curves) > 1 or data.window:
            legend(axes)
    return Plot(name, figure, data.caption)


def _draw(axes: Axes, curve: Curve, index: int, scale: str) -> None:
    x = _drawable(curve.x, logarithmic=scale == "log")
    y = _drawable(curve.y, logarithmic=scale in ("log", "log-y"))
    shown = int(np.isfinite(x + y).sum())
    if curve.role == "limit":
        style = LIMIT
    elif curve.role == "reference":
        style = REFERENCE | {"linestyle": _REFERENCE_DASHES[index % len(_REFERENCE_DASHES)]}
    elif shown > _FEW_POINTS:
        style = series(index) | {"marker": "", "linewidth": 1.1}
    else:
        style = series(index)
    if not shown:
        axes.plot([], [], label=f"{curve.label} (nothing to draw)", **style)
        return
    axes.plot(x, y, label=curve.label, **style)
    if scale == "log":
        axes.set_xscale("log")
    if scale in ("log", "log-y"):
        axes.set_yscale("log")


def _tick_each_level(axes: Axes, curve: Curve) -> None:
    """Under two decades, an axis may hold only one power of ten, which gives no scale."""
    x = _drawable(curve.x, logarithmic=True)
    if 1 < len(x) <= _FEW_TICKS and x.max() < 100 * x.min():
        axes.set_xticks(x, [f"{value:.2g}" for value in x])
        axes.set_xticks([], minor=True)


def _draw_map(axes: Axes, data: Map) -> None:
    largest = float(np.abs(data.rows).max()) or 1.0
    image = axes.imshow(
        data.rows,
        cmap="RdBu_r",
        vmin=-largest,
        vmax=largest,
        origin="lower",
        extent=(*data.x, *data.y),
        aspect="auto",
    )
    axes.figure.colorbar(image, label=data.label)
    axes.spines[:].set_visible(True)


def _drawable(values: list[float | None], logarithmic: bool) -> np.ndarray:
    """Gaps for what an axis cannot hold. A solver that blows up reaches the end of the doubles."""
    array = np.array(values, dtype=float)
    fits = np.abs(array) < _LARGEST
    if logarithmic:
        fits &= array > _SMALLEST
    return np.where(fits, array, np.nan)
