"""The plots of a refinement study: each series by itself, and all errors on logarithmic axes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator

from council.report import table_statements
from council.report.plots.laboratories import short
from council.report.plots.style import BLUE, COLOURS, GREY, REFERENCE, Plot, canvas, legend, series
from council.report.summary import in_unit
from council.stats.convergence import Convergence
from council.stats.inputs import Floats

# All of these are conventions for what stays legible.
MAX_STEPS = 50
SLOPE_DECADES = 12  # the most that the line of the formal order rises
STEP_DECADES = 100  # the most that it runs, so that a tiny order does not overflow
LABELS_ACROSS = 5.5  # the labels of steps that fit along the axis


@dataclass(frozen=True)
class _Curve:
    """The steps and errors of a series that logarithmic axes can show."""

    name: str
    study: Convergence
    h: Floats
    errors: Floats


def values(name: str, study: Convergence, unit: str, step_unit: str) -> Plot:
    h, f = study.h[:MAX_STEPS], study.values[:MAX_STEPS]
    with canvas() as (figure, axes):
        axes.plot(h, f, "o", color=BLUE, label="computed")
        if study.exact is not None:
            axes.axhline(study.exact, label="exact", **REFERENCE)
        else:
            _extrapolation(axes, study)
        if study.fit and study.exact is None:
            x = np.geomspace(h[0], h[-1])
            fitted = study.fit.limit + study.fit.coefficient * (x / h[0]) ** study.fit.order
            label = f"fit to all, order {study.fit.order:.3g}"
            axes.plot(x, fitted, ":", color=COLOURS[1], label=label)
        axes.set(xscale="log", ylabel=in_unit(short(name), unit))
        _step_axis(axes, h, step_unit)
        legend(axes, 4)
    return Plot(f"convergence-{name}", figure, table_statements.convergence(name, study, unit))


def _extrapolation(axes: Axes, study: Convergence) -> None:
    h, f = study.h, study.values
    if study.band:
        axes.errorbar(h[0], f[0], study.band, color=BLUE, linestyle="", label="band")
    if study.extrapolated is None:
        return
    axes.axhline(study.extrapolated, label="extrapolated", **REFERENCE)
    if study.kind == "monotone" and study.order:
        x = np.geomspace(h[0] / 2, h[2])
        error = (f[2] - study.extrapolated) * (x / h[2]) ** study.order
        label = f"order {study.order:.3g}"
        axes.plot(x, study.extrapolated + error, color=BLUE, linewidth=0.8, label=label)


def log_log(studies: Mapping[str, Convergence], unit: str, step_unit: str) -> list[Plot]:
    """No plot where every error is zero."""
    curves = _curves(studies)
    if not curves:
        return []
    first = curves[0].study
    steps = np.unique(np.concatenate([curve.h for curve in curves]))
    with canvas(height=4.0) as (figure, axes):
        for index, curve in enumerate(curves):
            study = curve.study
            finding = f"order {study.order:.3g}" if study.kind == "monotone" else study.kind
            label = f" {short(curve.name, 18)}: {finding}"
            axes.loglog(curve.h, curve.errors, label=label, **series(index))
        if first.formal_order:
            lowest = min(curve.errors[0] for curve in curves)
            _slope(axes, steps, lowest, first.formal_order)
        measure = "distance from the limit" if first.exact is None else "error"
        axes.set_ylabel(in_unit(measure, unit))
        low, high = axes.get_ylim()
        if high < 100 * low:  # under two decades, so powers of ten alone are too few ticks
            axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.grid()
        _step_axis(axes, steps.tolist(), step_unit)
        legend(axes)
    caption = "The error against the step: on these axes the slope is the order."
    if first.exact is None:
        caption = (
            "The distance from each series' own limit, or with none from its next finer value: the "
            "slope is the order, but the three finest points were used to find that limit."
        )
    return [Plot("log-log", figure, caption)]


def _curves(studies: Mapping[str, Convergence]) -> list[_Curve]:
    """The first series that have an error to show, as many as there are colours."""
    curves = []
    for name, study in studies.items():
        curve = _curve(name, study)
        if len(curve.h):
            curves.append(curve)
        if len(curves) == len(COLOURS):
            break
    return curves


def _curve(name: str, study: Convergence) -> _Curve:
    h, f = np.array(study.h[:MAX_STEPS]), np.array(study.values[:MAX_STEPS])
    limit = study.extrapolated if study.exact is None else study.exact
    if limit is None:
        h, errors = h[1:], np.abs(np.diff(f))
    else:
        errors = np.abs(f - limit)
    return _Curve(name, study, h[errors > 0], errors[errors > 0])


def _slope(axes: Axes, steps: Floats, lowest: float, order: float) -> None:
    """A line with the slope `order`, just below the data."""
    decades = min(SLOPE_DECADES / order, STEP_DECADES)
    ratio = min(steps[-1] / steps[0], 10**decades)
    x = steps[0] * np.array([1, ratio])
    y = lowest / 2 * np.array([1, ratio**order])
    axes.plot(x, y, color=GREY, linewidth=0.8, label=f"slope {order:g}")


def _step_axis(axes: Axes, steps: list[float], unit: str) -> None:
    """A tick at each step that leaves room for its label."""
    room = (steps[-1] / steps[0]) ** (1 / LABELS_ACROSS)
    ticks = steps[:1]
    for step in steps[1:]:
        if step > room * ticks[-1]:
            ticks.append(step)
    axes.set_xticks(ticks, [f"{step:.3g}" for step in ticks])
    axes.set_xlabel(in_unit("step h", unit))
    axes.minorticks_off()
