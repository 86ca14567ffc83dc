"""Bland–Altman, Mandel and Youden, drawn on axes that the caller owns."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle

from council.report.plots.style import BLUE, GREY, INK, LIMIT, PALE, RED, REFERENCE, bars
from council.report.statements import Statistic
from council.report.summary import in_unit
from council.stats.bland_altman import BlandAltman
from council.stats.inputs import Floats
from council.stats.mandel import Material
from council.stats.youden import Youden
from council.words import printable

MAX_LABS, MAX_MATERIALS, MAX_NAMED, MAX_POINTS = 30, 8, 15, 2000
CROWDED = (0.12, 0.12)  # across and up, in half-widths of a Youden plot
EDGE = 0.92  # where a point beyond such a plot is drawn, in the same measure


def short(name: str, width: int = 22) -> str:
    """A name that cannot crowd out the plot."""
    return printable(name if len(name) <= width else f"{name[: width - 1]}…")


def bland_altman(axes: Axes, pair: BlandAltman) -> None:
    axes.axhline(0, color=PALE)
    axes.axhline(pair.bias, color=INK, linewidth=1.1, label="bias")
    axes.axhline(pair.limits[0], **REFERENCE, label=f"± {pair.multiplier:g} SD")
    axes.axhline(pair.limits[1], **REFERENCE)
    intervals = np.array([pair.lower_interval, pair.bias_interval, pair.upper_interval])
    margin = axes.get_yaxis_transform()
    low, high = intervals.T
    axes.vlines([0.95, 0.97, 0.99], low, high, GREY, transform=margin, label="95% intervals")
    axes.update_datalim(np.c_[intervals.ravel(), intervals.ravel()], updatex=False)
    axes.set_xmargin(0.12)
    if pair.trend and pair.trend.shown:
        ends = np.array([min(pair.means), max(pair.means)])
        axes.plot(
            ends, pair.trend.intercept + pair.trend.slope * ends, "-.", color=RED, label="trend"
        )
    axes.plot(
        pair.means, pair.differences, "o", color=BLUE, markersize=4 if len(pair.means) < 200 else 2
    )


def mandel(
    axes: Axes, materials: Sequence[Material], statistic: Statistic, names: Mapping[str, str]
) -> None:
    """Bars by laboratory, one for each material. Of many, the flagged ones are drawn first."""
    shown = sorted(materials, key=lambda m: not getattr(m, f"beyond_{statistic}"))[:MAX_MATERIALS]
    shown = [material for material in materials if any(material is each for each in shown)]
    flagged = {lab for material in shown for lab in getattr(material, f"beyond_{statistic}")}
    every = dict.fromkeys(lab for m in sorted(shown, key=lambda m: -len(m.labs)) for lab in m.labs)
    kept = set(sorted(every, key=lambda lab: lab not in flagged)[:MAX_LABS])
    places = {lab: place for place, lab in enumerate(lab for lab in every if lab in kept)}
    width = 0.8 / len(shown)
    for index, material in enumerate(shown):
        values = zip(material.labs, getattr(material, statistic), strict=True)
        drawn = {places[lab]: value for lab, value in values if lab in kept and value is not None}
        x = np.array(list(drawn)) - 0.4 + width * (index + 0.5)
        axes.bar(
            x,
            list(drawn.values()),
            width,
            label=f" {short(material.name)}",
            linewidth=0.5,
            **bars(index),
        )
        own = dict(zip(material.labs, getattr(material, f"{statistic}_limits"), strict=False))
        marks = {places[lab]: limit for lab, limit in own.items() if lab in kept and limit}
        left = np.array(list(marks)) - 0.4 + width * index
        _critical_marks(axes, left, width, list(marks.values()), statistic)
    _critical_lines(axes, shown, statistic)
    labels = [short(names.get(lab, lab)) for lab in places]
    turned = sum(map(len, labels)) > 45
    axes.set_xticks(
        range(len(labels)), labels, rotation=40 * turned, ha="right" if turned else "center"
    )
    axes.set_xlim(-0.6, len(labels) - 0.4)
    if len(kept) < len(every) or len(shown) < len(materials):
        axes.set_title(
            f"{len(kept)} of {len(every):,} labs, {len(shown)} of {len(materials):,} materials"
        )


def _critical_marks(
    axes: Axes, left: Floats, width: float, limits: list[float], statistic: Statistic
) -> None:
    """A mark over each bar, for a material whose cells differ in size."""
    if not limits:
        return
    label = "0.5% critical, by cell"
    for side in (1, -1) if statistic == "h" else (1,):
        if label in axes.get_legend_handles_labels()[1]:
            label = ""
        axes.hlines(side * np.array(limits), left, left + width, RED, label=label)


def _critical_lines(axes: Axes, materials: Sequence[Material], statistic: Statistic) -> None:
    """A line for each number of laboratories or replicates that the even materials have."""
    axes.axhline(0, color=GREY, linewidth=0.6)
    even = [material for material in materials if not material.k_limits]
    for level, style in ((0, LIMIT), (-1, REFERENCE)):
        label = f"{100 * materials[0].critical[level].level:g}% critical"
        for value in sorted({getattr(m.critical[level], statistic) for m in even} - {None}):
            for side in (value, -value) if statistic == "h" else (value,):
                axes.axhline(side, label=label, **style)
                label = ""


def youden(axes: Axes, study: Youden, samples: Sequence[str], unit: str) -> None:
    """The axes fit the laboratories behind the figures. Others may be drawn at the edge."""
    offsets = np.c_[study.x, study.y] - study.centre
    aside = np.isin(study.labs, study.set_aside)
    reach = 1.5 * np.abs(offsets[~aside]).max(initial=study.radius)
    reach = max(reach, 1e-6 * max(map(abs, study.centre))) or 1.0
    beyond = np.maximum(np.abs(offsets).max(axis=1) / (EDGE * reach), 1)
    points = study.centre + offsets / beyond[:, None]

    axes.axvline(study.centre[0], color=PALE)
    axes.axhline(study.centre[1], color=PALE)
    axes.add_patch(
        Circle(study.centre, study.radius, fill=False, label="95% circle: 2.448 random SD", **LIMIT)
    )
    step = math.ceil(len(study.labs) / MAX_POINTS)
    axes.plot(*points[~aside][::step].T, "o", color=BLUE)
    (left, right), (low, high) = np.add.outer(study.centre, (-reach, reach))
    axes.plot([left, right], [low, high], label="purely systematic", **REFERENCE)
    for marked, marker, label in (
        (aside & (beyond == 1), "X", "left out"),
        (beyond > 1, "D", "left out, and beyond the edge"),
    ):
        if marked.any():
            axes.plot(*points[marked].T, marker, color=RED, label=label)
    _name_points(axes, study, points, reach)
    axes.set(xlim=(left, right), ylim=(low, high), aspect="equal")
    axes.set(xlabel=in_unit(samples[0], unit), ylabel=in_unit(samples[1], unit))
    axes.locator_params(nbins=4)


def _name_points(axes: Axes, study: Youden, points: Floats, reach: float) -> None:
    """The farthest first. Points too close for labels of their own share one."""
    scaled = (points - study.centre) / reach
    groups: dict[int, list[str]] = {}
    for index in np.argsort(-np.hypot(*scaled.T), kind="stable")[:MAX_NAMED].tolist():
        near = (first for first in groups if (abs(scaled[first] - scaled[index]) < CROWDED).all())
        groups.setdefault(next(near, index), []).append(study.labs[index])
    for index, names in groups.items():
        side = -1 if scaled[index, 1] > scaled[index, 0] else 1  # away from the diagonal
        if np.abs(scaled[index]).max() > 0.8:
            side = -int(np.sign(scaled[index, 0])) or side  # away from the edge
        axes.annotate(
            _shared_label(names, study.set_aside),
            tuple(points[index]),
            (14 * side, -14 * side),
            textcoords="offset points",
            ha="left" if side > 0 else "right",
            va="center",
            arrowprops={"arrowstyle": "-", "color": GREY, "linewidth": 0.6, "shrinkA": 0},
            fontsize=8,
        )


def _shared_label(names: list[str], set_aside: list[str]) -> str:
    """All the names where they are short, and always those that were left out."""
    if len(", ".join(names)) <= 22:
        return short(", ".join(names))
    named = [name for name in names if name in set_aside] or names[:1]
    label = "\n".join(map(short, named))
    if len(named) < len(names):
        label += f" and {len(names) - len(named)} more"
    return label
