"""How the engines agree with each other and with the exact solution."""

from __future__ import annotations

from collections.abc import Iterator
from string import ascii_lowercase

import numpy as np

from council.audit.agreement import Agreement, MeasurandAgreement
from council.report import statements, table_statements
from council.report.audit_summary import centredness
from council.report.plots import figures, laboratories, panels
from council.report.plots.style import BLUE, INK, PALE, Plot, canvas, legend
from council.stats.mandel import Statistic
from council.words import listed


def plots(record: Agreement) -> list[Plot]:
    """Bland–Altman shows every measurand. Mandel and Youden show the two that a scheme governs."""
    names, key = _marked_names(record)
    dynamic = [measurand for measurand in record.measurands if measurand.plotted]
    compared = [measurand for measurand in dynamic if measurand.mandel]

    drawn = [figures.plot("engines", figure) for figure in record.figures]
    drawn += _subject(record)
    drawn.append(_limits(record, names, key))
    if compared:
        drawn.append(_mandel(compared, "h", names, key))
        drawn.append(_mandel(compared, "k", names, key))
    for measurand in dynamic:
        drawn += _youden(record, measurand)
    drawn.append(panels.mean_error("engines", record.mean_error, "relative", centredness(record)))
    correlation = panels.pair_matrix(
        "correlation-of-engines",
        list(names.values()),
        record.dependence.phi,
        "correlation of relative errors (no unit)",
        f"How far each two engines' errors go together; one with none is blank{key}",
    )
    return [*drawn, correlation]


def _marked_names(record: Agreement) -> tuple[dict[str, str], str]:
    """Each engine's name with a letter for each shared lineage, and a caption's key to those."""
    marks = dict(zip(record.lineages, ascii_lowercase, strict=False))
    names = {}
    for engine in record.engines:
        names[engine] = laboratories.short(engine, 16)
        letters = "".join(mark for line, mark in marks.items() if engine in record.lineages[line])
        if letters:
            names[engine] += f" [{letters}]"
    if not marks:
        return names, "."
    key = ", ".join(f"[{mark}] {line}" for line, mark in marks.items())
    return names, f"; shared lineage: {key}."


def _subject(record: Agreement) -> Iterator[Plot]:
    pairs = []
    for measurand in record.measurands:
        for pair in measurand.against_exact:
            if pair.first == record.subject:
                pairs.append((measurand, pair))
    if not pairs:
        return
    with canvas(2, 2, height=4.6) as (figure, axes):
        for panel, (measurand, pair) in zip(axes.flat, pairs, strict=True):
            laboratories.bland_altman(panel, pair)
            panel.set(
                xlabel=f"{measurand.name} ({measurand.unit})", ylabel=f"error ({measurand.unit})"
            )
            panel.locator_params(nbins=3)
        legend(max(axes.flat, key=lambda panel: len(panel.lines)))
    biased = []
    for measurand, pair in pairs:
        low, high = pair.bias_interval
        if not low <= 0 <= high:
            biased.append(measurand.name)
    caption = (
        f"{record.subject} minus the exact solution, a point for each scene: the solid line is "
        f"location and the dashed lines spread, and a systematic bias is shown in "
        f"{listed(biased) or 'no measurand'}."
    )
    yield Plot("bland-altman", figure, caption)


def _limits(record: Agreement, names: dict[str, str], key: str) -> Plot:
    with canvas(2, 2, height=1.4 + 0.4 * len(names), sharey=True) as (figure, axes):
        for panel, measurand in zip(axes.flat, record.measurands, strict=True):
            pairs = measurand.against_exact
            rows = [record.engines.index(pair.first) for pair in pairs]
            panel.axvline(0, color=PALE)
            panel.hlines(rows, *np.array([pair.limits for pair in pairs]).T, color=BLUE)
            panel.plot([pair.bias for pair in pairs], rows, "o", color=INK, markersize=3)
            panel.set_xlabel(f"{measurand.name} ({measurand.unit})")
            panel.locator_params("x", nbins=3)
            panel.xaxis.set_major_formatter("{x:zg}")
        labels = [laboratories.short(name) for name in names.values()]
        axes[0, 0].set_yticks(range(len(names)), labels)
        axes[0, 0].invert_yaxis()
    caption = (
        "Each engine minus the exact solution: the dot is its bias (location, systematic) and the "
        f"bar its limits of agreement at 1.96 SD (spread){key}"
    )
    return Plot("limits-of-agreement", figure, caption)


def _mandel(
    measurands: list[MeasurandAgreement], statistic: Statistic, names: dict[str, str], key: str
) -> Plot:
    with canvas(len(measurands), height=5.0, sharex=True, squeeze=False) as (figure, axes):
        for panel, measurand in zip(axes.flat, measurands, strict=True):
            laboratories.mandel(panel, measurand.mandel, statistic, names)
            panel.set_ylabel(f"{statistic} of {measurand.name}\n(no unit)")
        legend(axes[0, 0])
    materials = []
    for measurand in measurands:
        materials += measurand.mandel
    caption = statements.mandel(materials, statistic).removesuffix(".") + key
    return Plot(f"mandel-{statistic}", figure, caption)


def _youden(record: Agreement, measurand: MeasurandAgreement) -> Iterator[Plot]:
    if measurand.youden:
        samples = [f"{measurand.name} error: {scene}" for scene in record.youden_scenes]
        with canvas(height=4.2) as (figure, axes):
            laboratories.youden(axes, measurand.youden, samples, measurand.unit)
            legend(axes)
        caption = statements.youden(measurand.youden, measurand.unit)
        caption += f" {table_statements.blunders(measurand.youden)}"
        yield Plot(f"youden-{measurand.name}", figure, caption.strip())
