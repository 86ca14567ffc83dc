"""Sensitivity indices with their intervals, and the error by term, node and time."""

from __future__ import annotations

from collections.abc import Sequence

from matplotlib.axes import Axes

from council.report.plots.style import (
    COLOURS,
    MARKERS,
    REFERENCE,
    Plot,
    bars,
    canvas,
    legend,
    series,
)
from council.seats.sensitivity.result import Estimate, Influence, Location, Sensitivity


def plots(sensitivity: Sensitivity) -> list[Plot]:
    influences = sensitivity.conditions.influences
    location = sensitivity.location
    drawn = []
    if influences:
        drawn.append(_indices(influences))
    if location.terms:
        drawn.append(_terms(location))
    if location.times:
        drawn.append(_places(location))
    return drawn


def _intervals(
    axes: Axes,
    estimates: Sequence[Estimate | None],
    index: int,
    offset: float,
    label: str | None = None,
) -> None:
    rows, values, half_widths = [], [], []
    for row, estimate in enumerate(estimates):
        if estimate:
            rows.append(row + offset)
            values.append(estimate.value)
            half_widths.append(estimate.half_width)
    axes.errorbar(
        values,
        rows,
        xerr=half_widths,
        label=label,
        fmt=MARKERS[index],
        color=COLOURS[index],
    )


def _indices(influences: list[Influence]) -> Plot:
    with canvas(1, 2, sharey=True) as (figure, (screen, shares)):
        mu_stars = [each.mu_star for each in influences]
        first_orders = [each.first_order for each in influences]
        totals = [each.total for each in influences]
        _intervals(screen, mu_stars, index=2, offset=0)
        _intervals(shares, first_orders, index=0, offset=-0.15, label="first order")
        _intervals(shares, totals, index=1, offset=0.15, label="total")
        screen.set_yticks(range(len(influences)), [each.name for each in influences])
        screen.invert_yaxis()
        for axes, label in ((screen, "Morris μ* (decades)"), (shares, "Sobol index")):
            axes.axvline(0, **REFERENCE)
            axes.grid(axis="y")
            axes.set_xlabel(label)
        legend(shares)
    caption = (
        "What moves the logarithm of the error, with 95% intervals; inputs that Morris's screen "
        "dropped have no Sobol index."
    )
    return Plot("sensitivity-indices", figure, caption)


def _terms(location: Location) -> Plot:
    with canvas() as (figure, axes):
        names = [term.name for term in location.terms]
        explained = [100 * term.explained for term in location.terms]
        excesses = [f"{term.excess:+.2g}" for term in location.terms]
        drawn = axes.barh(names, explained, **bars(0))
        axes.bar_label(drawn, excesses, padding=3, fontsize=9)
        axes.invert_yaxis()
        axes.set(xlim=(0, 122), xticks=range(0, 101, 25), xlabel="squared error explained (%)")
    caption = (
        "How much of the error each term explains alone, beside its fitted multiplier less one."
    )
    return Plot("sensitivity-terms", figure, caption)


def _places(location: Location) -> Plot:
    with canvas(1, 2, sharey=True, height=2.8) as (figure, (nodes, times)):
        nodes.bar([str(node) for node in range(len(location.by_node))], location.by_node, **bars(0))
        times.plot(location.times, location.by_time, **series(0))
        nodes.set(xlabel="node", ylabel="largest error (m)")
        times.set_xlabel("time (s)")
    if location.terms:
        which = "that is left as the step goes to zero"
    else:
        which = f"due to a step of {location.dt:.3g} s"
    return Plot("sensitivity-places", figure, f"The error {which}, by node and by time.")
