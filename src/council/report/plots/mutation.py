"""What each seat catches, and how small a fault it still sees."""

from __future__ import annotations

from collections import Counter
from decimal import Decimal

import numpy as np
from matplotlib.ticker import PercentFormatter

from council.mutation.power import Power, SeatPower
from council.report.plots.style import INK, PALE, Plot, canvas, legend, series


def plots(power: Power) -> list[Plot]:
    sized = [family.family for family in power.council.families if family.rungs]
    return [_ladders(power), _floors(power, sized)] if sized else []


def _ladders(power: Power) -> Plot:
    with canvas(height=4) as (figure, axes):
        axes.semilogx(*_by_size(power.council), color=PALE, linewidth=7, label="any seat")
        for index, seat in enumerate(power.seats):
            axes.semilogx(*_by_size(seat), label=seat.seat, **series(index))
        axes.set(xlabel="size of the planted fault (relative)", ylabel="faults caught")
        axes.set_ylim(-0.03, 1.03)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        legend(axes)
    caption = "The share of sized faults that each seat catches, by decade, over all families."
    return Plot("mutation-ladders", figure, caption)


def _by_size(seat: SeatPower) -> tuple[list[float], list[float]]:
    """Each decade of size, and the share of its faults that the seat caught."""
    caught: Counter[float] = Counter()
    planted: Counter[float] = Counter()
    for family in seat.families:
        for size, rate in family.rungs.items():
            decade = 10.0 ** Decimal(size).adjusted()
            caught[decade] += rate.count
            planted[decade] += rate.total
    decades = sorted(decade for decade in planted if planted[decade])
    return decades, [caught[decade] / planted[decade] for decade in decades]


def _floors(power: Power, sized: list[str]) -> Plot:
    with canvas(height=4) as (figure, axes):
        offsets = np.linspace(-0.3, 0.3, len(power.seats) + 2)[1:-1]
        for index, seat in enumerate(power.seats):
            floors = {family.family: family.floor for family in seat.families}
            x = np.array([floors.get(family) for family in sized], dtype=float)
            y = np.arange(len(sized)) + offsets[index] * 1.4
            axes.plot(x, y, label=seat.seat, **series(index) | {"linestyle": ""})
        rungs = []
        for family in power.council.families:
            rungs += [float(size) for size in family.rungs]
        axes.set_xlim(min(rungs) / 3, max(rungs) * 3)
        axes.set(xscale="log", xlabel="floor (relative size of the fault)")
        axes.set_ylim(len(sized) - 0.5, -0.5)
        axes.set_yticks(range(len(sized)), sized, color=INK)
        for row in range(0, len(sized), 2):
            axes.axhspan(row - 0.5, row + 0.5, color=PALE, alpha=0.5, linewidth=0)
        legend(axes)
    caption = (
        "Each seat's floor: the smallest size from which it caught every fault of a family. "
        "Further left is keener; a seat with no mark missed one of the largest."
    )
    return Plot("mutation-floors", figure, caption)
