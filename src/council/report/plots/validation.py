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
        drawn += [_trace(experiment, c, c.trace) for c in experiment.comparisons if c.trace]
    return drawn


def _ordered(experiment: Compared) -> list[Comparison]:
    order = list(dict.fromkeys(c.measurand for c in experiment.comparisons))
    return sorted(experiment.comparisons, key=lambda c: order.index(c.measurand))


def _height(rows: list[Comparison]) -> float:
    return min(1.7 + 0.17 * len(rows), 40)


def _label(axes: Axes, rows: list[Comparison]) -> None:
    labels = [f"{c.measurand[:24]}, {c.case[:24]}{'' if c.intended else ' *'}" for c in rows]
    axes.set_yticks(range(len(rows)), labels)
    axes.set_ylim(len(rows) - 0.4, -0.6)


def _against(experiment: Compared) -> Plot:
    rows = _ordered(experiment)
    with canvas(height=_height(rows)) as (figure, axes):
        axes.axvline(0, **REFERENCE)
        seen = set()
        for place, c in enumerate(rows):
            percent = 100 / (abs(c.measured) or c.u_val)
            decision = c.conformity.decision if c.conformity else "no requirement"
            if c.conformity:
                limit = c.conformity.limit * percent
                label = None if "requirement" in seen else "requirement"
                axes.barh(place, 2 * limit, 1, -limit, color=PALE, label=label)
                seen.add("requirement")
            label = None if decision in seen else decision
            axes.errorbar(
                c.error * percent,
                place,
                xerr=2 * c.u_val * percent,
                linestyle="",
                label=label,
                **_MARKS[decision],
            )
            seen.add(decision)
        _label(axes, rows)
        axes.use_sticky_edges = False
        axes.set_xlabel("simulated less measured (% of measured)")
        legend(axes, 4)
    beyond = " A star marks what lies beyond the intended use." * any(not c.intended for c in rows)
    caption = f"{experiment.name}: simulation against measurement, with bars of 2·u_val.{beyond}"
    return Plot(f"validation-{experiment.name}", figure, caption)


def _budget(experiment: Compared) -> Plot:
    rows = _ordered(experiment)
    parts = np.array([[c.u_num, c.u_input, c.u_d] for c in rows]).T
    shares = 100 * parts**2 / (parts**2).sum(axis=0)
    with canvas(height=_height(rows)) as (figure, axes):
        for index, name in enumerate(("u_num", "u_input", "u_D")):
            left = shares[:index].sum(axis=0)
            axes.barh(range(len(rows)), shares[index], 0.7, left, label=name, **bars(index))
        _label(axes, rows)
        totals = axes.secondary_yaxis("right")
        totals.set_yticks(range(len(rows)), [f"{c.u_val:.2g} {c.unit}" for c in rows])
        axes.set(xlim=(0, 100), xlabel="share of u_val² (%)")
        legend(axes)
    caption = (
        f"{experiment.name}: where each figure's uncertainty comes from, with u_val on the right."
    )
    return Plot(f"budget-{experiment.name}", figure, caption)


def _trace(experiment: Compared, c: Comparison, trace: Trace) -> Plot:
    simulated = np.array(trace.simulated)
    with canvas() as (figure, axes):
        low, high = simulated - 2 * c.u_val, simulated + 2 * c.u_val
        axes.fill_between(trace.times, low, high, color=PALE, label="2·u_val")
        axes.plot(trace.times, simulated, color=BLUE, label="simulated")
        axes.plot(trace.times, trace.measured, ".", color=INK, markersize=3, label="measured")
        axes.set(xlabel="time (s)", ylabel=f"{c.measurand} ({c.unit})")
        legend(axes)
    caption = f"{experiment.name}: the simulated and the measured {c.measurand} of case {c.case}."
    return Plot(f"trace-{experiment.name}-{c.case}-{c.measurand}", figure, caption)
