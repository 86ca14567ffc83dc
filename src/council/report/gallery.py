"""Which plots a report shows, and where; and each one as a picture."""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from typing import TYPE_CHECKING

from council.audit.independence_records import Independence
from council.audit.table import TableResult
from council.contract.record import Record
from council.report.verdict import Verdict

if TYPE_CHECKING:
    from council.report.plots.style import Plot


class Picture(Record):
    place: str  # on the page
    stem: str  # of a file's name, safe and unique
    caption: str
    png: str  # in base 64


def draw(plots: Iterable[tuple[str, Plot]]) -> list[Picture]:
    pictures: dict[str, Picture] = {}
    for place, plot in plots:
        name = re.sub(r"[^a-z0-9]+", "-", plot.name.lower())[:80].strip("-") or "plot"
        stems = (f"{name}-{number}" if number > 1 else name for number in count(1))
        stem = next(stem for stem in stems if stem not in pictures)
        png = b64encode(plot.png()).decode()
        pictures[stem] = Picture(place=place, stem=stem, caption=plot.caption, png=png)
    return list(pictures.values())


def plots(verdict: Verdict, brief: bool) -> Iterator[tuple[str, Plot]]:
    """Each plot with its place: a check's id, an experiment or a section.

    A brief report draws its findings alone, so with none it never imports matplotlib.
    """
    for id, check in verdict.checks().items():
        for figure in check.figures if check.outcome == "fail" or not brief else ():
            # A drift of exactly zero leaves nothing to see.
            data = [curve.y for curve in figure.curves if curve.role == "data"]
            if check.outcome == "fail" or any(map(any, data)):
                from council.report.plots.figures import plot

                yield id, plot(id, figure)
    if brief:
        return
    from council.report.plots import agreement, independence, mutation, sensitivity, validation

    for experiment in verdict.validation.experiments:
        alone = verdict.validation.model_copy(update={"experiments": [experiment]})
        yield from ((f"experiment {experiment.name}", each) for each in validation.plots(alone))
    audit = verdict.independence
    sections = {
        "mutation": mutation.plots(verdict.power) if verdict.power else [],
        "sensitivity": sensitivity.plots(verdict.sensitivity) if verdict.sensitivity else [],
        "independence": independence.plots(audit) if isinstance(audit, Independence) else [],
        "agreement": agreement.plots(verdict.agreement) if verdict.agreement else [],
    }
    yield from ((section, each) for section, drawn in sections.items() for each in drawn)


def table_plots(tables: Mapping[str, TableResult]) -> Iterator[tuple[str, Plot]]:
    for name, table in tables.items():
        from council.report.plots.tables import plots

        yield from ((name, each) for each in plots(table))
