"""Which plots a report shows, and where; and each one as a picture."""

from __future__ import annotations

import re
from base64 import b64encode
from collections.abc import Container, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from council.audit.independence_records import Independence
from council.audit.table import TableResult
from council.contract.check import Check, Curve, Figure
from council.contract.record import Record
from council.report.verdict import Verdict
from council.words import amount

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
    for id, check in verdict.all_checks().items():
        failed = check.outcome == "fail"
        if not failed and (brief or id not in verdict.checks()):
            continue
        for figure in check.figures:
            # A drift of exactly zero leaves nothing to see.
            data = [curve.y for curve in figure.curves if curve.role == "data"]
            if failed or any(any(values) for values in data):
                from council.report.plots.figures import plot

                yield id, plot(id, _with_judgement(figure, check))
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


def _with_judgement(figure: Figure, check: Check) -> Figure:
    """A study of errors, with the level that its check judged and the limit of that."""
    is_study = figure.scale == "log" and figure.y_label.endswith(f"({check.unit})")
    steps = [x for curve in figure.curves for x in curve.x if x]
    is_drawn = any(check.limit in curve.y for curve in figure.curves)
    if not (is_study and steps and check.measured and check.limit) or is_drawn:
        return figure
    across: list[float | None] = [min(steps), max(steps)]
    judged = f"judged: {amount(check.measured, check.unit)}"
    limit = f"its limit: {amount(check.limit, check.unit)}"
    curves = [curve for curve in figure.curves if curve.role != "limit"]
    for curve in figure.curves:
        if curve.role == "limit":  # so that only what decides looks like a limit
            curves.append(curve.model_copy(update={"role": "reference"}))
    curves.append(Curve(label=judged, x=across, y=[check.measured] * 2))
    curves.append(Curve(label=limit, x=across, y=[check.limit] * 2, role="limit"))
    return figure.model_copy(update={"curves": curves})


def diagnosis_plots(verdict: Verdict) -> Iterator[tuple[str, Plot]]:
    figures = verdict.diagnosis.figures if verdict.diagnosis else {}
    for place, figure in figures.items():
        from council.report.plots.figures import plot

        yield place, plot(place, figure)


def table_plots(tables: Mapping[str, TableResult]) -> Iterator[tuple[str, Plot]]:
    for name, table in tables.items():
        from council.report.plots.tables import plots

        for each in plots(table):
            yield name, each
