"""Which plots a report shows, and where; and each one as a picture."""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Container, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from council.audit.independence_records import Independence
from council.audit.table import TableResult
from council.contract.record import Record
from council.report.verdict import Verdict

if TYPE_CHECKING:
    from council.report.plots.style import Plot

_LONGEST_STEM = 80  # characters; a convention, well within what file systems allow


class Picture(Record):
    place: str  # on the page
    stem: str  # of a file's name, safe and unique
    caption: str
    png: str  # in base 64


def draw(plots: Iterable[tuple[str, Plot]]) -> list[Picture]:
    pictures: dict[str, Picture] = {}
    for place, plot in plots:
        stem = _free_stem(plot.name, taken=pictures)
        png = b64encode(plot.png()).decode()
        pictures[stem] = Picture(place=place, stem=stem, caption=plot.caption, png=png)
    return list(pictures.values())


def _free_stem(name: str, taken: Container[str]) -> str:
    safe = re.sub(r"[^a-z0-9]+", "-", name.lower())
    base = safe[:_LONGEST_STEM].strip("-") or "plot"
    stem = base
    number = 1
    while stem in taken:
        number += 1
        stem = f"{base}-{number}"
    return stem


def plots(verdict: Verdict, brief: bool) -> Iterator[tuple[str, Plot]]:
    """Each plot with its place: a check's id, an experiment or a section.

    A brief report draws its findings alone, so with none it never imports matplotlib.
    """
    for id, check in verdict.checks().items():
        failed = check.outcome == "fail"
        if brief and not failed:
            continue
        for figure in check.figures:
            # A drift of exactly zero leaves nothing to see.
            data = [curve.y for curve in figure.curves if curve.role == "data"]
            if failed or any(any(values) for values in data):
                from council.report.plots.figures import plot

                yield id, plot(id, figure)
    if brief:
        return
    from council.report.plots import agreement, independence, mutation, sensitivity, validation

    for experiment in verdict.validation.experiments:
        alone = verdict.validation.model_copy(update={"experiments": [experiment]})
        for each in validation.plots(alone):
            yield f"experiment {experiment.name}", each
    audit = verdict.independence
    sections = {
        "mutation": mutation.plots(verdict.power) if verdict.power else [],
        "sensitivity": sensitivity.plots(verdict.sensitivity) if verdict.sensitivity else [],
        "independence": independence.plots(audit) if isinstance(audit, Independence) else [],
        "agreement": agreement.plots(verdict.agreement) if verdict.agreement else [],
    }
    for section, drawn in sections.items():
        for each in drawn:
            yield section, each


def table_plots(tables: Mapping[str, TableResult]) -> Iterator[tuple[str, Plot]]:
    for name, table in tables.items():
        from council.report.plots.tables import plots

        for each in plots(table):
            yield name, each
