"""Bland–Altman, Mandel and Youden, drawn on axes that the caller owns."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle

from council.report.plots.style import BLUE, GREY, INK, LIMIT, PALE, RED, REFERENCE, bars
from council.report.summary import in_unit
from council.stats.bland_altman import BlandAltman
from council.stats.inputs import Floats
from council.stats.mandel import Material, Statistic
from council.stats.youden import Youden
from council.words import printable

# All of these are conventions for what stays legible.
MAX_LABS = 30  # of a Mandel plot
MAX_MATERIALS = 8
MAX_NAMED = 15  # the points of a Youden plot that get a label
MAX_POINTS = 2000
MANY_POINTS = 200  # from so many on, a Bland–Altman plot has small markers
NAME_WIDTH = 22  # characters
LEVEL_LABELS = 45  # the characters of all the labels of an axis that fit without being turned
GROUP_WIDTH = 0.8  # of one laboratory's bars, where laboratories stand 1 apart
CROWDED = (0.12, 0.12)  # across and up, in half-widths of a Youden plot
EDGE = 0.92  # where a point beyond such a plot is drawn, in the same measure
NEAR_EDGE = 0.8  # beyond this, a point's label goes on its inner side


def short(name: str, width: int = NAME_WIDTH) -> str:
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
        fitted = pair.trend.intercept + pair.trend.slope * ends
        axes.plot(ends, fitted, "-.", color=RED, label="trend")
    size = 4 if len(pair.means) < MANY_POINTS else 2
    axes.plot(pair.means, pair.differences, "o", color=BLUE, markersize=size)


def mandel(
    axes: Axes, materials: Sequence[Material], statistic: Statistic, names: Mapping[str, str]
) -> None:
    """Bars by laboratory, one for each material. Of too many, the flagged ones are kept."""
    shown = _shown_materials(materials, statistic)
    every_lab = _every_lab(shown)
    labs = _shown_labs(every_lab, shown, statistic)
    places = {lab: place for place, lab in enumerate(labs)}
    width = GROUP_WIDTH / len(shown)
    for index, material in enumerate(shown):
        heights = _by_place(material.labs, material.values(statistic), places)
        middles = np.array(list(heights)) - GROUP_WIDTH / 2 + width * (index + 0.5)
        label = f" {short(material.name)}"
        axes.bar(middles, list(heights.values()), width, label=label, linewidth=0.5, **bars(index))

        limits = _by_place(material.labs, material.limits(statistic), places)
        limits = {place: limit for place, limit in limits.items() if limit}
        left = np.array(list(limits)) - GROUP_WIDTH / 2 + width * index
        _critical_marks(axes, left, width, list(limits.values()), statistic)
    _critical_lines(axes, shown, statistic)

    labels = [short(names.get(lab, lab)) for lab in labs]
    if sum(map(len, labels)) > LEVEL_LABELS:
        axes.set_xticks(range(len(labels)), labels, rotation=40, ha="right")
    else:
        axes.set_xticks(range(len(labels)), labels, rotation=0, ha="center")
    axes.set_xlim(-0.6, len(labels) - 0.4)
    if len(labs) < len(every_lab) or len(shown) < len(materials):
        axes.set_title(
            f"{len(labs)} of {len(every_lab):,} labs, {len(shown)} of {len(materials):,} materials"
        )


def _shown_materials(materials: Sequence[Material], statistic: Statistic) -> list[Material]:
    """As many as fit, in their own order. Those with a flagged laboratory are chosen first."""
    indices = range(len(materials))
    flagged_first = sorted(indices, key=lambda index: not materials[index].beyond(statistic))
    return [materials[index] for index in sorted(flagged_first[:MAX_MATERIALS])]


def _every_lab(materials: list[Material]) -> list[str]:
    """Each laboratory once, in the order of the material that has most of them."""
    labs = []
    for material in sorted(materials, key=lambda material: -len(material.labs)):
        labs += material.labs
    return list(dict.fromkeys(labs))


def _shown_labs(labs: list[str], materials: list[Material], statistic: Statistic) -> list[str]:
    """As many as fit, in their own order. The flagged ones are chosen first."""
    flagged = set()
    for material in materials:
        flagged.update(material.beyond(statistic))
    flagged_first = sorted(labs, key=lambda lab: lab not in flagged)
    kept = set(flagged_first[:MAX_LABS])
    return [lab for lab in labs if lab in kept]


def _by_place(
    labs: list[str], values: list[float | None], places: Mapping[str, int]
) -> dict[int, float]:
    """The value at the place of each laboratory that is shown. `values` may be empty."""
    found = {}
    for lab, value in zip(labs, values, strict=False):
        if lab in places and value is not None:
            found[places[lab]] = value
    return found


def _signs(statistic: Statistic) -> tuple[int, ...]:
    """h can be too high or too low, and k only too high."""
    return (1, -1) if statistic == "h" else (1,)


def _critical_marks(
    axes: Axes, left: Floats, width: float, limits: list[float], statistic: Statistic
) -> None:
    """A mark over each bar, for a material whose cells differ in size."""
    if not limits:
        return
    label = "0.5% critical, by cell"
    for sign in _signs(statistic):
        if label in axes.get_legend_handles_labels()[1]:
            label = ""
        axes.hlines(sign * np.array(limits), left, left + width, RED, label=label)


def _critical_lines(axes: Axes, materials: Sequence[Material], statistic: Statistic) -> None:
    """A line for each number of laboratories or replicates that the even materials have."""
    axes.axhline(0, color=GREY, linewidth=0.6)
    even = [material for material in materials if not material.k_limits]
    for level, style in ((0, LIMIT), (-1, REFERENCE)):
        label = f"{100 * materials[0].critical[level].level:g}% critical"
        values = {material.critical[level].of(statistic) for material in even}
        known = [value for value in values if value is not None]
        for value in sorted(known):
            for sign in _signs(statistic):
                axes.axhline(sign * value, label=label, **style)
                label = ""


def youden(axes: Axes, study: Youden, samples: Sequence[str], unit: str) -> None:
    """The axes fit the laboratories behind the figures. Others may be drawn at the edge."""
    offsets = np.c_[study.x, study.y] - study.centre
    aside = np.isin(study.labs, study.set_aside)
    radius = study.radius_exact or study.radius  # a result of version 0.1.0 has only the second
    reach = 1.5 * np.abs(offsets[~aside]).max(initial=radius)
    least_reach = 1e-6 * max(map(abs, study.centre))  # for laboratories that all agree
    reach = max(reach, least_reach) or 1.0
    # A point beyond the edge is pulled in towards the centre by this factor. For others it is 1.
    beyond = np.maximum(np.abs(offsets).max(axis=1) / (EDGE * reach), 1)
    points = study.centre + offsets / beyond[:, None]

    axes.axvline(study.centre[0], color=PALE)
    axes.axhline(study.centre[1], color=PALE)
    circle = Circle(study.centre, radius, fill=False, label="95% circle of random error", **LIMIT)
    axes.add_patch(circle)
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
    farthest_first = np.argsort(-np.hypot(*scaled.T), kind="stable")
    groups: dict[int, list[str]] = {}  # the names in each label, by the point that carries it
    for index in farthest_first[:MAX_NAMED].tolist():
        for first, names in groups.items():
            if (abs(scaled[first] - scaled[index]) < CROWDED).all():
                names.append(study.labs[index])
                break
        else:
            groups[index] = [study.labs[index]]
    for index, names in groups.items():
        side = -1 if scaled[index, 1] > scaled[index, 0] else 1  # away from the diagonal
        if np.abs(scaled[index]).max() > NEAR_EDGE:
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
    if len(", ".join(names)) <= NAME_WIDTH:
        return short(", ".join(names))
    named = [name for name in names if name in set_aside] or names[:1]
    label = "\n".join(map(short, named))
    if len(named) < len(names):
        label += f" and {len(names) - len(named)} more"
    return label
