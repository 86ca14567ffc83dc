import math
import sys

import matplotlib
import pytest

from council.contract.check import Curve, Figure
from council.report.plots.figures import plot
from council.report.plots.style import series


def figure(*ys, scale="log", label="error", **fields):
    curves = [Curve(label=label, x=[1e-3, 1e-2, 1e-1], y=y) for y in ys]
    return Figure(caption="", x_label=label, y_label=label, curves=curves, scale=scale, **fields)


def texts(drawn):
    return {text.get_text() for text in drawn.figure.findobj(matplotlib.text.Text)}


def test_a_convergence_plot_shows_its_window_and_plain_powers_of_ten():
    drawn = plot("order", figure([1e-8, 1e-6, 1e-4], window=(1e-3, 1e-2)))
    drawn.png()
    [window] = drawn.figure.axes[0].patches
    assert (window.get_x(), window.get_width()) == pytest.approx((1e-3, 9e-3))
    assert {"window used", "10⁻³", "10⁻⁸"} <= texts(drawn)


def test_a_label_is_never_parsed_as_mathematics():
    drawn = plot("p", figure([1, 2, 3], [2, 3, 4], label=r"$\frac{$"))
    assert drawn.png().startswith(b"\x89PNG")
    assert r"$\frac{$" in texts(drawn)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scale", ["linear", "log", "log-y", "equal"])
@pytest.mark.parametrize(
    "y", [[0, 0, 0], [None] * 3, [1, 1, 1], [-1, 0, 5e-324], [1, sys.float_info.max, math.inf]]
)
def test_whatever_a_broken_solver_gives_can_be_drawn(scale, y):
    assert plot("p", figure(y, scale=scale)).png().startswith(b"\x89PNG")


def test_the_users_own_style_neither_changes_a_plot_nor_is_changed():
    plain = plot("p", figure([1, 2, 3])).png()
    with matplotlib.rc_context({"font.size": 30, "savefig.dpi": 20, "axes.grid": True}):
        assert plot("p", figure([1, 2, 3])).png() == plain
        assert matplotlib.rcParams["font.size"] == 30


def test_series_differ_without_their_colour():
    assert len({(series(n)["marker"], series(n)["linestyle"]) for n in range(40)}) == 40
