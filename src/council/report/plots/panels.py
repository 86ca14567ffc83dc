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

MAX_NAMED, MAX_WRITTEN = 48, 8  # members whose names, and whose figures, fit on a matrix


def pair_matrix(
    name: str,
    names: Sequence[str],
    values: Sequence[Sequence[float | None]],
    label: str,
    caption: str,
    lowest: float = -1,
) -> Plot:
    table, count = np.array(values, dtype=float), len(names)
    np.fill_diagonal(table, np.nan)
    with canvas(height=3.6 if count <= 2 * MAX_WRITTEN else 4.0) as (figure, axes):
        axes.set_facecolor(PALE)
        figure.colorbar(
            axes.imshow(table, "RdBu_r" if lowest else "Blues", vmin=lowest, vmax=1, aspect="auto"),
            label=label,
            shrink=0.8,
        )
        if count <= MAX_WRITTEN:
            axes.set_xticks(range(count), [short(n) for n in names], rotation=30, ha="right")
            axes.set_yticks(range(count), [short(n) for n in names])
        elif count <= MAX_NAMED:
            size, numbers = min(8, 190 / count), [str(n) for n in range(1, count + 1)]
            labels = [f"{short(each, 36)} ({n})" for n, each in enumerate(names, 1)]
            axes.set_xticks(range(count), numbers, fontsize=size, rotation=90)
            axes.set_yticks(range(count), labels, fontsize=size)
        else:
            _name_blocks(axes, names)
        for i, j in np.argwhere(~np.isnan(table)) if count <= MAX_WRITTEN else ():
            colour = "white" if abs(table[i, j]) > 0.6 else INK
            axes.text(
                j, i, f"{table[i, j]:.2f}", ha="center", va="center", color=colour, fontsize=8
            )
    return Plot(name, figure, caption)


def _name_blocks(axes: Axes, names: Sequence[str]) -> None:
    """Checks are named SEAT/CHECK, so each seat's block takes one name. Others go by number."""
    groups = [name.partition("/")[0] for name in names]
    edges = [0, *accumulate(len(list(block)) for _, block in groupby(groups))]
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
    d = study.dependence
    if d.mean_phi is None:
        return
    kept = [i for i, row in enumerate(d.phi) if row[i] is not None]
    caption = (
        f"How far each two {noun} err on the same items: 0 is independent, 1 the same errors, and "
        f"the mean is {d.mean_phi:.2f}."
    )
    names = [study.members[i].name for i in kept]
    phi = [[d.phi[i][j] for j in kept] for i in kept]
    yield pair_matrix(f"correlation-of-{noun}", names, phi, "φ of errors (no unit)", caption)


def effective_size(noun: str, panels: Mapping[str, Dependence]) -> Iterator[Plot]:
    known = {name: d for name, d in panels.items() if not d.reason}
    if not known:
        return
    rows = np.arange(len(known))
    estimators = {
        "Kish": [(d.n_eff, d.n_eff_interval) for d in known.values()],
        "k/λ_max": [(d.n_eff_eigen, d.n_eff_eigen_interval) for d in known.values()],
    }
    with canvas(height=1.5 + 0.3 * len(known)) as (figure, axes):
        axes.barh(rows, [d.k for d in known.values()], 0.7, color=PALE, label="if independent")
        for index, (label, found) in enumerate(estimators.items()):
            style, y = series(index) | {"linestyle": ""}, rows + 0.3 * index - 0.15
            if not any(value for value, _ in found):
                continue
            ends = np.array([interval or (np.nan, np.nan) for _, interval in found])
            axes.hlines(y, *ends.T, color=style["color"])
            axes.plot([value for value, _ in found], y, label=label, **style)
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
    with canvas(height=1.4 + 0.42 * len(rules)) as (figure, axes):
        for index, field in enumerate(("observed", "independent")):
            shares = [getattr(gap, field) for gap in rules.values()]
            label = ("observed", "if independent")[index]
            drawn = axes.barh(rows + 0.38 * index - 0.19, shares, 0.36, label=label, **bars(index))
            axes.bar_label(drawn, [percent(share) for share in shares], padding=3, fontsize=8)
        axes.set_yticks(rows, [short(name, 34) for name in rules])
        axes.set_xlabel("items on which the rule errs")
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.set_xlim(0, 1.2 * max(1e-3, *(max(g.observed, g.independent) for g in rules.values())))
        axes.locator_params("x", nbins=5)
        axes.invert_yaxis()
        legend(axes)
    caption = (
        "How often the panel errs as a whole, beside independent voters with the same error rates: "
        "the gap between the bars is due to errors that go together."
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
