"""Which plots a report shows, and where."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from council.report.verdict import Verdict

if TYPE_CHECKING:
    from council.report.plots.style import Plot


def plots(verdict: Verdict, brief: bool) -> Iterator[tuple[str, Plot]]:
    """Each plot with its place: a check's id, or a section's name. Brief is the findings alone.

    The imports wait, so that a brief report with no finding never loads matplotlib.
    """
    for id, check in verdict.checks().items():
        if check.figures and (check.outcome == "fail" or not brief):
            from council.report.plots.figures import plot

            yield from ((id, plot(id, figure)) for figure in check.figures)
    if brief:
        return
    from council.report.plots import mutation

    if verdict.power:
        yield from (("mutation", each) for each in mutation.plots(verdict.power))
