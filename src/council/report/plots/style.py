"""One style for every plot. Series differ by dash, marker and hatch, so none needs its colour."""

from __future__ import annotations

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import LogFormatter, MaxNLocator, NullLocator

from council.words import power_of_ten

INK = "#1f2933"
GREY = "#66717e"
PALE = "#e6eaee"
BLUE = "#1d5a96"
RED = "#b3341f"
COLOURS = (BLUE, "#c26a12", "#2c7a57", "#7d4a9e", INK, RED, "#168795", GREY)
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
DASHES = ("-", (0, (5, 2)), (0, (5, 1.5, 1, 1.5)), (0, (1, 1.2)), (0, (9, 2)))
HATCHES = ("", "////", "....", "xxxx", "\\\\\\\\", "----")
REFERENCE: dict[str, Any] = {"color": GREY, "linestyle": (0, (4, 3)), "linewidth": 1.1}
LIMIT: dict[str, Any] = {"color": RED, "linestyle": (0, (1, 1.6)), "linewidth": 1.5}
WIDTH = 5.6  # inches: legible both two abreast on a desktop and alone on a phone

_LINE = 76  # characters of a legend that fit the width
_SAMPLE = 8  # characters that an entry's sample and gap take beside its label
_STYLE = {
    "text.parse_math": False,  # names come from users, and a pair of $ must stay text
    "font.size": 10,
    "text.color": INK,
    "figure.dpi": 150,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.limits": (-4, 5),
    "axes.formatter.useoffset": False,
    "grid.color": PALE,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "xtick.labelsize": 9,
    "ytick.labelsize": 9,
    "lines.linewidth": 1.4,
    "lines.markersize": 4.5,
    "errorbar.capsize": 3,
    "hatch.linewidth": 0.6,
    "legend.frameon": False,
    "legend.fontsize": 9,
}


@dataclass(frozen=True)
class Plot:
    name: str  # unique in a report; the file's name is made from it
    figure: Figure
    caption: str  # one sentence that says what it shows

    def png(self) -> bytes:
        """The same bytes for the same figure."""
        buffer = io.BytesIO()
        with matplotlib.style.context(_STYLE, after_reset=True):
            for axes in self.figure.axes:
                _plain_powers(axes.xaxis)
                _plain_powers(axes.yaxis)
            # `savefig` would draw it twice.
            FigureCanvasAgg(self.figure).print_png(buffer, metadata={"Software": None})
        return buffer.getvalue()


@contextmanager
def canvas(
    rows: int = 1, columns: int = 1, *, height: float = 3.4, width: float = WIDTH, **options: Any
) -> Iterator[tuple[Figure, Any]]:
    """A figure and its axes, as from `subplots`. Draw inside the block, where the style holds."""
    with matplotlib.style.context(_STYLE, after_reset=True):
        figure = Figure(figsize=(width, height), layout="constrained")
        yield figure, figure.subplots(rows, columns, **options)


def series(index: int) -> dict[str, Any]:
    """Keywords for `plot` or `errorbar` that set the series apart from its neighbours."""
    return {
        "color": COLOURS[index % len(COLOURS)],
        "marker": MARKERS[index % len(MARKERS)],
        "linestyle": DASHES[index % len(DASHES)],
    }


def bars(index: int) -> dict[str, Any]:
    """The same for `bar` and `barh`."""
    colour = COLOURS[index % len(COLOURS)]
    hatch = HATCHES[index % len(HATCHES)]
    return {"facecolor": (colour, 0.25 if hatch else 0.8), "edgecolor": colour, "hatch": hatch}


def legend(axes: Axes, columns: int = 3) -> None:
    """A legend above the plot, where it hides no data."""
    handles, labels = axes.get_legend_handles_labels()
    widths = [len(label) + _SAMPLE for label in labels]
    fits_one_line = len(labels) <= columns and sum(widths) <= _LINE
    if not fits_one_line:
        columns = max(1, min(columns, _LINE // max(widths)))
    if labels:
        axes.figure.legend(handles, labels, loc="outside upper left", ncols=columns)


def _plain_powers(axis: Axis) -> None:
    """Matplotlib labels a logarithmic axis in mathtext, which is switched off here."""
    if not isinstance(axis.get_major_formatter(), LogFormatter):
        return
    low, high = sorted(axis.get_view_interval())
    axis.set_major_formatter(lambda value, _: power_of_ten(value))
    if low > 0 and high / low < 10:  # under a decade, so there may be no power of ten to label
        axis.set_major_locator(MaxNLocator(4))
        axis.set_major_formatter(lambda value, _: f"{value:.4g}")
    axis.set_minor_locator(NullLocator())
