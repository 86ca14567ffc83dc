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
    influences, location = sensitivity.conditions.influences, sensitivity.location
    drawn = [_indices(influences)] if influences else []
    drawn += [_terms(location)] if location.terms else []
    return drawn + ([_places(location)] if location.times else [])


def _intervals(
    axes: Axes,
    estimates: Sequence[Estimate | None],
    index: int,
    offset: float,
    label: str | None = None,
) -> None:
    known = [(row + offset, each) for row, each in enumerate(estimates) if each]
    axes.errorbar(
        [each.value for _, each in known],
        [row for row, _ in known],
        xerr=[each.half_width for _, each in known],
        label=label,
        fmt=MARKERS[index],
        color=COLOURS[index],
    )


def _indices(influences: list[Influence]) -> Plot:
    with canvas(1, 2, sharey=True) as (figure, (screen, shares)):
        _intervals(screen, [each.mu_star for each in influences], 2, 0)
        _intervals(shares, [each.first_order for each in influences], 0, -0.15, "first order")
        _intervals(shares, [each.total for each in influences], 1, 0.15, "total")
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
        terms = location.terms
        drawn = axes.barh([t.name for t in terms], [100 * t.explained for t in terms], **bars(0))
        axes.bar_label(drawn, [f"{t.excess:+.2g}" for t in terms], padding=3, fontsize=9)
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
    which = (
        "that is left as the step goes to zero"
        if location.terms
        else f"due to a step of {location.dt:.3g} s"
    )
    return Plot("sensitivity-places", figure, f"The error {which}, by node and by time.")
