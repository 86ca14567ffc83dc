"""The plots of any panel: seats, checks, engines, or a user's raters."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, groupby, pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from council.report.plots.laboratories import short
from council.report.plots.style import (
    BLUE,
    GREY,
    INK,
    PALE,
    REFERENCE,
    Plot,
    bars,
    canvas,
    legend,
    series,
)
from council.stats.condorcet import Gap
from council.stats.dependence import Dependence
from council.stats.error_study import ErrorStudy
from council.stats.panel_size import MeanError
from council.words import amount, percent

# All of these are conventions for what stays legible.
MAX_NAMED = 48  # the members whose names fit on a matrix
MAX_WRITTEN = 8  # the members whose figures fit in its cells
DARK = 0.6  # a cell beyond this value is dark, and its figure is written in white


def pair_matrix(
    name: str,
    names: Sequence[str],
    values: Sequence[Sequence[float | None]],
    label: str,
    caption: str,
    lowest: float = -1,
) -> Plot:
    table = np.array(values, dtype=float)
    count = len(names)
    np.fill_diagonal(table, np.nan)
    height = 3.6 if count <= 2 * MAX_WRITTEN else 4.0
    colours = "RdBu_r" if lowest else "Blues"
    with canvas(height=height) as (figure, axes):
        axes.set_facecolor(PALE)
        image = axes.imshow(table, colours, vmin=lowest, vmax=1, aspect="auto")
        figure.colorbar(image, label=label, shrink=0.8)
        if count <= MAX_WRITTEN:
            labels = [short(member) for member in names]
            axes.set_xticks(range(count), labels, rotation=30, ha="right")
            axes.set_yticks(range(count), labels)
            _write_figures(axes, table)
        elif count <= MAX_NAMED:
            size = min(8, 190 / count)
            numbers = [str(number) for number in range(1, count + 1)]
            labels = [f"{short(member, 36)} ({number})" for number, member in enumerate(names, 1)]
            axes.set_xticks(range(count), numbers, fontsize=size, rotation=90)
            axes.set_yticks(range(count), labels, fontsize=size)
        else:
            _name_blocks(axes, names)
    return Plot(name, figure, caption)


def _write_figures(axes: Axes, table: np.ndarray) -> None:
    for row, column in np.argwhere(~np.isnan(table)):
        value = table[row, column]
        colour = "white" if abs(value) > DARK else INK
        axes.text(column, row, f"{value:.2f}", ha="center", va="center", color=colour, fontsize=8)


def _name_blocks(axes: Axes, names: Sequence[str]) -> None:
    """Checks are named SEAT/CHECK, so each seat's block takes one name. Others go by number."""
    groups = [name.partition("/")[0] for name in names]
    sizes = [len(list(block)) for _, block in groupby(groups)]
    edges = [0, *accumulate(sizes)]
    if len(edges) > 2 * MAX_WRITTEN:
        axes.set(xlabel="member, counted from 0", ylabel="member")
        return
    middles = [(start + end - 1) / 2 for start, end in pairwise(edges)]
    labels = [short(groups[start]) for start in edges[:-1]]
    axes.set_xticks(middles, labels, rotation=90, fontsize=8)
    axes.set_yticks(middles, labels, fontsize=8)
    for edge in edges[1:-1]:
        axes.axhline(edge - 0.5, color=INK, linewidth=0.6)
        axes.axvline(edge - 0.5, color=INK, linewidth=0.6)


def correlation(noun: str, study: ErrorStudy) -> Iterator[Plot]:
    dependence = study.dependence
    if dependence.mean_phi is None:
        return
    table = np.array(dependence.phi, dtype=float)
    kept = np.flatnonzero(~np.isnan(table.diagonal()))  # the members that have a φ
    names = [study.members[index].name for index in kept]
    phi = table[np.ix_(kept, kept)].tolist()
    caption = (
        f"How far each two {noun} err on the same items: 0 is independent, 1 the same errors, and "
        f"the mean is {dependence.mean_phi:.2f}."
    )
    yield pair_matrix(f"correlation-of-{noun}", names, phi, "φ of errors (no unit)", caption)


def effective_size(noun: str, panels: Mapping[str, Dependence]) -> Iterator[Plot]:
    known = {name: panel for name, panel in panels.items() if not panel.reason}
    if not known:
        return
    rows = np.arange(len(known))
    estimators = {
        "Kish": [(panel.n_eff, panel.n_eff_interval) for panel in known.values()],
        "k/λ_max": [(panel.n_eff_eigen, panel.n_eff_eigen_interval) for panel in known.values()],
    }
    with canvas(height=1.5 + 0.3 * len(known)) as (figure, axes):
        members = [panel.k for panel in known.values()]
        axes.barh(rows, members, 0.7, color=PALE, label="if independent")
        for index, (label, found) in enumerate(estimators.items()):
            sizes = [size for size, _ in found]
            if not any(sizes):
                continue
            style = series(index) | {"linestyle": ""}
            y = rows + 0.3 * index - 0.15
            ends = np.array([interval or (np.nan, np.nan) for _, interval in found])
            axes.hlines(y, *ends.T, color=style["color"])
            axes.plot(sizes, y, label=label, **style)
        axes.set_yticks(rows, [short(name, 26) for name in known])
        axes.set_xlabel(f"effective number of {noun}")
        axes.invert_yaxis()
        legend(axes)
    caption = (
        f"The independent {noun} that the panel amounts to, with 95% intervals, against those that "
        "have a φ; groups with too few errors are left out."
    )
    yield Plot(f"effective-{noun}", figure, caption)


def condorcet(rules: Mapping[str, Gap]) -> Plot:
    rows = np.arange(len(rules))
    observed = [gap.observed for gap in rules.values()]
    independent = [gap.independent for gap in rules.values()]
    by_label = {"observed": observed, "if independent": independent}
    with canvas(height=1.4 + 0.42 * len(rules)) as (figure, axes):
        for index, (label, shares) in enumerate(by_label.items()):
            drawn = axes.barh(rows + 0.38 * index - 0.19, shares, 0.36, label=label, **bars(index))
            axes.bar_label(drawn, [percent(share) for share in shares], padding=3, fontsize=8)
        axes.set_yticks(rows, [short(name, 34) for name in rules])
        axes.set_xlabel("items on which the rule errs")
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.set_xlim(0, 1.2 * max(1e-3, *observed, *independent))
        axes.locator_params("x", nbins=5)
        axes.invert_yaxis()
        legend(axes)
    caption = (
        "How often the panel errs as a whole, beside independent voters with the same error rates: "
        "a gap beyond chance shows errors that depend on one another."
    )
    return Plot("condorcet", figure, caption)


def accuracy(noun: str, curves: Mapping[str, Sequence[float]]) -> Plot:
    with canvas() as (figure, axes):
        for index, (label, shares) in enumerate(curves.items()):
            axes.plot(
                range(1, len(shares) + 1),
                shares,
                label=label,
                markevery=1 + len(shares) // 15,
                **series(index),
            )
        axes.set(xlabel=f"{noun} on the panel", ylabel="items judged rightly")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        legend(axes)
    caption = f"Accuracy against the number of {noun}, over all panels of a size: it can fall."
    return Plot(f"accuracy-by-{noun}", figure, caption)


def mean_error(noun: str, curve: MeanError, unit: str, caption: str = "") -> Plot:
    sizes = range(1, len(curve.observed) + 1)
    with canvas() as (figure, axes):
        axes.plot(sizes, curve.observed, "o-", color=BLUE, label="observed")
        axes.plot(sizes, curve.independent, label="if independent", **REFERENCE)
        axes.axhline(curve.floor, color=GREY, linewidth=0.7, label="shared by all")
        axes.set(xlabel=f"{noun} on the panel", ylabel=f"RMS error of their mean\n({unit})")
        axes.set_ylim(0, 1.08 * max(curve.observed) or 1)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        legend(axes)
    default = (
        f"Averaging {noun} removes random error but not the systematic part that they share, here "
        f"{amount(curve.floor)} of one member's {amount(curve.observed[0])}."
    )
    return Plot(f"mean-error-of-{noun}", figure, caption or default)
