"""Each experiment's simulation against its measurement, and its uncertainty budget."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from council.report.plots.style import (
    BLUE,
    GREY,
    INK,
    PALE,
    RED,
    REFERENCE,
    Plot,
    bars,
    canvas,
    legend,
)
from council.seats.validation.result import Compared, Comparison, Trace, Validation

_NAME_WIDTH = 24  # characters; a convention that leaves room for the plot
_MARKS: dict[str, dict[str, Any]] = {
    "conform": {"marker": "o", "color": BLUE},
    "not conform": {"marker": "X", "color": RED, "markersize": 6},
    "undecided": {"marker": "D", "color": GREY},
    "no requirement": {"marker": "s", "color": INK},
}


def plots(validation: Validation) -> list[Plot]:
    drawn = []
    for experiment in validation.experiments:
        if experiment.comparisons:
            drawn += [_against(experiment), _budget(experiment)]
        for comparison in experiment.comparisons:
            if comparison.trace:
                drawn.append(_trace(experiment, comparison, comparison.trace))
    return drawn


def _ordered(experiment: Compared) -> list[Comparison]:
    """Grouped by measurand, in the order in which the measurands first appear."""
    measurands = [comparison.measurand for comparison in experiment.comparisons]
    return sorted(experiment.comparisons, key=lambda each: measurands.index(each.measurand))


def _height(rows: list[Comparison]) -> float:
    return min(1.7 + 0.17 * len(rows), 40)


def _label(axes: Axes, rows: list[Comparison]) -> None:
    labels = []
    for row in rows:
        label = f"{row.measurand[:_NAME_WIDTH]}, {row.case[:_NAME_WIDTH]}"
        if not row.intended:
            label += " *"
        labels.append(label)
    axes.set_yticks(range(len(rows)), labels)
    axes.set_ylim(len(rows) - 0.4, -0.6)


def _against(experiment: Compared) -> Plot:
    rows = _ordered(experiment)
    in_legend = set()

    def once(label: str) -> str | None:
        """The label at its first use, so that the legend has one entry for it."""
        if label in in_legend:
            return None
        in_legend.add(label)
        return label

    with canvas(height=_height(rows)) as (figure, axes):
        axes.axvline(0, **REFERENCE)
        for place, row in enumerate(rows):
            percent = 100 / (abs(row.measured) or row.u_val)
            decision = "no requirement"
            if row.conformity:
                decision = row.conformity.decision
                limit = row.conformity.limit * percent
                axes.barh(place, 2 * limit, 1, -limit, color=PALE, label=once("requirement"))
            axes.errorbar(
                row.error * percent,
                place,
                xerr=2 * row.u_val * percent,
                linestyle="",
                label=once(decision),
                **_MARKS[decision],
            )
        _label(axes, rows)
        axes.use_sticky_edges = False
        axes.set_xlabel("simulated less measured (% of measured)")
        legend(axes, 4)
    caption = f"{experiment.name}: simulation against measurement, with bars of 2·u_val."
    if not all(row.measured for row in rows):
        caption += " Where the measured value is zero, the percentage is of u_val."
    if not all(row.intended for row in rows):
        caption += " A star marks what lies beyond the intended use."
    return Plot(f"validation-{experiment.name}", figure, caption)


def _budget(experiment: Compared) -> Plot:
    rows = _ordered(experiment)
    parts = np.array([[row.u_num, row.u_input, row.u_d] for row in rows]).T
    shares = 100 * parts**2 / (parts**2).sum(axis=0)
    with canvas(height=_height(rows)) as (figure, axes):
        for index, name in enumerate(("u_num", "u_input", "u_D")):
            left = shares[:index].sum(axis=0)
            axes.barh(range(len(rows)), shares[index], 0.7, left, label=name, **bars(index))
        _label(axes, rows)
        totals = axes.secondary_yaxis("right")
        totals.set_yticks(range(len(rows)), [f"{row.u_val:.2g} {row.unit}" for row in rows])
        axes.set(xlim=(0, 100), xlabel="share of u_val² (%)")
        legend(axes)
    caption = (
        f"{experiment.name}: where each figure's uncertainty comes from, with u_val on the right."
    )
    return Plot(f"budget-{experiment.name}", figure, caption)


def _trace(experiment: Compared, comparison: Comparison, trace: Trace) -> Plot:
    case, measurand = comparison.case, comparison.measurand
    simulated = np.array(trace.simulated)
    band = 2 * comparison.u_val
    low, high = simulated - band, simulated + band
    with canvas() as (figure, axes):
        axes.fill_between(trace.times, low, high, color=PALE, label="2·u_val")
        axes.plot(trace.times, simulated, color=BLUE, label="simulated")
        axes.plot(trace.times, trace.measured, ".", color=INK, markersize=3, label="measured")
        axes.set(xlabel="time (s)", ylabel=f"{measurand} ({comparison.unit})")
        legend(axes)
    caption = f"{experiment.name}: the simulated and the measured {measurand} of case {case}."
    return Plot(f"trace-{experiment.name}-{case}-{measurand}", figure, caption)
