"""The figures of a study: its convergence, and its error over the box."""

from __future__ import annotations

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Curve, Figure, Map, plottable
from council.domains.pde.answer import BLOCK
from council.domains.pde.measures import shares
from council.domains.pde.run import PdeRun, PdeSolution

UNIT = "share of half the range"
_MOST_POINTS = 300  # of a curve
_NEAR_ROUNDING = 1000  # the rounding bound is drawn where an error comes within this factor of it
_MOST_BLOCKS = 32  # along a side of a map


def convergence(name: str, sizes: list[float], errors: Array, bounds: Array, due: float) -> Figure:
    """`sizes` are the cells' widths or the steps, and `name` says which."""
    slopes = ", ".join(f"{slope:z.2f}" for slope in np.log2(errors[:-1] / errors[1:]))
    anchor = min(1, len(sizes) - 1)
    line = errors[anchor] * (np.array(sizes) / sizes[anchor]) ** due
    curves = [
        Curve(label="error", x=sizes, y=plottable(errors)),
        Curve(label=f"order {due:g}", x=sizes, y=plottable(line), role="reference"),
    ]
    if (errors < _NEAR_ROUNDING * bounds).any():
        curves.append(Curve(label="rounding bound", x=sizes, y=plottable(bounds), role="limit"))
    return Figure(
        caption=f"The mean error at each {name}. From coarse to fine, its slopes are {slopes}.",
        x_label=name,
        y_label=f"error, {UNIT}",
        scale="log",
        curves=curves,
    )


def over_the_box(run: PdeRun, gaps: PdeSolution) -> Figure:
    axes = list(run.problem.box)
    if len(axes) > 1:
        return _map(run, gaps)
    curves = []
    for field, samples in gaps.fields.items():
        order = samples.points[0].argsort()
        pieces = np.array_split(order, min(len(order), _MOST_POINTS))
        kept = [piece[np.abs(samples.values[piece]).argmax()] for piece in pieces]
        x, y = samples.points[0, kept], samples.values[kept]
        curves.append(Curve(label=field, x=x.tolist(), y=plottable(y)))
    caption = f"The error along {axes[0]}, {run.where}."
    return Figure(caption=caption, x_label=axes[0], y_label=f"error, {UNIT}", curves=curves)


def _map(run: PdeRun, gaps: PdeSolution) -> Figure:
    """Of the worst field. Each block shows its largest error, along any third axis too."""
    field, samples = max(gaps.fields.items(), key=lambda item: np.abs(item[1].values).max())
    counts = np.clip(np.array(run.cells[:2]) // BLOCK, 1, _MOST_BLOCKS)[:, None]
    places = np.clip(shares(run.problem, samples.points)[:2] * counts, 0, counts - 1).astype(int)
    highest, lowest = np.zeros((2, *counts.ravel()))
    np.maximum.at(highest, tuple(places), samples.values)
    np.minimum.at(lowest, tuple(places), samples.values)
    values = np.where(highest > -lowest, highest, lowest)
    (first, x), (second, y), *others = run.problem.box.items()
    caption = f"The error of {field} over the box, {run.where}"
    if others:
        caption += f": the largest along {others[0][0]}"
    rows = [[float(f"{value:.3g}") for value in row] for row in values.T]
    return Figure(
        caption=f"{caption}.",
        x_label=first,
        y_label=second,
        curves=[],
        map=Map(label=f"error, {UNIT}", x=x, y=y, rows=rows),
    )
